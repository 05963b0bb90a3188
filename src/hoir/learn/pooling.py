"""Summaries of a sequence over time, so that clips of any length can be compared."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from hoir.cues.sequence import Timed

Matrix = NDArray[np.float64]


def level(values: Matrix, _progress: Matrix) -> Matrix:
    """What is there: the mean."""
    return np.asarray(values.mean(0))


def trend(values: Matrix, progress: Matrix) -> Matrix:
    """Which way it changes, early against late. It tells sitting down from standing up."""
    return np.cos(np.pi * progress) @ (values - values.mean(0)) / len(values)


def extremes(values: Matrix, _progress: Matrix) -> Matrix:
    """How far it goes, however briefly."""
    return np.concatenate([values.min(0), values.max(0)])


POOLINGS: dict[str, Callable[[Matrix, Matrix], Matrix]] = {
    "level": level,
    "trend": trend,
    "extremes": extremes,
}
USUAL_WEIGHTS = {"level": 1.0, "trend": 0.7, "extremes": 0.3}


def equal_stretches(steps: int, stretches: int) -> Matrix:
    """(steps, stretches): how much of each step falls in each of some equal stretches."""
    starts = np.arange(steps)[:, None]
    return np.diff(np.linspace(0, steps, stretches + 1).clip(starts, starts + 1))


def in_stretches(values: NDArray[np.floating], stretches: int) -> NDArray[np.float32]:
    """The mean of a sequence over each of some equal stretches."""
    shares = equal_stretches(len(values), stretches)
    return np.asarray((shares / shares.sum(0)).T.astype(np.float32) @ values, np.float32)


def pool(sequences: list[Timed], pooling: str) -> Matrix:
    """A row for each sequence; all NaN for an empty one."""
    summarise = POOLINGS[pooling]
    width = len(summarise(np.zeros((1, sequences[0].values.shape[1])), np.zeros(1)))
    rows = np.full((len(sequences), width), np.nan)
    for row, sequence in zip(rows, sequences, strict=True):
        if steps := len(sequence):
            elapsed = sequence.times_s - sequence.times_s[0]
            progress = (elapsed / (elapsed[-1] or 1) * (steps - 1) + 0.5) / steps
            row[:] = summarise(_filled(sequence.values.astype(float)), progress)
    return rows


def _filled(values: Matrix) -> Matrix:
    """With each missing value at the mean of the steps that have it, if any do."""
    if not (missing := np.isnan(values)).any():
        return values
    return np.where(missing, np.ma.array(values, mask=missing).mean(0).filled(np.nan), values)
