"""Read many records of a markup format at once, where they differ only in their values.

A program writes all the nodes of a file in one form, and all its edges in another. So a reader
parses one record as usual, and takes its text as a form with a *hole* for each value. The *run* of
records that follow in the same form is then split in C. A hole holds only ASCII characters that
have no special meaning, so a run says just what the parser would have found. Everything else,
including every error, is left to the parser.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from subconf._core.text import Cells

_WINDOWS = 1 << 13, 1 << 19  # The least and the most characters that are matched at once.
_WORTHWHILE = 1 << 11  # A run of fewer characters is no quicker than the parser.
_LONGEST_WAIT = 1 << 16


def plain_bytes(special: str) -> bytes:
    """A flag for each byte, which is set for printable ASCII other than `special`."""
    return bytes(32 <= byte < 127 and chr(byte) not in special for byte in range(256))


class Hole(NamedTuple):
    name: str
    span: tuple[int, int]  # Of the value in the text of the record.
    allowed: bytes  # From `plain_bytes`.


class Run(NamedTuple):
    """Records of one form."""

    size: int  # The number of records.
    end: int  # In the text.
    names: list[str]  # Of the holes.
    cells: Cells

    def values(self, *names: str) -> Cells:
        """These values of each record in turn. Of holes with the same name, the last one counts."""
        index = {name: i for i, name in enumerate(self.names)}
        return self.cells.columns([index[name] for name in names], len(self.names))


class RunFinder:
    """Looks for runs, and does so ever more rarely for as long as they are short.

    Attributes
    ----------
    due : int
        The place in the text before which it is not worth looking again.
    """

    def __init__(self) -> None:
        self.due = self._wait = self._length = 0

    def find(
        self, text: str | bytes, end: int, gap: str, record: str, holes: Iterable[Hole]
    ) -> Run | None:
        """The records that follow `record`, which ends at `end`, each with `gap` in front."""
        pieces, names, allowed, done = [gap], [], [], 0
        for name, (start, stop), flags in holes:
            pieces[-1:] = [pieces[-1] + record[done:start], ""]
            names.append(name)
            allowed.append(flags)
            done = stop
        pieces[-1] += record[done:]
        run = None
        if names and all(map(str.isascii, pieces)):
            data, at = (text, end) if isinstance(text, bytes) else (self._window(text, end), 0)
            cells, stop = Cells.matching(data, at, list(map(str.encode, pieces)), allowed)
            run = Run(len(cells) // len(names), end + stop - at, names, cells) if cells else None
        self._length = run.end - end if run else 0
        self._wait = 0 if self._length >= _WORTHWHILE else min(2 * self._wait + 1, _LONGEST_WAIT)
        self.due = end + self._length + self._wait // 4  # The first tries follow each other.
        return run

    def _window(self, text: str, start: int) -> bytes:
        """A part of the text as bytes. A run is ASCII, so its places are the same in both."""
        least, most = _WINDOWS
        return text[start : start + min(least + 4 * self._length, most)].encode()
