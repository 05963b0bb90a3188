"""Turning a recipe into the parts that learn. Numba and PyTorch load only if needed."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hoir.cues.appearance import APPEARANCE_CUES
from hoir.errors import InputError, InputWarning
from hoir.learn.embedding import Isomap, LocallyLinearEmbedding
from hoir.learn.fusion import FusionClassifier
from hoir.learn.joining import Joiner
from hoir.learn.pipeline import Pipeline
from hoir.networks.arithmetic import choose_arithmetic
from hoir.networks.weights import pretrained_weights
from hoir.options import Options
from hoir.recipe.settings import ClassifierSettings, Recipe

_NAME_BYTES = 60  # the network reads 77 tokens, and a token has a byte at least


def make_pipeline(recipe: Recipe, options: Options) -> Pipeline:
    reduction, encoders, joiner, reducer = recipe.reduction, {}, None, None
    if "spm" in recipe.cues:
        from hoir.learn.spm import SpatialPyramid

        encoders["spm"] = SpatialPyramid(random_state=options.seed)
    if reduction.method == "isomap":
        reducer = Isomap(reduction.neighbours, reduction.dimensions)
    elif reduction.method == "lle":
        reducer = LocallyLinearEmbedding(reduction.neighbours, reduction.dimensions)
    if reducer or recipe.classifier.method != "fusion":
        joiner = Joiner(learn_weights=reduction.weights == "learnt")
    classifier = _classifier(recipe.classifier, options)
    if recipe.classifier.names and not joiner and APPEARANCE_CUES & set(recipe.cues):
        classifier.directions = partial(_directions, recipe.networks.appearance)
    return Pipeline(classifier, encoders, joiner, reducer, reduction.max_frames, options.seed)


def _directions(network: str, names: list[str]) -> NDArray[np.float32] | None:
    from hoir.networks.language import Language

    try:
        return Language(pretrained_weights(network)).directions(
            [name.encode()[:_NAME_BYTES].decode(errors="ignore") for name in names]
        )
    except InputError as error:  # without its tokenizer
        warnings.warn(f"class names are not used: {error}", InputWarning, stacklevel=1)
        return None


def _classifier(settings: ClassifierSettings, options: Options) -> Any:
    if settings.method == "fusion":
        return FusionClassifier(settings.freedom, settings.max_stored, options.seed)
    if settings.method == "hmm":
        from hoir.learn.hmm import EmbeddedHMM, HMMClassifier

        return HMMClassifier(EmbeddedHMM(settings.states, settings.slices, settings.inner_states))
    from hoir.learn.neural import CNNClassifier, FCNClassifier, GCNClassifier

    network = {"gcn": GCNClassifier, "cnn": CNNClassifier, "fcn": FCNClassifier}[settings.method]
    bf16 = choose_arithmetic(options.precision).floats == "bf16"
    return network(settings.steps, settings.epochs, bf16, options.seed)
