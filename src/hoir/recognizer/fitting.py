"""Fitting a classifier on clips, for training and for every round of an evaluation."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hoir.extraction import Clip
from hoir.extraction.extractor import Job
from hoir.learn.fusion import FusionClassifier
from hoir.recipe import Recipe
from hoir.recipe.parts import make_classifier


def fit_classifier(clips: Sequence[Clip], recipe: Recipe, seed: int) -> FusionClassifier:
    """Cue weights are tuned on left-out subjects or, if there is only one, on left-out files."""
    groups = independent_groups(clips)
    if not groups.any():
        groups = independent_groups(clips, by_subject=False)
    labels = [clip.segment.label for clip in clips]
    return make_classifier(recipe, seed).fit([clip.cues for clip in clips], labels, groups)


def independent_groups(clips: Sequence[Clip | Job], *, by_subject: bool = True) -> NDArray[np.intp]:
    """A number for each clip, shared by all that a subject or a file's content links."""
    first: dict[object, int] = {}
    links = []
    for index, clip in enumerate(clips):
        links.append((index, first.setdefault(("file", clip.checksum), index)))
        if by_subject and clip.segment.subject is not None:
            links.append((index, first.setdefault(("subject", clip.segment.subject), index)))
    graph = coo_array((np.ones(len(links)), tuple(np.transpose(links))), (len(clips), len(clips)))
    return np.asarray(connected_components(graph, directed=False)[1], np.intp)
