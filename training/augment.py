"""Random changes to a batch of people, made on the training device."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from hoir.networks.body_layout import MIRRORED_JOINTS, PADDING_RGB
from training.people import People


def _uniform(like: Tensor, low: float, high: float, *shape: int) -> Tensor:
    """One draw for each sample, shaped to broadcast over pictures unless a shape is given."""
    return low + (high - low) * torch.rand(len(like), *(shape or (1, 1, 1)), device=like.device)


def _sometimes(chance: float, changed: Tensor, unchanged: Tensor | float) -> Tensor:
    chosen = _uniform(changed, 0, 1, *[1] * (changed.ndim - 1)) < chance
    return torch.where(chosen, changed, unchanged)


def _rectangles(like: Tensor, low: float, high: float) -> Tensor:
    """A random rectangle (N, 1, H, W) for each sample, with sides between shares of the crop."""
    steps = torch.linspace(0, 1, like.shape[-1], device=like.device)
    across, down = (
        (steps - _uniform(like, 0, 1)).abs() < _uniform(like, low, high) / 2 for _ in range(2)
    )
    return across & down.transpose(2, 3)


def paste(people: People) -> People:
    """Put some people in front of another photo, whose own person becomes a bystander."""
    pictures = people.pictures.float()
    side = pictures.shape[-1]
    shift = int(torch.randint(side // 4, 3 * side // 4, ()))
    backgrounds = pictures.roll(1, 0).roll(shift, 3)
    alpha = F.avg_pool2d(F.max_pool2d(people.masks / 255, 3, 1, 1), 3, 1, 1)
    alpha = torch.where(people.has_mask.view(-1, 1, 1, 1), alpha, 1.0)
    pasted = _sometimes(0.2, torch.lerp(backgrounds, pictures, alpha), pictures)
    return People(pasted, people.masks, people.has_mask, people.joints)


def move(people: People, side_px: int) -> People:
    """Mirror, turn, scale and shift. A few crops look at a corner instead, to show nobody."""
    like = people.joints
    angle = _sometimes(0.5, _uniform(like, -0.7, 0.7, 1), 0.0)
    scale = _uniform(like, math.log(0.72), math.log(1.3), 1).exp()
    scale = _sometimes(0.1, 0.65 * scale, scale)
    centre = _uniform(like, -0.18, 0.18, 2)
    empty = _uniform(like, 0, 1, 1) < 0.02
    scale, centre = torch.where(empty, 0.3, scale), torch.where(empty, 0.7 * centre.sign(), centre)
    mirrored = _uniform(like, 0, 1, 1) < 0.5
    stretch = _uniform(like, 0.88, 1.14, 1)
    axes = scale * torch.cat([torch.where(mirrored, -stretch, stretch), 1 / stretch], 1)
    turn = torch.cat([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(-1, 2, 2)
    to_source = turn * axes[:, None]

    size = [len(people), 1, side_px, side_px]
    grid = F.affine_grid(torch.cat([to_source, centre[..., None]], 2), size, align_corners=False)
    padding = like.new_tensor(PADDING_RGB).view(1, 3, 1, 1)
    pictures = F.grid_sample(people.pictures - padding, grid, align_corners=False)
    masks = F.grid_sample(people.masks.float(), grid, align_corners=False)
    joints = ((2 * people.joints - 1 - centre[:, None]) @ turn / axes[:, None] + 1) / 2
    joints = torch.where(mirrored[..., None], joints[:, MIRRORED_JOINTS], joints)

    # A frame's lower edge often cuts the person off.
    edge = _sometimes(0.15, _uniform(like, 0.55, 0.9), 1.0)
    in_frame = torch.linspace(0, 1, side_px, device=like.device)[:, None] <= edge
    lost = (joints < 0).any(2) | (joints[..., 0] > 1) | (joints[..., 1] > edge.view(-1, 1)) | empty
    masks = masks * in_frame * ~empty[..., None, None]
    joints = torch.where(lost[..., None], torch.nan, joints)
    return People(pictures * in_frame + padding, masks, people.has_mask | empty[:, 0], joints)


def degrade(pictures: Tensor) -> Tensor:
    """Hide a part, and make the picture small, blurred, dim, noisy or off in colour."""
    side = pictures.shape[-1]
    hidden = torch.where(_rectangles(pictures, 0.1, 0.35), pictures.roll(1, 0).flip(2), pictures)
    x = _sometimes(0.3, hidden, pictures)
    for chance, shrink in ((0.2, 2), (0.12, 3), (0.06, 4)):
        small = F.interpolate(x, side // shrink, mode="area")
        x = _sometimes(chance, F.interpolate(small, side, mode="bilinear"), x)
    x = _sometimes(0.08, F.avg_pool2d(x, (1, 7), 1, (0, 3)), x)
    x = torch.lerp(x.mean(1, keepdim=True), x, _sometimes(0.95, _uniform(x, 0.5, 1.4), 0.0))
    x = _sometimes(0.1, x.roll(1, 1), x) * _uniform(x, 0.88, 1.12, 3, 1, 1)
    x = 255 * (x / 255).clamp(0, 1) ** _uniform(x, 0.7, 1.4)
    x = x * _sometimes(0.15, _uniform(x, 0.2, 0.7), _uniform(x, 0.75, 1.25))
    return (x + torch.randn_like(x) * _sometimes(0.3, _uniform(x, 0, 6), 0.0)).clamp(0, 255)
