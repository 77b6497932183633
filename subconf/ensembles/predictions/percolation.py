"""The giant component and its threshold, from generating functions.

The method is the branching process of Karrer and Newman, Phys. Rev. E 82, 066118 (2010). A stub is
a *dead end* if its copy does not lead to the giant component. The chance of that, for each pool,
solves a fixed-point equation with two steps: through a copy to its other vertices, and through
those vertices to their other stubs. There is a giant component if a stub leads on to more than one
further stub on average.
"""

from __future__ import annotations

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.predictions.crowding import cubed_windows, repeated_edges, windows
from subconf.ensembles.predictions.reach import Reach
from subconf.ensembles.predictions.stubs import Stubs
from subconf.ensembles.predictions.tensors import check_size
from subconf.errors import SubconfError

Floats = NDArray[np.float64]

# The least chance of a dead end. It keeps logarithms finite if a stub always leads on.
_FLOOR = 1e-9
_NEWTON_STEPS = 100
# Up to this many pools, eigenvalues are found from a dense matrix.
_DENSE_POOLS = 200
# Two parts count as surely joined if they expect so many links. They then lack any in only 1 of
# 22,000 samples.
_SURE_LINKS = 10


class _Root(NamedTuple):
    """One orbit of a family of atoms, as a place where a stub enters a copy.

    For each atom of the family, `own` is the orbit's pool, `weights` is the chance that a stub of
    that pool lies in this orbit, and `pools` has the pool of each class of positions.
    """

    reach: Reach
    own: NDArray[np.int32]
    weights: Floats
    pools: NDArray[np.int32]


def checked_chances(bond: float, site: float) -> tuple[float, float]:
    for what, value in (("bond", bond), ("site", site)):
        if not isinstance(value, Real) or not 0 <= value <= 1:
            raise SubconfError(f"{what} is a probability, from 0 to 1, not {value!r}")
    return float(bond), float(site)


def checked_component(component: str) -> str:
    if not isinstance(component, str) or component not in ("weak", "in", "out"):
        raise SubconfError(f"component must be 'weak', 'in' or 'out', not {component!r}")
    return component


def giant_component(stubs: Stubs, bond: float, site: float, component: str) -> tuple[float, float]:
    """The share of all vertices in the largest component, and an estimate of its error."""
    from scipy.sparse.linalg import LinearOperator, gmres

    roots, n_pools = roots_of(stubs, component), len(stubs.share)
    chances = [root.reach.chances(bond, site) for root in roots]
    if not stubs.pool_edges.nnz or not bond * site:
        return 0.0, 0.0
    # The equation for the chance of a dead end is convex, so Newton's method climbs from zero to
    # its least solution.
    dead_end = np.full(n_pools, _FLOOR)
    for _ in range(_NEWTON_STEPS):
        _, onward, vertex_slope = _through_vertices(stubs, dead_end)
        image, copy_slope = _through_copies(roots, chances, onward)
        gap = np.maximum(image, _FLOOR) - dead_end
        if np.abs(gap).max() < 1e-11:
            break
        identity = LinearOperator((n_pools, n_pools), lambda x: x, dtype=float)
        step = gmres(identity - copy_slope @ vertex_slope, gap, rtol=1e-5, restart=50, maxiter=4)[0]
        dead_end = np.clip(dead_end + np.maximum(step, gap), _FLOOR, 1)
    outside = stubs.sizes * _through_vertices(stubs, np.clip(image, 1e-300, 1))[0]
    inside = site * (stubs.sizes - outside)
    # Parts that no copy joins, such as separate blocks, have giant components of their own.
    share, surely = (
        _largest_part(stubs, roots, inside, bond, least) / stubs.n_vertices
        for least in (0, _SURE_LINKS)
    )
    # In a finite network the result is blurred by about window^3 / distance^2, where the distance
    # is that from the threshold, but at least the window (see `crowding`). The logarithm allows for
    # the largest finite component being larger than a typical one.
    ends = stubs.pool_edges.sum(axis=1)
    cube = max(cubed_windows(stubs, outside) @ ends / ends.sum(), _FLOOR**3)
    distance = max(1 - _growth(copy_slope @ vertex_slope), cube ** (1 / 3))
    error = 2 * cube / distance**2 * (1 + math.log(distance**3 / cube)) + share - surely
    error += share * repeated_edges(stubs) / ends.sum() / min(distance, 1)
    return share if share > 1e-5 * site else 0.0, min(error, 1.0)


def percolation_threshold(stubs: Stubs, kind: str, component: str) -> tuple[float, float]:
    """The least probability of keeping an edge, or a vertex, that leaves a giant component.

    The second number is the relative width of the transition. If even the whole graph has no giant
    component, the threshold is infinite. The width is then 0 if the graph is clearly below the
    transition, and otherwise infinite.
    """
    from scipy.optimize import brentq
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import aslinearoperator

    if not stubs.pool_edges.nnz:
        return math.inf, 0.0
    roots, ones = roots_of(stubs, component), np.ones(len(stubs.share))
    vertex_slope = _through_vertices(stubs, ones)[2]

    def growth(kept: float, slope: Any = vertex_slope) -> float:
        """The mean number of stubs that one stub leads on to, less one."""
        bond, site = (kept, 1.0) if kind == "bond" else (1.0, kept)
        chances = [root.reach.chances(bond, site) for root in roots]
        return _growth(_through_copies(roots, chances, ones)[1] @ slope) - 1

    widths = windows(stubs)
    if (whole := growth(1.0)) < -1e-12:
        return math.inf, 0.0 if -whole > 3 * widths.max() else math.inf
    value = 1.0 if whole < 1e-12 else float(brentq(growth, 0, 1, xtol=1e-12))
    # Each pool's window counts as far as that pool bears on the growth. A few copies of a rare atom
    # have a wide window, but leave the threshold as sharp as it was.
    width = growth(value, aslinearoperator(diags_array(1 + widths)) @ vertex_slope)
    return value, width + repeated_edges(stubs) / stubs.pool_edges.sum()


def _growth(branching: Any) -> float:
    """The factor by which the reached stubs multiply at each step: the leading eigenvalue."""
    from scipy.sparse.linalg import ArpackError, eigs

    ones = np.ones(branching.shape[0])
    if len(ones) <= _DENSE_POOLS:
        return float(np.linalg.eigvals(branching @ np.eye(len(ones))).real.max())
    if not (branching @ ones).any():
        return 0.0
    try:
        return float(eigs(branching, 1, which="LR", v0=ones, tol=1e-10, maxiter=300)[0][0].real)
    except ArpackError:
        raise SubconfError("the formula's equations do not converge for so many pools") from None


def roots_of(stubs: Stubs, component: str) -> list[_Root]:
    """Every place where a stub can enter a copy, for this kind of component."""
    roots = []
    for merged, counts, pools in stubs.families:
        atom, arcs = merged.atom, merged.adjacency()
        if atom.directed:
            arcs = {"weak": arcs + arcs.T, "in": arcs, "out": arcs.T}[component]
        for orbit in atom.orbits:
            root = merged.first.index(orbit[0])
            weights = len(orbit) * counts * stubs.share[pools[:, root]]
            roots.append(_Root(Reach(merged, arcs, root), pools[:, root], weights, pools))
    return roots


def _through_vertices(stubs: Stubs, dead_end: Floats) -> tuple[Floats, Floats, Any]:
    """Take the step through a vertex, given each pool's chance of a dead end.

    Returns, for each class, the chance that all of a vertex's stubs are dead ends; for each pool,
    the chance that all other stubs of a vertex that is entered by it are; and the derivative of the
    latter by `dead_end`.
    """
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import aslinearoperator as operator

    degrees = stubs.degrees
    cut_off = np.exp(degrees @ np.where(stubs.fixed, np.log(dead_end), dead_end - 1))
    scale = np.where(stubs.fixed, 1 / np.maximum(dead_end, _FLOOR), 1)
    entered = diags_array(scale * stubs.share) @ degrees.T @ diags_array(stubs.sizes * cut_off)
    onward = entered.sum(axis=1)
    same_stub = diags_array(stubs.fixed * onward * scale)
    slope = operator(entered) @ operator(degrees @ diags_array(scale)) - operator(same_stub)
    return cut_off, onward, slope


def _through_copies(
    roots: list[_Root], chances: list[tuple[NDArray[np.int64], Floats]], onward: Floats
) -> tuple[Floats, Any]:
    """Take the step through a copy: each pool's chance of a dead end, and its derivative.

    `onward` is, for each pool, the chance that a vertex that is entered by it leads nowhere.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.linalg import aslinearoperator

    n_pools, onward = len(onward), np.maximum(onward, 1e-100)
    alive, entries = np.zeros(n_pools), []
    for root, (sets, chance) in zip(roots, chances, strict=True):
        beyond = onward[root.pools]
        terms = np.exp(np.log(beyond) @ sets.T) * chance
        alive += np.bincount(root.own, root.weights * (1 - terms.sum(axis=1)), n_pools)
        slopes = root.weights[:, None] * (terms @ sets) / beyond
        entries.append((slopes.ravel(), root.own.repeat(sets.shape[1]), root.pools.ravel()))
    values, rows, columns = map(np.concatenate, zip(*entries, strict=True))
    return 1 - alive, aslinearoperator(coo_array((values, (rows, columns)), (n_pools, n_pools)))


def _largest_part(
    stubs: Stubs, roots: list[_Root], inside: Floats, bond: float, least: float
) -> float:
    """The number of vertices in the largest giant component, as a model may have several.

    `inside` has, for each class, the vertices that lie in some giant component. Two pools belong to
    the same one if more than `least` of its copies or vertices are expected to join them. If
    `least` is positive, those joins must also lead both ways.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    member = (stubs.degrees > 0).astype(float)
    check_size((np.diff(member.indptr) ** 2.0).sum())
    present = stubs.degrees.minimum(1)
    links = present.T @ (present * inside[:, None])
    # The share of each pool's stubs that lie at a vertex of a giant component.
    alive = stubs.degrees.T @ inside * stubs.share
    for root in roots:
        reached = root.pools[:, root.reach.chances(1, 1)[0][0] > 0]
        copies = root.weights / stubs.share[root.own] * bond * alive[root.own]
        values = copies[:, None] * alive[reached]
        ends = root.own.repeat(reached.shape[1]), reached.ravel()
        links = links + coo_array((values.ravel(), ends), links.shape)
    part = connected_components(links > least, connection="strong" if least else "weak")[1]
    placed = np.diff(member.indptr) > 0
    chief_pool = stubs.degrees.argmax(axis=1)
    return float(np.bincount(part[chief_pool], inside * placed).max())
