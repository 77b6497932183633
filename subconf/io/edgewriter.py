"""Write edge lists, a slice at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import ordered_map
from subconf.io.edgelist import DECLARATION, ISOLATED
from subconf.io.labels import arrow_array, integer_names, text_names
from subconf.io.numbering import as_texts
from subconf.io.text import SPACE, as_cell
from subconf.structure.arrays import encode, starts
from subconf.structure.graph import Graph

SLICE = 1 << 16
FEW_EDGES = 500  # Python formats this many sooner than pyarrow starts.
NAMES_A_LINE = 16

_ORDINARY = bytes(set(range(33, 128)) - set(b",;|\"#%{'=+@"))  # ASCII that needs no quotes.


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


Table = list[str] | NDArray[np.integer] | None  # None: each index is its own cell.
Column = tuple[Table, NDArray[np.int32]]


def write_rows(stream: IO[bytes], columns: list[Column], delimiter: str, threads: int) -> None:
    """Write the rows of columns, each a table of cells and the indices into it."""
    n_rows = len(columns[0][1])
    if n_rows <= FEW_EDGES:
        cells: list[Any] = [None] * (n_rows * len(columns))
        for i, (table, indices) in enumerate(columns):
            cells[i :: len(columns)] = _chosen(table, indices)
        line = delimiter.join(["%s"] * len(columns)) + "\n"
        stream.write((line * n_rows % tuple(cells)).encode())
        return
    textual = any(isinstance(table, list) for table, _ in columns)
    formatter = (_text_formatter if textual else _integer_formatter)(columns, delimiter)
    slices = [slice(first, first + SLICE) for first in range(0, n_rows, SLICE)]
    for data in ordered_map(formatter, slices, min(threads, len(slices))):
        stream.write(data)


def _integer_formatter(columns: list[Any], delimiter: str) -> Callable[[slice], Any]:
    import pyarrow as pa
    from pyarrow import csv

    options = csv.WriteOptions(include_header=False, delimiter=delimiter, batch_size=8192)

    def formatted(rows: slice) -> Any:
        values = (at[rows] if table is None else table.take(at[rows]) for table, at in columns)
        batch = pa.RecordBatch.from_arrays(list(map(arrow_array, values)), [""] * len(columns))
        sink = pa.BufferOutputStream()
        csv.write_csv(batch, sink, options)
        return sink.getvalue()

    return formatted


def _text_formatter(columns: list[Column], delimiter: str) -> Callable[[slice], Any]:
    """Each cell is stored with what follows it, so that gathering the cells gives the lines."""
    import pyarrow as pa

    top = 1 + max((int(at.max()) for table, at in columns if table is None), default=0)
    texts = [as_texts(np.arange(top) if table is None else table) for table, _ in columns]
    firsts = starts(np.array(list(map(len, texts))))
    codes = np.frombuffer(bytearray("\n".join(map("\n".join, texts)) + "\n", "utf-8"), np.uint8)
    bounds = np.concatenate([[0], np.flatnonzero(codes == ord("\n")) + 1])
    codes[bounds[1 : firsts[-2] + 1] - 1] = ord(delimiter)
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(codes)]
    cells = pa.Array.from_buffers(pa.large_binary(), len(bounds) - 1, buffers)

    def formatted(rows: slice) -> Any:
        shifted = [at[rows] + first for (_, at), first in zip(columns, firsts, strict=False)]
        chosen = cells.take(arrow_array(np.column_stack(shifted).ravel()))
        _, offsets, data = chosen.buffers()
        return data[: np.frombuffer(offsets, np.int64)[len(chosen)]]

    return formatted


def cells_of(names: NDArray[Any] | None, delimiter: str) -> Table:
    """Names as `write_rows` takes them."""
    if names is None:
        return None
    if len(names) > FEW_EDGES and (numbers := integer_names(names)) is not None:
        return None if np.array_equal(numbers, np.arange(len(names))) else numbers
    texts = text_names(names)
    joined = "\n".join(["", *texts, ""]).encode(errors="surrogatepass")
    plain = joined.translate(None, _ORDINARY) == b"\n" * (len(texts) + 1)
    if plain and not any(start in joined for start in (b"\n\n", b"\n-", b"\nsource\n")):
        return texts
    return [as_cell(text, delimiter) for text in texts]


def _chosen(table: Table, indices: NDArray[np.integer]) -> list[Any]:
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
    stream: IO[bytes], vertices: NDArray[np.int32], names: Table, delimiter: str
) -> None:
    step = NAMES_A_LINE if delimiter == SPACE else 1
    for first in range(0, len(vertices), SLICE):
        cells = list(map(str, _chosen(names, vertices[first : first + SLICE])))
        rows = (
            delimiter.join([ISOLATED, *cells[i : i + step]]) for i in range(0, len(cells), step)
        )
        stream.write("".join(f"{row}\n" for row in rows).encode())
