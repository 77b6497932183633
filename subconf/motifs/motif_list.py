"""The motifs that a count is asked for, and the place of each in the table of counts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf.errors import SubconfError
from subconf.motifs.codes import Keys
from subconf.motifs.colours import Network
from subconf.motifs.jobs import Job
from subconf.structure.arrays import starts
from subconf.structure.atom import Atom, Label
from subconf.structure.catalogue import AtomLike


class UnknownMotif(SubconfError, KeyError):
    """A result was asked for a motif that it does not hold."""

    __str__ = ValueError.__str__  # KeyError would quote the message.


class AbsentMotif(UnknownMotif):
    """The motif is one of those that were counted, but is not listed because it does not occur."""

    atom: Atom


class Counted(NamedTuple):
    """The motifs that a count lists, and their table.

    For totals the table has one row, and a column for each motif. Per vertex it has a row for each
    vertex, and a column for each orbit of each motif. `totals` has the total of each motif, by its
    index, that does not follow from its counts per vertex.
    """

    motifs: Motifs
    table: NDArray[Any]
    totals: dict[int, int] | None = None


class Motifs(ABC):
    """What to count. `chosen_motifs` in `method_choice` builds it from a caller's arguments.

    Either the motifs are known beforehand, or a count lists those that occur. For the second kind,
    `chosen_motifs` returns an empty list, and `listing` gives the list for any keys.

    Attributes
    ----------
    size : int or None
        The number of vertices, if all connected motifs of that size are counted.
    labels : ndarray or None
        The label of each vertex of the graph, if any motif has labels.
    label_values, layer_values : collection
        The labels and the layers that the motifs may have.
    layered, looped, hypergraph : bool
        Whether the counts depend on the layers, on `Graph.loops`, or on the hyperedges.
    only_occurring : bool
        Whether a count lists only the motifs that occur.
    keys : ndarray
        A key for each motif of the list, in ascending order.
    """

    directed: bool
    induced: bool
    size: int | None
    labels: NDArray[Any] | None
    label_values: Collection[Label]
    layer_values: Collection[Label]
    layered: bool
    looped = False
    hypergraph = False
    only_occurring = False
    keys: Keys

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def many(self) -> bool:
        """Whether the list can be so long that a table shows only the most frequent motifs."""
        return self.only_occurring or (self.hypergraph and self.size == 4)

    @abstractmethod
    def atoms_at(self, indices: Iterable[int]) -> list[Atom]:
        """Some of the motifs, which in a long list is much quicker than making all of `atoms`."""

    @cached_property
    def atoms(self) -> list[Atom]:
        """Each motif, once."""
        return self.atoms_at(range(len(self)))

    @property
    def numberings(self) -> list[Atom]:
        """An atom for each name, where the caller gave one motif several names and numberings."""
        return self.atoms

    @abstractmethod
    def find(self, motif: AtomLike) -> tuple[int, Atom]:
        """Return a motif's index in `atoms`, and the motif with the caller's numbering."""

    def read(self, motif: AtomLike) -> Atom:
        """The atom that a caller means, which in a census need not be listed."""
        return self.find(motif)[1]

    @abstractmethod
    def job(self, network: Network, per_vertex: bool) -> Job[Counted]:
        """Choose the methods for counting these motifs in a network, and estimate their time."""

    def listing(self, keys: Keys) -> Motifs:
        """The motifs that have these sorted, distinct keys. A fixed list is returned as it is."""
        return self

    def keyed_totals(self, network: Network, threads: int) -> tuple[Keys, NDArray[Any]]:
        """The sorted keys of the motifs that a count lists, and their totals."""
        found = self.job(network, False).run(threads, None)
        return found.motifs.keys, found.table[0]

    def totals(self, network: Network, threads: int) -> NDArray[Any]:
        """The total of each motif in this list."""
        keys, counts = self.keyed_totals(network, threads)
        return counts if keys is self.keys else values_at(self.keys, keys, counts)

    @abstractmethod
    def orbit_counts(self) -> NDArray[np.int64]:
        """The number of orbits of each motif."""

    @abstractmethod
    def orbit_columns(self, atoms: list[Atom]) -> list[int]:
        """The columns per vertex of listed atoms, each in the order of its own orbits."""

    @cached_property
    def first_columns(self) -> NDArray[np.int64]:
        """Each motif's first column per vertex, and then the number of columns."""
        return starts(self.orbit_counts())


def values_at(wanted: Keys, keys: Keys, values: NDArray[Any]) -> NDArray[Any]:
    """The value of each wanted key, or 0 if it is not among the sorted `keys`."""
    if not len(keys):
        return np.zeros(len(wanted), values.dtype)
    index = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[index] == wanted, values[index], 0)


def orbits_in(atom: Atom, other: Atom) -> list[int]:
    """For each orbit of an atom, return the index that it has in an equal atom."""
    positions = atom.positions_in(other)
    return [other.orbit_of[positions[orbit[0]]] for orbit in atom.orbits]
