"""Greedy covers by cliques that share no edge."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import chain, combinations, permutations

import numpy as np

from subconf._core.cliques import pack_cliques
from subconf.inference.covers import Copies, Rows, gather, in_layer, inverse, layers_of
from subconf.structure.arrays import starts
from subconf.structure.atom import Atom
from subconf.structure.catalogue import clique
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph, count_per_vertex
from subconf.structure.grouping import groups, sorting
from subconf.structure.outline import MAX_EDGES
from subconf.structure.pairs import edge_keys, unpack_pair


def cliques_by_order(
    edges: Rows, n_vertices: int, rng: np.random.Generator, max_order: int
) -> dict[int, Rows]:
    """Cover undirected edges by cliques that share none, and return the cliques of each order."""
    by_degree = rng.permutation(n_vertices)
    by_degree = by_degree[sorting(count_per_vertex(edges.ravel(), n_vertices)[by_degree])]
    rank = inverse(by_degree)
    low, high = unpack_pair(np.sort(edge_keys(rank.take(edges), False)))
    found, taken = pack_cliques(
        starts(count_per_vertex(low, n_vertices)), high.astype(np.int32), max_order
    )
    if not taken.all():
        found[2] = np.column_stack([low[~taken], high[~taken]]).astype(np.int32)
    return {order: by_degree[found[order]].astype(np.int32) for order in sorted(found)}


def clique_copies(
    graph: Graph, rng: np.random.Generator, max_order: int | None = None
) -> Iterator[Copies]:
    """Cover a graph without layers by cliques, no two of which join the same pair of vertices.

    In a directed graph, a clique either has only mutual pairs, or is a transitive tournament such
    as the feed-forward loop.
    """
    edges, n = graph.edges, graph.n_vertices
    # The largest clique whose edges an atom can hold.
    largest = (1 + math.isqrt(1 + (4 if graph.directed else 8) * MAX_EDGES)) // 2
    largest = min(largest, max_order or largest)
    if not graph.directed:
        yield from ((clique(k), r) for k, r in cliques_by_order(edges, n, rng, largest).items())
        return
    tails, heads = edges.T
    mutual = (pairs := groups(edge_keys(edges, False))).sizes[pairs.numbers()] > 1
    for k, rows in cliques_by_order(edges[mutual & (tails < heads)], n, rng, largest).items():
        yield Atom(permutations(range(k), 2), directed=True), rows
    # Arcs that all follow one ranking of the vertices form no cycle, so every clique among them is
    # transitive. The same holds for the arcs that oppose the ranking.
    sent, received = (count_per_vertex(ends[~mutual], n) for ends in (tails, heads))
    ranking = np.argsort(np.argsort((received + 1) / (sent + 1), kind="stable"))
    for rank in (ranking, -ranking):
        along = edges[~mutual & (rank[tails] < rank[heads])]
        for k, rows in cliques_by_order(along, n, rng, largest).items():
            ranked = np.take_along_axis(rows, np.argsort(rank[rows], axis=1), axis=1)
            yield Atom(combinations(range(k), 2), directed=True), ranked


def clique_cover(
    graph: Graph, rng: np.random.Generator, max_order: int | None = None
) -> Configuration:
    """Cover each layer by cliques that share no edge, taking the largest first."""
    parts = (in_layer(clique_copies(g, rng, max_order), layer) for layer, g in layers_of(graph))
    return gather(chain.from_iterable(parts), graph)
