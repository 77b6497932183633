"""Predictions against reference values, and against samples that are measured by peers."""

import json
import math
import pickle
from itertools import combinations

import igraph as ig
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_array, triu
from scipy.sparse.csgraph import breadth_first_order, connected_components

import subconf as sc
from subconf.ensembles.predictions import measures, sampling
from subconf.ensembles.predictions import threshold as thresholds

N = 24_000
FORMULA = {"method": "formula"}
LAYERED_TRIANGLE = sc.Atom([(0, 1, "a"), (1, 2, "a"), (0, 2, "b"), (0, 1, "b")])


def poisson():
    return sc.Microcanonical(counts={"edge": N // 2, "triangle": N // 6}, n_vertices=N)


def pooled(ensemble=sc.Microcanonical):
    counts = {"edge": 2 * N // 5, "triangle": N // 5, "path-3": N // 5}
    return ensemble(degrees=np.repeat([1, 3], N // 2), counts=counts)


def by_orbit():
    counts = {"paw": N // 6, "cycle-5": N // 20, "clique-16": N // 200}
    config = sc.Microcanonical(counts=counts, n_vertices=N).sample(rng=1)
    return sc.Microcanonical.from_configuration(config)


def in_blocks(constrain):
    rng = np.random.default_rng(2)
    dense = sc.Microcanonical(counts={"triangle": N // 5}, n_vertices=N // 4).sample(rng)
    sparse = sc.Microcanonical(counts={"edge": N // 2}, n_vertices=N).sample(rng)
    config = sc.Configuration({"triangle": dense["triangle"], "edge": sparse["edge"]}, N)
    return sc.Microcanonical.from_configuration(config, constrain, np.arange(N) // (N // 4))


def layered():
    counts = {LAYERED_TRIANGLE: N // 2, sc.Atom([(0, 1, "b")]): 3 * N // 8}
    return sc.Microcanonical(degrees=np.repeat([1, 2, 3], [N // 4, N // 4, N // 2]), counts=counts)


def directed():
    counts = {"arc": N, "feed-forward-loop": N // 4, "mutual": N // 4}
    config = sc.Microcanonical(counts=counts, n_vertices=N).sample(rng=3)
    return sc.Microcanonical.from_configuration(config, "directed")


MODELS = {
    "poisson": poisson,
    "pooled": pooled,
    "canonical": lambda: pooled(sc.Canonical),
    "by-orbit": by_orbit,
    "free-blocks": lambda: in_blocks("counts"),
    "blocks": lambda: in_blocks("total"),
    "layered": layered,
    "directed": directed,
}


@pytest.fixture(scope="module", params=MODELS)
def drawn(request):
    model = MODELS[request.param]()
    return model, [config.project() for config in model.samples(4, rng=7)]


def percolated(graph, bond, site, rng):
    alive = rng.random(N) < site
    edges = graph.edges[(rng.random(graph.n_edges) < bond) & alive[graph.edges].all(axis=1)]
    return coo_array((np.ones(len(edges)), tuple(edges.T)), (N, N)).tocsr()


def largest(graph, bond, site, rng):
    labels = connected_components(percolated(graph, bond, site, rng), directed=False)[1]
    return np.bincount(labels).max() / N


def simple(graph):
    return ig.Graph(N, graph.edges.tolist()).simplify()


# The formulas, on large sparse models


@pytest.mark.parametrize("n", [600_000, 2_000_000_004])
def test_the_worked_example_needs_no_sample(n):
    model = sc.Microcanonical(counts={"edge": n // 2, "triangle": n // 6}, n_vertices=n)
    model.sample = None
    assert model.degree_distribution()[:3] == pytest.approx([math.exp(-1.5)] * 3)
    assert model.transitivity() == pytest.approx(0.2, rel=1e-4)
    assert model.mean_clustering() == pytest.approx(0.180, abs=5e-4)
    assert model.subgraph_count("paw") == pytest.approx(n, rel=1e-4)
    assert model.giant_component() == pytest.approx(0.674002356, abs=1e-8)
    assert model.giant_component(bond=0.7) == pytest.approx(0.477747719, abs=1e-8)
    assert model.giant_component(site=0.7) == pytest.approx(0.294072394, abs=1e-8)
    assert model.giant_component(bond=0.2) == 0
    assert model.percolation_threshold() == pytest.approx(0.44504187, abs=1e-8)
    assert model.percolation_threshold("site") == pytest.approx(0.5, abs=1e-8)


def test_the_worked_example_with_one_pool():
    assert pooled().giant_component(0.8, 0.9, **FORMULA) == pytest.approx(0.680995, abs=1e-6)


def test_a_regular_graph_has_its_closed_forms():
    model = sc.models.configuration([3] * 200_000)
    assert model.degree_distribution().tolist() == [0, 0, 0, 1]
    assert model.giant_component() == pytest.approx(1)
    assert model.giant_component(bond=0.6) == pytest.approx(1 - (0.4 / 0.6) ** 3)
    assert model.percolation_threshold() == pytest.approx(0.5)
    assert model.subgraph_count("cycle-6", induced=False) == pytest.approx(2**6 / 12)
    assert model.mean_clustering() == pytest.approx(2**3 / 6 / 200_000)


@pytest.mark.slow
@pytest.mark.parametrize(("bond", "site"), [(1, 1), (0.7, 1), (1, 0.8), (0.8, 0.9)])
def test_giant_component_of_samples(drawn, bond, site):
    model, graphs = drawn
    rng = np.random.default_rng(0)
    found = np.mean([largest(graph, bond, site, rng) for graph in graphs])
    assert model.giant_component(bond, site, **FORMULA) == pytest.approx(found, abs=0.012)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["bond", "site"])
def test_samples_fall_apart_at_the_threshold(drawn, kind):
    model, graphs = drawn
    threshold, rng = model.percolation_threshold(kind, **FORMULA), np.random.default_rng(0)
    assert model.giant_component(**{kind: 0.999 * threshold}, **FORMULA) == 0
    assert model.giant_component(**{kind: 1.001 * threshold}, **FORMULA) > 0
    below, above = (
        largest(graphs[0], **{"bond": 1, "site": 1, kind: factor * threshold}, rng=rng)
        for factor in (0.7, 1.3)
    )
    assert below < 0.01 < above
    assert above == pytest.approx(
        model.giant_component(**{kind: 1.3 * threshold}, **FORMULA), rel=0.3
    )


def test_degree_distribution_of_samples(drawn):
    model, graphs = drawn
    distribution = model.degree_distribution(**FORMULA)
    assert distribution.sum(axis=0) == pytest.approx(1)
    degrees = np.concatenate([graph.degrees().reshape(N, -1) for graph in graphs])
    for predicted, found in zip(
        distribution.reshape(len(distribution), -1).T, degrees.T, strict=True
    ):
        shares = np.bincount(found, minlength=len(distribution)) / len(found)
        assert np.abs(shares - predicted).max() < 0.005


@pytest.mark.slow
def test_clustering_of_samples(drawn):
    model, graphs = drawn
    found = [simple(graph) for graph in graphs]
    overall = np.mean([graph.transitivity_undirected() for graph in found])
    local = np.mean([graph.transitivity_avglocal_undirected(mode="zero") for graph in found])
    assert model.transitivity(**FORMULA) == pytest.approx(overall, rel=0.015)
    assert model.mean_clustering(**FORMULA) == pytest.approx(local, rel=0.02)


@pytest.mark.slow
def test_subgraph_counts_of_samples(drawn):
    model, graphs = drawn
    counts = [sc.count_motifs(sc.as_graph(simple(graph)), 4) for graph in graphs]
    for atom in sc.atoms.connected(4):
        found = np.mean([count[atom] for count in counts])
        if found > 500:
            assert model.subgraph_count(atom, **FORMULA) == pytest.approx(found, rel=0.03), atom


@pytest.mark.slow
@pytest.mark.parametrize(
    ("counts", "options", "size"),
    [
        ({"edge": 600, "triangle": 200}, {}, 4),
        ({"edge": 600, "triangle": 200}, {"disjoint": True}, 4),
        ({"arc": 900, "021C": 200}, {}, 3),
        ({"arc": 900, "021C": 200}, {"disjoint": "dyads"}, 3),
    ],
)
def test_subgraphs_that_close_by_chance(counts, options, size):
    config = sc.Microcanonical(counts=counts, n_vertices=800, **options).sample(rng=0)
    model = sc.Microcanonical.from_configuration(config, **options)
    found = [sc.count_motifs(c.project(), size) for c in model.samples(200, rng=1)]
    for atom in sc.atoms.connected(size, model.directed):
        mean = np.mean([count[atom] for count in found])
        allowed = 0.04 * mean + 4 * math.sqrt(mean / 100) + 0.02
        assert model.subgraph_count(atom, **FORMULA) == pytest.approx(mean, abs=allowed), atom


@pytest.mark.slow
@pytest.mark.parametrize("method", ["formula", "samples"])
def test_subgraphs_with_layers(method):
    model = layered()
    assert model.subgraph_count(LAYERED_TRIANGLE, method=method) == pytest.approx(N // 2, rel=1e-3)
    both = sc.Atom([(0, 1, "a"), (0, 1, "b")])
    assert model.subgraph_count(both, method=method) == pytest.approx(N // 2, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("component", ["in", "out"])
@pytest.mark.parametrize("method", ["formula", "samples"])
def test_directed_components(component, method):
    config = sc.Microcanonical(counts={"arc": N, "021D": N // 2}, n_vertices=N).sample(rng=3)
    model, rng, found = sc.Microcanonical.from_configuration(config), np.random.default_rng(1), []
    for sample in model.samples(6, rng):
        matrix = percolated(sample.project(), 0.9, 0.95, rng)
        labels = connected_components(matrix, connection="strong")[1]
        root = (labels == np.bincount(labels).argmax()).argmax()
        found.append(len(breadth_first_order(matrix.T if component == "in" else matrix, root)[0]))
    predicted = model.giant_component(0.9, 0.95, component, method=method)
    assert predicted == pytest.approx(np.mean(found) / N, abs=0.008)


def test_separate_blocks_have_separate_giants():
    ring = np.arange(600)
    edges = [np.column_stack([ring, ring // 2 * 2 + 1 - ring % 2])[::2]]
    edges += [np.column_stack([part, np.roll(part, 2)]) for part in (ring[:400], ring[400:])]
    model = sc.Microcanonical.from_configuration(sc.Graph(np.vstack(edges)), blocks=ring < 400)
    assert model.giant_component(**FORMULA) == pytest.approx(2 / 3)


def test_many_pools():
    graph = sc.models.configuration([3] * 6000).sample(rng=0).project()
    model = sc.Microcanonical.from_configuration(graph, blocks=np.arange(6000) % 300)
    assert model.percolation_threshold(**FORMULA) == pytest.approx(0.5)
    assert model.subgraph_count("star-4", False, **FORMULA) == pytest.approx(6000)


@pytest.mark.slow
def test_a_large_atom_without_symmetry_holds_its_own_subgraphs():
    patch = ig.Graph(50, np.argwhere(np.triu(np.random.default_rng(0).random((50, 50)) < 0.4, 1)))
    model = sc.Microcanonical({sc.Atom(patch.get_edgelist()): [1] * 500}, disjoint=True)
    for method in ("formula", "samples"):
        local, cliques = patch.transitivity_avglocal_undirected(), 10 * len(patch.cliques(4, 4))
        assert model.transitivity(method=method) == pytest.approx(patch.transitivity_undirected())
        assert model.mean_clustering(method=method) == pytest.approx(local)
        assert model.subgraph_count("clique-4", method=method) == pytest.approx(cliques)


# The defaults, on models that are outside the formulas' range


def with_hubs(directed=False):
    rng = np.random.default_rng(0)
    weights = 1 / np.arange(1, 201)
    ends = rng.choice(200, (1500, 2), p=weights / weights.sum())
    ends = np.unique(ends if directed else np.sort(ends), axis=0)
    return sc.Graph(ends[ends[:, 0] != ends[:, 1]], 200, directed)


def leagues(constrain="orbit", ensemble=sc.Microcanonical):
    blocks = np.arange(96) // 8
    chances = np.where(blocks[:, None] == blocks, 0.85, 0.04)
    edges = np.argwhere(np.triu(np.random.default_rng(1).random((96, 96)) < chances, 1))
    return ensemble.from_configuration(sc.Graph(edges, 96), constrain, blocks)


def teams(ensemble=sc.Microcanonical):
    counts = {"edge": 300, "triangle": 200, "clique-5": 20}
    return ensemble(degrees=[10] * 40 + [30] * 30, counts=counts)


CROWDED = {
    "hubs": lambda: sc.models.configuration(with_hubs()),
    "hubs-canonical": lambda: sc.models.ubcm(with_hubs()),
    "hubs-directed": lambda: sc.models.configuration(with_hubs(directed=True)),
    "hubs-scaled": lambda: sc.models.configuration(with_hubs()).scaled(4),
    "dense-blocks": leagues,
    "dense-blocks-free": lambda: leagues("counts"),
    "dense-blocks-canonical": lambda: leagues(ensemble=sc.Canonical),
    "hypergraph": teams,
    "hypergraph-canonical": lambda: teams(sc.Canonical),
    "layers": lambda: sc.models.multilayer({"a": [9] * 30, "b": [12] * 30}),
    "look-alike": lambda: sc.look_alike(leagues()._start.project(), rng=1).scaled(2),
}


def measured(graph, rng):
    """The mean degree, both measures of clustering, two counts and a largest component."""
    n = graph.n_vertices
    plain = ig.Graph(n, graph.edges.tolist()).simplify()
    a, cliques = plain.get_adjacency_sparse(), len(plain.cliques(4, 4))
    common = triu(a @ a, 1)
    pairs = (common.multiply(common) - common) / 2  # Of common neighbours.
    cycles = pairs.sum() / 2 - pairs.multiply(a).sum() + 3 * cliques  # Less those with chords.
    kept = ig.Graph(n, graph.edges[rng.random(graph.n_edges) < 0.3].tolist())
    return [
        graph.n_edges * (1 if graph.directed else 2) / n,
        plain.transitivity_undirected(),
        plain.transitivity_avglocal_undirected(mode="zero"),
        cycles,
        cliques,
        max(kept.connected_components().sizes()) / n,
    ]


def predicted(model, **options):
    distribution = model.degree_distribution(**options)
    return [
        np.arange(len(distribution)) @ distribution.reshape(len(distribution), -1)[:, 0],
        model.transitivity(**options),
        model.mean_clustering(**options),
        model.subgraph_count("cycle-4", **options),
        model.subgraph_count("clique-4", **options),
        model.giant_component(bond=0.3, **options),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", CROWDED)
def test_defaults_are_right_where_the_formulas_are_wrong(name):
    model, rng = CROWDED[name](), np.random.default_rng(5)
    found = np.mean([measured(config.project(), rng) for config in model.samples(40, rng)], axis=0)
    assert predicted(model) == pytest.approx(found, rel=0.1)
    if name != "look-alike":  # The same check must catch the sparse limit.
        assert predicted(model, **FORMULA) != pytest.approx(found, rel=0.1)


@pytest.mark.slow
@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.integers(8, 14), st.floats(0.5, 0.9))
def test_small_random_graphs_have_their_exact_means(n, p):
    model = sc.Canonical(counts={"edge": p * math.comb(n, 2)}, n_vertices=n)
    binomial = [math.comb(n - 1, k) * p**k * (1 - p) ** (n - 1 - k) for k in range(n)]
    distribution = model.degree_distribution()
    assert np.pad(distribution, (0, n - len(distribution))) == pytest.approx(binomial, abs=0.03)
    assert model.subgraph_count("triangle") == pytest.approx(math.comb(n, 3) * p**3, rel=0.05)
    assert model.mean_clustering() == pytest.approx(p * sum(binomial[2:]), rel=0.05)


def test_a_motif_past_the_formula_and_the_census_is_counted_in_samples():
    model = sc.Canonical(counts={"edge": 0.9 * math.comb(14, 2)}, n_vertices=14)
    expected = math.comb(14, 6) * 0.9**15
    assert model.subgraph_count("clique-6") == pytest.approx(expected, rel=0.05)


@pytest.mark.slow
def test_one_large_clique_does_not_meet_itself():
    model = sc.Microcanonical(counts={"clique-40": 1, "edge": 300_000}, n_vertices=3_000_000)
    paths = 3_000_000 * 0.2**2 / 2 + 40 * 39 * 0.2
    assert model.subgraph_count("path-3") == pytest.approx(paths, rel=0.02)


@pytest.mark.parametrize("name", ["triangle", "paw"])
def test_a_rare_atom_does_not_spoil_the_formula_for_the_common_ones(name):
    """The two 5-cliques share three vertices, so the formula is poor for their own subgraphs."""
    cliques = np.repeat([2, 1, 0], [3, 4, N - 7])
    model = sc.Microcanonical({"triangle": [2] * N, "clique-5": cliques})
    found = model.subgraph_count(name, **FORMULA)
    counts = [sc.count_motifs(own.project(), atoms=name)[name] for own in model.samples(5, rng=0)]
    assert abs(found - np.mean(counts)) < found.error < 0.1 * found


def test_a_large_model_without_a_sharp_threshold_is_refused_after_one_look(monkeypatch):
    monkeypatch.setattr(thresholds, "_LARGE", 10_000)
    model = sc.models.ubcm(3000 * np.arange(1, 20_001) ** -0.9 + 1)
    with pytest.raises(sc.SubconfError, match="not sharp"):
        model.percolation_threshold()
    assert {len(rows) for rows in vars(model)["_measured"][1].values()} == {1}


def test_cliques_that_close_by_chance_beside_a_placed_one_are_not_left_out():
    model = sc.Microcanonical(counts={"edge": 10**10, "clique-4": 1000}, n_vertices=10**7)
    # The formula's leading orders have 1,000 cliques, and chance adds 2000^6 / (24 N^2) = 26,667.
    with pytest.raises(sc.SubconfError, match="formula may be off"):
        model.subgraph_count("clique-4")


def test_large_blocks_that_few_edges_join():
    blocks, counts = np.arange(200_000) // 50_000, np.diag([100_000.0] * 4)
    counts[0, 1] = counts[1, 0] = counts[2, 3] = counts[3, 2] = counts[1, 2] = counts[2, 1] = 1
    model = sc.models.sbm(blocks, counts)
    alone = 0.7968 / 4  # One block's share, with a mean degree of 2.
    # Each of the three bridges holds if it is kept, and both of its ends lie in giant components.
    q, runs = 0.5 * 0.7968**2, 0.0
    for held in ["000", "001", "010", "011", "100", "101", "110", "111"]:
        longest = 1 + max(map(len, held.split("0")))
        runs += longest * q ** held.count("1") * (1 - q) ** held.count("0")
    limit = model.giant_component(bond=0.5, **FORMULA)
    assert 0.3 < limit - runs * alone < limit.error


def test_a_block_does_not_reach_one_that_only_sends_to_it():
    blocks = np.arange(150_000) >= 50_000
    model = sc.models.sbm(blocks, [[150_000, 1000], [0, 300_000]], directed=True)
    assert model.giant_component(component="out") == pytest.approx(0.9405 * 2 / 3, rel=0.01)


@pytest.mark.slow
def test_a_large_model_with_hubs_is_sampled_and_a_vast_one_is_refused():
    degrees = [1000] * 30 + [2] * 130_000
    assert sc.models.configuration(degrees).mean_clustering().method == "samples"
    vast = sc.Canonical(counts={"edge": 2e9}, n_vertices=100_000)
    with pytest.raises(sc.SubconfError, match=r"take long to measure.*too dense"):
        vast.transitivity()


@pytest.mark.slow
def test_a_rare_motif_is_refused_unless_the_formula_holds():
    with pytest.raises(sc.SubconfError, match=r"'clique-4' cannot be .* too rare"):
        sc.models.configuration([3] * 30).subgraph_count("clique-4")
    count = sc.models.configuration([3] * 5000).subgraph_count("triangle")
    assert (count, count.method) == (pytest.approx(4 / 3), "formula") and count.samples


def test_what_cannot_occur_is_zero():
    model = sc.models.bipartite([10] * 4 + [2] * 10, [3] * 20)
    assert model.transitivity() == model.mean_clustering() == model.subgraph_count("paw") == 0


@pytest.mark.slow
def test_thresholds_are_given_only_where_they_are_sharp():
    assert sc.models.configuration([3] * 5000).percolation_threshold() == pytest.approx(0.5)
    assert sc.models.configuration([1] * 500).percolation_threshold() == math.inf
    for name in ("hubs", "dense-blocks"):
        with pytest.raises(sc.SubconfError, match="not sharp"):
            CROWDED[name]().percolation_threshold()


def test_a_threshold_that_the_formula_misses():
    """Inside blocks of four, degree 3 leaves only cliques, which the formula takes for trees."""
    n, pairs = 8000, np.array(list(combinations(range(4), 2)))
    inside = (np.arange(0, n, 4)[:, None, None] + pairs).reshape(-1, 2)
    across = np.random.default_rng(0).permutation(n).reshape(-1, 2)
    across = across[across[:, 0] // 4 != across[:, 1] // 4]
    graph = sc.Graph(np.vstack([inside, across]), n)
    model = sc.Microcanonical.from_configuration(graph, "inside", np.arange(n) // 4)
    cliques = sc.Microcanonical(degrees={"clique-4": [1] * n, "edge": [1] * n})
    right = cliques.percolation_threshold(**FORMULA)
    assert model.percolation_threshold(**FORMULA) < 0.8 * right
    assert model.percolation_threshold() == pytest.approx(right, rel=0.06)


def test_a_directed_threshold_from_samples():
    model = sc.Microcanonical(counts={"arc": 40_000}, n_vertices=10_000)
    found = model.percolation_threshold(component="out", method="samples")
    assert found == pytest.approx(0.25, rel=0.1)


@pytest.mark.slow
def test_a_result_depends_only_on_the_seed():
    first, used = predicted(leagues(), threads=1), leagues()
    used.subgraph_count("diamond"), used.subgraph_count("clique-4")
    assert predicted(used, threads=2) == predicted(used) == first
    assert predicted(used, rng=1) != first == predicted(used)


@pytest.mark.slow
def test_results_are_plain_numbers_that_say_how_they_were_found():
    value, distribution = teams().transitivity(), teams().degree_distribution()
    assert json.dumps(value) == str(value) == f"{value}" == repr(float(value))
    assert (
        type(distribution[:3]) is type(2 * distribution) is np.ndarray
        and type(distribution.sum()) is np.float64
    )
    assert str(distribution) == str(np.asarray(distribution))
    for result in (value, distribution):
        assert result.method == "samples" and 0 < result.error < 0.025
        assert f"from {result.samples:,} samples" in repr(result)
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_a_model_without_edges():
    model = sc.Microcanonical(counts={"edge": 0}, n_vertices=5)
    assert model.degree_distribution().tolist() == [1]
    assert model.giant_component() == model.transitivity() == model.mean_clustering() == 0
    assert model.percolation_threshold() == math.inf


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.giant_component(bond=1.5), "bond is a probability"),
        (lambda m: m.giant_component(site=math.nan), "site is a probability"),
        (lambda m: m.giant_component(component="strong"), "component must be"),
        (lambda m: m.percolation_threshold("edge"), "kind must be"),
        (lambda m: m.subgraph_count("bi-fan"), "is directed"),
        (lambda m: m.subgraph_count("0-1,2-3"), "must be connected"),
        (lambda m: m.subgraph_count("clique-9", **FORMULA), "up to 8 vertices"),
        (lambda m: m.transitivity(method="exact"), "method must be"),
        (lambda m: m.transitivity(threads=0), "threads must be"),
        (lambda m: m.transitivity(rng="seed"), "cannot seed"),
        (lambda _: layered().subgraph_count(sc.Atom([(0, 1, "c")])), "no layer 'c'"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(sc.SubconfError, match=message):
        call(poisson())


@pytest.mark.slow
def test_a_giant_component_at_the_threshold_is_given_to_an_absolute_precision():
    """A critical random graph's largest component has about N^(2/3) vertices."""
    share = sc.Microcanonical(counts={"edge": 500_000}, n_vertices=10**6).giant_component()
    assert share == pytest.approx(0.01, abs=0.009)


def test_a_few_triangles_leave_the_threshold_of_a_vast_model_sharp():
    model = sc.Microcanonical(counts={"edge": 2 * 10**9, "triangle": 30}, n_vertices=10**9)
    assert model.percolation_threshold() == pytest.approx(0.25, rel=0.001)
    edges = np.random.default_rng(0).poisson(4, 300_000)
    edges[0] += edges.sum() % 2
    model = sc.models.clustered(edges, np.repeat([1, 0], [90, 299_910]))
    threshold = model.percolation_threshold()
    assert (threshold.method, threshold.samples) == ("formula", 0)
    assert threshold == pytest.approx(0.25, rel=0.01)


def test_a_small_block_that_percolates_first_makes_the_threshold_wide():
    model = sc.models.sbm(np.arange(100_200) >= 200, [[1000, 10], [10, 100_000]])
    threshold = model.percolation_threshold(**FORMULA)
    assert threshold == pytest.approx(0.1, rel=0.02)
    assert threshold.error > 0.1 * threshold


@pytest.mark.parametrize("directed", [False, True])
def test_a_dense_sample_is_counted_on_some_of_its_vertices(monkeypatch, directed):
    monkeypatch.setattr(measures, "_THINNED_DEGREE", 50)
    monkeypatch.setattr(measures, "_LARGEST_SHARE", 0.1)
    monkeypatch.setattr(measures, "_ABUNDANT", 100)
    pairs = np.argwhere(np.random.default_rng(0).random((300, 300)) < 0.45)
    kept = pairs[:, 0] != pairs[:, 1] if directed else pairs[:, 0] < pairs[:, 1]
    graph = sc.Graph(pairs[kept], directed=directed)
    exact = np.array(
        [sc.count_motifs(graph, 3)[motif] for motif in sc.atoms.connected(3, directed)]
    )
    found = np.array([measures.census(graph, 3, True, seed, 1) for seed in range(100)]) / exact
    assert found.std(axis=0).min() > 0
    assert (abs(found.mean(axis=0) - 1) < 4 * found.std(axis=0) / 10).all()
    monkeypatch.setattr(measures, "_ABUNDANT", 10**9)
    assert measures.census(graph, 3, True, 0, 1).tolist() == exact.tolist()


def test_a_large_model_gets_further_samples_rather_than_a_refusal(monkeypatch):
    monkeypatch.setattr(sampling, "_ALL_ROUNDS", 1)
    monkeypatch.setattr(sampling, "_FIRST_ROUND", 1)
    count = sc.Microcanonical(counts={"edge": 400}, n_vertices=80).subgraph_count("triangle")
    assert 5 < count.samples <= 40
    assert count == pytest.approx(math.comb(80, 3) * math.perm(400, 3) / math.perm(3160, 3), 0.1)
