import json
import wave
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hoir import InputError, InputWarning
from hoir.video import open_video, sample_frames


def numbered(index):
    """A picture whose stripes spell its index in binary."""
    bits = [255 * (index >> bit & 1) for bit in range(12)]
    return np.tile(np.repeat(np.uint8(bits), 8)[None, :, None], (32, 1, 3))


def number(frame):
    return sum(int(frame.picture[16, 4 + 8 * bit, 0] > 127) << bit for bit in range(12))


def write(path, pictures, codec="h264", times_ms=None, prepare=None, options=None):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, 10)
        stream.height, stream.width = pictures[0].shape[:2]
        if times_ms:
            stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts = times_ms[index] if times_ms else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


FORMS = [
    ("mp4", "h264"),
    ("mkv", "h264"),
    ("ts", "h264"),
    ("avi", "h264"),
    ("avi", "mpeg4"),
    ("h264", "h264"),
]


@pytest.fixture(scope="module", params=FORMS, ids=str)
def long_video(request, tmp_path_factory):
    """100 seconds at 10 frames a second."""
    suffix, codec = request.param
    path = tmp_path_factory.mktemp("video") / f"long.{suffix}"
    return open_video(write(path, [numbered(i) for i in range(1000)], codec))


def test_every_frame_comes_in_order_with_its_time(long_video):
    frames = list(long_video.frames())
    assert [number(frame) for frame in frames] == list(range(1000))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(1000) / 10, abs=1e-3)
    assert long_video.last_time_s() == pytest.approx(99.9, abs=1e-3)


def test_sampling_across_long_gaps_finds_the_right_frames(long_video):
    assert [number(frame) for frame in sample_frames(long_video, 4)] == [0, 333, 666, 999]


@given(start=st.integers(0, 990), length=st.integers(1, 600), count=st.integers(1, 8))
def test_samples_stay_inside_their_span_and_carry_true_times(long_video, start, length, count):
    frames = sample_frames(long_video, count, start / 10, (start + length) / 10)
    numbers, last = [number(frame) for frame in frames], min(start + length, 1000) - 1
    assert numbers == pytest.approx([10 * frame.time_s for frame in frames], abs=0.01)
    assert numbers == sorted(set(numbers))
    assert (numbers[0], numbers[-1]) == (start, last if count > 1 else start)
    assert len(numbers) >= min(count, last - start + 1) - 1


def test_a_span_past_the_end_is_refused(long_video):
    with pytest.raises(InputError, match="ends before 200 s"):
        sample_frames(long_video, 4, 200, 210)


def test_uneven_times_are_kept_and_start_at_zero(tmp_path):
    times_ms = [5000, 5040, 5300, 5310, 7000]
    path = write(tmp_path / "uneven.mkv", [numbered(i) for i in range(5)], times_ms=times_ms)
    assert [f.time_s for f in open_video(path).frames()] == pytest.approx([0, 0.04, 0.3, 0.31, 2])
    assert [number(f) for f in sample_frames(open_video(path), 2, 1.0, 1.5)] == [3]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation_and_mirroring_are_applied(tmp_path, turns, mirrored):
    stored = np.zeros((32, 64, 3), np.uint8)
    stored[:16, :16] = 255
    path = write(
        tmp_path / "turned.mp4",
        [stored],
        prepare=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    expected = np.rot90(stored, turns)[:, :: -1 if mirrored else 1]
    (frame,) = open_video(path).frames()
    assert (frame.height, frame.width) == expected.shape[:2]
    assert np.array_equal(frame.picture > 127, expected > 127)


def test_pixels_are_made_square_and_large_frames_shrink(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    path = write(tmp_path / "wide.mp4", [numbered(0)], prepare=widen)
    assert next(open_video(path).frames()).picture.shape == (32, 192, 3)
    assert next(open_video(path, max_side_px=96).frames()).picture.shape == (16, 96, 3)


def test_images_are_read_in_natural_order(tmp_path):
    for index in (10, 2, 1):
        cv2.imwrite(str(tmp_path / f"{index}.PNG"), numbered(index))
    (tmp_path / "._1.png").write_bytes(b"finder")
    assert [number(frame) for frame in open_video(tmp_path).frames()] == [1, 2, 10]


def test_a_cut_off_file_gives_what_it_holds_and_says_so(tmp_path):
    noise = list(np.random.default_rng(0).integers(0, 255, (40, 64, 64, 3), np.uint8))
    path = write(tmp_path / "cut.mp4", noise, "mpeg4", options={"movflags": "faststart"})
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.warns(InputWarning, match=r"cut\.mp4: damaged or cut off after \d+ frames"):
        assert 5 < len(list(open_video(path).frames())) < 40


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.mp4", b"", "empty"),
        ("junk.mp4", b"not a video" * 99, "not a video"),
        ("notes.txt", b"some notes\n" * 999, "not a video"),
        ("list.mp4", b"ffconcat version 1.0\nfile real.mp4\n", "playlist"),
        ("absent.mp4", None, "no such file"),
    ],
)
def test_unreadable_files_are_named_with_the_cause(tmp_path, name, content, cause):
    write(tmp_path / "real.mp4", [numbered(0)])
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        sample_frames(open_video(tmp_path / name), 2)


def test_sound_alone_is_refused(tmp_path):
    with wave.open(str(path := tmp_path / "sound.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    with pytest.raises(InputError, match="no pictures"):
        sample_frames(open_video(path), 2)


def test_real_files_match_ffprobe(real_data):
    known = json.loads((real_data / "formats/facts.json").read_text())
    for facts in (entry for entry in known if "ffprobe" in entry):
        probe = facts["ffprobe"]
        aspect = Fraction((probe["sample_aspect_ratio"] or "1:1").replace(":", "/"))
        size = [float(probe["width"] * aspect), probe["height"]]
        frames = [
            (f.width, f.height) for f in open_video(real_data / "formats" / facts["file"]).frames()
        ]
        assert len(frames) == int(probe["nb_read_frames"]), facts["file"]
        assert frames[0] == pytest.approx(size[:: -1 if probe["rotation_ccw"] % 180 else 1], abs=1)
