"""The options that commands share."""

from typing import Annotated, Any

from typer import Option

from hoir.cli.groups import option_group, pairs

Shared = dict[str, Any]  # keywords for the Python API

Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
Skip = Annotated[bool, Option("--skip-unreadable", help="Leave out unreadable files, and go on.")]
Objects = Annotated[
    list[str] | None,
    Option("--object", metavar="LABEL=OBJECT", help="Give a label its object, such as a cane."),
]

_RECIPE, _RUN = "Recipe", "How to run"


def _keywords(
    recipe: Annotated[
        str,
        Option(
            metavar="NAME|FILE.toml",
            help="default, graph, markov or a file.",
            rich_help_panel=_RECIPE,
        ),
    ] = "default",
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="KEY=VALUE",
            help="Change one setting or stage.",
            rich_help_panel=_RECIPE,
        ),
    ] = None,
    workers: Annotated[
        int | None, Option(help="Cores to use.", show_default="all", rich_help_panel=_RUN)
    ] = None,
    cluster: Annotated[
        str | None,
        Option(
            metavar="ADDRESS", help="A Dask scheduler, for the video work.", rich_help_panel=_RUN
        ),
    ] = None,
    device: Annotated[str, Option(help="cpu, cuda, cuda:N or mps.", rich_help_panel=_RUN)] = "cpu",
    precision: Annotated[
        str, Option(help="The lowest to use on the CPU: int8, bf16 or fp32.", rich_help_panel=_RUN)
    ] = "int8",
    seed: Annotated[int, Option(help="Seeds every random choice.", rich_help_panel=_RUN)] = 0,
    no_cache: Annotated[
        bool, Option("--no-cache", help="Neither read nor keep cues.", rich_help_panel=_RUN)
    ] = False,
) -> Shared:
    return {
        "recipe": recipe,
        "settings": pairs(settings, "--set KEY=VALUE"),
        "workers": workers,
        "cluster": cluster,
        "device": device,
        "precision": precision,
        "seed": seed,
        "cache": not no_cache,
    }


with_shared_options = option_group("shared", _keywords)
