"""Timing the stages, when an experiment asks for it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_seconds: ContextVar[dict[str, float] | None] = ContextVar("seconds", default=None)


@contextmanager
def recording() -> Iterator[dict[str, float]]:
    """Collect the seconds that this thread spends in each stage."""
    token = _seconds.set(seconds := dict[str, float]())
    try:
        yield seconds
    finally:
        _seconds.reset(token)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Count this time for the stage, less what the stages inside it take."""
    if (seconds := _seconds.get()) is None:
        yield
        return
    started = time.perf_counter() - sum(seconds.values())
    yield
    spent = time.perf_counter() - sum(seconds.values()) - started
    seconds[name] = seconds.get(name, 0) + spent
