"""A matrix written out in full, as a spreadsheet, R or `numpy.savetxt` saves it."""

from __future__ import annotations

import re
from itertools import takewhile
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.io.records import Options, Records
from subconf.io.tables.header import MAX_TITLE_ROWS, trimmed
from subconf.io.tables.headings import named_pairs
from subconf.io.tables.marks import Marks
from subconf.io.tables.numbering import numbered_names
from subconf.io.tables.text import NUMBER, Row, Text, keyword, unclear
from subconf.io.tables.values import MISSING, Column
from subconf.io.tables.weights import checked
from subconf.io.text_blocks import Block
from subconf.structure.arrays import value_array
from subconf.structure.entries import summed
from subconf.structure.names import vertex_names

_MARGIN = re.compile(
    r"(?:grand|row|col|column)?(?:totals?|sums?)|abundances?|frequencyofoccurrences?|num(?:ber)?of.*"
)


class _Matrix(NamedTuple):
    """The entries other than 0, and the names of the rows and of the columns if there are any."""

    places: NDArray[np.int32]  # The row and the column of each entry.
    values: NDArray[np.float64]
    shape: tuple[int, int]
    names: tuple[NDArray[Any] | None, NDArray[Any] | None]


def is_labelled_matrix(text: Text) -> bool:
    """Whether a table is evidently a matrix with names above its columns and beside its rows.

    The rows have distinct names and otherwise numbers. Either those names head the columns too, or
    there are the zeros or blanks of absent edges. A matrix with its names last is refused.
    """
    first = text.first()
    if first is None or first.cells[0].isdecimal():
        return False
    top, *below = _below_titles(text)
    if len(top.cells) < 3:
        return False
    rows = [row.cells for row in below]
    headings = {cell for cell in top.cells[:-1] if not NUMBER.fullmatch(cell)}
    lasts = [cells[-1] for cells in rows if all(map(NUMBER.fullmatch, cells[:-1]))]
    if len(set(lasts)) == len(rows) > 1 and headings >= set(lasts):
        raise unclear(
            "it looks like a matrix with the names of its rows in the last column",
            "move them to the first, or give columns= (--columns) if each row is an edge",
            [top.cells, *rows],
        )
    labels = [cells[0] for cells in rows]
    entries = [cell for cells in rows for cell in cells[1 : len(trimmed(top.cells)) + 1]]
    if len(rows) < 2 or len(set(labels)) < len(rows) or len(rows[0]) < len(top.cells):
        return False
    if not all(NUMBER.fullmatch(cell) for cell in set(entries) - MISSING):
        return False
    if set(labels) <= set(top.cells[len(rows[0]) == len(top.cells) :]):
        return True
    if Column(rows, 0).numeric or (top.cells[0] and any(map(NUMBER.fullmatch, top.cells))):
        return False
    zeros = sum(not cell.strip("0.,-") for cell in entries)
    cornerless = not top.cells[0] or len(rows[0]) > len(top.cells)
    sparse = zeros > 0 if cornerless else len(top.cells) > 3 and 5 * zeros >= len(entries)
    return sparse and not named_pairs(top.cells, sure=True)


def _below_titles(text: Text) -> list[Row]:
    """The first rows, without any titles above the names of the columns.

    A title has one cell, or has a width that neither the rows nor their header could have.
    """
    rows = text.head()
    width = len(rows[-1].cells) if rows else 0

    def is_title(row: Row) -> bool:
        return sum(map(bool, row.cells)) == 1 or len(row.cells) not in (width - 1, width)

    rest = rows[len(list(takewhile(is_title, rows[:MAX_TITLE_ROWS]))) :]
    headed = len(rows) > len(rest) > 2 < width and _is_header(rest[0].cells, rest[1].cells)
    return rest if headed and not NUMBER.fullmatch(rows[0].cells[0]) else rows


def read_adjacency(stream: IO[bytes], options: Options) -> Records:
    return matrix_records(Text(stream, options.delimiter, options.comments), options)


def matrix_records(text: Text, options: Options) -> Records:
    """Read a matrix, in which an entry other than 0 is an arc from its row to its column.

    The first row, the first column or both may hold names.
    """
    if options.weight is not None and options.weight is not False:
        raise SubconfError("a matrix's weights are its entries, and cannot be chosen")
    head = _below_titles(text)[:3]
    if len(head) < 2:
        raise SubconfError("a matrix needs two rows or more")
    shown, marks, notes = [row.cells for row in head], Marks(text.delimiter), list[str]()
    matrix = _read_matrix(text, head, options, marks)
    for axis in 0, 1:
        matrix = _without_totals(matrix, axis, shown, notes)
    left, right, two_sides = _sides(matrix, options.bipartite, shown)
    records = Records(matrix.places, np.empty(0), notes=notes)
    if options.weight is not False and (matrix.values != 1).any():
        records.weights = matrix.values
    records = (_bipartite if two_sides else _one_set)(records, matrix.shape, left, right)
    if options.weight is not False and marks.doubt():
        records.weights = checked(np.ones(len(records.edges)), options, records.notes, marks)
    return records


def _read_matrix(text: Text, head: list[Row], options: Options, marks: Marks) -> _Matrix:
    top, width = head[0].cells, len(head[1].cells)
    if not top[-1] and not head[1].cells[-1]:  # Each line ends with a delimiter.
        top, width = top[:-1], width - 1
    below = head[1].cells[:width]
    missing = frozenset(options.missing or ())
    filled = ["0" if cell in missing else cell for cell in top]
    headed = _is_header(filled, below) if options.header is None else options.header
    if headed:  # A column with no heading only pads the table.
        top, width = trimmed(top), width - len(top) + len(trimmed(top))
    lead = head[headed].cells[0]
    named = bool(lead and lead not in missing and not NUMBER.fullmatch(lead)) or (
        headed and (len(top) < width or not top[0] or lead in top[1:2])
    )
    if width <= named:
        raise SubconfError("a matrix needs a column of numbers")
    labels: list[str] = []
    places, values = [], []
    for block in text.blocks(head[headed].number):
        own, entries = _rows_at_once(text, block, width, named, marks) or _rows_by_line(
            text, block, width, named, marks, missing
        )
        at = np.flatnonzero(entries != 0)
        rows, columns = np.divmod(at, width - named)
        places.append(np.column_stack([rows + len(labels), columns]).astype(np.int32))
        values.append(entries.ravel()[at].astype(np.float64))
        labels += own
    shape = len(labels), width - named
    unsaid = options.bipartite is None and options.header is None
    if unsaid and not headed and shape[0] == shape[1] + 1 and len(set(top)) == len(top):
        raise unclear(
            f"line {head[0].number} may hold names",
            "give header=True (--header) or header=False (--no-header)",
            [row.cells for row in head],
        )
    left = vertex_names(value_array(labels), None) if named else None
    right = vertex_names(value_array(top[-shape[1] :]), shape[1]) if headed else None
    return _Matrix(np.concatenate(places), np.concatenate(values), shape, (left, right))


def _rows_at_once(
    text: Text, block: Block, width: int, named: bool, marks: Marks
) -> tuple[list[str], NDArray[Any]] | None:
    """The first cell and the entries of each row, if all entries are plain integers."""
    cells = text.regular_cells(block, width)
    entries = cells.columns(list(range(named, width)), width).integers() if cells else None
    if cells is None or entries is None:
        return None
    marks.has_integers |= bool(entries.any())
    return cells.columns([0], width).texts(), entries


def _rows_by_line(
    text: Text, block: Block, width: int, named: bool, marks: Marks, missing: frozenset[str]
) -> tuple[list[str], NDArray[Any]]:
    labels: list[str] = []
    entries: list[float] = []
    for number, cells, _ in text.rows_of(block):
        if len(cells) < width or any(cells[width:]):
            raise SubconfError(f"line {number} has {len(cells)} columns, not {width}")
        distinct = [cell for cell in dict.fromkeys(cells[named:width]) if cell not in missing]
        marks.add(distinct)
        if bad := min(
            (cell for cell in distinct if cell and not NUMBER.fullmatch(cell)), default=""
        ):
            raise SubconfError(
                f"line {number} has {bad!r}, which is not a number. If it means that there is no "
                f"edge, give missing=[{bad!r}] (--missing={bad!r})"
            )
        value = dict.fromkeys(missing, 0.0) | {x: float(x.replace(",", ".") or 0) for x in distinct}
        labels.append(cells[0])
        entries += map(value.__getitem__, cells[named:width])
    return labels, np.array(entries)


def _without_totals(
    matrix: _Matrix, axis: int, shown: list[list[str]], notes: list[str]
) -> _Matrix:
    """Drop a first or last row (`axis` 0) or column (1) that is named as a total, and is one."""
    for end in -1, 0:
        (places, values, shape, names), own = matrix, matrix.names[axis]
        if own is None or len(own) < 2 or not _MARGIN.fullmatch(keyword(own[end])):
            continue
        is_total = places[:, axis] == end % len(own)
        totals, sums = (
            np.bincount(places[part, 1 - axis], values[part], shape[1 - axis])
            for part in (is_total, ~is_total)
        )
        across = names[1 - axis]
        if across is not None and _MARGIN.fullmatch(keyword(across[end])) and not totals[end]:
            sums[end] = 0  # The corner, where two totals meet, may be blank.
        if not np.allclose(totals, sums, rtol=1e-9, atol=0):
            reason = f"{own[end]!r} looks like a total, but is not the sum of the others"
            raise unclear(reason, "remove or rename it", shown)
        notes.append(f"dropped the {('row', 'column')[axis]} {own[end]!r}, which holds the sums")
        places, kept = places[~is_total], np.delete(own, end)
        places[:, axis] -= end == 0
        matrix = _Matrix(
            places,
            values[~is_total],
            (shape[0], len(kept)) if axis else (len(kept), shape[1]),
            (across, kept) if axis else (kept, across),
        )
    return matrix


def _sides(
    matrix: _Matrix, bipartite: bool | None, shown: list[list[str]]
) -> tuple[Any, Any, bool]:
    """The names of the rows and of the columns, and whether they are two sets of vertices."""
    (left, right), (height, width) = matrix.names, matrix.shape
    two_sides = height != width
    if not two_sides and right is not None and not bipartite:
        # R heads the columns of a matrix without names V1, V2 and so on.
        unnamed = right.tolist() == [f"V{i + 1}" for i in range(width)]
        right = None if unnamed and left is not None else right
    if left is not None and right is not None:
        # R turns the heading "a b" into "a.b", and "1" into "X1".
        keys = [
            [re.sub(r"^x(?=\d)", "", keyword(x)) for x in side.tolist()] for side in (left, right)
        ]
        right = left if keys[0] == keys[1] and set(left) != set(right) else right
        shared = set(keys[0]) & set(keys[1])
        numbered = all(map(str.isdecimal, keys[0] + keys[1]))
        if bipartite is None and shared and set(left) != set(right) and not numbered:
            raise unclear(
                "its rows and columns have some names in common, but not all",
                "give bipartite=True (--bipartite) for two sets of vertices, or bipartite=False "
                "(--no-bipartite) for one",
                shown,
            )
        two_sides |= not shared
    return left, right, two_sides if bipartite is None else bipartite


def _is_header(cells: list[str], below: list[str]) -> bool:
    """Whether the first row is a header.

    It is if it is shorter than the next row, numbers the columns, or has words in place of entries.
    """
    width, named = len(below), not NUMBER.fullmatch(below[0])
    counting = any(cells == [str(i + first) for i in range(width)] for first in (0, 1))
    words = not cells[0] or not all(map(NUMBER.fullmatch, filter(None, cells[named:])))
    return len(cells) < width or words or (counting and width > 2)


def _one_set(records: Records, shape: tuple[int, int], left: Any, right: Any) -> Records:
    edges = records.edges
    names = next((x for x in (left, right) if x is not None), numbered_names(1, shape[0]))
    if left is not None and right is not None:
        index = {name: i for i, name in enumerate(dict.fromkeys([*left.tolist(), *right.tolist()]))}
        edges[:, 1] = np.array([index[name] for name in right.tolist()])[edges[:, 1]]
        names = value_array(list(index))
    elif shape[0] != shape[1]:
        raise SubconfError(f"it has {shape[0]} rows and {shape[1]} columns, so it is bipartite")
    records.names = names
    records.directed = not summed(edges[:, 0], edges[:, 1], records.weights).equals_transpose()
    if not records.directed:
        upper = edges[:, 0] <= edges[:, 1]
        records.edges = edges[upper]
        records.weights = None if records.weights is None else records.weights[upper]
    return records


def _bipartite(records: Records, shape: tuple[int, int], left: Any, right: Any) -> Records:
    left = numbered_names(1, shape[0]) if left is None else left
    right = numbered_names(1, shape[1]) if right is None else right
    records.edges[:, 1] += shape[0]
    records.set_sides(left, right, marked=not set(left.tolist()).isdisjoint(right.tolist()))
    return records
