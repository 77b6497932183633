"""Restate observed data in a model's own atoms and vertex numbers.

Data may list its atoms in another order than the model, number their positions differently, or
leave out the labels. A configuration is *aligned* once it uses the model's own table of atoms, so
that its arrays can be compared with the model's.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints.arrays import EVERYONE, FIXED, Constraints, find_entries
from subconf.ensembles.constraints.block_labels import (
    Codes,
    by_pattern,
    coded,
    position_labels,
    slot_positions,
)
from subconf.errors import SubconfError
from subconf.structure.arrays import run_numbers, starts
from subconf.structure.atom import Atom
from subconf.structure.atom_table import AtomTable
from subconf.structure.configuration import Configuration, as_configuration
from subconf.structure.convert import GraphLike, matrix_as_arcs
from subconf.structure.dyads import join_dyads
from subconf.structure.graph import count_per_vertex
from subconf.structure.grouping import row_groups, sorting
from subconf.structure.names import are_own_numbers, match_names


class AmbiguousCover(SubconfError):
    """The data may stand for several of the model's configurations."""


def renumbered(config: Configuration, constraints: Constraints) -> Configuration:
    """The same copies on the model's vertices, which are matched by name if both have names."""
    if config.n_vertices != constraints.n_vertices:
        raise SubconfError(
            f"the data has {config.n_vertices:,} vertices, and the model {constraints.n_vertices:,}"
        )
    if config.counts.any() and config.atoms.directed != constraints.atoms.directed:
        directed, other = ("data", "model") if config.atoms.directed else ("model", "data")
        raise SubconfError(f"the {directed} is directed, and the {other} is not")
    refuse_two_orders(config.names, constraints, config.slots)
    vertices = match_names(config.names, constraints.names, "the model has no vertex named {!r}")
    if vertices is None:
        return config
    slots = vertices[config.slots]
    return Configuration._trusted(
        config.atoms, config.counts, slots, config.n_vertices, constraints.names
    )


def refuse_two_orders(
    names: NDArray[Any] | None, c: Constraints, stubs: NDArray[np.int32] | None = None
) -> None:
    """Refuse data whose vertices may be matched to the model's either by order or by number.

    That is so if only one of the two has names, and those are the vertices' numbers in another
    order, as the nodes of a NetworkX graph that was built from a list of edges are. The order is
    taken if both readings give the same model, or if it alone gives the data's degrees. `stubs`
    lists the vertex of each stub of the data, such as each end of an edge.
    """
    only = c.names if names is None else names if c.names is None else None
    if only is None or are_own_numbers(only):
        return
    numbers = _as_numbers(only)
    if numbers is None:
        return
    by_number = np.argsort(numbers).astype(np.int32) if names is None else numbers
    if _is_symmetry(by_number, c):
        return
    if stubs is not None and (c.pool_kind == FIXED).all():
        kept = np.bincount(c.vertices, c.degrees, c.n_vertices)
        seen = count_per_vertex(stubs.ravel(), c.n_vertices)
        if np.array_equal(kept, seen) and not np.array_equal(kept[by_number], seen):
            return
    unnamed, named = ("data", "model") if names is None else ("model", "data")
    order = "names=model.names" if names is None else "names=list(graph)"
    raise SubconfError(
        f"the {unnamed}'s vertices have no names, and those of the {named} are numbers that are "
        f"not in order ({', '.join(map(str, numbers[:4]))}...), so they may be matched either way; "
        f"build the {unnamed} with names=range({c.n_vertices}) to go by the numbers, or with the "
        f"{named}'s names, such as {order}, to go by its order"
    )


def _as_numbers(names: NDArray[Any]) -> NDArray[np.int32] | None:
    """The names as integers, if they are all the numbers from 0 up in some order."""
    if names.dtype.kind in "iu":  # Names are distinct.
        return names.astype(np.int32) if names.min() == 0 and names.max() < len(names) else None
    place = {str(vertex): vertex for vertex in range(len(names))}
    numbers = np.array([place.pop(str(name), -1) for name in names.tolist()], np.int32)
    return None if place else numbers


def _is_symmetry(number: NDArray[np.int32], c: Constraints) -> bool:
    """Whether each vertex v has the same pools, degrees and block as the vertex number[v]."""
    entries = find_entries(c.pool_start, c.vertices, run_numbers(c.pool_start), number[c.vertices])
    alike = bool((entries >= 0).all()) and np.array_equal(c.degrees[entries], c.degrees)
    return alike and (c.blocks is None or np.array_equal(c.blocks[number], c.blocks))


def only_cover(
    data: Configuration | GraphLike, constraints: Constraints, multi: bool, disjoint: bool | str
) -> Configuration:
    """Return a configuration as it is, and a graph as its only cover by the model's atoms.

    A graph is refused if the model could have several configurations that project to it.
    """
    c, config = constraints, as_configuration(matrix_as_arcs(data, constraints.atoms.directed))
    if isinstance(data, Configuration):
        return data
    shapes = [shape for shape, span in c.atoms.spans() if c.counts[span].any()]
    layers_hidden = c.atoms.layered and not config.atoms.layered and config.counts.any()
    pairs = all(shape.order == 2 and shape.edges for shape in shapes) and not c.atoms.has_loops
    if pairs and not multi and not layers_hidden:
        if disjoint == "dyads":
            return join_dyads(config)
        if all(len(shape.edges) == 1 for shape in shapes):
            return config
    raise AmbiguousCover(
        "the cover of a graph is ambiguous in this model: pass one as a Configuration, or use "
        "graph_log_probability, which sums over all configurations that project to the graph"
    )


def aligned(config: Configuration, constraints: Constraints) -> Configuration | None:
    """The same copies under the model's table of atoms, or None if it lacks one of their atoms.

    Copies without labels take the blocks of their vertices as labels.
    """
    c, config = constraints, renumbered(config, constraints)
    slots = config.slots
    if config.atoms is c.atoms:
        return config
    if all(family.labels is None for family in (*c.atoms.families, *config.atoms.families)):
        wanted, given = (
            [(atom.order, atom.directed, atom.edges, atom.vertex_labels) for atom in table.shapes]
            for table in (c.atoms, config.atoms)
        )
        if wanted == given:
            return Configuration._trusted(c.atoms, config.counts, slots, c.n_vertices, c.names)

    # Match each copy to the model's atom that has its shape and labels. Label 0 stands for none.
    codes: Codes = {None: 0}
    own_labels = position_labels(c.atoms, codes)
    labels = position_labels(config.atoms, codes)[slot_positions(config)]
    if len(labels) and not labels.any() and own_labels[c.counts.repeat(c.atoms.orders) > 0].any():
        labels = _block_labels(c, own_labels, codes)[slots]
    known = dict(_by_shape(c.atoms, c.atoms.position_start, own_labels))
    placed = []
    for shape, rows in _by_shape(config.atoms, config._slot_start, labels):
        if shape not in known:
            return None
        own = known[shape]
        alike = row_groups(np.vstack([own_labels[own], labels[rows]]))
        leader = alike.first[alike.numbers()]
        if (leader >= len(own)).any():
            return None
        positions = own[leader[len(own) :]]
        atom = c.atoms.atom_at(positions[:, 0])
        placed.append((atom, positions - c.atoms.position_start[atom, None], slots[rows]))

    # Write each copy among those of its atom, with its vertices in that atom's order of positions.
    counts = np.zeros(len(c.atoms), np.int64)
    for atom, _, _ in placed:
        counts += np.bincount(atom, minlength=len(counts))
    slot_start, result = starts(counts * c.atoms.orders), np.empty_like(slots)
    for atom, columns, vertices in placed:
        order, sizes = sorting(atom), np.bincount(atom, minlength=len(counts))
        width = columns.shape[1]
        first = (slot_start - starts(sizes) * width)[:-1].repeat(sizes)
        first += np.arange(0, columns.size, width)
        for column, vertex in zip(columns.T, vertices.T, strict=True):
            result[first + column[order]] = vertex[order]
    return Configuration._trusted(c.atoms, counts, result, c.n_vertices, c.names)


def _block_labels(c: Constraints, labels: NDArray[np.int32], codes: Codes) -> NDArray[np.int32]:
    """Each vertex's label: its block, or else the one label of all positions that it may take."""
    if c.blocks is not None:
        return coded(c.blocks, codes)
    of_pool, of_vertex = np.zeros(c.n_pools, np.int32), np.zeros(c.n_vertices, np.int32)
    of_pool[c.position_pool] = labels
    of_vertex[c.vertices] = entries = np.repeat(of_pool, np.diff(c.pool_start))
    clash = (of_pool[c.position_pool] != labels).any() or (of_vertex[c.vertices] != entries).any()
    if clash or (c.pool_kind == EVERYONE).any():
        raise AmbiguousCover(
            "a vertex of this model can stand under several labels, so copies without labels are "
            "ambiguous; pass a Configuration of the model's labelled atoms"
        )
    return of_vertex


def _by_shape(
    atoms: AtomTable, row_start: NDArray[np.int64], labels: NDArray[np.int32]
) -> Iterator[tuple[Atom, NDArray[np.int32]]]:
    """Group atoms or copies by their shape and their pattern of equal labels.

    Each group has a row for each member, with indices into `labels` in the pattern's canonical
    order.
    """
    found = defaultdict(list)
    for shape, span in atoms.spans():
        rows = np.arange(row_start[span.start], row_start[span.stop], dtype=np.int32)
        patterns = by_pattern(shape.labelled(None), rows.reshape(-1, shape.order), labels)
        for pattern, own in patterns.items():
            found[pattern].append(own[:, pattern._canonical_order])
    return ((pattern, np.concatenate(rows)) for pattern, rows in found.items())
