"""Restate observed data in a model's own atoms and vertex numbers."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.blocks import label_by_blocks
from subconf.ensembles.constraints import Constraints
from subconf.errors import SubconfError
from subconf.structure.arrays import encode, starts
from subconf.structure.configuration import Configuration
from subconf.structure.table import AtomFamily, AtomTable


def renumbered(config: Configuration, constraints: Constraints) -> Configuration:
    """The same copies on the model's vertices, which are matched by name if both have names."""
    ours, theirs = constraints.names, config.names
    if config.n_vertices != constraints.n_vertices:
        raise SubconfError(
            f"the data has {config.n_vertices:,} vertices, and the model {constraints.n_vertices:,}"
        )
    if config.counts.any() and config.atoms.directed != constraints.atoms.directed:
        directed, other = ("data", "model") if config.atoms.directed else ("model", "data")
        raise SubconfError(f"the {directed} is directed, and the {other} is not")
    if ours is None or theirs is None or ours is theirs:
        return config
    number = {name: vertex for vertex, name in enumerate(ours.tolist())}
    try:
        vertices = np.array([number[name] for name in theirs.tolist()], np.int32)
    except KeyError as error:
        raise SubconfError(f"the model has no vertex named {error.args[0]!r}") from None
    slots = vertices[config.slots]
    return Configuration.trusted(config.atoms, config.counts, slots, config.n_vertices, ours)


def aligned(config: Configuration, constraints: Constraints) -> Configuration | None:
    """The same copies under the model's table of atoms; None if it lacks one of their atoms."""
    config, table = renumbered(config, constraints), constraints.atoms
    if config.atoms is table:
        return config
    if constraints.blocks is not None:
        config = label_by_blocks(config, constraints.blocks)
    counts, moves = np.zeros(len(table), np.int64), []
    for family, (shape, span) in zip(config.atoms.families, config.atoms.spans(), strict=True):
        own = config.counts[span]
        index, columns = _matches(family, own > 0, table)
        if (index[own > 0] < 0).any():
            return None
        counts[index[own > 0]] = own[own > 0]
        moves.append((config.rows(span, shape.order), own, index, columns))
    slot_start = starts(counts * table.orders)
    slots = np.empty(slot_start[-1], np.int32)
    for rows, own, index, columns in moves:
        atom = np.repeat(np.arange(len(own)), own)
        first = slot_start[index[atom]] + (np.arange(len(rows)) - starts(own)[atom]) * rows.shape[1]
        slots[first[:, None] + columns[atom]] = rows
    return Configuration.trusted(table, counts, slots, config.n_vertices, constraints.names)


def _matches(
    family: AtomFamily, wanted: NDArray[np.bool_], table: AtomTable
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """For each member, its index in the table or -1, and where its positions are in that atom."""
    index = np.full(len(family), -1)
    columns = np.zeros((len(family), family.shape.order), np.int32)
    for other, first in zip(table.families, table.family_start.tolist(), strict=False):
        if family.labels is None or other.labels is None or other.shape != family.shape:
            continue
        both = np.concatenate([other.labels.astype(object), family.labels.astype(object)])
        codes = encode(both.ravel())[1].reshape(both.shape)
        keys = np.unique(codes, axis=0, return_inverse=True)[1].ravel()
        row = np.full(len(both), -1)
        row[keys[: len(other)]] = np.arange(len(other))
        found = row[keys[len(other) :]]
        index[found >= 0] = first + found[found >= 0]
        columns[found >= 0] = family.shape.positions_in(other.shape)
    for member in np.flatnonzero(wanted & (index < 0)).tolist():
        atom = family[member]
        if (at := table.find(atom)) is None:
            break
        index[member], columns[member] = at, atom.positions_in(table[at])
    return index, columns
