"""A table with a row for each clip, as spreadsheets save it or people type it."""

import csv
import difflib
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from hoir.datasets.segment import Segment
from hoir.errors import InputError

COLUMNS = ("path", "label", "subject", "person", "fold", "start_s", "end_s")
MAX_TABLE_BYTES = 64 * 2**20
_HEADER_LINES = 20  # a title or notes may stand above the header
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)


def read_table(file: Path) -> list[Segment]:
    """Read a CSV or TSV file with the columns path and label, and any others of COLUMNS."""
    rows = dict(table_rows(file, COLUMNS[:2], COLUMNS[2:]))
    if not rows:
        raise InputError(f"{file}: it has no rows below its header")
    filled = {column for row in rows.values() for column, value in row.items() if value}
    required = {"path", "label"} | (filled & {"subject", "fold"})
    segments = []
    for line, row in rows.items():
        try:
            if empty := sorted(column for column in required if not row.get(column)):
                raise ValueError(f"its {empty[0]} is empty")
            segments.append(_segment(row, file.parent))
        except ValueError as error:
            raise InputError(f"{file}, line {line}: {error}") from error
    return segments


def _segment(row: dict[str, str], folder: Path) -> Segment:
    start_s, end_s = (_seconds(row[c]) if row.get(c) else None for c in ("start_s", "end_s"))
    source = folder / row["path"]
    if not source.exists():  # a table made on Windows
        source = folder / row["path"].replace("\\", "/")
    label, person, subject, fold = (
        unicodedata.normalize("NFC", " ".join(row.get(column, "").split()))
        for column in ("label", "person", "subject", "fold")
    )
    return Segment(
        source, label, start_s or 0.0, end_s, person or None, subject or None, fold or None
    )


def _seconds(text: str) -> float:
    if not (match := _TIME.fullmatch(text)):
        raise ValueError(f"{text!r} is not a time; write seconds as 62.5 or 1:02.5")
    if re.fullmatch(r"[1-9]\d?,\d{3}", text):
        raise ValueError(
            f"the comma in {text!r} may mark thousands or decimals; use a point or none"
        )
    hours, minutes, seconds, exponent = match.groups("")
    return (
        3600 * int(hours or 0)
        + 60 * int(minutes or 0)
        + float(seconds.replace(",", ".") + exponent)
    )


def table_rows(
    file: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not blank, by column name, with its line number."""
    columns = [*required, *optional]
    if file.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{file}: a table may have {MAX_TABLE_BYTES // 2**20} MB at most")
    try:
        lines = io.StringIO(file.read_text("utf-8-sig")).readlines()
    except UnicodeDecodeError as error:
        raise InputError(f"{file}: it is not a table in UTF-8; save it as 'CSV UTF-8'") from error
    above, delimiter, header = _header(file, lines, required)
    _check_names(file, header, columns)
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            cells, line = [cell.strip() for cell in cells], above + reader.line_num
            row = dict(zip(header, cells, strict=False))
            if any(cells[len(header) :]):
                raise csv.Error(
                    f"it has more cells than the header; quote any that hold {delimiter!r}"
                )
            if any("\n" in row.get(column, "") for column in columns):
                raise csv.Error("a cell runs over several lines; a quotation mark may be left open")
            if any(cells) and [_column(cell) for cell in cells] != header:
                yield line, row
    except csv.Error as error:
        raise InputError(f"{file}, line {above + reader.line_num}: {error}") from error


def _header(file: Path, lines: list[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line number, the delimiter that splits it, and the column names."""
    for number, line in enumerate(lines[:_HEADER_LINES], 1):
        for delimiter in ",;\t|":
            cells = next(
                csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            header = [_column(cell) for cell in cells]
            if set(required) <= set(header):
                return number, delimiter, header
    names = f"{', '.join(required[:-1])} and {required[-1]}"
    raise InputError(f"{file}: it has no header with the columns {names}")


def _column(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


def _check_names(file: Path, header: list[str], columns: list[str]) -> None:
    """Other columns are ignored, but to ignore a misspelt one would change the result."""
    for column in columns:
        if header.count(column) > 1:
            raise InputError(f"{file}: it has two columns named {column}")
        others = [name for name in header if name not in (*columns, "object", "folder")]
        if column not in header and (near := difflib.get_close_matches(column, others, 1, 0.72)):
            raise InputError(
                f"{file}: rename the column {near[0]!r} to {column} if it is that, "
                "or else to something unlike it"
            )
