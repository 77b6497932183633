"""The microcanonical sampler against enumeration. A fair test fails on 1 seed in 10,000."""

import math
import pickle
import random
from collections import Counter
from itertools import combinations

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy import stats

import subconf as sc
from subconf.ensembles.constraints.membership import meets

from support.cases import (
    CASES,
    LEVEL,
    case_of,
    configuration_of,
    distribution,
    model_of,
    p_value,
    reader_of,
)

METHODS = ["auto", "chain"]


def sharing(case, *pools):
    """The same atoms in other pools, each given as its positions and its degrees."""
    return {**case, "pools": [{"positions": at, "degrees": degrees} for at, degrees in pools]}


LAYER_A, LAYER_B = sc.Atom([(0, 1, "a")]), sc.Atom([(0, 1, "b")])
TIED = case_of(7, ("triangle", 2, [2, 1, 1, 1, 1, 0, 0]), ("edge", 2, [0, 0, 0, 1, 1, 1, 1]))
ARCS = case_of(5, ("arc", 4, [2, 1, 1, 0, 0], [0, 1, 1, 1, 1]), ("mutual", 2, [1, 1, 1, 1, 0]))
LAYERS = case_of(5, (LAYER_A, 3, [2, 1, 1, 1, 1]), (LAYER_B, 2, [1, 1, 1, 1, 0]))
MIXED = case_of(5, ("triangle", 1, None), ("edge", 2, [1, 1, 1, 1, 0]))
OVERLAP = case_of(5, ("path-3", 2, {0, 1, 2, 3}, {2, 3, 4}))
IN_BLOCKS = [sc.Atom([(0, 1)], vertex_labels=labels) for labels in ("aa", "ab", "bb")]
DENSE_BLOCKS = sharing(
    case_of(7, (IN_BLOCKS[0], 5, None), (IN_BLOCKS[1], 9, None, None), (IN_BLOCKS[2], 2, None)),
    ([(0, 0), (0, 1), (1, 0)], [5, 5, 5, 4, 0, 0, 0]),
    ([(1, 1), (2, 0), (2, 1)], [0, 0, 0, 0, 5, 4, 4]),
)
DENSE_ARCS = sharing(
    case_of(5, ("arc", 11, None, None), ("mutual", 4, None)),
    ([(0, 0)], [3, 3, 3, 2, 0]),
    ([(0, 1), (1, 0), (1, 1)], [0, 5, 5, 4, 5]),
)
OWN = {
    "dense blocks": (DENSE_BLOCKS, {}),
    "dense arcs": (DENSE_ARCS, {}),
    "disjoint parts restart together": (TIED, {"disjoint": True}),
    "disjoint arcs": (ARCS, {"disjoint": True}),
    "disjoint dyads": (ARCS, {"disjoint": "dyads"}),
    "disjoint layers": (LAYERS, {"disjoint": True}),
    "disjoint layer patterns": (LAYERS, {"disjoint": "dyads"}),
    "disjoint paths": (
        case_of(6, ("path-3", 3, [1, 1, 1, 1, 1, 1], [1, 1, 1, 0, 0, 0])),
        {"disjoint": True},
    ),
    "disjoint edges beside pairs without one": (
        case_of(4, ("edge", 2, [1] * 4), (sc.Atom([], vertex_labels="aa"), 2, [1] * 4)),
        {"disjoint": True},
    ),
    "disjoint free and fixed": (MIXED, {"disjoint": True}),
    "disjoint free": (case_of(4, ("path-3", 2, None, None)), {"disjoint": True}),
    "tournaments": (case_of(5, ("arc", 10, [2] * 5, [2] * 5)), {"disjoint": "dyads"}),
    "multi edges": (case_of(5, ("edge", 6, [4, 4, 2, 1, 1])), {"multi": True}),
    "multi triangles": (case_of(5, ("triangle", 4, [3, 3, 2, 2, 2])), {"multi": True}),
    "multi free": (case_of(4, ("edge", 2, None)), {"multi": True}),
    "free edges": (case_of(4, ("edge", 4, None)), {}),
    "free cycles": (case_of(4, ("cycle-4", 2, None), ("triangle", 1, None)), {}),
    "free and fixed": (MIXED, {}),
    "free overlapping pools": (OVERLAP, {}),
}


def draws(model, case, weights, **options):
    n = max(250, 6 * len(weights))
    return map(reader_of(case), model.samples(n, rng=20_27, **options))


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_listed_ensembles_are_uniform(case, method):
    weights = distribution(case)
    assert len(weights) == case["configurations"]
    if weights:
        assert p_value(draws(model_of(case), case, weights, method=method), weights) > LEVEL
    else:
        with pytest.raises(sc.SubconfError, match="impossible"):
            model_of(case).sample(0, method=method)


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", OWN)
def test_other_rules_have_their_distribution(name, method):
    case, rules = OWN[name]
    weights = distribution(case, **rules)
    assert len(weights) > 1
    assert p_value(draws(model_of(case, **rules), case, weights, method=method), weights) > LEVEL


def test_the_check_catches_biased_samplers():
    case = next(case for case in CASES if case["name"] == "edge_hub_and_isolated_vertex")
    weights = distribution(case)
    unmixed = model_of(case).samples(2000, rng=0, sweeps=0)
    assert p_value(map(reader_of(case), unmixed), weights) < 1e-12

    case, rules = OWN["multi edges"]
    weights, pick = distribution(case, **rules), random.Random(0)
    assert p_value(pick.choices(list(weights), k=2000), weights) < 1e-12


@pytest.mark.slow
def test_large_copies_are_uniform():
    """Cliques that each leave out two vertices are as many as the graphs on those pairs."""
    degrees = [2, 2, 2, 1, 1] + [0] * 7
    weights = distribution(case_of(12, ("edge", 4, degrees)))
    samples = sc.Microcanonical({"clique-10": 4 - np.array(degrees)}).samples(
        300, 1, method="chain"
    )
    left_out = (
        tuple(sorted((0, tuple(sorted({*range(12)} - {*row}))) for row in s["clique-10"].tolist()))
        for s in samples
    )
    assert len(weights) == 7 and p_value(left_out, weights) > LEVEL


def test_a_model_forgets_its_start():
    case = next(case for case in CASES if case["name"] == "bifan_regular_6")
    weights = distribution(case)
    model = sc.Microcanonical.from_configuration(configuration_of(case, min(weights)))
    assert p_value(draws(model, case, weights), weights) > LEVEL


def test_hexagons_and_pairs_of_triangles():
    samples = sc.models.configuration([2] * 6).samples(7000, rng=4)
    pairs = sum(not nx.is_connected(nx.Graph(s["edge"].tolist())) for s in samples)
    assert abs(pairs - 1000) < 4 * 29


@pytest.mark.parametrize("sources", [1, 40])
@pytest.mark.parametrize("disjoint", [False, "dyads"])
def test_a_forced_cycle_turns_both_ways(sources, disjoint):
    arcs = [(0, 1), (1, 2), (2, 0)] + [(3 + s, v) for s in range(sources) for v in range(3)]
    graph = sc.Graph(arcs, 4 + sources, directed=True)
    model = sc.Microcanonical.from_configuration(graph, disjoint=disjoint)
    forward = sum([0, 1] in sample["arc"].tolist() for sample in model.samples(300, rng=5))
    assert stats.binomtest(forward, 300).pvalue > LEVEL


@pytest.mark.slow
def test_a_forced_cycle_of_full_hubs_turns_in_a_short_chain():
    n = 1000
    rest = np.unique(np.random.default_rng(0).integers(3, n, (2 * n, 2)), axis=0)
    arcs = [(0, 1), (1, 2), (2, 0), *((hub, v) for hub in range(3) for v in range(3, n))]
    model = sc.models.configuration(
        sc.Graph([*arcs, *rest[rest[:, 0] != rest[:, 1]]], directed=True)
    )
    samples = list(model.samples(24, rng=5))
    forward = sum((sample["arc"] == [0, 1]).all(axis=1).any() for sample in samples)
    assert stats.binomtest(forward, 24).pvalue > LEVEL
    assert samples[0].mixing.sweeps < 1000


@pytest.mark.slow
def test_regular_tournaments_fall_in_their_classes():
    """The 2,640 on 7 vertices form classes of 240, 720 and 1,680."""
    model = sc.Microcanonical({"arc": np.full((7, 2), 3)}, disjoint="dyads")
    groups = (s.project().to_igraph().count_automorphisms() for s in model.samples(400, rng=6))
    assert p_value(groups, {21: 240, 7: 720, 3: 1680}) > LEVEL


@pytest.mark.slow
def test_excursions_mix_what_swaps_cannot():
    case = case_of(7, ("triangle", 3, [2, 1, 1, 1, 1, 2, 1]), ("edge", 5, [0, 3, 1, 2, 1, 2, 1]))
    samples = model_of(case, disjoint=True).samples(400, rng=0, method="chain")
    assert p_value(map(reader_of(case), samples), distribution(case, disjoint=True)) > LEVEL


def test_a_tournament_too_large_for_excursions_forgets_its_start():
    """No swap is possible in a tournament. The start has far more bi-fans than is usual."""
    n = 31
    start = np.array([(v, (v + step) % n) for v in range(n) for step in range(1, 16)])

    def bi_fans(arcs):
        matrix = np.zeros((n, n), int)
        matrix[tuple(arcs.T)] = 1
        shared = np.triu(matrix @ matrix.T, 1)
        return (shared * (shared - 1) // 2).sum()

    model = sc.Microcanonical.from_configuration(sc.Graph(start, directed=True), disjoint="dyads")
    found = [bi_fans(sample["arc"]) for sample in model.samples(30, rng=0)]
    pick, matrix, reference = random.Random(0), np.zeros((n, n), bool), []
    matrix[tuple(start.T)] = True
    for step in range(
        1, 200_001
    ):  # Reversals of 3-cycles connect all tournaments with these scores.
        u, v, w = pick.randrange(n), pick.randrange(n), pick.randrange(n)
        if matrix[u, v] and matrix[v, w] and matrix[w, u]:
            matrix[[u, v, w, v, w, u], [v, w, u, u, v, w]] ^= True
        if step > 20_000 and step % 5000 == 0:
            reference.append(bi_fans(np.argwhere(matrix)))
    assert stats.ttest_ind(found, reference).pvalue > LEVEL
    assert max(found) < np.mean(reference) + 10 * np.std(reference) < bi_fans(start)


def test_a_nearly_threshold_sequence_reaches_all_of_its_graphs():
    """Four vertices of a threshold graph may pair up in three ways, and nothing else may move."""
    edges = [(0, 1), (2, 3)] + [(u, v) for v in range(5, 200, 2) for u in range(v)]
    samples = sc.models.configuration(sc.Graph(edges)).samples(150, rng=7)
    inner = (s["edge"][s["edge"].max(axis=1) < 4] for s in samples)
    partners = (int(pairs[pairs.min(axis=1) == 0].max()) for pairs in inner)
    assert p_value(partners, {1: 1, 2: 1, 3: 1}) > LEVEL


@pytest.mark.slow
def test_a_large_matching_pairs_all_ranges_alike():
    """Past the size at which stubs are first scattered to buckets."""
    n = 600_000
    edges = sc.models.configuration(np.ones(n, int)).sample(8)["edge"]
    for classes in (edges * 30 // n, edges % 30):
        pairs = Counter(map(tuple, np.sort(classes, axis=1).tolist()))
        weights = dict.fromkeys(combinations(range(30), 2), 2) | {(c, c): 1 for c in range(30)}
        assert p_value(pairs, weights) > LEVEL


def test_many_free_edges_have_binomial_degrees():
    n, m = 4000, 100_000
    degrees = sc.Microcanonical(counts={"edge": m}, n_vertices=n).sample(9).project().degrees()
    expected = stats.hypergeom(math.comb(n, 2), n - 1, m)
    statistic = ((degrees - expected.mean()) ** 2).sum() / expected.var()
    assert LEVEL < stats.chi2.sf(statistic, n - 1) < 1 - LEVEL


@pytest.mark.slow
def test_hubs_are_joined_as_in_a_long_rewiring():
    n, draws = 3000, 150
    degrees = (((np.arange(n) + 0.5) / n) ** (-1 / 1.4)).astype(int)
    degrees[-1] += degrees.sum() % 2

    def statistic(edges):
        return degrees[np.asarray(edges)].prod(axis=1).sum()

    igraph.set_random_number_generator(random.Random(0))
    graph, reference = igraph.Graph.Realize_Degree_Sequence(degrees.tolist()), []
    for step in range(draws):
        graph.rewire((3 if step else 50) * graph.ecount())
        reference.append(statistic(graph.get_edgelist()))
    model = sc.models.configuration(degrees)
    mixed, repaired = (
        [statistic(sample["edge"]) for sample in model.samples(draws, 1, sweeps=sweeps)]
        for sweeps in (None, 0)
    )
    assert stats.ttest_ind(mixed, reference).pvalue > LEVEL
    assert stats.ttest_ind(repaired, reference).pvalue < 1e-12


def full_blocks(size, between):
    inside = np.column_stack(np.triu_indices(size, 1))
    edges = np.vstack([inside, inside + size, np.add(between, (0, size))])
    return sc.Graph(edges), np.arange(2 * size) // size


def test_full_blocks_are_found_from_their_degrees():
    graph, blocks = full_blocks(60, [(v // 2, v) for v in range(60)])
    model = sc.models.sbm(blocks, [[1770, 60], [60, 1770]], graph.degrees())
    assert np.array_equal(model.sample(0).project().degrees(), graph.degrees())


def test_a_model_with_few_unjoined_pairs_is_drawn_exactly():
    blocks = [0] * 100 + [1] * 100
    first = sc.models.sbm(blocks, [[4950, 9900], [9900, 4950]], [198] * 200).sample(0)
    model = sc.Microcanonical.from_configuration(first.project(), blocks=blocks)
    second = pickle.loads(pickle.dumps(model)).sample(1)
    assert first.method == second.method == "exact"
    assert (first.project().degrees() == 198).all() and (second.project().degrees() == 198).all()
    assert meets(second, model.constraints)
    with pytest.raises(sc.SubconfError, match="impossible"):
        sc.models.sbm(blocks, [[4950, 9900], [9900, 4950]], [200, 196] * 100).sample(0)


@pytest.mark.slow
@pytest.mark.parametrize(("leaves", "sparse_vertices"), [(160, 0), (60, 480)])
def test_the_few_edges_between_full_blocks_are_mixed(leaves, sparse_vertices):
    """A third, sparse block keeps the sampler from drawing the unjoined pairs instead."""
    dense = [(u, v) for u in range(40) for v in range(40) if u // 4 == v // 4]
    graph, blocks = full_blocks(260, dense + [(v, v) for v in range(40, 40 + leaves)])
    outside, n = graph.degrees() - 259, 520 + sparse_vertices
    graph = sc.Graph([*graph.edges, *((v, v + 1) for v in range(520, n - 1))], n)
    blocks = np.append(blocks, np.full(sparse_vertices, 2))

    def products(config):
        u, v = config["edge"].T
        between = blocks[u] != blocks[v]
        return (outside[u[between]] * outside[v[between]]).sum()

    alone = [*map(products, sc.models.bipartite(outside[:260], outside[260:]).samples(200, rng=0))]
    found = [
        *map(products, sc.Microcanonical.from_configuration(graph, blocks=blocks).samples(4, 0))
    ]
    assert abs(np.mean(found) - np.mean(alone)) < 2 * np.std(alone)
