"""Reading labelled data in any form that hoir knows."""

import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from hoir.datasets.d3d import read_d3d
from hoir.datasets.folders import read_class_folders
from hoir.datasets.kinect import is_archive
from hoir.datasets.msr import read_msr, read_msr_archive
from hoir.datasets.olympic import with_video_groups
from hoir.datasets.segment import Segment
from hoir.datasets.subsets import Classes, keep_classes
from hoir.datasets.table import read_table
from hoir.errors import InputError
from hoir.files import PathLike

Data = PathLike | Iterable[Segment]


def read_data(data: Data, classes: Classes | None = None) -> list[Segment]:
    """The segments of a folder for each class, a table, a known data set or a list of segments.

    `classes` keeps only the labels that it lists, or those of the paper `graph` or `markov`.
    """
    if not isinstance(data, str | os.PathLike):
        segments = list(data)
    elif (path := Path(data)).is_dir():
        segments = read_msr(path) or read_d3d(path) or with_video_groups(read_class_folders(path))
    elif is_archive(path):
        segments = read_msr_archive(path)
    elif path.is_file():
        segments = read_table(path)
    else:
        raise InputError(f"{path}: there is no such file or folder")
    for column in ("label", "subject", "fold"):
        _check_spelling(segments, column, name_of(data))
    return segments if classes is None else keep_classes(segments, classes)


def name_of(data: Data) -> str:
    """What to call the data in a message."""
    return str(data) if isinstance(data, str | os.PathLike) else "the segments"


def _check_spelling(segments: list[Segment], column: str, name: str) -> None:
    """Two spellings would quietly split a class, or put one person on both sides of a split."""
    spellings: dict[str, Segment] = {}
    for segment in segments:
        if value := getattr(segment, column):
            plain = "".join(unicodedata.normalize("NFKC", str(value)).casefold().split())
            first = spellings.setdefault(plain, segment)
            if getattr(first, column) != value:
                raise InputError(
                    f"{name}: the {column}s {getattr(first, column)!r} (of {first}) and {value!r} "
                    f"(of {segment}) differ only in case or spacing; spell them alike or apart"
                )
