"""The errors that users can act on. Front ends show their message and no traceback."""

import re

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
