"""Comparisons of coloured, large, bipartite and hypergraph motifs, and of slow chains."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import subconf as sc
from subconf.cli import main
from subconf.significance.scores import scores

from support.files import put, read_noting

KARATE = sc.as_graph(nx.karate_club_graph())
ARCS = sc.as_graph(nx.gnm_random_graph(14, 30, seed=1, directed=True))
SIGNED = sc.Graph(ARCS.edges, 14, True, weights=np.resize([1, 1, -1], 30), loops=[0, 3, 5, 6])
GROUPS = [(0, 1, 2), (2, 3, 4), (4, 5, 6), (0, 3, 6), (1, 5, 7), (7, 8, 9)]
PAIRS = [(0, 1), (1, 2), (2, 3), (4, 5), (8, 9), (0, 9), (6, 7)]
HYPERGRAPH = sc.Configuration({"triangle": GROUPS, "edge": PAIRS}, 10)


def printed(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["compare", *map(str, arguments)])
    out, err = capsys.readouterr()
    assert ended.value.code == 0, err
    return out


@pytest.mark.parametrize(
    ("network", "options"),
    [
        (ARCS, {"size": 5}),
        (nx.gnm_random_graph(12, 20, seed=1), {"size": 6}),
        (KARATE, {"size": 4, "labels": KARATE.vertex_attributes["club"]}),
        (SIGNED, {"size": 3, "by_layer": True}),
        (HYPERGRAPH, {"size": 4}),
        (HYPERGRAPH, {"size": 3, "labels": list("aaaaabbbbb")}),
    ],
)
def test_every_motif_of_the_network_or_of_a_sample_has_its_counts(network, options):
    result = sc.compare(network, samples=6, rng=1, **options)
    drawn = list(result.model.samples(6, rng=1))
    drawn = drawn if network is HYPERGRAPH else [config.project() for config in drawn]
    own, *counts = (sc.count_motifs(x, **options).to_dict() for x in [network, *drawn])
    assert set(result) == set(own).union(*counts)
    for name, row in result.items():
        assert row.observed == own.get(name, 0)
        assert row.samples.tolist() == [sample.get(name, 0) for sample in counts]
    assert any(row.mean and not row.observed for row in result.values())


def test_motifs_that_only_the_tests_samples_have_are_listed():
    result = sc.compare(ARCS, "dbcm", 5, samples=3, rng=1)
    only = [row for row in result.values() if not (row.observed or row.mean)]
    assert only and all(row.test_mean > 0 for row in only)
    counts = sc.count_motifs(ARCS, 5).to_dict()
    assert {name: row.observed for name, row in result.items() if row.observed} == counts


def test_a_motif_that_never_occurs_has_a_row_of_zeros():
    result = sc.compare(nx.cycle_graph(9), size=6, samples=5, rng=1)
    row = result["clique-6"]
    assert "clique-6" not in result and (row.observed, row.mean, row.q_value) == (0, 0, 1)
    with pytest.raises(KeyError):
        result["triangle"]
    nothing = sc.compare(sc.Graph([], 4), size=6, samples=5)
    assert len(nothing) == 0 and "No motif occurs" in repr(nothing)


def test_an_executor_gives_the_same_motifs():
    with ThreadPoolExecutor(2) as executor:
        there = sc.compare(SIGNED, by_layer=True, samples=9, rng=1, executor=executor)
    assert there == sc.compare(SIGNED, by_layer=True, samples=9, rng=1, threads=1)


def test_scores_do_not_depend_on_the_slices_of_columns(monkeypatch):
    values = np.random.default_rng(1).poisson(0.3, (30, 50))
    whole = scores(values, "two-sided")
    monkeypatch.setattr("subconf.significance.scores._VALUES_AT_ONCE", 200)
    for key, column in scores(values, "two-sided").items():
        assert column == pytest.approx(whole[key], nan_ok=True)


def test_the_default_null_does_not_take_homophily_for_motifs():
    graph = nx.stochastic_block_model([30, 30], [[0.25, 0.03], [0.03, 0.25]], seed=1)
    options = {"labels": "block", "samples": 99, "rng": 1}
    kept, free = (sc.compare(graph, null, **options) for null in ("auto", "degrees"))
    assert "towards each label" in kept.kept and not any(row.verdict for row in kept.values())
    assert free["triangle[0,0,0]"].verdict == "more"
    assert sc.compare(graph, size=2, **options)["edge[0,1]"].verdict == "less"


@pytest.mark.parametrize("null", ["auto", "degrees"])
def test_bipartite_motifs_keep_sides_that_the_graph_does_not_declare(null):
    graph = sc.Graph([(0, 5), (0, 6), (1, 5), (1, 6), (2, 6), (2, 7), (3, 7), (3, 8), (4, 8)])
    result = sc.compare(graph, null, 4, samples=30, rng=1, labels="bipartite")
    assert sorted(result.to_pandas()["bmotif"]) == [4, 5, 6]
    assert result["bmotif-6"].observed == 1 and "two sides" in result.kept


@pytest.mark.parametrize("loops", ["stay", "move"])
def test_labels_and_atoms_with_loops_see_each_samples_own(loops):
    graph = sc.Graph(ARCS.edges, 14, True, loops=[0, 3, 5, 6])
    options = {"null": "degrees", "samples": 20, "rng": 1, "loops": loops}

    def from_loops(sample):
        return int(np.isin(sample.edges[:, 0], sample.loops).sum())

    direct = sc.compare(graph, statistic=from_loops, **options)["from_loops"].samples
    assert (len(set(direct)) > 1) == (loops == "move")
    by_atom = sc.compare(graph, atoms="0>0,0>1", induced=False, **options)
    assert next(iter(by_atom.values())).samples.tolist() == direct.tolist()
    labelled = sc.compare(graph, size=2, labels="loop", induced=False, **options)
    arcs = labelled["arc[loop,loop]"].samples + labelled["arc[loop,no-loop]"].samples
    assert arcs.tolist() == direct.tolist()
    assert ("stay on their vertices" in labelled.kept) == (loops == "stay")


def test_repeated_hyperedges_count_once_in_the_null_too():
    repeated = sc.Configuration({"triangle": GROUPS * 3, "edge": PAIRS * 2}, 10)
    assert sc.compare(repeated, samples=9, rng=1) == sc.compare(HYPERGRAPH, samples=9, rng=1)
    with pytest.raises(sc.SubconfError, match="for its projection"):
        sc.compare(HYPERGRAPH, "ubcm")


def test_a_statistic_can_receive_the_hyperedges(tmp_path, capsys):
    def nested(config):
        inside = {frozenset(p) for row in config["triangle"].tolist() for p in combinations(row, 2)}
        return sum(frozenset(pair) in inside for pair in config["edge"].tolist())

    row = sc.compare(HYPERGRAPH, statistic=nested, samples=30, rng=1)["nested"]
    assert row.observed == 5 and 0 < row.mean < 5
    text = "".join(" ".join(map(str, row)) + "\n" for row in GROUPS + PAIRS)
    graph, _ = read_noting(path := put(tmp_path, text, "a.hyperedges"))
    result = sc.compare(graph, "hyperedges", statistic=lambda g: nested(g.hyperedges), samples=30)
    assert result["statistic"].observed == 5 and result["statistic"].sd > 0
    out = printed(capsys, path, "--hyperedges", "--samples", 9, "--seed", 1, "--json")
    assert json.loads(out) == sc.compare(graph.hyperedges, samples=9, rng=1).to_dict()


def test_published_numbers_find_rows_and_stand_beside_the_names():
    result = sc.compare(ARCS, samples=5, rng=1)
    assert result[38] is result["mfinder-38"] is result["feed-forward-loop"]
    assert result.to_pandas().loc["feed-forward-loop", "mfinder"] == 38
    assert result.to_dict()["motifs"]["feed-forward-loop"]["mfinder"] == 38
    assert "mfinder" in repr(result).splitlines()[0]


def test_a_table_of_many_motifs_is_cut(tmp_path, capsys):
    result = sc.compare(ARCS, size=5, samples=5, rng=1)
    assert len(repr(result).splitlines()) < 60
    assert f"Not shown: {len(result) - 50} less extreme motifs" in repr(result)
    sc.write(ARCS, path := tmp_path / "a.txt")
    out = printed(capsys, path, "--directed", "--size", 5, "--samples", 5, "--top", 3)
    assert out.splitlines()[4].startswith("Induced copies")


def test_the_result_shows_how_the_samples_mixed():
    result = sc.compare(KARATE, samples=5, rng=1)
    assert result.mixing.shown and str(result.mixing) in repr(result)
    assert result.to_dict()["mixing"]["basis"] == result.mixing.basis
    short = sc.compare(KARATE, samples=40, rng=1, sweeps=0.2)
    assert not short.mixing.shown and "z is not given, and the p-values are valid" in repr(short)
    assert np.isnan([[row.z, row.test_z, row.profile] for row in short.values()]).all()
    long = sc.compare(KARATE, samples=40, rng=1, sweeps=200)
    assert long.mixing.shown and long.mixing.sweeps == 200 and long["path-3"].sd > 0
    assert np.isfinite(long["triangle"].z)
    assert "hold only if it has mixed" in repr(sc.compare(HYPERGRAPH, samples=5, sweeps=1))


def spread_of_p_values():
    """The standard deviation of the p-values of graphs from the null; 0.29 if they are uniform."""
    rng, model = np.random.default_rng(1), sc.models.configuration([3] * 400)
    values, p_values = rng.normal(size=(400, 400)), []

    def total(sample):
        return values[tuple(np.sort(sample.edges).T)].sum()

    for config in model.samples(20, rng):
        options = {"samples": 19, "rng": rng, "sweeps": 0.02, "alternative": "greater"}
        p_values.append(sc.compare(config.project(), statistic=total, **options)["total"].p_value)
    return np.std(p_values)


@pytest.mark.slow
def test_p_values_are_uniform_when_the_chain_hardly_moves(monkeypatch):
    assert spread_of_p_values() > 0.22

    def not_run_backwards(model, _):
        model._from = model._from.copy()
        return model

    monkeypatch.setattr("subconf.ensembles.conditioned.Conditioned.exchangeable", not_run_backwards)
    assert spread_of_p_values() < 0.18


def test_the_command_passes_conditions_on(capsys):
    options = ("karate", "--connected", "--sweeps", 3, "--samples", 9, "--seed", 1, "--json")
    expected = sc.compare(KARATE, connected=True, sweeps=3, samples=9, rng=1)
    assert json.loads(printed(capsys, *options)) == expected.to_dict()
    assert "components" in expected.kept


@pytest.mark.slow
def test_sweeps_take_the_samples_of_a_model_that_cannot_be_mixed():
    """In a projective plane every pair is taken, and two points are linked through all lines."""
    lines = (np.arange(21)[:, None] + [0, 1, 4, 14, 16]) % 21
    system = sc.Configuration({"clique-5": lines}, 21)
    model = sc.Microcanonical.from_configuration(system, disjoint=True)
    with pytest.raises(sc.SubconfError, match="sweeps="):
        sc.compare(system, model, samples=2)
    assert not sc.compare(system, model, samples=2, sweeps=1).mixing.shown


def test_many_samples_of_a_quick_count_are_refused_with_their_time():
    with pytest.raises(sc.SubconfError, match=r"10,000 samples would take about .* hours"):
        sc.compare(1 - np.eye(250), size=5, samples=10_000)
