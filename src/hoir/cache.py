"""The folder in which hoir keeps what it can make again, and its size."""

import os
import re
import warnings
import zlib
from contextlib import suppress
from pathlib import Path

import platformdirs

from hoir.errors import InputWarning, UsageError
from hoir.files import checksum, digest, is_abandoned, stamp, write_atomically

KINDS = ("cues", "timelines", "networks", "phrases", "checksums")  # each has a folder
DEFAULT_LIMIT_GB = 20.0

_TRIMMED_KINDS = ("cues", "timelines", "phrases")
_TRIMMED_TO = 0.9  # of the limit
_CHECKED_EVERY = 0.02  # of the limit, in bytes written, on average
_OWN_NAME = re.compile(r"\.?[0-9a-f]{32}(\.\w+)?|graph\.(xml|bin|sum)")
_SEAL_BYTES = 4


def cache_folder() -> Path:
    """HOIR_CACHE, or the user's cache folder."""
    return Path(os.environ.get("HOIR_CACHE") or platformdirs.user_cache_dir("hoir"))


def limit_bytes() -> float:
    text = os.environ.get("HOIR_CACHE_GB") or str(DEFAULT_LIMIT_GB)
    if not text.replace(".", "", 1).isdecimal():
        raise UsageError(f"HOIR_CACHE_GB must be a number such as 20, not {text!r}")
    return 1e9 * float(text)


def entry_file(kind: str, key: str) -> Path:
    return cache_folder() / kind / key[:2] / key


def read_entry(file: Path) -> bytes | None:
    """None if it is missing or damaged, so that it is made again. It counts as newly used."""
    sealed = b""
    with suppress(OSError):
        sealed = file.read_bytes()
        os.utime(file)
    content = sealed[_SEAL_BYTES:]
    return content if sealed[:_SEAL_BYTES] == _seal(content) else None


def write_entry(file: Path, content: bytes) -> None:
    """Whole or not at all. Past the limit, the entries that were used longest ago make room."""
    seal = _seal(content)
    try:
        write_atomically(file, seal + content, durable=False)
    except OSError as error:
        message = (
            f"{cache_folder()}: cannot write to the cache ({error.strerror}); going on without"
        )
        warnings.warn(message, InputWarning, stacklevel=1)
    # Measuring is slow, and runs share no count of what they wrote, so the seal serves as a die.
    if int.from_bytes(seal) / 256**_SEAL_BYTES * _CHECKED_EVERY * limit_bytes() < len(content):
        _trim()


def remembered_checksum(file: Path) -> str:
    """That of a large file, which is read again only once it has changed."""
    entry = entry_file("checksums", digest(str(file.resolve()), stamp(file)))
    if not (known := read_entry(entry)):
        write_entry(entry, known := checksum(file).encode())
    return known.decode()


def cache_sizes() -> dict[str, int]:
    """The bytes of each kind."""
    return {kind: sum(status.st_size for _, status in _files(kind)) for kind in KINDS}


def clear_cache() -> None:
    """Only files that are named as hoir names its own, should the folder be shared."""
    for kind in KINDS:
        for file, _ in _files(kind):
            file.unlink(missing_ok=True)


def _seal(content: bytes) -> bytes:
    return zlib.crc32(b"hoir" + content).to_bytes(_SEAL_BYTES)


def _trim() -> None:
    entries = [entry for kind in _TRIMMED_KINDS for entry in _files(kind)]
    total = sum(status.st_size for _, status in entries)
    room = total if total <= limit_bytes() else _TRIMMED_TO * limit_bytes()
    for file, status in sorted(entries, key=lambda entry: entry[1].st_mtime):
        with suppress(OSError):
            if total > room or is_abandoned(file):
                file.unlink()
                total -= status.st_size


def _files(kind: str) -> list[tuple[Path, os.stat_result]]:
    files = []
    for folder, _, names in os.walk(cache_folder() / kind):
        for name in filter(_OWN_NAME.fullmatch, names):
            with suppress(OSError):  # another run may have removed it
                files.append((file := Path(folder, name), file.stat()))
    return files
