"""Read and write lists with a hyperedge on each line, and read tables of incidences."""

from __future__ import annotations

from typing import IO

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.io.formats.edge_list import apart_from_comments, isolated_names
from subconf.io.formats.edge_list_writer import unused_vertices, write_isolated
from subconf.io.formats.hyperedges import Hyperedges, as_hypergraph, hyperedges
from subconf.io.records import Options
from subconf.io.tables.columns import column_index
from subconf.io.tables.header import by_headings, could_be_header, find_header, refuse_lower_header
from subconf.io.tables.labels import doubtful_names
from subconf.io.tables.numbering import Names, Numbering
from subconf.io.tables.rows import cell_table, write_rows
from subconf.io.tables.text import SPACE, Text, unclear
from subconf.io.text_blocks import Block
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph


def read_hyperedge_list(stream: IO[bytes], options: Options) -> Hyperedges:
    """Read a file that lists the vertices of one hyperedge on each line."""
    text, numbering = Text(stream, options.delimiter, options.comments), Numbering()
    if options.columns is not None:
        return _read_incidences(text, options)
    top = text.first()
    header = top if options.header else None
    parts = [np.empty(0, np.int64)]
    isolated: list[str] = []
    for whole in text.blocks(header.number + 1 if header else 1):
        for block in apart_from_comments(whole):
            members, sizes = text.ragged_cells(block) or _split_by_line(text, block, isolated)
            numbering.add(members)
            parts.append(sizes[sizes > 0])
    sizes = np.concatenate(parts)
    if not len(sizes) and not isolated:
        raise SubconfError("it holds no hyperedges")
    numbering.add(isolated)
    names, vertices = numbering.finish()
    edges = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
    known = set(numbering.texts if text.doubtful else ())
    text.check_comments(lambda _, cells: not known.isdisjoint(cells))
    if top and options.header is not False and len(sizes):
        in_first = np.zeros(len(names), bool)
        in_first[vertices[: sizes[0]]] = True
        alone = np.count_nonzero(in_first[vertices]) == sizes[0]
        _check_evident(text, bool(header), bool(alone), {int(sizes.min()), int(sizes.max())})
    # subconf's own lists have spaces, and their names are as they should be.
    notes = [] if text.delimiter == SPACE else doubtful_names(numbering.texts)
    return Hyperedges(names, vertices[: len(edges)], edges, notes=notes)


def _split_by_line(
    text: Text, block: Block, isolated: list[str]
) -> tuple[Names, NDArray[np.int64]]:
    """The members of the hyperedges, and the size of each. Comments may add to `isolated`."""
    members: list[str] = []
    sizes = []
    for number, line in text.lines(block):
        if text.is_comment(line):
            text.skip(line, number)
            isolated += isolated_names(text, line, number)
        elif cells := _vertices_in(text, line, number):
            members += cells
            sizes.append(len(cells))
    return members, np.array(sizes, np.int64)


def _check_evident(text: Text, headed: bool, alone: bool, sizes: set[int]) -> None:
    """Refuse a list that may be a table of incidences, or whose first row may be a header.

    `alone` says that the names in the first row occur nowhere else, and `sizes` has the least and
    the largest size of a hyperedge.
    """
    head = text.head()
    shown = [row.cells for row in head]
    first = list(filter(None, shown[0]))
    shaped = len(first) == max(sizes, default=0) > 1 or (len(first) == 1 and " " in first[0])
    doubt = not headed and alone and shaped and could_be_header(head[0], head[1:])
    written = text.delimiter == SPACE  # subconf's own lists have spaces, and no header.
    if sizes == {2} and (doubt or headed or not written):
        left, right = ({cells[i] for cells in shown[1:] if len(cells) > 1} for i in (0, 1))
        if left.isdisjoint(right) and min(len(left), len(right)) < len(shown) - 1:
            raise unclear(
                "each row may put one vertex into one hyperedge",
                "give the columns of the hyperedges and the vertices to read_hypergraph, as in "
                "columns=(0, 1), or header=False (--no-header) if each row is a hyperedge",
                shown,
            )
    if doubt and not written:
        remedy = "give header=True (--header) to skip it, header=False (--no-header)"
        if could_be_header(head[1], head[2:]):
            remedy = "delete any title and header, and give header=False (--no-header)"
        raise unclear(
            f"line {head[0].number} may be a header, as its names occur nowhere else",
            f"{remedy}, or columns= if each row puts one vertex into one hyperedge",
            shown,
        )


def _read_incidences(text: Text, options: Options) -> Hyperedges:
    """Read a table in which each row puts one vertex into one hyperedge."""
    header, first = find_header(text, options)
    head = text.head()
    if not first:
        raise SubconfError("it holds no hyperedges")
    chosen = [column_index(column, header and header.cells) for column in options.columns or ()]
    rows = [row for row in text.rows() if row.number >= first.number]
    if not header and options.header is None and could_be_header(first, rows[1:]):
        remedy = "give header=True or header=False"
        if could_be_header(rows[1], rows[2:]):
            remedy = f"{by_headings(first, rows[1], chosen)}, or give header=False"
        raise unclear(f"line {first.number} may be a header", remedy, [row.cells for row in head])
    text.check_comments(lambda number, _: number > first.number)
    if bad := [n for n, cells, _ in rows if not all("".join(cells[i : i + 1]) for i in chosen)]:
        raise SubconfError(f"line {bad[0]} needs a hyperedge and a vertex")
    groups, members = Numbering(), Numbering()
    groups.add([row.cells[chosen[0]] for row in rows])
    members.add([row.cells[chosen[1]] for row in rows])
    (names, vertices), edges = members.finish(), groups.vertices()
    if header and options.header and len(rows) > 1:
        pairs = np.column_stack([vertices, edges + len(names)])
        refuse_lower_header(header, rows[:10], pairs, options, chosen)
    return Hyperedges(names, vertices, edges)


def _vertices_in(text: Text, line: str, number: int) -> list[str]:
    """The names on a line.

    Empty cells only pad the short rows of a table, and are dropped. Between spaces, however, an
    empty cell must have been quoted, and so is a name.
    """
    cells = text.cells(line, number)
    return cells if text.delimiter == SPACE else list(filter(None, cells))


def write_hyperedge_list(data: Graph | Configuration, stream: IO[bytes], threads: int) -> list[str]:
    config = as_hypergraph(data)
    if config.atoms.directed or config.atoms.layered:
        raise SubconfError("a hyperedge list cannot hold directions or layers; write HIF (.json)")
    names = cell_table(config.names, " ")
    for _, rows in hyperedges(config):
        order = rows.shape[1]
        write_rows(stream, " ".join(["%s"] * order) + "\n", rows, [names] * order, threads)
    write_isolated(stream, unused_vertices(config.slots, config.n_vertices), names)
    held = {
        "the weights": (data.weights if isinstance(data, Graph) else data._weights) is not None,
        "the loops": isinstance(data, Graph) and len(data.loops) > 0,
        "the vertex attributes": bool(data.vertex_attributes),
    }
    return [what for what, present in held.items() if present]
