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


def pool(sequences: list[Timed], pooling: str) -> Matrix:
    """A row for each sequence; all NaN for an empty one."""
    summarise = POOLINGS[pooling]
    width = len(summarise(np.zeros((1, sequences[0].values.shape[1])), np.zeros(1)))
    rows = np.full((len(sequences), width), np.nan)
    for row, sequence in zip(rows, sequences, strict=True):
        if steps := len(sequence):
            elapsed = sequence.times_s - sequence.times_s[0]
            progress = (elapsed / (elapsed[-1] or 1) * (steps - 1) + 0.5) / steps
            row[:] = summarise(sequence.values.astype(float), progress)
    return rows
