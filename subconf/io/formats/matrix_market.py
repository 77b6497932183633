"""Read and write Matrix Market. The format has no place for names, so they go in comments."""

from __future__ import annotations

import io
import re
from typing import IO

import numpy as np

from subconf.errors import SubconfError
from subconf.io.formats.edge_list_writer import EdgeRows, refuse_layers
from subconf.io.formats.name_comments import FROM_ZERO, listed_names, write_names
from subconf.io.records import Options, Records
from subconf.io.tables.numbering import numbered_names
from subconf.io.tables.rows import number_table, write_rows
from subconf.io.text_blocks import blocks_of, decode
from subconf.structure.arrays import vertex_count
from subconf.structure.graph import Graph
from subconf.structure.matrices import entries_of

_DIRECTED = "% subconf: directed"
_NOT_AN_ENTRY = re.compile(rb"\n(?![ \t]*(?:[%\n]|\Z|\d+[ \t]+\d+(?!\S)))")
_PLAIN = b"0123456789 \n"
_COMMENTS = re.compile(rb"(?:\s*%.*)*+")


def read_matrix_market(stream: IO[bytes], options: Options) -> Records:
    """Read a matrix. It is undirected if it is symmetric, and bipartite if it is not square."""
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    if options.weight not in (None, False, "weight"):
        raise SubconfError("a matrix's weights are its entries, and cannot be chosen")
    data = b"".join([block.data for block in blocks_of(stream)]).strip() + b"\n"
    head = _COMMENTS.match(data)
    assert head is not None
    comments = [line.strip() for line in decode(head[0]).split("\n")]
    try:
        n_rows, n_columns, n_entries, layout, field, symmetry = mminfo(io.BytesIO(data))
        if n_entries > len(data):
            raise ValueError(f"it is truncated, as it declares {n_entries:,} entries")
        n_vertices = vertex_count(n_rows + n_columns * (n_rows != n_columns))
        if symmetry != "general" and n_rows != n_columns:
            raise ValueError(f"a {symmetry} matrix must be square")
        if layout == "coordinate":
            _check_indices(data, head[0])
        elif len(data[head.end() :].split()) < 2 + n_rows * (n_rows + 1) // 2 * (
            symmetry == "symmetric"
        ):
            raise ValueError("it is truncated")  # SciPy would fill the triangle with zeros.
        empty = not n_rows or not n_columns  # SciPy's reader would divide by zero, and abort.
        matrix = coo_array(
            (n_rows, n_columns) if empty else mmread(io.BytesIO(data), spmatrix=False)
        )
    except (ValueError, OverflowError, RuntimeError) as error:
        raise SubconfError(f"it is not valid Matrix Market: {error}") from None

    notes: list[str] = []
    if layout == "array":
        matrix.eliminate_zeros()
    unfit = field == "complex" or symmetry == "skew-symmetric" or not np.isfinite(matrix.data).all()
    if unfit and options.weight is not False:
        notes.append("dropped the weights, which are complex, skew-symmetric or not finite")
    if unfit or options.weight is False:
        matrix.eliminate_zeros()
        field = "pattern"
    if field == "pattern":
        matrix.data = np.ones(matrix.nnz, bool)
    square = n_rows == n_columns
    directed = square and symmetry == "general"
    if directed and _DIRECTED not in comments:
        directed = not entries_of(matrix).equals_transpose()
    wanted = (matrix.row >= matrix.col) | directed | (not square)
    edges = np.column_stack(matrix.coords).compress(wanted, axis=0).astype(np.int32, copy=False)
    names = numbered_names(int(FROM_ZERO not in comments), n_rows)
    records = Records(edges, names, directed, notes=notes)
    if field != "pattern":
        records.weights = matrix.data[wanted].astype(np.float64)
    if not square:
        edges[:, 1] += n_rows
        records.set_sides(records.names, numbered_names(1, n_columns), marked=True)
    if (listed := listed_names(comments, n_vertices)) is not None:
        records.names = listed
    return records


def _check_indices(data: bytes, head: bytes) -> None:
    """Refuse an index such as 2.5, which SciPy would cut short."""
    plain = data.translate(None, _PLAIN) == head.translate(None, _PLAIN)
    if not plain and (bad := _NOT_AN_ENTRY.search(data)):
        line = data.count(b"\n", 0, bad.end()) + 1
        raise ValueError(f"Line {line}: An entry must start with two whole numbers")


def write_matrix_market(graph: Graph, stream: IO[bytes], threads: int) -> list[str]:
    refuse_layers(graph, "Matrix Market")
    symmetry = "general" if graph.directed else "symmetric"
    field = "pattern" if graph.weights is None else "real"
    head = [f"%%MatrixMarket matrix coordinate {field} {symmetry}", *[_DIRECTED] * graph.directed]
    stream.write("\n".join([*head, ""]).encode())
    write_names(graph, stream)
    ends, _, weights = EdgeRows.of(graph)
    entries = ends + np.int32(1)
    stream.write(f"{graph.n_vertices} {graph.n_vertices} {len(entries)}\n".encode())
    if not graph.directed:  # The lower triangle.
        rows, columns = entries.T
        rows[:], columns[:] = np.maximum(rows, columns), np.minimum(rows, columns)
    if weights is None:
        write_rows(stream, "%s %s\n", entries, [None, None], threads)
    else:
        entries = np.column_stack([entries, np.arange(len(entries))])
        write_rows(stream, "%s %s %s\n", entries, [None, None, number_table(weights)], threads)
    return ["the vertex attributes"] * bool(graph.vertex_attributes)
