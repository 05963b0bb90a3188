"""HDR pictures as an ordinary screen shows them. Read as they are stored, they look washed out.

The curves are those of ITU-R BT.2100, with white at 203 nits as in BT.2408.
"""

import cv2
import numpy as np

from hoir.video.frame import Picture

_PQ, _HLG = HDR_TRANSFERS = 16, 18  # their numbers in ITU-T H.273

_WHITE_NITS, _GAMMA, _KNEE = 203, 2.4, 0.75
_WHITE_LEVEL = 8192  # of the 16 bits in which light is held
_LUMINANCE = np.array([[0.2627, 0.678, 0.0593]])
_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)

_signal = np.linspace(0, 1, 256, dtype=np.float32)
_root = _signal ** (1 / 78.84375)
_PQ_NITS = 1e4 * ((_root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * _root)) ** 6.2773946
_bright = (np.exp((_signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
_HLG_SCENE = np.where(_signal <= 0.5, _signal**2 / 3, _bright)

_light = np.arange(2**16) / _WHITE_LEVEL
_shoulder = _KNEE + (1 - _KNEE) * np.tanh((_light - _KNEE) / (1 - _KNEE))
_SHOWN = np.round(255 * np.where(_light < _KNEE, _light, _shoulder) ** (1 / _GAMMA)).astype("u1")


def tone_mapped(picture: Picture, transfer: int) -> Picture:
    """A picture with any other transfer curve stays as it is."""
    if transfer not in HDR_TRANSFERS:
        return picture
    if transfer == _PQ:
        nits = cv2.LUT(picture, _PQ_NITS)
    else:
        scene = cv2.LUT(picture, _HLG_SCENE)
        nits = scene * (1000 * cv2.transform(scene, _LUMINANCE)[..., None] ** 0.2)
    levels = cv2.transform(nits, _TO_BT709 * _WHITE_LEVEL / _WHITE_NITS)
    return _SHOWN[levels.clip(0, len(_SHOWN) - 1).astype(np.uint16)]
