"""The parts of timelines that need no video."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hoir
from hoir import Segment
from hoir.cues.sequence import Timed
from hoir.datasets.overlaps import background_of, without_overlaps
from hoir.evaluation.events import score_events
from hoir.extraction.windows import MAX_WINDOWS, training_windows, usual_window_s
from hoir.learn.familiarity import FAMILIAR, Familiarity
from hoir.people.box import Box
from hoir.people.identity import Mark, Roster
from hoir.people.track import Detection, Pose, Silhouette
from hoir.timeline.events import TO_START, EventFinder, Guess
from hoir.timeline.objects import CloseLooks, ObjectNamer
from hoir.timeline.sketch import Sketch

spans = st.tuples(st.integers(0, 20), st.integers(1, 8)).map(lambda s: (s[0], s[0] + s[1]))


def segments(labels):
    each = st.builds(lambda label, span: Segment("v", label, *span), st.sampled_from(labels), spans)
    return st.lists(each, max_size=6)


def labels_at(time_s, own):
    return {s.label for s in own if s.start_s <= time_s < s.end_s}


def found_in(familiarities):
    """Windows of 1 s, ending every half second, as (label, familiarity)."""
    finder, events = EventFinder(1.0), []
    for step, (label, familiarity) in enumerate(familiarities):
        guess = Guess(1, step / 2, step / 2 + 1, label, 1, familiarity)
        events += finder.add([guess], guess.end_s)
    return [(e.label, e.start_s, e.end_s) for e in events + finder.add([], math.inf)]


def test_a_long_event_survives_doubt_and_flicker():
    shaky = [("a", 0.9)] * 11 + [("a", 0.45)] * 20 + [("b", 0.62), ("a", 0.1)] + [("a", 0.5)] * 11
    assert found_in(shaky) == [("a", 0, pytest.approx(22.25, abs=0.25))]
    assert found_in([("a", 0.5)] * 30) == []


def test_short_events_stay_apart_and_background_gives_none():
    nothing = [("", 1)] * 4
    assert found_in([("a", 1), *nothing, ("", 1), ("a", 1)]) == [("a", 0, 1), ("a", 3, 4)]


@given(st.lists(st.tuples(spans, st.floats(0, 2)), max_size=7))
def test_the_chosen_windows_are_the_best_that_do_not_overlap(windows):
    guesses = [Guess(1, *span, label, 1, f) for label, (span, f) in enumerate(windows)]

    def gain(chosen):
        return sum((g.familiarity - TO_START) * (g.end_s - g.start_s) for g in chosen)

    best = max(
        gain(chosen)
        for count in range(len(guesses) + 1)
        for chosen in itertools.combinations(sorted(guesses, key=lambda g: g.start_s), count)
        if all(a.end_s <= b.start_s for a, b in itertools.pairwise(chosen))
    )
    events = EventFinder(10).add(guesses, math.inf)
    assert gain([guesses[event.label] for event in events]) == pytest.approx(best)


@given(segments(["a", "b"]), segments(["a", "b", ""]))
def test_frame_accuracy_is_that_of_counting_frames(found, truth):
    scored = [t for t in np.arange(30) + 0.5 if labels_at(t, truth)]
    right = [(labels_at(t, found) or {""}) <= labels_at(t, truth) for t in scored]
    scores = score_events(found, truth)
    assert (scores.scored_s, scores.right_s) == (len(scored), sum(right))
    assert scores.matched <= min(scores.found, scores.labelled)


def test_event_f1():
    truth = [Segment("v", "a", 0, 10), Segment("v", "", 10, 20), Segment("v", "b", 20, 30)]
    found = [
        Segment("v", *own) for own in (("a", 0, 5), ("a", 5, 10), ("b", 26, 30), ("b", 40, 50))
    ]
    scores = score_events(found, truth)
    assert (scores.labelled, scores.found, scores.matched, scores.f1) == (2, 3, 1, 0.4)


@pytest.mark.filterwarnings("ignore")
@given(
    segments(["a", "b", "c"]).filter(
        lambda own: len({(s.start_s, s.end_s) for s in own}) == len(own)
    )
)
def test_the_shortest_label_keeps_shared_time(labelled):
    kept = without_overlaps(labelled)
    background = background_of([Segment("v", end_s=25)], labelled)
    for time_s in np.arange(30) + 0.5:
        here = [s for s in labelled if labels_at(time_s, [s])]
        least = min((s.end_s - s.start_s for s in here), default=0)
        own = labels_at(time_s, kept)
        assert own <= {s.label for s in here if s.end_s - s.start_s == least}
        assert len(own) == bool(here)
        assert bool(labels_at(time_s, background)) == (not here and time_s < 25)


def test_two_people_with_different_labels_at_once_teach_nothing():
    both = [Segment("v", "a", 0, 2, "ann"), Segment("v", "b", 0, 2, "bob")]
    with pytest.warns(hoir.InputWarning, match="2 stretches overlap"):
        assert without_overlaps(both) == []


def test_long_stretches_and_background_are_cut_into_windows():
    own = [Segment("v", *s) for s in (("a", 0, 5), ("b", 10, 40), ("a", 100, 700), ("", 700, 4300))]
    lengths_s = [s.end_s - s.start_s for s in own]
    assert training_windows([own[0], own[3]], [5, -0.03], 3)[1] == []  # after the last frame
    assert usual_window_s(own, lengths_s) == 3
    windows = training_windows(own, lengths_s, 3)
    assert [len(cut) for cut in windows] == [1, 10, MAX_WINDOWS, 11 + MAX_WINDOWS]
    for segment, cut in zip(own[1:], windows[1:], strict=True):
        assert all(segment.start_s <= w.start_s < w.end_s <= segment.end_s for w in cut)
        assert np.allclose([w.end_s - w.start_s for w in cut], 3)


@pytest.mark.parametrize("sizes", [(12, 12), (60, 5, 5), (1, 1, 1), (8,) * 8])
def test_familiarity_passes_the_taught_and_refuses_the_rest(sizes):
    random = np.random.default_rng(0)
    centres = random.normal(size=(len(sizes) + 1, 200))

    def clips(kind, count):
        noise = random.normal(size=(count, 1, 200)) + random.normal(size=(count, 6, 200))
        return [{"cue": Timed(np.arange(6.0), centres[kind] + 0.7 * own)} for own in noise]

    X = [clip for kind, size in enumerate(sizes) for clip in clips(kind, size)]
    familiarity = Familiarity().fit(X, np.repeat(range(len(sizes)), sizes))
    for kind in range(len(sizes)):
        assert (familiarity.decision_function(clips(kind, 20))[:, kind] > FAMILIAR).all()
    assert (familiarity.decision_function(clips(-1, 20)).max(1) < FAMILIAR).mean() > 0.8


def test_a_sketch_keeps_a_pose():
    mask = np.random.default_rng(0).random((9, 13)) > 0.5
    outlined = Pose.outlined(0, Box(1, 2, 3, 4), Silhouette.of(mask, Box(0, 0, 13, 9)))
    pose = Sketch.of(outlined).pose(0)
    assert np.array_equal(pose.silhouette.mask(13, 9), mask)
    assert np.array_equal(pose.joints, outlined.joints)


@pytest.mark.parametrize(
    ("detected", "looks_like", "is_in_hand", "name"),
    [
        ("laptop", "laptop", False, "laptop"),
        ("laptop", "empty", True, None),  # it stands behind them
        ("hair drier", "bottle", True, "bottle"),
        (None, "bottle", False, None),
    ],
)
def test_an_object_needs_both_witnesses(detected, looks_like, is_in_hand, name):
    class Language:
        def phrases(self, phrases, _forms=()):
            return np.array([[looks_like in phrase] for phrase in phrases], float)

        def stills(self, _tokens):
            return np.ones(1)

    held = detected and Detection(detected, Box(0, 0, 1, 1), 1)
    poses = [Pose(t, Box(0, 0, 9, 9), np.ones((13, 3), np.float32), object=held) for t in range(4)]
    looks = CloseLooks()
    looks.show_something = lambda *_: is_in_hand
    hands = Timed(np.zeros(1), np.zeros((1, 1)))
    assert ObjectNamer(None, Language()).name(poses, hands, looks) == name


def test_people_are_matched_across_chapters_by_their_settled_colours():
    def mark(time_s, x, colour):
        return Mark(time_s, Box(x, 0, x + 40, 100), [colour] * 27)

    roster = Roster()
    assert roster.match({1: mark(0, 0, 10)}, {1: mark(5, 0, 10)}) == {1: 1}
    firsts = {1: mark(40, 0, 50), 2: mark(42, 300, 10), 3: mark(55, 0, 30)}
    lasts = {1: mark(45, 0, 11), 2: mark(44, 300, 10), 3: mark(58, 0, 11)}
    assert roster.match(firsts, lasts) == {1: 1, 2: 2, 3: 1}  # 2 is alike, but there with 1


def test_a_late_guess_does_not_repeat_an_event():
    finder = EventFinder(1.0)
    assert len(finder.add([Guess(1, 0, 1, "a", 1, 1)], 4)) == 1
    assert finder.add([Guess(1, 0, 1.3, "a", 1, 1)], 5) + finder.add([], math.inf) == []
