"""How alike two clips are in one summary of one cue."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hoir.learn.pooling import Matrix, known_mean

_SPREAD_FLOOR = 0.1  # of the mean spread, so that a value that hardly varies is not blown up
_ROUNDING = 1e-4  # a smaller spread is only this
_SHARPNESS = 0.25

_Widened = tuple[NDArray[np.float32], Matrix]


@dataclass(frozen=True, eq=False)
class Kernel:
    """A Gaussian kernel against stored rows, centred, and scaled to a mean self-similarity of 1.

    A row that is all NaN gives zeros: it speaks for no class. Any other NaN counts as the mean.
    """

    mean: Matrix
    spread: Matrix
    rows: NDArray[np.float16]  # standardised; only those that are not all NaN
    known: NDArray[np.bool_]  # which of the stored rows those are
    offsets: Matrix  # centres each column
    gain: Matrix  # one value

    @classmethod
    def fit(cls, rows: Matrix) -> tuple["Kernel", Matrix]:
        """With its values on these rows."""
        known = np.asarray(~np.isnan(rows).all(1))
        mean, counts = np.nan_to_num(known_mean(rows, 0)), (~np.isnan(rows)).sum(0)
        centred = _centred(rows[known], mean)
        squares = np.einsum("ij,ij->j", centred, centred)
        spread = floored(np.sqrt(squares / counts.clip(1)))
        spread *= max(np.sqrt((squares / spread**2).sum() / max(known.sum(), 1)), 1)
        standard = (centred / spread).astype(np.float16)
        matrix = np.zeros((len(rows), len(rows)))
        if not known.any():
            return cls(mean, spread, standard, known, np.empty(0), np.zeros(1)), matrix
        similarity = _similarity(wide := _widened(standard), wide)
        offsets = similarity.mean(0)
        gain = np.array([1 / max((np.diag(similarity) - offsets).mean(), 1e-3)])
        matrix[np.ix_(known, known)] = gain * (similarity - offsets)
        return cls(mean, spread, standard, known, offsets, gain), matrix

    def __call__(self, rows: Matrix) -> Matrix:
        """(rows, stored rows)."""
        result = np.zeros((len(rows), len(self.known)))
        if self.known.any():
            standard = (_centred(rows, self.mean) / self.spread).clip(-1e3, 1e3)
            similarity = _similarity(_widened(standard.astype(np.float16)), self._wide_rows)
            result[:, self.known] = self.gain * (similarity - self.offsets)
            result[np.isnan(rows).all(1)] = 0
        return result

    @cached_property
    def _wide_rows(self) -> _Widened:
        return _widened(self.rows)


def floored(spread: Matrix) -> Matrix:
    """Spreads that are safe to divide by."""
    return np.maximum(spread + _SPREAD_FLOOR * spread.mean() + 1e-6, _ROUNDING)


def _centred(rows: Matrix, mean: Matrix) -> Matrix:
    centred = rows - mean
    centred[np.isnan(centred)] = 0
    return centred


def _widened(rows: NDArray[np.float16]) -> _Widened:
    """Ready to multiply, with their squared lengths."""
    wide = rows.astype(np.float32)
    return wide, np.einsum("ij,ij->i", wide, wide, dtype=float)


def _similarity(rows: _Widened, others: _Widened) -> Matrix:
    """Gaussian similarities, less each row's mean."""
    (a, a_squared), (b, b_squared) = rows, others
    squared = a_squared[:, None] + b_squared - 2 * (a @ b.T)
    similarity = np.exp(-_SHARPNESS * squared)
    return np.asarray(similarity - similarity.mean(1, keepdims=True))
