"""Which of the detected objects a person is using."""

import math
from dataclasses import replace

import numpy as np

from hoir.people.box import Box
from hoir.people.detector import Detector
from hoir.people.track import POINTS, Detection, Pose

_HANDS = [POINTS.index("left_hand"), POINTS.index("right_hand")]
_ELBOWS = [POINTS.index("left_elbow"), POINTS.index("right_elbow")]
_HIPS = POINTS.index("lower_torso")
_FEET = [POINTS.index("left_foot"), POINTS.index("right_foot")]

# The body points at which each of COCO's objects is used. The rest, such as furniture, are scenery.
# "remote" is left out because the detector calls almost any blurred hand one.
_USED_AT: dict[str, list[int]] = {
    **dict.fromkeys(
        (
            "apple", "backpack", "banana", "baseball bat", "baseball glove", "book", "bottle",
            "bowl", "broccoli", "cake", "carrot", "cell phone", "cup", "donut", "fork", "frisbee",
            "hair drier", "handbag", "hot dog", "keyboard", "kite", "knife", "laptop", "mouse",
            "orange", "pizza", "sandwich", "scissors", "spoon", "suitcase", "teddy bear",
            "tennis racket", "toothbrush", "umbrella", "wine glass",
        ),
        _HANDS,
    ),
    **dict.fromkeys(("skateboard", "skis", "snowboard", "surfboard"), _FEET),
    **dict.fromkeys(("bicycle", "horse", "motorcycle"), [_HIPS]),  # noqa: RUF024
    "sports ball": _HANDS + _FEET,
}  # fmt: skip
OBJECTS = tuple(_USED_AT)
HAND_HELD = {name for name, points in _USED_AT.items() if points == _HANDS}
_SURE_OBJECT, _SOMETHING = 0.9, 0.3
_REACH = 0.03  # of the person's longer side
_PALM = 0.3  # how far the palm lies beyond the wrist, in forearms


def object_in_use(pose: Pose, detections: list[Detection]) -> Detection | None:
    """The most certain object within reach of the body point that would use it.

    Something larger than the person is not in their hand, however it overlaps them.
    """
    in_use = (
        found
        for found in detections
        if found.confidence >= _SURE_OBJECT
        and _grip(pose, found.box, _USED_AT.get(found.name, []))[0] <= _REACH * pose.box.side
        and (_USED_AT[found.name] != _HANDS or found.box.side <= pose.box.side)
    )
    return max(in_use, key=lambda found: found.confidence, default=None)


def close_look(pose: Pose, detector: Detector) -> list[Detection]:
    """What the detector finds about the upper body, enlarged so that small objects show."""
    region = pose.upper_body.at_least(pose.box.side / 3).square(1.7)
    return detector.close_up(pose.frame.picture, region) if pose.frame else []


def holds_something(pose: Pose, detector: Detector) -> bool:
    """Whether a close look shows anything small in a hand, whatever the detector calls it."""
    return any(
        found.name in (*HAND_HELD, "remote")
        and found.confidence >= _SOMETHING
        and found.box.side <= pose.box.side
        and _grip(pose, found.box, _HANDS)[0] <= _REACH * pose.box.side
        for found in close_look(pose, detector)
    )


def carried_object(before: Pose, now: Pose) -> Detection | None:
    """Between key frames, the object moves with the body point that held it."""
    if before.object is None:
        return None
    distance, point = _grip(before, before.object.box, _USED_AT[before.object.name])
    shift = now.points[point, :2] - before.points[point, :2]
    if math.isinf(distance) or np.isnan(shift).any():
        return None
    return replace(before.object, box=before.object.box.shifted(*shift.tolist()))


def _grip(pose: Pose, box: Box, users: list[int]) -> tuple[float, int]:
    """The distance from a box to the nearest of some body points, and that point."""
    points = pose.points
    points[_HANDS] += _PALM * np.nan_to_num(points[_HANDS] - points[_ELBOWS])
    seen = (p for p in users if not np.isnan(points[p, 0]))
    return min(((box.distance(*points[p, :2]), p) for p in seen), default=(math.inf, 0))
