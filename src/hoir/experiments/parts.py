"""The body-part detection rate: how often a found point lies near the true one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hoir.datasets import Segment
from hoir.datasets.coco import Photo, TruePerson, read_coco
from hoir.datasets.joints import is_joints_only, joints_file, read_joints
from hoir.errors import InputError, UsageError
from hoir.extraction import Extractor
from hoir.extraction.labelled import refuse_or_warn
from hoir.extraction.source import Source, display_scale
from hoir.extraction.suiting import suited
from hoir.options import Options
from hoir.people.box import Box
from hoir.people.track import POINTS, Pose, Silhouette, points_of
from hoir.recipe import Recipe
from hoir.recipe.parts import Parts, fetch_weights
from hoir.video import Frame
from hoir.video.frame import fit
from hoir.video.images import read_image

NEAR_PX = 15  # the papers' rule
NEAR_SHARE = 0.1  # of the person's longer side
MEAN = "mean"


@dataclass(frozen=True)
class PartRates:
    """Shares of the true points, by part and as their `mean`. A missing point counts as wrong."""

    poses: int  # how many true ones were compared
    found: dict[str, float]  # given at all, right or wrong
    within_15_px: dict[str, float]
    within_tenth: dict[str, float]
    per_class: dict[str, dict[str, float]]  # within 15 pixels
    mask_iou: float | None  # where the true silhouettes are known and others were found


class _Comparison(NamedTuple):
    errors_px: NDArray[np.float64]  # for each point; infinite if not found, NaN if not known
    size_px: float
    label: str | None = None
    mask_iou: float | None = None


def why_no_rates(segments: Sequence[Segment], recipe: Recipe) -> str | None:
    if not any(map(_has_truth, segments)):
        return "no video has true joints beside it"
    return (
        "the recipe takes the true joints as its own"
        if recipe.people.points == "recorded"
        else None
    )


def rates_on_clips(
    segments: Sequence[Segment], recipe: Recipe, options: Options, skip_unreadable: bool
) -> PartRates:
    """On the sampled frames of the clips that have true joints beside them."""
    segments = list(filter(_has_truth, segments))
    recipe = suited(_people_only(recipe), segments)
    extractor = Extractor(parts := Parts(recipe, fetch_weights(recipe), options), options)

    def compare(segment: Segment) -> list[_Comparison]:
        frames, joints = Source(segment, recipe).frames(), read_joints(segment.source)
        found = {pose.time_s: pose for _, pose in parts.window(frames)[0].shown()}
        scale = display_scale(segment, frames[0])
        return [
            _Comparison(
                _errors(found.get(frame.time_s), scale, true.places), true.box.side, segment.label
            )
            for frame in frames
            if (true := joints.pose_at(frame))
        ]

    compared, unreadable = extractor.each(compare, segments, "Finding body points")
    refuse_or_warn(unreadable, skip_unreadable)
    if not (comparisons := [comparison for clip in compared for comparison in clip]):
        raise InputError(f"{segments[0].source}: none of the true joints are at a frame's time")
    return _rates(comparisons)


def rates_on_photos(file: Path, recipe: Recipe, options: Options) -> PartRates:
    """On COCO's photos or, if the file has only outlines, of the skeleton on those."""
    if recipe.people.points == "recorded":
        raise UsageError("recorded points cannot be measured; set people.points to another")
    photos, recipe = read_coco(file), _people_only(recipe)
    if all(photo.file for photo in photos):
        parts = Parts(recipe, fetch_weights(recipe), options)
        return _rates(
            [_on_photo(p, parts) for p in options.progress(photos, "Photos", len(photos))]
        )
    if recipe.people.points != "skeleton":
        raise UsageError(f"{file} has outlines and no photos, so set people.points to skeleton")
    return _rates([_on_outline(person, photo) for photo in photos for person in photo.people])


def _has_truth(segment: Segment) -> bool:
    return bool(joints_file(segment.source)) and not is_joints_only(segment.source)


def _people_only(recipe: Recipe) -> Recipe:
    return recipe.model_copy(update={"cues": ("posture",)})


def _on_photo(photo: Photo, parts: Parts) -> _Comparison:
    """Against the true person whom the found one overlaps most, or else the largest."""
    size = fit(photo.width, photo.height, parts.recipe.video.max_side_px)
    track = parts.window([Frame.of(read_image(Path(str(photo.file)), size))])[0].track
    pose, scale = track.poses[0] if track else None, size[0] / photo.width
    mask = np.zeros((photo.height, photo.width), bool)
    if pose and pose.silhouette:
        mask = pose.silhouette.mask(photo.width, photo.height, 1 / scale)

    def overlap(person: TruePerson) -> float:
        true = person.mask(photo.width, photo.height)
        return float((mask & true).sum() / max((mask | true).sum(), 1))

    person = max(photo.people, key=lambda person: (overlap(person), person.box.area))
    return _Comparison(_errors(pose, scale, person.joints), person.box.side, None, overlap(person))


def _on_outline(person: TruePerson, photo: Photo) -> _Comparison:
    from hoir.people.body_points import with_skeleton_points  # Numba is slow to import

    whole = Box(0, 0, photo.width, photo.height)
    silhouette = Silhouette.of(person.mask(photo.width, photo.height), whole)
    pose = with_skeleton_points(Pose.outlined(0, person.box, silhouette))
    return _Comparison(_errors(pose, 1, person.joints), person.box.side)


def _errors(pose: Pose | None, scale: float, joints: NDArray[np.float32]) -> NDArray[np.float64]:
    true = points_of(joints)
    found = pose.points[:, :2] / scale if pose else np.full_like(true, np.nan)
    gaps = np.nan_to_num(np.linalg.norm(found - true, axis=1), nan=np.inf)
    return np.where(np.isnan(true[:, 0]), np.nan, gaps.astype(float))


def _rates(comparisons: list[_Comparison]) -> PartRates:
    errors = np.array([c.errors_px for c in comparisons])
    sizes = np.array([[c.size_px] for c in comparisons])
    labels = [c.label for c in comparisons]

    def shares(hits: NDArray[np.bool_], label: str | None = None) -> dict[str, float]:
        known = ~np.isnan(errors) & [[label in (None, own)] for own in labels]
        columns = zip(POINTS, hits.T, known.T, strict=True)
        by_part = {part: float(hit[rows].mean()) for part, hit, rows in columns if rows.any()}
        return by_part | {MEAN: float(np.mean(list(by_part.values()) or 0))}

    overlaps = [c.mask_iou for c in comparisons if c.mask_iou is not None]
    classes = sorted({label for label in labels if label is not None})
    return PartRates(
        poses=len(comparisons),
        found=shares(errors < np.inf),
        within_15_px=shares(errors <= NEAR_PX),
        within_tenth=shares(errors <= NEAR_SHARE * sizes),
        per_class={label: shares(errors <= NEAR_PX, label) for label in classes},
        mask_iou=float(np.mean(overlaps)) if overlaps else None,
    )
