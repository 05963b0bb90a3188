"""Poses in little space, to draw later."""

import base64
from dataclasses import dataclass

import numpy as np
from pydantic import TypeAdapter

from hoir.people.box import Box
from hoir.people.track import Detection, Pose, Silhouette


@dataclass(frozen=True)
class Sketch:
    """A pose without its frame, as JSON can hold it."""

    box: Box
    joints: list[list[float]]
    region: Box | None
    columns: int
    mask: str  # the silhouette's grid over the region, a bit a cell, in base 64
    object: tuple[str, Box] | None

    @classmethod
    def of(cls, pose: Pose) -> "Sketch":
        outline, held = pose.silhouette, pose.object
        cells = outline.scores > 0 if outline else np.zeros((0, 0), bool)
        return cls(
            pose.box,
            pose.joints.astype(float).round(2).tolist(),
            outline.region if outline else None,
            cells.shape[1],
            base64.b64encode(np.packbits(cells, 1).tobytes()).decode(),
            (held.name, held.box) if held else None,
        )

    def pose(self, time_s: float) -> Pose:
        outline = None
        if self.region:
            rows = np.frombuffer(base64.b64decode(self.mask), np.uint8)
            cells = np.unpackbits(rows.reshape(-1, -(-self.columns // 8)), 1, self.columns)
            outline = Silhouette.of(cells > 0, self.region)
        held = Detection(*self.object, 1.0) if self.object else None
        return Pose(time_s, self.box, np.array(self.joints, np.float32), None, outline, held)


@dataclass(frozen=True)
class Drawing:
    """Everyone in view at one time."""

    time_s: float
    people: dict[int, Sketch]

    def line(self) -> bytes:
        return _DRAWING.dump_json(self) + b"\n"

    @staticmethod
    def of_line(line: bytes) -> "Drawing":
        return _DRAWING.validate_json(line)


_DRAWING = TypeAdapter(Drawing)
