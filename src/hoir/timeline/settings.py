"""What can be asked of a timeline."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypedDict

from hoir.datasets import Segment
from hoir.datasets.annotations.writing import LABEL_STUDIO_RATE_HZ
from hoir.errors import UsageError
from hoir.files import PathLike
from hoir.timeline.events import Event
from hoir.timeline.result import Names, name_of
from hoir.timeline.sketch import Drawing

State = Literal["open", "closed", "withdrawn"]

MAX_PEOPLE = 20


@dataclass(frozen=True)
class TimelineSettings:
    """See docs/timeline.md."""

    format: str | None = None
    summary: PathLike | None = None
    plot: PathLike | None = None
    overlay: PathLike | None = None
    names: Names = field(default_factory=dict[str, str])
    objects: Mapping[str, str] = field(default_factory=dict)
    max_people: int = 5
    label_rate_hz: float = LABEL_STUDIO_RATE_HZ
    duration_s: float | None = None
    skip_unreadable: bool = False
    on_event: Callable[[Segment, State], object] = lambda *_: None
    on_people: Callable[[Path, list[Drawing]], object] | None = None
    explain: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.max_people <= MAX_PEOPLE:
            raise UsageError(f"max_people must be 1 to {MAX_PEOPLE}, not {self.max_people}")
        if not (self.label_rate_hz > 0 and (self.duration_s is None or self.duration_s > 0)):
            raise UsageError("the label rate and the duration must be above 0")
        for key, name in self.names.items():
            if not (str(key).rpartition(":")[2].isdecimal() and name.strip()):
                raise UsageError(f"name people as 1=Ann or day1.mp4:1=Ann, not as {key}={name}")

    def segment(self, event: Event, source: Path) -> Segment:
        """An event as users get it."""
        return Segment(
            source,
            event.label,  # type: ignore[arg-type]
            round(event.start_s, 3),
            round(event.end_s, 3),
            name_of(source, event.person, self.names),
            object=self.objects.get(str(event.label), event.object) or None,
            confidence=round(event.confidence, 3),
            cue_shares=event.cue_shares,
        )


class TimelineKeywords(TypedDict, total=False):
    """The settings as `Recognizer.timeline` takes them."""

    format: str | None
    summary: PathLike | None
    plot: PathLike | None
    overlay: PathLike | None
    names: Names
    objects: Mapping[str, str]
    max_people: int
    label_rate_hz: float
    duration_s: float | None
    skip_unreadable: bool
    on_event: Callable[[Segment, State], object]
    on_people: Callable[[Path, list[Drawing]], object] | None
    explain: bool
