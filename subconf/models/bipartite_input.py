"""The two sides of bipartite data: a graph, a biadjacency matrix, or two degree sequences."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subconf.errors import SubconfError
from subconf.models.common import require_equal_sums, sequence
from subconf.structure.arrays import numbers
from subconf.structure.convert import is_graph
from subconf.structure.graph import Graph
from subconf.structure.matrices import entries_of, unmasked
from subconf.structure.names import describe_vertex, vertex_names
from subconf.structure.sides import declared_sides, two_colouring
from subconf.structure.vertex_values import has_keys, in_one_order


def is_oblong(data: Any) -> bool:
    """Whether the data is a matrix that is not square, and so a biadjacency matrix.

    A square matrix could be of either kind. It is refused unless it is sparse, symmetric and
    without loops, and is then taken as an adjacency matrix.
    """
    sparse, data = hasattr(data, "tocsr"), unmasked(data)
    shape = getattr(data, "shape", ()) if is_graph(data) else numbers(data, "the matrix").shape
    if len(shape) != 2 or shape[0] != shape[1]:
        return len(shape) == 2
    entries = entries_of(data) if sparse else None
    if entries is None or (entries.rows == entries.columns).any() or entries.opposites() is None:
        raise SubconfError(
            "a square matrix may be of either kind: give a biadjacency matrix as biadjacency=, "
            "and an adjacency matrix as a sparse one, symmetric and without loops"
        )
    return False


def margins(matrix: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any] | None]:
    """The degrees of the rows and of the columns, and a DataFrame's labels if they all differ."""
    sparse, matrix = hasattr(matrix, "tocsr"), unmasked(matrix)
    entries = matrix.tocsr(copy=True) if sparse else numbers(matrix, "the biadjacency matrix")
    if entries.ndim != 2:
        raise SubconfError(f"a biadjacency matrix has two dimensions, not {entries.ndim}")
    if not np.isfinite(entries.data if sparse else entries).all():
        raise SubconfError("the biadjacency matrix has entries that are not finite")
    labels = [*matrix.index, *matrix.columns] if hasattr(matrix, "iloc") else []
    names = vertex_names(labels, None) if len(set(labels)) == len(labels) > 0 else None
    present = entries != 0
    return np.ravel(present.sum(axis=1)), np.ravel(present.sum(axis=0)), names


def sides_of(graph: Graph) -> NDArray[np.int64]:
    """The side of each vertex of a bipartite graph: 0 for the top, and 1 for the bottom."""
    side = declared_sides(graph)
    if side is None or side.max() > 1:
        side = two_colouring(graph)
    u, v = graph.edges.T
    if len(inside := np.flatnonzero(side[u] == side[v])):
        ends = (describe_vertex(end, graph.names) for end in graph.edges[inside[0]].tolist())
        raise SubconfError(
            f"bicm needs a bipartite graph, and no two sides part {' from '.join(ends)}"
        )
    return side


def side_by_side(
    top: ArrayLike, bottom: ArrayLike, names: Iterable[Any] | None = None
) -> tuple[NDArray[Any], NDArray[np.int64], NDArray[Any] | None]:
    """The degrees of both sides, the top ones first, each vertex's side, and the vertices' names.

    Without `names`, the degrees' keys name the vertices, unless the two sides share a key.
    """
    sides: list[NDArray[Any]] = []
    keys: list[NDArray[Any] | None] = []
    for given, what in ((top, "top degrees"), (bottom, "bottom degrees")):
        (ordered,), own = in_one_order([given], None, what, by_number=True)
        sides.append(sequence(ordered, f"the {what}"))
        keys.append(own)
    require_equal_sums(sides[0], sides[1], "the top degrees", "the bottom ones")
    side = np.arange(2).repeat((len(sides[0]), len(sides[1])))
    if (known := vertex_names(names, len(side))) is not None:
        for i, given in enumerate((top, bottom)):
            if has_keys(given):
                sides[i] = sequence(in_one_order([given], known[side == i])[0][0], "the degrees")
    elif any(own is not None for own in keys):
        parts = (np.flatnonzero(side == i) if own is None else own for i, own in enumerate(keys))
        both = [name for part in parts for name in part.tolist()]
        known = vertex_names(both, None) if len(set(both)) == len(both) else None
    return np.concatenate(sides), side, known
