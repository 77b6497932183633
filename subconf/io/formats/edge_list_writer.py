"""Write edge lists: subconf's own, CSV and TSV, and bare pairs of numbers.

Like every writer that can lose something, each returns a list of what its file leaves out.
"""

from __future__ import annotations

from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.edges import mark
from subconf.errors import SubconfError, counted
from subconf.io.records import DECLARATION, ISOLATED, Options, Records
from subconf.io.tables.identity import settle_names
from subconf.io.tables.labels import name_cells
from subconf.io.tables.numbering import Numbering
from subconf.io.tables.rows import Table, cell_table, number_table, write_rows
from subconf.io.tables.text import SPACE
from subconf.structure.arrays import encode
from subconf.structure.graph import Graph

NAMES_A_LINE = 16


class EdgeRows(NamedTuple):
    """The rows of a table of edges: a graph's edges, and then its loops.

    A graph keeps no layer for a loop, so a loop's row has the first layer.
    """

    ends: NDArray[np.int32]
    layers: tuple[NDArray[Any], NDArray[Any]] | None  # The distinct layers, and each row's index.
    weights: NDArray[np.float64] | None

    @classmethod
    def of(cls, graph: Graph) -> EdgeRows:
        layers = None if graph.layers is None else encode(graph.layers)
        if not (n_loops := len(graph.loops)):
            return cls(graph.edges, layers, graph.weights)
        weights, more = graph.weights, graph.loop_weights
        return cls(
            np.concatenate([graph.edges, np.column_stack([graph.loops, graph.loops])]),
            (layers[0], np.pad(layers[1], (0, n_loops))) if layers and graph.n_edges else None,
            None if weights is None or more is None else np.concatenate([weights, more]),
        )


def write_edge_list(
    graph: Graph, stream: IO[bytes], threads: int, delimiter: str = SPACE
) -> list[str]:
    """Write one edge on each line.

    If the delimiter is white space, comments hold the direction and the isolated vertices. CSV and
    TSV have no comments, which pandas and spreadsheets would take for rows. They have a header,
    and the column ``type`` if the graph is directed or if reading would doubt its names.
    """
    kind = "directed" if graph.directed else "undirected"
    ends, layers, weights = EdgeRows.of(graph)
    names = cell_table(graph.names, delimiter)
    rows, tables = ends, {"source": names, "target": names}
    if layers is not None:
        rows, tables["layer"] = np.column_stack([rows, layers[1]]), cell_table(layers[0], delimiter)
    if weights is not None:
        rows, tables["weight"] = (
            np.column_stack([rows, np.arange(len(rows))]),
            number_table(weights),
        )
    typed = delimiter != SPACE and (graph.directed or _is_doubtful(graph, ends))
    if delimiter == SPACE:
        words = [kind, *["layered"] * (layers is not None), *["weighted"] * (weights is not None)]
        head = f"{DECLARATION} {', '.join(words)}, {graph.n_vertices} vertices, {len(rows)} edges"
    else:
        head = delimiter.join([*tables, *["type"] * typed])
    stream.write(f"{head}\n".encode())
    line = delimiter.join(["%s"] * len(tables) + [kind] * typed) + "\n"
    write_rows(stream, line, rows, list(tables.values()), threads)
    isolated = unused_vertices(ends, graph.n_vertices)
    if delimiter != SPACE:
        return _isolated(len(isolated))
    write_isolated(stream, isolated, names)
    return []


write_csv = partial(write_edge_list, delimiter=",")
write_tsv = partial(write_edge_list, delimiter="\t")


def _is_doubtful(graph: Graph, ends: NDArray[np.int32]) -> bool:
    """Whether `read` would refuse or merge names, such as NA or 2.0, in a table from elsewhere."""
    numbered = graph.names is None or name_cells(graph.names).integers() is not None
    if numbered and graph.layers is None and not len(graph.loops):
        return False
    used = np.ones(graph.n_vertices, bool)
    used[unused_vertices(ends, graph.n_vertices)] = False
    numbering = Numbering()
    numbering.add(used.nonzero()[0] if graph.names is None else name_cells(graph.names[used]))
    names, vertices = numbering.finish()
    records = Records(vertices[(used.cumsum() - 1)[ends]], names)
    try:
        settle_names(records, numbering.texts, Options(), lambda reason, _: SubconfError(reason))
    except SubconfError:
        return True
    return len(records.names) < len(names)


def write_bare(graph: Graph, stream: IO[bytes], threads: int) -> list[str]:
    """Write only the numbers of each edge's two vertices, which count from 0."""
    refuse_layers(graph, "a bare edge list")
    ends = EdgeRows.of(graph).ends
    write_rows(stream, "%s %s\n", ends, [None, None], threads)
    return [
        *["the names"] * (not is_numbered(graph, 0)),
        *["the weights"] * (graph.weights is not None),
        *_isolated(graph.n_vertices - 1 - int(ends.max(initial=-1))),  # Gaps imply the others.
    ]


def refuse_layers(graph: Graph, format: str) -> None:
    """Refuse a graph with layers, whose edges a format without them would merge or repeat."""
    if graph.layers is not None:
        raise SubconfError(f"{format} cannot hold layers; write an edge list or .parquet")


def loops_left_out(graph: Graph) -> list[str]:
    return [counted(len(graph.loops), "loop")] if len(graph.loops) else []


def _isolated(count: int) -> list[str]:
    return [f"{count:,} isolated {'vertex' if count == 1 else 'vertices'}"] if count else []


def is_numbered(graph: Graph, first: int) -> bool:
    """Whether the vertices' names are the integers from `first` on, in order."""
    if graph.names is None:
        return first == 0
    numbers = name_cells(graph.names).integers()
    return numbers is not None and np.array_equal(numbers, np.arange(graph.n_vertices) + first)


def unused_vertices(used: NDArray[np.int32], n_vertices: int) -> NDArray[np.intp]:
    """The vertices that do not occur in an array."""
    seen = np.zeros(n_vertices, np.uint8)
    mark(used.ravel(), seen)
    return (seen == 0).nonzero()[0]


def write_isolated(stream: IO[bytes], vertices: NDArray[np.intp], names: Table) -> None:
    """List the vertices without edges in comments, which other programs skip."""
    if not len(vertices):
        return
    whole = len(vertices) - len(vertices) % NAMES_A_LINE
    for rows in (vertices[:whole].reshape(-1, NAMES_A_LINE), vertices[None, whole:]):
        if rows.size:
            line = ISOLATED + " %s" * rows.shape[1] + "\n"
            write_rows(stream, line, rows, [names] * rows.shape[1])
