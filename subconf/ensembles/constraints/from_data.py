"""Read the constraints off an observed configuration.

The `constrain` argument of `from_configuration` says which positions share a pool. Each position
gets a key, positions with equal keys form a pool, and each pool's degrees are counted in the data.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.pools import count_stubs, gather
from subconf.ensembles.constraints.arrays import EVERYONE, FIXED, FREE, Constraints
from subconf.ensembles.constraints.block_labels import (
    label_by_blocks,
    position_labels,
    refuse_other_labels,
    vertex_blocks,
)
from subconf.errors import SubconfError
from subconf.structure.arrays import encode
from subconf.structure.atom import Atom
from subconf.structure.atom_table import AtomTable
from subconf.structure.configuration import Configuration, single_edges
from subconf.structure.convert import GraphLike, as_topology, with_parallel_edges
from subconf.structure.graph import Graph


def _roles(atom: Atom) -> list[Hashable]:
    """For each position, whether it sends an arc and whether it receives one."""
    tails, heads = ({edge[end] for edge in atom._links} for end in (0, 1))
    return [(position in tails, position in heads) for position in range(atom.order)]


def _orbits(atom: Atom) -> Sequence[Hashable]:
    """For each position, a key for its orbit that is the same however the atom is numbered."""
    if len(atom.orbits) == 1:
        return atom.orbit_of
    rank = {position: i for i, position in enumerate(atom._canonical_order)}
    least = [min(map(rank.__getitem__, orbit)) for orbit in atom.orbits]
    return [least[orbit] for orbit in atom.orbit_of]


# For each choice of `constrain`: the function that gives an atom's keys, and whether different
# atoms have different pools even where their keys are equal.
POOLINGS: dict[str, tuple[Callable[[Atom], Sequence[Hashable]], bool]] = {
    "orbit": (_orbits, True),
    "atom": (lambda atom: [0] * atom.order, True),
    "total": (lambda atom: [0] * atom.order, False),
    "directed": (_roles, False),
    "counts": (lambda atom: [0] * atom.order, False),
}
# Three more choices split each orbit's pool further: by the atoms' own labels, by whether a copy
# lies inside one block, or by the blocks of the whole copy.
CONSTRAINTS = (*POOLINGS, "labels", "inside", "by-block")


def observed_data(data: Configuration | GraphLike, multi: bool) -> Configuration | Graph:
    """A configuration as it is, or else a graph. With `multi`, its parallel edges are kept."""
    if isinstance(data, Configuration):
        return data
    return with_parallel_edges(data) if multi else as_topology(data)


def observed_constraints(
    data: Configuration | Graph,
    constrain: str,
    blocks: Iterable[Any] | str | None = None,
    multi: bool = False,
) -> tuple[Constraints, Configuration]:
    """Return the constraints, and the data as a configuration that lists its atoms as they do.

    `blocks` may name a vertex attribute of a graph. With `multi`, a graph may have parallel edges.
    """
    blocks = None if blocks is None else vertex_blocks(blocks, data)
    config = data if isinstance(data, Configuration) else single_edges(data, distinct=not multi)
    if not isinstance(constrain, str) or constrain not in CONSTRAINTS:
        raise SubconfError(f"constrain must be one of {', '.join(CONSTRAINTS)}, not {constrain!r}")
    if blocks is None and constrain in ("inside", "by-block"):
        raise SubconfError(f"constrain={constrain!r} splits degrees by block, so it needs blocks")
    if constrain == "directed" and not config.atoms.directed:
        raise SubconfError("constrain='directed' pools positions by role, so it needs arcs")
    labels = code = None
    if blocks is not None:
        refuse_other_labels(config, blocks)
        config, (labels, code) = label_by_blocks(config, blocks), encode(blocks)

    pools, n_pools = _position_pools(config.atoms, constrain, labels)
    if constrain != "counts":
        kind, entries = FIXED, pool_degrees(config, pools, n_pools)
    elif labels is None:
        kind, entries = EVERYONE, gather([], 1, True)[:3]
    else:
        everyone = np.arange(config.n_vertices)
        kind, entries = FREE, gather([(0, code, everyone, None)], len(labels), True)[:3]
    constraints = Constraints(
        config.atoms,
        config.counts,
        pools,
        np.array([kind], np.int8).repeat(len(entries[0]) - 1),
        *entries,
        config.n_vertices,
        config.names,
        blocks,
    )
    return constraints, config


def _position_pools(
    atoms: AtomTable, constrain: str, blocks: NDArray[Any] | None
) -> tuple[NDArray[np.int32], int]:
    """The pool of each position, and the number of pools. `blocks` lists the distinct blocks.

    With blocks, each pool is split by block. For "counts", its number is then that of its block.
    """
    keys_of, apart = POOLINGS.get(constrain, POOLINGS["orbit"])
    by_label = constrain == "labels" or (blocks is not None and constrain != "by-block")
    numbers: dict[Hashable, int] = {}
    rows = []
    for index, shape in enumerate(atoms.shapes):
        base = shape.labelled(None) if by_label else shape
        owner: Hashable = None if not apart else base if by_label else index
        if constrain == "inside":
            owner = owner, len(set(shape.vertex_labels or ())) == 1
        rows.append([numbers.setdefault((owner, key), len(numbers)) for key in keys_of(base)])
    if not by_label and len(atoms._plain) == len(rows):  # No pool is split.
        return np.array(list(chain.from_iterable(rows)), np.int32), len(numbers)

    if by_label:
        codes = {} if blocks is None else {label: i for i, label in enumerate(blocks.tolist())}
        split = position_labels(atoms, codes)
        if constrain == "counts":
            return split, len(codes)
    else:
        member = np.arange(len(atoms)) - atoms.family_start[atoms.family_of]
        split = (member * apart).repeat(atoms.orders)
    pools, width = split.astype(np.int64), int(split.max(initial=0)) + 1
    for row, (_, members) in zip(rows, atoms.spans(), strict=True):
        if len(own := atoms.by_position(pools, members)):
            own += np.array(row) * width
    distinct, code = encode(pools)
    return code, len(distinct)


def pool_degrees(
    config: Configuration, pools: NDArray[np.integer], n_pools: int | None = None
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]:
    """Count each vertex's stubs in each pool, given the pool of every position.

    The results are `pool_start`, `vertices` and `degrees`, as in `Constraints`. The number of
    pools is found from `pools` unless it is given.
    """
    n_pools = int(pools.max(initial=-1)) + 1 if n_pools is None else n_pools
    return count_stubs(
        config.slots, config.counts, config.atoms.orders, pools, n_pools, config.n_vertices
    )
