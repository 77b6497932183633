"""List the edges of an adjacency or biadjacency matrix: SciPy's, NumPy's or a DataFrame.

A *biadjacency matrix* has a row for each vertex on one side of a bipartite graph, and a column for
each vertex on the other.
"""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError, SubconfWarning
from subconf.structure.arrays import numbers, value_array, vertex_count
from subconf.structure.entries import Entries, summed
from subconf.structure.graph import Graph
from subconf.structure.names import match_names


def is_adjacency_frame(value: Any) -> bool:
    """Whether it is a DataFrame whose rows and columns have the same labels, in any order."""
    if not hasattr(value, "iloc") or value.ndim != 2 or value.shape[0] != value.shape[1]:
        return False
    if len(value) <= 2 and not _has_text_index(value):
        return False
    rows = set(map(str, value.index))
    return len(rows) == len(value) and rows == set(map(str, value.columns))


def is_biadjacency(value: Any) -> bool:
    """Whether it is a matrix that can only be a biadjacency matrix, and not a table of edges."""
    shape: Any = getattr(value, "shape", ())
    if len(shape) != 2 or not min(shape):
        return False
    if hasattr(value, "iloc"):
        if not _has_text_index(value) or any(kind.kind not in "biuf" for kind in value.dtypes):
            return False
        headings = {str(heading).lower() for heading in value.columns}
        if {"source", "target"} <= headings or {"from", "to"} <= headings:
            return False
        return set(map(str, value.index)).isdisjoint(map(str, value.columns))
    if shape[0] == shape[1] or not isinstance(value, np.ndarray):
        return shape[0] != shape[1] and hasattr(value, "tocsr")
    if value.dtype.kind not in "biuf":
        return False
    # Edges may be listed in two rows, in two columns, or in three columns with their weights.
    entries = unmasked(value)
    ends = entries[:, :2] if shape[1] in (2, 3) else entries if shape[0] == 2 else None
    return ends is None or bool(ends.max() <= 1 or ends.min() < 0 or (ends % 1).any())


def _has_text_index(frame: Any) -> bool:
    return len(frame) > 0 and all(isinstance(label, str) for label in frame.index)


def adjacency_records(matrix: Any, directed: bool | None, with_weights: bool) -> Graph:
    """The edges of an adjacency matrix, in a `Graph` that may still have loops and repeats."""
    names = None
    if hasattr(matrix, "iloc"):
        names = value_array(matrix.index)
        order = match_names(names, value_array(matrix.columns), "no column is headed {!r}")
        matrix = matrix.to_numpy() if order is None else matrix.to_numpy()[:, order]
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise SubconfError(f"an adjacency matrix must be square, not of shape {matrix.shape}")
    n_vertices, entries = vertex_count(matrix.shape[0]), entries_of(matrix)
    weighted = with_weights and bool((entries.values != 1).any())
    opposites = None if directed else entries.opposites()
    is_inferred = directed is None
    if directed is None:
        directed = opposites is None
    if not directed and opposites is None:
        entries = _folded(entries)
    elif not directed:
        entries = _upper_triangle(entries, opposites if weighted else None, is_inferred)
    listed = Graph._trusted(entries.edges(), n_vertices, bool(directed), names)
    listed.weights = entries.values if weighted else None
    return listed


def _upper_triangle(entries: Entries, opposites: NDArray[np.int64] | None, warn: bool) -> Entries:
    """The edges of a matrix that has each both ways. With the `opposites`, also their weights."""
    once = entries.rows <= entries.columns
    upper = entries.where(once)
    if opposites is None:
        return upper
    weights, differ = _one_weight(upper.values, entries.values.take(opposites.compress(once)))
    if differ and warn:
        message = (
            "the matrix has every edge both ways but is not symmetric, so unequal entries "
            "were added up; as_graph(matrix, directed=True) keeps them as arcs"
        )
        warnings.warn(message, SubconfWarning, stacklevel=7)
    return upper._replace(values=weights)


def _folded(entries: Entries) -> Entries:
    """The edges and their weights, if some are only above the diagonal or only below it."""
    rows, columns, values = entries
    by_side = np.zeros((len(values), 2))
    by_side[np.arange(len(values)), (rows > columns).view(np.int8)] = values
    pairs = summed(np.minimum(rows, columns), np.maximum(rows, columns), by_side)
    return pairs._replace(values=_one_weight(*pairs.values.T)[0])


def _one_weight(forward: NDArray[Any], backward: NDArray[Any]) -> tuple[NDArray[np.float64], bool]:
    """The sum of each two opposite entries, or one of them if they are equal; and if any differ.

    Entries are equal if they differ only as the rounding of 32-bit floats could make them.
    """
    forward, backward = forward.astype(np.float64), backward.astype(np.float64)
    equal = np.isclose(forward, backward, rtol=1e-6, atol=0)
    return np.where(equal, forward, forward + backward), not equal.all()


def biadjacency_records(matrix: Any, directed: bool | None) -> Graph:
    """The edges from the rows to the columns. The rows are numbered first."""
    if len(getattr(matrix, "shape", ())) != 2:
        raise SubconfError("bipartite=True takes a matrix: an array or a DataFrame")
    (n_rows, n_columns), names = matrix.shape, None
    if hasattr(matrix, "iloc"):
        rows, columns = list(matrix.index), list(matrix.columns)
        if len(set(rows)) < n_rows or len(set(columns)) < n_columns:
            raise SubconfError("two rows or two columns of the matrix have the same label")
        if not set(map(str, rows)).isdisjoint(map(str, columns)):
            rows, columns = [f"L{row}" for row in rows], [f"R{column}" for column in columns]
        names, matrix = value_array(rows + columns), matrix.to_numpy()
    n_vertices, entries = vertex_count(n_rows + n_columns), entries_of(matrix)
    edges = entries.edges()
    edges[:, 1] += n_rows
    sides = {"bipartite": np.repeat([0, 1], [n_rows, n_columns])}
    listed = Graph._trusted(edges, n_vertices, bool(directed), names, None, sides)
    listed.weights = entries.values if (entries.values != 1).any() else None
    return listed


def unmasked(matrix: Any) -> Any:
    """A masked array with 0, which means no edge, at its masked entries. Others are unchanged."""
    is_masked = isinstance(matrix, np.ndarray) and hasattr(matrix, "filled")
    return matrix.filled(0) if is_masked else matrix


def entries_of(matrix: Any) -> Entries:
    """The entries other than 0 of an array or a sparse matrix. They may share its memory."""
    if isinstance(matrix, np.ndarray):
        dense = numbers(unmasked(matrix), "an adjacency matrix")
        rows, columns = np.divmod(np.flatnonzero(dense != 0), dense.shape[1])
        values = _without_nan(dense[rows, columns])
        return Entries(rows.astype(np.int32), columns.astype(np.int32), values)
    listed = matrix.tocoo(copy=False)
    entries = summed(listed.row, listed.col, _without_nan(listed.data))
    return entries.where(entries.values != 0)


def _without_nan(entries: NDArray[Any]) -> NDArray[Any]:
    if entries.dtype.kind == "f" and np.isnan(entries).any():
        raise SubconfError(
            "the adjacency matrix has NaN; write 0 where there is no edge, as DataFrame.fillna(0) "
            "does"
        )
    return entries
