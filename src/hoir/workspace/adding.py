"""Bringing videos into a project: from the user's data, from a folder, or as uploads."""

import itertools
import re
import shutil
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from hoir.datasets import Data, Segment, read_data
from hoir.datasets.cells import tidy
from hoir.datasets.folders import VIDEO_SUFFIXES, clips_in
from hoir.datasets.reading import name_of
from hoir.errors import InputError, InputWarning
from hoir.files import PathLike, checksum, digest, partial_file
from hoir.video import open_video
from hoir.video.images import visible_entries
from hoir.workspace.labels import stored_path
from hoir.workspace.project import INDEX, Project

MAX_UPLOAD_BYTES = 50 * 10**9
MAX_VIDEOS = 20_000

_SPARE_BYTES = 10**8  # an upload leaves so much of the disk, so that labels can still be saved
_NOT_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]')


def open_project(data: Data | None, folder: PathLike | None) -> Project:
    """With those of `data`'s videos that it has not seen, and their labels. `data` is only read."""
    if data is None:
        return Project.open(Path(folder or "hoir-project"))
    named = Path(name_of(data)).resolve()
    home = named if named.is_dir() else named.parent
    if folder is None and (home / INDEX).exists() and named in (home, home / "labels.csv"):
        return Project.open(home)
    labels = _labels_in(data, named)
    place = named.parent if Path.cwd().is_relative_to(named) else Path()
    project = Project.open(Path(folder or place / f"hoir-{home.name}-{digest(str(named))[:6]}"))
    if labels is None and named.is_dir():
        add_folder(project, named, again=False)
        return project
    videos = dict.fromkeys([named] if labels is None else (label.source for label in labels))
    _check_count(len({*videos, *project.videos.values()}), name_of(data))
    given = [*videos, *([home] if labels and named.exists() else [])]
    project.add((v for v in videos if not project.has_removed(v)), labels or (), given)
    return project


def add_folder(project: Project, folder: Path, *, again: bool = True) -> int:
    """Add its videos, at any depth, and say how many are new. `again` includes removed ones."""
    if not (folder := _absolute(folder.expanduser())).is_dir():
        raise InputError(f"{folder}: there is no such folder")
    found = list(itertools.islice(clips_in(folder), MAX_VIDEOS + 1))
    _check_count(len({*found, *project.videos.values()}), str(folder))
    if not (found := [v for v in found if not v.resolve().is_relative_to(project.folder)]):
        raise InputError(f"{folder}: it holds no videos")
    project.add([], given=[folder])
    videos = []
    for video in (v for v in found if again or not project.has_removed(v)):
        try:
            stored_path(video, project.folder)
            videos += project.readable([video])
        except InputError as error:
            warnings.warn(f"left out {error}", InputWarning, stacklevel=1)
    return project.add(videos)


@contextmanager
def uploading(project: Project, name: str, size: int) -> Iterator[tuple[Path, Callable[[], Path]]]:
    """A file to write `size` bytes to, and a function that then makes it one of the videos."""
    if size > MAX_UPLOAD_BYTES:
        raise InputError(
            f"{name}: an upload may have {MAX_UPLOAD_BYTES // 10**9} GB; name its folder"
        )
    if size > shutil.disk_usage(project.folder).free - _SPARE_BYTES:
        raise InputError(f"{name}: the disk has no room for a copy of it; name its folder")
    safe = Path(_NOT_IN_NAMES.sub("_", tidy(name)).strip(". ") or "video")
    stem, suffix = safe.stem.encode()[:150].decode(errors="ignore"), safe.suffix[:8]

    def keep() -> Path:
        try:
            next(open_video(partial).frames())
        except InputError as error:
            raise InputError(str(error).replace(str(partial), name)) from error
        video = partial.parent / checksum(partial)[:12] / f"{stem}{suffix}"
        video.parent.mkdir(exist_ok=True)
        project.add([partial.replace(video)])
        return video

    with partial_file(project.folder / "videos") as partial:
        yield partial, keep


def _labels_in(data: Data, named: Path) -> list[Segment] | None:
    """None for a video, or a folder of loose ones with no annotations beside them."""
    try:
        return [replace(label, source=_absolute(label.source)) for label in read_data(data)]
    except InputError:
        files = visible_entries(named) if named.is_dir() else [named] * named.exists()
        suffixes = {file.suffix.lower() for file in files}
        if suffixes & VIDEO_SUFFIXES and ".eaf" not in suffixes:
            return None
        raise


def _absolute(path: Path) -> Path:
    """One spelling for each place, in which a linked file keeps its own name."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _check_count(videos: int, name: str) -> None:
    if videos > MAX_VIDEOS:
        raise InputError(f"{name}: a project may have {MAX_VIDEOS:,} videos at most")
