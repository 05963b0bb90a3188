import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import openpyxl
import pympi
import pytest
import webvtt
from hypothesis import given
from hypothesis import strategies as st

import hoir
from hoir import InputError, InputWarning, Segment, Timeline, read_data
from hoir.datasets.cells import tidy

BORIS = "Observation id,Subject,Behavior,Behavior type,Start (s),Stop (s),Media file name\n"


@pytest.fixture
def here(tmp_path):
    (tmp_path / "videos").mkdir()
    for name in ("day 1.mp4", "videos/v_abc.mkv"):
        (tmp_path / name).touch()
    return tmp_path


def written(file, text):
    file.write_text(text if isinstance(text, str) else json.dumps(text), "utf-8")
    return file


def brief(segments):
    return [(s.source.name, s.label, s.start_s, s.end_s, s.person) for s in segments]


words = st.text(st.characters(exclude_categories=["C"]), min_size=1, max_size=8).map(tidy)
words = st.sampled_from(["=1+1", "'-a", "01", '"', "a,b;c", "<i>&", "1"]) | words.filter(bool)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("ending", [".csv", ".json", ".jsonl", ".eaf", ".tsv", ".ls.json"])
@given(
    words,
    st.none() | words,
    st.none() | words,
    st.lists(st.integers(1, 9000), min_size=1, max_size=4),
)
def test_round_trip(ending, label, person, held, starts):
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "é 1%20.mp4")).touch()
        events = [
            Segment(source, label, start / 2, start / 2 + 0.5, person, object=held, confidence=0.75)
            for start in sorted(set(starts))
        ]
        events.append(Segment(source, "longer than all of those", 0, 5000, person))
        (file,) = Timeline(events, {source: 5000}).save(Path(folder, "out", f"e{ending}"))
        read = [replace(s, source=s.source.resolve()) for s in read_data(file)]
        assert set(read) == {replace(e, source=source.resolve()) for e in events}


def test_other_programs_read_the_exports(here, monkeypatch):
    monkeypatch.chdir(here)
    source = Path("day 1.mp4")
    events = [
        Segment(source, "=drink", 1.5, 3661.25, "1", object="cup"),
        Segment(source, "a --> <b>", 2, 3, "Ann"),
    ]
    timeline = Timeline(events, {source: 4000})
    for name in ("e.eaf", "e.vtt", "e.tsv", "e.csv"):
        timeline.save(f"out/{name}")
    elan = pympi.Eaf("out/e.eaf", suppress_version_warning=True)
    assert elan.get_annotation_data_for_tier("person 1") == [(1500, 3661250, "=drink")]
    assert elan.get_annotation_data_for_tier("person 1: object")[0][:3] == (1500, 3661250, "cup")
    assert [(cue.start, cue.end, cue.raw_text) for cue in webvtt.read("out/e.vtt")] == [
        ("00:00:01.500", "01:01:01.250", "Person 1: =drink (cup)"),
        ("00:00:02.000", "00:00:03.000", "Ann: a --&gt; &lt;b&gt;"),
    ]
    lines = [line.split("\t") for line in Path("out/e.tsv").read_text().split("\n")]
    assert [(len(line), line[0]) for line in lines] == [
        (6, t) for t in ("1.500", "2.000", "3.000", "3661.250")
    ]
    assert "../day 1.mp4,1.5,3661.25,1,'=drink,cup," in Path("out/e.csv").read_text()


def test_the_summary_adds_up_only_named_people_across_recordings():
    a, b = Path("a.mp4"), Path("b.mp4")
    rows = (a, 4, 6, "1"), (a, 5, 9, "2"), (a, 20, 21, "1"), (b, 1, 2, "1")
    timeline = Timeline([Segment(s, "eat", *rest) for s, *rest in rows], {a: 30, b: 30})
    assert [total.count for total in timeline.summary()] == [2, 1, 1]
    (total,) = timeline.named({1: "Ann", "a:2": "Ann"}).summary()
    assert (total.count, total.total_s, total.mean_s) == (3, 7, 2.333)
    assert (total.first_s, total.first_source) == (4, "a.mp4")


@pytest.mark.parametrize("form", ["csv", "tsv", "old", "xlsx", "european"])
def test_boris_aggregated(here, form):
    text = BORIS + "obs,patient,drink,STATE,1.250,3.500,C:\\old\\day 1.mp4\n"
    text += "obs,No focal subject,cough,POINT,7.000,7.000,C:\\old\\day 1.mp4\n"
    if form == "xlsx":
        book = openpyxl.Workbook()
        for line in text.splitlines():
            book.active.append([float(c) if c[0].isdigit() else c for c in line.split(",")][::-1])
        book.save(file := here / "b.xlsx")
    else:
        text = {
            "tsv": text.replace(",", "\t"),
            "old": text.replace("Media file name", "Media file").replace("7.000,C", "NA,C"),
            "european": text.replace(",", ";").replace(".", ",").replace(",mp4", ".mp4"),
        }.get(form, text)
        file = written(here / "b.csv", text)
    with pytest.warns(InputWarning, match="1 point events"):
        segments = read_data(file)
    assert [(s.source, s.subject) for s in segments] == [(here / "day 1.mp4", "obs")] * 2
    assert [own[1:] for own in brief(segments)] == [
        ("drink", 1.25, 3.5, "patient"),
        ("cough", 6.5, 7.5, None),
    ]


def test_boris_tabular(here):
    text = "Observation id,obs\n,\nTime,Media file path,Subject,Behavior,Status\n"
    text += "1,day 1.mp4,a,eat,START\n2,day 1.mp4,b,eat,START\n3,day 1.mp4,a,eat,STOP\n"
    with pytest.raises(InputError, match="line 5: this event starts and never stops"):
        read_data(written(here / "b.csv", text))
    segments = read_data(written(here / "b.csv", text + "5,day 1.mp4,b,eat,STOP\n"))
    assert brief(segments) == [("day 1.mp4", "eat", 1, 3, "a"), ("day 1.mp4", "eat", 2, 5, "b")]


def test_boris_times_run_on_through_an_observations_files(here):
    text = "Source,Media duration (s),Behavior,Start (s),Stop (s)\n"
    text += "player #1:day 1.mp4;v_abc.mkv|player #2:x.mp4,10.000;20.000|5.000,eat,8,13\n"
    segments = read_data(written(here / "b.csv", text))
    assert brief(segments) == [("day 1.mp4", "eat", 8, 10, None), ("v_abc.mkv", "eat", 0, 3, None)]


def test_coded_spans_and_subjects(here):
    text = BORIS + "obs,ann,drink,STATE,10,12,day 1.mp4\nobs,ann,seen,STATE,5,20,day 1.mp4\n"
    file = written(here / "b.csv", text)

    def background(coded):
        return [
            (s.start_s, s.end_s, s.subject) for s in read_data(file, coded=coded) if not s.label
        ]

    assert background(None) == []
    assert background("seen") == [(5, 10, "obs"), (12, 20, "obs")]
    assert background("all") == [(0, 5, "obs"), (20, None, "obs")]
    spans = written(here / "videos/c.csv", "path,start_s,end_s\nday 1.mp4,0:02,30\n")
    assert background(spans) == [(2, 5, "obs"), (20, 30, "obs")]
    with pytest.raises(hoir.UsageError, match="did you mean 'all'"):
        background("ALl")
    assert read_data(file, subjects="person")[0].subject == "ann"
    for key in ("obs", "day 1"):
        table = written(here / "s.csv", f"recording,subject\n{key},Ann Lee\n")
        assert read_data(file, subjects=table)[0].subject == "Ann Lee"
    with pytest.raises(InputError, match="no subject for obs"):
        read_data(file, subjects={"other": "x"})


def test_elan(here):
    elan = pympi.Eaf()
    elan.add_linked_file("file:///C:/gone/sound.wav", mimetype="audio/x-wav")
    elan.add_linked_file("file:///C:/gone/day%201.mp4", "./moved/day%201.mp4", "video/mp4", "500")
    elan.add_linguistic_type("kind", "Symbolic_Association", timealignable=False)
    elan.add_tier("acts", part="Ann")
    elan.add_tier("kinds", "kind", parent="acts", part="Ann")
    elan.add_annotation("acts", 1000, 2500, "eat")
    elan.add_annotation("acts", 4000, 5000, "unaligned")
    elan.add_ref_annotation("kinds", "acts", 1500, "soup")
    elan.timeslots[max(elan.timeslots, key=elan.timeslots.get)] = None
    elan.to_file(str(here / "a.eaf"))
    with pytest.raises(InputError, match=r"choose with --tiers from: acts, kinds"):
        read_data(here / "a.eaf")
    with pytest.warns(InputWarning, match="1 annotations are not aligned"):
        assert brief(read_data(here / "a.eaf", tiers="acts")) == [
            ("day 1.mp4", "eat", 1.5, 3, "Ann")
        ]
    shutil.copy(here / "a.eaf", here / "b.eaf")
    assert brief(read_data(here, tiers=["kinds"])) == [("day 1.mp4", "soup", 1.5, 3, "Ann")] * 2


@pytest.mark.parametrize(
    "address",
    [
        "/data/upload/3/0a1b2c3d-day%201.mp4",
        "/data/local-files/?d=x/day 1.mp4",
        "s3://b/day 1.mp4?sig=1",
    ],
)
def test_label_studio(here, address):
    ranges = [{"start": 1, "end": 24}, {"start": 49, "end": 96}]
    results = [{"value": {"timelinelabels": ["eat"], "ranges": ranges}}, {"value": {"choices": []}}]
    annotations = [{"result": results}, {"result": [], "was_cancelled": True}]
    file = written(here / "l.json", [{"data": {"video": address}, "annotations": annotations}])
    with pytest.warns(InputWarning) as warned:
        usual, fast = read_data(file), read_data(file, label_rate_hz=48)
    assert brief(usual) == [("day 1.mp4", "eat", *span, None) for span in ((0, 1), (2, 4))]
    assert fast[1].end_s == 2
    assert sum("usual 24" in str(warning.message) for warning in warned) == 1


def test_activitynet(here):
    video = {"annotations": [{"segment": [1.5, 4], "label": "Eating"}]}
    file = written(here / "a.json", {"database": {"abc": video, "v_abc": video, "test": {}}})
    assert brief(read_data(file)) == [("v_abc.mkv", "Eating", 1.5, 4, None)] * 2


def test_mmaction(here):
    file = written(here / "list.txt", "day 1.mp4 1\r\n\r\nv_abc.mkv 2\r\n")
    assert [(s.source, s.label) for s in read_data(file, videos=here / "videos")] == [
        (here / "day 1.mp4", "1"),
        (here / "videos/v_abc.mkv", "2"),
    ]
    for names in ("eat\nread\n", "2 read\n1 eat\n"):
        named = read_data(file, class_names=written(here / "names.txt", names))
        assert [segment.label for segment in named] == ["eat", "read"]
    with pytest.raises(InputError, match="from 0 or from 1"):
        read_data(file, class_names=written(here / "names.txt", "a\nb\nc\n"))


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.eaf", "<ANNOTATION_DOCUMENT>", "not an ELAN file"),
        ("a.json", "{", "not JSON"),
        ("a.json", '[{"video": "a.mp4"}]', "not JSON-MIN"),
        (
            "a.json",
            '{"database": {"x": {"annotations": [{"label": "a"}]}}}',
            "video x: it lacks 'segment'",
        ),
        ("a.xlsx", "text", "not an Excel workbook"),
        ("a.txt", "a.mp4 1\nb.mp4 eat\n", "line 2: it is not a path and a class number"),
        ("a.csv", BORIS + "o,a,eat,STATE,5,2,a.mp4\n", "line 2: .*end_s after start_s"),
        ("a.csv", BORIS + "o,a,eat,STATE,5,NA,a.mp4\n", "line 2: it has no stop time"),
        ("a.csv", "Behavior,Start (s),Stop (s),Time offset (s)\neat,1,2,3.0\n", "time offset"),
    ],
)
def test_bad_files_are_named_with_their_cause(tmp_path, name, text, words):
    with pytest.raises(InputError, match=f"{name}.*{words}"):
        read_data(written(tmp_path / name, text))


def test_a_name_that_fits_two_videos_is_refused(here):
    (here / "other").mkdir()
    (here / "other/v_abc.mkv").touch()
    file = written(here / "b.csv", BORIS + "o,a,eat,STATE,1,2,/gone/v_abc.mkv\n")
    with pytest.raises(InputError, match="--videos"):
        read_data(file)
    assert read_data(file, videos=here / "other")[0].source == here / "other/v_abc.mkv"
