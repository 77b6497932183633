"""Check the options that `decompose` and `rank_models` share."""

from __future__ import annotations

import math
from collections.abc import Iterable
from numbers import Real
from typing import NamedTuple

from subconf._core.cover import LARGEST_SHAPE
from subconf._core.runtime import thread_count, whole_number
from subconf.ensembles.constraints.from_data import POOLINGS
from subconf.errors import SubconfError
from subconf.inference import tuning
from subconf.inference.covers import layer_codes
from subconf.inference.description_length import check_atom
from subconf.inference.large_atoms import is_clique_or_biclique
from subconf.structure.atom import Atom
from subconf.structure.catalogue import AtomLike, as_atom
from subconf.structure.graph import Graph
from subconf.structure.labels import require_known
from subconf.structure.outline import MAX_ORDER


class Options(NamedTuple):
    """What a search may find, and how hard it tries."""

    variants: list[str]  # The values of `constrain` to choose from.
    max_order: int
    given: list[Atom] | None  # The atoms that may be used, each in the graph's layers.
    only_cliques: bool
    effort: float
    threads: int
    progress: bool | None


def checked_options(
    graph: Graph,
    atoms: Iterable[AtomLike] | AtomLike | None,
    max_order: int | None,
    constrain: str | None,
    effort: float,
    threads: int | None,
    progress: bool | None,
) -> Options:
    """Return the options for a search of this graph, or refuse them."""
    n_threads, variants = thread_count(threads), checked_variants(graph.directed, constrain)
    limit = MAX_ORDER if max_order is None else whole_number(max_order, "max_order", 2)
    limit, given = min(limit, MAX_ORDER), None
    check_effort(effort)
    if atoms is not None and not is_only_cliques(atoms):
        given = [atom for atom in _given_atoms(atoms, graph) if atom.order <= limit]
        limit = max((atom.order for atom in given), default=2)
    return Options(variants, limit, given, is_only_cliques(atoms), effort, n_threads, progress)


def is_only_cliques(atoms: object) -> bool:
    """Return whether `atoms` asks for the greedy cover by cliques."""
    return isinstance(atoms, str) and atoms == "cliques"


def checked_variants(directed: bool, constrain: str | None) -> list[str]:
    """Return the variant that was asked for, or else all that suit a graph."""
    possible = [variant for variant in POOLINGS if directed or variant != "directed"]
    if constrain is None:
        return possible
    if constrain not in possible:
        kind = "a directed" if directed else "an undirected"
        raise SubconfError(
            f"for {kind} graph, constrain must be one of {', '.join(possible)}, not {constrain!r}"
        )
    return [constrain]


def check_effort(effort: float) -> None:
    if not isinstance(effort, Real) or not 0 <= effort < math.inf:
        raise SubconfError(f"effort is a factor on the work: a number from 0 up, not {effort!r}")


def check_find_blocks(find_blocks: object) -> None:
    if find_blocks not in (None, True, False):
        raise SubconfError(f"find_blocks must be True, False or None, not {find_blocks!r}")


def check_time_for_blocks(n_stubs: int, options: Options) -> None:
    """Refuse a search for blocks that would take hours."""
    with_atoms = options.given != []
    searches = tuning.BLOCK_SEARCHES_WITH_ATOMS if with_atoms else tuning.BLOCK_SEARCHES_ALONE
    hours = searches * n_stubs * tuning.BLOCK_SECONDS_PER_STUB / 3600
    if hours > tuning.MOST_BLOCK_HOURS:
        quicker = "seek blocks alone with atoms=[], which takes a third of that, or " * with_atoms
        raise SubconfError(
            f"finding blocks among {n_stubs:,} ends of edges would take about {hours:.1f} hours of "
            f"processor time; {quicker}find communities with a quicker method, such as Leiden, and "
            "give them to rank_models as blocks"
        )


def _given_atoms(atoms: Iterable[AtomLike] | AtomLike, graph: Graph) -> list[Atom]:
    """Return the atoms that a user listed. One without layers stands for itself in each layer."""
    listed = atoms if isinstance(atoms, Iterable) and not isinstance(atoms, str) else [atoms]
    layers, given = layer_codes(graph)[0], list[Atom]()
    for atom in map(as_atom, listed):
        check_atom(atom)
        if atom.directed != graph.directed:
            which = "the atom" if atom.directed else "the graph"
            raise SubconfError(f"of the graph and the atom {atom.name!r}, only {which} is directed")
        if atom.order > LARGEST_SHAPE and (len(atom.layers) > 1 or not is_clique_or_biclique(atom)):
            raise SubconfError(
                f"an atom of {atom.order} vertices cannot be sought: past {LARGEST_SHAPE}, only "
                "cliques, bicliques and stars in one layer can"
            )
        if atom.layered and graph.layers is None:
            raise SubconfError(f"the atom {atom.name!r} has layers, and the graph has none")
        if atom.layered:
            require_known(atom.layers, [name for (name,) in layers], "layer", "the graph")
        if atom.layered or graph.layers is None:
            given.append(atom)
        else:
            given += (Atom([e + layer for e in atom.edges], atom.directed) for layer in layers)
    return list(dict.fromkeys(given))
