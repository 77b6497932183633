"""Rank the models of a graph by their description lengths."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed, generator
from subconf.ensembles.constraints.block_labels import vertex_blocks
from subconf.ensembles.microcanonical.model import Microcanonical
from subconf.errors import SubconfError
from subconf.inference.block_fits import block_fits, with_found_blocks
from subconf.inference.candidates import Candidate, Ranking
from subconf.inference.cover_fits import cover_fits, kept_by_edges
from subconf.inference.covers import Rows
from subconf.inference.fit import Fit, by_length, has_atoms
from subconf.inference.hypergraphs import as_cover, hyperedges_of
from subconf.inference.labelled_lengths import end_labels, with_end_labels
from subconf.inference.options import (
    Options,
    check_find_blocks,
    check_time_for_blocks,
    checked_options,
)
from subconf.models.layers import dyads
from subconf.structure.arrays import encode, value_array
from subconf.structure.attributes import Attributes
from subconf.structure.catalogue import AtomLike
from subconf.structure.configuration import Configuration, as_configuration, merge_layers
from subconf.structure.convert import GraphLike, as_topology
from subconf.structure.graph import Graph

__all__ = ["Candidate", "Ranking", "rank_models"]

# What each value of `constrain` keeps, in the words of a model's name.
_KEPT = {
    "orbit": "degrees by orbit",
    "atom": "degrees by atom",
    "total": "total degrees",
    "directed": "degrees by role",
    "counts": "no degrees",
}


@shows_progress("Ranking models")
def rank_models(
    graph: GraphLike | Configuration,
    blocks: Iterable[Any] | str | None = None,
    memberships: Mapping[Any, Any] | Iterable[Any] | None = None,
    link_communities: Iterable[Any] | str | None = None,
    *,
    find_blocks: bool | None = None,
    atoms: Iterable[AtomLike] | AtomLike | None = None,
    max_order: int | None = None,
    rng: Seed = None,
    effort: float = 1.0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Ranking:
    """Rank models of a graph, with and without atoms and labels, by their description lengths.

    The atoms are found as by `decompose`. A model with labels pays for stating them, so it ranks
    first only if the labels explain more than they cost.

    Parameters
    ----------
    graph : graph or Configuration
        A `Graph`, or anything that `as_graph` takes. If it has layers, every model describes those
        too. A `Configuration` is taken as a hypergraph, and the models describe its hyperedges.
    blocks : sequence, mapping or str, optional
        Each vertex's block, or the name of the vertex attribute that holds it. Block models are
        then ranked too.
    memberships : sequence or mapping, optional
        A collection of blocks for each vertex. A model with overlapping blocks is then ranked too.
    link_communities : sequence or "layers", optional
        The community of each of ``graph.edges``. With "layers", the graph's layers are taken as
        those communities, and all models describe the graph with its layers merged.
    find_blocks : bool, optional
        Whether to search for blocks, and to rank them alone and together with atoms. By default,
        that is done only if you give no labels and the cover has an atom that may be a block in
        disguise, as in `decompose`.
    atoms : Atom, str, sequence of them, or "cliques", optional
        The atoms that may be used besides the single edge. By default, any connected atom may.
        With "cliques", one greedy cover by cliques is ranked with each choice of degree sequences.
    max_order : int, optional
        The most vertices that an atom may have.
    rng : int, numpy.random.Generator or None, optional
        The source of randomness. A seed gives the same ranking on every run.
    effort : float, default 1.0
        A factor on the length of the searches for atoms and for blocks.
    threads : int, optional
        By default all usable cores. It does not change the result.
    progress : bool, optional
        Whether a long search shows its progress. By default it does, if standard error is a
        terminal.

    Returns
    -------
    Ranking
        The models, with the shortest description first, and the best cover by atoms.

    Notes
    -----
    The lengths are those of `description_length`, which follows [1]_.

    References
    ----------
    .. [1] A. E. Wegner and S. C. Olhede, "Nonparametric inference of higher order interaction
       patterns in networks", Communications Physics 7, 258 (2024). arXiv:2403.15635.

    Examples
    --------
    >>> import networkx as nx
    >>> import subconf as sc
    >>> graph = nx.planted_partition_graph(4, 40, 0.2, 0.01, seed=1)
    >>> sc.rank_models(graph, blocks="block", rng=1, effort=0.1).best.name
    'single edges, blocks, no degrees'
    >>> best = sc.rank_models(graph, find_blocks=True, rng=1, effort=0.1).best
    >>> best.name, len(set(best.blocks))
    ('single edges, found blocks, no degrees', 4)
    """
    check_find_blocks(find_blocks)
    rng = generator(rng)
    if isinstance(graph, Configuration):
        if any(x is not None for x in (memberships, link_communities, atoms, max_order)):
            raise SubconfError(
                "the atoms of a hypergraph are its hyperedges, so of the labels and the limits on "
                "atoms it takes only blocks; for the others, give its project()"
            )
        labels = None if blocks is None else vertex_blocks(blocks, graph)
        cover, edgeless = as_cover(graph), Graph([], graph.n_vertices, graph.atoms.directed)
        options = checked_options(edgeless, [], None, None, effort, threads, progress)
        if find_blocks:
            check_time_for_blocks(len(cover.slots), options)
        named = list(_hyperedge_fits(cover, labels, find_blocks, options, rng))
        best = by_length([fit for _, fit in named if labels is None or fit.blocks is not labels])[0]
        return _ranking(named, [], best, graph.vertex_attributes)

    graph, links = _edge_labels(as_topology(graph), link_communities)
    options = checked_options(graph, atoms, max_order, None, effort, threads, progress)
    if find_blocks:
        check_time_for_blocks(2 * graph.n_edges, options)
    labels = None if blocks is None else vertex_blocks(blocks, graph)
    if graph.layers is not None and (memberships is not None or links):
        raise SubconfError("overlapping blocks and link communities need a graph without layers")
    others = []
    if memberships is not None and graph.n_edges:
        scored = with_end_labels(graph, graph.edges, end_labels(graph, memberships))
        others.append(Candidate("single edges, overlapping blocks", *scored))
    if links and graph.n_edges:
        others.append(Candidate("single edges, link communities", *with_end_labels(graph, *links)))
    if find_blocks is None and (labels is not None or others):
        find_blocks = False

    fits = cover_fits(graph, options, rng, every=True)
    found = block_fits(graph, fits[0], options, rng, find_blocks)
    named = []
    for name, kept, fit in _covers(graph, fits):
        named.append((f"{name}, {kept}", fit))
        if labels is not None and graph.n_edges and (name != "atoms" or fit is fits[0]):
            named.append((f"{name}, blocks, {kept}", Fit(fit.cover, fit.constrain, labels)))
    for fit in found:
        name, words = (
            ("atoms", _KEPT) if has_atoms(fit.cover) else ("single edges", kept_by_edges(graph))
        )
        named.append((f"{name}, found blocks, {words[fit.constrain]}", fit))
    if (hyperedges := hyperedges_of(graph)) is not None:
        named += _hyperedge_fits(hyperedges, labels, find_blocks, options, rng)
    return _ranking(named, others, by_length([fits[0], *found])[0], graph.vertex_attributes)


def _ranking(
    fits: Iterable[tuple[str, Fit]], others: list[Candidate], best: Fit, attributes: Attributes
) -> Ranking:
    """Rank named fits and other candidates. Their models pass the vertices' attributes on."""
    attributes = best.cover.vertex_attributes = dict(attributes)
    listed = [Candidate(name, f.description_length, f.model, f.blocks) for name, f in fits] + others
    listed = [replace(c, model=partial(_with_attributes, c.model, attributes)) for c in listed]
    return Ranking(tuple(sorted(listed, key=lambda c: c.description_length)), best)


def _with_attributes(build: Callable[[], Microcanonical], attributes: Attributes) -> Microcanonical:
    return build()._inheriting(attributes)


def _covers(graph: Graph, fits: Sequence[Fit]) -> Iterator[tuple[str, str, Fit]]:
    """Yield the name of each cover to rank, the words for what its model keeps, and its fit."""
    single = as_configuration(graph)
    known = {fit.constrain: fit for fit in fits if not has_atoms(fit.cover)}
    for variant, kept in kept_by_edges(graph).items():
        yield "single edges", kept, known.get(variant) or Fit(single, variant)
    if graph.layers is not None:
        patterns = dyads(graph)
        for variant in ("orbit", "total", "counts"):
            yield "patterns of layers", _KEPT[variant], Fit(patterns, variant)
    for fit in fits:
        if has_atoms(fit.cover):
            yield "atoms", _KEPT[fit.constrain], fit


def _hyperedge_fits(
    cover: Configuration,
    labels: NDArray[Any] | None,
    find_blocks: bool | None,
    options: Options,
    rng: np.random.Generator,
) -> Iterator[tuple[str, Fit]]:
    """Yield the name and the fit of each model of a hypergraph."""
    kept = {"counts": "no degrees", "orbit": "degrees by size"}
    if len(cover.atoms) > 1:
        kept |= {v: _KEPT[v] for v in ["directed" if cover.atoms.directed else "total"]}
    for variant, words in kept.items():
        yield f"hyperedges, {words}", Fit(cover, variant)
        if labels is not None:
            yield f"hyperedges, blocks, {words}", Fit(cover, variant, labels)
    for fit in with_found_blocks(cover, kept, options, rng) if find_blocks else ():
        yield f"hyperedges, found blocks, {kept[fit.constrain]}", fit


def _edge_labels(
    graph: Graph, communities: Iterable[Any] | str | None
) -> tuple[Graph, tuple[Rows, Rows] | None]:
    """Return the graph to describe and, if it has link communities, its edges and their labels."""
    if communities is None:
        return graph, None
    edges = graph.edges
    if isinstance(communities, str):
        if communities != "layers" or graph.layers is None:
            raise SubconfError("link communities are a label for each edge, or a graph's layers")
        communities, merged = graph.layers, merge_layers(graph)
        merged.vertex_attributes = graph.vertex_attributes
        graph = merged
    code = encode(value_array(communities))[1]
    if len(code) != len(edges):
        raise SubconfError(f"there are {len(code)} link communities for {len(edges)} edges")
    return graph, (edges, code[:, np.newaxis])
