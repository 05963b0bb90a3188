"""The papers' stages from clean-up to body points, drawn as their figures do."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from hoir.cues.sequence import Window
from hoir.imaging.cleanup import Cleanup
from hoir.inspection.figures import EXAMPLES, examples, panels, show
from hoir.people.body_points import MIDPOINTS, PRUNING, skeleton_of
from hoir.people.regions import RegionFinder, person_and_object
from hoir.people.track import POINTS
from hoir.recipe.parts import Parts
from hoir.video import Frame, Picture
from hoir.video.frame import grey

_PERSON, _OBJECT, _BORDER = (0, 158, 115), (240, 228, 66), (255, 255, 0)


def stage_figures(
    parts: Parts, frames: list[Frame], window: Window
) -> Iterator[tuple[str, Figure]]:
    """`frames` are the window's, before their clean-up."""
    if parts.cleanup:
        yield "cleanup", _cleanup(parts.cleanup, frames[len(frames) // 2].picture)
    if isinstance(parts.people, RegionFinder):
        yield (
            "regions",
            _regions(parts.people, Window(frames, None).spread(min(EXAMPLES, len(frames)))),
        )
    if parts.recipe.people.points == "skeleton" and window.track:
        yield "skeleton", _skeleton(window)


def _cleanup(cleanup: Cleanup, picture: Picture) -> Figure:
    stretched = cleanup.stretch(picture)
    steps = {
        "Frame": picture,
        "Sigmoid stretch": stretched,
        "Gaussian filter": cleanup.smooth(stretched),
    }
    figure, axes = panels(2, 3)
    for above, below, (title, step) in zip(axes, axes[3:], steps.items(), strict=False):
        show(above, step, title)
        below.hist(grey(step).ravel(), 64, range=(0, 256))
        below.set(xlabel="Brightness", yticks=[], xlim=(0, 256))
    return figure


def _regions(finder: RegionFinder, frames: list[Frame]) -> Figure:
    figure, axes = panels(len(frames), 4)
    for row, frame in enumerate(frames):
        picture, superpixels, regions = finder.steps(frame)
        tinted, pair = picture // 2, np.full_like(picture, 255)
        for mask, colour in zip(person_and_object(regions), (_PERSON, _OBJECT), strict=False):
            tinted[mask] += np.array(colour, np.uint8) // 2
            pair[mask] = picture[mask]
        views = {
            f"{frame.time_s:.2f} s": picture,
            f"{superpixels.max() + 1} superpixels": _with_borders(picture, superpixels),
            "Merged: person green, object yellow": tinted,
            "Without the background": pair,
        }
        for panel, (title, view) in zip(axes[4 * row :], views.items(), strict=False):
            show(panel, view, title)
    return figure


def _with_borders(picture: Picture, labels: NDArray[np.int32]) -> Picture:
    """Enlarged, so that the lines are thin."""
    picture, labels = picture.repeat(2, 0).repeat(2, 1), labels.repeat(2, 0).repeat(2, 1)
    across, down = (np.diff(labels, axis=a, append=labels.take([-1], a)) != 0 for a in (1, 0))
    picture[across | down] = _BORDER
    return picture


def _skeleton(window: Window) -> Figure:
    poses = [(pose, pose.silhouette) for _, pose in examples(window) if pose.silhouette]
    figure, axes = panels(len(poses), 4, 3.2)
    is_midpoint = np.isin(POINTS, list(MIDPOINTS))
    for row, (pose, silhouette) in enumerate(poses):
        costs, roots, scales, points = axes[4 * row : 4 * row + 4]
        skeleton, region = skeleton_of(silhouette, pose.box)
        outside = skeleton.roots < 0
        title = f"{pose.time_s:.2f} s: distance from the outline"
        show(costs, np.ma.array(skeleton.costs, mask=outside), title, cmap="viridis")
        show(roots, np.ma.array(skeleton.roots, mask=outside), "Root on the outline", cmap="hsv")
        drawn = np.where(outside, 1, 0.8 * ~skeleton.pixels(PRUNING))
        show(scales, drawn, "Skeleton", vmin=0, vmax=1)
        show(points, drawn, "7 points (red) and 5 midpoints (blue)", region, vmin=0, vmax=1)
        points.scatter(
            pose.points[:, 0], pose.points[:, 1], c=np.where(is_midpoint, "tab:blue", "tab:red")
        )
        for name, (x, y, _) in zip(POINTS, pose.points, strict=True):
            if name not in MIDPOINTS and not np.isnan(x):
                side = "left" if name.startswith("left") else "right"
                points.annotate(f"  {name.replace('_', ' ')}  ", (x, y), ha=side, fontsize=7)
    return figure
