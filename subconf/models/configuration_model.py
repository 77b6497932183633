"""The configuration model: simple graphs and digraphs with given degrees."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from subconf.ensembles.canonical.model import Canonical
from subconf.ensembles.constraints.overlaps import Disjoint
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError
from subconf.models.common import Either, degree_columns, ensemble, refuse_disjoint
from subconf.structure.arrays import numbers
from subconf.structure.convert import GraphLike, is_graph
from subconf.structure.vertex_values import in_one_order

__all__ = ["configuration"]


def configuration(
    graph_or_degrees: GraphLike | ArrayLike,
    *,
    canonical: bool = False,
    multi: bool = False,
    disjoint: Disjoint = False,
    names: Iterable[Any] | None = None,
) -> Either:
    """Random graphs or digraphs with a given degree for every vertex.

    By default, every simple graph with these degrees is equally likely. There are never loops.

    Parameters
    ----------
    graph_or_degrees : graph, array_like or mapping
        A graph whose degrees are kept, or the degrees themselves. Their shape is (N,), or (N, 2)
        for out- and in-degrees. The keys of a mapping or a Series name the vertices.
    canonical : bool, default False
        If True, the constraints hold only on average, and may be real numbers.
    multi : bool, default False
        Allow parallel edges. Exact samples then follow stub matching, and are not uniform.
    disjoint : bool or "dyads", default False
        With "dyads", no two edges may join the same two vertices, which forbids pairs of opposite
        arcs. It cannot be combined with `canonical` or `multi`.
    names : sequence, optional
        A distinct name for each vertex. It goes with degrees only, as a graph has its own.

    Returns
    -------
    Microcanonical or Canonical
        The model. ``model.sample(rng).project()`` gives a `Graph`.

    References
    ----------
    .. [1] Fosdick, Larremore, Nishimura and Ugander, "Configuring random graph models with fixed
       degree sequences", SIAM Review 60, 315-355 (2018).

    Examples
    --------
    >>> import subconf as sc
    >>> model = sc.models.configuration([4, 3, 3, 2, 1, 1])
    >>> model.sample(rng=0).project().degrees().tolist()
    [4, 3, 3, 2, 1, 1]
    """
    if is_graph(graph_or_degrees):
        if names is not None:
            raise SubconfError("a graph brings its own names; names= goes with degrees")
        if not canonical:
            return Microcanonical.from_configuration(
                graph_or_degrees, multi=multi, disjoint=disjoint
            )
        refuse_disjoint(disjoint)
        return Canonical.from_configuration(graph_or_degrees, multi=multi)
    (ordered,), names = in_one_order([graph_or_degrees], names)
    degrees = numbers(ordered, "the degrees")
    if degrees.ndim != 1 and degrees.shape[1:] != (1,):
        degree_columns(degrees, "degrees")  # It refuses any shape but (N, 2).
    atom = "arc" if degrees.shape[1:] == (2,) else "edge"
    return ensemble(canonical, multi, disjoint, degrees={atom: degrees}, names=names)
