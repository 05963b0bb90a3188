import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hoir
from hoir import InputError, Segment
from hoir.datasets.cells import tidy
from hoir.workspace.adding import add_folder, open_project
from hoir.workspace.project import ConflictError, Project
from hoir.workspace.review import Review, _unsettled


@pytest.fixture
def project(tmp_path):
    project = Project.open(tmp_path / "project")
    project.add([tmp_path / "a.mp4", tmp_path / "b.mp4"])
    return project


def label(project, name, start_s=0, video=0, **more):
    return Segment(list(project.videos.values())[video], name, start_s, start_s + 1, **more)


def test_data_is_copied_once_and_never_changed(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before, project = table.read_bytes(), open_project(table, None)
    assert hoir.read_data(project.tables.labels_file) == hoir.read_data(table)
    project.change([first := project.labels[0]], [])
    project.remove(first.source)
    for data in (table, project.folder, project.tables.labels_file):
        again = open_project(data, None)
        assert (again.folder, len(again.labels), len(again.videos)) == (project.folder, 11, 11)
    assert table.read_bytes() == before
    assert open_project(table.parent, None).folder != project.folder


def test_a_folder_of_loose_videos_gets_its_project_beside_it(stranger, tmp_path, monkeypatch):
    (folder := tmp_path / "loose").mkdir()
    shutil.copy(stranger, folder)
    monkeypatch.chdir(folder)
    project = open_project(Path(), None)
    assert (project.folder.parent, len(project.videos), project.labels) == (tmp_path, 1, [])
    with pytest.raises(InputError, match="neither empty nor a project"):
        open_project(None, folder)


def test_a_link_out_of_a_named_folder_is_left_out(project, stranger, tmp_path):
    (folder := tmp_path / "named").mkdir()
    shutil.copy(stranger, folder / "own.mp4")
    (folder / "link.mp4").symlink_to(stranger)
    with pytest.warns(hoir.InputWarning, match=r"link\.mp4: it leads outside"):
        assert add_folder(project, folder) == 1


@given(name=st.text(max_size=12).filter(tidy), person=st.text(max_size=5))
def test_any_label_reaches_the_command_line_as_stored(tmp_path_factory, name, person):
    project = Project.open(tmp_path_factory.mktemp("project"))
    project.add([project.folder / "=a, b.mp4"])
    stored = project.change([], [label(project, name, person=person)])
    assert hoir.read_data(project.tables.labels_file) == Project(project.folder).labels == stored


def test_editors_at_once_lose_nothing(project):
    def add(start_s):
        Project(project.folder).change([], [label(project, "wave", start_s)])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(40)))
    assert sorted(segment.start_s for segment in project.labels) == list(range(40))


def test_a_stale_change_is_refused_whole(project):
    (first,) = project.change([], [label(project, "wave")])
    project.change([first], [replace(first, label="bow")])
    with pytest.raises(ConflictError, match="changed elsewhere"):
        project.change([first], [replace(first, label="clap")])
    assert [segment.label for segment in project.labels] == ["bow"]


def test_spellings_join_and_a_missing_subject_stays_readable(project):
    project.change([], [label(project, "Sit down"), label(project, " sit  DOWN", video=1)])
    project.name_subject(first := project.labels[0].source, "Ann")
    read = hoir.read_data(project.tables.labels_file)
    assert {segment.label for segment in read} == {"Sit down"}
    assert len({segment.subject for segment in read}) == 2
    assert [segment.subject for segment in Project(project.folder).labels] == ["Ann", None]
    project.change([project.labels[0]], [])
    assert project.subjects[first] == "Ann"


def test_classes_are_renamed_and_dropped(project):
    project.name_class(None, "spare")
    project.change([], [label(project, "wav")])
    project.name_class("wav", "wave")
    with pytest.raises(ConflictError, match="already"):
        project.name_class("spare", "WAVE")
    with pytest.raises(hoir.UsageError):
        project.name_class("wave", "")
    project.name_class("spare", "")
    assert (project.classes, project.labels[0].label) == (["wave"], "wave")


def test_edits_in_a_spreadsheet_show_and_their_columns_stay(project):
    table = project.tables.labels_file
    table.write_text("Label;Path;Start_s;End_s;Notes\nwave;c.mp4;1,5;2;in the rain\n")
    (typed,) = project.labels
    project.change([typed], [replace(typed, end_s=3)])
    assert table.read_text("utf-8-sig").splitlines()[1] == "c.mp4,wave,1.5,3,,,,,,,in the rain"
    table.write_text(broken := "path,label,start_s\nc.mp4,wave,soon\n")
    with pytest.raises(InputError, match="line 2"):
        project.change([], [typed])
    assert table.read_text() == broken


spans = st.lists(
    st.tuples(st.integers(0, 30), st.integers(1, 9), st.sampled_from(["1", "2", None]))
)


@given(spans, spans)
def test_settled_events_equal_those_of_a_plain_search(found, given_):
    events, labels = (
        [Segment("v", "x", start, start + length, person) for start, length, person in own]
        for own in (found, given_)
    )

    def settles(a, b):
        x, y = (set(range(s.start_s, s.end_s)) for s in (a, b))
        return a.person in (None, b.person) and 2 * len(x & y) >= min(len(x), len(y))

    expected = [event for event in events if not any(settles(own, event) for own in labels)]
    assert sorted(_unsettled(events, labels), key=repr) == sorted(expected, key=repr)


def test_project_format_1_opens(tmp_path):
    """Never remake these files."""
    shutil.copytree(Path(__file__).with_name("stored") / "project-1", folder := tmp_path / "moved")
    project = Project.open(folder)
    (video,) = project.videos.values()
    assert (video.relative_to(folder).as_posix(), project.classes) == (
        "videos/day.mp4",
        ["spare", "drink"],
    )
    assert project.labels == [
        Segment(video, "drink", 1, 2, "1", "Ann", object="cup", actor_x=0.5, actor_y=0.25),
        Segment(video, "", 3, 4, subject="Ann"),
    ]
    assert [event.start_s for event in Review(project, video).open_events()] == [6]
