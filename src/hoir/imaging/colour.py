"""Colours as distances that match what people see."""

import numpy as np
from numpy.typing import NDArray

from hoir.video.frame import Picture, check_picture

_LEVELS = np.arange(256) / 255
_LINEAR = np.float32(
    np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92)
)
_D65 = np.array([[0.95047], [1], [1.08883]])
_TO_XYZ = np.float32(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
    / _D65
)


def lab_planes(picture: Picture) -> NDArray[np.float32]:
    """CIE L*a*b* as (3, height, width). OpenCV's interpolates, enough to move superpixels."""
    check_picture(picture)
    linear = np.take(_LINEAR, picture.transpose(2, 0, 1))
    xyz = np.einsum("ij,jyx->iyx", _TO_XYZ, linear)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])
