"""Turning a recipe into the parts that go from frames to cues.

The papers' stages are imported only when a recipe has them, as Numba is slow to load.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import joblib

from hoir.cues.appearance import APPEARANCE_CUES, Appearance, frame_body, frame_hands
from hoir.cues.points import Points
from hoir.cues.posture import Posture
from hoir.cues.sequence import Cue, Each, Window
from hoir.cues.speeds import Speeds
from hoir.imaging.cleanup import Cleanup
from hoir.networks.architectures import APPEARANCE, BODY, DETECTOR
from hoir.networks.runtime import Network, Runtime
from hoir.networks.weights import PACKAGED_BODY, Weights, body_weights, pretrained_weights
from hoir.options import Options
from hoir.people import tracker
from hoir.people.actor import actor_at, choose_actor
from hoir.people.body import BodyReader
from hoir.people.detector import Detector
from hoir.people.track import Pose, Track
from hoir.recipe.settings import GESTURE_CUES, SCENE_CUES, Recipe
from hoir.stopwatch import stage
from hoir.video import Frame

if TYPE_CHECKING:
    from hoir.people.regions import RegionFinder

_ARCHITECTURES = {"detector": DETECTOR, "body": BODY, "appearance": APPEARANCE}
# Each rises whenever that stage's output changes.
_VERSIONS = {"cleanup": 1, "regions": 1, "skeleton": 1, "recorded": 1}


def fetch_weights(recipe: Recipe) -> dict[str, Weights]:
    """The weights of each network that the recipe uses."""
    weights, people = {}, recipe.people
    if "network" in (people.silhouettes, people.points):
        weights["body"] = body_weights(Path(recipe.networks.body or PACKAGED_BODY))
    if people.silhouettes == "network":
        weights["detector"] = pretrained_weights(recipe.networks.detector)
    if APPEARANCE_CUES & set(recipe.cues):
        weights["appearance"] = pretrained_weights(recipe.networks.appearance)
    return weights


class Parts:
    """The stages that turn frames into cues. Networks load when they are first called."""

    def __init__(self, recipe: Recipe, weights: Mapping[str, Weights], options: Options) -> None:
        self.recipe, self.weights = recipe, weights
        self.runtime = Runtime(
            options.device, options.precision, options.workers or joblib.cpu_count()
        )
        self.networks = self._networks(weights)
        self.cleanup = Cleanup(recipe.cleanup.gain, recipe.cleanup.sigma_px)
        self.people = self._finder()
        self.cues: dict[str, Cue] = {name: self._cue(name) for name in recipe.cues}

    def identity(self, cue: str | None) -> list[object]:
        """All that fixes a cue's values in a given clip or, with none, the people in it."""
        recipe = self.recipe
        identity: list[object] = [recipe.video.model_dump()]
        uses_network = cue in APPEARANCE_CUES
        if cue:
            identity += [self.cues[cue].identity, recipe.cleanup.model_dump(), _VERSIONS["cleanup"]]
        if cue not in SCENE_CUES:
            sums = [self.weights[n].checksum for n in ("detector", "body") if n in self.weights]
            identity += [recipe.people.model_dump(), self._people_versions, sums]
            uses_network |= bool(sums)
            if recipe.people.silhouettes == "regions":
                identity += [recipe.regions.model_dump(), recipe.cleanup.model_dump()]
            if recipe.people.points == "recorded":
                identity.append(recipe.joints.depth)
        return [*identity, self.runtime.arithmetic if uses_network else None]

    @property
    def stage_versions(self) -> dict[str, int]:
        cues = {name: int(cue.identity["version"]) for name, cue in self.cues.items()}
        return self._people_versions | cues

    def window(
        self,
        frames: list[Frame],
        recorded: Track | None = None,
        each: Each = map,
        place: tuple[float, float] | None = None,
    ) -> tuple[Window, list[Track]]:
        """The window of the person who acts in these frames, and everyone's tracks.

        `recorded` holds their joints, where the recipe takes them from a file. `place` says where
        they are, in shares of the middle frame.
        """
        tracks = []
        if isinstance(self.people, tracker.PeopleFinder):
            with stage("tracking"):
                tracks = self.people.tracks(frames)
        elif self.people and (poses := [p for p in each(self.people.pose, frames) if p]):
            tracks = [Track(1, poses)]
        actor = choose_actor(tracks)
        if place and actor:
            middle = frames[len(frames) // 2]
            actor = actor_at(
                tracks, place[0] * middle.width, place[1] * middle.height, middle.time_s
            )
        if recorded:
            found = {pose.time_s: pose for pose in actor.poses} if actor else {}
            poses = [pose.outlined_as(found.get(pose.time_s)) for pose in recorded.poses]
            actor = Track(recorded.number, poses) if poses else None
            tracks = [actor] if actor else []
        elif actor:
            actor = Track(actor.number, list(each(self.with_points, actor.poses)))
        return Window(self.cleaned(frames), actor, each), tracks

    def stream(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, dict[int, Pose]]]:
        """Each frame with its people by number, in constant memory."""
        steps = self.people.stream(frames) if self.people else ((frame, {}) for frame in frames)
        for frame, people in steps:
            yield frame, {number: self.with_points(pose) for number, pose in people.items()}

    def network_finder(self) -> tracker.PeopleFinder:
        """The detector and the body network, fetched now if the recipe does without them."""
        networks, people = self.networks, self.recipe.people
        if "detector" not in networks:
            plain = Recipe(networks=self.recipe.networks, cues=("points",))
            networks = self._networks(fetch_weights(plain)) | networks
        detector, body = Detector(networks["detector"]), BodyReader(networks["body"])
        return tracker.PeopleFinder(detector, body, people.key_interval_s, people.max_people)

    def cleaned(self, frames: list[Frame]) -> list[Frame]:
        """The frames as the cues see them. The detector and the body network learnt on raw ones."""
        return [frame.through(self.cleanup) for frame in frames] if self.cleanup else frames

    def _networks(self, weights: Mapping[str, Weights]) -> dict[str, Network]:
        return {n: Network(_ARCHITECTURES[n], weights[n], self.runtime) for n in weights}

    @property
    def _people_versions(self) -> dict[str, int]:
        people = self.recipe.people
        used = {people.silhouettes, people.points, "cleanup" if self.cleanup else None}
        return {"people": tracker.VERSION} | {n: v for n, v in _VERSIONS.items() if n in used}

    def with_points(self, pose: Pose) -> Pose:
        """With its body points found the recipe's way."""
        people = self.recipe.people
        if people.points == "skeleton":
            from hoir.people.body_points import with_skeleton_points

            return with_skeleton_points(pose)
        if people.points == "network" and people.silhouettes == "regions" and pose.frame:
            (read,) = BodyReader(self.networks["body"])(pose.frame, [pose.box])
            return replace(pose, joints=read.joints)
        return pose

    def _finder(self) -> "tracker.PeopleFinder | RegionFinder | None":
        people, regions = self.recipe.people, self.recipe.regions
        if people.silhouettes == "none":
            return None
        if people.silhouettes == "network":
            return self.network_finder()
        from hoir.imaging.felzenszwalb import felzenszwalb
        from hoir.imaging.quickshift import quickshift
        from hoir.people.regions import RegionFinder

        superpixels = (
            partial(quickshift, kernel_px=regions.kernel_px, max_distance=regions.max_distance)
            if regions.method == "quickshift"
            else partial(
                felzenszwalb, scale=regions.scale, sigma_px=0, min_pixels=regions.min_pixels
            )
        )
        return RegionFinder(self.cleanup, superpixels, regions.side_px, regions.size_bias)

    def _cue(self, name: str) -> Cue:
        recipe = self.recipe
        if name in APPEARANCE_CUES:
            count, framing = {
                "body": (recipe.appearance.body_frames, frame_body),
                "hands": (recipe.appearance.hands_frames, frame_hands),
                "scene": (recipe.appearance.scene_frames, None),
            }[name]
            return Appearance(self.networks["appearance"], count, framing)
        of_joints: dict[str, Cue] = {"points": Points(), "speeds": Speeds(), "posture": Posture()}
        if name in of_joints:
            return of_joints[name]
        if name in GESTURE_CUES:
            from hoir.cues.gestures import GESTURES

            return GESTURES[name]
        from hoir.cues import dense_sift, gist, liop, lop, trajectories

        cues: dict[str, Cue] = {
            "trajectories": trajectories.Trajectories(**recipe.trajectories.model_dump()),
            "liop": liop.Liop(),
            "lop": lop.Lop(),
            "spm": dense_sift.DenseSift(),
            "gist": gist.Gist(recipe.gist.grid),
        }
        return cues[name]
