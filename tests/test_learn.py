import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import softmax
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict, cross_val_score
from sklearn.preprocessing import KernelCenterer

from hoir.cues.sequence import Timed
from hoir.learn.fusion import FusionClassifier
from hoir.learn.kernel import Kernel
from hoir.learn.weighting import INTERCEPT, left_out_loss


def timed(values):
    return Timed(np.arange(len(values), dtype=float), np.float32(values))


def samples(count, seed, signal=1.0, classes=3):
    """One cue that tells the class, and one that is noise."""
    random = np.random.default_rng(seed)
    labels = np.arange(count) % classes
    cues = [
        {
            "useful": timed(signal * np.eye(6)[label] + random.normal(size=(4, 6))),
            "noise": timed(random.normal(size=(4, 6))),
        }
        for label in labels
    ]
    return cues, labels


def problem(seed):
    random = np.random.default_rng(seed)
    kernels = np.array([rbf_kernel(random.normal(size=(18, 3))) for _ in range(2)])
    groups = random.permutation(18) % 4
    hints = random.normal(size=(18, 2)) / 5
    return random.uniform(0.2, 2, 4), kernels, np.eye(2)[np.arange(18) % 2], hints, groups


@given(st.integers(0, 1000))
def test_closed_form_equals_refitting_without_each_group(seed):
    values, kernels, targets, hints, groups = problem(seed)
    ridge = KernelRidge(alpha=values[2], kernel="precomputed")
    kernel = INTERCEPT + np.tensordot(values[:2], kernels, 1)
    scores = hints + cross_val_predict(
        ridge, kernel, targets - hints, groups=groups, cv=LeaveOneGroupOut()
    )
    expected = log_loss(targets, softmax(values[3] * scores, 1), normalize=False)
    assert left_out_loss(values, kernels, targets, hints, groups)[0] == pytest.approx(expected)


@given(st.integers(0, 1000))
def test_gradient_equals_finite_differences(seed):
    values, *rest = problem(seed)
    numeric = approx_fprime(values, lambda v: left_out_loss(v, *rest)[0], 1e-6)
    assert left_out_loss(values, *rest)[1] == pytest.approx(numeric, abs=1e-3)


def test_kernel_is_scikit_learns_centred_gaussian():
    rows, new = np.random.default_rng(0).normal(size=(2, 12, 5)) * [1, 2, 3, 4, 5]
    kernel, on_rows = Kernel.fit(rows)
    assert on_rows == pytest.approx(kernel(rows), abs=1e-6)
    a, b = ((x - rows.mean(0)) / kernel.spread for x in (rows, new))
    centre = KernelCenterer().fit(own := rbf_kernel(a, gamma=0.25))
    expected = (
        centre.transform(rbf_kernel(b, a, gamma=0.25)) / np.diag(centre.transform(own)).mean()
    )
    assert kernel(new) == pytest.approx(expected, abs=5e-3)


def test_the_useful_cue_gets_the_weight():
    weights = FusionClassifier().fit(*samples(150, 0)).cue_weights_
    assert weights["useful"] > 1.5 * weights["noise"]


@pytest.mark.parametrize("signal", [0, 0.6, 1.5])
def test_confidence_matches_accuracy_on_new_samples(signal):
    gaps = []
    for seed in range(4):
        cues, labels = samples(600, 10 + seed, signal)
        probabilities = FusionClassifier().fit(*samples(150, seed, signal)).predict_proba(cues)
        gaps.append(np.mean(probabilities.max(1) - (probabilities.argmax(1) == labels)))
    assert abs(np.mean(gaps)) < 0.1


def test_one_clip_a_class_is_enough():
    cues, labels = samples(60, 1, signal=12)
    assert FusionClassifier().fit(*samples(3, 0, signal=12)).score(cues, labels) > 0.85


def test_names_help_only_as_far_as_they_fit_the_examples():
    def accuracy(directions):
        hits = []
        for seed in range(10):
            train, test = (
                (
                    [
                        {"body": timed(np.hstack([c["useful"].values, *[c["noise"].values] * 3]))}
                        for c in cues
                    ],
                    labels,
                )
                for cues, labels in (samples(3, seed, 2), samples(90, 100 + seed, 2))
            )
            fitted = FusionClassifier(directions=lambda _: directions).fit(*train)
            restored = FusionClassifier().restore(fitted.to_arrays())
            assert np.array_equal(restored.predict_proba(test[0]), fitted.predict_proba(test[0]))
            hits.append(fitted.score(*test))
        return np.mean(hits)

    apt, without = np.eye(3, 24), accuracy(None)
    assert accuracy(apt) > without + 0.1
    assert accuracy(np.roll(apt, 1, 0)) == pytest.approx(without, abs=0.02)


def test_direction_in_time_is_seen():
    rising = np.linspace(0, 1, 5)[:, None]
    model = FusionClassifier().fit(
        [{"x": timed(rising)}, {"x": timed(rising[::-1])}], ["up", "down"]
    )
    slower = np.linspace(0, 1, 11)[:, None]
    assert list(model.predict([{"x": timed(slower[::-1])}, {"x": timed(slower)}])) == ["down", "up"]


@pytest.mark.parametrize("missing_in_training", [slice(0, None, 5), slice(None)])
def test_an_empty_cue_leaves_the_others_to_decide(missing_in_training):
    (train, labels), (test, truth) = samples(60, 0, 3), samples(30, 1, 3)
    for cues in train[missing_in_training] + test[::2]:
        cues["noise"] = timed(np.empty((0, 6)))
    assert FusionClassifier().fit(train, labels).score(test, truth) > 0.9


def test_past_the_stored_limit_all_clips_still_count():
    (train, labels), test = samples(900, 0, 0.8), samples(900, 1, 0.8)
    bounded = FusionClassifier(max_stored=45).fit(train, labels)
    assert len(bounded.dual_) == 45
    assert bounded.score(*test) > FusionClassifier().fit(train[:45], labels[:45]).score(*test)


def test_it_works_with_scikit_learns_tools():
    model = clone(FusionClassifier(freedom=1))
    assert model.get_params()["freedom"] == 1
    assert cross_val_score(model, *samples(45, 0, 3), cv=3).mean() > 0.9
