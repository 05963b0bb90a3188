"""Cutting long stretches into windows of a few seconds, as a classifier sees them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hoir.cues.sequence import spread_steps
from hoir.datasets.segment import BACKGROUND, Segment

SHORTEST_WINDOW_S, LONGEST_WINDOW_S = 0.5, 3.0
WHOLE_UP_TO_S = 20.0  # a clip is one window up to here
MAX_WINDOWS = 40  # of one labelled stretch, evenly spread; more would be much alike


def usual_window_s(segments: Sequence[Segment], lengths_s: Sequence[float]) -> float:
    """The median length of the labelled stretches, within what a window can be."""
    labelled = [
        s for segment, s in zip(segments, lengths_s, strict=True) if segment.label != BACKGROUND
    ]
    return float(np.clip(np.median(labelled or 1), SHORTEST_WINDOW_S, LONGEST_WINDOW_S))


def windows_of(segment: Segment, length_s: float, window_s: float) -> list[Segment]:
    """The segment itself or, if it is long, windows from end to end of it."""
    if length_s <= WHOLE_UP_TO_S:
        return [segment]
    return _evenly(segment, length_s, window_s, min(int(length_s / window_s), MAX_WINDOWS))


def training_windows(
    segments: Sequence[Segment], lengths_s: Sequence[float], window_s: float
) -> list[list[Segment]]:
    """Each segment's windows. Background, of which there may be hours, gets as many as the rest."""
    pairs = list(zip(segments, lengths_s, strict=True))
    windows = [
        [] if s.label == BACKGROUND else windows_of(s, length, window_s) for s, length in pairs
    ]
    room = [max(int(length / window_s + 0.5), 0) * (s.label == BACKGROUND) for s, length in pairs]
    wanted = min(max(sum(map(len, windows)), MAX_WINDOWS), sum(room))
    owners = np.searchsorted(np.cumsum(room), spread_steps(sum(room), wanted), "right")
    for row, count in zip(*np.unique(owners, return_counts=True), strict=True):
        windows[row] = _evenly(segments[row], lengths_s[row], window_s, count)
    return windows


def _evenly(segment: Segment, length_s: float, window_s: float, count: int) -> list[Segment]:
    half_s = min(window_s, length_s) / 2
    middles_s = segment.start_s + (np.arange(count) + 0.5) / count * length_s
    return [
        replace(segment, start_s=max(round(s - half_s, 3), 0), end_s=round(s + half_s, 3))
        for s in middles_s.tolist()
    ]
