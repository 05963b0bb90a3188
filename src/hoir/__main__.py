"""`python -m hoir`."""

from hoir.cli import main

main()
