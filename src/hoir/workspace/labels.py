"""A person's labels, in tables that the command line reads."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from hoir.datasets import Segment
from hoir.datasets.cells import table_rows, table_text
from hoir.datasets.segment import BACKGROUND
from hoir.datasets.table import segment_of_row
from hoir.errors import InputError
from hoir.files import stamp, write_atomically

UNNAMED = "unnamed: "  # starts the subject or fold of a row that has none, where others have

_COLUMNS = (
    "label",
    "start_s",
    "end_s",
    "subject",
    "person",
    "object",
    "fold",
    "actor_x",
    "actor_y",
)
_NOT_IN_CELLS = re.compile(r"[\r\n\ud800-\udfff]|\s$")
_ALL_OR_NONE = ("subject", "fold")

Rows = dict[Segment, dict[str, str]]  # each with its cells in any columns that the user added


def stored_path(video: Path, folder: Path) -> str:
    """Relative if the video is in the project's folder, so that the folder can be moved."""
    text = video.as_posix().removeprefix(f"{folder.as_posix()}/")
    if _NOT_IN_CELLS.search(text):
        raise InputError(f"{text!a}: a table cannot hold this name; rename it")
    return text


@dataclass
class LabelTables:
    """labels.csv, and background.csv for stretches in which none of the actions happens.

    The files are the only record, so a change that a spreadsheet makes to them shows at once.
    """

    folder: Path
    _known: tuple[object, Rows] | None = None

    @property
    def labels_file(self) -> Path:
        return self.folder / "labels.csv"

    @property
    def background_file(self) -> Path:
        return self.folder / "background.csv"

    def stamps(self) -> list[object]:
        return [file.exists() and stamp(file) for file in (self.labels_file, self.background_file)]

    def read(self) -> Rows:
        if (known := self._known) and known[0] == self.stamps():
            return known[1]
        stamps = self.stamps()
        rows = self._read(self.labels_file) | self._read(self.background_file)
        self._known = stamps, rows
        return rows

    def write(self, rows: Rows) -> None:
        added = list(dict.fromkeys(column for cells in rows.values() for column in cells))
        filled = dict(zip(self._filled(rows), rows.values(), strict=True))
        for file in (self.labels_file, self.background_file):
            lines = [
                [stored_path(s.source, self.folder)]
                + [getattr(s, column) for column in _COLUMNS]
                + [cells.get(column) for column in added]
                for s, cells in filled.items()
                if (s.label == BACKGROUND) == (file == self.background_file)
            ]
            content = table_text([["path", *_COLUMNS, *added], *lines]).encode("utf-8-sig")
            if not file.exists() or file.read_bytes() != content:
                write_atomically(file, content)
        self._known = self.stamps(), rows

    def _filled(self, segments: Iterable[Segment]) -> list[Segment]:
        """A table names the subject, or the fold, in all rows or in none."""
        segments = list(segments)
        for column in _ALL_OR_NONE:
            by_subject = {s.subject: value for s in segments if (value := getattr(s, column))}
            for row, segment in enumerate(segments if by_subject else []):
                if not getattr(segment, column):
                    own = f"{UNNAMED}{stored_path(segment.source, self.folder)}"
                    value = own if column == "subject" else by_subject.get(segment.subject, "new")
                    segments[row] = replace(segment, **{column: value})  # type: ignore[arg-type]
        return segments

    def _read(self, file: Path) -> Rows:
        rows: Rows = {}
        for line, row in (
            table_rows(file, ("path", "label"), _COLUMNS[1:5]) if file.exists() else ()
        ):
            try:
                segment = segment_of_row(row.get("path", ""), row, self.folder)
            except ValueError as error:
                raise InputError(f"{file}, line {line}: {error}") from error
            if str(segment.subject).startswith(UNNAMED):
                segment = replace(segment, subject=None)
            rows[segment] = {c: cell for c, cell in row.items() if c not in ("path", *_COLUMNS)}
        return rows
