"""Comparisons with null models: their scores, their nulls and their errors."""

import math
import random
import threading
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import subconf as sc
from subconf.significance.scores import scores

from support.files import DATA, read_noting

KARATE = sc.as_graph(nx.karate_club_graph())
BOWTIE = sc.Graph([(0, 1), (0, 2), (1, 2), (0, 3), (0, 4), (3, 4)])
DIGRAPH = sc.as_graph(nx.gnp_random_graph(20, 0.25, seed=1, directed=True))


@pytest.mark.slow
@pytest.mark.skipif(not DATA.exists(), reason="needs the shared data")
def test_e_coli_has_its_known_motifs():
    graph, _ = read_noting(DATA / "coliInterNoAutoRegVec.txt", directed=True, columns=(1, 0))
    for name, size, observed, mean, sd in (
        ("feed-forward-loop", 3, 40, 7.5, 3.0),
        ("bi-fan", 4, 203, 61, 14.5),
    ):
        row = sc.compare(graph, "degrees", size=size, samples=2000, rng=1)[name]
        assert row.observed == observed and row.verdict == "more"
        assert row.mean == pytest.approx(mean, abs=4 * sd * math.sqrt(1 / 2000 + 1 / 1000))
        assert row.sd == pytest.approx(sd, rel=0.1)
        assert row.p_value == 2 / 2001


def rank_p_value(draw):
    """Whether the p-values of drawn graphs, with their ties broken at random, are uniform."""
    rng, ranks = np.random.default_rng(5), []
    for _ in range(250):
        row = sc.compare(draw(rng), samples=9, rng=rng, alternative="greater", threads=1)[
            "triangle"
        ]
        ties = np.count_nonzero(row.samples == row.observed)
        ranks.append(round(10 * row.p_value) - 1 - rng.integers(ties + 1))
    return stats.chisquare(np.bincount(ranks, minlength=10)).pvalue


@pytest.mark.slow
def test_p_values_are_calibrated():
    def rewired(rng):
        graph = KARATE.to_igraph()
        graph.rewire(3000)
        return graph

    random.seed(3)  # igraph draws from it.
    assert rank_p_value(rewired) > 1e-3
    planted = sc.Microcanonical(counts={"edge": 60, "triangle": 4}, n_vertices=34)
    assert rank_p_value(lambda rng: planted.sample(rng).project()) < 1e-9


def test_the_edges_null_has_the_moments_of_a_uniform_graph():
    n, m = KARATE.n_vertices, KARATE.n_edges
    expected = math.comb(n, 3) * math.perm(m, 3) / math.perm(math.comb(n, 2), 3)
    row = sc.compare(KARATE, "edges", samples=2000, rng=1)["triangle"]
    assert row.mean == pytest.approx(expected, abs=4 * row.sd / math.sqrt(2000))


def dyad_degrees(graph):
    matrix = graph.to_scipy().toarray()
    return np.concatenate([matrix.sum(0), matrix.sum(1), (matrix * matrix.T).sum(0)])


@pytest.mark.parametrize(("null", "kept"), [("edges", 0), ("degrees", 40), ("reciprocal", 60)])
def test_each_null_keeps_what_it_names_and_no_more(null, kept):
    result = sc.compare(DIGRAPH, null, samples=100, rng=1, statistic=dyad_degrees)
    fixed = [bool(np.all(row.samples == row.observed)) for row in result.values()]
    assert fixed == [True] * kept + [False] * (60 - kept)
    assert sc.compare(DIGRAPH, null, samples=9, statistic=lambda g: g.n_edges)["statistic"].sd == 0


@pytest.mark.parametrize(
    ("null", "graph"),
    [("ubcm", KARATE), ("dbcm", DIGRAPH), ("bicm", nx.davis_southern_women_graph())],
)
def test_canonical_nulls_keep_the_degrees_on_average(null, graph):
    result = sc.compare(graph, null, samples=400, rng=1, statistic=lambda g: g.degrees().ravel())
    assert all(row.sd > 0 and abs(row.z) < 4 / math.sqrt(400) for row in result.values())
    if null == "bicm":
        assert sc.compare(graph, null, samples=20, rng=1)["triangle"].mean == 0


@pytest.mark.slow
def test_the_atoms_null_explains_planted_cliques():
    graph = (
        sc.Microcanonical(counts={"edge": 60, "clique-4": 15}, n_vertices=150).sample(1).project()
    )
    by_degrees, by_atoms = (sc.compare(graph, null, 4, 99, 1) for null in ("degrees", "atoms"))
    assert by_degrees["clique-4"].verdict == "more"
    assert by_atoms["clique-4"].mean == pytest.approx(15, abs=1)


def test_the_samples_are_the_models_own():
    model = sc.Microcanonical(counts={"edge": 40, "triangle": 12}, n_vertices=34)
    result = sc.compare(KARATE, model, size=4, samples=20, rng=7, induced=False)
    counts = [sc.count_motifs(config.project(), 4, False) for config in model.samples(20, rng=7)]
    for name, row in result.items():
        assert row.samples.tolist() == [sample[name] for sample in counts]
        assert result[row.atom] is row


def test_threads_do_not_change_the_result():
    one, many = (sc.compare(DIGRAPH, size=4, samples=60, rng=2, threads=t) for t in (1, 3))
    assert one == many != sc.compare(DIGRAPH, size=4, samples=60, rng=3)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.integers(0, 6), min_size=3, max_size=30), st.sampled_from([0, 2**80]))
def test_scores_equal_scipys(values, offset):
    table = np.array([[value + offset] for value in values], object if offset else np.int64)
    for alternative in ("two-sided", "greater", "less"):
        ours = scores(table, alternative)
        theirs = stats.monte_carlo_test(
            values[:1],
            lambda size: np.reshape(values[1:], size),
            np.mean,
            n_resamples=len(values) - 1,
            alternative=alternative,
        )
        assert ours["p_value"][0] == pytest.approx(theirs.pvalue)
    sd = np.std(values[1:], ddof=1)
    z = (values[0] - np.mean(values[1:])) / sd if sd else math.nan
    assert [ours["sd"][0], ours["z"][0]] == pytest.approx([sd, z], nan_ok=True)


def test_the_profile_has_length_one():
    frame = sc.compare(DIGRAPH, samples=50, rng=1).to_pandas().dropna()
    assert frame["profile"].to_numpy() == pytest.approx(frame["z"] / np.linalg.norm(frame["z"]))


def test_a_count_that_never_varies_has_no_z_score():
    result = sc.compare(BOWTIE, samples=50, rng=1)
    row = result["triangle"]
    assert (row.observed, row.mean, row.sd, row.p_value, row.q_value) == (2, 2, 0, 1, 1)
    assert math.isnan(row.z) and result["path-3"].observed == 4
    assert "undefined" in repr(result) and result.to_dict()["motifs"]["triangle"]["z"] is None


@pytest.mark.parametrize("null", ["edges", "degrees"])
@pytest.mark.parametrize(
    "graph",
    [
        sc.Graph([]),
        sc.Graph([], 5),
        sc.Graph([], 5, True),
        sc.Graph(list(combinations(range(6), 2))),
    ],
)
def test_a_null_with_one_member(graph, null):
    for row in sc.compare(graph, null, size=4, samples=5).values():
        assert (row.mean, row.sd, row.p_value) == (row.observed, 0, 1)


def test_rounding_in_a_statistic_is_no_variation():
    def total(graph):
        return sum(0.1 / graph.degrees()[v] for v in graph.edges.ravel())

    row = sc.compare(KARATE, samples=30, rng=1, statistic=total)["total"]
    assert len(set(row.samples)) > 1
    assert (row.sd, row.p_value) == (0, 1) and math.isnan(row.z)


def test_a_statistic_sees_attributes_and_runs_in_the_calling_thread():
    threads = set()

    def mixing(graph):
        threads.add(threading.current_thread())
        clubs = graph.vertex_attributes["club"][graph.edges]
        return {"across": np.sum(clubs[:, 0] != clubs[:, 1]), "huge": 10**30 + graph.n_edges}

    result = sc.compare(KARATE, samples=50, rng=1, statistic=mixing, threads=2)
    assert threads == {threading.current_thread()}
    assert result["huge"].samples.tolist() == [10**30 + 78] * 50
    across = sc.Atom([(0, 1)], vertex_labels=["Mr. Hi", "Officer"])
    labelled = sc.compare(KARATE, samples=50, rng=1, atoms=across, labels="club")[across]
    assert labelled.samples.tolist() == result["across"].samples.tolist()
    assert (labelled.observed, labelled.verdict) == (11, "less")


def test_a_models_vertices_are_matched_by_name():
    graph = sc.Graph(BOWTIE.edges, names="abcde")
    model = sc.Microcanonical({"edge": [2, 2, 4, 2, 2]}, names="bcade")
    result = sc.compare(graph, model, samples=9, statistic=sc.Graph.degrees)
    assert [row.mean for row in result.values()] == [4, 2, 2, 2, 2]


def test_layers_keep_their_own_degrees():
    graph = sc.Graph([(0, 1), (2, 3), (0, 1), (2, 3)], layers="aabb")
    both = sc.Atom([(0, 1, "a"), (0, 1, "b")])
    row = sc.compare(graph, "degrees", atoms=both, samples=900, rng=1)[both]
    assert set(row.samples) == {0, 2} and row.mean == pytest.approx(2 / 3, abs=0.13)
    with pytest.raises(sc.SubconfError, match="the null model has none"):
        sc.compare(graph, sc.models.configuration([1] * 4), atoms=both)


@pytest.mark.parametrize(
    ("graph", "options", "cause"),
    [
        (KARATE, {"size": 7}, "past the limit"),
        (KARATE, {"samples": 0}, "number of samples"),
        (KARATE, {"samples": 10**15}, "GiB of memory"),
        (KARATE, {"samples": 10**20}, "GiB of memory"),
        (KARATE, {"null": "degree"}, "one of auto, edges, degrees"),
        (KARATE, {"null": "reciprocal"}, "is directed, and the graph is undirected"),
        (KARATE, {"null": sc.models.configuration(BOWTIE)}, "has 5 vertices, and the graph has 34"),
        (DIGRAPH, {"null": sc.models.configuration([2] * 20)}, "undirected, and the graph is dir"),
        (
            sc.Graph([(0, 1)], names="ab"),
            {"null": sc.Microcanonical({"edge": [1, 1]}, names="ax")},
            "other vertices than the graph, which has no 'x'",
        ),
        (DIGRAPH, {"null": "ubcm"}, "is undirected, and the graph is directed; use 'dbcm'"),
        (KARATE, {"null": "dbcm"}, "is directed, and the graph is undirected; use 'ubcm'"),
        (KARATE, {"null": "bicm"}, "bipartite"),
        (KARATE, {"alternative": "more"}, "two-sided, greater, less"),
        (KARATE, {"statistic": "triangle"}, "a function of a graph"),
        (KARATE, {"statistic": lambda g: math.nan}, "finite numbers; for the graph"),
        (KARATE, {"statistic": lambda g: None}, "finite numbers"),
        (KARATE, {"statistic": lambda g: []}, "at least one number"),
        (KARATE, {"statistic": lambda g: {g.edges.sum(0)[0]: 1}}, "the same entries"),
        (KARATE, {"statistic": len, "atoms": "paw"}, "a statistic replaces"),
        (KARATE, {"sweeps": 0}, "a positive number"),
        (KARATE, {"samples": 10**6, "size": 6, "max_hours": 0.001}, "would take about"),
        (KARATE, {"null": sc.models.ubcm(KARATE), "connected": True}, "connected= goes with"),
        (KARATE, {"executor": 4}, "concurrent.futures.Executor"),
    ],
)
def test_bad_input_names_its_cause(graph, options, cause):
    with pytest.raises(sc.SubconfError, match=cause):
        sc.compare(graph, rng=1, **options)


def test_a_numpy_index_finds_an_entry_of_a_statistic():
    result = sc.compare(nx.star_graph(4), statistic=sc.Graph.degrees, samples=2, rng=1)
    assert result[np.argmax([row.observed for row in result.values()])].observed == 4
