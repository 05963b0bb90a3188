"""Testing a recipe on clips that each fitted model has not seen."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

from hoir.datasets import Data
from hoir.datasets.subsets import Classes
from hoir.errors import UsageError
from hoir.evaluation.result import Evaluation, Trial, summarise
from hoir.evaluation.splits import Split, make_split
from hoir.extraction.labelled import LabelledClips, extract_labelled
from hoir.options import Options
from hoir.recipe import Recipe
from hoir.recognizer.fitting import fit_classifier


@dataclass(frozen=True)
class CrossValidation:
    """Extracts once; then fits everything that learns on each round's training clips alone."""

    data: Data
    recipe: Recipe
    options: Options
    classes: Classes | None = None
    shots: int | None = None
    leave_one_subject_out: bool = False
    skip_unreadable: bool = False

    def __post_init__(self) -> None:
        if self.shots is not None and self.shots < 1:
            raise UsageError(f"shots must be 1 or more, not {self.shots}")
        if self.shots and self.leave_one_subject_out:
            raise UsageError("shots has its own split, so it cannot leave one subject out")

    @cached_property
    def labelled(self) -> LabelledClips:
        return extract_labelled(
            self.data,
            self.recipe,
            self.options,
            classes=self.classes,
            skip_unreadable=self.skip_unreadable,
            check=self._split_of,
        )

    @cached_property
    def split(self) -> Split:
        return self._split_of(self.labelled.clips)

    def run(self, variant: Recipe | None = None, description: str = "Testing") -> Evaluation:
        """A `variant` of the recipe may have fewer cues, and other parts that learn."""
        recipe, rounds = variant or self.labelled.recipe, self.split.rounds
        clips = [replace(c, cues={n: c.cues[n] for n in recipe.cues}) for c in self.labelled.clips]
        trials, cue_weights = [], []
        for train, test in self.options.progress(rounds, description, len(rounds)):
            classifier = fit_classifier([clips[row] for row in train], recipe, self.options)
            probabilities = classifier.predict_proba([clips[row].cues for row in test])
            cue_weights.append(classifier.cue_weights(recipe.cues))
            for row, scores in zip(test.tolist(), probabilities, strict=True):
                best = classifier.classes_[scores.argmax()].item()
                trials.append(Trial(row, clips[row].segment, best, float(scores.max())))
        return summarise(trials, clips, self.labelled.skipped, self.split, cue_weights, recipe)

    @property
    def _split_of(self) -> "partial[Split]":
        return partial(
            make_split,
            shots=self.shots,
            seed=self.options.seed,
            each_subject=self.leave_one_subject_out,
        )
