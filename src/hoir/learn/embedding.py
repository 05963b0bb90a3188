"""Isomap and locally linear embedding.

Both give what scikit-learn's do. Unlike those, they keep only arrays, so that a model file can
hold them, and they map new rows in a few matrix products.
"""

from typing import Self

import numpy as np
from numpy import float32
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import eigh
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree, shortest_path
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from hoir.learn.stored import Stored

Table = NDArray[np.floating]


class _Embedding(Stored, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Maps a row by its nearest training rows. Dimensions that too few rows cannot fill are 0."""

    neighbours: int
    dimensions: int

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        rows = np.asarray(X, float32)
        self.rows_ = rows if len(rows) > 1 else rows.repeat(2, 0)  # a row needs a neighbour
        squared = self._squared_distances(self.rows_)
        np.fill_diagonal(squared, 0)
        others = squared + np.diag(np.full(len(squared), np.inf, float32))
        axes = self._fit(squared, _nearest(others, min(self.neighbours, len(others) - 1)))
        # An eigenvector's sign is arbitrary, so fix it.
        axes = axes * np.sign(np.take_along_axis(axes, np.abs(axes).argmax(0)[None], 0))
        axes = np.pad(axes, [(0, 0), (0, self.dimensions - axes.shape[1])])
        self.axes_ = axes.astype(float32, order="C")  # as a stored model has it, to round alike
        return self

    def transform(self, X: ArrayLike) -> NDArray[float32]:
        check_is_fitted(self)
        squared = self._squared_distances(np.asarray(X, float32))
        nearest = _nearest(squared, min(self.neighbours, len(self.rows_)))
        return np.asarray(self._shares(squared, nearest) @ self.axes_, float32)

    def _squared_distances(self, rows: NDArray[float32]) -> NDArray[float32]:
        own, stored = (np.einsum("ij,ij->i", table, table) for table in (rows, self.rows_))
        return np.maximum(own[:, None] + stored - 2 * (rows @ self.rows_.T), 0)

    def _fit(self, squared: Table, nearest: NDArray[np.intp]) -> Table:
        """The axes, as a value for each training row."""
        raise NotImplementedError

    def _shares(self, squared: Table, nearest: NDArray[np.intp]) -> Table:
        """How much each training row counts for each new one."""
        raise NotImplementedError


class Isomap(_Embedding):
    """Isometric mapping (Tenenbaum, de Silva and Langford, 2000).

    Distances are measured along the graph of each row's nearest `neighbours`, and the result is
    the place in `dimensions` that best keeps them.

    Departure: frames cluster by clip, so the graph often falls apart. Its pieces are then joined
    by the shortest links that connect them.
    """

    def __init__(self, neighbours: int = 20, dimensions: int = 64) -> None:
        self.neighbours = neighbours
        self.dimensions = dimensions

    def _fit(self, squared: Table, nearest: NDArray[np.intp]) -> Table:
        lengths = np.sqrt(squared, dtype=float) + 1e-7  # a length of 0 would be no link
        graph = _by_neighbour(np.take_along_axis(lengths, nearest, 1), nearest, len(lengths))
        pieces, piece = connected_components(graph, directed=False)
        if pieces > 1:
            bridges = minimum_spanning_tree(lengths).multiply(piece[:, None] != piece).tocsr()
            bridges.eliminate_zeros()
            graph = graph + bridges
        self.geodesics_ = shortest_path(graph, "D", directed=False).astype(float32)
        products = -0.5 * self.geodesics_.astype(float) ** 2
        self.offsets_ = products.mean(0).astype(float32)
        products += products.mean() - self.offsets_ - self.offsets_[:, None]
        count = len(products)
        values, vectors = eigh(
            products, subset_by_index=(max(count - self.dimensions, 0), count - 1)
        )
        is_real = values > 1e-6 * values[-1] + 1e-9
        return np.asarray(vectors[:, is_real] / np.sqrt(values[is_real]))[:, ::-1]

    def _shares(self, squared: Table, nearest: NDArray[np.intp]) -> Table:
        first_steps = np.sqrt(np.take_along_axis(squared, nearest, 1))
        geodesics = np.full_like(squared, np.inf)
        for neighbour, step in zip(nearest.T, first_steps.T, strict=True):
            np.minimum(geodesics, self.geodesics_[neighbour] + step[:, None], out=geodesics)
        products = -0.5 * geodesics**2 - self.offsets_
        return np.asarray(products - products.mean(1, keepdims=True))


class LocallyLinearEmbedding(_Embedding):
    """Locally linear embedding (Roweis and Saul, 2000).

    Each row is written as a blend of its nearest `neighbours`, and the result is the place in
    `dimensions` where the same blends hold best. `ridge` pulls each blend toward an even one.
    """

    def __init__(self, neighbours: int = 20, dimensions: int = 32, ridge: float = 1e-3) -> None:
        self.neighbours = neighbours
        self.dimensions = dimensions
        self.ridge = ridge

    def _fit(self, squared: Table, nearest: NDArray[np.intp]) -> Table:
        self.squared_, count = squared, len(squared)
        misfit = eye_array(count) - self._shares(squared, nearest)
        # Adding a constant moves the constant vector, which always fits, to the far end.
        cost = (misfit.T @ misfit).toarray() + 1
        return np.asarray(eigh(cost, subset_by_index=(0, min(self.dimensions, count - 1) - 1))[1])

    def _shares(self, squared: Table, nearest: NDArray[np.intp]) -> Table:
        """The products of the steps to two neighbours follow from three distances."""
        steps = np.take_along_axis(squared, nearest, 1).astype(float)
        between = self.squared_[nearest[:, :, None], nearest[:, None, :]]
        products = (steps[:, :, None] + steps[:, None, :] - between) / 2
        products += self.ridge * (steps.sum(1)[:, None, None] + 1e-3) * np.eye(nearest.shape[1])
        blends = np.linalg.solve(products, np.ones((*nearest.shape, 1)))[..., 0]
        return _by_neighbour(blends / blends.sum(1, keepdims=True), nearest, len(self.rows_))


def _nearest(squared: Table, count: int) -> NDArray[np.intp]:
    return np.argpartition(squared, count - 1, axis=1)[:, :count]


def _by_neighbour(values: Table, nearest: NDArray[np.intp], columns: int) -> csr_array:
    starts = nearest.shape[1] * np.arange(len(nearest) + 1)
    return csr_array((values.ravel(), nearest.ravel(), starts), (len(nearest), columns))
