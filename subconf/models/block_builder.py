"""Build the constraints of a block model, whose edges are labelled by the blocks of their ends."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.pools import gather
from subconf._core.runtime import require_memory
from subconf.ensembles.constraints.arrays import (
    FIXED,
    FREE,
    MAX_DEGREE,
    Constraints,
    Members,
    checked_sums,
)
from subconf.errors import SubconfError
from subconf.models.partition import BlockPairs
from subconf.structure.arrays import check_amounts, vertex_count
from subconf.structure.atom import shared_atom
from subconf.structure.atom_table import AtomFamily, AtomTable
from subconf.structure.names import describe_vertex


class Collector:
    """Gathers a model's constraints, one set of pools or edges at a time.

    `whole` says that degrees must be integers, as in a microcanonical model.
    """

    def __init__(self, n_vertices: int, names: NDArray[Any] | None, whole: bool) -> None:
        self.n_vertices, self.names, self.whole = vertex_count(n_vertices), names, whole
        self._atoms: list[tuple[AtomFamily, NDArray[Any], NDArray[Any]]] = []
        self._members: list[Members] = []
        self._describers: dict[int, Callable[[int], str]] = {}
        self._n_pools = 0

    def add_pools(
        self,
        n_pools: int,
        pool: NDArray[Any],
        vertex: NDArray[Any],
        degree: NDArray[Any] | None,
        describe: Callable[[int], str],
    ) -> int:
        """Add `n_pools` pools, and return the number that the first of them gets in the model.

        Item i of the arrays says that `vertex[i]` has `degree[i]` stubs in `pool[i]`, where these
        pools count from 0. The vertices of each pool must ascend. `describe` gives what messages
        call each pool.
        """
        if degree is not None:
            check_amounts(
                degree,
                lambda i: (
                    f"the degree of {describe_vertex(vertex[i], self.names)} in {describe(pool[i])}"
                ),
                whole=self.whole,
                limit=MAX_DEGREE,
            )
        first, self._n_pools = self._n_pools, self._n_pools + n_pools
        self._members.append((first, pool, vertex, degree))
        self._describers[first] = describe
        return first

    def add_block_pools(
        self, code: NDArray[Any], labels: NDArray[Any], degrees: NDArray[Any] | None, where: str
    ) -> tuple[int, int]:
        """Add a pool for each block, or two if the degrees have columns for out and in.

        `code` is each vertex's block. The result is the number of the first block's pool for the
        tails of edges, and that for their heads. The two are equal if there is one pool for each
        block.
        """
        if degrees is not None and len(degrees) != self.n_vertices:
            raise SubconfError(
                f"{self.n_vertices} vertices have blocks, and {len(degrees)} degrees"
            )
        columns = [None] if degrees is None else list(degrees.T)
        roles = [""] if len(columns) == 1 else [" (out)", " (in)"]

        def describer(role: str) -> Callable[[int], str]:
            return lambda block: f"block {labels.item(block)!r}{where}{role}"

        firsts = [
            self.add_pools(len(labels), code, np.arange(len(code)), column, describer(role))
            for column, role in zip(columns, roles, strict=True)
        ]
        return firsts[0], firsts[-1]

    def add_edges(
        self, pairs: BlockPairs, tail_pools: NDArray[Any], head_pools: NDArray[Any], *layer: Any
    ) -> None:
        """Add an atom for each pair of blocks, with the pools that its two ends draw from."""
        inside, labels = pairs.first == pairs.second, pairs.labels
        ends, pools = np.empty((2, len(inside), 2), np.int32)
        ends[:, 0], ends[:, 1] = pairs.first, pairs.second
        pools[:, 0], pools[:, 1] = tail_pools, head_pools
        for n_labels, chosen in ((1, inside.nonzero()[0]), (2, (~inside).nonzero()[0])):
            shape = shared_atom(((0, 1, *layer),), pairs.directed, (0, n_labels - 1))
            family = AtomFamily(shape, labels.take(ends.take(chosen, axis=0)[:, :n_labels]))
            self._atoms.append((family, pairs.counts.take(chosen), pools.take(chosen, axis=0)))

    def constraints(self, blocks: NDArray[Any] | None) -> Constraints:
        def describe(pool: int) -> str:
            first = max(number for number in self._describers if number <= pool)
            return self._describers[first](pool - first)

        require_memory(40 * self._n_pools, f"{self._n_pools:,} pools")
        families, counts, pools = zip(*self._atoms, strict=True)
        kind = FREE if self._members[0][-1] is None else FIXED
        held = Constraints(
            AtomTable(families),
            np.concatenate(counts).astype(np.int64 if self.whole else np.float64, copy=False),
            np.concatenate(pools).ravel(),
            np.array([kind], np.int8).repeat(self._n_pools),
            *gather(self._members, self._n_pools, self.whole)[:3],
            self.n_vertices,
            self.names,
            blocks,
        )
        return held if kind == FREE else checked_sums(held, describe)
