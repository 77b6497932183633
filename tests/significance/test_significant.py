"""What a comparison says and draws for a reader who wants only its findings."""

import re

import networkx as nx
import numpy as np
import pytest

import subconf as sc

CAVES = nx.connected_caveman_graph(6, 5)


def test_significant_lists_the_rows_with_a_verdict_from_the_most_extreme():
    result = sc.compare(nx.karate_club_graph(), size=4, samples=300, rng=1)
    assert 0 < len(result.significant) < len(result)
    assert set(result.significant) == {name for name, row in result.items() if row.verdict}
    q_values = [result[name].q_value for name in result.significant]
    assert q_values == sorted(q_values)


@pytest.mark.slow
def test_a_figure_can_leave_out_its_caption(tmp_path):
    result = sc.compare(CAVES, samples=99, rng=1)
    for caption in (True, False):
        figure = result.plot(tmp_path / "a.svg", motifs=["triangle"], caption=caption)
        assert any("99 samples" in text.get_text() for text in figure.texts) == caption
    with pytest.raises(sc.SubconfError, match="no motif is chosen"):
        result.plot(motifs=[])


def test_the_table_of_a_tournament_names_a_null_that_tests_it():
    ranks = [(u, v) for v in range(12) for u in range(v)]
    graph = sc.Graph([(2, 0), *ranks[:1], *ranks[2:]], directed=True, names=list("lkjihgfedcba"))
    table = str(sc.compare(graph, samples=20, rng=1))
    assert "is a tournament" in table and "bipartite" not in table
    null = eval(re.search(r"null=(.*)\.", table)[1], {"sc": sc, "graph": graph})
    cycles = sc.compare(graph, null, samples=200, rng=1)["030C"]
    assert cycles.verdict == "less" and cycles.mean == pytest.approx(220 / 4, abs=2)


def test_a_table_explains_the_codes_of_triads():
    arcs = nx.gnm_random_graph(12, 40, seed=1, directed=True)
    result = sc.compare(arcs, samples=5, rng=1)
    assert all("unjoined pairs" in text for text in (str(result), result._repr_html_()))
    assert "unjoined pairs" not in str(sc.compare(arcs, atoms="bi-fan", samples=5, rng=1))


def test_the_table_says_if_the_null_fixes_every_count():
    web = nx.bipartite.random_graph(12, 9, 0.4, seed=1)
    assert "No count varies" in str(sc.compare(web, samples=20, rng=1))
    assert "No count varies" not in str(sc.compare(web, size=4, samples=20, rng=1))


def test_a_chain_of_hours_is_refused_before_its_pilot_run(monkeypatch):
    monkeypatch.setattr("subconf.ensembles.conditioned.model.planned", None)
    with pytest.raises(sc.SubconfError, match="would take about"):
        sc.compare(CAVES, "distance", samples=2, positions=np.arange(30), max_hours=2e-7)


def test_a_test_is_judged_again_by_the_chain_that_its_pilot_run_measured():
    """The limit allows samples of one sweep, and the club needs dozens."""
    club, options = nx.karate_club_graph(), {"connected": True, "max_hours": 0.4 / 3600}
    assert sc.compare(club, sweeps=1, **options).n_samples == 1000
    with pytest.raises(sc.SubconfError, match="would take about"):
        sc.compare(club, **options)


def test_labels_are_not_matched_to_a_model_whose_vertices_could_be_in_two_orders():
    graph = nx.Graph([(3, 0), (3, 2), (3, 1), (0, 2), (1, 4)])
    model = sc.Microcanonical({"edge": [graph.degree[vertex] for vertex in range(5)]})
    assert sc.compare(graph, model, samples=2, rng=1)["triangle"].observed == 1
    with pytest.raises(sc.SubconfError, match="either way"):
        sc.compare(graph, model, samples=2, labels=list("aabba"))
