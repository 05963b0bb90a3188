"""The commands that use a model."""

import json
import signal
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import hoir
from hoir.cli import printing
from hoir.cli.data import LabelRate
from hoir.cli.groups import pairs
from hoir.cli.shared import Json, Objects, Shared, Skip, with_shared_options

_FILES = "Files to write"

Words = Annotated[
    str | None,
    Option("--labels", metavar="A,B", help="Actions in plain English, in place of MODEL."),
]


def _model(arguments: list[str], labels: str | None, shared: Shared) -> "hoir.Recognizer":
    """It takes MODEL from the start of the arguments, unless there are labels."""
    if shared.pop("recipe") != "default":
        raise hoir.UsageError(
            "a model keeps the recipe that it was trained with; leave out --recipe"
        )
    if labels is not None:
        if arguments[0].endswith(".hoir"):
            raise hoir.UsageError("give a model or --labels, not both")
        return hoir.from_labels(labels, **shared)
    if len(arguments) < 2:
        raise hoir.UsageError("give a model and then a video, or --labels and a video")
    return hoir.load(arguments.pop(0), **shared)


@with_shared_options
def predict(
    arguments: Annotated[
        list[str],
        Argument(
            metavar="MODEL VIDEO...",
            help="A file from hoir train, and videos or folders of images.",
        ),
    ],
    labels: Words = None,
    as_json: Json = False,
    *,
    shared: Shared,
) -> None:
    """Label whole clips."""
    predictions, unreadable = _model(arguments, labels, shared).predict_readable(arguments)
    if as_json:
        print(json.dumps([asdict(prediction) for prediction in predictions], indent=2))
    else:
        printing.predictions(predictions)
    for clip in unreadable:
        print(f"Error: {clip.message}", file=sys.stderr)
    raise typer.Exit(1 if unreadable else 0)


@with_shared_options
def timeline(
    arguments: Annotated[
        list[str],
        Argument(
            metavar="MODEL SOURCE...",
            help="A file from hoir train, and videos or folders of them; or camera:0, or the "
            "address of an RTSP or HTTP stream.",
        ),
    ],
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The events: .csv, .json, .jsonl, .eaf, .tsv (BORIS), .ls.json (Label Studio) or "
            ".vtt. Repeat it for more.",
            rich_help_panel=_FILES,
        ),
    ] = None,
    format: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Whatever the ending: csv, json, jsonl, elan, boris, label-studio or webvtt.",
            rich_help_panel=_FILES,
        ),
    ] = None,
    summary: Annotated[
        Path | None,
        Option(
            metavar="FILE.csv", help="Totals for each person and label.", rich_help_panel=_FILES
        ),
    ] = None,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE.png", help="A lane for each person.", rich_help_panel=_FILES),
    ] = None,
    overlay: Annotated[
        Path | None,
        Option(
            metavar="FILE.mp4", help="The video with people and events.", rich_help_panel=_FILES
        ),
    ] = None,
    labels: Words = None,
    names: Annotated[
        list[str] | None,
        Option("--name", metavar="[FILE:]N=NAME", help="Name person N. The same name merges."),
    ] = None,
    objects: Objects = None,
    max_people: Annotated[int, Option(help="How many to follow at once.")] = 5,
    duration_s: Annotated[
        float | None, Option("--duration", metavar="SECONDS", help="Stop live video after this.")
    ] = None,
    label_rate_hz: LabelRate = None,
    skip_unreadable: Skip = False,
    as_json: Json = False,
    *,
    shared: Shared,
) -> None:
    """Say who did what, with what, and when, in recordings or live video."""
    from hoir.datasets.annotations.events import event_record
    from hoir.video.live import is_live

    def announce(event: hoir.Segment, state: str) -> None:
        print(json.dumps({"state": state} | event_record(event)), flush=True)

    model, live = _model(arguments, labels, shared), any(map(is_live, arguments))
    optional: dict[str, Any] = {"on_event": announce} if live and not as_json else {}
    if label_rate_hz is not None:
        optional["label_rate_hz"] = label_rate_hz
    for stop in (signal.SIGINT, signal.SIGTERM):  # a service or a background job ends as cleanly
        signal.signal(stop, signal.default_int_handler)
    result = model.timeline(
        arguments,
        output,
        format=format,
        summary=summary,
        plot=plot,
        overlay=overlay,
        names=pairs(names, "--name 1=Ann"),
        objects=pairs(objects, "--object LABEL=OBJECT"),
        max_people=max_people,
        duration_s=duration_s,
        skip_unreadable=skip_unreadable,
        **optional,
    )
    if as_json:
        print(json.dumps([event_record(event) for event in result], indent=2))
    elif not live:
        printing.timeline(result, with_events=not output)
