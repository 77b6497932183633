"""Read edge lists.

A block whose lines are all alike is split in one call. Any other block is read line by line,
which gives the same result, and the line's number where something is wrong.
"""

from __future__ import annotations

import re
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.io.columns import choose_columns, find_header
from subconf.io.numbering import DIGITS, TEXT, Names, Numbering, plain_integers
from subconf.io.records import Options, Records, counted
from subconf.io.text import SPACE, Block, Row, Text, decode, excerpt, keyword, lines

DECLARATION = "# subconf:"  # Then "directed" or "undirected", and perhaps "layered".
ISOLATED = "# isolated:"
DIRECTIONS = {"directed": True, "undirected": False}

_KONECT = re.compile(r"%\s*(sym|asym|bip)\b")
_AFTERTHOUGHT = re.compile(r'\s(?:\{[^"]*\}\s*|#\s[^"]*)$')  # NetworkX's data, or a comment.


def read_edge_list(stream: IO[bytes], options: Options) -> Records:
    return _Reader(Text(stream, options.delimiter, options.comments), options).records()


class _Reader:
    def __init__(self, text: Text, options: Options) -> None:
        self.text, self.options = text, options
        self.notes: list[str] = []
        self.isolated: list[str] = []
        self.commented: list[int] = []  # The comments that could be edges.
        self.header, self.first = find_header(text.head(), options)
        self.headings = self.header and self.header.cells
        self.columns = choose_columns(self.headings, options)
        self.directed: bool | None = None
        self.bipartite = options.bipartite
        self._read_declarations()
        self.used = [column for column in self.columns[:3] if column is not None]
        self.width = len(self.headings or (self._cells_of_first() if self.first else ()))

    def _cells_of_first(self) -> list[str]:
        assert self.first is not None
        cells = self.first.cells
        if self.text.delimiter == SPACE and len(cells) > 2:
            return cells[: len(cells) - len(_afterthought(" ".join(cells)).split())]
        return cells

    def _read_declarations(self) -> None:
        for _, (line,) in self.text.preamble:
            if line.startswith(DECLARATION):
                words = re.findall("[a-z]+", line)
                self.directed = next((DIRECTIONS[w] for w in words if w in DIRECTIONS), None)
                if "layered" in words and self.columns.layer is None:
                    self.columns = self.columns._replace(layer=2)
            elif (konect := _KONECT.match(line)) and self.directed is None:
                self.directed = True if konect[1] == "asym" else None
                self.bipartite = konect[1] == "bip" if self.bipartite is None else self.bipartite
        words = [keyword(heading) for heading in self.headings or ()]
        if self.first and "type" in words[: len(self.first.cells)]:
            self.directed = DIRECTIONS.get(self.first.cells[words.index("type")].lower())
            if self.directed is not None:
                self.columns = self.columns._replace(direction=words.index("type"))

    def records(self) -> Records:
        top = self.header or self.first
        for number, (line,) in self.text.preamble:
            self._read_comment(line, number)
        ends, layers = Numbering(), Numbering()
        start = top.number + (top is self.header) if top else len(self.text.preamble) + 1
        for whole in self.text.blocks(start):
            for block in _apart_from_comments(whole):
                names, layer_names = self._split_at_once(block) or self._split_by_line(block)
                ends.add(names)
                layers.add(layer_names)
        ends.add(self.isolated)
        names, vertices = ends.finish()
        edges = vertices[: len(vertices) - len(self.isolated)].reshape(-1, 2)
        if not len(names) and self.directed is None:
            raise SubconfError("it holds no edges")
        self._note_doubts(names, edges)
        self.notes += self.columns.dropped(self.width, self.headings)
        records = Records(edges, names, self.directed, notes=self.notes)
        if self.columns.layer is not None:
            records.layers = np.take(*layers.finish())
        return separate_sides(records) if self.bipartite else records

    def _split_at_once(self, block: Block) -> tuple[Names, Names] | None:
        """The ends and the layers, if every line has the same cells and nothing to unquote."""
        data, delimiter, width = block.data, self.text.delimiter, self.width
        if max(self.used) >= width or not delimiter.isascii():
            return None
        row = (delimiter * (width - 1) + "\n").encode()
        skeleton = data.translate(None, DIGITS)
        if delimiter == SPACE and not _repeats(row, skeleton):
            data = _single_spaced(data)
            skeleton = data.translate(None, DIGITS)
        if n_rows := _repeats(row, skeleton):
            spaced = data if delimiter in " \t" else data.replace(row[:1], b" ")
            values = plain_integers(spaced, n_rows * width, len(skeleton))
            if values is not None:
                table = values.reshape(-1, width)
                ends = values if self.used == [0, 1] == [0, width - 1] else table[:, self.used[:2]]
                return ends.ravel(), table[:, self.used[2]] if self.used[2:] else []
        special = (
            row + b'"' + self.options.comments.encode() + (b"{" if delimiter == SPACE else b"")
        )
        n_rows = _repeats(row, skeleton.translate(None, bytes(set(range(256)) - set(special))))
        if not n_rows or (delimiter != SPACE and re.search(rb"'[=+\-@]", data)):
            return None
        text = decode(data, block.number)
        cells = (
            text.split()
            if delimiter == SPACE
            else text[:-1].replace("\n", delimiter).split(delimiter)
        )
        if len(cells) != n_rows * width:
            return None
        columns = [cells[column::width] for column in self.used]
        if delimiter != SPACE:
            columns = [list(map(str.strip, column)) for column in columns]
        if not all(map(all, columns)) or (
            self.headings and self.headings[self.used[0]] in columns[0]
        ):
            return None
        kind = self.columns.direction
        if kind is not None and {*map(DIRECTIONS.get, {*map(str.lower, cells[kind::width])})} != {
            self.directed
        }:
            return None
        names = columns[0] * 2
        names[::2], names[1::2] = columns[:2]
        return names, columns[2] if columns[2:] else []

    def _split_by_line(self, block: Block) -> tuple[Names, Names]:
        names: list[str] = []
        layers: list[str] = []
        for number, line in lines(block):
            if self.text.is_comment(line):
                self._read_comment(line, number)
                continue
            if self.text.delimiter == SPACE and ("{" in line or "#" in line):
                line = self._without_afterthought(line)
            cells = self.text.cells(line, number)
            if any(cells) and cells != self.headings:
                self._check(Row(number, cells), line)
                names += cells[self.used[0]], cells[self.used[1]]
                layers += [cells[column] for column in self.used[2:]]
        return names, layers

    def _without_afterthought(self, line: str) -> str:
        rest = _afterthought(line)
        note = "dropped the edges' attributes (weights are not used)"
        if rest.strip().startswith("{'") and note not in self.notes:
            self.notes.append(note)
        return line.removesuffix(rest)

    def _check(self, row: Row, line: str) -> None:
        number, cells = row
        if max(self.used) >= len(cells) or not all(cells[i] or '""' in line for i in self.used):
            missing = next(i for i in self.used if i >= len(cells) or not cells[i])
            raise SubconfError(
                f"line {number} has nothing in column {missing + 1}, so it is not an edge: "
                f"{excerpt(line)}"
            )
        short = len(cells) < self.width and not (self.header and self.text.delimiter != SPACE)
        if (short or any(cells[self.width :])) and self.options.columns is None:
            top = self.header or self.first
            raise SubconfError(
                f"line {number} has {len(cells)} columns, and line {top and top.number} has "
                f"{self.width}: {excerpt(line)}. Quote names that hold the delimiter, choose the "
                "columns, or name the format 'hyperedges'"
            )
        kind = self.columns.direction
        if (
            kind is not None
            and DIRECTIONS.get("".join(cells[kind : kind + 1]).lower()) != self.directed
        ):
            raise SubconfError(f"line {number} is not of the first edge's type: {excerpt(line)}")

    def _read_comment(self, line: str, number: int) -> None:
        if line.startswith(ISOLATED):
            self.isolated += self.text.cells(line, number)[1 + (self.text.delimiter == SPACE) :]
            return
        below_top = self.first and number > (self.header or self.first).number
        if below_top and line[1:2].isalnum() and line.count(self.text.delimiter) == self.width - 1:
            self.commented.append(number)

    def _note_doubts(self, names: NDArray[Any], edges: NDArray[np.int32]) -> None:
        """Say where the file could be meant another way."""
        if self.commented:
            self.notes.append(
                f"skipped {counted(len(self.commented), 'comment')} that could be edges, the first "
                f"on line {self.commented[0]} (quote such names, or turn comments off)"
            )
        if self.header or self.options.header is False or len(edges) < 3 or not self.first:
            return
        words = not any(self.first.cells[i].isdecimal() for i in self.used[:2])
        if words and self.text.delimiter != SPACE and np.isin(edges, edges[0]).sum() == 2:
            self.notes.append(
                f"read line {self.first.number} as an edge, though {names[edges[0, 0]]!r} and "
                f"{names[edges[0, 1]]!r} occur nowhere else (say whether there is a header)"
            )


def separate_sides(records: Records) -> Records:
    """Give each column its own vertices. If they share a name, names gain L or R in front."""
    left, right = (np.unique(ends, return_inverse=True) for ends in records.edges.T)
    sides = [records.names[left[0]], records.names[right[0]]]
    if len(np.intersect1d(left[0], right[0], assume_unique=True)):
        sides = [
            np.strings.add(np.array(mark, TEXT), s) for mark, s in zip("LR", sides, strict=True)
        ]
    records.edges = np.column_stack([left[1], right[1] + len(sides[0])]).astype(np.int32)
    records.names = np.concatenate(sides)
    records.vertex_attributes = {"bipartite": np.repeat([0, 1], list(map(len, sides)))}
    return records


def _afterthought(line: str) -> str:
    found = _AFTERTHOUGHT.search(line)
    return found[0] if found and len(line[: found.start()].split()) > 1 else ""


def _repeats(row: bytes, skeleton: bytes) -> int:
    """How many times `skeleton` is `row`; 0 if it is anything else."""
    times = len(skeleton) // len(row)
    return times if skeleton == row * times else 0


def _single_spaced(data: bytes) -> bytes:
    data = data.replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b" \n", b"\n").replace(b"\n ", b"\n").lstrip(b" ")


def _apart_from_comments(block: Block) -> list[Block]:
    """The lines above the first comment, then the others."""
    number, data = block
    at = data.find(b"#")
    if at < 1 or data[at - 1] != ord("\n"):
        return [block]
    return [Block(number, data[:at]), Block(number + data.count(b"\n", 0, at), data[at:])]
