"""Time and peak memory of whole commands, each in a new process. It needs Linux or macOS."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import hoir
from benchmarks.common import print_header, print_row, table_of

# A child's peak memory starts from its parent's, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run([sys.executable, "-m", "hoir", *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print([time.perf_counter() - started, peak * (1 if sys.platform == "darwin" else 1024)])
"""


def measure(data: Path) -> None:
    florence, jhmdb = table_of(data, "florence"), table_of(data, "jhmdb")
    clip = hoir.read_data(florence)[0].source
    for table in (florence, jhmdb):
        hoir.train(table)  # converts the networks and fills the cache
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.hoir")
        commands: dict[str, list[str | Path]] = {
            "`--help`": ["--help"],
            "`evaluate` of `florence`, no cache": ["evaluate", florence, "--no-cache"],
            "`evaluate` of `florence`, again": ["evaluate", florence],
            "`evaluate` of `jhmdb`, again, with a report": ["evaluate", jhmdb, "--report", folder],
            "`train` on `florence`, again": ["train", florence, "-o", model],
            "`predict` of one clip, no cache": ["predict", model, clip, "--no-cache"],
            "`inspect --out` of one clip": ["inspect", clip, "--out", folder],
        }
        print_costs(commands)


def cost_of(arguments: list[str | Path]) -> list[float]:
    """Seconds, and peak memory in bytes."""
    return list(json.loads(subprocess.check_output([sys.executable, "-c", _MEASURE, *arguments])))


def print_costs(commands: dict[str, list[str | Path]]) -> None:
    print_header("command", "seconds", "peak memory, GB")
    for name, arguments in commands.items():
        seconds, peak_bytes = cost_of(arguments)
        print_row(name, f"{seconds:.2f}", f"{peak_bytes / 1e9:.2f}")
