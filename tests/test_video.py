import json
import warnings
import wave
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hoir import InputError, InputWarning
from hoir.video import open_video, sample_frames
from hoir.video.browser import is_playable


def numbered(index):
    """A picture whose stripes spell its index in binary."""
    bits = [255 * (index >> bit & 1) for bit in range(12)]
    return np.tile(np.repeat(np.uint8(bits), 8)[None, :, None], (32, 1, 3))


def number(frame):
    return sum(int(frame.picture[16, 4 + 8 * bit, 0] > 127) << bit for bit in range(12))


def write(path, pictures, codec="h264", times_ms=None, prepare=None, options=None):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, 10)
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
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


def write_frames(path, frames, codec="h264", pixels="yuv420p", **context):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 10, context.pop("options", {}))
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = (
            frames[0].width,
            frames[0].height,
            pixels,
        )
        for name, value in context.items():
            setattr(stream.codec_context, name, value)
        for frame in [*frames, None]:
            container.mux(stream.encode(frame))
    return path


def flat(rgb, kr, kb, full=False, bits=8):
    """A frame of one colour, with values from 0 to 1, in YCbCr as the ITU defines it."""
    luma = np.dot(rgb, [kr, 1 - kr - kb, kb])
    chroma = np.array([(rgb[2] - luma) / (1 - kb), (rgb[0] - luma) / (1 - kr)]) / 2
    levels = (
        np.r_[255 * luma, 128 + 255 * chroma]
        if full
        else np.r_[16 + 219 * luma, 128 + 224 * chroma]
    )
    frame = av.VideoFrame(64, 64, "yuv420p" if bits == 8 else "yuv420p10le")
    for plane, level in zip(frame.planes, levels * 2 ** (bits - 8), strict=True):
        kind = np.dtype("u1" if bits == 8 else "<u2")
        plane.update(np.full(plane.buffer_size // kind.itemsize, round(level), kind))
    return frame


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(("space", "kr", "kb"), [(1, 0.2126, 0.0722), (6, 0.299, 0.114)])
def test_colours_follow_the_stated_matrix_and_range(tmp_path, space, kr, kb, full):
    frame = flat(np.array([200, 60, 30]) / 255, kr, kb, full)
    frame.colorspace, frame.color_range = space, 1 + full
    path = write_frames(tmp_path / "a.mp4", [frame], colorspace=space, color_range=1 + full)
    assert next(open_video(path).frames()).picture[9, 9].tolist() == pytest.approx(
        [200, 60, 30], abs=4
    )


def pq(nits):
    y = (nits / 10000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * y) / (1 + 2392 / 128 * y)) ** (2523 / 32)


def hlg(nits):
    scene = nits / 1000 * (np.dot(nits, [0.2627, 0.678, 0.0593]) / 1000) ** (-0.2 / 1.2)
    high = 0.17883277 * np.log((12 * scene - 0.28466892).clip(1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)


@pytest.mark.parametrize(("transfer", "curve"), [(16, pq), (18, hlg)])
@pytest.mark.parametrize("colour", [(30, 30, 30), (200, 150, 120), (60, 110, 190)])
def test_hdr_looks_like_the_same_scene_in_sdr(tmp_path, transfer, curve, colour):
    to_2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
    frame = flat(curve(to_2020 @ (np.array(colour) / 255) ** 2.4 * 203), 0.2627, 0.0593, bits=10)
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": transfer}
    for name, value in tags.items():
        setattr(frame, name, value)
    path = write_frames(tmp_path / "hdr.mp4", [frame], pixels="yuv420p10le", **tags)
    assert next(open_video(path).frames()).picture[9, 9].tolist() == pytest.approx(colour, abs=14)
    assert not is_playable(path)


def test_interlaced_video_shows_one_field(tmp_path):
    combed = np.zeros((64, 64, 3), np.uint8)
    combed[::2, :32] = combed[1::2, 32:] = 255
    frames = [av.VideoFrame.from_ndarray(combed, "rgb24")]
    path = write_frames(tmp_path / "i.ts", frames, options={"flags": "+ildct+ilme"})
    picture = next(open_video(path).frames()).picture
    assert picture.shape == combed.shape
    assert picture[:, :28].min() > 220 > 30 > picture[:, 36:].max()
    assert np.array_equal(
        next(open_video(path, as_stored=True).frames()).picture > 127, combed > 127
    )


def test_grey_video_of_one_frame(tmp_path):
    grey = av.VideoFrame.from_ndarray(np.full((33, 47), 90, np.uint8), "gray")
    video = open_video(write_frames(tmp_path / "grey.mkv", [grey], "ffv1", "gray"))
    (frame,) = sample_frames(video, 12)
    assert (video.last_time_s(), frame.picture.shape) == (0, (33, 47, 3))
    assert set(frame.picture.ravel()) == {90}


def test_a_size_that_changes_midway_keeps_the_first(tmp_path):
    small = [numbered(i) for i in range(5)]
    large = [numbered(i).repeat(2, 0).repeat(2, 1) for i in range(5, 10)]
    parts = (write(tmp_path / "part.h264", own).read_bytes() for own in (small, large))
    (path := tmp_path / "both.h264").write_bytes(b"".join(parts))
    frames = list(open_video(path).frames())
    assert [number(frame) for frame in frames] == list(range(10))
    assert {frame.picture.shape for frame in frames} == {(32, 96, 3)}


@pytest.mark.parametrize("suffix", ["mkv", "avi", "mov"])
def test_a_cut_between_packets_is_noticed(tmp_path, suffix):
    pictures, options = list(map(numbered, range(200))), {"movflags": "faststart"}
    options = options if suffix == "mov" else None
    path = write(tmp_path / f"cut.{suffix}", pictures, "mjpeg", prepare=jpeg, options=options)
    with warnings.catch_warnings(action="error"):
        assert open_video(path).last_time_s() == pytest.approx(19.9)
    with av.open(str(path)) as container:
        cut = [packet.pos for packet in container.demux()][100]
    path.write_bytes(path.read_bytes()[:cut])
    with pytest.warns(InputWarning, match=r"cut off after 10\.\d of 20\.0 s"):
        assert open_video(path).last_time_s() == pytest.approx(9.9, abs=0.11)


def test_tags_that_are_not_utf8_do_no_harm(tmp_path):
    def tag(stream):
        stream.metadata["title"] = stream.container.metadata["title"] = "cafe!"

    path = write(tmp_path / "old.mkv", [numbered(0), numbered(1)], prepare=tag)
    path.write_bytes(path.read_bytes().replace(b"cafe!", b"caf\xe9!"))
    assert [number(frame) for frame in sample_frames(open_video(path), 2)] == [0, 1]


@pytest.mark.parametrize("name", ["pipe:0.mp4", "take%d.png"])
def test_a_name_is_no_address_and_no_pattern(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("take1.png", numbered(1))
    cv2.imwrite("own.png", numbered(5))
    (write(Path("own.mp4"), [numbered(5)]) if "mp4" in name else Path("own.png")).rename(name)
    assert [number(frame) for frame in open_video(name).frames()] == [5]


def jpeg(stream):
    stream.cctx.pix_fmt = "yuvj420p"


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
