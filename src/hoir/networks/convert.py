"""Turning a PyTorch network into an OpenVINO graph."""

import warnings

import numpy as np
import torch

from hoir.networks.openvino_api import ov


def convert(network: torch.nn.Module, shape: tuple[int, ...], example: tuple[int, ...]) -> ov.Model:
    """Trace a network that takes 8-bit pictures. A size of -1 in `shape` stays free."""
    from openvino.frontend import FrontEndManager
    from openvino.frontend.pytorch.ts_decoder import TorchScriptPythonDecoder
    from openvino.passes import ConstantFolding, Manager

    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        pictures = torch.zeros(example, dtype=torch.uint8)
        traced = TorchScriptPythonDecoder(network.eval(), example_input=(pictures,))
        frontend = FrontEndManager().load_by_framework("pytorch")
        graph = frontend.convert(frontend.load(traced))
    graph.get_parameters()[0].set_element_type(ov.Type.u8)
    graph.reshape(list(shape))
    passes = Manager()
    passes.register_pass(ConstantFolding())
    passes.run_passes(graph)
    return graph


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
