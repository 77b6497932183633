"""The predicted quantities, as they are measured on one sample."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from subconf.measures.connectivity import Components, component_sizes
from subconf.motifs.census import count_by_formulas
from subconf.motifs.counts import count_motifs
from subconf.motifs.matching import plan
from subconf.structure.atom import Atom
from subconf.structure.graph import Graph, simplify

Floats = NDArray[np.float64]

# A graph with over twice this mean degree is counted on so few vertices as to leave them this one.
_THINNED_DEGREE = 300
# That needs each vertex to hold under this share of the stars that are left, and each motif to
# occur so often.
_LARGEST_SHARE, _ABUNDANT = 0.01, 100_000


def reduced(graph: Graph, directed: bool, layered: bool) -> Graph:
    """The graph without the directions, or the layers, that are not wanted."""
    if (graph.directed, graph.layers is not None) == (directed, layered):
        return graph
    simple = simplify(graph.edges, graph.layers if layered else None, directed)
    plain = Graph._trusted(simple.edges, graph.n_vertices, directed, None, simple.layers)
    return plain._carrying(None, graph.loops)


def degree_shares(graph: Graph) -> Floats:
    """The share of vertices with each degree. With arcs, out- and in-degrees alternate."""
    degrees = graph.degrees().reshape(graph.n_vertices, -1)
    columns = degrees.shape[1]
    places = (degrees * columns + np.arange(columns)).ravel()
    return np.bincount(places, minlength=(degrees.max() + 1) * columns) / graph.n_vertices


def transitivity(graph: Graph, threads: int) -> Floats:
    """The transitivity, and the number of triangles."""
    counts = count_by_formulas(reduced(graph, False, False), 3, False, False, threads)
    paths, triangles = counts[0].astype(np.float64)
    return np.array([3 * triangles / max(paths, 1), triangles])


def mean_clustering(graph: Graph, threads: int) -> Floats:
    """The mean local clustering, and the number of triangles."""
    graph = reduced(graph, False, False)
    closed = count_motifs(graph, 3, per_vertex=True, threads=threads)["triangle"].ravel()
    degrees = graph.degrees()
    local = closed / np.maximum(degrees * (degrees - 1.0) / 2, 1)
    return np.array([local.mean(), closed.sum() / 3])


def census(graph: Graph, size: int, induced: bool, seed: int, threads: int) -> Floats:
    """The counts of all motifs of one size, or for a dense graph an unbiased estimate of them.

    The estimate scales up the counts among a random set of vertices. Its noise shows in the spread
    of the samples, provided that no vertex holds much of a count and that no motif is rare.
    """
    n = graph.n_vertices
    if graph.n_edges > _THINNED_DEGREE * n:
        share = _THINNED_DEGREE * n / (2 * graph.n_edges)
        stars = graph.degrees().reshape(n, -1).sum(axis=1) ** (size - 1.0)
        if stars.max() < _LARGEST_SHARE * share * stars.sum():
            n_kept = math.ceil(share * n)
            numbers = np.random.default_rng(seed).permutation(n).astype(np.int32)[graph.edges]
            edges = numbers.compress(np.maximum(*numbers.T) < n_kept, axis=0)
            part = Graph._trusted(edges, n_kept, graph.directed)
            counts = count_by_formulas(part, size, induced, False, threads)[0].astype(np.float64)
            if counts.min() >= _ABUNDANT:
                return counts * (math.perm(n, size) / math.perm(n_kept, size))
    return count_by_formulas(graph, size, induced, False, threads)[0].astype(np.float64)


def counting_steps(graph: Graph, sought: Atom | None, enough: float, threads: int) -> float:
    """Estimate the steps of the census of five vertices, or of the search for a `sought` motif.

    The census follows every two-edge path. A search tries the neighbours of each occurrence of the
    motif's first few vertices. Those occurrences are counted here, until the steps pass `enough`.
    """
    graph = reduced(graph, False, False)
    degrees = graph.degrees()
    steps = float(degrees @ (degrees / 2))
    if sought is None or not graph.n_edges:
        return steps
    neighbours, positions = steps / graph.n_edges, plan(sought, False).positions
    pairs = {tuple(sorted(map(positions.index, edge[:2]))) for edge in sought._links}
    for order in range(3, sought.order):
        if steps < enough:
            part = Atom(sorted(pair for pair in pairs if pair[1] < order))
            copies = count_motifs(graph, induced=False, atoms=[part], threads=threads)[part]
            steps += copies * neighbours
    return steps


def component_shares(graph: Graph, largest: int) -> Floats:
    """The share of vertices in weak components of 1, 2... vertices, as far as any is not 0."""
    sizes = component_sizes(graph)
    small = sizes[sizes <= largest]
    return np.bincount(small - 1, small, 1) / graph.n_vertices


def components(
    graph: Graph, chances: Sequence[tuple[float, float]], component: str, rng: np.random.Generator
) -> Floats:
    """Percolate the graph at each pair of bond and site probabilities, which must not rise.

    The result has a column for each pair. Its first row is the share of vertices in the largest
    component, which is never a single vertex. For weak components, its second row is the mean size
    of a vertex's component, with the largest counted as 0.

    Each edge and vertex draws one random number for all pairs, so whatever is kept at a lower
    probability is also kept at a higher one.
    """
    n, edges = graph.n_vertices, graph.edges
    of_edge, of_vertex = rng.random(graph.n_edges), rng.random(n)
    if chances[0][0] < 1:
        ever = of_edge < chances[0][0]
        edges, of_edge = edges.compress(ever, axis=0), of_edge.compress(ever)
    of_ends = np.maximum(*of_vertex[edges].T) if chances[-1][1] < 1 else None
    weak, before, found = Components(n), np.zeros(len(edges), bool), []
    for bond, site in reversed(chances):
        kept = of_edge < bond if of_ends is None else (of_edge < bond) & (of_ends < site)
        if graph.directed and component != "weak":
            arcs = edges.compress(kept, axis=0)
            found.append((_reached(arcs[:, ::-1] if component == "in" else arcs, n), 0))
            continue
        weak.add(edges.compress(kept & ~before, axis=0))
        sizes, before = weak.sizes().astype(np.int64), kept
        found.append((int(sizes[0]) * (sizes[0] > 1), int(sizes[1:] @ sizes[1:])))
    return np.array(found[::-1], np.float64).T / n


def _reached(arcs: NDArray[np.int32], n_vertices: int) -> int:
    """The number of vertices that the largest strong component reaches, or 0 without a cycle."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order, connected_components

    matrix = csr_array((np.ones(len(arcs)), tuple(arcs.T)), (n_vertices, n_vertices))
    labels = connected_components(matrix, connection="strong")[1]
    sizes = np.bincount(labels)
    reached = breadth_first_order(matrix, sizes[labels].argmax(), return_predecessors=False)
    return len(reached) if sizes.max() > 1 else 0
