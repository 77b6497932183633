"""Draw a dense model of two-vertex atoms as its complement: the pairs that have no copy.

The degrees and counts fix those of the unjoined pairs too, and each set of unjoined pairs belongs
to exactly one configuration. A uniform sample of the sparse complement therefore gives a uniform
sample of the dense model.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from subconf._core.arrays import dot
from subconf._core.runtime import require_memory
from subconf.ensembles.constraints.arrays import (
    Constraints,
    checked_counts,
    find_entries,
    pool_entries,
)
from subconf.structure.arrays import run_numbers, starts

# A model is dense if its copies take more than this share of the pairs that they could take.
_DENSE = 2 / 3
# The memory that `Pairs` needs for each possible pair.
_BYTES_A_CELL = 80


def is_dense(held: Constraints) -> bool:
    """Whether the model has several two-vertex atoms with degrees, which take most of their pairs.

    A model of one such atom needs no complement here, as the C sampler handles it directly.
    """
    if len(held.counts) < 2 or held.atoms.shape_orders != {2}:
        return False
    used = held.counts > 0
    sizes = (held.pool_start[1:] - held.pool_start[:-1])[held.position_pool]
    heights, widths = sizes[::2] * used, sizes[1::2]
    cells = dot(heights, widths) - dot(heights * held.atoms.have_one_orbit, widths + 1) / 2
    crowded = dot(held.counts, used) > _DENSE * cells
    return crowded and int(used.sum()) > 1 and not held.free_atoms[used].any()


class Pairs:
    """Numbers all pairs of vertices on which a copy could lie.

    Each atom with copies has a matrix, with a row for each vertex of its first pool and a column
    for each of its second. If its two ends are in one orbit, only the lower triangle is used. A
    *cell* is one place in such a matrix. The cells are numbered row by row, and atom by atom.
    """

    def __init__(self, held: Constraints) -> None:
        self._held, self._symmetric = held, held.atoms.have_one_orbit
        self._pools, sizes = held.position_pool.reshape(-1, 2), np.diff(held.pool_start)
        heights = sizes[self._pools[:, 0]] * (held.counts > 0)
        self._first_row = starts(heights)
        self._atom = atom = run_numbers(self._first_row)
        rank = np.arange(len(atom)) - self._first_row[atom]
        widths = np.where(self._symmetric[atom], rank, sizes[self._pools[atom, 1]])
        self._row_start = starts(widths)
        require_memory(_BYTES_A_CELL * self._row_start[-1], "a sample of so dense a model")
        self._tail = held.pool_start[self._pools[atom, 0]] + rank
        self._head_offset = held.pool_start[self._pools[atom, 1]] - self._row_start[:-1]

    def unjoined(self) -> Constraints:
        """The constraints on the pairs without a copy. A negative count or degree is refused."""
        held = self._held
        counts, *ends = self._listed(np.ones(self._row_start[-1], bool))
        spare = sum(np.bincount(side, minlength=len(held.degrees)) for side in ends) - held.degrees
        counts = checked_counts(held.atoms, counts - held.counts, True)
        start, vertices, degrees = pool_entries(
            run_numbers(held.pool_start), held.vertices, spare, held.n_pools, True, None
        )
        return replace(held, counts=counts, pool_start=start, vertices=vertices, degrees=degrees)

    def complement(self, counts: NDArray[np.int64], slots: NDArray[np.int32]) -> NDArray[np.int32]:
        """The vertices of one copy on each pair where the given copies have none."""
        held, atom = self._held, np.repeat(np.arange(len(counts)), counts)
        pools = self._pools[atom]
        entries = find_entries(held.pool_start, held.vertices, pools, slots.reshape(-1, 2))
        ranks = entries - held.pool_start[pools]
        row, column = np.where(self._symmetric[atom, None], -np.sort(-ranks), ranks).T
        empty = np.ones(self._row_start[-1], bool)
        empty[self._row_start[self._first_row[atom] + row] + column] = False
        return np.column_stack([held.vertices[side] for side in self._listed(empty)[1:]]).ravel()

    def _listed(self, chosen: NDArray[np.bool_]) -> tuple[NDArray[np.int64], ...]:
        """List the chosen cells, except loops: the count for each atom, and both ends' entries."""
        cells, vertices = np.flatnonzero(chosen), self._held.vertices
        row = run_numbers(cells.searchsorted(self._row_start))
        tails, heads = self._tail[row], self._head_offset[row] + cells
        apart = vertices[tails] != vertices[heads]
        counts = np.bincount(self._atom[row[apart]], minlength=len(self._pools))
        return counts, tails[apart], heads[apart]
