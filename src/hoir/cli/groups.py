"""Options that several commands have, written once."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from hoir.errors import UsageError

Command = Callable[..., None]


def option_group(
    name: str, gather: Callable[..., object], **defaults: object
) -> Callable[[Command], Command]:
    """Gives a command the parameters of `gather` in place of one, which receives its result."""
    group = {
        key: parameter.replace(default=defaults.get(key, parameter.default))
        for key, parameter in inspect.signature(gather).parameters.items()
    }

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            command(**{name: gather(**{key: arguments.pop(key) for key in group})}, **arguments)

        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for own in inspect.signature(command).parameters.values()
            for parameter in (group.values() if own.name == name else [own])
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def pairs(given: list[str] | None, usage: str) -> dict[str, str]:
    """The values of an option that is repeated as KEY=VALUE."""
    parted = [pair.partition("=") for pair in given or []]
    if malformed := [key for key, equals, _ in parted if not equals]:
        raise UsageError(f"write {usage}, not {malformed[0]!r}")
    return {key.strip(): value.strip() for key, _, value in parted}
