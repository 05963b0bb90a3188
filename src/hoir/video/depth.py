"""Depth videos in the .bin format of MSR Daily Activity 3D."""

import struct
from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hoir.errors import InputError
from hoir.files import checksum
from hoir.video.frame import Frame, Picture, check_size, fit, numbered_frames, resize

KINECT_RATE_HZ = 30.0
KINECT_FOCAL_LENGTH = 285.63 / 320  # in widths of the picture
_HEADER = struct.Struct("<3i")
_FURTHEST_MM = 4500


def kinect_file(source: Path, ending: str) -> Path | None:
    """Of `NAME_rgb.avi`, `NAME_depth.bin` and `NAME_skeleton.txt`, the one with this ending."""
    name, _, kind = source.stem.rpartition("_")
    if not name or kind not in ("rgb", "depth", "skeleton"):
        return None
    file = source.with_name(f"{name}_{ending}")
    return file if file.is_file() else None


def depth_file(source: Path) -> Path | None:
    return kinect_file(source, "depth.bin")


@dataclass(frozen=True)
class DepthFile:
    """As a video of its own, it shows what is nearer as brighter."""

    path: Path
    max_side_px: int | None = None

    def checksum(self) -> str:
        return checksum(self.path)

    def last_time_s(self) -> float:
        return (self.shape[0] - 1) / KINECT_RATE_HZ

    def frames(self, start_s: float = 0.0) -> Generator[Frame]:
        """Stream the frames, beginning with one that is at or before `start_s`."""
        count, rows, columns = self.shape
        size = fit(columns, rows, self.max_side_px)
        for index, time_s in numbered_frames(count, KINECT_RATE_HZ, start_s):
            yield Frame(time_s, *size, partial(self._picture, index, size))

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        """Frames, rows and columns."""
        with self.path.open("rb") as file:
            count, columns, rows = _HEADER.unpack(
                file.read(_HEADER.size).ljust(_HEADER.size, b"\0")
            )
        size = _HEADER.size + 5 * count * rows * columns
        if min(count, rows, columns) < 1 or self.path.stat().st_size != size:
            raise InputError(
                f"{self.path}: it is cut off, or not a depth file of MSR Daily Activity 3D"
            )
        check_size(columns, rows, self.path)
        return count, rows, columns

    def depth_mm(self, index: int) -> NDArray[np.uint16]:
        """One frame's depths; 0 where the sensor saw nothing."""
        _, rows, columns = self.shape
        row = np.dtype([("depths", "<i4", (columns,)), ("mask", "u1", (columns,))])
        content = np.fromfile(
            self.path, row, rows, offset=_HEADER.size + index * rows * row.itemsize
        )
        return content["depths"].clip(0, 2**16 - 1).astype(np.uint16)

    def _picture(self, index: int, size: tuple[int, int]) -> Picture:
        depth = self.depth_mm(index)
        nearness = np.where(depth, 255 * (1 - depth / _FURTHEST_MM).clip(0), 0).astype(np.uint8)
        return resize(np.dstack(3 * [nearness]), *size)
