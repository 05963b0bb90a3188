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
