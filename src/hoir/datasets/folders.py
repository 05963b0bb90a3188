"""A folder for each class."""

import unicodedata
import warnings
from collections.abc import Iterator
from pathlib import Path

from hoir.datasets.segment import Segment
from hoir.errors import InputError, InputWarning
from hoir.video.images import IMAGE_SUFFIXES, visible_entries

VIDEO_SUFFIXES = {
    ".264", ".3g2", ".3gp", ".asf", ".avi", ".dav", ".divx", ".dv", ".f4v", ".flv", ".gif", ".h264",
    ".h265", ".hevc", ".m2ts", ".m2v", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mod", ".mov", ".mp4",
    ".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogv", ".qt", ".seq", ".ts", ".vob", ".webm", ".wmv",
    ".y4m",
}  # fmt: skip
# Notes, thumbnails and the like, which lie beside videos and need no mention.
_SIDE_FILES = {
    ".boris", ".csv", ".db", ".eaf", ".hoir", ".ini", ".json", ".jsonl", ".md", ".partial", ".pdf",
    ".pfsx", ".srt", ".svg", ".thm", ".tsv", ".txt", ".vtt", ".xlsx", ".xml", ".xmp",
}  # fmt: skip


def read_class_folders(root: Path) -> list[Segment]:
    """Each folder is a class. Its videos and folders of images, at any depth, are clips."""
    segments = []
    for entry in visible_entries(root):
        if not entry.is_dir():
            if entry.suffix.lower() in VIDEO_SUFFIXES:
                raise InputError(f"{entry}: it has no class; move it into its class's folder")
            continue
        clips = list(clips_in(entry, above=frozenset([root.resolve()])))
        if clips == [entry]:
            raise InputError(
                f"{entry}: it holds loose images; give each clip's images a folder in it"
            )
        if not clips:
            warnings.warn(
                f"{entry}: it holds no clips, so it is no class", InputWarning, stacklevel=1
            )
        segments += [Segment(clip, unicodedata.normalize("NFC", entry.name)) for clip in clips]
    if not segments:
        raise InputError(f"{root}: it holds no clips; it needs a folder of clips for each class")
    return segments


def clips_in(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """The videos and folders of images, at any depth."""
    if folder.resolve() in above:  # a link back up the tree
        return
    has_images, has_clips = False, False
    for entry in visible_entries(folder):
        suffix = entry.suffix.lower()
        if entry.is_dir():
            for clip in clips_in(entry, above | {folder.resolve()}):
                has_clips = True
                yield clip
        elif suffix in VIDEO_SUFFIXES:
            has_clips = True
            yield entry
        elif suffix in IMAGE_SUFFIXES:
            has_images = True
        elif suffix not in _SIDE_FILES:
            warnings.warn(
                f"{entry}: left out, as its name is not a video's", InputWarning, stacklevel=1
            )
    if has_images and not has_clips:
        yield folder
