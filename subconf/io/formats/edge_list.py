"""Read edge lists.

A block of lines that all have the same form is split in one call. Any other block is read line by
line. That gives the same result more slowly, and can name the line on which something is wrong.
"""

from __future__ import annotations

import re
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.io.formats.adjacency import is_labelled_matrix, matrix_records
from subconf.io.records import DECLARATION, ISOLATED, Options, Records, dropped_attributes
from subconf.io.tables import weights
from subconf.io.tables.columns import EVIDENCE_ROWS, choose_columns, direction, type_column
from subconf.io.tables.header import (
    by_headings,
    commented_row,
    find_header,
    possible_headers,
    refuse_lower_header,
)
from subconf.io.tables.identity import opposite_arcs, settle_names
from subconf.io.tables.marks import Marks
from subconf.io.tables.numbering import Names, Numbering
from subconf.io.tables.text import SPACE, Row, Text, excerpt, unclear
from subconf.io.text_blocks import Block, decode

_KONECT = re.compile(r"%\s*(sym|asym|bip)\b")
_SNAP = re.compile(r"#\s*Directed graph\b", re.IGNORECASE)
_OWN_HEADER = re.compile(r"source[,\t]target(?:[,\t]layer)?(?:[,\t]weight)?[,\t]type")
_STATED = re.compile(r"\b([0-9]{1,18}) edges")
_ATTRIBUTE = re.compile(r"'(\w+)':")
_AFTERTHOUGHT = re.compile(r'\s(?:\{[^"]*\}\s*|#\s[^"]*)$')  # NetworkX's data, or a comment.
_EDGE_DATA = re.compile(rb' (?<=\S )(\{[^"\n\x80-\xff]*\})\n')

_Part = tuple[Names, Names, "NDArray[np.float64] | None"]  # Ends, layers and weights.


def read_edge_list(stream: IO[bytes], options: Options) -> Records:
    text = Text(stream, options.delimiter, options.comments)
    if any(line.lstrip("%").startswith("MatrixMarket") for _, line in text.preamble[:1]):
        raise SubconfError("it is Matrix Market: name the format 'mtx'")
    chosen = options.columns is not None or options.layer is not None
    if not chosen and options.header is not False and is_labelled_matrix(text):
        return matrix_records(text, options._replace(header=True))
    return _Reader(text, options).records()


class _Reader:
    def __init__(self, text: Text, options: Options) -> None:
        self.text, self.options = text, options
        self.attributes: set[str] = set()
        self.marks = Marks(text.delimiter)
        self.isolated: list[str] = []
        self.declared = [line for _, line in text.preamble if line.startswith(DECLARATION)]
        self.directed: bool | None = None
        self.bipartite = options.bipartite
        self.weight_key = options.weight if isinstance(options.weight, str) else "weight"
        layout = options
        self.keyed = isinstance(options.weight, str) and any(
            f"'{options.weight}':" in row.line for row in text.head(3)
        )
        if self.keyed:  # The weight is in NetworkX's data, not in a column.
            layout = layout._replace(weight=False)
        if self.declared and text.delimiter == SPACE:
            layout = layout._replace(header=False)
        self.header, self.first = find_header(text, layout)
        self.headings = self.header and self.header.cells
        top = self.header or self.first
        self.top = top.number if top else 0
        self.width = len(self.headings or (self._split(top.line, top.number)[0] if top else ()))
        self._check_first_row()
        self.columns = choose_columns(self.headings, self.width, self._sample, self._layout())
        self._read_declarations()
        if self.first and (self.columns.weight or 0) >= max(self.width, len(self.first.cells)):
            raise SubconfError(f"it has {self.width} columns, and the weights are in none of them")
        self.used = [column for column in self.columns[:3] if column is not None]

    def _layout(self) -> Options:
        """The options, with the columns that a first line by subconf or KONECT implies."""
        options, said = self.options, "".join(self.declared)
        konect = any(_KONECT.match(line) for _, line in self.text.preamble)
        if self.keyed:
            options = options._replace(weight=False)
        if "layered" in said and options.layer is None and not self.header:
            options = options._replace(layer=2)
        if (said or konect) and options.columns is None and options.layer in (None, 2):
            options = options._replace(columns=(0, 1))
            weighted = self.width > 2 + (options.layer is not None) and not self.header
            if options.weight is None and weighted:
                options = options._replace(weight=2 + (options.layer is not None))
        return options

    def _rows(self, limit: int) -> list[Row]:
        """The rows from the first edge on, among the first `limit` lines."""
        start = self.first.number if self.first else 0
        return [row for row in self.text.head(limit) if row.number >= start]

    def _sample(self) -> list[list[str]]:
        """The cells of the first edges. They are split at once if the first block allows."""
        block = next(self.text.blocks(self.first.number), None) if self.first else None
        if block and self.width and not self._repeats_header(block):
            cells = self.text.regular_cells(block, self.width, 1)
            wanted = EVIDENCE_ROWS * self.width
            if cells and (len(cells) >= wanted or self.text.is_one_block()):
                texts = cells.texts(wanted)
                return [texts[i : i + self.width] for i in range(0, len(texts), self.width)]
        header = self.header and self.header.line
        return [row.cells for row in self._rows(EVIDENCE_ROWS) if row.line != header]

    def _repeats_header(self, block: Block) -> bool:
        return self.header is not None and f"\n{self.header.line}\n".encode() in b"\n" + block.data

    def _refusal(self, reason: str, remedy: str) -> SubconfError:
        return unclear(reason, remedy, [row.cells for row in self._rows(10)], self.headings)

    def _check_first_row(self) -> None:
        """Refuse a first row whose cells do not line up with the header or with NetworkX's data."""
        chosen = self.options.columns
        if not self.first or (chosen and not any(isinstance(column, str) for column in chosen)):
            return
        cells, data = self._split(self.first.line, self.first.number)
        if any(cells[self.width :]):
            raise self._refusal(
                f"line {self.first.number} has more columns than the header has headings",
                "choose the columns by number, as in columns=(1, 2) or --columns 2,3",
            )
        if len(cells) > 2 and data.lstrip().startswith("{"):
            raise self._refusal(
                "its names have spaces, so it is not evident where the first one ends",
                "write it with another delimiter, and give that as delimiter= (--delimiter)",
            )

    def _read_declarations(self) -> None:
        for _, line in self.text.preamble:
            if line.startswith(DECLARATION):
                words = re.findall("[a-z]+", line)
                self.directed = next((d for d in map(direction, words) if d is not None), None)
            elif (konect := _KONECT.match(line)) and self.directed is None:
                self.directed = {"asym": True, "sym": False}.get(konect[1])
                self.bipartite = konect[1] == "bip" if self.bipartite is None else self.bipartite
        kind = type_column(self.headings)
        if self.first and kind is not None and kind < len(self.first.cells):
            self.directed = direction(self.first.cells[kind])
            if self.directed is not None:
                self.columns = self.columns._replace(direction=kind)

    def records(self) -> Records:
        for number, line in self.text.preamble:
            self._read_comment(line, number)
        ends, layers = Numbering(), Numbering()
        amounts: list[tuple[int, NDArray[np.float64] | None]] = []
        start = self.top + (self.header.line.count("\n") + 1 if self.header else 0)
        for whole in self.text.blocks(start) if self.top else ():
            for block in apart_from_comments(whole):
                names, layer_names, found = self._split_at_once(block) or self._split_by_line(block)
                ends.add(names)
                layers.add(layer_names)
                amounts.append((len(names) // 2, found))
        ends.add(self.isolated)
        names, vertices = ends.finish()
        edges = vertices[: len(vertices) - len(self.isolated)].reshape(-1, 2)
        self._check_comments(ends.texts)
        if not len(names) and self.directed is None:
            raise SubconfError("it holds no edges")
        self._check_whole(names, edges, bool(ends.texts))
        records = Records(edges, names, self.directed)
        if len(edges) and any(found is not None for _, found in amounts):
            parts = [np.ones(size) if found is None else found for size, found in amounts]
            records.weights = weights.checked(
                np.concatenate(parts), self.options, records.notes, self.marks
            )
            self.attributes.discard(self.weight_key)
        if len(edges):
            records.notes += self.columns.dropped(self.width, self.headings)
        records.notes += dropped_attributes(self.attributes)
        if self.columns.layer is not None:
            records.layers = np.take(*layers.finish())
        stated = self.directed is not None or self.bipartite is not None
        snap = any(_SNAP.match(line) for _, line in self.text.preamble)
        if snap and not stated and not _all_both_ways(edges):
            records.directed = True  # SNAP heads undirected networks so too, listed both ways.
        if records.directed is None:
            records.directed = self.columns.implied_direction(self.headings, self.options)
        options = self.options._replace(bipartite=bool(self.bipartite) if stated else None)
        typed = bool(
            self.header
            and _OWN_HEADER.fullmatch(self.header.line)
            and self.first
            and self.first.cells[-1] in ("directed", "undirected")
        )
        own = self.declared or self.isolated or typed  # Then the names are as they should be.
        # The first release wrote undirected tables with this header and no other mark.
        maybe_own = self.headings in (["source", "target"], ["source", "target", "layer"])
        case_matters = maybe_own and not options.directed
        settle_names(records, ends.texts, options, None if own else self._refusal, case_matters)
        return records.with_separate_sides() if self.bipartite else records

    def _split_at_once(self, block: Block) -> _Part | None:
        """The ends, layers and weights, if the block is regular and every line is an edge."""
        width, kind, weight = self.width, self.columns.direction, self.columns.weight
        data = block.data
        if max(*self.used, weight or 0) >= width:
            return None
        if self._repeats_header(block):
            return None
        parts = _EDGE_DATA.split(data) if self.text.delimiter == SPACE and b"{" in data else [data]
        bare = Block(block.number, b"\n".join(parts[::2]))
        cells = self.text.regular_cells(bare, width, max(self.used) + 1)
        if cells is None:
            return None
        if kind is not None:
            kinds = Numbering()
            kinds.add(cells.columns([kind], width))
            if set(map(direction, kinds.finish()[0].tolist())) != {self.directed}:
                return None
        ends, layer = cells.columns(self.used[:2], width), self.used[2:]
        found = (
            None if weight is None else weights.numbers(cells.columns([weight], width), self.marks)
        )
        if set(printed := parts[1::2]) - {b"{}"}:
            if 2 * len(printed) != len(ends):
                return None
            self.attributes.update(_ATTRIBUTE.findall(decode(b" ".join(set(printed)))))
            found = self._in_data(decode(b"\n".join(printed)).split("\n"), found)
        return ends, cells.columns(layer, width) if layer else [], found

    def _split_by_line(self, block: Block) -> _Part:
        names: list[str] = []
        layers: list[str] = []
        amounts: list[str] = []
        printed: list[str] = []
        weight = self.columns.weight
        for number, line in self.text.lines(block):
            if self.text.is_comment(line):
                self._read_comment(line, number)
                continue
            cells, data = self._split(line, number)
            if any(cells) and not (self.header and line == self.header.line):
                self._check(Row(number, cells, line))
                names += cells[self.used[0]], cells[self.used[1]]
                layers += [cells[column] for column in self.used[2:]]
                printed.append(data)
                if weight is not None:
                    amounts.append(cells[weight] if weight < len(cells) else "")
        found = None if weight is None else weights.numbers(amounts, self.marks)
        return names, layers, self._in_data(printed, found)

    def _in_data(
        self, printed: list[str], in_column: NDArray[np.float64] | None
    ) -> NDArray[np.float64] | None:
        """The weights of a column if there is one, and else those in NetworkX's edge data."""
        if in_column is not None or self.options.weight is False:
            return in_column
        return weights.attribute(printed, self.weight_key)

    def _split(self, line: str, number: int) -> tuple[list[str], str]:
        """The cells of a line, and the data by NetworkX or the comment that follows them."""
        if self.text.delimiter == SPACE and ("{" in line or "#" in line):
            rest = _AFTERTHOUGHT.search(line)
            if rest and len(line[: rest.start()].split()) > 1:
                self.attributes.update(_ATTRIBUTE.findall(rest[0]))
                return self.text.cells(line[: rest.start()], number), rest[0]
        return self.text.cells(line, number), ""

    def _check(self, row: Row) -> None:
        number, cells, line = row
        blank = '""' in line or "" in (self.options.missing or ())
        if max(self.used) >= len(cells) or not all(cells[i] or blank for i in self.used):
            missing = next(i for i in self.used if i >= len(cells) or not cells[i])
            raise SubconfError(
                f"line {number} has nothing in column {missing + 1}, so it is not an edge: "
                f"{excerpt(line)}. To drop such rows, give missing=[''] (--missing '')"
            )
        short = len(cells) < self.width and not (self.header and self.text.delimiter != SPACE)
        if (short or any(cells[self.width :])) and self.options.columns is None:
            raise SubconfError(
                f"line {number} has {len(cells)} columns, and line {self.top} has "
                f"{self.width}: {excerpt(line)}. Quote names that hold the delimiter, choose the "
                "columns, or name the format 'hyperedges' (--hyperedges keeps them whole)"
            )
        kind = self.columns.direction
        if kind is not None and direction("".join(cells[kind : kind + 1])) != self.directed:
            raise SubconfError(f"line {number} is not of the first edge's type: {excerpt(line)}")

    def _read_comment(self, line: str, number: int) -> None:
        self.isolated += isolated_names(self.text, line, number)
        if not (self.header and line == self.header.line):
            self.text.skip(line, number)

    def _check_comments(self, texts: list[str]) -> None:
        """Refuse a comment that has the form of an edge, unless all names are integers."""
        known = set(texts) if self.text.doubtful else set()

        def is_edge(number: int, cells: list[str]) -> bool:
            if len(cells) != self.width or (self.header and number < self.top):
                return False
            if self.header and self.text.delimiter != SPACE:
                return True
            tagged = cells[-1][:1] == cells[0][0] or not known.isdisjoint(cells)
            return bool(texts) and (tagged or self.text.delimiter != SPACE)

        self.text.check_comments(is_edge)

    def _check_whole(self, names: NDArray[Any], edges: NDArray[np.int32], has_words: bool) -> None:
        """Refuse a list that has lost edges, or whose first row turns out to be unlike the rest."""
        stated = _STATED.findall("".join(self.declared))
        if stated and int(stated[0]) > len(edges):
            raise SubconfError(
                f"it is truncated: it has {len(edges):,} of the {int(stated[0]):,} edges that its "
                "first line states. If edges were removed on purpose, correct that line"
            )
        if self.options.header is False or self.declared or len(edges) < 2 or not self.first:
            return
        if self.header:
            if self.options.header and has_words:
                refuse_lower_header(self.header, self._rows(10), edges, self.options, self.used[:2])
            return
        remedy = "give header=True (--header) to skip it, or header=False (--no-header)"
        cells = self.first.cells
        if len(edges) > 4 and cells[-1] == str(len(edges) - 1) and len(set(cells[:-1])) == 1:
            top = names[edges[1:].max()]
            if top.isdecimal() and cells[0] in (top, str(int(top) + 1)):
                raise self._refusal(f"line {self.top} may count the vertices and the edges", remedy)
        if not has_words or not (doubts := possible_headers(self._rows(10), edges)):
            return
        first = doubts[0]
        if first.number != self.top:
            remedy = "delete it and the lines above it, or give header=False (--no-header)"
        elif rivals := doubts[1:] or list(filter(None, [commented_row(self.text, first)])):
            *_, upper, lower = sorted([first, *rivals])
            remedy = (
                f"{by_headings(upper, lower, self.used[:2])}, or give header=False (--no-header)"
            )
        reason = f"line {first.number} may be a header, as its names occur nowhere else"
        raise self._refusal(reason, remedy)


def _all_both_ways(edges: NDArray[np.int32]) -> bool:
    """Whether the arcs pair off with their opposites. Unequal sums rule that out quickly."""
    return bool(edges[:, 0].sum() == edges[:, 1].sum() and opposite_arcs(edges).all())


def isolated_names(text: Text, comment: str, number: int) -> list[str]:
    """The vertices that a comment lists as having no edge."""
    if not comment.startswith(ISOLATED):
        return []
    cells = text.cells(comment.removeprefix(ISOLATED), number)
    return [cell for cell in cells[text.delimiter != SPACE :] if cell or '""' in comment]


def apart_from_comments(block: Block) -> list[Block]:
    """Split a block at its first comment, so that the lines above it can be read at once."""
    number, data = block
    at = data.find(b"#")
    if at < 1 or data[at - 1] != ord("\n"):
        return [block]
    return [Block(number, data[:at]), Block(number + data.count(b"\n", 0, at), data[at:])]
