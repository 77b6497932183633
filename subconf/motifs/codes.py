"""Motifs as integers, in the format that csrc/motifs/walk/code.h describes.

A motif's *key* is its canonical code. An array of keys has dtype uint64, or holds 16 bytes for each
if codes are longer than 64 bits. Either way NumPy can sort and search it, so the results for many
graphs are aligned without making an `Atom` for any motif. *Cells* are how the kernels take codes: a
row for each, with its high half, its low half and a number.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import permutations
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.walk import canonical
from subconf.errors import SubconfError, counted
from subconf.structure.arrays import starts
from subconf.structure.atom import Atom, Label
from subconf.structure.catalogue import as_atom, standard_form
from subconf.structure.hypergraph_motif import HypergraphMotif, hyperedges_of

Cells: TypeAlias = NDArray[np.uint64]
Keys: TypeAlias = NDArray[Any]
Links: TypeAlias = list[list[int]]  # The link from each vertex to each other one.

MAX_BITS, MAX_LAYERS = 128, 16
OPPOSITE, WHOLE = 1, 2  # The colour bits of a hypergraph; see code.h.
_OUT = 0x55555555  # The bits of a directed link that stand for arcs out.
_LOW_HALF = 2**64 - 1


class Format(NamedTuple):
    """How a code is laid out."""

    order: int
    colour_bits: int
    link_bits: int
    directed: bool
    hypergraph: bool

    @property
    def bits(self) -> int:
        return self.order * self.colour_bits + self.order * (self.order - 1) // 2 * self.link_bits

    def pack(self, colours: Sequence[int], links: Links) -> int:
        code = 0
        for j in range(self.order):
            code = code << self.colour_bits | colours[j]
            for i in range(j):
                code = code << self.link_bits | links[i][j]
        return code

    def unpack(self, code: int) -> tuple[list[int], Links]:
        order, colour_bits, link_bits, directed, _ = self
        colours, links = [0] * order, self.no_links()
        for j in range(order - 1, -1, -1):
            for i in range(j - 1, -1, -1):
                if link := code & ((1 << link_bits) - 1):
                    links[i][j] = link
                    links[j][i] = (link & _OUT) << 1 | link >> 1 & _OUT if directed else link
                code >>= link_bits
            colours[j] = code & ((1 << colour_bits) - 1)
            code >>= colour_bits
        return colours, links

    def no_links(self) -> Links:
        return [[0] * self.order for _ in range(self.order)]

    def keys(self, cells: Cells) -> Keys:
        if self.bits <= 64:
            return cells[:, 1].copy()
        return cells[:, :2].astype(">u8", order="C").view("S16").ravel()


def cells_of_keys(keys: Keys) -> Cells:
    cells = np.zeros((len(keys), 3), np.uint64)
    if keys.dtype == np.uint64:
        cells[:, 1] = keys
    else:
        cells[:, :2] = np.ascontiguousarray(keys).view(">u8").reshape(-1, 2)
    return cells


def cells_of_codes(codes: Iterable[int]) -> Cells:
    return np.array([(code >> 64, code & _LOW_HALF, 0) for code in codes], np.uint64).reshape(-1, 3)


def codes_of_cells(cells: Cells) -> list[int]:
    return [high << 64 | low for high, low, _ in cells.tolist()]


def orbit_counts(form: Format, keys: Keys) -> NDArray[np.int64]:
    """The number of orbits of each motif."""
    return canonical(form, cells_of_keys(keys))[2].max(axis=1).astype(np.int64) + 1


def column_starts(form: Format, keys: Keys, per_vertex: bool) -> NDArray[np.int64]:
    """Each motif's first column in a table of counts, and then the number of columns."""
    return starts(orbit_counts(form, keys)) if per_vertex else np.arange(len(keys) + 1)


def columns_at(first: NDArray[np.int64], indices: NDArray[np.intp]) -> NDArray[np.int64]:
    """All columns of the motifs with these indices, given the result of `column_starts`."""
    sizes = first[indices + 1] - first[indices]
    return np.repeat(first[indices] - starts(sizes)[:-1], sizes) + np.arange(sizes.sum())


class Codebook:
    """Turns the motifs of one size into codes and back.

    `labels` and `layers` list the values that occur, or are empty if the motifs have none. A value
    is coded by its place in its list, so keys compare only if they come from one codebook.
    """

    def __init__(
        self,
        order: int,
        directed: bool,
        labels: Sequence[Label] = (),
        layers: Sequence[Label] = (),
        hypergraph: bool = False,
    ) -> None:
        self.labels = {label: i for i, label in enumerate(labels)}
        self.layers = {layer: i for i, layer in enumerate(layers)}
        self._label_list = list(labels)
        self.label_shift, self._layer_bits = 2 * hypergraph, 1 + directed
        colour_bits = max(len(labels) - 1, 0).bit_length() + self.label_shift
        link_bits = max(len(layers), 1) * self._layer_bits
        self.format = Format(order, colour_bits, link_bits, directed, hypergraph)
        self._shapes = Format(order, self.label_shift, self._layer_bits, directed, hypergraph)
        if len(layers) > MAX_LAYERS:
            raise SubconfError(
                f"motifs are told apart by at most {MAX_LAYERS} layers, and the graph has "
                f"{len(layers):,}; merge some layers, or count single atoms"
            )
        if self.format.bits > MAX_BITS or colour_bits > 31:
            kinds = [counted(len(labels), "label")] * bool(labels)
            kinds += [counted(len(layers), "layer")] * bool(layers)
            raise SubconfError(
                f"{' and '.join(kinds)} colour the motifs of {order} vertices in too many ways; "
                "count smaller motifs, or single atoms"
            )

    def code_of(self, atom: Atom) -> int:
        """The code of an atom with its own numbering. Its labels and layers must be in the book."""
        form = self.format
        colours = [self.labels[x] << self.label_shift for x in atom.vertex_labels or ()]
        colours, links = colours or [0] * form.order, form.no_links()
        for edge in hyperedges_of(atom) if form.hypergraph else atom._links:
            if form.hypergraph and len(edge) > 2:
                for v in range(form.order):
                    colours[v] |= WHOLE if len(edge) == form.order else OPPOSITE * (v not in edge)
                continue
            bit = 1 << (self.layers[edge[2]] * self._layer_bits if len(edge) == 3 else 0)
            links[edge[0]][edge[1]] |= bit
            links[edge[1]][edge[0]] |= bit << form.directed
        return form.pack(colours, links)

    def keys_of(self, atoms: Iterable[Atom]) -> tuple[Keys, list[list[int]]]:
        """Each atom's key, and for each of its orbits the index that the kernels give it."""
        cells, _, orbits = canonical(self.format, cells_of_codes(map(self.code_of, atoms)))
        return self.format.keys(cells), [list(dict.fromkeys(row)) for row in orbits.tolist()]

    def atoms_of(self, keys: Keys) -> list[Atom]:
        """The motif of each key, numbered as the same motif without labels and layers is."""
        codes = codes_of_cells(cells_of_keys(keys))
        if not self.labels and not self.layers:
            return [_bare_atom(self._shapes, code) for code in codes]
        unpacked = list(map(self.format.unpack, codes))
        bare = cells_of_codes(self._shape(*graph) for graph in unpacked)
        shapes, orders, _ = canonical(self._shapes, bare)
        return [
            self._coloured(shape, order, *graph)
            for shape, order, graph in zip(
                codes_of_cells(shapes), orders.tolist(), unpacked, strict=True
            )
        ]

    def _shape(self, colours: list[int], links: Links) -> int:
        """The code without labels, and with the layers merged."""
        if self.layers and self.format.directed:
            links = [[bool(x & _OUT) + 2 * bool(x & ~_OUT) for x in row] for row in links]
        elif self.layers:
            links = [[int(x > 0) for x in row] for row in links]
        return self._shapes.pack([x % (1 << self.label_shift) for x in colours], links)

    def _coloured(self, shape: int, order: list[int], colours: list[int], links: Links) -> Atom:
        """Of the ways to put these colours on the shape's atom, take the first in sorted order."""
        atom = _bare_atom(self._shapes, shape)
        pairs = [edge[:2] for edge in atom.edges] if self.layers else []
        vertices = min(
            ([order[i] for i in numbers] for numbers in _isomorphisms(self._shapes, shape)),
            key=lambda at: ([colours[v] for v in at], [links[at[u]][at[v]] for u, v in pairs]),
        )
        if self.layers:
            edges = tuple(
                (u, v, layer)
                for u, v in pairs
                for layer, i in self.layers.items()
                if links[vertices[u]][vertices[v]] >> i * self._layer_bits & 1
            )
            atom = Atom._trusted(edges, atom.directed, atom.order, None)
        if not self.labels:
            return atom
        return atom.labelled([self._label_list[colours[v] >> self.label_shift] for v in vertices])


@lru_cache(1 << 14)
def _bare_atom(form: Format, code: int) -> Atom:
    """The atom of a canonical code that has neither labels nor layers."""
    colours, links = form.unpack(code)
    positions = range(form.order)
    edges = tuple(
        (u, v) for u in positions for v in positions if links[u][v] & 1 and (form.directed or u < v)
    )
    larger = [tuple(u for u in positions if u != v) for v in positions if colours[v] & OPPOSITE]
    larger += [tuple(positions)] * bool(colours[0] & WHOLE)
    if larger:
        return HypergraphMotif([*larger, *edges])
    atom = Atom._trusted(edges, form.directed, form.order, None)
    # The thousands of directed motifs of five vertices have no common names to look for.
    return atom if form.directed and form.order > 4 else as_atom(standard_form(atom).name)


@lru_cache(1 << 14)
def _isomorphisms(form: Format, code: int) -> list[tuple[int, ...]]:
    """Each way to give the positions of `_bare_atom` the numbers that they have in the code."""
    book = Codebook(form.order, form.directed, hypergraph=form.hypergraph)
    own = book.code_of(_bare_atom(form, code))
    _, orders, orbits = canonical(form, cells_of_codes([own]))
    if orbits.max() == form.order - 1:
        return [tuple(np.argsort(orders[0]).tolist())]
    (own_colours, own_links), (colours, links) = form.unpack(own), form.unpack(code)
    pairs = [(u, v) for v in range(form.order) for u in range(v)]
    return [
        at
        for at in permutations(range(form.order))
        if all(links[at[u]][at[v]] == own_links[u][v] for u, v in pairs)
        and [colours[v] for v in at] == own_colours
    ]
