"""Comparing a timeline with the labels of its recordings."""

import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace

from hoir.datasets import Segment
from hoir.datasets.overlaps import Span, by_source, span_of, united
from hoir.datasets.segment import BACKGROUND
from hoir.recognizer import Labeller
from hoir.timeline.outputs import Outputs
from hoir.timeline.recordings import plan, scan_recordings
from hoir.timeline.settings import TimelineSettings

_LEAST_OVERLAP = 0.5


@dataclass(frozen=True)
class EventScores:
    """Counts that add up over recordings. A share of nothing is 0."""

    labelled: int = 0
    found: int = 0
    matched: int = 0
    scored_s: float = 0.0
    right_s: float = 0.0

    def __add__(self, other: "EventScores") -> "EventScores":
        return EventScores(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def f1(self) -> float:
        return 2 * self.matched / max(self.labelled + self.found, 1)

    @property
    def frame_accuracy(self) -> float:
        return self.right_s / (self.scored_s or 1)


def score_timeline(model: Labeller, truth: Sequence[Segment]) -> EventScores:
    """Of the model's timeline, which is made only where there is something to compare it with."""
    known = {s: united(map(span_of, own)) for s, own in by_source(truth).items()}
    stretches, timeline = plan(model, list(known))
    needed = [s for s in stretches if _shared((s.start_s, s.end_s or 1e9), known[s.path])]
    scan_recordings(model, needed, timeline, Outputs(None, [], TimelineSettings()))
    ends_s = timeline.durations_s
    within = (s for s in truth if s.start_s < ends_s.get(s.source, 0))
    return score_events(
        timeline, (replace(s, end_s=min(span_of(s)[1], ends_s[s.source])) for s in within)
    )


def score_events(found: Iterable[Segment], truth: Iterable[Segment]) -> EventScores:
    """Only time that is labelled, or known to be background, is scored. Who acts is not."""
    events = by_source(found)
    scores = (_score(events.get(source, []), own) for source, own in by_source(truth).items())
    return sum(scores, EventScores())


def _score(found: list[Segment], truth: list[Segment]) -> EventScores:
    scored = united(map(span_of, truth))
    counted = [e for e in found if _shared(span_of(e), scored) >= _LEAST_OVERLAP * _length(e)]
    labelled = [segment for segment in truth if segment.label != BACKGROUND]
    scored_s = sum(end - start for start, end in scored)
    matched = _matches(counted, labelled)
    return EventScores(len(labelled), len(counted), matched, scored_s, _right_s(found, truth))


def _matches(found: list[Segment], labelled: list[Segment]) -> int:
    """Pairs of one label that share half of their joint time, each event in one pair at most."""
    pairs, found = [], sorted(found, key=span_of)
    for row, truth in enumerate(labelled):
        start, end = span_of(truth)
        near = (
            bisect.bisect_left(found, s, key=lambda e: e.start_s) for s in (2 * start - end, end)
        )
        for column in range(*near):
            shared = _shared(span_of(event := found[column]), [(start, end)])
            overlap = shared / (_length(event) + _length(truth) - shared)
            if event.label == truth.label and overlap >= _LEAST_OVERLAP - 1e-9:
                pairs.append((overlap, row, column))
    rows, columns = set(), set()
    for _, row, column in sorted(pairs, reverse=True):
        if row not in rows and column not in columns:
            rows.add(row)
            columns.add(column)
    return len(rows)


def _right_s(found: list[Segment], truth: list[Segment]) -> float:
    """Time in which all that is found is true, and something is found unless it is background."""
    changes = [
        (time_s, step, side, segment.label)
        for side, segments in enumerate((found, truth))
        for segment in segments
        for time_s, step in zip(span_of(segment), (1, -1), strict=True)
    ]
    counts = Counter[str](), Counter[str]()
    right_s = before_s = 0.0
    for time_s, step, side, label in sorted(changes, key=lambda change: change[0]):
        claimed, true = (set(+count) for count in counts)
        right_s += (time_s - before_s) * ((claimed or {BACKGROUND}) <= true)
        counts[side][label] += step
        before_s = time_s
    return right_s


def _length(segment: Segment) -> float:
    start, end = span_of(segment)
    return end - start


def _shared(span: Span, spans: list[Span]) -> float:
    """Its time within spans that are in order and apart."""
    first = bisect.bisect(spans, span[0], key=lambda other: other[1])
    last = bisect.bisect_left(spans, span[1], key=lambda other: other[0])
    return sum(min(end, span[1]) - max(start, span[0]) for start, end in spans[first:last])
