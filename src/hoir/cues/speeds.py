"""How fast the body's points move."""

from dataclasses import dataclass

import numpy as np

from hoir.cues.points import SYMMETRIC_GEOMETRY, Points
from hoir.cues.sequence import Timed, Window

_SPAN_S = 0.2  # over less, the points' jitter would pass for movement
_STILL = 0.3  # a second


@dataclass(frozen=True)
class Speeds:
    """The rate of change of the places, directions and distances of `Points`, on a log scale."""

    @property
    def identity(self) -> dict[str, int | str]:
        return {"version": 1}

    def __call__(self, window: Window) -> Timed:
        if len(points := Points()(window)) < 2:
            return Timed.empty(SYMMETRIC_GEOMETRY)
        times_s, values = points.times_s, points.values[:, :SYMMETRIC_GEOMETRY]
        ends_s = (times_s + np.array([[-0.5], [0.5]]) * _SPAN_S).clip(times_s[0], times_s[-1])
        steps = np.arange(len(times_s))
        shares = np.maximum(1 - np.abs(np.interp(ends_s, times_s, steps)[..., None] - steps), 0)
        rates = np.abs((shares[1] - shares[0]) @ values) / np.diff(ends_s, axis=0).T
        return Timed(times_s, np.log(rates + _STILL, dtype=np.float32))
