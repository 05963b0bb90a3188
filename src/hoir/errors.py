"""The errors that users can act on. Front ends show their message and no traceback."""

import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Between the scheme and the host; and a query, or a piece of path in the same style.
_ADDRESS = re.compile(
    r"\b([a-z]{3,6}:/+)(?:.*@)?([^\s?;#=]*?)(?:[?;#]\S*|/[^/\s?;#]*=\S*)?(?!\S)", re.I
)


def without_secrets(text: str) -> str:
    """With any address in it cut down to its host and path, as cameras take passwords there."""
    return _ADDRESS.sub(r"\1\2", text)


class HoirError(Exception):
    """Something that the user can put right."""

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))


class InputError(HoirError):
    """A file, folder or network that cannot be used. The message names it and the cause."""


class UsageError(HoirError, ValueError):
    """An option or setting that cannot work. The message says what to pass instead."""


class InputWarning(UserWarning):
    """Input that was used, but not whole."""


def describe_error(error: Exception) -> str:
    """One line for the user."""
    if isinstance(error, OSError):
        return f"{error.filename}: " * bool(error.filename) + str(error.strerror or error)
    return str(error) if isinstance(error, HoirError) else f"{type(error).__name__}: {error}"


@contextmanager
def showing_warnings(show: Callable[[str], object]) -> Iterator[None]:
    """Pass on each of hoir's warnings once, and hide its libraries' unless Python is told to."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    with warnings.catch_warnings():
        if not sys.warnoptions:
            warnings.simplefilter("ignore")
            warnings.simplefilter("default", InputWarning)
        warnings.showwarning = lambda message, *_, **__: show(str(message))  # type: ignore[assignment]
        yield
