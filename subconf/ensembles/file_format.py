"""Write the parts of a model or a configuration to an archive, and read them back.

An archive (see `io.archive`) holds a JSON manifest and named arrays. This module knows which of
them state the atoms, the constraints and the copies. It builds no model; `subconf.load` does.

The C kernels trust their input, so reading checks everything that the constructors would.
"""

from __future__ import annotations

import json
import warnings
from functools import lru_cache
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints.arrays import (
    EVERYONE,
    FIXED,
    FREE,
    Constraints,
    checked_pools,
    fits_local_pools,
    pool_entries,
)
from subconf.errors import SubconfWarning
from subconf.io.archive import Archive, field, require, write_archive
from subconf.io.streams import PathLike
from subconf.structure.arrays import frozen, run_numbers
from subconf.structure.atom import Atom, other_meaning
from subconf.structure.atom_table import AtomFamily, AtomTable, atom_table
from subconf.structure.attributes import Attributes
from subconf.structure.configuration import Configuration, checked_copies
from subconf.structure.hypergraph_motif import HypergraphMotif

_CONSTRAINT_ARRAYS = (
    "counts",
    "position_pool",
    "pool_kind",
    "pool_start",
    "vertices",
    "degrees",
    "blocks",
)
_SHARED_EDGES = 100  # The atoms of up to so many edges are kept for the next file.


def write_configuration(config: Configuration, path: PathLike) -> None:
    """Write the copies, and the method that drew them."""
    manifest = {"kind": "configuration", "method": config.method}
    write_parts(
        path,
        config,
        manifest,
        {"counts": config.counts, "slots": config.slots},
        config._attributes or {},
    )


def write_ensemble(
    constraints: Constraints,
    settings: dict[str, Any],
    start: Configuration | None,
    attributes: Attributes,
    path: PathLike,
) -> None:
    """Write an ensemble's constraints, its `settings`, and its starting configuration if any."""
    arrays = {key: getattr(constraints, key) for key in _CONSTRAINT_ARRAYS}
    if constraints.local_pools is not None:
        arrays["local_pools"] = constraints.local_pools.astype(np.int8)
    if start is not None:
        arrays["slots"] = start.slots
    write_parts(path, constraints, settings, arrays, attributes)


def write_parts(
    path: PathLike,
    item: Constraints | Configuration,
    manifest: dict[str, Any],
    arrays: dict[str, Any],
    attributes: Attributes,
) -> None:
    """Add the atoms and the vertices, which every file holds, and write the archive."""
    families = item.atoms.families
    shared = {"n_vertices": item.n_vertices, "atoms": list(map(_described, families))}
    labels = {f"labels-{i}": family.labels for i, family in enumerate(families)}
    saved = {key: values for key, values in attributes.items() if _can_save(key, values)}
    if left_out := [repr(key) for key in attributes if key not in saved]:
        message = f"did not save the vertex attributes {', '.join(left_out)}, which hold objects"
        warnings.warn(message, SubconfWarning, stacklevel=4)
    columns = {f"attribute-{i}": values for i, values in enumerate(saved.values())}
    write_archive(
        path,
        manifest | shared | {"vertex_attributes": list(saved)},
        arrays | labels | {"names": item.names} | columns,
    )


def _can_save(key: object, values: NDArray[Any]) -> bool:
    """Whether an attribute holds only text, numbers, None and sequences of them."""

    def is_plain(value: object) -> bool:
        if isinstance(value, tuple | list):
            return all(map(is_plain, value))
        return isinstance(value, str | int | float | np.integer | np.floating | NoneType)

    is_simple = values.dtype.kind in "biufUT"
    return isinstance(key, str) and values.ndim == 1 and (is_simple or is_plain(values.tolist()))


def read_attributes(archive: Archive, n_vertices: int) -> Attributes | None:
    """The saved vertex attributes, or None if the file has no list of them."""
    if "vertex_attributes" not in archive.manifest:
        return None
    attributes = {}
    for i, key in enumerate(field(archive.manifest, "vertex_attributes", list)):
        values = archive.values(f"attribute-{i}")
        require(isinstance(key, str) and values is not None, "the vertex attributes")
        assert values is not None
        fits = 0 < len(values) <= n_vertices and n_vertices % len(values) == 0
        require(fits or len(values) == n_vertices, f"the length of the attribute {key!r}")
        attributes[key] = frozen(values)
    return attributes


def _described(family: AtomFamily) -> dict[str, Any]:
    """The manifest's record of one family of atoms, which `_family` reads."""
    shape = family.shape
    return {
        "order": shape.order,
        "edges": shape.edges,
        "directed": shape.directed,
        "vertex_labels": shape.vertex_labels,
        "name": shape._given_name,
        "label_columns": None if family.labels is None else family.labels.shape[1],
    } | ({"hyperedges": shape.hyperedges} if isinstance(shape, HypergraphMotif) else {})


def read_atoms(archive: Archive) -> AtomTable:
    """The atoms of a saved model or configuration."""
    records = enumerate(field(archive.manifest, "atoms", list))
    families = [_family(record, archive.values(f"labels-{i}")) for i, record in records]
    if all(family.labels is None for family in families):
        return atom_table(family.shape for family in families)
    return AtomTable(families)


def _family(record: Any, labels: NDArray[Any] | None) -> AtomFamily:
    is_small = len(field(record, "edges", list)) <= _SHARED_EDGES
    shape = _shared_shape(json.dumps(record)) if is_small else _shape(record)
    width = field(record, "label_columns", int, NoneType)
    if width is None:
        return AtomFamily(shape)
    require(labels is not None and 0 < width <= shape.order and not len(labels) % width, "labels")
    assert labels is not None
    family = AtomFamily(shape, frozen(labels.reshape(-1, width)))
    family._check()
    return family


@lru_cache(256)
def _shared_shape(record: str) -> Atom:
    """One object for all files, as the samples of a model have the same atoms.

    Working out an atom's symmetry takes longer than reading a small file.
    """
    return _shape(json.loads(record))


def _shape(record: Any) -> Atom:
    edges = field(record, "edges", list)
    require(all(isinstance(edge, list) for edge in edges), "an atom's edges")
    shape = Atom(
        edges,
        field(record, "directed", bool),
        field(record, "vertex_labels", list, NoneType),
        order=field(record, "order", int),
    )
    if "hyperedges" in record:
        rows = field(record, "hyperedges", list)
        whole = all(isinstance(row, list) and all(type(v) is int for v in row) for row in rows)
        require(whole, "an atom's hyperedges")
        shape = HypergraphMotif(rows, shape.vertex_labels)
    name = field(record, "name", str, NoneType)
    if name is not None and other_meaning(name, shape) is None:  # Older files may hold any name.
        shape._given_name = name
    return shape


def read_constraints(
    archive: Archive,
    atoms: AtomTable,
    counts: NDArray[Any],
    n_vertices: int,
    names: NDArray[Any] | None,
) -> Constraints:
    """The constraints of a saved ensemble, given the parts that every file holds."""
    whole = counts.dtype.kind == "i"
    kinds = archive.array("pool_kind", np.int8)
    position_pool = archive.array("position_pool", np.int32, int(atoms.position_start[-1]))
    pool_start = archive.array("pool_start", np.int64, len(kinds) + 1)
    vertices = archive.array("vertices", np.int32)
    degrees = archive.array("degrees", np.int32 if whole else np.float64, len(vertices))
    blocks = archive.values("blocks")
    require(((kinds == FIXED) | (kinds == FREE) | (kinds == EVERYONE)).all(), "'pool_kind'")
    require(_within(position_pool, len(kinds)), "'position_pool'")
    require(_within(vertices, n_vertices), "'vertices'")
    require(blocks is None or len(blocks) == n_vertices, "'blocks'")
    sizes = pool_start[1:] - pool_start[:-1]
    ends = _within(pool_start, len(vertices) + 1) and sizes.sum() == len(vertices)
    require(ends and (sizes >= 0).all() and not sizes[kinds == EVERYONE].any(), "'pool_start'")
    pool = run_numbers(pool_start)
    require((degrees[kinds[pool] == FREE] == 1).all(), "'degrees'")
    entries = pool_entries(pool, vertices, degrees, len(kinds), whole, names)
    local = archive.values("local_pools")
    local = None if local is None else local == 1
    held = Constraints(
        atoms, counts, position_pool, kinds, *entries, n_vertices, names, blocks, local
    )
    require(local is None or fits_local_pools(held), "'local_pools'")
    return checked_pools(held)


def _within(values: NDArray[Any], bound: int) -> bool:
    return not len(values) or (values.min() >= 0 and values.max() < bound)


def read_configuration(
    archive: Archive,
    atoms: AtomTable,
    counts: NDArray[np.int64],
    n_vertices: int,
    names: NDArray[Any] | None,
) -> Configuration:
    """The saved copies: those of a configuration, or those from which an ensemble starts."""
    slots = archive.array("slots", np.int32)
    n_stubs = np.multiply(counts, atoms.orders, dtype=float).sum()
    require(n_stubs == len(slots), "the length of 'slots'")
    config = Configuration._trusted(atoms, counts, slots, n_vertices, names)
    for shape, members in atoms.spans():
        checked_copies(shape, config._rows(members, shape.order), n_vertices)
    return config
