"""Look-alikes of hypergraphs, and of layers that share edges."""

from collections import Counter
from functools import partial
from itertools import combinations

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import subconf as sc
from subconf.look_alikes.hyperedges import (
    CLUSTERING,
    PAIR_TRIANGLES,
    PAIRS,
    TRIANGLES,
    Copying,
    HyperedgePatches,
)

from support.stored import stored_rows


def hypergraph(sets, n_vertices):
    by_size = {}
    for members in sets:
        by_size.setdefault(sc.atoms.clique(len(members)), []).append(sorted(members))
    return sc.Configuration(by_size, n_vertices)


def sets_of(config):
    return [frozenset(row) for _, rows in config.items() for row in rows.tolist()]


def classes_with_nested_groups():
    rng, sets = np.random.default_rng(0), set()
    for first in np.repeat(np.arange(0, 200, 25), 25):
        group = (first + rng.choice(25, 3, replace=False)).tolist()
        sets |= {
            frozenset(group),
            *map(frozenset, list(combinations(group, 2))[: rng.integers(2, 4)]),
        }
    sets |= {frozenset(rng.choice(200, 2, replace=False).tolist()) for _ in range(120)}
    return hypergraph(sorted(sets, key=sorted), 200)


def figures(config):
    sets, graph = set(sets_of(config)), config.project().to_igraph()
    nested = np.mean(
        [members - {v} in sets for members in sets if len(members) > 2 for v in members]
    )
    return graph.ecount() / graph.vcount(), graph.transitivity_avglocal_undirected("zero"), nested


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1, 10])
def test_projection_nesting_and_communities_are_kept(factor):
    real = classes_with_nested_groups()
    model = sc.look_alike(real, rng=1).scaled(factor)
    sample = model.sample(rng=1)
    assert figures(sample) == pytest.approx(figures(real), rel=0.15)
    assert len(set(sets_of(sample))) == factor * len(sets_of(real))
    graph, known = sample.project().to_igraph(), set(sets_of(real))
    assert graph.connected_components().giant().vcount() > 0.97 * graph.vcount()
    assert graph.modularity(graph.vs["community"]) > 0.6
    assert np.mean([frozenset(v % 200 for v in e) in known for e in sets_of(sample)]) < 0.5
    pairs = nx.Graph(sample["edge"].tolist()), nx.Graph(real["edge"].tolist())
    found, wanted = (sum(nx.triangles(own).values()) / 3 / 200 for own in pairs)
    assert found / factor == pytest.approx(wanted, rel=0.1)
    real_figures = model.report.real
    assert real_figures["0-1,0-2,1-2"] + real_figures["0-1-2,0-1,0-2,1-2"] == pytest.approx(wanted)
    first, second = (
        set(map(frozenset, s.project().edges.tolist())) for s in (sample, model.sample(2))
    )
    assert model.report.shared == pytest.approx(len(first & second) / len(first), abs=0.05)
    assert model.report.real["nested"] == pytest.approx(figures(real)[2])
    assert set(sets_of(model.sample(rng=2))) != set(sets_of(sample))


def with_hubs(exponent, n=1500):
    rng = np.random.default_rng(0)
    weights = np.arange(1, n + 1) ** (-1 / (exponent - 1))
    rows = rng.choice(n, (n, 5), p=weights / weights.sum()).tolist()
    sets = {frozenset(row[: rng.integers(2, 6)]) for row in rows}
    return hypergraph(sorted((own for own in sets if len(own) > 1), key=sorted), n)


def cliques_among_hubs(n=2000):
    """Mostly pairs. Nearly all triangles are made of several hyperedges, and run through hubs."""
    rng = np.random.default_rng(0)
    weights = np.arange(1, n + 1) ** (-1 / 1.3)
    rows = rng.choice(n, (3 * n, 2), p=weights / weights.sum()).tolist()
    graph, sets = nx.Graph(row for row in rows if row[0] != row[1]), []
    for clique in sorted(map(sorted, nx.find_cliques(graph)), key=lambda own: (-len(own), own)):
        if all(graph.has_edge(*pair) for pair in combinations(clique, 2)):
            graph.remove_edges_from(combinations(clique, 2))
            sets.append(clique)
    return hypergraph(sets + list(graph.edges), n)


def closure(config):
    """The triangles per vertex and the mean clustering of the projection, by igraph."""
    pairs = [pair for own in sets_of(config) for pair in combinations(own, 2)]
    graph = igraph.Graph(config.n_vertices, pairs).simplify()
    return len(graph.list_triangles()) / graph.vcount(), graph.transitivity_avglocal_undirected(
        "zero"
    )


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1, 1.5, 2, 10])
@pytest.mark.parametrize("make", [cliques_among_hubs, partial(with_hubs, 2.1)])
def test_triangles_through_hubs_are_kept(make, factor):
    real = make()
    model = sc.look_alike(real, rng=1).scaled(factor)
    sample, known = model.sample(rng=1), set(sets_of(real))
    assert closure(sample) == pytest.approx(closure(real), rel=0.03 if factor == 1 else 0.08)
    originals = model.originals.tolist()
    assert np.mean([frozenset(originals[v] for v in e) in known for e in sets_of(sample)]) < 0.1


@pytest.mark.slow
@pytest.mark.parametrize("factor", [2, 10])
def test_the_share_that_two_samples_have_in_common_is_measured(factor):
    model = sc.look_alike(with_hubs(2.3), rng=1).scaled(factor)
    first, second = (set(map(frozenset, model.sample(s).project().edges.tolist())) for s in (1, 2))
    assert model.report.shared == pytest.approx(len(first & second) / len(first), rel=0.15)


def test_a_very_large_hyperedge_does_not_hide_the_triangles_of_hubs():
    real = hypergraph([*sets_of(cliques_among_hubs()), range(2000, 2065)], 2065)
    sample = sc.look_alike(real, rng=1).scaled(10).sample(rng=1)
    assert closure(sample) == pytest.approx(closure(real), rel=0.08)


@pytest.mark.parametrize("n", [300, 3000])  # The kernel has lists of neighbours in the larger.
def test_the_kernel_keeps_count_of_the_whole_projection(n):
    real, rng = with_hubs(2.3, n), np.random.default_rng(1)
    patches = HyperedgePatches.of(real, np.zeros(n), rng)
    task = patches.whole / 2, patches.whole, False, Copying(), rng
    counts, member, unchanged = patches.towards(*task, whole=True, effort=0.05)
    sample = sc.Configuration._trusted(real.atoms, real.counts, patches.vertex[member], n)
    assert unchanged < 0.6 and counts[PAIRS] == sample.project().n_edges
    assert counts[[TRIANGLES, CLUSTERING]] / n == pytest.approx(closure(sample))
    assert (
        counts[PAIR_TRIANGLES] == sum(nx.triangles(nx.Graph(sample["edge"].tolist())).values()) / 3
    )


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1, 3, 10])
def test_a_saved_model_with_hubs_gives_the_same_samples(tmp_path, factor):
    model = sc.look_alike(with_hubs(2.1, 400), rng=1)
    model.save(tmp_path / "model")
    first, second = model.scaled(factor), sc.load(tmp_path / "model").scaled(factor)
    first.sample(rng=2)
    assert np.array_equal(first.sample(rng=3).slots, second.sample(rng=3).slots)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.sets(st.integers(0, 11), min_size=1, max_size=5), min_size=1, max_size=12))
def test_sizes_degrees_and_blocks_are_exact(sets):
    real = hypergraph(sets, 12)
    sample = sc.look_alike(real, rng=0, blocks=np.arange(12) % 2).scaled(3).sample(rng=0)
    degrees = np.bincount(real.slots, minlength=12)
    assert np.array_equal(np.bincount(sample.slots, minlength=36), np.tile(degrees, 3))
    block = sample.vertex_attributes["block"]
    found = Counter((len(e), sum(block[v] for v in e)) for e in sets_of(sample))
    assert found == Counter([(len(e), sum(v % 2 for v in e)) for e in sets] * 3)


@pytest.mark.slow
def test_any_size_and_saving(tmp_path):
    model = sc.look_alike(real := classes_with_nested_groups(), rng=1).scaled(1.7)
    sample = model.sample(rng=3)
    assert len(sets_of(sample)) == pytest.approx(1.7 * len(sets_of(real)), rel=0.01)
    sc.save(model, tmp_path / "model")
    back = sc.load(tmp_path / "model")
    assert back.report == model.report and np.array_equal(back.sample(rng=3).slots, sample.slots)


def test_a_saved_model_lacks_the_real_hyperedges(tmp_path):
    real = hypergraph(classes_with_nested_groups()["triangle"].tolist(), 200)
    sc.look_alike(real, rng=1).save(tmp_path / "model")
    for rows in stored_rows(tmp_path / "model", 3):
        assert len(rows & set(sets_of(real))) < 0.5 * len(sets_of(real))


def test_repeated_hyperedges_stay_about_as_common():
    sets = sets_of(classes_with_nested_groups())[::3]
    real = hypergraph(sets + sets[::2] * 2, 200)
    sample = sc.look_alike(real, rng=1).scaled(10).sample(rng=1)
    assert len(set(sets_of(sample))) == pytest.approx(10 * len(sets), rel=0.1)


def test_two_hypergraphs_are_compared_by_their_own_motifs():
    real = classes_with_nested_groups()
    loose = sc.Microcanonical.from_configuration(real).sample(rng=1)
    assert {"nested", "0-1-2", "0-1-2,0-1,0-2"} <= sc.resemblance(real, loose, 1).misses.keys()
    assert "nested" not in sc.resemblance(real.project(), loose, 1).model


def test_a_very_large_hyperedge_is_kept_whole():
    real = hypergraph([range(100), (0, 100), (1, 100, 101)], 102)
    assert sorted(map(len, sets_of(sc.look_alike(real, 1).scaled(2).sample(1)))) == [
        2,
        2,
        3,
        3,
        100,
        100,
    ]


def test_rewiring_that_would_take_hours_is_refused(monkeypatch):
    monkeypatch.setattr("subconf.look_alikes.hyperedges._SECONDS", 1)
    with pytest.raises(sc.SubconfError, match="hours; keep only the degrees"):
        sc.look_alike(classes_with_nested_groups(), rng=1).sample()


def test_other_atoms_are_refused():
    with pytest.raises(sc.SubconfError, match="no hyperedge"):
        sc.look_alike(sc.Configuration({"path-3": [(0, 1, 2)]}, 3))


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1, 10])
def test_layers_keep_their_overlap_and_merged_triangles(tmp_path, factor):
    rng = np.random.default_rng(0)
    pairs = sc.as_graph(nx.relaxed_caveman_graph(25, 9, 0.2, seed=1)).edges
    edge, layer = np.nonzero(rng.random((len(pairs), 4)) < 0.45)
    real = sc.Graph(pairs[edge], layers=layer)
    model = sc.look_alike(real, rng=1, threads=1).scaled(factor)
    sample = model.sample(rng=1).project()
    for own in range(4):
        found, wanted = (sc.Graph(g.edges[g.layers == own], g.n_vertices) for g in (sample, real))
        assert np.array_equal(found.degrees(), np.tile(wanted.degrees(), factor))
    found, wanted = (g.to_igraph().simplify() for g in (sample, real))
    assert found.ecount() == pytest.approx(factor * wanted.ecount(), rel=0.1)
    assert len(found.list_triangles()) == pytest.approx(
        factor * len(wanted.list_triangles()), rel=0.15
    )
    assert np.mean([wanted.are_adjacent(u % 225, v % 225) for u, v in found.get_edgelist()]) < 0.5
    model.save(tmp_path / "model")
    again = sc.load(tmp_path / "model").sample(rng=1).project()
    assert np.array_equal(again.degrees(), sample.degrees())
    assert factor == 1 or np.array_equal(again.edges, sample.edges)
