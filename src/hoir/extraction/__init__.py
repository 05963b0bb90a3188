"""From clips to cues: the cache and the workers."""

from hoir.extraction.extractor import Clip, Extractor, Unreadable

__all__ = ["Clip", "Extractor", "Unreadable"]
