"""Telling the person who acts from bystanders."""

import math

import numpy as np

from hoir.people.track import Track
from hoir.people.tracker import prominence

_STILL = 0.02  # of the body's size: about the jitter of a still person's joints
_ACTIVE = 0.1  # more movement than this says no more
_TRAVEL_SHARE = 0.3  # moving as a whole counts for less: the camera may be what moves


def choose_actor(tracks: list[Track], before: int | None = None) -> Track | None:
    """The person who is large, central and long in view, and above all whose limbs move.

    The one with the number `before` stays the actor unless another is clearly more so.
    """
    if len(tracks) == 1:
        return tracks[0]
    return max(tracks, key=lambda t: _claim(t) * (1 + (t.number == before)), default=None)


def actor_at(tracks: list[Track], x: float, y: float, time_s: float) -> Track | None:
    """The person nearest to a place, in pixels."""
    return min(tracks, key=lambda t: math.dist(t.nearest(time_s).box.centre, (x, y)), default=None)


def _claim(track: Track) -> float:
    on_show = sum(prominence(pose.box, pose.frame) if pose.frame else 1 for pose in track.poses)
    movement = np.clip(_movement(track), _STILL / 2, _ACTIVE)
    return float(on_show * track.joints[..., 2].mean() * movement)


def _movement(track: Track) -> float:
    """How far the three busiest joints stray from their mean place, in body sizes."""
    joints = track.joints
    places, weights = joints[..., :2] / track.size_px, joints[..., 2:] ** 2 + 1e-4
    strays = places - (places * weights).sum(0) / weights.sum(0)
    travel = (strays * weights).sum(1, keepdims=True) / weights.sum(1, keepdims=True)
    strays -= (1 - _TRAVEL_SHARE) * travel
    return float(np.sort(np.sqrt((strays**2 * weights).sum(2).mean(0)))[-3:].mean())
