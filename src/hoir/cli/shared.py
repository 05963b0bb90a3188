"""The options that commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from hoir.errors import UsageError

Shared = dict[str, Any]  # keywords for the Python API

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
    device: Annotated[str, Option(help="cpu, cuda, cuda:N or mps.", rich_help_panel=_RUN)] = "cpu",
    precision: Annotated[
        str, Option(help="The lowest to use on the CPU: int8, bf16 or fp32.", rich_help_panel=_RUN)
    ] = "int8",
    seed: Annotated[int, Option(help="Seeds every random choice.", rich_help_panel=_RUN)] = 0,
    no_cache: Annotated[
        bool, Option("--no-cache", help="Neither read nor keep cues.", rich_help_panel=_RUN)
    ] = False,
) -> Shared:
    pairs = [setting.partition("=") for setting in settings or []]
    if malformed := [key for key, equals, _ in pairs if not equals]:
        raise UsageError(f"--set takes KEY=VALUE, not {malformed[0]!r}")
    return {
        "recipe": recipe,
        "settings": {key.strip(): value.strip() for key, _, value in pairs},
        "workers": workers,
        "device": device,
        "precision": precision,
        "seed": seed,
        "cache": not no_cache,
    }


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared options in place of its first parameter, which receives them."""
    own = list(inspect.signature(command).parameters.values())[1:]
    shared = inspect.signature(_keywords).parameters

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        command(_keywords(**{name: arguments.pop(name) for name in shared}), **arguments)

    parameters = [*own, *shared.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
