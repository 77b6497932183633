"""Build constraints from the degrees, counts and pools that a user states.

All forms of the arguments are first reduced to a table of atoms, a pool for each position, and a
`_Stated` record for each pool. Those are then checked and joined into `Constraints`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subconf._core.arrays import run_sums
from subconf._core.pools import gather
from subconf._core.runtime import whole_number
from subconf.ensembles.constraints.arrays import (
    EVERYONE,
    FIXED,
    FREE,
    MAX_DEGREE,
    Constraints,
    Members,
    checked_counts,
    checked_pools,
    checked_sums,
    pool_entries,
)
from subconf.errors import SubconfError
from subconf.structure.arrays import MAX_VERTICES, check_amounts, numbers, vertex_count
from subconf.structure.atom import Atom
from subconf.structure.atom_table import AtomTable, atom_table
from subconf.structure.catalogue import AtomLike
from subconf.structure.names import describe_vertex
from subconf.structure.vertex_values import has_keys, in_one_order

__all__ = ["Pool", "stated_constraints"]

_MAPPINGS = dict, Mapping  # A dict is recognised much sooner than the abstract class.


@dataclass(frozen=True, eq=False)
class Pool:
    """Positions of atoms that share one degree sequence, or one set of allowed vertices.

    Parameters
    ----------
    positions : sequence of (atom, position)
        The positions in the pool. Each stands for its whole orbit.
    degrees : array_like, mapping or Series, optional
        How many of these positions each vertex takes, in all copies together. The keys of a mapping
        or a Series are matched to the vertices. Without degrees the pool is *free*: a vertex may
        take any number of its positions.
    vertices : array_like, optional
        The only vertices that may take the positions, as numbers or as a boolean array. `degrees`
        then lists the degrees of these vertices alone.

    References
    ----------
    .. [1] A. E. Wegner and S. Olhede, "Atomic subgraphs and the statistical mechanics of networks",
       Phys. Rev. E 103, 042311 (2021), Eq. 25 and 40.

    Examples
    --------
    Each vertex lies on exactly one copy, which may be an edge or a triangle.

    >>> import subconf as sc
    >>> pool = sc.Pool([("edge", 0), ("triangle", 0)], degrees=[1] * 5)
    >>> model = sc.Microcanonical(counts={"edge": 1, "triangle": 1}, pools=[pool])
    >>> sorted(model.sample(rng=0).project().degrees().tolist())
    [1, 1, 2, 2, 2]
    """

    positions: Sequence[tuple[AtomLike, int]]
    degrees: ArrayLike | None = None
    vertices: ArrayLike | None = None


@dataclass(slots=True)
class _Stated:
    """A pool as flat arrays of degrees and vertices, and the words for it in error messages."""

    what: str
    degrees: NDArray[Any] | None
    vertices: NDArray[Any] | None = None


def stated_constraints(
    degrees: Mapping[Any, ArrayLike] | ArrayLike | None,
    counts: Mapping[Any, float] | None,
    pools: Iterable[Pool] | None,
    n_vertices: int | None,
    names: Any,
    whole: bool,
) -> Constraints:
    """Validate the arguments of an ensemble, and put them into arrays."""
    if counts is not None and not isinstance(counts, _MAPPINGS):
        raise SubconfError("counts must be a mapping from atoms to their numbers of copies")
    if degrees is not None and pools is not None:
        raise SubconfError("give degrees or pools, not both: a Pool holds its own degrees")
    by_atom = False
    if degrees is not None and isinstance(degrees, _MAPPINGS):
        by_atom = True
        tables, names = in_one_order(degrees.values(), names)
        atoms, position_pool, stated = _pools_by_atom(atom_table(degrees), tables, counts)
    elif counts is None:
        raise SubconfError(
            "give degrees as a mapping from atoms, such as {'edge': degrees}, or give counts"
        )
    elif pools is not None:
        if not isinstance(pools, Iterable):
            raise SubconfError(f"pools must be a list of Pool objects, not {pools!r}")
        atoms = atom_table(counts)
        listed, names = _in_vertex_order(list(pools), names)
        position_pool, stated = _listed_pools(atoms, listed)
    else:
        atoms = atom_table(counts)
        position_pool = [0] * atoms.position_start.item(-1)
        ordered, names = in_one_order([] if degrees is None else [degrees], names)
        stated = [_Stated("the pool", _flat(ordered[0], "degrees") if ordered else None)]

    n_vertices = _vertex_count(stated, n_vertices, names)
    members, kinds = [], []
    for number, pool in enumerate(stated):
        members.append(_members(number, pool, n_vertices, names, whole))
        free = EVERYONE if pool.vertices is None else FREE
        kinds.append(free if pool.degrees is None else FIXED)
    pool_start, vertices, amounts, _ = gather(members, len(stated), whole)
    if by_atom:
        sums = run_sums(amounts, pool_start).tolist()
        copies = _implied_counts(atoms, position_pool, sums, counts, whole)
    else:
        copies = list((counts or {}).values())
    held = Constraints(
        atoms,
        checked_counts(atoms, _counts(copies), whole),
        np.array(position_pool, np.int32),
        np.array(kinds, np.int8),
        pool_start,
        vertices,
        amounts,
        n_vertices,
        names,
    )
    if FIXED not in kinds or (counts is None and len(stated) == len(atoms.shapes)):
        return held  # Either no pool has degrees, or each gave the count of its own atom.
    return (
        checked_pools(held) if pools is not None and set(kinds) != {FIXED} else checked_sums(held)
    )


def _flat(values: Any, what: str) -> NDArray[Any] | None:
    if values is None:
        return None
    array = numbers(values, what)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise SubconfError(f"{what} must be one flat sequence, not of shape {array.shape}")
    return array if array.ndim == 1 else array[:, 0]


def _vertices(pool: Pool, what: str) -> NDArray[Any] | None:
    vertices: Any = pool.vertices
    if vertices is None:
        return None
    if isinstance(vertices, set | frozenset):
        if pool.degrees is not None:
            raise SubconfError(f"the vertices of {what} are a set, which has no order for degrees")
        vertices = list(vertices)
    if getattr(vertices, "dtype", None) == np.dtype(bool):
        vertices = np.flatnonzero(vertices)
    return _flat(vertices, f"the vertices of {what}")


def _counts(values: list[Any]) -> NDArray[Any]:
    array = numbers(values, "the counts")
    if array.ndim != 1:
        raise SubconfError("each atom's count must be one number")
    return array


def _pools_by_atom(
    atoms: AtomTable, degrees: list[ArrayLike], counts: Mapping[Any, float] | None
) -> tuple[AtomTable, list[int], list[_Stated]]:
    """Make a pool of each column of degrees, and one open pool for the atoms without degrees."""
    stated: list[_Stated] = []
    position_pool: list[int] = []
    for atom, values in zip(atoms.shapes, degrees, strict=True):
        name = repr(atom.name)
        table = numbers(values, f"the degrees of {name}")
        if table.ndim == 1 or table.shape[1:] == (1,):
            position_pool += [len(stated)] * atom.order
            stated.append(_Stated(name, table if table.ndim == 1 else table[:, 0]))
        elif table.shape[1:] == (len(atom.orbits),):
            position_pool += [len(stated) + orbit for orbit in atom.orbit_of]
            for orbit in range(table.shape[1]):
                stated.append(_Stated(f"orbit {orbit} of {name}", table[:, orbit]))
        else:
            raise SubconfError(
                f"the degrees of {atom.name!r} must have the shape (N,) or, with a column for "
                f"each orbit, (N, {len(atom.orbits)}), not {table.shape}"
            )
    if counts and (free := [atom for atom in counts if atom not in atoms]):
        atoms = atom_table([*atoms, *free])
        position_pool += [len(stated)] * (int(atoms.position_start[-1]) - len(position_pool))
        stated.append(_Stated("the pool", None))
    return atoms, position_pool, stated


def _in_vertex_order(pools: list[Pool], names: Any) -> tuple[list[Pool], NDArray[Any] | None]:
    """The pools, with values that were keyed by vertex put in order; and the vertices' names."""
    for pool in pools:
        if not isinstance(pool, Pool):
            raise SubconfError(f"pools must hold Pool objects, not {type(pool).__name__}")
    columns = [pool.degrees if pool.vertices is None else _mask(pool.vertices) for pool in pools]
    columns, names = in_one_order(columns, names, by_number=True)
    ordered = []
    for number, (pool, column) in enumerate(zip(pools, columns, strict=True)):
        if pool.vertices is None:
            ordered.append(Pool(pool.positions, column))
            continue
        own = pool if column is None else replace(pool, vertices=np.array(column, bool))
        if has_keys(pool.degrees):
            own = replace(own, degrees=_degrees_of_members(own, f"pool {number}", names))
        ordered.append(own)
    return ordered, names


def _mask(vertices: Any) -> Any:
    """A pool's vertices if they are given as a truth value for each vertex, and otherwise None."""
    if isinstance(vertices, Mapping):
        return vertices if all(type(x) in (bool, np.bool_) for x in vertices.values()) else None
    return vertices if getattr(vertices, "dtype", None) == np.dtype(bool) else None


def _degrees_of_members(pool: Pool, what: str, names: NDArray[Any] | None) -> Any:
    """A pool's degrees, which are keyed by vertex, in the order in which it lists its vertices."""
    members: Any = _vertices(pool, what)
    last = MAX_VERTICES if names is None else len(names) - 1
    check_amounts(members, lambda _: f"a vertex of {what}", whole=True, limit=last)
    members = members.astype(np.int64)
    return in_one_order([pool.degrees], members if names is None else names[members])[0][0]


def _listed_pools(atoms: AtomTable, pools: list[Pool]) -> tuple[list[int], list[_Stated]]:
    """The pool of each position, from pools that must hold every orbit exactly once."""
    position_pool = [-1] * atoms.position_start.item(-1)
    stated = []
    for number, pool in enumerate(pools):
        for pair in pool.positions if isinstance(pool.positions, Iterable) else [pool.positions]:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise SubconfError(f"a pool lists (atom, position) pairs, not {pair!r}")
            atom = atoms.resolve(pair[0])
            orbit = _stored_orbit(atoms, atom, whole_number(pair[1], "a position"))
            if position_pool[orbit[0]] not in (-1, number):
                raise SubconfError(
                    f"the orbit of position {pair[1]} of {atom.name!r} is in both pool "
                    f"{position_pool[orbit[0]]} and pool {number}; an orbit lies in one pool"
                )
            for position in orbit:
                position_pool[position] = number
        what = f"pool {number}"
        degrees = _flat(pool.degrees, f"the degrees of {what}")
        stated.append(_Stated(what, degrees, _vertices(pool, what)))
    if -1 in position_pool:
        index = int(atoms.atom_at(missing := position_pool.index(-1)))
        position = missing - atoms.position_start[index]
        raise SubconfError(f"position {position} of {atoms[index].name!r} is in no pool")
    return position_pool, stated


def _stored_orbit(atoms: AtomTable, atom: Atom, position: int) -> list[int]:
    """The orbit of an atom's position, as indices among the positions of all atoms.

    The table may hold the same atom with its vertices numbered in another way.
    """
    index = atoms.find(atom)
    if index is None:
        raise SubconfError(f"a pool names the atom {atom.name!r}, which has no count")
    if position >= atom.order:
        raise SubconfError(f"{atom.name!r} has the positions 0 to {atom.order - 1}, not {position}")
    stored = atoms[index]
    own = position if atom is stored else atom.positions_in(stored)[position]
    orbit = stored.orbits[stored.orbit_of[own]]
    first = atoms.position_start.item(index)
    return [first + member for member in orbit]


def _vertex_count(stated: list[_Stated], given: int | None, names: NDArray[Any] | None) -> int:
    """The number of vertices, on which all arguments that imply one must agree."""
    sizes = {} if given is None else {vertex_count(given): "n_vertices is"}
    if names is not None:
        sizes.setdefault(len(names), "the names number")
    for pool in stated:
        if pool.degrees is not None and pool.vertices is None:
            sizes.setdefault(len(pool.degrees), f"the degrees of {pool.what} have length")
    if len(sizes) > 1:
        (size, what), (other_size, other), *_ = sizes.items()
        raise SubconfError(f"lengths differ: {what} {size}, but {other} {other_size}")
    if sizes:
        return vertex_count(*sizes)
    listed = [pool.vertices for pool in stated if pool.vertices is not None]
    if len(listed) < len(stated):
        raise SubconfError("n_vertices is needed, as no degrees tell the number of vertices")
    return vertex_count(1 + max((v.max().item() for v in listed if len(v)), default=-1))


def _members(
    number: int, pool: _Stated, n_vertices: int, names: NDArray[Any] | None, whole: bool
) -> Members:
    """The checked entries of a pool, in ascending order of vertex."""
    what, degrees, vertices = pool.what, pool.degrees, pool.vertices
    if vertices is not None:
        check_amounts(vertices, lambda _: f"a vertex of {what}", whole=True, limit=n_vertices - 1)
        degrees = np.ones(len(vertices)) if degrees is None else degrees
        if len(degrees) != len(vertices):
            raise SubconfError(f"{what} has {len(vertices)} vertices and {len(degrees)} degrees")
        _, vertices, degrees = pool_entries(
            np.zeros(len(vertices), np.int32), vertices, degrees, 1, whole, names
        )
    elif degrees is not None:
        check_amounts(
            degrees,
            lambda v: f"the degree of {describe_vertex(v, names)} in {what}",
            whole=whole,
            limit=MAX_DEGREE,
        )
    return number, None, vertices, degrees


def _implied_counts(
    atoms: AtomTable,
    position_pool: list[int],
    sums: list[float],
    counts: Mapping[Any, float] | None,
    whole: bool,
) -> list[float]:
    """The count of each atom: the one that was given, or else the one that its degrees imply."""
    found, first = [], 0
    for atom in atoms.shapes:
        pools = position_pool[first : (first := first + atom.order)]
        size, total = pools.count(pools[0]), sums[pools[0]]
        if whole and total % size:
            where = "" if size == atom.order else "orbit 0 of "
            fault = "odd" if size == 2 else f"not divisible by {size}"
            raise SubconfError(
                f"the degrees of {where}{atom.name!r} sum to {total}, which is {fault}: "
                f"each copy takes {size} of them"
            )
        found.append(total // size if whole else total / size)
    if not counts:
        return found
    given = {atoms.find(atoms.resolve(atom)): count for atom, count in counts.items()}
    return [given.get(index, implied) for index, implied in enumerate(found)]
