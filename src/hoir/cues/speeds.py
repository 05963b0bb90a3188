"""How fast the body's points move."""

from dataclasses import dataclass

import numpy as np

from hoir.cues.points import SYMMETRIC_GEOMETRY, Points
from hoir.cues.sequence import Timed, Window

_LEAST_SPAN_S = 0.2  # over less, the points' jitter would pass for movement
_SPAN = 2 / 11  # of the window: two of a clip's steps, however many more a timeline has
_STILL = 0.3  # a second


@dataclass(frozen=True)
class Speeds:
    """The rate of change of the places, directions and distances of `Points`, on a log scale."""

    @property
    def identity(self) -> dict[str, int | str]:
        return {"version": 1}

    def __call__(self, window: Window) -> Timed:
        if len(np.unique((points := Points()(window)).times_s)) < 2:
            return Timed.empty(SYMMETRIC_GEOMETRY)
        times_s, values = points.times_s, points.values[:, :SYMMETRIC_GEOMETRY]
        span_s = max(_SPAN * np.ptp(times_s), _LEAST_SPAN_S)
        ends_s = (times_s + np.array([[-0.5], [0.5]]) * span_s).clip(times_s[0], times_s[-1])
        steps = np.arange(len(times_s))
        shares = np.maximum(1 - np.abs(np.interp(ends_s, times_s, steps)[..., None] - steps), 0)
        rates = np.abs((shares[1] - shares[0]) @ values) / np.diff(ends_s, axis=0).T
        return Timed(times_s, np.log(rates + _STILL, dtype=np.float32))
