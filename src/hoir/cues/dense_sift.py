"""SIFT on a grid over the whole frame: the half of SPM that learns nothing, and so is cached."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hoir.cues.sequence import Timed, Window
from hoir.imaging.sift import sift
from hoir.video import Picture
from hoir.video.frame import grey, resize

GRID = 12
_STEP_PX = 10
_CENTRES = _STEP_PX * (np.indices((GRID, GRID)).T + 0.5)


def dense_sift(picture: Picture) -> NDArray[np.uint8]:
    """(12, 12, 128): descriptors of 16 pixels a side, in the picture resized to 120 by 120."""
    square = resize(grey(picture), GRID * _STEP_PX, GRID * _STEP_PX)
    return sift(square, _CENTRES).reshape(GRID, GRID, -1)


@dataclass(frozen=True)
class DenseSift:
    """`learn.spm` turns these into words."""

    @property
    def identity(self) -> dict[str, int | str]:
        return {"version": 1}

    def __call__(self, window: Window) -> Timed:
        rows = window.each(lambda frame: dense_sift(frame.picture).ravel(), window.frames)
        return Timed(window.times_s, np.array(list(rows)))
