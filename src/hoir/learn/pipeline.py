"""All that learns, in order: encoders, the joiner, a reducer and a classifier."""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hoir.cues.sequence import Cues, Timed, spread_steps
from hoir.learn.classifier import Classifier
from hoir.learn.familiarity import Familiarity
from hoir.learn.fusion import FusionClassifier
from hoir.learn.joining import Joiner, frame_times
from hoir.learn.pooling import Matrix
from hoir.learn.stored import Arrays, under
from hoir.stopwatch import stage

JOINED = "joined"
_FAMILIARITY = "familiarity"
_MAX_SAMPLED_CLIPS, _LEAST_SAMPLED_FRAMES = 750, 8
_BATCH_FRAMES = 500  # few enough to hold at full width, and enough to multiply quickly


class Pipeline(Classifier):
    """A classifier of clips' cues. Any step but the classifier may be left out.

    `encoders` turn the cached half of a cue that learns into its values. They and the reducer
    learn from at most `max_frames` of the training clips' frames, and the joiner from a sample too.
    """

    def __init__(
        self,
        classifier: Any,
        encoders: Mapping[str, Any] | None = None,
        joiner: Joiner | None = None,
        reducer: Any = None,
        max_frames: int = 1500,
        random_state: int = 0,
    ) -> None:
        self.classifier = classifier
        self.encoders = encoders
        self.joiner = joiner
        self.reducer = reducer
        self.max_frames = max_frames
        self.random_state = random_state

    def fit(self, X: Sequence[Cues], y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` name the subjects; without them each clip is its own."""
        groups = np.arange(len(X)) if groups is None else groups
        prepared = self.fit_preparation(X, y, groups).prepare(X)
        self.classifier.fit(self._inputs(prepared), y, *([groups] if self._takes_cues else []))
        weights = self.classifier.cue_gains_ if self._takes_cues else None
        self.familiarity_: Familiarity | None = Familiarity(self.random_state).fit(
            prepared, y, groups, weights
        )
        return self

    def fit_preparation(self, X: Sequence[Cues], y: ArrayLike, groups: ArrayLike) -> Self:
        """Fit every step before the classifier."""
        if not self._steps:
            return self
        random = np.random.default_rng(self.random_state)
        chosen = np.sort(random.permutation(len(X))[:_MAX_SAMPLED_CLIPS])
        each = max(self.max_frames // len(chosen), _LEAST_SAMPLED_FRAMES)
        sample = [_thinned(X[i], each) for i in chosen]

        def some_frames(sequences: list[Timed]) -> NDArray[Any]:
            rows = [row for sequence in sequences for row in sequence.values]
            return np.array([rows[i] for i in random.permutation(len(rows))[: self.max_frames]])

        for name, encoder in (self.encoders or {}).items():
            encoder.fit(some_frames([cues[name] for cues in sample]))
        if self.joiner:
            sample = [cues for batch in _batches(sample) for cues in self._encoded(batch)]
            self.joiner.fit(sample, np.asarray(y)[chosen], np.asarray(groups)[chosen])
            if self.reducer:
                self.reducer.fit(some_frames(self.joiner.transform(sample)))
        return self

    def prepare(self, X: Sequence[Cues]) -> list[Cues]:
        """The clips as the classifier sees them: if there is a joiner, as the one cue JOINED."""
        return [cues for batch in _batches(X) for cues in self._prepared(batch)]

    def predict_proba(self, X: Sequence[Cues]) -> Matrix:
        """(clips, classes), in the order of `classes_`."""
        return self.judge(X)[0]

    def judge(self, X: Sequence[Cues]) -> tuple[Matrix, Matrix | None]:
        """Each class's probability and its familiarity, which a model of format 1 lacks."""
        prepared = self.prepare(X)
        with stage("classifier"):
            return np.asarray(self.classifier.predict_proba(self._inputs(prepared))), (
                self.familiarity_.decision_function(prepared) if self.familiarity_ else None
            )

    @property
    def classes_(self) -> NDArray[Any]:
        return np.asarray(self.classifier.classes_)

    def cue_weights(self, cues: Sequence[str]) -> dict[str, float]:
        """Each of the fitted cues' share of the weight."""
        if self.joiner:
            return dict(zip(sorted(cues), self.joiner.shares_.tolist(), strict=True))
        return dict(self.classifier.cue_weights_)

    def to_arrays(self) -> Arrays:
        """All that was learnt but the classes, for a model file."""
        arrays: Arrays = self.classifier.to_arrays()
        for folder, step in (self._steps | {_FAMILIARITY: self.familiarity_}).items():
            if step:
                arrays |= {f"{folder}/{name}": array for name, array in step.to_arrays().items()}
        return arrays

    def restore(self, arrays: Arrays, classes: ArrayLike) -> Self:
        """The reverse of `to_arrays`."""
        for folder, step in self._steps.items():
            step.restore(under(folder, arrays))
        stored = under(_FAMILIARITY, arrays)
        self.familiarity_ = Familiarity().restore(stored) if stored else None
        others = {*self._steps, _FAMILIARITY}
        own = {name: a for name, a in arrays.items() if name.split("/")[0] not in others}
        self.classifier.classes_ = np.array(classes)
        self.classifier.restore(own)
        return self

    @property
    def _steps(self) -> dict[str, Any]:
        steps = {f"{name}_encoder": encoder for name, encoder in (self.encoders or {}).items()}
        steps |= {"joiner": self.joiner, "reducer": self.reducer}
        return {folder: step for folder, step in steps.items() if step}

    @property
    def _takes_cues(self) -> bool:
        return isinstance(self.classifier, FusionClassifier)

    def _inputs(self, prepared: list[Cues]) -> list[Any]:
        return prepared if self._takes_cues else [cues[JOINED].values for cues in prepared]

    def _prepared(self, X: list[Cues]) -> list[Cues]:
        X = self._encoded(X)
        if not self.joiner:
            return X
        with stage("joining"):
            joined = self.joiner.transform(X)
        if self.reducer:
            with stage("reduction"):
                joined = _mapped(self.reducer, joined)
        return [{JOINED: sequence} for sequence in joined]

    def _encoded(self, X: list[Cues]) -> list[Cues]:
        for name, encoder in (self.encoders or {}).items():
            with stage(f"{name} encoder"):
                encoded = _mapped(encoder, [cues[name] for cues in X])
            X = [cues | {name: sequence} for cues, sequence in zip(X, encoded, strict=True)]
        return X


def _batches(X: Sequence[Cues]) -> list[list[Cues]]:
    numbers = np.cumsum([len(frame_times(cues)) for cues in X]) // _BATCH_FRAMES
    return [list(compress(X, numbers == number)) for number in np.unique(numbers)]


def _thinned(cues: Cues, frames: int) -> Cues:
    times_s = frame_times(cues)
    if frames < len(times_s):
        times_s = times_s[spread_steps(len(times_s), frames)]
    return {name: cue.at(times_s) for name, cue in cues.items()}


def _mapped(step: Any, sequences: list[Timed]) -> list[Timed]:
    """Transform all their frames at once."""
    rows = step.transform(np.vstack([sequence.values for sequence in sequences]))
    pieces = np.split(rows, np.cumsum([len(sequence) for sequence in sequences])[:-1])
    return [Timed(s.times_s, piece) for s, piece in zip(sequences, pieces, strict=True)]
