"""Noticing cheaply that something in the picture has changed."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hoir.people.box import Box
from hoir.video import Frame
from hoir.video.frame import fit, grey, resize

_CELLS = 64  # across the longer side; averaging so many pixels removes sensor noise
_DARK = 20  # added to the brightness, as a ratio says little near black
_CONTRAST, _LEAST_CELLS = 0.12, 4
_MARGIN = 0.25  # of a person's size, for their arms and their shadow


class ChangeSensor:
    """Compares frames with a remembered one. Light that changes everywhere alike is no change."""

    def __init__(self, frame: Frame, people: Iterable[Box]) -> None:
        self._before = _thumbnail(frame)
        self._watched = np.ones(self._before.shape, bool)
        self._ignore(frame, people)

    def has_changed(self, frame: Frame, people: Iterable[Box]) -> bool:
        """Anywhere that these people, and those before, have not been."""
        self._ignore(frame, people)
        change = (_thumbnail(frame) - self._before)[self._watched]
        if change.size < _LEAST_CELLS:
            return False
        return bool(np.sum(np.abs(change - np.median(change)) > _CONTRAST) >= _LEAST_CELLS)

    def _ignore(self, frame: Frame, people: Iterable[Box]) -> None:
        for box in people:
            margin = _MARGIN * box.side
            grown = Box.around(*box.centre, box.width + margin, box.height + margin)
            cells = grown.scaled(self._before.shape[1] / frame.width)
            left, top, right, bottom = (max(round(edge), 0) for edge in cells)
            self._watched[top:bottom, left:right] = False


def _thumbnail(frame: Frame) -> NDArray[np.float32]:
    small = resize(grey(frame.picture), *fit(frame.width, frame.height, _CELLS))
    return np.log(small + np.float32(_DARK))
