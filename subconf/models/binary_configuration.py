"""The binary configuration models, whose degrees hold on average: UBCM, DBCM and BiCM."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subconf.ensembles.canonical.model import Canonical
from subconf.ensembles.constraints.arrays import FIXED, MAX_DEGREE, Constraints, checked_counts
from subconf.ensembles.constraints.from_arguments import Pool, stated_constraints
from subconf.errors import SubconfError
from subconf.models.bipartite_input import is_oblong, margins, side_by_side, sides_of
from subconf.structure.arrays import check_amounts, numbers, vertex_count
from subconf.structure.atom import shared_atom
from subconf.structure.atom_table import AtomTable
from subconf.structure.attributes import Attributes
from subconf.structure.convert import GraphLike, as_topology, is_graph, matrix_as_arcs
from subconf.structure.names import describe_vertex
from subconf.structure.vertex_values import in_one_order

__all__ = ["bicm", "dbcm", "ubcm"]


def ubcm(graph_or_degrees: GraphLike | ArrayLike) -> Canonical:
    """Fit the undirected binary configuration model, whose degrees hold on average.

    Vertices i and j are joined independently, with probability ``x[i] x[j] / (1 + x[i] x[j])``. The
    parameters ``x`` are fitted so that the expected degrees are the given ones.

    Parameters
    ----------
    graph_or_degrees : graph, array_like or mapping
        An undirected graph, or the expected degrees, of shape (N,). They may be real numbers.

    Returns
    -------
    Canonical
        The fitted model. ``expected_adjacency()`` gives the probability of each edge.

    References
    ----------
    .. [1] Squartini and Garlaschelli, "Analytical maximum-likelihood method to detect patterns in
       real networks", New Journal of Physics 13, 083001 (2011).

    Examples
    --------
    >>> import subconf as sc
    >>> sc.models.ubcm([4, 2, 2, 2, 2, 0]).expected_adjacency()[1].round(6).tolist()
    [1.0, 0.0, 0.333333, 0.333333, 0.333333, 0.0]
    """
    degrees, names, attributes = _observed(graph_or_degrees, "ubcm", directed=False)
    if degrees.ndim != 1:
        raise SubconfError(
            f"ubcm takes degrees of the shape (N,), not {degrees.shape}; dbcm takes out and "
            "in, and an adjacency DataFrame needs the same labels on its rows and its columns"
        )
    # The constraints are built directly, because on a small graph the general way would take
    # longer than the fit.
    check_amounts(
        degrees,
        lambda v: f"the degree of {describe_vertex(v, names)}",
        whole=False,
        limit=MAX_DEGREE,
    )
    n_vertices, vertices = vertex_count(len(degrees)), degrees.nonzero()[0]
    held = degrees[vertices].astype(np.float64)
    constraints = Constraints(
        _only_edges(),
        checked_counts(_only_edges(), np.array([held.sum() / 2]), whole=False),
        position_pool=np.zeros(2, np.int32),
        pool_kind=np.array([FIXED], np.int8),
        pool_start=np.array([0, len(held)]),
        vertices=vertices.astype(np.int32),
        degrees=held,
        n_vertices=n_vertices,
        names=names,
    )
    return _fitted(Canonical(constraints=constraints)._inheriting(attributes))


@cache
def _only_edges() -> AtomTable:
    return AtomTable(["edge"])


def dbcm(graph_or_degrees: GraphLike | ArrayLike, in_degrees: ArrayLike | None = None) -> Canonical:
    """Fit the directed binary configuration model, whose degrees hold on average.

    There is an arc from i to j independently, with probability ``x[i] y[j] / (1 + x[i] y[j])``. The
    parameters are fitted so that the expected out- and in-degrees are the given ones.

    Parameters
    ----------
    graph_or_degrees : graph, array_like or mapping
        A directed graph, or the expected degrees. Their shape is (N, 2), for out and in. If
        `in_degrees` is given, they are the out-degrees alone.
    in_degrees : array_like, shape (N,), optional
        The expected in-degrees.

    Returns
    -------
    Canonical
        The fitted model. ``expected_adjacency()`` gives the probability of each arc.

    References
    ----------
    .. [1] Squartini and Garlaschelli, "Analytical maximum-likelihood method to detect patterns in
       real networks", New Journal of Physics 13, 083001 (2011).

    Examples
    --------
    >>> import subconf as sc
    >>> sc.models.dbcm([1, 1, 1], [1, 1, 1]).expected_adjacency()[0].round(6).tolist()
    [0.0, 0.5, 0.5]
    """
    names: Iterable[Any] | None
    attributes: Attributes = {}
    if in_degrees is None:
        degrees, names, attributes = _observed(graph_or_degrees, "dbcm", directed=True)
    else:
        both, names = in_one_order([graph_or_degrees, in_degrees], None)
        degrees, second = numbers(both[0], "the out-degrees"), numbers(both[1], "the in-degrees")
        if degrees.ndim != 1 or second.shape != degrees.shape:
            raise SubconfError("out- and in-degrees must be two flat sequences of one length")
        degrees = np.column_stack([degrees, second])
    if degrees.shape[1:] != (2,):
        raise SubconfError(f"dbcm takes degrees of the shape (N, 2), not {degrees.shape}")
    return _fitted(Canonical({"arc": degrees}, names=names)._inheriting(attributes))


def bicm(
    graph_or_top: GraphLike | ArrayLike | None = None,
    bottom_degrees: ArrayLike | None = None,
    *,
    biadjacency: Any = None,
) -> Canonical:
    """Fit the bipartite configuration model, whose degrees hold on average.

    Each top vertex and each bottom vertex are joined independently, with a probability of the same
    form as in `ubcm`.

    Parameters
    ----------
    graph_or_top : graph, matrix or array_like, optional
        The expected degrees of the top vertices, which then come first; or a biadjacency matrix
        that is not square; or a bipartite graph. A graph's sides are given by the vertex attribute
        ``bipartite``, ``type`` or ``side`` if it has one. Otherwise they follow from its edges,
        with the first vertex of each component on top.
    bottom_degrees : array_like, optional
        The expected degrees of the bottom vertices, if those of the top ones are given.
    biadjacency : array_like, DataFrame or SciPy sparse matrix, optional
        A matrix, square or not, with a row for each top vertex and a column for each bottom one.
        Any entry other than 0 is an edge.

    Returns
    -------
    Canonical
        The fitted model. ``expected_adjacency()`` gives the probability of each edge.

    References
    ----------
    .. [1] Saracco, Di Clemente, Gabrielli and Squartini, "Randomizing bipartite networks: the case
       of the World Trade Web", Scientific Reports 5, 10595 (2015).

    Examples
    --------
    >>> import subconf as sc
    >>> model = sc.models.bicm([[1, 1, 0], [1, 0, 1]])
    >>> model.expected_adjacency()[:2, 2:].round(6).tolist()
    [[1.0, 0.5, 0.5], [1.0, 0.5, 0.5]]
    """
    given = [value is not None for value in (graph_or_top, bottom_degrees, biadjacency)]
    first: Any = graph_or_top
    if given == [True, True, False] and bottom_degrees is not None and not is_graph(first):
        return _bicm(*side_by_side(first, bottom_degrees))
    if given == [False, False, True] or (given == [True, False, False] and is_oblong(first)):
        top, bottom, names = margins(biadjacency if first is None else first)
        return _bicm(*side_by_side(top, bottom, names))
    if given != [True, False, False] or not is_graph(graph_or_top):
        raise SubconfError(
            "bicm takes a bipartite graph, a biadjacency matrix, or the top and the bottom degrees"
        )
    graph = as_topology(graph_or_top)
    degrees, names, attributes = _observed(graph, "bicm", directed=False)
    model = _bicm(degrees, sides_of(graph), names)
    return model._with_attributes(model._attributes | attributes)


def _bicm(degrees: NDArray[Any], side: NDArray[np.int64], names: NDArray[Any] | None) -> Canonical:
    edge = shared_atom(((0, 1),), False, (0, 1))
    pools = [Pool([(edge, i)], degrees[side == i], np.flatnonzero(side == i)) for i in (0, 1)]
    counts = {edge: degrees.sum() / 2}
    constraints = stated_constraints(None, counts, pools, len(side), names, whole=False)
    model = Canonical(constraints=replace(constraints, blocks=side))
    return _fitted(model._with_attributes({"bipartite": side}))


def _fitted(model: Canonical) -> Canonical:
    """Fit the model now, so that impossible degrees are refused by the call that gave them."""
    _ = model.solution
    return model


def _observed(
    data: Any, model: str, directed: bool
) -> tuple[NDArray[Any], NDArray[Any] | None, Attributes]:
    """The degrees, names and attributes, from a graph or from the degrees themselves."""
    if not is_graph(data):
        (degrees,), names = in_one_order([data], None)
        return numbers(degrees, "the degrees"), names, {}
    graph = as_topology(matrix_as_arcs(data, directed))
    if graph.directed != directed:
        kind, other = ("directed", "dbcm") if graph.directed else ("undirected", "ubcm")
        raise SubconfError(f"the graph is {kind}, which {model} is not; use {other}")
    if graph.layers is not None and len(set(graph.layers.tolist())) > 1:
        raise SubconfError(f"{model} has no layers; use Canonical.from_configuration")
    return graph.degrees(), graph.names, graph.vertex_attributes
