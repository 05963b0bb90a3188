from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support, recall_score

from hoir import InputError, Segment
from hoir.evaluation.metrics import accuracy_interval, calibration_error, class_scores
from hoir.evaluation.splits import make_split
from hoir.extraction import Clip


def clip(label, content, subject=None, fold=None):
    segment = Segment(
        Path("clip.mp4"), str(label), subject=subject and str(subject), fold=fold and str(fold)
    )
    return Clip(segment, str(content), [{}], 1)


def study(subjects, takes=2):
    return [
        clip(c, (s, c, t), s) for s in range(1, subjects + 1) for c in "abc" for t in range(takes)
    ]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_class_scores_equal_scikit_learns(pairs):
    truth, guess = np.transpose(pairs)
    matrix = confusion_matrix(truth, guess, labels=range(4))
    expected = precision_recall_fscore_support(truth, guess, labels=range(4), zero_division=0)
    for i in range(4):
        scores = class_scores(matrix, i, 0)
        assert [scores.precision, scores.recall, scores.f1] == pytest.approx(
            [x[i] for x in expected[:3]]
        )
        assert scores.specificity == pytest.approx(
            recall_score(truth != i, guess != i, zero_division=0)
        )


@given(st.integers(0, 50), st.integers(1, 50))
def test_interval_is_wilsons(wrong, right):
    correct = np.arange(wrong + right) < right
    expected = binomtest(right, len(correct)).proportion_ci(method="wilson")
    interval = accuracy_interval(correct, np.zeros(len(correct), int), len(correct))
    assert interval == pytest.approx(tuple(expected), abs=1e-6)


def test_interval_widens_when_errors_cluster_in_subjects():
    correct = np.arange(100) < 80
    spread, clustered = (
        accuracy_interval(correct, g, 100) for g in (np.arange(100) % 5, np.arange(100) // 20)
    )
    assert np.ptp(clustered) > 3 * np.ptp(spread)


def test_calibration_error_adds_gaps_of_both_signs():
    correct = np.array([True, True, True, False])
    assert calibration_error(correct, np.array([0.6, 0.6, 1, 1])) == pytest.approx(0.45)


@pytest.mark.parametrize(("subjects", "rounds"), [(2, 2), (12, 12), (13, 5)])
def test_subjects_are_left_out_singly_up_to_twelve(subjects, rounds):
    split = make_split(study(subjects), None, 0)
    assert (len(split.rounds), split.caveat) == (rounds, None)


@given(st.integers(0, 1000), st.booleans(), st.booleans(), st.sampled_from([None, 2]))
def test_no_file_or_subject_is_on_both_sides(seed, subjects, folds, shots):
    draws = np.random.default_rng(seed).integers(1, [4, 400, 30, 4], (80, 4))
    clips = [clip(c, f, s if subjects else None, k if folds else None) for c, f, s, k in draws]
    split = make_split(clips, shots, seed)
    for train, test in split.rounds:
        assert not set(draws[train, 1]) & set(draws[test, 1])
        assert split.caveat or not set(draws[train, 2]) & set(draws[test, 2])
    if shots is None:
        assert sorted(np.concatenate([test for _, test in split.rounds])) == list(range(80))
    assert subjects or "flatters" in split.caveat


def test_given_folds_are_used():
    clips = [clip(i % 2, i, subject=i + 1, fold=1 + i // 4) for i in range(8)]
    assert [list(test) for _, test in make_split(clips, None, 0).rounds] == [
        [0, 1, 2, 3],
        [4, 5, 6, 7],
    ]


def test_shots_come_from_half_of_the_subjects():
    clips = study(10)
    rounds = make_split(clips, 4, 0).rounds
    assert len(rounds) == 10
    assert len({tuple(test) for _, test in rounds}) > 5
    for train, test in rounds:
        assert sorted(clips[i].segment.label for i in train) == sorted("abc" * 4)
        assert len({clips[i].segment.subject for i in test}) == 5
    assert np.array_equal(rounds[0][0], make_split(clips, 4, 0).rounds[0][0])


def test_two_clips_a_class_can_be_evaluated_but_one_cannot():
    clips = [clip(i % 3, i) for i in range(6)]
    for train, _ in make_split(clips, None, 0).rounds:
        assert len({clips[i].segment.label for i in train}) == 3
    with pytest.raises(InputError, match="at least two different clips"):
        make_split(clips[:3], None, 0)


def test_folds_that_share_every_recording_are_refused():
    clips = [clip("a", "x", fold=1), clip("b", "x", fold=2), clip("a", "y", fold=2)]
    with pytest.raises(InputError, match="split by fold leaves no clips"):
        make_split(clips, None, 0)
