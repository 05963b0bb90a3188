"""Cues for joints without pictures, in the body's own frame and in 3-D where there is depth.

With no object to see, eating and writing differ only in where the hands mostly are and in how they
move. Like `points`, each is the same for a person and their mirror image.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, median_filter

from hoir.cues.points import either_handed
from hoir.cues.sequence import Timed, Window
from hoir.networks.body_layout import JOINTS, MIRRORED_JOINTS
from hoir.people.track import Track

Array = NDArray[np.float64]


def _joints(*names: str) -> list[int]:
    return [JOINTS.index(name) for name in names]


_SHOULDERS, _HIPS = _joints("r_shoulder", "l_shoulder"), _joints("r_hip", "l_hip")
_ELBOWS, _WRISTS = _joints("r_elbow", "l_elbow"), _joints("r_wrist", "l_wrist")
_LEGS, _HEAD = _joints("r_knee", "l_knee", "r_ankle", "l_ankle"), _joints("head")
_MOVING = _WRISTS + _ELBOWS + _HEAD
_PAIRS = np.array(_MOVING + _SHOULDERS)[np.array(np.triu_indices(7, 1))]
_PERCENTILES = 5, 25, 50, 75, 95
_LIMB_BANDS_S = (0.02, 0.08), (0.08, 0.23), (0.23, 0.67), (0.67, 2.7)
_NECK_BANDS_S = (0.07, 0.33), (0.33, 2)
_STEADY_S, _GLITCH_S = 0.33, 0.3


class Body(NamedTuple):
    """Through time, in trunk lengths."""

    joints: Array  # (steps, 13, 3) from the neck: across the shoulders, up and forward
    neck: Array  # (steps, 3) in the room
    step_s: float

    @classmethod
    def of(cls, track: Track) -> "Body":
        step_s = float(np.median(np.diff(track.times_s))) if len(track.poses) > 1 else 1.0
        places = _places(track)
        places = median_filter(places, (int(_GLITCH_S / step_s) // 2 * 2 + 1, 1, 1), mode="nearest")
        neck, hips = places[:, _SHOULDERS].mean(1), places[:, _HIPS].mean(1)
        trunk = max(
            np.median(np.linalg.norm(neck - hips, axis=1)), np.ptp(places, 1).mean() / 4, 1e-6
        )
        across = np.diff(places[:, _SHOULDERS], axis=1)[:, 0] * [1, 0, 1]
        across = gaussian_filter1d(across, _STEADY_S / step_s, 0)
        axes = _axes(across, np.broadcast_to([0.0, 1, 0], across.shape))
        return cls((places - neck[:, None]) @ axes / trunk, neck / trunk, step_s)

    def mirrored(self) -> "Body":
        return Body(
            self.joints[:, MIRRORED_JOINTS] * [-1, 1, 1], self.neck * [-1, 1, 1], self.step_s
        )

    def smoothed(self, values: Array, seconds: float) -> Array:
        return np.asarray(gaussian_filter1d(values, seconds / self.step_s, 0))

    def bands(self, values: Array, bands_s: tuple[tuple[float, float], ...]) -> list[Array]:
        """The part of the values that changes at each pace."""
        return [self.smoothed(values, a) - self.smoothed(values, b) for a, b in bands_s]


def arms(body: Body) -> list[Array]:
    """Places, distances and directions among the head, shoulders, elbows and wrists.

    They are taken along the trunk, so that leaning back on a sofa does not change them.
    """
    up = -body.smoothed(body.joints[:, _HIPS].mean(1), _STEADY_S) * [0, 1, 1]
    joints = body.joints @ _axes(np.broadcast_to([1.0, 0, 0], up.shape), up)
    bones = joints[:, _WRISTS + _ELBOWS] - joints[:, _ELBOWS + _SHOULDERS]
    return [
        joints[:, _MOVING],
        np.log(np.linalg.norm(joints[:, _PAIRS[0]] - joints[:, _PAIRS[1]], axis=2) + 0.15),
        bones / (np.linalg.norm(bones, axis=2, keepdims=True) + 0.02),
        joints[:, _WRISTS] - joints[:, _HEAD],
        np.diff(joints[:, _WRISTS], axis=1),
    ]


def motion(body: Body) -> list[Array]:
    """How much the head, elbows, wrists and the gap between the wrists move, at four paces."""
    places = np.hstack([body.joints[:, _MOVING], np.diff(body.joints[:, _WRISTS], axis=1)])
    energies = (
        body.smoothed((band**2).sum(2), _STEADY_S) for band in body.bands(places, _LIMB_BANDS_S)
    )
    return [np.log(np.sqrt(energy) + 0.01) for energy in energies]


def trunk(body: Body) -> list[Array]:
    """The places of the hips and head, and how the neck travels."""
    travel = (np.log(np.abs(band) + 0.01) for band in body.bands(body.neck, _NECK_BANDS_S))
    return [
        body.joints[:, _HIPS + _HEAD],
        *travel,
        body.neck[:, 1] - body.neck[:, 1].mean(),
    ]


def legs(body: Body) -> list[Array]:
    """The places of the knees and ankles."""
    return [body.joints[:, _LEGS]]


@dataclass(frozen=True)
class Gesture:
    """One of them. `as_percentiles` gives one step, which a sensor's glitch cannot move."""

    describe: Callable[[Body], list[Array]]
    as_percentiles: bool = False

    @property
    def identity(self) -> dict[str, int | str]:
        return {"version": 1}

    def __call__(self, window: Window) -> Timed:
        if window.track is None:
            nobody = Body(np.zeros((1, len(JOINTS), 3)), np.zeros((1, 3)), 1)
            return Timed.empty(self._values(nobody).shape[1])
        values = self._values(Body.of(window.track))
        return Timed(window.track.times_s[: len(values)], values)

    def _values(self, body: Body) -> NDArray[np.float32]:
        values = either_handed(*(self.describe(own) for own in (body, body.mirrored())))
        if self.as_percentiles:
            values = np.percentile(values, _PERCENTILES, 0).astype(np.float32).reshape(1, -1)
        return values


GESTURES = {
    "arms": Gesture(arms, as_percentiles=True),
    "motion": Gesture(motion, as_percentiles=True),
    "trunk": Gesture(trunk),
    "legs": Gesture(legs),
}


def _axes(across: Array, up: Array) -> Array:
    """For each step, the matrix that takes places onto two square directions and a third."""
    across, up = (v / (np.linalg.norm(v, axis=1, keepdims=True) + 1e-9) for v in (across, up))
    return np.stack([across, up, np.cross(across, up)], 2)


def _places(track: Track) -> Array:
    """With y upward. A missing joint lies between where it was seen, or else amid the others."""
    if all(pose.joints_m is not None for pose in track.poses):
        places = np.array([pose.joints_m for pose in track.poses], float)
    else:
        flat = np.array([pose.places for pose in track.poses], float)
        places = np.dstack([flat * [1, -1], 0 * flat[..., 0]])
    times_s, middle = track.times_s, np.ma.masked_invalid(places).mean(1).filled(0)
    for joint, axis in np.argwhere(np.isnan(places).any(0)):
        is_seen = ~np.isnan(own := places[:, joint, axis])
        own[:] = (
            np.interp(times_s, times_s[is_seen], own[is_seen]) if is_seen.any() else middle[:, axis]
        )
    return places
