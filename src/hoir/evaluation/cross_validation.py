"""Testing a recipe on clips that each fitted model has not seen."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

from hoir.datasets import Data
from hoir.datasets.subsets import Classes
from hoir.errors import UsageError
from hoir.evaluation.events import EventScores, score_timeline
from hoir.evaluation.result import Evaluation, Trial, summarise
from hoir.evaluation.splits import Rows, Split, make_split
from hoir.extraction.labelled import LabelledClips, extract_labelled
from hoir.extraction.threads import one_thread_each, worker_pool
from hoir.options import Options
from hoir.recipe import Recipe
from hoir.recognizer import Labeller

_MAX_ROUNDS_AT_ONCE = 3  # each can take a gigabyte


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

        def test_round(
            train: Rows, test: Rows
        ) -> tuple[list[Trial], dict[str, float], EventScores]:
            model = Labeller.fit(labelled, [clips[row] for row in train], recipe, self.options)
            tested = [clips[row] for row in test]
            trials = [
                Trial(row, clips[row].segment, v.best_guess, v.scores[v.best_guess], v.is_refused)
                for row, v in zip(test.tolist(), model.verdicts(tested), strict=True)
            ]
            own = {(c.segment.source, c.segment.fold) for c in tested if c.segment.source in timed}
            truth = [s for s in labelled.segments if own and (s.source, s.fold) in own]
            return (
                trials,
                model.cue_weights,
                score_timeline(model, truth) if truth else EventScores(),
            )

        # Timelines and the other classifiers use all cores themselves.
        if timed or recipe.classifier.method != "fusion":
            shown = rounds if timed else self.options.progress(rounds, description, len(rounds))
            outcomes = [test_round(*own) for own in shown]
        else:
            at_once = min(labelled.extractor.workers, _MAX_ROUNDS_AT_ONCE)
            with one_thread_each(), worker_pool(at_once) as pool:
                running = pool.map(lambda own: test_round(*own), rounds)
                outcomes = list(self.options.progress(running, description, len(rounds)))
        trials = [trial for own, _, _ in outcomes for trial in own]
        cue_weights = [weights for _, weights, _ in outcomes]
        events = sum((scores for _, _, scores in outcomes), EventScores())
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
