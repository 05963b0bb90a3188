"""Video files, decoded with PyAV."""

import itertools
import re
import warnings
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from av.video.stream import VideoStream

from hoir.errors import InputError, InputWarning
from hoir.files import checksum, stamp
from hoir.video.frame import MAX_PIXELS, Frame, Picture, check_size, fit, resize
from hoir.video.hdr import tone_mapped

# FFmpeg also opens these: lists of other files or addresses, and text drawn as a terminal.
_NOT_VIDEO = {"hls", "dash", "concat", "imf", "sdp", "tty"}
_UNSTATED_RATE_HZ = 25
_CUT_OFF = 0.97  # of the stated length
_THREADED_PIXELS = 1280 * 720  # below this, decoding is too quick to be worth threads


@dataclass(frozen=True)
class VideoFile:
    """A video file. Times are seconds from its first displayed frame."""

    path: Path
    max_side_px: int | None = None
    as_stored: bool = False  # with HDR and interlacing left in the pictures

    def checksum(self) -> str:
        return checksum(self.path)

    def last_time_s(self) -> float:
        """When the last frame starts. It reads the packets: no header is trusted."""
        return _remembered_last_time_s(self.path, stamp(self.path))

    def packet_times_s(self) -> list[float]:
        """The frames' times as the file states them, in order and from 0."""
        with self.opened() as (container, stream):
            packets = (p for p in container.demux(stream) if p.size and not p.is_discard)
            lasting = {p.pts: p.duration or 0 for p in packets if p.pts is not None}
            tick, per_s = stream.time_base.numerator, stream.time_base.denominator
            if ticks := sorted(lasting):
                found_s = (ticks[-1] + lasting[ticks[-1]] - ticks[0]) * tick / per_s
                if found_s < _CUT_OFF * (stated_s := _stated_length_s(stream)) - 0.2:
                    message = (
                        f"{self.path}: cut off after {found_s:.1f} of {stated_s:.1f} s; using those"
                    )
                    warnings.warn(message, InputWarning, stacklevel=1)
            return [(own - ticks[0]) * tick / per_s for own in ticks]

    def frames(self, start_s: float = 0.0) -> Generator[Frame]:
        """Stream the frames, beginning with one that is at or before `start_s`."""
        # A container without an index can land late or between key frames: then step back.
        for seek_s in (start_s, start_s - 2, start_s - 20, 0):
            with self.opened() as (container, stream):
                decoded = decoded_frames(container, stream, self.path)
                if (first := next(decoded, None)) is None:
                    raise InputError(f"{self.path}: none of its pictures can be decoded")
                clock = Clock(first, stream)
                landed: av.VideoFrame | None = first
                if seek_s > 0 and clock.can_seek and stream.time_base:
                    container.seek(int((clock.origin_s + seek_s) / stream.time_base), stream=stream)
                    decoded = decoded_frames(container, stream, self.path)
                    landed = next(decoded, None)
                    if not (landed and landed.key_frame and clock.stated_s(landed) <= start_s):
                        continue
                view = View.of(first, stream, self.max_side_px)
                for frame in itertools.chain([landed] if landed else [], decoded):
                    yield Frame(
                        clock.tick(frame), *view.size, partial(view.render, frame, self.as_stored)
                    )
                return

    @contextmanager
    def opened(self) -> Iterator[tuple[InputContainer, VideoStream]]:
        try:
            with av.open(
                self.path,  # as text, it could be taken for an address or a pattern
                container_options={"protocol_whitelist": "file"},
                options={"max_pixels": str(MAX_PIXELS)},
            ) as container:
                if container.format.name in _NOT_VIDEO:
                    raise InputError(f"{self.path}: it is text or a playlist, not a video")
                stream = picture_stream(container, self.path)
                codec = stream.codec_context
                check_size(codec.width, codec.height, self.path)
                codec.options = {"max_pixels": str(MAX_PIXELS)}
                if codec.width * codec.height > _THREADED_PIXELS:
                    codec.thread_type = "AUTO"
                else:
                    codec.thread_count = 1
                yield container, stream
        except av.FFmpegError as error:
            cause = "it is not a video, or it is damaged or cut off"
            if isinstance(error, OSError):
                cause = str(error.strerror)
            raise InputError(f"{self.path}: {cause}") from error


@lru_cache(maxsize=2**16)
def _remembered_last_time_s(path: Path, _stamp: object) -> float:
    video = VideoFile(path)
    return max(video.packet_times_s(), default=0) or max(f.time_s for f in video.frames())


def _stated_length_s(stream: VideoStream) -> float:
    """What the header claims of this stream; the container's length may be that of its sound."""
    if stream.container.format.name == "avi":  # FFmpeg scales its duration by the file's size
        return float(stream.frames * (stream.time_base or 0))
    if stream.duration:
        return float(stream.duration * (stream.time_base or 0))
    clock = re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", ""))
    start_s = float((stream.start_time or 0) * (stream.time_base or 0))
    return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]) - start_s if clock else 0


def picture_stream(container: InputContainer, path: Path) -> VideoStream:
    stream = container.streams.best("video")
    if not isinstance(stream, VideoStream) or stream.disposition & Disposition.attached_pic:
        raise InputError(f"{path}: it has no pictures, only sound or data")
    if stream.codec_context is None:
        raise InputError(f"{path}: its pictures are in a codec that FFmpeg does not know")
    return stream


def decoded_frames(
    container: InputContainer, stream: VideoStream, path: Path
) -> Iterator[av.VideoFrame]:
    """Go on past damaged packets, as players do, and say that there were some."""
    good, damaged = 0, False
    for packet in container.demux(stream):
        try:
            frames = stream.decode(packet)
        except av.InvalidDataError:
            frames, packet.is_corrupt = [], True
        if packet.is_corrupt and good and not damaged:
            damaged = True
            message = f"{path}: damaged or cut off after {good} frames; using what decodes"
            warnings.warn(message, InputWarning, stacklevel=1)
        good += len(frames)
        yield from frames


class Clock:
    """Times of decoded frames: the file's own where they advance, else one frame period on."""

    def __init__(self, first: av.VideoFrame, stream: VideoStream) -> None:
        # AVI stores no presentation times, and FFmpeg's guesses follow the decoding order.
        self.by_decoding = stream.container.format.name == "avi"
        self.origin_s = 0.0
        self.origin_s = self.stated_s(first)
        self.can_seek = not np.isnan(self.origin_s) and (
            Flags.no_timestamps not in Flags(stream.container.format.flags)
        )
        # Of a bare H.264 stream, FFmpeg guesses the rate of its fields.
        own_rate_hz = stream.codec_context.framerate if np.isnan(self.origin_s) else None
        self.period_s = 1 / float(own_rate_hz or stream.guessed_rate or _UNSTATED_RATE_HZ)
        self.now_s = -self.period_s

    def stated_s(self, frame: av.VideoFrame) -> float:
        ticks = frame.dts if self.by_decoding else frame.pts
        if ticks is None or frame.time_base is None:
            return np.nan
        return float(ticks * frame.time_base) - self.origin_s

    def tick(self, frame: av.VideoFrame) -> float:
        stated_s = self.stated_s(frame)
        self.now_s = stated_s if stated_s > self.now_s else self.now_s + self.period_s
        return self.now_s


@dataclass(frozen=True)
class View:
    """How a stream's pictures are displayed: stretched to square pixels, turned and mirrored."""

    width: int
    height: int
    transposed: bool
    steps: tuple[int, int]  # -1 reverses the stored rows, or columns

    @classmethod
    def of(cls, first: av.VideoFrame, stream: VideoStream, max_side_px: int | None) -> "View":
        a, b, c, d = 1, 0, 0, 1
        if matrix := first.side_data.get("DISPLAYMATRIX"):
            a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        transposed = abs(b) > abs(a)
        down, across = (c, b) if transposed else (d, a)
        width = first.width * float(stream.sample_aspect_ratio or 1)
        steps = -1 if down < 0 else 1, -1 if across < 0 else 1
        return cls(*fit(width, first.height, max_side_px), transposed, steps)

    @property
    def size(self) -> tuple[int, int]:
        return (self.height, self.width) if self.transposed else (self.width, self.height)

    def render(self, frame: av.VideoFrame, as_stored: bool = False) -> Picture:
        """Of an interlaced frame only one field is taken, as the two show different times."""
        is_interlaced = frame.interlaced_frame and not as_stored
        rows = frame.height if is_interlaced else self.height
        picture = np.asarray(
            frame.reformat(self.width, rows, "rgb24", threads=1).to_ndarray(), "u1"
        )
        if is_interlaced:
            picture = resize(picture[::2], self.width, self.height)
        if not as_stored:
            picture = tone_mapped(picture, frame.color_trc)
        picture = picture[:: self.steps[0], :: self.steps[1]]
        return np.ascontiguousarray(
            picture.swapaxes(0, 1) if self.transposed else picture, np.uint8
        )
