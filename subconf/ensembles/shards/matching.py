"""Match the stubs of all pools at random, with no task holding more than a shard's worth.

The stubs are listed by pool and then by vertex, and each *dealer* takes a range of that list. Each
shard takes a range of the copies, and so needs a known number of stubs from each pool. The caller
draws how many of those each dealer gives, from the distribution that one shuffle of the whole pool
would have. A dealer hands out its stubs in random order, and a shard shuffles what it gets. The
matching is therefore exactly uniform.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from subconf._core.rounds import copy_runs, fill_slots, shuffle_runs
from subconf._core.runtime import draw_seed
from subconf.ensembles.constraints.arrays import Constraints
from subconf.ensembles.shards.source import Work, loads
from subconf.ensembles.shards.spills import Spill, fetch_arrays, leave_arrays, remove_files
from subconf.structure.arrays import starts
from subconf.structure.atom_table import AtomTable
from subconf.structure.slices import pieces

_BLOCK = 1 << 16  # Degrees are summed in blocks of this many, as all running sums would not fit.

Copies = tuple[NDArray[np.int64], NDArray[np.int32]]  # Each atom's count, and the slots.


@dataclass(frozen=True, eq=False)
class Matching:
    """The tasks of a matching. Shard i has the copies from ``bounds[i]`` up to the next bound."""

    atoms: AtomTable
    position_pool: NDArray[np.int32]
    copy_start: NDArray[np.int64]
    bounds: NDArray[np.int64]
    stubs: Spill
    seed: int

    def deal(self, dealer: int, threads: int) -> None:
        vertices, degrees, pool_start, shards, amounts = fetch_arrays(
            self.stubs.folder, "degrees", dealer
        )
        stubs = vertices.repeat(degrees)
        shuffle_runs(stubs, pool_start, self.seed + 2 * dealer)
        order, dealt = shards.argsort(kind="stable"), np.empty_like(stubs)
        copy_runs(stubs, starts(amounts)[order], amounts[order], dealt)
        self.stubs.write(dealer, starts(np.bincount(shards, amounts, len(self)).astype(int)), dealt)

    def match(self, shard: int) -> Copies:
        counts = np.diff(self.copy_start.clip(*self.bounds[shard : shard + 2]))
        needs = np.bincount(self.position_pool, counts.repeat(self.atoms.orders)).astype(np.int64)
        stubs, pool_start = self.stubs.read(shard, shard + 1), starts(needs)
        shuffle_runs(stubs, pool_start, self.seed + 2 * shard + 1)
        layout = self.atoms.layout(counts, starts(counts * self.atoms.orders))
        return counts, fill_slots(layout, self.position_pool, stubs, pool_start)

    def __len__(self) -> int:
        return len(self.bounds) - 1


def dealt_stubs(c: Constraints, n_shards: int, work: Work) -> Matching:
    """Deal the stubs to at most `n_shards` shards, each of which can then be matched."""
    copy_start, bounds = starts(c.counts), even_bounds(c, n_shards)
    pool, shard, needed = _needs(c, copy_start, bounds)
    pool_start = starts(c.pool_stubs)
    cuts = np.unique(np.linspace(0, pool_start[-1], n_shards + 1).round().astype(np.int64))
    for dealer, (first, end, vertices, degrees) in enumerate(_ranges_of_stubs(c, cuts)):
        least, last = pool_start.searchsorted([first, end - 1], "right") - 1
        low, middle, high = pool.searchsorted([least, last, last + 1])
        own_start = pool_start[least : last + 2].clip(first, end) - first
        # Only the last of its pools can have stubs left for later dealers.
        given = needed[low:high].copy()
        given[middle - low :] = _drawn_from(
            needed[middle:high], int(own_start[-1] - own_start[-2]), work.random
        )
        needed[low:high] -= given
        arrays = vertices, degrees, own_start, shard[low:high], given
        leave_arrays(work.folder, "degrees", dealer, arrays)
    stubs = Spill(work.folder, "stubs", len(cuts) - 1, len(bounds) - 1)
    seed = draw_seed(work.random) // 2
    matching = Matching(c.atoms, c.position_pool, copy_start, bounds, stubs, seed)
    list(work.mapper(matching.deal, stubs.n_writers))
    remove_files(work.folder, "degrees", stubs.n_writers)
    return matching


def even_bounds(c: Constraints, n_shards: int) -> NDArray[np.int64]:
    """Cut the list of all copies into at most `n_shards` ranges of about equal load."""
    load = np.concatenate([[0], (c.counts * loads(c.atoms)).cumsum()])
    even = np.interp(np.linspace(0, load[-1], n_shards + 1), load, starts(c.counts))
    return np.unique(even.round().astype(np.int64))


def _needs(
    c: Constraints, copy_start: NDArray[np.int64], bounds: NDArray[np.int64]
) -> list[NDArray[np.int64]]:
    """The columns pool, shard and stubs: what each shard needs of each pool, ordered by pool."""
    rows = []
    for shard, (first, end) in enumerate(pairwise(bounds.tolist())):
        least, last = copy_start.searchsorted([first, end - 1], "right") - 1
        counts = np.diff(copy_start[least : last + 2].clip(first, end))
        positions = slice(*c.atoms.position_start[[least, last + 1]])
        pools, index = np.unique(c.position_pool[positions], return_inverse=True)
        stubs = np.bincount(index, counts.repeat(c.atoms.orders[least : last + 1]))
        rows.append(np.stack([pools, np.full(len(pools), shard), stubs.astype(np.int64)]))
    table = np.concatenate(rows, axis=1)
    return list(table.take(table[0].argsort(kind="stable"), axis=1))


def _ranges_of_stubs(
    c: Constraints, cuts: NDArray[np.int64]
) -> Iterator[tuple[int, int, NDArray[np.int32], NDArray[np.int32]]]:
    """For the stubs between each two cuts: those cuts, the vertices, and the stubs of each."""
    blocks = pieces(c.degrees, _BLOCK)
    block_start = starts(np.array([block.sum(dtype=np.int64) for block in blocks]))
    for first, end in pairwise(cuts.tolist()):
        least, last = block_start.searchsorted([first, end - 1], "right") - 1
        entries = slice(least * _BLOCK, (last + 1) * _BLOCK)
        before = block_start[least]
        degrees = np.diff(starts(c.degrees[entries]).clip(first - before, end - before))
        yield first, end, c.vertices[entries], degrees.astype(np.int32)


def _drawn_from(urn: NDArray[np.int64], n: int, random: np.random.Generator) -> NDArray[np.int64]:
    """How many of each kind there are among `n` items that are drawn without replacement.

    NumPy's method takes fewer than 10^9 items. Here each item is first taken independently, and the
    few that are then too many or too few are chosen at random.
    """
    taken = random.binomial(urn, n / urn.sum())
    lacking = n - int(taken.sum())
    bounds = starts(urn - taken if lacking > 0 else taken)
    chosen = np.sort(random.choice(bounds[-1], abs(lacking), replace=False))
    return taken + np.sign(lacking) * np.diff(chosen.searchsorted(bounds))
