"""A model as far as clips go: where it comes from, and what it says of a clip."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Self, Unpack, overload

import numpy as np

from hoir.cues.appearance import APPEARANCE_CUES
from hoir.cues.sequence import Cues
from hoir.datasets import Data, Segment
from hoir.datasets.cells import tidy
from hoir.datasets.kinect import is_archive, sequences_in
from hoir.datasets.segment import BACKGROUND
from hoir.datasets.subsets import Classes, check_labels, listed
from hoir.errors import InputError, UsageError
from hoir.extraction import Clip, Extractor, Unreadable
from hoir.extraction.labelled import LabelledClips, extract_labelled, refuse_or_warn
from hoir.extraction.windows import windows_of
from hoir.files import PathLike
from hoir.learn.pipeline import Pipeline
from hoir.networks.weights import body_weights
from hoir.options import OptionKeywords, Options
from hoir.recipe import Recipe, RecipeLike, Settings, make_recipe
from hoir.recipe.learners import make_pipeline
from hoir.recipe.parts import Parts, fetch_weights
from hoir.recognizer.fitting import classes_with_nobody, fit_classifier, objects_of
from hoir.recognizer.model_file import (
    Header,
    NetworkRecord,
    check_destination,
    read_model,
    same_networks,
    seal,
    write_model,
)
from hoir.recognizer.verdict import Judge, Verdict, verdicts

MAX_WORDED_LABELS = 1000

_BODY_NETWORK = "body_network"
_WORDS_WINDOW_S = 2.0


@dataclass(frozen=True)
class Prediction:
    """What a model says of one clip."""

    path: str
    label: str | None  # None for none of the classes
    best_guess: str
    confidence: float  # the probability of the best guess
    scores: dict[str, float]  # every class's probability
    people: int  # the most that were followed at once; 0 means that nobody is in view
    familiarity: float | None  # about 1 for a usual clip of the best guess; under 0.5 is refused


class Labeller:
    """Labels clips."""

    def __init__(self, header: Header, judge: Judge, extractor: Extractor) -> None:
        self.header, self.judge, self.extractor = header, judge, extractor

    @classmethod
    def train(
        cls,
        data: Data,
        output: PathLike | None = None,
        *,
        classes: Classes | None = None,
        objects: Mapping[str, str] | None = None,
        recipe: RecipeLike = "default",
        settings: Settings | None = None,
        skip_unreadable: bool = False,
        **options: Unpack[OptionKeywords],
    ) -> Self:
        """Fit a model on labelled clips or recordings, and save it if `output` is given.

        `objects` gives labels their objects, for those that the detector does not know.
        """
        chosen, how = make_recipe(recipe, settings), Options(**options)
        if output is not None:
            check_destination(Path(output))
        labelled = extract_labelled(
            data,
            chosen,
            how,
            classes=classes,
            skip_unreadable=skip_unreadable,
            check=lambda jobs: check_labels(objects or {}, {job.segment.label for job in jobs}),
        )
        model = cls.fit(labelled, labelled.clips, labelled.recipe, how)
        model.header.objects |= objects or {}
        if output is not None:
            model.save(output)
        return model

    @classmethod
    def fit(
        cls, labelled: LabelledClips, clips: Sequence[Clip], recipe: Recipe, options: Options
    ) -> Self:
        """From some of the clips that have been extracted."""
        pipeline = fit_classifier(clips, recipe, options)
        header = _header(labelled.extractor.parts, pipeline, labelled.window_s)
        header.clips = sum(clip.segment.label != BACKGROUND for clip in clips)
        header.recipe = recipe
        header.classes_with_nobody = classes_with_nobody(clips)
        header.objects = objects_of([clip.segment for clip in clips])
        return cls(header, pipeline, labelled.extractor)

    @classmethod
    def load(
        cls, path: PathLike, *, settings: Settings | None = None, **options: Unpack[OptionKeywords]
    ) -> Self:
        """Open a model file. `settings` may only say where the same pretrained networks lie now."""
        path, how = Path(path), Options(**options)
        header, arrays = read_model(path)
        recipe = make_recipe(header.recipe, settings)
        moved = header.recipe.networks.model_copy(
            update=recipe.networks.model_dump(include={"detector", "appearance"})
        )
        if recipe != header.recipe.model_copy(update={"networks": moved}):
            raise UsageError(
                "a model keeps its recipe; set only networks.detector and networks.appearance"
            )
        weights = same_networks(path, header.networks, recipe)
        if _BODY_NETWORK in arrays:
            weights["body"] = body_weights(path, arrays.pop(_BODY_NETWORK).tobytes())
        try:
            parts = Parts(recipe, weights, how)
            pipeline = make_pipeline(recipe, how).restore(arrays, header.classes)
        except KeyError as error:
            raise InputError(f"{path}: this model file lacks {error}") from error
        if parts.stage_versions != header.stage_versions:
            raise InputError(f"{path}: a newer hoir made this model; upgrade hoir to open it")
        return cls(header, pipeline, Extractor(parts, how))

    @classmethod
    def from_labels(
        cls, labels: Classes, *, settings: Settings | None = None, **options: Unpack[OptionKeywords]
    ) -> Self:
        """With no training: from labels in plain English, as a list or with commas between."""
        from hoir.learn.words import WordClassifier
        from hoir.networks.language import Language

        words = list(dict.fromkeys(filter(None, map(tidy, listed(labels)))))
        if not 0 < len(words) <= MAX_WORDED_LABELS:
            raise UsageError(f'give 1 to {MAX_WORDED_LABELS} labels, as in "drinking,reading"')
        recipe = make_recipe("default", {"cues": sorted(APPEARANCE_CUES), **(settings or {})})
        if unworded := set(recipe.cues) - APPEARANCE_CUES:
            raise UsageError(f"words cannot be matched with the cue {unworded.pop()}; leave it out")
        parts = Parts(recipe, fetch_weights(recipe), how := Options(**options))
        judge = WordClassifier(words, Language(parts.weights["appearance"]))
        return cls(_header(parts, judge, _WORDS_WINDOW_S), judge, Extractor(parts, how))

    @property
    def classes(self) -> list[str]:
        return [name for name in self.judge.classes_.tolist() if name != BACKGROUND]

    @property
    def recipe(self) -> Recipe:
        return self.header.recipe

    @property
    def clips(self) -> int:
        """How many clips, or labelled stretches, it was trained on."""
        return self.header.clips

    @property
    def window_s(self) -> float | None:
        """How long a stretch it usually judges at once. A model of format 1 does not say."""
        return self.header.window_s

    @property
    def cue_weights(self) -> dict[str, float]:
        """Each cue's share of the weight, as learnt from the training clips."""
        cues = self.recipe.cues
        if isinstance(self.judge, Pipeline):
            return self.judge.cue_weights(cues)
        return dict.fromkeys(cues, 1 / len(cues))

    def cue_shares(self, window: Cues, column: int) -> dict[str, float]:
        """Each cue's share in making a window familiar as one of the judge's classes.

        Where the cues are joined before they are judged, these are the model's `cue_weights`.
        """
        judge = self.judge
        if not isinstance(judge, Pipeline) or judge.joiner or not judge.familiarity_:
            return self.cue_weights
        evidence = judge.familiarity_.evidence(judge.prepare([window]))
        says = {cue: max(float(scores[0, column]), 1e-9) for cue, scores in evidence.items()}
        return {cue: round(say / sum(says.values()), 3) for cue, say in says.items()}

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
        segments = [segment for video in videos for segment in segments_in(video)]
        windows, unopened = None, list[Unreadable]()
        if window_s := self.window_s:
            segments, lengths_s, unopened = self.extractor.measure(segments)
            windows = [
                windows_of(*pair, window_s) for pair in zip(segments, lengths_s, strict=True)
            ]
        jobs, unreadable = self.extractor.plan(segments, windows, check=False)
        clips, failed = self.extractor.run(jobs)
        return list(map(_prediction, clips, self.verdicts(clips))), unopened + unreadable + failed

    def verdicts(self, clips: Sequence[Clip]) -> list[Verdict]:
        return verdicts(self.judge, clips, self.header.classes_with_nobody) if clips else []

    def identity(self) -> str:
        """Names all that fixes its answers."""
        arrays = self.judge.to_arrays() if isinstance(self.judge, Pipeline) else {}
        return seal(self.header.model_dump_json(exclude={"objects"}), arrays)

    def save(self, path: PathLike) -> None:
        """Write the model as one file, whole or not at all."""
        if not isinstance(self.judge, Pipeline):
            raise UsageError("labels in words have nothing to save; give them again next time")
        arrays = self.judge.to_arrays()
        if body := self.extractor.parts.weights.get("body"):
            arrays[_BODY_NETWORK] = np.frombuffer(body.content, np.uint8)
        write_model(Path(path), self.header, arrays)


def segments_in(video: PathLike | Segment) -> list[Segment]:
    """The clip, or each sequence of an archive of joints."""
    if isinstance(video, Segment):
        return [video]
    path = Path(video)
    return [Segment(source) for source in (sequences_in(path) if is_archive(path) else [path])]


def _prediction(clip: Clip, verdict: Verdict) -> Prediction:
    best, scores = verdict.best_guess, verdict.scores
    label = None if verdict.is_refused else best
    path = str(clip.segment.source)
    return Prediction(path, label, best, scores[best], scores, clip.people, verdict.familiarity)


def _header(parts: Parts, judge: Judge, window_s: float) -> Header:
    return Header(
        hoir_version=version("hoir"),
        recipe=parts.recipe,
        classes=judge.classes_.tolist(),
        classes_with_nobody=[],
        clips=0,
        networks={
            name: NetworkRecord(checksum=weights.checksum, revision=weights.revision)
            for name, weights in parts.weights.items()
        },
        stage_versions=parts.stage_versions,
        window_s=window_s,
    )
