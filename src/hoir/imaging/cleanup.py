"""The papers' clean-up of each frame: a contrast stretch, then smoothing."""

from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from hoir.stopwatch import stage
from hoir.video.frame import Picture, grey

Image = TypeVar("Image", Picture, NDArray[np.float32])


def sigmoid_stretch(picture: Picture, gain: float = 1.0) -> Picture:
    """Spread the middle tones of an 8-bit picture along an S-curve, and fill the range.

    Departure: the papers' 1 / (1 + exp(-x)) saturates on values up to 255, so x is `gain` times
    the brightness in standard deviations from its mean. All channels share the one curve.
    """
    mean, spread = (float(value[0, 0]) for value in cv2.meanStdDev(grey(picture)))
    if spread < 1e-3:
        return picture
    curve = np.tanh(gain * (np.arange(256) - mean) / spread / 2)  # the sigmoid, up to scale
    low, high = curve[picture.min()], curve[picture.max()]
    levels = np.rint(255 * (curve - low) / (high - low)).clip(0, 255)
    return np.asarray(cv2.LUT(picture, levels.astype(np.uint8)), np.uint8)


def gaussian_filter(picture: Image, sigma_px: float = 1.0) -> Image:
    """Smooth each channel, to four standard deviations, with the picture mirrored at its edges."""
    side = 2 * int(4 * sigma_px + 0.5) + 1
    return cv2.GaussianBlur(picture, (side, side), sigma_px, borderType=cv2.BORDER_REFLECT)  # type: ignore[return-value]


@dataclass(frozen=True)
class Cleanup:
    """Both steps. A gain or a sigma of 0 leaves that step out."""

    gain: float
    sigma_px: float

    def __bool__(self) -> bool:
        return bool(self.gain or self.sigma_px)

    def __call__(self, picture: Picture) -> Picture:
        with stage("clean-up"):
            return self.smooth(self.stretch(picture))

    def stretch(self, picture: Picture) -> Picture:
        return sigmoid_stretch(picture, self.gain) if self.gain else picture

    def smooth(self, picture: Picture) -> Picture:
        return gaussian_filter(picture, self.sigma_px) if self.sigma_px else picture
