"""What the person, their hands and the scene look like, as X-CLIP describes them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hoir.cues.sequence import Cue, Cues, Timed, Window
from hoir.networks.architectures import APPEARANCE_PX
from hoir.networks.runtime import Network
from hoir.people.box import Box, bounds, crop
from hoir.people.track import Track
from hoir.stopwatch import stage
from hoir.video import Frame

Framing = Callable[[Track, list[Frame]], list[Box]]

APPEARANCE_CUES = {"body", "hands", "scene"}

_LEAST_VIEW_PX = 96  # to enlarge a distant person further would show only blur
_GRID_STEPS = 12  # about so many across a view


def frame_body(track: Track, frames: list[Frame]) -> list[Box]:
    """One fixed box around all that the person does, so that their movement shows in it."""
    whole = Box.enclosing(pose.box for pose in track.poses)
    width, height = max(whole.width, 0.6 * whole.height), max(whole.height, 0.6 * whole.width)
    return [Box.around(*whole.centre, 1.1 * width, 1.1 * height)] * len(frames)


def frame_hands(track: Track, frames: list[Frame]) -> list[Box]:
    """A square on the head, trunk and hands, where objects are used. It moves only if it must."""
    boxes = {pose: pose.upper_body for pose in track.poses}
    sides = np.array([box.side for box in boxes.values()])
    side = max(1.5 * float(sides.mean() + 0.8 * sides.std()), 0.45 * track.size_px)
    centres = np.array([boxes[track.nearest(frame.time_s)].centre for frame in frames])
    centres += np.clip(
        np.mean([box.centre for box in boxes.values()], 0) - centres,
        -0.15 * side,
        0.15 * side,
    )
    return [Box.around(x, y, side, side) for x, y in centres]


def _steadied(box: Box, whole: Box) -> Box:
    """The box inside the frame, with its edges on a coarse grid.

    Half a pixel's shift changes X-CLIP's output a third as much as ten pixels do. On the grid,
    tracks that differ only by rounding, as at another precision, mostly give the very same view.
    """
    box = box.at_least(_LEAST_VIEW_PX).moved_into(whole)
    step = 2 ** round(math.log2(min(box.width, box.height) / _GRID_STEPS))
    return Box(*(step * round(edge / step) for edge in box)).within(whole)


@dataclass(frozen=True)
class Appearance:
    """X-CLIP's class token for a few evenly spaced frames, which it sees together.

    With no framing, or with nobody in view, it looks at the whole frame.
    """

    network: Network
    frames: int
    framing: Framing | None

    @property
    def identity(self) -> dict[str, int | str]:
        return {"version": 1, "frames": self.frames, "network": self.network.weights.checksum}

    def __call__(self, window: Window) -> Timed:
        return describe({"appearance": self}, window)["appearance"]

    def views(self, window: Window) -> NDArray[np.uint8]:
        """The pictures that the network sees."""
        frames = window.spread(self.frames)
        whole = bounds(frames[0].picture)
        boxes = [window.view or whole] * len(frames)
        if self.framing and window.track:
            boxes = [_steadied(box, whole) for box in self.framing(window.track, frames)]
        pairs = zip(frames, boxes, strict=True)
        return np.stack([crop(frame.picture, box, APPEARANCE_PX) for frame, box in pairs])


def describe(cues: Mapping[str, Cue], window: Window) -> Cues:
    """Any cues of one window. Those of appearance share a pass, which is quicker than one each."""
    described, views, network = Cues(), {}, None
    for name, cue in cues.items():
        with stage(name):
            if isinstance(cue, Appearance):
                views[name], network = cue.views(window), cue.network
            else:
                described[name] = cue(window)
    if network:
        is_first = np.concatenate([np.arange(len(own)) == 0 for own in views.values()])
        (tokens,) = network(np.concatenate(list(views.values())), is_first.astype(np.uint8))
        for name, own in zip(views, np.split(tokens, np.flatnonzero(is_first)[1:]), strict=True):
            described[name] = Timed(np.array([f.time_s for f in window.spread(len(own))]), own)
    return {name: described[name] for name in cues}
