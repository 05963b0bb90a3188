"""Running a network with plain PyTorch, on CUDA or Apple GPUs."""

import threading
from concurrent.futures import Future
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from hoir.errors import UsageError

Outputs = tuple[NDArray[np.float32], ...]
Call = tuple[tuple[NDArray[Any], ...], Future[Outputs]]


class OnTorch:
    """A network on a device such as cuda, cuda:1 or mps.

    The calls that other threads make while the device is busy run together, as its next batch.
    """

    def __init__(self, network: torch.nn.Module, device: str) -> None:
        try:
            self.network, self.device = network.to(device), device
        except (AssertionError, RuntimeError) as error:
            raise UsageError(
                f"PyTorch cannot use {device} here ({error}); use --device cpu"
            ) from error
        torch.backends.cudnn.allow_tf32 = False  # its coarser products would move some labels
        self._waiting: list[Call] = []
        self._running = threading.Lock()

    def __call__(self, *inputs: NDArray[Any]) -> Outputs:
        """Each input and each output has a row for each picture."""
        result: Future[Outputs] = Future()
        self._waiting.append((inputs, result))
        with self._running:
            if not result.done():
                waiting = [self._waiting.pop(0) for _ in range(len(self._waiting))]
                for size in {own[0].shape[1:] for own, _ in waiting}:
                    self._run([call for call in waiting if call[0][0].shape[1:] == size])
        return result.result()

    @torch.inference_mode()
    def _run(self, calls: list[Call]) -> None:
        inputs, results = zip(*calls, strict=True)
        try:
            joined = map(np.concatenate, zip(*inputs, strict=True))
            outputs = self.network(*(torch.from_numpy(x).to(self.device) for x in joined))
            pieces = [x.cpu().split([len(own[0]) for own in inputs]) for x in outputs]
        except Exception as error:  # such as too little memory: every caller must hear of it
            for result in results:
                result.set_exception(error)
        else:
            for result, *own in zip(results, *pieces, strict=True):
                result.set_result(tuple(piece.numpy() for piece in own))
