"""Split blocks of text into rows and cells, and quote cells for writing.

A *row* is one line that is not a comment, and its *cells* are the parts between the delimiters.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.text import Cells
from subconf.errors import SubconfError
from subconf.io.text_blocks import Block, blocks_of, decode, from_line, is_whole_file, lines

SAMPLE_ROWS = 30
COMMENTS = "#%"
SPACE = " "  # As a delimiter: any run of white space.

NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_OPEN_QUOTE = re.compile(r'(?:^|[,;|\t])"(?:[^"]|"")*+$')
_EXCEL_HINTS = {"sep=,", "sep=;", "sep=\t", "sep=|"}
_WIDE_SPACE = re.compile("[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
_INTEGERS = re.compile(r"\d+([ \t,;])\d+(?:\1\d+)*")
_SPACED_NUMBERS = re.compile(r"\d+\s+-?[\d.]+(?:\s+-?[\d.]+)*")
_DIVIDED = re.compile(r"[\s;,|]")
_ENCLOSED = re.compile(r'"[^"]*"|\s\{.*\}$|\s#\s.*')
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Row(NamedTuple):
    number: int  # Of its line, from 1.
    cells: list[str]
    line: str


def unclear(
    reason: str, remedy: str, rows: Sequence[Sequence[str]], headings: Sequence[str] | None = None
) -> SubconfError:
    """The error for a table that could be meant in more than one way. It shows the first rows."""

    def shown(cells: Sequence[str]) -> str:
        return printable(" | ".join(cell[:40] for cell in cells[:12])) + " | ..." * (
            len(cells) > 12
        )

    table = [f"  header: {shown(headings)}"] if headings else []
    table += [f"  row {i}:  {shown(cells)}" for i, cells in enumerate(rows[:3], 1)]
    return SubconfError("\n".join([f"{reason}; {remedy}. It was understood as:", *table]))


class Text:
    """A file of delimited rows, to be read once.

    Attributes
    ----------
    preamble : list of (int, str)
        The comments above the first row, with their numbers.
    delimiter : str
    doubtful : list of (int, str)
        The comments met so far that could be rows.
    """

    def __init__(
        self, stream: IO[bytes], delimiter: str | None = None, comments: str = COMMENTS
    ) -> None:
        if not isinstance(comments, str):
            raise SubconfError(f"comments must be the characters that start one, not {comments!r}")
        self._marks = tuple(comments)
        self._marks_chosen = comments != COMMENTS
        self._joins_lines = delimiter != SPACE
        self._rest = _outside_quotes(blocks_of(stream))
        self._seen: list[Block] = []
        self.preamble: list[tuple[int, str]] = []
        self.doubtful: list[tuple[int, str]] = []
        self._unseen = self._filled_lines()
        self._lines: list[tuple[int, str]] = []  # The first filled lines, and their rows.
        self._rows: list[Row] = []
        first = "".join([line for _, line in self._sample(1)])
        if not self.is_one_block():  # Later blocks are not kept, so the head must be taken now.
            self._sample()
        if delimiter is None:
            plain = _INTEGERS.fullmatch(first)
            delimiter = plain[1] if plain else _delimiter([line for _, line in self._sample()])
        elif not isinstance(delimiter, str) or len(delimiter) != 1 or delimiter in '"\r\n':
            raise SubconfError(f"the delimiter must be one character, not {delimiter!r}")
        self.delimiter = delimiter

    def is_comment(self, line: str) -> bool:
        return line.lstrip().startswith(self._marks) or line in _EXCEL_HINTS

    def skip(self, comment: str, number: int) -> None:
        """Pass over a comment, and remember it if it could be a row with a name like #tag."""
        if comment[1:2].isalnum() and comment not in _EXCEL_HINTS and not self._marks_chosen:
            self.doubtful.append((number, comment))

    def check_comments(self, is_row: Callable[[int, list[str]], bool], remedy: str = "") -> None:
        """Refuse the file if `is_row` holds for the number and cells of a `doubtful` comment."""
        for number, line in self.doubtful:
            if is_row(number, cells := line.split(self.delimiter.strip(" ") or None)):
                remedy = remedy or (
                    "give comments='' (--comments '') for a row, or "
                    f"comments={line[0]!r} for a comment"
                )
                raise unclear(f"line {number} could be a row or a comment", remedy, [cells])

    def head(self, limit: int = SAMPLE_ROWS) -> list[Row]:
        """The rows in the first `limit` filled lines. Looking at them does not consume them.

        A limit above the default must be asked for before the `blocks` are read.
        """
        if len(self._rows) < limit:
            more = self._sample(limit)[len(self._rows) :]
            self._rows += [Row(number, self.cells(line, number), line) for number, line in more]
        return [row for row in self._rows[:limit] if any(row.cells)]

    def first(self) -> Row | None:
        """The first row of the `head`."""
        rows = self.head(1) or self.head()
        return rows[0] if rows else None

    def lines(self, block: Block) -> Iterator[tuple[int, str]]:
        """The lines of a block with their numbers. A quoted cell may continue over several."""
        return self._joined(lines(block)) if b'"' in block.data else lines(block)

    def _joined(self, numbered: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        for number, line in numbered:
            parts = [line]
            unclosed = self._joins_lines and line.count('"') % 2 and _OPEN_QUOTE.search(line)
            for _, more in numbered if unclosed and not self.is_comment(line) else ():
                parts.append(more)
                if more.count('"') % 2:
                    break
            yield number, "\n".join(parts)

    def blocks(self, first_line: int = 1) -> Iterator[Block]:
        """The file in blocks from this line on, which must be in the `head` or just after it."""
        return from_line(chain(self._seen, self._rest), first_line)

    def is_one_block(self) -> bool:
        """Whether the file is so short that it certainly ends with its first block."""
        return is_whole_file(self._seen)

    def rows(self) -> Iterator[Row]:
        """Every row that is neither empty nor a comment."""
        return chain.from_iterable(map(self.rows_of, self.blocks()))

    def rows_of(self, block: Block) -> Iterator[Row]:
        for number, line in self.lines(block):
            if self.is_comment(line):
                self.skip(line, number)
            elif any(cells := self.cells(line, number)):
                yield Row(number, cells, line)

    def regular_cells(self, block: Block, width: int, filled: int | None = None) -> Cells | None:
        """Split a whole block in one call, or return None if it must be read line by line.

        Every line must have `width` cells that need no unquoting or trimming. None of the first
        `filled` cells of a line may be empty; by default, none at all.
        """
        if (self.delimiter == "\t" and width == 1) or not self._suits_kernel(block):
            return None
        marks = "".join(self._marks).encode()
        return Cells.split(block.data, ord(self.delimiter), marks, width, filled or width)

    def ragged_cells(self, block: Block) -> tuple[Cells, NDArray[np.int64]] | None:
        """Like `regular_cells`, for lines of any width. It also returns the width of each."""
        if not self._suits_kernel(block) or b"sep=" in block.data:
            return None
        found = Cells.split_ragged(block.data, ord(self.delimiter), "".join(self._marks).encode())
        # In a table with tabs, spaces divide a line that has none.
        return None if found and self.delimiter == "\t" and (found[1] == 1).any() else found

    def _suits_kernel(self, block: Block) -> bool:
        """Whether the delimiter and all white space are ASCII, as the C kernel assumes."""
        number, data = block
        return self.delimiter.isascii() and (
            data.isascii() or not _WIDE_SPACE.search(decode(data, number))
        )

    def cells(self, line: str, number: int) -> list[str]:
        """A line's cells, without their quotes and the space around them."""
        delimiter = SPACE if self.delimiter == "\t" and "\t" not in line else self.delimiter
        if '"' not in line:
            cells = line.split() if delimiter == SPACE else [*map(str.strip, line.split(delimiter))]
        else:
            line = line.strip() if delimiter == SPACE else line.rstrip(" ")
            try:
                found = next(
                    csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
                )
            except csv.Error:
                raise SubconfError(
                    f"line {number} has a quote that is not closed at the end of its cell: "
                    f"{excerpt(line)}"
                ) from None
            cells = [cell if _quoted(cell) in line else cell.strip() for cell in found]
        if self.delimiter != SPACE and "'" in line:
            cells = [cell[1:] if cell[:1] == "'" and _is_formula(cell) else cell for cell in cells]
        return cells

    def _sample(self, limit: int = SAMPLE_ROWS) -> list[tuple[int, str]]:
        self._lines += islice(self._unseen, max(limit - len(self._lines), 0))
        return self._lines[:limit]

    def _filled_lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are neither blank nor comments, read ahead as far as they are wanted."""
        above = True
        for block in self._rest:
            self._seen.append(block)
            raw = enumerate(io.BytesIO(block.data), block.number)
            numbered = ((number, decode(data[:-1], number)) for number, data in raw)
            for number, line in self._joined(numbered) if b'"' in block.data else numbered:
                if self.is_comment(line):
                    self.preamble += [(number, line)] * above
                elif line and not line.isspace():
                    above = False
                    yield number, line


def _outside_quotes(blocks: Iterator[Block]) -> Iterator[Block]:
    """The blocks, but with each that may end inside quotes joined to the next."""
    for number, data in blocks:
        parts, odd = [data], b'"' in data and data.count(b'"') % 2
        while odd and len(parts) < 8 and (more := next(blocks, None)):
            parts.append(more.data)
            odd = not more.data.count(b'"') % 2
        yield Block(number, b"".join(parts))


def excerpt(line: str) -> str:
    return repr(line if len(line) <= 60 else line[:57] + "...")


def keyword(cell: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, cell.casefold()))


def printable(text: str) -> str:
    """Text from a file, with the characters that would steer a terminal spelled out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def as_cell(value: str, delimiter: str) -> str:
    """Text as it must be written to be read back, and to stay text in a spreadsheet."""
    if "\n" in value or "\r" in value or "\0" in value:
        raise SubconfError(
            f"{value!r} holds a line break or NUL, which a line of text cannot; write .parquet"
        )
    if delimiter != SPACE and _is_formula(value):
        value = "'" + value
    plain = re.fullmatch(r'(?!```|~~~)[^\s,;|"#%{\ufeff]+', value) and (
        delimiter == SPACE or value != "source"
    )
    return value if plain else _quoted(value)


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not re.fullmatch(r"-\d+(\.\d+)?", cell.lstrip("'"))


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _delimiter(sample: list[str]) -> str:
    """The first of tab, semicolon, comma and bar that half of the lines have, else white space.

    A candidate is passed over if it leaves numbers with spaces between them in one of the first two
    cells. In ``1 2 0,5``, for example, the comma is a decimal mark.
    """
    enclosing = any(map("".join(sample).__contains__, '"{#'))
    bare = [_ENCLOSED.sub("x", line) for line in sample] if enclosing else sample
    bare = list(filter(_DIVIDED.search, bare))
    for delimiter in filter("".join(bare).__contains__, "\t;,|"):
        rows = [line for line in bare if delimiter in line]
        spaced = [
            any(_SPACED_NUMBERS.fullmatch(cell.strip()) for cell in line.split(delimiter)[:2])
            for line in rows
            if " " in line or (delimiter != "\t" and "\t" in line)
        ]
        if 2 * len(rows) >= len(bare) and 2 * sum(spaced) <= len(rows):
            inner = rf"[^\s{delimiter}]+[{delimiter}]\S*[^\s{delimiter}]"
            if all(re.fullmatch(f"{inner} +{inner}(?: .*)?", line) for line in bare):
                raise SubconfError(
                    f"either {delimiter!r} or the space could divide {excerpt(bare[0])}; "
                    "name the delimiter"
                )
            return delimiter
    return SPACE
