"""The kernels that count and rewire patches, against igraph and NetworkX."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from scipy import stats

import subconf as sc
from subconf._core.rewire import link_communities
from subconf.look_alikes import objective
from subconf.look_alikes.own_size import Placement
from subconf.look_alikes.pairs import CLOSED_TRIADS, Network, renaming, shared_share, sorted_keys
from subconf.look_alikes.patches import Patches, cut
from subconf.measures.mixing import communities
from subconf.structure.grouping import sorting

from support.graphs import edge_set, graphs


def cut_at(network, resolution):
    rng = np.random.default_rng(0)
    return cut(network, communities(network.pairs, network.n_vertices, rng, resolution), rng)


def induced(graph, edges):
    """The induced copies of a motif of four vertices, by igraph."""
    motif = type(graph)(edges, directed=graph.is_directed())
    return graph.motifs_randesu(4)[motif.isoclass()]


def independent_counts(graph):
    merged = graph.to_igraph().simplify()
    plain, counts = merged.as_undirected(), np.zeros(len(objective.COUNT_WEIGHTS))
    square = [(0, 1), (1, 2), (2, 3), (3, 0)]
    counts[: objective.BI_FANS] = [
        len(plain.list_triangles()),
        sum(plain.transitivity_local_undirected(mode="zero")),
        sum(plain.degree(u) * plain.degree(v) for u, v in plain.get_edgelist()),
        induced(plain, square),
        len(plain.cliques(4, 4)),
        induced(plain, [*square, (0, 2)]),
    ]
    if graph.directed:
        counts[objective.BI_FANS] = induced(merged, [(0, 2), (0, 3), (1, 2), (1, 3)])
        census = nx.triadic_census(nx.DiGraph(merged.get_edgelist()))
        counts[objective.FIRST_TYPE :][:7] = [census[name] for name in CLOSED_TRIADS]
    return counts


@settings(derandomize=True, deadline=None, max_examples=30)
@given(graphs())
def test_a_patch_is_counted_like_a_whole_network(graph):
    assume(graph.n_edges and graph.n_vertices > 3)
    network = Network.of(graph, np.zeros(graph.n_vertices))
    assert edge_set(network.graph()) == edge_set(graph)
    assume(len(network.pairs) >= 3)
    found = Patches.of(network, np.zeros(len(network.pairs), int)).kernel().count()[0]
    assert found == pytest.approx(objective.count(network, 1))
    shared = objective.FIRST_TYPE + 7 * graph.directed
    assert found[:shared] == pytest.approx(independent_counts(graph)[:shared])


@pytest.mark.parametrize("directed", [False, True])
def test_rewiring_keeps_degrees_blocks_and_components_and_reaches_its_counts(directed):
    peer = nx.powerlaw_cluster_graph(300, 4, 0.5, seed=1)
    graph = sc.Graph(np.array(peer.edges), directed=directed)
    block = np.arange(300) % 2
    network = Network.of(graph, block)
    patches = cut_at(network, 0.5)
    counts = patches.kernel().count()
    wanted, stiffness = 1.2 * counts, np.zeros_like(counts)
    stiffness[:, objective.TRIANGLES] = 1
    patches.kernel().rewire(counts, wanted, stiffness, network.pairs, 0.4, 50, 0)

    assert counts == pytest.approx(patches.kernel().count())
    assert counts[:, 0].sum() == pytest.approx(wanted[:, 0].sum(), rel=0.03)
    result = sc.Graph(patches.network().graph().edges, 300, directed)  # This refuses repeats.
    assert np.array_equal(result.degrees(), graph.degrees())
    between = [np.bincount(block[g.edges].sum(axis=1)).tolist() for g in (result, graph)]
    assert between[0] == between[1]
    assert result.to_igraph().is_connected("weak")
    assert len(edge_set(result) & edge_set(graph)) < 0.6 * graph.n_edges


def test_link_communities_keep_the_triangles_of_cliques_that_share_vertices():
    ring = [(5 * i + np.arange(6)) % 40 for i in range(8)]
    graph = sc.Graph([(c[u], c[v]) for c in ring for u in range(6) for v in range(u)])
    patches = cut_at(Network.of(graph, np.zeros(40)), 2)
    assert patches.kernel().count()[:, objective.TRIANGLES].tolist() == [20] * 8


def test_a_patch_of_many_words_is_counted_like_a_whole_network():
    network = Network.of(sc.as_graph(nx.powerlaw_cluster_graph(700, 5, 0.6, seed=1)), np.zeros(700))
    found = Patches.of(network, np.zeros(len(network.pairs), int)).kernel().count()[0]
    assert found == pytest.approx(objective.count(network, 1))


def test_the_counts_of_a_very_dense_network_are_estimated(monkeypatch):
    network = Network.of(sc.as_graph(nx.gnp_random_graph(300, 0.4, seed=1)), np.zeros(300))
    exact = objective.count(network, 1)
    monkeypatch.setattr(objective, "COUNTED_DEGREE", 100)
    estimate = objective.count(network, 1)
    assert estimate == pytest.approx(exact, rel=0.1) and estimate[0] != exact[0]


def test_exchanges_reach_every_graph_with_the_degrees_equally_often():
    ring = Network.of(sc.as_graph(nx.cycle_graph(5)), np.zeros(5))
    start = Placement.of(Patches.of(ring, np.arange(5)), np.zeros(5, int), True)
    rng = np.random.default_rng(0)
    seen = Counter(
        sorted_keys(start.exchanged(30, rng).patches.pairs()).tobytes() for _ in range(600)
    )
    assert len(seen) == 12 and stats.chisquare(list(seen.values())).pvalue > 1e-3


@pytest.mark.parametrize("local", [False, True])
def test_exchanges_keep_degrees_and_patches_and_repeat_no_pair(local):
    graph = sc.as_graph(nx.relaxed_caveman_graph(20, 6, 0.3, seed=1))
    patches = cut_at(Network.of(graph, np.zeros(120)), 4)
    start = Placement.of(patches, np.arange(120) // 30, local)
    moved = start.exchanged(5, np.random.default_rng(0)).patches
    result = sc.Graph(moved.pairs(), 120)  # This refuses loops and repeats.
    assert np.array_equal(result.degrees(), graph.degrees())
    assert len(set(zip(moved.member_patch, moved.vertex, strict=True))) == len(moved.vertex)
    assert len(edge_set(result) & edge_set(graph)) < 0.7 * graph.n_edges


@settings(derandomize=True, deadline=None, max_examples=10)
@given(graphs(), graphs())
def test_the_shared_pairs_are_those_of_two_sets(first, second):
    assume(first.n_edges)
    known = set(map(frozenset, second.edges.tolist()))
    expected = np.mean([frozenset(edge) in known for edge in first.edges.tolist()])
    assert shared_share(first.edges, second.edges) == pytest.approx(expected)


def test_a_hub_with_more_neighbours_than_a_patch_holds():
    star = sc.as_graph(nx.star_graph(9000))
    patches = cut_at(Network.of(star, np.zeros(9001)), 1)
    assert np.diff(patches.member_start).max() <= 4096
    assert edge_set(patches.network().graph()) == edge_set(star)


@pytest.mark.parametrize("bits", [1, 20, 63])
def test_sorting_is_a_stable_argsort(bits):
    keys = np.random.default_rng(bits).integers(1 << bits, size=500).repeat(2)
    assert np.array_equal(sorting(keys), np.argsort(keys, kind="stable"))


def test_a_whole_triangle_votes_alike_for_any_group():
    # The last edge closes a triangle of weight 1.9 in its own group, and one of 2.0 in the other.
    edges = np.array([[0, 2], [0, 3], [1, 2], [1, 3], [2, 3]], np.int32)
    communities, weights = np.int32([0, 1, 0, 0]), np.float32([0.9, 1, 0.5, 0.5])
    assert link_communities(edges, communities, weights)[-1] == 1


def test_the_seed_alone_does_not_give_the_renaming():
    alike, edges = np.zeros(50, int), np.arange(50).reshape(-1, 2)
    names = [renaming(alike, e, np.random.default_rng(1)) for e in (edges, edges, edges[1:])]
    assert np.array_equal(names[0], names[1]) and np.mean(names[0] == names[2]) < 0.2
