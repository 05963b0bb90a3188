"""What the model found in a recording. It is kept apart from the labels, and never changes them."""

import itertools
import shutil
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from hoir.datasets import Segment
from hoir.datasets.overlaps import span_of
from hoir.files import stamp, write_atomically
from hoir.model import Recognizer
from hoir.timeline.sketch import Drawing
from hoir.video import open_video
from hoir.workspace.project import Project

PAGE_S = 5  # of drawings, in each file

_SETTLED = 0.5  # of the shorter, which a label and an event must share


@dataclass(frozen=True)
class Findings:
    model: str  # names the model's file
    events: list[Segment]
    drawings: str  # their folder
    size: tuple[int, int]  # of the picture that they are drawn on


_FINDINGS = TypeAdapter(Findings)


class Review:
    """Of one of a project's videos."""

    def __init__(self, project: Project, video: Path) -> None:
        self.project, self.video = project, video
        self.file = project.folder / "reviews" / f"{project.id_of(video)}.json"

    def find(self, model: Recognizer) -> None:
        """The earlier findings stand until these are whole."""
        folder = self.file.with_suffix("") / uuid.uuid4().hex
        folder.mkdir(parents=True)
        model_name = self.project.model_name

        def add_drawings(_: Path, drawings: list[Drawing]) -> None:
            for page, own in itertools.groupby(drawings, lambda d: int(d.time_s // PAGE_S)):
                with (folder / f"{page}.jsonl").open("ab") as file:
                    file.writelines(map(Drawing.line, own))

        timeline = model.timeline(self.video, on_people=add_drawings, explain=True)
        events = [replace(event, source=Path(self.video.name)) for event in timeline]
        frame = next(open_video(self.video, model.recipe.video.max_side_px).frames())
        self.keep(Findings(model_name, events, folder.name, (frame.width, frame.height)))
        for earlier in set(folder.parent.iterdir()) - {folder}:
            shutil.rmtree(earlier, ignore_errors=True)

    def keep(self, found: Findings) -> None:
        write_atomically(self.file, _FINDINGS.dump_json(found))

    def findings(self) -> Findings | None:
        return _read(self.file, stamp(self.file)) if self.file.exists() else None

    def open_events(self) -> list[Segment]:
        """Those on which no label has a say yet."""
        found, labels = self.findings(), [s for s in self.project.labels if s.source == self.video]
        events = _unsettled(found.events if found else [], labels)
        return [replace(event, source=self.video) for event in events]

    def with_place(self, label: Segment) -> Segment:
        """Among several people, with the place of its own, so that training follows them."""
        if not ((found := self.findings()) and label.end_s and str(label.person).isdecimal()):
            return label
        middle_s, number = (label.start_s + label.end_s) / 2, int(str(label.person))
        pages = (self.drawings(int(middle_s // PAGE_S) + step) for step in (-1, 0, 1))
        shown = [drawing for page in pages for drawing in page if number in drawing.people]
        if all(len(drawing.people) == 1 for drawing in shown):
            return label
        nearest = min(shown, key=lambda drawing: abs(drawing.time_s - middle_s))
        x, y = np.divide(nearest.people[number].box.centre, found.size).clip(0, 1).round(3).tolist()
        return replace(label, actor_x=x, actor_y=y)

    def drawings(self, page: int | None = None) -> Iterator[Drawing]:
        """One page of them, or all."""
        if found := self.findings():
            files = (self.file.with_suffix("") / found.drawings).glob(
                f"{'*' if page is None else page}.jsonl"
            )
            for file in sorted(files, key=lambda file: int(file.stem)):
                yield from map(Drawing.of_line, file.read_bytes().splitlines())


def reviewed_ids(project: Project) -> set[str]:
    return {file.stem for file in (project.folder / "reviews").glob("*.json")}


@lru_cache(maxsize=8)
def _read(file: Path, _stamp: object) -> Findings | None:
    """Findings that are damaged can be found again."""
    try:
        return _FINDINGS.validate_json(file.read_bytes())
    except ValueError:
        return None


def _unsettled(events: Sequence[Segment], labels: Sequence[Segment]) -> Iterator[Segment]:
    """A label that names no person speaks for everyone."""
    later, under_way = sorted(labels, key=span_of, reverse=True), list[Segment]()
    for event in sorted(events, key=span_of):
        start_s, end_s = span_of(event)
        while later and later[-1].start_s < end_s:
            under_way.append(later.pop())
        under_way = [label for label in under_way if span_of(label)[1] > start_s]
        spans = (span_of(label) for label in under_way if label.person in (None, event.person))
        if not any(
            min(b, end_s) - max(a, start_s) >= _SETTLED * min(b - a, end_s - start_s)
            for a, b in spans
        ):
            yield event
