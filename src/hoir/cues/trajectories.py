"""Dense trajectories: how the points of the silhouette move (Wang and Schmid, 2013)."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy import float32
from numpy.typing import NDArray

from hoir.compiled import kernel
from hoir.cues.sequence import Timed, Window
from hoir.people.box import Box, crop
from hoir.video import Picture
from hoir.video.frame import grey

Flow = Literal["dis", "farneback"]

STEPS, ROWS, COLUMNS = 15, 10, 5
_STILL = 0.05  # of the picture's side; a point that travels less is mostly noise


def dense_trajectories(
    pictures: Sequence[Picture], masks: Sequence[NDArray[np.bool_]], flow: Flow = "dis"
) -> NDArray[float32]:
    """(pictures, 50, 16, 2): 50 points of each mask, and their places over the next 15 pictures.

    The points follow median-filtered optical flow, and stand still once the pictures end. An empty
    mask gives NaN. Pictures need 32 pixels a side or more.

    Departures: so that a value keeps its meaning, each picture starts its own 50 points, 5 across
    each of 10 rows that part the mask's area equally. DIS is a quicker flow than Farnebäck's.
    """
    greys = [grey(picture) for picture in pictures]
    paths = np.full((len(greys), ROWS * COLUMNS, STEPS + 1, 2), np.nan, float32)
    for starts, mask in zip(paths, masks, strict=True):
        if mask.any():
            starts[:] = _starts(mask)[:, None]
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    dis.setFinestScale(1)
    for index, (before, after) in enumerate(itertools.pairwise(greys)):
        if flow == "dis":
            field = dis.calc(before, after, None)  # type: ignore[call-overload]
        else:
            field = cv2.calcOpticalFlowFarneback(before, after, None, 0.5, 3, 11, 3, 5, 1.1, 0)
        _advance(paths, cv2.medianBlur(field, 3), index)
    return paths


def trajectory_shapes(paths: NDArray[float32], least_px: float = 1.0) -> NDArray[float32]:
    """(pictures, 1500): each path's steps over its whole length, or over `least_px` if shorter."""
    steps = np.diff(paths, axis=2)
    lengths = np.hypot(steps[..., :1], steps[..., 1:]).sum(2, keepdims=True)
    return np.asarray(steps / np.maximum(lengths, least_px)).reshape(len(paths), -1)


@kernel
def _starts(mask: NDArray[np.bool_]) -> NDArray[float32]:
    pixels, starts = np.flatnonzero(mask), np.empty((ROWS * COLUMNS, 2), float32)
    for row in range(ROWS):
        y = pixels[int((row + 0.5) / ROWS * len(pixels))] // mask.shape[1]
        xs = np.flatnonzero(mask[y])
        for column in range(COLUMNS):
            starts[row * COLUMNS + column] = xs[int((column + 0.5) / COLUMNS * len(xs))], y
    return starts


@kernel
def _advance(paths: NDArray[float32], field: NDArray[float32], index: int) -> None:
    """Move on the paths that are under way at this picture."""
    for start in range(max(index - STEPS + 1, 0), index + 1):
        step = index - start
        for path in paths[start]:
            if not np.isnan(path[0, 0]):
                x = min(max(round(path[step, 0]), 0), field.shape[1] - 1)
                y = min(max(round(path[step, 1]), 0), field.shape[0] - 1)
                for later in range(step + 1, STEPS + 1):
                    path[later, 0] += field[y, x, 0]
                    path[later, 1] += field[y, x, 1]


@dataclass(frozen=True)
class Trajectories:
    """The shapes of the trajectories, in one square view of all that the person does."""

    flow: Flow
    side_px: int

    @property
    def identity(self) -> dict[str, int | str]:
        return {"version": 1, "flow": self.flow, "side_px": self.side_px}

    def __call__(self, window: Window) -> Timed:
        if window.track is None:
            return Timed.empty(ROWS * COLUMNS * STEPS * 2)
        shapes = trajectory_shapes(self.paths(window)[1], _STILL * self.side_px)
        return Timed(window.times_s, shapes.astype(np.float16))

    def paths(self, window: Window) -> tuple[list[Picture], NDArray[float32]]:
        """The views, and the paths in them."""
        side, poses = self.side_px, {pose.time_s: pose for _, pose in window.shown()}
        region = Box.enclosing(pose.box for pose in poses.values()).square(1.1)
        masks = [
            pose.silhouette.within(region, side, side)
            if (pose := poses.get(frame.time_s)) and pose.silhouette
            else np.zeros((side, side), bool)
            for frame in window.frames
        ]
        views = [crop(frame.picture, region, side) for frame in window.frames]
        return views, dense_trajectories(views, masks, self.flow)
