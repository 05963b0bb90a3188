"""Opening any source of frames, and taking evenly spaced frames from it."""

from collections.abc import Generator
from pathlib import Path
from typing import Protocol

import numpy as np

from hoir.errors import InputError
from hoir.files import PathLike
from hoir.video.file import VideoFile
from hoir.video.frame import Frame
from hoir.video.images import ImageFolder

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


def open_video(path: PathLike, max_side_px: int | None = None) -> Video:
    """Open a video file or a folder of images. Larger frames shrink to `max_side_px`."""
    path = Path(path)
    if path.is_dir():
        return ImageFolder(path, max_side_px)
    if not path.is_file():
        raise InputError(f"{path}: there is no such file")
    if not path.stat().st_size:
        raise InputError(f"{path}: the file is empty")
    return VideoFile(path, max_side_px)


def sample_frames(
    video: Video, count: int, start_s: float = 0.0, end_s: float | None = None
) -> list[Frame]:
    """The frames nearest to `count` evenly spaced times from `start_s` to before `end_s`.

    Each frame comes once, so a short clip gives fewer. Only these frames are converted.
    """
    frames = _frames_within(video, start_s, start_s, end_s)
    before, after = next(frames), next(frames, None)
    times_s = np.linspace(before.time_s, video.last_time_s() if end_s is None else end_s, count)
    chosen: list[Frame] = []
    for time_s in times_s:
        if after and time_s - after.time_s > _SEEK_OVER_S:
            frames = _frames_within(video, time_s, start_s, end_s)
            before, after = next(frames), next(frames, None)
        while after and after.time_s - time_s < time_s - before.time_s - _TIME_SLACK_S:
            before, after = after, next(frames, None)
        if not chosen or before.time_s > chosen[-1].time_s:
            chosen.append(Frame.of(before.picture, before.time_s))
    frames.close()
    if 1 < len(chosen) < count and chosen[-1].time_s < times_s[-2]:  # the video ended first
        return sample_frames(video, count, start_s, chosen[-1].time_s + 2 * _TIME_SLACK_S)
    return chosen


def _frames_within(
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
