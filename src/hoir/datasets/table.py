"""A table with a row for each clip or stretch."""

from pathlib import Path
from typing import Any

from hoir.datasets.cells import has_columns, seconds, table_rows, tidy
from hoir.datasets.segment import Segment
from hoir.errors import InputError

_OPTIONAL = ("subject", "person", "fold", "start_s", "end_s")


def is_table(file: Path) -> bool:
    return has_columns(file, (_path_column(file), "label"))


def read_table(
    file: Path, videos: Path | None = None, *, is_labelled: bool = True
) -> list[Segment]:
    """It has the columns path and label, and may have others. A timeline's source is its path."""
    columns = (path := _path_column(file), "label" if is_labelled else "start_s")
    rows = dict(table_rows(file, columns, _OPTIONAL))
    if not rows and path == "path" and is_labelled:
        raise InputError(f"{file}: it has no rows below its header")
    filled = {column for row in rows.values() for column, value in row.items() if value}
    required = {*columns} - {"start_s"} | (filled & {"subject", "fold"})
    segments = []
    for line, row in rows.items():
        try:
            if empty := sorted(column for column in required if not row.get(column)):
                raise ValueError(f"its {empty[0]} is empty")
            segments.append(segment_of_row(row[path], row, videos or file.parent))
        except ValueError as error:
            raise InputError(f"{file}, line {line}: {error}") from error
    return segments


def _path_column(file: Path) -> str:
    is_timeline = not has_columns(file, ("path",)) and has_columns(file, ("source", "start_s"))
    return "source" if is_timeline else "path"


def segment_of_row(path: str, row: dict[str, str], folder: Path) -> Segment:
    start_s, end_s = (seconds(row[c]) if row.get(c) else None for c in ("start_s", "end_s"))
    source = folder / path
    if not source.exists():  # a table made on Windows
        source = folder / path.replace("\\", "/")
    names: dict[str, Any] = {
        c: tidy(row.get(c, "")) or None for c in ("person", "subject", "fold", "object")
    }
    shares = {c: _share(row.get(c, "")) for c in ("confidence", "actor_x", "actor_y")}
    return Segment(
        source,
        tidy(row.get("label", "")),
        start_s or 0.0,
        end_s,
        **names,
        **shares,
    )


def _share(cell: str) -> Any:
    number = cell.replace(",", ".", 1)
    return float(number) if number.replace(".", "", 1).isdecimal() else None
