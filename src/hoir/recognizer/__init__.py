"""Fit, predict, save and load."""

from hoir.recognizer.labeller import Labeller, Prediction

__all__ = ["Labeller", "Prediction"]
