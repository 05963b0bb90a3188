"""Judging the windows of one person, for as long as they stay in view."""

import bisect
import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hoir.cues.appearance import Appearance, describe
from hoir.cues.sequence import Cue, Cues, Timed, Window
from hoir.learn.pooling import Matrix
from hoir.people.actor import choose_actor
from hoir.people.box import Box, bounds
from hoir.people.track import Pose, Track
from hoir.recipe.settings import GESTURE_CUES, SCENE_CUES
from hoir.recognizer import Labeller
from hoir.timeline.events import BLOCK_S, TO_GO_ON, WINDOW_LENGTHS, Guess
from hoir.timeline.objects import CloseLooks, ObjectNamer

_FORMAT_1_WINDOW_S = 2.0
_RATES_HZ = 6, 30  # slower loses people who move
_SHORTEST_PACE_S = 1.2  # shorter windows get fewer frames, to keep the pace
_FRAME_SHARES = {"body": 0.5, "hands": 0.7, "scene": 0.5}  # of the frames that a clip gets
_WHOLE_WINDOW_CUES = {
    "points",
    "speeds",
    *GESTURE_CUES,
}  # they depend on the whole window, and are cheap
_SURROUNDINGS = {*SCENE_CUES, "body"}
_SCENE_LASTS_S = 0.9
_ENDS_A_WINDOW = 8
_LEAST_WINDOW = 0.4  # of the usual; someone seen more briefly is not judged
_LEAST_PROBABILITY = 0.25
_VIEW_ASPECT = 4 / 3


class Guesser:
    """A model, set up for timelines.

    Windows overlap many times over, so the costly cues are computed once for each second, and each
    window takes the steps that fall within it.
    """

    def __init__(self, model: Labeller, namer: ObjectNamer | None, explains: bool) -> None:
        self.model, self.namer, self.explains = model, namer, explains
        self.window_s = model.window_s or _FORMAT_1_WINDOW_S
        self.cues = model.extractor.parts.cues
        video = model.recipe.video
        rate_hz = min(
            video.frames / max(self.window_s, _SHORTEST_PACE_S), video.rate_hz or math.inf
        )
        self.rate_hz = float(np.clip(rate_hz, *_RATES_HZ))

    def describe(self, window: Window, length_s: float, skipped: set[str]) -> Cues:
        """The cues that windows share."""
        names = (name for name in self.cues if name not in skipped)
        return describe({name: self._thinned(name, length_s) for name in names}, window)

    def cues_of(self, poses: list[Pose], described: Cues) -> Cues:
        span_s = poses[0].time_s, poses[-1].time_s
        return {
            name: described[name].between(*span_s)
            if name in described
            else cue(Window([], Track(0, poses)))
            for name, cue in self.cues.items()
        }

    def judge(self, windows: list[Cues], *, is_bystander: bool) -> tuple[Matrix, Matrix]:
        """Probabilities and familiarities. A model of format 1 has only the first to go by.

        Everyone on a court looks like a player. So the surroundings speak only for whoever acts
        most in them, and anyone else's hands and posture must bear the label out.
        """
        probabilities, familiarities = self.model.judge.judge(windows)
        if familiarities is None:
            chance = 1 / probabilities.shape[1]
            familiarities = 0.6 * (probabilities - chance) / (1 - chance)
        elif is_bystander and (own := self.cues.keys() - _SURROUNDINGS):
            alone = [
                {
                    n: cue if n in own else Timed.empty(cue.values.shape[1])
                    for n, cue in cues.items()
                }
                for cues in windows
            ]
            familiarities = np.minimum(familiarities, self.judge(alone, is_bystander=False)[1])
        return probabilities, familiarities

    def _thinned(self, name: str, length_s: float) -> Cue:
        if not isinstance(cue := self.cues[name], Appearance):
            return cue
        frames = _FRAME_SHARES[name] * cue.frames * length_s / max(self.window_s, BLOCK_S)
        return replace(cue, frames=max(round(frames), 2))


class Visit:
    """One person's latest poses and cues, from when they are found until they are lost."""

    def __init__(self, person: int, guesser: Guesser) -> None:
        self.person, self.guesser = person, guesser
        self.poses: list[Pose] = []
        self.end_s = -math.inf  # until when the last pose lasts
        self.has_company = self.is_bystander = False
        self._described: Cues = {}
        self._described_s = self._judged_s = -math.inf
        self._looks = CloseLooks()
        self._is_first = True

    def guesses(self, *, is_over: bool = False) -> list[Guess]:
        """About the windows that end in the poses since the last call."""
        guesser, times_s = self.guesser, [pose.time_s for pose in self.poses]
        if not (spans := self._spans(times_s, is_over)):
            return []
        self._describe(bisect.bisect(times_s, self._described_s))
        windows = [guesser.cues_of(self.poses[i : j + 1], self._described) for i, j in spans]
        probabilities, familiarities = guesser.judge(windows, is_bystander=self.is_bystander)
        is_possible = (probabilities >= _LEAST_PROBABILITY) | (
            probabilities == probabilities.max(1, keepdims=True)
        )
        guesses, labels = [], guesser.model.judge.classes_.tolist()
        for row, column in np.argwhere(is_possible & (familiarities > TO_GO_ON)):
            first, last = spans[row]
            end_s = self.end_s if is_over and last == len(times_s) - 1 else times_s[last]
            poses, hands = self.poses[first : last + 1], windows[row].get("hands")
            guesses.append(
                Guess(
                    *(self.person, times_s[first], end_s, labels[column]),
                    float(probabilities[row, column]),
                    float(familiarities[row, column]),
                    guesser.namer.name(poses, hands, self._looks) if guesser.namer else None,
                    guesser.model.cue_shares(windows[row], column) if guesser.explains else None,
                )
            )
        self._forget_before(times_s[-1] - max(WINDOW_LENGTHS) * guesser.window_s - 0.2, times_s)
        return guesses

    def _spans(self, times_s: list[float], is_over: bool) -> list[tuple[int, int]]:
        """The first and last poses of the windows to judge."""
        window_s, spans = self.guesser.window_s, set()
        for last in range(bisect.bisect_left(times_s, self._judged_s), len(times_s)):
            is_end = is_over and last == len(times_s) - 1
            if is_end or times_s[last] - self._judged_s >= 0.75 * window_s / _ENDS_A_WINDOW:
                self._judged_s = times_s[last]
                for length_s in np.multiply(WINDOW_LENGTHS, window_s):
                    wanted_s = times_s[last] - length_s + 0.5 / self.guesser.rate_hz
                    first = bisect.bisect_left(times_s, wanted_s)
                    if first < last and times_s[0] <= wanted_s + 0.1 * length_s:
                        spans.add((first, last))
        is_brief = is_over and self._is_first and not spans
        if is_brief and self.end_s - times_s[0] >= _LEAST_WINDOW * window_s:
            spans.add((0, len(times_s) - 1))
        self._is_first &= not spans
        return sorted(spans)

    def _describe(self, first_new: int) -> None:
        """The new poses' frames, framed by all that the person did in the latest window."""
        if not (new := self.poses[first_new:]):
            return
        guesser, since_s = self.guesser, min(new[0].time_s, new[-1].time_s - self.guesser.window_s)
        frames = [pose.frame for pose in new if pose.frame]
        track = Track(self.person, [pose for pose in self.poses if pose.time_s >= since_s])
        view = _own_view(new[-1]) if self.has_company else None
        window = Window(guesser.model.extractor.parts.cleaned(frames), track, view=view)
        scene = self._described.get("scene")
        is_scene_fresh = scene and new[0].time_s - scene.times_s[-1] < _SCENE_LASTS_S
        skipped = _WHOLE_WINDOW_CUES | ({"scene"} if is_scene_fresh else set())
        described = guesser.describe(window, len(new) / guesser.rate_hz, skipped)
        for name, cue in described.items():
            if len(cue):  # some cues describe the whole track, and not only the frames
                cue = cue.between(new[0].time_s, new[-1].time_s)
            earlier = self._described.get(name)
            self._described[name] = earlier.followed_by(cue) if earlier else cue
        self._described_s, self.has_company = new[-1].time_s, False

    def _forget_before(self, time_s: float, times_s: list[float]) -> None:
        del self.poses[: max(bisect.bisect_left(times_s, time_s) - 1, 0)]
        self._described = {n: cue.since(time_s) for n, cue in self._described.items()}


def mark_bystanders(visits: Iterable[Visit], now_s: float, actor: int | None) -> int | None:
    """Mark those who share their view with the one who acts most, and say who that is now."""
    visits = [visit for visit in visits if visit.end_s > now_s - BLOCK_S / 2]
    if not (track := choose_actor([Track(visit.person, visit.poses) for visit in visits], actor)):
        return None
    for visit in visits:
        view = _own_view(visit.poses[-1])
        is_near = view is not None and not view.distance(*track.poses[-1].box.centre)
        visit.is_bystander = is_near and visit.person != track.number
    return track.number


def _own_view(pose: Pose) -> Box | None:
    """In a wide picture, the scene is the part around the person, so that it is not another's."""
    if not (frame := pose.frame):
        return None
    around = Box.around(*pose.box.centre, _VIEW_ASPECT * frame.height, frame.height)
    return around.moved_into(bounds(frame.picture))
