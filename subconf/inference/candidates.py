"""The result of `rank_models`, with its tables, its figure and its form for JSON."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.inference.fit import Fit
from subconf.inference.priors import BICLIQUE, kind_of
from subconf.io.streams import PathLike
from subconf.motifs.tables import Table
from subconf.structure.arrays import encode
from subconf.structure.atom import Atom

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Candidate", "Ranking"]

_MOST_SHOWN = 48  # The atoms in a table or a figure.
_LONGEST_NAME, _LONGEST_CAPTION = 44, 16  # The characters of an atom's name in each of those.
_LARGEST_PICTURED = 12  # The vertices of an atom that a notebook draws in the table.


@dataclass(frozen=True)
class Candidate:
    """One of the models in a `Ranking`.

    Attributes
    ----------
    name : str
        The atoms, labels and degree sequences that the model has, such as "single edges, degrees".
    description_length : float
        The nats with which the model describes the graph, including those that state the model.
    model : callable
        Call it without arguments to build the model, which is a `Microcanonical`.
    blocks : ndarray or None
        Each vertex's block, whether it was given or found, or None if the model has no such blocks.
        Found blocks are numbered from 0, with the largest first.

    Examples
    --------
    >>> import networkx as nx
    >>> import subconf as sc
    >>> best = sc.rank_models(nx.ring_of_cliques(10, 5), atoms="cliques", rng=1).best
    >>> best.model().sample(rng=1)
    <Configuration on 50 vertices: 10 edge, 10 clique-5>
    """

    name: str
    description_length: float
    model: Callable[[], Microcanonical] = field(repr=False)
    blocks: NDArray[Any] | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True, repr=False)
class Ranking:
    """The models of one graph in order of description length, as `rank_models` returns them.

    Printing it gives a table of the models and a table of the atoms. Iterating over it gives the
    candidates.

    Attributes
    ----------
    candidates : tuple of Candidate
        The models, with the shortest description first. Each has a `name`, a `description_length`
        in nats, `blocks` or None, and a function ``model()`` that builds it as a `Microcanonical`.
    fit : Fit
        The best cover by atoms, as `decompose` would find it. It has no labels that you gave, but
        may have blocks that were found.

    Examples
    --------
    >>> import networkx as nx
    >>> import subconf as sc
    >>> ranking = sc.rank_models(nx.ring_of_cliques(10, 5), atoms="cliques", rng=1)
    >>> ranking.best.name.startswith("atoms"), ranking.candidates[-1].name
    (True, 'single edges, no degrees')
    """

    candidates: tuple[Candidate, ...]
    fit: Fit

    @property
    def best(self) -> Candidate:
        """The candidate with the shortest description."""
        return self.candidates[0]

    def to_dict(self) -> dict[str, Any]:
        """Return the ranking as lists, strings and numbers, ready to be written as JSON.

        Returns
        -------
        dict
            "models" lists the "name", "description_length" and "blocks" of each candidate. Its
            blocks are None, or a list in the order of "vertices", which has the vertices' names if
            any model has blocks. "constrain" and "atoms" describe `fit`, with the "name", "edges"
            and "count" of each atom.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> found = sc.rank_models(nx.ring_of_cliques(10, 5), atoms="cliques", rng=1).to_dict()
        >>> [(atom["name"], atom["count"]) for atom in found["atoms"]]
        [('clique-5', 10), ('edge', 10)]
        """
        models = [
            {
                "name": c.name,
                "description_length": c.description_length,
                "blocks": None if c.blocks is None else c.blocks.tolist(),
            }
            for c in self
        ]
        atoms = [
            {"name": atom.name, "edges": atom.edges, "count": count}
            for atom, count in self._atoms()
        ]
        found = {"models": models, "constrain": self.fit.constrain, "atoms": atoms}
        if all(c.blocks is None for c in self):
            return found
        names, n = self.fit.cover.names, self.fit.cover.n_vertices
        return found | {"vertices": list(range(n)) if names is None else names.tolist()}

    def plot(self, path: PathLike | None = None) -> Figure:
        """Draw the 48 atoms of `fit` that hold most edges, each with its number of copies.

        Parameters
        ----------
        path : str or path-like, optional
            A file to save the figure in. Its suffix, such as .png, .pdf or .svg, sets the format.
            Without a path, ``matplotlib.pyplot.show()`` shows the figure.

        Returns
        -------
        matplotlib.figure.Figure
            The figure.

        Examples
        --------
        >>> import networkx as nx
        >>> import subconf as sc
        >>> ranking = sc.rank_models(nx.ring_of_cliques(10, 5), atoms="cliques", rng=1)
        >>> figure = ranking.plot("atoms.svg")  # doctest: +SKIP
        """
        from subconf.inference.figure import draw

        shown = self._atoms()[:_MOST_SHOWN]
        return draw(
            [
                (atom, f"{count:,} \N{MULTIPLICATION SIGN} {_short(atom, _LONGEST_CAPTION)}")
                for atom, count in shown
            ],
            path,
        )

    def __iter__(self) -> Iterator[Candidate]:
        return iter(self.candidates)

    def __repr__(self) -> str:
        return "\n\n".join(table.text() for table in self._tables(pictured=False))

    def _repr_html_(self) -> str:
        return "".join(table.html() for table in self._tables(pictured=True))

    def _atoms(self) -> list[tuple[Atom, int]]:
        counted = [(atom, len(rows)) for atom, rows in self.fit.cover.items() if len(rows)]
        return sorted(counted, key=lambda pair: -pair[1] * len(pair[0].edges))

    def _tables(self, pictured: bool) -> tuple[Table, Table]:
        least, atoms = self.best.description_length, self._atoms()
        models = [
            [c.name, f"{c.description_length:,.1f}", f"{c.description_length - least:,.1f}"]
            for c in self
        ]
        headings = ["model", "nats", "over the best"]
        if any(c.blocks is not None for c in self):
            headings.append("blocks")
            for row, c in zip(models, self, strict=True):
                row.append("" if c.blocks is None else f"{len(encode(c.blocks)[0]):,}")
        shown, more = atoms[:_MOST_SHOWN], len(atoms) - _MOST_SHOWN
        rows = [
            [_short(atom, _LONGEST_NAME), f"{n:,}", f"{atom.order:,}", f"{len(atom.edges):,}"]
            for atom, n in shown
        ]
        pictures = [
            atom if pictured and atom.order <= _LARGEST_PICTURED else None for atom, _ in shown
        ]
        notes = [f"and {more:,} more atoms"] * (more > 0)
        return (
            Table(headings, models, [None] * len(models), []),
            Table(["atom", "copies", "vertices", "edges"], rows, pictures, notes),
        )


def _short(atom: Atom, longest: int) -> str:
    """Return an atom's name, or a short description if the name is too long."""
    if len(atom.name) <= longest:
        return atom.name
    if atom.directed and len(atom.layers) < 2 and kind_of(atom) == BICLIQUE:
        senders = len({edge[0] for edge in atom.edges})
        return f"({senders} to {atom.order - senders})"
    return f"({atom.order} vertices)"
