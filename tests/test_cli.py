import csv
import re
import subprocess
import sys

import cv2
import numpy as np
import pytest

import hoir
from hoir.demo.scenes import draw_scene


def test_help_imports_nothing_heavy():
    printed = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hoir", "--help"], capture_output=True, text=True
    )
    assert "evaluate" in printed.stdout
    assert not re.search(r"\| +(numpy|torch|pydantic|av)$", printed.stderr, re.MULTILINE)


def test_demo_says_that_it_is_drawn_and_ends_with_the_next_command(cli, tmp_path):
    result = cli("demo", "--out", tmp_path)
    assert result.status == 0
    assert "are drawn" in result.out
    assert "are drawn" in (tmp_path / "report.html").read_text("utf-8")
    assert result.out.splitlines()[-1].split()[:2] == ["hoir", "train"]
    assert hoir.load(tmp_path / "demo.hoir").clips == 32


def test_train_on_folders_then_predict(cli, table, stranger, tmp_path):
    assert cli("train", table.parent, "-o", tmp_path / "new/m.hoir").status == 0
    (answer,) = cli("predict", tmp_path / "new/m.hoir", stranger, "--json").json
    assert (answer["path"], answer["label"]) == (str(stranger), "swing_bat")
    assert answer["scores"][answer["best_guess"]] == answer["confidence"]


def test_predict_labels_the_others_and_exits_1(cli, model_file, stranger, empty_room):
    result = cli("predict", model_file, "gone.mp4", stranger, empty_room)
    assert (result.status, result.err) == (1, "Error: gone.mp4: there is no such file\n")
    assert re.fullmatch(r".*: swing_bat \(\d+%\)\n.*: none; .*nobody is in view\n", result.out)


def test_evaluate_reports_consistent_figures(cli, table):
    result = cli("evaluate", table, "--json").json
    assert (result["clips"], result["skipped"], result["caveat"]) == (12, 0, None)
    assert result["split"] == "leave one subject out, 3 subjects"
    assert result["accuracy"] == pytest.approx(np.trace(result["confusion"]) / 12)
    assert result["accuracy"] == pytest.approx(np.mean(list(result["per_subject"].values())))
    assert result["interval"][0] < result["accuracy"] <= result["interval"][1]
    assert result["accuracy"] > 0.8
    assert np.sum(cli("evaluate", table, "--json", "--shots", 1).json["confusion"]) == 10 * 4


def test_evaluate_without_subjects_says_that_it_flatters(cli, table):
    assert "flatters" in "".join(cli("evaluate", table.parent).out.splitlines()[:3])


def test_report_is_one_page_that_shows_mistakes_and_keeps_text_as_text(cli, table, tmp_path):
    label = "<script>$\\x$ 飲む"
    rows = [[s.source, s.label.replace("drink", label), s.subject] for s in hoir.read_data(table)]
    rows[-1][1] = "read"
    with (file := tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows([["path", "label", "subject"], *rows, ["gone.mp4", "read", "x"]])
    assert cli("evaluate", file).status == 1
    result = cli("evaluate", file, "--report", tmp_path, "--skip-unreadable", "--json")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert (result.json["skipped"], "gone.mp4" in result.err) == (1, True)
    assert "<b>read</b> taken for <b>swing_bat</b>" in page
    assert page.count("data:image/jpeg") == len(result.json["mistakes"])
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert set(re.findall(r'(?:src|href)="(.....)', page)) == {"data:"}


def test_inspect_writes_true_masks_by_frame_number(cli, stranger, empty_room, tmp_path):
    result = cli("inspect", stranger, "--out", tmp_path, "--json").json
    assert [result[key] for key in ("frames", "width", "height", "people")] == [24, 320, 240, 1]
    assert (result["duration_s"], result["tracks"][0]["acts"]) == (pytest.approx(2), True)
    masks = np.array([cv2.imread(str(tmp_path / f"masks/{i:05}.png"), 0) > 0 for i in range(24)])
    truth = draw_scene("swing_bat", subject=7).masks
    assert (masks & truth).sum() / (masks | truth).sum() > 0.75
    assert len((tmp_path / "people.csv").read_text().splitlines()) == 1 + 24

    assert "Nobody is in view" in cli("inspect", empty_room, "--out", tmp_path).out
    assert [cv2.imread(str(file)).any() for file in tmp_path.glob("masks/*")] == [False] * 12


def test_inspect_keeps_masks_that_it_did_not_write(cli, stranger, tmp_path):
    (tmp_path / "masks").mkdir()
    (tmp_path / "masks/00000.png").write_text("drawn by hand")
    assert cli("inspect", stranger, "--out", tmp_path).status == 1
    assert (tmp_path / "masks/00000.png").read_text() == "drawn by hand"


def test_recipe_file_and_settings_combine(cli, table, tmp_path):
    (recipe := tmp_path / "r.toml").write_text('cues = ["points"]\n[classifier]\nfreedom = 1\n')
    used = cli(
        "evaluate", table, "--json", "--recipe", recipe, "--set", "classifier.freedom=2"
    ).json["recipe"]
    assert (used["cues"], used["classifier"]["freedom"]) == (["points"], 2)
    recipe.write_text("[video]\nframe = 3\n")
    result = cli("evaluate", table, "--recipe", recipe)
    assert (result.status, "did you mean video.frames" in result.err) == (1, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "video.frame=3"], "did you mean video.frames"),
        (["--set", "video.frames=many"], "video.frames cannot be 'many'"),
        (["--set", "cues=body,feet"], "cues cannot be 'feet'"),
        (["--set", "frames"], "KEY=VALUE"),
        (["--recipe", "best"], "no recipe 'best'"),
        (["--workers", "0"], "1 or more"),
        (["--shots", "0"], "1 or more"),
        (["--device", "tpu"], "cpu, cuda"),
        (["--precision", "int4"], "int8"),
        (["--nonsense"], "nonsense"),
    ],
)
def test_bad_usage_exits_2(cli, table, options, message):
    result = cli("evaluate", table, "--json", *options)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
