"""hoir's own CSV and JSON of events, and WebVTT subtitles."""

import html
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hoir.datasets.annotations.common import Reading
from hoir.datasets.cells import table_text, tidy
from hoir.datasets.segment import Segment

COLUMNS = ("source", "start_s", "end_s", "person", "label", "object", "confidence")


def event_record(event: Segment) -> dict[str, Any]:
    return {name: getattr(event, name) for name in COLUMNS} | {"source": str(event.source)}


def csv_text(events: Sequence[Segment], _sources: Sequence[Path]) -> str:
    return table_text([COLUMNS, *(list(event_record(event).values()) for event in events)])


def json_text(events: Sequence[Segment], _sources: Sequence[Path]) -> str:
    return json.dumps([event_record(event) for event in events], indent=1) + "\n"


def json_lines(events: Sequence[Segment], _sources: Sequence[Path]) -> str:
    return "".join(json.dumps(event_record(event)) + "\n" for event in events)


def read_records(reading: Reading, records: list[Any]) -> list[Segment]:
    """Of a live run's lines, only the closed events count."""
    segments = []
    for number, record in enumerate(records, 1):
        with reading.at(f"event {number}"):
            if record.get("state", "closed") == "closed":
                source = reading.video(record["source"])
                times_s = float(record["start_s"]), float(record["end_s"])
                details = {name: record.get(name) for name in ("person", "object", "confidence")}
                segments.append(reading.segment(source, record["label"], *times_s, **details))
    return segments


def webvtt_text(events: Sequence[Segment], _sources: Sequence[Path]) -> str:
    cues = ["WEBVTT made by hoir\n"]
    for event in sorted(events, key=lambda event: event.start_s):
        who = f"Person {event.person}" if str(event.person).isdecimal() else event.person
        text = f"{who}: " * bool(who) + str(event.label) + f" ({event.object})" * bool(event.object)
        span = " --> ".join(map(_timestamp, (event.start_s, event.end_s or 0)))
        cues.append(f"{span}\n{html.escape(tidy(text), quote=False)}\n")
    return "\n".join(cues)


def _timestamp(time_s: float) -> str:
    minutes, milliseconds = divmod(round(1000 * time_s), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
