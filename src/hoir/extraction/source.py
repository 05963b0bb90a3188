"""What a recipe reads of a segment: frames, and the depth and joints that were recorded too."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hoir.datasets import Segment
from hoir.datasets.joints import Joints, is_joints_only, joints_file, read_joints
from hoir.datasets.kinect import is_archive
from hoir.errors import InputError
from hoir.files import checksum, digest
from hoir.imaging.exposure import brightened
from hoir.people.track import Track
from hoir.recipe import Recipe
from hoir.recipe.settings import JOINT_CUES
from hoir.stopwatch import stage
from hoir.video import Frame, Video, open_video, sample_frames
from hoir.video.depth import DepthFile, depth_file
from hoir.video.frame import nearest_steps
from hoir.video.source import frames_within, sample_times


@dataclass(frozen=True)
class Source:
    """One segment, opened for one recipe."""

    segment: Segment
    recipe: Recipe

    def checksum(self) -> str:
        """Names the video's content, or that of joints without one."""
        if self._video:
            return self._video.checksum()
        joints = read_joints(self.segment.source)
        return digest(joints.times_s.tolist(), joints.pixels.tolist())

    def side_checksums(self) -> list[str]:
        """Those of the depth and joints files that are read too."""
        joints = joints_file(self.segment.source) if self.is_recorded else None
        return [checksum(file) for file in (self._depth and self._depth.path, joints) if file]

    def duration_s(self) -> float:
        """When the whole source's last frame, or its last joints, start."""
        if self._video:
            return self._video.last_time_s()
        return float(read_joints(self.segment.source).times_s[-1])

    def check(self) -> None:
        """Fail quickly if it cannot be read."""
        if self._video:  # a video that starts can be read on, but any one image may be broken
            count = self.recipe.video.frames if self.segment.source.is_dir() else 1
            list(self._with_depth(self._sample(self._video, count)))
            if self.is_recorded:
                self.joints()
        else:
            self.recorded([])

    def frames(self) -> list[Frame]:
        if self._video is None:
            return []
        with stage("decoding"):
            return list(self._prepared(self._sample(self._video, self.recipe.video.frames)))

    def stream(self) -> Iterator[Frame]:
        """Every frame of the segment, in constant memory."""
        if self._video:
            start_s, end_s = self.segment.start_s, self.segment.end_s
            yield from self._prepared(frames_within(self._video, start_s, start_s, end_s))

    def can_seek(self, time_s: float) -> bool:
        """Whether this time can be reached without decoding most of what comes before."""
        return not self._video or next(self._video.frames(time_s)).time_s > time_s / 2

    def recorded(self, frames: list[Frame]) -> Track | None:
        """The joints at these frames or, with none, at the times that frames would have."""
        if not self.is_recorded:
            return None
        with stage("reading joints"):
            return self._recorded(frames)

    def _recorded(self, frames: list[Frame]) -> Track:
        segment, joints, video = self.segment, self.joints(), self.recipe.video
        if frames:
            scale = display_scale(segment, frames[0])
            return Track(1, [pose for frame in frames if (pose := joints.pose_at(frame, scale))])
        times_s = joints.times_s
        if segment.start_s > times_s[-1]:
            raise InputError(f"{segment.source}: its joints end before {segment.start_s:g} s")
        span_s = max(segment.start_s, times_s[0]), min(segment.end_s or np.inf, times_s[-1])
        steps = nearest_steps(times_s, sample_times(*span_s, video.frames, video.rate_hz))
        return Track(1, [pose for step in np.unique(steps) if (pose := joints.pose(step))])

    @property
    def is_recorded(self) -> bool:
        return self.recipe.people.points == "recorded"

    @cached_property
    def _video(self) -> Video | None:
        source, recipe = self.segment.source, self.recipe
        has_use = recipe.people.silhouettes != "none" or set(recipe.cues) - JOINT_CUES
        if is_archive(source):
            raise InputError(f"{source}: it holds many sequences; name one, as {source.name}/KEY")
        if not is_joints_only(source):
            return open_video(source, recipe.video.max_side_px, as_stored=recipe.video.as_stored)
        if has_use:
            raise InputError(f"{source}: it holds joints without video, and pictures are needed")
        return None

    @cached_property
    def _depth(self) -> DepthFile | None:
        if self.recipe.video.depth == "never":
            return None
        if not (file := depth_file(self.segment.source)):
            raise InputError(f"{self.segment.source}: it has no depth beside it, which is needed")
        return DepthFile(file)

    def joints(self) -> Joints:
        joints = read_joints(self.segment.source)
        if self.recipe.joints.depth == "never":
            return replace(joints, metres=None)
        if joints.metres is None:
            raise InputError(f"{self.segment.source}: its joints have no depth, which is needed")
        return joints

    def _sample(self, video: Video, count: int) -> list[Frame]:
        span = self.segment.start_s, self.segment.end_s
        return sample_frames(video, count, *span, self.recipe.video.rate_hz)

    def _prepared(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        return brightened(self._with_depth(frames), self.recipe.video.white)

    def _with_depth(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """The sensor's streams differ in length by a few frames, so they are stretched to match."""
        if not (self._depth and self._video):
            yield from frames
            return
        last = self._depth.shape[0] - 1
        per_s = last / (self._video.last_time_s() or 1)
        for frame in frames:
            frame.depth_mm = self._depth.depth_mm(min(round(frame.time_s * per_s), last))
            yield frame


def display_scale(segment: Segment, frame: Frame) -> float:
    """A sampled frame's size over that of the video as displayed."""
    return frame.width / next(open_video(segment.source).frames()).width
