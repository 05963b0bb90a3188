"""What a cue is computed from, and what it gives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hoir.people.box import Box
from hoir.people.track import Pose, Track
from hoir.video import Frame
from hoir.video.frame import nearest_steps

Each = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


def spread_steps(steps: int, count: int) -> list[int]:
    """The step in the middle of each of `count` equal parts."""
    return [int((part + 0.5) * steps / count) for part in range(count)]


@dataclass(frozen=True, eq=False)
class Window:
    """A few seconds of one person. A trimmed clip is one window."""

    frames: list[Frame]  # none for joints without video
    track: Track | None  # None when nobody is in view
    each: Each = map  # on several cores, if the window has them to itself
    view: Box | None = None  # the person's own part of a wide picture that they share

    @property
    def times_s(self) -> NDArray[np.float64]:
        if self.track and not self.frames:
            return self.track.times_s
        return np.array([frame.time_s for frame in self.frames])

    def spread(self, count: int) -> list[Frame]:
        """Evenly spaced frames. Few frames repeat."""
        return [self.frames[step] for step in spread_steps(len(self.frames), count)]

    def shown(self) -> list[tuple[Frame, Pose]]:
        """The frames that show the person, each with their pose."""
        poses = {pose.time_s: pose for pose in self.track.poses} if self.track else {}
        return [(frame, poses[frame.time_s]) for frame in self.frames if frame.time_s in poses]


@dataclass(frozen=True, eq=False)
class Timed:
    """A sequence of vectors. It is empty when there was nothing to describe."""

    times_s: NDArray[np.float64]  # (steps,)
    values: NDArray[Any]  # (steps, width), in as few bits as will do; NaN where a value is missing

    @classmethod
    def empty(cls, width: int) -> "Timed":
        return cls(np.empty(0), np.empty((0, width), np.float32))

    def __len__(self) -> int:
        return len(self.times_s)

    def at(self, times_s: NDArray[np.float64]) -> "Timed":
        """The steps nearest to these times. An empty sequence stays empty."""
        if not len(self) or np.array_equal(times_s, self.times_s):
            return self
        return Timed(times_s, self.values[nearest_steps(self.times_s, times_s)])

    def between(self, first_s: float, last_s: float) -> "Timed":
        """The steps from one time to another, or else the one nearest to the middle."""
        steps = slice(
            self.times_s.searchsorted(first_s), self.times_s.searchsorted(last_s, "right")
        )
        if steps.start < steps.stop:
            return Timed(self.times_s[steps], self.values[steps])
        return self.at(np.array([(first_s + last_s) / 2]))

    def since(self, time_s: float) -> "Timed":
        """The steps from this time on, and at least the last."""
        first = min(self.times_s.searchsorted(time_s), max(len(self) - 1, 0))
        return Timed(self.times_s[first:], self.values[first:])

    def followed_by(self, later: "Timed") -> "Timed":
        return Timed(np.r_[self.times_s, later.times_s], np.vstack([self.values, later.values]))


Cues = dict[str, Timed]


class Cue(Protocol):
    """A descriptor."""

    @property
    def identity(self) -> dict[str, int | str]:
        """All that fixes its values: a version that rises when they change, settings, networks."""

    def __call__(self, window: Window) -> Timed: ...
