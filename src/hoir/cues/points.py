"""The body's points over time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hoir.cues.sequence import Timed, Window
from hoir.networks.body_layout import JOINTS, MIRRORED_JOINTS

_BONES = [
    *[(f"{s}_{a}", f"{s}_{b}") for s in "rl" for a, b in (
        ("ankle", "knee"), ("knee", "hip"), ("hip", "shoulder"),
        ("wrist", "elbow"), ("elbow", "shoulder"),
    )],
    ("head", "r_shoulder"), ("head", "l_shoulder"),
    ("r_shoulder", "l_shoulder"), ("r_hip", "l_hip"),
]  # fmt: skip
_BONE_ENDS = np.array([[JOINTS.index(joint) for joint in bone] for bone in _BONES]).T
_PAIRS = np.triu_indices(len(JOINTS), 1)
_SHOULDERS = [JOINTS.index("r_shoulder"), JOINTS.index("l_shoulder")]
_FULL_CONFIDENCE = 0.6
SYMMETRIC_GEOMETRY = 2 * len(JOINTS) + 2 * len(_BONES) + len(_PAIRS[0]) + 2  # the first values
_WIDTH = 2 * (SYMMETRIC_GEOMETRY + len(JOINTS))


@dataclass(frozen=True)
class Points:
    """Posture and travel in each frame, the same at any place or size in the picture.

    It holds each joint's place from the neck, each bone's direction, the distance between every
    two joints, the neck's travel and the confidences. These are taken for the person and for their
    mirror image, and kept as the sum and the unsigned difference, so that a left-handed clip
    matches a right-handed one. Appearance still tells the two apart.
    """

    @property
    def identity(self) -> dict[str, int | str]:
        return {"version": 1}

    def __call__(self, window: Window) -> Timed:
        if window.track is None:
            return Timed.empty(_WIDTH)
        size_px = window.track.size_px
        joints = window.track.joints / np.array([size_px, size_px, 1])
        mirrored = joints[:, MIRRORED_JOINTS] * [-1, 1, 1]
        return Timed(window.track.times_s, either_handed(_describe(joints), _describe(mirrored)))


def either_handed(*sides: list[NDArray[np.float64]]) -> NDArray[np.float32]:
    """The sum and the unsigned difference of some values of a person and of their mirror image."""
    direct, mirrored = (np.hstack([part.reshape(len(part), -1) for part in own]) for own in sides)
    return np.hstack([direct + mirrored, np.abs(direct - mirrored)]).astype(np.float32)


def _describe(joints: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    places, confidences = joints[..., :2], joints[..., 2:]
    trust = np.minimum(confidences / _FULL_CONFIDENCE, 1)
    neck = places[:, _SHOULDERS].mean(1, keepdims=True)
    bones = places[:, _BONE_ENDS[0]] - places[:, _BONE_ENDS[1]]
    directions = bones / (np.linalg.norm(bones, axis=2, keepdims=True) + 0.04)
    distances = np.linalg.norm(places[:, _PAIRS[0]] - places[:, _PAIRS[1]], axis=2)
    return [
        (places - neck) * trust,
        directions * trust[:, _BONE_ENDS[0]] * trust[:, _BONE_ENDS[1]],
        np.log(distances + 0.08),
        np.tanh(2 * (neck - neck.mean(0))),
        confidences,
    ]
