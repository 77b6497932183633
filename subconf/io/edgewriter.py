"""Write edge lists, a slice at a time."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import ordered_map
from subconf.io.edgelist import DECLARATION, ISOLATED
from subconf.io.labels import arrow_array, integer_names, text_names
from subconf.io.text import SPACE, as_cell
from subconf.structure.arrays import encode
from subconf.structure.graph import Graph

SLICE = 1 << 18
FEW_EDGES = 500  # Python formats this many sooner than pyarrow starts.
NAMES_A_LINE = 16

_NEEDS_CARE = re.compile(r"""[\s,;|"#%{\ufeff\0'=+@]|\x01-|\x01source""")


def write_edge_list(graph: Graph, stream: IO[bytes], threads: int, delimiter: str = SPACE) -> None:
    """White space gets a comment that declares the graph; other delimiters get a header."""
    kind = "directed" if graph.directed else "undirected"
    layered = graph.layers is not None
    typed = graph.directed and delimiter != SPACE
    names = cells_of(graph.names, delimiter)
    columns = [(names, graph.edges[:, 0]), (names, graph.edges[:, 1])]
    if graph.layers is not None:
        layers, codes = encode(graph.layers)
        columns.append((cells_of(layers, delimiter), codes))
    if typed:
        columns.append(([kind], np.broadcast_to(np.int32(0), graph.n_edges)))
    if delimiter == SPACE or not graph.n_edges:
        sizes = f"{graph.n_vertices} vertices, {graph.n_edges} edges"
        stream.write(f"{DECLARATION} {kind}, {'layered, ' * layered}{sizes}\n".encode())
    if delimiter != SPACE:
        headings = ["source", "target", *["layer"] * layered, *["type"] * typed]
        stream.write(f"{delimiter.join(headings)}\n".encode())
    write_rows(stream, columns, delimiter, threads)
    write_isolated(stream, unused_vertices(graph.edges, graph.n_vertices), names, delimiter)


Cells = list[str] | NDArray[np.integer] | None  # None: each index is its own cell.
Column = tuple[Cells, NDArray[np.int32]]


def write_rows(stream: IO[bytes], columns: list[Column], delimiter: str, threads: int) -> None:
    """Write the rows of columns, each a table of cells and the indices into it."""
    n_rows = len(columns[0][1])
    if n_rows <= FEW_EDGES:
        cells: list[Any] = [None] * (n_rows * len(columns))
        for i, (table, indices) in enumerate(columns):
            cells[i :: len(columns)] = _chosen(table, indices)
        row = delimiter.replace("%", "%%").join(["%s"] * len(columns)) + "\n"
        stream.write((row * n_rows % tuple(cells)).encode())
        return
    firsts = range(0, n_rows, SLICE)
    for data in ordered_map(_formatter(columns, delimiter), firsts, min(threads, len(firsts))):
        stream.write(data)


def _formatter(columns: list[Column], delimiter: str) -> Callable[[int], Any]:
    import pyarrow as pa
    from pyarrow import csv

    distinct = {id(table): table for table, _ in columns if isinstance(table, list)}
    texts = {key: pa.array(table, pa.large_string()) for key, table in distinct.items()}

    def formatted(first: int) -> Any:
        arrays = []
        for table, indices in columns:
            chosen = indices[first : first + SLICE]
            if isinstance(table, list):
                arrays.append(texts[id(table)].take(arrow_array(chosen)))
            else:
                arrays.append(arrow_array(chosen if table is None else table.take(chosen)))
        if texts:
            return _joined(arrays, delimiter)
        sink = pa.BufferOutputStream()
        options = csv.WriteOptions(include_header=False, delimiter=delimiter, batch_size=8192)
        csv.write_csv(pa.RecordBatch.from_arrays(arrays, [""] * len(arrays)), sink, options)
        return sink.getvalue()

    return formatted


def _joined(arrays: list[Any], delimiter: str) -> Any:
    """The bytes of the rows. The cells are quoted already, which pyarrow's writer would redo."""
    import pyarrow as pa
    from pyarrow.compute import binary_join_element_wise as join

    between, end, nothing = (pa.scalar(text, pa.large_string()) for text in (delimiter, "\n", ""))
    rows = join(join(*(array.cast(pa.large_string()) for array in arrays), between), nothing, end)
    _, offsets, data = rows.buffers()
    return data[: np.frombuffer(offsets, np.int64)[len(rows)]]


def cells_of(names: NDArray[Any] | None, delimiter: str) -> Cells:
    """Names as `write_rows` takes them."""
    if names is None:
        return None
    if len(names) > FEW_EDGES and (numbers := integer_names(names)) is not None:
        return None if np.array_equal(numbers, np.arange(len(names))) else numbers
    texts = text_names(names)
    if all(texts) and not _NEEDS_CARE.search("\x01".join(["", *texts])):
        return texts
    return [as_cell(text, delimiter) for text in texts]


def _chosen(table: Cells, indices: NDArray[np.integer]) -> list[Any]:
    if isinstance(table, list):
        return list(map(table.__getitem__, indices.tolist()))
    return (indices if table is None else table[indices]).tolist()


def unused_vertices(used: NDArray[np.int32], n_vertices: int) -> NDArray[np.int32]:
    """The vertices that do not occur in an array."""
    alone = np.ones(n_vertices, bool)
    for first in range(0, len(used), SLICE):
        alone[used[first : first + SLICE].astype(np.intp)] = False
    return alone.nonzero()[0].astype(np.int32)


def write_isolated(
    stream: IO[bytes], vertices: NDArray[np.int32], names: Cells, delimiter: str
) -> None:
    step = NAMES_A_LINE if delimiter == SPACE else 1
    for first in range(0, len(vertices), SLICE):
        cells = list(map(str, _chosen(names, vertices[first : first + SLICE])))
        rows = (
            delimiter.join([ISOLATED, *cells[i : i + step]]) for i in range(0, len(cells), step)
        )
        stream.write("".join(f"{row}\n" for row in rows).encode())
