"""Scale a model by a factor that is not a whole number.

The model is scaled by the next whole number, and its last replica is then thinned to an even
selection of the vertices, by block and by degree. The counts are scaled by the factor itself.
Since the selected degrees add up to those counts only roughly, each pool's degrees are corrected in
proportion. Hubs are cut down to what the smaller model has room for.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.constraints.arrays import FIXED, Constraints, hyperedge_labels, pool_sums
from subconf.ensembles.constraints.scaling import scaled_constraints
from subconf.errors import OutOfMemory, SubconfError, counted
from subconf.structure.arrays import apportioned, encode, run_numbers, starts
from subconf.structure.atom_table import AtomFamily, AtomTable
from subconf.structure.attributes import Attributes

Built = TypeVar("Built")

_SELECTIONS = 16  # So many even selections are compared, by how well their degrees add up.
_MOST_MOVED = 0.2  # If corrections change a larger share of the stubs, the degrees are not kept.
_HUB_ROOM = (1, 0.5, 0.25)  # The shares of the possible partners that a hub gets, tried in turn.


def selected_vertices(
    keys: Sequence[NDArray[Any]], factor: float, weights: NDArray[Any] | None = None
) -> NDArray[np.int64]:
    """Return the vertices of the next whole scale that a model keeps at this one.

    They are all whole replicas, and an even selection from the last, in the order of the `keys`, of
    which the last comes first. Its share of the `weights` is close to its share of the vertices.
    """
    n, whole = len(keys[0]), math.ceil(factor) - 1
    count = round(n * factor) - whole * n
    if not count + whole * n:
        raise SubconfError(
            f"the scale {factor:g} leaves none of {counted(n, 'vertex', 'vertices')}"
        )
    order, steps = np.lexsort(keys), np.arange(count)
    offsets = sorted((np.arange(_SELECTIONS) + 0.5) / _SELECTIONS, key=lambda x: abs(x - 0.5))
    choices = (order[((steps + offset) * n / max(count, 1)).astype(np.int64)] for offset in offsets)
    if weights is None:
        chosen = next(choices)
    else:
        wanted = weights.sum() * (factor - whole)
        chosen = min(choices, key=lambda vertices: abs(weights[vertices].sum() - wanted))
    return np.concatenate([np.arange(whole * n), whole * n + np.sort(chosen)])


def at_fraction(
    held: Constraints,
    attributes: Attributes,
    factor: float,
    build: Callable[[Constraints], Built],
) -> tuple[Built, Attributes]:
    """Return the model that `build` makes of the scaled constraints, and its vertex attributes."""
    if held.local_pools is not None and held.local_pools.any():
        raise SubconfError(
            f"this model repeats parts of itself whole, so its scale cannot be {factor:g}"
        )
    totals = np.bincount(held.vertices, held.degrees, held.n_vertices)
    last_pool = np.zeros(held.n_vertices, np.int64)
    np.maximum.at(last_pool, held.vertices, run_numbers(held.pool_start))
    blocks = [] if held.blocks is None else [encode(held.blocks)[1]]
    kept = selected_vertices([totals, last_pool, *blocks], factor, totals)
    grown = scaled_constraints(held, math.ceil(factor))
    thinned = _on_vertices(grown, kept)
    thinned = replace(thinned, counts=_counts(thinned, factor / math.ceil(factor)))
    if hyperedge_labels(grown) is not None:
        thinned = _without_absent_hyperedges(thinned)
    cause = "they cannot have about the same degrees"
    for room in _HUB_ROOM:
        if (constraints := _corrected(thinned, room)) is None:
            break
        try:
            model = build(constraints)
        except OutOfMemory:
            raise
        except SubconfError as error:
            cause = str(error)
            continue
        return model, {key: values[kept % len(values)] for key, values in attributes.items()}
    raise SubconfError(
        f"the scale {factor:g} leaves {counted(len(kept), 'vertex', 'vertices')}, and {cause}; "
        "choose a larger scale, or a whole number"
    )


def _on_vertices(held: Constraints, kept: NDArray[np.int64]) -> Constraints:
    """The pools on these vertices alone, which are numbered anew. The counts stay as they are."""
    number = np.full(held.n_vertices, -1, np.int32)
    number[kept] = np.arange(len(kept))
    entries = np.flatnonzero(number[held.vertices] >= 0)
    return replace(
        held,
        pool_start=entries.searchsorted(held.pool_start),
        vertices=number[held.vertices[entries]],
        degrees=held.degrees[entries],
        n_vertices=len(kept),
        names=None if held.names is None else held.names[kept],
        blocks=None if held.blocks is None else held.blocks[kept],
    )


def _counts(held: Constraints, share: float) -> NDArray[Any]:
    """That share of each count. What rounding takes from large atoms goes to smaller ones."""
    if not held.whole:
        return held.counts * share
    counts, sizes = np.zeros_like(held.counts), held.atoms.edge_counts
    edges_left = share * float(held.counts @ sizes)
    present = np.unique(sizes[held.counts > 0])[::-1].tolist()
    for size in present:
        own, smaller = held.counts[sizes == size], float(held.counts @ (sizes * (sizes <= size)))
        wanted = min(edges_left / smaller if size else share, 1) * own.sum()
        total = round(wanted) if size == present[-1] else math.floor(wanted)
        counts[sizes == size] = apportioned(total, own)
        edges_left -= total * size
    return counts


def _without_absent_hyperedges(held: Constraints) -> Constraints:
    """Drop the distinguishable hyperedges that have no copy left."""
    present, families = held.counts > 0, []
    for family, (shape, atoms) in zip(held.atoms.families, held.atoms.spans(), strict=True):
        assert family.labels is not None
        if present[atoms].any():
            families.append(AtomFamily(shape, family.labels[present[atoms]]))
    return replace(
        held,
        atoms=AtomTable(families),
        counts=held.counts[present],
        position_pool=held.position_pool[present.repeat(held.atoms.orders)],
    )


def _corrected(held: Constraints, room: float) -> Constraints | None:
    """Make each pool's degrees add up to its stubs. The result is None if that changes too much."""
    pool, degrees = run_numbers(held.pool_start), held.degrees.astype(float)
    limits = np.where(held.pool_kind == FIXED, _largest_degrees(held, room), 1)
    degrees = np.minimum(degrees, limits[pool])
    missing = np.where(held.pool_kind == FIXED, held.pool_stubs - pool_sums(held, degrees), 0)
    for p in np.flatnonzero(missing).tolist():
        own = degrees[held.entries(p)]
        if missing[p] > (limits[p] - own).sum():
            return None
        while abs(missing[p]) > 1e-12 * held.pool_stubs[p]:
            # A vertex gives up its last stub only if the others have none to spare.
            spare = own - 1 if held.whole and (own - 1).sum() >= -missing[p] else own
            weights = own * (own < limits[p]) if missing[p] > 0 else spare
            amount = abs(missing[p])
            steps = (
                apportioned(int(amount), weights)
                if held.whole
                else amount * weights / weights.sum()
            )
            own[:] = np.minimum(own + np.sign(missing[p]) * steps, limits[p])
            missing[p] = held.pool_stubs[p] - own.sum()
    if np.abs(degrees - held.degrees).sum() > _MOST_MOVED * held.pool_stubs.sum():
        return None
    kept = degrees > 0
    return replace(
        held,
        pool_start=starts(np.bincount(pool[kept], minlength=held.n_pools)),
        vertices=held.vertices[kept],
        degrees=degrees[kept].astype(held.degrees.dtype),
    )


def _largest_degrees(held: Constraints, room: float) -> NDArray[Any]:
    """A bound on the degrees of each pool: a vertex lies once in a copy, and has few partners."""
    pools, sizes = held.position_pool, np.diff(held.pool_start)
    most = held.counts.repeat(held.atoms.orders).astype(float)
    first = held.atoms.position_start[:-1][held.atoms.orders == 2]
    for near, far in ((first, first + 1), (first + 1, first)):
        partners = sizes[pools[far]] - (pools[far] == pools[near])
        most[near] = np.minimum(most[near], np.ceil(room * partners.clip(min=0)))
    return np.bincount(pools, most, held.n_pools)
