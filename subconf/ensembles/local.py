"""Local pools, which scaling repeats for each set of twins so that communities keep their size."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import require_memory
from subconf.structure.arrays import starts
from subconf.structure.configuration import Configuration
from subconf.structure.table import AtomFamily, AtomTable

if TYPE_CHECKING:
    from subconf.ensembles.constraints import Constraints


def fits_local_pools(held: Constraints) -> bool:
    """Whether the local pools are as `Constraints` requires."""
    local = held.local_pools
    if local is None or len(local) != held.n_pools or held.blocks is not None:
        return False
    numbered = all(f.labels is not None and f.labels.dtype.kind == "i" for f in held.atoms.families)
    by_atom = np.repeat(held.local_atoms, held.atoms.orders)
    return numbered and np.array_equal(local[held.position_pool], by_atom)


def split_by_twins(grown: Constraints, factor: int) -> Constraints:
    """Split each local pool of a scaled model, and each of its atoms, into one for each twin."""
    assert grown.local_pools is not None
    pool_parts = np.where(grown.local_pools, factor, 1)
    atom_parts = np.where(grown.local_atoms, factor, 1)
    n_positions = int(atom_parts @ grown.atoms.orders)
    require_memory(60 * n_positions, f"a model of {factor} times the size")
    first_pool, families, pools = starts(pool_parts), [], [np.empty(0, np.int64)]
    for family, (_, atoms) in zip(grown.atoms.families, grown.atoms.spans(), strict=True):
        assert family.labels is not None
        parts = atom_parts[atoms]
        source = np.repeat(np.arange(len(parts)), parts)
        twin = (np.arange(len(source)) - starts(parts)[source])[:, None]
        families.append(AtomFamily(family.shape, family.labels[source] * np.int64(factor) + twin))
        before = grown.atoms.by_position(grown.position_pool, atoms)
        pools.append((first_pool[before[source]] + twin).ravel())
    counts = grown.counts // atom_parts if grown.whole else grown.counts / atom_parts
    return replace(
        grown,
        atoms=AtomTable(families),
        counts=np.repeat(counts, atom_parts),
        position_pool=np.concatenate(pools).astype(np.int32),
        pool_kind=np.repeat(grown.pool_kind, pool_parts),
        pool_start=starts(np.repeat(np.diff(grown.pool_start) // pool_parts, pool_parts)),
        local_pools=np.repeat(grown.local_pools, pool_parts),
    )


def group_by_twins(slots: NDArray[np.int32], start: Configuration, factor: int) -> None:
    """Reorder each atom's lifted copies, listed by copy and then twin, by twin and then copy."""
    for shape, atoms in start.atoms.spans():
        first, last = factor * start.slot_start[[atoms.start, atoms.stop]]
        rows, counts = slots[first:last].reshape(-1, shape.order), start.counts[atoms]
        lifted, step = rows.reshape(-1, factor, shape.order).copy(), np.repeat(counts, counts)
        at = np.arange(len(step)) + np.repeat(starts(counts)[:-1] * (factor - 1), counts)
        for twins in np.array_split(np.arange(factor), 1 + min(factor - 1, len(rows) >> 20)):
            rows[at[:, None] + step[:, None] * twins] = lifted[:, twins]
