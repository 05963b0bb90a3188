"""A folder of numbered images, read as a video."""

import re
from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np

from hoir.errors import InputError
from hoir.files import checksum, digest
from hoir.video.frame import Frame, Picture, fit, resize

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"}
IMAGE_RATE_HZ = 30.0


def natural_order(path: Path) -> list[str | int]:
    """A sort key that puts 2.jpg before 10.jpg."""
    pieces = re.split(r"(\d+)", path.name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def visible_entries(folder: Path) -> list[Path]:
    """What a folder holds, in natural order, without what file managers and zip tools add."""
    entries = (p for p in folder.iterdir() if not p.name.startswith((".", "__MACOSX")))
    return sorted(entries, key=lambda path: (natural_order(path), path.name))


@dataclass(frozen=True)
class ImageFolder:
    """Images in natural order, 30 to the second, all at the size of the first."""

    path: Path
    max_side_px: int | None = None

    @cached_property
    def images(self) -> list[Path]:
        images = [p for p in visible_entries(self.path) if p.suffix.lower() in IMAGE_SUFFIXES]
        if not images:
            raise InputError(f"{self.path}: it is a folder with no images; name the videos in it")
        return images

    def checksum(self) -> str:
        return digest([checksum(image) for image in self.images])

    def last_time_s(self) -> float:
        return (len(self.images) - 1) / IMAGE_RATE_HZ

    def frames(self, start_s: float = 0.0) -> Generator[Frame]:
        """Stream the frames, beginning with one that is at or before `start_s`."""
        height, width, _ = _read(self.images[0]).shape
        size = fit(width, height, self.max_side_px)
        for index in range(
            min(int(start_s * IMAGE_RATE_HZ), len(self.images) - 1), len(self.images)
        ):
            yield Frame(index / IMAGE_RATE_HZ, *size, partial(_read, self.images[index], size))


def _read(path: Path, size: tuple[int, int] | None = None) -> Picture:
    content = np.fromfile(path, np.uint8)
    decoded = cv2.imdecode(content, cv2.IMREAD_COLOR_RGB) if content.size else None
    if decoded is None:
        raise InputError(f"{path}: it is not an image, or it is damaged")
    picture = np.asarray(decoded, np.uint8)
    return resize(picture, *size) if size else picture
