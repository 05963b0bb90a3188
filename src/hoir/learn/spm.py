"""SPM, the spatial pyramid of visual words (Lazebnik, Schmid and Ponce, 2006)."""

import math
from typing import Any, Self

import numpy as np
from numpy import float32
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import check_is_fitted

from hoir.learn.stored import Stored

_SIFT_WIDTH = 128
_LEVELS = {1: 1 / 4, 2: 1 / 4, 4: 1 / 2}  # regions a side, and their weight
_MAX_DESCRIPTORS = 10_000


class SpatialPyramid(Stored, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """From each picture's `dense_sift` to `dimensions` values.

    1. k-means finds the words, and each descriptor becomes its nearest word.
    2. The words are counted in 1, 4 and 16 regions.

    Departure: the paper gives 128 values and not how they come about. Here the square roots of the
    counts are projected on their main components.
    """

    def __init__(self, words: int = 128, dimensions: int = 128, random_state: int = 0) -> None:
        self.words = words
        self.dimensions = dimensions
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        descriptors = np.reshape(X, (-1, _SIFT_WIDTH))
        chosen = np.random.default_rng(self.random_state).permutation(len(descriptors))
        sample = np.unique(descriptors[chosen[:_MAX_DESCRIPTORS]], axis=0).astype(float32)
        means = KMeans(min(self.words, len(sample)), init="random", n_init=1, max_iter=20)
        self.vocabulary_ = (
            means.set_params(random_state=self.random_state).fit(sample).cluster_centers_
        )
        pyramids = self.pyramids(X)
        self.mean_ = pyramids.mean(0)
        components = randomized_svd(
            pyramids - self.mean_, self.dimensions, n_iter=2, random_state=self.random_state
        )[2]
        self.components_ = np.pad(components, [(0, self.dimensions - len(components)), (0, 0)])
        return self

    def transform(self, X: ArrayLike) -> NDArray[float32]:
        check_is_fitted(self)
        return np.asarray((self.pyramids(X) - self.mean_) @ self.components_.T)

    def word_grids(self, X: ArrayLike) -> NDArray[np.intp]:
        """(pictures, rows, columns): each descriptor's nearest word."""
        pictures: NDArray[Any] = np.asarray(X)
        closeness = pictures.reshape(-1, _SIFT_WIDTH).astype(float32) @ self.vocabulary_.T
        closeness -= (self.vocabulary_**2).sum(1) / 2
        side = math.isqrt(len(closeness) // len(pictures))
        return np.asarray(closeness.argmax(1)).reshape(-1, side, side)

    def pyramids(self, X: ArrayLike) -> NDArray[float32]:
        """(pictures, 21 times the words): the roots of the weighted shares of each word."""
        grids, words, levels = self.word_grids(X), len(self.vocabulary_), []
        picture, row, column = np.ix_(*map(np.arange, grids.shape))
        for parts, weight in _LEVELS.items():
            region = row * parts // grids.shape[1] * parts + column * parts // grids.shape[1]
            cells = (picture * parts**2 + region) * words + grids
            counts = np.bincount(cells.ravel(), minlength=len(grids) * parts**2 * words)
            levels.append(weight / grids[0].size * counts.reshape(len(grids), -1))
        return np.sqrt(np.hstack(levels, dtype=float32))
