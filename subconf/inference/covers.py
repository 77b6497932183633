"""Helpers that split a graph into its layers, and put a cover together from lists of copies."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf.structure.arrays import encode
from subconf.structure.atom import Atom
from subconf.structure.atom_table import atom_table
from subconf.structure.configuration import Configuration, in_standard_form, merge_copies
from subconf.structure.graph import Graph

Rows: TypeAlias = NDArray[np.int32]  # The vertices of one copy or edge in each row.
Copies: TypeAlias = tuple[Atom, Rows]
Layer: TypeAlias = tuple[Any, ...]  # What follows an edge's two ends: `(layer,)`, or `()`.


def gather(copies: Iterable[Copies], graph: Graph) -> Configuration:
    """Return the copies as a configuration on the graph's vertices, with small atoms first."""
    merged = in_standard_form(merge_copies((atom, rows) for atom, rows in copies if len(rows)))
    joined = dict(sorted(merged.items(), key=lambda item: (item[0].order, len(item[0].edges))))
    if not joined:
        joined = {Atom([(0, 1)], graph.directed): np.empty((0, 2), np.int32)}
    return cover_of(joined, graph)


def cover_of(copies: Mapping[Atom, Rows], graph: Graph) -> Configuration:
    """Return valid copies of distinct atoms as a configuration on the graph's vertices."""
    counts = np.array([len(rows) for rows in copies.values()], np.int64)
    slots = np.concatenate([rows.ravel() for rows in copies.values()], dtype=np.int32)
    return Configuration._trusted(atom_table(copies), counts, slots, graph.n_vertices, graph.names)


def layer_codes(graph: Graph) -> tuple[list[Layer], NDArray[np.integer]]:
    """Return a graph's layers, and the number of each edge's layer among them."""
    if graph.layers is None:
        return [()], np.zeros(graph.n_edges, np.uint8)
    layers, codes = encode(graph.layers)
    return [(layer,) for layer in layers.tolist()], codes


def layers_of(graph: Graph) -> Iterator[tuple[Layer, Graph]]:
    """Yield each layer that has edges, as a graph without layers."""
    if graph.layers is None:
        yield from [((), graph)] if graph.n_edges else []
        return
    layers, codes = layer_codes(graph)
    for code, layer in enumerate(layers):
        yield layer, Graph._trusted(graph.edges[codes == code], graph.n_vertices, graph.directed)


def in_layer(copies: Iterable[Copies], layer: Layer) -> Iterator[Copies]:
    """Yield the same copies, with every edge of their atoms put in one layer."""
    for atom, rows in copies:
        yield Atom([edge + layer for edge in atom.edges], atom.directed) if layer else atom, rows


def edges_among(edges: Rows, chosen: NDArray[np.bool_]) -> Rows:
    """Return the edges both of whose ends are chosen vertices."""
    return edges.compress(chosen[edges[:, 0]] & chosen[edges[:, 1]], axis=0)


def inverse(permutation: NDArray[Any]) -> NDArray[np.int32]:
    """Return the place of each number in a permutation."""
    places = np.empty(len(permutation), np.int32)
    places[permutation] = np.arange(len(permutation), dtype=np.int32)
    return places


def edges_of(copies: Iterable[Copies], layer: Layer) -> Rows:
    """Return every edge that any of the copies has in one layer."""
    ends = [np.empty((0, 2), np.int32)]
    for atom, rows in copies:
        if atom.layers == layer or layer[0] in atom.layers:
            own = [edge[:2] for edge in atom.edges if edge[2:] == layer]
            ends.append(rows[:, own].reshape(-1, 2))
    return np.concatenate(ends)
