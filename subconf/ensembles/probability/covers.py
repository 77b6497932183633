"""State which sets of copies are the covers of a graph that a model can draw.

Each rule is a counter (see `choices`). Every edge must lie in at least one copy, or in exactly one
if the copies are disjoint. With exact constraints, every degree and every count must be met too.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints.arrays import FIXED, Constraints, find_entries
from subconf.ensembles.constraints.overlaps import Disjoint
from subconf.ensembles.probability.choices import AT_LEAST, AT_MOST, EXACTLY
from subconf.ensembles.probability.copies import Copies
from subconf.structure.arrays import encode, run_numbers
from subconf.structure.distinct import find_keys
from subconf.structure.graph import Graph
from subconf.structure.pairs import edge_keys, pack_pair

Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Covers:
    """The copies that lie in a graph, and the counters that they touch.

    The counters are, in this order: the edges and then the loops; with exact constraints, the
    pools' entries and the atoms; and whatever else disjoint copies may not share. A *slot* is one
    position of one copy.
    """

    need: Integers
    kind: NDArray[np.int8]
    # The copy and the counter of each touch. The touches of the edges come first.
    copy: Integers
    counter: Integers
    edges: NDArray[np.int32]  # The two vertices of each edge.
    ends: Integers  # For each touch of an edge, the slots at its two ends.
    # The copy, the vertex, and the counter of each slot. The last is -1 if no degree is fixed.
    slot_copy: Integers
    slot_vertex: Integers
    slot_counter: Integers
    count_counter: Integers  # For each copy, the counter of its atom; empty if counts may vary.
    implied: NDArray[np.bool_]  # For each counter, whether it is met whenever the others are.


def covers_of(graph: Graph, c: Constraints, families: list[Copies], disjoint: Disjoint) -> Covers:
    """The rules for these copies. The graph has loops only if they are to be covered."""
    atom = joined([own.atom for own in families])
    slot_vertex, slot_pool = (joined([getattr(f, x) for f in families]) for x in ("rows", "pools"))
    slot_copy = np.repeat(np.arange(len(atom)), c.atoms.orders[atom])
    rules = _Rules()
    ends, layer = _edge_slots(families, "pattern", graph.layers)
    # With merged layers, disjoint copies may hold one edge of the graph in different layers.
    merged = c.atoms.layered and graph.layers is None
    held_once = disjoint == "dyads" or (disjoint and not merged)
    edge = _edge_numbers(graph, slot_vertex[ends], layer)
    rules.add(
        np.ones(graph.n_edges), EXACTLY if held_once else AT_LEAST, slot_copy[ends[:, 0]], edge
    )
    looped = _slots(families, [list(own.shape.loops) for own in families])
    loop = graph.loops.searchsorted(slot_vertex[looped])
    rules.add(np.ones(len(graph.loops)), EXACTLY if disjoint else AT_LEAST, slot_copy[looped], loop)

    slot_counter, count_counter = np.full(len(slot_copy), -1), atom[:0]
    if c.whole:
        fixed = c.pool_kind[slot_pool] == FIXED
        entry = find_entries(c.pool_start, c.vertices, slot_pool[fixed], slot_vertex[fixed])
        degrees = c.degrees * (c.pool_kind[run_numbers(c.pool_start)] == FIXED)
        slot_counter[fixed] = rules.add(degrees, EXACTLY, slot_copy[fixed], entry)
        count_counter = rules.add(c.counts, EXACTLY, np.arange(len(atom)), atom, _implied_counts(c))
    if disjoint == "dyads" and (graph.directed or graph.layers is not None):
        rules.add_unshared(slot_copy[ends[:, 0]], edge_keys(slot_vertex[ends], False), 0 * layer)
    elif disjoint is True and merged:
        own, layer = _edge_slots(families, "shape", c.atoms.layers)
        rules.add_unshared(slot_copy[own[:, 0]], edge_keys(slot_vertex[own], graph.directed), layer)
    return Covers(
        joined(rules.needs),
        joined(rules.kinds).astype(np.int8),
        joined(rules.copies),
        joined(rules.counters),
        graph.edges,
        ends,
        slot_copy,
        slot_vertex,
        slot_counter,
        count_counter,
        joined(rules.implied) > 0,
    )


def joined(arrays: list[NDArray[Any]]) -> Integers:
    """The items of all the arrays, as one flat array of integers."""
    return np.concatenate(
        [np.empty(0, np.int64), *map(np.ravel, arrays)], dtype=np.int64, casting="unsafe"
    )


class _Rules:
    """Collects the counters and their touches, one group at a time."""

    def __init__(self) -> None:
        self.needs: list[NDArray[Any]] = []
        self.kinds: list[NDArray[Any]] = []
        self.implied: list[NDArray[Any]] = []
        self.copies: list[NDArray[Any]] = []
        self.counters: list[NDArray[Any]] = []

    def add(
        self, need: NDArray[Any], kind: int, copy: Integers, index: Any, implied: Any = False
    ) -> Integers:
        """Add counters, of which each `copy` touches the one at `index`; return those counters."""
        self.counters.append(sum(map(len, self.needs)) + index)
        self.copies.append(copy)
        self.needs.append(need)
        self.kinds.append(np.full(len(need), kind))
        self.implied.append(np.broadcast_to(implied, len(need)))
        return self.counters[-1]

    def add_unshared(self, copy: Integers, pair: Integers, layer: Integers) -> None:
        """Let at most one copy have each pair of vertices in each layer."""
        key = np.unique(pack_pair(encode(pair)[1], layer), return_inverse=True)[1]
        once = np.unique(pack_pair(copy, key), return_index=True)[1]
        self.add(np.ones(key.max(initial=-1) + 1), AT_MOST, copy[once], key[once])


def _slots(families: list[Copies], positions: list[Any]) -> Integers:
    """The slots at the given positions of all copies, with a list of positions for each family."""
    first, found = 0, []
    for own, wanted in zip(families, positions, strict=True):
        rows = first + np.arange(len(own.rows)) * own.shape.order
        found.append(np.add.outer(rows, np.ravel(wanted)))
        first += own.rows.size
    return joined(found)


def _edge_slots(
    families: list[Copies], which: str, layers: NDArray[Any] | None
) -> tuple[Integers, Integers]:
    """For each edge of each copy's "shape" or "pattern": its two slots, and its layer's number."""
    known = [] if layers is None else encode(layers)[0].tolist()
    number = {(layer,): i for i, layer in enumerate(known)}
    links = [getattr(own, which)._links for own in families]
    ends = _slots(families, [[edge[:2] for edge in own] for own in links]).reshape(-1, 2)
    codes = [[number.get(edge[2:], 0) for edge in own] for own in links]
    return ends, joined([np.tile(x, len(f.rows)) for x, f in zip(codes, families, strict=True)])


def _edge_numbers(graph: Graph, ends: Integers, layer: Integers) -> Integers:
    """The index among the graph's edges of each of these, which it must have."""
    own, sought = edge_keys(graph.edges, graph.directed), edge_keys(ends, graph.directed)
    if graph.layers is not None:
        pairs = np.unique(own)
        own = pack_pair(pairs.searchsorted(own), encode(graph.layers)[1])
        sought = pack_pair(pairs.searchsorted(sought), layer)
    # Single edges are usually listed first, in the graph's own order, and then need no search.
    numbers = np.arange(len(sought))
    moved = np.flatnonzero(sought[: len(own)] != own[: len(sought)])
    moved = np.append(moved, numbers[len(own) :])
    numbers.put(moved, find_keys(sought.take(moved), own))
    return numbers


def _implied_counts(c: Constraints) -> NDArray[np.bool_]:
    """For each atom, whether it has a pool with degrees to itself, which then fixes its count."""
    atom = run_numbers(c.atoms.position_start)
    used = c.counts[atom] > 0
    pools = c.position_pool[used]
    holders = np.unique(pack_pair(pools, atom[used]), return_index=True)[1]
    alone = (np.bincount(pools[holders], minlength=c.n_pools) == 1) & (c.pool_kind == FIXED)
    return np.bincount(atom, alone[c.position_pool], len(c.atoms)) > 0
