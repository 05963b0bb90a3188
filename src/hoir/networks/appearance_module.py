"""X-CLIP's video side (Ni et al. 2022), arranged for fast inference.

It reads the published checkpoint and gives transformers' results, with these differences: each
normalisation's scale and shift is folded into the layer after it, which also leaves fewer outliers
to quantise; query, key and value are one product; the last layer works out only the class token;
and any number of clips may go in, each with any number of frames.
"""

import json
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional as F

from hoir.networks.body_module import standardise


class _Checkpoint:
    """Builds layers from the tensors under a prefix."""

    def __init__(self, file: Path, prefix: str) -> None:
        self.file, self.prefix = file, prefix

    def __truediv__(self, name: str) -> "_Checkpoint":
        return _Checkpoint(self.file, f"{self.prefix}.{name}")

    def __getitem__(self, name: str) -> Tensor:
        with safe_open(self.file, "pt") as tensors:
            tensor: Tensor = tensors.get_tensor(f"{self.prefix}.{name}")
        return tensor.to(torch.float32, copy=True)

    def linear(self, *names: str, after_norm: str | None = None) -> nn.Linear:
        weight, bias = (torch.cat([self[f"{n}.{x}"] for n in names]) for x in ("weight", "bias"))
        if after_norm:
            bias = bias + weight @ self[f"{after_norm}.bias"]
            weight = weight * self[f"{after_norm}.weight"]
        return _linear(weight, bias)

    def norm(self, name: str) -> nn.LayerNorm:
        norm = nn.LayerNorm(len(self[f"{name}.bias"]))
        norm.load_state_dict({x: self[f"{name}.{x}"] for x in ("weight", "bias")})
        return norm


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    layer.load_state_dict({"weight": weight, "bias": bias}, assign=True)
    return layer


class _Attention(nn.Module):
    def __init__(self, saved: _Checkpoint, name: str, norm: str, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = saved.linear(*(f"{name}.{x}_proj" for x in "qkv"), after_norm=norm)
        self.mix = saved.linear(f"{name}.out_proj")

    def forward(self, x: Tensor, queries: int | None = None, bias: Tensor | None = None) -> Tensor:
        qkv = self.qkv(F.layer_norm(x, [self.qkv.in_features]))
        q, k, v = qkv.unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind()
        mixed = F.scaled_dot_product_attention(q[:, :, :queries], k, v, bias)
        return self.mix(mixed.transpose(1, 2).flatten(2))


class _Layer(nn.Module):
    """A transformer layer over each frame, with one more token that has seen all of its clip."""

    def __init__(self, saved: _Checkpoint, heads: int, kept_tokens: int) -> None:
        super().__init__()
        self.kept_tokens = kept_tokens
        self.message = saved.linear("message_fc")
        self.across_frames = _Attention(saved, "message_attn", "message_ln", heads)
        self.within_frame = _Attention(saved, "self_attn", "layer_norm1", heads)
        self.widen = saved.linear("mlp.fc1", after_norm="layer_norm2")
        self.narrow = saved.linear("mlp.fc2")

    def forward(self, x: Tensor, apart: Tensor) -> Tensor:
        messages = self.message(x[:, 0])[None]
        messages = (messages + self.across_frames(messages, bias=apart)).transpose(0, 1)
        attended = self.within_frame(torch.cat([x, messages], 1), self.kept_tokens)
        x = x[:, : self.kept_tokens] + attended
        wide = self.widen(F.layer_norm(x, [self.widen.in_features]))
        return x + self.narrow(wide * torch.sigmoid(1.702 * wide))


class AppearanceNetwork(nn.Module):
    """The frames of some clips in, each frame's class token out."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        config = json.loads(file.with_name("config.json").read_bytes())["vision_config"]
        saved = _Checkpoint(file, "vision_model")
        kernel = saved["embeddings.patch_embedding.weight"]
        self.patch_px = kernel.shape[-1]
        self.embed = _linear(kernel.flatten(1), torch.zeros(len(kernel)))
        self.class_token = nn.Parameter(saved["embeddings.class_embedding"])
        self.position = nn.Parameter(saved["embeddings.position_embedding.weight"])
        self.first_norm, self.last_norm = saved.norm("pre_layernorm"), saved.norm("post_layernorm")
        depth, heads = config.get("num_hidden_layers", 12), config.get("num_attention_heads", 12)
        self.layers = nn.ModuleList(
            _Layer(saved / f"encoder.layers.{i}", heads, len(self.position) if i < depth - 1 else 1)
            for i in range(depth)
        )

    def forward(self, pictures: Tensor, is_first: Tensor) -> tuple[Tensor]:
        """Take RGB pictures (frames, 224, 224, 3) from 0 to 255, and a 1 where each clip starts."""
        clips = is_first.int().cumsum(0)
        apart = -1e4 * (clips[:, None] != clips).float()[None, None]
        x = standardise(pictures.permute(0, 3, 1, 2).float())
        x = torch.unflatten(torch.unflatten(x, 3, (-1, self.patch_px)), 2, (-1, self.patch_px))
        x = self.embed(x.permute(0, 2, 4, 1, 3, 5).flatten(3).flatten(1, 2))
        x = torch.cat([self.class_token.expand(x.shape[0], 1, -1), x], 1)
        x = self.first_norm(x + self.position)
        for layer in self.layers:
            x = layer(x, apart)
        return (self.last_norm(x[:, 0]),)
