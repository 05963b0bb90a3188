"""The graph paper's three networks. Each takes (clips, steps, values) and gives class scores."""

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn import functional as F

_SLOPE = 0.2  # as the paper's text has it; its equation 15 says 0.01
_NEAREST = 2


def frame_graph(frames: Tensor) -> Tensor:
    """(clips, steps, steps): each frame is linked to those beside it and to the two most alike.

    A link weighs less the further apart its frames are, against the usual distance in the clip.
    """
    steps = frames.shape[1]
    distances = torch.cdist(frames, frames, compute_mode="donot_use_mm_for_euclid_dist")
    apart = (torch.arange(steps)[:, None] - torch.arange(steps)).abs()
    alike = distances <= distances.kthvalue(min(_NEAREST + 1, steps), 2, keepdim=True).values
    usual = distances.mean((1, 2), keepdim=True) + 1e-6
    return torch.exp(-2 * distances / usual) * (alike | alike.mT | (apart <= 1))


class GraphConvolution(nn.Module):
    """Leaky ReLU of A X W, with A normalised by its degrees (Kipf and Welling, 2017)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs)

    def forward(self, graph: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        nodes, links = graph
        roots = links.sum(2, keepdim=True).rsqrt()
        return F.leaky_relu(self.linear(roots * links * roots.mT @ nodes), _SLOPE), links


class GraphPooling(nn.Module):
    """Each two consecutive nodes become one, with the greater of their values and links."""

    def forward(self, graph: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        nodes, links = graph
        pairs = nodes.shape[1] // 2 * 2
        return torch.maximum(nodes[:, 0:pairs:2], nodes[:, 1:pairs:2]), F.max_pool2d(links, 2)


class _AsGraph(nn.Module):
    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        return frames, frame_graph(frames)


class _DenseOnNodes(nn.Linear):
    def forward(self, graph: tuple[Tensor, Tensor]) -> Tensor:  # type: ignore[override]
        return super().forward(graph[0].flatten(1))


class _Convolution(nn.Conv1d):
    """Over three steps in time, with a leaky ReLU."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 3, padding=1)

    def forward(self, frames: Tensor) -> Tensor:
        return F.leaky_relu(super().forward(frames.mT), _SLOPE).mT


class _Pooling(nn.Module):
    def forward(self, frames: Tensor) -> Tensor:
        return F.max_pool1d(frames.mT, 2).mT


class _MeanOverTime(nn.Module):
    def forward(self, frames: Tensor) -> Tensor:
        return frames.mean(1)


def build_network(kind: str, steps: int, values: int, classes: int) -> nn.Sequential:
    """The GCN, the CNN or the FCN, with its layers by name."""
    layers: dict[str, nn.Module]
    if kind == "gcn":
        layers = {
            "graph": _AsGraph(),
            "convolution_1": GraphConvolution(values, 1024),
            "pooling_1": GraphPooling(),
            "convolution_2": GraphConvolution(1024, 2048),
            "pooling_2": GraphPooling(),
            "dense": _DenseOnNodes(steps // 4 * 2048, classes),
        }
    elif kind == "cnn":
        layers = {
            "convolution_1": _Convolution(values, 128),
            "pooling_1": _Pooling(),
            "convolution_2": _Convolution(128, 256),
            "pooling_2": _Pooling(),
            "dense_1": nn.Sequential(
                nn.Flatten(), nn.Linear(steps // 4 * 256, 256), nn.LeakyReLU(_SLOPE)
            ),
            "dense_2": nn.Linear(256, classes),
        }
    else:
        layers = {
            "convolution_1": _Convolution(values, 128),
            "convolution_2": _Convolution(128, 256),
            "convolution_3": _Convolution(256, 128),
            "global_pooling": _MeanOverTime(),
            "dense": nn.Linear(128, classes),
        }
    return nn.Sequential(OrderedDict(layers))
