"""Atoms, counts and pools in flat arrays: the one description that every model translates into.

A *position* is a vertex of an atom, and each position belongs to one pool. An *entry* is one vertex
in the list of one pool, together with its degree there. Constraints are *whole* if their counts and
degrees are integers that every sample must meet exactly.

The functions that follow `Constraints` check constraints and answer questions about them.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subconf._core.arrays import first_invalid, freeze, run_sums
from subconf._core.caching import cached_property
from subconf._core.pools import count_by_pool, gather
from subconf._core.runtime import require_memory
from subconf.errors import SubconfError
from subconf.structure.arrays import (
    MAX_VERTICES,
    check_amounts,
    encode,
    numbers,
    run_numbers,
    vertex_count,
)
from subconf.structure.atom_table import AtomFamily, AtomTable
from subconf.structure.catalogue import AtomLike
from subconf.structure.grouping import sorting
from subconf.structure.names import describe_vertex, vertex_names
from subconf.structure.pairs import pack_pair

__all__ = ["EVERYONE", "FIXED", "FREE", "Constraints"]

# The kinds of pool. A FIXED pool gives a degree for each of its vertices. A FREE pool only lists
# the vertices that may take its positions. An EVERYONE pool is a free pool that is open to all
# vertices, and therefore lists none.
FIXED, FREE, EVERYONE = range(3)
MAX_DEGREE = 2**31 - 1
MAX_COUNT = 2**44

# Some entries, as (first, pool, vertex, degree): item i says that vertex[i] has degree[i] in the
# pool first + pool[i]. An array may be None. The pool is then `first`, the vertex is i, and the
# degree is 1. If both the vertices and the degrees are None, there are no entries.
Members: TypeAlias = tuple[int, NDArray[Any] | None, NDArray[Any] | None, NDArray[Any] | None]


@dataclass(frozen=True, eq=False, repr=False)
class Constraints:
    """What an ensemble holds fixed, as read-only arrays.

    Every ensemble has these as its ``constraints``. To build your own, use `from_arrays`, which
    checks its input. The constructor does not, and its parameters are the attributes of the result.

    Parameters
    ----------
    atoms : sequence of Atom
        The model's atoms, as in ``model.atoms``.
    counts : ndarray, shape (n_atoms,)
        The number of copies of each atom: int64 if it holds exactly, and float64 if on average.
    position_pool : ndarray of int32
        The pool of each position of the first atom, then of the second atom, and so on.
    pool_kind : ndarray of int8, shape (n_pools,)
        0 for a pool with degrees, 1 for a free pool of chosen vertices, and 2 for a free pool that
        is open to all vertices.
    pool_start : ndarray of int64, shape (n_pools + 1,)
        Pool ``p`` has the entries ``pool_start[p]:pool_start[p + 1]`` of `vertices` and `degrees`.
    vertices : ndarray of int32
        The vertices of each pool, in ascending order. A pool with degrees leaves out those of
        degree 0, and a pool that is open to all lists none.
    degrees : ndarray
        The degree of each of those vertices in its pool, which is 1 in a free pool. The type is
        int32 if the constraints hold exactly, and otherwise float64.
    n_vertices : int
        The number of vertices.
    names : ndarray, optional
        The name of each vertex.
    blocks : ndarray, optional
        The block of each vertex, if the atoms' labels are the blocks of their vertices.
    local_pools : ndarray of bool, optional
        Whether each pool is local. Scaling a model by k makes k separate repeats of a local pool,
        one for each replica of the vertex set, while any other pool grows to hold all replicas. The
        pools of one atom must be all local or all not, and every atom needs integer labels.

    Examples
    --------
    >>> import subconf as sc
    >>> constraints = sc.models.configuration([2, 0, 1, 1]).constraints
    >>> constraints.counts.tolist(), constraints.vertices.tolist(), constraints.degrees.tolist()
    ([2], [0, 2, 3], [2, 1, 1])
    """

    atoms: AtomTable
    counts: NDArray[Any]
    position_pool: NDArray[np.int32]
    pool_kind: NDArray[np.int8]
    pool_start: NDArray[np.int64]
    vertices: NDArray[np.int32]
    degrees: NDArray[Any]
    n_vertices: int
    names: NDArray[Any] | None = None
    blocks: NDArray[Any] | None = None
    local_pools: NDArray[np.bool_] | None = None

    def __post_init__(self) -> None:
        freeze(vars(self).values())

    @classmethod
    def from_arrays(
        cls,
        atoms: Iterable[AtomLike | AtomFamily],
        counts: Sequence[ArrayLike],
        pools: Sequence[ArrayLike],
        members: tuple[ArrayLike, ArrayLike],
        degrees: ArrayLike | None,
        n_vertices: int,
        *,
        whole: bool = True,
        names: Iterable[Any] | None = None,
        describe_pool: Callable[[int], str] | None = None,
    ) -> Constraints:
        """Build checked constraints from arrays, for models with very many labelled atoms.

        Parameters
        ----------
        atoms : sequence of AtomFamily or Atom
            The atoms. A single atom counts as a family of one.
        counts : sequence of array_like
            For each family, the number of copies of each of its atoms.
        pools : sequence of array_like
            For each family, an array of shape (atoms, order) with the number of each position's
            pool.
        members : (array_like, array_like)
            Two arrays of equal length, which say that the pool ``members[0][i]`` holds the vertex
            ``members[1][i]``.
        degrees : array_like or None
            The degree of each of those members in its pool. None makes every pool free.
        n_vertices : int
            The number of vertices.
        whole : bool, default True
            Whether counts and degrees are integers, as `Microcanonical` needs.
        names : sequence, optional
            The name of each vertex.
        describe_pool : callable, optional
            A function from a pool's number to the words that error messages use for that pool.

        Returns
        -------
        Constraints
            Pass them to `Microcanonical` or `Canonical` as ``constraints=``.

        Examples
        --------
        Two edges join the vertices 0 and 1, in pool 0, to the vertex 2, in pool 1.

        >>> import subconf as sc
        >>> link = sc.Atom([(0, 1)], vertex_labels=["top", "bottom"])
        >>> members = [0, 0, 1], [0, 1, 2]
        >>> held = sc.Constraints.from_arrays([link], [[2]], [[[0, 1]]], members, [1, 1, 2], 3)
        >>> sc.Microcanonical(constraints=held).sample(rng=0).project().degrees().tolist()
        [1, 1, 2]
        """
        table, n_vertices = AtomTable(atoms), vertex_count(n_vertices)
        names = vertex_names(names, n_vertices)
        for family in table.families:
            family._check()
        amounts = _by_family(counts, [(len(f),) for f in table.families], "counts")
        position_pool = _by_family(
            pools, [(len(f), f.shape.order) for f in table.families], "pools"
        )
        pool, vertex = (numbers(column, "the pools' members") for column in members)
        degree = np.ones(pool.shape, np.int32) if degrees is None else numbers(degrees, "degrees")
        if pool.ndim != 1 or not pool.shape == vertex.shape == degree.shape:
            raise SubconfError("the members' pools, vertices and degrees differ in length")
        for column in (position_pool, pool):
            check_amounts(column, lambda _: "a pool's number", whole=True, limit=MAX_VERTICES - 1)
        check_amounts(vertex, lambda _: "a pool's vertex", whole=True, limit=n_vertices - 1)
        n_pools = int(max(position_pool.max(initial=-1), pool.max(initial=-1))) + 1
        require_memory(40 * n_pools, f"{n_pools:,} pools")
        pool_start, vertices, degree = pool_entries(pool, vertex, degree, n_pools, whole, names)
        stated = cls(
            table,
            checked_counts(table, amounts, whole),
            position_pool.astype(np.int32, copy=False),
            np.full(n_pools, FREE if degrees is None else FIXED, np.int8),
            pool_start,
            vertices,
            degree,
            n_vertices,
            names,
        )
        return checked_pools(stated, describe_pool)

    @property
    def whole(self) -> bool:
        """Whether the counts and degrees are held as integers."""
        return self.counts.dtype.kind == "i"

    @property
    def n_pools(self) -> int:
        """The number of pools."""
        return len(self.pool_kind)

    @cached_property
    def free_atoms(self) -> NDArray[np.bool_]:
        """For each atom, whether its pools are free, so that only its count is fixed."""
        return self.pool_kind[self.position_pool[self.atoms.position_start[:-1]]] != FIXED

    @cached_property
    def _local_atoms(self) -> NDArray[np.bool_]:
        """For each atom, whether its pools are local."""
        if self.local_pools is None:
            return np.zeros(len(self.atoms), bool)
        return self.local_pools[self.position_pool[self.atoms.position_start[:-1]]]

    @cached_property
    def pool_stubs(self) -> NDArray[Any]:
        """For each pool, its number of stubs: the positions that all copies have in it."""
        return count_by_pool(self.counts, self.atoms.orders, self.position_pool, self.n_pools)

    @cached_property
    def _copies_are_edges(self) -> bool:
        """Whether two different copies can never hold the same edge.

        That is so for a model of one atom on two vertices that has one way to lie on an edge, and
        for a model of single edges that are labelled by the blocks of their ends.
        """
        if self.atoms.has_loops:
            return False
        if self.blocks is not None and all(
            shape.order == 2 and len(shape.edges) == 1 for shape in self.atoms.shapes
        ):
            return True
        if (atom := only_atom(self)) is None:
            return False
        shape = self.atoms.shapes[self.atoms.family_of.item(atom)]
        single_arc = shape.directed and len(shape.edges) == 1
        return shape.order == 2 and (single_arc or len(shape.orbits) == 1)

    def entries(self, pool: int) -> slice:
        """Find where a pool lies in `vertices` and `degrees`.

        Parameters
        ----------
        pool : int
            The pool's number.

        Returns
        -------
        slice
            The pool's part of both arrays.

        Examples
        --------
        >>> import subconf as sc
        >>> constraints = sc.models.clustered([1, 1, 0, 0], [0, 1, 1, 1]).constraints
        >>> constraints.vertices[constraints.entries(1)].tolist()
        [1, 2, 3]
        """
        return slice(int(self.pool_start[pool]), int(self.pool_start[pool + 1]))

    def pools_of(self, atom: int) -> NDArray[np.int32]:
        """Find the pool of each position of one atom.

        Parameters
        ----------
        atom : int
            The atom's index in `atoms`.

        Returns
        -------
        ndarray of int32, shape (order,)
            The number of each position's pool.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.models.clustered([1, 1, 0, 0], [0, 1, 1, 1]).constraints.pools_of(1).tolist()
        [1, 1, 1]
        """
        return self.position_pool[slice(*self.atoms.position_start[atom : atom + 2])]


def only_atom(c: Constraints) -> int | None:
    """The index of the atom that has copies, if there is exactly one."""
    (used,) = c.counts.nonzero()
    return used.item() if len(used) == 1 else None


def one_copy_to_a_pair(c: Constraints) -> bool:
    """Whether different copies always lie on different pairs, so that `disjoint` adds no rule.

    That holds for a single atom on two vertices, if its two ends are in one orbit, or if their
    pools have no vertex in common.
    """
    if (atom := only_atom(c)) is None:
        return False
    shape = c.atoms.shapes[c.atoms.family_of[atom]]
    if shape.order != 2 or shape.loops:
        return False
    if len(shape.orbits) == 1:
        return True
    pools = c.pools_of(atom)
    first, second = (c.vertices[c.entries(pool)] for pool in pools)
    return EVERYONE not in c.pool_kind[pools] and not np.isin(first, second).any()


def hyperedge_labels(c: Constraints) -> NDArray[np.int64] | None:
    """Each atom's label if the atoms are distinguishable hyperedges, and otherwise None.

    Distinguishable hyperedges all draw on one pool. Each has exactly one copy, and its only label
    is an integer that no other has. A model of one single edge does not count, because a block
    model can have the same constraints.
    """
    if c.n_pools != 1 or c.blocks is not None or c.local_pools is not None:
        return None
    if (c.counts != 1).any() or c.atoms.orders[:2].tolist() in ([], [2]):
        return None
    columns = []
    for family in c.atoms.families:
        rows = family.labels
        if rows is None or rows.dtype.kind != "i" or rows.shape[1] != 1:
            return None
        columns.append(rows[:, 0])
    labels = np.concatenate(columns, dtype=np.int64)
    numbered = first_invalid(labels, True, MAX_VERTICES - 1) < 0
    return labels if numbered and len(encode(labels)[0]) == len(labels) else None


def pool_sums(c: Constraints, values: NDArray[Any]) -> NDArray[Any]:
    """Sum `values`, which has one number for each entry, over each pool."""
    return run_sums(values, c.pool_start)


def pool_description(c: Constraints, pool: int) -> str:
    """The words by which an error message refers to a pool."""
    positions = np.flatnonzero(c.position_pool == pool)
    holders = c.atoms.atom_at(positions)
    if not len(holders):
        return f"pool {pool}"
    atoms = list(dict.fromkeys(holders.tolist()))
    if len(atoms) == 1 and len(positions) < c.atoms.orders[atoms[0]]:
        position = positions[0] - c.atoms.position_start[atoms[0]]
        return f"position {position} of {c.atoms[atoms[0]].name!r}"
    more = f" and {len(atoms) - 3:,} more atoms" if len(atoms) > 3 else ""
    return ", ".join(repr(c.atoms[atom].name) for atom in atoms[:3]) + more


def checked_pools(c: Constraints, describe_pool: Callable[[int], str] | None = None) -> Constraints:
    """Return the constraints, after checking that their pools fit their atoms and counts.

    Each orbit must lie in one pool, no atom may mix free pools with others, and the degrees in each
    pool must add up to its number of stubs.
    """
    n_free = np.count_nonzero(c.pool_kind)
    for shape, atoms in c.atoms.spans() if c.n_pools > 1 else ():
        pools = c.atoms.by_position(c.position_pool, atoms)
        if len(pools) and len(shape.orbits) < shape.order:
            split = pools != pools[:, [shape.orbits[orbit][0] for orbit in shape.orbit_of]]
            _refuse_rows(c, split, atoms, "has an orbit that is split between pools")
        if len(pools) and 0 < n_free < c.n_pools:
            fixed = c.pool_kind[pools] == FIXED
            _refuse_rows(c, fixed != fixed[:, :1], atoms, "has pools with degrees and free pools")
    return checked_sums(c, describe_pool)


def checked_sums(c: Constraints, describe_pool: Callable[[int], str] | None = None) -> Constraints:
    """The last of the checks of `checked_pools`, which is all that the named models need."""
    sums, stubs = pool_sums(c, c.degrees), c.pool_stubs
    differ = sums != stubs if c.whole else np.abs(sums - stubs) > 1e-9 * (sums + stubs)
    if np.count_nonzero(differ) and np.count_nonzero(wrong := differ & (c.pool_kind == FIXED)):
        pool = int(wrong.argmax())
        raise SubconfError(
            f"the degrees of {(describe_pool or partial(pool_description, c))(pool)} sum to "
            f"{sums[pool]}, but the counts need {stubs[pool]}"
        )
    return c


def _refuse_rows(c: Constraints, bad: NDArray[np.bool_], atoms: slice, fault: str) -> None:
    if bad.any():
        atom = c.atoms[atoms.start + int(bad.any(axis=1).argmax())]
        raise SubconfError(f"the atom {atom.name!r} {fault}")


def on_average(c: Constraints) -> Constraints:
    """The same constraints with real counts and degrees."""
    if not c.whole:
        return c
    return replace(c, counts=c.counts.astype(float), degrees=c.degrees.astype(float))


def fits_local_pools(c: Constraints) -> bool:
    """Whether there are local pools, and they meet the conditions that `Constraints` states."""
    local = c.local_pools
    if local is None or len(local) != c.n_pools or c.blocks is not None:
        return False
    labels = [family.labels for family in c.atoms.families]
    numbered = all(rows is not None and rows.dtype.kind == "i" for rows in labels)
    by_atom = np.repeat(c._local_atoms, c.atoms.orders)
    return numbered and np.array_equal(local[c.position_pool], by_atom)


def checked_counts(atoms: AtomTable, counts: NDArray[Any], whole: bool) -> NDArray[Any]:
    """Check the counts, and return them in a new array: of integers if `whole`, else of floats."""
    check_amounts(counts, lambda i: f"the count of {atoms[i].name!r}", whole=whole, limit=MAX_COUNT)
    return counts.astype(np.int64 if whole else np.float64)


def pool_entries(
    pool: NDArray[Any],
    vertex: NDArray[Any],
    degree: NDArray[Any],
    n_pools: int,
    whole: bool,
    names: NDArray[Any] | None,
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[Any]]:
    """Build `pool_start`, `vertices` and `degrees` from entries that come in any order.

    The pools and vertices must be valid already. The degrees are checked, and zeros are left out.
    """

    def describe(i: int) -> str:
        return describe_vertex(int(vertex[i]), names)

    check_amounts(degree, lambda i: f"the degree of {describe(i)}", whole=whole, limit=MAX_DEGREE)
    start, vertices, degrees, ascending = gather([(0, pool, vertex, degree)], n_pools, whole)
    if not ascending or len(vertices) < len(vertex):  # A repeat may also have the degree 0.
        keys = pack_pair(pool.astype(np.int32), vertex.astype(np.int32))
        order = sorting(keys)
        if len(repeated := np.flatnonzero(np.diff(keys[order]) == 0)):
            raise SubconfError(f"a pool lists {describe(order[repeated[0]])} twice")
        ordered = 0, pool[order], vertex[order], degree[order]
        start, vertices, degrees, _ = gather([ordered], n_pools, whole)
    return start, vertices, degrees


def find_entries(
    pool_start: NDArray[np.int64],
    vertices: NDArray[np.int32],
    pools: NDArray[np.integer],
    wanted: NDArray[np.int32],
) -> NDArray[np.intp]:
    """The entry of each wanted vertex in its pool, or -1 if the pool lacks it."""
    keys = np.append(pack_pair(run_numbers(pool_start), vertices), 2**62)
    at = keys.searchsorted(sought := pack_pair(pools, wanted))
    return np.where(keys[at] == sought, at, -1)


def _by_family(
    arrays: Sequence[ArrayLike], shapes: list[tuple[int, ...]], what: str
) -> NDArray[Any]:
    if len(arrays) != len(shapes):
        raise SubconfError(f"{len(shapes)} families of atoms have {len(arrays)} arrays of {what}")
    flat = [numbers(array, what).ravel() for array in arrays]
    for i, (array, shape) in enumerate(zip(flat, shapes, strict=True)):
        if array.size != math.prod(shape):
            raise SubconfError(f"the {what} of family {i} must have the shape {shape}")
    return np.concatenate([np.empty(0, np.int32), *flat])
