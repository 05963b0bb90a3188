"""The published recipes and their mixes, from files to labels."""

import shutil

import cv2
import numpy as np
import pytest
from layouts import kinect_rows, write_joints_table

import hoir
from hoir import InputError, InputWarning, Segment, UsageError
from hoir.demo.scenes import draw_scene
from hoir.extraction.labelled import extract_labelled
from hoir.options import Options
from hoir.recipe import make_recipe
from hoir.recipe.learners import make_pipeline
from hoir.recipe.parts import Parts
from hoir.recognizer.fitting import training_set
from hoir.video.writer import write_video

QUICK = {"classifier.epochs": 20, "video.frames": 8}


def clips_of(data, recipe, settings):
    return extract_labelled(
        data, make_recipe(recipe, settings), Options(), skip_unreadable=False
    ).clips


@pytest.mark.parametrize(("name", "values", "reduced"), [("graph", 9213, 64), ("markov", 449, 32)])
def test_the_vectors_have_the_papers_sizes(table, name, values, reduced):
    clips = clips_of(table, name, QUICK)
    pipeline = make_pipeline(make_recipe(name), Options()).fit_preparation(*training_set(clips))
    assert pipeline.joiner.widths_.sum() == values
    assert pipeline.prepare([clips[0].cues])[0]["joined"].values.shape == (8, reduced)


@pytest.mark.parametrize("name", ["graph", "markov"])
def test_as_published_they_load_no_network(table, name, stranger, tmp_path, monkeypatch):
    monkeypatch.setattr("hoir.networks.weights.Weights", lambda *_, **__: pytest.fail("a network"))
    hoir.train(table, tmp_path / "m", recipe=name, settings=QUICK)
    assert hoir.load(tmp_path / "m").predict(stranger).best_guess in (
        "drink",
        "phone",
        "read",
        "swing_bat",
    )


@pytest.mark.parametrize(
    ("name", "settings", "is_sound"),
    [
        ("graph", {"people": "default"}, True),
        ("markov", {"people": "default"}, True),
        (
            "graph",
            {"people.silhouettes": "network", "classifier": "default", "reduction": "none"},
            True,
        ),
        ("default", {"classifier": "gcn"}, True),
        ("default", {"classifier": "markov", "reduction": "isomap", "cleanup": "graph"}, True),
        ("default", {"cues": "points,lop", "people.points": "skeleton", "classifier": "cnn"}, True),
        ("default", {"people": "markov", "reduction": "lle"}, False),
        ("markov", {"people.points": "network", "classifier": "fcn", "regions": "graph"}, False),
    ],
)
def test_any_mix_trains_saves_and_caches(
    table, stranger, empty_room, tmp_path, monkeypatch, name, settings, is_sound
):
    """Merged regions are too poor to expect the right label of."""
    trained = hoir.train(table, tmp_path / "m", recipe=name, settings=QUICK | settings)
    expected = trained.predict([stranger, empty_room])
    assert sum(trained.cue_weights.values()) == pytest.approx(1)
    assert not is_sound or (expected[0].best_guess, expected[1].label) == ("swing_bat", None)
    monkeypatch.setattr(Parts, "window", lambda *_: pytest.fail("not cached"))
    assert hoir.load(tmp_path / "m").predict([stranger, empty_room]) == expected


def test_one_and_many_workers_give_the_same_cues(stranger, table):
    segments, recipe = (
        [Segment(stranger, "a"), hoir.read_data(table)[0]],
        make_recipe("graph", QUICK),
    )
    one, many = (
        extract_labelled(segments, recipe, Options(n, cache=False), skip_unreadable=False).clips[0]
        for n in (1, 3)
    )
    for name, cue in one.cues.items():
        np.testing.assert_array_equal(cue.values, many.cues[name].values)


@pytest.mark.parametrize("name", ["graph", "markov"])
def test_one_frame_tiny_and_blank_clips_are_labelled(name, tmp_path):
    room = draw_scene("read", 0, frames=1).pictures[0]
    clips = {"one": [room], "tiny": [room[:2, :6].copy()] * 3, "blank": [0 * room] * 2}
    for label, pictures in clips.items():
        write_video(tmp_path / label / "a.mp4", pictures, 10)
    model = hoir.train(tmp_path, recipe=name, settings=QUICK)
    for prediction in model.predict(tmp_path.glob("*/a.mp4")):
        assert sum(prediction.scores.values()) == pytest.approx(1)


def test_stages_swap_whole_and_then_by_setting(tmp_path):
    (file := tmp_path / "r.toml").write_text('base = "markov"\nclassifier = "gcn"\n')
    recipe = make_recipe(file, {"reduction.dimensions": 5, "reduction": "graph", "cues": "graph"})
    assert (recipe.regions.method, recipe.classifier.method) == ("felzenszwalb", "gcn")
    assert (recipe.reduction.method, recipe.reduction.dimensions, len(recipe.cues)) == (
        "isomap",
        5,
        6,
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"people.silhouettes": "none"}, "skeleton points need a silhouette"),
        ({"people.silhouettes": "none", "people.points": "recorded"}, "liop needs a silhouette"),
        ({"people": "best"}, "use one of default, graph, markov"),
        ({"classifier": "svm"}, "classifier.method cannot be 'svm'"),
    ],
)
def test_a_mix_that_cannot_work_is_refused_with_the_reason(settings, message):
    with pytest.raises(UsageError, match=message):
        make_recipe("markov", settings)


def test_graph_uses_depth_and_markov_ignores_it(msr, tmp_path):
    for video in msr.rglob("*.avi"):
        shutil.copy(video, tmp_path)
    for name, differs in (("graph", True), ("markov", False)):
        with_depth, without = (clips_of(data, name, QUICK)[0].cues for data in (msr, tmp_path))
        same = np.array_equal(with_depth["posture"].values, without["posture"].values, True)
        assert same != differs
    settings = QUICK | {"people.points": "recorded", "people.silhouettes": "none"}
    settings |= {"cues": "lop,posture", "video.depth": "always"}
    head = clips_of(msr, "graph", settings)[0].cues["lop"].values[0, :576].reshape(12, 12, 4)
    assert (head[6, 6].argmax(), head[..., [0, 1, 3]].max(), head[0, 0].max()) == (2, 0.5, 0.5)


def test_a_model_that_learnt_from_depth_refuses_a_clip_without(msr, stranger, tmp_path):
    hoir.train(msr, tmp_path / "m", recipe="graph", settings=QUICK)
    with pytest.raises(InputError, match=r"stranger\.mp4: it has no depth"):
        hoir.load(tmp_path / "m").predict(stranger)
    with pytest.warns(InputWarning, match="no clip's depth is used"):
        mixed = hoir.train(
            [*hoir.read_data(msr), Segment(stranger, "x")], recipe="graph", settings=QUICK
        )
    assert mixed.recipe.video.depth == "never"


def test_depth_files_alone_are_clips(msr, tmp_path):
    for file in msr.rglob("*_depth.bin"):
        shutil.copy(file, tmp_path)
    result = hoir.evaluate(tmp_path, recipe="graph", settings=QUICK | {"classifier": "fusion"})
    assert (result.clips, result.recipe.video.depth) == (6, "always")


@pytest.mark.parametrize("name", ["default", "graph", "markov"])
def test_joints_without_video_work_with_the_point_cues(cli, msr, stranger, tmp_path, name):
    arrays = {
        f"a{number:02}_s{subject:02}_e01": kinect_rows(
            draw_scene(action, subject, frames=10).joints  # as fast as the skeleton files
        )[:, :, 0, :3]
        for number, action in ((1, "drink"), (3, "read"), (10, "swing_bat"))
        for subject in range(1, 5)
    }
    arrays["a01_s01_e01"][3, 5] = np.nan
    np.savez(archive := tmp_path / "joints.npz", **arrays)
    trained = cli("train", archive, "-o", tmp_path / "m", "--recipe", name)
    assert (trained.status, "joints without video" in trained.err) == (0, True)
    files = archive / "a10_s02_e01", msr / "pack1/a03_s02_e01_skeleton.txt", stranger, archive
    result = cli("predict", tmp_path / "m", *files, "--json")
    assert [p["label"] for p in result.json[:3]] == ["toss paper", "read book", "drink"]
    assert (len(result.json), "stranger.mp4: it has no recorded joints" in result.err) == (14, True)


def test_posture_is_in_space_for_all_clips_or_for_none(msr, tmp_path):
    flat = write_joints_table(tmp_path / "flat.mp4", draw_scene("read", 0).joints, 12)
    skeletons = [Segment(file, file.name[:3]) for file in msr.rglob("*.txt")]
    chosen = {"recipe": "markov", "settings": {"cues": "posture"}}
    with pytest.raises(InputError, match="its joints have no depth"):
        hoir.train(skeletons, **chosen).predict(flat)
    with pytest.warns(InputWarning, match="no clip's depth is used"):
        mixed = hoir.train([*skeletons, Segment(flat, "a03")], **chosen)
    assert (mixed.recipe.joints.depth, mixed.predict(flat).label) == ("never", "a03")


def test_joints_without_video_are_refused_where_pictures_are_needed(msr, model):
    skeletons = [Segment(file, file.name[:3]) for file in msr.rglob("*.txt")]
    with pytest.raises(UsageError, match="set cues to points or posture"):
        hoir.train(skeletons, recipe="graph", settings={"cues": "gist"})
    with pytest.raises(InputError, match="joints without video"):
        model.predict(skeletons[0])


def test_inspect_draws_every_stage(cli, msr, empty_room, tmp_path):
    video = msr / "pack1/a01_s01_e01_rgb.avi"
    assert (
        cli("inspect", video, "--recipe", "graph", "--out", tmp_path, "--json").json["frames"] == 10
    )
    stages = ["stage-cleanup", "stage-regions", "stage-skeleton", "people"]
    cues = [f"cue-{name}" for name in make_recipe("graph").cues]
    assert {file.stem for file in tmp_path.glob("*.jpg")} == {*stages, *cues}
    assert all(cv2.imread(str(file)).std() > 10 for file in tmp_path.glob("*.jpg"))
    assert cv2.imread(str(tmp_path / "masks/00009.png")).shape[:2] == (480, 640)
    hoir.inspect(empty_room, tmp_path, recipe="markov", settings={"people": "default"})
    assert {file.stem for file in tmp_path.glob("*.jpg")} == {"stage-cleanup", "people", "cue-gist"}
