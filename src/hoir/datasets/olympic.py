"""Olympic Sports (Niebles, Chen and Fei-Fei, 2010): class folders of pieces of web videos."""

import re
from dataclasses import replace

from hoir.datasets.segment import Segment

_NAME = re.compile(r"(.{11})_\d+_\d+\.seq")


def with_video_groups(segments: list[Segment]) -> list[Segment]:
    """If all clips have its names, each one's subject is the video that it was cut from."""
    names = [_NAME.fullmatch(segment.source.name) for segment in segments]
    if not all(names):
        return segments
    return [replace(s, subject=name[1]) for s, name in zip(segments, names, strict=True) if name]
