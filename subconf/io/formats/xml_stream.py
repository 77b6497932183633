"""Feed an XML file to Expat, but for the runs of nodes and edges that can be read at once.

No tree of the file is built. `runs` explains what a run is.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import IO, ClassVar
from xml.parsers import expat

from subconf._core.text import count_lines
from subconf.errors import SubconfError
from subconf.io.formats.runs import Hole, Run, RunFinder, plain_bytes

_CHUNK_BYTES = 1 << 19
_PLAIN = plain_bytes('&<>"')
_VALUE = re.compile(
    r'<data key="([^"]*)">([^<]*)|<attvalue for="([^"]*)" value="([^"]*)"|([\w:.-]+)="([^"]*)"'
)
CHILD = "/"  # It stands before the key in the name of a hole that is a child's value.


def record_pattern(child: str) -> re.Pattern[bytes]:
    """The pattern of a node or an edge with such children, and of the white space after it."""
    start = r'<(node|edge)(?:\s++[\w:.-]++="[^"<]*+")++\s*+'
    return re.compile(rf"({start}(?:/>|>(?:\s*+(?:{child}))*+\s*+</\2>))(\s*+)".encode())


class XmlReader:
    """The base of the readers of XML, which set the handlers of `parser`."""

    record: ClassVar[re.Pattern[bytes]]  # From `record_pattern`.
    varying: ClassVar[frozenset[str]]  # The attributes that may differ within a run.

    def __init__(self) -> None:
        self.parser = expat.ParserCreate(intern=None)
        self.parser.buffer_text = True
        self.started = -1  # A handler sets it to the byte at which the last node or edge started.
        self._fed = 0

    def add_run(self, tag: str, run: Run) -> bool:
        """Add nodes or edges like the one that has just ended, or else change nothing."""
        raise NotImplementedError

    def end_chunk(self) -> None:
        """It is called after each part of the file, so that the reader can save memory."""
        raise NotImplementedError

    def parse(self, stream: IO[bytes]) -> None:
        try:
            while data := stream.read(_CHUNK_BYTES):
                self._parse_chunk(data)
                self.end_chunk()
            self.parser.Parse(b"", True)
        except (KeyError, SubconfError) as error:
            fault = f"an element has no {error}" if isinstance(error, KeyError) else error
            raise SubconfError(f"line {self.parser.CurrentLineNumber}: {fault}") from None
        except (expat.ExpatError, LookupError, ValueError) as error:  # Or an unknown encoding.
            raise SubconfError(f"it is truncated, or not valid XML: {error}") from None
        del self.parser  # Break a reference cycle, to free memory.

    def _parse_chunk(self, data: bytes) -> None:
        finder, done = RunFinder(), 0
        while found := self.record.search(data, finder.due):
            record, tag, gap = (part.decode("latin-1") for part in found.groups())
            if (run := finder.find(data, found.end(1), gap, record, self._holes(record))) is None:
                continue
            self._feed(data[done : found.end(1)])
            done = found.end(1)
            # Expat must have taken the first record as one. It could lie in a comment, for example.
            if self.started == self._fed - len(record) and self.add_run(tag, run):
                self._feed(b"\n" * count_lines(data[done : run.end]))  # Errors name their lines.
                done = run.end
        self._feed(data[done:])

    def _feed(self, data: bytes) -> None:
        self._fed += len(data)
        self.parser.Parse(data)

    def _holes(self, record: str) -> Iterator[Hole]:
        for found in _VALUE.finditer(record):
            last = found.lastindex or 0
            name = found[last - 1] if found[5] else CHILD + found[last - 1]
            if not found[5] or name in self.varying:
                yield Hole(name, found.span(last), _PLAIN)
