"""All motifs of one size that formulas do not cover: larger, coloured, or of a hypergraph."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.walk import canonical
from subconf.errors import SubconfError
from subconf.motifs.codes import WHOLE, Codebook, Keys, cells_of_codes, columns_at, orbit_counts
from subconf.motifs.colours import LOOP, NO_LOOP, Network, with_text
from subconf.motifs.decomposition_choice import decomposition_job, possible_motifs
from subconf.motifs.host import Host
from subconf.motifs.hypergraphs import Hypergraph, small_hyperedges
from subconf.motifs.jobs import QUICK_SECONDS, Job
from subconf.motifs.motif_list import AbsentMotif, Counted, Motifs, UnknownMotif
from subconf.motifs.numbers import meant_atom
from subconf.motifs.open_atoms import OPEN
from subconf.motifs.spanning import Counts
from subconf.motifs.walk import vertex_colours, walk_job
from subconf.structure.atom import Atom
from subconf.structure.catalogue import AtomLike
from subconf.structure.configuration import Configuration
from subconf.structure.connectedness import is_connected
from subconf.structure.hypergraph_motif import HypergraphMotif
from subconf.structure.labels import require_known

_NO_CELLS = cells_of_codes([])


class KeyedMotifs(Motifs):
    """The motifs that a codebook describes. They are held as keys, and made atoms on demand.

    A hypergraph's motifs without labels are few, and are all listed. Of any other kind, a count
    lists those that occur.
    """

    def __init__(self, book: Codebook, induced: bool, labels: NDArray[Any] | None) -> None:
        form = book.format
        self.book, self.induced, self.labels = book, induced, labels
        self.size, self.directed, self.hypergraph = form.order, form.directed, form.hypergraph
        self.label_values, self.layer_values = book.labels, book.layers
        self.layered = bool(book.layers)
        self.only_occurring = not form.hypergraph or labels is not None
        self.keys = form.keys(_NO_CELLS) if self.only_occurring else _hypergraph_keys(form.order)
        self._colours = vertex_colours(labels, book)

    def listing(self, keys: Keys) -> KeyedMotifs:
        if not self.only_occurring:
            return self
        listed = object.__new__(type(self))
        vars(listed).update(vars(self), keys=keys)
        for cached in ("atoms", "first_columns"):
            vars(listed).pop(cached, None)
        return listed

    def atoms_at(self, indices: Iterable[int]) -> list[Atom]:
        return self.book.atoms_of(self.keys[np.fromiter(indices, np.intp)])

    def orbit_counts(self) -> NDArray[np.int64]:
        return orbit_counts(self.book.format, self.keys)

    def orbit_columns(self, atoms: list[Atom]) -> list[int]:
        keys, orbits = self.book.keys_of(map(self._with_loops_as_labels, atoms))
        firsts = self.first_columns[np.searchsorted(self.keys, keys)].tolist()
        return [first + orbit for first, own in zip(firsts, orbits, strict=True) for orbit in own]

    def read(self, motif: AtomLike) -> Atom:
        """The atom that a name means here. It need not be one of these motifs."""
        try:
            atom = meant_atom(motif, self.size, self.directed)
        except SubconfError as error:
            raise UnknownMotif(str(error)) from None
        named = isinstance(motif, str)
        return with_text(atom, self.layer_values, self.label_values) if named else atom

    def is_of_kind(self, atom: Atom) -> bool:
        """Whether an atom has the size, direction and kinds of colour that these motifs have."""
        own = (atom.order, atom.directed, atom.vertex_labels is not None, atom.layered)
        fits = self.hypergraph or not isinstance(atom, HypergraphMotif)
        wanted = (self.size, self.directed, self.labels is not None, self.layered)
        return fits and not atom.loops and own == wanted

    def find(self, motif: AtomLike) -> tuple[int, Atom]:
        atom = self.read(motif)
        try:
            key = self.key_of(self._with_loops_as_labels(atom))
        except SubconfError as error:
            raise UnknownMotif(str(error)) from None
        index = int(np.searchsorted(self.keys, key)[0])
        if index < len(self.keys) and self.keys[index] == key[0]:
            return index, atom
        absent = AbsentMotif(f"{atom.name!r} does not occur")
        absent.atom = atom
        raise absent

    def key_of(self, atom: Atom) -> Keys:
        """An array with the atom's key. It is refused if it is not one of these motifs."""
        if self.is_of_kind(atom):
            require_known(atom.vertex_labels or (), self.label_values, "label", "the graph")
            require_known(atom.layers, self.layer_values, "layer", "the graph")
            key = self.book.keys_of([atom])[0]
            if key.view(np.uint8).any():
                return key
        held = " and ".join(["labels"] * (self.labels is not None) + ["layers"] * self.layered)
        raise SubconfError(
            f"{atom.name!r} is not among the connected {'un' * (not self.directed)}directed motifs "
            f"of {self.size} vertices{' with ' * bool(held)}{held}{self._open_hint(atom)}"
        )

    def _open_hint(self, atom: Atom) -> str:
        """Say how to ask for all colourings of an atom that only lacks the labels or layers."""
        if atom.order != self.size or atom.loops or self.is_of_kind(atom) or not is_connected(atom):
            return ""
        if self.layered and not atom.layered and not isinstance(atom, HypergraphMotif):
            atom = Atom([(*edge, OPEN) for edge in atom.edges], atom.directed, atom.vertex_labels)
        if self.labels is not None and atom.vertex_labels is None:
            atom = atom.labelled([OPEN] * atom.order)
        hint = f"; a count sums over those left open, as in {atom.name!r}"
        return hint if self.is_of_kind(atom) else ""

    def _with_loops_as_labels(self, atom: Atom) -> Atom:
        """With labels="loop", an atom that has loops means the one that is labelled by them."""
        by_loops = (
            self.induced and self.labels is not None and {*self.label_values} <= {LOOP, NO_LOOP}
        )
        if not (by_loops and atom.loops) or atom.vertex_labels is not None:
            return atom
        labels = [LOOP if v in atom.loops else NO_LOOP for v in range(atom.order)]
        return Atom(atom._links, atom.directed, labels)

    def job(self, network: Network, per_vertex: bool) -> Job[Counted]:
        if isinstance(network, Configuration):
            return self.by_walk(small_hyperedges(network), per_vertex)
        job = self.by_walk(host := Host(network), per_vertex)
        if job.seconds >= QUICK_SECONDS:
            return self._by_decomposition(host, per_vertex, job.seconds) or job
        return job

    def by_walk(self, network: Host | Hypergraph, per_vertex: bool) -> Job[Counted]:
        job = walk_job(network, self.book, self._colours, self.induced, per_vertex)
        return job.then(lambda found: self._counted(found, per_vertex))

    def _by_decomposition(
        self, host: Host, per_vertex: bool, to_beat: float
    ) -> Job[Counted] | None:
        if self.directed or self.layered:
            return None
        if (possible := possible_motifs(host.graph, self.book, self._colours)) is None:
            return None
        keys, atoms = possible
        job = decomposition_job(host, atoms, self.induced, per_vertex, self.labels, to_beat)

        def occurring(table: NDArray[Any]) -> Counts:
            if not per_vertex:
                return keys[table[0] > 0], table[:, table[0] > 0]
            every = self.listing(keys)
            occurs = table[:, every.first_columns[:-1]].sum(axis=0, dtype=float) > 0
            in_order = np.argsort(every.orbit_columns(atoms))
            return keys[occurs], table[:, in_order[np.repeat(occurs, every.orbit_counts())]]

        if job is None:
            return None
        return job.then(lambda table: self._counted(occurring(table), per_vertex))

    def _counted(self, found: Counts, per_vertex: bool) -> Counted:
        keys, table = found
        if self.only_occurring:
            return Counted(self.listing(keys), table)
        return Counted(self, self._spread(keys, table, per_vertex))

    def _spread(self, keys: Keys, table: NDArray[Any], per_vertex: bool) -> NDArray[Any]:
        """The table of some of the listed motifs, with zeros for the others."""
        first = self.first_columns if per_vertex else np.arange(len(self) + 1)
        full = np.zeros((len(table), first[-1]), table.dtype)
        full[:, columns_at(first, np.searchsorted(self.keys, keys))] = table
        return full


@cache
def _hypergraph_keys(size: int) -> Keys:
    """The keys of all connected hypergraphs on three or four vertices."""
    form = Codebook(size, False, hypergraph=True).format
    whole = form.pack([WHOLE] * size, form.no_links())
    links = [[1] * size] * size
    free = form.pack([size == 4] * size, links)  # The bits of all pairs and smaller hyperedges.
    codes = np.arange(free + 1, dtype=np.uint64)
    codes = codes[codes | np.uint64(free) == free]
    cells = np.zeros((2 * len(codes), 3), np.uint64)
    cells[:, 1] = np.concatenate([codes, codes | np.uint64(whole)])
    return np.unique(form.keys(canonical(form, cells)[0]))[1:]  # The first is 0: not connected.
