"""How often a model trained at one precision gives an unseen clip the same label at another."""

from pathlib import Path

import numpy as np

import hoir
from benchmarks.common import SETS, print_header, print_row, split_of, table_of
from hoir.extraction.labelled import extract_labelled
from hoir.options import Options, Precision
from hoir.recognizer.fitting import fit_classifier

PAIRS: list[tuple[Precision, Precision]] = [("int8", "fp32"), ("fp32", "int8"), ("int8", "bf16")]


def measure(data: Path) -> None:
    print_header("set", *(f"trained {trained}, run {run}" for trained, run in PAIRS))
    recipe = hoir.Recipe()
    for name in SETS:
        table = table_of(data, name)
        clips = {
            precision: extract_labelled(
                table, recipe, Options(precision=precision), skip_unreadable=False
            ).clips
            for precision in {precision for pair in PAIRS for precision in pair}
        }
        rounds, agreements = split_of(table).rounds, []
        for pair in PAIRS:
            same = []
            for train, test in rounds:
                model = fit_classifier([clips[pair[0]][row] for row in train], recipe, Options())
                own, other = (model.predict([clips[p][row].cues for row in test]) for p in pair)
                same += list(own == other)
            agreements.append(f"{np.mean(same):.1%}")
        print_row(f"`{name}`", *agreements)
