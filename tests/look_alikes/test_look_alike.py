import random
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from pyarrow import parquet

import subconf as sc

from support.graphs import edge_set, graphs
from support.stored import stored_rows


def stubs(graph, n_vertices):
    """How often each vertex, with its replicas, is each end of an edge of each layer."""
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


def outbreak(graph, probability, runs):
    rng = np.random.default_rng(0)
    kept = (graph.edges[rng.random(graph.n_edges) < probability] for _ in range(runs))
    return np.mean([largest_share(sc.Graph(edges, graph.n_vertices)) for edges in kept])


def share_within(graph, labels):
    return np.equal(*np.asarray(labels)[graph.edges].T).mean()


def copied(model, sample, real):
    originals = map(frozenset, model.originals[sample.edges].tolist())
    known = {frozenset(edge) for edge in real.edges.tolist()}
    return np.mean([edge in known for edge in originals])


def groups_with_hubs():
    """Six dense groups, whose first vertices are hubs that all groups link to."""
    rng, weight = np.random.default_rng(0), 1 / (1 + np.arange(240) % 40) ** 0.6
    same = np.equal.outer(np.arange(240) // 40, np.arange(240) // 40)
    chance = np.outer(weight, weight) * np.where(same, 8, 0.25)
    edges = np.argwhere(np.triu(rng.random((240, 240)) < chance, 1))
    return sc.Graph(edges, vertex_attributes={"group": np.arange(240) // 40, "age": weight})


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=6)
@given(graphs())
def test_every_degree_is_kept_at_any_scale(graph):
    model, n = sc.look_alike(graph, rng=0, threads=1), graph.n_vertices
    sample = model.sample(rng=0).project()
    assert stubs(sample, n) == stubs(graph, n)
    assert sample.names.tolist() == graph.names.tolist()
    larger = model.scaled(2).scaled(5).sample(rng=0).project()
    assert stubs(larger, larger.n_vertices) == {
        (v + i * n, *rest): count
        for (v, *rest), count in stubs(graph, n).items()
        for i in range(10)
    }


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1, 10])
@pytest.mark.parametrize(
    ("make", "probability"),
    [
        (lambda: nx.powerlaw_cluster_graph(800, 4, 0.7, seed=1), 0.11),
        (lambda: nx.planted_partition_graph(20, 40, 0.3, 0.004, seed=1), 0.1),
        # So small a network has outbreaks below the epidemic threshold, and its tenfold has none.
        (groups_with_hubs, 0.1),
    ],
)
def test_it_is_close_but_no_copy_and_one_network(make, probability, factor):
    real = sc.as_graph(make())
    model = sc.look_alike(real, rng=1, threads=1).scaled(factor)
    sample = model.sample(rng=2).project()
    assert figures(sample) == pytest.approx(figures(real), rel=0.15)
    assert largest_share(sample) == pytest.approx(largest_share(real), abs=0.03)
    assert sample.to_igraph().assortativity_degree() == pytest.approx(
        real.to_igraph().assortativity_degree(), abs=0.05
    )
    reached = outbreak(real, probability, 60)
    assert 0.15 < reached < 0.7
    assert outbreak(sample, probability, 60 // factor) == pytest.approx(reached, rel=0.2)
    assert copied(model, sample, real) <= 0.5

    community = sample.vertex_attributes["community"]
    assert np.bincount(community).max() < 0.7 * real.n_vertices
    assert sample.to_igraph().modularity(community.tolist()) > 0.3
    assert share_within(sample, np.arange(sample.n_vertices) // real.n_vertices) < 1.2 / factor

    report = model.report
    assert report.copied == pytest.approx(copied(model, sample, real), abs=0.03)
    assert (report.real["triangle"], report.real["clustering"]) == pytest.approx(figures(real))
    assert (report.model["triangle"], report.model["clustering"]) == pytest.approx(
        figures(sample), rel=0.1
    )


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1, 10])
def test_bi_fans_and_the_squares_of_a_grid_are_kept(factor):
    rng = np.random.default_rng(0)
    modules = [rng.choice(30, 2, replace=False) for _ in range(25)]
    arcs = [(u, 30 + 6 * i + j) for i, pair in enumerate(modules) for u in pair for j in range(6)]
    for real, motif in (
        (sc.Graph(arcs, directed=True), "bi-fan"),
        (nx.grid_2d_graph(15, 15), "cycle-4"),
    ):
        sample = sc.look_alike(real, rng=1, threads=1).scaled(factor).sample(rng=1).project()
        ratio = sc.count_motifs(sample, 4)[motif] / sc.count_motifs(real, 4)[motif] / factor
        assert 1 / 1.5 < ratio < 1.5


def test_a_random_graph_gains_no_triangles():
    real = sc.as_graph(nx.gnm_random_graph(2000, 5000, seed=1))
    large = sc.look_alike(real, rng=1).scaled(10).sample(rng=1).project()
    assert figures(large)[0] < 1.5 * figures(real)[0]


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1, 10])
def test_blocks_keep_their_edges_and_the_triangles(factor):
    real = groups_with_hubs()
    model = sc.look_alike(real, rng=1, threads=1, blocks="group").scaled(factor)
    sample = model.sample(rng=1).project()
    attributes = sample.vertex_attributes
    assert set(attributes) == {"block", "group", "source_age", "community"}
    assert share_within(sample, attributes["block"]) == pytest.approx(
        share_within(real, real.vertex_attributes["group"])
    )
    assert figures(sample) == pytest.approx(figures(real), rel=0.15)


def test_attributes_that_are_not_kept_are_no_labels():
    sample = sc.look_alike(groups_with_hubs(), rng=1).scaled(10).sample(rng=1)
    assert set(sample.vertex_attributes) == {"source_group", "source_age", "community"}


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1, 20])
@pytest.mark.parametrize("mixing", [0.05, 0.5])
def test_mixing_is_the_share_of_edges_between_planted_communities(mixing, factor):
    real = sc.as_graph(nx.planted_partition_graph(8, 40, 0.3, 0.01, seed=1))
    model = sc.look_alike(real, rng=1, threads=1, mixing=mixing).scaled(factor)
    sample = model.sample(rng=1).project()
    assert np.array_equal(sample.degrees(), np.tile(real.degrees(), factor))
    within = share_within(sample, sample.vertex_attributes["community"])
    assert 1 - within == pytest.approx(mixing, abs=0.03)


def test_bad_arguments_are_refused():
    real = nx.karate_club_graph()
    for mixing in 0, 1, "a", np.nan:
        with pytest.raises(sc.SubconfError, match="mixing must be"):
            sc.look_alike(real, mixing=mixing)
    for factor in 0, -1, np.inf, "2":
        with pytest.raises(sc.SubconfError, match="positive number"):
            sc.look_alike(real).scaled(factor)
    with pytest.raises(sc.SubconfError, match="cannot be reached"):
        sc.look_alike(nx.star_graph(20), 1, mixing=0.5).scaled(10).sample()


@pytest.mark.slow
@pytest.mark.parametrize("factor", [0.3, 1.2, 2.5, 7.7])
def test_any_size_is_met_within_one_percent(factor):
    real = sc.as_graph(nx.relaxed_caveman_graph(60, 10, 0.15, seed=1))
    model = sc.look_alike(real, rng=1, threads=1).scaled(factor)
    sample = model.sample(rng=1).project()
    assert len(edge_set(sample)) == model.n_edges == pytest.approx(factor * real.n_edges, rel=0.01)
    assert len(set(sample.names.tolist())) == model.n_vertices
    assert (sample.degrees() == real.degrees()[model.originals]).mean() > 0.9
    assert figures(sample) == pytest.approx(figures(real), rel=0.15)
    assert largest_share(sample) > 0.97 and copied(model, sample, real) <= 0.5


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1, 16, 37])
def test_shards_hold_one_network_with_its_communities(tmp_path, factor):
    real = groups_with_hubs()
    model = sc.look_alike(real, rng=1, threads=1).scaled(factor)
    done = sc.write_shards(model, tmp_path / "out", rng=1, shard_size=5 * real.n_edges)
    assert done.n_files == -(-factor // 5)
    assert factor == 1 or "constraints" not in vars(model)
    sample, whole = sc.read(tmp_path / "out"), model.sample(rng=1).project()
    assert np.array_equal(sample.degrees(), np.tile(real.degrees(), factor))
    assert figures(sample) == pytest.approx(figures(real), rel=0.15)
    assert largest_share(sample) == pytest.approx(largest_share(real), abs=0.03)
    written = parquet.read_table(tmp_path / "out" / "_vertices.parquet")["community"].to_numpy()
    expected = share_within(whole, whole.vertex_attributes["community"])
    assert share_within(sample, written) == pytest.approx(expected, abs=0.02)


@pytest.mark.slow
def test_mutual_pairs_and_two_sides_are_kept():
    arcs = nx.gnm_random_graph(60, 500, seed=1, directed=True)
    sample = sc.look_alike(arcs, rng=1).sample(rng=1).project().to_networkx()
    assert nx.reciprocity(sample) == nx.reciprocity(arcs)
    women = sc.as_graph(nx.davis_southern_women_graph())
    sides = np.tile(women.vertex_attributes["bipartite"], 3)
    edges = sc.look_alike(women, rng=1).scaled(3).sample(rng=1).project().edges
    assert np.not_equal(*sides[edges].T).all()


@pytest.mark.parametrize("directed", [False, True])
def test_layers_keep_the_same_two_sides(directed):
    edges = sc.as_graph(nx.bipartite.gnmk_random_graph(100, 100, 600, seed=1)).edges
    shuffled = np.random.default_rng(0).permutation(200)[edges]
    graph = sc.Graph(shuffled, 200, directed, layers=np.arange(600) % 5)
    assert sc.look_alike(graph, rng=1).sample(rng=1).project().to_igraph().is_bipartite()


def signed_pairs(graph):
    """How often each vertex has each combination of signs towards and from a neighbour."""
    sign = dict(zip(map(tuple, graph.edges.tolist()), graph.layers.tolist(), strict=True))
    if not graph.directed:
        sign |= {(v, u): s for (u, v), s in sign.items()}
    return Counter((u, s, sign.get((v, u))) for (u, v), s in sign.items())


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [
        lambda: nx.gnp_random_graph(30, 0.7, seed=1),
        lambda: nx.gnp_random_graph(25, 0.6, seed=1, directed=True),
        lambda: nx.complete_graph(12),
        lambda: nx.random_geometric_graph(80, 0.25, seed=1),
    ],
)
def test_no_edge_of_a_signed_network_gets_both_signs(make):
    unsigned = sc.as_graph(make())
    signs = np.random.default_rng(0).choice([-1, 1], unsigned.n_edges)
    real = sc.Graph(unsigned.edges, unsigned.n_vertices, unsigned.directed, layers=signs)
    model = sc.look_alike(real, rng=1, threads=1)
    sample, larger = (m.sample(rng=1, threads=1).project() for m in (model, model.scaled(3)))
    for graph, factor in ((sample, 1), (larger, 3)):
        assert len({ends for ends, _ in edge_set(graph)}) == factor * real.n_edges
    assert signed_pairs(sample) == signed_pairs(real)
    assert edge_set(sample) != edge_set(real)


def test_seeds_threads_and_saving(tmp_path):
    state, graph = random.getstate(), nx.karate_club_graph()
    model = sc.look_alike(graph, rng=5, threads=1)
    assert random.getstate() == state
    sc.look_alike(graph, rng=5, threads=2).scaled(4).save(tmp_path / "model")
    expected = model.scaled(4).sample(rng=1).slots
    assert np.array_equal(sc.load(tmp_path / "model").sample(rng=1).slots, expected)


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 2.5, 10])
def test_a_saved_model_lacks_the_real_edges_and_still_resembles_at_other_sizes(tmp_path, size):
    real = sc.as_graph(nx.powerlaw_cluster_graph(400, 4, 0.7, seed=1))
    sc.look_alike(real, rng=1, threads=1).scaled(size).save(tmp_path / "model")
    for rows in stored_rows(tmp_path / "model", 2):
        assert len(rows & set(map(frozenset, real.edges.tolist()))) <= real.n_edges / 2
    model = sc.load(tmp_path / "model").scaled(20 / size)
    sample = model.sample(rng=1).project()
    assert np.array_equal(sample.degrees(), np.tile(real.degrees(), 20))
    assert figures(sample) == pytest.approx(figures(real), rel=0.15)
    assert copied(model, sample, real) <= 0.5 and model.report.copied is None
    assert model.report.real["clustering"] == pytest.approx(figures(real)[1])


@pytest.mark.slow
def test_a_large_random_graph_gains_no_triangles_at_its_own_size():
    real = sc.Microcanonical(counts={"edge": 60_000}, n_vertices=20_000).sample(1).project()
    sample = sc.look_alike(real, rng=1, threads=1).sample(rng=1).project()
    assert figures(sample)[0] < 2.5 * figures(real)[0]


def test_rewiring_that_would_take_hours_is_refused(monkeypatch):
    monkeypatch.setattr("subconf.look_alikes.cuts._SECONDS", 1)
    with pytest.raises(sc.SubconfError, match="hours; keep only the degrees"):
        sc.look_alike(nx.complete_graph(30), rng=1).scaled(2).sample()


def test_single_edges_are_preferred_where_they_do():
    model = sc.look_alike(nx.planted_partition_graph(20, 40, 0.3, 0.002, seed=2), rng=1)
    assert set(model.atoms.orders.tolist()) == {2}


def test_a_look_alike_of_the_first_release_is_still_sampled_and_scaled(tmp_path):
    model = sc.load(Path(__file__).parents[1] / "support/version-1-look-alike.subconf")
    assert model.constraints.local_pools is not None
    degrees = sc.as_graph(nx.karate_club_graph()).degrees()
    assert np.array_equal(model.sample(rng=1).project().degrees(), degrees)
    model.scaled(3).save(tmp_path / "model")
    larger = sc.load(tmp_path / "model")
    assert np.array_equal(larger.sample(rng=1).project().degrees(), np.tile(degrees, 3))


def dense_web():
    """Arcs among vertices of widely different degrees, so that few can exchange names."""
    rng = np.random.default_rng(0)
    chance = np.outer(rng.random(90), rng.random(90)) * 0.9
    return sc.Graph(np.argwhere(np.triu(rng.random((90, 90)) < chance, 1)), 90, directed=True)


def overlapping_layers():
    edges, rng = groups_with_hubs().edges, np.random.default_rng(0)
    edges = edges[(edges < 80).all(axis=1)]
    row, layer = np.nonzero(rng.random((len(edges), 4)) < 0.5)
    return sc.Graph(edges[row], 80, layers=layer)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "most"),
    [
        (lambda: nx.relaxed_caveman_graph(12, 10, 0.3, seed=1), 0.2),
        (dense_web, 0.55),
        (overlapping_layers, 0.7),
    ],
)
def test_samples_at_the_own_size_differ_and_the_report_says_how_much(make, most, tmp_path):
    real = sc.as_graph(make())
    model = sc.look_alike(real, rng=1, threads=1)
    first, second = (sample.project() for sample in model.samples(2, rng=1, threads=1))
    pairs = set(map(frozenset, second.edges.tolist()))
    shared = np.mean([frozenset(edge) in pairs for edge in first.edges.tolist()])
    assert shared < most and model.report.shared == pytest.approx(shared, abs=0.07)
    assert f"two samples share {model.report.shared:.0%}" in repr(model.report)
    assert stubs(first, real.n_vertices) == stubs(real, real.n_vertices)
    assert not {"triangle", "clustering"} & set(model.report.misses)

    model.save(tmp_path / "model")
    loaded = sc.load(tmp_path / "model")
    assert loaded.report.shared == model.report.shared
    assert stubs(loaded.sample(rng=3).project(), real.n_vertices) == stubs(real, real.n_vertices)


def test_two_samples_of_a_lift_share_one_edge_in_as_many_as_there_are_replicas():
    model = sc.look_alike(nx.les_miserables_graph(), rng=1).scaled(4)
    first, second = (edge_set(sample.project()) for sample in model.samples(2, rng=1))
    assert len(first & second) / len(first) == pytest.approx(model.report.shared, abs=0.06)


def test_rewired_samples_have_no_known_probability():
    model = sc.look_alike(nx.karate_club_graph(), rng=1)
    for ask in model.entropy, lambda: model.log_probability(model.sample(rng=1)):
        with pytest.raises(sc.SubconfError, match="are not known"):
            ask()


@pytest.mark.slow
def test_a_large_network_keeps_the_triangles_that_run_through_several_communities():
    real = sc.as_graph(nx.powerlaw_cluster_graph(30_000, 8, 0.6, seed=4))
    sample = sc.look_alike(real, rng=1).sample(rng=1).project()
    found, wanted = (len(own.to_igraph().list_triangles()) for own in (sample, real))
    assert found == pytest.approx(wanted, rel=0.1)
