"""A folder that holds all that the app is told and all that it makes.

docs/app.md gives the layout.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from hoir.datasets import Segment
from hoir.datasets.cells import plain, tidy
from hoir.datasets.segment import BACKGROUND
from hoir.errors import HoirError, InputError, UsageError
from hoir.files import checksum, digest, is_abandoned, stamp, write_atomically
from hoir.workspace.labels import LabelTables, Rows, stored_path

FORMAT_VERSION = 1
INDEX = "hoir-project.json"


class ConflictError(HoirError):
    """A change to something that has been changed elsewhere since it was seen."""


class NotFoundError(HoirError):
    """A video, a job or a file that the project does not have."""


class Entry(BaseModel):
    subject: str | None = None  # for its next label, while it has none
    is_removed: bool = False


class Index(BaseModel):
    """What the tables of labels cannot hold."""

    format: int = FORMAT_VERSION
    given: list[Path] = []  # the folders and files that may be read
    videos: dict[str, Entry] = {}  # by stored path
    classes: list[str] = []  # in the order of their keys


class Project:
    """Each change is on disk when it returns. Several threads and processes may share one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.tables = LabelTables(self.folder)
        self.model_file = self.folder / "model.hoir"
        self.evaluation_file = self.folder / "evaluation.json"
        self._lock = FileLock(self.folder / ".lock")
        self._known: tuple[object, Index, dict[str, Path]] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return Project, (self.folder,)

    @classmethod
    def open(cls, folder: Path) -> "Project":
        """Make it if need be. A folder that holds something else is left alone."""
        if not (folder / INDEX).exists():
            if folder.exists() and any(not file.name.startswith(".") for file in folder.iterdir()):
                raise InputError(f"{folder}: it is neither empty nor a project; name a new folder")
            write_atomically(folder / INDEX, Index().model_dump_json().encode())
        project = cls(folder)
        project.add([], given=project.videos.values())  # rows that were typed into the table
        for file in folder.glob("*/.*.part"):
            if is_abandoned(file):
                file.unlink()
        return project

    @property
    def revision(self) -> str:
        """Changes whenever anything that the app shows does."""
        files = self.folder / INDEX, self.model_file, self.evaluation_file, self.folder / "reviews"
        return digest(self.tables.stamps(), [file.exists() and stamp(file) for file in files])

    @property
    def model_name(self) -> str:
        """Tells one model from the next. It is empty while there is none."""
        return checksum(self.model_file) if self.model_file.exists() else ""

    @property
    def labels_name(self) -> str:
        """Tells whether the labels are still those that a model learnt from."""
        files = self.tables.labels_file, self.tables.background_file
        return digest([file.exists() and checksum(file) for file in files])

    @property
    def labels(self) -> list[Segment]:
        return list(self.tables.read())

    @property
    def videos(self) -> dict[str, Path]:
        """By id, in the order in which they came."""
        return self._read()[1]

    @property
    def classes(self) -> list[str]:
        named = [*self._read()[0].classes, *(segment.label for segment in self.labels)]
        return [name for name in dict.fromkeys(named) if name != BACKGROUND]

    @property
    def subjects(self) -> dict[Path, str | None]:
        entries = self._read()[0].videos.items()
        stated = {self.folder / path: entry.subject for path, entry in entries}
        return stated | {segment.source: segment.subject for segment in self.labels}

    def id_of(self, video: Path) -> str:
        return digest(stored_path(video, self.folder))[:16]

    def video(self, video_id: str) -> Path:
        if video_id not in self.videos:
            raise NotFoundError("the project has no such video")
        return self.videos[video_id]

    def readable(self, paths: Iterable[Path]) -> list[Path]:
        """The same paths, if all lie within what the user gave, and so does all that they hold."""
        given, paths = {self.folder, *self._read()[0].given}, list(paths)
        for path in paths:
            for real in map(Path.resolve, [path, *path.rglob("*")] if path.is_dir() else [path]):
                if given.isdisjoint([real, *real.parents]):
                    raise InputError(f"{path}: it leads outside the project's folders")
        return paths

    def add(
        self, videos: Iterable[Path], labels: Iterable[Segment] = (), given: Iterable[Path] = ()
    ) -> int:
        """Add the videos that are new, with their labels, and say how many those are."""
        with self._changing() as (index, rows):
            index.given = _outermost([*index.given, *map(Path.resolve, given)])
            listed = set(self.videos.values())
            new = [v for v in dict.fromkeys(videos) if v not in listed]
            index.videos |= {stored_path(video, self.folder): Entry() for video in new}
            names, fresh = self._spellings(), set(new)
            rows |= {_respelt(s, names): {} for s in labels if s.source in fresh}
        return len(new)

    def has_removed(self, video: Path) -> bool:
        return self._read()[0].videos.get(stored_path(video, self.folder), Entry()).is_removed

    def remove(self, video: Path) -> None:
        """From the list. The file stays."""
        with self._changing() as (index, rows):
            if any(segment.source == video for segment in rows):
                raise ConflictError(f"{video.name} has labels; delete them first")
            index.videos[stored_path(video, self.folder)] = Entry(is_removed=True)

    def change(self, removed: Sequence[Segment], added: Sequence[Segment]) -> list[Segment]:
        """Swap some labels for others, and return these as they were stored.

        Nothing else is touched, so two editors lose nothing of each other's. A label that replaces
        another keeps its subject, its fold and its cells in other columns.
        """
        with self._changing() as (_, rows):
            by_mark = {_mark(segment): segment for segment in rows}
            if not all(_mark(segment) in by_mark for segment in removed):
                raise ConflictError("that label has been changed elsewhere, so this was not saved")
            old = [by_mark[mark] for mark in dict.fromkeys(map(_mark, removed))]
            like = {segment.source: segment for segment in [*rows, *old]}
            cells = [rows.pop(segment) for segment in old]
            names, subjects, stored = self._spellings(), self.subjects, []
            for segment in added:
                other = like.get(segment.source) or Segment(
                    Path(), subject=subjects[segment.source]
                )
                for own in (s for s in old if s.actor_place and s.person == segment.person):
                    segment = replace(segment, actor_x=own.actor_x, actor_y=own.actor_y)
                stored.append(
                    new := _respelt(replace(segment, subject=other.subject, fold=other.fold), names)
                )
                if any(_mark(new) == _mark(segment) for segment in rows):
                    raise ConflictError("that very label is there already")
                rows[new] = cells[0] if cells else {}
        return stored

    def name_subject(self, video: Path, subject: str) -> None:
        with self._changing() as (index, rows):
            others = {plain(s): s for path, s in self.subjects.items() if s and path != video}
            name = others.get(plain(subject), tidy(subject)) or None
            index.videos[stored_path(video, self.folder)] = Entry(subject=name)
            _update(rows, {s: replace(s, subject=name) for s in rows if s.source == video})

    def name_class(self, old: str | None, new: str) -> None:
        """Add a class, rename one or, with an empty new name, drop one that has no labels."""
        with self._changing() as (index, rows):
            own = [segment for segment in rows if segment.label == old]
            if not (new := tidy(new)) and (own or not old):
                raise UsageError("a class needs a name, unless it has no labels")
            if (taken := self._spellings().get(plain(new), old)) != old:
                raise ConflictError(f"there is a class {taken!r} already")
            classes = [new if name == old else name for name in self.classes] + [new]
            index.classes = [name for name in dict.fromkeys(classes) if name]
            _update(rows, {segment: replace(segment, label=new) for segment in own})

    @contextmanager
    def _changing(self) -> Iterator[tuple[Index, Rows]]:
        with self._lock:
            before, rows = self._read()[0], dict(self.tables.read())
            index = before.model_copy(update={"classes": self.classes, "videos": {**before.videos}})
            for segment in rows:  # so that a video and its subject outlast its last label
                index.videos[stored_path(segment.source, self.folder)] = Entry(
                    subject=segment.subject
                )
            yield index, rows
            if index != before:
                write_atomically(self.folder / INDEX, index.model_dump_json(indent=1).encode())
            if rows != self.tables.read() or not self.tables.labels_file.exists():
                self.tables.write(rows)

    def _spellings(self) -> dict[str, str]:
        return {plain(name): name for name in self.classes}

    def _read(self) -> tuple[Index, dict[str, Path]]:
        stamps = stamp(file := self.folder / INDEX), self.tables.stamps()
        if not (known := self._known) or known[0] != stamps:
            try:
                index = Index.model_validate_json(file.read_bytes())
            except ValidationError as error:
                raise InputError(f"{file}: it is damaged; the labels are in labels.csv") from error
            if index.format > FORMAT_VERSION:
                raise InputError(f"{file}: a newer hoir made this project; upgrade hoir to open it")
            paths = [self.folder / path for path, e in index.videos.items() if not e.is_removed]
            videos = dict.fromkeys([*paths, *(segment.source for segment in self.labels)])
            known = self._known = stamps, index, {self.id_of(video): video for video in videos}
        return known[1:]


def _mark(segment: Segment) -> tuple[object, ...]:
    """What tells one label from another."""
    return segment.source, segment.label, segment.start_s, segment.end_s, segment.person


def _respelt(segment: Segment, names: dict[str, str]) -> Segment:
    """With its class spelt as the project spells it, and as a table can hold it."""
    label = names.setdefault(plain(segment.label), tidy(segment.label))
    person, held = (tidy(name or "") or None for name in (segment.person, segment.object))
    return replace(segment, label=label, person=person, object=held, confidence=None)


def _update(rows: Rows, changed: dict[Segment, Segment]) -> None:
    """Keeping their order."""
    for segment in list(rows):
        rows[changed.get(segment, segment)] = rows.pop(segment)


def _outermost(paths: list[Path]) -> list[Path]:
    every = set(paths)
    return [path for path in dict.fromkeys(paths) if every.isdisjoint(path.parents)]
