"""`count_motifs`, and the mapping that it returns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import require_memory, thread_count, whole_number
from subconf.errors import SubconfError
from subconf.motifs.census import MAX_SIZE, census, count_terms
from subconf.motifs.matching import count_copies
from subconf.structure.arrays import starts, value_array
from subconf.structure.atom import Atom
from subconf.structure.atoms import AtomLike, as_atom, connected
from subconf.structure.convert import GraphLike, as_graph
from subconf.structure.graph import Graph

__all__ = ["MotifCounts", "count_motifs"]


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


class MotifCounts(Mapping[Atom, Any]):
    """A mapping from each motif to its count. A motif's name, or any equal atom, finds it too.

    A count is an int. Counts per vertex are arrays of shape (n_vertices, n_orbits): int64 where
    that holds them, else Python integers.

    Attributes
    ----------
    induced, per_vertex : bool
    names : ndarray or None
        The vertices' names.
    """

    def __init__(
        self, motifs: Motifs, table: NDArray[Any], per_vertex: bool, names: NDArray[Any] | None
    ) -> None:
        self._motifs, self._table = motifs, table
        self.induced, self.per_vertex, self.names = motifs.induced, per_vertex, names

    def __getitem__(self, motif: AtomLike) -> Any:
        counts = self._table[:, self._motifs.columns(motif, self.per_vertex)]
        return _narrowed(counts) if self.per_vertex else counts.item()

    def __iter__(self) -> Iterator[Atom]:
        return iter(self._motifs.atoms)

    def __len__(self) -> int:
        return len(self._motifs.atoms)

    def totals(self) -> MotifCounts:
        """The counts over the whole graph."""
        if not self.per_vertex:
            return self
        first = starts(np.array([len(atom.orbits) for atom in self]))[:-1]
        sums = self._table[:, first].sum(axis=0, dtype=object)
        row = [total // len(atom.orbits[0]) for total, atom in zip(sums, self, strict=True)]
        return MotifCounts(self._motifs, np.array([row], object), False, self.names)

    def to_dict(self) -> dict[str, Any]:
        """From each motif's name to its count, or to a list with a row for each vertex."""
        return {
            atom.name: count.tolist() if self.per_vertex else count for atom, count in self.items()
        }

    def to_pandas(self) -> Any:
        """A row for each motif; or a row for each vertex and a column for each motif and orbit."""
        import pandas as pd

        if not self.per_vertex:
            edges = [list(atom.edges) for atom in self]
            columns = {"count": _narrowed(self._table[0]), "edges": edges}
            return pd.DataFrame(columns, pd.Index([atom.name for atom in self], name="motif"))
        orbits = [(atom.name, orbit) for atom in self for orbit in range(len(atom.orbits))]
        vertices = range(len(self._table)) if self.names is None else self.names.tolist()
        return pd.DataFrame(
            self._table,
            pd.Index(vertices, name="vertex", tupleize_cols=False),
            pd.MultiIndex.from_tuples(orbits, names=["motif", "orbit"]),
        )

    def __repr__(self) -> str:
        kind = ("induced" if self.induced else "all copies") + ", per vertex" * self.per_vertex
        found = [f"{count:,} {atom.name}" for atom, count in self.totals().items() if count]
        more = [f"{len(found) - 21} more"] * (len(found) > 21)
        return f"<MotifCounts, {kind}: {'; '.join(found[:21] + more) or 'none'}>"


def count_motifs(
    graph: GraphLike,
    size: int = 4,
    induced: bool = True,
    per_vertex: bool = False,
    *,
    atoms: Iterable[AtomLike] | AtomLike | None = None,
    labels: str | Iterable[Any] | None = None,
    threads: int | None = None,
) -> MotifCounts:
    """Count the copies of every connected motif of `size` vertices, or of the given atoms.

    Parameters
    ----------
    graph : Graph, NetworkX or igraph graph, or SciPy sparse matrix
        Its layers are merged, except for atoms that have layers.
    size : int
        From 2 to 5, or to 4 if the graph is directed.
    induced : bool
        Count only the copies whose vertices have no other edge among them.
    per_vertex : bool
        Give for each motif how often each vertex stands in each of its orbits.
    atoms : list of Atom or of names, optional
        Count these instead. They may be larger, labelled or layered.
    labels : str or sequence, optional
        For labelled atoms: each vertex's label, or the vertex attribute that holds it.

    Notes
    -----
    Motifs within the limits of `size` are counted by formulas, in memory linear in the edges.
    Other atoms are searched for, in time that grows with their number of copies.

    Examples
    --------
    >>> graph = Graph([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (3, 4)])
    >>> count_motifs(graph)
    <MotifCounts, induced: 2 path-4; 1 paw; 1 diamond>
    >>> count_motifs(graph, 3, per_vertex=True)["triangle"].ravel().tolist()
    [1, 2, 2, 1, 0]
    """
    graph, per_vertex = as_graph(graph), bool(per_vertex)
    motifs = Motifs(graph, size, induced, atoms, labels)
    table = motifs.count(graph, per_vertex, thread_count(threads))
    return MotifCounts(motifs, table, per_vertex, graph.names)


def _checked_size(size: int, directed: bool) -> int:
    size = whole_number(size, "the size of the motifs", 2)
    if size > MAX_SIZE[directed]:
        raise SubconfError(
            f"size {size} is past the limit: all motifs are counted up to {MAX_SIZE[False]} "
            f"vertices, or {MAX_SIZE[True]} if directed; give larger ones one by one, as atoms"
        )
    return size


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


def _narrowed(counts: NDArray[Any]) -> NDArray[Any]:
    return counts.astype(np.int64, copy=False) if counts.max(initial=0) < 2**63 else counts
