"""The table of null models, from which `compare`, ``--null`` and ``--keep`` take their names.

A new null is one row of `NULLS`. Its builder takes a `Request`, and returns the model with a
sentence that says what the samples keep. `conditions` then adds what else the request asks for.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from subconf._core.runtime import Seed
from subconf.ensembles.base import Ensemble, Model
from subconf.ensembles.conditioned import Conditioned
from subconf.ensembles.constraints.block_labels import vertex_blocks
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError
from subconf.models.bipartite_input import sides_of
from subconf.models.kept import (
    Groups,
    Kept,
    Unit,
    degree_phrases,
    has_several_layers,
    keeping,
    sentence,
)
from subconf.models.layers import dyads
from subconf.models.reciprocal import Reciprocal
from subconf.models.weighted import Weighted, require_positive_weights
from subconf.motifs.counts import count_motifs
from subconf.significance.conditions import Own, check_conditions, under_conditions
from subconf.structure.arrays import encode
from subconf.structure.attributes import for_samples
from subconf.structure.configuration import merge_layers
from subconf.structure.convert import GraphLike, as_graph, as_topology, matrix_as_arcs
from subconf.structure.graph import Graph
from subconf.structure.pairs import pack_pair
from subconf.structure.sides import declared_sides, separates, two_colouring

__all__ = ["null_model"]

# A random graph with this many independent cycles is bipartite about once in a million times.
_CYCLES_THAT_SHOW_SIDES = 20
# A pair whose pattern of layers no other pair has can never move. Past this share of such pairs,
# samples that kept the patterns would keep too much of the network to show its motifs.
_MOST_FROZEN_PAIRS = 0.1
KINDS = ("undirected", "directed")


@dataclass(frozen=True)
class Request:
    """A network, and what its null model is wanted for.

    Attributes
    ----------
    blocks : ndarray or None
        Each vertex's block.
    projected : bool
        Only the projections of the samples are looked at, so a hypergraph counts as a graph.
    layers_merged : bool
        What is measured does not tell the layers apart.
    canonical : bool
        Degrees and counts are to hold on average.
    connected, forbidden, positions, ranges, loops, effort
        Further conditions, as the caller of `null_model` gave them.
    labels : ndarray or None
        The labels of the vertices in the motifs that are tested, which "auto" takes into account.
    sweeps : float or None
        The length of the chain, if the user gave one.
    """

    graph: Graph
    blocks: NDArray[Any] | None = None
    projected: bool = False
    layers_merged: bool = False
    canonical: bool = False
    rng: Seed = None
    threads: int | None = None
    connected: bool = False
    forbidden: Any = None
    positions: Any = None
    ranges: ArrayLike | None = None
    loops: str = "stay"
    effort: float = 1
    labels: NDArray[Any] | None = None
    sweeps: float | None = None

    @property
    def groups(self) -> Groups:
        return Groups(self.blocks, declared_sides(self.graph))

    @property
    def of_hyperedges(self) -> bool:
        return self.graph.hyperedges is not None and not self.projected

    @property
    def layers_exclude(self) -> bool:
        """Whether there are several layers and no edge is in two, as with signs."""
        return (
            has_several_layers(self.graph)
            and merge_layers(self.graph).n_edges == self.graph.n_edges
        )

    @property
    def unit(self) -> Unit:
        """What must move as one piece, if samples are to be networks of this one's kind."""
        if self.of_hyperedges:
            return "hyperedges"
        if self.canonical or not has_several_layers(self.graph):
            return "edges"
        return "pairs" if self.layers_merged or self.layers_exclude else "edges"

    def keeping(self, unit: Unit, constrain: str, groups: Groups | None = None) -> Kept:
        """The model that moves these units of the graph, by default within its own groups."""
        groups = self.groups if groups is None else groups
        return keeping(self.graph, unit, constrain, groups, self.canonical, self.loops == "move")


class Null(NamedTuple):
    """A row of the table.

    Attributes
    ----------
    keeps : str
        What its samples keep, for the command line's help.
    directed : bool or None
        Whether it is for directed graphs only, for undirected ones only, or for both.
    instead : str
        The null to use for a graph of the other kind.
    tests : bool
        Whether `compare` takes it, as well as ``generate``.
    condition : str or None
        The condition that is added to the builder's model, and is this null's own.
    weighted : bool
        Whether the samples get weights that keep the strengths.
    """

    build: Callable[[Request], Kept]
    keeps: str
    directed: bool | None = None
    instead: str = ""
    takes_layers: bool = True
    takes_blocks: bool = True
    tests: bool = True
    condition: Own | None = None
    weighted: bool = False


def _auto(request: Request) -> Kept:
    graph, groups = request.graph, request.groups
    if groups.sides is None and (sides := _evident_sides(graph)) is not None:
        groups = Groups(groups.blocks, sides, sides_declared=False)
    if request.layers_merged and has_several_layers(graph):
        counts = dyads(graph).counts
        if (counts == 1).sum() > _MOST_FROZEN_PAIRS * counts.sum():
            graph = merge_layers(graph)
    unit: Unit = "pairs" if graph.directed or has_several_layers(graph) else "edges"
    unit = "hyperedges" if request.of_hyperedges else unit
    model, text = _towards_labels(replace(request, graph=graph), unit, groups)
    merging = " The layers are merged first, as many pairs have a pattern of their own."
    return Kept(model, text + merging * (graph is not request.graph))


def _towards_labels(request: Request, unit: Unit, groups: Groups) -> Kept:
    """Keep each vertex's degree towards each label, unless the labels only tell the sides."""
    if request.labels is None:
        return request.keeping(unit, "orbit", groups)
    none = np.zeros(request.graph.n_vertices, np.int64)
    label, sides = encode(request.labels)[1], none if groups.sides is None else groups.sides
    if len(np.unique(pack_pair(label, sides))) == len(np.unique(sides)):
        return request.keeping(unit, "orbit", groups)
    both = pack_pair(label, none if groups.blocks is None else encode(groups.blocks)[1])
    model = request.keeping(unit, "by-block", replace(groups, blocks=encode(both)[1])).model
    degrees, *others = degree_phrases(request.graph, unit, "orbit")
    towards = " with each set of labels" if unit == "hyperedges" else " towards each label"
    return Kept(model, sentence([degrees + towards, *others, *groups.phrases()]))


def _evident_sides(graph: Graph) -> NDArray[Any] | None:
    """The sides of an undirected graph that is bipartite, and could not be so by chance."""
    if graph.directed:
        return None
    plain = merge_layers(graph)
    least_cycles = plain.n_edges - np.count_nonzero(plain.degrees()) + 1
    if least_cycles < _CYCLES_THAT_SHOW_SIDES or count_motifs(plain, 3)["triangle"]:
        return None
    return sides if separates(sides := two_colouring(plain), plain) else None


def _degrees(constrain: str, request: Request) -> Kept:
    return request.keeping(request.unit, constrain)


def _distance(request: Request) -> Kept:
    return _towards_labels(request, request.unit, request.groups)


def _patterns(request: Request) -> Kept:
    return request.keeping("pairs", "orbit")


def _total(request: Request) -> Kept:
    return _degrees("total", replace(request, projected=False, layers_merged=False))


def _hyperedges(request: Request) -> Kept:
    if request.graph.hyperedges is None:
        raise SubconfError(
            "the null 'hyperedges' needs a hypergraph's file, and this network has only edges; "
            "use 'degrees'"
        )
    return _degrees("orbit", replace(request, projected=False))


def _of_pairs(build: Callable[[Request], Kept], request: Request) -> Kept:
    """Build a null that is about pairs of vertices, and so sees only a hypergraph's projection."""
    return build(replace(request, projected=True))


def _joint_degrees(request: Request) -> Kept:
    """The vertices of one degree are a block, and a block model keeps the edges between blocks."""
    _require_exact(request, "joint-degrees")
    graph, groups, unit = request.graph, request.groups, request.unit
    degrees = (merge_layers(graph) if unit == "pairs" else graph).degrees()
    if request.loops == "move":
        degrees[graph.loops] += 1 if graph.directed else 2
    block = np.zeros(graph.n_vertices, int) if groups.blocks is None else encode(groups.blocks)[1]
    alike = np.unique(np.column_stack([degrees, block]), axis=0, return_inverse=True)[1]
    model = request.keeping(unit, "orbit", replace(groups, blocks=alike)).model
    joint = f"the number of {'arcs' if graph.directed else 'edges'} between each two degrees"
    return Kept(model, sentence([*degree_phrases(graph, unit, "orbit"), joint, *groups.phrases()]))


def _out_degrees(request: Request) -> Kept:
    """The null of degrees, from which the row's condition takes those of the other ends."""
    graph, groups = request.graph, request.groups
    if request.layers_merged and not request.layers_exclude:
        graph = merge_layers(graph)
    kept = "each vertex's out-degree"
    if not graph.directed:
        sides = groups.sides if groups.sides is not None else _evident_sides(graph)
        if sides is None or sides.max() > 1 or not separates(sides, graph):
            raise SubconfError(
                "the null 'out-degrees' needs arcs or two sides, and the graph is undirected; use "
                "'degrees', or read the graph as directed or as bipartite"
            )
        groups = Groups(groups.blocks, sides, groups.sides is not None)
        kept = "the degrees on the first side"
    model = replace(request, graph=graph).keeping("edges", "orbit", groups).model
    return Kept(
        model, sentence([kept + " in each layer" * has_several_layers(graph), *groups.phrases()])
    )


def _rbcm(request: Request) -> Kept:
    graph, groups = request.graph, request.groups
    kept = [*degree_phrases(graph, "pairs", "orbit"), *groups.phrases()]
    return Kept(Reciprocal(graph), sentence(kept, canonical=True))


def _expected_degrees(request: Request) -> Kept:
    return keeping(request.graph, "edges", "orbit", request.groups, canonical=True)


def _bicm(request: Request) -> Kept:
    groups = Groups(request.blocks, sides_of(request.graph), request.groups.sides is not None)
    return keeping(request.graph, "edges", "orbit", groups, canonical=True)


def _atoms(request: Request) -> Kept:
    from subconf.inference.decompose import decompose

    _require_exact(request, "atoms")
    if request.layers_exclude and not request.layers_merged:
        raise SubconfError(
            "the null 'atoms' draws each layer apart, which would put two layers on one edge, and "
            "no edge of this network has two; use 'auto'"
        )
    graph, groups = request.graph, request.groups
    seen = merge_layers(graph) if request.layers_merged else graph
    fit = decompose(seen, rng=request.rng, find_blocks=False, threads=request.threads)
    kept = ["the number of copies of each atom that was found"]
    kept += ["each vertex's degree in them"] * (fit.constrain != "counts")
    model = Microcanonical.from_configuration(fit.cover, fit.constrain, groups.sides)
    model._inferred = fit.constrain
    return Kept(model, sentence(kept + groups.phrases()))


def _motifs(request: Request) -> Kept:
    from subconf.look_alikes.fit import look_alike

    _require_exact(request, "motifs")
    graph = request.graph
    source: Any = graph.hyperedges if request.of_hyperedges else graph
    model = look_alike(source, request.rng, request.threads, blocks=request.blocks)
    return Kept(
        model,
        sentence(["each vertex's degree", "about the motif counts", *request.groups.phrases()]),
    )


def _require_exact(request: Request, name: str) -> None:
    if request.canonical:
        raise SubconfError(f"with {name} every degree is kept exactly, so it cannot be canonical")


NULLS = {
    "auto": Null(_auto, "degrees, mutual pairs and patterns of layers"),
    "edges": Null(partial(_degrees, "counts"), "the number of edges"),
    "degrees": Null(partial(_degrees, "orbit"), "each vertex's degree"),
    "reciprocal": Null(_patterns, "also its mutual pairs", True, "degrees"),
    "patterns": Null(_patterns, "also its patterns of layers and directions"),
    "total": Null(_total, "its degree over all layers, or over hyperedges of all sizes"),
    "hyperedges": Null(_hyperedges, "its number of hyperedges of each size"),
    "inside": Null(partial(_degrees, "inside"), "its degrees inside and outside its block"),
    "by-block": Null(partial(_degrees, "by-block"), "its degree towards each block"),
    "joint-degrees": Null(
        partial(_of_pairs, _joint_degrees), "also the edges between each two degrees"
    ),
    "out-degrees": Null(
        partial(_of_pairs, _out_degrees),
        "out-degrees, or the degrees on the first side",
        condition="out-degrees",
    ),
    "triads": Null(
        partial(_of_pairs, _auto), "as auto, and all 3-vertex counts", condition="triads"
    ),
    "distance": Null(
        partial(_of_pairs, _distance),
        "degrees, and how the chance of an edge falls with its length",
        condition="distance",
    ),
    "strengths": Null(partial(_of_pairs, _auto), "as auto, and mean strengths", weighted=True),
    "ubcm": Null(_expected_degrees, "degrees on average", False, "dbcm", takes_layers=False),
    "dbcm": Null(_expected_degrees, "the same, directed", True, "ubcm", takes_layers=False),
    "bicm": Null(_bicm, "the same, bipartite", False, "dbcm", takes_layers=False),
    "rbcm": Null(
        _rbcm,
        "as dbcm, and mutual pairs on average",
        True,
        "ubcm",
        takes_layers=False,
        takes_blocks=False,
    ),
    "atoms": Null(_atoms, "the atoms that fit finds", takes_blocks=False),
    "motifs": Null(_motifs, "degrees, and about the motif counts", tests=False),
}


def named_null(name: object, request: Request) -> Kept:
    """Build the null of this name, once it is seen to suit the graph."""
    if not isinstance(name, str) or name not in NULLS:
        names = ", ".join(usable(request.projected))
        raise SubconfError(f"the null must be a model or one of {names}, not {name!r}")
    null, graph = NULLS[name], request.graph
    if request.projected and not null.tests:
        raise SubconfError(
            f"{name!r} is tuned to have the network's motif counts, so it cannot test them; "
            "use 'atoms'"
        )
    if graph.layers is not None and not null.takes_layers:
        raise SubconfError(f"the null {name!r} has no layers, and the graph has; use 'auto'")
    if null.directed is not None and null.directed != graph.directed:
        raise SubconfError(
            f"the null {name!r} is {KINDS[null.directed]}, and the graph is "
            f"{KINDS[graph.directed]}; use {null.instead!r}"
            f"{', or read the graph as directed' * null.directed}"
        )
    if request.blocks is not None and not null.takes_blocks:
        raise SubconfError(f"the null {name!r} takes no blocks")
    check_conditions(request, null.condition)
    if null.weighted:
        require_positive_weights(graph)
    kept = null.build(request)
    # `compare` gives its samples the graph's own vertices, and a look-alike has its own attributes.
    if not request.projected and null.tests and isinstance(kept.model, Ensemble):
        groups = kept.model.constraints.blocks  # These labels may mix blocks and sides.
        kept.model._with_attributes(for_samples(graph.vertex_attributes, request.blocks, groups))
    kept = under_conditions(kept, request, name, null.condition)
    return with_strengths(kept, request) if null.weighted else kept


def with_strengths(kept: Kept, request: Request) -> Kept:
    """The same null, with weights on its edges."""
    own = "out- and in-strength" if request.graph.directed else "strength"
    text = f" The weights are random, and keep each vertex's {own} on average."
    sweeps = request.sweeps if isinstance(kept.model, Microcanonical | Conditioned) else None
    model = Weighted(kept.model, request.graph, threads=request.threads, sweeps=sweeps)
    return Kept(model, kept.sentence + text)


def null_model(
    graph: GraphLike,
    null: str = "auto",
    *,
    blocks: str | Iterable[Any] | None = None,
    connected: bool = False,
    forbidden: Any = None,
    positions: Any = None,
    ranges: ArrayLike | None = None,
    loops: Literal["stay", "move"] = "stay",
    effort: float = 1,
    rng: Seed = None,
) -> Model:
    """Build the null model of a network that `compare` knows by this name, so as to sample it.

    Parameters
    ----------
    graph : Graph, NetworkX or igraph graph, or adjacency matrix
        The observed network.
    null : str, default "auto"
        What the samples keep, such as "degrees", "joint-degrees", "triads" or "distance".
    blocks : sequence, mapping, Series or str, optional
        Each vertex's block. The numbers of edges within and between the blocks are kept too.
    connected : bool, default False
        Samples have no more components than the network, with directions left aside.
    forbidden : pairs of vertices, or a mask, optional
        The pairs that are never joined. In a directed network, (u, v) forbids the arc from u to v.
        A mask has a row and a column for each vertex, or for the vertices of each side.
    positions : array_like, mapping, DataFrame, str or list of str, optional
        Each vertex's coordinates, or the names of the vertex attributes that hold them. The number
        of edges in each range of Euclidean length is kept too.
    ranges : sequence of float, optional
        The lengths at which one range ends and the next starts. By default each is 1.41 times the
        one before.
    loops : {"stay", "move"}, default "stay"
        With "move", a loop is an edge like any other: it counts towards the degrees, and samples
        have loops of their own. Otherwise the model leaves loops out.
    effort : float, default 1
        A factor on how long the pilot of a `Conditioned` model may run before it gives up.
    rng : int, numpy.random.Generator or None, optional
        The source of randomness for the nulls that search for atoms.

    Returns
    -------
    Model
        With any of the conditions above, and for "triads" and "out-degrees", it is `Conditioned`.

    Examples
    --------
    >>> import networkx as nx
    >>> model = null_model(nx.karate_club_graph(), "triads", connected=True)
    >>> count_motifs(model.sample(rng=1).project(), 3)["triangle"]
    45
    """
    arcs = isinstance(null, str) and null in NULLS and bool(NULLS[null].directed)
    weighted = isinstance(null, str) and null in NULLS and NULLS[null].weighted
    graph = (as_graph if weighted else as_topology)(matrix_as_arcs(graph, arcs))
    request = Request(
        graph,
        None if blocks is None else vertex_blocks(blocks, graph),
        rng=rng,
        connected=connected,
        forbidden=forbidden,
        positions=positions,
        ranges=ranges,
        loops=loops,
        effort=effort,
    )
    return named_null(null, request).model


def usable(for_testing: bool) -> dict[str, Null]:
    """The rows that `compare` takes, or those that ``generate`` does."""
    return {name: null for name, null in NULLS.items() if null.tests or not for_testing}


def nulls_help(for_testing: bool) -> str:
    """Each name with what it keeps."""
    return ", ".join(f"{name} ({null.keeps})" for name, null in usable(for_testing).items())
