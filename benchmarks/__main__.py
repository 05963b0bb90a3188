"""Print the figures of the docs' pages of results as Markdown tables.

HOIR_DATA=FOLDER python -m benchmarks [SECTION ...]
"""

import argparse
import os
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import joblib

SECTIONS = (
    "accuracy",
    "robustness",
    "speed",
    "body",
    "commands",
    "growth",
    "precision",
    "events",
    "refusal",
    "people",
    "words",
    "pace",
    "app",
    "kernels",
    "costs",
    "methods",
    "joints",
    "parts",
    "ablation",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all if none")
    sections = parser.parse_args().sections or SECTIONS
    if unknown := set(sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    if not os.environ.get("HOIR_DATA"):
        parser.error("set HOIR_DATA to the folder of data sets")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    libraries = ", ".join(
        f"{name} {version(name)}"
        for name in ("numba", "openvino", "scikit-image", "torch", "transformers")
    )
    print(f"{joblib.cpu_count()} cores; {libraries}")
    for section in sections:
        print(f"\n## {section.capitalize()}\n", flush=True)
        import_module(f"benchmarks.{section}").measure(Path(os.environ["HOIR_DATA"]))


if __name__ == "__main__":  # a cluster's workers import this too
    main()
