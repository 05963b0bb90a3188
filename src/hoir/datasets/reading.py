"""Reading labelled data in any form that hoir knows."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from hoir.datasets.annotations.common import Reading
from hoir.datasets.annotations.reading import read_annotations
from hoir.datasets.cells import plain
from hoir.datasets.coding import with_background, with_subjects
from hoir.datasets.d3d import read_d3d
from hoir.datasets.folders import read_class_folders
from hoir.datasets.kinect import is_archive
from hoir.datasets.msr import read_msr, read_msr_archive
from hoir.datasets.olympic import with_video_groups
from hoir.datasets.segment import Segment
from hoir.datasets.subsets import Classes, keep_classes, listed
from hoir.errors import InputError, UsageError
from hoir.files import PathLike
from hoir.video.images import visible_entries

Data = PathLike | Iterable[Segment]


class Labels(list[Segment]):
    """Segments that know what to be called in a message."""

    name = "the segments"


def read_data(
    data: Data,
    classes: Classes | None = None,
    *,
    videos: PathLike | None = None,
    coded: PathLike | None = None,
    subjects: PathLike | Mapping[str, str] | None = None,
    tiers: str | Iterable[str] | None = None,
    label_rate_hz: float | None = None,
    class_names: PathLike | None = None,
) -> list[Segment]:
    """The segments of a folder for each class, a table, a tool's annotations or a known data set.

    `classes` keeps only the labels that it lists, or those of the paper `graph` or `markov`.
    docs/recordings.md gives the other keywords.
    """
    if videos is not None and not Path(videos).is_dir():
        raise InputError(f"{videos}: there is no such folder")
    if label_rate_hz is not None and not 0 < label_rate_hz < math.inf:
        raise UsageError(f"the label rate must be above 0, not {label_rate_hz}")
    reading = partial(
        Reading,
        videos=None if videos is None else Path(videos),
        tiers=None if tiers is None else listed(tiers),
        label_rate_hz=label_rate_hz,
        class_names=None if class_names is None else Path(class_names),
    )
    segments = _read(Path(data), reading) if isinstance(data, str | os.PathLike) else list(data)
    if subjects is not None:
        segments = with_subjects(segments, subjects)
    if coded is not None:
        segments = with_background(segments, coded)
    for column in ("label", "subject", "fold"):
        _check_spelling(segments, column, name_of(data))
    labels = Labels(segments if classes is None else keep_classes(segments, classes))
    labels.name = name_of(data)
    return labels


def name_of(data: Data) -> str:
    """What to call the data in a message."""
    return str(data) if isinstance(data, str | os.PathLike) else getattr(data, "name", Labels.name)


def _read(path: Path, reading: Callable[[Path], Reading]) -> list[Segment]:
    if is_archive(path):
        return read_msr_archive(path)
    if path.is_file():
        return read_annotations(reading(path))
    if not path.is_dir():
        raise InputError(f"{path}: there is no such file or folder")
    if files := [file for file in visible_entries(path) if file.suffix.lower() == ".eaf"]:
        return [segment for file in files for segment in read_annotations(reading(file))]
    return read_msr(path) or read_d3d(path) or with_video_groups(read_class_folders(path))


def _check_spelling(segments: list[Segment], column: str, name: str) -> None:
    """Two spellings would quietly split a class, or put one person on both sides of a split."""
    spellings: dict[str, Segment] = {}
    for segment in segments:
        if value := getattr(segment, column):
            first = spellings.setdefault(plain(value), segment)
            if getattr(first, column) != value:
                raise InputError(
                    f"{name}: the {column}s {getattr(first, column)!r} (of {first}) and {value!r} "
                    f"(of {segment}) differ only in case or spacing; spell them alike or apart"
                )
