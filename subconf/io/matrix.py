"""Matrix Market. Comments hold the names, for which the format has no place."""

from __future__ import annotations

import io
import json
import re
from typing import IO

import numpy as np

from subconf.errors import SubconfError
from subconf.io.edgewriter import write_rows
from subconf.io.labels import text_names
from subconf.io.numbering import numbered_names
from subconf.io.records import Options, Records, counted, dropped_attributes
from subconf.io.text import decode
from subconf.structure.arrays import value_array, vertex_count, vertex_names
from subconf.structure.graph import Graph, simplify

_NAME = "% name: "
_DIRECTED = "% subconf: directed"
_FROM_ZERO = "% subconf: the names count from 0"
_NOT_AN_ENTRY = re.compile(r"\n(?![ \t]*(?:[%\n]|\d+[ \t]+\d+(?!\S)))")
_COMMENTS = re.compile(r"((?:\s*%.*)*+)")


def read_matrix_market(stream: IO[bytes], options: Options) -> Records:
    """A matrix that is not square is a bipartite graph. Symmetric entries are undirected."""
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    text = decode(b"\n".join(stream.read().splitlines())).strip()
    comments = [line.strip() for line in _COMMENTS.split(text, 1)[1].splitlines()]
    data = text.encode() + b"\n"
    try:
        n_rows, n_columns, n_entries, layout, _, symmetry = mminfo(io.BytesIO(data))
        if n_entries > len(data):
            raise ValueError(f"it is truncated, as it declares {n_entries:,} entries")
        n_vertices = vertex_count(n_rows + n_columns * (n_rows != n_columns))
        if symmetry != "general" and n_rows != n_columns:
            raise ValueError(f"a {symmetry} matrix must be square")
        _check_entries(text, layout, n_rows * (n_rows + 1) // 2 * (symmetry == "symmetric"))
        empty = not n_rows or not n_columns  # SciPy's reader would divide by zero, and abort.
        matrix = coo_array(
            (n_rows, n_columns) if empty else mmread(io.BytesIO(data), spmatrix=False)
        )
        listed = [json.loads(line[len(_NAME) :]) for line in comments if line.startswith(_NAME)]
    except (ValueError, OverflowError, RuntimeError) as error:
        raise SubconfError(f"it is not valid Matrix Market: {error}") from None

    wanted = (matrix.data != 0) & ((matrix.row >= matrix.col) | (symmetry == "general"))
    edges = np.column_stack([matrix.row[wanted], matrix.col[wanted]]).astype(np.int32)
    records = Records(edges, numbered_names(int(_FROM_ZERO not in comments), n_rows), False)
    records.notes += dropped_attributes(["weight"] * int((matrix.data != 1).any()))
    if zeros := int(np.count_nonzero(matrix.data == 0)):
        records.notes.append(f"dropped {counted(zeros, 'edge')} of weight 0")
    if n_rows != n_columns:
        edges[:, 1] += n_rows
        records.set_sides(records.names, numbered_names(1, n_columns), marked=True)
    elif symmetry == "general":
        arcs, pairs = (len(simplify(edges, None, directed).edges) for directed in (True, False))
        records.directed = _DIRECTED in comments or arcs != 2 * pairs
        records.edges = edges if records.directed else edges[edges[:, 0] >= edges[:, 1]]
    if listed:
        records.names = value_array(map(str, listed))
        vertex_names(records.names, n_vertices)
    return records


def _check_entries(text: str, layout: str, triangle: int) -> None:
    """Refuse what SciPy would pass over: an index such as 2.5, or a triangle that is cut short."""
    if layout == "coordinate" and (bad := _NOT_AN_ENTRY.search(text)):
        line = text.count("\n", 0, bad.end()) + 1
        raise ValueError(f"Line {line}: An entry must start with two whole numbers")
    if layout == "array" and len(_COMMENTS.sub("", text, 1).split()) < 2 + triangle:
        raise ValueError("it is truncated")


def write_matrix_market(graph: Graph, stream: IO[bytes], threads: int) -> None:
    if graph.layers is not None:
        raise SubconfError("Matrix Market cannot hold layers; write an edge list or .parquet")
    symmetry = "general" if graph.directed else "symmetric"
    head = [f"%%MatrixMarket matrix coordinate pattern {symmetry}", *[_DIRECTED] * graph.directed]
    if graph.names is None:
        head.append(_FROM_ZERO)
    else:
        head += [_NAME + json.dumps(name) for name in text_names(graph.names)]
    head.append(f"{graph.n_vertices} {graph.n_vertices} {graph.n_edges}\n")
    stream.write("\n".join(head).encode())
    rows, columns = graph.edges.T
    if not graph.directed:  # The lower triangle.
        rows, columns = np.maximum(rows, columns), np.minimum(rows, columns)
    from_one = np.arange(1, graph.n_vertices + 1, dtype=np.int32)
    write_rows(stream, [(from_one, rows), (from_one, columns)], " ", threads)
