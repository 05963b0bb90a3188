"""Writing files safely, and naming them by content."""

import hashlib
import json
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from hoir.errors import InputError

PathLike = str | os.PathLike[str]

MADE_BY = "made by hoir"  # in a plot or a video that a later run may replace


@contextmanager
def partial_file(folder: Path) -> Iterator[Path]:
    """A hidden file to write, which is gone afterwards unless it was renamed."""
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f".{uuid.uuid4().hex}.part"
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)


def is_abandoned(file: Path) -> bool:
    """Whether it is the partial file of a run that was killed."""
    return file.suffix == ".part" and time.time() - file.stat().st_mtime > 3600


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only if all goes well."""
    with partial_file(path.parent) as partial:
        yield partial
        partial.replace(path)


def write_atomically(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Leave the whole new file or whatever was there before: if `durable`, even if power fails."""
    try:
        with replacing(path) as partial, partial.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def digest(*parts: object) -> str:
    """A short, stable name for values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def stamp(path: Path) -> tuple[int, int, int]:
    """Changes whenever the file does."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def checksum(path: Path) -> str:
    """SHA-256 of a file. A process reads an unchanged file once."""
    return _checksum(path.absolute(), stamp(path))


@lru_cache(maxsize=2**16)
def _checksum(path: Path, _stamp: tuple[int, int, int]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_writable(path: Path) -> None:
    """Refuse, before any long work, a place where a file cannot be written."""
    if path.is_dir():
        raise InputError(f"{path}: it is a folder; name a file in it")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"{path}: cannot write it, as {folder} is not a folder")
    if not os.access(folder, os.W_OK):
        raise InputError(f"{path}: cannot write it, as {folder} is read-only")
