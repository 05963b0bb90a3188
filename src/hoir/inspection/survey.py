"""Following the people through every frame of a video."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from hoir.datasets import Segment
from hoir.datasets.joints import is_joints_only, read_joints
from hoir.errors import InputError
from hoir.extraction.source import Source
from hoir.extraction.suiting import suited
from hoir.imaging.exposure import brightened
from hoir.inspection.output import InspectionFolder
from hoir.options import Options
from hoir.people.track import Pose, Track
from hoir.people.tracker import PeopleFinder
from hoir.recipe import Recipe
from hoir.recipe.parts import Parts, fetch_weights
from hoir.video import open_video

# A clip's label needs only its foremost people and no object; an inspection shows more.
_MAX_PEOPLE = 10
_LEAST_SIZE = 0.2
_KEY_INTERVAL_S = 0.5


@dataclass
class TrackSummary:
    """One followed person."""

    number: int
    start_s: float
    end_s: float
    frames: int = 0
    acts: bool = False  # whether the clip's label would be read from this person
    objects: dict[str, int] = field(default_factory=dict)  # frames with each object in use


@dataclass(frozen=True)
class Inspection:
    """What a video holds. Frames are as decoded, and the size is as displayed."""

    frames: int
    width: int
    height: int
    duration_s: float
    people: int  # the most in view at once
    tracks: list[TrackSummary]


def inspect_video(path: Path, out: Path | None, recipe: Recipe, options: Options) -> Inspection:
    if is_joints_only(path):
        raise InputError(f"{path}: it holds joints without video, so there is nothing to show")
    source = Source(Segment(path), recipe := suited(recipe, [Segment(path)]))
    sampled = source.frames()
    parts = Parts(recipe, fetch_weights(recipe), options)
    window, _ = parts.window(sampled, source.recorded(sampled))
    if isinstance(parts.people, PeopleFinder):
        parts.people = replace(
            parts.people,
            key_interval_s=min(recipe.people.key_interval_s, _KEY_INTERVAL_S),
            max_people=max(recipe.people.max_people, _MAX_PEOPLE),
            least_size=_LEAST_SIZE,
            close_up=True,
        )
    joints = read_joints(path) if recipe.people.points == "recorded" else None
    tally = _Tally(window.track)
    with ExitStack() as stack:
        folder = stack.enter_context(InspectionFolder.open(out, window)) if out else None
        frames = brightened(open_video(path).frames(), recipe.video.white)
        steps = options.progress(parts.stream(frames), "Following people", None)
        for frame, people in steps:
            if joints:
                pose = joints.pose_at(frame)
                people = {1: pose.outlined_as(next(iter(people.values()), None))} if pose else {}
            if folder:
                folder.add(tally.frames, frame, people)
            tally.add(frame.time_s, people, sampled[0].width / frame.width)
        if folder:
            folder.add_pictures(parts, sampled)
    return tally.inspection(frame.width, frame.height)


class _Tally:
    """Counts frames and tracks as they stream past, keeping no pose."""

    def __init__(self, actor: Track | None) -> None:
        self.actor_boxes = {pose.time_s: pose.box for pose in actor.poses} if actor else {}
        self.actor_overlap: Counter[int] = Counter()
        self.tracks: dict[int, TrackSummary] = {}
        self.frames = self.most_people = 0
        self.last_s = 0.0

    def add(self, time_s: float, people: dict[int, Pose], to_sampled: float) -> None:
        self.frames, self.last_s = self.frames + 1, time_s
        self.most_people = max(self.most_people, len(people))
        for number, pose in people.items():
            track = self.tracks.setdefault(number, TrackSummary(number, time_s, time_s))
            track.end_s, track.frames = time_s, track.frames + 1
            if pose.object:
                track.objects[pose.object.name] = track.objects.get(pose.object.name, 0) + 1
            if box := self.actor_boxes.get(time_s):
                self.actor_overlap[number] += box.iou(pose.box.scaled(to_sampled)) > 0.5

    def inspection(self, width: int, height: int) -> Inspection:
        for number, overlaps in self.actor_overlap.most_common(1):
            self.tracks[number].acts = overlaps > 0
        duration_s = self.last_s * self.frames / max(self.frames - 1, 1)  # the last frame lasts too
        tracks = list(self.tracks.values())
        return Inspection(self.frames, width, height, duration_s, self.most_people, tracks)
