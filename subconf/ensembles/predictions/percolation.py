"""The giant component and its threshold, from generating functions (Karrer and Newman, 2010)."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.predictions.reach import Reach
from subconf.ensembles.predictions.stubs import Stubs
from subconf.errors import SubconfError

Floats = NDArray[np.float64]

_FLOOR = 1e-9  # Keeps logarithms finite where a stub always leads to the giant component.
_NEWTON_STEPS = 100
_DENSE_POOLS = 200


class _Root(NamedTuple):
    """One orbit of a family: where a stub of each atom's pool `own` may stand."""

    reach: Reach
    own: NDArray[np.int32]
    weights: Floats
    pools: NDArray[np.int32]


def giant_component(stubs: Stubs, bond: float, site: float, component: str) -> float:
    """The share of all vertices that lie in the largest component."""
    from scipy.sparse.linalg import LinearOperator, gmres

    for what, value in (("bond", bond), ("site", site)):
        if not isinstance(value, Real) or not 0 <= value <= 1:
            raise SubconfError(f"{what} is a probability, from 0 to 1, not {value!r}")
    roots, n_pools = _roots(stubs, component), len(stubs.share)
    chances = [root.reach.chances(float(bond), float(site)) for root in roots]
    if not roots:
        return 0.0
    # `dead_end` is the chance that a stub does not lead to the giant component. Its equation is
    # convex, so Newton's method climbs from zero to the least solution.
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
    inside = stubs.sizes * (1 - _through_vertices(stubs, np.clip(image, 1e-300, 1))[0])
    # Parts that no copy joins, such as separate blocks, have giant components of their own.
    share = np.bincount(_parts(stubs, roots), inside).max() / stubs.n_vertices
    return float(site * share) if share > 1e-5 else 0.0


def percolation_threshold(stubs: Stubs, kind: str, component: str) -> float:
    """The least probability of keeping an edge, or a vertex, that leaves a giant component."""
    from scipy.optimize import brentq
    from scipy.sparse.linalg import eigs

    if kind not in ("bond", "site"):
        raise SubconfError(f"kind must be 'bond' or 'site', not {kind!r}")
    roots, ones = _roots(stubs, component), np.ones(len(stubs.share))
    vertex_slope = _through_vertices(stubs, ones)[2]

    def growth(kept: float) -> float:
        """The mean number of stubs that one stub leads on to, less one."""
        bond, site = (kept, 1.0) if kind == "bond" else (1.0, kept)
        chances = [root.reach.chances(bond, site) for root in roots]
        branching = _through_copies(roots, chances, ones)[1] @ vertex_slope
        if len(ones) <= _DENSE_POOLS:
            return np.linalg.eigvals(branching @ np.eye(len(ones))).real.max() - 1
        if not (branching @ ones).any():
            return -1
        return eigs(branching, 1, which="LR", v0=ones, tol=1e-10)[0][0].real - 1

    if not roots or (whole := growth(1.0)) < -1e-12:
        return math.inf
    return 1.0 if whole < 1e-12 else float(brentq(growth, 0, 1, xtol=1e-12))


def _roots(stubs: Stubs, component: str) -> list[_Root]:
    if component not in ("weak", "in", "out"):
        raise SubconfError(f"component must be 'weak', 'in' or 'out', not {component!r}")
    roots = []
    for twins, counts, pools in stubs.families:
        atom, arcs = twins.atom, twins.adjacency()
        if atom.directed:
            arcs = {"weak": arcs + arcs.T, "in": arcs, "out": arcs.T}[component]
        for orbit in atom.orbits:
            root = twins.first.index(orbit[0])
            weights = len(orbit) * counts * stubs.share[pools[:, root]]
            roots.append(_Root(Reach(twins, arcs, root), pools[:, root], weights, pools))
    return roots


def _through_vertices(stubs: Stubs, dead_end: Floats) -> tuple[Floats, Floats, Any]:
    """The chance that all of a vertex's stubs are dead ends, for each class; that its other
    stubs are, for each pool by which it is entered; and the derivative of the latter."""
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
    """The chance that a stub of each pool is a dead end, and its derivative by `onward`."""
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


def _parts(stubs: Stubs, roots: list[_Root]) -> NDArray[np.int32]:
    """For each class of vertices, the part of the network that it lies in."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n_classes, n_pools = stubs.degrees.shape
    kind, pool = stubs.degrees.nonzero()
    links = [np.array([n_pools + kind, pool])]
    for root in roots:
        reached = root.pools[:, root.reach.chances(1, 1)[0][0] > 0]
        links.append(np.array([root.own.repeat(reached.shape[1]), reached.ravel()]))
    ends = np.concatenate(links, axis=1)
    graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), (n_pools + n_classes,) * 2)
    return connected_components(graph, directed=False)[1][n_pools:]
