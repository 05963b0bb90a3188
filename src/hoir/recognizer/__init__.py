"""Fit, predict, save and load."""

from hoir.recognizer.recognizer import Prediction, Recognizer, load, train

__all__ = ["Prediction", "Recognizer", "load", "train"]
