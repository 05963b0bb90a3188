"""A live stream and a cluster on this machine, for the benchmarks and the tests."""

import base64
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import BinaryIO, cast

import av
from distributed import LocalCluster

from hoir.draw.sheet import encode
from hoir.video import open_video


@dataclass
class Server:
    address: str = ""
    started_s: list[float] = field(default_factory=list)  # when each connection began to play


@contextmanager
def serving(files: Sequence[Path], login: str = "", *, as_jpeg: bool = False) -> Iterator[Server]:
    """Each connection gets the next file in real time, as MPEG-TS or JPEGs, and is then cut."""
    server, waiting = Server(), list(files)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            expected = f"Basic {base64.b64encode(login.encode()).decode()}"
            is_allowed = not login or self.headers["Authorization"] == expected
            self.send_response(401 if not is_allowed else 200 if waiting else 503)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            if as_jpeg:
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=next")
            self.end_headers()
            if is_allowed and waiting:
                server.started_s.append(time.monotonic())
                with suppress(OSError, av.FFmpegError):
                    send = _send_jpegs if as_jpeg else _send_packets
                    send(waiting.pop(0), cast(BinaryIO, self.wfile), server.started_s[-1])

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        server.address = f"http://{f'{login}@' * bool(login)}127.0.0.1:{http.server_port}/camera"
        threading.Thread(target=http.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            http.shutdown()


@contextmanager
def local_cluster() -> Iterator[str]:
    """The address of a scheduler with two worker processes."""
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster.scheduler_address


def _send_packets(file: Path, out: BinaryIO, started_s: float) -> None:
    with av.open(str(file)) as source, av.open(out, "w", "mpegts", {"flush_packets": "1"}) as sent:
        stream = sent.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.dts is not None and packet.time_base:
                time.sleep(
                    max(started_s + float(packet.dts * packet.time_base) - time.monotonic(), 0)
                )
                packet.stream = stream
                sent.mux(packet)


def _send_jpegs(file: Path, out: BinaryIO, started_s: float) -> None:
    for frame in open_video(file).frames():
        jpeg = encode(frame.picture, ".jpg")
        time.sleep(max(started_s + frame.time_s - time.monotonic(), 0))
        header = f"--next\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
        out.write(header.encode() + jpeg + b"\r\n")
