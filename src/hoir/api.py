"""The public functions that join a computation to its pages and pictures."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from hoir.datasets import Data
from hoir.datasets.reading import name_of
from hoir.datasets.subsets import Classes
from hoir.evaluation import CrossValidation, Evaluation
from hoir.experiments import Experiments, run_experiments
from hoir.files import PathLike, check_writable
from hoir.inspection import Inspection, inspect_video
from hoir.options import OptionKeywords, Options
from hoir.recipe import RecipeLike, Settings, make_recipe


def evaluate(
    data: Data,
    *,
    classes: Classes | None = None,
    shots: int | None = None,
    leave_one_subject_out: bool = False,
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
    _check_report(report)
    evaluation = CrossValidation(
        data, chosen, how, classes, shots, leave_one_subject_out, skip_unreadable
    ).run(timelines=True)
    _write_report(Experiments(evaluation.recipe, evaluation), report, data)
    return evaluation


def experiment(
    data: Data,
    names: Iterable[str] | None = None,
    *,
    classes: Classes | None = None,
    shots: int | None = None,
    leave_one_subject_out: bool = False,
    report: PathLike | None = None,
    recipe: RecipeLike = "default",
    settings: Settings | None = None,
    skip_unreadable: bool = False,
    **options: Unpack[OptionKeywords],
) -> Experiments:
    """Repeat the papers' experiments: those named, or all that the data allows.

    They are accuracy, classifiers, ablation, parts, timing and embedding. The rest is as in
    `evaluate`.
    """
    chosen, how = make_recipe(recipe, settings), Options(**options)
    _check_report(report)
    if isinstance(data, Iterable) and not isinstance(data, str):
        data = list(data)  # it is read more than once
    test = CrossValidation(
        data, chosen, how, classes, shots, leave_one_subject_out, skip_unreadable
    )
    _write_report(result := run_experiments(test, names), report, data)
    return result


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


def report_file(folder: PathLike) -> Path:
    return Path(folder, "report.html")


def _check_report(folder: PathLike | None) -> None:
    if folder is not None:
        check_writable(report_file(folder))


def _write_report(result: Experiments, folder: PathLike | None, data: Data) -> None:
    if folder is not None:
        from hoir.report import write_report  # Matplotlib is slow to import

        write_report(result, report_file(folder), Path(*Path(name_of(data)).parts[-2:]).as_posix())
