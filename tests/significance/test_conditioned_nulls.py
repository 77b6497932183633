"""The nulls under further conditions: uniform by enumeration, and true to them on larger graphs."""

import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats

import subconf as sc
from subconf import null_model
from subconf.ensembles.conditioned.conditions import forbidden_arcs

from support.files import DATA, read_noting
from support.nulls import (
    all_like,
    as_networkx,
    degrees,
    edge_set,
    heads,
    mutual_degrees,
    tails,
    uniformity,
)

KARATE = sc.Graph(list(nx.karate_club_graph().edges))
HEXAGON = sc.Graph([(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0)])
real = pytest.mark.skipif(not DATA.is_dir(), reason="needs the shared data")


def graph_of(text, n=None, **options):
    """A graph from edges such as 0-1, or arcs such as 0>1. Those such as 0-0 are its loops."""
    pairs = [(int(edge[0]), int(edge[2])) for edge in text.split()]
    loops = [u for u, v in pairs if u == v]
    return sc.Graph([(u, v) for u, v in pairs if u != v], n, ">" in text, loops=loops, **options)


def census(graph):
    return lambda edges: nx.triadic_census(nx.DiGraph(as_networkx(edges, graph)))


def n_components(edges, graph):
    return nx.number_connected_components(as_networkx(edges, graph).to_undirected())


def as_connected(graph):
    most = n_components(edge_set(graph), graph)
    return lambda edges: n_components(edges, graph) <= most


def lengths(positions, cuts):
    def in_ranges(edges):
        squares = [np.sum((positions[edge[0]] - positions[edge[1]]) ** 2) for edge in edges]
        return Counter(np.searchsorted(np.square(cuts), squares, "right").tolist())

    return in_ranges


def are_joined_by_swaps(graphs):
    swaps = nx.empty_graph(graphs)
    swaps.add_edges_from((a, b) for a, b in combinations(graphs, 2) if len(a - b) == 2)
    return nx.is_connected(swaps)


@pytest.mark.slow
def test_a_connected_hexagon_is_any_of_the_sixty():
    hexagons = all_like(HEXAGON, degrees, as_connected(HEXAGON))
    model = null_model(HEXAGON, connected=True)
    assert len(hexagons) == 60 and uniformity(model.sample, hexagons, 12) > 1e-4


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "0-1 0-2 0-4 1-3 1-5 2-3 2-5 3-4",
        "0-1 0-2 0-5 0-6 1-3 1-4 2-3 2-4",
        "0>1 0>2 0>4 1>3 2>4 3>0",
        "0>1 0>2 1>2 1>3 2>4 3>0",
        "0>1 0>2 1>0 1>4 2>3 3>2",
        "0>1 0>2 1>0 2>3 3>4 4>0",
        "0>1 1>2 2>0 3>0 3>1 3>2",
    ],
)
def test_triads_are_uniform_where_swaps_do_not_connect_them(text):
    graph = graph_of(text)
    kept = (tails, heads, mutual_degrees) if graph.directed else (degrees,)
    graphs = all_like(graph, *kept, census(graph))
    model = null_model(graph, "triads")
    assert not are_joined_by_swaps(graphs) and model.mixing.shown
    assert uniformity(model.sample, graphs, each=50) > 1e-4


@pytest.mark.slow
def test_stopping_at_the_first_valid_graph_would_be_caught():
    graph = graph_of("0-1 0-2 0-3 1-4 1-5 2-4 3-5")
    every, valid = list(all_like(graph, degrees)), all_like(graph, degrees, census(graph))
    near = {a: [b for b in every if len(a - b) == 2] for a in every}

    def first_valid(seed):
        rng = np.random.default_rng(seed)
        state = every[rng.integers(len(every))]
        while state not in valid:
            state = near[state][rng.integers(len(near[state]))]
        return sc.Configuration({"edge": list(state)}, 6)

    assert uniformity(null_model(graph, "triads").sample, valid, 15) > 1e-4
    assert uniformity(first_valid, valid, each=150) < 1e-4


@pytest.mark.slow
def test_excursions_that_are_taken_back_leave_the_chain_uniform():
    graph = graph_of("0-1 0-2 0-3 1-2 3-4 4-5")
    model = null_model(graph, connected=True)
    model._chain.longest_excursion = 3
    model._plan.penalties[:] = 0
    graphs = all_like(graph, degrees, as_connected(graph))
    assert uniformity(lambda seed: model.sample(seed, sweeps=50), graphs, each=30) > 1e-4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "null", "kept"),
    [
        ("0-1 2-3 3-4 4-5 5-2 2-4", "degrees", [degrees]),
        ("0-1 1-2 2-3", "edges", []),
        ("0>1 1>2 2>3 3>4 4>0", "degrees", [tails, heads]),
        ("0>1 1>0 2>1 2>3 3>4", "reciprocal", [tails, heads, mutual_degrees]),
        ("0>1 1>2 3>2", "out-degrees", [tails]),
    ],
)
def test_connected_combines_with_other_nulls(text, null, kept):
    graph = graph_of(text)
    graphs = all_like(graph, *kept, as_connected(graph))
    assert uniformity(null_model(graph, null, connected=True).sample, graphs, each=15) > 1e-4


def test_forbidden_pairs_that_leave_only_a_long_cycle_of_swaps():
    graph = graph_of("0-1 2-3 4-5")
    forbidden = [(u, v) for u, v in combinations(range(6), 2) if v - u not in (1, 5)]
    graphs = all_like(graph, degrees, set(forbidden).isdisjoint)
    assert len(graphs) == 2 and not are_joined_by_swaps(graphs)
    assert uniformity(null_model(graph, forbidden=forbidden).sample, graphs, each=100) > 1e-4


@pytest.mark.slow
def test_a_forbidden_arc_leaves_its_reverse_and_excludes_the_mutual_pair():
    graph, forbidden = graph_of("0>1 1>0 2>3 3>2 4>0 1>2"), [(0, 2), (0, 4)]
    graphs = all_like(graph, tails, heads, mutual_degrees, set(forbidden).isdisjoint)
    assert uniformity(null_model(graph, forbidden=forbidden).sample, graphs, each=50) > 1e-4


@pytest.mark.slow
@pytest.mark.parametrize("text", ["0-1 1-2 2-3 3-4 4-5 0-3 1-5", "0>1 1>2 2>3 3>4 4>0 1>3"])
def test_distance_is_uniform(text):
    graph = graph_of(text)
    positions = np.random.default_rng(1).random((graph.n_vertices, 2))
    kept = (tails, heads) if graph.directed else (degrees,)
    graphs = all_like(graph, *kept, lengths(positions, [0.45, 0.7]))
    model = null_model(graph, "distance", positions=positions, ranges=[0.45, 0.7])
    assert len(graphs) > 2 and uniformity(model.sample, graphs, each=50) > 1e-4


@pytest.mark.slow
def test_joint_degrees_leave_fifteen_of_the_graphs():
    graph = graph_of("0-1 0-2 0-3 1-2 1-4 3-5 4-6")
    degree = graph.degrees().tolist()
    graphs = all_like(
        graph, degrees, lambda edges: sorted(sorted(map(degree.__getitem__, e)) for e in edges)
    )
    assert (
        len(graphs) == 15 and uniformity(null_model(graph, "joint-degrees").sample, graphs) > 1e-4
    )


def test_joint_degrees_of_arcs_keep_every_assortativity():
    graph = sc.as_graph(nx.gnm_random_graph(60, 100, seed=1, directed=True))
    sample = null_model(graph, "joint-degrees").sample(1).project()
    joint = [Counter(map(bytes, g.degrees()[g.edges])) for g in (graph, sample)]
    assert joint[0] == joint[1] and edge_set(graph) != edge_set(sample)


def test_out_degrees_leave_the_heads_free():
    graph = graph_of("0>1 0>2 1>0")
    graphs = all_like(graph, tails)
    assert (
        len(graphs) == 2 and uniformity(null_model(graph, "out-degrees").sample, graphs, 100) > 1e-4
    )


def test_out_degrees_of_two_sides_are_those_of_the_first():
    graph = graph_of("0-2 0-3 1-3", 6, vertex_attributes={"bipartite": [0, 0, 1, 1, 1, 1]})
    graphs = all_like(graph, tails, lambda edges: min(heads(edges)) > 1)
    assert len(graphs) == 24 and uniformity(null_model(graph, "out-degrees").sample, graphs) > 1e-4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "null", "kept", "count"),
    [
        ("0>0 0>1 1>2 2>0", "degrees", [tails, heads], 5),
        ("0>0 0>1 1>2 2>0", "auto", [tails, heads, mutual_degrees], 2),
        ("0-0 0-1 1-2 2-3", "degrees", [degrees], 6),
        ("0-1 1-2 2-0", "degrees", [degrees], 2),
        ("0-0 1-2", "edges", [], 15),
    ],
)
def test_loops_move_with_the_edges(text, null, kept, count):
    graph = graph_of(text)
    graphs = all_like(graph, *kept, loops=True)
    model = null_model(graph, null, loops="move")
    assert len(graphs) == count and uniformity(model.sample, graphs, 60, loops=True) > 1e-4


@pytest.mark.slow
def test_the_network_is_exchangeable_with_samples_of_a_chain_that_is_far_too_short():
    """Its rank is then uniform. It is not among samples that start at the network itself."""
    model = null_model(KARATE, "triads")
    weights = np.random.default_rng(1).random((34, 34))

    def score(stubs):
        return weights[stubs[:, 0], stubs[stubs[:, 1], 0]].sum()

    def rank(seed, backwards):
        rng, observed = np.random.default_rng(seed), model.exchangeable(seed)
        own = score(observed._from)
        observed._plan = observed._plan._replace(visits_per_sweep=2 / observed.mixing.sweeps)
        source = observed.exchangeable(rng) if backwards else observed
        scores = [own, *(score(source._advanced(rng, source.mixing.sweeps)) for _ in range(9))]
        return np.lexsort([rng.random(10), np.round(scores, 9)]).tolist().index(0)

    for backwards in (True, False):
        ranks = np.bincount([rank(seed, backwards) for seed in range(200)], minlength=10)
        assert (stats.chisquare(ranks).pvalue > 1e-4) == backwards


@pytest.mark.slow
@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.booleans(), st.booleans(), st.booleans())
def test_all_conditions_hold_at_once_with_blocks_and_signs(seed, directed, signed, in_blocks):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(4, 10))
    pairs = rng.permutation(list((permutations if directed else combinations)(range(n), 2)))
    m = int(rng.integers(1, min(len(pairs) - 1, 14)))
    graph = sc.Graph(pairs[:m], n, directed, layers=rng.choice(["+", "-"], m) if signed else None)
    positions, forbidden = rng.random((n, 2)), pairs[m : m + 2]
    blocks = rng.integers(2, size=n) if in_blocks else None
    options = {"positions": positions, "ranges": [0.5], "forbidden": forbidden, "blocks": blocks}
    model = null_model(graph, "triads", connected=True, effort=0.1, **options)
    for seed in range(5):
        sample = model.sample(seed, sweeps=20).project()
        assert np.array_equal(sample.degrees(), graph.degrees())
        assert set(map(tuple, forbidden.tolist())).isdisjoint(edge[:2] for edge in edge_set(sample))
        for feature in (census(graph), as_connected(graph)):
            assert feature(edge_set(sample)) == feature(edge_set(graph))
        joined = [as_networkx(edge_set(g), g).to_undirected().edges for g in (graph, sample)]
        assert lengths(positions, [0.5])(joined[0]) == lengths(positions, [0.5])(joined[1])


@pytest.mark.slow
@pytest.mark.parametrize("null", ["degrees", "edges"])
@pytest.mark.parametrize("parts", [1, 4])
def test_a_large_forest_with_a_few_cycles_keeps_its_components(null, parts):
    trees = nx.disjoint_union_all(
        nx.random_labeled_tree(600 // parts, seed=i) for i in range(parts)
    )
    trees.add_edges_from([(0, 70), (1, 71), (2, 72)])
    graph = sc.as_graph(trees)
    model = null_model(graph, null, connected=True)
    assert model.mixing.shown
    for sample in (config.project() for config in model.samples(10, rng=1)):
        assert nx.number_connected_components(sample.to_networkx()) <= parts
        assert len(edge_set(sample) & edge_set(graph)) < 20


@pytest.mark.slow
def test_several_components_have_the_sizes_that_rejection_gives():
    graph = sc.as_graph(
        nx.disjoint_union_all(
            [nx.wheel_graph(5), nx.path_graph(9), nx.star_graph(3), nx.path_graph(4)]
        )
    )

    def sizes(model, n):
        for config in model.samples(n, rng=1):
            parts = list(nx.connected_components(as_networkx(config["edge"].tolist(), graph)))
            yield len(parts), max(map(len, parts))

    ours = list(sizes(null_model(graph, connected=True), 600))
    kept = [own for own in sizes(null_model(graph), 800) if own[0] <= 4]
    for one, other in zip(np.transpose(ours), np.transpose(kept), strict=True):
        assert stats.mannwhitneyu(one, other).pvalue > 1e-4


@pytest.mark.slow
def test_the_p_values_of_a_network_in_pieces_come_from_graphs_with_as_many():
    graph = graph_of("0-1 1-2 2-0 3-4 4-5")
    graphs = all_like(graph, degrees, lambda edges: n_components(edges, graph))
    equal = null_model(graph, connected=True)._with_equal_components()
    assert len(graphs) < len(all_like(graph, degrees, as_connected(graph)))
    assert uniformity(equal.sample, graphs, each=40) > 1e-4
    assert null_model(sc.Graph(HEXAGON.edges, 9), connected=True)._with_equal_components() is None


@pytest.mark.slow
def test_the_limit_on_components_does_not_make_small_components_significant():
    def lone_edges(sample):
        return np.sum(sample.degrees()[sample.edges].sum(axis=1) == 2)

    options = {"connected": True, "samples": 19, "rng": 1, "alternative": "greater"}
    rows = [
        sc.compare(config.project(), statistic=lone_edges, **options)["lone_edges"]
        for config in sc.models.configuration([1] * 200 + [5] * 60).samples(20, rng=1)
    ]
    # Among the model's own samples, the network nearly always has more than the mean.
    assert np.mean([row.z for row in rows]) > 0.8
    assert np.mean([row.test_z for row in rows]) == pytest.approx(0, abs=0.7)
    assert np.mean([row.p_value for row in rows]) > 0.45


@pytest.mark.slow
def test_connected_trees_have_the_distances_of_those_from_random_pruefer_codes():
    rng = np.random.default_rng(1)
    code = rng.integers(300, size=298)
    model = null_model(nx.from_prufer_sequence(np.sort(code).tolist()), connected=True)

    def depth(tree):
        return np.mean(list(nx.single_source_shortest_path_length(tree, int(code[0])).values()))

    ours = [depth(config.project().to_networkx()) for config in model.samples(200, rng)]
    exact = [depth(nx.from_prufer_sequence(rng.permutation(code).tolist())) for _ in range(200)]
    assert stats.ks_2samp(ours, exact).pvalue > 1e-4


def test_triads_are_kept_in_a_graph_too_large_for_a_matrix_of_pairs():
    graph = sc.Graph(KARATE.edges, 3000)
    sample = null_model(graph, "triads").sample(1).project()
    assert sum(nx.triangles(sample.to_networkx()).values()) == 3 * 45
    assert len(edge_set(sample) & edge_set(graph)) < 50


def test_signed_triads_are_kept_sign_by_sign():
    graph = sc.Graph(KARATE.edges, layers=np.random.default_rng(1).choice(["+", "-"], 78))

    def signed_triangles(graph):
        sign = {edge[:2]: edge[2] for edge in edge_set(graph)}
        sides = (list(combinations(triple, 2)) for triple in combinations(range(34), 3))
        return Counter(
            tuple(sorted(map(sign.get, own))) for own in sides if sign.keys() >= set(own)
        )

    sample = null_model(graph, "triads").sample(1).project()
    assert signed_triangles(sample) == signed_triangles(graph)


@pytest.mark.slow
def test_a_chain_that_cannot_forget_its_start_is_refused():
    model = null_model(nx.connected_caveman_graph(6, 9), "triads", effort=0.02)
    assert not model.mixing.shown
    with pytest.raises(sc.SubconfError, match=r"vertex \d+ did not forget.*effort=.*sweeps="):
        pickle.loads(pickle.dumps(model)).sample(1)
    assert not model.sample(1, sweeps=2).mixing.shown
    row = sc.compare(nx.connected_caveman_graph(6, 9), model, 4, samples=9, rng=1)["clique-4"]
    assert np.isnan(row.z) and not row.verdict


@pytest.mark.slow
def test_edges_that_no_swap_can_move_are_told_from_those_that_the_degrees_force():
    assert null_model(nx.wheel_graph(200), connected=True).mixing.shown
    pairs = list(combinations(range(70), 2))  # Every swap would put two signs on one pair.
    signed = sc.Graph(pairs, layers=np.random.default_rng(1).choice(["+", "-"], len(pairs)))
    assert not null_model(signed, connected=True, effort=0.01).mixing.shown


@pytest.mark.slow
def test_forbidden_pairs_may_be_given_in_any_usual_form():
    import pandas as pd

    names = [f"v{i}" for i in range(6)]
    graph, mask = sc.Graph(HEXAGON.edges, names=names), np.zeros((6, 6), bool)
    mask[0, 2] = mask[4, 1] = True
    frame = pd.DataFrame(mask, names, names).iloc[::-1]
    pairs = [("v0", "v2"), ("v4", "v1")]
    forms = [pairs, set(pairs), pd.DataFrame(pairs), [(2, 0), (1, 4)], nx.Graph(pairs).edges]
    for form in [*forms, mask, mask.astype(int), sparse.csr_array(mask), frame]:
        arcs = forbidden_arcs(form, graph, loops=False)
        assert arcs.tolist() == [[0, 2], [1, 4], [2, 0], [4, 1]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"forbidden": [(1, 0)]}, "itself joins vertex 0 to vertex 1"),
        ({"forbidden": [(0, 9)]}, "9, which is not a vertex"),
        ({"forbidden": [0, 2]}, "two vertices"),
        ({"forbidden": np.zeros((3, 3), bool)}, r"shape \(3, 3\)"),
        ({"forbidden": np.full((6, 6), 0.5)}, "True and False"),
        ({"null": "distance"}, "give positions"),
        ({"positions": np.zeros((6, 2))}, "the same position"),
        ({"positions": [0, 1, 2, 3, 4, np.inf]}, "vertex 5 has the position"),
        ({"positions": np.eye(5)}, "has 5 values"),
        ({"positions": np.eye(6), "ranges": [2, 1]}, "rising order"),
        ({"null": "ubcm", "connected": True}, "keeps edges exactly"),
        ({"null": "out-degrees"}, "needs arcs or two sides"),
        ({"null": "triads", "loops": "move"}, "leaves loops out"),
        ({"loops": True}, "'stay' or 'move'"),
        ({"connected": "strong"}, "True or False"),
    ],
)
def test_bad_conditions_are_refused(options, cause):
    with pytest.raises(sc.SubconfError, match=cause):
        null_model(HEXAGON, **options)


@pytest.mark.parametrize("n", [0, 3])
@pytest.mark.parametrize("null", ["triads", "out-degrees", "joint-degrees", "edges"])
def test_a_graph_without_edges_is_its_own_sample(null, n):
    model = null_model(sc.Graph(np.empty((0, 2), int), n, True), null, connected=True, forbidden=[])
    assert model.sample(1).project().n_edges == 0


def test_a_seed_gives_one_sample_anywhere_and_saving_is_refused(tmp_path):
    model = null_model(KARATE, "triads", connected=True)
    with ThreadPoolExecutor(2) as executor:
        far = list(pickle.loads(pickle.dumps(model)).samples(4, rng=1, executor=executor))
    assert [c.slots.tolist() for c in far] == [c.slots.tolist() for c in model.samples(4, rng=1)]
    assert far[0].mixing == model.mixing and model.mixing.basis == "pilot"
    with pytest.raises(sc.SubconfError, match="cannot be saved"):
        sc.save(model, tmp_path / "model.subconf")
    with pytest.raises(sc.SubconfError, match="cannot be scaled"):
        model.scaled(2)


@pytest.mark.slow
@real
def test_the_bi_fan_of_e_coli_survives_triads_and_an_echo_of_the_feed_forward_loop_does_not():
    graph = sc.Graph(np.loadtxt(DATA / "coliInterNoAutoRegVec.txt", int)[:, 1::-1], directed=True)
    result = sc.compare(
        graph, "triads", atoms=["bi-fan", "0>2,0>3,1>0,1>2,1>3"], samples=200, rng=1
    )
    assert result["bi-fan"].verdict == "more"
    assert abs(result["0>2,0>3,1>0,1>2,1>3"].z) < 1.5


@pytest.mark.slow
@real
def test_the_default_ranges_keep_the_wiring_length_of_c_elegans():
    graph = read_noting(DATA / "celegans277matrix.csv", format="adjacency")[0]
    positions = np.loadtxt(DATA / "celegans277positions.csv", delimiter=",")
    model = null_model(graph, "distance", positions=positions)
    samples = [sample.project() for sample in model.samples(400, rng=1)]
    drawn = np.vstack([sample.edges for sample in samples])  # One varies by 2.7%.
    ours, theirs = (
        np.linalg.norm(np.diff(positions[edges], axis=1), axis=2) for edges in (drawn, graph.edges)
    )
    assert ours.mean() == pytest.approx(theirs.mean(), rel=0.007)
    assert len(edge_set(samples[0]) & edge_set(graph)) < 0.25 * graph.n_edges


@pytest.mark.slow
def test_the_conditions_hold_in_a_graph_whose_moves_are_fetched_ahead():
    """It also has too many vertices for rows, so that neighbours share the cells of their marks."""
    rng = np.random.default_rng(1)
    plain = sc.Microcanonical(counts={"edge": 16000, "triangle": 300}, n_vertices=9000).sample(rng)
    edges = plain.project().edges
    graph = sc.Graph(edges, 9000, directed=True)
    far = np.column_stack([np.arange(9000), rng.permutation(9000)]).tolist()
    forbidden = set(map(tuple, far)) - edge_set(graph)
    model = null_model(graph, "triads", connected=True, forbidden=forbidden, effort=0.01)
    sample = model.sample(1, sweeps=3).project()
    assert sc.count_motifs(sample, 3) == sc.count_motifs(graph, 3)
    assert forbidden.isdisjoint(edge_set(sample)) and as_connected(graph)(edge_set(sample))
    assert len(edge_set(sample) & edge_set(graph)) < 0.2 * graph.n_edges


@pytest.mark.parametrize("null", ["degrees", "out-degrees", "edges"])
def test_the_pilot_run_sees_which_edges_a_graph_has_kept(null):
    graph = sc.as_graph(nx.gnm_random_graph(12, 50, seed=1, directed=True))
    model = null_model(graph, null, forbidden=[], effort=0.01)
    chain, stubs = model._chain, model._advanced(1, 3)
    own, other = (
        list(zip(x[:, 0], x[x[:, 1], 0], x[:, 2], strict=True)) for x in (chain.start, stubs)
    )
    assert chain.kept_in(stubs).tolist() == [stub in other for stub in own]
    assert 0 < chain.kept_in(stubs).mean() < 1


def test_free_ends_stay_on_their_side_when_lengths_are_kept():
    graph = graph_of("0-2 0-3 1-3", 6, vertex_attributes={"bipartite": [0, 0, 1, 1, 1, 1]})
    positions = np.array([[5.0], [1], [4], [0], [6], [2]])
    graphs = all_like(graph, tails, lambda edges: min(heads(edges)) > 1, lengths(positions, [2]))
    model = null_model(graph, "out-degrees", positions=positions, ranges=[2])
    assert len(graphs) == 10 and uniformity(model.sample, graphs) > 1e-4
