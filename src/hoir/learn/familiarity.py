"""Telling the taught actions from everything else, without examples of everything else."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from hoir.cues.sequence import Cues
from hoir.learn.classifier import balanced_sample
from hoir.learn.kernel import floored
from hoir.learn.pooling import USUAL_WEIGHTS, Matrix, pool
from hoir.learn.stored import Stored
from hoir.learn.weighting import INTERCEPT, left_out_residuals

FAMILIAR = 0.5  # a clip with less is none of the classes

_MAX_CLIPS, _MAX_IDLE = 1200, 400
_RIDGE, _IDLE_RIDGE = 0.1, 1.5
_SAYS = {"speeds": 1e-3}  # it parts classes, but varies too much within one to say what is familiar
_DIRECTED = 0.1  # how far a class's clips must agree on their trend to have a start


class Familiarity(Stored, BaseEstimator):  # type: ignore[misc]
    """How much of each class a clip shows: about 1 for a usual clip of it, and 0 for nothing.

    Probabilities must sum to 1, so they cannot say "neither". This is ridge regression from the
    direction in which a clip differs from the mean to its class, and a direction that no class has
    gives nothing. The scale is what training groups score when they are left out.

    An action that changes the same way each time starts from rest, so its first moment, held
    still, is taught as nothing. Classes that are still themselves give no such examples.
    """

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(
        self,
        X: Sequence[Cues],
        y: ArrayLike,
        groups: ArrayLike | None = None,
        cue_weights: Mapping[str, float] | None = None,
    ) -> Self:
        """`groups` name the subjects; without them each clip is its own."""
        classes, codes = np.unique(y, return_inverse=True)
        random = np.random.default_rng(self.random_state)
        chosen = balanced_sample(codes, _MAX_CLIPS, random)
        groups = chosen if groups is None else np.asarray(groups)[chosen]
        X, codes = [X[i] for i in chosen], codes[chosen]
        blocks = _pooled(X)
        given = cue_weights or dict.fromkeys(X[0], 1.0)
        cue_weights = {cue: weight * _SAYS.get(cue, 1) for cue, weight in given.items()}
        self.shares_ = np.array([cue_weights[cue] for cue in sorted(X[0])])
        self._fit_scales(blocks, codes, cue_weights)
        resting = random.permutation(np.flatnonzero(_is_directed(blocks, codes)))[:_MAX_IDLE]
        rows = self._directions(blocks)
        if len(resting):
            rows = np.vstack([rows, self._directions(_pooled([_held(X[i]) for i in resting]))])
        targets = np.zeros((len(rows), len(classes)))
        targets[: len(X)] = np.eye(len(classes))[codes] - 1 / len(classes)
        ridges = np.repeat([_RIDGE, _IDLE_RIDGE], [len(X), len(resting)])
        inverse = np.linalg.inv(INTERCEPT + (rows @ rows.T).astype(float) + np.diag(ridges))
        dual = inverse @ targets
        left_out = targets - left_out_residuals(inverse, dual, np.r_[groups, groups[resting]])[0]
        usual = _usual_score(left_out[np.arange(len(X)), codes], codes)
        self.coefficients_ = (rows.T @ dual.astype(np.float32) / usual).astype(np.float32)
        return self

    def decision_function(self, X: Sequence[Cues]) -> Matrix:
        """(clips, classes), with the classes in sorted order. Empty cues are made up for."""
        check_is_fitted(self)
        is_present = [[len(cue) > 0 for _, cue in sorted(cues.items())] for cues in X]
        share = np.average(is_present, 1, self.shares_)[:, None].clip(0.1)
        return np.asarray(self._directions(_pooled(X)) @ self.coefficients_ / np.sqrt(share))

    def evidence(self, X: Sequence[Cues]) -> dict[str, Matrix]:
        """Each cue's part in the scores (clips, classes)."""
        rows = self._directions(blocks := _pooled(X))
        owners = np.repeat([cue for cue, _ in blocks], [own.shape[1] for own in blocks.values()])
        return {cue: rows[:, owners == cue] @ self.coefficients_[owners == cue] for cue in X[0]}

    def _fit_scales(
        self,
        blocks: dict[tuple[str, str], Matrix],
        codes: NDArray[np.intp],
        cue_weights: Mapping[str, float],
    ) -> None:
        """Centre on the mean of the classes, whatever their sizes, and weigh each block."""
        means, scales = [], []
        for (cue, pooling), rows in blocks.items():
            shares = np.isfinite(rows) / np.bincount(codes)[codes, None]
            shares /= np.maximum(shares.sum(0), 1e-9)
            means.append(mean := np.nansum(shares * rows, 0))
            spread = np.sqrt(np.nansum(shares * (rows - mean) ** 2, 0))
            scale = 1 / floored(spread)
            weight = cue_weights[cue] * USUAL_WEIGHTS[pooling]
            scales.append(scale * np.sqrt(weight / max(((spread * scale) ** 2).sum(), 1)))
        self.mean_, self.scale_ = (np.hstack(x, dtype=np.float32) for x in (means, scales))

    def _directions(self, blocks: dict[tuple[str, str], Matrix]) -> NDArray[np.float32]:
        rows = (np.hstack(list(blocks.values()), dtype=np.float32) - self.mean_) * self.scale_
        rows[np.isnan(rows)] = 0
        return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6))


def _pooled(X: Sequence[Cues]) -> dict[tuple[str, str], Matrix]:
    return {
        (cue, pooling): pool([cues[cue] for cues in X], pooling)
        for cue in sorted(X[0])
        for pooling in USUAL_WEIGHTS
    }


def _held(cues: Cues) -> Cues:
    return {name: cue.at(cue.times_s[:1]) for name, cue in cues.items()}


def _is_directed(
    blocks: dict[tuple[str, str], Matrix], codes: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """For each clip, whether the clips of its class agree on the trend of some cue."""
    members = np.eye(codes.max() + 1)[codes].T
    pairs = members.sum(1) * (members.sum(1) - 1)
    agreements = []
    for trends in (np.nan_to_num(rows) for (_, kind), rows in blocks.items() if kind == "trend"):
        units = trends / (np.linalg.norm(trends, axis=1, keepdims=True) + 1e-9)
        products = ((members @ units) ** 2).sum(1) - members @ (units**2).sum(1)
        agreements.append(products / np.maximum(pairs, 1))
    return np.asarray(np.max(agreements, 0)[codes] > _DIRECTED)


def _usual_score(left_out: Matrix, codes: NDArray[np.intp]) -> float:
    """The median score of left-out clips, within what so many clips a class can be trusted for.

    A split by clip flatters, and with one clip a class there is nothing to leave out.
    """
    sizes = np.bincount(codes)
    clips = float(np.median(sizes))
    most = 0.8 * clips / (clips + 2) * (1 - 1 / max(len(sizes), 2))
    return float(np.clip(np.median(left_out), 0.5 * most, most)) if clips > 1 else 0.8 * most
