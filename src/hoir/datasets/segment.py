"""The one form that labels take, whatever file they came from."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from hoir.errors import UsageError

BACKGROUND = ""  # the label of a stretch in which none of the actions happens

_NOT_IN_TEXT = re.compile(r"[\ud800-\udfff]")
_NOT_IN_PATHS = re.compile(r"[\0\ud800-\udc7f\udd00-\udfff]")  # the rest stand for raw bytes
_MAX_TIME_S = 1e9  # no video is this long, and seeking further would overflow


@dataclass(frozen=True)
class Segment:
    """A stretch of one video, and what happens in it."""

    source: Path
    label: str = BACKGROUND
    start_s: float = 0.0
    end_s: float | None = None  # None runs to the end
    person: str | None = None  # who acts
    subject: str | None = None  # the group that cross-validation keeps together
    fold: str | None = None
    object: str | None = None
    confidence: float | None = None
    actor_x: float | None = None  # where who acts is midway, in shares of the picture
    actor_y: float | None = None
    cue_shares: dict[str, float] | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "source", Path(self.source))  # callers may pass text
        for text, unfit in ((str(self.source), _NOT_IN_PATHS), (str(self.label), _NOT_IN_TEXT)):
            if unfit.search(text):
                raise UsageError(f"{text[:200]!a} is damaged text, and cannot be a name")
        if (
            not 0
            <= self.start_s
            < (_MAX_TIME_S if self.end_s is None else self.end_s)
            <= _MAX_TIME_S
        ):
            raise UsageError(
                f"{self}: times must be seconds into the video, with end_s after start_s"
            )
        place = self.actor_x, self.actor_y
        if place != (None, None) and not all(v is not None and 0 <= v <= 1 for v in place):
            raise UsageError(f"{self}: actor_x and actor_y must both be from 0 to 1")

    @property
    def actor_place(self) -> tuple[float, float] | None:
        return (
            None if self.actor_x is None or self.actor_y is None else (self.actor_x, self.actor_y)
        )

    @property
    def span(self) -> str:
        """The stretch in words, to follow a file's name; empty for the whole video."""
        if self.end_s is not None:
            return f" ({self.start_s:g} to {self.end_s:g} s)"
        return f" (from {self.start_s:g} s)" if self.start_s else ""

    def __str__(self) -> str:
        return f"{self.source}{self.span}"
