"""Kinect's 20 joints, in MSR's skeleton files and in .npz archives."""

import io
import zipfile
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hoir.errors import InputError
from hoir.files import stamp

MAX_JOINTS_BYTES, MAX_ARCHIVE_BYTES = 64 * 2**20, 2**30
_KINECT_JOINTS = 20


def read_skeleton(file: Path) -> NDArray[np.float64]:
    """(frames, 20, 2, 4): the first person's two rows for each joint, NaN with nobody there."""
    try:
        # Microsoft's C library writes NaN as -1.#IND or 1.#QNAN.
        words = ["nan" if "#" in word else word for word in file.read_text("utf-8-sig").split()]
        numbers, frames, at = np.array(words, float), [], 2
        if numbers[1] != _KINECT_JOINTS or numbers[0] < 1:
            raise ValueError
        for _ in range(int(numbers[0])):
            if numbers[at] not in (0, 40, 80):
                raise ValueError
            first = numbers[at + 1 : at + 161] if numbers[at] else np.full(160, np.nan)
            frames.append(first.reshape(_KINECT_JOINTS, 2, 4))
            at += 1 + 4 * int(numbers[at])
    except (IndexError, OverflowError, ValueError) as error:
        raise InputError(
            f"{file}: it is cut off, or not a skeleton file of MSR Daily Activity 3D"
        ) from error
    return np.array(frames)


def sequences_in(archive: Path) -> list[Path]:
    """The sequences of an .npz file, each named as if the file were a folder."""
    names = sorted(_opened(archive, stamp(archive)).namelist())
    return [archive / name.removesuffix(".npy") for name in names]


@lru_cache(maxsize=1)  # to read its index again for each sequence would take quadratic time
def _opened(archive: Path, _stamp: object) -> zipfile.ZipFile:
    if archive.stat().st_size > MAX_ARCHIVE_BYTES:
        raise InputError(
            f"{archive}: an .npz file may have {MAX_ARCHIVE_BYTES // 2**20} MB at most"
        )
    try:
        return zipfile.ZipFile(io.BytesIO(archive.read_bytes()))
    except zipfile.BadZipFile as error:
        raise InputError(f"{archive}: it is not an .npz file, or it is cut off") from error


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".npz" and path.is_file()


def in_archive(source: Path) -> bool:
    return is_archive(source.parent)


def read_archived(source: Path) -> NDArray[np.float64]:
    """(frames, 20, 3), in metres."""
    archive = _opened(source.parent, stamp(source.parent))
    try:
        entry = archive.getinfo(f"{source.name}.npy")
        if entry.file_size > MAX_JOINTS_BYTES:
            raise ValueError(f"it is over {MAX_JOINTS_BYTES // 2**20} MB")
        metres = np.lib.format.read_array(archive.open(entry)).astype(float)
    except KeyError as error:
        raise InputError(f"{source.parent}: it has no sequence {source.name!r}") from error
    except Exception as error:  # zip and NumPy report damage in many ways
        raise InputError(f"{source}: it cannot be read as an array ({error})") from error
    if metres.shape[1:] != (_KINECT_JOINTS, 3) or not len(metres):
        raise InputError(f"{source}: its shape is {metres.shape}, not (frames, 20, 3)")
    return metres
