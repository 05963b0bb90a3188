"""Telling which format a file has."""

import json
from typing import Any

from hoir.datasets.annotations.activitynet import read_activitynet
from hoir.datasets.annotations.boris import is_boris, is_pasted, read_boris, read_pasted
from hoir.datasets.annotations.common import POINT_S, Reading
from hoir.datasets.annotations.elan import read_elan
from hoir.datasets.annotations.events import read_records
from hoir.datasets.annotations.label_studio import read_label_studio
from hoir.datasets.annotations.mmaction import is_list, read_list
from hoir.datasets.cells import check_size, is_workbook, read_text
from hoir.datasets.segment import Segment
from hoir.datasets.table import is_table, read_table
from hoir.errors import InputError


def read_annotations(reading: Reading) -> list[Segment]:
    """A table of hoir's own, or any tool's file."""
    segments = _read(reading)
    if reading.points:
        reading.warn(
            f"{reading.points} point events are each read as {POINT_S:g} s around the point"
        )
    return segments


def _read(reading: Reading) -> list[Segment]:
    check_size(file := reading.file)
    if (suffix := file.suffix.lower()) == ".eaf":
        return read_elan(reading)
    if suffix in (".json", ".jsonl"):
        return _from_json(reading, read_text(file))
    if not is_table(file):
        if is_boris(file):
            return read_boris(reading)
        text = "" if is_workbook(file) else read_text(file)
        if is_pasted(text):
            return read_pasted(reading, text)
        if is_list(text):
            return read_list(reading, text)
    return read_table(file, reading.videos)


def _from_json(reading: Reading, text: str) -> list[Segment]:
    try:
        is_lines = reading.file.suffix.lower() == ".jsonl"
        content: Any = (
            [*map(json.loads, text.strip().splitlines())] if is_lines else json.loads(text)
        )
    except (ValueError, RecursionError) as error:
        raise InputError(f"{reading.file}: it is not JSON, or it is cut off ({error})") from error
    if isinstance(content, dict) and isinstance(content.get("database"), dict):
        return read_activitynet(reading, content["database"])
    records = content if isinstance(content, list) else [content]
    if all(isinstance(record, dict) and "source" in record for record in records):
        return read_records(reading, records)
    if all(isinstance(record, dict) and "data" in record for record in records):
        return read_label_studio(reading, records)
    raise InputError(
        f"{reading.file}: it is not ActivityNet's JSON, Label Studio's (export JSON, not JSON-MIN) "
        "or hoir's"
    )
