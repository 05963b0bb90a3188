"""What the readers share: finding the videos that a file names, and making segments."""

import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

from hoir.datasets.cells import tidy
from hoir.datasets.folders import VIDEO_SUFFIXES
from hoir.datasets.segment import Segment
from hoir.errors import InputError, InputWarning

LABEL_STUDIO_RATE_HZ = 24.0
POINT_S = 1.0  # a point event is the stretch of this length around it


@dataclass
class Reading:
    """One annotation file, and what the user says that it leaves open."""

    file: Path
    videos: Path | None = None
    tiers: list[str] | None = None
    label_rate_hz: float | None = None
    class_names: Path | None = None
    points: int = field(default=0, init=False)

    def video(self, *names: str) -> Path:
        """The first of some names that is a file. Paths go stale, so the last part alone will do.

        With none, it is where the first would be, so that it is reported with other missing files.
        """
        folders = [self.videos, self.file.parent] if self.videos else [self.file.parent]
        plain = [name.replace("\\", "/") for name in names]
        # A path that starts with two slashes would make Windows ask another machine.
        paths = [f / name for name in plain for f in folders if not name.startswith("//")]
        if found := next((path for path in paths if path.is_file()), None):
            return found
        last_parts = [PureWindowsPath(name).name for name in plain]
        for name in last_parts:
            same = self._by_name.get(_plain(name), [])
            if len(same) > 1:
                raise InputError(
                    f"{self.file}: {name} may be {same[0]} or {same[1]}; name the folder that "
                    "holds the right one with --videos"
                )
            if same:
                return same[0]
        return next(
            (p for p in paths if p.is_dir()), paths[0] if paths else folders[0] / last_parts[0]
        )

    def segment(
        self, source: Path, label: str, start_s: float, end_s: float, **fields: object
    ) -> Segment:
        if not (label := tidy(label)):
            raise ValueError("its label is empty")
        if start_s == end_s:
            self.points += 1
            start_s, end_s = max(start_s - POINT_S / 2, 0), end_s + POINT_S / 2
        given = {name: value for name, value in fields.items() if value not in (None, "")}
        typed: dict[str, Any] = {
            name: float(str(value)) if name == "confidence" else tidy(value)
            for name, value in given.items()
        }
        return Segment(source, label, start_s, end_s, **typed)

    def warn(self, message: str) -> None:
        warnings.warn(f"{self.file}: {message}", InputWarning, stacklevel=1)

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        """Report what is wrong here as the file's fault."""
        try:
            yield
        except KeyError as error:
            raise InputError(f"{self.file}, {place}: it lacks {error}") from error
        except OSError as error:
            raise InputError(f"{self.file}, {place}: {error.strerror}") from error
        except (ValueError, TypeError, AttributeError, IndexError, OverflowError) as error:
            raise InputError(f"{self.file}, {place}: {error}") from error

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        """The videos anywhere in the named folder, or else beside the file or a folder down."""
        here = self.file.parent
        levels = [self.videos.rglob("*")] if self.videos else [here.glob("*/*"), here.glob("*")]
        found: dict[str, list[Path]] = {}
        for level in levels:
            found |= _indexed(level)
        return found


def _indexed(paths: Iterable[Path]) -> dict[str, list[Path]]:
    index = defaultdict(list)
    for path in sorted(path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES):
        index[_plain(path.name)].append(path)
        index[_plain(path.stem)].append(path)
    return index


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
