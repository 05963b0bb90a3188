"""Writing small files in the layouts of the papers' data sets."""

import struct

import av
import cv2
import numpy as np

from hoir.demo.scenes import HEIGHT, RATE_HZ, WIDTH, draw_room, draw_scene
from hoir.networks.body_layout import JOINTS

PERSON_MM, WALL_MM = 2000, 3500
# What each of Kinect's joints is in a picture. Its pictures are mirrored, so the sides swap.
KINECT = [
    "r_hip", "r_hip", "r_shoulder", "head",
    *(f"{side}_{joint}" for side in "rl" for joint in ("shoulder", "elbow", "wrist", "wrist")),
    *(f"{side}_{joint}" for side in "rl" for joint in ("hip", "knee", "ankle", "ankle")),
]  # fmt: skip


def write_seq(path, pictures, kind, extra=8, rate=15.0, version=3):
    height, width = pictures[0].shape[:2]
    stored = [p[..., ::-1] if p.ndim == 3 else p for p in pictures]
    stride = stored[0].size + 40
    header = bytearray(8192 if version >= 5 else 1024)
    struct.pack_into("<I24xi", header, 0, 0xFEED, version)
    fields = width, height, 8 * stored[0].size // (width * height), 8, stored[0].size, kind
    struct.pack_into("<9Id", header, 548, *fields, len(pictures), 0, stride, rate)
    if kind in (100, 200):
        frames = [picture.tobytes().ljust(stride, b"\1") for picture in stored]
    else:
        images = [cv2.imencode(".png" if kind < 3 else ".jpg", p)[1].tobytes() for p in stored]
        frames = [struct.pack("<I", len(image) + 4) + image + b"\7" * extra for image in images]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header + b"".join(frames))
    return path


def kinect_rows(joints):
    """(frames, 20, 2, 4) for drawn joints that stand PERSON_MM from the camera."""
    pixels = joints[:, [JOINTS.index(name) for name in KINECT]]
    rows = np.ones((*pixels.shape[:2], 2, 4))
    rows[..., 0, :2] = (pixels - [WIDTH / 2, HEIGHT / 2]) * [1, -1] / 285.63 * PERSON_MM / 1000
    rows[..., 0, 2] = PERSON_MM / 1000
    rows[..., 1, :2] = pixels / [WIDTH, HEIGHT]
    return rows


def write_skeleton(path, people_by_frame):
    """Each frame is a list of people's rows."""
    lines = [f"{len(people_by_frame)} 20"]
    for people in people_by_frame:
        rows = np.reshape(people, (-1, 4))
        lines += [str(len(rows)), *(" ".join(f"{value:.6f}" for value in row) for row in rows)]
    path.write_text("\r\n".join(lines), newline="")
    return path


def write_msr_clip(folder, name, action, subject):
    scene = draw_scene(action, subject, frames=10)
    folder.mkdir(parents=True, exist_ok=True)
    with av.open(str(folder / f"{name}_rgb.avi"), "w") as container:
        stream = container.add_stream("mpeg4", 30, bit_rate=8_000_000, width=640, height=480)
        for picture in scene.pictures:
            large = cv2.resize(picture, (640, 480))
            container.mux(stream.encode(av.VideoFrame.from_ndarray(large, "rgb24")))
        container.mux(stream.encode())
    rows = (row for mask in scene.masks for row in mask)
    content = (np.where(r, PERSON_MM, WALL_MM).astype("<i4").tobytes() + r.tobytes() for r in rows)
    (folder / f"{name}_depth.bin").write_bytes(
        struct.pack("<3i", 10, WIDTH, HEIGHT) + b"".join(content)
    )
    write_skeleton(folder / f"{name}_skeleton.txt", [[rows] for rows in kinect_rows(scene.joints)])


def write_joints_table(video, joints, rate_hz):
    header = ["time_s", *(f"{joint}_{axis}" for joint in JOINTS for axis in "xy")]
    rows = [[index / rate_hz, *places.ravel()] for index, places in enumerate(joints)]
    text = "\n".join(",".join(map(str, row)) for row in [header, *rows])
    (file := video.with_suffix(".joints.csv")).write_text(text.replace("nan", ""))
    return file


def staged(*acts, subject=7):
    """The pictures of (seconds, action) in turn, in one room; None leaves it empty."""
    pictures = []
    for length_s, action in acts:
        count = round(length_s * RATE_HZ)
        room = [draw_room(subject)] * count
        pictures += draw_scene(action, subject, frames=count).pictures if action else room
    return pictures


def pasted(backdrop, scene, subject, step, x):
    """The backdrop with one step of a drawn scene's figure on it, their neck at `x`."""
    picture = scene.pictures[step]
    rows, columns = np.nonzero((picture != draw_room(subject)).any(2))
    moved = columns + round(x - scene.joints[step, 8:10, 0].mean())
    inside = (moved >= 0) & (moved < backdrop.shape[1])
    result = backdrop.copy()
    result[rows[inside], moved[inside]] = picture[rows[inside], columns[inside]]
    return result
