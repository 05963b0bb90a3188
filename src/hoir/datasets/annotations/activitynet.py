"""ActivityNet's JSON."""

from typing import Any

from hoir.datasets.annotations.common import Reading
from hoir.datasets.segment import Segment


def read_activitynet(reading: Reading, database: dict[str, Any]) -> list[Segment]:
    """A video's file has its id as its name, with or without `v_` before it."""
    segments = []
    for key, video in database.items():
        with reading.at(f"video {key}"):
            for annotation in video.get("annotations", []):
                start_s, end_s = map(float, annotation["segment"])
                source = reading.video(key, f"v_{key}", key.removeprefix("v_"))
                segments.append(reading.segment(source, annotation["label"], start_s, end_s))
    return segments
