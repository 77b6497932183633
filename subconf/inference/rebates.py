"""Corrections that bring the quick lengths of the cover search close to the true ones.

The kernel counts stub matchings, and knows no blocks. What that overcharges is taken off each
single edge or copy. csrc/cover/description_length.h says how the kernel uses these numbers.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.entropy.logs import Floats
from subconf.inference.crowding import Crowding, crowding
from subconf.inference.records import KernelGraph, split
from subconf.structure.graph import count_per_vertex

# The density of two blocks counts as at most this, so that the odds of an edge stay finite.
_GREATEST_DENSITY = 0.9


def cover_crowding(
    graph: KernelGraph, records: NDArray[np.int64], single: NDArray[np.bool_], variant: str
) -> Crowding:
    """Return the crowding of a cover's single edges, in the pools that a variant gives them.

    Its slopes have a first axis for the layer.
    """
    n, directed = len(graph.degrees), graph.directed
    if variant == "counts":
        return Crowding(0.0, np.zeros((len(graph.layers), n, 2)))
    pooled = not directed or variant in ("atom", "total")
    by_layer = [
        graph.ends.compress(single & (graph.layer_of == i), axis=0)
        for i in range(len(graph.layers))
    ]
    degrees = np.array([[count_per_vertex(end, n) for end in ends.T] for ends in by_layer])
    if variant in ("total", "directed"):  # All layers and atoms then have stubs in the same pools.
        degrees[:] = degrees.sum(axis=0)
        for end, stubs in enumerate(_stubs_by_end(records, pooled)):
            degrees[:, end] += count_per_vertex(np.concatenate(stubs), n)
    if pooled:
        degrees[:] = degrees.sum(axis=1, keepdims=True)
    found = [
        crowding(own.T, len(ends), directed, pooled)
        for own, ends in zip(degrees, by_layer, strict=True)
    ]
    return Crowding(sum(own.excess for own in found), np.array([own.slopes for own in found]))


def _stubs_by_end(records: NDArray[np.int64], pooled: bool) -> list[list[NDArray[Any]]]:
    """Return the atoms' stubs in the pool of the tails, and then those in the pool of the heads."""
    tails: list[NDArray[Any]] = [records[:0]]
    heads = tails.copy()
    for _, layered_heads, rows in split(records):
        if pooled:
            tails.append(rows.ravel())
            continue
        sent = np.bitwise_or.reduce(layered_heads)
        receives = np.bitwise_or.reduce(sent) >> np.arange(len(sent)) & 1
        tails.append(rows[:, receives == 0].ravel())
        heads.append(rows[:, sent == 0].ravel())
    return [tails, heads]


def affinities(graph: KernelGraph, blocks: NDArray[Any], with_degrees: bool) -> Floats:
    """Return ln of the factor by which each pair of blocks raises the odds of an edge.

    `blocks` has a number for each vertex, as the kernel numbers them. The odds of an edge are
    estimated from the other edges, so a pair of blocks gains nothing from having only one.
    """
    sizes = np.bincount(blocks).astype(np.float64)
    ends, k = blocks[graph.ends].astype(np.int64), len(sizes)
    edges = np.bincount(ends[:, 0] * k + ends[:, 1], minlength=k * k).reshape(k, k)
    edges = edges if graph.directed else edges + edges.T
    pairs = np.outer(sizes, sizes) * len(graph.layers)
    weights = np.outer(edges.sum(axis=1), edges.sum(axis=0)) if with_degrees else pairs
    expected = np.maximum(weights / weights.sum() * edges.sum(), np.finfo(float).eps)
    others = np.maximum(edges - 1, np.minimum(expected, 1))
    absent = 1 - np.minimum(others / pairs, _GREATEST_DENSITY)
    absent_anywhere = 1 - min(edges.sum() / pairs.sum(), _GREATEST_DENSITY)
    return np.asarray(np.log(others / expected * absent_anywhere / absent))
