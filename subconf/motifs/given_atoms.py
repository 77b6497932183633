"""Motifs that are known before counting: the caller's atoms, or all that formulas cover."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.errors import SubconfError
from subconf.motifs.atom_methods import Request, graph_job, hypergraph_job
from subconf.motifs.census import formula_job
from subconf.motifs.colours import Network, distinct_values, with_text
from subconf.motifs.columns import Tables, summed
from subconf.motifs.host import Host
from subconf.motifs.jobs import Job, together
from subconf.motifs.motif_list import Counted, Motifs, UnknownMotif, orbits_in
from subconf.motifs.numbers import meant_atom
from subconf.motifs.open_atoms import fillings, is_open
from subconf.structure.atom import Atom, Label
from subconf.structure.catalogue import AtomLike, connected
from subconf.structure.graph import Graph
from subconf.structure.slices import by_slices


class GivenAtoms(Motifs):
    """A fixed list of atoms. If `size` is set, they are all the connected motifs of that size.

    `layers` has the layers of the graph, if any atom has layers.
    """

    def __init__(
        self,
        atoms: list[Atom],
        directed: bool,
        induced: bool,
        size: int | None = None,
        labels: NDArray[Any] | None = None,
        layers: Collection[Label] = (),
        hypergraph: bool = False,
    ) -> None:
        self._numberings, self._index = atoms, {x: i for i, x in enumerate(dict.fromkeys(atoms))}
        self.atoms, self.keys = list(self._index), np.arange(len(self._index))
        self.directed, self.induced, self.size, self.labels = directed, induced, size, labels
        self.label_values, self.layer_values = distinct_values(labels), layers
        self.layered, self.hypergraph = bool(layers), hypergraph
        self.looped = any(atom.loops for atom in atoms)
        self.fillings = {
            atom: fillings(atom, labels, layers)
            for atom in self.atoms
            if is_open(atom, self.label_values, layers)
        }

    @property
    def numberings(self) -> list[Atom]:
        return self._numberings

    def atoms_at(self, indices: Iterable[int]) -> list[Atom]:
        return [self.atoms[i] for i in indices]

    def find(self, motif: AtomLike) -> tuple[int, Atom]:
        try:
            atom = meant_atom(motif, self.size, self.directed)
        except SubconfError as error:
            if (named := next((a for a in self.numberings if a.name == motif), None)) is None:
                raise UnknownMotif(str(error)) from None
            atom = named
        if atom not in self._index and isinstance(motif, str):
            atom = with_text(atom, self.layer_values, self.label_values)
        if atom not in self._index:
            kind = "directed" if self.directed else "undirected"
            held = f"the {kind} motifs of {self.size} vertices" if self.size else "the atoms given"
            raise UnknownMotif(f"{atom.name!r} is not among {held}")
        return self._index[atom], atom

    def orbit_counts(self) -> NDArray[np.int64]:
        return np.array([len(atom.orbits) for atom in self.atoms])

    def orbit_columns(self, atoms: list[Atom]) -> list[int]:
        places = ((atom, self._index[atom]) for atom in atoms)
        return [
            int(self.first_columns[index]) + orbit
            for atom, index in places
            for orbit in orbits_in(atom, self.atoms[index])
        ]

    def job(self, network: Network, per_vertex: bool) -> Job[Counted]:
        if self.size is not None:
            assert isinstance(network, Graph)
            job = formula_job(Host(network), self.size, self.induced, per_vertex)
            return job.then(partial(Counted, self))
        job_for = (
            partial(graph_job, Host(network))
            if isinstance(network, Graph)
            else partial(hypergraph_job, network)
        )
        closed = [atom for atom in self.atoms if atom not in self.fillings]
        groups = [(closed, self.labels)]
        groups += [(list(filled.roles), filled.labels) for filled in self.fillings.values()]
        jobs = [job_for(own, Request(self.induced, per_vertex, labels)) for own, labels in groups]
        n_rows = network.n_vertices if per_vertex else 1
        return together(jobs).then(lambda tables: self._counted(tables, per_vertex, n_rows))

    def _counted(self, found: list[Tables], per_vertex: bool, n_rows: int) -> Counted:
        tables, totals = found[0], {}
        for (atom, filled), parts in zip(self.fillings.items(), found[1:], strict=True):
            tables[atom] = summed(atom, filled, parts, per_vertex, n_rows)
            sums = (part.sum(dtype=object) for part in parts.values())
            totals[self._index[atom]] = sum(sums) // (atom.order if per_vertex else 1)
        columns = [tables[atom] for atom in self.atoms]
        width = sum(own.shape[1] for own in columns)
        return Counted(self, by_slices(lambda *own: np.hstack(own), *columns, width=width), totals)


@cache
def all_by_formulas(size: int, directed: bool, induced: bool) -> GivenAtoms:
    """All connected motifs of a size that the formulas cover."""
    return GivenAtoms(connected(size, directed), directed, induced, size)
