"""`count_motifs`, and the mapping that it returns."""

from __future__ import annotations

from collections.abc import ItemsView, Iterable, Iterator, Mapping, ValuesView
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import shows_progress
from subconf.io.streams import PathLike
from subconf.motifs.columns import columns_of
from subconf.motifs.jobs import MAX_HOURS, carry_out
from subconf.motifs.method_choice import asked_for, chosen_motifs, listed_atoms
from subconf.motifs.motif_list import Counted, UnknownMotif
from subconf.motifs.numbers import meant_orbit, motif_numbers, orbit_numbers
from subconf.motifs.overview import MOST_ROWS, first_occurring, totals_figure, totals_table
from subconf.motifs.tables import (
    ALWAYS_LISTED,
    Table,
    listed_edges,
    spelled,
    write_counts,
    write_csv,
)
from subconf.structure.atom import Atom
from subconf.structure.catalogue import AtomLike
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["MotifCounts", "count_motifs"]


class MotifCounts(Mapping[Atom, Any]):
    """The result of `count_motifs`: a mapping from each motif to its count.

    The keys are `Atom` objects. A motif can also be looked up by its name, or by any atom that is
    isomorphic to it. If only the motifs that occur are listed, any other motif of the same kind
    has the count 0.

    A total is a Python integer. Counts per vertex are an array of shape (n_vertices, n_orbits),
    whose columns follow the orbits of the atom that was used to look them up. The array has
    dtype int64, or holds Python integers if a count is 2**63 or more.

    Published numbers serve as names: ``"mfinder-38"`` (or just 38), ``"graphlet-7"`` and
    ``"bmotif-17"``. Per vertex, ``"orca-14"`` and ``"bmotif-position-12"`` give one column.

    Attributes
    ----------
    induced : bool
        Whether only induced copies were counted.
    per_vertex : bool
        Whether the counts are per vertex, rather than totals.
    names : ndarray or None
        The names of the vertices, if the graph has any.

    Examples
    --------
    >>> import subconf as sc
    >>> counts = sc.count_motifs(sc.Graph([(0, 1), (1, 2), (0, 2), (2, 3)]), 3)
    >>> counts["triangle"], counts[sc.Atom([(0, 2), (2, 1)])]
    (1, 2)
    """

    def __init__(self, found: Counted, per_vertex: bool, names: NDArray[Any] | None) -> None:
        self._found, self._motifs, self._table = found, found.motifs, found.table
        self.induced, self.per_vertex, self.names = found.motifs.induced, per_vertex, names

    def __getitem__(self, motif: AtomLike) -> Any:
        counts = columns_of(self._found, motif, self.per_vertex)
        if not self.per_vertex:
            return counts.item()
        orbit = meant_orbit(motif)
        return narrowed(counts if orbit is None else counts[:, orbit])

    def __contains__(self, motif: Any) -> bool:
        try:
            self._motifs.find(motif)
        except UnknownMotif:
            return False
        return True

    def __iter__(self) -> Iterator[Atom]:
        return iter(self._motifs.atoms)

    def __len__(self) -> int:
        return len(self._motifs)

    def values(self) -> ValuesView[Any]:
        """View the counts, in the order of the motifs.

        Returns
        -------
        ValuesView
            As for any mapping.

        Examples
        --------
        >>> import subconf as sc
        >>> sum(sc.count_motifs(sc.Graph([(0, 1), (1, 2), (2, 3)]), 3).values())
        2
        """
        return _Values(self)

    def items(self) -> ItemsView[Atom, Any]:
        """View the pairs of a motif and its count.

        Returns
        -------
        ItemsView
            As for any mapping.

        Examples
        --------
        >>> import subconf as sc
        >>> list(sc.count_motifs(sc.Graph([(0, 1), (1, 2)]), 3).items())
        [(<Atom path-3>, 1), (<Atom triangle>, 0)]
        """
        return _Items(self)

    def _in_order(self) -> Iterator[Any]:
        """The count of each motif. Totals are read without making the atoms."""
        return map(self.__getitem__, self) if self.per_vertex else iter(self._table[0].tolist())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        same = set(self) == set(other)
        return same and all(np.array_equal(self[atom], counts) for atom, counts in other.items())

    def totals(self) -> MotifCounts:
        """Sum counts per vertex into the number of copies in the whole graph.

        Returns
        -------
        MotifCounts
            What `count_motifs` gives without `per_vertex`. Totals are returned as they are.

        Examples
        --------
        >>> import subconf as sc
        >>> graph = sc.Graph([(0, 1), (1, 2), (0, 2), (2, 3)])
        >>> sc.count_motifs(graph, 3, per_vertex=True).totals()
        <MotifCounts, induced: 2 path-3; 1 triangle>
        """
        if not self.per_vertex:
            return self
        # Each copy adds 1 to each of its vertices, in one column or another.
        table, motifs = self._table, self._motifs
        fits = table.dtype != object and int(table.max(initial=0)) * len(table) < 2**63
        running = [0, *accumulate(table.sum(axis=0, dtype=None if fits else object).tolist())]
        sums = (running[b] - running[a] for a, b in pairwise(motifs.first_columns.tolist()))
        row = [total // (motifs.size or motifs.atoms[i].order) for i, total in enumerate(sums)]
        for index, total in (self._found.totals or {}).items():
            row[index] = total
        return MotifCounts(Counted(motifs, np.array([row], object)), False, self.names)

    @shows_progress("Converting the counts")
    def to_dict(self) -> dict[str, Any]:
        """Convert the counts to a dictionary of built-in Python types.

        Returns
        -------
        dict
            From each motif's name to its count. For counts per vertex, each value is a
            dictionary from the vertex to a list with its count in each orbit.

        Examples
        --------
        >>> import subconf as sc
        >>> graph = sc.Graph([(0, 1), (1, 2)], names="abc")
        >>> sc.count_motifs(graph, 3).to_dict()
        {'path-3': 1, 'triangle': 0}
        >>> sc.count_motifs(graph, 3, per_vertex=True).to_dict()["path-3"]
        {'a': [1, 0], 'b': [0, 1], 'c': [1, 0]}
        """
        if not self.per_vertex:
            return {atom.name: count for atom, count in self.items()}
        vertices = self._vertices()
        return {
            atom.name: dict(zip(vertices, self[atom].tolist(), strict=True))
            for atom in self._motifs.numberings
        }

    @shows_progress("Writing the counts")
    def to_csv(self, path: PathLike, *, numbers: bool = False) -> None:
        """Write the counts as comma-separated values.

        Totals have a line for each motif, with its name, count and edges. Counts per vertex have
        a line for each vertex, and a column headed ``motif:orbit`` for each orbit of each motif.

        Parameters
        ----------
        path : str or path-like
            The file to write, or ``"-"`` for standard output.
        numbers : bool, default False
            If True, totals have a column for the motifs' numbers in mfinder, ORCA or bmotif. Per
            vertex, a heading ends with the orbit's number, as in ``paw:2 (orca-9)``.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import subconf as sc
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "counts.csv")
        ...     sc.count_motifs(sc.Graph([(0, 1), (1, 2)]), 3).to_csv(path)
        ...     print(path.read_text(), end="")
        motif,count,edges
        path-3,1,"0-1 1-2"
        triangle,0,"0-1 0-2 1-2"
        """
        if self.per_vertex:
            headings = [f"{name}:{orbit}" for name, orbit in self._orbits()]
            for i, number in enumerate(self._orbit_numbers() if numbers else ()):
                headings[i] += f" ({number})" * bool(number)
            write_counts(path, ["vertex", *headings], self._vertices(), self._orbit_columns())
        else:
            more = motif_numbers(self._motifs, self._motifs.atoms) if numbers else {}
            totals = zip(self.items(), *more.values(), strict=True)
            lines = ([atom.name, count, spelled(atom), *own] for (atom, count), *own in totals)
            write_csv(path, ["motif", "count", "edges", *more], lines)

    @shows_progress("Converting the counts")
    def to_pandas(self, *, numbers: bool = False) -> Any:
        """Convert the counts to a pandas table.

        Parameters
        ----------
        numbers : bool, default False
            If True, totals have a column for the motifs' numbers in mfinder, ORCA or bmotif. Per
            vertex, the columns have a third level, with names such as ``"orca-9"``.

        Returns
        -------
        pandas.DataFrame
            For totals, a row for each motif, with the columns ``count`` and ``edges``. For counts
            per vertex, a row for each vertex, and columns indexed by (motif, orbit).

        Examples
        --------
        >>> import subconf as sc
        >>> graph = sc.Graph([(0, 1), (1, 2)], names="abc")
        >>> sc.count_motifs(graph, 3, per_vertex=True).to_pandas()["path-3", 1].to_dict()
        {'a': 0, 'b': 1, 'c': 0}
        """
        import pandas as pd

        if not self.per_vertex:
            edges = [list(listed_edges(atom)) for atom in self]
            columns = {"count": narrowed(self._table[0]), "edges": edges}
            more = motif_numbers(self._motifs, self._motifs.atoms) if numbers else {}
            columns |= {scheme: pd.array(own, "UInt64") for scheme, own in more.items()}
            return pd.DataFrame(columns, pd.Index([atom.name for atom in self], name="motif"))
        orbits = self._orbits()
        levels = {"motif": [name for name, _ in orbits], "orbit": [orbit for _, orbit in orbits]}
        if numbers:
            levels["number"] = self._orbit_numbers()
        return pd.DataFrame(
            self._orbit_columns(),
            pd.Index(self._vertices(), name="vertex", tupleize_cols=False),
            pd.MultiIndex.from_arrays(list(levels.values()), names=list(levels)),
        )

    def plot(
        self, path: PathLike | None = None, *, motifs: Iterable[AtomLike] | AtomLike | None = None
    ) -> Figure:
        """Draw the motifs, each with its name and its number of copies.

        Parameters
        ----------
        path : str or path-like, optional
            Save the figure to this file, in the format that its suffix names, such as .png or .pdf.
        motifs : list of Atom or of names, optional
            Draw these, in this order. By default the atoms that were counted, if they were given
            and are at most 50, and otherwise the 36 most frequent motifs.

        Returns
        -------
        matplotlib.figure.Figure
            Without a path it is pyplot's, so a notebook shows it.

        Examples
        --------
        >>> import subconf as sc
        >>> sc.count_motifs(sc.Graph([(0, 1), (1, 2)]), 3).plot("motifs.pdf")  # doctest: +SKIP
        """
        totals = self.totals()
        chosen = (
            None
            if motifs is None
            else [(self._motifs.read(x), totals[x]) for x in listed_atoms(motifs)]
        )
        return totals_figure(self._motifs, totals._table[0], chosen, path)

    def _overview(self, most: int = MOST_ROWS) -> Table:
        return totals_table(self._motifs, self.totals()._table[0], most)

    def _orbit_numbers(self) -> list[str]:
        """Return the published name of each exported column's orbit, or an empty string."""
        atoms = self._motifs.numberings
        found = {atom.name: orbit_numbers(self._motifs, atom) for atom in atoms}
        return [
            f"{own[0]}-{own[1][i]}" if (own := found[name]) else "" for name, i in self._orbits()
        ]

    def _vertices(self) -> list[Any]:
        return list(range(len(self._table))) if self.names is None else self.names.tolist()

    def _orbits(self) -> list[tuple[str, int]]:
        """Return the motif's name and the orbit's index for each exported column."""
        atoms = self._motifs.numberings
        alike = len(atoms) == len(self)
        sizes = self._motifs.orbit_counts().tolist() if alike else [len(x.orbits) for x in atoms]
        pairs = zip(atoms, sizes, strict=True)
        return [(atom.name, orbit) for atom, size in pairs for orbit in range(size)]

    def _orbit_columns(self) -> NDArray[Any]:
        """Return the counts per vertex, with the columns that `_orbits` lists."""
        columns = self._motifs.orbit_columns(self._motifs.numberings)
        in_order = columns == list(range(self._table.shape[1]))
        return self._table if in_order else self._table[:, columns]

    def _repr_html_(self) -> str:
        return self._overview().html()

    def __repr__(self) -> str:
        kind = ("induced" if self.induced else "all copies") + ", per vertex" * self.per_vertex
        totals = self.totals()._table[0]
        shown = first_occurring(totals, self._motifs.many, ALWAYS_LISTED)
        pairs = zip(totals[shown].tolist(), self._motifs.atoms_at(shown), strict=True)
        found = [f"{count:,} {atom.name}" for count, atom in pairs]
        more = int(np.count_nonzero(totals)) - len(found)
        return (
            f"<MotifCounts, {kind}: {'; '.join(found + [f'{more:,} more'] * (more > 0)) or 'none'}>"
        )


class _Values(ValuesView[Any]):
    _mapping: MotifCounts

    def __iter__(self) -> Iterator[Any]:
        return self._mapping._in_order()


class _Items(ItemsView[Atom, Any]):
    _mapping: MotifCounts

    def __iter__(self) -> Iterator[tuple[Atom, Any]]:
        return zip(self._mapping, self._mapping._in_order(), strict=True)


@shows_progress("Counting motifs")
def count_motifs(
    graph: GraphLike | Configuration,
    size: int = 4,
    induced: bool = True,
    per_vertex: bool = False,
    *,
    atoms: Iterable[AtomLike] | AtomLike | None = None,
    labels: str | Iterable[Any] | None = None,
    by_layer: bool = False,
    threads: int | None = None,
    max_hours: float = MAX_HOURS,
    progress: bool | None = None,
) -> MotifCounts:
    """Count exactly the copies of every connected motif of one size, or of the given atoms.

    A copy of a motif is a subgraph that is isomorphic to it. Each is counted once, however many
    symmetries the motif has.

    Parameters
    ----------
    graph : Graph, NetworkX or igraph graph, adjacency matrix, or Configuration
        The network. If it has layers, they are merged, unless `by_layer` is given or an atom has
        layers. A configuration, such as ``graph.hyperedges``, is taken as a hypergraph.
    size : int, default 4
        The number of vertices of the motifs: from 2 to 6, or to 5 if the graph is directed, and 3
        or 4 in a hypergraph. It is ignored if `atoms` is given.
    induced : bool, default True
        If True, count only the copies whose vertices have no other edge among them.
    per_vertex : bool, default False
        If True, count for each vertex and each orbit of a motif the copies that have the vertex
        in that orbit. An orbit is a set of positions that the motif's symmetries exchange, such
        as the two ends of a path.
    atoms : Atom, str, or list of them, optional
        The motifs to count, as atoms or by name. They may have up to 100 vertices, and may have
        vertex labels, layers or loops. They must be directed if and only if the graph is. The label
        or layer ``*`` is left open, as in ``"feed-forward-loop[TF,*,*]"``. ``"bmotif"`` stands
        for the 44 bipartite motifs of 2 to 6 vertices, and bmotif's names need no `labels`.
    labels : sequence, mapping, Series or str, optional
        The label of each vertex, or the name of the vertex attribute that holds it. A mapping or a
        Series is keyed by the vertices. ``"bipartite"`` labels the vertices by their sides, and
        ``"loop"`` by whether they have a loop. Without `atoms`, every labelling of every motif is
        counted apart.
    by_layer : bool, default False
        If True, motifs whose edges lie in different layers are counted apart. In a graph that has
        negative weights and no layers, the signs ``+`` and ``-`` are the layers.
    threads : int, optional
        The number of threads; by default, one for each available core. It does not affect the
        result.
    max_hours : float, default 1
        The count is refused, with its estimated time, if it would take longer than this on one
        core. The estimate depends only on the other arguments.
    progress : bool, optional
        Show a bar on standard error during a long count. By default only if that is a terminal.

    Returns
    -------
    MotifCounts
        A mapping from each motif to its count. With `labels` or `by_layer`, or for 6 vertices (5 if
        directed), it lists only the motifs that occur.

    See Also
    --------
    find_copies : List the copies instead of counting them.
    compare : Test the counts against a null model.

    Notes
    -----
    Connected motifs of up to 5 vertices (4 if directed) that have no labels or layers are counted
    without listing their copies, by combinatorial formulas in the manner of [1]_. All motifs of any
    other size or kind are counted by a walk over the connected sets of vertices [4]_, which counts
    the last vertices in bulk. Undirected motifs without layers are counted along tree
    decompositions [6]_ where that is faster. Larger undirected cliques are counted by pivoting
    [2]_. Any other atom is found by a backtracking search that breaks its symmetries [3]_, in time
    that grows with the number of copies. A hypergraph's motifs are those of [5]_.

    References
    ----------
    .. [1] A. Pinar, C. Seshadhri and V. Vishal, "ESCAPE: Efficiently counting all 5-vertex
       subgraphs", WWW 2017, 1431-1440. https://doi.org/10.1145/3038912.3052597
    .. [2] S. Jain and C. Seshadhri, "The power of pivoting for exact clique counting", WSDM 2020.
       https://doi.org/10.1145/3336191.3371839
    .. [3] J. Grochow and M. Kellis, "Network motif discovery using subgraph enumeration and
       symmetry-breaking", RECOMB 2007, 92-106.
    .. [4] S. Wernicke, "Efficient detection of network motifs", 2006.
    .. [5] Q. F. Lotito, F. Musciotto, A. Montresor and F. Battiston, "Higher-order motif analysis
       in hypergraphs", Commun. Phys. 5, 79 (2022). https://doi.org/10.1038/s42005-022-00858-7
    .. [6] R. Curticapean, H. Dell and D. Marx, "Homomorphisms are a good basis for counting small
       subgraphs", STOC 2017. arXiv:1705.01595

    Examples
    --------
    >>> import subconf as sc
    >>> graph = sc.Graph([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (3, 4)])
    >>> sc.count_motifs(graph)
    <MotifCounts, induced: 2 path-4; 1 paw; 1 diamond>
    >>> sc.count_motifs(graph, 3, per_vertex=True)["triangle"].ravel().tolist()
    [1, 2, 2, 1, 0]
    >>> sc.count_motifs(graph, 3, labels=list("aabbb"))["triangle[a,b,b]"]
    1
    """
    network, atoms, labels = asked_for(graph, atoms, labels, by_layer)
    per_vertex = bool(per_vertex)
    job = chosen_motifs(network, size, induced, atoms, labels, by_layer).job(network, per_vertex)
    found = carry_out(job, network, threads, max_hours)
    return MotifCounts(found, per_vertex, network.names)


def narrowed(counts: NDArray[Any]) -> NDArray[Any]:
    """Convert an array of Python integers to int64, if all of them fit."""
    fits = counts.dtype != object or np.abs(counts).max(initial=0) < 2**63
    return counts.astype(np.int64, copy=False) if fits else counts
