"""Whatever goes wrong around a run, it gives the right result or a message, and harms nothing."""

import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import time
import zlib

import numpy as np
import pytest
from layouts import write_joints_table, write_seq

import hoir
from hoir.cache import cache_sizes, entry_file, read_entry, write_entry
from hoir.demo.scenes import draw_scene
from hoir.video import open_video

resource = pytest.importorskip("resource")

KILLS = 10  # of each of the two commands

# Kills the process at the given one of its steps that open or rename a file below a folder.
_KILLER = """
import itertools, os, sys
from hoir.cli import main
steps, (folder, last, *arguments) = itertools.count(1), sys.argv[1:]
def count(event, details):
    if event in ("open", "os.rename") and ".part" in str(details[0]) and folder in str(details[0]):
        if next(steps) == int(last):
            os.kill(os.getpid(), 9)
sys.addaudithook(count)
main(arguments)
"""


def start(*arguments, cache=None, limits=(), environment=None, program=("-m", "hoir")):
    def limit():
        for kind, most in limits:
            resource.setrlimit(kind, (most, most))

    return subprocess.Popen(
        [sys.executable, *program, *map(str, arguments)],
        env=os.environ | ({"HOIR_CACHE": str(cache)} if cache else {}) | (environment or {}),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=limit,
    )


def finish(process):
    errors = process.communicate(timeout=300)[1]
    assert "Traceback" not in errors, errors
    return process.returncode, errors


@pytest.fixture(scope="module")
def joints(tmp_path_factory):
    """A table of joints, its model, four minutes of joints, and their events. They run quickly."""
    folder, rows = tmp_path_factory.mktemp("joints"), ["path,label"]
    scenes = {
        (action, subject): draw_scene(action, subject, frames=24).joints
        for action in ("drink", "swing_bat")
        for subject in range(3)
    }
    for (action, subject), own in scenes.items():
        rows.append(
            f"{write_joints_table(folder / f'{action}{subject}.mp4', own, 12).name},{action}"
        )
    (table := folder / "labels.csv").write_text("\n".join(rows))
    order = [own for _, own in sorted(scenes.items(), key=lambda item: item[0][1])]
    day = write_joints_table(folder / "day.mp4", np.concatenate(order * 20), 12)
    with pytest.warns(hoir.InputWarning):
        events = hoir.train(table, model := folder / "model.hoir").timeline(day, folder / "e.csv")
    assert len(events) > 20
    return table, model, day, (folder / "e.csv").read_bytes()


def same_model(first, second):
    return hoir.load(first).identity() == hoir.load(second).identity()


def test_killed_runs_harm_nothing_and_running_again_finishes(joints, model_file, tmp_path):
    """Each run dies at a seeded step of its writing, with what the earlier ones left behind."""
    table, model, day, events = joints
    random, cache, earlier = (
        np.random.default_rng(0),
        tmp_path / "cache",
        events[: events.index(b"\n")],
    )
    shutil.copy(model_file, new_model := tmp_path / "model.hoir")
    (new_events := tmp_path / "events.csv").write_bytes(earlier)
    runs = (
        (("train", table, "-o", new_model), 7),
        (("timeline", model, day, "-o", new_events), 3),
    )
    before = new_model.read_bytes(), earlier
    for steps in zip(*(random.integers(1, most + 1, KILLS) for _, most in runs), strict=True):
        killed = [
            start(tmp_path, step, *arguments, cache=cache / arguments[0], program=("-c", _KILLER))
            for step, (arguments, _) in zip(steps, runs, strict=True)
        ]
        assert [finish(process)[0] for process in killed] == [-9, -9]
        assert (new_model.read_bytes(), new_events.read_bytes()) == before
    for arguments, _ in runs:
        assert finish(start(*arguments, cache=cache / arguments[0]))[0] == 0
    assert same_model(new_model, model)
    assert new_events.read_bytes() == events


def test_a_full_disk_is_named_and_the_earlier_files_stay(joints, model_file, tmp_path):
    table, model, day, events = joints
    shutil.copy(model_file, old_model := tmp_path / "model.hoir")
    (old_events := tmp_path / "events.csv").write_bytes(events)
    for arguments in (
        ("train", table, "-o", old_model),
        ("timeline", model, day, "-o", old_events),
    ):
        full = start(*arguments, cache=tmp_path / "cache", limits=[(resource.RLIMIT_FSIZE, 500)])
        status, errors = finish(full)
        assert (status, f"Error: {arguments[-1]}" in errors) == (1, True)
    assert (old_model.read_bytes(), old_events.read_bytes()) == (model_file.read_bytes(), events)
    assert not list(tmp_path.rglob("*.part"))


def test_a_cache_that_cannot_be_written_is_done_without(joints, tmp_path):
    table, model, _, _ = joints
    (blocked := tmp_path / "file").touch()
    status, errors = finish(start("train", table, "-o", tmp_path / "m", cache=blocked / "cache"))
    assert (status, errors.count("cannot write to the cache")) == (0, 1)
    assert same_model(tmp_path / "m", model)


def test_two_commands_share_a_cache_whose_entries_are_then_damaged(joints, tmp_path):
    _, model, day, events = joints
    cache, random = tmp_path / "cache", np.random.default_rng(0)
    for names in ("ab", "c"):
        runs = [
            start("timeline", model, day, "-o", tmp_path / f"{n}.csv", cache=cache) for n in names
        ]
        assert [finish(run)[0] for run in runs] == [0] * len(names)
        assert {(tmp_path / f"{name}.csv").read_bytes() for name in names} == {events}
        for entry in cache.glob("*/*/*"):
            entry.write_bytes(entry.read_bytes().replace(b"1", b"2", random.integers(1, 9)))


def test_offline_on_first_use(table, tmp_path):
    offline = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    status, errors = finish(start("train", table, "-o", tmp_path / "m", environment=offline))
    assert (status, "Go online for the first run" in errors) == (1, True)


def test_the_cache_drops_what_was_used_longest_ago(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("HOIR_CACHE", str(tmp_path))
    monkeypatch.setenv("HOIR_CACHE_GB", "0.0001")
    files = [entry_file("cues", f"{number:032x}") for number in range(30)]
    (tmp_path / "cues").mkdir()
    (foreign := tmp_path / "cues/notes.txt").write_text("mine")
    for file in files:
        write_entry(file, bytes(10_000))
        time.sleep(0.01)
        assert read_entry(files[0])
    assert 80_000 < cache_sizes()["cues"] <= 100_000
    assert (files[1].exists(), files[-1].exists()) == (False, True)
    assert cli("cache", "--json").json["bytes"] == cache_sizes()
    assert cli("cache", "--clear").status == 0
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [foreign]


def huge_png(side):
    def chunk(kind, content):
        return (
            struct.pack(">I", len(content))
            + kind
            + content
            + struct.pack(">I", zlib.crc32(kind + content))
        )

    pixels = zlib.compress(bytes(side * (side // 8 + 1)))
    header = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )


def test_what_is_past_a_limit_is_refused_under_a_memory_cap(model_file, tmp_path):
    for side in (9000, 30_000):
        (tmp_path / str(side)).mkdir()
        (tmp_path / f"{side}/1.png").write_bytes(huge_png(side))
    (tmp_path / "huge.y4m").write_bytes(b"YUV4MPEG2 W16000 H16000 F25:1 C420\nFRAME\n" + bytes(99))
    write_seq(seq := tmp_path / "huge.seq", [np.zeros((8, 8), np.uint8)], 100)
    seq.write_bytes(
        seq.read_bytes()[:548] + struct.pack("<II", 10**5, 10**5) + seq.read_bytes()[556:]
    )
    for name, size in (
        ("huge.csv", 2**32),
        ("huge.xlsx", 2**32),
        ("huge.eaf", 2**32),
        ("huge.hoir", 2**33),
    ):
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)
    script = """
import hoir, resource, sys, warnings
from hoir.video import open_video
hoir.load, hoir.read_data, warnings.simplefilter("ignore")
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for name in sys.argv[1:]:
    try:
        if name.endswith(".hoir"):
            hoir.load(name)
        elif name.endswith((".csv", ".xlsx", ".eaf")):
            hoir.read_data(name)
        else:
            next(open_video(name).frames())
    except hoir.InputError as error:
        print(error, file=sys.stderr)
"""
    files = sorted(tmp_path.iterdir())
    lines = finish(start(*files, program=("-c", script)))[1].splitlines()
    assert [
        line.startswith(str(file)) and "at most" in line
        for file, line in zip(files, lines, strict=True)
    ] == [True] * 8, lines


def test_addresses_in_files_are_never_opened(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        playlists = {
            "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n",
            "a.mp4": f"ffconcat version 1.0\nfile {address}\n",
        }
        ranged = {"value": {"ranges": [{"start": 1, "end": 9}], "timelinelabels": ["a"]}}
        annotations = {
            "a.csv": f"path,label\n{address},a\n",
            "a.txt": f"{address} 1\n",
            "a.jsonl": json.dumps({"source": address, "label": "a", "start_s": 0, "end_s": 1}),
            "a.json": json.dumps(
                [{"data": {"video": address}, "annotations": [{"result": [ranged]}]}]
            ),
        }
        for name, text in (playlists | annotations).items():
            (file := tmp_path / name).write_text(text)
            source = file if name in playlists else hoir.read_data(file, label_rate_hz=24)[0].source
            with pytest.raises(hoir.InputError):
                next(open_video(source).frames())
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
