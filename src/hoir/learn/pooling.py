"""Summaries of a sequence over time, so that clips of any length can be compared.

Each takes sequences of one length: values (sequences, steps, width) and their times.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from hoir.cues.sequence import Timed

Matrix = NDArray[np.float64]

_BATCH_VALUES = 2**17  # few enough to stay in the processor's cache


def level(values: Matrix, _times_s: Matrix) -> Matrix:
    """What is there: the mean."""
    return np.asarray(values.mean(1))


def trend(values: Matrix, times_s: Matrix) -> Matrix:
    """Which way it changes, early against late. It tells sitting down from standing up."""
    steps, elapsed = times_s.shape[1], times_s - times_s[:, :1]
    progress = (elapsed / elapsed[:, -1:].clip(1e-12) * (steps - 1) + 0.5) / steps
    wave = np.cos(np.pi * progress)
    return np.asarray(((wave - wave.mean(1, keepdims=True))[:, None] @ values)[:, 0] / steps)


def extremes(values: Matrix, _times_s: Matrix) -> Matrix:
    """How far it goes, however briefly."""
    return np.hstack([values.min(1), values.max(1)])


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
    summarise, width = POOLINGS[pooling], sequences[0].values.shape[1]
    rows = np.full(
        (len(sequences), summarise(np.zeros((1, 1, width)), np.zeros((1, 1))).size), np.nan
    )
    lengths = np.array([len(sequence) for sequence in sequences])
    for steps in np.unique(lengths[lengths > 0]):
        alike, at_once = np.flatnonzero(lengths == steps), _BATCH_VALUES // (steps * width + 1) + 1
        for batch in np.split(alike, range(at_once, len(alike), at_once)):
            values = np.array([sequences[i].values for i in batch], float)
            rows[batch] = summarise(
                _filled(values), np.array([sequences[i].times_s for i in batch])
            )
    return rows


def known_mean(values: Matrix, axis: int) -> Matrix:
    """The mean of what is not NaN, and NaN where all is."""
    missing = np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(missing, 0, values).sum(axis) / (~missing).sum(axis))


def _filled(values: Matrix) -> Matrix:
    """With each missing value at the mean of the steps that have it, if any do."""
    if not (missing := np.isnan(values)).any():
        return values
    return np.where(missing, known_mean(values, 1)[:, None], values)
