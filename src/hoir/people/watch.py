"""Watching a long recording: looking only as often as there is something to see."""

import bisect
import math
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from hoir.people.body import certainty
from hoir.people.change import ChangeSensor
from hoir.people.identity import Roster
from hoir.people.track import POINTS, Pose
from hoir.people.tracker import SURE_BODY, PeopleFinder, Tracker, is_same
from hoir.video import Frame

_GLANCE_S = 0.25  # between frames that are checked for change, while nobody is in view
_EMPTY_KEY_S = 10.0  # between runs of the detector, while nothing changes either
_SOONEST_S, _LATEST_IF_LOST_S, _LATEST_S = 0.2, 0.5, 1.5  # between its runs, while something does
_KEPT_S, _KEPT_FRAMES = 0.55, 34  # of frames passed over, in which to find when someone came
_TRACED_S = 2.0  # how far back someone who has just been found is followed
_DOUBTS = 3  # so often running may the detector miss someone whom the body network doubts
_SURE_AGAIN = 0.7
_NECK = POINTS.index("neck")
_SAME_NECK = 0.1  # of the person's longer side
_SLACK_S = 1e-3


@dataclass(frozen=True, eq=False)
class Sighting:
    """Who is in view at one time."""

    time_s: float
    frame: Frame | None  # None for joints without video, and after the last frame
    people: dict[int, Pose]
    gone_s: dict[int, float] = field(default_factory=dict)  # when each went, since the last one
    earlier: dict[int, list[Pose]] = field(default_factory=dict)  # of those who were just found


class Watcher:
    """Follows people `rate_hz` times a second, under lasting numbers.

    The detector runs on key frames, and sooner if someone is lost or the picture changes away from
    everyone. The times of coming into an empty view, and of leaving, are found to the frame.
    """

    def __init__(self, finder: PeopleFinder, rate_hz: float, roster: Roster) -> None:
        self.finder, self.step_s = finder, 1 / rate_hz
        self.roster = roster
        self._tracker = Tracker(replace(finder, sure_again=_SURE_AGAIN))
        self._sensor: ChangeSensor | None = None
        self._wait_s = _SOONEST_S
        self._doubts: Counter[int] = Counter()
        self._recent: deque[Sighting] = deque()

    def watch(self, frames: Iterable[Frame]) -> Iterator[Sighting]:
        people: dict[int, Pose] = {}
        passed: deque[Frame] = deque(maxlen=_KEPT_FRAMES)
        again: deque[Frame] = deque()
        due_s, before_s, last_s, looked_back_s = -math.inf, math.nan, math.nan, -math.inf
        for newest in frames:
            before_s, last_s = last_s, newest.time_s
            again.append(newest)
            while again:
                if (frame := again.popleft()).time_s < due_s - _SLACK_S:
                    passed.append(frame)
                    continue
                was_empty = not self._tracker.last_seen
                poses = self._look(frame)
                if poses and was_empty and frame.time_s > looked_back_s:
                    looked_back_s = frame.time_s
                    first = self._first(passed, poses[0], is_there=True)
                    again.extendleft([frame, *reversed(list(passed)[first:])])
                    due_s = -math.inf
                    passed.clear()
                    continue
                before, people = people, self.roster.follow(poses)
                since = [*passed, frame]
                gone_s = {
                    number: since[self._first(passed, before[number], is_there=False)].time_s
                    for number in before.keys() - people.keys()
                }
                earlier = {
                    n: self._traced_back(people[n], n) for n in people.keys() - before.keys()
                }
                yield Sighting(frame.time_s, frame, people, gone_s, earlier)
                self._recent.append(Sighting(frame.time_s, frame, people))
                while frame.time_s - self._recent[0].time_s > _TRACED_S:
                    self._recent.popleft()
                step_s = self.step_s if self._tracker.last_seen else _GLANCE_S
                due_s = (due_s if frame.time_s - due_s < step_s else frame.time_s) + step_s
                passed.append(frame)
                while passed and (self._tracker.last_seen or last_s - passed[0].time_s > _KEPT_S):
                    passed.popleft()
        if not math.isnan(last_s):  # the last frame lasts too
            end_s = last_s + (self.step_s if math.isnan(before_s) else last_s - before_s)
            yield Sighting(end_s, None, {}, dict.fromkeys(people, end_s))

    def _look(self, frame: Frame) -> list[Pose]:
        tracker = self._tracker
        since_key_s = abs(frame.time_s - tracker.key_time_s)
        followed = tracker.follow(frame)
        is_called_for = since_key_s >= self._wait_s and (
            not self._sensor
            or len(followed) < len(tracker.last_seen)
            or self._sensor.has_changed(frame, (pose.box for pose in followed.values()))
        )
        key_s = self.finder.key_interval_s if tracker.last_seen else _EMPTY_KEY_S
        people = followed
        if is_called_for or since_key_s >= key_s:
            people = self._without_phantoms(tracker.detect(frame, followed))
            is_futile = is_called_for and people.keys() <= followed.keys()
            longest_s = _LATEST_IF_LOST_S if tracker.last_seen and not people else _LATEST_S
            self._wait_s = min(2 * self._wait_s, longest_s) if is_futile else _SOONEST_S
            self._sensor = ChangeSensor(frame, (pose.box for pose in people.values()))
        elif since_key_s > 2 * self._wait_s:  # all is calm
            self._wait_s = _SOONEST_S
        people = self._without_doubles(people)
        tracker.remember(frame, people)
        return list(people.values())

    def _traced_back(self, pose: Pose, number: int) -> list[Pose]:
        """The detector finds people late, so they are followed back until they are lost."""
        tracker, poses = Tracker(self.finder), list[Pose]()
        for sighting in reversed(self._recent):
            if number in sighting.people or not sighting.frame:
                break
            tracker.last_seen = {number: poses[-1] if poses else pose}
            found = tracker.follow(sighting.frame).get(number)
            if not found or any(is_same(found, other) for other in sighting.people.values()):
                break
            poses.append(found)
        return poses[::-1]

    def _without_doubles(self, people: dict[int, Pose]) -> dict[int, Pose]:
        """One person can be read twice, say with and without their dog. They have one neck."""
        kept: dict[int, Pose] = {}
        for number, pose in sorted(people.items(), key=lambda item: -item[1].joints[:, 2].sum()):
            gaps = (math.dist(pose.points[_NECK, :2], p.points[_NECK, :2]) for p in kept.values())
            if any(gap < _SAME_NECK * pose.box.side for gap in gaps):
                self._tracker.last_seen.pop(number, None)
            else:
                kept[number] = pose
        return {number: pose for number, pose in people.items() if number in kept}

    def _without_phantoms(self, people: dict[int, Pose]) -> dict[int, Pose]:
        """The body network can go on seeing someone in the coat that they left behind."""
        doubted = (
            number
            for number, pose in people.items()
            if number not in self._tracker.detected and pose.joints[:, 2].mean() < SURE_BODY
        )
        self._doubts = Counter({number: self._doubts[number] + 1 for number in doubted})
        phantoms = {number for number, doubts in self._doubts.items() if doubts >= _DOUBTS}
        for number in phantoms:
            self._tracker.last_seen.pop(number, None)
        return {number: pose for number, pose in people.items() if number not in phantoms}

    def _first(self, frames: Sequence[Frame], pose: Pose, *, is_there: bool) -> int:
        """The index of the first frame that shows the person, or that does not."""

        def shows(frame: Frame) -> bool:
            (read,) = self.finder.body(frame, [pose.box])
            is_sure = certainty(read) >= max(SURE_BODY, 0.8 * certainty(pose))
            return is_sure and read.box.iou(pose.box) > 0.4

        return bisect.bisect(frames, False, key=lambda frame: shows(frame) == is_there)
