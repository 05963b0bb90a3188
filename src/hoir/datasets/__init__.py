"""Labelled data as one neutral list of segments, with one reader for each format."""

from hoir.datasets.reading import Data, read_data
from hoir.datasets.segment import Segment

__all__ = ["Data", "Segment", "read_data"]
