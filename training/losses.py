"""How far a body network's output is from the labels, and from a teacher's output."""

import torch
from torch import Tensor
from torch.nn import functional as F

from hoir.networks.body_layout import HEAT_CELLS, MASK_CELLS
from hoir.networks.body_module import BodyLogits
from training.people import People

_MASK_WEIGHT = 4.0


def label_loss(logits: BodyLogits, people: People) -> Tensor:
    """Cross-entropy against a Gaussian at each labelled joint, visibility, and the mask."""
    known = ~people.joints[..., 0].isnan()
    cells = torch.arange(HEAT_CELLS, device=known.device) + 0.5
    offsets = cells - HEAT_CELLS * people.joints.nan_to_num()[..., None]
    across, down = (-(offsets**2) / 2).softmax(-1).unbind(2)
    heat = down[..., :, None] * across[..., None, :]
    masks = F.interpolate(people.masks / 255, MASK_CELLS, mode="area")[:, 0]
    return _loss(logits, (heat, known.float(), masks), known.float(), people.has_mask.float())


def teacher_loss(logits: BodyLogits, taught: BodyLogits) -> Tensor:
    """The same against the teacher's probabilities, which cover what the labels leave out."""
    heat, visibility, mask = (x.float() for x in taught)
    targets = heat.flatten(2).softmax(2), visibility.sigmoid(), mask.sigmoid()
    return _loss(logits, targets, 0.2 + 0.8 * targets[1], torch.ones_like(mask[:, 0, 0]))


def _loss(
    logits: BodyLogits, targets: BodyLogits, joint_weights: Tensor, mask_weights: Tensor
) -> Tensor:
    heat, visibility, mask = (x.float() for x in logits)
    joints = -(targets[0].flatten(2) * heat.flatten(2).log_softmax(2)).sum(2)
    masks = F.binary_cross_entropy_with_logits(mask, targets[2], reduction="none").mean((1, 2))
    return (
        (joints * joint_weights).sum() / joint_weights.sum().clamp(min=1)
        + _MASK_WEIGHT * (masks * mask_weights).sum() / mask_weights.sum().clamp(min=1)
        + 0.5 * F.binary_cross_entropy_with_logits(visibility, targets[1])
    )
