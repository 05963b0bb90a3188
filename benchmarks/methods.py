"""The accuracy of the two published recipes, and of each recipe on joints alone."""

import warnings
from pathlib import Path

import numpy as np

import hoir
from benchmarks.common import SETS, WAYS, is_tuning, print_header, print_row, table_of
from hoir.recipe.settings import RECIPES


def measure(data: Path) -> None:
    print_header("set", *WAYS)
    for name in SETS:
        table = table_of(data, name)
        print_row(
            f"`{name}`",
            *(_cell(hoir.evaluate(table, recipe=r, settings=s)) for r, s in WAYS.values()),
        )
    print()
    print_header("MSR's joints", *(f"`{name}`" for name in RECIPES))
    with warnings.catch_warnings(action="ignore", category=hoir.InputWarning):
        for paper in ("graph", "markov"):
            joints = data / "msr-skeletons/joints.npz"
            results = (hoir.evaluate(joints, classes=paper, recipe=name) for name in RECIPES)
            print_row(f"the `{paper}` paper's classes", *map(_cell, results))


def _cell(result: hoir.Evaluation) -> str:
    untuned = np.mean([trial.is_correct for trial in result.trials if not is_tuning(trial.segment)])
    return f"{result.accuracy:.1%} ({untuned:.1%})"
