"""Rectangles in a frame, and crops of them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hoir.networks.body_layout import PADDING_RGB
from hoir.video.frame import Picture, resize


class Box(NamedTuple):
    """Edges in pixels. A pixel's centre lies at its index plus a half."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float) -> "Box":
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @classmethod
    def enclosing(cls, boxes: Iterable["Box"]) -> "Box":
        left, top, right, bottom = zip(*boxes, strict=True)
        return cls(min(left), min(top), max(right), max(bottom))

    @property
    def width(self) -> float:
        return max(self.right - self.left, 0.0)

    @property
    def height(self) -> float:
        return max(self.bottom - self.top, 0.0)

    @property
    def side(self) -> float:
        """The longer side."""
        return max(self.width, self.height)

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def square(self, margin: float = 1.0) -> "Box":
        """The square with this centre whose side is `margin` times the longer side."""
        side = max(margin * self.side, 2.0)
        return Box.around(*self.centre, side, side)

    def scaled(self, factor: float) -> "Box":
        """The same box in a resized frame."""
        return Box(*(edge * factor for edge in self))

    def shifted(self, x: float, y: float) -> "Box":
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def within(self, other: "Box") -> "Box":
        """The part of this box that lies in the other."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def at_least(self, side: float) -> "Box":
        return Box.around(*self.centre, max(self.width, side), max(self.height, side))

    def moved_into(self, other: "Box") -> "Box":
        """This box slid inside the other, and cut down only where it is the larger."""
        width, height = min(self.width, other.width), min(self.height, other.height)
        x = min(max(self.centre[0], other.left + width / 2), other.right - width / 2)
        y = min(max(self.centre[1], other.top + height / 2), other.bottom - height / 2)
        return Box.around(x, y, width, height)

    def from_grid(self, rows: int, columns: int) -> NDArray[np.float64]:
        """The affine map from the cells of a grid over this box to the frame's pixels."""
        across, down = self.width / columns, self.height / rows
        left, top = self.left + (across - 1) / 2, self.top + (down - 1) / 2
        return np.array([[across, 0, left], [0, down, top]])

    def iou(self, other: "Box") -> float:
        shared = self.within(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0

    def distance(self, x: float, y: float) -> float:
        """From a point to the box; 0 inside it."""
        return math.hypot(
            max(self.left - x, 0, x - self.right), max(self.top - y, 0, y - self.bottom)
        )


def crop(picture: Picture, box: Box, side_px: int) -> Picture:
    """The box's content as a square picture, grey beyond the frame's edge."""
    shrink = 1
    while min(box.width, box.height) >= 2 * shrink * side_px:
        shrink *= 2
    if shrink > 1 and min(picture.shape[:2]) >= shrink:  # so that sampling does not alias
        rows, columns = picture.shape[0] // shrink, picture.shape[1] // shrink
        picture = resize(picture[: rows * shrink, : columns * shrink], columns, rows)
        box = box.scaled(1 / shrink)
    cropped = cv2.warpAffine(
        picture,
        box.from_grid(side_px, side_px),
        (side_px, side_px),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderValue=PADDING_RGB,
    )
    return np.asarray(cropped, np.uint8)


def bounds(picture: Picture) -> Box:
    return Box(0.0, 0.0, picture.shape[1], picture.shape[0])
