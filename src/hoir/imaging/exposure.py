"""Brightening dim pictures, in which the networks see less."""

from collections.abc import Iterable, Iterator
from functools import partial

import cv2
import numpy as np

from hoir.video import Frame, Picture

_WHITE_SHARE = 0.02  # of the values; fewer may be a lamp or a clock's digits
_MOST_GAIN = 5.0  # more would show only noise
_SAMPLED_ROWS = 48


def brightened(frames: Iterable[Frame], white: int) -> Iterator[Frame]:
    """Each frame scaled up until its brightest values reach `white`, if they do not yet."""
    return (frame.through(partial(_brighten, white)) if white else frame for frame in frames)


def _brighten(white: int, picture: Picture) -> Picture:
    step = max(len(picture) // _SAMPLED_ROWS, 1)
    brightest = float(np.quantile(picture[::step, ::step], 1 - _WHITE_SHARE))
    if brightest >= white:
        return picture
    return np.asarray(
        cv2.convertScaleAbs(picture, alpha=white / max(brightest, white / _MOST_GAIN))
    )
