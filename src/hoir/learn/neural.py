"""The GCN, CNN and FCN as classifiers of sequences, trained as the graph paper says."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted
from torch import Tensor, nn

from hoir.learn.classifier import Classifier
from hoir.learn.pooling import Matrix, in_stretches
from hoir.learn.sequence_networks import build_network
from hoir.learn.stored import Arrays
from hoir.stopwatch import stage

_BATCH = 32
_RATE, _MOMENTUM, _DECAY = 0.01, 0.9, 1e-4
_RATE_FALLS_AFTER = 0.4  # of the epochs: every 40 of the paper's 100


class _NetworkClassifier(Classifier):
    """A sample is a sequence (frames, values), which is averaged into `steps` equal stretches.

    With `bf16`, training multiplies in 16 bits, three times as fast where the processor can.
    """

    kind: ClassVar[str]

    def __init__(
        self, steps: int = 12, epochs: int = 100, bf16: bool = False, random_state: int = 0
    ) -> None:
        self.steps = steps
        self.epochs = epochs
        self.bf16 = bf16
        self.random_state = random_state

    def fit(self, X: Sequence[ArrayLike], y: ArrayLike) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        inputs, targets = self._inputs(X), torch.from_numpy(codes)
        self.scale_ = np.array([1 / (float(inputs.square().mean().sqrt()) or 1)], np.float32)
        inputs *= self.scale_.item()
        generator = torch.Generator().manual_seed(self.random_state)
        self.network_ = network = self._blank(inputs.shape[2]).to_empty(device="cpu")
        for weights in network.parameters():
            if weights.dim() > 1:
                nn.init.kaiming_uniform_(weights, math.sqrt(5), generator=generator)
            else:
                nn.init.zeros_(weights)
        descent = torch.optim.SGD(network.parameters(), _RATE, _MOMENTUM, 0, _DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.StepLR(
            descent, math.ceil(_RATE_FALLS_AFTER * self.epochs)
        )
        for _ in range(self.epochs):
            order = torch.randperm(len(inputs), generator=generator)
            for batch in order.tensor_split(math.ceil(len(order) / _BATCH)):
                descent.zero_grad()
                with torch.autocast("cpu", enabled=self.bf16):
                    scores = network(inputs[batch])
                nn.functional.cross_entropy(scores.float(), targets[batch]).backward()  # type: ignore[no-untyped-call]
                descent.step()
            schedule.step()
        network.zero_grad()
        return self

    @torch.no_grad()
    def predict_proba(self, X: Sequence[ArrayLike]) -> Matrix:
        """(sequences, classes), in the order of `classes_`."""
        check_is_fitted(self)
        probabilities = []
        for batch in torch.split(self._inputs(X) * self.scale_.item(), 256):
            for name, layer in self.network_.named_children():
                with stage(f"layer {name.replace('_', ' ')}"):
                    batch = layer(batch)
            probabilities.append(batch.double().softmax(1).numpy())
        return np.vstack(probabilities)

    def to_arrays(self) -> Arrays:
        """All that was learnt but the classes, for a model file."""
        return {"scale": self.scale_} | {
            n: t.numpy() for n, t in self.network_.state_dict().items()
        }

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """The reverse of `to_arrays`, once `classes_` is set."""
        self.scale_ = arrays["scale"]
        weights = {name: torch.tensor(array) for name, array in arrays.items() if name != "scale"}
        first = next(w for n, w in weights.items() if n.startswith("convolution_1") and w.dim() > 1)
        self.network_ = self._blank(first.shape[1])
        self.network_.load_state_dict(weights, assign=True)
        return self

    def _blank(self, values: int) -> nn.Sequential:
        """Without weights, so that building it leaves PyTorch's own random numbers alone."""
        with torch.device("meta"):
            return build_network(self.kind, self.steps, values, len(self.classes_))

    def _inputs(self, X: Sequence[ArrayLike]) -> Tensor:
        return torch.from_numpy(np.array([in_stretches(np.asarray(x), self.steps) for x in X]))


class GCNClassifier(_NetworkClassifier):
    """Graph convolutions of 1,024 and 2,048 values, each with max pooling, then one dense layer.

    Departure: the paper speaks of pixels as nodes but feeds the network vectors, which have none.
    So a clip is a graph of its frames, linked in time and to those most alike.
    """

    kind = "gcn"


class CNNClassifier(_NetworkClassifier):
    """Two convolutions in time, each with max pooling, then two dense layers.

    The paper compares with a CNN and does not describe it.
    """

    kind = "cnn"


class FCNClassifier(_NetworkClassifier):
    """Three convolutions in time, then their mean over time.

    The paper compares with an FCN and does not describe it.
    """

    kind = "fcn"
