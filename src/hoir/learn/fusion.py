"""The default classifier: several cues, each weighted by how much it helps on unseen subjects."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.utils.validation import check_is_fitted

from hoir.cues.appearance import APPEARANCE_CUES
from hoir.cues.sequence import Cues
from hoir.learn.classifier import Classifier, balanced_sample
from hoir.learn.kernel import Kernel
from hoir.learn.names import Directions, NameHints
from hoir.learn.pooling import USUAL_WEIGHTS, Matrix, pool
from hoir.learn.stored import under
from hoir.learn.weighting import INTERCEPT, learn_weighting

_CHUNK = 2000
_NAMES = "names"
_USUAL_SAYS = dict.fromkeys(APPEARANCE_CUES, 3.0)  # any other cue has 1


class FusionClassifier(Classifier):
    """Kernel ridge regression on a learnt sum of kernels, with calibrated probabilities.

    A sample is one clip's cues. Each cue is pooled over time in three ways, and each pooling gives
    a kernel. The kernels' weights and the calibration are learnt by leaving out one training group
    at a time; `freedom` is how far, in log units, a weight is expected to stray from the usual.
    With `directions`, the regression starts from what the names of the classes say.

    Past `max_stored` clips, a sample balanced over the classes is stored and sets the weights,
    and all clips fit the coefficients. Time and memory then grow in step with the data.
    """

    def __init__(
        self,
        freedom: float = 0.5,
        max_stored: int = 1500,
        random_state: int = 0,
        directions: Directions | None = None,
    ) -> None:
        self.freedom = freedom
        self.max_stored = max_stored
        self.random_state = random_state
        self.directions = directions

    def fit(self, X: Sequence[Cues], y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` name the subjects; without them each clip is its own."""
        self.classes_, codes = np.unique(y, return_inverse=True)
        targets = np.eye(len(self.classes_))[codes]
        group_codes = np.unique(
            np.arange(len(X)) if groups is None else groups, return_inverse=True
        )[1]
        stored = balanced_sample(codes, self.max_stored, np.random.default_rng(self.random_state))

        self.kernels_: dict[tuple[str, str], Kernel] = {}
        matrices = np.empty((len(X[0]) * len(USUAL_WEIGHTS), len(stored), len(stored)))
        for matrix, (cue, pooling) in zip(matrices, _blocks(list(X[0])), strict=True):
            rows = pool([X[i][cue] for i in stored], pooling)
            self.kernels_[cue, pooling], matrix[:] = Kernel.fit(rows)
        usual = np.array(
            [_USUAL_SAYS.get(cue, 1) * USUAL_WEIGHTS[how] for cue, how in self.kernels_]
        )
        directions = self.directions and self.directions(list(map(str, self.classes_)))
        self.names_ = None if directions is None else NameHints().fit(X, targets, directions)
        hints = self.names_(X) if self.names_ else np.zeros_like(targets)
        self.weights_, ridge, sharpness = learn_weighting(
            matrices, targets[stored], hints[stored], group_codes[stored], usual, self.freedom
        )
        targets -= hints
        among_stored = INTERCEPT + np.tensordot(self.weights_, matrices, 1)
        if len(stored) == len(X):
            dual = np.linalg.solve(among_stored + ridge * np.eye(len(X)), targets)
        else:
            dual = self._fit_through_stored(X, targets, among_stored, ridge)
        self.dual_ = sharpness * dual
        if self.names_:
            self.names_.coefficients_ *= sharpness
        return self

    def predict_proba(self, X: Sequence[Cues]) -> Matrix:
        """(clips, classes), in the order of `classes_`."""
        check_is_fitted(self)
        scores = [
            self._similarity(chunk) @ self.dual_ + (self.names_(chunk) if self.names_ else 0)
            for chunk in (X[i : i + _CHUNK] for i in range(0, len(X), _CHUNK))
        ]
        return np.asarray(softmax(np.vstack(scores), 1))

    @property
    def cue_weights_(self) -> dict[str, float]:
        """Each cue's share of the weight."""
        shares = dict.fromkeys((cue for cue, _ in self.kernels_), 0.0)
        for (cue, _), weight in zip(self.kernels_, self.weights_, strict=True):
            shares[cue] += float(weight / self.weights_.sum())
        return shares

    @property
    def cue_gains_(self) -> dict[str, float]:
        """The weights relative to the usual ones: what the training clips alone say of each cue."""
        return {cue: share / _USUAL_SAYS.get(cue, 1) for cue, share in self.cue_weights_.items()}

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """All that was learnt but the classes, for a model file."""
        arrays = {"weights": self.weights_, "dual": self.dual_}
        for (cue, pooling), kernel in self.kernels_.items():
            arrays |= {f"{cue}/{pooling}/{name}": array for name, array in asdict(kernel).items()}
        if self.names_:
            arrays |= {f"{_NAMES}/{name}": array for name, array in self.names_.to_arrays().items()}
        return arrays

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """The reverse of `to_arrays`."""
        self.weights_, self.dual_ = arrays["weights"], arrays["dual"]
        self.names_ = NameHints().restore(own) if (own := under(_NAMES, arrays)) else None
        cues = list({name.split("/")[0] for name in arrays if "/" in name} - {_NAMES})
        self.kernels_ = {
            (cue, pooling): Kernel(*(arrays[f"{cue}/{pooling}/{f.name}"] for f in fields(Kernel)))
            for cue, pooling in _blocks(cues)
        }
        return self

    def _similarity(self, X: Sequence[Cues]) -> Matrix:
        weighted = (
            weight * kernel(pool([cues[cue] for cues in X], pooling))
            for ((cue, pooling), kernel), weight in zip(
                self.kernels_.items(), self.weights_, strict=True
            )
        )
        return np.asarray(INTERCEPT + sum(weighted))

    def _fit_through_stored(
        self, X: Sequence[Cues], targets: Matrix, among_stored: Matrix, ridge: float
    ) -> Matrix:
        """Ridge regression of all clips on the stored clips' kernel features (Nyström)."""
        values, vectors = np.linalg.eigh(among_stored)
        whiten = vectors[:, values > 1e-6] / np.sqrt(values[values > 1e-6])
        gram, moments = (
            ridge * np.eye(whiten.shape[1]),
            np.zeros((whiten.shape[1], targets.shape[1])),
        )
        for start in range(0, len(X), _CHUNK):
            features = self._similarity(X[start : start + _CHUNK]) @ whiten
            gram += features.T @ features
            moments += features.T @ targets[start : start + _CHUNK]
        return np.asarray(whiten @ np.linalg.solve(gram, moments))


def _blocks(cues: Sequence[str]) -> list[tuple[str, str]]:
    return [(cue, pooling) for cue in sorted(cues) for pooling in USUAL_WEIGHTS]
