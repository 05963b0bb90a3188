"""The data sets, their splits, and printing."""

from pathlib import Path

import numpy as np

from hoir import Evaluation, Recipe, Segment
from hoir.evaluation.splits import Split, make_split
from hoir.extraction.labelled import extract_labelled
from hoir.options import Options

SETS = ("florence", "jhmdb", "ucf11")
LEAN = {
    "video.frames": 8,
    "people.max_people": 2,
    "appearance.body_frames": 3,
    "appearance.hands_frames": 4,
    "appearance.scene_frames": 2,
}
NETWORK = {"people": "default"}
WAYS: dict[str, tuple[str, dict[str, str]]] = {
    "`graph` as published": ("graph", {}),
    "`graph`, body network": ("graph", NETWORK),
    "`markov` as published": ("markov", {}),
    "`markov`, body network": ("markov", NETWORK),
}


def table_of(data: Path, name: str) -> Path:
    return data / name / "labels.csv"


def is_tuning(segment: Segment) -> bool:
    """Whether a clip is in the part on which hoir's settings were chosen."""
    return int(segment.fold) <= 3 if segment.fold else int(str(segment.subject)[-2:]) <= 5


def split_of(table: Path, shots: int | None = None) -> Split:
    """The split that `hoir evaluate` uses; its rows are the table's."""
    clips = extract_labelled(table, Recipe(), Options(), skip_unreadable=False).clips
    return make_split(clips, shots, seed=0)


def print_header(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def accuracy_cell(result: Evaluation) -> str:
    """With that of the untuned part in brackets."""
    untuned = np.mean([trial.is_correct for trial in result.trials if not is_tuning(trial.segment)])
    return f"{result.accuracy:.1%} ({untuned:.1%})"
