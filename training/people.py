"""Labelled crops of people, read from zip files, and the scores of a network on them."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from hoir.networks.body_layout import CROP_MARGIN, CROP_PX, JOINTS, read_joints
from hoir.networks.body_module import BodyLogits


@dataclass
class People:
    """Square crops, each centred on one person."""

    pictures: Tensor  # (N, 3, side, side), RGB from 0 to 255
    masks: Tensor  # (N, 1, side, side), from 0 to 255
    has_mask: Tensor  # (N,)
    joints: Tensor  # (N, 13, 2), from 0 to 1 across the crop; NaN where unlabelled

    def __len__(self) -> int:
        return len(self.pictures)

    def __getitem__(self, rows: Tensor | slice) -> "People":
        return People(*(column[rows] for column in vars(self).values()))

    def to(self, device: str) -> "People":
        return People(*(column.to(device) for column in vars(self).values()))


def read_people(files: Iterable[Path]) -> People:
    """Read zip files that hold images/ID.webp, masks/ID.png where there is one, and joints.csv."""
    rows = []
    for file in files:
        with zipfile.ZipFile(file) as archive:
            names = set(archive.namelist())
            for row in csv.DictReader(io.StringIO(archive.read("joints.csv").decode())):
                picture = _decode(archive, f"images/{row['id']}.webp", cv2.IMREAD_COLOR_RGB)
                mask = np.zeros(picture.shape[:2], bool)
                if has_mask := (name := f"masks/{row['id']}.png") in names:
                    mask = _decode(archive, name, cv2.IMREAD_GRAYSCALE) > 0
                pixels = [[row[f"{joint}_{axis}"] or "nan" for axis in "xy"] for joint in JOINTS]
                joints = np.array(pixels, np.float32) / len(picture)
                joints[[row[f"{joint}_known"] == "0" for joint in JOINTS]] = np.nan
                rows.append(
                    (picture.transpose(2, 0, 1), mask[None] * np.uint8(255), has_mask, joints)
                )
    return People(*(torch.from_numpy(np.stack(column)) for column in zip(*rows, strict=True)))


def _decode(archive: zipfile.ZipFile, name: str, flags: int) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.frombuffer(archive.read(name), np.uint8), flags))


def as_crops(pictures: Tensor, side_px: int = CROP_PX) -> Tensor:
    """Resize pictures (N, 3, H, W) to a network's input (N, side, side, 3)."""
    resized = F.interpolate(pictures.float(), side_px, mode="bilinear", antialias=True)
    return resized.permute(0, 2, 3, 1)


@torch.no_grad()
def score(
    network: Callable[[Tensor], BodyLogits], people: People, side_px: int = CROP_PX
) -> dict[str, float]:
    """The share of joints within a tenth of the person's longer side, and the mean mask IoU."""
    hits, overlaps = [], []
    for start in range(0, len(people), 64):
        batch = people[start : start + 64]
        heat, visibility, mask = (x.float() for x in network(as_crops(batch.pictures, side_px)))
        found = read_joints(heat.cpu().numpy(), visibility.cpu().numpy())[..., :2]
        errors = np.linalg.norm(found - batch.joints.cpu().numpy(), axis=-1)
        hits += list(errors[~np.isnan(errors)] <= 0.1 / CROP_MARGIN)
        inside = F.interpolate(mask[:, None], batch.masks.shape[-1], mode="bilinear") > 0
        truth = batch.masks > 127
        overlap = (inside & truth).sum((1, 2, 3)) / (inside | truth).sum((1, 2, 3)).clamp(min=1)
        overlaps += overlap[batch.has_mask].tolist()
    return {"joints": float(np.mean(hits)), "mask": float(np.mean(overlaps))}
