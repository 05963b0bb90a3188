"""Turning a PyTorch network into an OpenVINO graph."""

import warnings

import torch

from hoir.networks.openvino_api import ov

Shapes = list[tuple[int, ...]]  # one for each input


def convert(network: torch.nn.Module, shapes: Shapes, examples: Shapes) -> ov.Model:
    """Export a network that takes 8-bit inputs. A size of -1 in `shapes` stays free."""
    from openvino.frontend import FrontEndManager
    from openvino.frontend.pytorch.fx_decoder import TorchFXPythonDecoder
    from openvino.passes import ConstantFolding, Manager

    inputs = tuple(torch.ones(example, dtype=torch.uint8) for example in examples)
    free = [
        {axis: torch.export.Dim.AUTO for axis, size in enumerate(shape) if size < 0}
        for shape in shapes
    ]
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.export.export(network.eval(), inputs, dynamic_shapes=free)
        decoder = TorchFXPythonDecoder.from_exported_program(program)  # must outlive the conversion
        frontend = FrontEndManager().load_by_framework("pytorch")
        graph = frontend.convert(frontend.load(decoder))
    graph.reshape(dict(enumerate(map(list, shapes))))
    passes = Manager()
    passes.register_pass(ConstantFolding())
    passes.run_passes(graph)
    return graph
