"""A picture with its time."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]  # (height, width, 3), RGB


@dataclass(eq=False)
class Frame:
    """One frame as displayed: upright, with square pixels.

    Most decoded frames are never looked at, so conversion waits until `picture` is first read.
    """

    time_s: float
    width: int
    height: int
    render: Callable[[], Picture] = field(repr=False)
    depth_mm: NDArray[np.uint16] | None = field(default=None, repr=False)
    _picture: Picture | None = field(default=None, init=False, repr=False)

    @classmethod
    def of(cls, picture: Picture, time_s: float = 0.0) -> "Frame":
        """A frame from a picture in memory."""
        return cls(time_s, picture.shape[1], picture.shape[0], lambda: picture)

    @property
    def picture(self) -> Picture:
        if self._picture is None:
            picture = self._picture = self.render()
            self.render = lambda: picture  # lets go of the decoder's buffer
        return self._picture


def resize(picture: Picture, width: int, height: int) -> Picture:
    """Resize without aliasing: halve by averaging while too large, then interpolate."""
    while picture.shape[1] >= 2 * width and picture.shape[0] >= 2 * height:
        rows, columns = picture.shape[0] // 2, picture.shape[1] // 2
        even = picture[: 2 * rows, : 2 * columns]
        picture = np.asarray(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
    return np.asarray(cv2.resize(picture, (width, height), interpolation=cv2.INTER_LINEAR))


def fit(width: float, height: float, max_side_px: int | None) -> tuple[int, int]:
    """The size in whole pixels, shrunk if its longer side is over the limit."""
    scale = min(1.0, max_side_px / max(width, height)) if max_side_px else 1.0
    return max(round(width * scale), 1), max(round(height * scale), 1)
