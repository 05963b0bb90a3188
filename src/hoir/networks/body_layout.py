"""What the body network takes and gives. Training and inference share it; it needs no PyTorch."""

import numpy as np
from numpy.typing import NDArray

JOINTS = (
    "r_ankle", "r_knee", "r_hip", "l_hip", "l_knee", "l_ankle",
    "r_wrist", "r_elbow", "r_shoulder", "l_shoulder", "l_elbow", "l_wrist", "head",
)  # fmt: skip
MIRRORED_JOINTS = [5, 4, 3, 2, 1, 0, 11, 10, 9, 8, 7, 6, 12]

CROP_PX = 160
HEAT_CELLS = 40
MASK_CELLS = 80
CROP_MARGIN = 1.35  # the crop's side over the person's longer side
PADDING_RGB = (124, 116, 104)  # fills a crop beyond the frame's edge

_PEAK_RADIUS_CELLS = 3


def read_joints(heat: NDArray[np.float32], visibility: NDArray[np.float32]) -> NDArray[np.float32]:
    """Turn logits (N, 13, cells, cells) and (N, 13) into (N, 13, 3): x, y and confidence.

    x and y run from 0 to 1 across the crop and are the centre of mass around the heat map's peak.
    Confidence is the probability near that peak times the probability that the joint is in view.
    """
    flat = heat.reshape(*heat.shape[:2], -1)
    mass = np.exp(flat - flat.max(-1, keepdims=True))
    mass /= mass.sum(-1, keepdims=True)
    cells = np.arange(HEAT_CELLS)
    row, column = np.divmod(mass.argmax(-1)[..., None], HEAT_CELLS)
    near_y, near_x = (np.abs(cells - peak) <= _PEAK_RADIUS_CELLS for peak in (row, column))
    mass = mass.reshape(heat.shape) * (near_y[..., :, None] & near_x[..., None, :])
    total = mass.sum((-2, -1))
    centres = (cells + 0.5) / HEAT_CELLS
    x, y = mass.sum(-2) @ centres / total, mass.sum(-1) @ centres / total
    in_view = 0.5 + 0.5 * np.tanh(visibility / 2)
    return np.stack([x, y, total * in_view], -1).astype(np.float32)
