"""The files that a timeline writes, kept up to date while it is made."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields
from pathlib import Path

from hoir.datasets.annotations.writing import check_replaceable, format_of, planned_files
from hoir.datasets.cells import table_text
from hoir.errors import UsageError
from hoir.files import MADE_BY, PathLike, write_atomically
from hoir.timeline.result import Timeline, Total
from hoir.timeline.settings import TimelineSettings

Files = PathLike | Iterable[PathLike] | None

_TOTAL_COLUMNS = [column.name for column in fields(Total)]
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_WRITING_SHARE = 0.02  # of the time, at most


class Outputs:
    """Checks every file before the long work.

    Events are written as they are found. If that would replace an earlier export, they go to
    NAME.partial until the end, so that an interrupted run harms nothing.
    """

    def __init__(self, output: Files, sources: Sequence[Path], settings: TimelineSettings) -> None:
        given = [] if output is None else output if isinstance(output, list | tuple) else [output]
        self.settings = settings
        self.exports = {Path(str(p)): format_of(Path(str(p)), settings.format) for p in given}
        self.overlays: dict[Path, Path] = {}
        marks: list[tuple[Path, bytes]] = []
        self._drafts: dict[Path, Path] = {}
        for path, kind in self.exports.items():
            files = planned_files(path, sources, kind.is_per_recording)
            marks += [(file, kind.mark) for file in files]
            is_taken = any(file.exists() for file in files)
            self._drafts[path] = path.with_name(f"{path.name}.partial") if is_taken else path
        if settings.summary:
            marks.append((Path(settings.summary), ",".join(_TOTAL_COLUMNS).encode()))
        if settings.plot:
            marks.append((_ending_in(settings.plot, _PLOT_SUFFIXES), MADE_BY.encode()))
        if settings.overlay:
            files = planned_files(_ending_in(settings.overlay, (".mp4",)), sources, True)
            self.overlays = {own[0]: file for file, own in files.items()}
            marks += [(file, MADE_BY.encode()) for file in files]
        taken = {source.resolve() for source in sources}
        for file, mark in marks:
            if file.resolve() in taken:
                raise UsageError(f"{file} is named twice; give each output a file of its own")
            taken.add(file.resolve())
            check_replaceable(file, mark)
        self.files = [file for file, _ in marks]
        self._drafted: set[Path] = set()
        self._next_s = 0.0

    def update(self, timeline: Timeline, *, now: bool = False) -> None:
        """Write the events so far, unless that was done very recently."""
        if now or (started_s := time.monotonic()) >= self._next_s:
            started_s, named = time.monotonic(), timeline.named({})
            for path, draft in self._drafts.items():
                files = named.save(draft, self.exports[path].name, self.settings.label_rate_hz)
                self._drafted.update(files if draft != path else ())
            self._next_s = started_s + (time.monotonic() - started_s) / _WRITING_SHARE

    def finish(self, timeline: Timeline) -> Timeline:
        """Write everything, and return the timeline sorted, with merged people's events joined."""
        settings, named = self.settings, timeline.named({})
        for path, kind in self.exports.items():
            named.save(path, kind.name, settings.label_rate_hz)
        for draft in self._drafted:
            draft.unlink(missing_ok=True)
        if settings.summary:
            text = table_text([_TOTAL_COLUMNS, *map(astuple, named.summary())])
            write_atomically(Path(settings.summary), text.encode(errors="replace"))
        if settings.plot:
            from hoir.draw.lanes import plot_lanes  # Matplotlib is slow to import

            plot = Path(settings.plot)
            write_atomically(plot, plot_lanes(named.events, named.durations_s, plot.suffix[1:]))
        return named


def _ending_in(path: PathLike, suffixes: Sequence[str]) -> Path:
    if Path(path).suffix.lower() not in suffixes:
        raise UsageError(f"{path}: its name must end in {' or '.join(suffixes)}")
    return Path(path)
