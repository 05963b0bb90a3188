"""Reading a person's silhouette and joints from a crop around them."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from hoir.networks.body_layout import CROP_MARGIN, CROP_PX, MASK_CELLS, read_joints
from hoir.networks.runtime import Network
from hoir.people.box import Box, bounds, crop
from hoir.people.track import Pose, Silhouette
from hoir.video import Frame

_LEAST_PIECE = 0.2  # of the largest; a smaller piece of silhouette is dropped
_SURE_JOINT = 0.6
_SIZES_PER_DOUBLING, _PLACES_PER_SIDE = 6, 16


class BodyReader:
    """The body network, from rough boxes to poses."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def __call__(self, frame: Frame, boxes: list[Box]) -> list[Pose]:
        """A pose for each box, in one batch. A pose's own box follows its silhouette."""
        if not boxes:
            return []
        regions = [_region(box) for box in boxes]
        crops = np.stack([crop(frame.picture, region, CROP_PX) for region in regions])
        heat, visibility, masks = self.network(crops)
        found = zip(boxes, regions, read_joints(heat, visibility), masks, strict=True)
        return [_pose(frame, *parts) for parts in found]


def certainty(pose: Pose) -> float:
    """How sure the network is that it sees a person. Three joints will do: a head and shoulders."""
    return float(np.sort(pose.joints[:, 2])[-3:].mean())


def _region(box: Box) -> Box:
    """The square to crop, from a coarse set of sizes and places.

    Each pose picks the next crop. Were the choice free, the least difference in arithmetic would
    grow into a different track; this way two runs keep meeting on the same crop.
    """
    doublings = math.log2(box.square(CROP_MARGIN).side)
    side = 2 ** (round(doublings * _SIZES_PER_DOUBLING) / _SIZES_PER_DOUBLING)
    step = side / _PLACES_PER_SIDE
    x, y = (step * round(place / step) for place in box.centre)
    return Box.around(x, y, side, side)


def _pose(
    frame: Frame, rough: Box, region: Box, joints: NDArray[np.float32], scores: NDArray[np.float32]
) -> Pose:
    corner = np.array(region[:2], np.float32)
    joints[:, :2] = corner + joints[:, :2] * region.side
    _, pieces, statistics, _ = cv2.connectedComponentsWithStats((scores > 0).astype(np.uint8))
    areas = statistics[1:, cv2.CC_STAT_AREA]
    small = 1 + np.flatnonzero(areas < _LEAST_PIECE * areas.max(initial=0))
    scores = np.where(np.isin(pieces, small), -scores, scores)
    box = rough
    if areas.size:
        outline = np.transpose([_span(scores.max(0)), _span(scores.max(1))]) / MASK_CELLS
        extent = np.vstack([corner + outline * region.side, joints[joints[:, 2] > _SURE_JOINT, :2]])
        seen = Box(*extent.min(0).tolist(), *extent.max(0).tolist()).within(bounds(frame.picture))
        box = seen if seen.area else rough
    return Pose(frame.time_s, box, joints, frame, Silhouette(region, scores))


def _span(profile: NDArray[np.float32]) -> tuple[float, float]:
    """Where scores rise above zero and fall again, to a fraction of a cell."""
    padded = np.concatenate([[-9], profile, [-9]])
    first, last = np.flatnonzero(padded > 0)[[0, -1]]
    before = padded[first] / (padded[first] - padded[first - 1])
    after = padded[last] / (padded[last] - padded[last + 1])
    return first - 0.5 - before, last - 0.5 + after
