"""Giving each person one number: by where they were heading, and by their clothes."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from hoir.people.box import Box
from hoir.people.track import POINTS, Pose

MAX_REMEMBERED = 100  # past so many people, the longest gone is forgotten

_PARTS = {"head": 0, "upper_torso": 1, "lower_torso": 1, "left_knee": 2, "right_knee": 2}
_PART_WEIGHTS = np.array([0.2, 0.5, 0.3])
_CHANNEL_WEIGHTS = np.array([0.25, 1, 1])  # lightness changes with the light
_LEAST_SAMPLES = 8
_ALIKE = 3.0  # a difference of colour, in L*a*b*, within which a returning person is the same
_NEAR = 0.6  # of their size: so far can someone be from where they were heading
HIDDEN_S = 2.5  # after this, where they were says nothing
_SETTLING_S, _STEERING_S = 2.0, 0.4  # over which the colours and the velocity are averaged
_APART = 1e6


@dataclass(frozen=True)
class Mark:
    """Where someone was, and how they looked."""

    time_s: float
    box: Box
    colours: list[float]  # quartiles of L*a*b* for the head, trunk and legs; NaN if out of view
    velocity: tuple[float, float] = (0.0, 0.0)  # pixels a second

    @classmethod
    def of(cls, pose: Pose) -> "Mark":
        return cls(pose.time_s, pose.box, _colours(pose).ravel().tolist())

    def difference(self, other: "Mark") -> float:
        """Of the colours of the parts that both show."""
        gaps = np.abs(np.subtract(self.colours, other.colours)).reshape(3, 3, 3)
        by_part = (gaps @ _CHANNEL_WEIGHTS).mean(1) / _CHANNEL_WEIGHTS.sum()
        weights = _PART_WEIGHTS * np.isfinite(by_part)
        return float(np.nansum(weights * by_part) / weights.sum()) if weights.any() else 2 * _ALIKE

    def stray(self, later: "Mark") -> float:
        """How far a later mark is from where this one was heading, in body sizes."""
        heading = np.add(self.box.centre, np.multiply(self.velocity, later.time_s - self.time_s))
        gaps = (math.dist(later.box.centre, place) for place in (heading, self.box.centre))
        return float(np.dot([0.7, 0.3], [*gaps])) / max(self.box.side, later.box.side, 1)


class Roster:
    """The people seen so far, numbered from 1."""

    def __init__(self) -> None:
        self.people: dict[int, Mark] = {}
        self._count = 0

    def identify(self, marks: Sequence[Mark], elsewhere: Collection[int] = ()) -> list[int]:
        """A different number for each. Those who match nobody get new ones."""
        known = [number for number in self.people if number not in elsewhere]
        costs = np.array([[_cost(self.people[n], mark) for n in known] for mark in marks])
        pairs = zip(*linear_sum_assignment(costs.reshape(len(marks), len(known))), strict=True)
        matched = {row: known[column] for row, column in pairs if costs[row, column] < _APART}
        return [matched.get(row) or self._new_number() for row in range(len(marks))]

    def follow(self, poses: Sequence[Pose]) -> dict[int, Pose]:
        """Number one frame's people, and remember them."""
        marks = [Mark.of(pose) for pose in poses]
        numbers = self.identify(marks)
        for number, mark in zip(numbers, marks, strict=True):
            is_covered = any(m is not mark and m.box.iou(mark.box) > 0.1 for m in marks)
            before = self.people.get(number)
            self.remember(number, _updated(before, mark, is_covered) if before else mark)
        return dict(zip(numbers, poses, strict=True))

    def match(self, firsts: Mapping[int, Mark], lasts: Mapping[int, Mark]) -> dict[int, int]:
        """This roster's numbers for those of another, from when each was first and last seen there.

        Their colours have settled by then, so someone who was taken for a stranger while half
        through the door is recognised after all.
        """
        numbers: dict[int, int] = {}
        in_order = sorted(firsts, key=lambda own: firsts[own].time_s)
        for time_s, arrivals in itertools.groupby(in_order, lambda own: firsts[own].time_s):
            marks = {own: replace(firsts[own], colours=lasts[own].colours) for own in arrivals}
            elsewhere = {n for own, n in numbers.items() if lasts[own].time_s >= time_s}
            numbers |= zip(marks, self.identify(list(marks.values()), elsewhere), strict=True)
            for own in marks:
                self.remember(numbers[own], lasts[own])
        return numbers

    def remember(self, number: int, mark: Mark) -> None:
        self.people.pop(number, None)
        self.people[number] = mark
        if len(self.people) > MAX_REMEMBERED:
            del self.people[next(iter(self.people))]

    def _new_number(self) -> int:
        self._count += 1
        return self._count


def _cost(known: Mark, seen: Mark) -> float:
    gone_s, unlike = seen.time_s - known.time_s, known.difference(seen) / _ALIKE
    if gone_s <= HIDDEN_S:
        stray = known.stray(seen) / _NEAR
        # Colours may jump, as when a lamp comes on, but not while someone is out of sight too.
        if stray < 1.5 + 1.5 * gone_s and (unlike < 3 or (gone_s < 0.5 and stray < 1)):
            return unlike + 2 * stray + min(gone_s, 1)
    return 6 + unlike if unlike < (1.5 if gone_s <= HIDDEN_S else 1) else _APART


def _updated(before: Mark, mark: Mark, is_covered: bool) -> Mark:
    """With the colours and the velocity smoothed. While people overlap, neither is trusted."""
    if is_covered:
        return replace(before, time_s=mark.time_s, box=mark.box)
    elapsed_s = max(mark.time_s - before.time_s, 1e-3)
    old, new = np.array(before.colours), np.array(mark.colours)
    blend = old + min(elapsed_s / _SETTLING_S, 0.2) * (new - old)
    colours = np.where(np.isnan(blend), np.fmax(old, new), blend)
    velocity = np.subtract(mark.box.centre, before.box.centre) / elapsed_s
    velocity = velocity.clip(-2 * mark.box.side, 2 * mark.box.side)
    x, y = before.velocity + min(elapsed_s / _STEERING_S, 1) * (velocity - before.velocity)
    return Mark(mark.time_s, mark.box, colours.tolist(), (float(x), float(y)))


def _colours(pose: Pose) -> NDArray[np.float64]:
    """(part, quartile, channel), from the pixels of the silhouette that are nearest each part."""
    colours = np.full((3, 3, 3), np.nan)
    anchors = pose.points[[POINTS.index(name) for name in _PARTS], :2]
    if not (pose.frame and pose.silhouette) or np.isnan(anchors).all():
        return colours
    scores = pose.silhouette.scores[::2, ::2]
    rows, columns = np.nonzero(scores > 1)
    places = (
        np.c_[columns, rows, np.ones(len(rows))] @ pose.silhouette.region.from_grid(*scores.shape).T
    )
    places = places[((places >= 0) & (places < (pose.frame.width, pose.frame.height))).all(1)]
    if len(places):
        x, y = places.astype(int).T
        lab = cv2.cvtColor(pose.frame.picture[None, y, x] / np.float32(255), cv2.COLOR_RGB2Lab)[0]
        nearest = np.nanargmin(((places[:, None] - anchors) ** 2).sum(2), 1)
        parts = np.array(list(_PARTS.values()))[nearest]
        for part in np.flatnonzero(np.bincount(parts) >= _LEAST_SAMPLES):
            ordered = np.sort(lab[parts == part], 0)
            colours[part] = ordered[np.arange(1, 4) * len(ordered) // 4]
    return colours
