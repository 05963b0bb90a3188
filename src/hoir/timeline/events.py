"""From guesses about overlapping windows to whole events."""

import bisect
import copy
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from hoir.datasets.segment import BACKGROUND

TO_START, TO_GO_ON = 0.6, 0.4  # the familiarity that an event needs
BLOCK_S = 1.0  # guesses come so often
WINDOW_LENGTHS = (0.75, 1.0, 1.3)  # in usual windows
_ESTABLISHED = 1.5  # in windows: an event that has lasted so long goes on more easily
_LATEST_GUESS_S = 10.0
_OBJECT_SHARE = 0.25  # of an event's time, in which its object must have been seen


@dataclass(frozen=True)
class Guess:
    """What one person may be doing in one window."""

    person: int
    start_s: float
    end_s: float
    label: str | int
    probability: float
    familiarity: float
    object: str | None = None
    cue_shares: dict[str, float] | None = None


@dataclass
class Event:
    """Guesses of one person and label, joined."""

    person: int
    label: str | int
    start_s: float
    end_s: float
    seen_s: float = 0.0  # its length without the gaps
    sure_s: float = 0.0  # the same, weighted by confidence
    objects_s: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    cues_s: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    def extend(self, guess: Guess) -> None:
        length_s = guess.end_s - guess.start_s
        self.end_s, self.seen_s = guess.end_s, self.seen_s + length_s
        self.sure_s += length_s * guess.probability * min(guess.familiarity, 1)
        if guess.object:
            self.objects_s[guess.object] += length_s
        for cue, share in (guess.cue_shares or {}).items():
            self.cues_s[cue] += share * length_s

    @property
    def confidence(self) -> float:
        return self.sure_s / self.seen_s

    @property
    def cue_shares(self) -> dict[str, float] | None:
        return {cue: round(s / self.seen_s, 3) for cue, s in self.cues_s.items()} or None

    @property
    def object(self) -> str | None:
        most = Counter(self.objects_s).most_common(1)
        return next((name for name, s in most if s >= _OBJECT_SHARE * self.seen_s), None)


class EventFinder:
    """Takes everyone's guesses in order of time, and gives each event once it is over."""

    def __init__(self, window_s: float) -> None:
        self.window_s = window_s
        self._lanes: dict[int, _Lane] = {}

    def add(self, guesses: Iterable[Guess], now_s: float) -> list[Event]:
        """Later guesses must not end long before `now_s`. At infinity, all events are over."""
        for guess in guesses:
            self._lanes.setdefault(guess.person, _Lane(self.window_s)).pending.append(guess)
        over = [event for lane in self._lanes.values() for event in lane.advance(now_s)]
        self._lanes = {n: lane for n, lane in self._lanes.items() if lane.is_in_use(now_s)}
        return over

    def under_way(self) -> list[Event]:
        """The events that would be given if the recording ended now."""
        return copy.deepcopy(self).add([], math.inf)


class _Lane:
    """One person, who does one thing at a time.

    Of the overlapping windows it takes those that do not overlap and have the most familiarity
    to spare, by dynamic programming. A choice stands once no later window can reach back to it.
    """

    def __init__(self, window_s: float) -> None:
        self.window_s = window_s
        self.pending: list[Guess] = []
        self.event: Event | None = None
        self._taken_s = -math.inf

    def advance(self, now_s: float) -> list[Event]:
        settled_s = now_s - max(WINDOW_LENGTHS) * self.window_s - BLOCK_S
        over = []
        for guess in (guess for guess in self._best() if guess.end_s <= settled_s):
            if not self._continues(guess):
                over.append(self.event)
                self.event = Event(guess.person, guess.label, guess.start_s, guess.end_s)
            assert self.event
            self.event.extend(guess)
            self._taken_s = guess.end_s
        self.pending = [
            g for g in self.pending if g.end_s > settled_s and g.start_s >= self._taken_s
        ]
        earliest_s = min([settled_s, *(guess.start_s for guess in self.pending)])
        if self.event and earliest_s > self._reach_s(self.event):
            over.append(self.event)
            self.event = None
        return [event for event in over if event and event.label != BACKGROUND]

    def is_in_use(self, now_s: float) -> bool:
        """Someone's last guesses come once they have stayed away, and must not count twice."""
        return bool(self.pending or self.event) or now_s - self._taken_s < _LATEST_GUESS_S

    def _best(self) -> list[Guess]:
        ends_s, totals, choices = [self._taken_s], [0.0], [list[Guess]()]
        for guess in sorted(self.pending, key=lambda guess: guess.end_s):
            if (before := bisect.bisect(ends_s, guess.start_s) - 1) >= 0:
                total = totals[before] + self._to_spare(guess) * (guess.end_s - guess.start_s)
                if total > totals[-1]:
                    ends_s.append(guess.end_s)
                    totals.append(total)
                    choices.append([*choices[before], guess])
        return choices[-1]

    def _to_spare(self, guess: Guess) -> float:
        event = self.event
        is_established = event and event.seen_s >= _ESTABLISHED * self.window_s
        goes_on = event and is_established and guess.label == event.label
        return guess.familiarity - (TO_GO_ON if goes_on else TO_START)

    def _continues(self, guess: Guess) -> bool:
        event = self.event
        return bool(event and guess.label == event.label and guess.start_s <= self._reach_s(event))

    def _reach_s(self, event: Event) -> float:
        """The longer an event has lasted, the longer a gap it survives."""
        return event.end_s + min(0.2 * self.window_s + 0.3 * event.seen_s, self.window_s + 2)
