"""Label the atoms of a configuration with the blocks of their vertices.

The *pattern* of a copy is its atom with each position labelled by the rank of its block within that
copy. A triangle on the blocks 7, 7, 9 has the pattern 0, 0, 1. All labelled atoms of one pattern
form one `AtomFamily`.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.sorting import rank_in_rows
from subconf.errors import SubconfError
from subconf.structure.arrays import encode, value_array
from subconf.structure.atom import Atom, shared_labelled
from subconf.structure.atom_table import AtomFamily, AtomTable
from subconf.structure.configuration import Configuration, merge_copies
from subconf.structure.grouping import row_groups
from subconf.structure.names import describe_vertex
from subconf.structure.vertex_values import HasVertices, vertex_values

Codes = dict[Any, int]  # A number for each label.


def vertex_blocks(blocks: Any, graph: HasVertices) -> NDArray[Any]:
    """The block of each vertex, from any form of values that `vertex_values` accepts."""
    return checked_blocks(vertex_values(blocks, graph, "blocks"), graph.names)


def checked_blocks(labels: NDArray[Any], names: NDArray[Any] | None) -> NDArray[Any]:
    """Return the blocks, after checking that each is an integer, a string or a tuple."""
    if labels.dtype.kind in "fO":
        for vertex, label in enumerate(labels.tolist()):
            whole = isinstance(label, float) and label.is_integer() and abs(label) < 2**63
            if not whole and not isinstance(label, int | str | tuple):
                fault = "has no block" if label is None else f"has the block {label!r}"
                raise SubconfError(
                    f"{describe_vertex(vertex, names)} {fault}; each needs an integer or a string"
                )
    return labels.astype(np.int64) if labels.dtype.kind in "bf" else labels


def refuse_other_labels(config: Configuration, blocks: NDArray[Any]) -> None:
    """Refuse blocks that would lose information when they replace the atoms' own labels."""
    if all(shape.vertex_labels is None for shape in config.atoms.shapes):
        return
    labels = position_labels(config.atoms, {})[slot_positions(config)]
    distinct, code = encode(blocks)
    block, label_of_block = code[config.slots], np.zeros(len(distinct), np.int32)
    label_of_block[block] = labels
    if len(mixed := np.flatnonzero(label_of_block[block] != labels)):
        raise SubconfError(
            f"the vertices of block {distinct.item(block[mixed[0]])!r} stand under different "
            "labels of the atoms, and blocks would replace those labels; leave out blocks= to keep "
            "them, or give the copies under atoms without labels, as project() does"
        )


def label_by_blocks(config: Configuration, blocks: NDArray[Any]) -> Configuration:
    """The same copies, each under the atom whose labels are its vertices' blocks.

    Labels that the atoms had are replaced. Only labelled atoms with copies are listed.
    """
    names, code = encode(blocks)
    families, counts, slots = [], [np.empty(0, np.int64)], [np.empty(0, np.int32)]
    for plain in dict.fromkeys(shape.labelled(None) for shape in config.atoms.shapes):
        for shape, rows in by_pattern(plain, config._copies_of_shape(plain), code).items():
            pattern = shape.vertex_labels or ()
            columns = [pattern.index(label) for label in range(len(set(pattern)))]
            alike = row_groups(labels := code.take(rows.take(columns, axis=1)))
            families.append(AtomFamily(shape, names[labels[alike.first]]))
            counts.append(alike.sizes)
            slots.append(rows.take(alike.order, axis=0).ravel())
    if not families:  # A family without members still says whether edges have directions.
        shapes = (shape.labelled([0] * shape.order) for shape in config.atoms.shapes[:1])
        families = [AtomFamily(shape, names[:0, None]) for shape in shapes]
    return Configuration._trusted(
        AtomTable(families),
        np.concatenate(counts),
        np.concatenate(slots),
        config.n_vertices,
        config.names,
    )


def coded(labels: NDArray[Any], codes: Codes) -> NDArray[np.int32]:
    """The number of each label. New ones are added to `codes`."""
    distinct, index = encode(labels)
    return np.array([codes.setdefault(x, len(codes)) for x in distinct.tolist()], np.int32)[index]


def position_labels(atoms: AtomTable, codes: Codes) -> NDArray[np.int32]:
    """The number of the label at each position of each atom."""
    found = [np.empty(0, np.int32)]
    for family in atoms.families:
        columns: Any = family.shape.vertex_labels or (None,) * family.shape.order
        labels = value_array(columns) if family.labels is None else family.labels[:, columns]
        found.append(coded(labels.ravel(), codes))
    return np.concatenate(found)


def slot_positions(config: Configuration) -> NDArray[np.int64]:
    """For each vertex of each copy, the index of its position among those of all atoms."""
    atoms, positions = config.atoms, [np.empty(0, np.int64)]
    for shape, span in atoms.spans():
        first = np.repeat(atoms.position_start[span], config.counts[span])
        positions.append((first[:, None] + np.arange(shape.order)).ravel())
    return np.concatenate(positions)


def by_pattern(
    atom: Atom, rows: NDArray[np.int32], code: NDArray[np.int32]
) -> dict[Atom, NDArray[np.int32]]:
    """Split an atom's copies by their pattern. `code` has the number of each vertex's block."""
    if not len(rows):
        return {}
    # Where the order within an orbit is free, sorting each orbit by block leaves few patterns.
    rows, ranks = rank_in_rows(
        rows, code, atom.orbit_of if atom._set_by_orbits else range(atom.order)
    )
    alike = row_groups(ranks)
    shapes = (shared_labelled(atom, tuple(row)) for row in ranks[alike.first].tolist())
    return merge_copies(zip(shapes, alike.split(rows), strict=True))
