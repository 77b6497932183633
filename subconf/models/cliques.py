"""Models whose atoms are cliques or bicliques: clustered graphs, complexes and hypergraphs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subconf._core.progress import shows_progress
from subconf._core.runtime import whole_number
from subconf.ensembles.constraints.from_arguments import Pool, stated_constraints
from subconf.ensembles.constraints.overlaps import Disjoint
from subconf.errors import SubconfError
from subconf.models.common import Either, ensemble, require_equal_sums, sequence
from subconf.structure.arrays import check_amounts, numbers
from subconf.structure.atom import Atom, shared_labelled
from subconf.structure.atom_table import AtomFamily, AtomTable
from subconf.structure.catalogue import clique
from subconf.structure.grouping import groups, row_groups
from subconf.structure.hyperedge import shared_hyperedge
from subconf.structure.outline import MAX_ORDER
from subconf.structure.vertex_values import in_one_order

__all__ = ["clustered", "directed_hypergraph", "hypergraph", "simplicial"]


def clustered(
    edges: ArrayLike,
    triangles: ArrayLike,
    *,
    canonical: bool = False,
    multi: bool = False,
    disjoint: Disjoint = False,
    names: Iterable[Any] | None = None,
) -> Either:
    """Random graphs in which each vertex lies on given numbers of edges and triangles.

    Parameters
    ----------
    edges : array_like, shape (N,)
        The number of single edges at each vertex, not counting those of its triangles.
    triangles : array_like, shape (N,)
        The number of triangles at each vertex.
    canonical : bool, default False
        If True, the constraints hold only on average, and may be real numbers.
    multi : bool, default False
        Allow the same edge or triangle more than once. Exact samples then follow stub matching, and
        are not uniform.
    disjoint : bool or "dyads", default False
        If True, no two copies may share an edge, so that each degree is exactly ``edges + 2 *
        triangles``. It cannot be combined with `canonical` or `multi`.
    names : sequence, optional
        A distinct name for each vertex. By default they are the keys of the degrees, if those have
        keys.

    Returns
    -------
    Microcanonical or Canonical
        The model. ``model.sample(rng).project()`` gives a `Graph`.

    References
    ----------
    .. [1] Newman, "Random graphs with clustering", Physical Review Letters 103 (2009).
    .. [2] Miller, "Percolation and epidemics in random clustered networks", Physical Review E 80
       (2009).

    Examples
    --------
    >>> import subconf as sc
    >>> model = sc.models.clustered([0, 1, 1, 0, 0], [2, 1, 1, 1, 1], disjoint=True)
    >>> model.sample(rng=0).project().degrees().tolist()
    [4, 3, 3, 2, 2]
    """
    return ensemble(
        canonical, multi, disjoint, degrees={"edge": edges, "triangle": triangles}, names=names
    )


def simplicial(
    degrees: ArrayLike | Mapping[int, ArrayLike],
    dimension: int = 2,
    *,
    canonical: bool = False,
    multi: bool = False,
    disjoint: Disjoint = False,
    names: Iterable[Any] | None = None,
) -> Either:
    """Random simplicial complexes in which each vertex lies in a given number of simplices.

    A simplex of dimension d is a copy of ``clique(d + 1)``. Its faces are implied, and not listed.

    Parameters
    ----------
    degrees : array_like or mapping
        The number of simplices at each vertex, or a mapping from a dimension to the degrees for
        that dimension.
    dimension : int, default 2
        The dimension of the simplices, unless `degrees` is a mapping.
    canonical : bool, default False
        If True, the constraints hold only on average, and may be real numbers.
    multi : bool, default False
        Allow the same simplex more than once. Exact samples then follow stub matching, and are not
        uniform.
    disjoint : bool or "dyads", default False
        If True, no two simplices may share an edge. It cannot be combined with `canonical` or
        `multi`.
    names : sequence, optional
        A distinct name for each vertex. By default they are the keys of the degrees, if those have
        keys.

    Returns
    -------
    Microcanonical or Canonical
        The model. ``model.sample(rng)`` gives a `Configuration`, whose copies are the simplices.

    References
    ----------
    .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Sec.
       V.3.

    Examples
    --------
    >>> import subconf as sc
    >>> sc.models.simplicial([2, 1, 1, 1, 1]).sample(rng=0)
    <Configuration on 5 vertices: 2 triangle>
    """
    by_dimension = degrees if isinstance(degrees, Mapping) else {dimension: degrees}
    by_size = {whole_number(d, "a dimension") + 1: values for d, values in by_dimension.items()}
    return hypergraph(by_size, canonical=canonical, multi=multi, disjoint=disjoint, names=names)


@shows_progress("Building a model")
def hypergraph(
    degrees: ArrayLike | Mapping[int, ArrayLike],
    sizes: ArrayLike | None = None,
    *,
    distinguishable: bool = False,
    canonical: bool = False,
    multi: bool = False,
    disjoint: Disjoint = False,
    names: Iterable[Any] | None = None,
) -> Either:
    """Random hypergraphs with given degrees and sizes of hyperedges.

    A hyperedge of k vertices is a copy of ``clique(k)``.

    Parameters
    ----------
    degrees : array_like or mapping
        The number of hyperedges at each vertex, or a mapping from a size to the degrees for that
        size.
    sizes : array_like, optional
        The size of each hyperedge, at least 1. It is needed unless `degrees` is a mapping.
    distinguishable : bool, default False
        If True, each hyperedge has an identity: hyperedge i is the clique whose labels are all i.
        Two may then hold the same vertices, a size may be 0, and the ensemble is that of
        `bipartite`. With `canonical` the two differ. Here a hyperedge keeps its size and occurs
        once on average; there it occurs once and keeps its size on average.
    canonical : bool, default False
        If True, the constraints hold only on average, and may be real numbers.
    multi : bool, default False
        Allow the same hyperedge more than once. Exact samples then follow stub matching, and are
        not uniform.
    disjoint : bool or "dyads", default False
        If True, two hyperedges share at most one vertex, so the hypergraph is linear. It cannot be
        combined with `canonical` or `multi`.
    names : sequence, optional
        A distinct name for each vertex. By default they are the keys of the degrees, if those have
        keys.

    Returns
    -------
    Microcanonical or Canonical
        The model. ``model.sample(rng)`` gives a `Configuration`, whose copies are the hyperedges.

    References
    ----------
    .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Sec. V.3
       and Eq. 49.

    Examples
    --------
    >>> import subconf as sc
    >>> config = sc.models.hypergraph([2, 2, 1, 1, 1, 1], sizes=[3, 3, 2]).sample(rng=0)
    >>> config["triangle"].shape, config["edge"].shape
    ((2, 3), (1, 2))
    """
    if isinstance(degrees, Mapping):
        if sizes is not None or distinguishable:
            raise SubconfError("degrees by size take no sizes, and cannot be distinguishable")
        by_atom = {clique(size): values for size, values in degrees.items()}
        return ensemble(canonical, multi, disjoint, degrees=by_atom, names=names)
    if sizes is None:
        raise SubconfError("give each hyperedge's size, or the degrees as a mapping from sizes")
    (total,), names = in_one_order([degrees], names)
    degrees = sequence(total, "the degrees")
    sizes = _sizes(sequence(sizes, "the sizes"), may_be_empty=distinguishable)
    require_equal_sums(degrees, sizes, "the degrees", "the hyperedges' sizes")
    if not distinguishable:
        counts = cliques_of_sizes(sizes)
        return ensemble(canonical, multi, disjoint, degrees=degrees, counts=counts, names=names)
    # These are the pool and the vertices of the same hypergraph without identities.
    plain = stated_constraints(degrees, cliques_of_sizes(sizes), None, None, names, not canonical)
    atoms = distinguishable_hyperedges(sizes)
    constraints = replace(
        plain,
        atoms=atoms,
        counts=np.ones(len(atoms), plain.counts.dtype),
        position_pool=np.zeros(atoms.position_start[-1], np.int32),
    )
    return ensemble(canonical, multi, disjoint, constraints=constraints)


@shows_progress("Building a model")
def directed_hypergraph(
    out_degrees: ArrayLike,
    in_degrees: ArrayLike,
    sizes: ArrayLike,
    *,
    canonical: bool = False,
    multi: bool = False,
    disjoint: Disjoint = False,
    names: Iterable[Any] | None = None,
) -> Either:
    """Random directed hypergraphs with given degrees and sizes of hyperedges.

    A directed hyperedge has two sets of vertices, its tail and its head, with an arc from each
    vertex of the tail to each of the head. It is a copy of ``biclique(tail, head, directed=True)``.

    Parameters
    ----------
    out_degrees, in_degrees : array_like, shape (N,)
        The numbers of tails, and of heads, that each vertex lies in.
    sizes : array_like, shape (n_hyperedges, 2)
        The size of each hyperedge's tail and head, both at least 1.
    canonical : bool, default False
        If True, the constraints hold only on average, and may be real numbers.
    multi : bool, default False
        Allow the same hyperedge more than once. Exact samples then follow stub matching, and are
        not uniform.
    disjoint : bool or "dyads", default False
        If True, no two copies may share an edge. With "dyads", no two may join the same two
        vertices, in any direction or layer. It cannot be combined with `canonical` or `multi`.
    names : sequence, optional
        A distinct name for each vertex. By default they are the keys of the degrees, if those have
        keys.

    Returns
    -------
    Microcanonical or Canonical
        The model. ``model.sample(rng)`` gives a `Configuration`, whose copies are the hyperedges.

    References
    ----------
    .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Sec.
       V.4.

    Examples
    --------
    >>> import subconf as sc
    >>> model = sc.models.directed_hypergraph([1, 1, 0], [0, 0, 1], sizes=[(2, 1)])
    >>> model.sample(rng=0).project().degrees().tolist()
    [[1, 0], [1, 0], [0, 2]]
    """
    sizes = numbers(sizes, "the sizes")
    if sizes.shape[1:] != (2,):
        raise SubconfError(f"sizes must have a row (tail, head) for each hyperedge: {sizes.shape}")
    tails, heads = _sizes(sizes[:, 0]), _sizes(sizes[:, 1])
    both, names = in_one_order([out_degrees, in_degrees], names)
    degrees = sequence(both[0], "the out-degrees"), sequence(both[1], "the in-degrees")
    require_equal_sums(degrees[0], tails, "the out-degrees", "the tails' sizes")
    require_equal_sums(degrees[1], heads, "the in-degrees", "the heads' sizes")
    alike = row_groups(np.column_stack([tails, heads]))
    atoms = [shared_hyperedge(tails.item(i), 0, heads.item(i)) for i in alike.first.tolist()]
    pools = [
        Pool([(atom, 0) for atom in atoms], degrees[0]),
        Pool([(atom, atom.order - 1) for atom in atoms], degrees[1]),
    ]
    counts = dict(zip(atoms, alike.sizes.tolist(), strict=True))
    return ensemble(canonical, multi, disjoint, counts=counts, pools=pools, names=names)


def cliques_of_sizes(sizes: NDArray[np.int64]) -> dict[Atom, int]:
    """The count of each clique among hyperedges of these sizes. Empty ones are left out."""
    return {
        shared_hyperedge(0, k, 0): n for k, n in enumerate(np.bincount(sizes).tolist()) if n and k
    }


def distinguishable_hyperedges(sizes: NDArray[np.int64]) -> AtomTable:
    """For each hyperedge i that is not empty, the clique whose labels are all i, by size."""
    alike = groups(sizes)
    return AtomTable(
        AtomFamily(shared_labelled(shared_hyperedge(0, k, 0), (0,) * k), labels)
        for labels in alike.split(np.arange(len(sizes))[:, None])
        if (k := sizes.item(labels.item(0)))
    )


def _sizes(sizes: NDArray[Any], may_be_empty: bool = False) -> NDArray[np.int64]:
    check_amounts(sizes, lambda i: f"the size of hyperedge {i}", whole=True, limit=MAX_ORDER)
    if not (may_be_empty or sizes.all()):
        raise SubconfError(f"hyperedge {sizes.argmin()} is empty; sizes start at 1")
    return sizes.astype(np.int64, copy=False)
