"""The accuracy of the two published recipes."""

from pathlib import Path

import hoir
from benchmarks.common import SETS, WAYS, accuracy_cell, print_header, print_row, table_of


def measure(data: Path) -> None:
    print_header("set", *WAYS)
    for name in SETS:
        table = table_of(data, name)
        print_row(
            f"`{name}`",
            *(accuracy_cell(hoir.evaluate(table, recipe=r, settings=s)) for r, s in WAYS.values()),
        )
