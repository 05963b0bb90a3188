"""Recordings in pieces of half a minute, each of which can be scanned alone."""

import math
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import ConfigDict, with_config

from hoir.datasets import Segment
from hoir.extraction.source import Source
from hoir.files import digest
from hoir.people.identity import Mark, Roster
from hoir.people.watch import Sighting
from hoir.recipe import Recipe
from hoir.timeline.events import WINDOW_LENGTHS
from hoir.timeline.scanner import Findings, Scanner
from hoir.timeline.sketch import Drawing, Sketch

CHAPTER_S = 30.0


@dataclass(frozen=True)
class Stretch:
    """The part of a recording that one worker scans."""

    path: Path
    content: str  # names what is read
    start_s: float = 0.0
    end_s: float | None = None
    is_long: bool = False  # then it is streamed, as the file cannot be entered midway


@with_config(ConfigDict(ser_json_inf_nan="constants"))
@dataclass
class Chapter:
    """What was found in a stretch, with its own numbers for the people."""

    findings: list[Findings] = field(default_factory=list)
    first_seen: dict[int, Mark] = field(default_factory=dict)
    last_seen: dict[int, Mark] = field(default_factory=dict)
    drawings: list[Drawing] = field(default_factory=list)
    end_s: float = 0.0

    def renumbered(self, roster: Roster) -> "Chapter":
        """With the numbers that its people have in the whole recording."""
        numbers = roster.match(self.first_seen, self.last_seen)
        findings = [
            Findings(
                f.now_s, [replace(g, person=numbers.get(g.person, g.person)) for g in f.guesses]
            )
            for f in self.findings
        ]
        drawings = [
            Drawing(d.time_s, {numbers.get(n, n): sketch for n, sketch in d.people.items()})
            for d in self.drawings
        ]
        return Chapter(findings, drawings=drawings, end_s=self.end_s)


def stretches_of(recipe: Recipe, segment: Segment) -> list[Stretch]:
    """The same for any number of workers, so that the events are too."""
    (source := Source(segment, recipe)).check()
    whole = Stretch(source.segment.source, digest(source.checksum(), source.side_checksums()))
    count = math.ceil((last_s := source.duration_s()) / CHAPTER_S - 0.2)
    if count > 1 and not source.can_seek(last_s):
        return [replace(whole, is_long=True)]
    starts_s = [index * CHAPTER_S for index in range(max(count, 1))]
    ends_s: list[float | None] = [*starts_s[1:], None]
    return [replace(whole, start_s=a, end_s=b) for a, b in zip(starts_s, ends_s, strict=True)]


def scan(
    scanner: Scanner, stretch: Stretch, draws: bool, stop: threading.Event | None = None
) -> Iterator[Chapter]:
    """One chapter, or many short ones of a long stretch. It starts early, for whole windows."""
    start_s = max(stretch.start_s - max(WINDOW_LENGTHS) * scanner.guesser.window_s, 0)
    source = Source(
        Segment(stretch.path, start_s=start_s, end_s=stretch.end_s), scanner.parts.recipe
    )
    roster, chapter = Roster(), Chapter()

    def noted(sighting: Sighting) -> Sighting:
        if stop and stop.is_set():
            raise CancelledError
        chapter.end_s, is_early = sighting.time_s, sighting.time_s < stretch.start_s
        for person in sorted(sighting.people.keys() & roster.people.keys()):
            if not stretch.is_long:  # whose numbers need no matching
                chapter.last_seen[person] = roster.people[person]
                if is_early or person not in chapter.first_seen:
                    chapter.first_seen[person] = roster.people[person]
        if draws and sighting.frame and not is_early:
            sketches = {n: Sketch.of(pose) for n, pose in sighting.people.items()}
            chapter.drawings.append(Drawing(sighting.time_s, sketches))
        return sighting

    for findings in scanner.scan(map(noted, scanner.sightings(source, roster))):
        if findings.now_s >= stretch.start_s:
            own = [guess for guess in findings.guesses if guess.end_s > stretch.start_s]
            chapter.findings.append(Findings(findings.now_s, own))
        if stretch.is_long:
            yield chapter
            chapter = Chapter(end_s=chapter.end_s)
    yield chapter
