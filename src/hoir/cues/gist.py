"""GIST, the coarse layout of a scene's textures (Oliva and Torralba, 2001)."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy import float32
from numpy.typing import NDArray
from scipy import fft

from hoir.cues.sequence import Timed, Window
from hoir.video import Picture
from hoir.video.frame import grey, resize

SCALES, DIRECTIONS = 4, 8
_SIDE_PX, _MARGIN_PX, _WHITENING_MARGIN_PX = 128, 32, 5
_PADDED_PX = _SIDE_PX + 2 * _MARGIN_PX
_WHITENING_CYCLES = 4
_BAND_SIDES = (96, 48, 32, 24)  # how much of the spectrum holds each scale's filters


def gist(picture: Picture, grid: int = 4) -> NDArray[float32]:
    """32 times `grid` squared values, by scale, direction, column and row, as LMgist gives them.

    1. The grey picture, 128 by 128, is whitened and its local contrast evened out.
    2. It passes through Gabor filters at 4 scales and 8 directions.
    3. The strength of each response is averaged in each cell of the grid.

    Departure: a filter passes only a small band, so only that band is transformed back. This
    gives the same strengths at fewer places, for a tenth of the work.
    """
    brightness = resize(grey(picture), _SIDE_PX, _SIDE_PX).astype(float32)
    brightness -= brightness.min()
    logarithm = np.log1p(255 / max(brightness.max(), 1) * brightness)
    padded, blur = _mirrored(logarithm, _WHITENING_MARGIN_PX), _blur()
    whitened = padded - blur @ padded @ blur
    evened = whitened / (0.2 + np.sqrt(np.abs(blur @ whitened**2 @ blur)))
    inside = slice(_WHITENING_MARGIN_PX, -_WHITENING_MARGIN_PX)
    spectrum = fft.fft2(_mirrored(evened[inside, inside], _MARGIN_PX)).ravel()
    cells = []
    for scale, side in enumerate(_BAND_SIDES):
        (band, filters), means = _gabor_band(scale), _cell_means(side, grid)
        strengths = np.abs(fft.ifft2(spectrum.take(band) * filters, overwrite_x=True))
        cells.append((means @ strengths @ means.T).swapaxes(1, 2))
    return np.ravel(cells)


def _mirrored(picture: NDArray[np.floating], margin: int) -> NDArray[float32]:
    padded = cv2.copyMakeBorder(picture, margin, margin, margin, margin, cv2.BORDER_REFLECT)
    return np.asarray(padded, float32)


@cache
def _blur() -> NDArray[float32]:
    """A wide, circular Gaussian blur along one axis, as a symmetric matrix."""
    side = _SIDE_PX + 2 * _WHITENING_MARGIN_PX
    passed = 0.5 ** ((fft.fftfreq(side, 1 / side) / _WHITENING_CYCLES) ** 2)
    return np.asarray(fft.ifft(passed * fft.fft(np.eye(side))).real, float32)


@cache
def _gabor_band(scale: int) -> tuple[NDArray[np.intp], NDArray[float32]]:
    """For each direction, the square of the spectrum around its peak, and its filter there."""
    side, cycles = _BAND_SIDES[scale], 0.3 / 1.85**scale * _PADDED_PX
    turns = -np.pi / DIRECTIONS * np.arange(DIRECTIONS)[:, None, None]
    offsets = np.indices((side, side))[:, None] - side // 2
    down, across = offsets + np.rint([cycles * np.sin(turns), cycles * np.cos(turns)]).astype(int)
    half = _PADDED_PX // 2
    wave = (across + half) % _PADDED_PX - half + 1j * ((down + half) % _PADDED_PX - half)
    off_course = np.angle(wave * np.exp(-1j * turns))
    filters = np.exp(-3.5 * (np.abs(wave) / cycles - 1) ** 2 - 2 * np.pi * off_course**2)
    band = down % _PADDED_PX * _PADDED_PX + across % _PADDED_PX
    return band, (filters * (side / _PADDED_PX) ** 2).astype(float32)


@cache
def _cell_means(side: int, grid: int) -> NDArray[float32]:
    """(grid, side): how much each sample across the padded picture counts in each cell."""
    step = _PADDED_PX / side
    centres = step * np.arange(side) + 0.5 - _MARGIN_PX
    edges = np.linspace(0, _SIDE_PX, grid + 1).astype(int)[:, None]
    overlaps = np.diff(edges.clip(centres - step / 2, centres + step / 2), axis=0)
    return np.asarray(overlaps / overlaps.sum(1, keepdims=True), float32)


@dataclass(frozen=True)
class Gist:
    """GIST of the whole frame."""

    grid: int

    @property
    def identity(self) -> dict[str, int | str]:
        return {"version": 1, "grid": self.grid}

    def __call__(self, window: Window) -> Timed:
        rows = window.each(lambda frame: gist(frame.picture, self.grid), window.frames)
        return Timed(window.times_s, np.array(list(rows)))
