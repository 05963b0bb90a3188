"""The commands."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import hoir
from hoir.cli import printing, using
from hoir.cli.data import with_data, with_optional_data
from hoir.cli.groups import pairs
from hoir.cli.shared import Json, Objects, Shared, Skip, with_shared_options

if TYPE_CHECKING:
    from hoir.datasets import Data

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

Classes = Annotated[
    str | None,
    Option(metavar="A,B|graph|markov", help="Keep only these classes, or those of a paper."),
]
Shots = Annotated[int | None, Option(metavar="K", help="Train on only K clips a class.")]
EachSubject = Annotated[
    bool, Option("--leave-one-subject-out", help="Split so, whatever the folds and subjects.")
]
Report = Annotated[Path | None, Option(metavar="DIR", help="Write report.html here.")]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"hoir {version('hoir')}")
        raise typer.Exit


@app.callback()
def _top(
    _: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Recognise what people do with objects, from a few labelled clips. Start with: hoir demo"""


@app.command()
@with_shared_options
def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")] = Path("hoir-demo"),
    *,
    shared: Shared,
) -> None:
    """Draw sample clips, train, evaluate and write a report."""
    print(
        "Drawing sample clips, then training on them. "
        "The default recipe's first run fetches about 1 GB of networks."
    )
    from hoir.demo.run import run_demo

    printing.demo(run_demo(out, **shared))


@app.command()
@with_shared_options
@with_data
def train(
    data: "Data",
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    classes: Classes = None,
    objects: Objects = None,
    skip_unreadable: Skip = False,
    *,
    shared: Shared,
) -> None:
    """Fit a model on labelled clips or recordings, and save it as one file."""
    model = hoir.train(
        data,
        output,
        classes=classes,
        objects=pairs(objects, "--object LABEL=OBJECT"),
        skip_unreadable=skip_unreadable,
        **shared,
    )
    printing.trained(model, output)


@app.command()
@with_shared_options
@with_data
def evaluate(
    data: "Data",
    classes: Classes = None,
    shots: Shots = None,
    leave_one_subject_out: EachSubject = False,
    report: Report = None,
    skip_unreadable: Skip = False,
    as_json: Json = False,
    *,
    shared: Shared,
) -> None:
    """Cross-validate on people that the model has not seen."""
    result = hoir.evaluate(
        data,
        classes=classes,
        shots=shots,
        leave_one_subject_out=leave_one_subject_out,
        report=report,
        skip_unreadable=skip_unreadable,
        **shared,
    )
    if as_json:
        print(json.dumps(result.to_json(), indent=2))
    else:
        printing.evaluation(result, report)


@app.command()
@with_shared_options
@with_data
def experiment(
    data: "Data",
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="NAME",
            help="accuracy, classifiers, ablation, parts, timing or embedding; all if none.",
        ),
    ] = None,
    classes: Classes = None,
    shots: Shots = None,
    leave_one_subject_out: EachSubject = False,
    report: Report = None,
    skip_unreadable: Skip = False,
    as_json: Json = False,
    *,
    shared: Shared,
) -> None:
    """Repeat the papers' experiments, with any recipe and data."""
    result = hoir.experiment(
        data,
        names,
        classes=classes,
        shots=shots,
        leave_one_subject_out=leave_one_subject_out,
        report=report,
        skip_unreadable=skip_unreadable,
        **shared,
    )
    if as_json:
        print(json.dumps(result.to_json(), indent=2))
    else:
        printing.experiments(result, report)


app.command()(using.predict)
app.command()(using.timeline)


@app.command()
@with_shared_options
def inspect(
    video: Annotated[
        Path, Argument(metavar="VIDEO", help="A video or a folder of images.", readable=False)
    ],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write pictures and masks here.")
    ] = None,
    as_json: Json = False,
    *,
    shared: Shared,
) -> None:
    """Show what each stage sees in a video."""
    result = hoir.inspect(video, out, **shared)
    if as_json:
        print(json.dumps(asdict(result), indent=2))
    else:
        printing.inspection(result, out)


@app.command()
@with_shared_options
@with_optional_data
def serve(
    data: "Data | None",
    project: Annotated[
        Path | None, Option(metavar="DIR", help="Where labels, the model and uploads are kept.")
    ] = None,
    model: Annotated[
        Path | None,
        Option(metavar="FILE", help="Start from this model, in place of the project's."),
    ] = None,
    port: Annotated[int, Option(show_default="any free one", help="On 127.0.0.1.")] = 0,
    browser: Annotated[bool, Option(help="Open the app in the browser.")] = True,
    *,
    shared: Shared,
) -> None:
    """Label, train, review and correct in the browser. DATA may also be a folder of videos."""
    hoir.serve(data, project=project, model=model, port=port, browser=browser, **shared)


@app.command()
def cache(
    clear: Annotated[bool, Option("--clear", help="Empty it. All can be made again.")] = False,
    as_json: Json = False,
) -> None:
    """Show what the cache holds, or clear it."""
    from hoir.cache import cache_folder, cache_sizes, clear_cache, limit_bytes

    if clear:
        clear_cache()
    folder, sizes, limit = str(cache_folder()), cache_sizes(), round(limit_bytes())
    if as_json:
        print(json.dumps({"folder": folder, "bytes": sizes, "limit_bytes": limit}, indent=2))
    else:
        printing.cache(folder, sizes, limit)
