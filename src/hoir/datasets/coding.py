"""What the user knows of their recordings, and the annotation files do not say."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from hoir.datasets.cells import table_rows, tidy
from hoir.datasets.overlaps import background_of, by_source
from hoir.datasets.segment import Segment
from hoir.datasets.subsets import check_labels
from hoir.datasets.table import read_table
from hoir.errors import InputError
from hoir.files import PathLike


def with_subjects(segments: list[Segment], subjects: PathLike | Mapping[str, str]) -> list[Segment]:
    """`person` takes those who act; else they are given by observation or by the video's name."""
    if subjects == "person":
        for segment in (segment for segment in segments if not segment.person):
            raise InputError(f"{segment}: it names no person, who could be its subject")
        return [replace(segment, subject=segment.person) for segment in segments]
    where = "the subjects" if isinstance(subjects, Mapping) else subjects
    if not isinstance(subjects, Mapping):
        rows = table_rows(Path(subjects), ("recording", "subject"))
        subjects = {tidy(row["recording"]): tidy(row.get("subject", "")) for _, row in rows}
    mapped = []
    for segment in segments:
        names = segment.subject or "", tidy(segment.source.name), tidy(segment.source.stem)
        if not (subject := next((subjects[name] for name in names if name in subjects), None)):
            raise InputError(f"{where}: there is no subject for {names[0] or names[1]}")
        mapped.append(replace(segment, subject=subject))
    return mapped


def with_background(segments: list[Segment], coded: PathLike) -> list[Segment]:
    """Add the unlabelled time within `all`, the stretches of one label, or a table's spans."""
    if coded == "all":
        spans = [Segment(source) for source in by_source(segments)]
    elif isinstance(coded, str) and not coded.lower().endswith((".csv", ".tsv", ".txt", ".xlsx")):
        check_labels([coded], (segment.label for segment in segments), also=["all"])
        spans = [segment for segment in segments if segment.label == coded]
        segments = [segment for segment in segments if segment.label != coded]
    else:
        spans = _coded_spans(Path(coded), list(by_source(segments)))
    return segments + background_of(spans, segments)


def _coded_spans(file: Path, sources: list[Path]) -> list[Segment]:
    """Each with its recording's path as the labels have it, lest their time count as background."""
    by_path = {source.resolve(): source for source in sources}
    spans = []
    for span in read_table(file, is_labelled=False):
        named = [source for source in sources if source.name == span.source.name]
        alone = named[0] if len(named) == 1 and not span.source.exists() else span.source
        spans.append(replace(span, source=by_path.get(span.source.resolve(), alone)))
    return spans
