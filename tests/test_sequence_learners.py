import itertools

import numpy as np
import pytest
import torch
from hmmlearn.hmm import GaussianHMM
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn import manifold
from sklearn.base import clone
from sklearn.datasets import make_swiss_roll

from hoir import stages
from hoir.cues.sequence import Timed
from hoir.learn.joining import Joiner
from hoir.learn.sequence_networks import GraphConvolution, build_network, frame_graph

seeds = st.integers(0, 2**16)


def ramps(seed, count=24):
    """Rising and falling sequences of many lengths: only the order of frames tells them apart."""
    random = np.random.default_rng(seed)
    labels = np.resize(["up", "down"], count)
    rises = [np.linspace(-1, 1, random.integers(5, 30))[:, None] for _ in labels]
    signs = np.where(labels == "up", 1, -1)
    return [
        s * r + random.normal(0, 0.3, (len(r), 6)) for s, r in zip(signs, rises, strict=True)
    ], labels


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (stages.Isomap(10, 2), manifold.Isomap(n_neighbors=10, n_components=2)),
        (
            stages.LocallyLinearEmbedding(10, 2, ridge=0.01),
            manifold.LocallyLinearEmbedding(n_neighbors=10, reg=0.01, eigen_solver="dense"),
        ),
    ],
)
def test_embeddings_map_new_rows_as_scikit_learn_does(ours, theirs):
    rows = make_swiss_roll(500, random_state=0)[0]
    found, expected = (model.fit(rows[:400]).transform(rows[400:]) for model in (ours, theirs))
    found *= np.sign((found * expected).sum(0))
    assert found == pytest.approx(expected, abs=0.01 * expected.std())


@pytest.mark.parametrize("embedding", [stages.Isomap(3, 8), stages.LocallyLinearEmbedding(3, 8)])
@given(seeds, st.integers(1, 30))
def test_embeddings_take_few_repeated_or_far_apart_rows(embedding, seed, count):
    random = np.random.default_rng(seed)
    rows = random.integers(0, 3, (count, 4)) + 50 * random.integers(0, 3, (count, 1))
    places = clone(embedding).fit_transform(rows)
    assert (places.shape, np.isfinite(places).all()) == ((count, 8), True)


def test_isomap_keeps_the_distance_between_pieces_that_share_no_neighbour():
    line = np.array([0, 1, 2, 3, 50, 51, 52, 53.0])[:, None]
    places = stages.Isomap(2, 2).fit_transform(line)[:, 0]
    assert np.abs(places - places[0]) == pytest.approx(line[:, 0], abs=0.01)


def as_hmmlearn(model, **settings):
    peer = GaussianHMM(model.states, "diag", init_params="", **settings)
    peer.startprob_, peer.transmat_ = model.start_, model.moves_
    peer.means_, peer.covars_ = model.means_[:, 0], model.variances_[:, 0]
    return peer


@given(seeds, st.integers(1, 5))
def test_hmm_likelihood_matches_hmmlearn(seed, states):
    sequences, _ = ramps(seed, 6)
    model = stages.EmbeddedHMM(states, 1, 1).fit(sequences[::2])
    expected = [as_hmmlearn(model).score(sequence) for sequence in sequences]
    assert model.score_samples(sequences) == pytest.approx(expected)


def test_a_step_of_baum_welch_matches_hmmlearn():
    sequences = ramps(0)[0][::2]
    before, after = (stages.EmbeddedHMM(3, 1, 1, n, prior_frames=0).fit(sequences) for n in (0, 1))
    peer = as_hmmlearn(before, n_iter=1, covars_prior=0)
    peer.fit(np.vstack(sequences), [len(sequence) for sequence in sequences])
    assert after.means_[:, 0] == pytest.approx(peer.means_, abs=1e-5)
    assert after.variances_[:, 0] == pytest.approx(peer.covars_.diagonal(0, 1, 2), abs=1e-5)
    assert after.moves_ == pytest.approx(peer.transmat_, abs=1e-3)


def test_the_embedded_likelihood_is_the_sum_over_every_path():
    sequences = ramps(1)[0][::2]
    model, frames = stages.EmbeddedHMM(2, 3, 2).fit(sequences), sequences[0][:3]

    def over_paths(start, moves, density):
        return sum(
            start[path[0]]
            * np.prod([moves[step] for step in itertools.pairwise(path)])
            * np.prod([density(index, state) for index, state in enumerate(path)])
            for path in itertools.product(range(2), repeat=3)
        )

    def of_frame(time, s):
        pieces, spreads = frames[time].reshape(3, 2), np.sqrt(model.variances_[s])
        return over_paths(
            model.inner_start_[s],
            model.inner_moves_[s],
            lambda piece, k: norm.pdf(pieces[piece], model.means_[s, k], spreads[k]).prod(),
        )

    expected = np.log(over_paths(model.start_, model.moves_, of_frame))
    assert model.score_samples([frames]) == pytest.approx([expected])


@given(seeds)
def test_baum_welch_raises_the_embedded_likelihood(seed):
    sequences = ramps(seed, 10)[0]
    models = (stages.EmbeddedHMM(3, 2, 2, n, prior_frames=0).fit(sequences) for n in range(4))
    assert (np.diff([model.score_samples(sequences).sum() for model in models]) > -0.05).all()


@pytest.mark.parametrize(
    "classifier",
    [
        stages.HMMClassifier(),
        stages.GCNClassifier(epochs=15),
        stages.CNNClassifier(epochs=60),
        stages.FCNClassifier(epochs=300),
    ],
)
def test_classifiers_learn_order_repeatably_and_restore_from_arrays(classifier):
    (sequences, labels), (unseen, expected) = ramps(0), ramps(1)
    state = torch.get_rng_state()
    fitted = clone(classifier).fit(sequences, labels)
    assert fitted.score(unseen, expected) > 0.9
    assert torch.equal(state, torch.get_rng_state())
    restored = clone(classifier)
    restored.classes_ = fitted.classes_
    unseen.append(unseen[0][:1])
    for same in (restored.restore(fitted.to_arrays()), clone(classifier).fit(sequences, labels)):
        assert same.predict_proba(unseen) == pytest.approx(fitted.predict_proba(unseen), abs=1e-6)


def test_the_gcn_has_the_papers_layers_and_rule():
    frames = torch.tensor([[0, 5, 9, 0.1, 20, 30, 0.2, 40]])[..., None]
    links = frame_graph(frames)[0].numpy()
    assert np.flatnonzero(links[0]).tolist() == [0, 1, 3, 6]
    assert links[0, 0] > links[0, 3] > links[0, 6] > links[0, 1]
    layer, roots = GraphConvolution(1, 3), np.diag(links.sum(1) ** -0.5)
    weights, bias = (tensor.detach().numpy() for tensor in layer.parameters())
    expected = roots @ links @ roots @ frames[0].numpy() @ weights.T + bias
    found = layer((frames, frame_graph(frames)))[0][0].detach().numpy()
    assert found == pytest.approx(np.maximum(expected, 0.2 * expected), abs=1e-4)
    shapes = [tuple(w.shape) for w in build_network("gcn", 12, 64, 9).parameters() if w.dim() > 1]
    assert shapes == [(1024, 64), (2048, 1024), (9, 3 * 2048)]


def test_the_joiner_weighs_cues_equally_or_by_what_subjects_agree_on():
    random, (sequences, labels) = np.random.default_rng(0), ramps(0)
    subjects, rooms = np.arange(24) // 6, random.normal(0, 50, (4, 300))
    clips = [
        {
            "action": Timed(np.arange(len(values)) / 10, values),
            "room": Timed(np.zeros(1), rooms[subject, None]),
            "unseen": Timed.empty(2),
        }
        for values, subject in zip(sequences, subjects, strict=True)
    ]
    assert Joiner(False).fit(clips, labels).shares_ == pytest.approx([0.5, 0.5, 0], abs=0.06)
    joiner = Joiner().fit(clips, labels, subjects)
    assert joiner.shares_[0] > 0.95
    (joined,) = joiner.transform(clips[:1])
    assert (joined.values.shape, np.isfinite(joined.values).all()) == (
        (len(sequences[0]), 308),
        True,
    )
