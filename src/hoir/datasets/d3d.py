"""D3D-HOI (Xu, Joo, Mori and Savva, 2021), where each clip's frames lie beside its masks."""

from pathlib import Path

from hoir.datasets.segment import Segment

_FRAMES = "*/b[0-9][0-9][0-9]-[0-9][0-9][0-9][0-9]/frames"
_STORAGE = ("b008", "b108")  # with doors and with drawers, which the paper counts as one class


def read_d3d(root: Path) -> list[Segment]:
    """The clips in a download; else none. Who is in them is not recorded."""
    return [
        Segment(frames, "storage_furniture" if clip.startswith(_STORAGE) else label)
        for frames in sorted(root.glob(_FRAMES))
        for label, clip in [frames.parts[-3:-1]]
    ]
