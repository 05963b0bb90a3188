"""The command line. It parses and prints; the Python API does the work."""

import io
import os
import sys
import warnings

from hoir.cli.commands import app
from hoir.errors import HoirError, InputWarning, UsageError


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0 when done, 1 for bad input and 2 for bad usage."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may be in any script
        sys.stdout.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        if not sys.warnoptions:
            warnings.simplefilter("ignore")
            warnings.simplefilter("default", InputWarning)
        warnings.showwarning = lambda message, *_, **__: print(
            f"Warning: {message}", file=sys.stderr
        )
        try:
            app(arguments, prog_name="hoir")
        except HoirError as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(2 if isinstance(error, UsageError) else 1)
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            sys.exit(f"Error: {where}{error.strerror or error}")
