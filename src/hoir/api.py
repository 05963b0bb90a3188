"""The public functions that join a computation to its pages and pictures."""

from pathlib import Path
from typing import Unpack

from hoir.datasets import Data
from hoir.datasets.reading import name_of
from hoir.evaluation import Evaluation, cross_validate
from hoir.files import PathLike, check_writable
from hoir.inspection import Inspection, inspect_video
from hoir.options import OptionKeywords, Options
from hoir.recipe import RecipeLike, Settings, make_recipe


def evaluate(
    data: Data,
    *,
    shots: int | None = None,
    report: PathLike | None = None,
    recipe: RecipeLike = "default",
    settings: Settings | None = None,
    skip_unreadable: bool = False,
    **options: Unpack[OptionKeywords],
) -> Evaluation:
    """Cross-validate on subjects that the model has not seen.

    With `shots`, train on that many clips a class from half of the subjects instead. With
    `report`, write report.html in that folder.
    """
    chosen, how = make_recipe(recipe, settings), Options(**options)
    if report is not None:
        check_writable(report_file(report))
    evaluation = cross_validate(data, chosen, how, shots=shots, skip_unreadable=skip_unreadable)
    if report is not None:
        from hoir.report import write_report  # Matplotlib is slow to import

        write_report(
            evaluation, report_file(report), Path(*Path(name_of(data)).parts[-2:]).as_posix()
        )
    return evaluation


def report_file(folder: PathLike) -> Path:
    return Path(folder, "report.html")


def inspect(
    video: PathLike,
    out: PathLike | None = None,
    *,
    recipe: RecipeLike = "default",
    settings: Settings | None = None,
    **options: Unpack[OptionKeywords],
) -> Inspection:
    """Follow the people through every frame. With `out`, write what each stage sees there."""
    folder = None if out is None else Path(out)
    return inspect_video(Path(video), folder, make_recipe(recipe, settings), Options(**options))
