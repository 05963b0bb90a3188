"""Testing a recipe on clips that each fitted model has not seen."""

from functools import partial

from hoir.datasets import Data
from hoir.errors import UsageError
from hoir.evaluation.result import Evaluation, Trial, summarise
from hoir.evaluation.splits import make_split
from hoir.extraction.labelled import extract_labelled
from hoir.options import Options
from hoir.recipe import Recipe
from hoir.recognizer.fitting import fit_classifier


def cross_validate(
    data: Data, recipe: Recipe, options: Options, *, shots: int | None, skip_unreadable: bool
) -> Evaluation:
    """Extract once; then fit everything that learns on each round's training clips alone."""
    if shots is not None and shots < 1:
        raise UsageError(f"shots must be 1 or more, not {shots}")
    split_of = partial(make_split, shots=shots, seed=options.seed)
    labelled = extract_labelled(
        data, recipe, options, skip_unreadable=skip_unreadable, check=split_of
    )
    clips, split = labelled.clips, split_of(labelled.clips)
    trials, cue_weights = [], []
    for train, test in options.progress(split.rounds, "Testing", len(split.rounds)):
        classifier = fit_classifier([clips[row] for row in train], recipe, options.seed)
        probabilities = classifier.predict_proba([clips[row].cues for row in test])
        cue_weights.append(classifier.cue_weights_)
        for row, scores in zip(test.tolist(), probabilities, strict=True):
            best = classifier.classes_[scores.argmax()].item()
            trials.append(Trial(row, clips[row].segment, best, float(scores.max())))
    return summarise(trials, clips, labelled.skipped, split, cue_weights, recipe)
