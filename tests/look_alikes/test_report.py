"""The comparison of a generated network with the real one."""

import json
from dataclasses import asdict

import networkx as nx
import numpy as np
import pytest

import subconf as sc
from subconf.look_alikes.report import Resemblance, resemblance, saved_report
from subconf.measures import subgraphs, survey

REAL = nx.convert_node_labels_to_integers(nx.les_miserables_graph())


def test_the_figures_are_those_of_networkx():
    figures = resemblance(REAL, REAL, rng=1).model
    assert figures["mean distance"] == pytest.approx(nx.average_shortest_path_length(REAL))
    assert figures["clustering"] == pytest.approx(nx.average_clustering(REAL))
    assert figures["assortativity"] == pytest.approx(nx.degree_assortativity_coefficient(REAL))
    assert figures["largest core"] == max(nx.core_number(REAL).values())
    assert figures["triangle"] == pytest.approx(467 / 77)
    assert figures["modularity"] == pytest.approx(0.56, abs=0.01)


def test_a_network_misses_only_by_being_a_copy_of_itself():
    assert repr(resemblance(REAL, REAL, rng=1)).startswith("every aim is met")
    report = resemblance(REAL, REAL, rng=1, originals=np.arange(77))
    assert report.copied == 1 and list(report.misses) == ["copied"]


def test_separate_replicas_have_the_motifs_and_miss_the_outbreak():
    report = resemblance(REAL, nx.disjoint_union_all([REAL] * 10), rng=1)
    assert list(report.misses) == ["largest component", "outbreak"]
    assert repr(report).startswith("missed: largest component is 10.0%, against 100.0%")


def test_a_larger_network_may_be_wider_but_not_narrower():
    mesh = nx.grid_2d_graph(12, 12)
    assert "mean distance" not in resemblance(mesh, nx.grid_2d_graph(30, 30), rng=1).misses
    rewired = sc.models.configuration(mesh).scaled(4).sample(1).project()
    assert {"mean distance", "cycle-4"} <= resemblance(mesh, rewired, rng=1).misses.keys()


def test_a_directed_network_has_its_bi_fans():
    fans = sc.Graph([(u, v) for u in range(4) for v in range(4, 8)], directed=True)
    assert resemblance(fans, fans, rng=1).real["bi-fan"] == 36 / 8


def estimate_past(monkeypatch, n_edges):
    monkeypatch.setattr(subgraphs, "MAX_EXACT_EDGES", n_edges)
    monkeypatch.setattr(survey, "MOST_EDGES_FOR_COUNTS", n_edges, raising=False)


def with_hubs(n_edges, seed=1):
    weights = np.arange(1, n_edges // 3 + 1) ** (-1 / 1.1)
    ends = np.random.default_rng(seed).choice(len(weights), (n_edges, 2), p=weights / weights.sum())
    return sc.Graph(np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]]), axis=0))


@pytest.mark.slow
def test_a_large_network_with_hubs_is_judged_by_exact_counts():
    graph = with_hubs(350_000)
    assert graph.n_edges > subgraphs.MAX_EXACT_EDGES
    report, peer = resemblance(graph, graph, rng=1), graph.to_igraph()
    triangles = peer.transitivity_undirected() * sum(d * (d - 1) for d in peer.degree()) / 6
    for figures in report.real, report.model:
        assert figures["triangle"] * graph.n_vertices == pytest.approx(triangles)
        assert figures["clustering"] == pytest.approx(peer.transitivity_avglocal_undirected("zero"))
    assert report.real["diamond"] == report.model["diamond"]
    assert repr(report).startswith("every aim is met") and "estimated" not in repr(report)


def test_estimates_among_hubs_miss_no_aim_by_chance(monkeypatch):
    estimate_past(monkeypatch, 2000)
    graph = with_hubs(6000)
    assert not any(resemblance(graph, graph, rng=seed).misses for seed in range(20))


@pytest.mark.parametrize("directed", [False, True])
def test_the_errors_are_those_of_the_estimates(monkeypatch, directed):
    graph = sc.Graph(with_hubs(6000).edges, directed=directed)
    exact = survey.survey(graph, 0).figures
    estimate_past(monkeypatch, 2000)
    found = [survey.survey(graph, seed, judged=True) for seed in range(30)]
    for name in "triangle", "clustering", "star-4", "diamond", *["bi-fan"] * directed:
        scatter = np.mean([(own.figures[name] - exact[name]) ** 2 for own in found]) ** 0.5
        stated = np.mean([own.errors[name] ** 2 for own in found]) ** 0.5
        assert stated == pytest.approx(scatter, rel=0.35)


@pytest.mark.parametrize(
    ("found", "verdict"),
    [(1.05, "every"), (1.14, "undecided"), (1.16, "undecided"), (1.25, "missed"), (0.7, "missed")],
)
def test_an_estimate_near_the_edge_of_its_aim_is_undecided(found, verdict):
    real, model = ({"vertices": 1e6, "triangle": value} for value in (1, found))
    report = Resemblance(real, model, None, 0, errors={"generated": {"triangle": 0.02}})
    assert repr(report).startswith(verdict)
    assert report.undecided == ["triangle"] * (verdict == "undecided")
    assert list(report.misses) == ["triangle"] * (verdict == "missed")


def test_a_dense_network_has_exact_triangles_and_is_judged(monkeypatch):
    monkeypatch.setattr(subgraphs, "MAX_EXACT_EDGES", 5000)
    monkeypatch.setattr(subgraphs, "COUNTED_DEGREE", 50)
    dense = nx.gnm_random_graph(200, 8000, seed=1)
    report = resemblance(dense, dense, rng=1)
    assert report.model["triangle"] == pytest.approx(sum(nx.triangles(dense).values()) / 600)
    assert "clique-4" in report.errors["generated"] and repr(report).startswith("every aim is met")


def test_errors_are_saved_and_an_older_report_gets_some(monkeypatch):
    estimate_past(monkeypatch, 100)
    record = json.loads(json.dumps(asdict(report := resemblance(REAL, REAL, rng=1))))
    assert saved_report(record) == report
    assert report._real_survey().errors == report.errors["real"] != {}
    with pytest.raises(sc.SubconfError, match="report"):
        saved_report(record | {"errors": {"real": {"triangle": "large"}}})
    del record["errors"]
    assert saved_report(record).errors["real"]["triangle"] > 0


def test_the_error_of_an_estimate_is_no_miss(monkeypatch):
    estimate_past(monkeypatch, 2000)
    random = sc.as_graph(nx.gnm_random_graph(1000, 4000, seed=1))
    assert not any(resemblance(random, random, rng=seed).misses for seed in range(5))
    clustered = nx.powerlaw_cluster_graph(1000, 4, 0.9, seed=1)
    assert {"triangle", "diamond"} <= set(resemblance(random, clustered, rng=1).misses)


def test_originals_must_be_real_vertices():
    with pytest.raises(sc.SubconfError, match="number of a real vertex"):
        resemblance(REAL, REAL, originals=np.arange(1, 78))


def test_what_is_left_out_of_a_large_network_is_said(monkeypatch):
    monkeypatch.setattr(survey, "MOST_EDGES_FOR_LEIDEN", 1000)
    monkeypatch.setattr(survey, "MOST_EDGES_FOR_SEARCH", 1000)
    report = resemblance(REAL, sc.models.benchmark(1000, rng=1).sample(1).project(), rng=1)
    assert "mean distance" not in report.model and "distances and cores are left out" in repr(
        report
    )
    assert report.model["modularity"] > 0.6 and "attribute 'community'" in repr(report)


@pytest.mark.parametrize("graph", [REAL, sc.Graph([], 3), sc.Graph([(0, 1)], directed=True)])
def test_a_report_is_saved_as_json(graph):
    report = resemblance(graph, graph, rng=1)
    assert saved_report(json.loads(json.dumps(asdict(report)))) == report


@pytest.mark.slow
def test_the_figure_draws_both_networks_in_four_panels(tmp_path):
    figure = resemblance(REAL, nx.path_graph(3), rng=1).plot(tmp_path / "report.svg")
    assert [len(axes.lines) for axes in figure.axes] == [2] * 4
    distances = figure.axes[2].lines[1].get_xydata()
    assert distances == pytest.approx(np.array([[1, 2 / 3], [2, 1 / 3]]))
