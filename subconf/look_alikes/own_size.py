"""Exchange the members of a look-alike at the network's own size.

Each patch has one copy, and members that can take each other's place share a pool. A Markov chain
exchanges them, and refuses a move that would join two vertices twice. The members of large
patches block each other, so no length would mix the chain. It runs for a short one, and refresh.py
then makes the samples differ.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.rewire import exchange_members
from subconf._core.runtime import draw_seed
from subconf.ensembles.constraints.arrays import FIXED, Constraints
from subconf.ensembles.constraints.from_data import pool_degrees
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.look_alikes.pairs import classes
from subconf.look_alikes.patches import Patches
from subconf.look_alikes.pools import layout
from subconf.structure.arrays import encode
from subconf.structure.configuration import Configuration

# A chain ends early once it has moved so many ends of pairs, and each end so often on average. In a
# large sparse network nearly every exchange is allowed, and one sweep does that.
_ENOUGH_MOVES, _ENOUGH_FOR_EACH = 200_000, 1.5
_MOST_SWEPT_PAIRS, _FEWEST_SWEEPS = 2_000_000, 2  # These limit the sweeps of a large network.


@dataclass(frozen=True, eq=False)
class Placement:
    """Some patches, each vertex's planted community, and the pool of each member.

    Members share a pool if they have the same degrees in their patches, so that exchanging them
    changes no vertex's degree. Their vertices must have the same block, and similar degrees, which
    keeps the assortativity. In local pools they have the same community too. In others, the
    member that decides a vertex's community is exchanged only with members that do the same.
    """

    patches: Patches
    community: NDArray[np.int64]
    pool: NDArray[np.int32]
    homes: NDArray[np.int64] | None  # The members that decide communities, unless pools are local.

    @classmethod
    def of(cls, patches: Patches, community: NDArray[np.int64], local: bool) -> Placement:
        alike = classes(community * local, np.frexp(patches.source.degrees)[1])
        columns: list[NDArray[Any]] = [alike.take(patches.vertex), patches.member_roles()]
        homes = None
        if not local:
            homes = patches.homes()
            homes = homes[homes >= 0]
            columns.append(np.bincount(homes, minlength=len(patches.vertex)))
        return cls(patches, community, classes(*columns), homes)

    def exchanged(
        self, sweeps: float, rng: np.random.Generator, exactly: bool = False
    ) -> Placement:
        """Run the chain, for at most or `exactly` so many sweeps.

        A vertex gets the community of the one whose home it has taken.
        """
        n_pairs, enough = len(self.patches.ends), math.inf
        if not exactly:
            sweeps = min(sweeps, max(_MOST_SWEPT_PAIRS / n_pairs, _FEWEST_SWEEPS))
            enough = max(_ENOUGH_MOVES / n_pairs / 2, _ENOUGH_FOR_EACH)
        patches, vertex, community = self.patches, self.patches.vertex.copy(), self.community
        arrays = patches.member_start, patches.pair_start, vertex, patches.ends, self.pool
        exchange_members(*arrays, int(self.pool.max()) + 1, sweeps, enough, draw_seed(rng))
        if self.homes is not None:
            community = community.copy()
            community[vertex[self.homes]] = self.community[patches.vertex[self.homes]]
        return replace(self, patches=replace(patches, vertex=vertex), community=community)

    def model(self, names: NDArray[Any] | None) -> Microcanonical:
        """Return the atoms, counts and pools within which the chain moves."""
        atoms, counts, members, position_pool = layout(self.patches, self.pool)
        n = self.patches.source.n_vertices
        start = Configuration._trusted(atoms, counts, self.patches.vertex[members], n, names)
        position_pool = encode(position_pool)[1]
        entries = pool_degrees(start, position_pool)
        kinds = np.full(len(entries[0]) - 1, FIXED, np.int8)
        held = Constraints(atoms, counts, position_pool, kinds, *entries, n, names)
        return Microcanonical._trusted(held, start, disjoint="dyads")
