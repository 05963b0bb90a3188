"""Labelled data on its way to training or evaluation: checked first, then extracted."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hoir.datasets import Data, Segment, read_data
from hoir.datasets.overlaps import without_overlaps
from hoir.datasets.reading import name_of
from hoir.datasets.segment import BACKGROUND
from hoir.datasets.subsets import Classes
from hoir.errors import InputError, InputWarning
from hoir.extraction.extractor import Clip, Extractor, Job, Unreadable
from hoir.extraction.suiting import suited
from hoir.extraction.windows import training_windows, usual_window_s
from hoir.options import Options
from hoir.recipe import Recipe
from hoir.recipe.parts import Parts, fetch_weights


@dataclass(frozen=True)
class LabelledClips:
    """The readable clips, those left out, and what read them."""

    clips: list[Clip]
    skipped: list[Unreadable]
    extractor: Extractor
    window_s: float  # the usual length of what the classifier learns from
    segments: list[Segment]  # as they were labelled

    @property
    def recipe(self) -> Recipe:
        """As the clips allowed it."""
        return self.extractor.parts.recipe


def extract_labelled(
    data: Data,
    recipe: Recipe,
    options: Options,
    *,
    classes: Classes | None = None,
    skip_unreadable: bool,
    check: Callable[[Sequence[Job]], object] = lambda _: None,
) -> LabelledClips:
    """Every fault that can be found early, `check`'s included, is raised before the long work."""
    segments = read_data(data, classes)
    _check_classes(segments, name_of(data))
    recipe = suited(recipe, segments)
    extractor = Extractor(Parts(recipe, fetch_weights(recipe), options), options)
    stretches, lengths_s, unopened = extractor.measure(without_overlaps(segments))
    window_s = usual_window_s(stretches, lengths_s)
    jobs, skipped = extractor.plan(stretches, training_windows(stretches, lengths_s, window_s))
    refuse_or_warn(skipped := unopened + skipped, skip_unreadable)
    _check_classes([job.segment for job in jobs], name_of(data))
    _check_duplicates(jobs)
    check(jobs)
    clips, failed = extractor.run(jobs)
    refuse_or_warn(failed, skip_unreadable)
    return LabelledClips(clips, skipped + failed, extractor, window_s, segments)


def refuse_or_warn(unreadable: list[Unreadable], skip: bool) -> None:
    messages = list(dict.fromkeys(clip.message for clip in unreadable))
    if messages and not skip:
        raise InputError(
            "\n  ".join(["these clips cannot be read:", *messages])
            + "\nMend or remove them, or leave them out with --skip-unreadable."
        )
    for message in messages:
        warnings.warn(f"left out {message}", InputWarning, stacklevel=1)


def _check_classes(segments: list[Segment], name: str) -> None:
    labels = {segment.label for segment in segments}
    if len(labels) < 2:
        found = f"only {labels.pop()!r}" if labels - {BACKGROUND} else "none"
        raise InputError(f"{name}: it needs readable clips of two classes or more, and has {found}")


def _check_duplicates(jobs: list[Job]) -> None:
    seen: dict[object, Segment] = {}
    for job in jobs:
        segment = job.segment
        first = seen.setdefault(
            (job.checksum, segment.start_s, segment.end_s, segment.actor_place), segment
        )
        if first.label != segment.label:
            raise InputError(
                f"{first} and {segment} are the same clip, labelled {first.label!r} and "
                f"{segment.label!r}; a clip can have one label, so remove one of them"
            )
