"""Turning a PyTorch network into an OpenVINO graph."""

import warnings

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
