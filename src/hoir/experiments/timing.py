"""The time that each stage takes, and each layer of the classifier if it is a network."""

import time
from dataclasses import dataclass, replace

from hoir.evaluation import CrossValidation
from hoir.extraction.extractor import cues_of
from hoir.extraction.threads import one_thread_each
from hoir.learn.joining import frame_times
from hoir.recipe.parts import Parts
from hoir.recognizer.fitting import fit_classifier
from hoir.stopwatch import recording

_CLIPS = 8


@dataclass(frozen=True)
class Timing:
    """From file to label, with no cache, after a first clip has loaded everything."""

    clips: int
    frames: int
    stages_ms: dict[str, float]  # a frame
    layers_ms: dict[str, float]  # a clip
    training_s: float  # to fit one round's model, from cues
    training_clips: int


def time_stages(test: CrossValidation) -> Timing:
    labelled, (train, _) = test.labelled, test.split.rounds[0]
    started = time.perf_counter()
    classifier = fit_classifier(
        [labelled.clips[row] for row in train], labelled.recipe, test.options
    )
    training_s = time.perf_counter() - started

    parts = Parts(
        labelled.recipe, labelled.extractor.parts.weights, replace(test.options, workers=1)
    )
    spread = labelled.clips[:: max(len(labelled.clips) // _CLIPS, 1)][:_CLIPS]
    jobs = [(clip.segment, list(parts.cues)) for clip in spread]
    with one_thread_each():
        classifier.predict_proba([cues_of(parts, jobs[0])[0]])
        with recording() as seconds:
            cues = [cues_of(parts, job)[0] for job in jobs]
            classifier.predict_proba(cues)
    frames, layer = sum(len(frame_times(clip)) for clip in cues), "layer "
    layers = {n.removeprefix(layer): seconds.pop(n) for n in [*seconds] if n.startswith(layer)}
    seconds["classifier"] += sum(layers.values())
    return Timing(
        clips=len(jobs),
        frames=frames,
        stages_ms={name: 1000 * spent / frames for name, spent in seconds.items()},
        layers_ms={name: 1000 * spent / len(jobs) for name, spent in layers.items()},
        training_s=training_s,
        training_clips=len(train),
    )
