"""From a clip's cues to one vector a frame."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy import float32
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from hoir.cues.sequence import Cues, Timed
from hoir.learn.pooling import Matrix, in_stretches
from hoir.learn.stored import Stored

_SPREAD_FLOOR = 0.1  # of the cue's mean spread, so that a value that hardly varies is not blown up
_STRETCHES = 4
_OWN_SHARE = 0.7  # a value's weight is so far its own, and for the rest its cue's


def frame_times(cues: Cues) -> NDArray[np.float64]:
    """The times of the cue with the most steps. A clip with nothing to describe has one frame."""
    times_s = max((cue.times_s for _, cue in sorted(cues.items())), key=len)
    return times_s if len(times_s) else np.zeros(1)


class Joiner(Stored, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Lays the cues side by side, in alphabetical order, on the times of the one with most steps.

    Each value is standardised, a missing one becomes the mean, and each cue gets equal weight.

    Departure: at equal weights, a frame's nearest neighbours are those of the same person and room,
    and an embedding keeps little of the action. So with `learn_weights`, each value counts by how
    far clips of one class agree on it across subjects: its mean over the clip, and its changes
    within the clip, each by their own weight.
    """

    def __init__(self, learn_weights: bool = True) -> None:
        self.learn_weights = learn_weights

    def fit(self, X: Sequence[Cues], y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` name the subjects; without them each clip is its own."""
        self.widths_ = np.array([cue.values.shape[1] for _, cue in sorted(X[0].items())])
        clips = [_side_by_side(cues).values for cues in X]
        counts = np.maximum(sum((~np.isnan(clip)).sum(0) for clip in clips), 1)
        self.mean_ = float32(sum(np.nansum(clip, 0, float) for clip in clips) / counts)
        variances = sum((self._centre(clip) ** 2).sum(0, float) for clip in clips) / counts
        spread = np.sqrt(variances)
        scale = 1 / (spread + _SPREAD_FLOOR * self._cue_means(spread) + 1e-6)
        scale /= np.sqrt(np.maximum(self._cue_sums(variances * scale**2), 1))

        profiles = np.array([in_stretches(clip, _STRETCHES) for clip in clips]) * float32(scale)
        levels = profiles.mean(1, keepdims=True)
        parts = levels, profiles - levels
        energies = np.array([(part**2).mean((0, 1)) for part in parts], float)
        weights = np.ones_like(energies)
        if self.learn_weights:
            groups = np.arange(len(X)) if groups is None else groups
            agreements = (_agreement(part, np.asarray(y), np.asarray(groups)) for part in parts)
            weights = np.array(
                [self._weights(*a, e) for a, e in zip(agreements, energies, strict=True)]
            )
        by_cue = np.add.reduceat((energies * weights**2).sum(0), self._starts) + 1e-12
        self.shares_ = by_cue / by_cue.sum()
        self.level_scale_, self.change_scale_ = (scale * weights / by_cue.sum() ** 0.5).astype(
            float32
        )
        return self

    def transform(self, X: Sequence[Cues]) -> list[Timed]:
        check_is_fitted(self)
        joined = [_side_by_side(cues) for cues in X]
        for values in (self._centre(sequence.values) for sequence in joined):
            level = values.mean(0)
            values *= self.change_scale_
            values += (self.level_scale_ - self.change_scale_) * level
        return joined

    def _centre(self, values: NDArray[float32]) -> NDArray[float32]:
        """In place."""
        values -= self.mean_
        values[np.isnan(values)] = 0
        return values

    def _weights(self, agreement: Matrix, pairs: int, energy: Matrix) -> Matrix:
        """The share of each value's variance that its class explains. Few pairs say little."""
        of_cue = np.maximum(self._cue_sums(agreement), 0) / (self._cue_sums(energy) + 1e-12)
        floor = _SPREAD_FLOOR * self._cue_means(energy) + 1e-12
        own = ((agreement + floor * of_cue) / (energy + floor)).clip(0, 1)
        share = _OWN_SHARE * own + (1 - _OWN_SHARE) * of_cue + 0.2 / np.sqrt(pairs + 1)
        return np.asarray(share / np.sqrt(self._cue_sums(energy) + 1e-3))

    @property
    def _starts(self) -> NDArray[np.intp]:
        return np.cumsum(self.widths_) - self.widths_

    def _cue_sums(self, values: Matrix) -> Matrix:
        """For each value, the sum over its cue."""
        return np.repeat(np.add.reduceat(values, self._starts), self.widths_)

    def _cue_means(self, values: Matrix) -> Matrix:
        return np.asarray(self._cue_sums(values) / np.repeat(self.widths_, self.widths_))


def _side_by_side(cues: Cues) -> Timed:
    times_s = frame_times(cues)
    columns = [
        cue.at(times_s).values if len(cue) else np.full((len(times_s), cue.values.shape[1]), np.nan)
        for _, cue in sorted(cues.items())
    ]
    return Timed(times_s, np.hstack(columns, dtype=float32))


def _agreement(
    profiles: NDArray[float32], labels: NDArray[np.generic], groups: NDArray[np.generic]
) -> tuple[Matrix, int]:
    """Each value's mean product over pairs of clips of one class and two groups; and the pairs."""
    paired = (labels[:, None] == labels) & (groups[:, None] != groups)
    centred = (profiles - profiles.mean(0)).reshape(len(profiles), -1)
    products = np.einsum("ij,ij->j", centred, paired.astype(float32) @ centred)
    return products.reshape(profiles.shape[1:]).mean(0) / max(paired.sum(), 1), int(paired.sum())
