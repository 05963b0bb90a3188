"""Train the body network. Run the same command again to resume.

python -m training.train_body PEOPLE_FOLDER --out runs/body
"""

import argparse
import math
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional as F

from hoir.networks.body_layout import CROP_PX
from hoir.networks.body_module import BodyNetwork
from training.augment import degrade, move, paste
from training.losses import label_loss, teacher_loss
from training.people import People, as_crops, read_people, score
from training.teacher import TEACHER_PX, Teacher

CHECKPOINTS = 20


def fit(
    network: nn.Module,
    loss: Callable[[People], Tensor],
    validate: Callable[[], dict[str, float]],
    people: People,
    *,
    samples: int,
    peak_rate: float,
    checkpoint: Path,
    options: argparse.Namespace,
) -> None:
    """AdamW with a warm-up and a cosine decay. Each step has its own seed, so resuming is exact."""
    groups = defaultdict(list)
    for name, weights in network.named_parameters():
        peak = peak_rate / 20 if name.startswith("backbone") else peak_rate
        groups[peak, 0.05 if weights.ndim in (2, 4) else 0.0].append(weights)
    optimiser = torch.optim.AdamW(
        [{"params": w, "peak": peak, "weight_decay": decay} for (peak, decay), w in groups.items()],
        betas=(0.9, 0.98),
    )
    steps, done, started = max(samples // options.batch, 1), 0, time.monotonic()
    if checkpoint.exists():
        state = torch.load(checkpoint, options.device)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        done = state["done"]
    for step in range(done + 1, steps + 1):
        torch.manual_seed(options.seed * 10**7 + step)
        rate = min(30 * step / steps, 0.5 + 0.5 * math.cos(math.pi * (step - 1) / steps))
        for group in optimiser.param_groups:
            group["lr"] = rate * group["peak"]
        network.train()
        value = loss(people[torch.randint(len(people), (options.batch,), device=options.device)])
        optimiser.zero_grad()
        value.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 3.0)
        optimiser.step()
        if step % math.ceil(steps / CHECKPOINTS) == 0 or step == steps:
            network.eval()
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save({**state, "done": step}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            progress = f"{checkpoint.stem} {step}/{steps} {time.monotonic() - started:.0f} s"
            print(progress, f"loss {value.item():.3f}", validate(), flush=True)
    network.eval()


def run(network: nn.Module, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    with torch.autocast(crops.device.type, torch.bfloat16):
        return network(crops)


def train_teacher(train: People, held_out: People, options: argparse.Namespace) -> Teacher:
    """Fine-tune the teacher, then let it draw the masks that the training people lack."""
    teacher = Teacher(options.dinov2)
    teacher.to(options.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def loss(batch: People) -> Tensor:
        batch = move(paste(batch), TEACHER_PX)
        return label_loss(run(teacher, degrade(batch.pictures).permute(0, 2, 3, 1)), batch)

    fit(
        teacher,
        loss,
        partial(score, partial(run, teacher), held_out, TEACHER_PX),
        train,
        samples=options.teacher_samples,
        peak_rate=2e-3,
        checkpoint=options.out / "teacher.pt",
        options=options,
    )
    teacher.requires_grad_(False)
    unmasked = (~train.has_mask).nonzero()[:, 0]
    for start in range(0, len(unmasked), options.batch):
        rows = unmasked[start : start + options.batch]
        mask = run(teacher, as_crops(train.pictures[rows], TEACHER_PX))[2][:, None].float()
        mask = F.interpolate(mask, train.masks.shape[-1], mode="bilinear")
        train.masks[rows] = (255 * mask.sigmoid()).byte()
    train.has_mask[:] = True
    return teacher


def train_body(options: argparse.Namespace) -> None:
    """Train on all but every tenth person, and write body.safetensors in half precision."""
    options.out.mkdir(parents=True, exist_ok=True)
    torch.backends.cudnn.benchmark = True
    people = read_people(sorted(options.people.glob("train-*.zip"))).to(options.device)
    tenth = torch.arange(len(people), device=options.device) % 10 == 0
    train, held_out = people[~tenth], people[tenth]
    torch.manual_seed(options.seed)
    network = BodyNetwork()
    start = options.start or hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")
    network.load_state_dict(load_file(start), strict=False)
    network.to(options.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    teacher = train_teacher(train, held_out, options) if options.teacher_samples else None

    def loss(batch: People) -> Tensor:
        batch = move(paste(batch), TEACHER_PX if teacher else CROP_PX)
        pictures = degrade(as_crops(batch.pictures).permute(0, 3, 1, 2))
        logits = run(network, pictures.permute(0, 2, 3, 1))
        if teacher is None:
            return label_loss(logits, batch)
        taught = run(teacher, batch.pictures.permute(0, 2, 3, 1))
        return 0.25 * label_loss(logits, batch) + 0.75 * teacher_loss(logits, taught)

    fit(
        network,
        loss,
        partial(score, partial(run, network), held_out),
        train,
        samples=options.samples,
        peak_rate=options.rate,
        checkpoint=options.out / "body.pt",
        options=options,
    )
    weights = {
        name: (value.half() if value.is_floating_point() else value).contiguous().cpu()
        for name, value in network.state_dict().items()
    }
    save_file(weights, options.out / "body.safetensors")


def parse(arguments: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("people", type=Path, help="folder of train-*.zip files")
    parser.add_argument("--out", type=Path, default=Path("runs/body"))
    parser.add_argument("--samples", type=int, default=320_000)
    parser.add_argument("--teacher-samples", type=int, default=0, help="0 trains with no teacher")
    parser.add_argument("--batch", type=int, default=64)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--start", help="starting weights: a file of ResNet-18 or a body network")
    parser.add_argument("--rate", type=float, default=2e-3, help="the peak learning rate")
    parser.add_argument("--dinov2", default="facebook/dinov2-small", help="hub name or folder")
    return parser.parse_args(arguments)


if __name__ == "__main__":
    train_body(parse())
