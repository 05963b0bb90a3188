"""Telling taught actions from those of a third of the classes, which are withheld."""

from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

import hoir
from benchmarks.common import SETS, is_tuning, print_header, print_row, table_of
from benchmarks.joined import rounds_of, withheld_classes

DRAWS = 6


def measure(data: Path) -> None:
    print_header("set", "AUROC", "untuned", "by confidence", "taught, refused", "untaught, refused")
    for name in SETS:
        segments = hoir.read_data(table_of(data, name))
        figures = []
        for draw in range(DRAWS):
            withheld, rows = withheld_classes(segments, draw), []
            for train, test in rounds_of(segments):
                model = hoir.train([segment for segment in train if segment.label not in withheld])
                rows += [
                    (
                        s.label not in withheld,
                        is_tuning(s),
                        p.familiarity,
                        p.confidence,
                        not p.label,
                    )
                    for s, p in zip(test, model.predict(test), strict=True)
                ]
            taught, tuning, familiarity, confidence, refused = map(
                np.array, zip(*rows, strict=True)
            )
            figures.append(
                [
                    roc_auc_score(taught, familiarity),
                    roc_auc_score(taught[~tuning], familiarity[~tuning]),
                    roc_auc_score(taught, confidence),
                    refused[taught].mean(),
                    refused[~taught].mean(),
                ]
            )
        means = np.mean(figures, 0)
        print_row(f"`{name}`", *(f"{x:.3f}" for x in means[:3]), *(f"{x:.0%}" for x in means[3:]))
