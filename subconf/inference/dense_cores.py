"""Starting covers for the search, made of overlapping cliques or bicliques in a graph's dense core.

In a dense graph, large copies share many edges, so the usual start by cliques that share none
breaks them up. The kernel is csrc/cover/dense_cores.h.
"""

from __future__ import annotations

import math
from collections import defaultdict
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.cover import dense_cover
from subconf._core.runtime import draw_seed
from subconf.inference.covers import Copies, Rows, inverse
from subconf.structure.atom import Atom
from subconf.structure.catalogue import biclique, clique
from subconf.structure.grouping import sorting

# The share of its pairs that the core has joined. In a sparser graph, copies seldom overlap, and a
# bit matrix would waste memory. The value is judgement.
_LEAST_DENSITY = 0.1


class DenseCore(NamedTuple):
    """The largest set of vertices of highest degree that has `_LEAST_DENSITY`."""

    vertices: NDArray[np.int32]
    arcs: NDArray[np.uint64]  # Two bit matrices: the arcs among them, and those arcs reversed.
    directed: bool
    layer_edges: int  # The number of edges that it was found in.

    def cover(
        self, sides: int, max_order: int, work: float, rng: np.random.Generator
    ) -> list[Copies]:
        """Return a partial cover by cliques or, if `sides` is 2, by bicliques."""
        links, (out, into) = self.arcs, self.arcs
        if sides == 1 or not self.directed:
            links = (out & into if self.directed else out | into)[None]
        found = dense_cover(
            links,
            sides=sides,
            max_order=max_order,
            edges_per_link=2 if self.directed and sides == 1 else 1,
            work=int(min(work, 2.0**62)),
            seed=draw_seed(rng),
        )
        by_size = defaultdict(list)
        for tails, heads in found:
            by_size[len(tails), len(heads)].append(tails + heads)
        return [(_atom(*k, self.directed), self.vertices[rows]) for k, rows in by_size.items()]


def dense_core(edges: Rows, directed: bool, least_share: float = 0) -> DenseCore | None:
    """Return the core of some edges, or None unless it has more than this share of them."""
    degrees = np.bincount(edges.ravel())
    by_degree = sorting(degrees.max(initial=0) - degrees).astype(np.int32)
    ends = inverse(by_degree).take(edges)
    later, sizes = np.maximum(*ends.T), np.arange(1, len(by_degree) + 1.0)
    within = np.bincount(later, minlength=len(sizes)).cumsum()
    dense = np.flatnonzero(within * (2 - directed) >= _LEAST_DENSITY * sizes * (sizes - 1))
    if not len(dense) or within[dense[-1]] <= least_share * len(edges):
        return None
    n = 1 + int(dense[-1])
    joined = np.zeros((2, n, 64 * math.ceil(n / 64)), bool)
    tails, heads = ends.compress(later < n, axis=0).T
    joined[0, tails, heads] = True
    joined[1, heads, tails] = True
    bits = np.packbits(joined, axis=2, bitorder="little").view(np.uint64)
    return DenseCore(by_degree[:n], bits, directed, len(edges))


def _atom(tails: int, heads: int, directed: bool) -> Atom:
    """Return the biclique with sides of these sizes, or a clique if the second side is empty."""
    if heads:
        return biclique(tails, heads, directed)
    return Atom(permutations(range(tails), 2), True) if directed else clique(tails)
