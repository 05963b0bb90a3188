"""The papers' six descriptors, drawn as their figures do."""

from collections.abc import Iterator, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from hoir.cues import gist, liop, lop
from hoir.cues.dense_sift import DenseSift
from hoir.cues.posture import ANGLES, Posture, posture_of
from hoir.cues.sequence import Cue, Window
from hoir.cues.trajectories import Trajectories
from hoir.inspection.figures import EXAMPLES, examples, panels, show
from hoir.learn.spm import SpatialPyramid
from hoir.people.box import bounds, crop
from hoir.people.track import POINTS, Pose, Track
from hoir.video import Frame

_CLOSE_UP_PX = 256


def cue_figures(cues: Mapping[str, Cue], window: Window) -> Iterator[tuple[str, Figure]]:
    """With nobody in view, only the scene has any."""
    for name, cue in cues.items():
        match cue:
            case DenseSift():
                yield name, _spm(cue, window)
            case gist.Gist():
                yield name, _gist(cue, window)
            case Trajectories() if window.track:
                yield name, _trajectories(cue, window)
            case liop.Liop() if window.track:
                yield name, _liop(cue, window)
            case Posture() if window.track:
                yield name, _posture(window, window.track)
            case lop.Lop() if window.track:
                yield name, _lop(cue, window)


def _trajectories(cue: Trajectories, window: Window) -> Figure:
    views, paths = cue.paths(window)
    starts = [window.times_s.searchsorted(frame.time_s) for frame, _ in examples(window)]
    figure, axes = panels(1, len(starts), 3.6)
    for panel, start in zip(axes, starts, strict=True):
        show(panel, views[start], f"The next 15 steps from {window.times_s[start]:.2f} s")
        panel.add_collection(LineCollection(list(paths[start]), colors="lime", linewidths=1))
        panel.scatter(paths[start, :, 0, 0], paths[start, :, 0, 1], s=3, c="red", zorder=1)
    return figure


def _liop(cue: liop.Liop, window: Window) -> Figure:
    shown = examples(window)
    figure, axes = panels(2, len(shown))
    for above, below, (frame, pose) in zip(axes, axes[len(shown) :], shown, strict=False):
        show(above, patch := cue.patch(frame, pose), f"The patch at {frame.time_s:.2f} s")
        below.imshow(liop.liop(patch).reshape(liop.BINS, -1), aspect="auto", origin="lower")
        below.set(xlabel="Order of the 4 neighbours", ylabel="Brightness bin")
    return figure


def _close_up(axes: Axes, frame: Frame, pose: Pose, title: str) -> None:
    region = pose.box.square(1.2)
    show(axes, crop(frame.picture, region, _CLOSE_UP_PX), title, region)
    axes.scatter(pose.points[:, 0], pose.points[:, 1], s=14, c="red", zorder=3)


def _posture(window: Window, track: Track) -> Figure:
    shown, posture = window.shown(), posture_of(track)
    frame, pose = shown[len(shown) // 2]
    at = dict(zip(POINTS, pose.points[:, :2], strict=True))
    figure, (distances, angles, by_distance, by_angle) = panels(2, 2, 4.4, 5)
    _close_up(distances, frame, pose, "Distances to the head")
    distances.add_collection(LineCollection([[at["head"], p] for p in at.values()], colors="lime"))
    _close_up(angles, frame, pose, "Angles, in degrees")
    degrees = np.degrees(posture[:, len(POINTS) :])
    for (vertex, ends), angle in zip(ANGLES.items(), degrees[len(shown) // 2], strict=True):
        if not np.isnan(angle):
            arms = [[at[vertex], at[end]] for end in ends if end in at]
            angles.add_collection(LineCollection(arms, colors="lime"))
            side = "right" if vertex.startswith("right") else "left"
            angles.annotate(f" {angle:.0f} ", at[vertex], ha=side, color="yellow", weight="bold")
    for panel, names, values in (
        (by_distance, POINTS, posture[:, : len(POINTS)]),
        (by_angle, list(ANGLES), degrees),
    ):
        figure.colorbar(panel.imshow(values.T, aspect="auto", interpolation="none"))
        panel.set_yticks(range(len(names)), [name.replace("_", " ") for name in names], fontsize=8)
        panel.set_xlabel("Frame (white: missing)")
    return figure


def _lop(cue: lop.Lop, window: Window) -> Figure:
    frame, pose = (shown := window.shown())[len(shown) // 2]
    values = cue(Window([frame], Track(1, [pose]))).values.astype(float)
    figure, (person, *axes) = panels(4, 4, 1.6)
    _close_up(person, frame, pose, f"{frame.time_s:.2f} s")
    layers = "the outline inward" if frame.depth_mm is None else "near to far"
    figure.suptitle(f"Occupancy around each point, in 4 layers from {layers}", fontsize=11)
    patterns = values.reshape(len(POINTS), lop.CELLS, lop.CELLS, lop.LAYERS)
    for panel, name, pattern in zip(axes, POINTS, patterns, strict=False):
        title = name.replace("_", " ") + (": missing" if np.isnan(pattern).all() else "")
        show(
            panel,
            np.hstack(list(np.moveaxis(pattern, 2, 0))),
            title,
            cmap="viridis",
            vmin=0.5,
            vmax=1,
        )
        panel.vlines(lop.CELLS * np.arange(1, lop.LAYERS) - 0.5, -0.5, lop.CELLS - 0.5, "white")
    for panel in axes[len(POINTS) :]:
        panel.set_axis_off()
    return figure


def _spm(cue: DenseSift, window: Window) -> Figure:
    """A model learns its words from all of its clips; here they come from this one."""
    descriptors = cue(Window(frames := window.spread(2 * EXAMPLES + 1), None)).values
    encoder, middle = SpatialPyramid().fit(descriptors), descriptors[EXAMPLES, None]
    picture, words = frames[EXAMPLES].picture, encoder.word_grids(middle)[0]
    counts = np.split(encoder.pyramids(middle)[0], len(encoder.vocabulary_) * np.array([1, 5]))
    figure, axes = panels(2, 3)
    whole = bounds(picture)
    for above, below, parts, level in zip(axes, axes[3:], (1, 2, 4), counts, strict=False):
        show(above, picture, f"This clip's words, in {parts**2} region{'s' * (parts > 1)}", whole)
        centres = (np.indices(words.shape) + 0.5) / len(words)
        above.scatter(whole.width * centres[1], whole.height * centres[0], 14, words, cmap="hsv")
        above.vlines(np.linspace(0, whole.width, parts + 1), 0, whole.height, "white")
        above.hlines(np.linspace(0, whole.height, parts + 1), 0, whole.width, "white")
        below.vlines(np.arange(len(level)), 0, level**2, linewidth=0.8)
        below.set(xlabel="Word, region by region", yticks=[])
    return figure


def _gist(cue: gist.Gist, window: Window) -> Figure:
    frames = window.spread(min(EXAMPLES, len(window.frames)))
    figure, axes = panels(2, len(frames))
    for above, below, frame in zip(axes, axes[len(frames) :], frames, strict=False):
        show(above, frame.picture, f"{frame.time_s:.2f} s")
        values = gist.gist(frame.picture, cue.grid).reshape(gist.SCALES, -1, cue.grid, cue.grid)
        cells = np.pad(values.transpose(3, 0, 2, 1), [(0, 0), (0, 1)] * 2, constant_values=np.nan)
        tiles = cells.reshape(cue.grid * (gist.SCALES + 1), -1)[:-1, :-1]
        show(below, tiles, "In each cell: scale by direction", cmap="viridis", aspect="auto")
    return figure
