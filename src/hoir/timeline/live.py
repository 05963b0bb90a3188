"""The timeline of a camera or a stream."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress

from hoir.datasets import Segment
from hoir.errors import InputError, UsageError
from hoir.files import MADE_BY
from hoir.imaging.exposure import brightened
from hoir.people.identity import Roster
from hoir.people.watch import Sighting
from hoir.recognizer import Labeller
from hoir.timeline.events import EventFinder
from hoir.timeline.outputs import Outputs
from hoir.timeline.overlay import draw_events
from hoir.timeline.result import Timeline
from hoir.timeline.scanner import Findings, Scanner
from hoir.timeline.settings import State
from hoir.video import Picture
from hoir.video.live import LiveVideo
from hoir.video.writer import video_writer


class Announcer:
    """Tells of an event as soon as it seems under way, and again when it is over or was none."""

    def __init__(self, tell: Callable[[Segment, State], object]) -> None:
        self.tell = tell
        self.open: list[Segment] = []

    def update(self, over: list[Segment], under_way: list[Segment]) -> None:
        for event in self.open:
            if not any(_is_same(event, other) for other in over + under_way):
                self.tell(event, "withdrawn")
        for event in over + under_way:
            if not any(_is_same(event, other) for other in self.open):
                self.tell(event, "open")
            if event in over:
                self.tell(event, "closed")
        self.open = under_way


def _is_same(event: Segment, other: Segment) -> bool:
    overlaps = max(event.start_s, other.start_s) < min(event.end_s or 0, other.end_s or 0)
    return overlaps and (event.person, event.label) == (other.person, other.label)


def scan_live(model: Labeller, video: LiveVideo, timeline: Timeline, outputs: Outputs) -> None:
    """Add events to the timeline until the source ends, the time is up or Ctrl-C is pressed."""
    recipe, settings, path = model.recipe, outputs.settings, video.path
    if recipe.people.points == "recorded" or recipe.video.depth == "always":
        raise UsageError(f"this model needs recorded joints or depth, which {path} does not give")
    for file in (file for file in outputs.files if file.is_file() and file.stat().st_size):
        raise InputError(f"{file}: it exists, and live video cannot be seen again; name a new file")
    scanner = Scanner(model, settings.max_people, explains=settings.explain)
    model.extractor.load(scanner.networks, 1)
    roster, finder = Roster(), EventFinder(scanner.guesser.window_s)
    announcer = Announcer(settings.on_event)
    add_picture: Callable[[Picture, float], None] | None = None

    def take(findings: Findings) -> None:
        over = [settings.segment(e, path) for e in finder.add(findings.guesses, findings.now_s)]
        timeline.events += over
        announcer.update(over, [settings.segment(event, path) for event in finder.under_way()])
        outputs.update(timeline)

    def shown(sightings: Iterable[Sighting]) -> Iterator[Sighting]:
        for sighting in sightings:
            timeline.durations_s[path] = now_s = sighting.time_s
            if add_picture and sighting.frame:
                current = (e for e in announcer.open if now_s - (e.end_s or 0) < 1.5)
                picture = draw_events(
                    sighting.frame, sighting.people, current, path, settings.names
                )
                add_picture(picture, now_s)
            yield sighting

    with ExitStack() as stack:
        if outputs.overlays:
            add_picture = stack.enter_context(video_writer(outputs.overlays[path], comment=MADE_BY))
        with suppress(KeyboardInterrupt), video.connections(settings.duration_s) as connections:
            streams = (brightened(frames, recipe.video.white) for frames in connections)
            scans = (scanner.scan(shown(scanner.watch(frames, roster))) for frames in streams)
            for findings in itertools.chain.from_iterable(
                itertools.chain(scan, [Findings(math.inf, [])]) for scan in scans
            ):
                take(findings)
        take(Findings(math.inf, []))
