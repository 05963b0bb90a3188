"""Fitting a classifier on clips, for training and for every round of an evaluation."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hoir.cues.sequence import Cues
from hoir.extraction import Clip
from hoir.extraction.extractor import Job
from hoir.learn.pipeline import Pipeline
from hoir.options import Options
from hoir.recipe import Recipe
from hoir.recipe.learners import make_pipeline


def fit_classifier(clips: Sequence[Clip], recipe: Recipe, options: Options) -> Pipeline:
    return make_pipeline(recipe, options).fit(*training_set(clips))


def training_set(clips: Sequence[Clip]) -> tuple[list[Cues], list[str], NDArray[np.intp]]:
    """Cues, labels and the groups to leave out in tuning: subjects or, with only one, files."""
    groups = independent_groups(clips)
    if not groups.any():
        groups = independent_groups(clips, by_subject=False)
    return [clip.cues for clip in clips], [clip.segment.label for clip in clips], groups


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
