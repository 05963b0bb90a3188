import csv
import json
import shutil
from fractions import Fraction

import av
import numpy as np
import pytest
from layouts import pasted, staged, write_joints_table

import hoir
from hoir.demo.scenes import RATE_HZ, draw_room, draw_scene
from hoir.networks.runtime import Network
from hoir.people.identity import Roster
from hoir.people.watch import Watcher
from hoir.timeline import chapters
from hoir.video import Frame, open_video
from hoir.video.writer import write_video

TRUTH = [("drink", 1, 3), ("swing_bat", 6, 8)]


def assert_events(events, truth, slack_s=0.7):
    assert [event.label for event in events] == [label for label, *_ in truth]
    times_s = [(event.start_s, event.end_s) for event in events]
    assert np.allclose(times_s, [times for _, *times in truth], atol=slack_s)


def frames_of(pictures):
    return [Frame.of(picture, index / RATE_HZ) for index, picture in enumerate(pictures)]


@pytest.fixture
def calls(monkeypatch):
    """The name of each network that is run."""
    names, run = [], Network.__call__
    monkeypatch.setattr(
        Network, "__call__", lambda n, *x: names.append(n.architecture.name) or run(n, *x)
    )
    return names


def test_someone_who_leaves_and_comes_back_keeps_their_number(model, recording):
    timeline = model.timeline(recording)
    assert_events(timeline, TRUTH)
    assert {event.person for event in timeline} == {"1"}
    assert timeline.durations_s == {recording: pytest.approx(9)}


def test_the_command_writes_every_file(cli, model_file, recording, tmp_path):
    names = ("e.csv", "e.json", "e.jsonl", "e.eaf", "e.tsv", "e.ls.json", "e.vtt")
    outcome = cli(
        *("timeline", model_file, recording, "--json", "--name", "1=Ann"),
        *("--object", "swing_bat=cane", "--summary", tmp_path / "s.csv"),
        *("--plot", tmp_path / "p.svg", "--overlay", tmp_path / "o.mp4"),
        *(word for name in names for word in ("-o", tmp_path / name)),
    )
    assert [(e["person"], e["label"]) for e in outcome.json] == [
        ("Ann", "drink"),
        ("Ann", "swing_bat"),
    ]
    assert outcome.json[1]["object"] == "cane"
    assert json.loads((tmp_path / "e.json").read_text()) == outcome.json
    header = "source,start_s,end_s,person,label,object,confidence\n"
    assert (tmp_path / "e.csv").read_text().startswith(header)
    totals = list(csv.DictReader((tmp_path / "s.csv").open()))
    assert [(t["person"], t["count"]) for t in totals] == [("Ann", "1")] * 2
    assert float(totals[1]["first_s"]) == outcome.json[1]["start_s"]
    assert "swing_bat" in (tmp_path / "p.svg").read_text()
    assert {file.name for file in tmp_path.iterdir()} == {*names, "s.csv", "p.svg", "o.mp4"}

    with av.open(str(tmp_path / "o.mp4")) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
    drawn, plain = (list(open_video(file).frames()) for file in (tmp_path / "o.mp4", recording))
    assert [f.time_s for f in drawn] == pytest.approx([f.time_s for f in plain], abs=1e-4)
    green = [(np.abs(drawn[i].picture - [0, 158, 115]) < 25).all(2).sum() for i in (6, 24)]
    assert green[0] == 0 < 500 < green[1]


def test_it_replaces_its_own_files_and_no_others(model, recording, tmp_path):
    own = {"summary": tmp_path / "s.csv", "plot": tmp_path / "p.png", "overlay": tmp_path / "o.mp4"}
    for _ in range(2):
        model.timeline(recording, [tmp_path / "e.csv", tmp_path / "e.tsv"], **own)
    assert len(list(tmp_path.iterdir())) == 5
    (labels := tmp_path / "labels.csv").write_text("path,label\na.mp4,drink\n")
    with pytest.raises(hoir.InputError, match=r"labels\.csv: it exists"):
        model.timeline(recording, labels)
    with pytest.raises(hoir.UsageError, match="named twice"):
        model.timeline(recording, overlay=recording)
    copy = shutil.copy(recording, tmp_path / "copy.mp4")
    with pytest.raises(hoir.InputError, match=r"copy\.mp4: it exists"):
        model.timeline(recording, overlay=copy)


def test_a_folder_and_an_unreadable_recording(cli, model_file, recording, tmp_path):
    (folder := tmp_path / "in" / "deep").mkdir(parents=True)
    for file in (folder / "a.mp4", folder.parent / "a.mp4"):
        shutil.copy(recording, file)
    (folder / "bad.mp4").write_text("no video")
    arguments = "timeline", model_file, folder.parent, "-o", tmp_path / "e.vtt"
    assert (outcome := cli(*arguments)).status == 1
    assert "bad.mp4" in outcome.err
    assert "4 events in 2 recordings" in cli(*arguments, "--skip-unreadable").out
    assert sorted(file.name for file in tmp_path.glob("*.vtt")) == ["e.a-2.vtt", "e.a.vtt"]


def test_an_interrupted_run_resumes_to_the_same_events(
    model_file, recording, tmp_path, calls, monkeypatch
):
    monkeypatch.setattr(chapters, "CHAPTER_S", 2.0)
    monkeypatch.setattr(hoir.extraction.source.Source, "can_seek", lambda *_: True)
    write_video(file := tmp_path / "v.mp4", staged(*[(2, "drink"), (6, None)] * 3), RATE_HZ)
    whole = hoir.load(model_file, cache=False).timeline(file)
    assert_events(whole, [("drink", s, s + 2) for s in (0, 8, 16)])
    assert {event.person for event in whole} == {"1"}
    all_calls, out = len(calls), tmp_path / "e.csv"

    def interrupt(event, _state):
        if event.start_s > 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hoir.load(model_file, workers=1).timeline(file, out, on_event=interrupt)
    assert list(hoir.read_data(out)) == whole.events[:2]
    calls.clear()
    assert hoir.load(model_file).timeline(file, out).events == whole.events == hoir.read_data(out)
    assert len(calls) < all_calls / 2
    with pytest.raises(KeyboardInterrupt):
        hoir.load(model_file).timeline(file, out, on_event=interrupt)
    assert hoir.read_data(out) == whole.events


def test_an_event_runs_on_through_chapters_and_stillness(tmp_path, monkeypatch):
    """It is trained from stretches in which the figures keep still, and one is long."""
    segments = []
    for subject in range(3):
        for action in ("read", "phone", "drink"):
            held = draw_scene(action, subject).pictures[-6:] * (42 if subject == 0 else 4)
            write_video(file := tmp_path / f"{action}{subject}.mp4", held, RATE_HZ)
            segments.append(hoir.Segment(file, action, subject=str(subject)))
    model = hoir.train(segments)
    assert (model.clips, model.window_s) == (9, pytest.approx(2, abs=0.1))
    monkeypatch.setattr(chapters, "CHAPTER_S", 5.0)
    monkeypatch.setattr(hoir.extraction.source.Source, "can_seek", lambda *_: True)
    write_video(file := tmp_path / "still.mp4", draw_scene("read", 7).pictures[-1:] * 252, RATE_HZ)
    assert_events(model.timeline(file), [("read", 0, 21)])
    assert model.predict(file).label == "read"


def test_an_empty_room_costs_almost_nothing(model, tmp_path, calls):
    random = np.random.default_rng(0)
    lights = 0.7 + 0.3 * np.sin(np.arange(240) / 20)
    rooms = (draw_room(7) * light + random.normal(0, 6, (240, 320, 3)) for light in lights)
    write_video(file := tmp_path / "v.mp4", (r.clip(0, 255).astype("u1") for r in rooms), RATE_HZ)
    assert model.timeline(file).events == []
    assert "appearance" not in calls
    assert calls.count("detector") <= 3


def test_idle_and_untaught_people_give_no_event(table, tmp_path):
    model = hoir.train(table, classes="drink,phone,read")
    idle = draw_scene("drink", 7).pictures[:1] * 48
    for name, pictures in (("idle", idle), ("untaught", staged((2, "swing_bat")))):
        write_video(file := tmp_path / f"{name}.mp4", pictures, RATE_HZ)
        assert model.timeline(file).events == []
        prediction = model.predict(file)
        assert (prediction.label, prediction.people) == (None, 1)
        assert prediction.best_guess in model.classes
        assert prediction.familiarity < 0.5


def test_two_people_are_labelled_apart(model, tmp_path):
    sides = draw_scene("drink", 7).pictures, draw_scene("swing_bat", 5).pictures
    write_video(file := tmp_path / "v.mp4", map(np.hstack, zip(*sides, strict=True)), RATE_HZ)
    timeline = model.timeline(file)
    assert {event.label for event in timeline} == {"drink", "swing_bat"}
    assert {event.person for event in timeline} == {"1", "2"}
    merged = timeline.named({1: "Ann", "v.mp4:2": "Ann"})
    assert [(total.person, total.count) for total in merged.summary()] == [("Ann", 1)] * 2


@pytest.mark.parametrize("turns_back", [False, True])
def test_numbers_hold_through_a_crossing(parts, turns_back):
    scenes = {subject: draw_scene("phone", subject, frames=48) for subject in (5, 7)}
    along = np.linspace(-100, 100, 48)
    places = {5: 160 + (-np.abs(along) if turns_back else along)}
    places[7] = 320 - places[5]
    pictures = [draw_room(1)] * 48
    for subject, scene in scenes.items():
        pictures = [
            pasted(p, scene, subject, i, places[subject][i]) for i, p in enumerate(pictures)
        ]
    *seen, _ = Watcher(parts.people, 12, Roster()).watch(frames_of(pictures))
    first, last = (
        sorted(s.people, key=lambda n: s.people[n].box.left) for s in (seen[0], seen[-1])
    )
    assert len(first) == 2
    assert last == (first if turns_back else first[::-1])


def test_a_number_outlasts_a_pillar_and_a_stranger_gets_another(parts):
    scene = draw_scene("phone", 5, frames=48)
    pictures = [
        pasted(draw_room(5), scene, 5, i, x) for i, x in enumerate(np.linspace(50, 270, 48))
    ]
    for picture in pictures:
        picture[:, 115:205] = 90
    pictures += staged((3, None), subject=5) + staged((1, "phone"), subject=7)
    *seen, _ = Watcher(parts.people, 12, Roster()).watch(frames_of(pictures))
    assert [set(s.people) for s in seen if s.time_s in (0, 3.75, 7.5)] == [{1}, {1}, {2}]
    assert not any(s.people for s in seen if s.time_s == 2)


def test_times_an_hour_in_are_right_to_a_frame(model, tmp_path):
    """29.97 frames a second around the action, far fewer before it, and a start at 7 s."""
    room, tick = draw_room(7), Fraction(1001, 30000)
    action = draw_scene("swing_bat", 7, frames=60).pictures

    def timeline(first):
        ticks = [*range(0, first - 45, 900), *range(first - 45, first + 90)]
        with av.open(str(file := tmp_path / f"{first}.mkv"), "w") as container:
            stream = container.add_stream("h264", 1 / tick, {"preset": "ultrafast", "g": "20"})
            stream.cctx.width, stream.cctx.height = 320, 240
            for index in ticks:
                picture = action[index - first] if 0 <= index - first < 60 else room
                frame = av.VideoFrame.from_ndarray(picture, "rgb24")
                frame.pts, frame.time_base = 210 + index, tick
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        (event,) = model.timeline(file)
        return np.array([event.start_s, event.end_s]) - float(first * tick)

    early, late = timeline(100), timeline(108_203)
    assert late == pytest.approx(early, abs=float(tick))
    assert late == pytest.approx([0, float(60 * tick)], abs=0.4)


def test_coming_and_going_are_found_to_the_frame(parts):
    pictures = staged((17 / 12, None), (19 / 12, "read"), (1, None))
    seen = list(Watcher(parts.people, 4, Roster()).watch(frames_of(pictures)))
    assert min(s.time_s for s in seen if s.people) == pytest.approx(17 / 12)
    assert [s.gone_s for s in seen if s.gone_s] == [{1: pytest.approx(3)}]


def test_a_stream_that_cannot_be_entered_midway(model, recording, tmp_path, monkeypatch):
    monkeypatch.setattr(chapters, "CHAPTER_S", 2.0)
    with av.open(str(recording)) as source, av.open(str(file := tmp_path / "v.h264"), "w") as raw:
        stream = raw.add_stream("h264", RATE_HZ)
        stream.cctx.width, stream.cctx.height = 320, 240
        for frame in source.decode(video=0):
            raw.mux(stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(format="rgb24"))))
        raw.mux(stream.encode())
    assert_events(model.timeline(file), TRUTH)


@pytest.mark.parametrize("recipe", ["graph", "markov"])
def test_the_published_recipes_give_nothing_in_an_empty_room(recipe, table, tmp_path):
    model = hoir.train(table, recipe=recipe, settings={"classifier.epochs": 20})
    write_video(file := tmp_path / "v.mp4", staged((3, None), (2, "swing_bat"), subject=0), RATE_HZ)
    assert_events(model.timeline(file), [("swing_bat", 3, 5)])


def test_joints_without_video(tmp_path):
    actions = ("drink", "read", "swing_bat")

    def joints(name, subject, own):
        scenes = [draw_scene(action, subject).joints for action in own]
        return write_joints_table(tmp_path / f"{name}.mp4", np.vstack(scenes), RATE_HZ)

    clips = [hoir.Segment(joints(f"{a}{s}", s, [a]), a) for a in actions for s in range(4)]
    with pytest.warns(hoir.InputWarning, match="joints without video"):
        model = hoir.train(clips)
    truth = [(action, 2 * i, 2 * i + 2) for i, action in enumerate(actions)]
    assert_events(model.timeline(joints("all", 7, actions)), truth)


def test_labels_in_words(cli, stranger, recording, empty_room):
    labels = "swinging a baseball bat, reading a book"
    batter, nobody = cli("predict", "--labels", labels, stranger, empty_room, "--json").json
    assert (batter["best_guess"], nobody["label"]) == ("swinging a baseball bat", None)
    events = cli("timeline", recording, "--labels", labels, "--json").json
    assert [e["label"] for e in events if e["start_s"] > 5] == ["swinging a baseball bat"]
    assert cli("predict", "--labels", " , ", stranger).status == 2


def test_training_and_evaluating_on_coded_recordings(cli, tmp_path):
    rows = ["Observation id,Subject,Behavior,Behavior type,Start (s),Stop (s),Media file name"]
    for subject in range(3):
        acts = (2, "drink"), (2, "read"), (2, "swing_bat"), (2, None)
        write_video(tmp_path / f"{subject}.mp4", staged(*acts, subject=subject), RATE_HZ)
        for label, span in (("drink", "0,2"), ("swing_bat", "4,6")):
            rows.append(f"day {subject},patient,{label},STATE,{span},C:/old/{subject}.mp4")
    (file := tmp_path / "boris.csv").write_text("\n".join(rows))
    result = cli("evaluate", file, "--coded", "all", "--json", "--report", tmp_path).json
    assert (result["clips"], result["classes"]) == (6, ["drink", "swing_bat"])
    assert (result["accuracy"], result["background_refused"]) == (1, 1)
    assert result["events"]["scored_s"] == pytest.approx(24)
    assert min(result["event_f1"], result["frame_accuracy"]) > 0.75
    assert "event F1" in (tmp_path / "report.html").read_text("utf-8")
    uncoded = hoir.evaluate(file)
    assert (uncoded.events.scored_s, uncoded.background_refused) == (12, None)

    one = hoir.train(hoir.read_data(file, coded="all"), classes="drink", objects={"drink": "mug"})
    one.save(tmp_path / "m")
    found = hoir.load(tmp_path / "m").timeline(tmp_path / "0.mp4")
    assert (found[0].label, found[0].object, one.classes) == ("drink", "mug", ["drink"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-o", "e.doc"], "end its name in"),
        (["-o", "e", "--format", "doc"], "no format 'doc'"),
        (["--name", "Ann=1"], "name people as"),
        (["--name", "other.mp4:1=Ann"], "not among the recordings"),
        (["--object", "drnk=cup"], "did you mean 'drink'"),
        (["--plot", "p.gif"], "must end in .png"),
        (["--duration", "3"], "for a camera or a stream"),
        (["camera:0"], "the only source"),
        (["--max-people", "0"], "1 to 20"),
    ],
)
def test_bad_usage(cli, model_file, recording, arguments, words):
    outcome = cli("timeline", model_file, recording, *arguments)
    assert outcome.status == 2
    assert words in outcome.err
