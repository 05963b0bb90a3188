"""What a cue is computed from, and what it gives."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from hoir.people.track import Track
from hoir.video import Frame


@dataclass(frozen=True, eq=False)
class Window:
    """A few seconds of one person. A trimmed clip is one window."""

    frames: list[Frame]
    track: Track | None  # None when nobody is in view

    def spread(self, count: int) -> list[Frame]:
        """Evenly spaced frames, one from the middle of each equal part. Few frames repeat."""
        return [self.frames[int((i + 0.5) * len(self.frames) / count)] for i in range(count)]


@dataclass(frozen=True, eq=False)
class Timed:
    """A sequence of vectors. It is empty when there was nothing to describe."""

    times_s: NDArray[np.float64]  # (steps,)
    values: NDArray[np.float32]  # (steps, width); NaN where a value is missing

    def __len__(self) -> int:
        return len(self.times_s)


Cues = dict[str, Timed]


class Cue(Protocol):
    """A descriptor."""

    @property
    def identity(self) -> dict[str, int | str]:
        """All that fixes its values: a version that rises when they change, settings, networks."""

    def __call__(self, window: Window) -> Timed: ...
