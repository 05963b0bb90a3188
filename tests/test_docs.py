"""The manual's examples, on drawn clips under the names that it uses."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from test_web import ended

import hoir
from hoir.networks.weights import PACKAGED_BODY
from hoir.workspace.adding import open_project
from hoir.workspace.training import adopt_model

ROOT = Path(__file__).parents[1]
PAGES = {
    page.stem: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
# These wait for Ctrl-C, need a peer or take minutes, and have tests of their own.
ELSEWHERE = re.compile(r"hoir (serve|experiment)|--cluster|rtsp:|camera:|FOLDER")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.S)


def commands(page, program="hoir"):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [line for line in lines if line.startswith(program) and not ELSEWHERE.search(line)]


@pytest.fixture
def files(table, stranger, recording, model_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(table.parent, "hoir-demo/drawn-clips")
    copies = {
        "my-model.hoir": model_file,
        "runs/body/body.safetensors": PACKAGED_BODY,
        "long-recording.mp4": recording,
        **dict.fromkeys(
            ["clip.mp4", "new-clip.mp4", "recording.mp4", "recordings/a.mp4"], stranger
        ),
    }
    boris = ["Observation id,Subject,Behavior,Behavior type,Start (s),Stop (s),Media file name"]
    for figure, name in enumerate(("ann", "bob", "cy"), 1):
        for take, action in enumerate(("drink", "swing_bat"), 1):
            for folder in (f"my-clips/{action}", f"DATA/{action}", "footage"):
                copies[f"{folder}/{name}_{take}.mp4"] = (
                    table.parent / f"{action}/figure{figure}_1.mp4"
                )
            boris.append(f"{name},{name},{action},STATE,0.000,2.000,{name}_{take}.mp4")
    for name, original in copies.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(original, name)
    Path("labels.csv").write_text(blocks("tutorial", "csv")[0])
    Path("no-scene.toml").write_text(blocks("recipes", "toml")[0])
    Path("boris-export.csv").write_text("\n".join(boris))
    Path("who.csv").write_text("recording,subject\nann,a\nbob,b\ncy,b")
    return open_project("labels.csv", "hoir-project")


@pytest.mark.parametrize("page", sorted(page for page in PAGES if commands(page)))
def test_commands(page, files, cli):
    for command in commands(page):
        outcome = cli(*shlex.split(command, comments=True)[1:])
        assert outcome.status == 0, (command, outcome.err)


@pytest.mark.parametrize(
    ("page", "line", "printed"),
    [
        ("README", 0, "swing_bat"),
        ("reference", 1, "drink"),
        ("timeline", 1, "drink"),
        ("methods", 1, "(12, 2) 17 144 512"),
    ],
)
def test_python(page, line, printed, files, capsys):
    Path("example.py").write_text(blocks(page, "python")[0])
    runpy.run_path("example.py")
    assert capsys.readouterr().out.splitlines()[line] == printed


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_http_api(files, serving):
    adopt_model(files, Path("my-model.hoir"))
    app = serving(files)
    for command in commands("app", "curl"):
        subprocess.run(
            command,
            shell=True,
            check=True,
            env=os.environ | {"ADDRESS": app.address, "no_proxy": "*"},
        )
    (job,) = app.desk.jobs
    assert [event["label"] for event in ended(app, job.id)["result"]] == ["swing_bat"]


def test_links_lead_to_pages_and_headings():
    for page, text in PAGES.items():
        for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            assert (ROOT / ("" if page == "README" else "docs") / target).exists(), (page, target)
            titles = re.findall(r"^#+ (.*)", PAGES.get(Path(target).stem or page, ""), re.M)
            anchors = {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}
            assert heading in {"", *anchors}, (page, target, heading)


def test_every_setting_is_listed():
    for section, values in hoir.Recipe().model_dump().items():
        for name in values if isinstance(values, dict) else ():
            assert re.search(rf"`{section}\.{name}`|`{section}\..*`\.{name}`", PAGES["recipes"]), (
                name
            )
