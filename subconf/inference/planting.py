"""Rewire edges so that they hold more cliques, while each vertex keeps its degree."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.inference.covers import Rows, dyads
from subconf.structure.arrays import starts
from subconf.structure.graph import tally

_ROUNDS, _SMALLEST = 20, 5


def planned_pairs(
    missing: NDArray[Any], spare: NDArray[Any], blocks: NDArray[Any], order: int, total: float
) -> Rows:
    """The pairs within cliques that would add about `total` triangles.

    A vertex joins others of its block in one clique of about this `order`, if its `spare` edges
    allow, and a quarter of the triangles that it gains were `missing`. The neediest come first.
    """
    ladder = np.unique((np.linspace(0.7, 1.3, 4) * max(order, _SMALLEST)).round().astype(int))
    wanted = np.minimum(1.5 + np.sqrt(8 * np.maximum(missing, 0)), 0.9 * spare + 1)
    rung = np.searchsorted(ladder, wanted, side="right") - 1
    pairs, carried = [np.empty((0, 2), np.int64)], np.empty(0, np.int64)
    for i, k in reversed(list(enumerate(ladder.tolist()))):
        members = np.concatenate([carried, np.flatnonzero(rung == i)])
        members = members[np.lexsort((-missing[members], blocks[members]))]
        block = blocks[members]
        whole = _turns(block) < np.bincount(block)[block] // k * k
        rows, carried = members[whole].reshape(-1, k), members[~whole]
        triangles = k * (k - 1) * (k - 2) / 6
        rows = rows[np.argsort(-missing[rows].sum(axis=1))[: max(0, round(total / triangles))]]
        total -= len(rows) * triangles
        pairs.append(rows[:, np.column_stack(np.triu_indices(k, 1))].reshape(-1, 2))
    return np.concatenate(pairs).astype(np.int32)


def joined(edges: Rows, spare: NDArray[np.bool_], pairs: Rows, rng: np.random.Generator) -> Rows:
    """The undirected edges after swaps of `spare` ones that join most of `pairs`.

    Each swap turns u-x and v-y into u-v and x-y, in the same two rows.
    """
    edges, spare = edges.copy(), spare & ~np.isin(dyads(edges), dyads(pairs))
    n = int(edges.max(initial=0)) + 1
    for _ in range(_ROUNDS):
        present = np.sort(dyads(edges))
        pairs = rng.permutation(pairs[~_among(dyads(pairs), present)])
        stubs = np.flatnonzero(np.repeat(spare, 2) & np.isin(edges.ravel(), pairs))
        owners = edges.ravel()[stubs]
        stubs = stubs[np.argsort(owners + rng.random(len(stubs)))]
        offered = starts(tally(owners, n))
        turn = offered[pairs] + _turns(pairs.ravel()).reshape(-1, 2)
        served = (turn < offered[pairs + 1]).all(axis=1)
        given, closing = stubs[turn[served]], pairs[served]
        left_over = edges.ravel()[given ^ 1]
        new = dyads(left_over)
        valid = (left_over[:, 0] != left_over[:, 1]) & ~_among(new, present)
        valid &= ~_among(new, np.sort(dyads(closing))) & (_turns(new) == 0)
        valid[valid] = (_turns(given[valid].ravel() >> 1).reshape(-1, 2) == 0).all(axis=1)
        first, second = given[valid].T >> 1
        edges[first], edges[second], spare[first] = closing[valid], left_over[valid], False
    return edges


def _among(values: NDArray[Any], ordered: NDArray[Any]) -> NDArray[np.bool_]:
    return ordered.take(np.searchsorted(ordered, values), mode="clip") == values


def _turns(values: NDArray[Any]) -> NDArray[np.int64]:
    """For each value, how many equal ones come before it."""
    order = np.argsort(values, kind="stable")
    turns = np.empty(len(values), np.int64)
    turns[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return turns
