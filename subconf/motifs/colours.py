"""The colours that a network gives its vertices and edges: labels, sides, loops and signs."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.structure.arrays import encode
from subconf.structure.atom import Atom, Label, as_label
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike, as_graph, as_topology
from subconf.structure.graph import Graph
from subconf.structure.sides import declared_sides, separates, two_colouring
from subconf.structure.vertex_values import vertex_values

Network: TypeAlias = Graph | Configuration  # A configuration is a hypergraph here.

LOOP, NO_LOOP = "loop", "no-loop"  # The two labels of labels="loop".
IMPLIED_LABELS = ("loop", "bipartite")  # These need no vertex attribute of that name.


def as_network(given: GraphLike | Configuration, needs_layers: bool) -> Network:
    """The graph or hypergraph whose motifs are counted.

    If layers are needed, and the graph has none but has negative weights, the signs are its layers.
    """
    if isinstance(given, Configuration):
        return given
    if not needs_layers:
        return as_topology(given)
    try:
        graph = as_graph(given)
    except SubconfError:
        # Weights that are not numbers have no signs. Other faults are raised again.
        return as_topology(given)
    if graph.layers is not None or graph.weights is None or not (graph.weights < 0).any():
        return graph
    signs = np.array(["-", "0", "+"])[np.sign(graph.weights).astype(np.intp) + 1]
    signed = Graph._trusted(
        graph.edges, graph.n_vertices, graph.directed, graph.names, signs, graph.vertex_attributes
    )
    return signed._carrying(graph.weights, graph.loops, graph.loop_weights)


def vertex_labels(labels: str | Iterable[Any], network: Network) -> NDArray[Any]:
    """Each vertex's label, from the argument `labels`."""
    implied = isinstance(labels, str) and labels in IMPLIED_LABELS
    if not implied or labels in network.vertex_attributes or isinstance(network, Configuration):
        return vertex_values(labels, network, "labels")
    return _sides(network) if labels == "bipartite" else loop_labels(network)


def loop_labels(graph: Graph) -> NDArray[Any]:
    """The labels that say whether each vertex has a loop."""
    values = np.full(graph.n_vertices, NO_LOOP)
    values[graph.loops] = LOOP
    return values


def _sides(graph: Graph) -> NDArray[np.int64]:
    """The sides that the graph declares, or else the only ones that its edges allow."""
    if (sides := declared_sides(graph)) is not None:
        return sides
    from scipy.sparse.csgraph import connected_components

    if not separates(sides := two_colouring(graph), graph):
        raise SubconfError("labels='bipartite' needs two sides, and the graph has an odd cycle")
    component = connected_components(graph.to_scipy(), directed=False)[1]
    if len(np.unique(component[graph.edges[:, 0]])) > 1:
        raise SubconfError(
            "the graph does not say which side each vertex is on, and each of its components could "
            "lie either way round; read it with bipartite=True, or give the sides as labels"
        )
    return sides


def distinct_values(values: NDArray[Any] | None) -> list[Label]:
    """The labels or layers that occur, as atoms hold them, in a fixed order."""
    if values is None:
        return []
    is_text = values.dtype.kind == "U"
    distinct = set(values.tolist()) if is_text else encode(values)[0].tolist()
    if is_text or values.dtype.kind in "iu":
        return sorted(distinct)
    found = list(dict.fromkeys(map(_as_label_if_possible, distinct)))
    try:
        return sorted(found)  # type: ignore[type-var]
    except TypeError:
        return sorted(found, key=repr)


def _as_label_if_possible(value: Any) -> Any:
    """A value such as 0.5 can be in no atom, but may be on vertices that an atom does not match."""
    try:
        return as_label(value)
    except SubconfError:
        return value


def with_text(atom: Atom, layers: Collection[Any], labels: Collection[Any]) -> Atom:
    """Return the atom with the labels and layers that its name meant in this graph.

    A name such as ``edge[1,2]`` is parsed with integer labels, but labels and layers that were read
    from a file are strings. So an integer is replaced by its string wherever the known values hold
    the string and not the integer.
    """
    if not any(isinstance(value, str) for value in (*layers, *labels)):
        return atom

    def own(value: Any, known: Collection[Any]) -> Any:
        as_text = isinstance(value, int) and value not in known and str(value) in known
        return str(value) if as_text else value

    labelled = atom.vertex_labels and [own(label, labels) for label in atom.vertex_labels]
    if not atom.layered:
        return (
            atom if tuple(labelled or ()) == (atom.vertex_labels or ()) else atom.labelled(labelled)
        )
    edges = [(u, v, *(own(x, layers) for x in layer)) for u, v, *layer in atom.edges]
    return Atom(edges, atom.directed, labelled, order=atom.order)
