"""Stochastic block models: an atom for each pair of blocks, and a pool for each block."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from subconf._core.progress import shows_progress
from subconf.ensembles.constraints.arrays import MAX_DEGREE
from subconf.ensembles.constraints.overlaps import Disjoint
from subconf.errors import SubconfError
from subconf.models.block_builder import Collector
from subconf.models.common import Either, degree_columns, ensemble
from subconf.models.partition import Entries, Partition, block_pairs, entries
from subconf.structure.arrays import check_amounts, encode
from subconf.structure.names import describe_vertex, vertex_names
from subconf.structure.vertex_values import in_one_order

__all__ = ["block_degrees", "overlapping_sbm", "sbm"]


@shows_progress("Building a model")
def sbm(
    blocks: Iterable[Any],
    edge_counts: Any,
    degrees: ArrayLike | None = None,
    directed: bool = False,
    *,
    inside: ArrayLike | None = None,
    canonical: bool = False,
    multi: bool = False,
    disjoint: Disjoint = False,
    names: Iterable[Any] | None = None,
) -> Either:
    """The stochastic block model, with or without degree correction.

    The number of edges between each pair of blocks is fixed, and so is each degree if `degrees` is
    given.

    Parameters
    ----------
    blocks : sequence or mapping
        Each vertex's block, as a number from 0 or as a label. The keys of a mapping or a Series
        name the vertices, and degrees with keys are matched to them.
    edge_counts : array_like, sparse matrix or DataFrame, shape (B, B)
        Entry ``[r, s]`` counts the edges between r and s, or the arcs from r to s. Entry ``[r, r]``
        counts the edges inside r, each once. Labels take the rows in sorted order, unless a
        DataFrame names its rows and columns.
    degrees : array_like, optional
        The degrees, of shape (N,), or (N, 2) for out and in. Without them, all vertices of a block
        are alike.
    directed : bool, default False
        Whether the edges are arcs. If not, `edge_counts` must be symmetric.
    inside : array_like, optional
        How much of each degree stays inside the vertex's own block. It has the shape of `degrees`.
    canonical : bool, default False
        If True, the constraints hold only on average, and may be real numbers.
    multi : bool, default False
        Allow parallel edges. Exact samples then follow stub matching, and are not uniform.
    disjoint : bool or "dyads", default False
        With "dyads", a directed model has no pairs of opposite arcs. True has no effect, as single
        edges never overlap. It cannot be combined with `canonical` or `multi`.
    names : sequence, optional
        A distinct name for each vertex. By default they are the keys of the blocks or degrees, if
        those have keys.

    Returns
    -------
    Microcanonical or Canonical
        The model. ``model.sample(rng).project()`` gives a `Graph`.

    References
    ----------
    .. [1] Holland, Laskey and Leinhardt, "Stochastic blockmodels: first steps", Social Networks 5,
       109-137 (1983).
    .. [2] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Secs.
       VI.1.1, VI.1.2 and VI.1.4.

    Examples
    --------
    >>> import subconf as sc
    >>> model = sc.models.sbm([0, 0, 0, 1, 1], [[2, 2], [2, 1]], degrees=[3, 2, 1, 2, 2])
    >>> model.sample(rng=0).project().degrees().tolist()
    [3, 2, 1, 2, 2]
    """
    partition = Partition(blocks, names, degrees, inside)
    degrees, inside = partition.columns
    code, pairs = partition.code, partition.pairs(edge_counts, directed, not canonical)
    pairs.refuse_crowding(code, multi)
    model = Collector(len(code), partition.names, not canonical)
    total = None if degrees is None else degree_columns(degrees, "the degrees", directed)
    firsts: Any
    if inside is None:
        firsts = model.add_block_pools(code, pairs.labels, total, "")
    else:
        own = degree_columns(inside, "the inside degrees", directed)
        if total is None or total.shape != own.shape:
            raise SubconfError("inside degrees need the total degrees of the same vertices")
        inner = model.add_block_pools(code, pairs.labels, own, " towards itself")
        outer = model.add_block_pools(code, pairs.labels, total * 1.0 - own, " towards the others")
        firsts = np.where(pairs.first == pairs.second, *np.array([inner, outer])[:, :, None])
    model.add_edges(pairs, pairs.first + firsts[0], pairs.second + firsts[1])
    return ensemble(canonical, multi, disjoint, constraints=model.constraints(partition.blocks))


@shows_progress("Building a model")
def block_degrees(
    blocks: Iterable[Any],
    degrees: Any,
    in_degrees: Any = None,
    *,
    canonical: bool = False,
    multi: bool = False,
    disjoint: Disjoint = False,
    names: Iterable[Any] | None = None,
) -> Either:
    """The block model that fixes how many neighbours each vertex has in each block.

    Parameters
    ----------
    blocks : sequence or mapping
        Each vertex's block, as a number from 0 or as a label. The keys of a mapping or a Series
        name the vertices, and degrees with keys are matched to them.
    degrees : array_like, sparse matrix or DataFrame, shape (N, B)
        Vertex v has ``degrees[v, s]`` neighbours in block s. Labels take the columns in sorted
        order, unless a DataFrame's headings name them.
    in_degrees : array_like or sparse matrix, shape (N, B), optional
        If given, the model is directed, and `degrees` are the out-degrees.
    canonical : bool, default False
        If True, the constraints hold only on average, and may be real numbers.
    multi : bool, default False
        Allow parallel edges. Exact samples then follow stub matching, and are not uniform.
    disjoint : bool or "dyads", default False
        With "dyads", a directed model has no pairs of opposite arcs. True has no effect, as single
        edges never overlap. It cannot be combined with `canonical` or `multi`.
    names : sequence, optional
        A distinct name for each vertex. By default they are the keys of the blocks or degrees, if
        those have keys.

    Returns
    -------
    Microcanonical or Canonical
        The model. ``model.sample(rng).project()`` gives a `Graph`.

    References
    ----------
    .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Sec.
       VI.1.2.

    Examples
    --------
    >>> import subconf as sc
    >>> model = sc.models.block_degrees([0, 0, 1, 1], [[1, 1], [1, 0], [1, 1], [0, 1]])
    >>> model.sample(rng=0).project().degrees().tolist()
    [2, 1, 2, 1]
    """
    partition, directed = Partition(blocks, names, degrees, in_degrees), in_degrees is not None
    degrees, in_degrees = map(partition.by_block, partition.columns)
    sides = _matrices(degrees, in_degrees, partition.names, not canonical)
    code, (n_vertices, n_blocks) = partition.code.astype(np.int64), sides[0].shape
    if n_vertices != len(code):
        raise SubconfError(f"{len(code)} vertices have blocks, and {n_vertices} degrees")
    labels = partition.labels_for(n_blocks, "the degrees")
    # There is a pool for each ordered pair of blocks (r, s). It holds the stubs of the vertices
    # in r that lead to s, and has the key r * n_blocks + s.
    cells = [code.take(side.rows) * n_blocks + side.columns for side in sides]
    keys, own = encode(np.concatenate(cells))
    pools = np.split(own, [len(cells[0])])
    totals = np.bincount(pools[0], sides[0].values, len(keys))
    sums = Entries(*np.divmod(keys[totals > 0], n_blocks), totals[totals > 0], (n_blocks, n_blocks))
    if not directed:
        sums = sums._replace(values=sums.values / (1 + (sums.rows == sums.columns)))
    pairs = block_pairs(sums, labels, directed, not canonical, " that the degrees give")
    pairs.refuse_crowding(code, multi)

    model = Collector(n_vertices, partition.names, not canonical)

    def describe(pool: int) -> str:
        return "block {!r} with block {!r}".format(
            *labels[[*divmod(keys[pool], n_blocks)]].tolist()
        )

    firsts = [
        model.add_pools(len(keys), pool, side.rows, side.values, describe)
        for pool, side in zip(pools, sides, strict=False)
    ]
    wanted = pairs.first * n_blocks + pairs.second, pairs.second * n_blocks + pairs.first
    tails, heads = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    if len(lost := np.flatnonzero(keys[heads] != wanted[1])):
        raise SubconfError(f"the in-degrees have none of the arcs {pairs.describe(lost[0])}")
    model.add_edges(pairs, firsts[0] + tails, firsts[-1] + heads)
    return ensemble(canonical, multi, disjoint, constraints=model.constraints(partition.blocks))


@shows_progress("Building a model")
def overlapping_sbm(
    degrees: Any,
    edge_counts: Any,
    in_degrees: Any = None,
    *,
    canonical: bool = False,
    multi: bool = False,
    disjoint: Disjoint = False,
    names: Iterable[Any] | None = None,
) -> Either:
    """The degree-corrected block model in which a vertex may belong to several blocks.

    Parameters
    ----------
    degrees : array_like or sparse matrix, shape (N, B)
        Vertex v has ``degrees[v, r]`` edges as a member of block r. The headings of DataFrames
        name the blocks, and are matched between the arguments.
    edge_counts : array_like or sparse matrix, shape (B, B)
        The number of edges between each pair of blocks, as in `sbm`.
    in_degrees : array_like or sparse matrix, shape (N, B), optional
        If given, the model is directed, and `degrees` are the out-degrees.
    canonical : bool, default False
        If True, the constraints hold only on average, and may be real numbers.
    multi : bool, default False
        Allow parallel edges. Exact samples then follow stub matching, and are not uniform.
    disjoint : bool or "dyads", default False
        By default two vertices may be joined as members of several pairs of blocks, which projects
        to one edge. True forbids that, and "dyads" also forbids pairs of opposite arcs. It cannot
        be combined with `canonical` or `multi`.
    names : sequence, optional
        A distinct name for each vertex. By default they are the keys of the degrees, if those have
        keys.

    Returns
    -------
    Microcanonical or Canonical
        The model. ``model.sample(rng).project()`` gives a `Graph`.

    References
    ----------
    .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Sec.
       VI.1.3.

    Examples
    --------
    >>> import subconf as sc
    >>> model = sc.models.overlapping_sbm([[1, 0], [1, 1], [0, 1]], [[1, 0], [0, 1]])
    >>> model.sample(rng=0).project().degrees().tolist()
    [1, 2, 1]
    """
    degrees, in_degrees, edge_counts = _by_block_names(degrees, in_degrees, edge_counts)
    (degrees, in_degrees), known = in_one_order([degrees, in_degrees], names)
    sides = _matrices(degrees, in_degrees, known, not canonical)
    (n_vertices, n_blocks), counts = sides[0].shape, entries(edge_counts, "the edge counts")
    if counts.shape[0] != n_blocks:
        raise SubconfError(f"the degrees have {n_blocks} blocks, and the counts {counts.shape[0]}")
    pairs = block_pairs(counts, np.arange(n_blocks), in_degrees is not None, not canonical)
    model = Collector(n_vertices, known, not canonical)
    firsts = [
        model.add_pools(n_blocks, side.columns, side.rows, side.values, "block {}".format)
        for side in sides
    ]
    model.add_edges(pairs, pairs.first + firsts[0], pairs.second + firsts[-1])
    return ensemble(canonical, multi, disjoint, constraints=model.constraints(None))


def _by_block_names(degrees: Any, in_degrees: Any, counts: Any) -> list[Any]:
    """The three matrices, with the blocks of those that are DataFrames put into one order.

    Headings that are the numbers from 0 give that order themselves. Otherwise the first names do.
    """
    tables = {"the degrees": degrees, "the in-degrees": in_degrees, "the edge counts": counts}
    axes = [
        ("the degrees", 1),
        ("the in-degrees", 1),
        ("the edge counts", 0),
        ("the edge counts", 1),
    ]
    names: list[Any] = []
    for what, axis in axes:
        if not hasattr(tables[what], "columns"):
            continue
        own = list(tables[what].axes[axis])
        if len(set(own)) < len(own):
            raise SubconfError(f"{what} name a block twice")
        if set(own) == set(range(len(own))):
            order = list(range(len(own)))
        else:
            order = names = names or own
        if strays := set(own) ^ set(order):
            raise SubconfError(
                f"the block {min(strays, key=repr)!r} is named by only one of {what} and an "
                "earlier heading; give all tables the same blocks"
            )
        tables[what] = tables[what].reindex(order, axis=axis)
    return list(tables.values())


def _matrices(degrees: Any, in_degrees: Any, names: Any, whole: bool) -> list[Entries]:
    """The degrees by vertex and block, and then the in-degrees if there are any."""
    given = [degrees] if in_degrees is None else [degrees, in_degrees]
    sides = [entries(matrix, "the degrees") for matrix in given]
    if sides[0].shape != sides[-1].shape:
        raise SubconfError(f"out- and in-degrees differ in shape: {[s.shape for s in sides]}")
    vertex_names(names, sides[0].shape[0])
    rows, columns, values = (np.concatenate([side[i] for side in sides]) for i in range(3))

    def describe(i: int) -> str:
        return f"the degree of {describe_vertex(rows[i], names)} in column {columns[i]}"

    check_amounts(values, describe, whole=whole, limit=MAX_DEGREE)
    return sides
