"""Folds and metrics."""

from hoir.evaluation.cross_validation import CrossValidation
from hoir.evaluation.result import Evaluation

__all__ = ["CrossValidation", "Evaluation"]
