"""Long recordings made of clips, as no real ones with labels are at hand."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hoir import Segment
from hoir.video import Picture, open_video
from hoir.video.frame import resize
from hoir.video.writer import video_writer


def withheld_classes(segments: Iterable[Segment], draw: int) -> set[str]:
    """A third of the classes. Three draws running withhold each class once, at most."""
    labels = sorted({segment.label for segment in segments})
    count = len(labels) // 3
    return set(np.random.default_rng(draw // 3).permutation(labels)[draw % 3 * count :][:count])


def interleaved(clips: Sequence[Segment], withheld: set[str], seed: int) -> list[Segment]:
    """Every clip once, in random order, with the withheld ones spread between the others.

    Clips of one class are kept apart where possible: side by side they would be one event.
    """
    random = np.random.default_rng(seed)
    known = [clip for clip in clips if clip.label not in withheld]
    others = [clip for clip in clips if clip.label in withheld]

    def shuffled() -> list[Segment]:
        placed = [
            ((rank + 0.5) / len(kind), kind[row])
            for kind in (known, others)
            for rank, row in enumerate(random.permutation(len(kind)))
        ]
        return [clip for _, clip in sorted(placed, key=lambda pair: pair[0])]

    def repeats(order: list[Segment]) -> int:
        return sum(a.label == b.label not in withheld for a, b in itertools.pairwise(order))

    return min((shuffled() for _ in range(5000)), key=repeats)


def join(clips: Sequence[Segment], file: Path, fade_s: float = 0) -> list[Segment]:
    """Write the clips one after another, each at its own rate, and say where each lies.

    With `fade_s`, each dissolves out of the last picture of the one before, so there is no cut.
    """
    placed, now_s = [], 0.0
    before: Picture | None = None
    with video_writer(file) as add:
        for clip in clips:
            frames = list(open_video(clip.source).frames())
            height, width, _ = (frames[0].picture if before is None else before).shape
            for frame in frames:
                picture = resize(frame.picture, width, height)
                if before is not None and frame.time_s < fade_s:
                    share = (frame.time_s + frames[min(1, len(frames) - 1)].time_s) / fade_s
                    picture = (before + min(share, 1) * (picture - before.astype(float))).astype(
                        "u1"
                    )
                add(picture, now_s + frame.time_s)
            end_s = now_s + (frames[-1].time_s * len(frames) / max(len(frames) - 1, 1) or 0.04)
            placed.append(replace(clip, source=file, start_s=now_s, end_s=end_s))
            before, now_s = picture, end_s
    return placed


def side_by_side(left: Segment, right: Segment, file: Path) -> None:
    """Write two clips at once, the shorter slowed to the length of the longer."""
    clips = [list(open_video(clip.source).frames()) for clip in (left, right)]
    longer = max(clips, key=len)
    with video_writer(file) as add:
        for index, frame in enumerate(longer):
            pictures = [own[index * len(own) // len(longer)].picture for own in clips]
            add(np.hstack(pictures), frame.time_s)


def rounds_of(segments: Sequence[Segment]) -> Iterator[tuple[list[Segment], list[Segment]]]:
    """The clips to train on and to test, for each fold or else each subject."""
    for part in sorted({str(segment.fold or segment.subject) for segment in segments}):
        test = [segment for segment in segments if (segment.fold or segment.subject) == part]
        yield [segment for segment in segments if segment not in test], test
