"""Configurations: the copies of atoms that make up a network.

A *copy* places an atom on distinct vertices, one at each position. A *slot* is one position of one
copy. The *projection* of a configuration is the graph that has every edge of every copy.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subconf._core.progress import shows_progress
from subconf._core.project import project
from subconf._core.runtime import require_memory, thread_count
from subconf.errors import SubconfError
from subconf.structure.arrays import encode, frozen, starts, vertex_count, vertex_rows
from subconf.structure.atom import Atom, shared_atom
from subconf.structure.atom_table import AtomTable, atom_table
from subconf.structure.attributes import Attributes, for_replicas
from subconf.structure.catalogue import AtomLike, standard_form
from subconf.structure.convert import GraphLike, as_topology
from subconf.structure.graph import Graph, count_per_vertex
from subconf.structure.grouping import sorting
from subconf.structure.mixing import Mixing
from subconf.structure.vertex_values import names_by_number

__all__ = ["Configuration", "as_configuration"]

_NO_REPEATS = frozen(np.empty((0, 2), np.int64))


class Configuration:
    """Copies of atoms on the vertices ``0..n_vertices-1``. A model's samples are of this type.

    ``config[atom]`` gives the copies of an atom as an array, with a row for each copy and a column
    for each position.

    Parameters
    ----------
    copies : mapping
        From an atom, or its name, to an array of shape (count, order). Each row lists the vertex at
        each position of one copy, and may not hold a vertex twice.
    n_vertices : int
        The number of vertices, including those that lie in no copy.
    names : sequence, optional
        A distinct name for each vertex.

    Attributes
    ----------
    atoms : sequence of Atom
        The atoms, including those without copies.
    counts : ndarray of int64
        The number of copies of each atom.
    slots : ndarray of int32
        The vertices of all copies in one flat array: by atom, then by copy, then by position.
    method : str or None
        For a sample, the method by which it was drawn.
    mixing : Mixing or None
        For a microcanonical sample, how long its chain ran and what showed that to be enough.

    References
    ----------
    .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Sec.
       II.2.

    Examples
    --------
    >>> import subconf as sc
    >>> config = sc.Configuration({"triangle": [(0, 1, 2)], "edge": [(2, 3), (1, 0)]}, 4)
    >>> config["edge"].tolist()
    [[2, 3], [1, 0]]
    """

    atoms: AtomTable
    counts: NDArray[np.int64]
    slots: NDArray[np.int32]
    n_vertices: int
    names: NDArray[Any] | None
    method: str | None = None
    mixing: Mixing | None = None
    # For a sample from a Markov chain: each atom's numbers of proposed and accepted moves.
    _moves: NDArray[np.int64] | None = None
    # For the hyperedges of a file: the weight of each copy, which only writing HIF uses.
    _weights: NDArray[np.float64] | None = None
    # Whether it is known that no two copies share an edge.
    _distinct_edges = False
    # For a sample: the model's vertex attributes, which a scaled model holds once for all replicas.
    _attributes: Attributes | None = None

    def __init__(
        self,
        copies: Mapping[Any, ArrayLike],
        n_vertices: int,
        names: Iterable[Any] | None = None,
    ) -> None:
        if not isinstance(copies, Mapping):
            raise SubconfError("a configuration takes a mapping from atoms to their copies")
        self.atoms = atom_table(copies)
        self.n_vertices = vertex_count(n_vertices)
        self.names = names_by_number(names, self.n_vertices)
        arrays = [
            checked_copies(atom, rows, self.n_vertices)
            for atom, rows in zip(self.atoms, copies.values(), strict=True)
        ]
        self.counts = frozen(np.array([len(rows) for rows in arrays], np.int64))
        self.slots = frozen(np.concatenate([np.empty(0, np.int32), *map(np.ravel, arrays)]))
        self._slot_start = starts(self.counts, self.atoms.orders)

    @classmethod
    def _trusted(
        cls,
        atoms: AtomTable,
        counts: NDArray[np.int64],
        slots: NDArray[np.int32],
        n_vertices: int,
        names: NDArray[Any] | None = None,
        *,
        distinct_edges: bool = False,
        slot_start: NDArray[np.int64] | None = None,
    ) -> Configuration:
        """Wrap arrays that are known to be valid, with no check and no copy.

        `distinct_edges` promises that no two copies share an edge, which projection then need not
        look for. `slot_start` saves recomputing where each atom's slots start.
        """
        config = cls.__new__(cls)
        config.atoms, config.counts, config.slots = atoms, frozen(counts), frozen(slots)
        config.n_vertices, config.names = n_vertices, names
        config._slot_start = starts(counts, atoms.orders) if slot_start is None else slot_start
        config._distinct_edges = distinct_edges
        return config

    def __getitem__(self, atom: AtomLike) -> NDArray[np.int32]:
        """The copies of an atom, one a row, with the columns numbered as `atom` is.

        An atom without labels that is not listed stands for all of its labelled versions.
        """
        atom = self.atoms.resolve(atom)
        index = self.atoms.find(atom)
        if index is None:
            self.atoms.refuse_unknown(atom)
            return self._copies_of_shape(atom)
        columns = atom.positions_in(self.atoms[index])
        rows = self._rows(slice(index, index + 1), atom.order)
        return rows if columns == tuple(range(atom.order)) else rows[:, columns]

    def _copies_of_shape(self, atom: Atom) -> NDArray[np.int32]:
        """The copies of every atom that equals `atom` once its labels are left out."""
        found = [np.empty((0, atom.order), np.int32)]
        for shape, atoms in self.atoms.spans():
            if shape.order == atom.order and (plain := shape.labelled(None)) == atom:
                found.append(
                    np.take(self._rows(atoms, atom.order), atom.positions_in(plain), axis=1)
                )
        return np.concatenate(found)

    def _rows(self, atoms: slice, order: int) -> NDArray[np.int32]:
        """The copies of consecutive atoms that all have this order, with the stored columns."""
        first, last = self._slot_start[atoms.start], self._slot_start[atoms.stop]
        return self.slots[first:last].reshape(-1, order)

    def items(self) -> Iterator[tuple[Atom, NDArray[np.int32]]]:
        """Iterate over the atoms and their copies.

        Yields
        ------
        atom : Atom
            Each atom, in the order of `atoms`.
        copies : ndarray of int32, shape (count, order)
            The vertices of its copies.

        Examples
        --------
        >>> import subconf as sc
        >>> config = sc.Configuration({"triangle": [(0, 1, 2)], "edge": [(2, 3), (1, 0)]}, 4)
        >>> [(atom.name, len(copies)) for atom, copies in config.items()]
        [('triangle', 1), ('edge', 2)]
        """
        for index, atom in enumerate(self.atoms):
            yield atom, self._rows(slice(index, index + 1), atom.order)

    @property
    def vertex_attributes(self) -> Attributes:
        """A dict from each attribute's name to an array with a value for each vertex.

        A sample has those of the network that its model was made from, and the model's blocks as
        ``block``.
        """
        self._attributes = for_replicas(self._attributes or {}, self.n_vertices)
        return self._attributes

    @vertex_attributes.setter
    def vertex_attributes(self, attributes: Attributes) -> None:
        self._attributes = attributes

    @property
    def acceptance(self) -> dict[Atom, float]:
        """For a sample from a Markov chain, the share of each atom's moves that were accepted.

        Atoms for which no move was proposed are left out.
        """
        moves = [] if self._moves is None else self._moves.tolist()
        return {self.atoms[i]: made / tried for i, (tried, made) in enumerate(moves) if tried}

    def degrees(self, atom: AtomLike) -> NDArray[np.int64]:
        """Count how often each vertex takes a position in each orbit of an atom.

        Parameters
        ----------
        atom : Atom or str
            The atom. One without labels that is not among `atoms` stands for all of its labelled
            versions.

        Returns
        -------
        ndarray of int64, shape (n_vertices, n_orbits)
            The orbit degrees, with the columns in the order of ``atom.orbits``.

        Examples
        --------
        >>> import subconf as sc
        >>> config = sc.Configuration({"triangle": [(0, 1, 2)], "edge": [(2, 3), (1, 0)]}, 4)
        >>> config.degrees("triangle").tolist()
        [[1], [1], [1], [0]]
        """
        atom = self.atoms.resolve(atom)
        rows = self[atom]
        columns = [rows if len(atom.orbits) == 1 else rows[:, orbit] for orbit in atom.orbits]
        return np.column_stack(
            [count_per_vertex(column.ravel(), self.n_vertices) for column in columns]
        )

    @overload
    def project(
        self, *, multiplicity: Literal[False] = ..., layers: bool = ..., threads: int | None = ...
    ) -> Graph: ...
    @overload
    def project(
        self, *, multiplicity: Literal[True], layers: bool = ..., threads: int | None = ...
    ) -> tuple[Graph, NDArray[np.int64]]: ...
    def project(
        self, *, multiplicity: bool = False, layers: bool = True, threads: int | None = None
    ) -> Graph | tuple[Graph, NDArray[np.int64]]:
        """Make the graph that has every edge of every copy, once.

        Parameters
        ----------
        multiplicity : bool, default False
            If True, also return how many copies hold each edge.
        layers : bool, default True
            If False, merge all layers into one.
        threads : int, optional
            By default all usable cores. It does not change the result.

        Returns
        -------
        graph : Graph
            The projection, with the same vertices, names and vertex attributes. The loops of the
            copies are its `loops`.
        counts : ndarray of int64, shape (n_edges,)
            Only with `multiplicity`: the number of copies that hold each edge of `graph`.

        References
        ----------
        .. [1] Wegner and Olhede, "Atomic subgraphs and the statistical mechanics of networks", Sec.
           II.3.

        Examples
        --------
        >>> import subconf as sc
        >>> config = sc.Configuration({"triangle": [(0, 1, 2)], "edge": [(2, 3), (1, 0)]}, 4)
        >>> graph, counts = config.project(multiplicity=True)
        >>> graph.n_edges, counts.tolist()
        (4, [2, 1, 1, 1])
        """
        atoms, n_threads = self.atoms, thread_count(threads, len(self.slots))
        layered = layers and atoms.layered
        distinct = self._distinct_edges and layered == atoms.layered
        if distinct and atoms.are_plain_edges:
            edges, edge_layers, repeats = self.slots.reshape(-1, 2), None, _NO_REPEATS
        else:
            edges, edge_layers, repeats = self._listed_edges(layered, distinct, n_threads)
        graph = Graph._trusted(
            edges, self.n_vertices, atoms.directed, self.names, edge_layers, self._attributes
        )
        if atoms.has_loops:
            graph._carrying(None, np.unique(self._loops()))
        if not multiplicity:
            return graph
        holders = 1 + np.bincount(repeats[:, 1], minlength=len(edges) + len(repeats))
        return graph, np.delete(holders, repeats[:, 0])

    @shows_progress("Projecting")
    def _listed_edges(
        self, layered: bool, distinct: bool, threads: int
    ) -> tuple[NDArray[np.int32], NDArray[Any] | None, NDArray[np.int64]]:
        """The distinct edges, their layers, and the repeats as the kernel lists them."""
        edge_start = starts(self.counts, self.atoms.edge_counts)
        total = edge_start.item(-1)
        require_memory(self.slots.nbytes + 8 * total, f"a graph of {total:,} edges")
        layout = self.atoms.layout(self.counts, self._slot_start)
        edges, codes, repeats = project(layout, self.slots, edge_start, layered, distinct, threads)
        return edges, None if codes is None else self.atoms.layers[codes], repeats

    def _loops(self) -> NDArray[np.int32]:
        """The vertex of each loop of each copy, by atom, then by copy, then by position."""
        spans = ((shape, atoms) for shape, atoms in self.atoms.spans() if shape.loops)
        held = (self._rows(atoms, shape.order)[:, shape.loops].ravel() for shape, atoms in spans)
        return np.concatenate([np.empty(0, np.int32), *held])

    def __iter__(self) -> Iterator[Atom]:
        return iter(self.atoms)

    def __contains__(self, atom: object) -> bool:
        return atom in self.atoms

    def __repr__(self) -> str:
        shown = zip(self.atoms[:6], self.counts.tolist(), strict=False)
        parts = [f"{count:,} {atom.name}" for atom, count in shown]
        parts += [f"{len(self.atoms) - 6:,} more atoms"] * (len(self.atoms) > 6)
        return f"<Configuration on {self.n_vertices:,} vertices: {', '.join(parts) or 'empty'}>"


def as_configuration(data: Configuration | GraphLike) -> Configuration:
    """A configuration as it is, or a graph as a configuration of single edges."""
    return (
        data if isinstance(data, Configuration) else single_edges(as_topology(data), distinct=True)
    )


def merge_layers(graph: Graph) -> Graph:
    """The graph with one edge wherever any layer has it."""
    return graph if graph.layers is None else as_configuration(graph).project(layers=False)


def single_edges(graph: Graph, distinct: bool) -> Configuration:
    """A configuration with a copy for each edge, and an atom for each layer.

    `distinct` promises that no edge is listed twice.
    """
    atoms: list[AtomLike] = ["arc" if graph.directed else "edge"]
    counts, edges = np.array([graph.n_edges], np.int64), graph.edges
    if graph.layers is not None and graph.n_edges:
        layers, codes = encode(graph.layers)
        atoms = [shared_atom(((0, 1, layer),), graph.directed) for layer in layers.tolist()]
        counts, edges = np.bincount(codes), edges.take(sorting(codes), axis=0)
    return Configuration._trusted(
        atom_table(atoms),
        counts,
        edges.ravel(),
        graph.n_vertices,
        graph.names,
        distinct_edges=distinct,
    )


def merge_copies(copies: Iterable[tuple[Atom, NDArray[np.int32]]]) -> dict[Atom, NDArray[np.int32]]:
    """The copies of equal atoms in one array, with the columns of the first of those atoms."""
    parts: dict[Atom, tuple[Atom, list[NDArray[np.int32]]]] = {}
    for atom, rows in copies:
        first, arrays = parts.setdefault(atom, (atom, []))
        arrays.append(rows if first is atom else rows[:, first.positions_in(atom)])
    return {atom: np.concatenate(arrays) for atom, arrays in parts.values()}


def in_standard_form(copies: Mapping[Atom, NDArray[np.int32]]) -> dict[Atom, NDArray[np.int32]]:
    """The same copies under the `standard_form` of each atom, which gives it its usual name."""
    forms = ((standard_form(atom), atom, rows) for atom, rows in copies.items())
    return {form: rows.take(form.positions_in(atom), axis=1) for form, atom, rows in forms}


def checked_copies(atom: Atom, values: ArrayLike, n_vertices: int) -> NDArray[np.int32]:
    """A new array of valid copies of the atom."""
    rows = vertex_rows(values, atom.order, n_vertices, f"{atom.name!r} copy")
    ordered = rows if atom.order == 2 else np.sort(rows, axis=1)
    repeated = ordered[:, 1:] == ordered[:, :-1]
    if repeated.any():
        row, column = np.argwhere(repeated)[0]
        raise SubconfError(f"{atom.name!r} copy {row} holds vertex {ordered[row, column]} twice")
    return rows
