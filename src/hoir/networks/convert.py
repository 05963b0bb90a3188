"""Turning a PyTorch network into an OpenVINO graph."""

import warnings

import torch

from hoir.networks.openvino_api import ov

Shapes = list[tuple[int, ...]]  # one for each input


def convert(network: torch.nn.Module, shapes: Shapes, examples: Shapes) -> ov.Model:
    """Trace a network that takes 8-bit inputs. A size of -1 in `shapes` stays free."""
    from openvino.frontend import FrontEndManager
    from openvino.frontend.pytorch.ts_decoder import TorchScriptPythonDecoder
    from openvino.passes import ConstantFolding, Manager

    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        inputs = tuple(torch.ones(example, dtype=torch.uint8) for example in examples)
        traced = TorchScriptPythonDecoder(network.eval(), example_input=inputs)
        frontend = FrontEndManager().load_by_framework("pytorch")
        graph = frontend.convert(frontend.load(traced))
    for parameter in graph.get_parameters():
        parameter.set_element_type(ov.Type.u8)
    graph.reshape(dict(enumerate(map(list, shapes))))
    passes = Manager()
    passes.register_pass(ConstantFolding())
    passes.run_passes(graph)
    return graph
