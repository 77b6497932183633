"""What a large graph gets in place of the usual search, shown on graphs of a moderate size."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

import subconf as sc
from subconf._core.cover import large_bicliques
from subconf.inference import tuning
from subconf.inference.records import KernelGraph, split

from support.graphs import edge_set, graphs


@pytest.mark.slow
def test_a_brief_search_finds_atoms_that_the_greedy_cliques_miss():
    planted = {"edge": 6000, "diamond": 400, "cycle-4": 600, "clique-5": 100}
    truth = sc.Microcanonical(counts=planted, n_vertices=6000).sample(rng=1)
    graph = truth.project()
    # This is the work for each edge that a graph of a million edges gets.
    fit = sc.decompose(graph, rng=1, effort=8000 * graph.n_edges / tuning.SMALL_GRAPH_WORK)
    assert edge_set(fit.cover.project()) == edge_set(graph)
    counts = {atom.name: len(rows) for atom, rows in fit.cover.items() if len(rows) > 20}
    assert counts == pytest.approx(planted, rel=0.05)


@pytest.mark.slow
def test_cliques_taken_in_haste_still_cover_a_dense_graph_once():
    joined = np.triu(np.random.default_rng(0).random((1100, 1100)) < 0.5, 1)
    graph = sc.Graph(np.argwhere(joined))
    cover = sc.decompose(graph, "cliques", rng=0).cover
    held = np.zeros(joined.shape, np.int64)
    for atom, rows in cover.items():
        np.add.at(held, tuple(np.sort(rows[:, atom.edges].reshape(-1, 2)).T), 1)
    assert np.array_equal(held, joined)
    assert len(cover["edge"]) < 0.25 * graph.n_edges  # A careful greedy cover leaves about that.


@pytest.mark.parametrize("directed", [False, True])
def test_large_bicliques_and_stars_are_found_among_other_edges(directed):
    few, many, leaves = range(8), range(10, 70), range(500, 560)
    noise = np.sort(np.random.default_rng(0).choice(range(10, 400), (300, 2)))
    pairs = {(u, v) for u in few for v in many} | {(9, v) for v in leaves}
    edges = np.array(sorted(pairs | {(u, v) for u, v in noise if u != v}), np.int32)
    seeds = np.array([0, 1, 9], np.int32)
    found = large_bicliques(edges, 560, directed, seeds, most_order=100, most_edges=10_000)
    assert [(set(a), set(b)) for a, b in found] == [(set(few), set(many)), ({9}, set(leaves))]


@pytest.mark.slow
def test_blocks_are_not_sought_unasked_in_a_large_graph(monkeypatch):
    monkeypatch.setattr(tuning, "MOST_EDGES_FOR_UNASKED_BLOCKS", 100)
    graph = nx.planted_partition_graph(4, 20, 0.6, 0.01, seed=1)
    with pytest.warns(sc.SubconfWarning, match="only with find_blocks=True"):
        assert sc.decompose(graph, rng=1, effort=0.2).blocks is None


@pytest.mark.parametrize("call", [sc.decompose, sc.rank_models])
def test_a_search_for_blocks_that_would_take_hours_is_refused(call, monkeypatch):
    monkeypatch.setattr(tuning, "BLOCK_SECONDS_PER_STUB", 60)
    graph = sc.Graph(list(combinations(range(5), 2)))
    with pytest.raises(sc.SubconfError, match=r"about 2.0 hours.*atoms=\[\]"):
        call(graph, find_blocks=True)
    assert call(graph, find_blocks=True, atoms=[])


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=40)
@given(graphs())
def test_cut_vertices_agree_with_networkx(graph):
    whole = nx.Graph(graph.edges.tolist())
    for members in nx.connected_components(whole):
        place = {v: i for i, v in enumerate(members)}
        edges = {(place[u], place[v]) for u, v in graph.edges.tolist() if u in place}
        plain = sc.Graph(sorted(edges), directed=graph.directed)
        copy = sc.Atom(sorted(edges), graph.directed), np.arange(len(place))[None]
        (record,) = split(KernelGraph(plain).records([copy]))
        assert record.has_cut_vertex() == (not nx.is_biconnected(whole.subgraph(members)))
