import shutil
import struct
from collections import Counter

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import PERSON_MM, WALL_MM, kinect_rows, write_joints_table, write_seq, write_skeleton

import hoir
from hoir import InputError, InputWarning, Segment, UsageError
from hoir.datasets.joints import read_joints
from hoir.demo.scenes import draw_room, draw_scene
from hoir.extraction.source import Source
from hoir.extraction.suiting import suited
from hoir.recipe import make_recipe
from hoir.video import open_video, sample_frames

PICTURES = [cv2.resize(draw_room(seed), (64, 48)) for seed in range(5)]


@pytest.mark.parametrize(
    ("kind", "layout"),
    [
        (102, {}),
        (201, {"extra": 16}),
        (1, {"extra": 16}),
        (2, {}),
        (200, {}),
        (200, {"version": 5}),
    ],
)
def test_seq_files_give_their_frames_at_their_own_rate(tmp_path, kind, layout):
    video = open_video(write_seq(tmp_path / "a.seq", PICTURES, kind, **layout))
    frames = list(video.frames())
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(5) / 15)
    errors = np.abs(np.array([frame.picture for frame in frames], float) - PICTURES)
    assert errors.mean() <= (3 if kind in (102, 201) else 0)
    assert next(video.frames(0.21)).time_s == pytest.approx(0.2)


def test_a_grey_seq_that_is_cut_off_says_how_much_was_read(tmp_path):
    file = write_seq(tmp_path / "a.seq", [picture[..., 0] for picture in PICTURES], 100)
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.warns(InputWarning, match="after 4 of 5 frames"):
        *_, last = open_video(file).frames()
    assert (last.picture == PICTURES[3][..., :1]).all()


def test_real_seq_files(real_data):
    for name, count, size in (("peds30", 30, (480, 640, 3)), ("sample_norpix6", 6, (32, 36, 3))):
        frames = list(open_video(real_data / f"formats/{name}.seq").frames())
        assert (len(frames), frames[-1].picture.shape) == (count, size)


@pytest.mark.filterwarnings("ignore::hoir.InputWarning")
@given(st.sampled_from([102, 200]), st.integers(137, 147), st.integers(0, 2**32 - 1))
def test_a_damaged_seq_header_reads_or_is_refused(tmp_path_factory, kind, word, value):
    file = write_seq(tmp_path_factory.mktemp("seq") / "a.seq", PICTURES, kind)
    struct.pack_into("<I", content := bytearray(file.read_bytes()), 4 * word, value)
    file.write_bytes(content)
    try:
        outcome = sample_frames(open_video(file), 3)[0].picture.shape[2] == 3
    except InputError as error:
        outcome = "a.seq" in str(error)
    assert outcome


def test_a_rate_picks_frames_up_to_the_limit(tmp_path):
    video = open_video(write_seq(tmp_path / "a.seq", 12 * PICTURES, 102, rate=60))
    for count, span, numbers in (
        (600, (0, None), range(0, 60, 3)),
        (600, (0.1, 0.3), [6, 9, 12, 15, 17]),
        (3, (0, None), [0, 29, 59]),
    ):
        frames = sample_frames(video, count, *span, rate_hz=20)
        assert [round(60 * frame.time_s) for frame in frames] == list(numbers)
    assert len(sample_frames(video, 600)) == len(sample_frames(video, 600, 0, 99)) == 60


def test_msr_opens_as_downloaded_with_subjects_and_subsets(msr):
    segments = hoir.read_data(msr)
    assert [(s.label, s.subject) for s in segments[1:3]] == [("drink", "s02"), ("read book", "s01")]
    assert {s.source.suffix for s in segments} == {".avi"}
    assert {s.label for s in hoir.read_data(msr, "graph")} == {"drink", "read book"}
    assert len(hoir.read_data(msr, "markov")) == 6
    assert len(hoir.read_data(msr, "drink, toss paper")) == 4
    with pytest.raises(UsageError, match="did you mean 'read book'"):
        hoir.read_data(msr, ["drink", "read"])


def test_msr_clips_in_the_users_own_class_folders_keep_those_classes(msr, tmp_path):
    for label, pattern in (("thirsty", "a01*.avi"), ("unpack", "a?[03]*.avi")):
        (tmp_path / label).mkdir()
        for file in msr.rglob(pattern):
            shutil.copy(file, tmp_path / label)
    assert {segment.label for segment in hoir.read_data(tmp_path)} == {"thirsty", "unpack"}


def test_depth_and_joints_beside_a_video_line_up_with_its_frames(msr):
    segment, scene = hoir.read_data(msr)[0], draw_scene("drink", 1, frames=10)
    source = Source(segment, suited(make_recipe("graph", {"people.points": "recorded"}), [segment]))
    frames = source.frames()
    assert (
        np.array([f.depth_mm for f in frames]) == np.where(scene.masks, PERSON_MM, WALL_MM)
    ).all()
    assert source.recorded(frames).joints[..., :2] == pytest.approx(scene.joints, abs=0.01)


def test_a_skeleton_file_may_show_nobody_or_two_people(tmp_path):
    joints = draw_scene("drink", 0, frames=3).joints
    rows = kinect_rows(joints)
    rows[2, 3] = 0  # a lost head
    file = write_skeleton(tmp_path / "a_skeleton.txt", [[rows[0], rows[1]], [], [rows[2]]])
    found = read_joints(file)
    assert found.pixels[0] == pytest.approx(2 * joints[0], abs=0.01)
    assert (found.pose(1), np.isnan(found.pose(2).points[:, 0]).sum()) == (None, 1)
    file.write_text(file.read_text()[:-60])
    with pytest.raises(InputError, match=r"a_skeleton\.txt: it is cut off"):
        read_joints(file)


def test_a_cut_off_depth_file_is_named_before_the_long_work(msr, tmp_path):
    shutil.copytree(msr / "pack1", tmp_path, dirs_exist_ok=True)
    (tmp_path / "a03_s02_e01_depth.bin").write_bytes(struct.pack("<3i", 2**30, 320, 240))
    with pytest.raises(InputError, match=r"a03_s02_e01_depth\.bin: it is cut off"):
        hoir.train(tmp_path, recipe="graph")


def test_a_table_of_joints_may_have_gaps_but_not_disorder(tmp_path):
    joints = draw_scene("drink", 0, frames=3).joints
    joints[1, 0] = np.nan
    file = write_joints_table(tmp_path / "a.mp4", joints, 10)
    assert read_joints(tmp_path / "a.mp4").pixels == pytest.approx(joints, nan_ok=True)
    file.write_text(file.read_text().replace("\n0.2,", "\n0.1,"))
    with pytest.raises(InputError, match="line 4: time_s must"):
        read_joints(file)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"walk": np.ones((2, 20, 3))}, "list the sequences in a table"),
        ({"a01_s01_e01": np.ones((2, 17, 2)), "a02_s01_e01": np.ones(3)}, r"not \(frames, 20, 3\)"),
        ({"a01_s01_e01": np.array([{}]), "a02_s01_e01": np.array([{}])}, "cannot be read"),
    ],
)
def test_other_archives_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "j.npz", **arrays)
    with pytest.raises(InputError, match=message):
        hoir.train(tmp_path / "j.npz", recipe="markov", settings={"cues": "posture"})


def test_olympic_sports_groups_by_video(tmp_path):
    names = ["bowling/ab_1-defghi_00001_00050", "bowling/ab_1-defghi_00060_00090",
             "diving_platfrom_10m/ZZZZZZZZZZZ_1_9", "vault/YYYYYYYYYYY_1_9"]  # fmt: skip
    for name in names:
        write_seq(tmp_path / f"{name}.seq", PICTURES, 102)
    assert [(s.label, s.subject) for s in hoir.read_data(tmp_path, "graph")] == [
        *2 * [("bowling", "ab_1-defghi")],
        ("diving_platfrom_10m", "ZZZZZZZZZZZ"),
    ]
    with pytest.raises(UsageError, match="markov paper used none"):
        hoir.read_data(tmp_path, "markov")


def test_the_real_names_of_olympic_sports(real_data, tmp_path):
    for name in (real_data / "olympic-sports-files.txt").read_text().split():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert len({segment.subject for segment in hoir.read_data(tmp_path)}) == 472
    sizes = Counter(segment.label for segment in hoir.read_data(tmp_path, "graph"))
    assert (len(sizes), sizes.total()) == (10, 504)


def test_d3d_hoi_takes_frames_and_not_masks(tmp_path):
    clips = ["laptop/b003-0001", "storage_prismatic/b108-0002", "storage_revolute/b008-0001"]
    for clip in clips:
        for folder in ("frames", "gt_mask"):
            (tmp_path / clip / folder).mkdir(parents=True)
            cv2.imwrite(str(tmp_path / clip / folder / "images-0001.jpg"), PICTURES[0])
        (tmp_path / clip / "jointstate.txt").write_text("0")
    labels = ["laptop", "storage_furniture", "storage_furniture"]
    expected = [
        Segment(tmp_path / c / "frames", label) for c, label in zip(clips, labels, strict=True)
    ]
    assert hoir.read_data(tmp_path, "graph") == expected
