"""Showing what each stage sees in one video."""

from hoir.inspection.survey import Inspection, inspect_video

__all__ = ["Inspection", "inspect_video"]
