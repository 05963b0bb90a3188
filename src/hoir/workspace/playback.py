"""Video as a browser plays it, with hoir's own times."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2

from hoir.files import digest, stamp
from hoir.options import Progress
from hoir.video import open_video, sample_frames
from hoir.video.browser import frame_times_s, is_playable
from hoir.video.writer import video_writer
from hoir.workspace.project import Project

_COPY_PX, _THUMBNAIL_PX = 1280, 320
_KEY_FRAMES = 30  # apart in a copy, so that stepping back is quick


@dataclass(frozen=True)
class Playback:
    file: Path
    times_s: list[float]  # when each frame starts

    @property
    def duration_s(self) -> float:
        """The last frame lasts too."""
        return self.times_s[-1] * len(self.times_s) / max(len(self.times_s) - 1, 1) or 0.04


def playback(project: Project, video: Path, *, as_copy: bool = False) -> Playback | None:
    """The video itself if browsers show it as hoir sees it, or else its copy if that is made."""
    open_video(video)
    if (copy := _copy_file(project, video)).exists():
        return _playback(copy, stamp(copy))
    return None if as_copy or not is_playable(video) else _playback(video, stamp(video))


def make_copy(project: Project, video: Path, progress: Progress) -> None:
    """Upright H.264 with square pixels and no sound."""
    source = open_video(video, _COPY_PX)
    frames, length_s = source.frames(), int(source.last_time_s()) + 1
    options = {"preset": "ultrafast", "crf": "23", "g": str(_KEY_FRAMES)}
    with video_writer(_copy_file(project, video), options=options) as add:
        seconds, done_s = iter(progress(range(length_s), "Making a copy to play", length_s)), -1
        for frame in frames:
            add(frame.picture, frame.time_s)
            while done_s < int(frame.time_s):
                done_s = next(seconds, int(frame.time_s))


def thumbnail(video: Path, start_s: float, end_s: float | None) -> bytes:
    """A JPEG of the middle of a stretch."""
    source = open_video(video, _THUMBNAIL_PX)
    middle_s = start_s + min(((end_s or _usual_end_s(video)) - start_s) / 2, 5)
    (frame,) = sample_frames(source, 1, max(middle_s, 0), max(middle_s, 0) + 1e-3)
    return cv2.imencode(".jpg", frame.picture[..., ::-1])[1].tobytes()


def _usual_end_s(video: Path) -> float:
    """Finding the true end of a large file would mean reading all of it."""
    return 0 if video.stat().st_size > 10**8 else open_video(video).last_time_s()


@lru_cache(maxsize=16)
def _playback(file: Path, _stamp: object) -> Playback:
    return Playback(file, frame_times_s(file))


def _copy_file(project: Project, video: Path) -> Path:
    return project.folder / "copies" / f"{digest(project.id_of(video), stamp(video))}.mp4"
