"""Find cliques, bicliques and stars that have more vertices than the annealing kernel can handle.

They are found greedily before the search, which then treats their edges as covered. A star counts
as a biclique with one vertex on its smaller side. The constants are judgement.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.cover import LARGEST_SHAPE, large_bicliques
from subconf.inference import priors
from subconf.inference.covers import Copies, Rows, edges_among, edges_of, gather
from subconf.inference.dense_cores import dense_core
from subconf.inference.description_length import cover_length
from subconf.inference.dissolve import is_uncovered
from subconf.structure.atom import Atom
from subconf.structure.catalogue import biclique, clique
from subconf.structure.graph import Graph, count_per_vertex
from subconf.structure.outline import MAX_EDGES
from subconf.structure.pairs import edge_keys

# A clique is kept only if this share of its edges is in no larger one.
_LEAST_FRESH_SHARE = 0.4
# Bicliques are grown from at most this many vertices.
_MOST_SEEDS = 2000
# The work, as tuning.py defines it, that is spent on finding overlapping cliques: the first
# number for each edge, up to the second.
_WORK_PER_EDGE, _MOST_WORK = 2000, 2e9


def is_clique_or_biclique(atom: Atom) -> bool:
    """Return whether an atom is a clique, a biclique or a star."""
    return priors.kind_of(atom) != priors.ANY


def large_copies(
    graph: Graph,
    cliques: Sequence[Copies],
    max_order: int,
    given: Sequence[Atom] | None,
    rng: np.random.Generator,
) -> list[Copies]:
    """Return distinct copies that have more than `LARGEST_SHAPE` vertices.

    `cliques` are the graph's `clique_copies`. Bicliques and stars are kept only if they shorten the
    description. Cliques always are, and `decompose` may dissolve them later.
    """
    degrees = graph.degrees()
    if max_order <= LARGEST_SHAPE or 2 * degrees.max(initial=0) < LARGEST_SHAPE:
        return []
    cliques = _large_cliques(graph, cliques, max_order, rng)
    found = [copy for copy in cliques if given is None or copy[0] in given]
    length, n_cliques = None, len(found)
    for inward in (False, True)[: 1 + graph.directed]:
        stars, others = list[Copies](), list[Copies]()
        # A biclique may share edges with the cliques, but not with the other bicliques.
        for few, many in _bicliques(graph, found[n_cliques:], inward, max_order):
            tails, heads = (many, few) if inward else (few, many)
            atom = biclique(len(tails), len(heads), graph.directed)
            if given is None or atom in given:
                (others if len(few) > 1 else stars).append((atom, np.r_[tails, heads][None]))
        for batch in filter(None, (others, stars)):
            length = length or _length(graph, found)
            if (with_batch := _length(graph, found + batch)) < length:
                found, length = found + batch, with_batch
    return found


def _large_cliques(
    graph: Graph, cliques: Sequence[Copies], max_order: int, rng: np.random.Generator
) -> list[Copies]:
    """Extend cliques, and keep those with enough edges that no larger one has."""
    candidates = list(_extended(graph, cliques, max_order))
    if candidates and (core := dense_core(graph.edges, graph.directed)):
        # The greedy cover breaks up any clique that overlaps these, so those are sought again.
        whole = core.cover(1, LARGEST_SHAPE, min(_WORK_PER_EDGE * graph.n_edges, _MOST_WORK), rng)
        candidates += _extended(graph, whole, max_order)
    found, held = list[Copies](), set[int]()
    for copy in sorted(candidates, key=lambda copy: -copy[0].order):
        keys = set(edge_keys(edges_of([copy], ()), graph.directed).tolist())
        if len(keys - held) > _LEAST_FRESH_SHARE * len(keys):
            found.append(copy)
            held |= keys
    return found


def _bicliques(
    graph: Graph, found: Sequence[Copies], inward: bool, max_order: int
) -> list[tuple[Rows, Rows]]:
    """Return the smaller and the larger side of bicliques among the edges that no copy has.

    Their arcs lead from the smaller side, or to it if `inward`.
    """
    edges = graph.edges[is_uncovered(graph, found)] if found else graph.edges
    edges = np.ascontiguousarray(edges[:, ::-1] if inward else edges)
    sent = count_per_vertex(edges[:, 0] if graph.directed else edges.ravel(), graph.n_vertices)
    seeds = np.flatnonzero(2 * sent >= LARGEST_SHAPE).astype(np.int32)
    seeds = seeds[np.argsort(-sent[seeds], kind="stable")[:_MOST_SEEDS]]
    if not len(seeds):
        return []
    return large_bicliques(
        edges, graph.n_vertices, graph.directed, seeds, most_order=max_order, most_edges=MAX_EDGES
    )


def _length(graph: Graph, copies: Sequence[Copies]) -> float:
    """Return the description length of these copies, with all other edges single."""
    single = Atom([(0, 1)], graph.directed), graph.edges[is_uncovered(graph, copies)]
    cover = gather([single, *copies], graph)
    variants = ["counts", "total"] + ["orbit"] * (graph.directed or bool(copies))
    return min(cover_length(cover, variant) for variant in variants)


def _extended(graph: Graph, cliques: Sequence[Copies], max_order: int) -> Iterator[Copies]:
    """Extend the larger cliques as far as possible, and yield those too large for the kernel."""
    larger = [
        rows
        for atom, rows in reversed(cliques)
        if 2 * atom.order > LARGEST_SHAPE and priors.kind_of(atom) == priors.CLIQUE
    ]
    if not larger:
        return
    # Only vertices with enough neighbours can be in such a clique.
    degrees = count_per_vertex(graph.edges.ravel(), graph.n_vertices)
    edges = edges_among(graph.edges, degrees >= LARGEST_SHAPE)
    among = Graph._trusted(edges, graph.n_vertices, graph.directed)
    links, seen = among.to_scipy().astype(np.int32), set()
    links = (links.multiply(links.T) if graph.directed else links).tocsr()
    for rows in larger:
        for row in rows:
            members = row.tolist()
            common = _row(links, members[0])
            for v in members[1:]:
                common = np.intersect1d(common, _row(links, v), assume_unique=True)
            while len(common) and len(members) < max_order and len(members) ** 2 < MAX_EDGES:
                members.append(common[0])
                common = np.intersect1d(common, _row(links, common[0]), assume_unique=True)
            if (k := len(members)) > LARGEST_SHAPE and frozenset(members) not in seen:
                seen.add(frozenset(members))
                whole = Atom(permutations(range(k), 2), True) if graph.directed else clique(k)
                yield whole, np.array([members], np.int32)


def _row(matrix: Any, index: int) -> NDArray[Any]:
    return matrix.indices[matrix.indptr[index] : matrix.indptr[index + 1]]
