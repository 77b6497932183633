"""The configuration model: simple graphs and digraphs with given degrees."""

from __future__ import annotations

from numpy.typing import ArrayLike

from subconf.ensembles.microcanonical import Microcanonical
from subconf.errors import SubconfError
from subconf.structure.arrays import numbers
from subconf.structure.convert import GraphLike, is_graph

__all__ = ["configuration"]


def configuration(
    graph_or_degrees: GraphLike | ArrayLike, *, multi: bool = False
) -> Microcanonical:
    """All simple graphs with these degrees, each as likely as any other.

    Parameters
    ----------
    graph_or_degrees : graph or array_like
        Degrees have the shape (N,), or (N, 2) for out- and in-degrees.
    multi : bool
        Allow parallel edges, though still no loops.

    Examples
    --------
    >>> configuration([4, 3, 3, 2, 1, 1]).sample(rng=0).project().degrees().tolist()
    [4, 3, 3, 2, 1, 1]
    """
    if is_graph(graph_or_degrees):
        return Microcanonical.from_configuration(graph_or_degrees, multi=multi)
    degrees = numbers(graph_or_degrees, "the degrees")
    if degrees.ndim != 1 and degrees.shape[1:] != (2,):
        raise SubconfError(
            f"degrees must have the shape (N,), or (N, 2) for out and in, not {degrees.shape}"
        )
    return Microcanonical({"edge" if degrees.ndim == 1 else "arc": degrees}, multi=multi)
