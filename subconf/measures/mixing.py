"""Which vertices are joined to which: assortativity by degree, and communities."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.leiden import leiden
from subconf._core.runtime import Seed, draw_seed
from subconf.structure.graph import Graph
from subconf.structure.slices import pieces


def degree_products(edges: NDArray[np.int32], degrees: NDArray[Any]) -> float:
    """Return the sum over the edges of the product of the degrees at their ends."""
    total = 0.0
    for piece in pieces(edges):
        ends = degrees.take(piece).astype(float)
        total += float((ends[:, 0] * ends[:, 1]).sum())
    return total


def degree_correlation(degrees: NDArray[Any], products: float) -> float:
    """Return the assortativity of a graph with these degrees and these `degree_products`."""
    vertices = np.bincount(degrees)
    values = np.flatnonzero(vertices)[1 if vertices[:1].any() else 0 :]
    if len(values) < 2:
        return 0.0
    ends = values * vertices[values].astype(float)  # The ends of edges at each degree.
    mean = np.average(values, weights=ends)
    variance = np.average((values - mean) ** 2, weights=ends)
    return float((2 * products / ends.sum() - mean**2) / variance)


def communities(
    edges: NDArray[np.int32], n_vertices: int, rng: Seed, resolution: float = 1
) -> NDArray[np.int32]:
    """Return each vertex's community, as one pass of the Leiden method finds it.

    A higher resolution makes smaller communities.
    """
    return leiden(edges, np.ones(len(edges), np.float32), n_vertices, resolution, draw_seed(rng))


def edges_within(edges: NDArray[np.int32], groups: NDArray[Any]) -> int:
    """Count the edges whose two ends lie in the same group."""
    return sum(int(np.count_nonzero(np.equal(*groups.take(piece).T))) for piece in pieces(edges))


def modularity(graph: Graph, groups: NDArray[Any]) -> float:
    """Return the modularity of a partition whose groups are numbered from 0."""
    if not graph.n_edges:
        return 0.0
    shares = np.bincount(groups, graph.degrees()) / (2 * graph.n_edges)
    return edges_within(graph.edges, groups) / graph.n_edges - float((shares**2).sum())


def share_between(edges: NDArray[np.int32], memberships: Iterable[NDArray[np.integer]]) -> float:
    """Return the share of the edges whose ends have no community in common.

    Each array gives one community of each vertex, or -1 if the vertex has no further one.
    """
    labels, within = np.column_stack(list(memberships)), 0
    for piece in pieces(edges):
        ends = labels.take(piece, axis=0)
        tails, heads = ends[:, 0, :, None], ends[:, 1, None, :]
        within += int(((tails == heads) & (tails >= 0)).any(axis=(1, 2)).sum())
    return 1 - within / max(len(edges), 1)
