"""Find the numbers that mfinder, ORCA and bmotif give to motifs.

mfinder reads a motif's adjacency matrix as a binary number, and takes the least such number over
all orders of the vertices. ORCA numbers the orbits of the *graphlets*, which are the connected
undirected motifs of 2 to 5 vertices. bmotif numbers the connected bipartite motifs of 2 to 6
vertices and their orbits, which it calls positions. It tells the rows of a web from its columns, so
its motifs are atoms with two labels, and `sides` says which label is that of the rows and which
that of the columns.

A function returns None if that program has no number for the atom. The way back, from a number to
its atom, is in `structure.number_names`.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import permutations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf.structure.atom import Atom, Label, atom_of
from subconf.structure.catalogue import as_atom, standard_form
from subconf.structure.connectedness import is_connected
from subconf.structure.hypergraph_motif import HypergraphMotif
from subconf.structure.published_numbers import (
    BMOTIFS,
    GRAPHLETS,
    MAX_MFINDER_SIZE,
    bmotif_outline,
)

# For each motif: its number, the motif as it is listed, and the number of each position's orbit.
_Dictionary: TypeAlias = dict[Atom, tuple[int, Atom, tuple[int, ...]]]


def mfinder_number(atom: Atom) -> int | None:
    """mfinder's number for a connected graph without labels, layers or loops."""
    plain = atom.vertex_labels is None and not atom.layered and not atom.loops
    if isinstance(atom, HypergraphMotif) or not (
        plain and 2 <= atom.order <= MAX_MFINDER_SIZE and is_connected(atom)
    ):
        return None
    tails, heads = np.array(atom.edges).T
    bits = _arc_bits(atom.order)
    arcs = bits[tails, heads] if atom.directed else bits[tails, heads] | bits[heads, tails]
    return int(arcs.sum(axis=0).min())


def orca_number(atom: Atom) -> int | None:
    """The number of a graphlet, from 0 to 29."""
    return _number_in(_graphlets(), atom)


def orca_orbit_numbers(atom: Atom) -> tuple[int, ...] | None:
    """ORCA's number, from 0 to 72, for each orbit in ``atom.orbits``."""
    return _orbit_numbers_in(_graphlets(), atom)


def bmotif_number(atom: Atom, sides: Sequence[Label]) -> int | None:
    """bmotif's number for a motif, from 1 to 44."""
    return _number_in(_bmotifs(tuple(sides)), atom)


def bmotif_position_numbers(atom: Atom, sides: Sequence[Label]) -> tuple[int, ...] | None:
    """bmotif's position number, from 1 to 148, for each orbit in ``atom.orbits``."""
    return _orbit_numbers_in(_bmotifs(tuple(sides)), atom)


def bipartite_motifs(size: int, sides: Sequence[Label]) -> list[Atom]:
    """bmotif's motifs of one size, in the order of their numbers."""
    return [atom for atom in _bmotifs(tuple(sides)) if atom.order == size]


@cache
def _arc_bits(order: int) -> NDArray[np.uint64]:
    """Entry [i, j, p] is the bit of the arc from i to j, after permutation p of the positions."""
    moved = np.array(list(permutations(range(order))), np.uint64).T
    return np.uint64(1) << (moved[:, None] * np.uint64(order) + moved[None, :])


@cache
def _graphlets() -> _Dictionary:
    atoms = ((as_atom(name), orbits) for name, orbits in GRAPHLETS)
    return {atom: (number, atom, orbits) for number, (atom, orbits) in enumerate(atoms)}


@lru_cache(16)
def _bmotifs(sides: tuple[Label, ...]) -> _Dictionary:
    dictionary: _Dictionary = {}
    for number, (_, positions) in enumerate(BMOTIFS, 1):
        listed = atom_of(bmotif_outline(number, sides))
        atom = standard_form(listed)
        dictionary[atom] = number, atom, tuple(positions[i] for i in atom.positions_in(listed))
    return dictionary


def _number_in(dictionary: _Dictionary, atom: Atom) -> int | None:
    return dictionary[atom][0] if atom in dictionary else None


def _orbit_numbers_in(dictionary: _Dictionary, atom: Atom) -> tuple[int, ...] | None:
    if atom not in dictionary:
        return None
    _, listed, numbers = dictionary[atom]
    positions = atom.positions_in(listed)
    return tuple(numbers[positions[orbit[0]]] for orbit in atom.orbits)
