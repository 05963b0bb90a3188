"""Pictures side by side, and pictures as file content."""

from collections.abc import Sequence

import cv2
import numpy as np

from hoir.video import Picture

_GAP_PX = 4


def contact_sheet(pictures: Sequence[Picture], columns: int) -> Picture:
    """Pictures of one size in rows, on white."""
    height, width = (side + _GAP_PX for side in pictures[0].shape[:2])
    columns = min(columns, len(pictures))
    sheet = np.full((-(-len(pictures) // columns) * height, columns * width, 3), 255, np.uint8)
    for index, picture in enumerate(pictures):
        top, left = index // columns * height, index % columns * width
        sheet[top : top + height - _GAP_PX, left : left + width - _GAP_PX] = picture
    return sheet[:-_GAP_PX, :-_GAP_PX]


def encode(picture: Picture, suffix: str) -> bytes:
    """An RGB or grey picture as the content of a .png or .jpg file."""
    stored = picture[..., ::-1] if picture.ndim == 3 else picture
    quality = [cv2.IMWRITE_JPEG_QUALITY, 85] if suffix == ".jpg" else []
    return cv2.imencode(suffix, stored, quality)[1].tobytes()
