"""Each command and call at a usual size and at ten times that, in a new process or in this one."""

import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import hoir
from benchmarks.commands import cost_of
from benchmarks.common import print_header, print_row, table_of
from benchmarks.pace import MOVING, RATE_HZ, loop
from hoir.datasets.annotations.writing import FORMATS
from hoir.datasets.cells import table_text
from hoir.video import open_video
from hoir.video.frame import resize
from hoir.video.writer import write_video

Arguments = list[str | Path]


def measure(data: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_header("command", "what grows", "seconds", "at 10 times", "peak GB", "at 10 times")
        for command, what, *sizes in [*_on_video(data, folder), *_on_cues(data, folder)]:
            (small_s, small), (large_s, large) = map(cost_of, sizes)
            figures = f"{small_s:.1f}", f"{large_s:.1f}", f"{small / 1e9:.2f}", f"{large / 1e9:.2f}"
            print_row(command, what, *figures)
        print()
        print_header("call", "what grows", "seconds", "at 10 times")
        for call, what, prepare in _calls(folder):
            print_row(call, what, *(f"{_seconds(prepare(scale)):.2f}" for scale in (1, 10)))


def _on_video(data: Path, folder: Path) -> Iterable[tuple[str, str, Arguments, Arguments]]:
    clips = hoir.read_data(table := table_of(data, "florence"))
    hoir.train(table, model := folder / "model.hoir").timeline(clips[0].source)
    room = [frame.picture for frame in open_video(data / "home" / MOVING[0]).frames()][:90]
    write_video(usual := folder / "720p.mp4", room, RATE_HZ)
    write_video(sharp := folder / "4k.mp4", (resize(p, 3840, 2160) for p in room), RATE_HZ)
    loop(usual, long := folder / "long.mp4", 30)
    person = [frame.picture[:, 200:440] for frame in open_video(clips[0].source).frames()] * 3
    write_video(one := folder / "one.mp4", person, RATE_HZ)
    write_video(ten := folder / "ten.mp4", (np.tile(p, (2, 5, 1)) for p in person), RATE_HZ)
    commands: dict[str, Arguments] = {
        "`predict`": ["predict", model, "--no-cache"],
        "`timeline`": ["timeline", model, "--no-cache", "--max-people", "10"],
        "`inspect --out`": ["inspect", "--out", folder / "stages"],
    }
    few, many = ([clip.source for clip in clips[:count]] for count in (10, 100))
    for name, start in commands.items():
        if start[0] != "inspect":
            yield name, "10 clips", [*start, *few], [*start, *many]
        yield name, "3 s of 720p", [*start, usual], [*start, long]
        yield name, "720p to 4K", [*start, usual], [*start, sharp]
        yield name, "1 person", [*start, one], [*start, ten]


def _on_cues(data: Path, folder: Path) -> Iterable[tuple[str, str, Arguments, Arguments]]:
    """With the cues in the cache, as reading clips grows as it does in `predict`."""
    clips = hoir.read_data(table_of(data, "jhmdb"))
    hoir.train(clips)
    few, all_, repeated = (_table(own, folder) for own in (clips[::10], clips, clips * 10))
    split = _table([replace(s, label=f"{s.label} {i % 10}") for i, s in enumerate(clips)], folder)
    commands: dict[str, Arguments] = {
        "`train`": ["train", "-o", folder / "model-2.hoir"],
        "`evaluate --report`": ["evaluate", "--report", folder],
    }
    for name, start in commands.items():
        yield name, "93 clips", [*start, few], [*start, all_]
        yield name, "928 clips, repeated", [*start, all_], [*start, repeated]
        yield name, "21 classes", [*start, all_], [*start, split]
    yield "`experiment`", "93 clips", *(["experiment", t, "ablation"] for t in (few, all_))  # type: ignore[misc]


def _calls(folder: Path) -> Iterable[tuple[str, str, Callable[[int], Callable[[], object]]]]:
    def events(scale: int) -> hoir.Timeline:
        video = folder / "720p.mp4"
        found = [hoir.Segment(video, "wave", s, s + 0.5, str(s % 5)) for s in range(2000 * scale)]
        return hoir.Timeline(found, {video: 2000.0 * scale})

    def files(scale: int) -> list[Path]:
        timeline, endings = events(scale), (kind.endings[0] for kind in FORMATS.values())
        return [file for end in endings for file in timeline.save(folder / f"{scale}{end}")]

    def read(written: list[Path]) -> object:
        return [hoir.read_data(f, label_rate_hz=24) for f in written if f.suffix != ".vtt"]

    def words(scale: int) -> list[str]:
        return [f"waving {time.time_ns() % 999 + n} times" for n in range(10 * scale)]

    yield "`Timeline.save`, all formats", "2,000 events", lambda scale: partial(files, scale)
    yield "`read_data`, all formats", "2,000 events", lambda scale: partial(read, files(scale))
    yield "`.save_plot`", "2,000 events", lambda n: partial(events(n).save_plot, folder / "p.png")
    yield "`from_labels`", "10 labels", lambda scale: partial(hoir.from_labels, words(scale))


def _table(clips: list[hoir.Segment], folder: Path) -> Path:
    rows = [(clip.source.absolute(), clip.label, clip.subject, clip.fold) for clip in clips]
    file = folder / f"{len(clips)}-{len({clip.label for clip in clips})}.csv"
    file.write_text(table_text([("path", "label", "subject", "fold"), *rows]), "utf-8")
    return file


def _seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started
