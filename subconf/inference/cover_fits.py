"""Turn the covers that the search finds into fits, choosing among them by their true lengths.

The search (search.py) knows only estimated lengths. A *variant* is a value of `constrain`, which
says which degree sequences the model keeps.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.cover import MOST_LAYERS
from subconf._core.progress import progress_bar
from subconf.inference import tuning
from subconf.inference.annealer import States
from subconf.inference.cliques import clique_copies, clique_cover
from subconf.inference.covers import Copies, gather, in_layer, layer_codes, layers_of
from subconf.inference.dissolve import dissolved
from subconf.inference.fit import Fit, by_length
from subconf.inference.large_atoms import large_copies
from subconf.inference.options import Options
from subconf.inference.search import Search
from subconf.structure.atom import Atom
from subconf.structure.configuration import as_configuration
from subconf.structure.graph import Graph
from subconf.structure.pairs import edge_keys


class _Result(NamedTuple):
    """The search of some layers, and its best cover for each variant."""

    search: Search
    states: States


def cover_fits(
    graph: Graph,
    options: Options,
    rng: np.random.Generator,
    blocks: NDArray[Any] | None = None,
    *,
    every: bool,
) -> list[Fit]:
    """Return the best fit of each variant, shortest first.

    Unless `every` is true, variants that are clearly not the shortest may be left out. With
    `blocks`, which are numbered from 0, the fits have those, and one variant may be all there is.
    """
    variants = options.variants
    if options.only_cliques:
        cover = clique_cover(graph, rng, options.max_order)
        return by_length([Fit(cover, variant, blocks) for variant in variants])
    n_layers = len(layer_codes(graph)[0])
    has_pairs = graph.directed or n_layers > 1
    if options.given == [] or (options.max_order == 2 and not has_pairs):
        variants = edge_variants(graph, variants)
        return by_length([Fit(as_configuration(graph), variant, blocks) for variant in variants])
    results = [_searched(part, options, blocks, n_layers, rng) for part in _coupled_layers(graph)]
    if len(results) == 1 and not results[0].search.fixed:
        variants = _contenders(results[0].states, math.inf if every else safe_margin(graph.n_edges))
    if blocks is not None and len(results) == 1:  # Lengths with blocks are slow to compute.
        variants = [min(variants, key=lambda variant: results[0].states[variant].length)]
    fits = []
    with progress_bar("comparing the covers", len(variants), options.progress) as done:
        for variant in variants:
            fits.append(_final_fit(graph, results, variant, blocks, options.effort, rng))
            done += 1
        return by_length(fits)


def edge_variants(graph: Graph, variants: list[str]) -> list[str]:
    """Return the variants that are worth telling apart for single edges, unless one was chosen."""
    return variants if len(variants) == 1 else list(kept_by_edges(graph))


def kept_by_edges(graph: Graph) -> dict[str, str]:
    """Return the variants that are ranked for single edges, with the words for what each keeps."""
    kept = {"orbit": "degrees"}
    if graph.layers is not None:
        pooled = "directed" if graph.directed else "total"
        kept = {"orbit": "degrees by layer", pooled: "degrees over all layers"}
    if graph.directed:
        kept["total"] = "total degrees"
    return kept | {"counts": "no degrees"}


def safe_margin(n_edges: int) -> float:
    """Return a difference in nats that the error of the searches' estimates cannot explain."""
    return tuning.SAFE_MARGIN + tuning.SAFE_MARGIN_PER_EDGE * n_edges


def _coupled_layers(graph: Graph) -> Iterator[Graph]:
    """Split a graph into parts that have as many layers as one search can take.

    A part starts with the largest layer left. It then takes, one at a time, the layer that has the
    greatest share of its edges on pairs of vertices that the part joins too.
    """
    from scipy.sparse import csr_array

    layers, codes = layer_codes(graph)
    if graph.layers is None or len(layers) <= MOST_LAYERS:
        yield from [graph] if graph.n_edges else []
        return
    pairs = np.unique(edge_keys(graph.edges, False), return_inverse=True)[1]
    incidence = csr_array((np.ones(len(codes)), (codes, pairs)))
    shared, sizes = (incidence @ incidence.T).tocsr(), np.bincount(codes)
    left = np.ones(len(layers), bool)
    while left.any():
        chosen, overlap = list[int](), sizes * (sizes / sizes.sum())
        while left.any() and len(chosen) < MOST_LAYERS:
            chosen.append(int(np.where(left, overlap / sizes, -1).argmax()))
            left[chosen[-1]] = False
            overlap = overlap + shared[[chosen[-1]]].toarray()[0]
        kept = np.isin(codes, chosen)
        yield Graph._trusted(
            graph.edges[kept], graph.n_vertices, graph.directed, None, graph.layers[kept]
        )


def _searched(
    graph: Graph,
    options: Options,
    blocks: NDArray[Any] | None,
    n_layers: int,
    rng: np.random.Generator,
) -> _Result:
    """Search from the greedy cliques of each layer, around the copies too large for the kernel."""
    limit, given = options.max_order, options.given
    if given is not None:
        layers = set(layer_codes(graph)[0])
        given = [atom for atom in given if all(edge[2:] in layers for edge in atom.edges)]
    start, fixed = list[Copies](), list[Copies]()
    for layer, subgraph in layers_of(graph):
        cliques = list(clique_copies(subgraph, rng, limit))
        start += in_layer(cliques, layer)
        own = None if given is None else _without_layer(given, layer)
        fixed += in_layer(large_copies(subgraph, cliques, limit, own, rng), layer)
    search = Search(graph, fixed, limit, given, blocks, n_layers, options.threads, options.progress)
    return _Result(search, search.shortest(start, options.variants, options.effort, rng))


def _without_layer(atoms: Sequence[Atom], layer: tuple[Any, ...]) -> list[Atom]:
    """Return those of the atoms that lie wholly in one layer, as atoms without layers."""
    within = (atom for atom in atoms if atom.layers == layer)
    return [Atom([edge[:2] for edge in a.edges], a.directed) if layer else a for a in within]


def _contenders(states: States, margin: float) -> list[str]:
    """Return the variants whose estimated lengths are within `margin` of the least.

    Variants with equal lengths are the same model, so only the first of them is returned.
    """
    reach = min(state.length for state in states.values()) + margin
    first: dict[float, str] = {}
    for variant, state in states.items():
        if state.length < reach:
            first.setdefault(round(state.length, 6), variant)
    return list(first.values())


def _final_fit(
    graph: Graph,
    results: list[_Result],
    variant: str,
    blocks: NDArray[Any] | None,
    effort: float,
    rng: np.random.Generator,
) -> Fit:
    """Join the covers of the searches, and dissolve atoms wherever that lowers the true length.

    The doubtful atoms are tried one at a time, starting from those that hold fewest edges, and then
    all at once. Last, the result is compared with the cover by single edges alone.
    """
    single = Fit(as_configuration(graph), variant, blocks)
    copies, doubtful = list[Copies](), list[Copies]()
    for search, states in results:
        copies += search.copies(states[variant])
        if len(states[variant].records) or search.fixed:
            doubtful += search.doubtful(states[variant], variant, rng)
    if all(len(atom.edges) == 1 for atom, _ in copies):
        return single
    fit = Fit(gather(copies, graph), variant, blocks)
    doubtful.sort(key=lambda copy: len(copy[0].edges) * len(copy[1]))
    atoms = list(dict.fromkeys(atom for atom, _ in doubtful))
    affordable = effort * tuning.DISSOLVED_EDGES / graph.n_edges
    if blocks is not None:
        affordable /= 1 + (blocks.max() / tuning.DISSOLVE_BLOCKS) ** 2
    trials = round(min(tuning.MOST_DISSOLVE_TRIALS, affordable))
    for dropped in [[atom] for atom in atoms[:trials]] + [atoms] * (len(atoms) > min(trials, 1)):
        fit = by_length([Fit(dissolved(fit.cover, dropped, graph), variant, blocks), fit])[0]
    search, states = results[0]
    clear = search.saving(states[variant], variant) > safe_margin(graph.n_edges)
    return fit if clear and len(results) == 1 and not search.fixed else by_length([single, fit])[0]
