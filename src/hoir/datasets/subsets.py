"""Keeping some of the classes: those that the user names, or those that a paper used."""

import difflib
from collections.abc import Iterable

from hoir.datasets.segment import BACKGROUND, Segment
from hoir.errors import UsageError

Classes = str | Iterable[str]

_MSR = {
    "drink", "eat", "read book", "call cellphone", "write on paper", "use laptop",
    "use vacuum cleaner", "play game", "play guitar",
}  # fmt: skip
_OLYMPIC = {
    "basketball_layup", "bowling", "clean_and_jerk", "discus_throw", "diving_springboard_3m",
    "diving_platfrom_10m", "diving_platform_10m",  # as downloaded, and put right
    "hammer_throw", "javelin_throw", "shot_put", "tennis_serve",
}  # fmt: skip
_PAPERS = {"graph": [_MSR | {"lie on sofa"}, _OLYMPIC], "markov": [_MSR | {"toss paper"}]}


def listed(names: str | Iterable[str]) -> list[str]:
    """From a list, or from text with commas between."""
    return [name.strip() for name in names.split(",")] if isinstance(names, str) else list(names)


def keep_classes(segments: list[Segment], classes: Classes) -> list[Segment]:
    """`classes` are labels, as a list or with commas between, or a paper's recipe by name."""
    labels = {segment.label for segment in segments}
    if isinstance(classes, str) and classes in _PAPERS:
        if classes == "graph" and "storage_furniture" in labels:  # all of D3D-HOI
            return segments
        wanted = max(_PAPERS[classes], key=lambda subset: len(subset & labels))
        if len(wanted & labels) < 2:
            raise UsageError(
                f"the {classes} paper used none of this data; list the classes instead"
            )
    else:
        wanted = set(listed(classes))
        check_labels(wanted, labels, also=_PAPERS)
    return [segment for segment in segments if segment.label in {*wanted, BACKGROUND}]


def check_labels(named: Iterable[str], labels: Iterable[object], also: Iterable[str] = ()) -> None:
    """Refuse a name that is not one of the labels. The hint may be one of `also`."""
    known = {str(label) for label in labels} - {BACKGROUND}
    for missing in {str(name) for name in named} - known:
        nearest = difflib.get_close_matches(missing, [*known, *also], 1, 0)
        raise UsageError(f"there is no class {missing!r}; did you mean {nearest[0]!r}?")
