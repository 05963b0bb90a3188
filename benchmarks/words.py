"""Accuracy with no training, from the classes' names as the data sets spell them."""

from pathlib import Path

import numpy as np

import hoir
from benchmarks.common import SETS, is_tuning, print_header, print_row, table_of


def measure(data: Path) -> None:
    print_header("set", "classes", "accuracy", "untuned", "refused")
    for name in SETS:
        segments = hoir.read_data(table_of(data, name))
        model = hoir.from_labels(sorted({segment.label for segment in segments}))
        predictions = model.predict(segments)
        is_right = np.array(
            [p.best_guess == s.label for p, s in zip(predictions, segments, strict=True)]
        )
        untuned = is_right[[not is_tuning(segment) for segment in segments]]
        shares = is_right.mean(), untuned.mean(), np.mean([p.label is None for p in predictions])
        print_row(f"`{name}`", len(model.classes), *(f"{share:.1%}" for share in shares))
