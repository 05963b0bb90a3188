"""Which clips train and which test. Nothing linked by a subject or a file sits on both sides."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hoir.datasets.segment import BACKGROUND
from hoir.errors import InputError
from hoir.extraction.extractor import Clip, Job
from hoir.recognizer.fitting import independent_groups

Rows = NDArray[np.intp]

MAX_LEFT_OUT_SINGLY = 12
FOLDS = 5
DRAWS = 10


@dataclass(frozen=True)
class Split:
    """Pairs of training and test rows, and the way that they were made in words."""

    rounds: list[tuple[Rows, Rows]]
    description: str
    caveat: str | None  # why the figure flatters, if it does
    groups: Rows  # clips of one group are not independent tests


def make_split(
    clips: Sequence[Clip | Job], shots: int | None, seed: int, each_subject: bool = False
) -> Split:
    """By the fold column, else by subject, else by clip; or `shots` clips a class.

    `each_subject` leaves out one subject at a time, however many there are and whatever the folds.
    """
    random = np.random.default_rng(seed)
    labels = np.unique([clip.segment.label for clip in clips], return_inverse=True)[1]
    groups, unit, caveat = _units(clips)
    count = groups.max() + 1
    folds = [clip.segment.fold for clip in clips]
    if each_subject:
        if unit != "subject":
            raise InputError("cannot leave one subject out: the clips need two subjects or more")
        folds = [None]
    if shots is not None:
        rounds = [_draw(labels, groups, shots, random, unit == "clip") for _ in range(DRAWS)]
        clips_a_class = f"{shots} clip{'s' * (shots > 1)} a class"
        description = f"{clips_a_class} from half of the {unit}s, mean of {DRAWS} draws"
    elif None not in folds:
        rounds = _rounds(np.array(folds, str), independent_groups(clips, by_subject=False))
        description = f"{len(rounds)} given folds"
        if unit == "clip":
            caveat = "No subjects are given, so the figure flatters if the folds share people."
        elif any(np.isin(groups[train], groups[test]).any() for train, test in rounds):
            caveat = "Some subjects are in several folds, so the figure flatters."
    elif unit == "subject" and (each_subject or count <= MAX_LEFT_OUT_SINGLY):
        rounds, description = _rounds(groups, groups), f"leave one subject out, {count} subjects"
    else:
        rounds = _rounds(_deal(labels, groups, FOLDS, random), groups)
        description = f"{len(rounds)} folds by {unit}"
    is_class = np.array([clip.segment.label != BACKGROUND for clip in clips])
    if not all(is_class[train].any() for train, _ in rounds) or not any(
        np.isin(labels[test], labels[train])[is_class[test]].any() for train, test in rounds
    ):
        what = "fold" if shots is None and None not in folds else unit
        raise InputError(
            f"cannot evaluate: a split by {what} leaves no clips of a tested class to train on. "
            f"Each class needs at least two different {what}s"
        )
    return Split(
        [(train, test) for train, test in rounds if len(test)], description, caveat, groups
    )


def _units(clips: Sequence[Clip | Job]) -> tuple[Rows, str, str | None]:
    subjects = {clip.segment.subject for clip in clips}
    if None not in subjects and (groups := independent_groups(clips)).any():
        return groups, "subject", None
    cause = "No subjects are given" if None in subjects else "The clips do not part by subject"
    caveat = (
        f"{cause}, so the split is by clip and the figure flatters: the model is tested on people "
        "that it has seen. For an honest figure, pass a table whose subject column names several."
    )
    return independent_groups(clips, by_subject=False), "clip", caveat


def _rounds(folds: NDArray[np.generic], linked: Rows) -> list[tuple[Rows, Rows]]:
    """Test each fold, training on the clips that have no link to it."""
    tests = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    return [(np.flatnonzero(~np.isin(linked, linked[test])), test) for test in tests]


def _deal(labels: Rows, groups: Rows, hands: int, random: np.random.Generator) -> Rows:
    """Deal whole groups into folds, largest first, each where its classes are scarcest.

    Unlike scikit-learn's stratified folds, this takes classes with fewer clips than folds.
    """
    counts = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(counts, (groups, labels), 1)
    held, fold_of = np.zeros((hands, counts.shape[1])), np.empty(len(counts), np.intp)
    for group in sorted(random.permutation(len(counts)), key=lambda g: -counts[g].sum()):
        fold_of[group] = np.lexsort([held.sum(1), held @ counts[group]])[0]
        held[fold_of[group]] += counts[group]
    return fold_of[groups]


def _draw(
    labels: Rows, groups: Rows, shots: int, random: np.random.Generator, by_clip: bool
) -> tuple[Rows, Rows]:
    """Up to `shots` clips a class from half of the groups: if possible, a half with every class."""
    count = groups.max() + 1
    for _ in range(20):
        if by_clip:
            trains = _deal(labels, groups, 2, random) == 0
        else:
            trains = np.isin(groups, random.permutation(count)[: (count + 1) // 2])
        if len(np.unique(labels[trains])) > labels.max():
            break
    pools = (np.flatnonzero(trains & (labels == label)) for label in np.unique(labels))
    return np.concatenate([random.permutation(pool)[:shots] for pool in pools]), np.flatnonzero(
        ~trains
    )
