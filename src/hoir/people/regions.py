"""Finding the person and the object as the papers do, with no network."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from hoir.imaging.cleanup import Cleanup
from hoir.imaging.merging import merge_regions
from hoir.people.box import Box
from hoir.people.track import Detection, Pose, Silhouette
from hoir.stopwatch import stage
from hoir.video import Frame, Picture
from hoir.video.frame import fit, resize

Labels = NDArray[np.int32]


def person_and_object(regions: Labels) -> list[NDArray[np.bool_]]:
    """The masks of regions 1 and 2, as far as there are any. Region 0 is the background.

    Departure: the papers do not say which of the two is the person. It is the taller, and first.
    """
    masks = [regions == label for label in range(1, min(regions.max(), 2) + 1)]
    return sorted(masks, key=lambda mask: -mask.any(1).sum())


@dataclass(frozen=True)
class RegionFinder:
    """Superpixels merged into three regions, in each frame alone, at a small size.

    Anything but a flat picture has three regions, so it nearly always finds someone.
    """

    cleanup: Cleanup
    superpixels: Callable[[Picture], Labels]
    side_px: int
    size_bias: float

    def stream(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, dict[int, Pose]]]:
        """Each frame with its people by number."""
        return ((frame, {1: pose} if (pose := self.pose(frame)) else {}) for frame in frames)

    def pose(self, frame: Frame) -> Pose | None:
        """The person's silhouette and the object's, as yet without joints."""
        *_, regions = self.steps(frame)
        with stage("merging"):
            found = [_outlined(mask, frame) for mask in person_and_object(regions)]
        if not found:
            return None
        (box, silhouette), *rest = found
        held = Detection("object", rest[0][0], 1.0, rest[0][1]) if rest else None
        return replace(Pose.outlined(frame.time_s, box, silhouette), frame=frame, object=held)

    def steps(self, frame: Frame) -> tuple[Picture, Labels, Labels]:
        """The cleaned picture, its superpixels and its regions."""
        picture = self.cleanup(resize(frame.picture, *fit(frame.width, frame.height, self.side_px)))
        if picture.min() == picture.max():
            return picture, (flat := np.zeros(picture.shape[:2], np.int32)), flat
        with stage("superpixels"):
            superpixels = self.superpixels(picture)
        with stage("merging"):
            return picture, superpixels, merge_regions(picture, superpixels, 3, self.size_bias)


def _outlined(mask: NDArray[np.bool_], frame: Frame) -> tuple[Box, Silhouette]:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    across, down = frame.width / mask.shape[1], frame.height / mask.shape[0]
    box = Box(left * across, top * down, (left + width) * across, (top + height) * down)
    return box, Silhouette.of(mask[top : top + height, left : left + width], box)
