"""Each released format must go on opening, with the same answers. Never remake these files."""

from pathlib import Path

import numpy as np
import pytest

from hoir.cues.sequence import Timed
from hoir.options import Options
from hoir.recipe.learners import make_pipeline
from hoir.recognizer.model_file import read_model


def test_format_1():
    """Trained on six drawn clips; its body network is cut to a few bytes to keep it small."""
    header, arrays = read_model(Path(__file__).with_name("stored") / "format-1.hoir")
    assert (header.classes, header.recipe.cues) == (["drink", "phone", "read"], ("points",))
    assert header.stage_versions == {"people": 1, "points": 1}
    classifier = make_pipeline(header.recipe, Options()).restore(arrays, header.classes)
    values = arrays["points/level/mean"] + np.sin(np.arange(5 * 294)).reshape(5, 294) / 10
    (scores,) = classifier.predict_proba([{"points": Timed(np.arange(5.0), np.float32(values))}])
    assert scores == pytest.approx([0.410273, 0.170701, 0.419026], abs=1e-4)
