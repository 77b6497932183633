"""Translate patches into atoms, counts and pools.

Each patch is an atom whose positions are its members. In a *lift* by k it has k copies, and each
member has a pool of its own, which holds the k replicas of its vertex. own_size.py has the pools at
the network's own size.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import require_memory
from subconf.ensembles.constraints.arrays import FIXED, Constraints
from subconf.look_alikes.patches import Patches
from subconf.structure.arrays import encode, starts
from subconf.structure.atom import Atom
from subconf.structure.atom_table import AtomFamily, AtomTable
from subconf.structure.configuration import Configuration
from subconf.structure.grouping import groups, row_groups, sorting

# The bytes that a lift and its sampler need for each replica of each member.
_BYTES_PER_STUB = 24


class Layout(NamedTuple):
    """The atoms of some patches, their counts, and the member at each slot of their copies."""

    atoms: AtomTable
    counts: NDArray[np.int64]
    members: NDArray[np.int64]
    position_pool: NDArray[np.int32]


def layout(patches: Patches, pool: NDArray[Any]) -> Layout:
    """Make an atom of each patch. Lone pairs share one if they have the same kind and pools."""
    kinds, sizes = patches.source.kinds, np.diff(patches.pair_start)
    large = np.flatnonzero(sizes > 1)
    families = list(_families(patches, large))
    members = [np.flatnonzero(sizes[patches.member_patch] > 1)]
    counts, pools = [np.ones(len(large), np.int64)], [pool[members[0]]]

    lone = patches.pair_start[:-1][sizes == 1]
    ends, kind = patches.ends[lone], patches.kind[lone]
    reverse = kinds.reverse[kind]
    turned = np.where(kind == reverse, np.greater(*pool[ends].T), reverse < kind)
    ends[turned], kind[turned] = ends[turned, ::-1], reverse[turned]
    symmetric = (kind == reverse) & np.equal(*pool[ends].T)
    shapes = groups(2 * kind + symmetric)
    for first, rows in zip(shapes.first.tolist(), shapes.split(ends), strict=True):
        shape = Atom._numbered(kinds.edges[kind[first]], kinds.directed, 2)
        alike = row_groups(pool[rows])
        labels = rows[alike.first].astype(np.int64)
        if symmetric[first]:
            shape, labels = shape.labelled([0, 0]), labels[:, :1]
        families.append(AtomFamily(shape, labels))
        counts.append(alike.sizes)
        members.append(rows[alike.order].ravel())
        pools.append(pool[rows[alike.first]].ravel())
    position_pool = np.concatenate(pools).astype(np.int32)
    return Layout(
        AtomTable(families), np.concatenate(counts), np.concatenate(members), position_pool
    )


def _families(patches: Patches, chosen: NDArray[np.intp]) -> list[AtomFamily]:
    """One atom for each chosen patch, whose labels are the numbers of its members."""
    kinds = patches.source.kinds
    positions = (patches.ends - patches.member_start[patches.pair_patch, None]).astype(np.int32)
    ends, layers = kinds.expanded(positions, patches.kind)
    # The edges share one Python integer for each position, which halves their memory.
    numbers = np.arange(ends.max(initial=0) + 1).astype(object)
    columns = [*numbers.take(ends.T), *([] if layers is None else [layers])]
    edge_start = starts(kinds.sizes[patches.kind])[patches.pair_start].tolist()
    member_start, families = patches.member_start.tolist(), []
    for p in chosen.tolist():
        first, end = member_start[p : p + 2]
        own = (column[edge_start[p] : edge_start[p + 1]].tolist() for column in columns)
        shape = Atom._numbered(tuple(zip(*own, strict=True)), kinds.directed, end - first)
        families.append(AtomFamily(shape, np.arange(first, end)[None]))
    return families


@dataclass(frozen=True, eq=False)
class Lift:
    """`factor` copies of each patch, each of which holds one replica of each of its members.

    No two patches join the same two vertices, and the pools of a patch share no vertex. So every
    matching of the stubs is a simple graph, and the sampler only has to shuffle each pool.
    """

    atoms: AtomTable
    factor: int
    vertex: NDArray[np.int32]  # For each position of each atom.
    # For each vertex: the position that decides its community, or -1 if it has no pair, and a
    # number for that community, of which there are `factor` copies.
    home: NDArray[np.int64]
    community: NDArray[np.int64]

    @classmethod
    def of(cls, patches: Patches, community: NDArray[Any], factor: int) -> Lift:
        atoms, _, members, _ = layout(patches, np.arange(len(patches.vertex)))
        homes = patches.homes(community)
        alone = len(patches) + np.arange(len(homes))
        numbers = encode(np.where(homes < 0, alone, patches.member_patch[homes]))[1]
        home = np.where(homes < 0, -1, sorting(members)[homes])
        return cls(atoms, factor, patches.vertex[members], home, numbers.astype(np.int64))

    @property
    def n_vertices(self) -> int:
        """The number of vertices in one replica."""
        return len(self.home)

    def constraints(self, names: NDArray[Any] | None) -> Constraints:
        factor, n_pools = self.factor, len(self.vertex)
        require_memory(_BYTES_PER_STUB * n_pools * factor, f"a model of {factor} times the size")
        replicas = self.vertex[:, None] + self.n_vertices * np.arange(factor, dtype=np.int32)
        return Constraints(
            self.atoms,
            np.full(len(self.atoms), factor),
            np.arange(n_pools, dtype=np.int32),
            np.full(n_pools, FIXED, np.int8),
            np.arange(n_pools + 1) * factor,
            replicas.ravel(),
            np.ones(replicas.size, np.int32),
            self.n_vertices * factor,
            names,
        )

    def slots(self, positions: NDArray[Any], n_copies: int) -> NDArray[np.int64]:
        """Return the slots of some positions, with a row for each of `n_copies` copies."""
        atom = self.atoms.atom_at(positions)
        first = positions + self.atoms.position_start[atom] * (n_copies - 1)
        return np.asarray(first + self.atoms.orders[atom] * np.arange(n_copies)[:, None])

    def communities(self, sample: Configuration) -> NDArray[np.int32]:
        """Return the planted community of each vertex of a sample."""
        labels = (self.community * self.factor + np.arange(self.factor)[:, None]).astype(np.int32)
        found, joined = labels.flatten(), self.home >= 0
        found[sample.slots[self.slots(self.home[joined], self.factor)]] = labels[:, joined]
        return found
