"""Which row of a text table is its header."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from subconf.io.records import Options
from subconf.io.tables.headings import is_generic, named_pairs
from subconf.io.tables.text import NUMBER, SPACE, Row, Text, keyword, printable, unclear
from subconf.io.tables.values import MISSING, Column

MAX_TITLE_ROWS = 5
_DIGIT = re.compile(r"\d")
# If more of the edges than the first share touch no other, the first edge may well be one of them.
# With fewer than the second, that would be a surprise.
_LONE_SHARE, _RARE_SHARE = 0.1, 0.01


def find_header(text: Text, options: Options) -> tuple[Row | None, Row | None]:
    """The header, if one is evident, and the first row below it.

    The rows above a header are titles. A header may also be the last comment above the rows.
    """
    first = text.first()
    if first is None or options.header is False:
        return None, first
    chosen = (*(options.columns or ()), options.layer, options.weight)
    named = {keyword(column) for column in chosen if isinstance(column, str)}
    required = options.header or any(isinstance(column, str) for column in chosen[:-1])
    commented = commented_row(text, first)
    if not (required or commented) and all(map(str.isdecimal, first.cells)):
        return None, first
    rows = text.head()

    def is_header(row: Row, below: list[Row]) -> bool:
        if named and named <= set(map(keyword, row.cells)):
            return True
        return not (named and required) and _is_evident(row, below)

    for i, row in enumerate(islice(rows, MAX_TITLE_ROWS + 1)):
        below = rows[i + 1 :]
        if is_header(row, below):
            return with_row_names(row, below), below[0] if below else None
        if not _is_title(row, below):
            break
    if commented:
        # A remark between spaces can have as many words as there are columns by chance.
        tabular = text.delimiter != SPACE and ", " not in commented.line
        known = named_pairs(commented.cells) or (named and required)
        if (tabular or known) and (is_header(commented, rows) or (options.header and not named)):
            return commented, first
    top = range(min(len(rows) - 1, MAX_TITLE_ROWS + 1)) if named and required else ()
    by_name = next((at for at in top if is_header(rows[at], [])), 0)
    if at := by_name or _header_below_doubtful_titles(rows):
        if not required:
            remedy = "give header=True (--header) to skip both"
            if could_be_header(rows[at + 1], rows[at + 2 :]):
                remedy = by_headings(rows[at], rows[at + 1])
            raise unclear(
                f"line {rows[at].number} may be a header below a title",
                f"{remedy}, or give header=False (--no-header)",
                [row.cells for row in rows],
            )
        return with_row_names(rows[at], rows[at + 1 :]), rows[at + 1]
    if required:
        return with_row_names(first, rows[1:]), rows[1] if len(rows) > 1 else None
    return None, first


def _header_below_doubtful_titles(rows: list[Row]) -> int:
    """The index of a row that is likely a header with titles above it, or 0.

    Either the rows above share no cell with those below, and its headings are known or are more
    than their cells and stand above numbers; or those rows have one cell each.
    """
    top = range(1, min(len(rows), MAX_TITLE_ROWS + 1))
    likely = [
        at for at in top if any(rows[at].cells[1:]) and could_be_header(rows[at], rows[at + 1 :])
    ]
    for at in likely:
        cells = {cell for row in rows[at + 1 :] for cell in row.cells if cell}
        apart = all(cells.isdisjoint(title.cells) for title in rows[:at])
        wider = all(len(trimmed(title.cells)) < len(trimmed(rows[at].cells)) for title in rows[:at])
        if apart and (_is_evident if wider else _has_headings)(rows[at], rows[at + 1 :]):
            return at
    return next((at for at in likely if not any(any(row.cells[1:]) for row in rows[:at])), 0)


def commented_row(text: Text, first: Row) -> Row | None:
    """The last comment above the first row, as a row, if it has as many cells."""
    for number, line in text.preamble[-1:]:
        bare = line.lstrip()[1:].lstrip(" ")
        if not bare.count('"') % 2 and (text.delimiter in bare) and not line.startswith("sep="):
            cells = [cell.strip('" ') for cell in bare.split(text.delimiter.strip(" ") or None)]
            if len(cells) == len(first.cells):
                return Row(number, cells, line)
    return None


def with_row_names(header: Row, below: list[Row]) -> Row:
    """The header, with an empty heading in front if it is above row names that have none.

    R's write.table does that. Its row names are distinct, and are quoted or count the rows.
    """
    rows = [row.cells for row in below]
    if not rows or any(len(cells) != len(header.cells) + 1 or not cells[-1] for cells in rows):
        return header
    names = Column(rows, 0)
    quoted = all(row.line.startswith('"') for row in (header, *below))
    counted = names.cells[0] == "1" and names.counts_rows()
    apart = len(rows) > 5 or not Column(rows, 1).numeric
    shifted = len(set(names.cells)) == len(rows) and (
        (quoted and names.kind == "integer") or (counted and apart)
    )
    return header._replace(cells=["", *header.cells]) if shifted else header


def trimmed(cells: list[str]) -> list[str]:
    """A row without the empty cells at its end."""
    return cells[: max(i for i, cell in enumerate(cells) if cell) + 1]


def _is_title(row: Row, below: list[Row]) -> bool:
    """Whether a row cannot be an edge like those below it."""
    filled = [cell for cell in row.cells if cell]
    if not below or all(map(NUMBER.fullmatch, filled[:2])):
        return False
    last = below[-1].cells
    return (
        not all(row.cells[:2])
        or len(filled) == 1
        or len(row.cells) != len(last)
        or all(map(NUMBER.fullmatch, last[:2]))
    )


def _is_evident(row: Row, below: list[Row]) -> bool:
    return _has_headings(row, below) or _is_above_numbers(row, below)


def _has_headings(row: Row, below: list[Row]) -> bool:
    """Whether a row has words such as "source" and "target", which no vertex is named."""
    if re.match("source[,\t]target\\b", row.line):  # As subconf writes it, whatever the names.
        return True
    pairs = named_pairs(row.cells)
    if not pairs or any(map(NUMBER.fullmatch, row.cells)):
        return False
    ends = [row.cells[i] for i in pairs[0]]
    cells = {cell for other in below if other.cells != row.cells for cell in other.cells}
    stems = {keyword(end)[:-1] for end in ends}
    if len(stems) == 1:  # node1 above node3 is a vertex, and so is node1 with nothing below it.
        stem = stems.pop()
        if not stem or not cells or any(re.fullmatch(rf"{stem}(.|\d+)", keyword(c)) for c in cells):
            return False
        if ends[0].isupper() and not is_generic(stem):
            return False  # These are symbols such as BRCA1 and BRCA2.
    return cells.isdisjoint(ends)


def _is_above_numbers(row: Row, below: list[Row]) -> bool:
    """Whether a row is all words, and one of them has only numbers below it."""
    filled = {cell for cell in row.cells if cell}
    if len(filled) < 2 or any(NUMBER.fullmatch(cell) for cell in filled):
        return False
    if (MISSING | {"inf"}).intersection(filter(None, row.cells[2:])):
        return False
    body = [other.cells for other in below if other.cells != row.cells]
    headings = with_row_names(row, below).cells
    if not body or len(body[0]) != len(headings) or any(filled & set(cells) for cells in body):
        return False
    unheaded = len(headings) > 2 and not headings[0]  # The row names of pandas and R.
    return any(Column(body, i).numeric for i, cell in enumerate(headings) if cell or unheaded)


def could_be_header(row: Row, below: list[Row]) -> bool:
    """Whether a first row, whose names occur nowhere else, is unlike the rows below it.

    It is like them if it has a number, shares a cell with them, or has names of their pattern, as
    ``a`` is of ``c`` and ``YAL001C`` is of ``YBR020W``.
    """
    own = {cell for cell in row.cells if cell}
    cells = {cell for other in below for cell in other.cells}
    if not cells or own & cells or any(map(NUMBER.fullmatch, own)):
        return False
    patterns = set(map(_pattern, cells))
    coded = all(len(cell) == 1 or any(map(str.isdecimal, cell)) for cell in own)
    symbols = all(map(str.isupper, own | cells)) and any(map(str.isdecimal, "".join(own)))
    if symbols and len({cell[:-1] for cell in own}) > 1:  # Such as TP53 and ATM, but not P1 and P2.
        return False
    return not (coded and all(_pattern(cell) in patterns for cell in own))


def possible_headers(rows: list[Row], edges: NDArray[np.int32]) -> list[Row]:
    """Those of the leading rows that could be a header. Each row was read as one of the `edges`.

    The names of a header occur in no edge, and each title above it has at least one such name.
    """
    found = []
    for i, row in enumerate(rows[: min(len(edges), MAX_TITLE_ROWS + 1)]):
        if not any(unused := [not (edges[i + 1 :] == end).any() for end in edges[i]]):
            break
        if all(unused) and could_be_header(row, rows[i + 1 :]) and _has_titles(i, rows, edges):
            found.append(row)
    return found


def _has_titles(at: int, rows: list[Row], edges: NDArray[np.int32]) -> bool:
    """Whether each row above this one is more likely a title than an edge.

    A title may name a vertex, as ``Collected by,Ann`` does, or repeat a heading. It then needs a
    cell of another form than the names below, unless a first edge would hardly touch no other.
    """
    forms = {_form(cell) for row in rows[at + 1 :] for cell in row.cells}
    for i, title in enumerate(rows[:at]):
        if not np.isin(edges[i], edges[i + 1 :]).any() or {*map(_form, title.cells)} - forms:
            continue
        if np.isin(edges[i], edges[at]).any() or _n_lone(edges) > _RARE_SHARE * len(edges):
            return False
    return True


def _n_lone(edges: NDArray[np.int32]) -> int:
    """The number of edges that touch no other."""
    return int(np.count_nonzero((np.bincount(edges.ravel()) == 1)[edges].all(axis=1)))


def refuse_lower_header(
    header: Row, rows: list[Row], edges: NDArray[np.int32], options: Options, ends: Sequence[int]
) -> None:
    """Refuse a table if what `header=True` skipped may be a title, with the header below it.

    A row whose names occur nowhere else stands out if few edges are so, or if it lacks the digits
    that all of a column has. `ends` are the columns from which the `edges` were read.
    """
    chosen = (*(options.columns or ()), options.layer)
    if any(isinstance(column, str) for column in chosen):
        return
    if _is_evident(header, rows) or not (doubts := possible_headers(rows, edges)):
        return
    doubt = doubts[-1]
    below = [row.cells for row in rows if row.number > doubt.number]
    coded = any(
        not _DIGIT.search(doubt.cells[i]) and all(map(_DIGIT.search, Column(below, i).cells))
        for i in ends
    )
    if coded or _n_lone(edges) - len(doubts) <= _LONE_SHARE * len(edges):
        raise unclear(
            f"line {header.number} may be a title and line {doubt.number} the header, as its names "
            "occur nowhere else",
            by_headings(header, doubt, ends),
            [row.cells for row in rows],
            header.cells,
        )


def by_headings(upper: Row, lower: Row, ends: Sequence[int] = (0, 1)) -> str:
    """The advice that settles which of two rows is the header."""
    above, below = ([Column([row.cells], i).cells[0] for i in ends] for row in (upper, lower))
    if len(set(below)) < len(below):
        return "delete any lines above the header and give header=True (--header)"
    return (
        f"name the headings, as in columns={tuple(below)} (--columns "
        f"{printable(shlex.quote(','.join(below)))}) if the header is line {lower.number}, which "
        f"skips the lines above it, or columns={tuple(above)} if it is line {upper.number}"
    )


def _form(cell: str) -> str:
    """The same for all words, and for all whole numbers."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell))


def _pattern(cell: str) -> str:
    return re.sub(r"\d+", "0", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", cell)))
