"""Turning stretches into chapters: on several workers, and so as to resume."""

import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from hoir.cache import entry_file, read_entry, write_entry
from hoir.datasets import Segment
from hoir.errors import InputError, InputWarning
from hoir.extraction.threads import worker_pool
from hoir.files import digest
from hoir.timeline.chapters import Chapter, Stretch, scan
from hoir.timeline.scanner import Scanner

VERSION = 1  # rises whenever what a chapter finds changes

_CHAPTER = TypeAdapter(Chapter)


class Reader:
    """Gives the chapters in order. Each is cached as it ends."""

    def __init__(self, scanner: Scanner, *, draws: bool) -> None:
        self.scanner, self.draws = scanner, draws
        model, most = scanner.guesser.model, scanner.finder and scanner.finder.max_people
        self.extractor = model.extractor
        networks = sorted(network.weights.checksum for network in scanner.networks)
        arithmetic = scanner.parts.runtime.arithmetic
        self._identity = (
            VERSION,
            model.identity(),
            networks,
            arithmetic,
            most,
            draws,
            scanner.guesser.explains,
        )

    def read(self, stretches: Sequence[Stretch]) -> Generator[tuple[Stretch, Iterable[Chapter]]]:
        extractor, stop = self.extractor, threading.Event()
        unread = sum(not (stretch.is_long or self._is_cached(stretch)) for stretch in stretches)
        work = partial(_whole, self.scanner, self.draws, None if extractor.cluster else stop)
        ahead: deque[tuple[Stretch, Future[Iterable[Chapter]]]] = deque()
        with (
            ExitStack() as waiting,
            extractor.placed(work, self.scanner.networks, unread) as placed,
        ):
            pool = waiting.enter_context(worker_pool(placed.width))
            waiting.callback(stop.set)
            for index, stretch in enumerate(stretches, 1):
                ahead.append((stretch, pool.submit(self._chapters, stretch, placed.call)))
                while len(ahead) > (2 * placed.width if index < len(stretches) else 0):
                    first, chapters = ahead.popleft()
                    yield first, chapters.result()

    def _chapters(
        self, stretch: Stretch, work: Callable[[Stretch], Chapter | None]
    ) -> Iterable[Chapter]:
        if stretch.is_long:
            return scan(self.scanner, stretch, self.draws)
        if self.extractor.cache and (known := read_entry(self._file(stretch))):
            return [_CHAPTER.validate_json(known)]
        path = self.extractor.shared(Segment(stretch.path)).source
        if (chapter := work(replace(stretch, path=path))) is None:
            return []
        if self.extractor.cache:
            write_entry(self._file(stretch), _CHAPTER.dump_json(chapter, exclude_defaults=True))
        return [chapter]

    def _is_cached(self, stretch: Stretch) -> bool:
        return bool(self.extractor.cache) and self._file(stretch).is_file()

    def _file(self, stretch: Stretch) -> Path:
        key = digest(self._identity, stretch.content, stretch.start_s, stretch.end_s)
        return entry_file("timelines", key)


def _whole(
    scanner: Scanner, draws: bool, stop: threading.Event | None, stretch: Stretch
) -> Chapter | None:
    """None if the recording, whose start could be read, is damaged here."""
    try:
        (chapter,) = scan(scanner, stretch, draws, stop)
    except InputError as error:
        if not (stretch.path.exists() and str(error).startswith(str(stretch.path))):
            raise
        warnings.warn(
            f"{error}; left out a chapter at {stretch.start_s:g} s", InputWarning, stacklevel=1
        )
        return None
    return chapter
