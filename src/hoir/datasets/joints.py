"""Joints that a sensor or a person recorded, with or without video.

docs/data.md gives the formats.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hoir.datasets.cells import table_rows
from hoir.datasets.kinect import MAX_JOINTS_BYTES, in_archive, read_archived, read_skeleton
from hoir.errors import InputError
from hoir.files import stamp
from hoir.networks.body_layout import JOINTS
from hoir.people.box import Box
from hoir.people.track import Pose
from hoir.video import Frame, open_video
from hoir.video.depth import KINECT_FOCAL_LENGTH, KINECT_RATE_HZ, kinect_file
from hoir.video.frame import nearest_steps

_TABLE_ENDING = ".joints.csv"
# A Kinect's picture is a mirror's, and hoir names the sides as the picture shows them.
_FROM_KINECT = [14, 13, 12, 16, 17, 18, 6, 5, 4, 8, 9, 10, 3]
_KINECT_SIZE = np.array([640, 480])


@dataclass(frozen=True, eq=False)
class Joints:
    """(steps, 13, ...) in the order of JOINTS, NaN where missing."""

    times_s: NDArray[np.float64]
    pixels: NDArray[np.float64]  # x and y in the frame as displayed
    metres: NDArray[np.float64] | None = None
    slack_s: float = 0.02  # joints recorded further than this from a frame are not its joints

    def pose(self, step: int, scale: float = 1.0) -> Pose | None:
        """In a picture `scale` times as large; None if the step has no joint."""
        places = scale * self.pixels[step]
        is_seen = np.isfinite(places).all(1, keepdims=True)
        if not len(seen := places[is_seen[:, 0]]):
            return None
        box = Box(*seen.min(0).tolist(), *seen.max(0).tolist()).at_least(1)
        joints = np.hstack([np.where(is_seen, places, box.centre), is_seen], dtype=np.float32)
        metres = None if self.metres is None else self.metres[step].astype(np.float32)
        return Pose(float(self.times_s[step]), box, joints, joints_m=metres)

    def pose_at(self, frame: Frame, scale: float = 1.0) -> Pose | None:
        """The pose that was recorded at this frame's time, if one was."""
        (step,) = nearest_steps(self.times_s, np.array([frame.time_s]))
        if abs(self.times_s[step] - frame.time_s) > self.slack_s:
            return None
        return (pose := self.pose(step, scale)) and replace(pose, time_s=frame.time_s, frame=frame)


def is_joints_only(source: Path) -> bool:
    """Whether a source is a sequence of joints, and not a video."""
    return source.name.lower().endswith(("_skeleton.txt", _TABLE_ENDING)) or in_archive(source)


def joints_file(source: Path) -> Path | None:
    """The file that holds a source's joints: itself, or one beside its video."""
    if is_joints_only(source):
        return source.parent if in_archive(source) else source
    table = source.parent / (source.stem + _TABLE_ENDING)
    return table if table.is_file() else kinect_file(source, "skeleton.txt")


def joints_have_depth(source: Path) -> bool:
    return not str(joints_file(source)).lower().endswith(_TABLE_ENDING)


def read_joints(source: Path) -> Joints:
    """The joints of a joints-only source, or those beside a video."""
    file = joints_file(source)
    if file is None:
        raise InputError(f"{source}: it has no recorded joints beside it")
    if in_archive(source):
        return _from_kinect(read_archived(source))
    if file.stat().st_size > MAX_JOINTS_BYTES:
        raise InputError(f"{file}: a joints file may have {MAX_JOINTS_BYTES // 2**20} MB at most")
    if file.suffix.lower() == ".csv":
        return _from_table(file, stamp(file))
    rows = read_skeleton(file)
    joints = _from_kinect(rows[:, :, 0, :3])
    if file == source or joints.metres is None:
        return joints
    # The sensor's streams differ in length by a few frames, so they are stretched to match.
    video = open_video(source)
    frame = next(video.frames())
    pixels = rows[:, _FROM_KINECT, 1, :2] * [frame.width, frame.height]
    pixels[np.isnan(joints.metres[..., 0])] = np.nan
    return Joints(np.linspace(0, video.last_time_s(), len(rows)), pixels, joints.metres, math.inf)


def _from_kinect(metres: NDArray[np.float64]) -> Joints:
    """Seen through the sensor's own camera. It writes a lost joint as zeros."""
    metres = metres[:, _FROM_KINECT]
    metres[~(np.isfinite(metres).all(2) & (metres[..., 2] > 0))] = np.nan
    rays = metres[..., :2] / metres[..., 2:] * [1, -1]
    pixels = _KINECT_SIZE / 2 + KINECT_FOCAL_LENGTH * _KINECT_SIZE[0] * rays
    return Joints(np.arange(len(metres)) / KINECT_RATE_HZ, pixels, metres)


@lru_cache(maxsize=4)  # the pieces of a recording share one
def _from_table(file: Path, _stamp: object) -> Joints:
    columns = ["time_s", *(f"{joint}_{axis}" for joint in JOINTS for axis in "xy")]
    rows = []
    for line, row in table_rows(file, required=columns):
        try:
            cells = (row.get(column, "").replace(",", ".") for column in columns)
            rows.append([np.nan if cell in ("", "NA") else float(cell) for cell in cells])
            if not (rows[-2][0] if len(rows) > 1 else -1e-9) < rows[-1][0] < math.inf:
                raise ValueError("time_s must start at 0 or later, and rise from row to row")
        except ValueError as error:
            raise InputError(f"{file}, line {line}: {error}") from error
    if not rows:
        raise InputError(f"{file}: it has no rows below its header")
    values = np.array(rows)
    return Joints(values[:, 0], values[:, 1:].reshape(len(rows), -1, 2))
