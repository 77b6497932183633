"""Treat a hypergraph as its incidence graph, which joins each hyperedge to its vertices.

If the hyperedges can be told apart, hypergraphs and these bipartite graphs correspond one to one.
If they cannot, each configuration corresponds to as many graphs as there are ways to number its
copies.

Bipartite graphs have a complete test of feasibility, a direct construction, and a more accurate
entropy than large cliques have. A hypergraph is therefore handled in this form if its hyperedges
are distinguishable, or are so large that stub matching would put a vertex twice in one.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from subconf._core.arrays import dot, first_invalid
from subconf._core.incidence import members
from subconf._core.runtime import Seed, sample_seeds
from subconf.ensembles.constraints.arrays import FIXED, Constraints, hyperedge_labels
from subconf.ensembles.constraints.overlaps import find_clash
from subconf.ensembles.entropy.exact import Budget, Count, TooLarge
from subconf.ensembles.entropy.logs import sum_log_factorials
from subconf.ensembles.entropy.methods import Weight
from subconf.ensembles.entropy.parts import restricted
from subconf.ensembles.microcanonical.account import Account
from subconf.errors import OutOfMemory, SubconfError
from subconf.structure.arrays import starts, vertex_count
from subconf.structure.atom import shared_atom
from subconf.structure.atom_table import atom_table
from subconf.structure.configuration import Configuration
from subconf.structure.grouping import sorting

# One sample: the vertices of all copies, how they were drawn, and the chain's moves.
Draw = tuple[NDArray[np.int32], Account, NDArray[np.int64]]

# The budget within which a small model is counted exactly instead.
_COUNTING_STEPS = 300_000
# Cliques of these orders are matched and counted well as they are.
_SMALL_CLIQUES = {1, 2, 3}
# The most hyperedges of a crowded model that are handled here. Each becomes a vertex, which takes
# memory.
_MOST_HYPEREDGES = 10**7
# To find samples without a repeated copy, at most so many are drawn, with so many stubs in all.
_MOST_SAMPLES, _SAMPLED_STUBS = 1000, 1_000_000
# The samples without a repeat that are needed, and that suffice, to estimate their share. These
# numbers give its logarithm to within 0.45 and 0.1 nats.
_LEAST_HITS, _ENOUGH_HITS = 5, 100


class BipartiteModel(Protocol):
    """What `Incidence` needs from the model of the bipartite graph."""

    def _draw(self, rng: Seed, threads: int | None, method: str, sweeps: float | None) -> Draw: ...

    def _weight(self, method: str) -> Weight: ...

    def entropy(self) -> float: ...


def is_hypergraph(held: Constraints) -> bool:
    """Whether all copies draw on one pool with degrees, and each is just a set of vertices."""
    one_pool = held.n_pools == 1 and held.pool_kind.item() == FIXED and held.local_pools is None
    return one_pool and held.atoms.are_sets


def are_distinguishable(held: Constraints) -> bool:
    """Whether a hypergraph has several hyperedges, each the only copy of its atom."""
    return (
        len(held.counts) > 1
        and first_invalid(held.counts, True, 1) < 0
        and dot(held.counts, held.counts) > 1
    )


def is_crowded(held: Constraints) -> bool:
    """Whether a matching of stubs is expected to put a vertex twice in the largest hyperedge."""
    if held.atoms.shape_orders <= _SMALL_CLIQUES:
        return False
    size = int(held.atoms.orders.max(where=held.counts > 0, initial=1))
    if size in _SMALL_CLIQUES or held.counts.sum() > _MOST_HYPEREDGES:
        return False
    stubs = float(held.pool_stubs[0])
    return math.comb(size, 2) * (dot(held.degrees, held.degrees) - stubs) > stubs * (stubs - 1)


class Incidence:
    """The bipartite model of a hypergraph, and the translation of its samples and its entropy.

    The hyperedges are numbered after the vertices, in the order of their labels if those are
    integers. `build` makes the model of some constraints.
    """

    def __init__(
        self,
        held: Constraints,
        distinguishable: bool,
        build: Callable[[Constraints], BipartiteModel],
    ) -> None:
        self._held, self.distinguishable, n = held, distinguishable, held.n_vertices
        sizes, labels = held.atoms.orders.repeat(held.counts), hyperedge_labels(held)
        order = np.arange(len(sizes)) if labels is None else sorting(labels)
        first_slot = starts(sizes)
        self._first_slot, sizes = first_slot.take(order), sizes.astype(np.int32).take(order)
        constraints = Constraints(
            atom_table([shared_atom(((0, 1),), False, (0, 1))]),
            first_slot[-1:].copy(),
            np.array([0, 1], np.int32),
            np.array([FIXED, FIXED], np.int8),
            starts([len(held.vertices), len(sizes)]),
            np.concatenate([held.vertices, np.arange(n, n + len(sizes))], dtype=np.int32),
            np.concatenate([held.degrees, sizes], dtype=np.int32),
            vertex_count(n + len(sizes)),
        )
        try:
            self.model = build(constraints)
        except OutOfMemory:
            raise
        except SubconfError as error:
            raise SubconfError(
                "the constraints are impossible: the highest degrees need more hyperedges than "
                "those sizes leave room for, as a hyperedge holds a vertex once"
            ) from error

    def draw(self, rng: Seed, threads: int | None, method: str, sweeps: float | None) -> Draw:
        """Draw a sample that may have parallel copies. Each atom reports the moves of the chain."""
        held = self._held
        ends, used, moves = self.model._draw(rng, threads, method, sweeps)
        slots = members(ends, held.n_vertices, self._first_slot)
        return slots, used, moves * (held.counts > 0)[:, None]

    def draws_without_repeats(
        self, rng: Seed, threads: int | None, method: str, sweeps: float | None
    ) -> Iterator[Draw | None]:
        """Draw a bounded number of samples, and yield None for each that has parallel copies."""
        held = self._held
        tries = min(_SAMPLED_STUBS // int(held.pool_stubs[0]), _MOST_SAMPLES)
        for seed in sample_seeds(tries, rng):
            drawn = self.draw(seed, threads, method, sweeps)
            config = Configuration._trusted(held.atoms, held.counts, drawn[0], held.n_vertices)
            yield None if find_clash(config, False) else drawn

    def weight(self, multi: bool) -> Weight | None:
        """Estimate the total weight of the configurations, if hyperedges cannot be told apart.

        It is the number of bipartite graphs, divided by the ways to number the copies. Without
        `multi`, only the share of those graphs that has no repeated copy counts. The result is None
        if the model can be counted exactly instead, or if that share is too small to measure.
        """
        held = self._held
        with suppress(TooLarge):
            Count(
                restricted(held, held.counts > 0), multi, Budget(_COUNTING_STEPS, stops_early=True)
            )
            return None
        if multi:
            return Weight(self.model.entropy() - sum_log_factorials(held.counts), None)
        hits = tries = 0
        for drawn in self.draws_without_repeats(0, None, "auto", None):
            hits, tries = hits + (drawn is not None), tries + 1
            if hits == _ENOUGH_HITS:
                break
        if hits < _LEAST_HITS:
            return None
        named = self.model.entropy() + math.log(hits / tries)
        return Weight(max(named - sum_log_factorials(held.counts), 0.0))
