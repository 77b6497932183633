"""Constraints and conditions as the arrays of the kernel in `csrc/conditioned/`.

Its headers define the terms: roles, fixed and free stubs, tallies, visits and excursions.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.conditioned import RECEIVES, SENDS, Walker
from subconf._core.runtime import require_memory
from subconf._core.sorting import sorting
from subconf.ensembles.conditioned.conditions import Conditions
from subconf.ensembles.conditioned.space import spatial_order
from subconf.ensembles.constraints.arrays import FIXED, Constraints
from subconf.ensembles.constraints.overlaps import Disjoint
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import OutOfMemory, SubconfError
from subconf.structure.arrays import MAX_VERTICES, encode, starts
from subconf.structure.atom import Atom
from subconf.structure.configuration import Configuration
from subconf.structure.pairs import pack_pair, unpack_pair
from subconf.structure.slices import by_slices, slices

Stubs: TypeAlias = NDArray[np.int32]  # A graph: a row for each stub, with these three columns.
VERTEX, MATE, ROLE = range(3)
_POOL, _OPPOSITE, _CHANNEL, _COLOUR, _ARCS, _KIND, _ROAMS = range(7)  # The columns of the roles.
_MOST_COLOURS = 64
_BYTES_PER_STUB = 100
# How long an excursion may be. A defect lasts until the sweep comes round to it. Many ranges of
# length take longer to be right at once, while an excursion of triangles that long is mostly stuck.
_EXCURSION_SWEEPS, _EXCURSION_SWEEPS_WITH_LENGTHS, _LEAST_EXCURSION_STEPS = 2, 8, 1 << 12
ANYWHERE = (0, 0)  # The cursor of a sweep that starts at random.
_UNLIMITED = 2**62


class Walked(NamedTuple):
    """What one run did. `steps_off` has the steps that each tally was too high, and too low."""

    steps: int
    visits: int
    steps_off: NDArray[np.int64]
    cursor: tuple[int, int]  # The place and the direction of the sweep.


class Chain:
    """The chain that starts at a configuration of atoms on two vertices, and keeps its pools."""

    def __init__(self, held: Constraints, start: Configuration, conditions: Conditions) -> None:
        self.n_stubs, self.n_vertices = len(start.slots), held.n_vertices
        if self.n_stubs > MAX_VERTICES:
            raise SubconfError("a conditioned model is limited to 2^30 edges")
        require_memory(_BYTES_PER_STUB * self.n_stubs, f"a chain on {self.n_stubs:,} stubs")
        self.conditions, self.slot_start = conditions, start._slot_start
        self._held, self.observed = held, start
        self.directed = held.atoms.directed
        self._member_start, members = _members(held, conditions.free)
        free = held.pool_kind != FIXED
        free = free if conditions.free is None else free | conditions.free
        self._roles = _roles(held, conditions, free)
        # The kernel numbers the vertices in their order in space, so that near ones are near in the
        # sweep and in memory. `_vertices` has the model's number of each; `_numbers` undoes that.
        self._vertices = self._numbers = None
        if conditions.positions is not None:
            self._vertices = spatial_order(conditions.positions)
            self._numbers = sorting(self._vertices).astype(np.int32)
        self._members = self._in_kernel(members)
        self.start, n_fixed = self._as_stubs(start, free)
        pool = by_slices(self._roles[:, _POOL].take, self.start[:, ROLE])
        self.length_costs: NDArray[np.float64] | None = None  # As `sc_walk` has them.
        self._first = _starts32(self.start[:n_fixed, VERTEX], self.n_vertices)
        self._pool_start = _starts32(pool, held.n_pools)
        self._order = sorting(pool).astype(np.int32)
        sweeps = _EXCURSION_SWEEPS_WITH_LENGTHS if conditions.n_ranges else _EXCURSION_SWEEPS
        self.longest_excursion = max(sweeps * self.n_stubs, _LEAST_EXCURSION_STEPS)

    @cached_property
    def _walker(self) -> Walker:
        wanted = self.conditions
        pools = self._order, self._pool_start, self._member_start, self._members
        walker = Walker(self._roles, self._first, *pools, self.directed, wanted.loops)
        if wanted.connected:
            walker.limit_components(self.start.copy(), wanted.equal_components)
        if wanted.forbidden is not None:
            tails, heads = unpack_pair(np.sort(pack_pair(*self._in_kernel(wanted.forbidden).T)))
            first = starts(np.bincount(tails, minlength=self.n_vertices))
            walker.forbid(first, heads.astype(np.int32))
        if wanted.positions is not None and wanted.cuts is not None:
            positions = wanted.positions[self._vertices]
            walker.keep_lengths(positions, np.append(0, wanted.cuts**2), wanted.n_ranges > 0)
        if wanted.triangles and self.n_stubs:
            walker.keep_triangles(_triangle_classes(self._roles))
        return walker

    @property
    def n_tallies(self) -> int:
        return self._walker.n_tallies

    @property
    def n_components(self) -> int:
        """The components at the start, if they are limited."""
        return self._walker.most_components

    @property
    def least_components(self) -> int:
        """A lower bound on the components of any graph that has these stubs."""
        all_fixed = self._first[-1] == self.n_stubs
        isolated = int(np.sum(np.diff(self._first) == 0)) if all_fixed else 0
        return max(isolated + 1, self.n_vertices - self.n_stubs // 2)

    def run(
        self,
        stubs: Stubs,
        seed: int,
        penalties: NDArray[np.float64],
        visits: int = _UNLIMITED,
        most_steps: int = _UNLIMITED,
        flags: NDArray[np.uint8] | None = None,
        cursor: tuple[int, int] = ANYWHERE,
    ) -> Walked:
        """Advance `stubs` in place, from one valid graph to another."""
        limits = min(visits, _UNLIMITED), self.longest_excursion, most_steps
        ran = self._walker.run(stubs, seed, *limits, penalties, flags, cursor, self.length_costs)
        return Walked(*ran)

    def kept_in(self, stubs: Stubs) -> NDArray[np.bool_]:
        """For each stub of the start, whether this graph has its edge too."""
        return self._walker.kept(self.start, stubs)

    def slots(self, stubs: Stubs) -> NDArray[np.int32]:
        return self.in_model(self._walker.copies(stubs, self.slot_start))

    def total_lengths(self, stubs: Stubs) -> NDArray[np.float64]:
        """For each kind of edge and range, the sums of the lengths to the powers 0, 1 and 2."""
        return self._walker.total_lengths(stubs, self._roles[:, _KIND].max() + 1)

    def in_model(self, vertices: Any) -> Any:
        """The model's numbers of vertices that are numbered as in the stubs."""
        return vertices if self._vertices is None else self._vertices.take(vertices)

    def _in_kernel(self, vertices: NDArray[np.int32]) -> NDArray[np.int32]:
        return vertices if self._numbers is None else self._numbers.take(vertices)

    def _as_stubs(self, config: Configuration, free: NDArray[np.bool_]) -> tuple[Stubs, int]:
        """The stubs of a configuration, and how many of them are fixed.

        A vertex's stubs are put in random order, so that the order of the edges has no effect.
        """
        first_roles = 2 * np.arange(len(config.counts), dtype=np.int32)
        role = np.column_stack([first_roles, self._roles[::2, _OPPOSITE]])
        role, vertex = role.repeat(config.counts, axis=0).ravel(), self._in_kernel(config.slots)
        is_free = by_slices(free[self._roles[:, _POOL]].take, role)
        keys = np.where(is_free, np.int64(self.n_vertices), vertex)
        keys <<= 16
        keys |= np.random.default_rng(0).integers(1 << 16, size=len(keys), dtype="u2")
        slot = sorting(keys)
        stub, stubs = np.empty(len(slot), np.int32), np.empty((len(slot), 3), np.int32)
        for part in slices(len(slot)):
            stub[slot[part]] = np.arange(part.start, part.stop, dtype=np.int32)
        for part in slices(len(slot)):
            stubs[part, VERTEX] = vertex.take(slot[part])
            stubs[part, MATE] = stub.take(slot[part] ^ 1)
            stubs[part, ROLE] = role.take(slot[part])
        return stubs, len(role) - int(np.count_nonzero(is_free))

    @cached_property
    def unconditioned(self) -> Stubs | None:
        """A sample of the constraints alone, which shows edges that the degrees do not force.

        It is None if `Microcanonical` cannot draw one.
        """
        if self.conditions.loops:
            return None
        disjoint: Disjoint = "dyads" if self.conditions.distinct == "pairs" else False
        model = Microcanonical._trusted(self._held, self.observed, disjoint=disjoint)
        try:
            return self._as_stubs(model.sample(0, 1), self._held.pool_kind != FIXED)[0]
        except OutOfMemory:
            raise
        except SubconfError:
            return None

    def __getstate__(self) -> dict[str, Any]:
        return {
            key: value
            for key, value in vars(self).items()
            if key not in ("_walker", "unconditioned")
        }


def _starts32(values: NDArray[np.int32], n_values: int) -> NDArray[np.int32]:
    return starts(np.bincount(values, minlength=n_values)).astype(np.int32)


def _seen_from(shape: Atom, end: int, layers: bool) -> frozenset[tuple[Any, ...]]:
    """The edges of an atom on two positions, each as its direction from one end and its layer."""
    return frozenset(
        (SENDS if tail == end or not shape.directed else RECEIVES, *(layer if layers else ()))
        for tail, _, *layer in shape.edges
    )


def _roles(held: Constraints, conditions: Conditions, free: NDArray[np.bool_]) -> NDArray[np.int32]:
    """The table of `sc_role`, with a row for each end of each atom."""
    roles = np.empty((len(held.atoms), 2, 7), np.int32)
    roles[..., _POOL] = held.position_pool.reshape(-1, 2)
    channels: dict[Hashable, int] = {}
    colours: dict[Hashable, int] = {}
    for shape, atoms in held.atoms.spans():
        first_role = 2 * np.arange(atoms.start, atoms.stop)
        for end in (0, 1):
            own = roles[atoms, end]
            own[:, _OPPOSITE] = first_role + (end == 0 and len(shape.orbits) == 2)
            channel = _seen_from(shape, end, conditions.distinct == "edges")
            shared = conditions.distinct == "pairs"
            own[:, _CHANNEL] = 0 if shared else channels.setdefault(channel, len(channels))
            colour = _seen_from(shape, end, conditions.triangles == "layered")
            own[:, _COLOUR] = colours.setdefault(colour, len(colours))
            own[:, _ARCS] = sum(direction for (direction,) in _seen_from(shape, end, False))
    if conditions.triangles and len(colours) > _MOST_COLOURS:
        raise SubconfError(
            f"the census of triads can tell {_MOST_COLOURS} patterns of layers and directions "
            f"apart, and the network has {len(colours):,}; merge its layers"
        )
    roles[..., _KIND] = 0 if conditions.positions is None else _kinds(roles[..., _POOL])[:, None]
    roles[..., _ROAMS] = np.isin(roles[..., _CHANNEL], roles[free[roles[..., _POOL]], _CHANNEL])
    return roles.reshape(-1, 7)


def _kinds(pools: NDArray[np.int32]) -> NDArray[np.int32]:
    """Each atom's kind, from its two pools. Atoms that share a pool are of one kind."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    shared = coo_array((np.ones(len(pools)), pools.T), (pools.max(initial=0) + 1,) * 2)
    return encode(connected_components(shared, directed=False)[1][pools[:, 0]])[1]


def _members(
    held: Constraints, freed: NDArray[np.bool_] | None
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The vertices that each free pool lists. A freed pool gets the block of its own vertices."""
    if freed is None:
        return held.pool_start, held.vertices
    lists = [held.vertices[:0]] * held.n_pools
    if held.blocks is not None:
        block = encode(held.blocks)[1]
        of_block = np.split(np.argsort(block, kind="stable"), np.cumsum(np.bincount(block))[:-1])
        for pool in np.flatnonzero(freed).tolist():
            lists[pool] = of_block[block[held.vertices[held.pool_start[pool]]]].astype(np.int32)
    return starts(np.array(list(map(len, lists)), int)), np.concatenate([held.vertices[:0], *lists])


def _triangle_classes(roles: NDArray[np.int32]) -> NDArray[np.int32]:
    """The class of the triangle u, v, w, for each triple of the colours of u-v, u-w and v-w."""
    n = int(roles[:, _COLOUR].max()) + 1
    back = np.empty(n, np.intp)  # The colour of an edge from its other end.
    back[roles[:, _COLOUR]] = roles[roles[:, _OPPOSITE], _COLOUR]
    uv, uw, vw = np.indices((n, n, n))
    vu, wu, wv = back[uv], back[uw], back[vw]
    orders = (uv, uw, vw), (uw, uv, wv), (vu, vw, uw), (vw, vu, wu), (wu, wv, uv), (wv, wu, vu)
    least = np.minimum.reduce([(a * n + b) * n + c for a, b, c in orders])
    return encode(least.ravel())[1].reshape(n, n, n)
