"""One person at one time, and through time."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from hoir.networks.body_layout import JOINTS
from hoir.people.box import Box
from hoir.video import Frame

SEEN = 0.3  # a joint with less confidence is missing

# The papers' 12 body points, each a blend of the body network's 13 joints.
_BLENDS: dict[str, dict[str, float]] = {
    "head": {"head": 1},
    "neck": {"l_shoulder": 1 / 2, "r_shoulder": 1 / 2},
    "upper_torso": {"l_shoulder": 1 / 3, "r_shoulder": 1 / 3, "l_hip": 1 / 6, "r_hip": 1 / 6},
    "lower_torso": {"l_hip": 1 / 2, "r_hip": 1 / 2},
    "left_elbow": {"l_elbow": 1},
    "right_elbow": {"r_elbow": 1},
    "left_hand": {"l_wrist": 1},
    "right_hand": {"r_wrist": 1},
    "left_knee": {"l_knee": 1},
    "right_knee": {"r_knee": 1},
    "left_foot": {"l_ankle": 1},
    "right_foot": {"r_ankle": 1},
}
POINTS = tuple(_BLENDS)
_UPPER_JOINTS = [i for i, name in enumerate(JOINTS) if not name.endswith(("knee", "ankle"))]
_POINTS_FROM_JOINTS = np.array(
    [[blend.get(joint, 0) for joint in JOINTS] for blend in _BLENDS.values()], np.float32
)


@dataclass(frozen=True, eq=False)
class Silhouette:
    """A grid of scores over a region of the frame, positive on the person."""

    region: Box
    scores: NDArray[np.float32]

    @classmethod
    def of(cls, mask: NDArray[np.bool_], region: Box) -> "Silhouette":
        return cls(region, np.where(mask, np.float32(9), np.float32(-9)))

    def mask(self, width: int, height: int, scale: float = 1.0) -> NDArray[np.bool_]:
        """The person's pixels in a picture of this size, `scale` times that of the frame."""
        to_frame = self.region.scaled(scale).from_grid(*self.scores.shape)
        return np.asarray(
            cv2.warpAffine(self.scores, to_frame, (width, height), borderValue=(-9,)) > 0
        )

    def within(self, region: Box, width: int, height: int) -> NDArray[np.bool_]:
        """The person's pixels in a picture of this size that shows a region of the frame."""
        moved = self.region.shifted(-region.left, -region.top)
        stretch = 2 * [width / region.width, height / region.height]
        return Silhouette(Box(*np.multiply(moved, stretch)), self.scores).mask(width, height)


@dataclass(frozen=True)
class Detection:
    """A person or an object. The detector gives only its box."""

    name: str
    box: Box
    confidence: float
    silhouette: Silhouette | None = None


@dataclass(frozen=True, eq=False)
class Pose:
    """One person at one time. Joints recorded without video have no frame and no silhouette."""

    time_s: float
    box: Box
    joints: NDArray[np.float32]  # (13, 3) in the order of JOINTS: x, y in pixels, and confidence
    frame: Frame | None = None
    silhouette: Silhouette | None = None
    object: Detection | None = None
    own_points: NDArray[np.float32] | None = None  # where points were found and joints were not
    joints_m: NDArray[np.float32] | None = None  # (13, 3): x, y and z, where a sensor gave them

    @classmethod
    def outlined(cls, time_s: float, box: Box, silhouette: Silhouette) -> "Pose":
        """With every joint missing."""
        joints = np.tile(np.array([*box.centre, 0], np.float32), (len(JOINTS), 1))
        return cls(time_s, box, joints, silhouette=silhouette)

    @property
    def places(self) -> NDArray[np.float32]:
        """The joints' x and y (13, 2), NaN for a missing one."""
        return np.where(self.joints[:, 2:] < SEEN, np.float32(np.nan), self.joints[:, :2])

    @property
    def points(self) -> NDArray[np.float32]:
        """The 12 body points (12, 3) in the order of POINTS; x and y are NaN for a missing one."""
        if self.own_points is not None:
            return self.own_points.copy()
        points = _POINTS_FROM_JOINTS @ self.joints
        points[points[:, 2] < SEEN, :2] = np.nan
        return points

    @property
    def pair_box(self) -> Box:
        """Around the person and the object."""
        return Box.enclosing([self.box, self.object.box]) if self.object else self.box

    def pair_mask(self, region: Box, width: int, height: int) -> NDArray[np.bool_]:
        """The person's and the object's pixels, in a picture of this size of a region."""
        mask = np.zeros((height, width), bool)
        for silhouette in (self.silhouette, self.object and self.object.silhouette):
            if silhouette:
                mask |= silhouette.within(region, width, height)
        return mask

    def outlined_as(self, other: "Pose | None") -> "Pose":
        """With the box, silhouette and object of another pose, if there is one."""
        if other is None:
            return self
        return replace(self, box=other.box, silhouette=other.silhouette, object=other.object)

    def with_points(self, places: NDArray[np.float32]) -> "Pose":
        """With these 12 places (x, y), NaN where missing. Each joint goes to its own point."""
        is_seen = ~np.isnan(places[:, :1])
        points = np.hstack([places, is_seen], dtype=np.float32)
        filled = np.where(is_seen, points, np.array([*self.box.centre, 0], np.float32))
        return replace(self, joints=filled[_POINTS_FROM_JOINTS.argmax(0)], own_points=points)

    @property
    def upper_body(self) -> Box:
        """The box around the joints of the head, arms and trunk.

        A doubtful joint is drawn toward the others, not dropped, so that the box never jumps.
        """
        joints = self.joints[_UPPER_JOINTS]
        trust = np.clip(2 * joints[:, 2:] - 0.2, 0.01, 1)
        centre = (joints[:, :2] * trust).sum(0) / trust.sum()
        places = centre + (joints[:, :2] - centre) * trust
        return Box(*places.min(0).tolist(), *places.max(0).tolist())


def points_of(joints: NDArray[np.float32]) -> NDArray[np.float32]:
    """The places of the 12 points from those of the 13 joints; NaN where a joint of theirs is."""
    points = _POINTS_FROM_JOINTS @ np.nan_to_num(joints)
    return np.where(_POINTS_FROM_JOINTS @ np.isnan(joints) > 0, np.float32(np.nan), points)


@dataclass(eq=False)
class Track:
    """One person's poses in order of time. Frames in which they were not found have none."""

    number: int
    poses: list[Pose] = field(default_factory=list)

    @property
    def times_s(self) -> NDArray[np.float64]:
        return np.array([pose.time_s for pose in self.poses])

    @property
    def joints(self) -> NDArray[np.float32]:
        """(poses, 13, 3)."""
        return np.array([pose.joints for pose in self.poses], np.float32).reshape(
            -1, len(JOINTS), 3
        )

    @property
    def size_px(self) -> float:
        """The person's longer side when fairly stretched out."""
        return float(np.percentile([pose.box.side for pose in self.poses], 80))

    def nearest(self, time_s: float) -> Pose:
        return min(self.poses, key=lambda pose: abs(pose.time_s - time_s))
