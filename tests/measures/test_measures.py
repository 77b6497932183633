"""The measures of a network, against NetworkX and against enumeration."""

from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import subconf as sc
from subconf.measures import connectivity, mixing, subgraphs


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(1, 90), st.floats(0, 6), st.integers(0, 99))
def test_exact_measures_agree_with_networkx(n, mean_degree, seed):
    peer = nx.gnm_random_graph(n, int(n * mean_degree / 2), seed)
    graph = sc.as_graph(peer)
    sizes = sorted(map(len, nx.connected_components(peer)), reverse=True)
    assert connectivity.component_sizes(graph).tolist() == sizes
    assert dict(enumerate(connectivity.core_numbers(graph))) == nx.core_number(peer)
    lengths = [d for _, row in nx.shortest_path_length(peer) for d in row.values() if d]
    found = connectivity.mean_distance(connectivity.distance_shares(graph, seed))
    assert found == pytest.approx(np.mean(lengths) if lengths else 0)
    assert subgraphs.mean_clustering(graph) == pytest.approx(nx.average_clustering(peer))
    if len({degree for _, degree in peer.degree if degree}) > 1:
        expected = nx.degree_assortativity_coefficient(peer)
        products = mixing.degree_products(graph.edges, graph.degrees())
        assert mixing.degree_correlation(graph.degrees(), products) == pytest.approx(
            expected, abs=1e-9
        )
        groups = mixing.communities(graph.edges, graph.n_vertices, seed)
        parts = [np.flatnonzero(groups == group) for group in np.unique(groups)]
        expected = nx.community.modularity(peer, parts)
        assert mixing.modularity(graph, groups) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("probability", [0, 0.1, 0.5, 1])
def test_the_outbreak_is_the_mean_over_all_subsets_of_the_edges(probability):
    edges = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (5, 6), (1, 4)]
    expected = 0
    for kept in product([False, True], repeat=len(edges)):
        peer = nx.Graph(edge for edge, keep in zip(edges, kept, strict=True) if keep)
        chance = np.where(kept, probability, 1 - probability).prod()
        expected += chance * max(map(len, nx.connected_components(peer)), default=1) / 8
    found = connectivity.outbreak(sc.Graph(edges, 8), probability, 1)
    assert found == pytest.approx(expected, rel=0.02)


def test_a_quarter_of_a_random_graph_is_reached_where_theory_says():
    graph = sc.Microcanonical(counts={"edge": 100_000}, n_vertices=20_000).sample(1).project()
    probability = connectivity.outbreak_probability(graph, 1)
    assert connectivity.outbreak(graph, probability, 1) == pytest.approx(0.25, abs=0.04)
    assert 10 * probability == pytest.approx(-np.log(0.75) / 0.25, rel=0.03)


def test_estimates_are_close_to_the_counts(monkeypatch):
    monkeypatch.setattr(subgraphs, "MAX_EXACT_EDGES", 20_000)
    model = sc.Microcanonical({"edge": [2] * 12_000, "clique-4": [2] * 12_000})
    graph = model.sample(1).project()
    part, n_colours = subgraphs.thinned(graph, 1)
    assert n_colours == 4 and part.n_edges < graph.n_edges / 3
    exact, estimates = sc.count_motifs(graph, 4), subgraphs.motif_counts(part, 4, n_colours)
    for name in ("path-4", "star-4", "paw"):
        assert estimates[name] == pytest.approx(exact[name], rel=0.15)
    assert subgraphs.vertex_triangles(part, n_colours).mean() == pytest.approx(6, rel=0.1)


@pytest.mark.parametrize("directed", [False, True])
def test_estimates_have_no_bias(monkeypatch, directed):
    graph = sc.as_graph(nx.gnp_random_graph(80, 0.3, seed=1, directed=directed))
    exact = list(sc.count_motifs(graph, 3).values())
    monkeypatch.setattr(subgraphs, "MAX_EXACT_EDGES", 700)
    parts = (subgraphs.thinned(graph, seed) for seed in range(400))
    estimates = np.array([list(subgraphs.motif_counts(part, 3, k).values()) for part, k in parts])
    assert np.all(np.abs(estimates.mean(axis=0) - exact) < 4 * estimates.std(axis=0) / 20)


@pytest.mark.parametrize("probability", [0.004, 0.02, 1])
def test_an_outbreak_keeps_each_edge_with_its_chance_also_after_long_gaps(probability):
    star = sc.as_graph(nx.star_graph(5000))
    reached = connectivity.outbreak(star, probability, 1) * 5001
    assert reached == pytest.approx(1 + 5000 * probability, rel=0.03)


@pytest.mark.parametrize("seed", range(8))
def test_odd_cycles_are_found_as_networkx_finds_them(seed):
    peer = nx.gnm_random_graph(14, 11, seed=seed)
    assert connectivity.is_bipartite(sc.as_graph(peer)) == nx.is_bipartite(peer)
