"""The pictures and the table that `inspect` writes."""

import csv
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np

from hoir.cues.appearance import APPEARANCE_CUES, Appearance
from hoir.cues.sequence import Window
from hoir.draw.overlay import draw_people
from hoir.draw.sheet import contact_sheet, encode
from hoir.errors import InputError
from hoir.files import check_writable
from hoir.people.track import POINTS, Pose
from hoir.recipe.parts import Parts
from hoir.video import Frame, Picture

_TABLE = "people.csv"
_COLUMNS = [
    *("frame", "time_s", "person", "left", "top", "right", "bottom", "object"),
    *(f"{point}_{value}" for point in POINTS for value in ("x", "y", "confidence")),
]
_MAX_SHOWN = 16
_OWN_FILES = ("masks/[0-9]*.png", "people.jpg", "cue-*.jpg", "stage-*.jpg", _TABLE)


class InspectionFolder:
    """Writes as frames stream past."""

    def __init__(self, folder: Path, window: Window, table: TextIO) -> None:
        self.folder, self.window, self.table = folder, window, csv.writer(table)
        self.table.writerow(_COLUMNS)
        self.shown_times_s = {f.time_s for f in window.spread(min(len(window.frames), _MAX_SHOWN))}
        self.overlays: list[Picture] = []

    @classmethod
    @contextmanager
    def open(cls, folder: Path, window: Window) -> Iterator["InspectionFolder"]:
        """Replace an earlier inspection in the folder, but nobody else's files."""
        check_writable(table := folder / _TABLE)
        old = [file for pattern in _OWN_FILES for file in folder.glob(pattern)]
        if old and not (
            table.is_file() and table.read_bytes().startswith(",".join(_COLUMNS).encode())
        ):
            raise InputError(
                f"{old[0]}: hoir did not write it; pick a folder where it is not at risk"
            )
        for file in old:
            file.unlink()
        (folder / "masks").mkdir(parents=True, exist_ok=True)
        with table.open("w", newline="", encoding="utf-8", buffering=1) as text:
            yield cls(folder, window, text)

    def add(self, index: int, frame: Frame, people: Mapping[int, Pose]) -> None:
        mask = np.zeros((frame.height, frame.width), np.uint8)
        for number, pose in people.items():
            if pose.silhouette:
                mask[pose.silhouette.mask(frame.width, frame.height)] = 255
            box = [f"{edge:.1f}" for edge in pose.box]
            points = ["" if np.isnan(value) else f"{value:.2f}" for value in pose.points.flat]
            used = pose.object.name if pose.object else ""
            self.table.writerow([index, f"{frame.time_s:.3f}", number, *box, used, *points])
        (self.folder / "masks" / f"{index:05}.png").write_bytes(encode(mask, ".png"))
        if frame.time_s in self.shown_times_s:
            self.overlays.append(draw_people(frame, people))

    def add_pictures(self, parts: Parts, frames: list[Frame]) -> None:
        """Some frames with their people, and what each stage and cue makes of the sampled ones."""
        sheets = {"people": self.overlays}
        for name, cue in parts.cues.items():
            if isinstance(cue, Appearance):
                sheets[f"cue-{name}"] = list(cue.views(self.window))
        for name, pictures in sheets.items():
            (self.folder / f"{name}.jpg").write_bytes(encode(contact_sheet(pictures, 4), ".jpg"))
        has_own_stages = parts.stage_versions.keys() - {"people", "points", *APPEARANCE_CUES}
        if has_own_stages:
            self._add_figures(parts, frames)

    def _add_figures(self, parts: Parts, frames: list[Frame]) -> None:
        # Matplotlib and Numba are slow to import.
        from hoir.inspection.cue_figures import cue_figures
        from hoir.inspection.figures import jpeg
        from hoir.inspection.stage_figures import stage_figures

        for kind, figures in (
            ("stage", stage_figures(parts, frames, self.window)),
            ("cue", cue_figures(parts.cues, self.window)),
        ):
            for name, figure in figures:
                (self.folder / f"{kind}-{name}.jpg").write_bytes(jpeg(figure))
