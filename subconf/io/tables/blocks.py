"""Tables that give each vertex its block, its blocks or its label."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import shows_progress
from subconf.errors import SubconfError
from subconf.io.streams import PathLike, as_path, reading, report
from subconf.io.tables.body import Body, read_body
from subconf.io.tables.columns import column_index
from subconf.io.tables.header import MAX_TITLE_ROWS, trimmed, with_row_names
from subconf.io.tables.headings import BLOCK_HEADINGS, NAME_HEADINGS
from subconf.io.tables.labels import apart, doubtful_names, folded, vertex_texts
from subconf.io.tables.numbering import NameIndex, Numbering
from subconf.io.tables.text import NUMBER, Row, Text, keyword, unclear
from subconf.structure.convert import as_graph, is_graph
from subconf.structure.names import wrong_length

__all__ = ["read_blocks", "read_memberships"]


@shows_progress("Reading")
def read_blocks(
    path: PathLike, network: Any, *, column: int | str | None = None, delimiter: str | None = None
) -> NDArray[Any]:
    r"""Read the block of each vertex from a table.

    Each row holds a vertex's name and its block. A table with a single column lists the blocks in
    the order of the vertices.

    Parameters
    ----------
    path : str or path
        The file, which may be compressed. ``-`` is standard input.
    network : graph, Configuration or model
        The rows are matched to the names of its vertices, or else to their numbers.
    column : int or str, optional
        The column of the blocks, by heading or counting from 0. By default it is the one headed
        ``block``, ``community`` or the like, or else the only one in which vertices share a value.
    delimiter : str, optional
        The character between the cells; a space stands for any white space. By default it is
        inferred from the first rows.

    Returns
    -------
    ndarray of str, shape (n_vertices,)
        The blocks, in the order of the vertices.

    Examples
    --------
    >>> import subconf as sc
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "blocks.txt")
    ...     _ = path.write_text("c blue\na red\nb red\n")
    ...     sc.read_blocks(path, sc.Graph([(0, 1)], names=["a", "b", "c"])).tolist()
    ['red', 'red', 'blue']
    """
    blocks, distinct = _one_each(*_memberships(path, network, column, delimiter, False))
    report(as_path(path), doubtful_names(distinct, "block", "blocks"))
    return blocks


@shows_progress("Reading")
def read_memberships(
    path: PathLike, network: Any, *, column: int | str | None = None, delimiter: str | None = None
) -> list[list[str]]:
    """Read the blocks of each vertex from a table with a row for each vertex and block."""
    vertices, blocks = _memberships(path, network, column, delimiter, True)
    report(as_path(path), doubtful_names(list(dict.fromkeys(blocks)), "block", "blocks"))
    of_vertex: list[list[str]] = [[] for _ in range(vertices.max(initial=-1) + 1)]
    for vertex, block in dict.fromkeys(zip(vertices.tolist(), blocks, strict=True)):
        of_vertex[vertex].append(block)
    return of_vertex


@shows_progress("Reading")
def read_labels(path: PathLike, network: Any) -> NDArray[Any]:
    """Read each vertex's label from a table like that of `read_blocks`, headed ``label``."""
    labels, distinct = _one_each(*_memberships(path, network, None, None, False, "label"))
    report(as_path(path), doubtful_names(distinct, "label", "labels"))
    return labels


def _memberships(
    path: PathLike,
    network: Any,
    column: int | str | None,
    delimiter: str | None,
    overlapping: bool,
    noun: str = "block",
) -> tuple[NDArray[np.integer], list[str]]:
    """The vertex and the block of each row. Every vertex has a row."""
    names = vertex_texts(as_graph(network) if is_graph(network) else network)
    with reading(as_path(path)) as stream:
        text = Text(stream, delimiter)
        head = text.head()
        start = head[0].number if head else 1
        if all(len(trimmed(row.cells)) == 1 for row in head):
            listed = _listed_blocks(read_body(text, start, 1), len(names), noun)
            return np.arange(len(names)), listed
        index = NameIndex(names)
        top = _block_header(head, index)
        below = head[0 if top is None else top + 1 :]
        headings = None if top is None else with_row_names(head[top], below).cells
        start = start if top is None else head[top].number + head[top].line.count("\n") + 1
        body = read_body(
            text, start, max(2, len(headings or ()), *(len(row.cells) for row in head))
        )
        name, block = _block_columns(headings, [row.cells for row in below], body, column, noun)
        keys, blocks = (body.columns[i] if i < len(body.columns) else [""] for i in (name, block))
        if "" in blocks and body.lines:
            raise SubconfError(f"line {body.lines[blocks.index('')]} needs a vertex and its {noun}")
        vertices = index.find(keys[: len(body.lines)])
        if vertices.min(initial=0) < 0:
            row = int(vertices.argmin())
            raise SubconfError(f"line {body.lines[row]} {_unknown(keys[row], names)}")
        n_rows = np.bincount(vertices, minlength=len(names))
        first: dict[str, str] = {}
        for row in () if overlapping else np.flatnonzero(n_rows[vertices] > 1).tolist():
            if first.setdefault(keys[row], blocks[row]) != blocks[row]:
                raise SubconfError(f"line {body.lines[row]} gives {keys[row]!r} a second {noun}")
        if missing := np.count_nonzero(n_rows == 0):
            others = f", nor have {missing - 1:,} others" * bool(missing > 1)
            raise SubconfError(f"the vertex {names[n_rows.argmin()]!r} has no {noun}{others}")
    return vertices, blocks


def _one_each(vertices: NDArray[np.integer], blocks: list[str]) -> tuple[NDArray[Any], list[str]]:
    """Each vertex's block, if none has two, and the distinct blocks, unless all are integers."""
    numbering = Numbering()
    numbering.add(blocks)
    distinct, codes = numbering.finish()
    of_vertex = np.empty(vertices.max(initial=-1) + 1, np.int32)
    of_vertex[vertices] = codes
    return distinct[of_vertex], numbering.texts


def _unknown(name: str, names: list[str]) -> str:
    near = dict(zip(folded(names), names, strict=True)).get(folded([name])[0])
    hint = "" if near is None else f" ({apart(name, near)} differ)"
    return f"names {name!r}, which is not a vertex{hint}"


def _listed_blocks(body: Body, n_vertices: int, noun: str) -> list[str]:
    """The blocks in a table that has a single column."""
    for row in body.uneven:
        if any(row.cells[1:]):
            raise SubconfError(f"line {row.number} has more cells than the lines above it")
    (blocks,) = body.columns
    headed = bool(blocks) and not NUMBER.fullmatch(blocks[0]) and blocks[0] not in blocks[1:]
    if headed and (len(blocks) == n_vertices + 1 or keyword(blocks[0]) in (noun, *BLOCK_HEADINGS)):
        blocks = blocks[1:]
    if len(blocks) != n_vertices:
        raise SubconfError(wrong_length(f"the list of {noun}s", len(blocks), n_vertices))
    return blocks


def _block_header(rows: list[Row], vertices: Container[str]) -> int | None:
    """The index of the header, if any: the row of words above the first that names a vertex."""
    for i, row in enumerate(rows[: MAX_TITLE_ROWS + 2]):
        if (
            any(keyword(cell) in BLOCK_HEADINGS for cell in row.cells)
            and row.cells[0] not in vertices
        ):
            return i
        if any(cell in vertices or NUMBER.fullmatch(cell) for cell in row.cells):
            # If the block in the row above occurs again, that row is an unknown vertex.
            above = set(rows[i - 1].cells[1:]) - {""}
            return i - 1 if i and all(above.isdisjoint(r.cells) for r in rows[i:]) else None
    return None


def _block_columns(
    headings: list[str] | None,
    rows: list[list[str]],
    body: Body,
    column: int | str | None,
    noun: str,
) -> tuple[int, int]:
    """The columns of the names and of the blocks. A column with no heading is not the blocks'."""
    words = list(map(keyword, headings or ()))
    others = [(i, word) for i, word in enumerate(words) if word not in ("", noun)]
    name = next((i for i, word in others if NAME_HEADINGS.fullmatch(word)), 0)
    if column is not None:
        return name, column_index(column, headings)
    own = BLOCK_HEADINGS if noun == "block" else (noun,)
    named = [i for i, word in enumerate(words) if word in own and i != name]
    filled = headings or [cell for row in rows[:1] for cell in row]
    choices = named or [i for i, cell in enumerate(filled) if cell and i != name]
    if len(choices) > 1 and not named:  # A column in which all values differ holds no blocks.
        choices = [i for i in choices if len(set(body.columns[i])) < len(body.lines)] or choices
    if len(choices) > 1:
        remedy = f"head only one of them {noun!r}" + ", or give it as column=" * (noun == "block")
        raise unclear(f"several columns could hold the {noun}s", remedy, rows, headings)
    return name, choices[0] if choices else int(not name)
