"""The three networks. Their PyTorch code is imported only to convert one or to run it on a GPU."""

from typing import TYPE_CHECKING

from hoir.networks.body_layout import CROP_PX
from hoir.networks.runtime import Architecture
from hoir.networks.weights import Weights

if TYPE_CHECKING:
    from torch.nn import Module

APPEARANCE_PX = 224


def _detector(weights: Weights) -> "Module":
    from hoir.networks.detector_module import DetectorNetwork

    return DetectorNetwork(weights.file)


def _body(weights: Weights) -> "Module":
    from hoir.networks.body_module import load_body_network

    return load_body_network(weights.content)


def _appearance(weights: Weights) -> "Module":
    from hoir.networks.appearance_module import AppearanceNetwork

    return AppearanceNetwork(weights.file)


_CROP = (CROP_PX, CROP_PX, 3)
_VIEW = (APPEARANCE_PX, APPEARANCE_PX, 3)

DETECTOR = Architecture("detector", 1, _detector, [(1, -1, -1, 3)], [(1, 256, 320, 3)])
BODY = Architecture("body", 1, _body, [(-1, *_CROP)], [(2, *_CROP)])
APPEARANCE = Architecture(
    "appearance", 2, _appearance, [(-1, *_VIEW), (-1,)], [(8, *_VIEW), (8,)], quantise=True
)
