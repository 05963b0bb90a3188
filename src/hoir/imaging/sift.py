"""Upright SIFT descriptors at given places (Lowe, 2004)."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from hoir.video.frame import Picture, grey


def sift(picture: Picture, places: ArrayLike, cell_px: float = 4.0) -> NDArray[np.uint8]:
    """128 values for each place (x, y): gradient by 8 directions in 4 by 4 cells around it.

    Departure, as usual for dense SIFT: the places, size and orientation are given, not detected.
    """
    keypoints = _keypoints(np.asarray(places, np.float32).tobytes(), cell_px)
    descriptors = cv2.SIFT.create(nOctaveLayers=1).compute(grey(picture), keypoints)[1]
    return np.asarray(descriptors, np.uint8)


@lru_cache(maxsize=16)  # a grid's are the same in every frame
def _keypoints(places: bytes, cell_px: float) -> list[cv2.KeyPoint]:
    pairs = np.frombuffer(places, np.float32).reshape(-1, 2).tolist()
    return [cv2.KeyPoint(x, y, cell_px / 1.5, 0) for x, y in pairs]
