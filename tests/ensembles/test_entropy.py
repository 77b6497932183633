"""Entropies and log-probabilities against enumeration and reference values."""

import math
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import subconf as sc

from support.cases import CASES, configuration_of, distribution, model_of

M = sc.Microcanonical
KARATE = nx.karate_club_graph()
POSSIBLE = [case for case in CASES if case["configurations"]]
BY_NAME = {case["name"]: case for case in CASES}


def power_law(n, exponent, least, order=2):
    degrees = np.floor(least * ((np.arange(n) + 0.5) / n) ** (-1 / (exponent - 1)) + 1e-9)
    degrees[-1] += -degrees.sum() % order
    return degrees


def shannon(weights):
    total = sum(weights.values())
    return -sum(w / total * math.log(w / total) for w in weights.values()) if total else -math.inf


def entropy_or_refusal(build, method="auto"):
    """Construction refuses the ensembles that it sees to be empty."""
    try:
        model = build()
    except sc.SubconfError:
        return -math.inf
    return model.entropy(method)


def free_case(name):
    case = BY_NAME[name]
    pools = [
        {"positions": p["positions"], "vertices": np.flatnonzero(p["degrees"])[:4].tolist()}
        for p in case["pools"]
    ]
    return case | {"pools": pools, "atoms": [atom | {"count": 2} for atom in case["atoms"]]}


@pytest.mark.parametrize("case", POSSIBLE, ids=lambda case: case["name"])
def test_small_ensembles_are_counted_exactly(case):
    model, expected = model_of(case), math.log(case["configurations"])
    assert model.entropy() == model.entropy("exact") == pytest.approx(expected)
    member = configuration_of(case, next(iter(distribution(case))))
    assert model.log_probability(member) == pytest.approx(-expected)
    assert model.log_probability(model.sample(rng=0)) == pytest.approx(-expected)


@pytest.mark.parametrize("method", ["auto", "exact", "saddle", "analytic", "combinatorial"])
def test_empty_ensembles_have_no_finite_entropy(method):
    for case in CASES:
        if not case["configurations"]:
            assert entropy_or_refusal(lambda c=case: model_of(c), method) == -math.inf
    assert entropy_or_refusal(lambda: M(counts={"edge": 11}, n_vertices=5), method) == -math.inf


def test_a_large_empty_ensemble():
    """The two hubs would share 150 triangles, and only 100 other vertices can complete them."""
    degrees = [350, 350] + [10] * 95
    assert entropy_or_refusal(lambda: M({"triangle": degrees})) == -math.inf


@pytest.mark.slow
@pytest.mark.parametrize("disjoint", [True, "dyads"])
def test_disjoint_ensembles_are_counted_exactly(disjoint):
    for case in [*POSSIBLE, free_case("overlapping_sbm"), free_case("mutual_and_single_arcs")]:
        found = entropy_or_refusal(lambda c=case: model_of(c, disjoint=disjoint))
        assert math.exp(found) == pytest.approx(len(distribution(case, disjoint=disjoint))), case[
            "name"
        ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "case",
    [
        BY_NAME["edge_not_graphical"],
        BY_NAME["triangle_forced_duplicate"],
        BY_NAME["cycle4_three_copies"],
        BY_NAME["two_layers_aggregated_degree"],
        free_case("path2_separate_orbits"),
        free_case("overlapping_sbm"),
    ],
    ids=lambda case: case["name"],
)
def test_parallel_copies_have_the_entropy_of_their_law(case):
    model, weights = model_of(case, multi=True), distribution(case, multi=True)
    assert model.entropy() == pytest.approx(shannon(weights))
    for copies, weight in list(weights.items())[:40]:
        found = model.log_probability(configuration_of(case, copies))
        assert math.exp(found) == pytest.approx(weight / sum(weights.values()))


def test_parallel_copies_in_a_larger_ensemble():
    model = M({"edge": [12, 8, 5, 3, 3, 2, 2, 2, 1, 1, 1]}, multi=True)
    assert model.entropy("saddle") == pytest.approx(model.entropy("exact"), abs=0.15)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(0, 4), min_size=5, max_size=5))
def test_any_degrees_match_a_listing_of_graphs(degrees):
    graphs = combinations(combinations(range(5), 2), sum(degrees) // 2)
    count = sum(np.bincount(sum(g, ()), minlength=5).tolist() == degrees for g in graphs)
    assert math.exp(entropy_or_refusal(lambda: M({"edge": degrees}))) == pytest.approx(count)


@pytest.mark.parametrize(
    ("degrees", "counts", "reference"),
    [
        ({"edge": [d for _, d in KARATE.degree()]}, None, 120.7433),
        ({"edge": [3] * 10}, None, math.log(11180820)),
        ({"edge": [3] * 1000}, None, 8716.137),
        ({"edge": [50] * 100}, None, 3178.837),
        ({"edge": power_law(1000, 2.5, 2)}, None, 10916.759),
        ({"edge": power_law(10_000, 2.5, 1)}, None, 82726.279),
        ({"edge": power_law(10_000, 2.5, 2)}, None, 169408.342),
        ({"edge": power_law(2000, 2.3, 1)}, None, 13790.032),
        ({"edge": power_law(2000, 2.2, 1)}, None, 13280.28),
        ({"triangle": [3] * 7}, None, math.log(11205)),
        ({"triangle": [3] * 30}, None, 133.903),
        ({"triangle": power_law(60, 2.5, 2, 3)}, None, 422.383),
        ({"arc": [[2, 2]] * 30}, None, 144.494),
        ({"feed-forward-loop": [[1, 1, 1]] * 20}, None, 81.615),
        ([4] * 5 + [3] * 10 + [1] * 20, {"edge": 20, "triangle": 10}, 105.880),
    ],
)
def test_reference_values(degrees, counts, reference):
    model = M(degrees, counts)
    assert model.entropy() == pytest.approx(reference, abs=0.1)
    assert model.entropy("saddle") == pytest.approx(reference, abs=0.1)


def test_forced_edges_add_no_entropy():
    for degrees in ([300] + [1] * 300, [59] * 60):
        assert M({"edge": degrees}).entropy() == pytest.approx(0, abs=1e-3)
    matchings = math.log(math.prod(range(1, 50, 2)))
    assert M({"edge": [48] * 50}).entropy() == pytest.approx(matchings, abs=0.05)


def test_independent_parts_add_up():
    model = M({"edge": [3] * 10 + [0] * 990, "path-3": [[2, 1]] * 1000}, {"triangle": 5})
    paths = M({"path-3": [[2, 1]] * 1000}).entropy()
    triangles = math.log(math.comb(math.comb(1000, 3), 5))
    assert model.entropy() == pytest.approx(math.log(11180820) + paths + triangles, abs=1e-6)


def test_copies_that_fill_their_pool():
    """Numbered, they are a bipartite graph. The saddle point alone is five nats off."""
    numbered = sc.models.bipartite([5] * 60, [30] * 10).entropy()
    found = M({"clique-30": [5] * 60}).entropy()
    assert found == pytest.approx(numbered - math.log(math.factorial(10)), abs=0.5)


def test_hubs_beside_a_larger_atom():
    """One path takes a stub from the edges. Samples tell how often that is the largest hub's."""
    degrees = np.append(power_law(2000, 2.2, 1), [0, 0]).astype(int)
    edges, path = sc.models.configuration(degrees), sc.Atom([(0, 1), (0, 2)])
    degrees[0] += 1
    pools = [
        sc.Pool([("edge", 0), (path, 0)], degrees),
        sc.Pool([(path, 1)], np.repeat([0, 1], [2000, 2])),
    ]
    model = M(counts={"edge": degrees.sum() // 2, path: 1}, pools=pools)
    share = np.mean([0 in sample[path] for sample in model.samples(40, rng=0)])
    expected = edges.entropy() - math.log(share)
    assert model.entropy() == pytest.approx(expected, abs=0.7)
    assert model.entropy("saddle") == pytest.approx(expected, abs=0.7)


def test_each_part_gets_the_estimate_that_suits_it():
    """Two cliques can only share out the vertices that are not in both."""
    edges, cliques = power_law(1000, 2.5, 2), np.repeat([2, 1, 0], [10, 40, 950])
    model = M({"edge": edges, "clique-30": cliques})
    expected = 10916.759 + math.log(math.comb(40, 20) / 2)
    assert model.entropy() == pytest.approx(expected, abs=0.5)


def test_many_large_atoms_with_one_copy_each():
    """They are a bipartite graph between the vertices and the atoms."""
    degrees, sizes = np.repeat([1, 2, 12], [1538, 300, 25]), np.arange(20, 73)
    model = M(degrees, {f"clique-{size}": 1 for size in sizes})
    assert model.entropy() == pytest.approx(sc.models.bipartite(degrees, sizes).entropy(), abs=0.5)


@pytest.mark.slow
def test_annealing():
    assert M.from_configuration(KARATE).entropy("annealed") == pytest.approx(120.7433, abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("fixed", [True, False])
def test_disjoint_layers_are_a_graph_and_a_colouring(fixed):
    counts = {sc.Atom([(0, 1, "a")]): 50, sc.Atom([(0, 1, "b")]): 28}
    degrees = [d for _, d in KARATE.degree()] if fixed else None
    graphs = 120.7433 if fixed else math.log(math.comb(561, 78))
    found = M(degrees, counts, n_vertices=34, disjoint="dyads").entropy()
    assert found == pytest.approx(graphs + math.log(math.comb(78, 28)), abs=0.15)


@pytest.mark.parametrize(("name", "excess"), [("edge", 1.5), ("triangle", 3), ("arc", 3)])
def test_eq_24_leaves_out_repeated_vertices(name, excess):
    """The printed form is too high by `excess`; ours meets the exact entropy."""
    degrees = np.full((30_000, 2 if name == "arc" else 1), 3.0)
    model = sc.Canonical({name: degrees})
    assert abs(model.entropy("analytic") - model.entropy()) < excess / 1000


def test_eq_32_stays_close_to_eq_39_as_the_network_grows():
    models = [M({"arc": np.full((n, 2), 3)}) for n in (1000, 100_000)]
    small, large = (m.entropy("analytic") - m.entropy("combinatorial") for m in models)
    assert small == pytest.approx(large, abs=0.05)


def test_eq_12():
    model = sc.Canonical(counts={"triangle": 7.5, "edge": 45}, n_vertices=10)
    expected = -7.5 * math.log(1 / 16) - 112.5 * math.log(15 / 16)
    assert model.entropy("analytic") == pytest.approx(expected)
    assert model.entropy() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("ensemble", [M, sc.Canonical])
@pytest.mark.parametrize("constrain", ["orbit", "counts"])
def test_an_observed_graph_takes_the_labels_of_its_blocks(ensemble, constrain):
    named = nx.relabel_nodes(KARATE, str)
    model = ensemble.from_configuration(named, constrain, blocks="club")
    shuffled = nx.Graph()
    shuffled.add_nodes_from(reversed(list(named)))
    shuffled.add_edges_from(named.edges)
    config = sc.Configuration({"edge": list(KARATE.edges)}, 34)
    for data in (named, shuffled, config):
        assert model.log_probability(data) == pytest.approx(-model.entropy())


def test_labels_follow_from_pools_that_do_not_overlap():
    case = BY_NAME["dcsbm_two_blocks"]
    model = model_of(case)
    assert model.log_probability(model.sample(rng=0).project()) == pytest.approx(-math.log(258))
    model = model_of(BY_NAME["overlapping_sbm"])
    with pytest.raises(sc.SubconfError, match="ambiguous"):
        model.log_probability(model.sample(rng=0).project())


def test_unlabelled_copies_of_a_larger_atom():
    config = M(counts={"cycle-4": 30, "paw": 30}, n_vertices=12).sample(rng=0)
    model = M.from_configuration(config, "counts", blocks=np.arange(12) % 3)
    turned = {"cycle-4": np.roll(config["cycle-4"], 1, axis=1), "paw": config["paw"][::-1]}
    assert model.log_probability(sc.Configuration(turned, 12)) == pytest.approx(-model.entropy())


def test_configurations_outside_the_ensemble():
    model = M({"edge": [2, 2, 1, 1], "triangle": [0] * 4})
    for copies in (
        {"edge": [(0, 1), (0, 2), (0, 3)]},
        {"edge": [(0, 1), (0, 1), (2, 3)]},
        {"edge": [(0, 1), (0, 2)]},
        {"edge": [(0, 1), (0, 2), (1, 3)], "path-3": [(0, 1, 2)]},
    ):
        assert model.log_probability(sc.Configuration(copies, 4)) == -math.inf
    sharing = sc.Configuration({"edge": [(0, 1)], "triangle": [(0, 1, 2)]}, 4)
    counts = {"edge": 1, "triangle": 1}
    assert M(counts=counts, n_vertices=4).log_probability(sharing) == pytest.approx(-math.log(24))
    assert M(counts=counts, n_vertices=4, disjoint=True).log_probability(sharing) == -math.inf
    two = M(counts={"edge": 1}, pools=[sc.Pool([("edge", 0)], vertices=[0, 1])], n_vertices=3)
    assert two.log_probability(sc.Graph([(1, 2)])) == -math.inf


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: M({"edge": [3] * 1000}).entropy("exact"), "too large to count"),
        (lambda: M({"edge": [1, 1]}).entropy("best"), "method must be"),
        (lambda: M({"edge": power_law(1000, 2.5, 2)}).entropy("analytic"), "diverges"),
        (lambda: M({"triangle": [2] * 30}, disjoint=True).entropy("saddle"), "no formula"),
        (lambda: M({"edge": [2] * 30}, multi=True).entropy("combinatorial"), "parallel copies"),
        (lambda: M({"triangle": [1] * 3}).log_probability(nx.complete_graph(3)), "ambiguous"),
        (lambda: M({"edge": [1, 1]}).log_probability(KARATE), "34 vertices"),
        (lambda: sc.Canonical({"edge": [1] * 4}).entropy("saddle"), "method must be"),
    ],
)
def test_what_cannot_be_computed_is_refused(call, message):
    with pytest.raises(sc.SubconfError, match=message):
        call()


@pytest.mark.parametrize("n", [30, 120])
def test_a_single_realisation_has_no_entropy(n):
    """Each vertex of a threshold graph joins all earlier ones, or none."""
    joins = np.random.default_rng(n).random(n) < 0.5
    graph = sc.Graph([(u, v) for v in np.flatnonzero(joins) for u in range(v)], n)
    assert sc.models.configuration(graph.degrees()).entropy() == 0
    assert sc.models.configuration([n - 1] * n).entropy() == 0
