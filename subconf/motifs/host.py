"""The graph in which motifs are counted, with what the methods and their estimates share."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.counters import Adjacency
from subconf._core.motifs import weights_by_entry
from subconf._core.runtime import require_memory
from subconf.structure.arrays import encode
from subconf.structure.graph import Graph, count_per_vertex, lesser_degree

Layers = tuple[Hashable, ...]

# The lists of about so many vertices fit in the processor's cache. Fetching any other list takes as
# long as so many steps along one.
_CACHED_LISTS, _STEPS_PER_FETCH = 600_000, 6
_EDGES_READ = 1 << 12  # So many edges tell the mean of their ends' lower degree.


class Host:
    """A graph for the length of one count. Each thing that it derives is made when first needed.

    A method that takes `layers` numbers them in that order, and gives all the graph's other layers
    one more number. Without any, the layers are merged. Only the result for the latest `layers` is
    kept, since each is as large as the graph.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._lists: tuple[Layers, Adjacency] | None = None
        self._weights: tuple[Layers, int, NDArray[np.float64]] | None = None

    def adjacency(self, layers: Layers = ()) -> Adjacency:
        if self._lists is None or self._lists[0] != layers:
            graph, self._lists = self.graph, None
            codes = None
            if layers and graph.layers is not None:
                codes = renumbered(*self.layer_codes, layers).astype(np.uint8)
            self._lists = layers, Adjacency(graph.edges, graph.n_vertices, graph.directed, codes)
        return self._lists[1]

    def triangle_adjacency(self) -> Adjacency:
        """Lists that serve only to find triangles, if the graph allows those, which are faster."""
        graph = self.graph
        if graph.directed or graph.layers is not None:
            return self.adjacency()
        return Adjacency(graph.edges, graph.n_vertices, False, None, True)

    def roots_of_weights(self, layers: Layers, degree: int) -> NDArray[np.float64]:
        """The roots of the absolute weights, arranged like the entries of `adjacency`."""
        if self._weights is None or self._weights[:2] != (layers, degree):
            assert self.graph.weights is not None
            self._weights, weights = None, np.abs(self.graph.weights)
            columns = (len(layers) + 1) * (1 + self.graph.directed)
            require_memory(32 * columns * len(weights), "weighing these motifs")
            merged = not layers and self.graph.layers is not None  # Then weights add up first.
            roots = weights if merged else np.power(weights, 1 / degree, out=weights)
            table = weights_by_entry(self.adjacency(layers), roots, len(layers) + 1)
            self._weights = layers, degree, table ** (1 / degree) if merged else table
        return self._weights[2]

    @cached_property
    def layer_codes(self) -> tuple[NDArray[Any], NDArray[np.int32]]:
        """The distinct layers, and the index of each edge's."""
        assert self.graph.layers is not None
        return encode(self.graph.layers)

    @cached_property
    def degree_tally(self) -> NDArray[np.int64]:
        """The number of vertices of each degree, from 0 to the largest. Directions play no part."""
        degrees = count_per_vertex(self.graph.edges.ravel(), self.graph.n_vertices)
        return np.bincount(degrees, minlength=1)

    def uncached_share(self, cached_vertices: int) -> float:
        """The share of the vertices that are not in the cache, if it holds so many."""
        return max(1 - cached_vertices / max(self.graph.n_vertices, 1), 0)

    @property
    def slowdown(self) -> float:
        """How many times as long a search takes for its waits on memory. Short lists wait most."""
        share = self.uncached_share(_CACHED_LISTS)
        if not (share and self.graph.n_edges):
            return 1.0
        return 1 + share * _STEPS_PER_FETCH * self.most_trees(2) / self.most_trees(3)

    def shorter_lists(self) -> float:
        """About the sum over the edges of the lower of their ends' degrees."""
        edges = self.graph.edges
        if not len(edges):
            return 0.0
        degrees = count_per_vertex(edges.ravel(), self.graph.n_vertices)
        return len(edges) * lesser_degree(edges, degrees, _EDGES_READ)

    def most_trees(self, order: int) -> float:
        """A bound on the homomorphisms, and so on the copies, of any connected graph of this order.

        The star has the most of them: the sum of the degrees to the power ``order - 1``.
        """
        with np.errstate(over="ignore"):
            degrees = np.flatnonzero(self.degree_tally)
            return float((self.degree_tally[degrees] * degrees ** float(order - 1)).sum())

    def may_have_cliques(self, order: int, count: float) -> bool:
        """Whether the number of edges and the degrees allow so many cliques of this order."""
        least = count * math.factorial(order - 1)
        if (2 * len(self.graph.edges)) ** (order / 2) < least:
            return False
        # If only h vertices have h neighbours or more, none has more than h of at least its degree.
        tally = self.degree_tally
        values = np.arange(len(tally), dtype=np.float64)
        h = np.minimum(values, np.cumsum(tally[::-1])[::-1]).max()
        return bool((tally * np.minimum(values, h) ** (order - 1)).sum() >= least)


def renumbered(
    distinct: NDArray[Any], codes: NDArray[np.int32], known: Iterable[Hashable]
) -> NDArray[np.int32]:
    """Number encoded values in the order of `known`. All other values share one more number."""
    numbers = {value: i for i, value in enumerate(dict.fromkeys(known))}
    return np.array([numbers.get(x, len(numbers)) for x in distinct.tolist()], np.int32).take(codes)
