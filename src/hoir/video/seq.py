"""Norpix .seq files, as Olympic Sports uses them."""

import struct
import warnings
from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from hoir.errors import InputError, InputWarning
from hoir.files import checksum, digest
from hoir.video.frame import Frame, Picture, check_size, fit, numbered_frames, resize
from hoir.video.images import decode_image

_MAGIC = b"\xed\xfe\0\0"
_HEADER_BYTES = 1024
_RAW_START_FROM_VERSION_5 = 8192
_RAW = {100, 200}
_SIGNATURES = {102: b"\xff\xd8", 201: b"\xff\xd8", 1: b"\x89P", 2: b"\x89P"}  # JPEG and PNG
_UNSTATED_RATE_HZ = 30.0


class _Header(NamedTuple):
    version: int
    width: int
    height: int
    bits: int
    real_bits: int
    image_bytes: int
    format: int
    frames: int
    stride: int
    rate_hz: float


def is_seq(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


@dataclass(frozen=True)
class SeqFile:
    """Raw, JPEG or PNG frames at the header's rate, which FFmpeg would ignore."""

    path: Path
    max_side_px: int | None = None

    def checksum(self) -> str:
        return digest("seq", checksum(self.path))

    def last_time_s(self) -> float:
        return (len(self._images) - 1) / self._header.rate_hz

    def frames(self, start_s: float = 0.0) -> Generator[Frame]:
        """Stream the frames, beginning with one that is at or before `start_s`."""
        height, width, _ = self._decode(0).shape
        size = fit(width, height, self.max_side_px)
        for index, time_s in numbered_frames(len(self._images), self._header.rate_hz, start_s):
            yield Frame(time_s, *size, partial(self._picture, index, size))

    @cached_property
    def _header(self) -> _Header:
        with self.path.open("rb") as file:
            content = file.read(_HEADER_BYTES)
        if len(content) < _HEADER_BYTES:
            raise InputError(f"{self.path}: it is cut off inside its .seq header")
        header = _Header(*struct.unpack_from("<28xi516x7I4xId", content))
        if header.format not in _RAW | _SIGNATURES.keys():
            raise InputError(
                f"{self.path}: its .seq image format {header.format} is not raw, JPEG or PNG"
            )
        check_size(header.width, header.height, self.path)
        is_stated = 0.001 < header.rate_hz < 1e6
        return header if is_stated else header._replace(rate_hz=_UNSTATED_RATE_HZ)

    @cached_property
    def _images(self) -> list[tuple[int, int]]:
        """Each whole image's offset and length. The header's count is only a limit."""
        stated = self._header.frames
        images = self._raw_images() if self._header.format in _RAW else self._packed_images()
        if not images:
            raise InputError(f"{self.path}: none of its pictures can be decoded")
        if len(images) < stated:
            message = f"{self.path}: cut off after {len(images)} of {stated} frames; using those"
            warnings.warn(message, InputWarning, stacklevel=1)
        return images[: stated or None]

    def _raw_images(self) -> list[tuple[int, int]]:
        header = self._header
        length = header.width * header.height * header.bits // 8
        if header.bits not in (8, 16, 24, 32) or not 0 < length <= header.stride:
            raise InputError(f"{self.path}: its .seq header is damaged")
        start = _RAW_START_FROM_VERSION_5 if header.version >= 5 else _HEADER_BYTES
        starts = range(start, self.path.stat().st_size - length + 1, header.stride)
        return [(offset, length) for offset in starts]

    def _packed_images(self) -> list[tuple[int, int]]:
        """An image follows its length, which counts itself, and has 8 or 16 bytes after it."""
        images, size = list[tuple[int, int]](), self.path.stat().st_size
        candidates = [_HEADER_BYTES]
        with self.path.open("rb") as file:
            while candidates:
                file.seek(offset := candidates.pop(0))
                start = file.read(6)
                length = int.from_bytes(start[:4], "little")
                if start[4:] == _SIGNATURES[self._header.format] and 6 < length <= size - offset:
                    images.append((offset + 4, length - 4))
                    candidates = [offset + length + 8, offset + length + 16]
        return images

    def _picture(self, index: int, size: tuple[int, int]) -> Picture:
        return resize(self._decode(index), *size)

    def _decode(self, index: int) -> Picture:
        header, (offset, length) = self._header, self._images[index]
        content = np.fromfile(self.path, np.uint8, length, offset=offset)
        if header.format not in _RAW:
            return decode_image(content, f"{self.path}, frame {index}")
        if header.bits == 16:
            real_bits = header.real_bits if 8 <= header.real_bits <= 16 else 16
            content = (content.view("<u2") >> real_bits - 8).astype(np.uint8)
        pixels = content.reshape(header.height, header.width, -1)
        order = cv2.COLOR_GRAY2RGB if pixels.shape[2] == 1 else cv2.COLOR_BGR2RGB
        return np.asarray(cv2.cvtColor(pixels, order), np.uint8)
