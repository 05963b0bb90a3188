"""Folds and metrics."""

from hoir.evaluation.cross_validation import cross_validate
from hoir.evaluation.result import Evaluation

__all__ = ["Evaluation", "cross_validate"]
