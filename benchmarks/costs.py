"""Time and peak memory of whole commands with the published recipes, from the files."""

import tempfile
from pathlib import Path

import hoir
from benchmarks.commands import print_costs
from benchmarks.common import table_of


def measure(data: Path) -> None:
    clip = hoir.read_data(florence := table_of(data, "florence"))[0].source
    commands: dict[str, list[str | Path]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for recipe in ("graph", "markov"):
            hoir.train(florence, model := Path(folder, recipe), recipe=recipe)  # also compiles
            for name in ("florence", "jhmdb"):
                arguments = table_of(data, name), "--recipe", recipe, "--no-cache"
                commands[f"`evaluate` of `{name}`, `{recipe}`"] = ["evaluate", *arguments]
            commands[f"`predict` of one clip, `{recipe}`"] = ["predict", model, clip, "--no-cache"]
        print_costs(commands)
