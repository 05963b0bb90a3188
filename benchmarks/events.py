"""Event F1 on joined recordings, beside a sliding window of stock X-CLIP."""

import itertools
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import hoir
from benchmarks.common import is_tuning, print_header, print_row, table_of
from benchmarks.joined import interleaved, join, rounds_of, withheld_classes
from benchmarks.stock_xclip import FRAMES, StockXClip, fit_peer
from hoir import Segment
from hoir.datasets.segment import BACKGROUND
from hoir.evaluation.events import EventScores, score_events
from hoir.video import open_video, sample_frames

DRAWS = {"florence": 3, "ucf11": 1}  # recordings of each subject or fold
FADE_S = 0.3
THRESHOLDS = (0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999)


@dataclass(frozen=True)
class Trial:
    """A model, and the clips of a recording that it has not seen."""

    train: list[Segment]
    model: hoir.Recognizer
    clips: list[Segment]

    def record(self, file: Path, fade_s: float = 0) -> list[Segment]:
        """Write the recording, and return its truth."""
        joined = join(self.clips, file, fade_s)
        return [
            s if s.label in self.model.classes else replace(s, label=BACKGROUND) for s in joined
        ]


def trials(segments: Sequence[Segment], draws: int) -> Iterator[Trial]:
    pairs = itertools.product(rounds_of(segments), range(draws))
    for draw, ((train, test), _) in enumerate(pairs):
        withheld = withheld_classes(segments, draw)
        train = [segment for segment in train if segment.label not in withheld]
        yield Trial(train, hoir.train(train), interleaved(test, withheld, draw))


def measure(data: Path) -> None:
    peer = StockXClip()
    embed = cache(peer.embed)
    print_header(
        *("set", "events", "stock X-CLIP", "hoir", "untuned: stock", "untuned: hoir"),
        *("hoir, dissolved joins", "hoir's frame accuracy"),
    )
    for name, draws in DRAWS.items():
        scores, is_untuned = [], []
        for trial in trials(hoir.read_data(table_of(data, name)), draws):
            head = fit_peer([embed(s.source) for s in trial.train], [s.label for s in trial.train])
            with tempfile.TemporaryDirectory() as folder:
                own = []
                for fade_s in (FADE_S, 0):
                    truth = trial.record(file := Path(folder, "joined.mp4"), fade_s)
                    own.append(score_events(trial.model.timeline(file), truth))
                spans, embeddings = _slide(peer, file, trial.model.window_s or 0)
            probabilities = head.predict_proba(embeddings)
            found = (_events(spans, probabilities, head.classes_, least) for least in THRESHOLDS)
            scores.append(own + [score_events(events, truth) for events in found])
            is_untuned.append(not is_tuning(trial.clips[0]))
        (faded, ours, *theirs), (_, ours_untuned, *theirs_untuned) = (
            [sum(column, EventScores()) for column in zip(*rows, strict=True)]
            for rows in (scores, itertools.compress(scores, is_untuned))
        )
        f1s = max(s.f1 for s in theirs), ours.f1, max(s.f1 for s in theirs_untuned), ours_untuned.f1
        cells = (f"{f1:.2f}" for f1 in (*f1s, faded.f1))
        print_row(f"`{name}`", ours.labelled, *cells, f"{ours.frame_accuracy:.1%}")


def _slide(
    peer: StockXClip, file: Path, window_s: float
) -> tuple[list[Segment], NDArray[np.float32]]:
    """Windows that overlap by half, each standing for its middle half."""
    video, spans, embeddings = open_video(file), [], []
    for start_s in np.arange(0, video.last_time_s() - window_s / 2, window_s / 2).tolist():
        frames = sample_frames(video, FRAMES, start_s, start_s + window_s)
        embeddings.append(peer.embed_pictures([frame.picture for frame in frames]))
        spans.append(Segment(file, "", start_s + window_s / 4, start_s + window_s * 3 / 4))
    return spans, np.array(embeddings)


def _events(
    spans: list[Segment],
    probabilities: NDArray[np.float64],
    classes: NDArray[np.str_],
    least: float,
) -> Iterator[Segment]:
    """Runs of windows with one label, and at least this probability of it."""
    labels = np.where(probabilities.max(1) >= least, classes[probabilities.argmax(1)], BACKGROUND)
    for label, run in itertools.groupby(zip(labels, spans, strict=True), lambda pair: str(pair[0])):
        own = [span for _, span in run]
        if label != BACKGROUND:
            yield replace(own[0], label=label, end_s=own[-1].end_s)
