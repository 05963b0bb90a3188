"""MSR Daily Activity 3D (Wang, Liu, Wu and Yuan, 2012), whose file names hold the labels."""

import itertools
import re
from pathlib import Path

from hoir.datasets.kinect import sequences_in
from hoir.datasets.segment import Segment
from hoir.errors import InputError
from hoir.video.images import visible_entries

ACTIONS = (
    "drink", "eat", "read book", "call cellphone", "write on paper", "use laptop",
    "use vacuum cleaner", "cheer up", "sit still", "toss paper", "play game", "lie on sofa",
    "walk", "play guitar", "stand up", "sit down",
)  # fmt: skip
_NAME = re.compile(r"a(0[1-9]|1[0-6])_(s\d\d)_e\d\d")
# Folders of other names are the user's own classes.
_PART = re.compile(r"msr|^((pack|part)\W?\d+|rgb|depth|skeletons?)$", re.IGNORECASE)
_KINDS = ("_rgb.avi", "_depth.bin", "_skeleton.txt")  # a clip is the first of these that it has


def read_msr(root: Path) -> list[Segment]:
    """The clips in a download, which comes in parts that may each have a folder; else none."""
    entries = visible_entries(root)
    parts = (entry for entry in entries if entry.is_dir() and _PART.search(entry.name))
    files = [*entries, *(file for part in parts for file in visible_entries(part))]
    clips: dict[str, Path] = {}
    for kind, file in itertools.product(_KINDS, files):
        if (name := _NAME.match(file.name)) and file.name == name[0] + kind:
            clips.setdefault(name[0], file)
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
