"""Settling the settings that depend on what the clips hold."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from hoir.datasets import Segment
from hoir.datasets.joints import is_joints_only, joints_have_depth
from hoir.errors import InputWarning, UsageError
from hoir.recipe import Recipe, make_recipe
from hoir.recipe.settings import GESTURE_CUES, JOINT_CUES
from hoir.video.depth import depth_file


def suited(recipe: Recipe, segments: Sequence[Segment]) -> Recipe:
    """The recipe as these clips allow it. A model keeps that, so all its clips are read alike."""
    sources = [segment.source for segment in segments]
    settings: dict[str, object] = {}
    if all(map(is_joints_only, sources)):
        cues: list[str] = [cue for cue in recipe.cues if cue in JOINT_CUES]
        if not cues:
            raise UsageError(
                f"{sources[0]} holds joints without video, and the cues {', '.join(recipe.cues)} "
                "need pictures; set cues to points or posture"
            )
        has_depth = recipe.joints.depth != "never" and all(map(joints_have_depth, sources))
        if has_depth and recipe.cues == Recipe().cues:
            cues = sorted(GESTURE_CUES)
            if recipe.video == Recipe().video:
                settings = {"video.frames": 600, "video.rate_hz": 15}
        if tuple(cues) != recipe.cues:
            message = f"the clips are joints without video, so the only cues are: {', '.join(cues)}"
            warnings.warn(message, InputWarning, stacklevel=1)
        settings |= {"cues": cues, "people.silhouettes": "none", "people.points": "recorded"}
        settings |= {"video.depth": "never", "cleanup": "default"}
    elif recipe.video.depth == "if-present":
        settings["video.depth"] = _depth_use(sources, depth_file)
    recipe = make_recipe(recipe, settings)
    if recipe.people.points == "recorded" and recipe.joints.depth == "if-present":
        has_use = {"posture", "lop", *GESTURE_CUES} & set(recipe.cues)
        use = _depth_use(sources, joints_have_depth) if has_use else "never"
        recipe = make_recipe(recipe, {"joints.depth": use})
    return recipe


def _depth_use(sources: list[Path], has_depth: Callable[[Path], object]) -> str:
    without = [source for source in sources if not has_depth(source)]
    if 0 < len(without) < len(sources):
        message = f"{without[0]} has no depth, so no clip's depth is used"
        warnings.warn(message, InputWarning, stacklevel=1)
    return "never" if without else "always"
