"""What the look-alike of a hypergraph is made from, at any size.

The real hyperedges are cut into patches, rewired and renamed once. All samples start from that
fitted hypergraph, so a saved model needs no real hyperedges.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.progress import shows_progress
from subconf.errors import SubconfError
from subconf.look_alikes.hyperedges import (
    CLUSTERING,
    PAIR_TRIANGLES,
    TRIANGLES,
    Copying,
    HyperedgePatches,
    hyperedge_sizes,
)
from subconf.look_alikes.pairs import renaming
from subconf.measures.hypergraphs import is_hyperedge
from subconf.measures.survey import Survey
from subconf.structure.arrays import encode, run_numbers, starts
from subconf.structure.configuration import Configuration
from subconf.structure.graph import count_per_vertex
from subconf.structure.grouping import row_groups, sorting


@dataclass(frozen=True, eq=False)
class HypergraphSource:
    """The arguments of `look_alike`.

    In a saved model, `config` is the fitted hypergraph, and of the real one there is a `survey`.
    """

    config: Configuration
    blocks: NDArray[Any] | None
    seed: int
    survey: Survey | None = None

    @classmethod
    def of(cls, real: Configuration, blocks: NDArray[Any] | None, seed: int) -> HypergraphSource:
        for atom in real.atoms:
            if not is_hyperedge(atom):
                raise SubconfError(
                    f"the atom {atom.name!r} is no hyperedge; for a network that is made of such "
                    "atoms, take the look-alike of its project()"
                )
        if not len(real.slots):
            raise SubconfError("a hypergraph without hyperedges has no look-alike")
        return cls(real, blocks, seed)

    @property
    def real(self) -> Configuration | Survey:
        """What samples are compared with."""
        return self.config if self.survey is None else self.survey

    @cached_property
    def block(self) -> NDArray[np.int32]:
        """A number for the block of each vertex."""
        none = np.zeros(self.config.n_vertices, np.int32)
        return none if self.blocks is None else encode(self.blocks)[1]

    def random(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, purpose])

    @cached_property
    @shows_progress("Fitting a look-alike")
    def fitted(self) -> tuple[HyperedgePatches, float]:
        """The patches for a lift with many replicas, and the share of hyperedges not rewired."""
        real, rng = self.config, self.random(1)
        patches = HyperedgePatches.of(real, self.block, rng)
        patches.require_sparse()
        member, kept_whole = patches.rewired(math.inf, has_repeats(real), Copying(), rng)
        slots = renaming(patches.equal_degrees(), real.slots, rng)[patches.vertex[member]]
        config = Configuration._trusted(real.atoms, real.counts, slots, real.n_vertices, real.names)
        arrays = patches.hyperedge_patch(), patches.whole, patches.across
        return HyperedgePatches.given(config, self.block, *arrays), kept_whole

    def part(self, n_kept: int) -> tuple[HyperedgePatches, NDArray[np.int64]]:
        """Take so many hyperedges, patch by patch. Return them, and each vertex's original."""
        patches, rng = self.fitted[0], self.random(0)
        config, sizes = patches.config, hyperedge_sizes(patches.config)
        turn = rng.permutation(len(patches.member_start) - 1)[patches.member_patch()]
        last_member = np.maximum.reduceat(patches.member, starts(sizes)[:-1])
        kept = np.zeros(len(sizes), bool)
        kept[sorting(turn[last_member] * len(turn) + last_member)[:n_kept]] = True
        slots = config.slots[kept.repeat(sizes)]
        isolated = np.flatnonzero(count_per_vertex(config.slots, config.n_vertices) == 0)
        origin, numbers = encode(np.append(slots, isolated[: len(isolated) * n_kept // len(sizes)]))
        slots = numbers[: len(slots)]
        counts = np.bincount(run_numbers(starts(config.counts))[kept], None, len(config.counts))
        part = Configuration._trusted(config.atoms, counts, slots, len(origin))
        own = HyperedgePatches.of(part, self.block[origin], rng)
        # The fitted hypergraph has surplus triangles, so the part aims at the real ones per vertex.
        whole, closed = own.whole.copy(), [CLUSTERING, TRIANGLES, PAIR_TRIANGLES]
        whole[closed] = patches.whole[closed] * len(origin) / config.n_vertices
        own = replace(own, whole=whole, across=own.across + whole - own.whole)
        return own, origin.astype(np.int64)


def has_repeats(config: Configuration) -> bool:
    for atom, rows in config.items():
        by_orbit = np.hstack([np.sort(rows[:, list(orbit)]) for orbit in atom.orbits])
        if atom.order > 1 and len(rows) and len(row_groups(by_orbit).first) < len(rows):
            return True
    return False
