"""The body network in PyTorch: a crop in; joint heat maps, visibility and a silhouette out."""

import torch
from safetensors.torch import load
from torch import Tensor, nn
from torch.nn import functional as F

from hoir.networks.body_layout import CROP_PX, JOINTS

BodyLogits = tuple[Tensor, Tensor, Tensor]


def standardise(pictures: Tensor) -> Tensor:
    """Scale RGB pictures (N, 3, H, W) from 0..255 as networks pretrained on ImageNet expect."""
    mean = pictures.new_tensor([123.675, 116.28, 103.53]).view(1, 3, 1, 1)
    spread = pictures.new_tensor([58.395, 57.12, 57.375]).view(1, 3, 1, 1)
    return (pictures - mean) / spread


def convolution(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    """A convolution and its batch normalisation."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(outputs)
    )


class Residual(nn.Module):
    """ResNet's basic block, with the usual names so that ImageNet weights load."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = convolution(inputs, outputs, 3, stride)
        self.conv2, self.bn2 = convolution(outputs, outputs, 3)
        self.downsample = convolution(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.bn2(self.conv2(F.relu(self.bn1(self.conv1(x))))) + self.downsample(x))


class Attention(nn.Module):
    """A transformer layer, which lets each cell see the whole body."""

    def __init__(self, width: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.mix = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.qkv(self.norm(x)).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        x = x + self.mix(F.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2))
        return x + self.mlp(x)


class BodyHead(nn.Module):
    """Reads heat maps and the silhouette from fine features, and visibility from a summary."""

    def __init__(self, fine_width: int, summary_width: int) -> None:
        super().__init__()
        self.maps = nn.Conv2d(fine_width, len(JOINTS) + 4, 1)
        self.visibility = nn.Linear(summary_width, len(JOINTS))

    def forward(self, fine: Tensor, summary: Tensor) -> BodyLogits:
        heat, mask = self.maps(fine).split([len(JOINTS), 4], 1)
        return heat, self.visibility(summary), F.pixel_shuffle(mask, 2)[:, 0]


class BodyNetwork(nn.Module):
    """ResNet-18 to its third stage, three attention layers, and two upsamplings with skips."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = convolution(3, 64, 7, 2)
        self.layer1 = nn.Sequential(Residual(64, 64), Residual(64, 64))
        self.layer2 = nn.Sequential(Residual(64, 128), Residual(128, 128))
        self.layer3 = nn.Sequential(Residual(128, 256), Residual(256, 256))
        self.position = nn.Parameter(0.2 * torch.randn(1, (CROP_PX // 16) ** 2, 256))
        self.attention = nn.Sequential(*(Attention(256) for _ in range(3)), nn.LayerNorm(256))
        self.narrow2, self.fuse2 = convolution(256, 128, 1), convolution(128, 128, 3)
        self.narrow1, self.fuse1 = convolution(128, 64, 1), convolution(64, 64, 3)
        self.head = BodyHead(64, 256)

    def forward(self, crops: Tensor) -> BodyLogits:
        """Take RGB crops (N, 160, 160, 3) from 0 to 255."""
        x = standardise(crops.permute(0, 3, 1, 2).float())
        fine = self.layer1(F.max_pool2d(F.relu(self.bn1(self.conv1(x))), 3, 2, 1))
        middle = self.layer2(fine)
        tokens = self.attention(self.layer3(middle).flatten(2).transpose(1, 2) + self.position)
        x = tokens.transpose(1, 2).unflatten(2, (CROP_PX // 16, CROP_PX // 16))
        x = F.relu(self.fuse2(F.relu(middle + F.interpolate(self.narrow2(x), scale_factor=2.0))))
        x = F.relu(self.fuse1(F.relu(fine + F.interpolate(self.narrow1(x), scale_factor=2.0))))
        return self.head(x, tokens.mean(1))


def load_body_network(content: bytes) -> BodyNetwork:
    """The network with the weights in a safetensors file's content."""
    network = BodyNetwork()
    network.load_state_dict(load(content))
    return network
