"""The one form that labels take, whatever file they came from."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Segment:
    """A stretch of one video, and what happens in it."""

    source: Path
    label: str = ""
    start_s: float = 0.0
    end_s: float | None = None  # None runs to the end
    person: str | None = None  # who acts
    subject: str | None = None  # the group that cross-validation keeps together
    fold: str | None = None
    object: str | None = None
    confidence: float | None = None

    @property
    def span(self) -> str:
        """The stretch in words, to follow a file's name; empty for the whole video."""
        if self.end_s is not None:
            return f" ({self.start_s:g} to {self.end_s:g} s)"
        return f" (from {self.start_s:g} s)" if self.start_s else ""

    def __str__(self) -> str:
        return f"{self.source}{self.span}"
