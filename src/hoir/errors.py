"""The errors that users can act on. Front ends show their message and no traceback."""


class HoirError(Exception):
    """Something that the user can put right."""


class InputError(HoirError):
    """A file, folder or network that cannot be used. The message names it and the cause."""


class UsageError(HoirError, ValueError):
    """An option or setting that cannot work. The message says what to pass instead."""


class InputWarning(UserWarning):
    """Input that was used, but not whole."""
