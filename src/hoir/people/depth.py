"""Body points in three dimensions."""

import numpy as np
from numpy.typing import NDArray

from hoir.people.track import Pose, points_of
from hoir.video.depth import KINECT_FOCAL_LENGTH

_REACH_PX = 3


def points_in_space(pose: Pose) -> NDArray[np.float32] | None:
    """The 12 points in metres from the camera, y upward, if a sensor gave joints or depth.

    A point on the outline is as likely to fall on the wall behind, so it takes the nearest depth
    within a few pixels.
    """
    if pose.joints_m is not None:
        return points_of(pose.joints_m)
    if pose.frame is None or (depth_mm := pose.frame.depth_mm) is None:
        return None
    size = np.array([pose.frame.width, pose.frame.height])
    places = pose.points[:, :2]
    distances = np.full((len(places), 1), np.nan)
    for distance, place in zip(distances, places / size * depth_mm.shape[::-1], strict=True):
        if not np.isnan(place).any():
            x, y = (
                slice(max(i - _REACH_PX, 0), max(i + _REACH_PX + 1, 0)) for i in map(int, place)
            )
            if (near := depth_mm[y, x]).any():
                distance[:] = near[near > 0].min() / 1000
    rays = (places - size / 2) * [1, -1] / (KINECT_FOCAL_LENGTH * size[0])
    return np.hstack([rays * distances, distances], dtype=np.float32)
