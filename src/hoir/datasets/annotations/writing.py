"""Writing events in any format."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from hoir.datasets.annotations import boris, elan, events, label_studio
from hoir.datasets.annotations.common import LABEL_STUDIO_RATE_HZ
from hoir.datasets.overlaps import by_source
from hoir.datasets.segment import Segment
from hoir.errors import InputError, UsageError
from hoir.files import check_writable, write_atomically

__all__ = ["LABEL_STUDIO_RATE_HZ", "check_replaceable", "export", "format_of", "planned_files"]

_MARK_WITHIN_BYTES = 2**24  # an MP4's comment follows its index


@dataclass(frozen=True)
class Format:
    name: str
    endings: tuple[str, ...]
    mark: bytes  # every file that hoir writes holds it, unless it has no events
    is_per_recording: bool = False


FORMATS = {
    kind.name: kind
    for kind in (
        Format("csv", (".csv",), ",".join(events.COLUMNS).encode()),
        Format("label-studio", (".ls.json",), b'"made_by": "hoir"'),
        Format("json", (".json",), b'[\n {\n  "source": '),
        Format("jsonl", (".jsonl",), b'{"source": '),
        Format("elan", (".eaf",), b'AUTHOR="hoir"', is_per_recording=True),
        Format("boris", (".tsv", ".txt"), b"\thoir ", is_per_recording=True),
        Format("webvtt", (".vtt",), b"WEBVTT made by hoir", is_per_recording=True),
    )
}


def format_of(path: Path, name: str | None) -> Format:
    """By its name, or else by the file's ending."""
    if name is not None:
        if name not in FORMATS:
            raise UsageError(f"there is no format {name!r}; use {', '.join(FORMATS)}")
        return FORMATS[name]
    for kind in FORMATS.values():
        if path.name.lower().endswith(kind.endings):
            return kind
    endings = ", ".join(kind.endings[0] for kind in FORMATS.values())
    raise UsageError(f"{path}: end its name in one of {endings}, or give a format")


def planned_files(
    path: Path, sources: Sequence[Path], is_per_recording: bool
) -> dict[Path, list[Path]]:
    """Each file with its recordings. One of several has its recording's name before the ending."""
    if not is_per_recording or len(sources) == 1:
        return {path: list(sources)}
    taken: Counter[str] = Counter()
    files = {}
    for source in sources:
        name = source.stem
        while taken[name.casefold()]:
            taken[source.stem.casefold()] += 1
            name = f"{source.stem}-{taken[source.stem.casefold()]}"
        taken[name.casefold()] += 1
        files[path.with_name(f"{path.stem}.{name}{path.suffix}")] = [source]
    return files


def check_replaceable(file: Path, mark: bytes) -> None:
    """Someone's own labels or video must never give way to predictions."""
    check_writable(file)
    if file.is_file():
        with file.open("rb") as opened:
            start = opened.read(_MARK_WITHIN_BYTES)
        if start.strip() not in (b"", b"[]") and mark not in start:
            raise InputError(
                f"{file}: it exists and is not such a file of hoir's, so it is not replaced"
            )


def export(
    found: Sequence[Segment],
    sources: Sequence[Path],
    path: Path,
    name: str | None = None,
    label_rate_hz: float = LABEL_STUDIO_RATE_HZ,
) -> list[Path]:
    """Write the events of recordings. A relative path is written from the file's own folder."""
    kind, recordings = format_of(path, name), by_source(found)
    texts: dict[str, Callable[[Sequence[Segment], Sequence[Path]], str]] = {
        "csv": events.csv_text,
        "label-studio": partial(label_studio.label_studio_text, rate_hz=label_rate_hz),
        "json": events.json_text,
        "jsonl": events.json_lines,
        "elan": partial(elan.elan_text, folder=path.parent),
        "boris": boris.pasted_lines,
        "webvtt": events.webvtt_text,
    }
    files = planned_files(path, sources, kind.is_per_recording)
    for file in files:
        check_replaceable(file, kind.mark)
    for file, own in files.items():
        seen = {source: _seen_from(path.parent, source, kind.name == "elan") for source in own}
        moved = [replace(e, source=seen[s]) for s in own for e in recordings.get(s, [])]
        write_atomically(
            file, texts[kind.name](moved, list(seen.values())).encode(errors="replace")
        )
    return list(files)


def _seen_from(folder: Path, source: Path, always: bool) -> Path:
    if source.exists() and (always or not source.is_absolute()):
        with suppress(ValueError):  # on another drive
            return Path(os.path.relpath(source.parent.resolve() / source.name, folder.resolve()))
        return source.absolute()
    return source
