"""What a classifier makes of clips and windows: which class, and whether it is any."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hoir.cues.sequence import Cues
from hoir.datasets.segment import BACKGROUND
from hoir.extraction import Clip
from hoir.learn.familiarity import FAMILIAR
from hoir.learn.pooling import Matrix

_LEAST_SAY = 0.05  # of a window of a long clip that looks like no class


class Judge(Protocol):
    """A fitted pipeline, or labels in words."""

    @property
    def classes_(self) -> NDArray[Any]: ...

    def judge(self, X: Sequence[Cues]) -> tuple[Matrix, Matrix | None]:
        """Each class's probability and, if it is known, its familiarity."""


@dataclass(frozen=True)
class Verdict:
    """On one clip. The background is not among the classes, but speaks against them."""

    scores: dict[str, float]
    familiarity: float | None  # of the best guess
    is_refused: bool

    @property
    def best_guess(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)


def verdicts(
    judge: Judge, clips: Sequence[Clip], classes_with_nobody: Collection[object]
) -> list[Verdict]:
    """The windows of a long clip count by how familiar they are."""
    probabilities, familiarities = judge.judge([cues for clip in clips for cues in clip.windows])
    classes = judge.classes_.tolist()
    columns = [column for column, name in enumerate(classes) if name != BACKGROUND]
    ends = np.cumsum([len(clip.windows) for clip in clips])
    results = []
    for clip, end in zip(clips, ends, strict=True):
        rows = slice(end - len(clip.windows), end)
        own = np.ones_like(probabilities[rows]) if familiarities is None else familiarities[rows]
        says = own[:, columns].max(1).clip(_LEAST_SAY) ** 2
        mean = np.average(probabilities[rows], 0, says)
        best = columns[mean[columns].argmax()]
        familiarity = float(np.average(own[:, best], 0, says))
        # An empty view fits only a class that was taught with one.
        is_refused = not clip.people and classes[best] not in classes_with_nobody
        is_refused |= familiarity < FAMILIAR or mean.argmax() != best
        shares = (mean[columns] + 1e-300) / (mean[columns] + 1e-300).sum()
        scores = dict(zip((classes[c] for c in columns), shares.tolist(), strict=True))
        results.append(
            Verdict(scores, None if familiarities is None else familiarity, bool(is_refused))
        )
    return results
