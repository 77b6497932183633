"""The probability of a graph (Eq. 6), against enumeration and published counts."""

import math
from collections import defaultdict
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import subconf as sc
from subconf.ensembles.entropy.error import log_total_error
from subconf.ensembles.probability import sweeps
from subconf.ensembles.probability.weights import exact_covers

from support import brute_force

KARATE = sc.Graph(list(nx.karate_club_graph().edges))
ATOMS = {
    "undirected": ["edge", "triangle", "path-3", "0-0", "0-0,0-1", "triangle[a,a,b]", "clique-1"],
    "directed": ["arc", "mutual", "021C", "030T", "0>0,0>1"],
    "layered": ["0-1@a", "0-1@b", "0-1@a,0-1@b", "0-1@a,1-2@b", "0-0"],
}
ON_FIVE = {
    "canonical": lambda: sc.Canonical(
        {"edge": [0.5, 1, 1, 1.5, 2], "triangle": [2, 1.5, 1, 1, 0.5]}
    ),
    "microcanonical": lambda: sc.Microcanonical(counts={"edge": 2, "triangle": 2}, n_vertices=5),
}


def complete(n):
    return sc.Graph(list(combinations(range(n), 2)))


def cover_with_triangles(graph, every):
    """A cover by some of the graph's triangles, and the edges that those leave bare."""
    triangles = sc.find_copies(graph, "triangle", names=False)[::every]
    held = {frozenset(pair) for row in triangles.tolist() for pair in combinations(row, 2)}
    edges = [edge for edge in graph.edges.tolist() if frozenset(edge) not in held]
    return sc.Configuration({"edge": edges, "triangle": triangles}, graph.n_vertices)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ON_FIVE)
def test_the_probabilities_of_all_graphs_on_five_vertices_sum_to_one(kind):
    model, pairs, total = ON_FIVE[kind](), list(combinations(range(5), 2)), 0.0
    law = brute_force.graph_law(model)
    for bits in range(1 << len(pairs)):
        edges = frozenset(pair for i, pair in enumerate(pairs) if bits >> i & 1)
        result = model.graph_log_probability(brute_force.graph_of(model, edges), 0, 1)
        assert result.error == 0
        assert math.exp(result.value) == pytest.approx(law.get(edges, 0), rel=1e-9, abs=0)
        total += math.exp(result.value)
    assert total == pytest.approx(1, abs=1e-10)


@pytest.mark.slow
@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(ATOMS)),
    st.sampled_from(["orbit", "total", "counts"]),
    st.sampled_from([{}, {"multi": True}, {"disjoint": True}, {"disjoint": "dyads"}]),
    st.booleans(),
    st.integers(0, 10**6),
)
def test_any_small_model_agrees_with_enumeration(family, constrain, rule, exact, seed):
    random, n = np.random.default_rng(seed), 4 if exact or family == "undirected" else 3
    atoms = map(sc.atoms.as_atom, random.choice(ATOMS[family], 2, replace=False).tolist())
    copies = {
        a: [random.permutation(n)[: a.order] for _ in range(2 - i)] for i, a in enumerate(atoms)
    }
    config = sc.Configuration(copies, n)
    labelled = any(atom.vertex_labels for atom in copies)
    blocks = None if labelled or seed % 3 else random.integers(2, size=n)
    kind = sc.Microcanonical if exact or "disjoint" in rule else sc.Canonical
    try:
        model = kind.from_configuration(config, constrain, blocks, **rule)
    except sc.SubconfError:
        assume(False)
    assume(kind is sc.Microcanonical or not model.solution.recession.any())
    law = brute_force.graph_law(model)
    for edges in list(law)[:: 1 + len(law) // 3]:
        for own in (edges, frozenset(sorted(edges, key=str)[1:])):
            value = model.graph_log_probability(brute_force.graph_of(model, own)).value
            assert math.exp(value) == pytest.approx(law.get(own, 0), rel=1e-8, abs=0)


@pytest.mark.parametrize("disjoint", [False, True, "dyads"])
def test_a_graph_without_layers_sums_over_the_hidden_ones(disjoint):
    model = sc.Microcanonical(
        counts={"0-1@a": 2, "0-1@a,1-2@b": 1}, n_vertices=4, disjoint=disjoint
    )
    law = defaultdict(float)
    for edges, chance in brute_force.graph_law(model).items():
        law[frozenset(edge[:2] for edge in edges)] += chance
    for edges in list(law)[::5]:
        value = model.graph_log_probability(sc.Graph(list(edges), 4)).value
        assert math.exp(value) == pytest.approx(law[edges])


def test_forced_and_forbidden_copies_are_exact():
    # The triangle 0-1-2 is forced, and vertex 4 has no edge.
    model = sc.Canonical({"triangle": [1, 1, 1, 0, 0], "edge": [1.5, 1.5, 1.5, 1.5, 0]})
    triangle = [(0, 1), (0, 2), (1, 2)]
    assert model.graph_log_probability(sc.Graph(triangle, 5)).value == pytest.approx(
        math.log(1 / 8)
    )
    for edges in (triangle[:2], [*triangle, (3, 4)]):
        assert model.graph_log_probability(sc.Graph(edges, 5)).value == -math.inf


def test_overlapping_blocks_are_summed_over():
    model = sc.models.overlapping_sbm([[1, 1], [1, 1], [2, 0], [0, 2]], [[1, 2], [2, 1]])
    for edges, chance in brute_force.graph_law(model).items():
        value = model.graph_log_probability(brute_force.graph_of(model, edges)).value
        assert math.exp(value) == pytest.approx(chance)


def test_vertices_are_matched_by_name_and_criteria_take_a_graph():
    degrees = {"edge": [0.5, 1, 1, 1.5], "triangle": [0.9, 0.8, 0.7, 0.6]}
    model = sc.Canonical(degrees, names="abcd")
    wanted = math.log(brute_force.graph_law(model)[frozenset({(0, 1), (0, 2), (1, 2), (2, 3)})])
    graph = nx.Graph(["dc", "ca", "ab", "bc"])
    assert model.log_likelihood(graph) == pytest.approx(wanted)
    assert model.aic(graph) == pytest.approx(2 * 8 - 2 * wanted)
    assert model.bic(graph) == pytest.approx(8 * math.log(6) - 2 * wanted)


@pytest.mark.slow
def test_the_error_of_the_count_of_steiner_triple_systems_holds(monkeypatch):
    monkeypatch.setattr(sweeps, "_FIRST_BEAM", 128)
    # The two systems on 13 points have 39 and 6 automorphisms.
    truth = math.log(math.factorial(13) * (1 / 39 + 1 / 6))
    held = sc.Microcanonical({"triangle": [6] * 13}).constraints
    sums = [exact_covers(complete(13), held, False, False, seed, 1) for seed in range(6)]
    z = np.array([(own.log - truth) / math.sqrt(own.variance) for own in sums])
    assert np.abs(z).max() < 3.5 and z.std() > 0.3 and max(own.variance for own in sums) < 0.04


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "constrain"), [(sc.Canonical, "counts"), (sc.Microcanonical, "counts")]
)
def test_estimates_lie_within_their_errors_of_the_exact_sum(kind, constrain, monkeypatch):
    graph = sc.Graph(list(nx.ring_of_cliques(3, 5).edges))
    model = kind.from_configuration(cover_with_triangles(graph, 3), constrain)
    exact = model.graph_log_probability(graph)
    monkeypatch.setattr(sweeps, "LEAST_BEAM", 12)
    monkeypatch.setattr(sweeps, "_MOST_BEAM", 12)
    results = [model.graph_log_probability(graph, seed, 1) for seed in range(6)]
    assert exact.error == 0 and all(0 < own.error < 1 for own in results)
    z = np.array([(own.value - exact.value) / own.error for own in results])
    assert np.abs(z).max() < 3.5 and abs(z.mean()) < 1.2
    assert model.graph_log_probability(graph, 0, threads=2) == results[0]


@pytest.mark.slow
def test_the_error_includes_that_of_the_entropy():
    result = sc.models.configuration(KARATE).graph_log_probability(KARATE)
    exact = -math.log(27425053479717264361406133594918792062198598516534680)
    assert 0 < result.error < 0.3 and abs(result.value - exact) < 2 * result.error


def test_a_large_sparse_sample_is_summed_exactly():
    model = sc.Canonical(counts={"edge": 3000, "triangle": 1000}, n_vertices=6000)
    sample = model.sample(rng=0)
    result = model.graph_log_probability(sample.project())
    assert result.error == 0 and 0 < result.value - model.log_probability(sample) < 20


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (complete(300), "too many copies of 'triangle'"),
        (complete(60), "the limit is 20,000"),
        (sc.Graph([(0, 1)], 60, layers=["a"]), "the graph has layers"),
        (sc.Graph([(0, 1)], 60, directed=True), "the data is directed"),
        (sc.Configuration({"edge": [(0, 1)]}, 60), "takes a graph"),
    ],
)
def test_what_cannot_be_summed_is_refused(graph, message):
    model = sc.Canonical(counts={"edge": 9, "triangle": 9}, n_vertices=graph.n_vertices)
    with pytest.raises(sc.SubconfError, match=message):
        model.graph_log_probability(graph)


@pytest.mark.slow
def test_the_error_covers_the_bias_of_the_saddle_point():
    """The true entropy, 422.383, was found by importance sampling. The saddle point is 0.03 low."""
    degrees = (2 * ((np.arange(60) + 0.5) / 60) ** (-2 / 3) + 1e-9).astype(int)
    degrees[-1] += -degrees.sum() % 3
    model = sc.Microcanonical({"triangle": degrees})
    assert abs(model.entropy() - 422.383) < log_total_error(model) < 0.2


def test_single_edges_do_not_count_towards_the_limit_on_copies(monkeypatch):
    monkeypatch.setattr("subconf.ensembles.probability.copies.MAX_SIZE", 10)
    model = sc.Canonical(counts={"edge": 50, "triangle": 2}, n_vertices=50)
    ring = sc.Graph([(v, (v + 1) % 50) for v in range(50)])
    pairs, triples = math.comb(50, 2), math.comb(50, 3)
    expected = 50 * math.log(50 / pairs) + (pairs - 50) * math.log1p(-50 / pairs)
    expected += triples * math.log1p(-2 / triples)
    assert model.graph_log_probability(ring).value == pytest.approx(expected)
