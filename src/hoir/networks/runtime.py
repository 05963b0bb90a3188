"""Running networks: through OpenVINO on the CPU, and plain PyTorch on a GPU."""

import platform
import queue
import shutil
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hoir.errors import InputError
from hoir.files import cache_folder, digest
from hoir.networks.openvino_api import ov
from hoir.networks.weights import Weights
from hoir.options import Precision

if TYPE_CHECKING:
    import torch

Outputs = tuple[NDArray[np.float32], ...]
Infer = Callable[[NDArray[np.uint8]], Outputs]

_loading = threading.RLock()  # one conversion at a time: each takes a gigabyte or two


@dataclass(frozen=True)
class Architecture:
    """How to build a network that takes a batch of 8-bit RGB pictures."""

    name: str
    version: int  # raise it when the graph changes, so that old conversions are not used
    build: Callable[[Weights], "torch.nn.Module"]
    shape: tuple[int, ...]  # -1 where any size goes
    example_shape: tuple[int, ...]
    quantise: bool = False

    def load(self, weights: Weights) -> "torch.nn.Module":
        try:
            return self.build(weights).eval()
        except Exception as error:  # PyTorch, safetensors and transformers each have their own
            cause = str(error).strip().splitlines()[0]
            raise InputError(
                f"{weights.file}: not weights for the {self.name} network ({cause})"
            ) from error


@dataclass(frozen=True)
class Runtime:
    """Where, and at which precision, networks run."""

    device: str = "cpu"
    precision: Precision = "auto"
    threads: int = 1

    @cached_property
    def arithmetic(self) -> tuple[bool, str]:
        """Whether linear layers are quantised, and the type of all other sums."""
        if self.device != "cpu" or self.precision == "fp32":
            return False, "f32"
        has_bf16 = "BF16" in ov.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        is_x86 = platform.machine().lower() in ("x86_64", "amd64")
        quantised = self.precision == "int8" or (self.precision == "auto" and is_x86)
        return quantised, "bf16" if has_bf16 else "f32"


class Network:
    """A network that loads on first use. Several threads may call it at once."""

    def __init__(self, architecture: Architecture, weights: Weights, runtime: Runtime) -> None:
        self.architecture, self.weights, self.runtime = architecture, weights, runtime
        self._callers = 1
        self._infer: Infer | None = None

    def expect_callers(self, callers: int) -> None:
        """Share the cores among so many threads: a clip on each core beats all cores on a clip."""
        if callers != self._callers and self.runtime.device == "cpu":
            self._callers, self._infer = callers, None

    def __call__(self, pictures: NDArray[np.uint8]) -> Outputs:
        return (self._infer or self.load())(pictures)

    def load(self) -> Infer:
        with _loading:
            if self._infer is None and self.runtime.device == "cpu":
                self._infer = self._compile()
            elif self._infer is None:
                from hoir.networks.on_torch import on_torch

                self._infer = on_torch(self.architecture.load(self.weights), self.runtime.device)
            return self._infer

    def _compile(self) -> Infer:
        quantised, sums = self.runtime.arithmetic
        settings = {
            "INFERENCE_PRECISION_HINT": sums,
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": "128",
            "NUM_STREAMS": self._callers,
            "INFERENCE_NUM_THREADS": self.runtime.threads,
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,
        }
        graph = self._graph(quantised and self.architecture.quantise)
        compiled = ov.Core().compile_model(graph, "CPU", settings)
        idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for _ in range(self._callers):
            idle.put(compiled.create_infer_request())

        def infer(pictures: NDArray[np.uint8]) -> Outputs:
            request = idle.get()
            try:
                return tuple(request.infer([pictures]).to_tuple())
            finally:
                idle.put(request)

        return infer

    def _graph(self, quantised: bool) -> ov.Model:
        """The converted network: from the cache, or made now and kept there if it can be."""
        architecture = self.architecture
        key = digest(architecture.version, self.weights.checksum, quantised, ov.get_version())
        folder = cache_folder() / "networks" / f"{architecture.name}-{key}"
        if folder.is_dir():
            with suppress(RuntimeError):
                return ov.Core().read_model(folder / "graph.xml")
            shutil.rmtree(folder, ignore_errors=True)
        from hoir.networks.convert import convert, quantise_weights

        network = architecture.load(self.weights)
        graph = convert(network, architecture.shape, architecture.example_shape)
        if quantised:
            quantise_weights(graph)
        with suppress(OSError, RuntimeError):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                (partial := Path(scratch, "graph")).mkdir()
                ov.save_model(graph, partial / "graph.xml", compress_to_fp16=False)
                partial.rename(folder)
        return graph
