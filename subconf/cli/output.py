"""Text for the terminal. Results go to standard output, and all else to standard error."""

from __future__ import annotations

import sys

from subconf.io.text import printable


def say(line: str) -> None:
    """Write one line of progress, summary or warning to standard error."""
    print(printable(line), file=sys.stderr, flush=True)
