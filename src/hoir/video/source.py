"""Opening any source of frames, and taking evenly spaced frames from it."""

from collections.abc import Generator
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from hoir.errors import InputError
from hoir.files import PathLike
from hoir.video.depth import DepthFile, depth_file
from hoir.video.file import VideoFile
from hoir.video.frame import Frame
from hoir.video.images import ImageFolder
from hoir.video.seq import SeqFile, is_seq

_SEEK_OVER_S = 10.0  # for a shorter gap, decoding on is usually cheaper than seeking
_TIME_SLACK_S = 1e-4


class Video(Protocol):
    """A source of frames. Times are seconds from its first displayed frame."""

    @property
    def path(self) -> Path: ...

    def checksum(self) -> str:
        """Names the content, wherever it lies."""

    def last_time_s(self) -> float:
        """When the last frame starts."""

    def frames(self, start_s: float = 0.0) -> Generator[Frame]:
        """Stream the frames, beginning with one that is at or before `start_s`."""


def open_video(path: PathLike, max_side_px: int | None = None, *, as_stored: bool = False) -> Video:
    """Open a video, a .seq or depth file, or a folder of images. Large frames are shrunk."""
    path = Path(path)
    if path.is_dir():
        return ImageFolder(path, max_side_px)
    if not path.is_file():
        raise InputError(f"{path}: there is no such file")
    if not path.stat().st_size:
        raise InputError(f"{path}: the file is empty")
    if path == depth_file(path):
        return DepthFile(path, max_side_px)
    return SeqFile(path, max_side_px) if is_seq(path) else VideoFile(path, max_side_px, as_stored)


def sample_times(first_s: float, last_s: float, count: int, rate_hz: float) -> NDArray[np.float64]:
    """`rate_hz` times a second or, with no rate or if that is too many, `count` evenly spaced."""
    if rate_hz and (last_s - first_s) * rate_hz < count - 1:
        return np.arange(first_s, max(first_s, last_s) + _TIME_SLACK_S, 1 / rate_hz)
    return np.linspace(first_s, last_s, count)


def sample_frames(
    video: Video, count: int, start_s: float = 0.0, end_s: float | None = None, rate_hz: float = 0
) -> list[Frame]:
    """The frames nearest to the `sample_times` from `start_s` to before `end_s`.

    Each frame comes once, so a short clip gives fewer. Only these frames are converted.
    """
    frames = frames_within(video, start_s, start_s, end_s)
    before, after = next(frames), next(frames, None)
    last_s = video.last_time_s() if end_s is None else end_s
    times_s = sample_times(before.time_s, last_s, count, rate_hz)
    chosen: list[Frame] = []
    for time_s in times_s:
        if after and time_s - after.time_s > _SEEK_OVER_S:
            frames = frames_within(video, time_s, start_s, end_s)
            before, after = next(frames), next(frames, None)
        while after and after.time_s - time_s < time_s - before.time_s - _TIME_SLACK_S:
            before, after = after, next(frames, None)
        if not chosen or before.time_s > chosen[-1].time_s:
            chosen.append(Frame.of(before.picture, before.time_s))
    frames.close()
    ended_early = 1 < len(chosen) < len(times_s) == count and chosen[-1].time_s < times_s[-2]
    if ended_early and last_s > (found_end_s := chosen[-1].time_s + 2 * _TIME_SLACK_S):
        return sample_frames(video, count, start_s, found_end_s, rate_hz)
    return chosen


def frames_within(
    video: Video, seek_s: float, start_s: float, end_s: float | None
) -> Generator[Frame]:
    """The frames that start within the span, or else the one that is on show during it."""
    on_show, found = None, False
    for frame in video.frames(seek_s):
        if frame.time_s < start_s - _TIME_SLACK_S:
            on_show = frame
        elif end_s is None or frame.time_s < end_s - _TIME_SLACK_S:
            found = True
            yield frame
        else:
            if not found:
                yield on_show or frame
            return
    if not found:
        raise InputError(f"{video.path}: it ends before {start_s:g} s, where the clip should start")
