"""The estimates of time by which `compare` refuses a test. No test here reads a clock."""

import networkx as nx
import numpy as np
import pytest

import subconf as sc
from subconf.motifs import decomposition, host
from subconf.motifs.method_choice import asked_for, chosen_motifs

WEB = sc.as_graph(nx.bipartite.gnmk_random_graph(120, 250, 1000, seed=1))


def job_for(graph, size=3, atoms=None):
    network, atoms, labels = asked_for(graph, atoms, None, False)
    return chosen_motifs(network, size, True, atoms, labels).job(network, False)


@pytest.mark.parametrize("options", [{"size": 6}, {"atoms": "cycle-6"}])
def test_a_count_that_is_quick_once_is_estimated_for_many_samples(options):
    graph = sc.as_graph(nx.bipartite.gnmk_random_graph(300, 300, 1000, seed=1))
    job = job_for(graph, **options)
    job.run(1, steps := np.zeros(1, np.int64))
    assert job.seconds == 0 and 1e-9 < job.omitted_seconds() / steps[0] < 1e-8
    with pytest.raises(sc.SubconfError, match="would take about"):  # The drawing takes 0.15 s.
        sc.compare(graph, samples=1000, max_hours=0.4 / 3600, **options)


def test_the_formulas_are_estimated_where_there_are_no_cliques():
    assert job_for(WEB, 5).omitted_seconds() > job_for(WEB, 4).omitted_seconds() > 0


@pytest.mark.parametrize("options", [{"atoms": "bmotif"}, {"atoms": "cycle-8"}])
def test_a_network_that_outgrows_the_cache_takes_longer_for_the_same_steps(monkeypatch, options):
    cached = job_for(WEB, **options)
    monkeypatch.setattr(decomposition, "_CACHED_VERTICES", 10)
    monkeypatch.setattr(host, "_CACHED_LISTS", 10)
    uncached = job_for(WEB, **options)
    assert uncached.steps == cached.steps and uncached.seconds > 1.1 * cached.seconds


def test_a_network_without_edges_takes_no_time():
    for size in (3, 5, 6):
        assert job_for(sc.Graph([], 5), size).omitted_seconds() == 0
