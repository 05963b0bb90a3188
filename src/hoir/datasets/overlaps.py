"""Labels that overlap in time, and the time that has none."""

import bisect
import math
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from hoir.datasets.segment import BACKGROUND, Segment
from hoir.errors import InputWarning

Span = tuple[float, float]

_SLIVER_S = 0.3  # what is left of a stretch must be longer, to show anything
_TOUCHING_S = 0.05  # an overlap up to here is rounding


def span_of(segment: Segment) -> Span:
    return segment.start_s, math.inf if segment.end_s is None else segment.end_s


def by_source(segments: Iterable[Segment]) -> dict[Path, list[Segment]]:
    grouped = defaultdict(list)
    for segment in segments:
        grouped[segment.source].append(segment)
    return dict(grouped)


def united(spans: Iterable[Span]) -> list[Span]:
    """The same time as spans that are in order and apart."""
    union: list[Span] = []
    for start, end in sorted(spans):
        if union and start <= union[-1][1]:
            start, end = union[-1][0], max(end, union.pop()[1])
        union.append((start, end))
    return union


def without_overlaps(segments: Sequence[Segment]) -> list[Segment]:
    """Where different labels overlap, the shorter keeps the time, as it is the more particular.

    A classifier is given one person's cues and one label. So where two people have different
    labels for the very same stretch, neither is kept, unless both say where their person is.
    """
    lost: defaultdict[Segment, list[Span]] = defaultdict(list)
    for recording in by_source(segments).values():
        under_way: list[Segment] = []
        for later in sorted(recording, key=span_of):
            under_way = [s for s in under_way if span_of(s)[1] > later.start_s + _TOUCHING_S]
            for earlier in (s for s in under_way if s.label != later.label):
                if _are_apart(earlier, later):
                    continue
                if span_of(earlier) != span_of(later):
                    shorter, longer = sorted([earlier, later], key=_claim)
                    lost[longer].append(span_of(shorter))
                elif earlier.person != later.person:
                    lost[earlier].append(span_of(later))
                    lost[later].append(span_of(later))
            under_way.append(later)
    if lost:
        warnings.warn(
            f"{len(lost)} stretches overlap one with another label, first {next(iter(lost))}; "
            "for training, the shorter keeps the shared time",
            InputWarning,
            stacklevel=1,
        )
    return [
        piece
        for segment in segments
        for piece in (_outside(segment, united(lost[segment])) if segment in lost else [segment])
    ]


def background_of(coded: Iterable[Segment], labelled: Iterable[Segment]) -> list[Segment]:
    """The time within the coded spans that has no label, under its recording's subject and fold."""
    recordings, gaps = by_source(labelled), list[Segment]()
    for source, spans in by_source(coded).items():
        labels = recordings.get(source, [])
        like, taken = (labels or spans)[0], united(map(span_of, labels))
        whole = Segment(source, BACKGROUND, subject=like.subject, fold=like.fold)
        for span in united(span_of(s) for s in spans if not s.actor_place):
            gaps += _outside(_spanning(whole, span), taken)
        for own in (s for s in spans if s.actor_place):
            gaps += _outside(
                replace(own, label=BACKGROUND, subject=like.subject, fold=like.fold), taken
            )
    return gaps


def _are_apart(first: Segment, second: Segment) -> bool:
    return bool(first.actor_place and second.actor_place) and first.person != second.person


def _claim(segment: Segment) -> tuple[bool, float]:
    start, end = span_of(segment)
    return segment.label == BACKGROUND, end - start


def _outside(segment: Segment, taken: list[Span]) -> Iterator[Segment]:
    start, end = span_of(segment)
    for left, right in taken[bisect.bisect(taken, start, key=lambda span: span[1]) :]:
        if min(left, end) - start > _SLIVER_S:
            yield _spanning(segment, (start, min(left, end)))
        if (start := right) >= end:
            return
    if end - start > _SLIVER_S:
        yield _spanning(segment, (start, end))


def _spanning(segment: Segment, span: Span) -> Segment:
    return replace(segment, start_s=span[0], end_s=None if math.isinf(span[1]) else span[1])
