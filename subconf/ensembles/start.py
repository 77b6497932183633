"""The valid configuration that a microcanonical model keeps to start from."""

from __future__ import annotations

from itertools import pairwise
from typing import Literal

import numpy as np

from subconf._core.runtime import require_memory
from subconf._core.sampler import first_clash
from subconf.ensembles.constraints import Constraints
from subconf.ensembles.local import group_by_twins
from subconf.errors import SubconfError
from subconf.structure.configuration import Configuration


def find_clash(
    config: Configuration, disjoint: bool | Literal["dyads"]
) -> list[tuple[int, int]] | None:
    """Two copies, each as (atom index, row), that are the same or break the `disjoint` rule."""
    layout = config.atoms.layout(config.counts, config.slot_start)
    return first_clash(layout, config.slots, {False: 1, True: 2, "dyads": 3}[disjoint])


def refuse_clashes(config: Configuration, multi: bool, disjoint: bool | Literal["dyads"]) -> None:
    """Refuse a configuration that is outside the ensemble that it is to define."""
    clash = None if multi else find_clash(config, disjoint)
    if clash is None:
        return
    copies = []
    for index, row in clash:
        atom = config.atoms[index]
        vertices = config.rows(slice(index, index + 1), atom.order)[row]
        shown = (vertices if config.names is None else config.names[vertices])[:8].tolist()
        copies.append(f"the {atom.name!r} on {shown}")
    if not disjoint:
        raise SubconfError(f"{copies[0]} is there twice; multi=True allows parallel copies")
    shared = "join the same two vertices" if disjoint == "dyads" else "share an edge"
    raise SubconfError(f"{copies[0]} and {copies[1]} {shared}, which disjoint={disjoint!r} forbids")


def lifted(start: Configuration, held: Constraints, scaled: Constraints) -> Configuration:
    """A start for a scaled model: each copy once for every twin, in one connected whole.

    Each position steps through its vertex's twins from an offset of its own. Copies that met on
    no edge still meet on none, whatever the offsets. A copy in local pools stays within each set
    of twins.
    """
    factor = scaled.n_vertices // max(start.n_vertices, 1) or 1
    require_memory(12 * factor * len(start.slots), f"a model of {factor} times the size")
    offsets = np.random.default_rng(0).integers(factor, size=len(start.slots), dtype=np.int32)
    offsets[np.repeat(held.local_atoms, np.diff(start.slot_start))] = 0
    twins = np.arange(factor, dtype=np.uint32)[:, None]
    slots = np.empty(factor * len(start.slots), np.int32)
    bounds = start.slot_start[start.atoms.family_start].tolist()
    for shape, (first, last) in zip(start.atoms.shapes, pairwise(bounds), strict=True):
        rows = slots[factor * first : factor * last].reshape(-1, factor, shape.order)
        shifts = offsets[first:last].view(np.uint32).reshape(-1, 1, shape.order)
        copies = start.slots[first:last].reshape(-1, 1, shape.order)
        step = 1 + (1 << 20) // (factor * shape.order)  # Ctrl-C gets a turn between slices.
        for at in (slice(i, i + step) for i in range(0, len(rows), step)):
            rows[at] = (shifts[at] + twins) % factor * start.n_vertices + copies[at]
    if held.local_pools is not None:
        group_by_twins(slots, start, factor)
    return Configuration.trusted(
        scaled.atoms, scaled.counts, slots, scaled.n_vertices, scaled.names
    )
