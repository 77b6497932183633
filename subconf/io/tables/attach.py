"""Attach to a graph a table with a row for each vertex and a column for each attribute."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container
from itertools import count, takewhile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError, counted
from subconf.io.records import Options
from subconf.io.streams import as_path, reading, suffix
from subconf.io.tables.body import read_body
from subconf.io.tables.labels import apart, folded, vertex_texts
from subconf.io.tables.marks import Marks
from subconf.io.tables.numbering import NameIndex
from subconf.io.tables.text import NUMBER, SPACE, Text, excerpt, keyword
from subconf.io.text_blocks import recoded
from subconf.structure.arrays import frozen, value_array
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph

# A heading, and the values below it. An empty cell is None, or "" in a table of text.
Column = tuple[str, list[Any]]

_NAMES = re.compile("(?:vertex|node)(?:name|id|label|index)?|name|id")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_CODE = re.compile(r"[-+]?0[0-9]+|[-+]?[0-9]{19,}")  # As numbers, these would lose digits.
_MISSING = ("NA", "NaN", "nan", "N/A", "n/a", "#N/A")
_TRUTH = {"true": True, "false": False}
_MOST_TITLES = 10


def attach_vertices(graph: Graph, table: Any, options: Options, encoding: str) -> list[str]:
    """Add a table's attributes to a graph that was just read, and return notes on it.

    `table` is a path or a DataFrame. Vertices that only it lists become isolated vertices.
    """
    ignore_case = bool(options.ignore_case)
    names = vertex_texts(graph)
    index = NameIndex(list(map(str.casefold, names)) if ignore_case else names)
    if hasattr(table, "iloc"):
        return _attach(graph, _frame_columns(table), index, ignore_case)
    path = as_path(table)
    with reading(path) as stream:
        if suffix(path) == ".parquet":
            return _attach(graph, _parquet_columns(stream), index, ignore_case)
        text = Text(recoded(stream, encoding))
        return _attach(graph, _text_columns(text, index), index, ignore_case, text.delimiter)


def _frame_columns(frame: Any) -> list[Column]:
    """The columns of a DataFrame, after its index. A Series is one column."""
    frame = frame.to_frame() if frame.ndim == 1 else frame
    columns = [(str(frame.index.name or ""), frame.index.tolist())]
    for heading, column in frame.items():
        cells = zip(column.tolist(), column.isna().tolist(), strict=True)
        columns.append((str(heading), [None if absent else cell for cell, absent in cells]))
    return columns


def _parquet_columns(stream: IO[bytes]) -> list[Column]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(pa.BufferReader(stream.read())).read()
    except (pa.ArrowException, OSError) as error:
        raise SubconfError(f"it is not a whole Parquet file: {error}") from None
    return list(table.to_pydict().items())


def _text_columns(text: Text, vertices: Container[str]) -> list[Column]:
    """The columns of a text table. Without a header they are called column1, column2 and so on."""
    rows = text.head()
    if not rows:
        raise SubconfError("the table of vertices is empty")
    rows = rows[_title_rows([row.cells for row in rows[:_MOST_TITLES]], vertices) :]
    cells, top = [row.cells for row in rows], rows[0].number
    headings, start = cells[0], top + rows[0].line.count("\n") + 1
    if _is_header(cells[0], vertices) is False:
        headings, start = [f"column{i + 1}" for i in range(len(cells[0]))], top
    elif cells[1:] and all(len(row) == len(headings) + 1 and row[-1] for row in cells[1:]):
        headings = ["", *headings]  # R writes no heading above the names of the rows.
    width = len(headings)
    for number, line in text.preamble:
        text.skip(line, number)
    body = read_body(text, start, width)
    if _is_header(cells[0], vertices) is None:
        recurs = any(a and a in below for a, below in zip(cells[0], body.columns, strict=False))
        if recurs or any(map(NUMBER.fullmatch, cells[0])):
            raise SubconfError(
                f"cannot tell whether its first row, {cells[0]}, is a header; give the table one, "
                "with 'vertex' above the names"
            )
    text.check_comments(
        lambda number, own: own[0] in vertices or (number > top and len(own) == width),
        "quote such a name, or put a space after the mark of a comment",
    )
    for row in body.uneven:
        # Between spaces an empty cell does not show, so the cells after it would be misplaced.
        if any(row.cells[width:]) or (text.delimiter == SPACE and len(row.cells) < width):
            raise SubconfError(
                f"line {row.number} has {counted(len(row.cells), 'cell')}, and the table has "
                f"{counted(width, 'column')}: {excerpt(row.line)}"
            )
    return list(zip(headings, body.columns, strict=True))


def _title_rows(rows: list[list[str]], vertices: Container[str]) -> int:
    """How many rows lie above the header.

    Rows are titles if a row below them has a known heading, or if they fill one cell of several.
    """
    above = list(takewhile(lambda row: not any(cell in vertices for cell in row), rows))
    for i, row in enumerate(above):
        below = {cell for later in rows[i + 1 :] for cell in later}
        if any(_NAMES.fullmatch(keyword(cell)) and cell not in below for cell in row):
            return i
    filled = [sum(map(bool, row)) for row in rows]
    return next((i for i in range(len(above)) if filled[i] > 1), 0) if filled[0] == 1 else 0


def _is_header(first: list[str], vertices: Container[str]) -> bool | None:
    """Whether the first row is a header, or None if only the rows below it can tell."""
    if not first[0] or any(_NAMES.fullmatch(keyword(cell)) for cell in first):
        return True
    return False if first[0] in vertices or NUMBER.fullmatch(first[0]) else None


def _attach(
    graph: Graph,
    columns: list[Column],
    index: NameIndex,
    ignore_case: bool,
    delimiter: str = "",
) -> list[str]:
    """With a `delimiter`, the cells are yet to be parsed."""

    def keys_of(cells: list[Any]) -> list[str]:
        texts = cells if delimiter else list(map(_text, cells))
        return list(map(str.casefold, texts)) if ignore_case else texts

    found = [index.find(keys_of(cells)) for _, cells in columns]
    matches = [int(np.count_nonzero(np.bincount(vertices + 1)[1:])) for vertices in found]
    at = _name_column([heading for heading, _ in columns], matches)
    if index.names and not matches[at]:
        raise SubconfError(
            "no column of the table of vertices names a vertex of the network, such as "
            f"{index.names[0]!r}"
        )
    names = columns[at][1]
    row_of, unlisted = _rows_of_vertices(graph, names, keys_of(names), found[at], index.names)
    others = [column for i, column in enumerate(columns) if i != at and column[0]]
    if len(dict(others)) < len(others):
        raise SubconfError("two columns of the table of vertices have the same heading")
    notes = []
    for heading, cells in others:
        values, codes = cells, row_of
        if delimiter:  # Each distinct cell is parsed once.
            code_of = dict(zip(dict.fromkeys(cells), count()))
            codes = np.append(np.fromiter(map(code_of.get, cells), np.intp, len(cells)), -1)[row_of]
            values = [cell or None for cell in code_of]
            if doubt := _doubtful_number(values, delimiter):
                notes.append(f"kept the vertices' {heading!r} as text, as {doubt}")
            values = values if doubt else _parsed(values)
        column = value_array(values + [None] * bool(row_of.min(initial=0) < 0))[codes]
        if (earlier := graph.vertex_attributes.get(heading)) is not None:
            pairs = zip(column.tolist(), earlier.tolist(), strict=True)
            column = value_array([old if value is None else value for value, old in pairs])
        graph.vertex_attributes[heading] = frozen(column)
    if graph.hyperedges is not None:
        graph.hyperedges.vertex_attributes = dict(graph.vertex_attributes)
    if not unlisted:
        return notes
    lacking = counted(len(unlisted), "vertex", "vertices")
    return [*notes, f"the table of vertices has no row for {lacking}, such as {unlisted[0]!r}"]


def _rows_of_vertices(
    graph: Graph, names: list[Any], keys: list[str], vertices: NDArray[np.int32], known: list[str]
) -> tuple[NDArray[np.intp], list[str]]:
    """The row of each vertex or -1, and the keys of those without one.

    `vertices` has the vertex of each row, and `known` the key of each vertex. A row whose vertex is
    -1 is first added to the graph, as an isolated vertex.
    """
    if "" in keys:
        raise SubconfError(f"row {keys.index('') + 1} of the table of vertices has no name")
    new_rows = np.flatnonzero(vertices < 0)
    new = {keys[row]: _text(names[row]) for row in new_rows.tolist()}
    vertices[new_rows] = graph.n_vertices + np.arange(len(new_rows))
    row_of = np.full(graph.n_vertices + len(new_rows), -1)
    row_of[vertices] = np.arange(len(keys))
    if len(new) < len(new_rows) or np.count_nonzero(row_of >= 0) < len(keys):
        repeated = Counter(keys).most_common(1)[0][0]
        raise SubconfError(f"the table of vertices has several rows for {repeated!r}")
    if keys and keys[-1] in new and keyword(keys[-1]) in ("total", "sum", "grandtotal"):
        raise SubconfError(f"the last row, {keys[-1]!r}, looks like a sum and no vertex; remove it")
    unlisted = [known[vertex] for vertex in np.flatnonzero(row_of < 0).tolist()]
    _refuse_near_misses(list(new), unlisted)
    _add_isolated(graph, list(new.values()))
    return row_of, unlisted


def _text(name: Any) -> str:
    """A name as text. pandas holds whole numbers as floats in many columns."""
    if isinstance(name, float) and name.is_integer():
        return str(int(name))
    return "" if name is None else str(name)


def _name_column(headings: list[str], matches: list[int]) -> int:
    """The column of names, given how many vertices each column names.

    A known heading comes first, then the first column that has a heading, if either names most of
    the vertices that any column does. Otherwise it is the column that names the most.
    """
    columns = range(len(headings))
    likely = [i for i in columns if 2 * matches[i] >= max(matches)]
    known = [i for i in likely if _NAMES.fullmatch(keyword(headings[i]))]
    first = next((i for i in columns if headings[i]), 0)
    if not known and first in likely and matches[first] >= matches[0]:
        return first
    return max(known or columns, key=matches.__getitem__)


def _refuse_near_misses(new: list[str], unlisted: list[str]) -> None:
    near = dict(zip(folded(unlisted), unlisted, strict=True)) if new and unlisted else {}
    for name, key in zip(new, folded(new), strict=False):
        if key in near:
            raise SubconfError(
                f"the table of vertices and the network spell a name as {apart(name, near[key])}; "
                "make them agree"
            )


def _add_isolated(graph: Graph, names: list[str]) -> None:
    if not names:
        return
    old = np.arange(graph.n_vertices) if graph.names is None else graph.names
    if old.dtype.kind == "i" and all(map(_INTEGER.fullmatch, names)):
        graph.names = frozen(value_array([*old.tolist(), *map(int, names)]))
    else:
        graph.names = frozen(value_array(vertex_texts(graph) + names))
    for key, values in graph.vertex_attributes.items():
        # As in an edge list, an isolated vertex joins the first side.
        unknown = values[:1].tolist() if key == "bipartite" else [None]
        graph.vertex_attributes[key] = frozen(value_array(values.tolist() + unknown * len(names)))
    graph.n_vertices += len(names)
    if (config := graph.hyperedges) is not None:
        graph.hyperedges = Configuration._trusted(
            config.atoms, config.counts, config.slots, graph.n_vertices, graph.names
        )


def _doubtful_number(cells: list[str | None], delimiter: str) -> str | None:
    """Why a column that looks like numbers cannot be read as such, if it cannot.

    Only semicolons between the cells show that a comma in them is a decimal mark.
    """
    distinct = [cell for cell in cells if cell and cell not in _MISSING]
    if not all(map(NUMBER.fullmatch, distinct)):
        return None
    marks = Marks(delimiter)
    marks.add(distinct)
    listed = (f"{cell!r} could be a number or a list" for cell in distinct if "," in cell)
    return marks.doubt() or (None if delimiter == ";" else next(listed, None))


def _parsed(cells: list[str | None]) -> list[Any]:
    """A column as integers, floats or truth values if all its cells are such, or else as text."""
    distinct = {cell for cell in cells if cell is not None and cell not in _MISSING}
    values: dict[str | None, Any]
    if not distinct:
        return cells
    if all(map(_INTEGER.fullmatch, distinct)):
        values = {cell: int(cell) for cell in distinct}
    elif all(NUMBER.fullmatch(c) and not _CODE.fullmatch(c) for c in distinct):
        values = {cell: float(cell.replace(",", ".")) for cell in distinct}
        if len(set(values.values())) < len(values):  # Codes such as 1.1 and 1.10 must stay apart.
            return cells
    elif all(cell.lower() in _TRUTH for cell in distinct):
        values = {cell: _TRUTH[cell.lower()] for cell in distinct}
    else:
        return cells
    return list(map(values.get, cells))
