"""Video with its people and events drawn over it."""

import tempfile
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from hoir.datasets import Segment
from hoir.draw.overlay import draw_people
from hoir.files import MADE_BY
from hoir.people.track import Pose
from hoir.timeline.result import Names, name_of
from hoir.timeline.sketch import Drawing
from hoir.video import Frame, Picture, Video
from hoir.video.writer import video_writer

_SIDES_PX = 480, 960


def draw_events(
    frame: Frame, people: Mapping[int, Pose], events: Iterable[Segment], source: Path, names: Names
) -> Picture:
    """Each person with their name and, during one of these events, its label and object."""
    doing = {e.person: ", ".join(map(str, filter(None, [str(e.label), e.object]))) for e in events}
    named = {number: name_of(source, number, names) for number in people}
    captions = {
        number: ": ".join(filter(None, [name, doing.get(name) or doing.get(None)]))
        for number, name in named.items()
    }
    side_px = sorted([*_SIDES_PX, max(frame.width, frame.height)])[1]
    return draw_people(frame, people, side_px, captions)


class DrawingSpool:
    """Keeps a recording's drawings on disk until its events are known."""

    def __init__(self) -> None:
        self._lines = tempfile.TemporaryFile()  # noqa: SIM115

    def add(self, drawings: Iterable[Drawing]) -> None:
        self._lines.writelines(map(Drawing.line, drawings))

    def read(self) -> Iterator[Drawing]:
        with self._lines as lines:
            lines.seek(0)
            yield from map(Drawing.of_line, lines)


def write_overlay(
    file: Path, video: Video, drawings: Iterator[Drawing], events: Iterable[Segment], names: Names
) -> None:
    later, current = deque(sorted(events, key=lambda event: event.start_s)), list[Segment]()
    with video_writer(file, comment=MADE_BY) as add:
        for frame, drawing in _with_drawings(video.frames(), drawings):
            while later and later[0].start_s <= frame.time_s + 1e-3:
                current.append(later.popleft())
            current = [event for event in current if frame.time_s + 1e-3 < (event.end_s or 0)]
            people = {n: sketch.pose(frame.time_s) for n, sketch in drawing.people.items()}
            add(draw_events(frame, people, current, video.path, names), frame.time_s)


def _with_drawings(
    frames: Iterable[Frame], drawings: Iterator[Drawing]
) -> Iterator[tuple[Frame, Drawing]]:
    """Each frame with the latest drawing, or the next if it is nearer and has its people."""
    latest, coming = Drawing(0, {}), next(drawings, None)
    for frame in frames:
        while coming and coming.time_s <= frame.time_s + 1e-3:
            latest, coming = coming, next(drawings, None)
        is_nearer = coming and 2 * frame.time_s > latest.time_s + coming.time_s
        is_alike = coming and coming.people.keys() == latest.people.keys()
        yield frame, coming if coming and is_nearer and is_alike else latest
