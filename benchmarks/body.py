"""The packaged body network on COCO's people, through the runtime that users get."""

from pathlib import Path

import torch

from benchmarks.common import print_header, print_row
from hoir.networks.architectures import BODY
from hoir.networks.body_module import BodyLogits
from hoir.networks.runtime import Network, Runtime
from hoir.networks.weights import body_weights
from training.people import read_people, score


def measure(data: Path) -> None:
    network = Network(BODY, body_weights(), Runtime())

    def run(crops: torch.Tensor) -> BodyLogits:
        heat, visibility, mask = map(
            torch.from_numpy, network(crops.round().byte().contiguous().numpy())
        )
        return heat, visibility, mask

    scores = score(run, read_people([data / "people" / "test-coco.zip"]))
    print_header("set", "joints", "mask IoU")
    print_row("`test-coco`", f"{scores['joints']:.3f}", f"{scores['mask']:.3f}")
