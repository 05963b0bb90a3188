"""Reduced precision on the CPU, and finding out which kinds this processor really has."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hoir.networks.openvino_api import ov
from hoir.options import Precision

_GROUP_SIZE = 128  # so many inputs share one scale


class Arithmetic(NamedTuple):
    integers: bool  # whether linear layers multiply in 8 bits
    floats: str  # the type of everything else: bf16 or f32

    @property
    def settings(self) -> dict[str, str]:
        return {
            "INFERENCE_PRECISION_HINT": self.floats,
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": str(_GROUP_SIZE if self.integers else 0),
        }


FULL = Arithmetic(integers=False, floats="f32")


@cache
def choose_arithmetic(precision: Precision) -> Arithmetic:
    """The lowest precision allowed for which the processor has instructions.

    Without them the runtime would emulate it, more slowly than fp32. It lists int8 as a
    capability either way, so a small product is tried: real 8-bit inputs show in its rounding.
    """
    if precision == "fp32":
        return FULL
    has_bf16 = "BF16" in ov.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    floats = "bf16" if has_bf16 and _works(Arithmetic(False, "bf16")) else "f32"
    return Arithmetic(precision != "bf16" and _works(Arithmetic(True, "f32")), floats)


def _works(arithmetic: Arithmetic) -> bool:
    """Whether a product comes out nearly, but not exactly, as in fp32."""
    random = np.random.default_rng(0)
    inputs, weights = random.standard_normal((2, _GROUP_SIZE, _GROUP_SIZE), np.float32)

    def product(settings: dict[str, str]) -> NDArray[np.float32]:
        given = ov.opset13.parameter(list(inputs.shape), np.float32)
        graph = ov.Model(
            ov.opset13.matmul(given, ov.opset13.constant(weights), False, True), [given]
        )
        quantise_weights(graph)
        return ov.Core().compile_model(graph, "CPU", settings)([inputs])[0]

    try:
        reduced, full = product(arithmetic.settings), product(FULL.settings)
    except RuntimeError:
        return False
    return bool(1e-4 < np.linalg.norm(reduced - full) / np.linalg.norm(full) < 0.05)


def quantise_weights(graph: ov.Model) -> None:
    """Store each linear layer's weights in 8 bits, with a scale for each output.

    The runtime then quantises the inputs as they come, a short run of values at a time, and
    multiplies integers. That needs no calibration pictures and copes with X-CLIP's outliers.
    """
    ops = ov.opset13
    for node in graph.get_ordered_ops():
        if node.get_type_name() != "MatMul":
            continue
        weights = node.input_value(1).get_node()
        if weights.get_type_name() != "Constant":
            continue
        axis = 1 if node.get_transpose_b() else 0
        scale = np.abs(weights.data).max(axis, keepdims=True).clip(1e-12) / 127
        stored, zero = (
            ops.convert(ops.constant(values.astype(np.uint8)), np.float32)
            for values in (np.round(weights.data / scale) + 128, np.full(scale.shape, 128))
        )
        restored = ops.multiply(ops.subtract(stored, zero), ops.constant(scale))
        node.input(1).replace_source_output(restored.output(0))
