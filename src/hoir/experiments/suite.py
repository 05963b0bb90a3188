"""Running the experiments that were asked for, on one extraction and one split."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from hoir.datasets import read_data
from hoir.datasets.coco import is_coco
from hoir.datasets.reading import name_of
from hoir.errors import InputError, UsageError
from hoir.evaluation import CrossValidation, Evaluation
from hoir.experiments.embedding import Embedding, embed
from hoir.experiments.parts import PartRates, rates_on_clips, rates_on_photos, why_no_rates
from hoir.experiments.timing import Timing, time_stages
from hoir.recipe import Recipe, make_recipe
from hoir.recipe.settings import ClassifierName, CleanupSettings

NAMES = ("accuracy", "classifiers", "ablation", "parts", "timing", "embedding")
CLEANUP = "clean-up"


@dataclass
class Experiments:
    """What the experiments found. One that was not run is None or empty."""

    recipe: Recipe
    accuracy: Evaluation | None = None
    classifiers: dict[str, Evaluation] = field(default_factory=dict)
    ablation: dict[str, Evaluation] = field(default_factory=dict)  # by what was left out
    parts: PartRates | None = None
    timing: Timing | None = None
    embedding: Embedding | None = None
    not_run: dict[str, str] = field(default_factory=dict)  # why the data does not allow one

    def to_json(self) -> dict[str, Any]:
        """What `hoir experiment --json` prints."""
        return {
            "recipe": self.recipe.model_dump(mode="json"),
            "accuracy": self.accuracy and self.accuracy.to_json(),
            "classifiers": {name: e.to_json() for name, e in self.classifiers.items()},
            "ablation": {name: e.to_json() for name, e in self.ablation.items()},
            "parts": self.parts and asdict(self.parts),
            "timing": self.timing and asdict(self.timing),
            "embedding": self.embedding and asdict(self.embedding),
            "not_run": self.not_run,
        }


def run_experiments(test: CrossValidation, names: Iterable[str] | None) -> Experiments:
    """With no names, all that the data allows."""
    asked = {names} if isinstance(names, str) else set(names or ())
    if unknown := asked - set(NAMES):
        raise UsageError(f"there is no experiment {unknown.pop()!r}; use {', '.join(NAMES)}")
    if is_coco(test.data):
        if asked - {"parts"}:
            raise UsageError(f"{test.data} has photos and no clips, so only parts can run on it")
        parts = rates_on_photos(Path(str(test.data)), test.recipe, test.options)
        return Experiments(test.recipe, parts=parts)

    wanted, result = asked or set(NAMES), Experiments(test.recipe)
    segments = read_data(test.data, test.classes)
    if "parts" in wanted and (cause := why_no_rates(segments, test.recipe)):
        if asked:
            raise InputError(f"{name_of(test.data)}: cannot measure parts, as {cause}")
        result.not_run["parts"] = cause
    if wanted != {"parts"}:
        result.recipe = test.labelled.recipe
    if wanted & {"accuracy", "classifiers", "ablation"}:
        result.accuracy = whole = test.run()
        if "classifiers" in wanted:
            result.classifiers = _compare_classifiers(test, whole)
        if "ablation" in wanted:
            result.ablation = _leave_parts_out(test)
    if "parts" in wanted - result.not_run.keys():
        result.parts = rates_on_clips(segments, test.recipe, test.options, test.skip_unreadable)
    if "timing" in wanted:
        result.timing = time_stages(test)
    if "embedding" in wanted:
        result.embedding = embed(test)
    return result


def _compare_classifiers(test: CrossValidation, own: Evaluation) -> dict[str, Evaluation]:
    return {
        name: own
        if name == own.recipe.classifier.method
        else test.run(make_recipe(own.recipe, {"classifier.method": name}), f"Testing {name}")
        for name in get_args(ClassifierName)
    }


def _leave_parts_out(test: CrossValidation) -> dict[str, Evaluation]:
    """Each cue in turn, if there are several, and the clean-up, if there are pictures to clean."""
    recipe, results = test.labelled.recipe, dict[str, Evaluation]()
    for cue in recipe.cues if len(recipe.cues) > 1 else ():
        rest = make_recipe(recipe, {"cues": [other for other in recipe.cues if other != cue]})
        results[cue] = test.run(rest, f"Testing without {cue}")
    if test.labelled.extractor.parts.cleanup:
        raw = replace(test, recipe=recipe.model_copy(update={"cleanup": CleanupSettings()}))
        results[CLEANUP] = raw.run(description=f"Testing without {CLEANUP}")
    return results
