"""Following people from frame to frame."""

import copy
import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from hoir.people.body import BodyReader, certainty
from hoir.people.box import Box
from hoir.people.detector import Detector
from hoir.people.objects import carried_object, close_look, object_in_use
from hoir.people.track import SEEN, Detection, Pose, Track
from hoir.video import Frame

VERSION = 1  # rises whenever the people found in a clip change

_LIKELY_PERSON, _SURE_PERSON = 0.5, 0.97  # the detector's confidence
SURE_BODY = 0.5  # the body network's certainty
_SURE_TOGETHER = 1.45  # the sum of the two
_WHOLE_BODY = 0.75  # its mean confidence over all joints
_SAME_PERSON_IOU = 0.2
_SAME_JOINT = 0.1  # of the person's longer side
_WELL_CENTRED_IOU = 0.6
_RETRY_FRAMES = 4  # how often the detector looks while the foremost is lost, or nobody is in view
_FORGET_AFTER_S = 2.0


@dataclass(frozen=True)
class PeopleFinder:
    """The detector on key frames, and the body network on every frame.

    Each silhouette gives the next frame's crop. Key frames find newcomers and objects, correct
    drift, and come sooner when the foremost person is lost. `close_up` looks again at each upper
    body on a key frame, for small objects.
    """

    detector: Detector
    body: BodyReader
    key_interval_s: float
    max_people: int
    least_size: float = 1 / 3  # of the foremost person's; smaller people are background
    close_up: bool = False
    sure_again: float = _SURE_PERSON  # the detector's word alone keeps someone who was just there

    def stream(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, dict[int, Pose]]]:
        """Each frame with its people by number, in constant memory."""
        tracker = Tracker(self)
        return ((frame, tracker.step(frame)) for frame in frames)

    def tracks(self, frames: list[Frame]) -> list[Track]:
        """A short clip's people, followed outward from its middle, where the action is."""
        for start in dict.fromkeys(int(share * len(frames)) for share in (1 / 2, 1 / 6, 5 / 6)):
            forward = Tracker(self)
            if found := forward.step(frames[start]):
                break
        else:
            return []
        backward = copy.copy(forward)
        earlier = [backward.step(frame) for frame in frames[:start][::-1]][::-1]
        seen = [*earlier, found, *(forward.step(frame) for frame in frames[start + 1 :])]
        numbers = sorted({number for people in seen for number in people})
        return [Track(n, [people[n] for people in seen if n in people]) for n in numbers]


class Tracker:
    """The state of one pass over frames, forward or backward in time."""

    def __init__(self, finder: PeopleFinder) -> None:
        self.finder = finder
        self.numbers = itertools.count(1)
        self.last_seen: dict[int, Pose] = {}
        self.key_time_s = math.inf
        self.frames_since_key = 0
        self.detected: set[int] = set()  # those whom the detector saw on the last key frame

    def step(self, frame: Frame) -> dict[int, Pose]:
        self.frames_since_key += 1
        since_key_s = abs(frame.time_s - self.key_time_s)
        people = self.follow(frame)
        foremost = max(
            self.last_seen, key=lambda n: prominence(self.last_seen[n].box, frame), default=0
        )
        is_lost = foremost not in people
        if since_key_s >= self.finder.key_interval_s or (
            is_lost and self.frames_since_key >= _RETRY_FRAMES
        ):
            people = self.detect(frame, people)
        self.remember(frame, people)
        return people

    def remember(self, frame: Frame, people: dict[int, Pose]) -> None:
        self.last_seen = {
            number: pose
            for number, pose in (self.last_seen | people).items()
            if abs(frame.time_s - pose.time_s) <= _FORGET_AFTER_S
        }

    def _read(self, frame: Frame, boxes: list[Box]) -> list[Pose]:
        """A pose for each box, read again where the person proves to be off its centre."""
        return [
            self.finder.body(frame, [pose.box])[0]
            if pose.box.square().iou(box.square()) < _WELL_CENTRED_IOU
            else pose
            for box, pose in zip(boxes, self.finder.body(frame, boxes), strict=True)
        ]

    def follow(self, frame: Frame) -> dict[int, Pose]:
        """The people who are still about where they were last seen."""
        people: dict[int, Pose] = {}
        poses = self._read(frame, [pose.box for pose in self.last_seen.values()])
        for (number, before), pose in zip(self.last_seen.items(), poses, strict=True):
            if certainty(pose) >= SURE_BODY and not any(is_same(pose, p) for p in people.values()):
                people[number] = replace(pose, object=carried_object(before, pose))
        return people

    def detect(self, frame: Frame, followed: dict[int, Pose]) -> dict[int, Pose]:
        """Make this a key frame."""
        self.key_time_s, self.frames_since_key = frame.time_s, 0
        detections = self.finder.detector(frame.picture)
        known = self.last_seen | followed
        people: dict[int, Pose] = {}
        for pose in self._confirm(frame, detections):
            overlaps = {n: pose.box.iou(known[n].box) for n in known.keys() - people.keys()}
            number = max(overlaps, key=overlaps.__getitem__, default=0)
            if overlaps.get(number, 0) < _SAME_PERSON_IOU:
                number = next(self.numbers)
            people[number] = pose
        self.detected = set(people)
        for number, pose in followed.items():  # the detector misses people too
            if _is_clear(pose, people.values()) and len(people) < self.finder.max_people:
                people.setdefault(number, pose)
        return {n: replace(p, object=self._object(p, detections)) for n, p in people.items()}

    def _confirm(self, frame: Frame, detections: list[Detection]) -> list[Pose]:
        """The foremost people. The less sure the detector, the surer the body network must be."""
        candidates = [d for d in detections if d.name == "person" and d.box.area]
        candidates.sort(key=lambda d: -d.confidence * prominence(d.box, frame))
        del candidates[self.finder.max_people + 1 :]
        boxes = [_with_head(candidate.box, frame) for candidate in candidates]
        people: list[Pose] = []
        for candidate, box, pose in zip(candidates, boxes, self._read(frame, boxes), strict=True):
            if candidate.confidence < _LIKELY_PERSON:
                is_person = pose.joints[:, 2].mean() >= _WHOLE_BODY and _is_clear(pose, people)
            elif certainty(pose) < SURE_BODY:
                pose = replace(pose, box=box)
                was_there = any(box.iou(p.box) >= _SAME_PERSON_IOU for p in self.last_seen.values())
                sure = self.finder.sure_again if was_there else _SURE_PERSON
                is_person = candidate.confidence >= sure and _is_clear(pose, people)
            else:
                is_person = candidate.confidence + certainty(pose) >= _SURE_TOGETHER
                is_person &= not any(is_same(pose, other) for other in people)
            if is_person and all(
                pose.box.side >= self.finder.least_size * p.box.side for p in people
            ):
                people.append(pose)
        return people[: self.finder.max_people]

    def _object(self, pose: Pose, detections: list[Detection]) -> Detection | None:
        if self.finder.close_up:
            detections = detections + close_look(pose, self.finder.detector)
        return object_in_use(pose, detections)


def _with_head(box: Box, frame: Frame) -> Box:
    """On so small a picture, the detector's boxes start too low, by about the same for everyone."""
    return box._replace(top=max(box.top - 0.04 * math.sqrt(frame.width * frame.height), 0))


def is_same(pose: Pose, other: Pose) -> bool:
    """Whether two poses are of one person: most joints that both show coincide."""
    both = np.minimum(pose.joints[:, 2], other.joints[:, 2]) >= SEEN
    gaps = np.linalg.norm(pose.joints[both, :2] - other.joints[both, :2], axis=1)
    if len(gaps) < 3:
        return not _is_clear(pose, [other])
    return bool(np.median(gaps) < _SAME_JOINT * max(pose.box.side, other.box.side))


def _is_clear(pose: Pose, others: Iterable[Pose]) -> bool:
    """Whether a doubtful person stands apart, and so is not a part of someone else."""
    box = pose.box
    return all(box.within(p.box).area < min(box.area, p.box.area) / 2 for p in others)


def prominence(box: Box, frame: Frame) -> float:
    """Large and near the middle of the frame."""
    off_centre = abs(box.centre[0] / frame.width - 0.5)
    return math.sqrt(box.area / (frame.width * frame.height)) * (1 - off_centre)
