"""Hyperedge lists, and hypergraphs as configurations.

A hyperedge is a copy of a clique. A directed one has an arc from each tail to each head.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.io.edgelist import isolated_names
from subconf.io.edgewriter import cells_of, unused_vertices, write_isolated, write_rows
from subconf.io.labels import doubtful_names
from subconf.io.numbering import Numbering
from subconf.io.records import Options, Records, counted
from subconf.io.text import Text, lines
from subconf.structure.arrays import value_array
from subconf.structure.atom import Atom, Label, check_size
from subconf.structure.atoms import clique
from subconf.structure.configuration import Configuration, as_configuration
from subconf.structure.graph import Graph


class Shape(NamedTuple):
    """How many of a hyperedge's vertices are only tails, both (all, if undirected), only heads."""

    tails: int
    both: int
    heads: int
    layer: Label = None

    @property
    def order(self) -> int:
        return self.tails + self.both + self.heads

    def atom(self, directed: bool) -> Atom:
        tails, heads = range(self.tails + self.both), range(self.tails, self.order)
        if not directed:
            atom = clique(self.order)
        else:
            check_size(self.order, len(tails) * len(heads))
            arcs = [(u, v) for u in tails for v in heads if u != v]
            atom = Atom(arcs, directed=True, order=self.order)
        if self.layer is None:
            return atom
        return Atom([(*edge, self.layer) for edge in atom.edges], directed, order=self.order)


@dataclass
class Hyperedges:
    """Hyperedges as a file lists them, repeats included."""

    directed: bool = False
    vertices: list[str] = field(default_factory=list)  # Those that are listed apart.
    vertex_attributes: dict[str, dict[str, Any]] = field(default_factory=dict)  # By name.
    notes: list[str] = field(default_factory=list)
    members: dict[Shape, list[str]] = field(default_factory=lambda: defaultdict(list))

    def configuration(self) -> Configuration:
        shapes = sorted(self.members, key=lambda shape: shape.order)
        numbering = Numbering()
        for listed in (self.vertices, *(self.members[shape] for shape in shapes)):
            numbering.add(listed)
        names, vertices = numbering.finish()
        bounds = np.cumsum([len(self.vertices), *(len(self.members[shape]) for shape in shapes)])
        copies: dict[Atom, list[NDArray[np.int32]]] = defaultdict(list)
        for shape, slots in zip(shapes, np.split(vertices, bounds)[1:], strict=False):
            copies[shape.atom(self.directed)].append(slots.reshape(-1, shape.order))
        joined = {atom: np.concatenate(rows) for atom, rows in copies.items()}
        return Configuration(joined, len(names), names)

    def graph(self, directed: bool | None) -> Graph:
        """The graph that joins the vertices of each hyperedge."""
        config = self.configuration()
        graph = config.project()
        assert config.names is not None
        total = int(config.counts.sum())
        if projected := graph.n_edges != total or (config.atoms.orders != 2).any():
            self.notes.append(f"took the projection of {counted(total, 'hyperedge')}")
        attributes = {
            key: value_array(map(values.get, config.names.tolist()))
            for key, values in self.vertex_attributes.items()
        }
        records = Records(
            graph.edges, config.names, self.directed, graph.layers, attributes, self.notes
        )
        graph = records.graph(directed)
        graph.hyperedges = config if projected and graph.directed == self.directed else None
        return graph


def read_hyperedge_list(stream: IO[bytes], options: Options) -> Hyperedges:
    """One hyperedge a line."""
    text, found, repeats = Text(stream, options.delimiter, options.comments), Hyperedges(), 0
    top = next(text.head(), None)
    header = top if options.header else None
    for block in text.blocks(header.number + 1 if header else 1):
        for number, line in lines(block):
            if text.is_comment(line):
                found.vertices += isolated_names(text, line, number)
            elif cells := list(filter(None, text.cells(line, number))):
                distinct = dict.fromkeys(cells)
                found.members[Shape(0, len(distinct), 0)] += distinct
                repeats += len(cells) - len(distinct)
    if not found.members and not found.vertices:
        raise SubconfError("it holds no hyperedges")
    names = Counter(chain.from_iterable(found.members.values()))
    found.notes += doubtful_names(list(names))
    if top and not header and " " in (title := top.line.strip(" ,;\t")) and names[title] == 1:
        found.notes.append(f"took line {top.number} as a hyperedge of one vertex, not as a title")
    if repeats:
        found.notes.append(f"merged {counted(repeats, 'repeat')} of a vertex within a hyperedge")
    return found


def as_hypergraph(data: Graph | Configuration) -> Configuration:
    """The data, if its atoms are hyperedges, else the edges of its projection."""
    if isinstance(data, Configuration) and not all(map(shape_of, data.atoms.shapes)):
        data = data.project()
    return as_configuration(data)


def shape_of(atom: Atom) -> tuple[Shape, list[int]] | None:
    """The hyperedge that an atom is, if any, and its positions in the order of that shape."""
    positions = set(range(atom.order))
    tails, heads = (
        {edge[end] for edge in atom.edges} if atom.directed else positions for end in (0, 1)
    )
    layers = {edge[2] for edge in atom.edges if atom.layered}
    pairs = (len(tails) * len(heads) - len(tails & heads)) // (1 if atom.directed else 2)
    if len(atom.edges) != pairs or len(layers) > 1 or tails | heads != positions:
        return None
    groups = [sorted(group) for group in (tails - heads, tails & heads, heads - tails)]
    shape = Shape(len(groups[0]), len(groups[1]), len(groups[2]), *layers)
    return shape, [position for group in groups for position in group]


def hyperedges(config: Configuration) -> Iterator[tuple[Shape, NDArray[np.int32]]]:
    """Each shape with its copies, for a configuration that `as_hypergraph` gave."""
    for atom, members in config.atoms.spans():
        if found := shape_of(atom):
            yield found[0], config.rows(members, atom.order)[:, found[1]]


def write_hyperedge_list(data: Graph | Configuration, stream: IO[bytes], threads: int) -> None:
    config = as_hypergraph(data)
    if config.atoms.directed or config.atoms.layered:
        raise SubconfError("a hyperedge list cannot hold directions or layers; write HIF (.json)")
    names = cells_of(config.names, " ")
    for _, rows in hyperedges(config):
        write_rows(stream, [(names, column) for column in rows.T], " ", threads)
    write_isolated(stream, unused_vertices(config.slots, config.n_vertices), names, " ")
