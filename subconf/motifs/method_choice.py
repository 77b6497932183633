"""From a caller's arguments to the motifs that they ask for, which know how they are counted.

Connected motifs of up to five vertices (four if directed) without labels or layers are counted by
the formulas of `census`. All motifs of any other size or kind are counted by `walk`, unless
`decomposition` is faster. `atom_methods` chooses for atoms that are given one by one.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

from numpy.typing import NDArray

from subconf._core.runtime import whole_number
from subconf.errors import SubconfError
from subconf.motifs import census, hypergraphs, walk
from subconf.motifs.codes import Codebook
from subconf.motifs.colours import Network, as_network, distinct_values, vertex_labels, with_text
from subconf.motifs.given_atoms import GivenAtoms, all_by_formulas
from subconf.motifs.keyed_motifs import KeyedMotifs
from subconf.motifs.motif_list import Motifs, UnknownMotif, orbits_in
from subconf.motifs.numbers import ALL_BMOTIFS, is_bmotif, meant_atom
from subconf.motifs.open_atoms import OPEN
from subconf.structure.atom import Atom, Label
from subconf.structure.catalogue import AtomLike
from subconf.structure.configuration import Configuration
from subconf.structure.convert import GraphLike
from subconf.structure.hypergraph_motif import HypergraphMotif
from subconf.structure.labels import require_known

__all__ = ["Motifs", "UnknownMotif", "asked_for", "chosen_motifs", "given_atoms", "listed_atoms"]


def asked_for(
    graph: GraphLike | Configuration,
    atoms: Iterable[AtomLike] | AtomLike | None,
    labels: str | Iterable[Any] | None,
    by_layer: bool,
) -> tuple[Network, list[AtomLike] | None, str | Iterable[Any] | None]:
    """The network, atoms and labels that a caller means. bmotif's names imply the two sides."""
    atoms = None if atoms is None else listed_atoms(atoms)
    if labels is None and any(map(is_bmotif, atoms or ())):
        labels = "bipartite"
    layered = bool(by_layer) or any(meant_atom(x, None, True).layered for x in atoms or ())
    return as_network(graph, layered), atoms, labels


def chosen_motifs(
    network: Network,
    size: int,
    induced: bool,
    atoms: Iterable[AtomLike] | AtomLike | None,
    labels: str | Iterable[Any] | None,
    by_layer: bool = False,
) -> Motifs:
    """Check the arguments of `count_motifs` against a network, and return what they ask for."""
    if atoms is not None:
        motifs = given_atoms(network, atoms, induced, labels)
        if by_layer and not motifs.layered:
            raise SubconfError("by_layer was given, but no atom in atoms has layers")
        return motifs
    if isinstance(size, str | Atom):
        raise SubconfError(f"size is a number of vertices; to count one motif, give atoms={size!r}")
    size = whole_number(size, "the size of the motifs", 2)
    values = None if labels is None else vertex_labels(labels, network)
    if isinstance(network, Configuration):
        if by_layer:
            raise SubconfError("a hypergraph's motifs have no layers; leave out by_layer")
        return KeyedMotifs(_hypergraph_book(size, values), bool(induced), values)
    if values is None and not by_layer and size <= census.MAX_SIZE[network.directed]:
        return all_by_formulas(size, network.directed, bool(induced))
    if size > walk.MAX_SIZE[network.directed]:
        raise SubconfError(
            f"size {size} is past the limit: all motifs are counted up to {walk.MAX_SIZE[False]} "
            f"vertices, or {walk.MAX_SIZE[True]} if directed; give larger ones one by one, as atoms"
        )
    if by_layer and network.layers is None:
        raise SubconfError(
            "by_layer needs layers or negative weights, and the graph has neither; name the column "
            "of its layers or signs when you read it, with layer= (--layer on the command line)"
        )
    layers = distinct_values(network.layers) if by_layer else []
    book = Codebook(size, network.directed, distinct_values(values), layers)
    return KeyedMotifs(book, bool(induced), values)


def listed_atoms(given: Iterable[AtomLike] | AtomLike) -> list[AtomLike]:
    """The argument `atoms` as a list, in which ``"bmotif"`` stands for all of bmotif's motifs."""
    if isinstance(given, Atom | str):
        given = [given]
    elif not isinstance(given, list | Iterable):
        raise SubconfError(f"atoms must be a list of atoms or their names, not {given!r}")
    listed: list[AtomLike] = []
    for atom in given:
        listed += ALL_BMOTIFS if isinstance(atom, str) and atom == "bmotif" else [atom]
    return listed


def given_atoms(
    network: Network,
    given: Iterable[AtomLike] | AtomLike,
    induced: bool,
    labels: str | Iterable[Any] | None,
) -> GivenAtoms:
    """Return the given atoms, one for each name, or refuse those that the network cannot hold."""
    values = None if labels is None else vertex_labels(labels, network)
    graph = None if isinstance(network, Configuration) else network
    directed = graph is not None and graph.directed
    parsed = [(meant_atom(x, None, directed), isinstance(x, str)) for x in listed_atoms(given)]
    if not parsed:
        raise SubconfError("atoms is empty, so there is nothing to count")
    if values is not None and all(atom.vertex_labels is None for atom, _ in parsed):
        raise SubconfError("labels were given, but no atom in atoms has vertex labels")
    layered = graph is not None and any(atom.layered for atom, _ in parsed)
    layers = distinct_values(graph.layers) if graph is not None and layered else []
    known = distinct_values(values)
    atoms = _one_for_each_name(
        with_text(atom, layers, known) if named else atom for atom, named in parsed
    )
    for atom in atoms:
        _check_kind(atom, network)
        _check_colours(atom, layers, None if values is None else known)
    return GivenAtoms(atoms, directed, bool(induced), None, values, layers, graph is None)


def _hypergraph_book(size: int, labels: NDArray[Any] | None) -> Codebook:
    if size not in hypergraphs.SIZES:
        raise SubconfError(f"a hypergraph's motifs have 3 or 4 vertices, not {size}")
    return Codebook(size, False, distinct_values(labels), hypergraph=True)


def _check_kind(atom: Atom, network: Network) -> None:
    if isinstance(network, Configuration):
        bare = atom.labelled(None)
        KeyedMotifs(_hypergraph_book(atom.order, None), True, None).key_of(bare)
    elif isinstance(atom, HypergraphMotif):
        raise SubconfError(
            f"the motif {atom.name!r} has a hyperedge, and a graph has only edges; count it in "
            "graph.hyperedges (--hyperedges on the command line)"
        )
    elif atom._n_edges and network.directed and not atom.directed:
        raise SubconfError(
            f"the atom {atom.name!r} is undirected, and the graph is directed; give the atom "
            "directions, with Atom(edges, directed=True) or a name such as '0>1,1>2', or else "
            "read the graph as undirected"
        )
    elif atom.directed and not network.directed:
        raise SubconfError(
            f"the atom {atom.name!r} is directed, and the graph is undirected; read the graph "
            "as directed, or count an undirected atom"
        )
    elif atom.layered and network.layers is None:
        raise SubconfError(f"the atom {atom.name!r} has layers, and the graph has none")


def _check_colours(atom: Atom, layers: Collection[Label], labels: Collection[Label] | None) -> None:
    if atom.vertex_labels is not None and labels is None:
        raise SubconfError(
            f"the atom {atom.name!r} has vertex labels: give the vertices' own with labels="
        )
    for noun, own, known in (("layer", atom.layers, layers), ("label", atom.vertex_labels, labels)):
        if own:
            require_known([x for x in own if x != OPEN], known or (), noun, "the graph")


def _one_for_each_name(atoms: Iterable[Atom]) -> list[Atom]:
    """Drop repeated names. A name heads columns of the result, so it must have one meaning."""
    by_name: dict[str, Atom] = {}
    for atom in atoms:
        first = by_name.setdefault(atom.name, atom)
        if first is atom:
            continue
        if first != atom or orbits_in(atom, first) != list(range(len(atom.orbits))):
            raise SubconfError(
                "two different atoms, or two numberings of one atom, have the same name "
                f"{atom.name!r}; name them apart"
            )
    return list(by_name.values())
