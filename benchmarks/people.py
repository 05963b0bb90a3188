"""Two people at once, and the objects that are named, on subjects that are left out."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import hoir
from benchmarks.common import is_tuning, print_header, print_row, table_of
from benchmarks.joined import rounds_of, side_by_side
from hoir import Segment
from hoir.timeline.reader import Reader
from hoir.timeline.recordings import plan
from hoir.timeline.scanner import Scanner
from hoir.timeline.settings import TimelineSettings
from hoir.video import open_video

PAIRS = 20  # for each two subjects
DRINKS = {"bottle", "cup", "wine glass"}


def measure(data: Path) -> None:
    segments = hoir.read_data(table_of(data, "florence"))
    print_header("on `florence`", "tests", "share", "untuned")
    rows = {"both of two people are right": list(pairs(segments))} | objects(segments)
    for name, results in rows.items():
        untuned = [is_so for clip, is_so in results if not is_tuning(clip)]
        shares = np.mean([is_so for _, is_so in results]), np.mean(untuned)
        print_row(name, len(results), *(f"{share:.1%}" for share in shares))


def pairs(segments: Sequence[Segment]) -> Iterator[tuple[Segment, bool]]:
    """Each subject beside the next of their part. On each side the longest event must be right."""
    random = np.random.default_rng(0)
    for subject in sorted({str(segment.subject) for segment in segments}):
        own = [segment for segment in segments if segment.subject == subject]
        part = sorted({str(s.subject) for s in segments if is_tuning(s) == is_tuning(own[0])})
        partner = part[(part.index(subject) + 1) % len(part)]
        others = [segment for segment in segments if segment.subject == partner]
        model = hoir.train([s for s in segments if s.subject not in (subject, partner)])
        with tempfile.TemporaryDirectory() as folder:
            files = {}
            for number in range(PAIRS):
                pair = own[random.integers(len(own))], others[random.integers(len(others))]
                side_by_side(*pair, file := Path(folder, f"{number}.mp4"))
                files[file] = pair
            events = sorted(model.timeline(list(files)), key=lambda e: (e.end_s or 0) - e.start_s)
            for file, is_right in _sides(model, list(files)):
                found = {is_right[e.person]: e.label for e in events if e.source == file}
                left, right = files[file]
                yield left, found == {False: left.label, True: right.label}


def _sides(model: hoir.Recognizer, files: list[Path]) -> Iterator[tuple[Path, dict[object, bool]]]:
    """For each file, whether each of its people is in the right half. They come from the cache."""
    stretches, _ = plan(model, files)
    reader = Reader(Scanner(model, TimelineSettings().max_people), draws=False)
    for stretch, (chapter,) in reader.read(stretches):
        middle = next(open_video(stretch.path).frames()).width / 2
        marks = enumerate(chapter.first_seen.values(), 1)
        yield stretch.path, {str(number): mark.box.centre[0] > middle for number, mark in marks}


def objects(segments: Sequence[Segment]) -> dict[str, list[tuple[Segment, bool]]]:
    """From the timeline of each clip alone."""
    results = defaultdict(list)
    for train, test in rounds_of(segments):
        events = hoir.train(train).timeline([clip.source for clip in test])
        for clip in test:
            named = {event.object for event in events if event.source == clip.source} - {None}
            if clip.label == "drink":
                results["`drink` names a bottle or cup"].append((clip, bool(named & DRINKS)))
            elif clip.label == "answer_phone":
                results["`answer_phone` names a phone"].append((clip, "cell phone" in named))
                others = named - {"cell phone"}
                results["`answer_phone` names something else"].append((clip, bool(others)))
            elif clip.label in ("wave", "clap", "bow"):
                results["`wave`, `clap` or `bow` names anything"].append((clip, bool(named)))
    return dict(results)
