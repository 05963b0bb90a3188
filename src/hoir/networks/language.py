"""X-CLIP's text side, and its way from frames to the space that video shares with text.

Both are small, so they run in NumPy: importing PyTorch would take longer than they do.
Departure: X-CLIP also adjusts each text to each video's patches, which hoir does not keep.
"""

import io
import json
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from scipy.special import expit, softmax
from tokenizers import Tokenizer

from hoir.cache import entry_file, read_entry, write_entry
from hoir.errors import UsageError
from hoir.files import digest
from hoir.networks.weights import Weights, tokenizer_file

Vectors = NDArray[np.float32]

SHARPNESS = 100.0  # multiplies cosines before a softmax, as in X-CLIP's training
_ACTION_FORMS = ("{}", "a person {}", "a video of a person {}")


class Language:
    """Unit vectors of phrases and of video, whose products say how well they match."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    def phrases(self, phrases: Sequence[str], forms: Sequence[str] = ("{}",)) -> Vectors:
        """Each phrase's mean over some ways of putting it. They are kept in the cache."""
        file = entry_file("phrases", digest(self.weights.checksum, phrases, forms))
        if known := read_entry(file):
            return np.asarray(np.load(io.BytesIO(known)))
        vectors = self._texts([form.format(phrase) for phrase in phrases for form in forms])
        vectors = _unit(vectors.reshape(len(phrases), len(forms), -1).sum(1))
        np.save(content := io.BytesIO(), vectors)
        write_entry(file, content.getvalue())
        return vectors

    def directions(self, labels: Sequence[str]) -> Vectors:
        """For each action's name, the direction in which its frames' class tokens lie."""
        return self.actions(labels) @ self._video_side["visual_projection.weight"]

    def actions(self, labels: Sequence[str]) -> Vectors:
        return self.phrases([label.replace("_", " ") for label in labels], _ACTION_FORMS)

    def stills(self, tokens: Vectors) -> Vectors:
        """The mean of some frames' class tokens (..., frames, width): good for things."""
        return _unit(tokens.mean(-2) @ self._video_side["visual_projection.weight"].T)

    def clips(self, tokens: Vectors) -> Vectors:
        """Class tokens (clips, `frames`, width), integrated over time: good for actions."""
        saved = self._video_side
        x = _linear(tokens, saved, "visual_projection")
        heads = self._config["vision_config"].get("mit_num_attention_heads", 8)
        integrated = _layer(
            x + saved["mit.position_embedding"], saved, "mit.encoder.layers.0", heads
        )
        return _unit((x + integrated).mean(1))

    @property
    def frames(self) -> int:
        return self._video_side["mit.position_embedding"].shape[1]

    def _texts(self, texts: list[str]) -> Vectors:
        tokenizer = Tokenizer.from_file(str(tokenizer_file(self.weights)))
        encoded = [encoding.ids for encoding in tokenizer.encode_batch(texts)]
        saved, config = self._tensors("text_"), self._config["text_config"]
        places = saved["text_model.embeddings.position_embedding.weight"]
        lengths = np.array([len(ids) for ids in encoded])
        if lengths.max() > len(places):
            raise UsageError(
                f"{texts[lengths.argmax()]!r} is too long for a label; use a few words"
            )
        vectors = np.empty((len(texts), len(saved["text_projection.weight"])), np.float32)
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            ids = np.array([encoded[row] for row in rows])
            x = saved["text_model.embeddings.token_embedding.weight"][ids] + places[:length]
            ahead = np.triu(np.full((length, length), -np.inf, np.float32), 1)
            for index in range(config.get("num_hidden_layers", 12)):
                name = f"text_model.encoder.layers.{index}"
                x = _layer(x, saved, name, config.get("num_attention_heads", 8), ahead)
            last = _norm(x[:, -1], saved, "text_model.final_layer_norm")
            vectors[rows] = _linear(last, saved, "text_projection")
        return _unit(vectors)

    @cached_property
    def _video_side(self) -> dict[str, Vectors]:
        return self._tensors("mit.", "visual_projection.")

    @cached_property
    def _config(self) -> dict[str, dict[str, int]]:
        return dict(json.loads(self.weights.file.with_name("config.json").read_bytes()))

    def _tensors(self, *prefixes: str) -> dict[str, Vectors]:
        with safe_open(self.weights.file, "np") as file:
            names = (name for name in file.keys() if name.startswith(prefixes))  # noqa: SIM118
            return {name: file.get_tensor(name).astype(np.float32, copy=False) for name in names}


def _layer(
    x: Vectors, saved: dict[str, Vectors], name: str, heads: int, mask: Vectors | float = 0.0
) -> Vectors:
    """One transformer layer over (sequences, steps, width)."""
    normed = _norm(x, saved, f"{name}.layer_norm1")
    q, k, v = (
        _linear(normed, saved, f"{name}.self_attn.{part}_proj")
        .reshape(*x.shape[:2], heads, -1)
        .swapaxes(1, 2)
        for part in "qkv"
    )
    mixed = softmax(q @ k.swapaxes(2, 3) / q.shape[-1] ** 0.5 + mask, -1) @ v
    x = x + _linear(mixed.swapaxes(1, 2).reshape(x.shape), saved, f"{name}.self_attn.out_proj")
    wide = _linear(_norm(x, saved, f"{name}.layer_norm2"), saved, f"{name}.mlp.fc1")
    return x + _linear(wide * expit(1.702 * wide), saved, f"{name}.mlp.fc2")


def _linear(x: Vectors, saved: dict[str, Vectors], name: str) -> Vectors:
    product = np.tensordot(x, saved[f"{name}.weight"], (-1, 1))
    return np.asarray(product + saved.get(f"{name}.bias", 0), np.float32)


def _norm(x: Vectors, saved: dict[str, Vectors], name: str) -> Vectors:
    standard = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
    return np.asarray(standard * saved[f"{name}.weight"] + saved[f"{name}.bias"])


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)
