"""Computing the cues of many clips, several at a time."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from hoir.cues.sequence import Cues, Timed
from hoir.datasets import Segment
from hoir.errors import InputError
from hoir.extraction.cache import CueCache
from hoir.files import cache_folder, digest
from hoir.options import Options
from hoir.recipe.parts import Parts
from hoir.video import open_video, sample_frames

_PEOPLE = "people"  # cached beside the cues: how many people each sampled frame shows
_MAX_CLIPS_AT_ONCE = 8  # each costs memory; further cores share these clips' networks

Step = TypeVar("Step")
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

    def plan(self, segments: Sequence[Segment]) -> tuple[list[Job], list[Unreadable]]:
        """Check quickly that each segment can be read, and look it up in the cache."""
        return self._map(self._plan, segments, segments, "Checking clips")

    def run(self, jobs: Sequence[Job]) -> tuple[list[Clip], list[Unreadable]]:
        """Do the video work. Each clip is cached as it ends, so an interrupted run resumes."""
        if unfinished := sum(bool(job.missing) for job in jobs):
            networks = self.parts.networks.values()
            for network in networks:
                # A clip on each core beats all cores on each clip, given enough clips.
                network.callers = self.workers if unfinished >= self.workers else 1
            for network in self.progress(networks, "Loading networks", len(networks)):
                network.load()
        return self._map(self._run, jobs, [job.segment for job in jobs], "Reading clips")

    def _plan(self, segment: Segment) -> Job:
        video = open_video(segment.source, self.parts.recipe.video.max_side_px)
        checksum = video.checksum()
        span = float(segment.start_s), segment.end_s and float(segment.end_s)
        window = checksum, span, self.parts.people_identity, self.parts.runtime.arithmetic
        identities = {_PEOPLE: None, **{n: cue.identity for n, cue in self.parts.cues.items()}}
        keys = {name: digest(window, name, identity) for name, identity in identities.items()}
        cached = {name: self.cache.get(key) for name, key in keys.items() if self.cache}
        job = Job(segment, checksum, keys, {n: cue for n, cue in cached.items() if cue is not None})
        if job.missing:  # a video that starts can be read on, but any one image may be broken
            count = self.parts.recipe.video.frames if segment.source.is_dir() else 1
            sample_frames(video, count, segment.start_s, segment.end_s)
        return job

    def _run(self, job: Job) -> Clip:
        cues, segment, settings = dict(job.done), job.segment, self.parts.recipe.video
        if job.missing:
            video = open_video(segment.source, settings.max_side_px)
            frames = sample_frames(video, settings.frames, segment.start_s, segment.end_s)
            window, tracks = self.parts.window(frames)
            times_s = np.array([frame.time_s for frame in frames])
            counts = [[sum(time_s in track.times_s for track in tracks)] for time_s in times_s]
            cues[_PEOPLE] = Timed(times_s, np.array(counts, np.float32))
            cues |= {n: cue(window) for n, cue in self.parts.cues.items() if n in job.missing}
            if self.cache:
                for name in job.missing:
                    self.cache.put(job.keys[name], cues[name])
        people = int(cues.pop(_PEOPLE).values.max())
        return Clip(segment, job.checksum, cues, people)

    def _map(
        self,
        work: Callable[[Step], Result],
        steps: Sequence[Step],
        segments: Sequence[Segment],
        description: str,
    ) -> tuple[list[Result], list[Unreadable]]:
        def attempt(step: Step, segment: Segment) -> Result | Unreadable:
            try:
                return work(step)
            except InputError as error:
                return Unreadable(str(segment.source), str(error))
            except OSError as error:
                return Unreadable(str(segment.source), f"{segment.source}: {error.strerror}")

        pool = ThreadPoolExecutor(self.workers)
        try:
            outcomes = list(
                self.progress(pool.map(attempt, steps, segments), description, len(steps))
            )
        finally:
            pool.shutdown(cancel_futures=True)
        unreadable = [outcome for outcome in outcomes if isinstance(outcome, Unreadable)]
        return [outcome for outcome in outcomes if not isinstance(outcome, Unreadable)], unreadable
