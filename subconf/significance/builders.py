"""The builder of each named null. It takes a request, and gives a model and what that keeps."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
from subconf.motifs.counts import count_motifs
from subconf.significance.request import Request
from subconf.structure.arrays import encode
from subconf.structure.configuration import merge_layers
from subconf.structure.distinct import distinct, encode_rows
from subconf.structure.graph import Graph
from subconf.structure.pairs import pack_pair
from subconf.structure.sides import separates, two_colouring

# A random graph with this many independent cycles is bipartite about once in a million times.
_CYCLES_THAT_SHOW_SIDES = 20
# A pair whose pattern of layers no other pair has can never move. Past this share of such pairs,
# samples that kept the patterns would keep too much of the network to show its motifs.
_MOST_FROZEN_PAIRS = 0.1


def auto(request: Request) -> Kept:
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
    if len(distinct(pack_pair(label, sides))) == len(distinct(sides)):
        return request.keeping(unit, "orbit", groups)
    both = pack_pair(label, none if groups.blocks is None else encode(groups.blocks)[1])
    model = request.keeping(unit, "by-block", replace(groups, blocks=encode(both)[1])).model
    own, *others = degree_phrases(request.graph, unit, "orbit")
    towards = " with each set of labels" if unit == "hyperedges" else " towards each label"
    return Kept(model, sentence([own + towards, *others, *groups.phrases()]))


def _evident_sides(graph: Graph) -> NDArray[Any] | None:
    """The sides of an undirected graph that is bipartite, and could not be so by chance."""
    if graph.directed:
        return None
    plain = merge_layers(graph)
    least_cycles = plain.n_edges - np.count_nonzero(plain.degrees()) + 1
    if least_cycles < _CYCLES_THAT_SHOW_SIDES or count_motifs(plain, 3)["triangle"]:
        return None
    return sides if separates(sides := two_colouring(plain), plain) else None


def degrees(constrain: str, request: Request) -> Kept:
    return request.keeping(request.unit, constrain)


def distance(request: Request) -> Kept:
    return _towards_labels(request, request.unit, request.groups)


def patterns(request: Request) -> Kept:
    return request.keeping("pairs", "orbit")


def total(request: Request) -> Kept:
    return degrees("total", replace(request, projected=False, layers_merged=False))


def hyperedges(request: Request) -> Kept:
    if request.graph.hyperedges is None:
        raise SubconfError(
            "the null 'hyperedges' needs a hypergraph's file, and this network has only edges; "
            "use 'degrees'"
        )
    return degrees("orbit", replace(request, projected=False))


def of_pairs(build: Callable[[Request], Kept], request: Request) -> Kept:
    """Build a null that is about pairs of vertices, and so sees only a hypergraph's projection."""
    return build(replace(request, projected=True))


def joint_degrees(request: Request) -> Kept:
    """The vertices of one degree are a block, and a block model keeps the edges between blocks."""
    _require_exact(request, "joint-degrees")
    graph, groups, unit = request.graph, request.groups, request.unit
    own = (merge_layers(graph) if unit == "pairs" else graph).degrees()
    if request.loops == "move":
        own[graph.loops] += 1 if graph.directed else 2
    block = np.zeros(graph.n_vertices, int) if groups.blocks is None else encode(groups.blocks)[1]
    alike = encode_rows(np.column_stack([own, block]))[1]
    model = request.keeping(unit, "orbit", replace(groups, blocks=alike)).model
    joint = f"the number of {'arcs' if graph.directed else 'edges'} between each two degrees"
    return Kept(model, sentence([*degree_phrases(graph, unit, "orbit"), joint, *groups.phrases()]))


def out_degrees(request: Request) -> Kept:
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


def rbcm(request: Request) -> Kept:
    graph, groups = request.graph, request.groups
    kept = [*degree_phrases(graph, "pairs", "orbit"), *groups.phrases()]
    return Kept(Reciprocal(graph), sentence(kept, canonical=True))


def expected_degrees(request: Request) -> Kept:
    return keeping(request.graph, "edges", "orbit", request.groups, canonical=True)


def bicm(request: Request) -> Kept:
    groups = Groups(request.blocks, sides_of(request.graph), request.groups.sides is not None)
    return keeping(request.graph, "edges", "orbit", groups, canonical=True)


def atoms(request: Request) -> Kept:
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


def motifs(request: Request) -> Kept:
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
