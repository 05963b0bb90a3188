import json
import shutil
import time
from dataclasses import replace

import cv2
import numpy as np
import pytest
from layouts import write_joints_table

import hoir
from hoir import InputError, Segment, UsageError
from hoir.demo.scenes import HEIGHT, RATE_HZ, WIDTH, draw_scene
from hoir.learn.pipeline import Pipeline
from hoir.networks.body_layout import JOINTS
from hoir.stopwatch import recording, stage

QUICK = ["--set", "classifier.epochs=5", "--set", "video.frames=8"]


def test_one_command_runs_every_experiment(cli, msr, tmp_path):
    result = cli(
        "experiment", msr, "--recipe", "graph", *QUICK, "--report", tmp_path, "--json"
    ).json
    assert result["accuracy"]["split"] == "leave one subject out, 2 subjects"
    assert result["classifiers"]["gcn"] == result["accuracy"]
    for name, evaluation in result["classifiers"].items():
        assert evaluation["recipe"]["classifier"]["method"] == name
    assert list(result["ablation"]) == [*result["recipe"]["cues"], "clean-up"]
    assert "lop" not in result["ablation"]["lop"]["cue_weights"]
    assert result["ablation"]["clean-up"]["recipe"]["cleanup"] == {"gain": 0, "sigma_px": 0}
    assert list(result["parts"]["per_class"]) == ["drink", "read book", "toss paper"]
    stages = {"clean-up", "superpixels", "merging", "skeleton", "gist", "reduction", "classifier"}
    assert stages < result["timing"]["stages_ms"].keys()
    assert {"convolution 2", "pooling 2", "dense"} < result["timing"]["layers_ms"].keys()
    assert (len(result["embedding"]["x"]), sum(result["embedding"]["unseen"])) == (48, 24)
    page = (tmp_path / "report.html").read_text("utf-8")
    for title in (
        "Classifiers compared",
        "left out",
        "parts by class",
        "Time by layer",
        "Embedding",
    ):
        assert title in page


def test_what_the_data_does_not_allow_is_said(cli, table):
    result = cli("experiment", table, *QUICK, "--set", "cues=points")
    assert "parts was not run, as no video has true joints" in result.out
    assert "body network" in result.out
    assert cli("experiment", table, "parts").status == 1
    assert cli("experiment", table, "speed").status == 2


def test_nothing_fitted_sees_the_test_subject(table, monkeypatch):
    seen, fit = [], Pipeline.fit_preparation
    monkeypatch.setattr(
        Pipeline, "fit_preparation", lambda *a: seen.append((len(a[1]), len({*a[3]}))) or fit(*a)
    )
    hoir.experiment(table, ["accuracy", "embedding"], recipe="markov", settings={"video.frames": 8})
    assert seen == [(8, 2)] * 4


def test_leaving_one_subject_out_overrides_folds(table):
    segments = [replace(s, fold=str(i % 2)) for i, s in enumerate(hoir.read_data(table))]
    result = hoir.evaluate(segments, leave_one_subject_out=True)
    assert result.split == "leave one subject out, 3 subjects"
    with pytest.raises(InputError, match="two subjects or more"):
        hoir.evaluate(table.parent, leave_one_subject_out=True)


def test_part_rates_count_what_is_near_by_part_and_class(stranger, tmp_path):
    joints = draw_scene("swing_bat", subject=7).joints
    joints[:, JOINTS.index("l_knee")] = np.nan
    segments = []
    for label, shift in (("true", 0), ("moved", 60)):
        joints[:, JOINTS.index("head")] += shift
        video = tmp_path / f"{label}.mp4"
        write_joints_table(shutil.copy(stranger, video), joints, RATE_HZ)
        segments.append(Segment(video, label))
    rates = hoir.experiment(segments, "parts", settings={"video.max_side_px": 240}).parts
    assert (rates.poses, rates.within_15_px["head"], rates.found["head"]) == (24, 0.5, 1)
    assert [rates.per_class[label]["head"] for label in ("true", "moved")] == [1, 0]
    assert "left_knee" not in rates.within_tenth
    assert rates.per_class["true"]["mean"] > 0.8


def write_coco(folder, with_photo):
    scene = draw_scene("drink", 0, frames=1)
    outline = max(cv2.findContours(np.uint8(scene.masks[0]), 0, 2)[0], key=len) + 0.5
    limbs = [
        f"{s}_{j}" for j in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle") for s in "lr"
    ]
    places = [[*scene.joints[0, JOINTS.index(name)], 2] for name in ["head", *limbs]]
    person = {
        "image_id": 7,
        "keypoints": np.ravel([places[0], *[[0, 0, 0]] * 4, *places[1:]]).tolist(),
        "bbox": cv2.boundingRect(np.uint8(scene.masks[0])),
        "segmentation": [outline.ravel().tolist()],
    }
    image = {"id": 7, "width": WIDTH, "height": HEIGHT} | (
        {"file_name": "a.png"} if with_photo else {}
    )
    (folder / "images").mkdir()
    cv2.imwrite(str(folder / "images/a.png"), scene.pictures[0][..., ::-1])
    (file := folder / "people.json").write_text(
        json.dumps({"images": [image], "annotations": [person]})
    )
    return file


def test_part_rates_on_photos(cli, tmp_path):
    file = write_coco(tmp_path, with_photo=True)
    rates = hoir.experiment(file, report=tmp_path).parts
    assert (rates.mask_iou > 0.75, rates.within_tenth["mean"] > 0.9) == (True, True)
    assert "Body-part detection rate" in (tmp_path / "report.html").read_text("utf-8")
    assert cli("experiment", file, "ablation").status == 2


def test_part_rates_of_the_skeleton_on_true_outlines(tmp_path):
    file = write_coco(tmp_path, with_photo=False)
    rates = hoir.experiment(file, recipe="graph").parts
    assert [rates.within_tenth[part] for part in ("head", "left_foot", "right_foot")] == [1, 1, 1]
    with pytest.raises(UsageError, match="outlines and no photos"):
        hoir.experiment(file)


def test_a_stage_is_timed_without_those_inside_it(monkeypatch):
    monkeypatch.setattr(time, "perf_counter", iter([0, 1, 4, 10]).__next__)
    with recording() as seconds, stage("outer"), stage("inner"):
        pass
    monkeypatch.undo()
    assert seconds == {"inner": 3, "outer": 7}
