"""The embedded, or pseudo two-dimensional, hidden Markov model (Nefian and Hayes, 1999)."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from hoir.compiled import kernel
from hoir.errors import UsageError
from hoir.learn.classifier import Classifier
from hoir.learn.pooling import Matrix, equal_stretches
from hoir.learn.stored import Stored


class Posterior(NamedTuple):
    """What the forward-backward pass says of some sequences under one chain."""

    log_likelihoods: Matrix  # (sequences,)
    states: Matrix  # (steps, states): the probability of each
    moves: Matrix  # (states, states): the expected number of each


class EmbeddedHMM(Stored, BaseEstimator):  # type: ignore[misc]
    """A model of sequences of vectors, fitted by Baum-Welch.

    An outer chain of `states` runs over the frames. In each of its states, an inner chain of
    `inner_states` runs over `slices` consecutive pieces of the frame's vector, and gives each piece
    from a diagonal Gaussian. Both chains start as left to right. With one slice and one inner
    state it is an ordinary Gaussian HMM.

    Departures: the paper shows the structure and gives no sizes. With few clips a class,
    each variance is drawn toward that of all frames, as if by `prior_frames` more of them.
    """

    def __init__(
        self,
        states: int = 4,
        slices: int = 4,
        inner_states: int = 4,
        iterations: int = 10,
        prior_frames: float = 10.0,
    ) -> None:
        self.states = states
        self.slices = slices
        self.inner_states = inner_states
        self.iterations = iterations
        self.prior_frames = prior_frames

    def fit(self, X: Sequence[ArrayLike], y: object = None, spread: Matrix | None = None) -> Self:
        """`spread` is the variance of each value that the states' own are drawn toward."""
        pieces, lengths = self._pieces(X)
        variances = pieces.var(0) if spread is None else self._pieces([spread[None]])[0][0]
        variances = variances + 1e-3 * variances.mean() + 1e-12
        self.start_, self.moves_ = _left_to_right(self.states, lengths.mean())
        start, moves = _left_to_right(self.inner_states, self.slices)
        self.inner_start_ = np.tile(start, (self.states, 1))
        self.inner_moves_ = np.tile(moves, (self.states, 1, 1))
        # At first, each state has an equal stretch of every sequence, and of every vector.
        outer = np.vstack([equal_stretches(length, self.states) for length in lengths])
        inner = equal_stretches(self.slices, self.inner_states)
        self._fit_gaussians(pieces, np.einsum("ts,mk->stmk", outer, inner), variances)
        for _ in range(self.iterations):
            emitted, log_emissions = self._inner(pieces)
            chain = forward_backward(log_emissions, lengths, self.start_, self.moves_)
            # Second pass: a frame counts for a state's inner chain as far as it is in that state.
            inside = [
                forward_backward(
                    emitted[s],
                    np.full(len(pieces), self.slices),
                    *self._chain(s),
                    chain.states[:, s],
                )
                for s in range(self.states)
            ]
            shares = np.array([p.states for p in inside]).reshape(
                self.states, *pieces.shape[:2], -1
            )
            self._fit_gaussians(pieces, shares, variances)
            self.start_ = _normalised(
                chain.states[np.cumsum(lengths) - lengths].sum(0), self.start_
            )
            self.moves_ = _normalised(chain.moves, self.moves_)
            self.inner_start_ = _normalised(shares[:, :, 0].sum(1), self.inner_start_)
            self.inner_moves_ = _normalised(np.array([p.moves for p in inside]), self.inner_moves_)
        return self

    def score_samples(self, X: Sequence[ArrayLike]) -> Matrix:
        """Each sequence's log-likelihood."""
        check_is_fitted(self)
        pieces, lengths = self._pieces(X)
        return forward_backward(self._inner(pieces)[1], lengths, self.start_, self.moves_)[0]

    def _chain(self, state: int) -> tuple[Matrix, Matrix]:
        return self.inner_start_[state], self.inner_moves_[state]

    def _pieces(self, X: Sequence[ArrayLike]) -> tuple[Matrix, NDArray[np.int64]]:
        """All frames as (frames, slices, width), filled out with zeros; and the lengths."""
        sequences = [np.asarray(sequence, float) for sequence in X]
        if not all(sequence.ndim == 2 and len(sequence) for sequence in sequences):
            raise UsageError("pass a list of sequences, each (frames, values) with a frame or more")
        frames = np.vstack(sequences)
        frames = np.pad(frames, [(0, 0), (0, -frames.shape[1] % self.slices)])
        return frames.reshape(len(frames), self.slices, -1), np.array([len(s) for s in sequences])

    def _inner(self, pieces: Matrix) -> tuple[Matrix, Matrix]:
        """Log-densities of each piece (states, pieces, inner states) and frame (frames, states)."""
        flat, precisions = pieces.reshape(-1, pieces.shape[2]), 1 / self.variances_
        constant = (self.means_**2 * precisions + np.log(2 * np.pi * self.variances_)).sum(2)
        emitted = (
            flat @ (self.means_ * precisions).mT - (flat**2 @ precisions.mT + constant[:, None]) / 2
        )
        lengths = np.full(len(pieces), self.slices)
        frames = [forward_backward(e, lengths, *self._chain(s))[0] for s, e in enumerate(emitted)]
        return emitted, np.column_stack(frames)

    def _fit_gaussians(self, pieces: Matrix, shares: Matrix, variances: Matrix) -> None:
        """`shares` (states, frames, slices, inner states) say how far each piece counts."""
        flat, by_slice = pieces.reshape(-1, pieces.shape[2]), shares.sum(1).mT + 1e-9
        weights = shares.reshape(self.states, len(flat), -1).mT
        counts = by_slice.sum(2, keepdims=True)
        self.means_ = weights @ flat / counts
        scatter = np.maximum(weights @ flat**2 - counts * self.means_**2, 0)
        prior = self.prior_frames + 1e-6
        self.variances_ = (scatter + prior * by_slice @ variances / counts) / (counts + prior)


class HMMClassifier(Stored, Classifier):
    """One `EmbeddedHMM` a class; the class with the highest posterior wins.

    Departure: an HMM takes frames for independent evidence, so its posterior is nearly always 0
    or 1. The probabilities are therefore of the evidence in one frame, which keeps their order.
    """

    def __init__(self, model: EmbeddedHMM | None = None) -> None:
        self.model = model

    def fit(self, X: Sequence[ArrayLike], y: ArrayLike) -> Self:
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        self.log_priors_ = np.log(counts / counts.sum())
        sequences = [np.asarray(sequence) for sequence in X]  # perhaps too large to stack
        frames = sum(map(len, sequences))
        mean = np.sum([sequence.sum(0, float) for sequence in sequences], 0) / frames
        spread = np.sum([((sequence - mean) ** 2).sum(0) for sequence in sequences], 0) / frames
        models = [
            self._blank().fit(list(compress(X, codes == code)), spread=spread)
            for code in range(len(counts))
        ]
        learnt = [model.to_arrays() for model in models]
        return self.restore({name: np.array([a[name] for a in learnt]) for name in learnt[0]})

    def predict_proba(self, X: Sequence[ArrayLike]) -> Matrix:
        """(sequences, classes), in the order of `classes_`."""
        check_is_fitted(self)
        stacked = {name: a for name, a in self.to_arrays().items() if name != "log_priors"}
        log_likelihoods = [
            self._blank().restore({name: a[code] for name, a in stacked.items()}).score_samples(X)
            for code in range(len(self.classes_))
        ]
        lengths = np.array([[np.shape(sequence)[0]] for sequence in X])
        return np.asarray(softmax((np.transpose(log_likelihoods) + self.log_priors_) / lengths, 1))

    def _blank(self) -> EmbeddedHMM:
        return EmbeddedHMM(**(self.model.get_params() if self.model else {}))


def forward_backward(
    log_emissions: Matrix,
    lengths: NDArray[np.int64],
    start: Matrix,
    moves: Matrix,
    weights: Matrix | None = None,
) -> Posterior:
    """For sequences laid end to end (steps, states). `weights` scale each one's expectations."""
    weights = np.ones(len(lengths)) if weights is None else np.ascontiguousarray(weights)
    with np.errstate(divide="ignore"):
        logs = np.log(start), np.log(moves)
    return Posterior(*_passes(np.ascontiguousarray(log_emissions), lengths, *logs, weights))


@kernel
def _passes(
    emitted: Matrix, lengths: NDArray[np.int64], start: Matrix, moves: Matrix, weights: Matrix
) -> tuple[Matrix, Matrix, Matrix]:
    """All in logarithms: with long vectors, one state can be e to the thousands more likely."""
    count = len(start)
    forward, backward = np.full(emitted.shape, -np.inf), np.full(emitted.shape, -np.inf)
    totals, states = np.full(len(lengths), -np.inf), np.zeros(emitted.shape)
    expected, end = np.zeros((count, count)), 0
    for index in range(len(lengths)):
        first, end = end, end + lengths[index]
        for j in range(count):
            forward[first, j], backward[end - 1, j] = start[j] + emitted[first, j], 0
        for t in range(first + 1, end):
            for j in range(count):
                for i in range(count):
                    forward[t, j] = _log_sum(forward[t, j], forward[t - 1, i] + moves[i, j])
                forward[t, j] += emitted[t, j]
        for j in range(count):
            totals[index] = _log_sum(totals[index], forward[end - 1, j])
        for t in range(end - 1, first - 1, -1):
            for i in range(count):
                for j in range(count if t < end - 1 else 0):
                    if moves[i, j] > -np.inf:
                        onward = moves[i, j] + emitted[t + 1, j] + backward[t + 1, j]
                        backward[t, i] = _log_sum(backward[t, i], onward)
                        expected[i, j] += weights[index] * np.exp(
                            forward[t, i] + onward - totals[index]
                        )
                states[t, i] = weights[index] * np.exp(
                    forward[t, i] + backward[t, i] - totals[index]
                )
    return totals, states, expected


@kernel
def _log_sum(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high + np.log1p(np.exp(low - high)) if low > high - 37 else high


def _left_to_right(states: int, length: float) -> tuple[Matrix, Matrix]:
    """Start and move probabilities that would cross the states in about so many steps."""
    onward = min(states / length, 0.9)
    moves = (1 - onward) * np.eye(states) + onward * np.eye(states, k=1)
    start = 0.1 ** np.arange(states)
    return start / start.sum(), moves / moves.sum(1, keepdims=True)


def _normalised(counts: Matrix, before: Matrix) -> Matrix:
    """As probabilities. What was possible stays so, however little it was seen."""
    counts = counts + 1e-3 * (before > 0)
    return np.asarray(counts / counts.sum(-1, keepdims=True))
