"""A larger body network on DINOv2, which labels every augmented crop for the small one."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import Dinov2Model

from hoir.networks.body_layout import HEAT_CELLS
from hoir.networks.body_module import BodyHead, BodyLogits, convolution, standardise

TEACHER_PX = 224


class Teacher(nn.Module):
    """DINOv2 with a convolutional decoder over three of its layers."""

    def __init__(self, pretrained: str) -> None:
        super().__init__()
        self.backbone = Dinov2Model.from_pretrained(
            pretrained, dtype=torch.float32, drop_path_rate=0.1
        )
        width = 3 * self.backbone.config.hidden_size
        self.decoder = nn.Sequential(
            nn.Conv2d(width, 512, 1),
            nn.PixelShuffle(2),
            convolution(128, 128, 3),
            nn.ReLU(),
            nn.Upsample(HEAT_CELLS, mode="bilinear"),
            convolution(128, 128, 3),
            nn.ReLU(),
        )
        self.head = BodyHead(128, width)

    def forward(self, crops: Tensor) -> BodyLogits:
        """Take RGB crops (N, 224, 224, 3) from 0 to 255."""
        pixels = standardise(crops.permute(0, 3, 1, 2).float())
        layers = self.backbone(pixels, output_hidden_states=True).hidden_states
        tokens = torch.cat([F.layer_norm(x, x.shape[-1:]) for x in layers[-1:-8:-3]], 2)
        cells = math.isqrt(tokens.shape[1] - 1)
        grid = torch.unflatten(tokens[:, 1:].transpose(1, 2), 2, (cells, cells))
        return self.head(self.decoder(grid), tokens.mean(1))
