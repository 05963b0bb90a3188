"""Spoilt copies of each format that hoir parses itself give a result or an InputError."""

import json
import os
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from layouts import write_joints_table, write_msr_clip, write_seq
from safetensors.numpy import save

import hoir
from hoir.datasets.annotations.writing import FORMATS
from hoir.datasets.joints import read_joints
from hoir.demo.scenes import draw_scene
from hoir.recognizer.model_file import read_model, seal
from hoir.video import open_video, sample_frames

COPIES = int(os.environ.get("HOIR_FUZZ_COPIES", "150"))
ODD_BYTES = [
    b"",
    b"\0",
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"-",
    b'"',
    b"\n",
    b"\t",
    b",",
    b"nan",
    b"1e999",
    b"9" * 30,
]
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1e308,
    10**400,
    float("nan"),
    "",
    "\0",
    "\ud800",
    "x" * 5000,
    [],
    [[]],
    {},
    {"a": 1},
]


def spoilt_bytes(content, random):
    """Cut, overwritten or added to; most often near the start, where the headers are."""
    for _ in range(random.integers(1, 4)):
        at = int(random.integers(min(len(content), random.choice([20, 1100, 10**9])) + 1))
        odd = (
            random.bytes(1) if random.random() < 0.3 else ODD_BYTES[random.integers(len(ODD_BYTES))]
        )
        content = (
            content[:at]
            + odd
            + content[at + [len(odd), len(odd), 0, 7, 10**9][random.integers(5)] :]
        )
    return content


def spoilt_value(value, random):
    """With one part, at any depth, dropped or of another type."""
    if not (isinstance(value, dict | list) and value) or random.random() < 0.1:
        return ODD_VALUES[random.integers(len(ODD_VALUES))]
    copy, keys = value.copy(), list(value if isinstance(value, dict) else range(len(value)))
    key = keys[random.integers(len(keys))]
    copy[key] = spoilt_value(value[key], random)
    if random.random() < 0.1:
        del copy[key]
    return copy


def survives(file, read, spoil=spoilt_bytes, content=None):
    random, content = np.random.default_rng(0), content or file.read_bytes()
    with warnings.catch_warnings(action="ignore"):
        read(file)
        refused = 0
        for _ in range(COPIES):
            file.write_bytes(spoil(content, random))
            try:
                read(file)
            except hoir.InputError:
                refused += 1
    return refused > 0


def read_labels(file):
    """And use them as training and the exports do."""
    segments = hoir.read_data(file)
    assert len({*segments}) <= len(segments)
    for segment in segments:
        with suppress(OSError):
            segment.source.resolve()


def read_frames(file):
    sample_frames(open_video(file, 64), 3)


@pytest.mark.parametrize("kind", [100, 200, 201, 2])
def test_seq(kind, tmp_path):
    pictures = np.random.default_rng(0).integers(0, 255, (3, 8, 8, 3), np.uint8)
    write_seq(file := tmp_path / "a.seq", list(pictures[..., 0] if kind == 100 else pictures), kind)
    header = lambda content, random: content[:548] + spoilt_bytes(content[548:], random)  # noqa: E731
    assert survives(file, read_frames, header)


def test_msr_and_joints(tmp_path):
    write_msr_clip(tmp_path, "a01_s01_e01", "drink", 1)
    assert survives(tmp_path / "a01_s01_e01_depth.bin", read_frames)
    assert survives(tmp_path / "a01_s01_e01_skeleton.txt", read_joints)
    assert survives(
        write_joints_table(tmp_path / "a.mp4", draw_scene("read", 1, frames=3).joints, 12),
        read_joints,
    )
    np.savez(archive := tmp_path / "a.npz", a01_s01_e01=np.ones((2, 20, 3)))
    assert survives(archive, lambda file: [read_joints(s.source) for s in hoir.read_data(file)])


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - {"webvtt"}))
def test_annotations_that_hoir_writes(name, tmp_path):
    events = [
        hoir.Segment(Path("a.mp4"), "wave", s, s + 1.5, "1", object="cup", confidence=0.5)
        for s in (1, 4)
    ]
    (file,) = hoir.Timeline(events, {Path("a.mp4"): 9}).save(
        tmp_path / f"e{FORMATS[name].endings[0]}"
    )
    content = file.read_bytes()
    assert survives(file, read_labels)
    if file.suffix == ".json":
        file.write_bytes(content)
        assert survives(file, read_labels, as_json, json.loads(content))


def as_json(value, random):
    return json.dumps(spoilt_value(value, random)).encode()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "table.csv",
            "path,label,subject,start_s,end_s,actor_x,actor_y\na.mp4,wave,ann,1:02.5,70,0.5,0.5\n",
        ),
        ("list.txt", "a.mp4 1\nb/c.mp4 2\n"),
        (
            "boris.csv",
            "Observation id,Subject,Behavior,Behavior type,Start (s),Stop (s),Media file name\n"
            "o,ann,wave,STATE,1.000,2.000,a.mp4\n",
        ),
        (
            "net.json",
            '{"database": {"a": {"annotations": [{"segment": [1, 2], "label": "wave"}]}}}',
        ),
    ],
)
def test_other_annotations(name, text, tmp_path):
    (file := tmp_path / name).write_text(text)
    assert survives(file, read_labels)
    if file.suffix == ".json":
        file.write_text(text)
        assert survives(file, read_labels, as_json, json.loads(text))


def test_model_file(tmp_path):
    """Also with a checksum that fits the spoilt header."""
    (file := tmp_path / "a.hoir").write_bytes(
        (stored := Path(__file__).with_name("stored") / "format-2.hoir").read_bytes()
    )
    assert survives(file, hoir.load)
    header, arrays = read_model(stored)

    def resealed(content, random):
        text, own = as_json(content, random).decode(), dict(arrays)
        if random.random() < 0.2:
            del own[sorted(own)[random.integers(len(own))]]
        return save(own, {"hoir_format": "3", "header": text, "sha256": seal(text, own)})

    file.write_bytes(stored.read_bytes())
    assert survives(file, hoir.load, resealed, header.model_dump(mode="json"))
