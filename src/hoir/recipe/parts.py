"""Turning a recipe into working parts."""

from collections.abc import Mapping
from pathlib import Path

import joblib

from hoir.cues.appearance import Appearance, frame_body, frame_hands
from hoir.cues.points import Points
from hoir.cues.sequence import Cue, Window
from hoir.learn.fusion import FusionClassifier
from hoir.networks.architectures import APPEARANCE, BODY, DETECTOR
from hoir.networks.runtime import Network, Runtime
from hoir.networks.weights import PACKAGED_BODY, Weights, body_weights, pretrained_weights
from hoir.options import Options
from hoir.people import tracker
from hoir.people.actor import choose_actor
from hoir.people.body import BodyReader
from hoir.people.detector import Detector
from hoir.people.track import Track
from hoir.recipe.settings import Recipe
from hoir.video import Frame

_ARCHITECTURES = {"detector": DETECTOR, "body": BODY, "appearance": APPEARANCE}


def fetch_weights(recipe: Recipe) -> dict[str, Weights]:
    """The weights of each network that the recipe uses."""
    weights = {
        "body": body_weights(Path(recipe.networks.body or PACKAGED_BODY)),
        "detector": pretrained_weights(recipe.networks.detector),
    }
    if set(recipe.cues) != {"points"}:
        weights["appearance"] = pretrained_weights(recipe.networks.appearance)
    return weights


class Parts:
    """The stages that turn frames into cues. Networks load when they are first called."""

    def __init__(self, recipe: Recipe, weights: Mapping[str, Weights], options: Options) -> None:
        self.recipe, self.weights = recipe, weights
        self.runtime = Runtime(
            options.device, options.precision, options.workers or joblib.cpu_count()
        )
        self.networks = {n: Network(_ARCHITECTURES[n], weights[n], self.runtime) for n in weights}
        self.people = tracker.PeopleFinder(
            Detector(self.networks["detector"]),
            BodyReader(self.networks["body"]),
            recipe.people.key_interval_s,
            recipe.people.max_people,
        )
        self.cues: dict[str, Cue] = {name: self._cue(name) for name in recipe.cues}

    @property
    def people_identity(self) -> dict[str, object]:
        """All that fixes which frames and people a window holds."""
        return {
            "version": tracker.VERSION,
            **self.recipe.video.model_dump(),
            **self.recipe.people.model_dump(),
            **{name: self.weights[name].checksum for name in ("detector", "body")},
        }

    @property
    def stage_versions(self) -> dict[str, int]:
        cues = {name: int(cue.identity["version"]) for name, cue in self.cues.items()}
        return {"people": tracker.VERSION, **cues}

    def window(self, frames: list[Frame]) -> tuple[Window, list[Track]]:
        """The window of the person who acts in these frames, and everyone's tracks."""
        tracks = self.people.tracks(frames)
        return Window(frames, choose_actor(tracks)), tracks

    def _cue(self, name: str) -> Cue:
        if name == "points":
            return Points()
        frames = self.recipe.appearance
        count, framing = {
            "body": (frames.body_frames, frame_body),
            "hands": (frames.hands_frames, frame_hands),
            "scene": (frames.scene_frames, None),
        }[name]
        return Appearance(self.networks["appearance"], count, framing)


def make_classifier(recipe: Recipe, seed: int) -> FusionClassifier:
    return FusionClassifier(recipe.classifier.freedom, recipe.classifier.max_stored, seed)
