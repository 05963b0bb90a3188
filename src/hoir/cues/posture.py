"""Kinematic posture: the distances and angles among the 12 body points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hoir.cues.sequence import Timed, Window
from hoir.people.depth import points_in_space
from hoir.people.track import POINTS, Track

ANGLES = {
    "left_elbow": ("neck", "left_hand"),
    "right_elbow": ("neck", "right_hand"),
    "left_knee": ("lower_torso", "left_foot"),
    "right_knee": ("lower_torso", "right_foot"),
    "lower_torso": ("neck", "knees"),
}
_SIDES = [[i, i + 1] for i, name in enumerate([*POINTS, *ANGLES]) if name.startswith("left")]
_LONGEST = 6.0  # in trunks; only a trunk seen end on gives more


def kinematic_posture(points: ArrayLike) -> NDArray[np.float32]:
    """17 values for each 12 points (..., 12, 2 or 3), NaN where a point that they need is.

    They are each point's distance to the head, over the length from neck to lower torso, and then
    the five ANGLES in radians.

    Departure: the papers name only the angle at the elbow. The others are at the knees and hips.
    """
    points = np.asarray(points, float)
    at = dict(zip(POINTS, np.moveaxis(points, -2, 0), strict=True))
    left, right = at["left_knee"], at["right_knee"]
    at["knees"] = (np.fmin(left, right) + np.fmax(left, right)) / 2  # one will do
    trunk = np.linalg.norm(at["neck"] - at["lower_torso"], axis=-1, keepdims=True)
    distances = np.linalg.norm(points - at["head"][..., None, :], axis=-1) / (trunk + 1e-9)
    angles = []
    for vertex, ends in ANGLES.items():
        one, other = (at[end] - at[vertex] for end in ends)
        lengths = np.linalg.norm(one, axis=-1) * np.linalg.norm(other, axis=-1)
        angles.append(np.arccos(((one * other).sum(-1) / (lengths + 1e-12)).clip(-1, 1)))
    return np.concatenate(
        [distances.clip(max=_LONGEST), np.stack(angles, -1)], -1, dtype=np.float32
    )


def posture_of(track: Track) -> NDArray[np.float32]:
    """In three dimensions where the points have depth, else in the picture."""
    return kinematic_posture(
        [
            pose.points[:, :2] if (metres := points_in_space(pose)) is None else metres
            for pose in track.poses
        ]
    )


@dataclass(frozen=True)
class Posture:
    """Departure: of each left and right value the lesser comes first, whichever side it is of.

    A left-handed clip then matches a right-handed one, and an outline cannot tell the sides anyway.
    """

    @property
    def identity(self) -> dict[str, int | str]:
        return {"version": 1}

    def __call__(self, window: Window) -> Timed:
        if window.track is None:
            return Timed.empty(len(POINTS) + len(ANGLES))
        values = posture_of(window.track)
        values[:, _SIDES] = np.sort(values[:, _SIDES])
        return Timed(window.track.times_s, values)
