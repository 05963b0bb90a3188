"""Running networks: through OpenVINO on the CPU, and plain PyTorch on a GPU."""

import queue
import shutil
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from hoir.cache import cache_folder, remembered_checksum
from hoir.errors import InputError
from hoir.files import checksum, digest
from hoir.networks.arithmetic import FULL, Arithmetic, choose_arithmetic, quantise_weights
from hoir.networks.openvino_api import ov
from hoir.networks.weights import Weights
from hoir.options import Precision
from hoir.stopwatch import stage

if TYPE_CHECKING:
    import torch

Outputs = tuple[NDArray[np.float32], ...]
Infer = Callable[..., Outputs]

_FORMAT = 3  # of a converted network's folder

_loading = threading.RLock()  # one conversion at a time: each takes a gigabyte or two
_in_use: WeakValueDictionary[object, Infer] = WeakValueDictionary()  # models share their networks


@dataclass(frozen=True)
class Architecture:
    """How to build a network that takes a batch of 8-bit RGB pictures."""

    name: str
    version: int  # raise it when the graph changes, so that old conversions are not used
    build: Callable[[Weights], "torch.nn.Module"]
    shapes: list[tuple[int, ...]]  # of each input; -1 where any size goes
    example_shapes: list[tuple[int, ...]]
    quantise: bool = False  # whether its linear layers may run in 8 bits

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
    precision: Precision = "int8"
    threads: int = 1

    @property
    def arithmetic(self) -> Arithmetic:
        return choose_arithmetic(self.precision) if self.device == "cpu" else FULL


class Network:
    """A network that loads on first use. Several threads may call it at once."""

    def __init__(self, architecture: Architecture, weights: Weights, runtime: Runtime) -> None:
        self.architecture, self.weights, self.runtime = architecture, weights, runtime
        self.callers = 1  # how many threads the cores are shared among
        self._loaded: dict[int, Infer] = {}

    def __call__(self, *inputs: NDArray[np.uint8]) -> Outputs:
        infer = self.load()
        with stage(f"{self.architecture.name} network"):
            return infer(*inputs)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_loaded": {}}  # another machine loads it anew

    def load(self) -> Infer:
        on_cpu = self.runtime.device == "cpu"
        callers = self.callers if on_cpu else 1
        if callers not in self._loaded:
            key = self.architecture.name, self.weights.checksum, self.runtime, callers
            with _loading:
                if not (infer := _in_use.get(key)):
                    _in_use[key] = infer = self._compile(callers) if on_cpu else self._on_gpu()
                self._loaded[callers] = infer
        return self._loaded[callers]

    def _on_gpu(self) -> Infer:
        from hoir.networks.on_torch import OnTorch

        return OnTorch(self.architecture.load(self.weights), self.runtime.device)

    def _compile(self, callers: int) -> Infer:
        arithmetic = self.runtime.arithmetic
        settings = {
            **arithmetic.settings,
            "NUM_STREAMS": callers,
            "INFERENCE_NUM_THREADS": self.runtime.threads,
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,
        }
        graph = self._graph(arithmetic.integers and self.architecture.quantise)
        compiled = ov.Core().compile_model(graph, "CPU", settings)
        idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        for _ in range(callers):
            idle.put(compiled.create_infer_request())

        def infer(*inputs: NDArray[np.uint8]) -> Outputs:
            request = idle.get()
            try:
                return tuple(request.infer(inputs).to_tuple())
            finally:
                idle.put(request)

        return infer

    def _graph(self, quantised: bool) -> ov.Model:
        """The converted network: from the cache, or made now and kept there if it can be."""
        architecture = self.architecture
        key = digest(
            _FORMAT, architecture.version, self.weights.checksum, quantised, ov.get_version()
        )
        folder = cache_folder() / "networks" / f"{architecture.name}-{key}"
        if folder.is_dir():
            with suppress(OSError, RuntimeError):
                if (folder / "graph.sum").read_bytes() == _seal(folder, remembered_checksum):
                    return ov.Core().read_model(folder / "graph.xml")
            shutil.rmtree(folder, ignore_errors=True)
        from hoir.networks.convert import convert

        network = architecture.load(self.weights)
        graph = convert(network, architecture.shapes, architecture.example_shapes)
        if quantised:
            quantise_weights(graph)
        with suppress(OSError, RuntimeError):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                (partial := Path(scratch, "graph")).mkdir()
                ov.save_model(graph, partial / "graph.xml", compress_to_fp16=False)
                (partial / "graph.sum").write_bytes(_seal(partial, checksum))
                partial.rename(folder)
        return graph


def _seal(folder: Path, checksum: Callable[[Path], str]) -> bytes:
    """Damaged weights would load, and give wrong answers."""
    return digest([checksum(folder / f"graph.{kind}") for kind in ("xml", "bin")]).encode()
