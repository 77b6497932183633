"""One motif's columns of a table of counts."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf.motifs.keyed_motifs import KeyedMotifs
from subconf.motifs.motif_list import AbsentMotif, Counted
from subconf.motifs.open_atoms import Fillings, fillings, is_open
from subconf.structure.atom import Atom
from subconf.structure.catalogue import AtomLike

Tables: TypeAlias = dict[Atom, NDArray[Any]]  # Each atom's columns of the table of counts.


def columns_of(found: Counted, motif: AtomLike, per_vertex: bool) -> NDArray[Any]:
    """A motif's columns of a table, in the order of its own orbits. They are 0 if it is absent.

    In a census with labels or layers, an open atom has the sum of the motifs that it stands for.
    """
    motifs = found.motifs
    if isinstance(motifs, KeyedMotifs) and motifs.only_occurring:
        atom = motifs.read(motif)
        if is_open(atom, motifs.label_values, motifs.layer_values) and motifs.is_of_kind(atom):
            filled = fillings(atom, motifs.labels, motifs.layer_values, merge=False)
            parts = {own: columns_of(found, own, per_vertex) for own in filled.roles}
            return summed(atom, filled, parts, per_vertex, len(found.table))
    try:
        index, atom = motifs.find(motif)
    except AbsentMotif as absent:
        return np.zeros((len(found.table), len(absent.atom.orbits) if per_vertex else 1), np.int64)
    return found.table[:, found.motifs.orbit_columns([atom]) if per_vertex else [index]]


def summed(
    atom: Atom, filled: Fillings, tables: Tables, per_vertex: bool, n_rows: int
) -> NDArray[Any]:
    """The columns of an open atom, from those of the atoms that it stands for."""
    fits = sum(float(table.max(initial=0)) for table in tables.values()) * atom.order < 2.0**62
    total = np.zeros((n_rows, len(atom.orbits) if per_vertex else 1), np.int64 if fits else object)
    for own, roles in filled.roles.items():
        for orbit, own_orbit in roles if per_vertex else [(0, 0)]:
            total[:, orbit] += tables[own][:, own_orbit].astype(total.dtype)
    return total
