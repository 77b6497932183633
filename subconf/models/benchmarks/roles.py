"""Divide each vertex's degree among four kinds of edge, so that the mixing is the one asked for.

- *Outside* edges join two communities (see `groups`).
- *Cells* make the triangles. A cell is a clique of *members* together with some *anchors*, each of
  which is joined to all the members. A member has no other edge in its community, while an anchor
  may serve many cells, and so ties them together.
- *Plain* edges join two vertices of one community that are not members.
- A guest's edges go to *hosts*, which belong to one community only (see `guests`).

No pair of vertices could be joined by two kinds of edge, or by two cells. So the projection has the
exact degrees, although the kinds and the communities are all drawn independently.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.benchmark import assign_roles
from subconf.models.benchmarks.groups import GROUPS, group_sums, groups_of
from subconf.models.benchmarks.guests import Guests
from subconf.models.benchmarks.population import Population
from subconf.structure.arrays import apportioned

MOST_LEVEL = 2.0
_LEAST_MEMBER_MIXING = 0.25  # At the highest level, a member's mixing over that of other vertices.
_AIMED, _ACCEPTED = 0.0005, 0.005  # Errors of the mixing.
_MOST_DROPPED = 0.01  # The share of the stubs that may find no place, and are then left out.
_FEW_EDGES = 2  # In a very small model, the mixing may be off by so many edges.
_MOST_PASSES = 12
_LEAST_SLOPE = 0.1  # The mixing is taken to follow the aim at this rate at least.


class Roles(NamedTuple):
    """The first five arrays have a value for each vertex, as csrc/benchmark/roles.h describes."""

    plain: NDArray[np.int32]
    hosted: NDArray[np.int32]
    cell_degree: NDArray[np.int32]
    anchor: NDArray[np.int32]
    outside: NDArray[np.int32]
    guests: Guests
    mixing: float  # The share of the edges whose ends have no community in common.
    dropped: float  # The share of the stubs that found no place.
    aim: float  # The mixing that ordinary vertices were given, to make up for all the others.
    n_stubs: int

    def meet(self, mixing: float) -> bool:
        """Whether they have this mixing, and nearly all of the degrees."""
        accepted = max(_ACCEPTED, (2 * _FEW_EDGES + 0.5) / self.n_stubs)
        return abs(self.mixing - mixing) <= accepted and self.dropped <= _MOST_DROPPED


class RoleSearch:
    """Finds the roles of one population, for any level of clustering.

    The *level* runs from 0 to 2. Up to 1, it is the share of the possible cells that are made.
    Beyond that, the members also hand a growing part of their outside edges to the other vertices.
    """

    def __init__(self, people: Population, guests: Guests, seed: int, threads: int) -> None:
        self.people, self._guests, self._seed, self._threads = people, guests, seed, threads
        self._n_stubs = int(people.degrees.sum(dtype=np.int64))
        self._overlapping, self._degrees = np.zeros(len(people.degrees), np.uint8), people.degrees
        if len(guests.overlapping):
            self._overlapping[guests.overlapping] = 1
            away = np.bincount(guests.vertices, guests.degrees, len(people.degrees))
            self._degrees = people.degrees - away.astype(np.int32)

    def closest(self, mixing: float, level: float, aim: float | None = None) -> Roles:
        """Return the roles whose mixing is closest to this one. `aim` is a first guess at theirs.

        Hubs in small communities have more outside edges than they aim at, and members have fewer,
        so the aim is corrected until the total is right.
        """
        aim = mixing if aim is None else aim
        factors = np.ones(min(len(self.people.sizes), GROUPS))
        best, previous = None, None
        low, high = -math.inf, math.inf  # The nearest aims that gave too little and too much.
        for _ in range(_MOST_PASSES):
            roles, balance = self._assign(mixing, level, aim, factors)
            if best is None or _error(roles, mixing) < _error(best, mixing):
                best = roles
            if _error(roles, mixing) <= max(_AIMED, 1 / self._n_stubs):  # That is half an edge.
                break
            slope = 1.0
            if balance.min() < 1:  # One group has more outside edges than the rest can take.
                factors, previous = factors * balance, None
                low, high = -math.inf, math.inf
            else:
                if previous is not None:
                    slope = (roles.mixing - previous[1]) / (aim - previous[0])
                previous = aim, roles.mixing
                low, high = (aim, high) if roles.mixing < mixing else (low, aim)
            aim = min(max(aim + (mixing - roles.mixing) / min(max(slope, _LEAST_SLOPE), 1), 0), 1)
            if math.isfinite(high - low) and not abs(2 * aim - low - high) < (high - low) / 2:
                aim = (low + high) / 2  # In a small model the mixing rises in steep steps.
            if previous is not None and aim == previous[0]:
                break
        assert best is not None
        return best

    def _assign(
        self, mixing: float, level: float, aim: float, factors: NDArray[np.float64]
    ) -> tuple[Roles, NDArray[np.float64]]:
        """The roles for one aim, and the share of each group's outside stubs that found a place."""
        people, guests = self.people, self._guests._replace(degrees=self._guests.degrees.copy())
        rows = np.empty((5, len(people.degrees)), np.int32)
        assign_roles(
            people.start,
            self._degrees,
            self._overlapping,
            aim * factors[groups_of(len(people.sizes))],
            guests.start,
            guests.degrees,
            min(level, 1),
            1 - (1 - _LEAST_MEMBER_MIXING) * max(level - 1, 0),
            min(2 * mixing, (1 + mixing) / 2),
            self._seed,
            rows,
            self._threads,
        )
        plain, hosted, cell_degree, anchor, outside = rows
        dropped = int(self._guests.degrees.sum() - guests.degrees.sum())
        unwanted = guests.overlapping if mixing else slice(None)
        dropped += int(outside[unwanted].sum())
        outside[unwanted] = 0
        sums = group_sums(people, outside)
        top, total, balance = int(sums.argmax()), int(sums.sum()), np.ones(len(sums))
        if excess := max(2 * int(sums[top]) - total, total % 2):
            owners = np.flatnonzero(groups_of(len(people.sizes)) == top)
            own = np.concatenate([np.arange(*people.start[c : c + 2]) for c in owners])
            outside[own] -= apportioned(excess, outside[own]).astype(np.int32)
            balance[top] -= (excess > 1) * excess / sums[top]
        leaving = total - excess + 2 * int(guests.degrees[guests.foreign].sum())
        dropped += excess
        reached, share = leaving / max(self._n_stubs - dropped, 1), dropped / self._n_stubs
        roles = Roles(
            plain, hosted, cell_degree, anchor, outside, guests, reached, share, aim, self._n_stubs
        )
        return roles, balance


def _error(roles: Roles, mixing: float) -> float:
    return abs(roles.mixing - mixing) + roles.dropped / 2
