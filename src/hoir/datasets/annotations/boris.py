"""BORIS: its aggregated and tabular exports, and the lines that it takes back by pasting."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from hoir.datasets.annotations.common import Reading
from hoir.datasets.cells import as_cell, from_cell, has_columns, seconds, table_rows, tidy
from hoir.datasets.segment import Segment
from hoir.errors import InputError

_AGGREGATED, _TABULAR = ("behavior", "start_s", "stop_s"), ("behavior", "time")
_MEDIA = ("media_file_name", "media_file", "media_file_path")
_PLACEHOLDERS = {"", "NA", "No focal subject"}
_LINE = re.compile(r"\d+(\.\d*)?(\t[^\t\n]*){5}")
_COMMENT = re.compile(r"hoir (\S+) (.+)")

Row = dict[str, str]

_seconds = partial(seconds, has_thousands=False)


def is_boris(file: Path) -> bool:
    return has_columns(file, _AGGREGATED) or has_columns(file, _TABULAR)


def is_pasted(text: str) -> bool:
    return bool(_LINE.fullmatch(text.partition("\n")[0]))


def read_boris(reading: Reading) -> list[Segment]:
    """`Subject` is the person who acts, and the observation is the subject."""
    file = reading.file
    if has_columns(file, _AGGREGATED):
        rows = table_rows(file, _AGGREGATED)
    else:
        rows = _paired(table_rows(file, _TABULAR), reading)
    segments: list[Segment] = []
    for line, row in rows:
        with reading.at(f"line {line}"):
            start_s = _seconds(row["start_s"])
            end_s = _seconds(row["stop_s"]) if _given(row, "stop_s") else start_s
            if not _given(row, "stop_s") and row.get("behavior_type", "").upper() != "POINT":
                raise ValueError("it has no stop time")
            event = reading.segment(
                file,
                row["behavior"],
                start_s,
                end_s,
                person=_given(row, "subject"),
                subject=_given(row, "observation_id"),
            )
            segments += _in_media(event, row, reading)
    return segments


def read_pasted(reading: Reading, text: str) -> list[Segment]:
    """Its video is the one that the comment names, or else the one with the file's own name."""
    names = ("time", "subject", "behavior", "object", "comment")
    rows = (
        (line, dict(zip(names, map(from_cell, cells.split("\t")), strict=False)))
        for line, cells in enumerate(text.splitlines(), 1)
        if cells.strip()
    )
    segments = []
    for line, row in _paired(rows, reading):
        with reading.at(f"line {line}"):
            own = _COMMENT.fullmatch(row["comment"])
            segments.append(
                reading.segment(
                    reading.video(own[2] if own else reading.file.stem),
                    row["behavior"],
                    *(_seconds(row[name]) for name in ("start_s", "stop_s")),
                    person=_given(row, "subject"),
                    object=_given(row, "object") if own else None,
                    confidence=float(own[1]) if own and own[1] != "NA" else None,
                )
            )
    return segments


def pasted_lines(events: Sequence[Segment], sources: Sequence[Path]) -> str:
    """A line for each start and stop, with the object as the modifier."""
    lines = []
    for event in events:
        comment = f"hoir {'NA' if event.confidence is None else event.confidence} {event.source}"
        cells = (event.person or "", event.label, event.object or "", comment, "NA")
        rest = "\t".join(as_cell(re.sub(r"[\t\r\n]", " ", str(cell))) for cell in cells)
        lines += [(event.start_s, 1, rest), (event.end_s or 0, 0, rest)]
    return "\n".join(f"{time_s:.3f}\t{rest}" for time_s, _, rest in sorted(lines))


def _given(row: Row, *columns: str) -> str | None:
    return next((tidy(row[c]) for c in columns if row.get(c, "") not in _PLACEHOLDERS), None)


def _paired(rows: Iterator[tuple[int, Row]], reading: Reading) -> Iterator[tuple[int, Row]]:
    """Rows with one time each, as rows with a start and a stop. With no status, they alternate."""
    started: dict[object, tuple[int, Row]] = {}
    for line, row in rows:
        key = tuple(row.get(column) for column in ("observation_id", "subject", "behavior"))
        key += tuple(value for column, value in row.items() if column.startswith("modifier"))
        status = (_given(row, "status", "behavior_type") or "").upper()
        if status == "POINT":
            yield line, row | {"start_s": row["time"], "stop_s": row["time"]}
        elif key in started and status != "START":
            first_line, first = started.pop(key)
            yield first_line, first | {"start_s": first["time"], "stop_s": row["time"]}
        elif key in started or status == "STOP":
            raise InputError(f"{reading.file}, line {line}: this {status} has no partner")
        else:
            started[key] = line, row
    for line, _ in started.values():
        raise InputError(f"{reading.file}, line {line}: this event starts and never stops")


def _in_media(event: Segment, row: Row, reading: Reading) -> Iterator[Segment]:
    """An observation's times run on through the files of its first player."""
    if float(row.get("time_offset_s", "").replace(",", ".").replace("NA", "") or 0):
        raise ValueError(
            "its observation has a time offset; set that to 0 in BORIS, and export again"
        )
    own = next((row[c] for c in _MEDIA if row.get(c, "") not in _PLACEHOLDERS), "")
    listed = row["source"] if row.get("source", "").startswith("player #") else own
    names = re.sub(r"^player #\d+: ?", "", listed.split("|")[0]).split(";")
    if len(names) == 1:
        if not (name := names[0] or row.get("observation_id")):
            raise ValueError("it names no media file")
        yield replace(event, source=reading.video(name))
        return
    lengths = row.get("media_duration_s", "").split("|")[0].split(";")
    if len(lengths) != len(names):
        raise ValueError("its observation has several media files, and their lengths are not given")
    start_s, end_s = event.start_s, event.end_s or 0
    for name, length_s in zip(names, map(_seconds, lengths), strict=True):
        if start_s < length_s and end_s > 0:
            span = {"start_s": round(max(start_s, 0), 3), "end_s": round(min(end_s, length_s), 3)}
            yield replace(event, source=reading.video(name), **span)  # type: ignore[arg-type]
        start_s, end_s = start_s - length_s, end_s - length_s
