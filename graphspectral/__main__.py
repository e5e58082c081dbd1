"""Lets `python -m graphspectral` run the command."""

import sys

from graphspectral.cli import main

if __name__ == "__main__":
    sys.exit(main())
