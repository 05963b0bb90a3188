"""The papers' experiments, for any recipe and any data."""

from hoir.experiments.suite import Experiments, run_experiments

__all__ = ["Experiments", "run_experiments"]
