"""Speed, memory and delay of timelines, with a model of `florence`."""

import itertools
import tempfile
import time
import uuid
from pathlib import Path

import av
import cv2
import numpy as np

import hoir
from benchmarks.commands import cost_of
from benchmarks.common import print_header, print_row, table_of
from benchmarks.served import local_cluster, serving
from hoir.video import Picture, open_video
from hoir.video.file import VideoFile
from hoir.video.frame import resize
from hoir.video.writer import video_writer, write_video

RATE_HZ, SIZE = 30, (1280, 720)
MOVING = ("subject1_10.mp4", "subject1_16.mp4", "subject3_07.mp4")  # the 720p ones at 30 a second


def measure(data: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = hoir.train(table_of(data, "florence"), model_file := folder / "model.hoir")
        frames = (frame for clip in MOVING for frame in open_video(data / "home" / clip).frames())
        write_video(person := folder / "person.mp4", (frame.picture for frame in frames), RATE_HZ)
        write_empty_room(data, room := folder / "room.mp4")
        model.timeline(person)  # converts the networks
        numbers = itertools.count()

        def run(title: str, length_s: float, *options: str | Path) -> None:
            events = folder / f"{next(numbers)}.csv"
            seconds, peak_bytes = cost_of(["timeline", model_file, file, "-o", events, *options])
            figures = f"{length_s / seconds:.1f}", f"{peak_bytes / 1e9:.2f}"
            print_row(title, *figures, len(hoir.read_data(events)))

        file = folder / "looped.mp4"
        print_header("720p recording", "times real time", "peak memory, GB", "events")
        run("one moving person, 1 min", length_s := loop(person, file, 60), "--no-cache")
        run("the same, with `--overlay`", length_s, "--no-cache", "--overlay", folder / "o.mp4")
        run("one moving person, 6 min", length_s := loop(person, file, 360), "--no-cache")
        with local_cluster() as address:
            run("the same, on a cluster of two processes", length_s, "--cluster", address)
        run("one moving person, 60 min", length_s := loop(person, file, 3600))
        run("the same, again from the cache", length_s)
        run("an empty room, 10 min", loop(room, file, 600), "--no-cache")
        print()
        _print_delays(data, model, folder)


def loop(clip: Path, file: Path, least_s: float) -> float:
    """Repeat a clip's packets, and return the new length in seconds."""
    with av.open(str(file), "w") as looped:
        looped.metadata["comment"] = uuid.uuid4().hex  # so that no earlier run's cache knows it
        stream, length_s = None, 0.0
        *_, before_s, last_s = VideoFile(clip).packet_times_s()
        period_s = 2 * last_s - before_s
        while length_s < least_s:
            with av.open(str(clip)) as once:
                stream = stream or looped.add_stream_from_template(once.streams.video[0])
                for packet in once.demux(video=0):
                    if packet.pts is not None and packet.dts is not None and packet.time_base:
                        shift = round(length_s / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = stream
                        looped.mux(packet)
            length_s += period_s
    return length_s


def write_empty_room(data: Path, file: Path) -> None:
    """A minute of a real room, with sensor noise, drifting light, a lamp and a passing shadow.

    The room, in which clothes hang, is made of the empty halves of two pictures of it.
    """
    left, right = (
        next(open_video(data / "home" / name).frames()).picture
        for name in ("subject3_18.mp4", "subject3_20.mp4")
    )
    room = resize(np.hstack([left[:, :360], right[:, 360:]]), *SIZE)
    random = np.random.default_rng(0)
    noises = random.normal(0, 5, (7, *room.shape)).astype(np.float32)
    across = np.linspace(0, 1, SIZE[0], dtype=np.float32)[:, None]
    with video_writer(file) as add:
        for time_s in np.arange(60 * RATE_HZ) / RATE_HZ:
            light = (0.75 + 0.25 * np.sin(time_s / 4.8)) * (0.55 if 25 < time_s < 40 else 1)
            shadow = 1 - 0.3 * np.exp(-(((across - time_s / 60) / 0.15) ** 2))
            lit = room * np.float32(light * shadow) + noises[random.integers(len(noises))]
            add(np.asarray(cv2.convertScaleAbs(lit.clip(0)), np.uint8), time_s)


def _print_delays(data: Path, model: hoir.Recognizer, folder: Path) -> None:
    """From sending the last frame of an event's window to being told of the event."""
    clips = hoir.read_data(table_of(data, "florence"))[::5]
    frames = itertools.chain.from_iterable(open_video(clip.source).frames() for clip in clips)
    pictures: list[Picture] = [resize(frame.picture, 960, 720) for frame in frames]
    write_video(file := folder / "live.mp4", pictures, 20)
    delays_s = []

    def note(event: hoir.Segment, state: str) -> None:
        if state == "open":
            delays_s.append(time.monotonic() - server.started_s[0] - (event.end_s or 0))

    with serving([file]) as server:
        model.timeline(server.address, duration_s=len(pictures) / 20 - 1, on_event=note)
    print_header("live, 960x720", "events", "median delay, s", "longest, s")
    print_row(
        "MPEG-TS over HTTP", len(delays_s), f"{np.median(delays_s):.2f}", f"{max(delays_s):.2f}"
    )
