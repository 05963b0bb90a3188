"""A picture with its time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from hoir.errors import InputError, UsageError

Picture = NDArray[np.uint8]  # (height, width, 3), RGB

MAX_PIXELS = 8192**2  # twice those of 8K video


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

    def through(self, change: Callable[[Picture], Picture]) -> "Frame":
        """This frame with its picture changed, again only when it is read."""
        return replace(self, render=lambda: change(self.picture))


def numbered_frames(count: int, rate_hz: float, start_s: float) -> Iterator[tuple[int, float]]:
    """The number and time of evenly timed frames, from one that is at or before `start_s`."""
    return ((i, i / rate_hz) for i in range(min(int(start_s * rate_hz), count - 1), count))


def nearest_steps(times_s: NDArray[np.float64], wanted_s: NDArray[np.float64]) -> NDArray[np.intp]:
    """For each wanted time, the index of the nearest of some rising times."""
    return np.searchsorted((times_s[1:] + times_s[:-1]) / 2, wanted_s)


def resize(picture: Picture, width: int, height: int) -> Picture:
    """Resize without aliasing: halve by averaging while too large, then interpolate."""
    while picture.shape[1] >= 2 * width and picture.shape[0] >= 2 * height:
        rows, columns = picture.shape[0] // 2, picture.shape[1] // 2
        even = picture[: 2 * rows, : 2 * columns]
        picture = np.asarray(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
    return np.asarray(cv2.resize(picture, (width, height), interpolation=cv2.INTER_LINEAR))


def check_size(width: int, height: int, name: object) -> None:
    """Before any memory is taken for the pixels."""
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{name}: it is {width} by {height} pixels, and a picture may have "
            f"{MAX_PIXELS // 10**6} million at most"
        )


def check_picture(picture: Picture, *, may_be_grey: bool = False) -> None:
    """Kernels do not check their indices, so what users pass is checked first."""
    has_channels = picture.shape[2:] == (3,) or (may_be_grey and picture.ndim == 2)
    if picture.dtype != np.uint8 or not has_channels or not picture.size:
        raise UsageError(
            f"pass a picture of uint8 and (height, width, 3), not {picture.dtype} {picture.shape}"
        )


def grey(picture: Picture) -> Picture:
    """The brightness of an RGB picture. A grey one is left as it is."""
    check_picture(picture, may_be_grey=True)
    return picture if picture.ndim == 2 else np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))


def fit(width: float, height: float, max_side_px: int | None) -> tuple[int, int]:
    """The size in whole pixels, shrunk if its longer side is over the limit."""
    scale = min(1.0, max_side_px / max(width, height)) if max_side_px else 1.0
    return max(round(width * scale), 1), max(round(height * scale), 1)
