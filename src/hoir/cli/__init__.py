"""The command line. It parses and prints; the Python API does the work."""

import io
import sys

from hoir.cli.commands import app
from hoir.errors import HoirError, UsageError, describe_error, showing_warnings


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0 when done, 1 for bad input and 2 for bad usage."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label may be in any script
        sys.stdout.reconfigure(errors="backslashreplace")
    with showing_warnings(lambda message: print(f"Warning: {message}", file=sys.stderr)):
        try:
            app(arguments, prog_name="hoir")
        except (HoirError, OSError) as error:
            print(f"Error: {describe_error(error)}", file=sys.stderr)
            sys.exit(2 if isinstance(error, UsageError) else 1)
