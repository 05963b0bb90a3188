"""The graph paper's comparisons, on `florence`: classifiers, and each part left out or changed."""

from pathlib import Path

import hoir
from benchmarks.common import WAYS, print_header, print_row, table_of

CHANGES: dict[str, dict[str, object]] = {
    "cues at equal weights": {"reduction.weights": "equal"},
    "larger pictures, Farnebäck flow": {
        "video.max_side_px": 448,
        "regions.side_px": 320,
        "regions.kernel_px": 3,
        "regions.max_distance": 10,
        "trajectories.side_px": 256,
        "trajectories.flow": "farneback",
    },
}
WITHOUT_NETWORK = {"network silhouettes, skeleton points": {"people.silhouettes": "network"}}
WITH_NETWORK = {
    "no reduction, classifier `fusion`": {"reduction": "none", "classifier": "fusion"},
    "`default`'s `points` as the only cue": {"cues": "points"},
}


def measure(data: Path) -> None:
    table, columns = table_of(data, "florence"), []
    for recipe, settings in WAYS.values():
        result = hoir.experiment(
            table, ["classifiers", "ablation"], recipe=recipe, settings=settings
        )
        column = {"unchanged": result.classifiers[result.recipe.classifier.method]}
        column |= {f"without {part}": e for part, e in result.ablation.items()}
        column |= {f"classifier `{name}`": e for name, e in result.classifiers.items()}
        for name, change in (CHANGES | (WITH_NETWORK if settings else WITHOUT_NETWORK)).items():
            column[name] = hoir.evaluate(table, recipe=recipe, settings=settings | change)
        columns.append(column)
    print_header("", *WAYS)
    for row in columns[0] | columns[1]:
        print_row(row, *(f"{c[row].accuracy:.1%}" if row in c else "" for c in columns))
