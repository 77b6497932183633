"""Read a stream of text in *blocks*, which are runs of whole lines in UTF-8."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from subconf._core.text import count_lines, join_texts
from subconf.errors import SubconfError

BLOCK_BYTES = 1 << 19
_FIRST_BYTES = 1 << 16
_NOT_TEXT = (
    "is not UTF-8 text; name its encoding, as in encoding='cp1252' or --encoding utf-16, or, if it "
    "is compressed, give it the suffix .gz, .bz2 or .xz"
)
_FENCE = re.compile(rb"(?m)^ {0,3}(?:`{3,}|~{3,})[ \t]*[\w+.-]*[ \t]*$")
_TABLE_RULE = re.compile(rb"\s*+(?=.*\|).*+\n((?=.*\|)(?=.*---)[-:| ]++)\n")


class Block(NamedTuple):
    number: int  # Of its first line.
    data: bytes  # Whole lines, each ending in a line feed.


def decode(data: bytes, first_line: int = 1) -> str:
    """UTF-8 text, or an error that names the line."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise SubconfError(f"line {line} {_NOT_TEXT}") from None


def recoded(stream: IO[bytes], encoding: str) -> IO[bytes]:
    """A stream of text in some encoding, as UTF-8."""
    try:
        if codecs.lookup(encoding).name == "utf-8":
            return stream
        return io.BytesIO(stream.read().decode(encoding).encode())
    except (LookupError, TypeError):
        raise SubconfError(f"encoding={encoding!r} is not an encoding of text") from None
    except UnicodeError as error:
        raise SubconfError(f"it is not in encoding={encoding!r}: {error}") from None


def whole_text(stream: IO[bytes]) -> str:
    return join_texts([decode(data, number) for number, data in blocks_of(stream)])


def from_line(blocks: Iterable[Block], first_line: int) -> Iterator[Block]:
    """The blocks without the lines above this one."""
    for number, data in blocks:
        if number < first_line:
            number, data = first_line, data.split(b"\n", first_line - number)[-1]
        if data:
            yield Block(number, data)


def lines(block: Block) -> Iterator[tuple[int, str]]:
    """Each line of a block, with its number."""
    return enumerate(decode(block.data, block.number).split("\n")[:-1], block.number)


def blocks_of(stream: IO[bytes]) -> Iterator[Block]:
    """The stream in blocks, with every line ending turned into a line feed.

    The first blocks are small, because most files are. Text that was pasted from Markdown loses
    its marks: the code fences if it starts with one, and the rule under a table's header.
    """
    number, size, fenced = 1, min(_FIRST_BYTES, BLOCK_BYTES), False
    while data := stream.read(size):
        if len(data) == size:
            data += stream.readline()
        if number == 1:
            data = data.removeprefix(codecs.BOM_UTF8)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if b"\0" in data:
            line = number + data.count(b"\n", 0, data.index(b"\0"))
            raise SubconfError(f"line {line} {_NOT_TEXT}")
        if number == 1:
            fenced = data.lstrip()[:1] in b"`~" and bool(_FENCE.match(data.lstrip()))
        if fenced:
            data = _FENCE.sub(b"", data)
        if number == 1 and b"|" in data and (rule := _TABLE_RULE.match(data)):
            data = data[: rule.start(1)] + data[rule.end(1) :]
        yield Block(number, data if data.endswith(b"\n") else data + b"\n")
        number, size = number + count_lines(data), min(2 * size, BLOCK_BYTES)


def is_whole_file(blocks: list[Block]) -> bool:
    """Whether a stream's first blocks are so short that they are certainly all of it."""
    return sum(len(block.data) for block in blocks) < min(_FIRST_BYTES, BLOCK_BYTES) // 2
