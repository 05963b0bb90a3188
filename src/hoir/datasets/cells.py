"""Rows and cells, as spreadsheets save them or people type them."""

import csv
import datetime
import difflib
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from hoir.errors import InputError
from hoir.files import stamp

MAX_TABLE_BYTES = 64 * 2**20
_HEADER_LINES = 40  # a title or notes may stand above the header
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def check_size(file: Path) -> None:
    if file.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{file}: a table may have {MAX_TABLE_BYTES // 2**20} MB at most")


def read_text(file: Path) -> str:
    check_size(file)
    try:
        return file.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{file}: it is not a table in UTF-8; save it as 'CSV UTF-8'") from error


def is_workbook(file: Path) -> bool:
    return file.suffix.lower() in (".xlsx", ".xlsm")


def has_columns(file: Path, required: Sequence[str]) -> bool:
    return _header(_lines(file, stamp(file)), required) is not None


def table_rows(
    file: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not blank, by column name, with its line number."""
    columns, lines = [*required, *optional], _lines(file, stamp(file))
    if not (found := _header(lines, required)):
        names = f"{', '.join(required[:-1])} and {required[-1]}"
        raise InputError(f"{file}: it has no header with the columns {names}")
    above, delimiter, header = found
    _check_names(file, header, columns)
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            cells, line = [from_cell(cell.strip()) for cell in cells], above + reader.line_num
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


def table_text(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which no text becomes a formula."""
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
        [as_cell(value) if isinstance(value, str) else value for value in row] for row in rows
    )
    return text.getvalue()


def as_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def tidy(text: object) -> str:
    """Without stray spaces, and with accents stored one way."""
    return unicodedata.normalize("NFC", " ".join(str(text).split()))


def plain(text: object) -> str:
    """The same for names that differ only in case or spacing."""
    return "".join(unicodedata.normalize("NFKC", str(text)).casefold().split())


def seconds(text: str, *, has_thousands: bool = True) -> float:
    """A tool that always writes three decimals has no marks for thousands."""
    if not (match := _TIME.fullmatch(text)):
        raise ValueError(f"{text!r} is not a time; write seconds as 62.5 or 1:02.5")
    if has_thousands and re.fullmatch(r"[1-9]\d?,\d{3}", text):
        raise ValueError(
            f"the comma in {text!r} may mark thousands or decimals; use a point or none"
        )
    hours, minutes, rest, exponent = match.groups("")
    return (
        3600 * int(hours or 0) + 60 * int(minutes or 0) + float(rest.replace(",", ".") + exponent)
    )


@lru_cache(maxsize=1)  # each format in turn looks for its header
def _lines(file: Path, _stamp: object) -> list[str]:
    return io.StringIO(_workbook_text(file) if is_workbook(file) else read_text(file)).readlines()


def _workbook_text(file: Path) -> str:
    """The first sheet, as CSV."""
    import openpyxl

    try:
        with zipfile.ZipFile(file) as archive:
            if sum(part.file_size for part in archive.infolist()) > 4 * MAX_TABLE_BYTES:
                raise InputError(f"{file}: it unpacks to more than a table may have")
        book = openpyxl.load_workbook(io.BytesIO(file.read_bytes()), read_only=True, data_only=True)
        (sheet := book.worksheets[0]).reset_dimensions()
        return table_text(
            [_typed(value) for value in row] for row in sheet.iter_rows(values_only=True)
        )
    except InputError:
        raise
    except Exception as error:  # zip, XML and openpyxl each have their own
        raise InputError(f"{file}: it is not an Excel workbook, or it is damaged") from error


def _typed(value: object) -> object:
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    return value.replace("\n", " ") if isinstance(value, str) else value


def _header(lines: list[str], required: Sequence[str]) -> tuple[int, str, list[str]] | None:
    """The header's line number, the delimiter that splits it, and the column names."""
    for number, line in enumerate(lines[:_HEADER_LINES], 1):
        for delimiter in ",;\t|":
            cells = next(
                csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []
            )
            header = [_column(cell) for cell in cells]
            if set(required) <= set(header):
                return number, delimiter, header
    return None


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
