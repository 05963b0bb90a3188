"""What all of hoir's classifiers share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One that has `predict_proba` and `classes_`, and answers with the most probable class."""

    def predict(self, X: Sequence[Any]) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(1)
        return np.asarray(self.classes_[best])


def balanced_sample(
    codes: NDArray[np.intp], count: int, random: np.random.Generator
) -> NDArray[np.intp]:
    """The rows of up to `count` clips, taken from each class in turn."""
    turns = np.empty(len(codes), int)
    for code in np.unique(codes):
        turns[codes == code] = random.permutation(np.sum(codes == code))
    return np.sort(np.argsort(turns, kind="stable")[:count])
