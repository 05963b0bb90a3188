"""Scanning recordings half a minute at a time: on several cores, and so as to resume."""

import math
import threading
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter, with_config

from hoir.datasets import Segment
from hoir.errors import InputError, InputWarning
from hoir.extraction.source import Source
from hoir.files import cache_folder, digest, write_atomically
from hoir.people.identity import Mark, Roster
from hoir.people.watch import Sighting
from hoir.timeline.events import WINDOW_LENGTHS
from hoir.timeline.scanner import Findings, Scanner
from hoir.timeline.sketch import Drawing, Sketch

VERSION = 1  # rises whenever what a chapter finds changes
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
        found = roster.identify(list(self.first_seen.values()))
        numbers = dict(zip(self.first_seen, found, strict=True))
        for own, mark in self.last_seen.items():
            roster.remember(numbers[own], mark)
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


_CHAPTER = TypeAdapter(Chapter)


def stretches_of(source: Source) -> list[Stretch]:
    """The same for any number of workers, so that the events are too."""
    source.check()
    whole = Stretch(source.segment.source, digest(source.checksum(), source.side_checksums()))
    count = math.ceil((last_s := source.duration_s()) / CHAPTER_S - 0.2)
    if count > 1 and not source.can_seek(last_s):
        return [replace(whole, is_long=True)]
    starts_s = [index * CHAPTER_S for index in range(max(count, 1))]
    ends_s: list[float | None] = [*starts_s[1:], None]
    return [replace(whole, start_s=a, end_s=b) for a, b in zip(starts_s, ends_s, strict=True)]


class Reader:
    """Turns stretches into chapters, in order. Each is cached as it ends."""

    def __init__(self, scanner: Scanner, *, draws: bool) -> None:
        self.scanner, self.draws = scanner, draws
        model, finder = scanner.guesser.model, scanner.finder
        self.extractor = model.extractor
        networks = sorted(network.weights.checksum for network in scanner.networks)
        arithmetic = scanner.parts.runtime.arithmetic
        self._identity = (
            VERSION,
            model.identity(),
            networks,
            arithmetic,
            finder and finder.max_people,
        )
        self._stop = threading.Event()

    def read(self, stretches: Sequence[Stretch]) -> Generator[tuple[Stretch, Iterable[Chapter]]]:
        if unread := sum(not self._is_cached(stretch) for stretch in stretches):
            self.extractor.load(self.scanner.networks, 1 if stretches[0].is_long else unread)
        ahead: deque[tuple[Stretch, Future[Iterable[Chapter]]]] = deque()
        with ThreadPoolExecutor(self.extractor.workers) as pool:
            try:
                for index, stretch in enumerate(stretches, 1):
                    ahead.append((stretch, pool.submit(self._chapters, stretch)))
                    while len(ahead) > (
                        2 * self.extractor.workers if index < len(stretches) else 0
                    ):
                        first, chapters = ahead.popleft()
                        yield first, chapters.result()
            finally:
                self._stop.set()

    def _chapters(self, stretch: Stretch) -> Iterable[Chapter]:
        if stretch.is_long:
            return self._scan(stretch)
        if self._is_cached(stretch):
            with suppress(OSError, ValueError):
                return [_CHAPTER.validate_json(self._file(stretch).read_bytes())]
        try:
            chapters = list(self._scan(stretch))
        except InputError as error:  # it opened, so it is damaged further on
            message = f"left out {CHAPTER_S:g} s from {stretch.start_s:g} s of {error}"
            warnings.warn(message, InputWarning, stacklevel=1)
            return []
        if self.extractor.cache:
            try:
                write_atomically(self._file(stretch), _CHAPTER.dump_json(*chapters), durable=False)
            except OSError as error:
                message = f"cannot write to the cache ({error.strerror}), so this cannot be resumed"
                warnings.warn(message, InputWarning, stacklevel=1)
        return chapters

    def _scan(self, stretch: Stretch) -> Iterator[Chapter]:
        """It starts a window early, so that its first windows are whole."""
        lead_s = max(WINDOW_LENGTHS) * self.scanner.guesser.window_s
        segment = Segment(
            stretch.path, start_s=max(stretch.start_s - lead_s, 0), end_s=stretch.end_s
        )
        roster, chapter = Roster(), Chapter()

        def noted(sighting: Sighting) -> Sighting:
            if self._stop.is_set():
                raise CancelledError
            chapter.end_s = sighting.time_s
            for person in () if stretch.is_long else sighting.people.keys() & roster.people.keys():
                chapter.last_seen[person] = mark = roster.people[person]
                first = chapter.first_seen.get(person)
                is_early = first is None or mark.time_s <= stretch.start_s
                chapter.first_seen[person] = mark if is_early or not first else first
            if self.draws and sighting.frame and sighting.time_s >= stretch.start_s:
                sketches = {n: Sketch.of(pose) for n, pose in sighting.people.items()}
                chapter.drawings.append(Drawing(sighting.time_s, sketches))
            return sighting

        sightings = self.scanner.sightings(Source(segment, self.scanner.parts.recipe), roster)
        for findings in self.scanner.scan(map(noted, sightings)):
            if findings.now_s >= stretch.start_s:
                own = [guess for guess in findings.guesses if guess.end_s > stretch.start_s]
                chapter.findings.append(Findings(findings.now_s, own))
            if stretch.is_long:
                yield chapter
                chapter = Chapter(end_s=chapter.end_s)
        yield chapter

    def _is_cached(self, stretch: Stretch) -> bool:
        return bool(self.extractor.cache) and self._file(stretch).is_file()

    def _file(self, stretch: Stretch) -> Path:
        key = digest(self._identity, self.draws, stretch.content, stretch.start_s, stretch.end_s)
        return cache_folder() / "timelines" / key[:2] / f"{key}.json"
