"""Weights that keep the strengths, the intensity of motifs, and the test of both."""

import json
import math
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import subconf as sc
from subconf.cli import main
from subconf.models.weighted import strengths_of
from subconf.significance.exact_strengths import moved_weights, rounds_of_cycles

KARATE = sc.as_graph(nx.karate_club_graph())


def weighted(seed, directed=False, spread=1.0, n=16, m=45):
    graph = sc.as_graph(nx.gnm_random_graph(n, m, seed=seed, directed=directed))
    weights = np.random.default_rng(seed).lognormal(0, spread, graph.n_edges)
    return sc.Graph(graph.edges, n, directed, weights=weights)


@pytest.fixture(autouse=True)
def short_pilot(monkeypatch):
    monkeypatch.setattr("subconf.models.strength_pilot._MOST_PILOTS", 300)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 999), st.booleans(), st.sampled_from([0.1, 1, 3]), st.integers(8, 60))
def test_the_fit_meets_the_strengths_by_a_sum_over_all_pairs(seed, directed, spread, m):
    graph = weighted(seed, directed, spread, m=m)
    edges = (sc.models.dbcm if directed else sc.models.ubcm)(graph)
    model, chances = sc.Weighted(edges, graph), edges.expected_adjacency()
    rates = model._weigh.rates
    sums = np.where(chances > 0, rates[:16, None] + rates[-16:], 1)
    matrix = graph.to_numpy(weights=True)
    assert (sums > 0).all()
    for axis in (0, 1):
        assert (chances / sums).sum(axis) == pytest.approx(matrix.sum(axis), rel=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("graph", "options"),
    [(KARATE, {}), (weighted(1, True), {}), (weighted(2), {"forbidden": [(0, 0)]})],
)
def test_samples_have_exact_degrees_and_the_strengths_on_average(graph, options):
    model = sc.null_model(graph, "strengths", **options)
    samples = [config.project() for config in model.samples(300, rng=1)]
    assert all(np.array_equal(sample.degrees(), graph.degrees()) for sample in samples)
    own = np.array(list(map(strengths_of, samples)))
    assert (np.abs(own.mean(0) - strengths_of(graph)) <= 4.5 * own.std(0) / math.sqrt(300)).all()
    assert np.array_equal(*(model.sample(5, threads).project().weights for threads in (1, 2)))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("size", [3, 4])
def test_intensity_equals_a_sum_over_all_sets_of_vertices(directed, size):
    graph = weighted(3, directed, n=8, m=16)
    whole, expected = graph.to_networkx(), {}
    for vertices in combinations(range(8), size):
        part = nx.convert_node_labels_to_integers(whole.subgraph(vertices))
        if nx.is_connected(part.to_undirected()):
            atom = sc.Atom(list(part.edges), directed)
            mean = stats.gmean([w for *_, w in part.edges(data="weight")])
            expected[atom] = expected.get(atom, 0) + mean
    found = sc.motif_intensity(graph, size)
    names = {atom: atom.name for atom in sc.count_motifs(graph, size)}
    assert {k: v for k, v in found.items() if v} == pytest.approx(
        {names[atom]: value for atom, value in expected.items()}
    )


def test_intensity_with_signs_and_layers():
    signed = sc.Graph([(0, 1), (1, 2), (0, 2)], weights=[-2, 4, 1])
    assert list(sc.motif_intensity(signed, by_layer=True).values()) == pytest.approx([2])
    layered = sc.Graph([(0, 1), (0, 1), (1, 2)], layers="aba", weights=[1, 3, 9])
    found = sc.motif_intensity(layered, induced=False, atoms=["path-3", "0-1@a,1-2@a"])
    assert list(found.values()) == pytest.approx([6, 3])


def test_the_weights_with_exact_strengths_are_uniform():
    square = sc.Graph([(0, 1), (1, 2), (2, 3), (3, 0)], weights=[1, 2, 3, 4])
    rounds = rounds_of_cycles(square, np.random.default_rng(1))[:3]
    moved = np.array([moved_weights(square.weights, rounds, seed) for seed in range(500)])
    assert moved + np.roll(moved, 1, axis=1) == pytest.approx(np.tile([5, 3, 5, 7], (500, 1)))
    assert stats.kstest(moved[:, 0], stats.uniform(0, 3).cdf).pvalue > 1e-3


def test_weights_on_cycles_that_share_edges_are_those_that_rejection_gives():
    """Two vertices send to three others. The two weights that are free then lie in a polygon."""
    arcs = [(tail, head) for tail in (0, 1) for head in (2, 3, 4)]
    graph = sc.Graph(arcs, directed=True, weights=[0.5, 0.5, 1, 0.5, 1.5, 3])
    rng = np.random.default_rng(1)
    rounds = rounds_of_cycles(graph, rng)
    moved = np.array([moved_weights(graph.weights, rounds, seed) for seed in range(2000)])
    assert moved[:, :3] + moved[:, 3:] == pytest.approx(np.tile([1, 2, 4], (2000, 1)))
    free = rng.random((4000, 2)) * [1, 2]
    exact = free[free.sum(axis=1) < 2]
    for column in (0, 1):
        assert stats.ks_2samp(moved[:, column], exact[:, column]).pvalue > 1e-4
        assert stats.ks_2samp(moved[:, column], free[:, column]).pvalue < 1e-4


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 999), st.booleans(), st.integers(1, 100))
def test_the_cycles_of_a_round_share_no_edge_and_keep_the_strengths(seed, directed, m):
    graph = weighted(seed, directed, m=m)
    rounds = rounds_of_cycles(graph, np.random.default_rng(seed))
    assert all(len(np.unique(cycles)) == cycles.size for cycles in rounds)
    moved = sc.Graph(graph.edges, 16, directed, weights=moved_weights(graph.weights, rounds, seed))
    assert (moved.weights > 0).all() and strengths_of(moved) == pytest.approx(strengths_of(graph))


def test_the_fit_does_not_depend_on_its_pieces(monkeypatch):
    edges = sc.models.ubcm(KARATE)
    whole = sc.Weighted(edges, KARATE)._weigh.rates
    monkeypatch.setattr("subconf.models.strength_fit._ENDS_AT_ONCE", 5)
    assert sc.Weighted(edges, KARATE)._weigh.rates == pytest.approx(whole, rel=1e-4)


@pytest.mark.slow
def test_a_graph_from_the_null_gets_no_verdict_and_heavy_triangles_do():
    like = weighted(1, n=300, m=1500)
    graph = sc.Weighted(sc.models.configuration(like), like).sample(1).project()
    result = sc.compare(graph, "strengths", samples=60, rng=1)
    assert result["path-3"].test_sd < result["path-3"].sd / 2
    assert not any(row.verdict for row in result.values())
    matrix = graph.to_numpy()
    in_triangle = (matrix @ matrix)[tuple(graph.edges.T)] > 0
    heavy = sc.Graph(graph.edges, 300, weights=graph.weights * (1 + 2 * in_triangle))
    assert sc.compare(heavy, "strengths", samples=60, rng=1)["triangle"].verdict == "more"


def test_a_statistic_that_sums_the_weights_observes_their_real_sum():
    for null in ("auto", "strengths"):
        result = sc.compare(KARATE, null, samples=9, rng=1, statistic=lambda g: g.weights.sum())
        row = result["statistic"]
        assert (row.observed, row.verdict) == (231, "") and (row.sd > 0) == (null == "strengths")


@pytest.mark.parametrize(
    ("graph", "options", "cause"),
    [
        (nx.path_graph(4), {"null": "strengths"}, "needs edges with weights"),
        (nx.path_graph(4), {"null": "strengths", "statistic": lambda g: 1}, "has none"),
        (sc.Graph([(0, 1)], weights=[-1]), {"statistic": "intensity"}, "negative weights"),
        (sc.Graph([(0, 1)], weights=[0]), {"strengths": True}, "positive weights, and one is 0"),
        (KARATE, {"strengths": "yes"}, "True or False"),
    ],
)
def test_weights_that_will_not_do_are_refused(graph, options, cause):
    with pytest.raises(sc.SubconfError, match=cause):
        sc.compare(graph, **options)


def test_strengths_that_no_weights_give_are_refused():
    star = sc.models.configuration([3, 1, 1, 1])
    with pytest.raises(sc.SubconfError, match="no weights on this model's edges"):
        sc.Weighted(star, sc.Graph([(0, 1), (2, 3)], weights=[1, 5]))


def test_the_command_draws_weights_on_any_null(capsys):
    command = "compare karate --null ubcm --strengths --samples 5 --seed 1 --json"
    with pytest.raises(SystemExit):
        main(command.split())
    expected = sc.compare(KARATE, "ubcm", samples=5, rng=1, strengths=True)
    assert json.loads(capsys.readouterr().out) == expected.to_dict()
    assert repr(expected).count("intensity") == 1


def with_two_giants():
    """A ring in which one edge has nearly all the weight, though few samples have that edge."""
    ring = np.column_stack([np.arange(60), np.arange(1, 61) % 60])
    return sc.Graph(ring, weights=[1e4] + [1] * 59)


@pytest.mark.slow
def test_strengths_that_rest_on_rare_edges_are_refused_and_give_no_z():
    graph = with_two_giants()
    model = sc.null_model(graph, "strengths", forbidden=[(0, 30)])
    with pytest.raises(sc.SubconfError, match=r"vertex [01] may be off by .*'ubcm'"):
        model.sample(1)
    result = sc.compare(graph, model, samples=19, rng=1)
    assert np.isnan(result["path-3"].z) and np.isfinite(result["path-3"].test_z)
    assert "may be off" in repr(result)
    with pytest.raises(sc.SubconfError, match="cannot be trusted"):
        sc.compare(sc.Graph(graph.edges, weights=[2] * 60), model, samples=19, rng=1)


@pytest.mark.slow
def test_vertices_that_the_conditions_treat_alike_share_their_probabilities():
    model = sc.null_model(with_two_giants(), "strengths", connected=True)
    rates = model._weigh.rates
    means = 1 / np.add.outer(rates, rates)
    np.fill_diagonal(means, 0)
    assert 2 / 59 * means.sum(axis=1) == pytest.approx(model.strengths, rel=1e-5)


@pytest.mark.slow
def test_strengths_on_a_chain_that_does_not_mix_need_sweeps(monkeypatch):
    monkeypatch.setattr("subconf.models.strength_pilot._MOST_PILOTS", 4)
    edges = sc.as_graph(nx.connected_caveman_graph(6, 9)).edges
    graph = sc.Graph(edges, weights=np.ones(len(edges)))
    topology = sc.null_model(graph, "triads", effort=0.02)
    assert sc.Weighted(topology, graph, sweeps=1).sample(1).mixing.sweeps == 1
    with pytest.raises(sc.SubconfError, match="sweeps="):
        sc.Weighted(topology, graph).sample(1)
    row = sc.compare(graph, topology, strengths=True, samples=3, rng=1)["triangle"]
    assert np.isnan(row.z)
