"""Redraw the weights on a graph's own edges, so that every strength stays exactly as it is.

In `Weighted`, the density of the weights depends only on the strengths. So given the edges and the
strengths, all positive weights are equally likely, whatever the fitted rates are. The chain here
has that law. It adds an amount to every other edge of an even cycle, and takes it from the rest.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.conditioned import find_cycles, move_weights
from subconf._core.runtime import draw_seed
from subconf._core.sorting import sorting
from subconf.errors import SubconfError
from subconf.models.weighted import ends_of
from subconf.structure.arrays import MAX_VERTICES, starts
from subconf.structure.graph import Graph

Rounds: TypeAlias = list[NDArray[np.int32]]

_LENGTHS = (4, 4, 4, 6) * 24  # Each round moves the weights on many cycles of one length.
_LEAST_WALKS = 1024


def rounds_of_cycles(graph: Graph, rng: np.random.Generator) -> Rounds:
    """For each round, cycles that share no edge: each is a row of the edges' indices.

    They are the random walks that one more edge closes, so they do not depend on the weights.
    """
    ends, m = ends_of(graph), graph.n_edges
    if 2 * m > MAX_VERTICES:
        raise SubconfError("the test of strengths is limited to 2^30 edges")
    if not m:
        return []
    own, other = ends.ravel(), ends[::-1].ravel()
    degrees = np.bincount(own)
    runs = np.column_stack([starts(degrees)[:-1], degrees]).astype(np.int32)
    order = sorting(own * len(degrees) + other)
    stubs = runs.repeat(degrees, 0), runs.take(other[order], 0), (order % m).astype(np.int32)
    found = (find_cycles(*stubs, k, max(m, _LEAST_WALKS), draw_seed(rng)) for k in _LENGTHS)
    return [cycles for cycles in found if len(cycles)]


def moved_weights(weights: NDArray[np.float64], rounds: Rounds, seed: int) -> NDArray[np.float64]:
    """The weights after these rounds. In the opposite order, the rounds run the chain backwards."""
    weights = weights.copy()
    move_weights(weights, rounds, draw_seed(seed))
    return weights
