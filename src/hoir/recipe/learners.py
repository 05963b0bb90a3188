"""Turning a recipe into the parts that learn. Numba and PyTorch load only if needed."""

from typing import Any

from hoir.learn.embedding import Isomap, LocallyLinearEmbedding
from hoir.learn.fusion import FusionClassifier
from hoir.learn.joining import Joiner
from hoir.learn.pipeline import Pipeline
from hoir.networks.arithmetic import choose_arithmetic
from hoir.options import Options
from hoir.recipe.settings import ClassifierSettings, Recipe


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
    return Pipeline(classifier, encoders, joiner, reducer, reduction.max_frames, options.seed)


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
