"""MSR Daily Activity 3D (Wang, Liu, Wu and Yuan, 2012), whose file names hold the labels."""

import re
from pathlib import Path

from hoir.datasets.joints import sequences_in
from hoir.datasets.segment import Segment
from hoir.errors import InputError
from hoir.video.images import visible_entries

ACTIONS = (
    "drink", "eat", "read book", "call cellphone", "write on paper", "use laptop",
    "use vacuum cleaner", "cheer up", "sit still", "toss paper", "play game", "lie on sofa",
    "walk", "play guitar", "stand up", "sit down",
)  # fmt: skip
_NAME = re.compile(r"a(0[1-9]|1[0-6])_(s\d\d)_e\d\d")
_KINDS = ("_rgb.avi", "_depth.bin", "_skeleton.txt")  # a clip is the first of these that it has


def read_msr(root: Path) -> list[Segment]:
    """The clips in a download, which comes in parts that may each have a folder; else none."""
    entries = visible_entries(root)
    parts = [visible_entries(entry) for entry in entries if entry.is_dir()]
    found = [
        [f for f in files if _NAME.match(f.name) and f.name[11:] in _KINDS]
        for files in (entries, *parts)
    ]
    # Folders that each hold other actions under other names are the user's own classes.
    if not found[0] and all(len({f.name[:3] for f in files}) < 2 for files in found):
        return []
    clips: dict[str, Path] = {}
    for file in sorted(
        (f for files in found for f in files), key=lambda f: _KINDS.index(f.name[11:])
    ):
        clips.setdefault(file.name[:11], file)
    return [_segment(clips[name]) for name in sorted(clips)]


def read_msr_archive(archive: Path) -> list[Segment]:
    """The joint sequences of an .npz file whose keys are MSR's names."""
    return [_segment(sequence) for sequence in sequences_in(archive)]


def _segment(source: Path) -> Segment:
    if not (name := _NAME.match(source.name)):
        raise InputError(
            f"{source.parent}: its key {source.name!r} is not like a01_s01_e01, so it gives no "
            f"label; list the sequences in a table, with paths such as "
            f"{source.parent.name}/{source.name}"
        )
    return Segment(source, ACTIONS[int(name[1]) - 1], subject=name[2])
