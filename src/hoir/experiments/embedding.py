"""Where the frames lie after the reduction."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from hoir.evaluation import CrossValidation
from hoir.learn.pipeline import JOINED
from hoir.recipe import make_recipe
from hoir.recipe.learners import make_pipeline
from hoir.recognizer.fitting import training_set

_MAX_POINTS = 2000


@dataclass(frozen=True)
class Embedding:
    """A sample of frames in the first two dimensions, as fitted on one round's training clips."""

    method: str
    x: list[float]
    y: list[float]
    labels: list[str]
    unseen: list[bool]  # whether the frame is of that round's test clips
    neighbour_accuracy: float  # the share of unseen frames nearest to a frame of their own class


def embed(test: CrossValidation) -> Embedding:
    """A recipe with no reduction is shown through Isomap."""
    recipe, clips, rounds = test.labelled.recipe, test.labelled.clips, test.split.rounds[0]
    if recipe.reduction.method == "none":
        recipe = make_recipe(recipe, {"reduction.method": "isomap"})
    seen, unseen = ([clips[row] for row in rows] for rows in rounds)
    pipeline = make_pipeline(recipe, test.options).fit_preparation(*training_set(seen))
    sequences = [cues[JOINED] for cues in pipeline.prepare([c.cues for c in seen + unseen])]
    places, lengths = np.vstack([s.values for s in sequences]), [len(s) for s in sequences]
    labels = np.repeat([clip.segment.label for clip in seen + unseen], lengths)
    is_unseen = np.arange(len(places)) >= sum(lengths[: len(seen)])
    nearest = pairwise_distances_argmin(places[is_unseen], places[~is_unseen])
    shown = np.random.default_rng(test.options.seed).permutation(len(places))[:_MAX_POINTS]
    return Embedding(
        recipe.reduction.method,
        places[shown, 0].tolist(),
        places[shown, 1].tolist(),
        labels[shown].tolist(),
        is_unseen[shown].tolist(),
        float(np.mean(labels[nearest] == labels[is_unseen])),
    )
