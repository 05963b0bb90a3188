"""Computing the cues of many clips, several at a time."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from hoir.cues.sequence import Cues, Each, Timed, Window
from hoir.datasets import Segment
from hoir.errors import InputError
from hoir.extraction.cache import CueCache
from hoir.extraction.source import Source
from hoir.extraction.threads import one_thread_each
from hoir.files import cache_folder, digest
from hoir.options import Options
from hoir.recipe.parts import Parts
from hoir.recipe.settings import SCENE_CUES
from hoir.stopwatch import stage

_PEOPLE = "people"  # cached beside the cues: the most people that a sampled frame shows
_MAX_CLIPS_AT_ONCE = 8  # each costs memory; further cores share these clips' networks

Step = TypeVar("Step", Segment, "Job")
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Clip:
    """A segment as the classifier sees it."""

    segment: Segment
    checksum: str  # of the whole source, so pieces of one recording share it
    cues: Cues
    people: int  # the most that were followed at once


@dataclass(frozen=True)
class Unreadable:
    """A clip that was left out."""

    path: str
    message: str


@dataclass(frozen=True, eq=False)
class Job:
    """A readable segment, and as much of its result as the cache holds."""

    segment: Segment
    checksum: str
    keys: dict[str, str]
    done: Cues

    @property
    def missing(self) -> list[str]:
        return [name for name in self.keys if name not in self.done]


class Extractor:
    """Each worker takes a clip from file to cues, so one decodes while another runs a network."""

    def __init__(self, parts: Parts, options: Options) -> None:
        self.parts, self.progress = parts, options.progress
        self.workers = min(parts.runtime.threads, _MAX_CLIPS_AT_ONCE)
        self.cache = CueCache(cache_folder() / "cues") if options.cache else None
        self._identities = {name: parts.identity(name) for name in parts.cues}
        self._identities[_PEOPLE] = parts.identity(None)

    def plan(self, segments: Sequence[Segment]) -> tuple[list[Job], list[Unreadable]]:
        """Check quickly that each segment can be read, and look it up in the cache."""
        return self.each(self._plan, segments, "Checking clips")

    def run(self, jobs: Sequence[Job]) -> tuple[list[Clip], list[Unreadable]]:
        """Do the video work. Each clip is cached as it ends, so an interrupted run resumes."""
        unfinished = sum(bool(job.missing) for job in jobs)
        # A clip on each core beats all cores on each clip, given enough clips.
        is_crowded = unfinished >= self.workers
        if unfinished:
            networks = self.parts.networks.values()
            for network in networks:
                network.callers = self.workers if is_crowded else 1
            for network in self.progress(networks, "Loading networks", len(networks)):
                network.load()
        with ThreadPoolExecutor(self.workers) as spare, one_thread_each():
            run = partial(self.extract, each=map if is_crowded else spare.map)
            return self.each(run, jobs, "Reading clips")

    def extract(self, job: Job, each: Each = map) -> Clip:
        """Compute and cache what one job lacks."""
        cues, parts = dict(job.done), self.parts
        if job.missing:
            source = Source(job.segment, parts.recipe)
            frames = source.frames()
            if SCENE_CUES.issuperset(job.missing):
                window = Window(parts.cleaned(frames), None, each)
            else:
                window, tracks = parts.window(frames, source.recorded(frames), each)
                counts = sum((np.isin(window.times_s, track.times_s) for track in tracks), 0)
                cues[_PEOPLE] = Timed(np.zeros(1), np.full((1, 1), np.max(counts)))
            for name in (name for name in parts.cues if name in job.missing):
                with stage(name):
                    cues[name] = parts.cues[name](window)
            if self.cache:
                for name in job.missing:
                    self.cache.put(job.keys[name], cues[name])
        people = int(cues.pop(_PEOPLE).values.max())
        return Clip(job.segment, job.checksum, cues, people)

    def _plan(self, segment: Segment) -> Job:
        source = Source(segment, self.parts.recipe)
        checksum = source.checksum()
        span = float(segment.start_s), segment.end_s and float(segment.end_s)
        clip = checksum, source.side_checksums(), span
        keys = {name: digest(clip, name, identity) for name, identity in self._identities.items()}
        cached = {name: self.cache.get(key) for name, key in keys.items() if self.cache}
        job = Job(segment, checksum, keys, {n: cue for n, cue in cached.items() if cue is not None})
        if job.missing:
            source.check()
        return job

    def each(
        self, work: Callable[[Step], Result], steps: Sequence[Step], description: str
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

        pool = ThreadPoolExecutor(self.workers)
        try:
            outcomes = list(self.progress(pool.map(attempt, steps), description, len(steps)))
        finally:
            pool.shutdown(cancel_futures=True)
        unreadable = [outcome for outcome in outcomes if isinstance(outcome, Unreadable)]
        return [outcome for outcome in outcomes if not isinstance(outcome, Unreadable)], unreadable
