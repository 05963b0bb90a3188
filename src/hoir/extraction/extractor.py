"""Computing the cues of many clips, several at a time."""

import itertools
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np

from hoir.cues.appearance import describe
from hoir.cues.sequence import Cues, Each, Timed, Window
from hoir.datasets import Segment
from hoir.errors import InputError
from hoir.extraction.cache import CueCache
from hoir.extraction.cluster import Placed, on_cluster
from hoir.extraction.source import Source
from hoir.extraction.threads import one_thread_each, worker_pool
from hoir.files import digest
from hoir.networks.runtime import Network
from hoir.options import Options
from hoir.recipe.parts import Parts
from hoir.recipe.settings import SCENE_CUES

_PEOPLE = "people"  # cached beside the cues: the most people that a sampled frame shows
_MAX_CLIPS_AT_ONCE = 8  # each costs memory; further cores share these clips' networks

Step = TypeVar("Step", Segment, "Job")
Task = TypeVar("Task")
Result = TypeVar("Result")
Wanted = tuple[Segment, list[str]]  # a window, and the names of some of its cues


@dataclass(frozen=True, eq=False)
class Clip:
    """A segment as the classifier sees it."""

    segment: Segment
    checksum: str  # of the whole source, so pieces of one recording share it
    windows: list[Cues]  # one, unless the segment is long
    people: int  # the most that were followed at once

    @property
    def cues(self) -> Cues:
        """Those of the middle window."""
        return self.windows[len(self.windows) // 2]


@dataclass(frozen=True)
class Unreadable:
    """A clip that was left out."""

    path: str
    message: str


@dataclass(frozen=True, eq=False)
class Job:
    """A readable window of a segment, and as much of its result as the cache holds."""

    segment: Segment
    window: Segment
    checksum: str = ""
    keys: dict[str, str] = field(default_factory=dict)
    done: Cues = field(default_factory=dict)

    @property
    def missing(self) -> list[str]:
        return [name for name in self.keys if name not in self.done]


class Extractor:
    """Each worker takes a clip from file to cues, so one decodes while another runs a network."""

    def __init__(self, parts: Parts, options: Options) -> None:
        self.parts, self.progress, self.cluster = parts, options.progress, options.cluster
        self.workers = min(parts.runtime.threads, _MAX_CLIPS_AT_ONCE)
        if options.device != "cpu":  # half of them decode while the others wait for their batch
            self.workers *= 2
        self.cache = CueCache() if options.cache else None
        self._identities = {name: parts.identity(name) for name in parts.cues}
        self._identities[_PEOPLE] = parts.identity(None)

    def measure(
        self, segments: Sequence[Segment]
    ) -> tuple[list[Segment], list[float], list[Unreadable]]:
        """The segments that open, and their lengths in seconds."""
        measured, unreadable = self.each(self._measure, segments, "Measuring clips")
        return [segment for segment, _ in measured], [s for _, s in measured], unreadable

    def plan(
        self,
        segments: Sequence[Segment],
        windows: Sequence[list[Segment]] | None = None,
        *,
        check: bool = True,
    ) -> tuple[list[Job], list[Unreadable]]:
        """Look each segment's windows up in the cache, and `check` that the others can be read."""
        # The copy tells a segment that is listed twice from one with two windows.
        wholes = zip(map(replace, segments), windows or [[s] for s in segments], strict=True)
        jobs = [Job(segment, window) for segment, own in wholes for window in own]
        return self.each(partial(self._plan, check), jobs, "Checking clips")

    def run(self, jobs: Sequence[Job]) -> tuple[list[Clip], list[Unreadable]]:
        """Do the video work. Each clip is cached as it ends, so an interrupted run resumes."""
        unfinished = sum(bool(job.missing) for job in jobs)
        work, networks = partial(cues_of, self.parts), self.parts.networks.values()
        with ThreadPoolExecutor(self.workers) as spare, one_thread_each():
            if unfinished < self.workers and not self.cluster:
                work = partial(work, each=spare.map)
            with self.placed(work, networks, unfinished) as placed:
                run = partial(self._extract, placed.call)
                pieces, unreadable = self.each(run, jobs, "Reading clips", placed.width)
        grouped = itertools.groupby(pieces, lambda piece: id(piece.segment))
        return [_together(list(group)) for _, group in grouped], unreadable

    def load(self, networks: Collection[Network], jobs: int) -> None:
        """Ready them for so many jobs. Given enough, one on each core beats all cores on each."""
        for network in self.progress(networks, "Loading networks", len(networks)):
            network.callers = self.workers if jobs >= self.workers else 1
            network.load()

    def placed(
        self, work: Callable[[Task], Result], networks: Collection[Network], tasks: int
    ) -> AbstractContextManager[Placed[Task, Result]]:
        """Work made ready for so many tasks: on the cluster if there is one, or else here."""
        if tasks and self.cluster:
            return on_cluster(self.cluster, work, networks)
        if tasks and networks:
            self.load(networks, tasks)
        return nullcontext(Placed(work, self.workers))

    def _extract(self, work: Callable[[Wanted], tuple[Cues, int]], job: Job) -> Clip:
        """Compute and cache what one job lacks."""
        cues = dict(job.done)
        if job.missing:
            new, people = work((self.shared(job.window), job.missing))
            cues = {_PEOPLE: Timed(np.zeros(1), np.full((1, 1), people))} | cues | new
            if self.cache:
                for name in job.missing:
                    self.cache.put(job.keys[name], cues[name])
        people = int(cues.pop(_PEOPLE).values.max())
        return Clip(job.segment, job.checksum, [cues], people)

    def shared(self, segment: Segment) -> Segment:
        """With a path that means the same to any worker."""
        return replace(segment, source=segment.source.absolute()) if self.cluster else segment

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"progress": None}  # the user's own function need not travel

    def _measure(self, segment: Segment) -> tuple[Segment, float]:
        source = Source(segment, self.parts.recipe)
        key = digest(source.checksum(), "duration")
        if (last := self.cache.get(key) if self.cache else None) is None:
            last = Timed(np.array([source.duration_s()]), np.zeros((1, 0)))
            if self.cache:
                self.cache.put(key, last)
        return segment, min(segment.end_s or np.inf, float(last.times_s[0])) - segment.start_s

    def _plan(self, check: bool, unplanned: Job) -> Job:
        source = Source(window := unplanned.window, self.parts.recipe)
        checksum = source.checksum()
        span = float(window.start_s), window.end_s and float(window.end_s)
        clip = checksum, source.side_checksums(), span, *(window.actor_place or ())
        keys = {name: digest(clip, name, identity) for name, identity in self._identities.items()}
        cached = {name: self.cache.get(key) for name, key in keys.items() if self.cache}
        done = {name: cue for name, cue in cached.items() if cue is not None}
        job = replace(unplanned, checksum=checksum, keys=keys, done=done)
        if check and job.missing:
            source.check()
        return job

    def each(
        self,
        work: Callable[[Step], Result],
        steps: Sequence[Step],
        description: str,
        width: int = 0,
    ) -> tuple[list[Result], list[Unreadable]]:
        """Share some work on segments or jobs among the workers."""

        def attempt(step: Step) -> Result | Unreadable:
            segment = step.segment if isinstance(step, Job) else step
            try:
                return work(step)
            except InputError as error:
                return Unreadable(str(segment.source), str(error))
            except OSError as error:
                return Unreadable(str(segment.source), f"{segment.source}: {error.strerror}")

        with worker_pool(width or self.workers) as pool:
            outcomes = list(self.progress(pool.map(attempt, steps), description, len(steps)))
        unreadable = [outcome for outcome in outcomes if isinstance(outcome, Unreadable)]
        return [outcome for outcome in outcomes if not isinstance(outcome, Unreadable)], unreadable


def cues_of(parts: Parts, wanted: Wanted, each: Each = map) -> tuple[Cues, int]:
    """The video work: some cues, and the most people in a frame if they had to be found."""
    (segment, names), people = wanted, 0
    frames = (source := Source(segment, parts.recipe)).frames()
    if SCENE_CUES.issuperset(names):
        window = Window(parts.cleaned(frames), None, each)
    else:
        window, tracks = parts.window(frames, source.recorded(frames), each, segment.actor_place)
        counts = sum((np.isin(window.times_s, track.times_s) for track in tracks), 0)
        people = int(np.max(counts))
    return describe({n: cue for n, cue in parts.cues.items() if n in names}, window), people


def _together(pieces: list[Clip]) -> Clip:
    windows = [cues for piece in pieces for cues in piece.windows]
    return replace(pieces[0], windows=windows, people=max(piece.people for piece in pieces))
