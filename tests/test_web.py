import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from io import BytesIO

import av
import httpx
import pytest
from test_video import number, numbered, write

import hoir
from hoir.video import open_video
from hoir.workspace import adding
from hoir.workspace.adding import open_project
from hoir.workspace.exports import ENDINGS
from hoir.workspace.training import adopt_model


@pytest.fixture
def app(serving, table, tmp_path):
    return serving(open_project(table, tmp_path / "project"))


def until(app, job_id, is_so):
    deadline = time.monotonic() + 240
    while not is_so(job := app.http.get(f"jobs/{job_id}").json()):
        assert time.monotonic() < deadline, job
        time.sleep(0.02)
    return job


def ended(app, job_id):
    return until(app, job_id, lambda job: job["state"] not in ("waiting", "running"))


def run(app, kind, **body):
    return ended(app, app.http.post(f"jobs/{kind}", json=body).raise_for_status().json()["id"])


def upload(app, file, name=None):
    return app.http.put("uploads", params={"name": name or file.name}, content=file.read_bytes())


def test_only_the_printed_address_and_own_pages_get_in(app):
    root = app.address.rsplit("/", 2)[0]
    assert app.http.get("project", headers={"Origin": root}).status_code == 200
    for path in ("", "api/project", "app.js", "wrong/api/project", "é/api/project"):
        assert app.http.get(f"{root}/{path}").status_code == 403
    for headers in ({"Host": "example.org"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}):
        assert app.http.put("classes", json={"new": "x"}, headers=headers).status_code == 403
    assert "x" not in app.desk.project.classes
    page = app.http.get(app.address)
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert app.http.get(app.address[:-1], follow_redirects=True).text == page.text
    assert app.http.put("classes", json={"new": "x" * 2**21}).status_code == 413


def test_nothing_outside_the_given_folders_is_read(app, stranger, table, tmp_path):
    outside = os.path.relpath(stranger, table.parent)
    for path in (stranger, table.parent / outside, "../elsewhere.mp4"):
        answer = app.http.post("jobs/predict", json={"paths": [str(path)]})
        assert (answer.status_code, "leads outside" in answer.json()["error"]) == (400, True)
    assert app.http.get(f"{app.address}%2e%2e/guard.py").status_code == 404
    added = upload(app, stranger).json()
    os.unlink(added["path"])  # noqa: PTH108
    os.symlink(stranger, added["path"])  # noqa: PTH211
    for part in ("play", "thumbnail"):
        assert app.http.get(f"videos/{added['id']}/{part}").status_code == 400


def test_uploads_stay_in_the_project_and_replace_nothing(app, stranger, empty_room, monkeypatch):
    first, same, other = (
        upload(app, file, "../../<b>é.mp4").json() for file in (stranger, stranger, empty_room)
    )
    assert first == same != other
    videos = app.desk.project.folder / "videos"
    assert (
        "notes.mp4: it is not a video" in app.http.put("uploads?name=notes.mp4", content=b"no").text
    )
    monkeypatch.setattr(adding, "MAX_UPLOAD_BYTES", 100)
    assert "an upload may have" in upload(app, stranger).json()["error"]
    kept = sorted(file.read_bytes() for file in videos.rglob("*") if file.is_file())
    assert kept == sorted(file.read_bytes() for file in (stranger, empty_room))


@pytest.mark.parametrize(
    "label", [{"label": 1}, {"label": "a", "start_s": 2, "end_s": 1}, {"label": "a", "start": 1}]
)
def test_a_bad_label_is_refused_with_a_cause(app, label):
    before = app.desk.project.labels
    answer = app.http.post(f"videos/{min(app.desk.project.videos)}/labels", json={"add": [label]})
    assert (answer.status_code, list(answer.json())) == (400, ["error"])
    assert app.desk.project.labels == before


def test_a_copy_plays_the_same_frames_at_the_same_times(app, stranger, tmp_path):
    pictures, times_ms = list(map(numbered, range(5))), [5000, 5040, 5300, 5310, 7000]
    video = upload(app, write(tmp_path / "uneven.mkv", pictures, "ffv1", times_ms)).json()["id"]
    job = app.http.post(f"videos/{video}/playback").json()["job"]
    assert ended(app, job)["state"] == "done"
    assert app.http.post(f"videos/{video}/playback").json()["times_s"] == [0, 0.04, 0.3, 0.31, 2]
    (copy := tmp_path / "copy.mp4").write_bytes(app.http.get(f"videos/{video}/play").content)
    assert [number(frame) for frame in open_video(copy).frames()] == list(range(5))
    with av.open(str(copy)) as container:
        assert [frame.time for frame in container.decode()] == [0, 0.04, 0.3, 0.31, 2]
    own = upload(app, stranger).json()["id"]
    part = app.http.get(f"videos/{own}/play", headers={"Range": "bytes=10-19"})
    assert (part.status_code, part.content) == (206, stranger.read_bytes()[10:20])


def test_jobs_fail_crash_and_are_cancelled_and_the_next_one_runs(app, model, model_file, table):
    clip, project = table.parent / "drink/figure1_1.mp4", app.desk.project
    assert "no model yet" in run(app, "predict", paths=[str(clip)])["error"]
    adopt_model(project, model_file)
    for state, stop in (
        ("cancelled", lambda job: app.http.delete(f"jobs/{job}")),
        ("failed", lambda _: app.desk._main._process.kill()),
    ):
        job = app.http.post("jobs/train", json={}).json()["id"]
        until(app, job, lambda job: job["step"])
        stop(job)
        assert ended(app, job)["state"] == state
        assert project.model_file.read_bytes() == model_file.read_bytes()
    (found,) = run(app, "predict", paths=[str(clip)])["result"]
    assert found["scores"] == pytest.approx(model.predict(clip).scores)
    assert (
        "missing.mp4: there is no such file" in run(app, "timeline", paths=["missing.mp4"])["error"]
    )


def test_corrections_outlast_new_findings_and_reach_every_export(app, model, model_file, recording):
    adopt_model(project := app.desk.project, model_file)
    video, path = upload(app, recording).json().values()
    expected = [(event.label, event.start_s) for event in model.timeline(recording)]
    events = run(app, "timeline", paths=[path])["result"]
    assert [(event["label"], event["start_s"]) for event in events] == expected
    assert run(app, "review", video=video)["state"] == "done"
    first, second = app.http.get(f"videos/{video}").json()["events"]
    assert sum(first["cues"].values()) == pytest.approx(1, abs=0.01)
    own = {name: first[name] for name in ("start_s", "end_s", "person")} | {"label": "=1+1"}
    app.http.post(f"videos/{video}/labels", json={"add": [own]}).raise_for_status()
    labels = project.tables.labels_file.read_bytes()
    run(app, "review", video=video)
    assert project.tables.labels_file.read_bytes() == labels
    assert app.http.get(f"videos/{video}").json()["events"] == [second]

    def export(kind, **body):
        job = run(app, "export", format=kind, **body)
        return job["result"], app.http.get(f"jobs/{job['id']}/file").raise_for_status().content

    files = {kind: export(kind, video=video) for kind in ENDINGS}
    for kind in ("csv", "json", "jsonl", "elan", "boris", "label-studio"):
        read = hoir.read_data(files[kind][0], label_rate_hz=24)
        assert [event.label for event in read] == ["=1+1", second["label"]]
    assert b",'=1+1," in files["csv"][1]
    assert b",'=1+1," in files["summary"][1]
    assert open_video(files["overlay"][0]).last_time_s() == pytest.approx(
        open_video(recording).last_time_s()
    )
    assert (files["png"][1][:4], files["pdf"][1][:4]) == (b"\x89PNG", b"%PDF")
    assert len(json.loads(export("json", predictions=False)[1])) == 13
    assert len(zipfile.ZipFile(BytesIO(export("elan")[1])).namelist()) == 13


def test_labels_outlast_a_killed_server(stranger, tmp_path):
    shutil.copy(stranger, tmp_path)
    command = [sys.executable, "-m", "hoir", "serve", "stranger.mp4", "--no-browser", "--project=p"]
    for count, stop in (
        (1, subprocess.Popen.kill),
        (2, lambda own: own.send_signal(signal.SIGINT)),
    ):
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0]
                with httpx.Client(base_url=f"{address}api/", trust_env=False) as http:
                    (video,) = http.get("project").json()["videos"]
                    body = {"add": [{"label": "swing", "end_s": count}]}
                    http.post(f"videos/{video['id']}/labels", json=body).raise_for_status()
            finally:
                stop(server)
        assert len(hoir.read_data(tmp_path / "p/labels.csv")) == count
    assert server.returncode == 0
