"""The ways to cut a graph into atoms and pools that a look-alike chooses among."""

from __future__ import annotations

import os
import random
import threading
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.runtime import draw_seed
from subconf.inference.cliques import clique_copies
from subconf.inference.covers import Copies, Rows, dyads, edges_of
from subconf.inference.pooling import Pooled
from subconf.inference.resemblance import clustering_weights, undirected
from subconf.structure.arrays import starts
from subconf.structure.atom import Atom
from subconf.structure.graph import Graph

LOW_DEGREE = 16
_SMALL_CLIQUE, _LARGEST_GROUP = 6, 128
_LEAST_MIXED = 0.02
_CHUNK_ENTRIES = 1 << 22
_igraph_lock = threading.Lock()
os.register_at_fork(
    before=_igraph_lock.acquire,
    after_in_parent=_igraph_lock.release,
    after_in_child=_igraph_lock.release,
)


class Recipe(NamedTuple):
    resolution: float  # Of the communities within which stubs are pooled; 0 for one in all.
    by_degree: bool  # Whether a pool spans only an octave of degrees.
    groups: float = 0  # The resolution of small communities that become atoms; 0 for none.
    by_links: bool = False  # Whether those are communities of edges, joined by triangles.
    cliques: bool = True  # Whether the other edges form cliques.
    loose: bool = True  # Whether edges in no triangle may leave their communities.


class Original:
    """A graph without layers, and what recipes need to know of it. Masks are over its edges."""

    def __init__(self, graph: Graph, rng: np.random.Generator) -> None:
        self.graph, self.plain, self._rng = graph, undirected(graph), rng
        self.degrees = self.plain.degrees()
        self.weights = clustering_weights(self.degrees)
        self._links, self._igraph = self.plain.to_scipy(), _igraph(self.plain)
        self._support = _common_neighbours(self._links, self.plain.edges, self.degrees)
        keys = dyads(self.plain.edges)
        order = np.argsort(keys)
        self._dyad = order[np.searchsorted(keys[order], dyads(graph.edges))]
        self._found: dict[tuple[float, bool], NDArray[np.int64]] = {}

    def communities(self, resolution: float, for_clustering: bool = False) -> NDArray[np.int64]:
        """Leiden's communities. `for_clustering` weighs an edge by the clustering it brings."""
        if not resolution:
            return np.zeros(self.graph.n_vertices, np.int64)
        if (resolution, for_clustering) not in self._found:
            ends = self.weights[self.plain.edges].sum(axis=1)
            weights = (self._support + 0.01) * ends if for_clustering else None
            found = _leiden(self._igraph, resolution, weights, draw_seed(self._rng))
            self._found[resolution, for_clustering] = found
        return self._found[resolution, for_clustering]

    def around(self, vertices: NDArray[Any]) -> NDArray[np.bool_]:
        """The edges of the triangles at these vertices."""
        u, v = self.plain.edges.T
        near, chosen = self._links[vertices], np.isin(self.plain.edges, vertices).any(axis=1)
        closing = (near.T @ near).multiply(self._links).tocsr()[u, v] > 0
        return ((chosen | closing) & (self._support > 0))[self._dyad]

    def cut(
        self, recipe: Recipe, edges: Rows, pinned: NDArray[np.bool_]
    ) -> tuple[list[Pooled], NDArray[np.bool_]]:
        """A pooled cover, and its spare edges: single ones, and small cliques of high degree.

        `edges` are the graph's, or differ in rows that were spare in an earlier cut. Those
        that are `pinned` stay where they are.
        """
        community = self.communities(recipe.resolution) * 2 + self._sides
        by_degree = self._degree_classes * 2 + self._sides
        classes = community << 11 | by_degree * recipe.by_degree
        classes = np.unique(classes, return_inverse=True)[1] + (1 << 11)
        own = np.arange(len(classes)) + classes.max() + 1
        whole = np.unique(community, return_inverse=True)[1] + own[-1] + 1

        mixed = self._mixed(recipe.loose) & ~pinned
        loose = (self._support == 0)[self._dyad] & recipe.loose & ~mixed & ~pinned
        rest = ~(pinned | mixed | loose)
        parts = []
        for chosen, pools in ((pinned, own), (mixed, -1 - by_degree), (loose, by_degree)):
            parts += [Pooled(a, r, pools[r]) for a, r in self._cliques(edges[chosen], 2)]
        if recipe.groups:
            group = self._groups(recipe.groups, recipe.by_links)
            inside = rest & (group >= 0)
            copies = self._components(edges[inside], group[inside])
            parts += [Pooled(a, r, whole[r], True) for a, r in copies]
            rest &= ~inside
        found = self._cliques(edges[rest], None if recipe.cliques else 2)
        parts += [Pooled(a, r, classes[r]) for a, r in found]
        small = [(a, r) for a, r in found if a.order <= _SMALL_CLIQUE]
        spare = (
            (a, r[(self.degrees[r] > LOW_DEGREE).all(axis=1) | (a.order == 2)]) for a, r in small
        )
        return parts, rest & np.isin(dyads(edges), dyads(edges_of(spare)))

    @cached_property
    def _sides(self) -> NDArray[np.int64]:
        """Each vertex's side if the graph is bipartite, else zeros."""
        given = self.graph.vertex_attributes.get("bipartite")
        if given is not None and np.not_equal(*(given == given[0])[self.graph.edges].T).all():
            return (given != given[0]).astype(np.int64)
        bipartite, sides = self._igraph.is_bipartite(return_types=True)
        return np.array(sides if bipartite else [0] * len(self.degrees), np.int64)

    @cached_property
    def _degree_classes(self) -> NDArray[np.int64]:
        """Below 1024: the octave of each vertex's degree, or the double octaves of its two."""
        bits = np.frexp(self.graph.degrees())[1].astype(np.int64)
        return (bits + 1) // 2 @ np.array([32, 1]) if self.graph.directed else bits

    def _mixed(self, freely: bool) -> NDArray[np.bool_]:
        """The edges that join the twins of a scaled model: those least missed in their place."""
        d, support = self.degrees.astype(float), self._support
        m, ends = len(support), self.weights[self.plain.edges].sum(axis=1)
        by_chance = (d[self.plain.edges] - 1).prod(axis=1) * (d @ (d - 1)) / (2 * m) ** 2
        order = np.lexsort((by_chance, support * (ends + ends.mean())))
        allowed = 0.01 * support.sum() + 0.015 * len(d)
        free = (support[order] == 0) & (np.cumsum(by_chance[order]) <= allowed) & freely
        mixed = np.zeros(m, bool)
        mixed[order[: max(free.sum(), int(_LEAST_MIXED * m) + 2)]] = True
        return mixed[self._dyad]

    def _cliques(self, edges: Rows, max_order: int | None) -> list[Copies]:
        part = Graph.trusted(edges, self.graph.n_vertices, self.graph.directed)
        return list(clique_copies(part, self._rng, max_order))

    def _groups(self, resolution: float, by_links: bool) -> NDArray[np.int64]:
        """For each edge, the small community of vertices or of edges that it lies in, or -1."""
        ends, n = self.plain.edges, self.graph.n_vertices
        if by_links:
            links, weights = self._shared_triangles
            group = _leiden(links, resolution, weights, draw_seed(self._rng))
        else:
            u, v = self.communities(resolution, for_clustering=True)[ends].T
            group = np.where(u == v, u, -1)
        orders = np.bincount(np.unique((group[:, None] + 1) * n + ends) // n)[group + 1]
        largest = min(_LARGEST_GROUP, n // 6)  # So that no atom is most of the graph.
        return np.where((orders > 2) & (orders <= largest), group, -1)[self._dyad]

    @cached_property
    def _shared_triangles(self) -> tuple[Any, NDArray[np.float64]]:
        """The edges as vertices, linked by triangles at vertices of low degree, with weights."""
        ends, keys = self.plain.edges, dyads(self.plain.edges)
        by_key, stubs = np.argsort(keys), np.argsort(ends.ravel(), kind="stable")
        first, sides, weights = starts(self.degrees), [], []
        for degree in range(2, LOW_DEGREE + 1):
            pairs = np.column_stack(np.triu_indices(degree, 1))
            wedges = stubs[first[:-1][self.degrees == degree, None, None] + pairs].reshape(-1, 2)
            sought = dyads(ends.ravel()[wedges ^ 1])
            third = by_key.take(np.searchsorted(keys, sought, sorter=by_key), mode="clip")
            triangles = np.column_stack([wedges >> 1, third])[keys[third] == sought]
            sides.append(triangles[:, [0, 1, 0, 2, 1, 2]].reshape(-1, 2))
            weights.append(np.full(3 * len(triangles), 1 / degree))
        links = Graph.trusted(np.concatenate(sides).astype(np.int32), len(ends), False)
        return links.to_igraph(), np.concatenate(weights)

    def _components(self, edges: Rows, group: NDArray[np.int64]) -> Iterator[Copies]:
        """Each connected part of each group of edges, as one copy of an atom."""
        from scipy.sparse.csgraph import connected_components

        members, ends = np.unique(group[:, None] << 31 | edges, return_inverse=True)
        links = Graph.trusted(ends.reshape(-1, 2).astype(np.int32), len(members), True)
        part = connected_components(links.to_scipy(), directed=False)[1][links.edges[:, 0]]
        order = np.argsort(part, kind="stable")
        for own in np.split(edges[order], np.flatnonzero(np.diff(part[order])) + 1)[: len(edges)]:
            vertices, positions = np.unique(own, return_inverse=True)
            yield Atom(positions.reshape(-1, 2).tolist(), self.graph.directed), vertices[None]


def _igraph(graph: Graph) -> Any:
    return Graph.trusted(graph.edges, graph.n_vertices, False).to_igraph()


def _leiden(graph: Any, resolution: float, weights: Any, seed: int) -> NDArray[np.int64]:
    import igraph

    with _igraph_lock:  # igraph has one generator, which is by default Python's global one.
        igraph.set_random_number_generator(random.Random(seed))
        try:
            found = graph.community_leiden("modularity", weights, resolution, n_iterations=2)
        finally:
            igraph.set_random_number_generator(random)
    return np.array(found.membership, np.int64)


def _common_neighbours(links: Any, edges: Rows, degrees: NDArray[Any]) -> NDArray[np.int64]:
    """For each edge, its triangles: each neighbour of its lesser end is sought at the other."""
    turned = degrees[edges[:, 0]] > degrees[edges[:, 1]]
    low, high = np.where(turned[:, None], edges[:, ::-1], edges).T
    found = []
    steps = np.flatnonzero(np.diff(np.cumsum(degrees[low]) // _CHUNK_ENTRIES)) + 1
    for lows, highs in zip(np.split(low, steps), np.split(high, steps), strict=True):
        near = links[lows]
        sought = links[np.repeat(highs, degrees[lows]), near.indices]
        found.append(np.add.reduceat(sought, near.indptr[:-1], dtype=np.int64))
    return np.concatenate(found)
