"""How alike two clips are in one summary of one cue."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hoir.learn.pooling import Matrix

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
    def fit(cls, rows: Matrix) -> "Kernel":
        known = np.asarray(~np.isnan(rows).all(1))
        masked = np.ma.masked_invalid(rows)
        mean, spread = masked.mean(0).filled(0), masked.std(0).filled(0)
        spread = floored(spread)
        spread *= max(np.sqrt(np.nansum(((rows - mean) / spread) ** 2) / max(known.sum(), 1)), 1)
        standard = np.nan_to_num((rows[known] - mean) / spread).astype(np.float16)
        if not known.any():
            return cls(mean, spread, standard, known, np.empty(0), np.zeros(1))
        similarity = _similarity(standard, _widened(standard))
        offsets = similarity.mean(0)
        variance = np.diag(similarity - offsets).mean()
        return cls(mean, spread, standard, known, offsets, np.array([1 / max(variance, 1e-3)]))

    def __call__(self, rows: Matrix) -> Matrix:
        """(rows, stored rows)."""
        result = np.zeros((len(rows), len(self.known)))
        if self.known.any():
            standard = np.nan_to_num((rows - self.mean) / self.spread).clip(-1e3, 1e3)
            similarity = _similarity(standard.astype(np.float16), self._wide_rows)
            result[:, self.known] = self.gain * (similarity - self.offsets)
            result[np.isnan(rows).all(1)] = 0
        return result

    @cached_property
    def _wide_rows(self) -> _Widened:
        return _widened(self.rows)


def floored(spread: Matrix) -> Matrix:
    """Spreads that are safe to divide by."""
    return np.maximum(spread + _SPREAD_FLOOR * spread.mean() + 1e-6, _ROUNDING)


def _widened(rows: NDArray[np.float16]) -> _Widened:
    """Ready to multiply, with their squared lengths."""
    wide = rows.astype(np.float32)
    return wide, np.einsum("ij,ij->i", wide, wide, dtype=float)


def _similarity(rows: NDArray[np.float16], others: _Widened) -> Matrix:
    """Gaussian similarities, less each row's mean."""
    (a, a_squared), (b, b_squared) = _widened(rows), others
    squared = a_squared[:, None] + b_squared - 2 * (a @ b.T)
    similarity = np.exp(-_SHARPNESS * squared)
    return np.asarray(similarity - similarity.mean(1, keepdims=True))
