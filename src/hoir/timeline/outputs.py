"""The files that a timeline writes, kept up to date while it is made."""

import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from hoir.datasets.annotations.writing import check_replaceable, format_of, planned_files
from hoir.errors import UsageError
from hoir.files import MADE_BY, PathLike
from hoir.timeline.result import PLOT_SUFFIXES, SUMMARY_MARK, Timeline
from hoir.timeline.settings import TimelineSettings

Files = PathLike | Iterable[PathLike] | None

_WRITING_SHARE = 0.02  # of the time, at most


class Outputs:
    """Checks every file before the long work.

    Events are written as they are found. If that would replace an earlier export, they go to
    NAME.partial until the end, so that an interrupted run harms nothing.
    """

    def __init__(self, output: Files, sources: Sequence[Path], settings: TimelineSettings) -> None:
        given = [output] if isinstance(output, str | os.PathLike) else output or []
        self.settings = settings
        self.exports = {path: format_of(path, settings.format) for path in map(Path, given)}
        self.overlays: dict[Path, Path] = {}
        marks: list[tuple[Path, bytes]] = []
        self._drafts: dict[Path, Path] = {}
        for path, kind in self.exports.items():
            files = planned_files(path, sources, kind.is_per_recording)
            marks += [(file, kind.mark) for file in files]
            is_taken = any(file.exists() for file in files)
            self._drafts[path] = path.with_name(f"{path.name}.partial") if is_taken else path
        if settings.summary:
            marks.append((Path(settings.summary), SUMMARY_MARK))
        if settings.plot:
            marks.append((_ending_in(settings.plot, PLOT_SUFFIXES), MADE_BY.encode()))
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
            started_s, named = time.monotonic(), timeline.joined()
            for path, draft in self._drafts.items():
                files = named.save(draft, self.exports[path].name, self.settings.label_rate_hz)
                self._drafted.update(files if draft != path else ())
            self._next_s = started_s + (time.monotonic() - started_s) / _WRITING_SHARE

    def finish(self, timeline: Timeline) -> Timeline:
        """Write everything, and return the timeline sorted, with merged people's events joined."""
        settings, named = self.settings, timeline.joined()
        for path, kind in self.exports.items():
            named.save(path, kind.name, settings.label_rate_hz)
        for draft in self._drafted:
            draft.unlink(missing_ok=True)
        if settings.summary:
            named.save_summary(settings.summary)
        if settings.plot:
            named.save_plot(settings.plot)
        return named


def _ending_in(path: PathLike, suffixes: Sequence[str]) -> Path:
    if Path(path).suffix.lower() not in suffixes:
        raise UsageError(f"{path}: its name must end in {' or '.join(suffixes)}")
    return Path(path)
