"""How to run. Unlike a recipe, these do not define a model, and no model file keeps them."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, get_args

from hoir.errors import UsageError

Precision = Literal["int8", "bf16", "fp32"]
Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]


def progress_bar(steps: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
    """Pass the steps on, showing a bar on standard error if someone is watching it."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not (console.is_terminal or console.is_jupyter),
    ) as bar:
        task = bar.add_task(description, total=total)
        for step in steps:
            yield step
            bar.advance(task)


@dataclass(frozen=True)
class Options:
    """See docs/reference.md."""

    workers: int | None = None
    device: str = "cpu"
    precision: Precision = "int8"
    seed: int = 0
    cache: bool = True
    cluster: str | None = None
    progress: Progress = progress_bar

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise UsageError(f"workers must be 1 or more, not {self.workers}")
        if not re.fullmatch(r"cpu|mps|cuda(:\d+)?", self.device):
            raise UsageError(f"device must be cpu, cuda, cuda:N or mps, not {self.device!r}")
        if self.precision not in (known := get_args(Precision)):
            raise UsageError(f"precision must be one of {', '.join(known)}, not {self.precision!r}")
        if self.seed < 0:
            raise UsageError(f"seed must be 0 or more, not {self.seed}")


class OptionKeywords(TypedDict, total=False):
    """The options as the API's functions take them."""

    workers: int | None
    device: str
    precision: Precision
    seed: int
    cache: bool
    cluster: str | None
    progress: Progress
