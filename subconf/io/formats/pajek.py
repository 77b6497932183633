"""Read Pajek networks and projects.

A file is a series of *sections*, each under a heading that starts with a star. A project adds
partitions and vectors, which hold a value for each vertex, to the sections of its network.

NetworkX's reader merges vertices that share a label and skips the lines that it cannot use, and
igraph's merges relations and ignores partitions. So only the tables of numbers are read in bulk.
"""

from __future__ import annotations

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.text import Cells
from subconf.errors import SubconfError, counted
from subconf.io.formats.markup import Values, number_or_text
from subconf.io.records import Options, Records
from subconf.io.tables.numbering import TEXT, numbered_names
from subconf.io.tables.text import NUMBER, SPACE, excerpt
from subconf.io.text_blocks import blocks_of, whole_text
from subconf.structure.arrays import value_array

_LINK_SECTIONS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
_PROJECT_PARTS = ("partition", "vector", "permutation", "cluster", "hierarchy")
_SHAPES = {"ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman"}
_STYLES = {"ic", "bc", "bw", "lc", "lr", "lphi", "fos", "font", "x_fact", "y_fact", "s_size", "url"}
_HEADING = re.compile(r"\n[ \t]*\*(\w*)(.*)")
_COMMENT = re.compile(r"(?<=\s)%.*")
_FIRST_LINE = re.compile(rb"\s*+.+")
_RELATION = re.compile(r"\s*:\s*(\d+)(.*)")
_WORD = re.compile(r'".*?"(?!\S)|\S+')
_QUOTE = re.compile(r'""|\\"|&#34;')


class _Row(NamedTuple):
    number: int  # Of its line, from 1.
    words: list[str]  # With their quotes.
    line: str

    def fault(self, problem: str) -> SubconfError:
        return SubconfError(f"line {self.number} {problem}: {excerpt(self.line)}")

    def whole(self, column: int, least: int, most: int) -> int:
        word = "".join(self.words[column : column + 1]).strip('"')
        if not (word.isdecimal() and len(word) < 12 and least <= int(word) <= most):
            raise self.fault(f"needs a number from {least} to {most:,} in column {column + 1}")
        return int(word)


class _Section(NamedTuple):
    kind: str
    title: str  # The rest of the heading.
    heading: _Row
    body: str  # The lines under the heading, each with a line feed in front.

    def rows(self) -> Iterator[_Row]:
        for number, line in enumerate(io.StringIO(self.body), self.heading.number):
            words = _WORD.findall(line) if '"' in line else line.split()
            if words and words[0][0] != "%":
                yield _Row(number, words, line.rstrip())


class _Links(NamedTuple):
    """Edges that are listed together and are of one kind."""

    ends: Any  # The two ends of each edge, counting from 1.
    weights: Any  # None if the file gives none.
    are_arcs: bool
    relation: int  # 0 if the file gives none.


def read_pajek(stream: IO[bytes], options: Options) -> Records:
    """Read one network. If it has any arc, each of its edges becomes two opposite arcs."""
    if options.weight not in (None, False, "weight"):
        raise SubconfError("Pajek's weights are the third number of an edge, and cannot be chosen")
    reader = _Reader()
    for section in _sections(whole_text(stream)):
        reader.read(section)
    return reader.records()


def _sections(text: str) -> Iterator[_Section]:
    """Each section. The lines above the first heading count as one of the kind "network"."""
    parts, number = ["network", "", *_HEADING.split("\n" + text)], 0
    for kind, title, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        heading = _Row(number, [kind, *title.partition("%")[0].split()], f"*{kind}{title}")
        yield _Section(kind.lower(), title, heading, body)
        number += body.count("\n") + 1


class _Reader:
    def __init__(self) -> None:
        # The number of vertices, and then that of the first side if the network has two sides.
        self.sizes: list[int] = []
        self.labels: dict[int, str] = {}
        self.attributes: dict[str, Values] = defaultdict(dict)
        self.links: list[_Links] = []
        self.relations: dict[int, str] = {}
        self.part: _Section | None = None  # The part of a project that is being read.
        self.parts: list[tuple[str, list[Any]]] = []  # The names and values of those parts.
        self.notes: list[str] = []
        self.n_unquoted = self.n_annotated = 0

    def read(self, section: _Section) -> None:
        kind, heading = section.kind, section.heading
        if kind in _PROJECT_PARTS:
            self.part = section
            self._read_part(section, section)
        elif kind == "vertices" and self.part:
            self._read_part(self.part, section)
            self.part = None
        elif kind == "network" and not self.sizes:
            self.part = None
            for row in section.rows():
                raise row.fault("is not *Vertices, as Pajek files start")
        elif kind == "vertices" and not self.sizes:
            columns = range(1, max(len(heading.words), 2))
            self.sizes = [heading.whole(i, 0, 2**31 - 1) for i in columns]
            for row in section.rows():
                self._read_vertex(row)
        elif kind in _LINK_SECTIONS and self.sizes:
            self._read_links(section)
        else:
            expected = "a section of one network" if self.sizes else "*Vertices"
            raise heading.fault(f"is not {expected}")

    def _read_part(self, part: _Section, section: _Section) -> None:
        name = re.sub(r"(?i)\.(clu|vec)$", "", part.title.strip().strip('"')) or part.kind
        if part.kind not in ("partition", "vector"):
            self.notes += [f"skipped the {part.kind} {name!r}"] * (section is part)
            return
        values: list[Any] = []
        for row in section.rows():
            if not all(map(NUMBER.fullmatch, row.words)):
                raise row.fault(f"is not a number of the {part.kind} {name!r}")
            values += (int(word) if word.isdecimal() else _float(word) for word in row.words)
        if section is not part and len(values) != section.heading.whole(1, 0, 2**31 - 1):
            raise section.heading.fault(f"is followed by {counted(len(values), 'value')}")
        if values:
            self.parts.append((name, values if part.kind == "partition" else [*map(float, values)]))

    def _read_vertex(self, row: _Row) -> None:
        """Read a number, a label, up to three coordinates, a shape, and pairs of key and value."""
        vertex, words = row.whole(0, 1, self.sizes[0]) - 1, row.words[1:]
        if not words:
            return
        length = 1 if words[0][0] == '"' else _label_length(words)
        if words[0][0] == '"' and (len(words[0]) < 2 or words[0][-1] != '"'):
            raise row.fault("has a quote that is not closed")
        self.labels[vertex], rest = _unquoted(" ".join(words[:length])), words[length:]
        self.n_unquoted += length > 1
        for axis in "xyz":
            if rest and NUMBER.fullmatch(rest[0]):
                self.attributes[axis][vertex] = _float(rest.pop(0))
        if rest and rest[0].lower() in _SHAPES:
            self.attributes["shape"][vertex] = rest.pop(0)
        if len(rest) % 2:
            self.n_annotated += 1
        elif rest:
            for key, value in zip(rest[::2], rest[1::2], strict=True):
                parsed = _unquoted(value) if value[0] == '"' else number_or_text(value)
                self.attributes[_unquoted(key)][vertex] = parsed

    def _read_links(self, section: _Section) -> None:
        relation, are_arcs = 0, section.kind.startswith("arcs")
        if found := _RELATION.match(section.title):
            relation = int(found[1])
            if name := _unquoted(found[2].strip()):
                self.relations[relation] = name
        if section.kind == "matrix":
            self.links.append(_Links(*self._matrix(section), not self.sizes[1:], relation))
        elif section.kind in ("arcs", "edges") and (table := self._table(section)) is not None:
            self.links.append(_Links(*table, are_arcs, relation))
        else:
            for row in section.rows():
                self._read_link(row, section.kind.endswith("list"), are_arcs, relation)

    def _table(self, section: _Section) -> tuple[NDArray[Any], NDArray[Any] | None] | None:
        """The ends and the weights at once, if the section is a valid table of those."""
        body = (_COMMENT.sub("", section.body) if "%" in section.body else section.body).encode()
        first = _FIRST_LINE.match(body)
        if not first or (width := len(first[0].split())) not in (2, 3) or b'"' in body:
            return None
        ends, weights = [], []
        for block in blocks_of(io.BytesIO(body)):
            if (cells := Cells.split(block.data, ord(SPACE), b"", width, width)) is None:
                return None
            pairs = _whole_numbers(cells.columns([0, 1], width))
            amounts = cells.columns([2], width).reals() if width == 3 else np.empty(0)
            if pairs is None or amounts is None or not np.isfinite(amounts).all():
                return None
            if not 1 <= pairs.min(initial=1) <= pairs.max(initial=1) <= self.sizes[0]:
                return None
            ends.append(pairs)
            weights.append(amounts)
        return np.concatenate(ends).reshape(-1, 2), np.concatenate(weights) if width == 3 else None

    def _read_link(self, row: _Row, is_list: bool, are_arcs: bool, relation: int) -> None:
        words, first = row.words, 0
        if words[0].endswith(":") and words[0][:-1].isdecimal():
            relation, first = int(words[0][:-1]), 1
        last = len(words) if is_list else first + 2
        tail = row.whole(first, 1, self.sizes[0])
        ends = [(tail, row.whole(i, 1, self.sizes[0])) for i in range(first + 1, last)]
        weights = [_float(word) for word in words[last : last + 1] if NUMBER.fullmatch(word)]
        self.n_annotated += (
            len(words) > last + len(weights) and words[last + len(weights)][0] != "%"
        )
        self.links.append(_Links(ends, weights or None, are_arcs, relation))

    def _matrix(self, section: _Section) -> tuple[NDArray[np.intp], NDArray[np.float64] | None]:
        """The ends and weights in a matrix. With two sides, the columns are the second side."""
        skipped = self.sizes[1] if self.sizes[1:] else 0
        height, width = skipped or self.sizes[0], self.sizes[0] - skipped
        rows: list[NDArray[np.float64]] = []
        for row in section.rows():
            fits = len(rows) < height and len(row.words) == width
            if not fits or not all(map(NUMBER.fullmatch, row.words)):
                raise row.fault("is not a row of this network's matrix")
            rows.append(np.fromiter(map(_float, row.words), np.float64))
        if len(rows) < height and width:
            raise section.heading.fault(f"is followed by {len(rows):,} of {height:,} rows")
        matrix = np.reshape(rows, (len(rows), width))
        weights = matrix[matrix != 0]
        return np.argwhere(matrix) + np.array([1, skipped + 1]), (
            weights if (weights != 1).any() else None
        )

    def records(self) -> Records:
        if not self.sizes:
            raise SubconfError("it has no *Vertices line, as Pajek files do")
        links = [part for part in self.links if len(part.ends)]
        counts = np.array([len(part.ends) for part in links], int)
        ends = [np.empty((0, 2)), *(part.ends for part in links)]
        edges = np.concatenate(ends, dtype=np.int32, casting="unsafe") - np.int32(1)
        records = Records(edges, numbered_names(1, self.sizes[0]), notes=self.notes)
        if any(part.weights is not None for part in links):
            given = [np.ones(len(x.ends)) if x.weights is None else x.weights for x in links]
            records.weights = np.concatenate(given, dtype=np.float64)
        if len(used := {part.relation for part in links}) > 1:
            names = {number: self.relations.get(number, str(number)) for number in used}
            if len(set(names.values())) < len(used):
                names = {number: f"{number} {name}" for number, name in names.items()}
            records.layers = np.array([names[part.relation] for part in links], TEXT).repeat(counts)
        records.set_arcs(np.array([part.are_arcs for part in links], bool).repeat(counts))
        self._describe_vertices(records)
        if self.n_unquoted:
            self.notes.append(f"read {counted(self.n_unquoted, 'unquoted label')} of several words")
        if self.n_annotated:
            self.notes.append(f"dropped the further words on {counted(self.n_annotated, 'line')}")
        return records

    def _describe_vertices(self, records: Records) -> None:
        (n_vertices, *modes), attributes = self.sizes, records.vertex_attributes
        for key, given in self.attributes.items():
            attributes[key] = value_array(map(given.get, range(n_vertices)))
        if self.labels:
            texts = [self.labels.get(i, name) for i, name in enumerate(records.names.tolist())]
            if len(set(texts)) == n_vertices:
                records.names = np.array(texts, TEXT)
            else:
                attributes["label"] = np.array(texts, TEXT)
        if modes:
            attributes["bipartite"] = (np.arange(n_vertices) >= modes[0]).astype(int)
        for number, (name, values) in enumerate(self.parts, 1):
            if len(values) == n_vertices:
                attributes[f"{name} {number}" if name in attributes else name] = value_array(values)
            else:
                self.notes.append(f"skipped {name!r}, which has {counted(len(values), 'value')}")


def _whole_numbers(cells: Cells) -> NDArray[Any] | None:
    """The cells if all are whole numbers, which a table of floats spells as 1.0 or 1e+00."""
    if (integers := cells.integers()) is not None:
        return integers
    reals = cells.reals()
    return reals if reals is not None and (np.rint(reals) == reals).all() else None


def _label_length(words: list[str]) -> int:
    """How many words an unquoted label has. It ends where coordinates, a shape or a style start."""
    for i, word in enumerate(words[1:], 1):
        is_point = i + 1 < len(words) and all(map(NUMBER.fullmatch, words[i : i + 2]))
        is_point |= "." in word and bool(NUMBER.fullmatch(word))
        if is_point or word in _SHAPES or word in _STYLES or word[0] in '["%':
            return i
    return len(words)


def _unquoted(word: str) -> str:
    return _QUOTE.sub('"', word[1:-1]) if word.startswith('"') else word


def _float(word: str) -> float:
    return float(word.replace(",", "."))
