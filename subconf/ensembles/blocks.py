"""Label the atoms of a configuration with the blocks of their vertices."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.structure.arrays import encode
from subconf.structure.atom import Atom
from subconf.structure.configuration import Configuration
from subconf.structure.table import AtomFamily, AtomTable


def label_by_blocks(config: Configuration, blocks: NDArray[Any]) -> Configuration:
    """The same copies, each under the atom whose labels are its vertices' blocks.

    Labels that the atoms had are replaced. Only labelled atoms with copies are listed.
    """
    names, code = encode(blocks)
    families, counts, slots = [], [np.empty(0, np.int64)], [np.empty(0, np.int32)]
    for plain in dict.fromkeys(shape.labelled(None) for shape in config.atoms.shapes):
        for shape, rows in _by_pattern(plain, config.copies_of_shape(plain), code):
            pattern = shape.vertex_labels or ()
            columns = [pattern.index(label) for label in range(len(set(pattern)))]
            labels, order, sizes = _group_rows(code[rows[:, columns]], len(names))
            families.append(AtomFamily(shape, names[labels]))
            counts.append(sizes)
            slots.append(np.take(rows, order, axis=0).ravel())
    return Configuration.trusted(
        AtomTable(families),
        np.concatenate(counts),
        np.concatenate(slots),
        config.n_vertices,
        config.names,
    )


def _by_pattern(
    atom: Atom, rows: NDArray[np.int32], code: NDArray[np.int32]
) -> Iterator[tuple[Atom, NDArray[np.int32]]]:
    """Split copies by shape, a position's label being the rank of its block within the copy."""
    if not len(rows):
        return
    if atom.automorphisms == math.prod(math.factorial(len(orbit)) for orbit in atom.orbits):
        rows = (
            rows.copy()
        )  # Any order within an orbit is the same copy: sorting leaves few patterns.
        for orbit in atom.orbits:
            ends = rows[:, orbit]
            rows[:, orbit] = np.sort(code[ends].astype(np.int64) << 32 | ends, axis=1)
    labels = code[rows]
    ascending = np.argsort(labels, axis=1)
    steps = np.diff(np.take_along_axis(labels, ascending, axis=1), axis=1, prepend=-1) > 0
    ranks = np.empty_like(labels)
    np.put_along_axis(ranks, ascending, steps.cumsum(axis=1) - 1, axis=1)

    patterns, order, sizes = _group_rows(ranks, atom.order)
    stored: dict[Atom, Atom] = {}
    parts = defaultdict(list)
    for pattern, members in zip(patterns, np.split(order, sizes.cumsum()[:-1]), strict=True):
        shape = atom.labelled(pattern)
        columns = stored.setdefault(shape, shape).positions_in(shape)
        parts[shape].append(np.take(rows, members, axis=0)[:, columns])
    for shape, arrays in parts.items():
        yield shape, np.concatenate(arrays)


def _group_rows(
    rows: NDArray[np.int32], base: int
) -> tuple[NDArray[np.int32], NDArray[np.intp], NDArray[np.int64]]:
    """The distinct rows of values below `base`, an order that groups the rows, and group sizes."""
    keys, bound = np.zeros(len(rows), np.int64), 1
    for column in rows.T:
        if bound * base >= 2**62:
            keys, bound = np.unique(keys, return_inverse=True)[1], len(rows)
        keys, bound = keys * base + column, bound * base
    order = np.argsort(keys, kind="stable")
    first = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return rows[order[first]], order, np.diff(first, append=len(rows))
