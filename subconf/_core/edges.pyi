"""Loops over the edges of Python objects and of arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

def pair_array(pairs: list[Any]) -> NDArray[np.int32] | None:
    """The array of tuples or lists of two vertex numbers. None if any item is something else."""

def neighbour_edges(
    nodes: list[Any], rows: list[dict[Any, Any]], directed: bool
) -> tuple[NDArray[np.int32], list[Any]]:
    """The edges in a dict for each of the nodes, whose keys are its neighbours, and their values.

    An undirected edge is taken at its lower end. If all the values are empty, none is returned.
    """

def incident_edges(
    incident: Callable[..., list[int]], n_vertices: int, n_edges: int, directed: bool
) -> NDArray[np.int32]:
    """The ends of each edge, from igraph's method that lists the numbers of a vertex's edges.

    An undirected edge has its lower end first.
    """

def alternating_sides(edges: NDArray[np.int32], n_vertices: int) -> NDArray[np.int64]:
    """Sides 0 and 1 that alternate along a spanning forest. Each tree's first vertex has 0."""

def loop_rows(edges: NDArray[np.int32]) -> NDArray[np.int64]:
    """The indices of the rows whose two vertices are equal."""

def mark(values: NDArray[np.int32], seen: NDArray[np.uint8]) -> None:
    """Set ``seen[values]`` to 1. Assumes that the values are valid indices."""
