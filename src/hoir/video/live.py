"""Cameras and streams, which wait for nobody."""

import itertools
import math
import re
import threading
import time
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np

from hoir.errors import InputError, InputWarning, without_secrets
from hoir.files import PathLike
from hoir.video.file import Clock, View, decoded_frames, picture_stream
from hoir.video.frame import Frame, Picture, fit, resize

_STREAM = re.compile(r"(rtsps?|https?)://", re.IGNORECASE)
_CAMERA = re.compile(r"(?:camera:|/dev/video)(\d+)")
_OPTIONS = {
    "protocol_whitelist": "http,https,tls,tcp,udp,rtp,rtsp,rtsps,crypto",
    "analyzeduration": "500000",
    "fpsprobesize": "0",
}
_RTSP_OPTIONS = {"rtsp_transport": "tcp"}
_TIMEOUT_S = 5.0
_RETRY_S = 0.25, 5.0
_BACKLOG_S, _BACKLOG_FRAMES = 0.7, 64  # older frames are dropped
_UNTIMED = {"mjpeg", "mpjpeg", "h264", "hevc", "image2pipe", "jpeg_pipe"}


def is_live(source: PathLike) -> bool:
    return bool(_STREAM.match(str(source)) or _CAMERA.fullmatch(str(source)))


class LiveVideo:
    """Times are seconds from the first frame, and run on while the connection is down."""

    def __init__(self, address: str, max_side_px: int | None = None) -> None:
        self._address, self._max_side_px = address, max_side_px
        self.path = Path(without_secrets(address).split("://")[-1].rstrip("/"))
        self._backlog: deque[tuple[Frame, float]] = deque(
            maxlen=_BACKLOG_FRAMES
        )  # and when it came
        self._news = threading.Condition()
        self._stop = threading.Event()
        self._origin_s = math.nan
        self._latest_s = -math.inf
        self._is_finite = False

    @contextmanager
    def connections(self, duration_s: float | None = None) -> Iterator[Iterator[Iterator[Frame]]]:
        """The frames of each connection in turn. Only the first must succeed."""
        try:
            yield self._connections(duration_s or math.inf)
        finally:
            self._stop.set()

    def _connections(self, duration_s: float) -> Iterator[Iterator[Frame]]:
        wait_s = _RETRY_S[0]
        while not time.monotonic() - self._origin_s >= duration_s:
            before_s, faults = self._latest_s, list[str]()
            reader = threading.Thread(target=self._read, args=(duration_s, faults), daemon=True)
            reader.start()
            yield self._latest(faults)
            if math.isnan(self._origin_s):
                raise InputError(f"{self.path}: {faults[0]}")
            if self._is_finite or self._latest_s >= duration_s:
                return
            if self._latest_s > before_s:
                wait_s = _RETRY_S[0]
                message = f"{self.path}: lost at {self._latest_s:.1f} s; trying again"
                warnings.warn(message, InputWarning, stacklevel=1)
            time.sleep(wait_s)
            wait_s = min(2 * wait_s, _RETRY_S[1])

    def _latest(self, faults: list[str]) -> Iterator[Frame]:
        while True:
            with self._news:
                while not (self._backlog or faults):
                    self._news.wait(0.2)
                if not self._backlog:
                    return
                frame, came_s = self._backlog.popleft()
            if max(self._latest_s - frame.time_s, time.monotonic() - came_s) <= _BACKLOG_S:
                yield frame

    def _read(self, duration_s: float, faults: list[str]) -> None:
        """One connection, in a thread of its own. It ends by saying why."""
        cause, camera = "it sends no pictures", _CAMERA.fullmatch(self._address)
        try:
            offset_s = math.nan
            for frame in self._camera(int(camera[1])) if camera else self._stream():
                if math.isnan(self._origin_s):
                    self._origin_s = time.monotonic()
                now_s = time.monotonic() - self._origin_s
                if math.isnan(offset_s):
                    offset_s = max(round(now_s, 2), self._latest_s + 0.01) - frame.time_s
                time_s = max(frame.time_s + offset_s, self._latest_s + 1e-3)
                # A file on a web server comes faster than it plays.
                if self._stop.wait(min(time_s - now_s, 1) if self._is_finite else 0):
                    return
                with self._news:
                    self._latest_s = time_s
                    self._backlog.append((replace(frame, time_s=time_s), time.monotonic()))
                    self._news.notify()
                if time_s >= duration_s:
                    return
        except av.FFmpegError as error:  # its own message holds the address, password and all
            cause = f"cannot read it ({error.strerror})"
        except InputError as error:
            cause = str(error).removeprefix(f"{self.path}: ")
        finally:
            faults.append(cause)

    def _stream(self) -> Iterator[Frame]:
        options = _OPTIONS | (_RTSP_OPTIONS if self._address.lower().startswith("rtsp") else {})
        with av.open(self._address, container_options=options, timeout=_TIMEOUT_S) as container:
            stream = picture_stream(container, self.path)
            stream.codec_context.thread_type = "SLICE"  # threads over frames would hold some back
            self._is_finite = (container.size or 0) > 0 and bool(container.duration)
            decoded = decoded_frames(container, stream, self.path)
            if (first := next(decoded, None)) is None:
                return
            clock, view = Clock(first, stream), View.of(first, stream, self._max_side_px)
            is_timed = self._is_finite or container.format.name not in _UNTIMED
            for frame in itertools.chain([first], decoded):
                time_s = clock.tick(frame) if is_timed else time.monotonic()
                yield Frame(time_s, *view.size, partial(view.render, frame))

    def _camera(self, index: int) -> Iterator[Frame]:
        camera = cv2.VideoCapture(index)
        try:
            if not camera.isOpened():
                raise InputError("there is no such camera, or it is in use or not allowed")
            while (read := camera.read())[0]:
                size = fit(read[1].shape[1], read[1].shape[0], self._max_side_px)
                yield Frame(time.monotonic(), *size, partial(_from_camera, read[1], size))
        finally:
            camera.release()


def _from_camera(bgr: cv2.typing.MatLike, size: tuple[int, int]) -> Picture:
    return resize(np.asarray(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), np.uint8), *size)
