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
from hoir.datasets.kinect import is_archive, sequences_in
from hoir.datasets.subsets import Classes
from hoir.errors import InputError, UsageError
from hoir.extraction import Clip, Extractor, Unreadable
from hoir.extraction.labelled import extract_labelled, refuse_or_warn
from hoir.files import PathLike
from hoir.learn.pipeline import Pipeline
from hoir.networks.weights import Weights, body_weights, pretrained_weights
from hoir.options import OptionKeywords, Options
from hoir.recipe import Recipe, RecipeLike, Settings, make_recipe
from hoir.recipe.learners import make_pipeline
from hoir.recipe.parts import Parts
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

    def __init__(self, header: Header, classifier: Pipeline, extractor: Extractor) -> None:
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
        return self._classifier.cue_weights(self.recipe.cues)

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
            segment = videos if isinstance(videos, Segment) else Segment(Path(videos))
            predictions, unreadable = self.predict_readable([segment])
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
        segments = [segment for video in videos for segment in _segments(video)]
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
        arrays = self._classifier.to_arrays()
        if body := self._extractor.parts.weights.get("body"):
            arrays[_BODY_NETWORK] = np.frombuffer(body.content, np.uint8)
        write_model(Path(path), self._header, arrays)

    def _prediction(self, clip: Clip, probabilities: list[float]) -> Prediction:
        scores = dict(zip(self.classes, probabilities, strict=True))
        best = max(scores, key=scores.__getitem__)
        # An empty view fits only a class that was taught with one.
        label = best if clip.people or best in self._header.classes_with_nobody else None
        return Prediction(str(clip.segment.source), label, best, scores[best], scores, clip.people)


def _segments(video: PathLike | Segment) -> list[Segment]:
    if isinstance(video, Segment):
        return [video]
    path = Path(video)
    return [Segment(source) for source in (sequences_in(path) if is_archive(path) else [path])]


def train(
    data: Data,
    output: PathLike | None = None,
    *,
    classes: Classes | None = None,
    recipe: RecipeLike = "default",
    settings: Settings | None = None,
    skip_unreadable: bool = False,
    **options: Unpack[OptionKeywords],
) -> Recognizer:
    """Fit a model on labelled clips, and save it if `output` is given."""
    chosen, how = make_recipe(recipe, settings), Options(**options)
    if output is not None:
        check_destination(Path(output))
    labelled = extract_labelled(data, chosen, how, classes=classes, skip_unreadable=skip_unreadable)
    classifier, parts = (
        fit_classifier(labelled.clips, labelled.recipe, how),
        labelled.extractor.parts,
    )
    header = Header(
        hoir_version=version("hoir"),
        recipe=labelled.recipe,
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
    weights = _same_networks(path, header.networks, recipe)
    if _BODY_NETWORK in arrays:
        weights["body"] = body_weights(path, arrays.pop(_BODY_NETWORK).tobytes())
    parts = Parts(recipe, weights, how)
    if parts.stage_versions != header.stage_versions:
        raise InputError(f"{path}: a newer hoir made this model; upgrade hoir to open it")
    classifier = make_pipeline(recipe, how).restore(arrays, header.classes)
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
