"""LIOP, the local intensity order pattern (Wang, Fan and Wu, 2011)."""

import itertools
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hoir.cues.sequence import Timed, Window
from hoir.people.box import crop
from hoir.people.track import Pose
from hoir.video import Frame, Picture
from hoir.video.frame import grey

PATCH_PX, BINS, ORDERS = 41, 6, 24
_RADIUS_PX = 6
_CONTRAST = 5 / 255  # of the patch's range
_PAIRS = np.triu_indices(4, 1)
_ORDER_NUMBERS = np.zeros((4, 4, 4, 4), int)
_ORDER_NUMBERS[*np.transpose(list(itertools.permutations(range(4))))] = range(ORDERS)


def liop(patches: ArrayLike) -> NDArray[np.float32]:
    """144 values of unit length for each square grey patch (..., side, side), as in VLFeat.

    1. The pixels of the patch's middle disc are ranked by brightness into 6 bins.
    2. Each has 4 neighbours on a circle, starting outward, in one of 24 orders of brightness.
    3. It counts for its bin and order once for each pair of neighbours that clearly differ.
    """
    patches = np.asarray(patches, np.float32)
    centres, corners, shares = _samples(side := patches.shape[-1])
    flat = patches.reshape(-1, side * side)
    own, around = flat[:, centres], (flat[:, corners] * shares).sum(1)  # (patches, 4, pixels)
    ranks = own.argsort(1, kind="stable").argsort(1)
    bins = np.minimum(ranks // (len(centres) // BINS), BINS - 1)
    orders = _ORDER_NUMBERS[*around.argsort(1, kind="stable").swapaxes(0, 1)]
    gaps = np.abs(around[:, _PAIRS[0]] - around[:, _PAIRS[1]])
    weights = (gaps > _CONTRAST * np.ptp(own, axis=1)[:, None, None] + 1e-4).sum(1)
    cells = (np.arange(len(flat))[:, None] * BINS + bins) * ORDERS + orders
    counts = np.bincount(cells.ravel(), weights.ravel(), len(flat) * BINS * ORDERS)
    counts = counts.reshape(*patches.shape[:-2], BINS * ORDERS).astype(np.float32)
    return np.asarray(counts / np.linalg.norm(counts, axis=-1, keepdims=True).clip(1e-12))


@cache
def _samples(side: int) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float32]]:
    """The disc's pixels; and for their neighbours, the 4 pixels to blend and each one's share."""
    middle = (side - 1) // 2
    y, x = np.indices((side, side)).reshape(2, -1) - middle
    centres = np.flatnonzero(x**2 + y**2 <= (middle - _RADIUS_PX + 0.6) ** 2)
    turns = np.arctan2(y, x)[centres] + np.pi / 2 * np.arange(4)[:, None]
    v = middle + y[centres] + _RADIUS_PX * np.sin(turns)
    u = middle + x[centres] + _RADIUS_PX * np.cos(turns)
    down, across = np.indices((2, 2)).reshape(2, 4, 1, 1)
    rows, columns = np.floor(v) + down, np.floor(u) + across
    shares = (1 - np.abs(v - rows)) * (1 - np.abs(u - columns))
    corners = rows.clip(0, side - 1) * side + columns.clip(0, side - 1)
    return centres, corners.astype(np.intp), shares.astype(np.float32)


@dataclass(frozen=True)
class Liop:
    """LIOP of the person and the object, on black.

    Their brightness is lifted into the upper half, so that dark clothes still give an outline.
    """

    @property
    def identity(self) -> dict[str, int | str]:
        return {"version": 1}

    def __call__(self, window: Window) -> Timed:
        if not (shown := window.shown()):
            return Timed.empty(BINS * ORDERS)
        times_s = np.array([pose.time_s for _, pose in shown])
        return Timed(times_s, liop([self.patch(frame, pose) for frame, pose in shown]))

    @staticmethod
    def patch(frame: Frame, pose: Pose) -> Picture:
        """The margin is wide, as only the middle disc counts."""
        region = pose.pair_box.square(1.25)
        lifted = 128 + grey(crop(frame.picture, region, PATCH_PX)) // 2
        return np.asarray(lifted * pose.pair_mask(region, PATCH_PX, PATCH_PX))
