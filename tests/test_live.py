import json
import signal
import subprocess
import sys
import time

import cv2
import pytest
from layouts import staged

import hoir
from benchmarks.served import serving
from hoir.demo.scenes import RATE_HZ
from hoir.errors import without_secrets
from hoir.timeline.live import Announcer
from hoir.video import open_video
from hoir.video.frame import resize
from hoir.video.live import LiveVideo
from hoir.video.writer import write_video


def test_it_reconnects_at_a_new_size_and_ctrl_c_closes_the_open_event(model_file, model, tmp_path):
    write_video(first := tmp_path / "a.mp4", staged((1, None), (2, "drink"), (0.5, None)), RATE_HZ)
    batting = staged((1, None), *[(2, "swing_bat")] * 20)
    write_video(second := tmp_path / "b.mp4", (resize(p, 480, 360) for p in batting), RATE_HZ)
    model.timeline(first)  # converts the networks
    out, overlay = tmp_path / "e.csv", tmp_path / "o.mp4"
    with serving([first, second], "ann:hunter2") as server:
        arguments = model_file, server.address + "?token=hunter2", "-o", out, "--overlay", overlay
        command = [sys.executable, "-m", "hoir", "timeline", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            lines = []
            while not (lines and b"swing_bat" in lines[-1]) and process.poll() is None:
                lines.append(process.stdout.readline())
                if time.monotonic() - server.started_s[0] > 40:
                    break
            process.send_signal(signal.SIGINT)
            rest, errors = process.communicate(timeout=60)
    assert process.returncode == 0, errors
    said = [json.loads(line) for line in lines + rest.splitlines()]
    closed = [(line["label"], line["person"]) for line in said if line["state"] == "closed"]
    assert closed == [("drink", "1"), ("swing_bat", "1")]
    assert [row.split(",")[4] for row in out.read_text().splitlines()[1:]] == ["drink", "swing_bat"]
    assert open_video(overlay).last_time_s() > 4
    assert b"trying again" in errors
    with pytest.raises(hoir.InputError, match="name a new file"):
        model.timeline(server.address, out)
    assert b"hunter2" not in b"".join(
        [*lines, rest, errors, out.read_bytes(), overlay.read_bytes()]
    )


@pytest.mark.parametrize("as_jpeg", [False, True])
def test_a_slow_reader_skips_frames_and_stays_current(recording, as_jpeg):
    times_s = []
    with (
        serving([recording], as_jpeg=as_jpeg) as server,
        LiveVideo(server.address).connections(3) as connections,
    ):
        for frame in next(connections):
            assert frame.picture.shape == (240, 320, 3)
            times_s.append(frame.time_s)
            time.sleep(0.4)
    assert len(times_s) < 15
    assert times_s == sorted(times_s)
    assert 2.2 < times_s[-1] < 3.3


def test_a_refused_stream_is_named_without_its_password(cli, model_file, recording):
    with serving([recording], "ann:right") as server:
        address = server.address.replace("right", "wr@ng")
        for command in ("timeline", "predict"):
            outcome = cli(command, model_file, address)
            assert outcome.status == 1
            assert "127.0.0.1" in outcome.err
            assert "wr@ng" not in outcome.err
            assert "ng@" not in outcome.err


@pytest.mark.parametrize(
    "address",
    [
        "rtsp://ann:secret@cam.example:554/main",
        "rtsp://ann:se/cr@et#?@cam.example:554/main",
        "RTSP://ann:my secret@cam.example:554/main?password=secret",
        "http://cam.example:554/main/user=ann&password=secret&channel=1.sdp",
        "https://cam.example:554/main;pwd=secret",
    ],
)
def test_secrets_leave_addresses(address):
    assert LiveVideo(address).path.as_posix() == "cam.example:554/main"
    assert without_secrets(f"{address} failed").endswith("://cam.example:554/main failed")


def test_a_camera(model, monkeypatch):
    class Camera:
        def __init__(self, index):
            self.pictures = iter(staged((2, "swing_bat"), (5, None)) * (index == 0))
            self.isOpened, self.release = lambda: index == 0, lambda: None

        def read(self):
            time.sleep(1 / RATE_HZ)
            return True, next(self.pictures)[..., ::-1].copy()

    monkeypatch.setattr(cv2, "VideoCapture", Camera)
    (event,) = model.timeline("camera:0", duration_s=2.5)
    assert (event.label, str(event.source)) == ("swing_bat", "camera:0")
    with pytest.raises(hoir.InputError, match="camera:1: there is no such camera"):
        model.timeline("camera:1")


def test_every_open_event_is_closed_or_withdrawn():
    told = []
    announcer = Announcer(lambda event, state: told.append((state, event.label, event.end_s)))

    def event(label, start_s, end_s):
        return hoir.Segment("camera:0", label, start_s, end_s, "1")

    announcer.update([], [event("a", 0, 1)])
    announcer.update([], [event("a", 0, 2), event("b", 2, 3)])
    announcer.update([event("a", 0, 3)], [])
    assert told == [("open", "a", 1), ("open", "b", 3), ("withdrawn", "b", 3), ("closed", "a", 3)]
