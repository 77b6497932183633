"""Text for the terminal. Results go to standard output, and all else to standard error."""

from __future__ import annotations

import sys


def printable(text: str) -> str:
    """Text from a file, with the characters that would steer a terminal spelled out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def say(line: str) -> None:
    """Write one line of progress, summary or warning to standard error."""
    print(printable(line), file=sys.stderr, flush=True)
