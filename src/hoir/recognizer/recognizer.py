"""A trained model."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Unpack, overload

import numpy as np

from hoir.datasets import Data, Segment
from hoir.errors import InputError, UsageError
from hoir.extraction import Clip, Extractor, Unreadable
from hoir.extraction.labelled import extract_labelled, refuse_or_warn
from hoir.files import PathLike
from hoir.learn.fusion import FusionClassifier
from hoir.networks.weights import Weights, body_weights, pretrained_weights
from hoir.options import OptionKeywords, Options
from hoir.recipe import Recipe, RecipeLike, Settings, make_recipe
from hoir.recipe.parts import Parts, make_classifier
from hoir.recognizer.fitting import fit_classifier
from hoir.recognizer.model_file import (
    Header,
    NetworkRecord,
    check_destination,
    read_model,
    write_model,
)

_BODY_NETWORK = "body_network"


@dataclass(frozen=True)
class Prediction:
    """What a model says of one clip."""

    path: str
    label: str | None  # None for none of the classes
    best_guess: str
    confidence: float  # the probability of the best guess
    scores: dict[str, float]  # every class's probability
    people: int  # the most that were followed at once; 0 means that nobody is in view


class Recognizer:
    """Labels clips. Get one from `hoir.train` or `hoir.load`."""

    def __init__(self, header: Header, classifier: FusionClassifier, extractor: Extractor) -> None:
        self._header, self._classifier, self._extractor = header, classifier, extractor

    @property
    def classes(self) -> list[str]:
        return list(self._classifier.classes_.tolist())

    @property
    def recipe(self) -> Recipe:
        return self._header.recipe

    @property
    def clips(self) -> int:
        """How many clips it was trained on."""
        return self._header.clips

    @property
    def cue_weights(self) -> dict[str, float]:
        """Each cue's share of the weight, as learnt from the training clips."""
        return self._classifier.cue_weights_

    @overload
    def predict(self, videos: PathLike | Segment) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def predict(
        self, videos: Iterable[PathLike | Segment], *, skip_unreadable: bool = False
    ) -> list[Prediction]: ...
    def predict(
        self,
        videos: PathLike | Segment | Iterable[PathLike | Segment],
        *,
        skip_unreadable: bool = False,
    ) -> Prediction | list[Prediction]:
        """Label one clip, or each of several."""
        if isinstance(videos, str | os.PathLike | Segment):
            predictions, unreadable = self.predict_readable([videos])
            if unreadable:
                raise InputError(unreadable[0].message)
            return predictions[0]
        predictions, unreadable = self.predict_readable(videos)
        refuse_or_warn(unreadable, skip_unreadable)
        return predictions

    def predict_readable(
        self, videos: Iterable[PathLike | Segment]
    ) -> tuple[list[Prediction], list[Unreadable]]:
        """Label the clips that can be read, and say why the others cannot."""
        segments = [v if isinstance(v, Segment) else Segment(Path(v)) for v in videos]
        jobs, unreadable = self._extractor.plan(segments)
        clips, failed = self._extractor.run(jobs)
        if not clips:
            return [], unreadable + failed
        rows = self._classifier.predict_proba([clip.cues for clip in clips])
        predictions = [
            self._prediction(c, row.tolist()) for c, row in zip(clips, rows, strict=True)
        ]
        return predictions, unreadable + failed

    def save(self, path: PathLike) -> None:
        """Write the model as one file, whole or not at all."""
        body = np.frombuffer(self._extractor.parts.weights["body"].content, np.uint8)
        write_model(Path(path), self._header, self._classifier.to_arrays() | {_BODY_NETWORK: body})

    def _prediction(self, clip: Clip, probabilities: list[float]) -> Prediction:
        scores = dict(zip(self.classes, probabilities, strict=True))
        best = max(scores, key=scores.__getitem__)
        # An empty view fits only a class that was taught with one.
        label = best if clip.people or best in self._header.classes_with_nobody else None
        return Prediction(str(clip.segment.source), label, best, scores[best], scores, clip.people)


def train(
    data: Data,
    output: PathLike | None = None,
    *,
    recipe: RecipeLike = "default",
    settings: Settings | None = None,
    skip_unreadable: bool = False,
    **options: Unpack[OptionKeywords],
) -> Recognizer:
    """Fit a model on labelled clips, and save it if `output` is given."""
    chosen, how = make_recipe(recipe, settings), Options(**options)
    if output is not None:
        check_destination(Path(output))
    labelled = extract_labelled(data, chosen, how, skip_unreadable=skip_unreadable)
    classifier, parts = fit_classifier(labelled.clips, chosen, how.seed), labelled.extractor.parts
    header = Header(
        hoir_version=version("hoir"),
        recipe=chosen,
        classes=classifier.classes_.tolist(),
        classes_with_nobody=_classes_with_nobody(labelled.clips),
        clips=len(labelled.clips),
        networks={
            name: NetworkRecord(checksum=weights.checksum, revision=weights.revision)
            for name, weights in parts.weights.items()
        },
        stage_versions=parts.stage_versions,
    )
    recognizer = Recognizer(header, classifier, labelled.extractor)
    if output is not None:
        recognizer.save(output)
    return recognizer


def _classes_with_nobody(clips: list[Clip]) -> list[str]:
    """Classes whose clips often show nobody. A stray miss by the detector does not count."""
    total = Counter(clip.segment.label for clip in clips)
    empty = Counter(clip.segment.label for clip in clips if not clip.people)
    return sorted(label for label, count in empty.items() if count >= total[label] / 4)


def load(
    path: PathLike, *, settings: Settings | None = None, **options: Unpack[OptionKeywords]
) -> Recognizer:
    """Open a model file. `settings` may only say where the same pretrained networks lie now."""
    path, how = Path(path), Options(**options)
    header, arrays = read_model(path)
    recipe = make_recipe(header.recipe, settings)
    moved = header.recipe.networks.model_copy(
        update=recipe.networks.model_dump(include={"detector", "appearance"})
    )
    if recipe != header.recipe.model_copy(update={"networks": moved}):
        raise UsageError(
            "a model keeps its recipe; only networks.detector and networks.appearance can be set"
        )
    weights = {"body": body_weights(path, arrays[_BODY_NETWORK].tobytes())}
    parts = Parts(recipe, weights | _same_networks(path, header.networks, recipe), how)
    if parts.stage_versions != header.stage_versions:
        raise InputError(f"{path}: a newer hoir made this model; upgrade hoir to open it")
    classifier = make_classifier(recipe, how.seed).restore(arrays, header.classes, recipe.cues)
    return Recognizer(header, classifier, Extractor(parts, how))


def _same_networks(
    path: Path, records: Mapping[str, NetworkRecord], recipe: Recipe
) -> dict[str, Weights]:
    """The pretrained networks that a model was trained with. Others would change its answers."""
    weights = {}
    for name in sorted(records.keys() - {"body"}):
        source = getattr(recipe.networks, name)
        weights[name] = pretrained_weights(source, records[name].revision)
        if weights[name].checksum != records[name].checksum:
            raise InputError(
                f"{path}: it was trained with other {name} weights than those of {source}; "
                f"pass their folder with --set networks.{name}=FOLDER, or train again"
            )
    return weights
