"""Upright SIFT descriptors at given places (Lowe, 2004)."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from hoir.video.frame import Picture, grey


def sift(picture: Picture, places: ArrayLike, cell_px: float = 4.0) -> NDArray[np.uint8]:
    """128 values for each place (x, y): gradient by 8 directions in 4 by 4 cells around it.

    Departure, as usual for dense SIFT: the places, size and orientation are given, not detected.
    """
    pairs = np.reshape(places, (-1, 2)).tolist()
    keypoints = [cv2.KeyPoint(x, y, cell_px / 1.5, 0) for x, y in pairs]
    descriptors = cv2.SIFT.create(nOctaveLayers=1).compute(grey(picture), keypoints)[1]
    return np.asarray(descriptors, np.uint8)
