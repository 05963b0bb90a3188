"""The outcome of an evaluation."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from hoir.datasets import Segment
from hoir.datasets.segment import BACKGROUND
from hoir.evaluation.events import EventScores
from hoir.evaluation.metrics import ClassScores, accuracy_interval, calibration_error, class_scores
from hoir.evaluation.splits import Split
from hoir.extraction import Clip, Unreadable
from hoir.recipe import Recipe


@dataclass(frozen=True)
class Trial:
    """One test of one clip, by a model that had not seen it."""

    row: int
    segment: Segment
    predicted: str
    confidence: float
    is_refused: bool = False

    @property
    def is_correct(self) -> bool:
        return self.predicted == self.segment.label


@dataclass(frozen=True)
class Evaluation:
    """How well a recipe labels clips that it was not trained on. Accuracies are fractions."""

    accuracy: float
    interval: tuple[float, float]  # 95%
    calibration_error: float
    clips: int
    clips_with_nobody: int
    skipped_clips: list[Unreadable]
    split: str
    caveat: str | None  # why the figure flatters, if it does
    classes: list[str]
    per_class: dict[str, ClassScores]
    per_subject: dict[str, float]
    confusion: list[list[int]]  # a row for each true class, a column for each predicted one
    cue_weights: dict[str, float]
    recipe: Recipe
    trials: list[Trial]
    refused: float  # the share of the tests that `predict` would answer with none of the classes
    background_refused: float | None  # the same of the background, if there is any
    events: EventScores | None = None  # for recordings

    @property
    def frame_accuracy(self) -> float | None:
        return self.events.frame_accuracy if self.events else None

    @property
    def event_f1(self) -> float | None:
        return self.events.f1 if self.events else None

    @property
    def skipped(self) -> int:
        return len(self.skipped_clips)

    @property
    def mistakes(self) -> list[Trial]:
        """Each mistaken clip once, the most confident mistake first."""
        wrong = sorted((t for t in self.trials if not t.is_correct), key=lambda t: t.confidence)
        return sorted({t.row: t for t in wrong}.values(), key=lambda t: -t.confidence)

    def to_json(self) -> dict[str, Any]:
        """What `hoir evaluate --json` prints."""
        return {name: value for name, value in vars(self).items() if name != "trials"} | {
            "skipped": self.skipped,
            "events": self.events and asdict(self.events),
            "frame_accuracy": self.frame_accuracy,
            "event_f1": self.event_f1,
            "skipped_clips": [asdict(clip) for clip in self.skipped_clips],
            "per_class": {name: asdict(scores) for name, scores in self.per_class.items()},
            "recipe": self.recipe.model_dump(mode="json"),
            "mistakes": [
                {
                    "path": str(trial.segment.source),
                    "start_s": trial.segment.start_s,
                    "end_s": trial.segment.end_s,
                    "label": trial.segment.label,
                    "predicted": trial.predicted,
                    "confidence": trial.confidence,
                }
                for trial in self.mistakes
            ],
        }


def summarise(
    trials: list[Trial],
    clips: list[Clip],
    skipped: list[Unreadable],
    split: Split,
    cue_weights: list[dict[str, float]],
    recipe: Recipe,
) -> Evaluation:
    """Accuracy is the forced choice among the classes, so the background is no part of it."""
    background = [trial.is_refused for trial in trials if trial.segment.label == BACKGROUND]
    trials = [trial for trial in trials if trial.segment.label != BACKGROUND]
    clips = [clip for clip in clips if clip.segment.label != BACKGROUND]
    sizes = Counter(clip.segment.label for clip in clips)
    index = {label: i for i, label in enumerate(sorted(sizes))}
    confusion = np.zeros((len(index), len(index)), np.int64)
    by_subject = defaultdict(list)
    for trial in trials:
        confusion[index[trial.segment.label], index[trial.predicted]] += 1
        if trial.segment.subject is not None:
            by_subject[trial.segment.subject].append(trial.is_correct)
    correct, rows = np.array([t.is_correct for t in trials]), [t.row for t in trials]
    return Evaluation(
        accuracy=float(correct.mean()),
        interval=accuracy_interval(correct, split.groups[rows], len(set(rows))),
        calibration_error=calibration_error(correct, np.array([t.confidence for t in trials])),
        clips=len(clips),
        clips_with_nobody=sum(not clip.people for clip in clips),
        skipped_clips=skipped,
        split=split.description,
        caveat=split.caveat,
        classes=list(index),
        per_class={label: class_scores(confusion, i, sizes[label]) for label, i in index.items()},
        per_subject={name: float(np.mean(by_subject[name])) for name in sorted(by_subject)},
        confusion=confusion.tolist(),
        cue_weights={cue: float(np.mean([w[cue] for w in cue_weights])) for cue in recipe.cues},
        recipe=recipe,
        trials=trials,
        refused=float(np.mean([trial.is_refused for trial in trials])),
        background_refused=float(np.mean(background)) if background else None,
    )
