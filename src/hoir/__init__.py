"""Recognise what people do with objects, from a few labelled clips.

Names load on first use, so that importing hoir, and `hoir --help`, are quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from hoir.errors import HoirError, InputError, InputWarning, UsageError

if TYPE_CHECKING:
    from hoir.api import evaluate, experiment, inspect
    from hoir.datasets import Segment, read_data
    from hoir.evaluation import Evaluation
    from hoir.experiments import Experiments
    from hoir.inspection import Inspection
    from hoir.model import Recognizer, from_labels, load, train
    from hoir.recipe import Recipe
    from hoir.recognizer import Prediction
    from hoir.timeline import Timeline
    from hoir.web import serve

__all__ = [
    "Evaluation",
    "Experiments",
    "HoirError",
    "InputError",
    "InputWarning",
    "Inspection",
    "Prediction",
    "Recipe",
    "Recognizer",
    "Segment",
    "Timeline",
    "UsageError",
    "evaluate",
    "experiment",
    "from_labels",
    "inspect",
    "load",
    "read_data",
    "serve",
    "train",
]

_HOMES = {
    "api": ("evaluate", "experiment", "inspect"),
    "datasets": ("Segment", "read_data"),
    "evaluation": ("Evaluation",),
    "experiments": ("Experiments",),
    "inspection": ("Inspection",),
    "model": ("Recognizer", "from_labels", "load", "train"),
    "recipe": ("Recipe",),
    "recognizer": ("Prediction",),
    "timeline": ("Timeline",),
    "web": ("serve",),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"hoir.{module}"), name)
    raise AttributeError(f"module 'hoir' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
