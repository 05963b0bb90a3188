"""What the classes' own names say of a clip, before any example does."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hoir.cues.appearance import APPEARANCE_CUES
from hoir.cues.sequence import Cues
from hoir.learn.pooling import Matrix, known_mean, pool
from hoir.learn.stored import Stored

Directions = Callable[[list[str]], NDArray[np.float32] | None]  # (names, width), if they are known

_TRUST = 0.5  # examples are better evidence than words, so the words get half of their best fit


class NameHints(Stored):
    """Scores from how well the appearance cues match each name.

    They are scaled by how well they fit the training labels, so names that mean nothing to
    the network, or mislead it, give nothing.
    """

    def fit(self, X: Sequence[Cues], targets: Matrix, directions: NDArray[np.float32]) -> Self:
        """`targets` are (clips, classes), with a one in each row."""
        self.means_ = np.nan_to_num(known_mean(levels := _levels(X), 0))
        self.coefficients_ = (directions - directions.mean(0)).T.astype(float, order="C")
        self.coefficients_ /= self._scores(levels).std(0) + 1e-6
        hints = self._scores(levels)
        self.coefficients_ *= _TRUST * max(float(np.vdot(hints, targets)), 0) / hints.size
        return self

    def __call__(self, X: Sequence[Cues]) -> Matrix:
        """(clips, classes). An empty cue adds nothing."""
        return self._scores(_levels(X))

    def _scores(self, levels: Matrix) -> Matrix:
        return np.asarray(np.nansum(levels - self.means_, 1) @ self.coefficients_)


def _levels(X: Sequence[Cues]) -> Matrix:
    """(clips, cues, width)."""
    names = sorted(APPEARANCE_CUES & X[0].keys())
    return np.stack([pool([cues[name] for cues in X], "level") for name in names], 1)
