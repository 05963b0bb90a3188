"""Fitting a classifier on clips, for training and for every round of an evaluation."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hoir.cues.sequence import Cues
from hoir.datasets import Segment
from hoir.extraction import Clip
from hoir.extraction.extractor import Job
from hoir.learn.pipeline import Pipeline
from hoir.options import Options
from hoir.recipe import Recipe
from hoir.recipe.learners import make_pipeline


def fit_classifier(clips: Sequence[Clip], recipe: Recipe, options: Options) -> Pipeline:
    return make_pipeline(recipe, options).fit(*training_set(clips))


def training_set(clips: Sequence[Clip]) -> tuple[list[Cues], list[str], NDArray[np.intp]]:
    """Windows, labels and the groups to leave out in tuning: subjects or, with one, files."""
    groups = independent_groups(clips)
    if not groups.any():
        groups = independent_groups(clips, by_subject=False)
    windows = [cues for clip in clips for cues in clip.windows]
    labels = [clip.segment.label for clip in clips for _ in clip.windows]
    return windows, labels, np.repeat(groups, [len(clip.windows) for clip in clips])


def classes_with_nobody(clips: Sequence[Clip]) -> list[str]:
    """Classes whose clips often show nobody. A stray miss by the detector does not count."""
    total = Counter(clip.segment.label for clip in clips)
    empty = Counter(clip.segment.label for clip in clips if not clip.people)
    return sorted(label for label, count in empty.items() if count >= total[label] / 4)


def objects_of(segments: Sequence[Segment]) -> dict[str, str]:
    """Each label whose segments all name one object, and that object."""
    named: defaultdict[str, set[str | None]] = defaultdict(set)
    for segment in segments:
        named[str(segment.label)].add(segment.object)
    return {label: name for label, (name, *others) in named.items() if name and not others}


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
