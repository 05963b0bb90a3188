"""Label Studio's tasks with timeline labels. Frames count from 1, and a range includes its end."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from hoir.datasets.annotations.common import LABEL_STUDIO_RATE_HZ, Reading
from hoir.datasets.overlaps import by_source
from hoir.datasets.segment import Segment

_DETAILS = ("person", "object", "confidence")


def read_label_studio(reading: Reading, tasks: list[Any]) -> list[Segment]:
    """Of several annotations of a task, the last that was not skipped counts."""
    rate_hz, segments, unranged = reading.label_rate_hz or LABEL_STUDIO_RATE_HZ, [], 0
    for number, task in enumerate(tasks, 1):
        with reading.at(f"task {number}"):
            done = [own for own in task.get("annotations", []) if not own.get("was_cancelled")]
            if len(done) > 1:
                reading.warn(f"task {number} was annotated {len(done)} times; the last one counts")
            for result in done[-1]["result"] if done else []:
                value = result.get("value", {})
                if not (value.get("ranges") and value.get("timelinelabels")):
                    unranged += 1
                    continue
                source = reading.video(*_names(task["data"]["video"]))
                details = {name: result.get("meta", {}).get(name) for name in _DETAILS}
                for label in value["timelinelabels"]:
                    for first, last in ((own["start"], own["end"]) for own in value["ranges"]):
                        start_s = max(first - 1, 0) / rate_hz
                        end_s = start_s if first == last else last / rate_hz
                        segments.append(reading.segment(source, label, start_s, end_s, **details))
    if unranged:
        reading.warn(f"{unranged} results have no timeline label or no range, and are left out")
    if segments and not reading.label_rate_hz:
        reading.warn(
            f"its frames are read at Label Studio's usual {rate_hz:g} a second; if the labelling "
            "set-up has a frameRate, pass that as --label-rate"
        )
    return segments


def label_studio_text(events: Sequence[Segment], sources: Sequence[Path], rate_hz: float) -> str:
    """Tasks for a set-up whose TimelineLabels is named videoLabels, and its Video video."""
    recordings = by_source(events)
    tasks = [
        {
            "meta": {"made_by": "hoir"},
            "data": {"video": source.as_posix()},
            "annotations": [
                {
                    "result": [
                        _result(*own, rate_hz) for own in enumerate(recordings.get(source, []))
                    ]
                }
            ],
        }
        for source in sources
    ]
    return json.dumps(tasks, indent=1) + "\n"


def _result(index: int, event: Segment, rate_hz: float) -> dict[str, object]:
    first = round(event.start_s * rate_hz) + 1
    span = {"start": first, "end": max(round((event.end_s or 0) * rate_hz), first)}
    return {
        "id": f"hoir{index}",
        "from_name": "videoLabels",
        "to_name": "video",
        "type": "timelinelabels",
        "value": {"ranges": [span], "timelinelabels": [str(event.label)]},
        "meta": {name: getattr(event, name) for name in _DETAILS},
    }


def _names(address: str) -> list[str]:
    """An upload gets eight hexadecimal digits before its name; a local file follows `?d=`."""
    path = unquote(address.partition("?d=")[2] or address.partition("?")[0])
    path = re.sub(r"^\w+://[^/]*", "", path)
    return [path, re.sub(r"(^|/)[0-9a-f]{8}-(?=[^/]*$)", r"\1", path), address.split("://")[-1]]
