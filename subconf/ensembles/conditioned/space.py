"""The geometry of the vertices' positions: their order in space, and their usual distances."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from subconf._core.sorting import sorting
from subconf.errors import SubconfError
from subconf.structure.slices import pieces

_KEY_BITS, _MOST_AXES = 48, 8
_RANGES_PER_DOUBLING = 2
# Distances are measured from so many vertices: to the nearest other one, and to all others.
_NEAREST_CENTRES, _COUNTING_CENTRES = 4096, 256
_PIECE = 1 << 16  # SciPy does not notice Ctrl-C, so it gets only so many points at once.


def spatial_order(positions: NDArray[np.float64]) -> NDArray[np.int32]:
    """The vertices in an order in which those that are close together are near in space.

    Space is halved again and again, along each of its widest axes in turn. A vertex's key has a bit
    for the half that it lies in each time.
    """
    widths = np.ptp(positions, axis=0)
    axes = np.argsort(-widths, kind="stable")[:_MOST_AXES]
    n_bits, shifted = _KEY_BITS // len(axes), (positions - positions.min(axis=0)).T[axes]
    cells = (shifted / (widths.max() or 1) * (2**n_bits - 1)).astype(np.int64)
    keys = np.zeros(len(positions), np.int64)
    for bit in reversed(range(n_bits)):
        for column in cells:
            keys = 2 * keys + (column >> bit & 1)
    return sorting(keys).astype(np.int32)


def default_cuts(positions: NDArray[np.float64]) -> NDArray[np.float64]:
    """A geometric series of lengths, at which the ranges are cut.

    It depends on the positions alone, so that every sample would choose the same. It starts just
    above the usual distance to a nearest neighbour, half a step off, so that no cut falls on a
    length that is common in a square lattice.
    """
    from scipy.spatial import KDTree

    widest = np.linalg.norm(np.ptp(positions, axis=0)) if len(positions) else 0
    if not widest:
        raise SubconfError("all vertices have the same position, so no edge has a length")
    centres = np.unique(_centres(positions, _NEAREST_CENTRES), axis=0)
    nearest = np.full(len(centres), widest)
    for piece in pieces(positions, _PIECE):
        distances = KDTree(np.unique(piece, axis=0)).query(centres, k=2)[0]
        nearest = np.minimum(nearest, np.where(distances > 0, distances, widest).min(axis=1))
    usual = np.median(nearest)
    steps = np.arange(0.5, max(1, _RANGES_PER_DOUBLING * np.log2(widest / usual)))
    return np.asarray(usual * 2 ** (steps / _RANGES_PER_DOUBLING))


def pairs_in_ranges(positions: NDArray[np.float64], ends: NDArray[np.float64]) -> NDArray[np.int64]:
    """The pairs around some of the vertices, in the ranges of length that have these ends."""
    from scipy.spatial import KDTree

    centres = KDTree(_centres(positions, _COUNTING_CENTRES))
    within = sum(
        centres.count_neighbors(KDTree(piece), ends) for piece in pieces(positions, _PIECE)
    )
    return np.diff(within, prepend=centres.n)


def _centres(positions: NDArray[np.float64], most: int) -> NDArray[np.float64]:
    return np.random.default_rng(0).choice(positions, min(most, len(positions)), replace=False)
