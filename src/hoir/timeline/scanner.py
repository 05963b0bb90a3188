"""From frames to guesses: the part of a timeline that looks at the video."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from hoir.datasets.joints import is_joints_only
from hoir.extraction.source import Source, display_scale
from hoir.networks.language import Language
from hoir.people.identity import HIDDEN_S, Roster
from hoir.people.track import Pose
from hoir.people.tracker import PeopleFinder
from hoir.people.watch import Sighting, Watcher
from hoir.recognizer import Labeller
from hoir.timeline.events import BLOCK_S, Guess
from hoir.timeline.guessing import Guesser, Visit, mark_bystanders
from hoir.timeline.objects import ObjectNamer
from hoir.video import Frame
from hoir.video.frame import nearest_steps

_LONGEST_FRAME_S = 1.0


@dataclass(frozen=True)
class Findings:
    """The guesses about windows that ended in the last second or so."""

    now_s: float
    guesses: list[Guess]


class Scanner:
    """Whatever the recipe, the networks say who is in view; its own stages then describe them.

    The papers' regions would find one person in any picture, even that of an empty room.
    """

    def __init__(
        self, model: Labeller, max_people: int, *, has_video: bool = True, explains: bool = False
    ) -> None:
        self.parts = parts = model.extractor.parts
        self.networks = list(parts.networks.values())
        self.finder: PeopleFinder | None = None
        namer = None
        if has_video:
            self.finder = replace(parts.network_finder(), max_people=max_people)
            self.networks = [
                *{*self.networks, self.finder.detector.network, self.finder.body.network}
            ]
            has_hands = "hands" in parts.cues
            language = Language(parts.weights["appearance"]) if has_hands else None
            namer = ObjectNamer(self.finder.detector, language)
        self.guesser = Guesser(model, namer, explains)

    def watch(self, frames: Iterable[Frame], roster: Roster) -> Iterator[Sighting]:
        assert self.finder
        return Watcher(self.finder, self.guesser.rate_hz, roster).watch(frames)

    def sightings(self, source: Source, roster: Roster) -> Iterator[Sighting]:
        """Of a stretch of a recording. Recorded joints are those of one person."""
        if is_joints_only(source.segment.source):
            return self._of_joints(source)
        sightings = self.watch(source.stream(), roster)
        return _with_recorded(sightings, source) if source.is_recorded else sightings

    def scan(self, sightings: Iterable[Sighting]) -> Iterator[Findings]:
        visits: dict[int, Visit] = {}
        step_s, due_s, actor = 1 / self.guesser.rate_hz, -math.inf, None
        for sighting in sightings:
            now_s, guesses = sighting.time_s, list[Guess]()
            for person, gone_s in sighting.gone_s.items():
                if visit := visits.get(person):
                    visit.end_s = min(gone_s, visit.poses[-1].time_s + _LONGEST_FRAME_S)
            for person in [n for n, visit in visits.items() if now_s - visit.end_s > HIDDEN_S]:
                guesses += visits.pop(person).guesses(is_over=True)
            if sighting.people and not visits:  # so that a visit is judged alike at any time
                due_s = now_s + BLOCK_S - 1.5 * step_s
            for person, latest in sighting.people.items():
                seen = (*sighting.earlier.get(person, ()), latest)
                if poses := [p for s in seen if (p := self._as_described(s, len(sighting.people)))]:
                    visit = visits.setdefault(person, Visit(person, self.guesser))
                    visit.poses += poses
                    visit.end_s = now_s + step_s
                    visit.has_company |= len(sighting.people) > 1
            if now_s >= due_s:
                actor = mark_bystanders(visits.values(), now_s, actor)
                guesses += [guess for visit in visits.values() for guess in visit.guesses()]
                due_s = now_s + BLOCK_S - step_s / 2
            elif not guesses:
                continue
            yield Findings(now_s, guesses)
        if visits:
            mark_bystanders(visits.values(), now_s, actor)
            yield Findings(now_s, [g for v in visits.values() for g in v.guesses(is_over=True)])

    def _as_described(self, pose: Pose, people: int) -> Pose | None:
        """As the recipe's own stages see the person. Regions cannot tell several apart."""
        finder = self.parts.people
        if finder and not isinstance(finder, PeopleFinder) and people == 1 and pose.frame:
            if not (outlined := finder.pose(pose.frame)):
                return None
            pose = replace(pose.outlined_as(outlined), object=outlined.object)
        return self.parts.with_points(pose)

    def _of_joints(self, source: Source) -> Iterator[Sighting]:
        joints, segment = source.joints(), source.segment
        last_s = min(segment.end_s or math.inf, joints.times_s[-1] + 1e-6)
        wanted_s = np.arange(segment.start_s, last_s, 1 / self.guesser.rate_hz)
        for step in np.unique(nearest_steps(joints.times_s, wanted_s)):
            pose = joints.pose(step)
            yield Sighting(float(joints.times_s[step]), None, {1: pose} if pose else {})


def _with_recorded(sightings: Iterable[Sighting], source: Source) -> Iterator[Sighting]:
    joints, scale = source.joints(), 0.0
    for sighting in sightings:
        people = {}
        if frame := sighting.frame:
            scale = scale or display_scale(source.segment, frame)
            if pose := joints.pose_at(frame, scale):
                found = sighting.people.values()
                nearest = max(found, key=lambda other: other.box.iou(pose.box), default=None)
                people[1] = pose.outlined_as(nearest)
        yield Sighting(sighting.time_s, frame, people)
