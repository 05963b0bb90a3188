"""SURF descriptors at given places (Bay, Ess, Tuytelaars and Van Gool, 2008)."""

import math

import cv2
import numpy as np
from numpy import float32
from numpy.typing import ArrayLike, NDArray

from hoir.compiled import kernel
from hoir.video.frame import Picture, grey

_SECTORS = 72  # the window of 60 degrees slides by one of these


def surf(picture: Picture, places: ArrayLike, scale_px: float = 2.0) -> NDArray[float32]:
    """64 values of unit length for each place (x, y), the same however the picture is turned.

    1. The orientation is the longest sum of Haar responses within any 60 degrees.
    2. A square of 20 `scale_px`, turned that way, is cut into 4 by 4 cells.
    3. Each cell gives the sums of the responses along and across, and of their sizes.

    Departure: the places and the scale are given, not detected, so all places share one pass over
    the picture. Signs and order are those of mahotas.
    """
    brightness = grey(picture).astype(float32)
    coarse = _haar(brightness, max(int(4 * scale_px + 0.5) // 2, 1))
    fine = _haar(brightness, max(round(scale_px), 1))
    return _describe(coarse, fine, np.asarray(places, float).reshape(-1, 2), float(scale_px))


def _haar(brightness: NDArray[float32], half_px: int) -> NDArray[float32]:
    """(height, width, 2): left less right, and top less bottom, in a square around each pixel."""
    flat, step = np.ones(2 * half_px, float32), np.array([1, -1], float32).repeat(half_px)
    pairs = (step, flat), (flat, step)
    responses = [
        cv2.sepFilter2D(brightness, -1, *p, borderType=cv2.BORDER_REPLICATE) for p in pairs
    ]
    return np.asarray(cv2.merge(responses), float32)


@kernel
def _describe(
    coarse: NDArray[float32], fine: NDArray[float32], places: NDArray[np.float64], scale: float
) -> NDArray[float32]:
    descriptors = np.zeros((len(places), 64), float32)
    window = np.exp(-(np.arange(-10, 10) ** 2) / (2 * 3.3**2))
    for index in range(len(places)):
        x, y, values = places[index, 0], places[index, 1], descriptors[index]
        sine, cosine = _orientation(coarse, x, y, scale)
        for i in range(20):
            for j in range(20):
                u, v = (i - 10) * scale, (j - 10) * scale
                dx, dy = _at(fine, x + sine * u + cosine * v, y + cosine * u - sine * v)
                along = window[i] * window[j] * (cosine * dy + sine * dx)
                across = window[i] * window[j] * (cosine * dx - sine * dy)
                cell = 16 * (i // 5) + 4 * (j // 5)
                values[cell] += along
                values[cell + 1] += across
                values[cell + 2] += abs(along)
                values[cell + 3] += abs(across)
        values /= np.sqrt((values**2).sum()) + 1e-6
    return descriptors


@kernel
def _orientation(haar: NDArray[float32], x: float, y: float, scale: float) -> tuple[float, float]:
    """The dominant direction, as its parts across and down."""
    sectors = np.zeros((_SECTORS, 2))
    window = np.exp(-(np.arange(-5, 6) ** 2) / (2 * 2.5**2))
    for i in range(-5, 6):
        for j in range(-5, 6):
            if i * i + j * j < 36:
                dx, dy = _at(haar, x + j * scale + 0.5, y + i * scale + 0.5)
                sector = int((math.atan2(dx, dy) / (2 * math.pi) + 1) * _SECTORS) % _SECTORS
                sectors[sector, 0] += window[i + 5] * window[j + 5] * dx
                sectors[sector, 1] += window[i + 5] * window[j + 5] * dy
    longest, best = 0.0, (0.0, 1.0)
    for start in range(_SECTORS):
        across = down = 0.0
        for sector in range(start - _SECTORS // 6, start):
            across, down = across + sectors[sector, 0], down + sectors[sector, 1]
        length = math.sqrt(across**2 + down**2)
        if length > longest:
            longest, best = length, (across / length, down / length)
    return best


@kernel
def _at(haar: NDArray[float32], x: float, y: float) -> tuple[float, float]:
    row, column = min(max(int(y), 0), haar.shape[0] - 1), min(max(int(x), 0), haar.shape[1] - 1)
    return haar[row, column, 0], haar[row, column, 1]
