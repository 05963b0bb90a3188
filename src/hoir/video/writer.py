"""Writing pictures as an MP4 file."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from hoir.files import replacing
from hoir.video.frame import Picture, resize

_TICKS_PER_S = 90_000


@contextmanager
def video_writer(
    path: Path, rate_hz: int = 30, comment: str = "", options: Mapping[str, str] | None = None
) -> Iterator[Callable[[Picture, float], None]]:
    """A function that adds a picture at a time. It writes H.264, which browsers play.

    Every picture takes the size of the first, made even.
    """
    with (
        replacing(path) as partial,
        av.open(partial, "w", "mp4", {"movflags": "faststart"}) as container,
    ):
        container.metadata["comment"] = comment
        options = {"crf": "20", "preset": "veryfast", "threads": "1", **(options or {})}
        stream = container.add_stream("h264", rate_hz, options)
        codec = stream.codec_context
        codec.time_base = tick = Fraction(1, _TICKS_PER_S)
        last = -1

        def add(picture: Picture, time_s: float) -> None:
            nonlocal last
            if last < 0:
                codec.height, codec.width = (max(side // 2 * 2, 2) for side in picture.shape[:2])
            if picture.shape[:2] != (codec.height, codec.width):
                picture = resize(picture, codec.width, codec.height)
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.time_base = tick
            frame.pts = last = max(round(time_s * _TICKS_PER_S), last + 1)
            container.mux(stream.encode(frame))

        yield add
        if last < 0:  # a video needs a picture
            add(np.zeros((16, 16, 3), np.uint8), 0)
        container.mux(stream.encode())


def write_video(path: Path, pictures: Iterable[Picture], rate_hz: int) -> None:
    with video_writer(path, rate_hz, options={"preset": "medium"}) as add:
        for index, picture in enumerate(pictures):
            add(picture, index / rate_hz)
