"""The experiments' figures as tables of text, for the terminal and the report alike."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hoir.evaluation import Evaluation
from hoir.experiments.parts import PartRates
from hoir.experiments.suite import Experiments
from hoir.experiments.timing import Timing

_SCORES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}


class Table(NamedTuple):
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]


def tables(result: Experiments) -> Iterator[Table]:
    if result.classifiers:
        yield from _classifiers(result.classifiers)
    if result.ablation and result.accuracy:
        whole = result.accuracy.accuracy
        rows = [
            [name, *_accuracy(e), f"{100 * (e.accuracy - whole):+.1f}"]
            for name, e in ({"nothing": result.accuracy} | result.ablation).items()
        ]
        header = ["Left out", "Accuracy", "95% interval", "Change, points"]
        yield Table(
            "Each part left out", "All else is fitted again, on the same split.", header, rows
        )
    if result.parts:
        yield from _parts(result.parts)
    if result.timing:
        yield from _timing(result.timing)


def _accuracy(evaluation: Evaluation) -> list[str]:
    return [f"{evaluation.accuracy:.1%}", "{:.1%} to {:.1%}".format(*evaluation.interval)]


def _classifiers(results: dict[str, Evaluation]) -> Iterator[Table]:
    def scores(evaluation: Evaluation, labels: list[str]) -> list[float]:
        by_class = [[getattr(evaluation.per_class[c], s) for s in _SCORES] for c in labels]
        return list(np.mean(by_class, 0))

    yield Table(
        "Classifiers compared",
        "On the same cues and split. Precision, recall and F1 are means over the classes.",
        ["Classifier", "Accuracy", "95% interval", *_SCORES.values()],
        [
            [n, *_accuracy(e), *(f"{s:.2f}" for s in scores(e, e.classes))]
            for n, e in results.items()
        ],
    )
    yield Table(
        "Classifiers by class",
        "Precision / recall / F1.",
        ["Class", *results],
        [
            [
                str(c),
                *("{:.2f} / {:.2f} / {:.2f}".format(*scores(e, [c])) for e in results.values()),
            ]
            for c in next(iter(results.values())).classes
        ],
    )


def _parts(rates: PartRates) -> Iterator[Table]:
    def rows(*columns: dict[str, float]) -> list[list[str]]:
        return [
            [part.replace("_", " "), *(f"{c[part]:.1%}" if part in c else "" for c in columns)]
            for part in rates.found
        ]

    overlap = (
        "" if rates.mask_iou is None else f" The silhouettes overlap by {rates.mask_iou:.3f} (IoU)."
    )
    yield Table(
        "Body-part detection rate",
        f"Against {rates.poses} true poses.{overlap}",
        ["Part", "Found", "Within 15 pixels", "Within a tenth of the body"],
        rows(rates.found, rates.within_15_px, rates.within_tenth),
    )
    if rates.per_class:
        header = ["Part", *map(str, rates.per_class)]
        yield Table(
            "Body parts by class", "Within 15 pixels.", header, rows(*rates.per_class.values())
        )


def _timing(timing: Timing) -> Iterator[Table]:
    def rows(times_ms: dict[str, float]) -> list[list[str]]:
        total = sum(times_ms.values())
        return [
            [n, f"{ms:.3f}", f"{ms / total:.0%}"] for n, ms in (times_ms | {"all": total}).items()
        ]

    note = (
        f"One worker, on {timing.frames} frames of {timing.clips} clips. Training on the cues of "
        f"{timing.training_clips} clips took {timing.training_s:.1f} s."
    )
    yield Table("Time by stage", note, ["Stage", "ms a frame", "Share"], rows(timing.stages_ms))
    if timing.layers_ms:
        header = ["Layer", "ms a clip", "Share"]
        yield Table(
            "Time by layer", "The classifier's forward pass.", header, rows(timing.layers_ms)
        )
