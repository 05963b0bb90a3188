"""Naming the object of a window, from two witnesses."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from hoir.cues.sequence import Timed
from hoir.networks.language import SHARPNESS, Language
from hoir.people.detector import Detector
from hoir.people.objects import HAND_HELD, OBJECTS, holds_something
from hoir.people.track import Pose

_FORMS = ("a person holding a {}", "a person using a {}")
_EMPTY_HANDED = (
    "a person with empty hands", "a person standing", "a person sitting", "a person gesturing",
    "a person walking", "a person exercising",
)  # fmt: skip
_PLAUSIBLE, _LIKELY = 0.1, 0.5  # the appearance network's probability of a name
_SEEN_SHARE = 0.3  # of a window, in which the detector's object must be with the person
_TRUSTED_S, _RETRY_S = 5.0, 0.9  # how long a close look that found something, or not, stands


class ObjectNamer:
    """The detector knows where things are, but calls a tilted bottle a hair drier, and takes what
    stands behind a hand for what is in it. The appearance network knows what is being used, but not
    where. So a name needs both: the detector's, if the other finds it plausible; or the appearance
    network's, if the detector sees anything at all in a hand.
    """

    def __init__(self, detector: Detector, language: Language | None) -> None:
        self.detector, self.language = detector, language
        if language:
            phrases = language.phrases(OBJECTS, _FORMS), language.phrases(_EMPTY_HANDED)
            self._phrases = np.vstack(phrases)

    def name(self, poses: Sequence[Pose], hands: Timed | None, looks: "CloseLooks") -> str | None:
        seen = Counter(pose.object.name for pose in poses if pose.object)
        detected = [name for name, count in seen.most_common() if count >= _SEEN_SHARE * len(poses)]
        if not (self.language and hands):
            return next(iter(detected), None)
        shares = softmax(SHARPNESS * self._phrases @ self.language.stills(hands.values))
        named = dict(zip(OBJECTS, shares.tolist(), strict=False))
        if agreed := [name for name in detected if named[name] >= _PLAUSIBLE]:
            return agreed[0]
        likeliest = max(named, key=named.__getitem__)
        is_likely = likeliest in HAND_HELD and named[likeliest] >= _LIKELY
        if is_likely and looks.show_something(poses, self.detector):
            return likeliest
        return None


class CloseLooks:
    """The detector's latest close look at one person's hands. They are too slow to repeat often."""

    def __init__(self) -> None:
        self._until_s, self._answer = -math.inf, False

    def show_something(self, poses: Sequence[Pose], detector: Detector) -> bool:
        if poses[-1].time_s > self._until_s:
            tried = poses[len(poses) // 2], poses[-1]
            self._answer = any(holds_something(pose, detector) for pose in tried)
            self._until_s = poses[-1].time_s + (_TRUSTED_S if self._answer else _RETRY_S)
        return self._answer
