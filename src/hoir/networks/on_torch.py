"""Running a network with plain PyTorch, on CUDA or Apple GPUs."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray

from hoir.errors import UsageError


def on_torch(
    network: torch.nn.Module, device: str
) -> Callable[[NDArray[np.uint8]], tuple[NDArray[np.float32], ...]]:
    """Run a network with PyTorch on a device such as cuda, cuda:1 or mps."""
    try:
        network.to(device)
    except (AssertionError, RuntimeError) as error:
        raise UsageError(f"PyTorch cannot use {device} here ({error}); use --device cpu") from error

    def infer(pictures: NDArray[np.uint8]) -> tuple[NDArray[np.float32], ...]:
        with torch.inference_mode():
            return tuple(x.cpu().numpy() for x in network(torch.tensor(pictures, device=device)))

    return infer
