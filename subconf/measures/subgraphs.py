"""Triangles, clustering and motifs, which are estimated from a part of a large graph's edges.

Each vertex gets one of k colours at random, and only the edges whose ends have the same colour are
kept. A connected subgraph of s vertices survives if they have one colour, which has probability
1 / k^(s - 1), and it then keeps all of its edges. So the estimates have no bias. The method is from
Pagh and Tsourakakis, "Colorful triangle counting and a MapReduce implementation", Inf. Process.
Lett. 112, 277 (2012).
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import Seed, generator
from subconf.motifs.counts import count_motifs
from subconf.structure.graph import Graph
from subconf.structure.slices import pieces

MAX_EXACT_EDGES = 250_000  # The counts are exact up to this many edges.
# Counting four vertices takes time in proportion to the square of the lesser degree at a typical
# edge. Above this degree a graph is dense, and its counts are so large that estimates serve.
COUNTED_DEGREE = 300


def colours_for(n_edges: float) -> int:
    """Return the number of colours by which a graph of so many edges is thinned."""
    if n_edges <= MAX_EXACT_EDGES:
        return 1
    return min(math.ceil(2 * math.sqrt(n_edges / MAX_EXACT_EDGES)), 255)


class Colouring:
    """A random colour for each vertex of a graph, from so many colours as its size calls for."""

    def __init__(self, n_vertices: int, n_edges: int, rng: Seed) -> None:
        self.n_colours = colours_for(n_edges)
        self._colours = generator(rng).integers(self.n_colours, size=n_vertices, dtype=np.uint8)

    def kept(self, edges: NDArray[np.int32]) -> NDArray[np.int32]:
        """Return the edges whose ends have the same colour."""
        if self.n_colours == 1 or not len(edges):
            return edges
        return np.concatenate(
            [piece.compress(np.equal(*self._colours.take(piece).T), 0) for piece in pieces(edges)]
        )


def thinned(graph: Graph, rng: Seed) -> tuple[Graph, int]:
    """Return the part of a graph without layers that a colouring keeps, and its colours' number."""
    colouring = Colouring(graph.n_vertices, graph.n_edges, rng)
    kept = Graph._trusted(colouring.kept(graph.edges), graph.n_vertices, graph.directed)
    return kept, colouring.n_colours


def motif_counts(
    graph: Graph, size: int, n_colours: int = 1, threads: int | None = None
) -> dict[str, int]:
    """Count the induced motifs of a graph, or estimate them if it is `thinned`."""
    counts = count_motifs(graph, size, threads=threads).to_dict()
    return {name: count * n_colours ** (size - 1) for name, count in counts.items()}


def vertex_triangles(
    graph: Graph, n_colours: int = 1, threads: int | None = None
) -> NDArray[np.float64]:
    """Count the triangles at each vertex of a graph, or estimate them if it is `thinned`."""
    counts = count_motifs(graph, 3, per_vertex=True, threads=threads)["triangle"]
    return np.ravel(counts).astype(float) * n_colours**2


def clustering_weights(degrees: NDArray[Any]) -> NDArray[np.float64]:
    """Return what one triangle at each vertex adds to that vertex's clustering coefficient."""
    return 2 / np.maximum(degrees * (degrees - 1.0), 2)


def mean_clustering(graph: Graph, threads: int | None = None) -> float:
    """Return the exact mean local clustering. A vertex with fewer than two edges counts as 0."""
    local = vertex_triangles(graph, threads=threads) * clustering_weights(graph.degrees())
    return float(local.sum()) / max(graph.n_vertices, 1)
