"""The two sides of a bipartite graph: those that it declares, or those that its edges imply."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from subconf._core.edges import alternating_sides
from subconf.structure.arrays import encode
from subconf.structure.graph import Graph


def declared_sides(graph: Graph) -> NDArray[np.int64] | None:
    """Each vertex's side, numbered from 0, if a vertex attribute states it.

    The attribute ``bipartite``, which NetworkX and subconf's readers set, always does. igraph's
    ``type``, and ``side``, have other uses too, so they count only if they have two values and
    every edge joins the one to the other.
    """
    for key in ("bipartite", "type", "side"):
        if key not in graph.vertex_attributes:
            continue
        kinds, code = encode(graph.vertex_attributes[key])
        side = np.argsort(np.argsort(list(map(str, kinds.tolist()))))[code].astype(np.int64)
        if len(kinds) > 1 and (key == "bipartite" or (len(kinds) == 2 and separates(side, graph))):
            return side
    return None


def two_colouring(graph: Graph) -> NDArray[np.int64]:
    """A side, 0 or 1, for each vertex. If the graph is bipartite, every edge joins the two.

    The first vertex of each component is on side 0. Use `separates` to test the result.
    """
    return alternating_sides(graph.edges, graph.n_vertices)


def separates(sides: NDArray[np.int64], graph: Graph) -> bool:
    """Whether every edge has its ends on different sides."""
    return bool(np.not_equal(*sides[graph.edges].T).all())
