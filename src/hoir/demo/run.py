"""The demo: draw clips, train, evaluate and write a report."""

import itertools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from hoir.api import report_file
from hoir.demo.scenes import ACTIONS, RATE_HZ, draw_scene
from hoir.evaluation import CrossValidation, Evaluation
from hoir.experiments import Experiments
from hoir.files import check_writable, write_atomically
from hoir.model import train
from hoir.options import OptionKeywords, Options
from hoir.recipe import RecipeLike, Settings, make_recipe
from hoir.report import write_report
from hoir.video.writer import write_video

DRAWN = "These clips are drawn. They show how hoir works, not how accurate it is on real video."


@dataclass(frozen=True)
class Demo:
    model: Path
    report: Path
    evaluation: Evaluation


def draw_clips(folder: Path, subjects: int = 4, takes: int = 2, seed: int = 0) -> Path:
    """Write a folder of clips for each action, and return the table that lists them."""
    rows = ["path,label,subject"]
    for action, subject, take in itertools.product(ACTIONS, range(subjects), range(takes)):
        name = f"{action}/figure{subject + 1}_{take + 1}.mp4"
        write_video(folder / name, draw_scene(action, subject, take, seed).pictures, RATE_HZ)
        rows.append(f"{name},{action},figure{subject + 1}")
    write_atomically(table := folder / "labels.csv", "\n".join([*rows, ""]).encode())
    return table


def run_demo(
    out: Path,
    *,
    recipe: RecipeLike = "default",
    settings: Settings | None = None,
    **options: Unpack[OptionKeywords],
) -> Demo:
    chosen, how = make_recipe(recipe, settings), Options(**options)
    model, report = out / "demo.hoir", report_file(out)
    check_writable(report)
    table = draw_clips(out / "drawn-clips", seed=how.seed)
    train(table, model, recipe=chosen, **options)
    evaluation = replace(CrossValidation(table, chosen, how).run(), caveat=DRAWN)
    write_report(Experiments(chosen, evaluation), report, "the demo's drawn clips")
    return Demo(model, report, evaluation)
