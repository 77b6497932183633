"""Make up for the triangles of a hypergraph that run across its patches.

The fit counts only what lies within patches. Where hubs lie in many patches, most triangles run
across them, and their number changes with every swap and with the number of replicas. With one
replica, the kernel is told to count in the whole projection. With more, a lift is measured, as
trial.py does for a graph, and the patches are rewired to hold the rest.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from subconf.look_alikes.hyperedges import (
    CLUSTERING,
    PAIRS,
    TRIANGLES,
    Copying,
    HyperedgePatches,
    whole_counts,
)
from subconf.structure.configuration import Configuration

# Up to this share of a count may lie across patches, and be taken to survive as the real ones did.
# The error is a part of that share, and the fit then keeps the rare nested motifs better.
_CROSSING = 0.1
_ROUNDS = 5  # The most times that a lift is measured.
_EFFORT = 0.1  # The swaps that a round may propose, as a share of those of the fit.
# These count vertices and pairs. Small lifts are drawn until they have the first number together.
# A lift is measured on as many replicas as give the second, or on ten if the third allows it.
_FEWEST_ITEMS, _LIFTED_ITEMS, _MOST_ITEMS = 20_000, 500_000, 30_000_000
_SLOPES = 1, 4  # The range of what a lift is taken to gain with each triangle within a patch.


def has_crossings(patches: HyperedgePatches) -> bool:
    """Whether so much lies across the patches that it must be measured."""
    return bool((np.abs(patches.across) > _CROSSING * (np.abs(patches.whole) + 1)).any())


def corrected(
    patches: HyperedgePatches, factor: int, repeats: bool, rng: np.random.Generator
) -> NDArray[np.int32]:
    """Return the member at each slot, rewired so that a lift by `factor` has the real counts."""
    whole, size, tolerances = patches.whole, np.abs(patches.whole), _tolerances(patches)
    if factor == 1 and not patches.config.atoms.directed:
        return patches.towards(whole, size, repeats, Copying(), rng, whole=True)[1]
    if factor == 1:  # The kernel joins tails to tails too, so its whole projection would be wrong.
        patches = replace(patches, member=patches.rewired(1, repeats, Copying(), rng)[0])
    lifts, within = _lifts(patches, factor, rng), patches.counts()
    slope, last, best = np.ones(len(whole)), (0.0, 0.0), (math.inf, patches.member)
    for rounds_left in reversed(range(_ROUNDS)):
        # With more replicas than were drawn, what runs across patches is rarer in proportion.
        across = np.nan_to_num(_lifted_counts(patches, lifts) - within) * lifts.shape[1] / factor
        found = within + across
        gap = float((np.abs(found - whole) / tolerances)[[PAIRS, CLUSTERING, TRIANGLES]].max())
        if gap < best[0]:
            best = gap, patches.member
        if gap <= 1 or not rounds_left:
            break
        # Triangles within patches bring hubs together, and so make more across them. The slope is
        # that of the secant from the last round, and at first from a lift without triangles.
        now = within[TRIANGLES], found[TRIANGLES]
        if abs(now[0] - last[0]) > tolerances[TRIANGLES]:
            slope[TRIANGLES] = np.clip((now[1] - last[1]) / (now[0] - last[0]), *_SLOPES)
        target, last = within + (whole - found) / slope, now
        target[TRIANGLES:] = np.maximum(target[TRIANGLES:], 0)
        within, member, _ = patches.towards(target, size, repeats, Copying(1), rng, effort=_EFFORT)
        patches = replace(patches, member=member)
    return best[1]


def _tolerances(patches: HyperedgePatches) -> NDArray[np.float64]:
    """The gap in each count that is negligible: half of its aim's, or of its scatter by chance."""
    size = np.abs(patches.whole) + 1
    return np.asarray(np.maximum(patches.aims()[0] * size, np.sqrt(size)) / 2)


def _lifts(patches: HyperedgePatches, factor: int, rng: np.random.Generator) -> NDArray[np.int32]:
    """Draw lifts on separate vertices. Return the vertex for each lift, copy and member."""
    n = patches.config.n_vertices
    size = n + max(len(patches.member), int(patches.whole[PAIRS]))
    drawn = min(factor, max(_LIFTED_ITEMS // size, 10), max(_MOST_ITEMS // size, 2))
    n_lifts = 1 if factor == 1 else max(_FEWEST_ITEMS // (drawn * size), 1)
    replicas = patches.vertex + n * np.arange(n_lifts * drawn, dtype=np.int32)[:, None]
    return rng.permuted(replicas.reshape(n_lifts, drawn, -1), axis=1)


def _lifted_counts(patches: HyperedgePatches, lifts: NDArray[np.int32]) -> NDArray[np.float64]:
    """The `whole_counts` of the lifts, for one replica."""
    config, copies = patches.config, lifts.reshape(-1, len(patches.vertex))
    by_atom, k = np.split(patches.member, config._slot_start[1:-1]), len(copies)
    slots = np.concatenate([copies.take(own, axis=1).ravel() for own in by_atom])
    lifted = Configuration._trusted(config.atoms, config.counts * k, slots, config.n_vertices * k)
    return whole_counts(lifted) / k
