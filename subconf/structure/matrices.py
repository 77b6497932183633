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
    weighted = with_weights and bool((entries.data != 1).any())
    if directed is None:
        directed = not is_symmetric(entries)
        if weighted and not directed and not _has_symmetric_values(entries):
            message = (
                "the matrix has every edge both ways but is not symmetric, so unequal entries "
                "were added up; as_graph(matrix, directed=True) keeps them as arcs"
            )
            warnings.warn(message, SubconfWarning, stacklevel=6)
    elif not directed and not weighted:
        pattern = pattern_of(entries)
        entries = pattern_of(pattern + pattern.T)
    edges, weights = _positions(entries), entries.data if weighted else None
    if not directed and weighted:
        edges, weights = _undirected(entries)
    elif not directed:
        edges = edges.compress(edges[:, 0] <= edges[:, 1], axis=0)
    listed = Graph._trusted(edges, n_vertices, bool(directed), names)
    listed.weights = weights
    return listed


def _has_symmetric_values(entries: Any) -> bool:
    return bool(_nearly_equal(entries.data, entries.tocsc().data).all())


def _nearly_equal(first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether entries differ only as the rounding of 32-bit floats could make them."""
    return np.isclose(first, second, rtol=1e-6, atol=0)


def _undirected(entries: Any) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """Each joined pair once, with the sum of its two entries, or one of them if they are equal."""
    if is_symmetric(entries):
        edges, forward, backward = _positions(entries), entries.data, entries.tocsc().data
    else:
        pattern = pattern_of(entries)
        edges = _positions(pattern_of(pattern + pattern.T))
        tails, heads = edges.T
        forward, backward = np.ravel(entries[tails, heads]), np.ravel(entries[heads, tails])
    once = edges[:, 0] <= edges[:, 1]
    forward, backward = forward[once].astype(np.float64), backward[once].astype(np.float64)
    sums = np.where(_nearly_equal(forward, backward), forward, forward + backward)
    return edges.compress(once, axis=0), sums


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
    edges = _positions(entries)
    edges[:, 1] += n_rows
    sides = {"bipartite": np.repeat([0, 1], [n_rows, n_columns])}
    listed = Graph._trusted(edges, n_vertices, bool(directed), names, None, sides)
    listed.weights = entries.data if (entries.data != 1).any() else None
    return listed


def _positions(entries: Any) -> NDArray[np.int32]:
    rows = np.arange(entries.shape[0], dtype=np.int32).repeat(np.diff(entries.indptr))
    return np.column_stack([rows, entries.indices.astype(np.int32, copy=False)])


def unmasked(matrix: Any) -> Any:
    """A masked array with 0, which means no edge, at its masked entries. Others are unchanged."""
    is_masked = isinstance(matrix, np.ndarray) and hasattr(matrix, "filled")
    return matrix.filled(0) if is_masked else matrix


def entries_of(matrix: Any) -> Any:
    """A new CSR matrix that stores the entries other than 0, once and in order."""
    if isinstance(matrix, np.ndarray):
        from scipy.sparse import csr_array

        return csr_array(_without_nan(numbers(unmasked(matrix), "an adjacency matrix")))
    entries = matrix.tocsr(copy=True)
    _without_nan(entries.data)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    return entries


def pattern_of(matrix: Any) -> Any:
    """Like `entries_of`, with True for each entry."""
    pattern = entries_of(matrix)
    pattern.data = np.ones(pattern.nnz, bool)
    return pattern


def _without_nan(entries: NDArray[Any]) -> NDArray[Any]:
    if entries.dtype.kind == "f" and np.isnan(entries).any():
        raise SubconfError(
            "the adjacency matrix has NaN; write 0 where there is no edge, as DataFrame.fillna(0) "
            "does"
        )
    return entries


def is_symmetric(pattern: Any) -> bool:
    """Whether a matrix from `entries_of` or `pattern_of` has entries where its transpose has."""
    other = pattern.tocsc()
    return all(
        map(np.array_equal, (pattern.indptr, pattern.indices), (other.indptr, other.indices))
    )


def equals_transpose(entries: Any) -> bool:
    """Like `is_symmetric`, but the values must also be equal."""
    other, parts = entries.tocsc(), ("indptr", "indices", "data")
    return all(np.array_equal(getattr(entries, part), getattr(other, part)) for part in parts)
