"""Which motifs to count, and whether by formulas or by search."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import require_memory, whole_number
from subconf.errors import SubconfError
from subconf.motifs.census import MAX_SIZE, census, count_terms
from subconf.motifs.matching import count_copies
from subconf.structure.arrays import encode, value_array
from subconf.structure.atom import Atom
from subconf.structure.atoms import AtomLike, as_atom, connected
from subconf.structure.graph import Graph


class UnknownMotif(SubconfError, KeyError):
    """A result was asked for a motif that it does not hold."""

    __str__ = ValueError.__str__  # KeyError would quote the message.


class Motifs:
    """The motifs to count in graphs like this one, checked once."""

    def __init__(
        self,
        graph: Graph,
        size: int,
        induced: bool,
        atoms: Iterable[AtomLike] | AtomLike | None = None,
        labels: str | Iterable[Any] | None = None,
    ) -> None:
        self.directed, self.induced = graph.directed, bool(induced)
        self.labels = _vertex_labels(graph, labels)
        self.size = _checked_size(size, graph.directed) if atoms is None else None
        if self.size is not None:
            self.atoms = connected(self.size, graph.directed)
        else:
            listed = [atoms] if isinstance(atoms, Atom | str) else atoms
            if not isinstance(listed, Iterable):
                raise SubconfError(f"atoms must be a list of atoms or their names, not {atoms!r}")
            self.atoms = list(dict.fromkeys(map(as_atom, listed)))
            if not self.atoms:
                raise SubconfError("atoms is empty, so there is nothing to count")
            if len({atom.name for atom in self.atoms}) < len(self.atoms):
                raise SubconfError("two different atoms have the same name; name them apart")
            for atom in self.atoms:
                self._check(atom, graph)
        if self.labels is not None and all(atom.vertex_labels is None for atom in self.atoms):
            raise SubconfError("labels were given, but no atom in atoms has vertex labels")
        self._index = {atom: i for i, atom in enumerate(self.atoms)}

    def _check(self, atom: Atom, graph: Graph) -> None:
        if atom.edges and atom.directed != graph.directed:
            kinds = ("undirected", "directed")
            raise SubconfError(
                f"the atom {atom.name!r} is {kinds[atom.directed]}, "
                f"and the graph is {kinds[graph.directed]}"
            )
        if atom.layered and graph.layers is None:
            raise SubconfError(f"the atom {atom.name!r} has layers, and the graph has none")
        if atom.vertex_labels is not None and self.labels is None:
            raise SubconfError(
                f"the atom {atom.name!r} has vertex labels: give the vertices' own with labels="
            )
        if atom.layered:
            _check_spelling("layer", (edge[2] for edge in atom.edges), graph.layers)
        if atom.vertex_labels is not None:
            _check_spelling("label", atom.vertex_labels, self.labels)

    def find(self, motif: AtomLike) -> tuple[int, Atom]:
        """A motif's place in the list, and the atom as the caller numbers it."""
        try:
            atom = as_atom(motif)
        except SubconfError as error:
            if (named := next((a for a in self.atoms if a.name == motif), None)) is None:
                raise UnknownMotif(str(error)) from None
            atom = named
        if atom not in self._index:
            kind = "directed" if self.directed else "undirected"
            held = f"the {kind} motifs of {self.size} vertices" if self.size else "the atoms given"
            raise UnknownMotif(f"{atom.name!r} is not among {held}")
        return self._index[atom], atom

    def count(self, graph: Graph, per_vertex: bool, threads: int) -> NDArray[Any]:
        """One row with a column for each motif, or a row a vertex with one for each orbit."""
        if self.size is not None:
            return self._census(graph, self.size, per_vertex, threads)
        by_formula = defaultdict(list)
        columns = {}
        for atom in self.atoms:
            if 2 <= atom.order <= MAX_SIZE[self.directed] and atom in connected(
                atom.order, self.directed
            ):
                by_formula[atom.order].append(atom)
            else:
                columns[atom] = count_copies(
                    graph, atom, self.induced, per_vertex, self.labels, threads
                )
        for size, atoms in by_formula.items():
            every = Motifs(graph, size, self.induced)
            table = self._census(graph, size, per_vertex, threads)
            columns.update({atom: table[:, every.columns(atom, per_vertex)] for atom in atoms})
        return np.hstack([columns[atom] for atom in self.atoms])

    def totals(self, graph: Graph, threads: int) -> NDArray[Any]:
        """The count of each motif."""
        return self.count(graph, False, threads)[0]

    def _census(self, graph: Graph, size: int, per_vertex: bool, threads: int) -> NDArray[Any]:
        row = 24 * count_terms(size, self.directed) if per_vertex else 0
        need = (row + 40) * graph.n_vertices + 16 * graph.n_edges
        require_memory(need, "counting these motifs")
        kernel = census(size, self.directed, self.induced, per_vertex)
        return kernel(graph.edges, graph.n_vertices, threads)

    def columns(self, motif: AtomLike, per_vertex: bool) -> list[int]:
        """Where `count` puts a motif: its column, or those of its orbits in the caller's order."""
        index, atom = self.find(motif)
        if not per_vertex:
            return [index]
        first = sum(len(earlier.orbits) for earlier in self.atoms[:index])
        stored = self.atoms[index]
        positions = atom.positions_in(stored)
        return [first + stored.orbit_of[positions[orbit[0]]] for orbit in atom.orbits]


def _checked_size(size: int, directed: bool) -> int:
    size = whole_number(size, "the size of the motifs", 2)
    if size > MAX_SIZE[directed]:
        raise SubconfError(
            f"size {size} is past the limit: all motifs are counted up to {MAX_SIZE[False]} "
            f"vertices, or {MAX_SIZE[True]} if directed; give larger ones one by one, as atoms"
        )
    return size


def _check_spelling(what: str, wanted: Iterable[Any], values: Any) -> None:
    """A file gives the layer 1 as the text "1", which an atom's number would never match."""
    present = set(encode(values)[0].tolist())
    spellings = {str(value): value for value in present}
    for value in wanted:
        if value not in present and str(value) in spellings:
            raise SubconfError(
                f"an atom has the {what} {value!r}, and the graph has {spellings[str(value)]!r}; "
                "numbers and text do not match"
            )


def _vertex_labels(graph: Graph, labels: str | Iterable[Any] | None) -> NDArray[Any] | None:
    if labels is None:
        return None
    if isinstance(labels, str):
        if labels not in graph.vertex_attributes:
            known = ", ".join(map(repr, graph.vertex_attributes)) or "none"
            raise SubconfError(f"the graph has no vertex attribute {labels!r}; it has {known}")
        return graph.vertex_attributes[labels]
    if isinstance(labels, Mapping):
        raise SubconfError("labels must be a sequence in the order of the vertices, not a mapping")
    values = value_array(labels)
    if len(values) != graph.n_vertices:
        raise SubconfError(f"there are {len(values)} labels for {graph.n_vertices} vertices")
    return values
