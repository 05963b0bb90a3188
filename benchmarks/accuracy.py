"""hoir and stock X-CLIP on the same splits."""

from pathlib import Path

import numpy as np

import hoir
from benchmarks.common import LEAN, SETS, is_tuning, print_header, print_row, split_of, table_of
from benchmarks.stock_xclip import StockXClip, fit_peer


def measure(data: Path) -> None:
    peer = StockXClip()
    print_header(
        *("set", "stock X-CLIP", "hoir", "95% interval"),
        *("untuned part: stock", "hoir", "calibration error", "lean settings"),
    )
    for name in SETS:
        segments = hoir.read_data(table := table_of(data, name))
        labels = np.array([segment.label for segment in segments])
        embeddings = np.array([peer.embed(segment.source) for segment in segments])
        for shots in (None, 4):
            ours = hoir.evaluate(table, shots=shots)
            theirs = np.concatenate(
                [
                    fit_peer(embeddings[train], labels[train]).predict(embeddings[test])
                    == labels[test]
                    for train, test in split_of(table, shots).rounds
                ]
            )
            correct = np.array([trial.is_correct for trial in ours.trials])
            untuned = np.array([not is_tuning(trial.segment) for trial in ours.trials])
            print_row(
                f"`{name}`" + (f", {shots} shots" if shots else ""),
                *(f"{hits.mean():.1%}" for hits in (theirs, correct)),
                "{:.1%} to {:.1%}".format(*ours.interval),
                *(f"{hits[untuned].mean():.1%}" for hits in (theirs, correct)),
                f"{ours.calibration_error:.3f}",
                f"{hoir.evaluate(table, shots=shots, settings=LEAN).accuracy:.1%}",
            )
