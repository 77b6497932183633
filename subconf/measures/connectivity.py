"""How a network hangs together: its components, distances and cores, and how far outbreaks go.

An *outbreak* is the largest component that remains when each edge is kept with some probability.
This is bond percolation, and gives the final size of an epidemic that crosses each edge with that
probability.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from subconf._core import connectivity as kernels
from subconf._core.runtime import Seed, draw_seed, generator
from subconf.structure.graph import Graph, simplify

OUTBREAK_SHARE = 0.25  # Networks are compared where the real one's outbreak is about this large.
# Percolation is repeated until it has kept about so many edges, or has run so often.
# The mean outbreak then has a standard error of about 2% of its size.
_PERCOLATION_WORK, _MOST_RUNS = 500_000, 1000
_PRECISION = 0.001  # Of the probability, relative to its size.
_MOST_SOURCES, _FEWEST_SOURCES = 512, 32  # Distances are measured from so many vertices.
_SEARCH_WORK = 20_000_000  # Between those limits, the sources times the edges.


def plain(graph: Graph) -> Graph:
    """Return the graph without its directions and layers."""
    if not graph.directed and graph.layers is None:
        return graph
    return Graph._trusted(simplify(graph.edges, None, False).edges, graph.n_vertices, False)


class Components:
    """The components of a graph whose edges arrive in batches. It holds four bytes a vertex."""

    def __init__(self, n_vertices: int) -> None:
        self._forest = np.full(n_vertices, -1, np.int32)

    def add(self, edges: NDArray[np.int32]) -> None:
        kernels.join_components(np.ascontiguousarray(edges), self._forest)

    def sizes(self) -> NDArray[np.int32]:
        """Return the number of vertices in each component, the largest first."""
        return -np.sort(self._forest[self._forest < 0])


def component_sizes(graph: Graph) -> NDArray[np.int32]:
    """Return the number of vertices in each component, the largest first."""
    components = Components(graph.n_vertices)
    components.add(graph.edges)
    return components.sizes()


def is_bipartite(graph: Graph) -> bool:
    """Whether no cycle has odd length, with directions ignored.

    Each vertex is doubled, and each edge joins the first copy of one end to the second copy of the
    other. The two copies of a component then stay apart unless it has an odd cycle.
    """
    n = graph.n_vertices
    doubled = Components(2 * n)
    for shift in np.array([[0, n], [n, 0]], np.int32):
        doubled.add(graph.edges + shift)
    return len(doubled.sizes()) == 2 * len(component_sizes(graph))


def outbreak(graph: Graph, probability: float, rng: Seed, effort: float = 1) -> float:
    """Estimate the mean share of the vertices that an outbreak reaches.

    With a quarter of the `effort`, the error is twice as large.
    """
    runs = _runs(graph, probability * graph.n_edges, effort)
    size = kernels.mean_outbreak(graph.edges, graph.n_vertices, probability, runs, draw_seed(rng))
    return size / max(graph.n_vertices, 1)


def outbreak_probability(graph: Graph, rng: Seed) -> float:
    """Find the probability at which an outbreak reaches about a quarter of the vertices.

    The aim is four fifths of the largest component if that is less.
    """
    runs = _runs(graph, graph.n_edges, 1 / 2)
    curve = kernels.percolate(graph.edges, graph.n_vertices, runs, draw_seed(rng))
    aim, low, high = min(OUTBREAK_SHARE * graph.n_vertices, 0.8 * curve[-1]), 0.0, 1.0
    while high - low > _PRECISION * high and high > _PRECISION / graph.n_edges:
        counts, chances = _binomial(graph.n_edges, middle := (low + high) / 2)
        low, high = (middle, high) if curve[counts] @ chances < aim else (low, middle)
    return (low + high) / 2


def _runs(graph: Graph, n_kept: float, effort: float) -> int:
    """A small graph needs few runs, as each of them varies only so much."""
    work = _PERCOLATION_WORK / (graph.n_vertices / 4 + n_kept + 1)
    return math.ceil(effort * min(work, _MOST_RUNS))


def _binomial(trials: int, probability: float) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The likely numbers of successes, and the chance of each."""
    mean = trials * probability
    reach = 5 * math.sqrt(mean * (1 - probability)) + 2
    counts = np.arange(max(int(mean - reach), 0), min(int(mean + reach), trials) + 1)
    steps = np.log((trials - counts[:-1]) / counts[1:] * probability / (1 - probability))
    logs = np.concatenate([[0], steps.cumsum()])
    chances = np.exp(logs - logs.max())
    return counts, chances / chances.sum()


def distance_shares(graph: Graph, rng: Seed) -> NDArray[np.float64]:
    """Return the share of the connected pairs of vertices that lie at each distance, from 0 on.

    A graph of more than 512 vertices is searched from a random sample of them.
    """
    wanted = min(max(_SEARCH_WORK // (graph.n_edges + 1), _FEWEST_SOURCES), _MOST_SOURCES)
    sources = generator(rng).choice(graph.n_vertices, min(wanted, graph.n_vertices), replace=False)
    pairs = kernels.count_distances(graph.edges, graph.n_vertices, sources.astype(np.int32))
    pairs = pairs[: np.count_nonzero(pairs)]
    pairs[:1] = 0
    return np.asarray(pairs / max(pairs.sum(), 1))


def mean_distance(shares: NDArray[np.float64]) -> float:
    """Return the mean of the distances whose `distance_shares` are given."""
    return float(shares @ np.arange(len(shares)))


def core_numbers(graph: Graph) -> NDArray[np.int32]:
    """Return for each vertex the largest k for which it lies in a subgraph of least degree k."""
    return kernels.core_numbers(graph.edges, graph.n_vertices)
