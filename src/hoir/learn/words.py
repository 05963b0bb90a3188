"""Labels given as words, with no training."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, softmax

from hoir.cues.sequence import Cues, spread_steps
from hoir.learn.pooling import Matrix
from hoir.networks.language import SHARPNESS, Language

# What else people do. A label must hold its own against these.
_OTHER_ACTIONS = (
    "standing still", "sitting still", "doing nothing", "lying down", "walking", "running",
    "jumping", "dancing", "exercising", "stretching", "bending down", "climbing", "talking",
    "gesturing", "waving", "clapping", "eating", "drinking", "smoking", "cooking", "cleaning",
    "reading", "writing", "using a computer", "using a phone", "watching television",
    "getting dressed", "brushing hair", "carrying something", "pushing something",
    "throwing something", "playing a ball game", "playing an instrument", "riding a bicycle",
    "driving", "using tools", "fighting", "hugging", "playing with a pet",
)  # fmt: skip
_SAME_MEANING, _AS_NEAR = 0.9, 0.04  # cosines: the actions nearest to a label are no rivals of it
_ALLOWANCE, _SOFTNESS = 0.015, 0.02  # cosines: how far a label may trail the best rival


class WordClassifier:
    """Compares what the appearance cues show with each label's words."""

    def __init__(self, labels: Sequence[str], language: Language) -> None:
        self.classes_, self.language = np.array(labels), language
        self._labels = language.actions(labels)
        others = language.actions(_OTHER_ACTIONS)
        nearness = others @ self._labels.T
        is_meant = nearness >= np.maximum(nearness.max(0) - _AS_NEAR, _SAME_MEANING)
        self._rivals = others[~is_meant.any(1)]

    def judge(self, X: Sequence[Cues]) -> tuple[Matrix, Matrix]:
        """Each label's probability among the labels, and its familiarity against other actions."""
        count = self.language.frames
        views = [
            np.array([c[name].values[spread_steps(len(c[name]), count)] for c in X])
            for name in X[0]
            if all(len(cues[name]) for cues in X)
        ]
        videos = np.mean([self.language.clips(tokens) for tokens in views], 0, float)
        matches = videos @ self._labels.T
        rival = (videos @ self._rivals.T).max(1, keepdims=True, initial=-1)
        return softmax(SHARPNESS * matches, 1), expit((matches - rival + _ALLOWANCE) / _SOFTNESS)
