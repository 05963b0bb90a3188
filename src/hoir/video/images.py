"""A folder of numbered images, read as a video."""

import io
import re
from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from hoir.errors import InputError
from hoir.files import checksum, digest
from hoir.video.frame import MAX_PIXELS, Frame, Picture, check_size, fit, numbered_frames, resize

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
        height, width, _ = read_image(self.images[0]).shape
        size = fit(width, height, self.max_side_px)
        for index, time_s in numbered_frames(len(self.images), IMAGE_RATE_HZ, start_s):
            yield Frame(time_s, *size, partial(read_image, self.images[index], size))


def decode_image(content: NDArray[np.uint8], name: str) -> Picture:
    try:
        check_size(*Image.open(io.BytesIO(content.data)).size, name)  # reads only the header
        decoded = cv2.imdecode(content, cv2.IMREAD_COLOR_RGB)
    except Image.DecompressionBombError as error:
        raise InputError(
            f"{name}: a picture may have {MAX_PIXELS // 10**6} million pixels at most"
        ) from error
    except (OSError, ValueError, cv2.error):
        decoded = None
    if decoded is None:
        raise InputError(f"{name}: it is not an image, or it is damaged")
    return np.asarray(decoded, np.uint8)


def read_image(path: Path, size: tuple[int, int] | None = None) -> Picture:
    picture = decode_image(np.fromfile(path, np.uint8), str(path))
    return resize(picture, *size) if size else picture
