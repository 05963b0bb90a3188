"""Each released format must go on opening, with the same answers. Never remake these files."""

from pathlib import Path

import numpy as np
import pytest
from layouts import write_joints_table

import hoir
from hoir.cues.sequence import Timed
from hoir.demo.scenes import draw_scene
from hoir.options import Options
from hoir.recipe.learners import make_pipeline
from hoir.recognizer.model_file import read_model


def test_format_1():
    """Trained on six drawn clips; its body network is cut to a few bytes to keep it small."""
    header, arrays = read_model(Path(__file__).with_name("stored") / "format-1.hoir")
    assert (header.classes, header.recipe.cues) == (["drink", "phone", "read"], ("points",))
    assert header.stage_versions == {"people": 1, "points": 1}
    classifier = make_pipeline(header.recipe, Options()).restore(arrays, header.classes)
    values = arrays["points/level/mean"] + np.sin(np.arange(5 * 294)).reshape(5, 294) / 10
    (scores,) = classifier.predict_proba([{"points": Timed(np.arange(5.0), np.float32(values))}])
    assert scores == pytest.approx([0.410273, 0.170701, 0.419026], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "scores"),
    [("lle-hmm", [0.00812, 0.99, 0.00197]), ("isomap-fusion", [5.45e-9, 1, 8.65e-10])],
)
def test_format_1_with_a_reduction(name, scores, tmp_path):
    """Trained on the drawn joints of six clips."""
    model = hoir.load(Path(__file__).with_name("stored") / f"format-1-{name}.hoir")
    clip = write_joints_table(tmp_path / "a.mp4", draw_scene("phone", 5, frames=8).joints, 12)
    assert list((prediction := model.predict(clip)).scores.values()) == pytest.approx(
        scores, rel=0.05
    )
    assert (prediction.label, prediction.familiarity) == ("phone", None)
    with pytest.warns(hoir.InputWarning, match="older than timelines"):
        assert model.timeline(clip).durations_s.keys() == {clip}


def test_the_format_keeps_the_array_names_of_graph(table, tmp_path):
    """A stored GCN would be too large to keep here."""
    hoir.train(
        table, tmp_path / "m", recipe="graph", settings={"classifier.epochs": 1, "video.frames": 8}
    )
    layers = ("convolution_1.linear", "convolution_2.linear", "dense")
    assert set(read_model(tmp_path / "m")[1]) == {
        "scale",
        *(f"familiarity/{name}" for name in ("mean", "scale", "shares", "coefficients")),
        *(f"{layer}.{name}" for layer in layers for name in ("weight", "bias")),
        *(f"spm_encoder/{name}" for name in ("vocabulary", "mean", "components")),
        *(f"joiner/{name}" for name in ("widths", "mean", "shares", "level_scale", "change_scale")),
        *(f"reducer/{name}" for name in ("rows", "geodesics", "offsets", "axes")),
    }


def test_older_formats_keep_the_ways_of_their_time():
    recipe = read_model(Path(__file__).with_name("stored") / "format-2.hoir")[0].recipe
    assert (recipe.video.white, recipe.video.as_stored, recipe.classifier.names) == (0, True, False)


def test_format_3():
    """Trained on the scenes of four drawn clips."""
    header, arrays = read_model(Path(__file__).with_name("stored") / "format-3.hoir")
    assert (header.recipe.video.white, header.recipe.classifier.names) == (112, True)
    classifier = make_pipeline(header.recipe, Options()).restore(arrays, header.classes)
    values = arrays["names/means"] + np.sin(np.arange(3 * 768)).reshape(3, 768) / 10
    (scores,) = classifier.predict_proba([{"scene": Timed(np.arange(3.0), np.float32(values))}])
    assert scores == pytest.approx([0.479781, 0.520219], abs=1e-4)


def test_format_2(tmp_path):
    """Trained on the drawn joints of six clips, two of them as background."""
    model = hoir.load(Path(__file__).with_name("stored") / "format-2.hoir")
    clip = write_joints_table(tmp_path / "a.mp4", draw_scene("phone", 5, frames=8).joints, 12)
    prediction = model.predict(clip)
    assert prediction.scores == pytest.approx({"drink": 2.53e-7, "phone": 1}, rel=0.05)
    assert prediction.familiarity == pytest.approx(2.461, abs=0.01)
    assert [(event.label, event.object) for event in model.timeline(clip)] == [
        ("phone", "receiver")
    ]
