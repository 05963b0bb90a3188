"""DETR (Carion et al. 2020) on transformers' own ResNet, so without timm or torchvision."""

import json
import re
from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig
from transformers.utils import logging

from hoir.networks.body_module import standardise

# The checkpoint names its backbone's layers as timm does.
_BACKBONE_NAMES = [
    (r"layer(\d)\.(\d+)\.", lambda m: f"encoder.stages.{int(m[1]) - 1}.layers.{m[2]}."),
    (r"(?<=\d\.)conv(\d)", lambda m: f"layer.{int(m[1]) - 1}.convolution"),
    (r"(?<=\d\.)bn(\d)", lambda m: f"layer.{int(m[1]) - 1}.normalization"),
    (r"downsample\.0", lambda _: "shortcut.convolution"),
    (r"downsample\.1", lambda _: "shortcut.normalization"),
    (r"model\.conv1", lambda _: "model.embedder.embedder.convolution"),
    (r"model\.bn1", lambda _: "model.embedder.embedder.normalization"),
]


def _renamed(name: str) -> str:
    for pattern, replacement in _BACKBONE_NAMES:
        name = re.sub(pattern, replacement, name)
    return name


class DetectorNetwork(nn.Module):
    """Pictures in; for each of 100 queries, class probabilities and a box out."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        config = json.loads(file.with_name("config.json").read_bytes())
        if config.pop("backbone", None):
            config["backbone_config"] = ResNetConfig(out_features=["stage4"])
        logging.disable_progress_bar()
        detr, report = DetrForObjectDetection.from_pretrained(
            None,
            config=DetrConfig(**config),
            state_dict={
                _renamed(k): v for k, v in load_file(file).items() if "num_batches" not in k
            },
            output_loading_info=True,
        )
        if report["missing_keys"]:
            raise ValueError(f"it lacks the weights {min(report['missing_keys'])}")
        self.encoder_decoder = detr.model
        self.classes, self.boxes = detr.class_labels_classifier, detr.bbox_predictor

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Take RGB pictures (N, H, W, 3) from 0 to 255. Boxes are centre and size, from 0 to 1."""
        found = self.encoder_decoder(standardise(pictures.permute(0, 3, 1, 2).float()))
        queries = found.last_hidden_state
        return self.classes(queries).softmax(-1), self.boxes(queries).sigmoid()
