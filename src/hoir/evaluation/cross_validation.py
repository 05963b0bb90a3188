"""Testing a recipe on clips that each fitted model has not seen."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

from hoir.datasets import Data
from hoir.datasets.subsets import Classes
from hoir.errors import UsageError
from hoir.evaluation.events import EventScores, score_timeline
from hoir.evaluation.result import Evaluation, Trial, summarise
from hoir.evaluation.splits import Split, make_split
from hoir.extraction.labelled import LabelledClips, extract_labelled
from hoir.options import Options
from hoir.recipe import Recipe
from hoir.recognizer import Labeller


@dataclass(frozen=True)
class CrossValidation:
    """Extracts once; then fits everything that learns on each round's training clips alone."""

    data: Data
    recipe: Recipe
    options: Options
    classes: Classes | None = None
    shots: int | None = None
    leave_one_subject_out: bool = False
    skip_unreadable: bool = False

    def __post_init__(self) -> None:
        if self.shots is not None and self.shots < 1:
            raise UsageError(f"shots must be 1 or more, not {self.shots}")
        if self.shots and self.leave_one_subject_out:
            raise UsageError("shots has its own split, so it cannot leave one subject out")

    @cached_property
    def labelled(self) -> LabelledClips:
        return extract_labelled(
            self.data,
            self.recipe,
            self.options,
            classes=self.classes,
            skip_unreadable=self.skip_unreadable,
            check=self._split_of,
        )

    @cached_property
    def split(self) -> Split:
        return self._split_of(self.labelled.clips)

    def run(
        self,
        variant: Recipe | None = None,
        description: str = "Testing",
        *,
        timelines: bool = False,
    ) -> Evaluation:
        """A `variant` of the recipe may have fewer cues, and other parts that learn.

        With `timelines`, any recordings among the test data are also searched for events.
        """
        labelled, rounds = self.labelled, self.split.rounds
        recipe = variant or labelled.recipe
        clips = [
            replace(clip, windows=[{n: cues[n] for n in recipe.cues} for cues in clip.windows])
            for clip in labelled.clips
        ]
        timed = {s.source for s in labelled.segments if timelines and s.end_s and not self.shots}
        trials, cue_weights, events = [], [], EventScores()
        for train, test in (
            rounds if timed else self.options.progress(rounds, description, len(rounds))
        ):
            model = Labeller.fit(labelled, [clips[row] for row in train], recipe, self.options)
            cue_weights.append(model.cue_weights)
            tested = [clips[row] for row in test]
            for row, verdict in zip(test.tolist(), model.verdicts(tested), strict=True):
                best = verdict.best_guess
                trials.append(
                    Trial(row, clips[row].segment, best, verdict.scores[best], verdict.is_refused)
                )
            own = {(c.segment.source, c.segment.fold) for c in tested if c.segment.source in timed}
            if truth := [s for s in labelled.segments if (s.source, s.fold) in own]:
                events += score_timeline(model, truth)
        evaluation = summarise(trials, clips, labelled.skipped, self.split, cue_weights, recipe)
        return replace(evaluation, events=events if timed else None)

    @property
    def _split_of(self) -> "partial[Split]":
        return partial(
            make_split,
            shots=self.shots,
            seed=self.options.seed,
            each_subject=self.leave_one_subject_out,
        )
