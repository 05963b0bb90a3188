"""DATA, and the options that say how to read it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option
from typer.models import OptionInfo

import hoir
from hoir.cli.groups import option_group

if TYPE_CHECKING:
    from hoir.datasets import Data


def _option(metavar: str, text: str, *names: str) -> OptionInfo:
    option: OptionInfo = Option(*names, metavar=metavar, help=text, rich_help_panel="Annotations")
    return option


LabelRate = Annotated[
    float | None, _option("FPS", "Label Studio: the set-up's frameRate, if not 24.", "--label-rate")
]


def _data(
    data: Annotated[
        Path,
        Argument(
            metavar="DATA",
            help="A folder for each class, a table, a tool's annotations or a known data set.",
            readable=False,
        ),
    ],
    videos: Annotated[Path | None, _option("DIR", "Where the videos lie.")] = None,
    coded: Annotated[
        str | None,
        _option("all|LABEL|FILE.csv", "Where unlabelled time means none of the actions."),
    ] = None,
    subjects: Annotated[
        str | None, _option("person|FILE.csv", "The groups that cross-validation keeps together.")
    ] = None,
    tiers: Annotated[str | None, _option("A,B", "ELAN: the tiers that hold the labels.")] = None,
    label_rate_hz: LabelRate = None,
    class_names: Annotated[Path | None, _option("FILE", "MMAction2: a name on each line.")] = None,
) -> "Data":
    keywords = {name: value for name, value in locals().items() if value is not None}
    if keywords and "data" not in keywords:
        raise hoir.UsageError("these options say how to read DATA; give that too")
    return hoir.read_data(**keywords) if len(keywords) > 1 else data


with_data = option_group("data", _data)
with_optional_data = option_group("data", _data, data=None)
