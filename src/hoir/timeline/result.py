"""The events of some recordings, and what they add up to."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, field, fields, replace
from pathlib import Path

from hoir.datasets import Segment
from hoir.datasets.annotations.writing import LABEL_STUDIO_RATE_HZ, check_replaceable, export
from hoir.datasets.cells import table_text
from hoir.extraction import Unreadable
from hoir.files import MADE_BY, PathLike, write_atomically

Names = Mapping[str, str] | Mapping[int, str]  # by number, or by RECORDING:NUMBER


@dataclass(frozen=True)
class Total:
    """How much one person did of one thing."""

    person: str
    label: str
    count: int
    total_s: float
    mean_s: float
    first_s: float
    first_source: str  # the recording in which `first_s` lies


_TOTAL_COLUMNS = [column.name for column in fields(Total)]
SUMMARY_MARK = ",".join(_TOTAL_COLUMNS).encode()
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


@dataclass
class Timeline:
    """Who did what, with what, and when. Iterating gives the events."""

    events: list[Segment] = field(default_factory=list)
    durations_s: dict[Path, float] = field(
        default_factory=dict
    )  # of each recording, as far as read
    skipped: list[Unreadable] = field(default_factory=list)

    def __iter__(self) -> Iterator[Segment]:
        return iter(self.events)

    def __len__(self) -> int:
        return len(self.events)

    def __getitem__(self, index: int) -> Segment:
        return self.events[index]

    def named(self, names: Names) -> "Timeline":
        """With names for people. Those who get one name are one person, and their events join."""
        renamed = [replace(e, person=name_of(e.source, e.person, names)) for e in self.events]
        return replace(self, events=renamed).joined()

    def joined(self) -> "Timeline":
        """In order, and with one event where a person's events of one label overlap."""
        order = {source: index for index, source in enumerate(self.durations_s)}
        events: list[Segment] = []
        latest: dict[object, int] = {}
        for event in sorted(self.events, key=lambda e: (order[e.source], e.start_s, str(e.person))):
            key = event.source, event.person, event.label
            if key in latest and event.start_s <= (events[latest[key]].end_s or 0):
                events[latest[key]] = _joined(events[latest[key]], event)
            else:
                latest[key] = len(events)
                events.append(event)
        return replace(self, events=events)

    def summary(self) -> list[Total]:
        """For each person and label, over all recordings.

        A number means nothing outside its recording, so only named people are added up across them.
        """
        grouped = defaultdict(list)
        for event in self.events:
            own = str(event.source) if str(event.person).isdecimal() else ""
            grouped[own, event.person or "", event.label].append(event)
        totals = []
        for (_, person, label), events in sorted(grouped.items(), key=lambda item: str(item[0])):
            total_s = sum((event.end_s or 0) - event.start_s for event in events)
            times_s = round(total_s, 3), round(total_s / len(events), 3), events[0].start_s
            totals.append(Total(person, label, len(events), *times_s, str(events[0].source)))
        return totals

    def save(
        self, path: PathLike, format: str | None = None, label_rate_hz: float = LABEL_STUDIO_RATE_HZ
    ) -> list[Path]:
        """Write the events in the format that the name's ending implies, and return the files."""
        return export(self.events, list(self.durations_s), Path(path), format, label_rate_hz)

    def save_summary(self, path: PathLike) -> None:
        check_replaceable(Path(path), SUMMARY_MARK)
        text = table_text([_TOTAL_COLUMNS, *map(astuple, self.summary())])
        write_atomically(Path(path), text.encode(errors="replace"))

    def save_plot(self, path: PathLike) -> None:
        """A lane for each person, as one of PLOT_SUFFIXES."""
        from hoir.draw.lanes import plot_lanes  # Matplotlib is slow to import

        check_replaceable(path := Path(path), MADE_BY.encode())
        write_atomically(path, plot_lanes(self.events, self.durations_s, path.suffix[1:]))


def name_of(source: Path, person: object, names: Names) -> str:
    given = {str(key): name for key, name in names.items()}
    keys = *(f"{where}:{person}" for where in (source, source.name, source.stem)), str(person)
    return next((given[key] for key in keys if key in given), str(person))


def _joined(first: Segment, second: Segment) -> Segment:
    return replace(
        first,
        end_s=max(first.end_s or 0, second.end_s or 0),
        object=first.object or second.object,
        confidence=max(first.confidence or 0, second.confidence or 0),
    )
