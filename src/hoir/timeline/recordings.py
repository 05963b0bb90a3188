"""Timelines of files."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from hoir.datasets import Segment
from hoir.datasets.joints import is_joints_only
from hoir.errors import UsageError
from hoir.people.identity import Roster
from hoir.recognizer import Labeller
from hoir.timeline.chapters import Chapter, Stretch, stretches_of
from hoir.timeline.events import EventFinder
from hoir.timeline.outputs import Outputs
from hoir.timeline.overlay import DrawingSpool, write_overlay
from hoir.timeline.reader import Reader
from hoir.timeline.result import Timeline
from hoir.timeline.scanner import Findings, Scanner
from hoir.timeline.settings import TimelineSettings
from hoir.video import open_video


def plan(model: Labeller, paths: Sequence[Path]) -> tuple[list[Stretch], Timeline]:
    """The stretches of the recordings that open, and an empty timeline of those."""
    extractor = model.extractor
    with extractor.placed(partial(stretches_of, model.recipe), (), len(paths)) as placed:

        def own_stretches(segment: Segment) -> list[Stretch]:
            return [replace(s, path=segment.source) for s in placed.call(extractor.shared(segment))]

        segments = [Segment(path) for path in paths]
        planned, skipped = extractor.each(
            own_stretches, segments, "Checking recordings", placed.width
        )
    timeline = Timeline([], {stretches[0].path: 0.0 for stretches in planned}, skipped)
    return list(itertools.chain(*planned)), timeline


def scan_recordings(
    model: Labeller, stretches: Sequence[Stretch], timeline: Timeline, outputs: Outputs
) -> None:
    """Add the events of these stretches to the timeline, and to its files as they come."""
    settings, extractor = outputs.settings, model.extractor
    without_video = [stretch.path for stretch in stretches if is_joints_only(stretch.path)]
    if without_video and outputs.overlays:
        raise UsageError(f"{without_video[0]} holds joints without video; leave out the overlay")
    has_video, draws = len(without_video) < len(stretches), outputs.overlays or settings.on_people
    scanner = Scanner(model, settings.max_people, has_video=has_video, explains=settings.explain)
    with closing(Reader(scanner, draws=bool(draws)).read(stretches)) as read:
        steps = extractor.progress(read, "Finding events", len(stretches))
        for path, own in itertools.groupby(steps, lambda step: step[0].path):
            overlay, first = DrawingSpool() if outputs.overlays else None, len(timeline)
            chapters = (chapter for _, chapters in own for chapter in chapters)
            for chapter, events in _events(path, chapters, scanner.guesser.window_s, settings):
                timeline.events += events
                timeline.durations_s[path] = max(timeline.durations_s[path], chapter.end_s)
                for event in events:
                    settings.on_event(event, "closed")
                if overlay:
                    overlay.add(chapter.drawings)
                if settings.on_people:
                    settings.on_people(path, chapter.drawings)
                outputs.update(timeline)
            if overlay:
                video = open_video(path, model.recipe.video.max_side_px)
                events = timeline.events[first:]
                write_overlay(outputs.overlays[path], video, overlay.read(), events, settings.names)


def _events(
    path: Path, chapters: Iterable[Chapter], window_s: float, settings: TimelineSettings
) -> Iterator[tuple[Chapter, list[Segment]]]:
    """Each chapter with the events that were over by its end."""
    roster, finder = Roster(), EventFinder(window_s)
    for chapter in itertools.chain(chapters, [Chapter([Findings(math.inf, [])])]):
        chapter = chapter.renumbered(roster)
        over = [event for f in chapter.findings for event in finder.add(f.guesses, f.now_s)]
        yield chapter, [settings.segment(event, path) for event in over]
