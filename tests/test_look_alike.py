import random
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from file_helpers import DATA
from graphs import edge_set, graphs
from hypothesis import given, settings

import subconf as sc
from subconf.ensembles.membership import meets
from subconf.ensembles.start import find_clash
from subconf.inference.planting import joined


def stubs(graph, n_vertices):
    """How often each vertex, with its twins, is each end of an edge of each layer."""
    return Counter(
        (vertex % n_vertices, end * graph.directed, layer)
        for ends, layer in edge_set(graph)
        for end, vertex in enumerate(ends)
    )


def figures(graph):
    other = graph.to_igraph()
    triangles = len(other.list_triangles()) / graph.n_vertices
    return triangles, other.transitivity_avglocal_undirected("zero")


def largest_share(graph):
    return max(graph.to_igraph().connected_components().sizes()) / graph.n_vertices


@settings(derandomize=True, deadline=None, max_examples=12)
@given(graphs())
def test_every_degree_is_kept_at_any_scale(graph):
    model, n = sc.look_alike(graph, rng=0), graph.n_vertices
    sample = model.sample(rng=0).project()
    assert stubs(sample, n) == stubs(graph, n)
    assert sample.names.tolist() == graph.names.tolist()
    larger = model.scaled(2).scaled(3)
    assert meets(larger.start, larger.constraints) and not find_clash(larger.start, larger.disjoint)
    assert np.array_equal(
        larger.sample(rng=0).project().degrees(), np.concatenate([graph.degrees()] * 6)
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda: nx.powerlaw_cluster_graph(1500, 4, 0.7, seed=1),
        lambda: nx.random_geometric_graph(1500, 0.045, seed=1),
        lambda: nx.planted_partition_graph(30, 40, 0.3, 0.002, seed=1),
        lambda: sc.read(DATA / "ca-GrQc.txt") if DATA.exists() else pytest.skip("no data"),
    ],
)
@pytest.mark.filterwarnings("ignore::subconf.SubconfWarning")
def test_it_is_close_but_no_copy_and_one_network(make):
    real = sc.as_graph(make())
    model = sc.look_alike(real, rng=1)
    sample, large = model.sample(rng=2).project(), model.scaled(10).sample(rng=2).project()
    assert figures(large) == pytest.approx(figures(real), rel=0.15)
    assert largest_share(large) > 0.75 * largest_share(real)
    copied = len(edge_set(sample) & edge_set(real)) / real.n_edges
    assert copied <= 0.5

    report = model.report
    assert report.copied == pytest.approx(copied, abs=0.02)
    assert (report.real["triangle"], report.real["clustering"]) == pytest.approx(figures(real))
    assert (report.model["triangle"], report.model["clustering"]) == pytest.approx(
        figures(sample), rel=0.1
    )
    assert "clique-4" in str(report)


def test_a_random_graph_gains_neither_triangles_nor_modules():
    real = sc.as_graph(nx.gnm_random_graph(3000, 7500, seed=1))
    large = sc.look_alike(real, rng=1).scaled(5).sample(rng=1).project()
    assert figures(large)[0] < 1.5 * figures(real)[0]
    assert np.not_equal(*(large.edges // 3000).T).mean() > 0.6


def test_mutual_pairs_and_two_sides_are_kept():
    arcs = nx.gnm_random_graph(60, 500, seed=1, directed=True)
    sample = sc.look_alike(arcs, rng=1).sample(rng=1).project().to_networkx()
    assert nx.reciprocity(sample) == nx.reciprocity(arcs)
    women = sc.as_graph(nx.davis_southern_women_graph())
    sides = np.tile(women.vertex_attributes["bipartite"], 3)
    edges = sc.look_alike(women, rng=1).scaled(3).sample(rng=1).project().edges
    assert np.not_equal(*sides[edges].T).all()


def test_seeds_threads_and_saving(tmp_path):
    state, graph = random.getstate(), nx.karate_club_graph()
    model = sc.look_alike(graph, rng=5, threads=1)
    assert random.getstate() == state
    sc.look_alike(graph, rng=5, threads=2).save(tmp_path / "model")
    expected = model.scaled(4).sample(rng=1).slots
    assert np.array_equal(sc.load(tmp_path / "model").scaled(4).sample(rng=1).slots, expected)


def test_planting_joins_the_pairs_and_keeps_the_degrees():
    graph = sc.as_graph(nx.random_regular_graph(12, 200, seed=1))
    pairs = np.column_stack(np.triu_indices(8, 1)).astype(np.int32)
    spare = np.arange(graph.n_edges) % 10 > 0
    edges = joined(graph.edges, spare, pairs, np.random.default_rng(0))
    assert (sc.Graph(edges).degrees() == 12).all()
    assert edge_set(sc.Graph(pairs)) <= edge_set(sc.Graph(edges))
    assert np.array_equal(edges[~spare], graph.edges[~spare])
