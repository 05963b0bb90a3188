"""Figures from true labels and predicted probabilities."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_Z_95 = 1.959964


@dataclass(frozen=True)
class ClassScores:
    """One class against the rest. A share of nothing is 0."""

    precision: float
    recall: float
    specificity: float
    f1: float
    clips: int


def class_scores(confusion: NDArray[np.int64], index: int, clips: int) -> ClassScores:
    """From a confusion matrix with a row for each true class."""
    hits, actual, claimed = (
        confusion[index, index],
        confusion[index].sum(),
        confusion[:, index].sum(),
    )
    others = confusion.sum() - actual
    return ClassScores(
        precision=float(hits / max(claimed, 1)),
        recall=float(hits / max(actual, 1)),
        specificity=float((others - claimed + hits) / max(others, 1)),
        f1=float(2 * hits / max(actual + claimed, 1)),
        clips=clips,
    )


def accuracy_interval(
    correct: NDArray[np.bool_], groups: NDArray[np.intp], clips: int
) -> tuple[float, float]:
    """Wilson's 95% interval for `clips` different clips, each tested once or more.

    One subject's clips tend to be right or wrong together. Where the groups differ by more than
    chance, the number of clips is cut to that of independent ones with the same variance.
    """
    accuracy, count = float(correct.mean()), float(clips)
    excess = np.bincount(groups, correct - accuracy)[np.unique(groups)]
    if len(excess) > 1 and excess.any():
        variance = len(excess) / (len(excess) - 1) * (excess**2).sum() / len(correct) ** 2
        count = min(count, accuracy * (1 - accuracy) / variance)
    pull = _Z_95**2 / count
    centre = (accuracy + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * accuracy * (1 - accuracy) + pull**2 / 4) / (1 + pull)
    return float(np.clip(centre - reach, 0, accuracy)), float(np.clip(centre + reach, accuracy, 1))


def calibration_error(correct: NDArray[np.bool_], confidences: NDArray[np.float64]) -> float:
    """The mean gap between confidence and accuracy, over ten equal bins of confidence."""
    bins = np.minimum(confidences * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, confidences - correct)).sum() / len(correct))
