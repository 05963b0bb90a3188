"""LOP, the local occupancy pattern around each body point (Wang, Liu, Wu and Yuan, 2012)."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from hoir.compiled import kernel
from hoir.cues.sequence import Timed, Window
from hoir.errors import UsageError
from hoir.people.box import Box
from hoir.people.depth import points_in_space
from hoir.people.track import POINTS, Pose

CELLS, LAYERS = 12, 4
_CELL_PX, _LAYER = 6, 80
_VIEW_PX, _PERSON_PX, _BAND_PX = 160, 100, 1.5  # without depth
_SIGMOID = 1 / (1 + np.exp(-np.arange(_CELL_PX**2 + 1, dtype=np.float32) / 8))


def local_occupancy(depth: ArrayLike, points: ArrayLike) -> NDArray[np.float32]:
    """(points, 12, 12, 4): how full each bin of 6 by 6 pixels and 80 units of depth is.

    `depth` is a picture, 0 where it is empty, and each point is x, y and depth. A bin's count n
    becomes 1 / (1 + exp(-n / 8)); the paper gives no slope. A point with a NaN gives NaN.
    """
    places = np.asarray(points, float)
    if places.shape[1:] != (3,):
        raise UsageError(f"pass points as rows of x, y and depth, not in the shape {places.shape}")
    is_missing = np.isnan(places).any(1)
    counts = _count(np.asarray(depth, np.float32), np.nan_to_num(places).clip(-1e6, 1e6))
    occupancy = np.take(_SIGMOID, counts)
    occupancy[is_missing] = np.nan
    return occupancy


@kernel
def _count(depth: NDArray[np.float32], points: NDArray[np.float64]) -> NDArray[np.uint8]:
    counts, side = np.zeros((len(points), CELLS, CELLS, LAYERS), np.uint8), CELLS * _CELL_PX
    for index in range(len(points)):
        left, top = round(points[index, 0]) - side // 2, round(points[index, 1]) - side // 2
        front = points[index, 2] - LAYERS * _LAYER / 2
        for y in range(max(top, 0), min(top + side, depth.shape[0])):
            for x in range(max(left, 0), min(left + side, depth.shape[1])):
                if depth[y, x] > 0 and front <= depth[y, x] < front + LAYERS * _LAYER:
                    layer = min(int((depth[y, x] - front) / _LAYER), LAYERS - 1)
                    counts[index, (y - top) // _CELL_PX, (x - left) // _CELL_PX, layer] += 1
    return counts


@dataclass(frozen=True)
class Lop:
    """With real depth where the frames have it.

    Departure: without depth it counts the person's and the object's pixels, at a standard size,
    and the layers are bands of distance from their outline. Bands of brightness would tell clothes
    apart sooner than actions.
    """

    @property
    def identity(self) -> dict[str, int | str]:
        return {"version": 1}

    def __call__(self, window: Window) -> Timed:
        if window.track is None:
            return Timed.empty(len(POINTS) * CELLS**2 * LAYERS)
        size_px = window.track.size_px
        rows = [_occupancy(pose, size_px).ravel() for pose in window.track.poses]
        return Timed(window.track.times_s, np.array(rows, np.float16))


def _occupancy(pose: Pose, size_px: float) -> NDArray[np.float32]:
    frame = pose.frame
    if frame and frame.depth_mm is not None and (metres := points_in_space(pose)) is not None:
        region = Box(0, 0, frame.width, frame.height)
        depth, distances = frame.depth_mm.astype(np.float32), 1000 * metres[:, 2]
    else:
        side = size_px * _VIEW_PX / _PERSON_PX
        region = Box.around(*pose.box.centre, side, side)
        inside = pose.pair_mask(region, _VIEW_PX, _VIEW_PX).view(np.uint8)
        inward = np.asarray(cv2.distanceTransform(inside, cv2.DIST_L2, 3), np.float32)
        depth = np.minimum(inward * (_LAYER / _BAND_PX), LAYERS * _LAYER - 1)
        distances = np.full(len(POINTS), LAYERS * _LAYER / 2)
    places = (pose.points[:, :2] - region[:2]) / [region.width, region.height] * depth.shape[::-1]
    return local_occupancy(depth, np.column_stack([places, distances]))
