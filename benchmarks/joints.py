"""Each recipe on recorded joints without video."""

import warnings
from pathlib import Path

import hoir
from benchmarks.common import accuracy_cell, print_header, print_row
from hoir.recipe.settings import RECIPES


def measure(data: Path) -> None:
    print_header("MSR's joints", *(f"`{name}`" for name in RECIPES))
    with warnings.catch_warnings(action="ignore", category=hoir.InputWarning):
        for paper in ("graph", "markov"):
            joints = data / "msr-skeletons/joints.npz"
            results = (hoir.evaluate(joints, classes=paper, recipe=name) for name in RECIPES)
            print_row(f"the `{paper}` paper's classes", *map(accuracy_cell, results))
