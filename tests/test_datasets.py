import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hoir import InputError, InputWarning, Segment, read_data

CLEAN = "path,label,subject,start_s,end_s\nclips/a.mp4,NA,01,0,62.5\nb.mp4,Café,02,,\n"


def read(folder, text):
    (file := folder / "labels.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_data(file)


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace("62.5", "62,5"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("62.5", "1:02.5"),
        CLEAN.replace("62.5", "0:01:02.500"),
        CLEAN.replace("clips/", "clips\\"),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("path,label,subject,start_s,end_s", "Path,LABEL,Subject,Start (s),End s"),
        "My study, spring\n\n" + CLEAN.replace("\n", "\n,,,,\n"),
        "end_s,notes,label,path,subject\n62.5,fine,NA,clips/a.mp4,01\n,,Café,b.mp4,02",
    ],
)
def test_tables_as_people_save_them_read_alike(tmp_path, text):
    assert read(tmp_path, text) == [
        Segment(tmp_path / "clips/a.mp4", "NA", 0, 62.5, subject="01"),
        Segment(tmp_path / "b.mp4", "Café", subject="02"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,class\na.mp4,x", "no header with the columns path and label"),
        ("path,label\n", "no rows"),
        ("path,label\na.mp4,x\nb.mp4,", "line 3: its label is empty"),
        ("path,label,subject\na.mp4,x,\nb.mp4,y,s", "line 2: its subject is empty"),
        ("path,label\na,b.mp4,x", "line 2: it has more cells"),
        ('path,label\na.mp4,"x\nb.mp4,y\nc.mp4,z', "quotation mark"),
        ("path,label,subjects\na.mp4,x,s", "rename the column 'subjects' to subject"),
        ("path,label,start,end\na.mp4,x,1,2", "rename the column 'start' to start_s"),
        ("path,label,end_s\na.mp4,x,soon", "line 2: 'soon' is not a time"),
        ("path;label;end_s\na.mp4;x;1,250", "thousands or decimals"),
        ("path,label,start_s,end_s\na.mp4,x,5,4", "line 2: .*end_s after start_s"),
        ("path,label\na.mp4,Drink\nb.mp4,drink", "differ only in case or spacing"),
        ("path,label,subject\na.mp4,x,Ann\nb.mp4,y,ann", "differ only in case or spacing"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_doubtful_tables_are_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"labels.csv.*{message}"):
        read(tmp_path, text)


@given(label=st.text("ab=,;\"'|01é字", min_size=1), delimiter=st.sampled_from(",;\t"))
def test_any_label_survives_a_spreadsheet(tmp_path_factory, label, delimiter):
    with (file := tmp_path_factory.mktemp("t") / "t.csv").open(
        "w", newline="", encoding="utf-8"
    ) as out:
        csv.writer(out, delimiter=delimiter).writerows([["path", "label"], ["a.mp4", label]])
    assert [segment.label for segment in read_data(file)] == [label]


def test_class_folders_hold_videos_and_image_folders_at_any_depth(tmp_path):
    clips = ["drink/2.MP4", "drink/10.mov", "drink/day one/é.avi", "read/take"]
    touch(tmp_path, *clips[:3], "read/take/1.jpg", "notes.txt", "drink/cover.jpg")
    touch(tmp_path, "drink/._2.MP4", "drink/.DS_Store", "drink/Thumbs.db", "__MACOSX/drink/a.mp4")
    (tmp_path / "drink/loop").symlink_to(tmp_path)
    assert read_data(tmp_path) == [Segment(tmp_path / c, c.split("/")[0]) for c in clips]


def test_what_is_left_out_of_class_folders_is_said(tmp_path):
    touch(tmp_path, "drink/a.mp4", "drink/b.raw")
    (tmp_path / "read").mkdir()
    with pytest.warns(InputWarning) as said:
        assert len(read_data(tmp_path)) == 1
    assert ["b.raw" in str(said[0].message), "no clips" in str(said[1].message)] == [True, True]


@pytest.mark.parametrize(
    ("name", "cause"), [("a.mp4", "no class"), ("drink/1.jpg", "loose images")]
)
def test_clips_in_the_wrong_place_are_refused(tmp_path, name, cause):
    touch(tmp_path, name)
    with pytest.raises(InputError, match=cause):
        read_data(tmp_path)
