"""Benchmarks from parameters, measured on their samples with igraph."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import subconf as sc
from subconf.models import benchmark


def mixing(graph):
    """The share of the edges whose ends have no community in common."""
    labels = np.column_stack(list(graph.vertex_attributes.values()))
    tails, heads = labels[graph.edges[:, 0], :, None], labels[graph.edges[:, 1], None, :]
    return 1 - ((tails == heads) & (tails >= 0)).any(axis=(1, 2)).mean()


def clustering(graph):
    return graph.to_igraph().as_undirected().transitivity_avglocal_undirected(mode="zero")


def simple_sample(model, seed=1):
    graph = model.sample(seed).project()
    assert graph.to_igraph().is_simple()
    assert np.array_equal(graph.degrees(), model.degrees())
    return graph


def slope(values, low, high):
    """The exponent of a power law, from the frequencies between two values."""
    sizes = np.arange(low, high)
    return -np.polyfit(np.log(sizes), np.log(np.bincount(values)[sizes]), 1)[0]


@pytest.mark.parametrize("exponent", [2.1, 3])
def test_degrees_and_sizes_follow_their_laws(exponent):
    model = benchmark(30_000, 8, exponent, 60, 0.4, (20, 200), rng=1, community_exponent=2)
    degrees, sizes = model.degrees(), np.bincount(model.sample(1).vertex_attributes["community"])
    assert degrees.mean() == pytest.approx(8, rel=0.002) and 55 <= degrees.max() <= 60
    assert slope(degrees, 6, 40) == pytest.approx(exponent, abs=0.05)
    assert sizes.min() >= 20 and sizes.max() <= 200
    assert (sizes < 40).mean() == pytest.approx((1 / 20 - 1 / 40) / (1 / 20 - 1 / 200), abs=0.02)


@pytest.mark.parametrize(("mean", "exponent"), [(1.2, 50), (2.5, 20), (6.9, 100), (1.7, 0)])
def test_the_mean_degree_is_met_by_steep_and_flat_laws(mean, exponent):
    assert benchmark(1000, mean, exponent, rng=1).degrees().mean() == pytest.approx(mean, abs=0.01)


def test_a_mean_degree_that_no_flat_law_has_is_refused():
    with pytest.raises(sc.SubconfError, match=r"the mean degree can be from 1\.5"):
        benchmark(1000, 1.2, 0, rng=1)


@pytest.mark.parametrize("wanted", [0, 0.05, 0.3, 0.7, 1])
@pytest.mark.parametrize("directed", [False, True])
def test_every_vertex_has_about_the_mixing(wanted, directed):
    graph = simple_sample(benchmark(2000, mixing=wanted, directed=directed, rng=2))
    assert mixing(graph) == pytest.approx(wanted, abs=0.001)
    ends = graph.vertex_attributes["community"][graph.edges]
    leaving = np.bincount(graph.edges[ends[:, 0] != ends[:, 1]].ravel(), minlength=2000)
    assert np.abs(leaving - wanted * np.bincount(graph.edges.ravel())).max() < 3 * (1 + directed)


@pytest.mark.parametrize(
    ("wanted", "options"),
    [
        (0.15, {}),
        (0.5, {}),
        (0.5, {"mixing": 0.3}),
        (0.4, {"mean_degree": 20}),
        (0.3, {"directed": True}),
        (0.3, {"overlapping": 0.2}),
        pytest.param(0.3, {"n_vertices": 70_000}, marks=pytest.mark.slow),
    ],
)
def test_the_clustering_is_met(wanted, options):
    graph = simple_sample(benchmark(**{"n_vertices": 4000} | options, clustering=wanted, rng=3))
    assert clustering(graph) == pytest.approx(wanted, rel=0.05)
    assert mixing(graph) == pytest.approx(options.get("mixing", 0.2), abs=0.005)


def test_clustered_communities_hang_together():
    graph = simple_sample(benchmark(3000, clustering=0.5, rng=4))
    ends = graph.vertex_attributes["community"][graph.edges]
    inside = sc.Graph(graph.edges[ends[:, 0] == ends[:, 1]], 3000).to_igraph()
    largest = sorted(inside.connected_components().sizes())[-(ends.max() + 1) :]
    assert sum(largest) > 0.99 * 3000


def test_overlapping_vertices_have_edges_in_each_of_their_communities():
    graph = simple_sample(benchmark(3000, overlapping=0.25, memberships=3, rng=5))
    labels = np.column_stack(list(graph.vertex_attributes.values()))
    assert list(graph.vertex_attributes) == ["community", "community_2", "community_3"]
    assert (labels[:, 1] >= 0).sum() == 750 and mixing(graph) == pytest.approx(0.2, abs=0.005)
    peer = graph.to_igraph()
    for vertex in np.flatnonzero(labels[:, 1] >= 0):
        assert len(set(labels[vertex])) == 3
        assert set(labels[vertex]) <= set(labels[peer.neighbors(vertex), 0])


def test_in_and_out_degrees_are_unrelated():
    out, into = benchmark(5000, directed=True, rng=6).degrees().T
    assert sorted(out) == sorted(into) and abs(np.corrcoef(out, into)[0, 1]) < 0.1


def test_hubs_may_be_larger_than_any_community():
    graph = simple_sample(benchmark(4000, max_degree=900, community_sizes=(50, 200), rng=7))
    assert graph.degrees().max() > 400 and mixing(graph) == pytest.approx(0.2, abs=0.005)


@pytest.mark.parametrize(
    ("name", "value", "options"),
    [("clustering", 0.95, {}), ("clustering", 0.001, {}), ("mixing", 0, {"mean_degree": 30})],
)
def test_a_refusal_names_a_range_that_can_be_reached(name, value, options):
    options = options | {"community_sizes": (20, 40), "rng": 8}
    with pytest.raises(sc.SubconfError, match=f"the {name} can be from") as refusal:
        benchmark(3000, **options, **{name: value})
    low, high = map(float, re.search(r"from ([\d.]+) to ([\d.]+)", str(refusal.value)).groups())
    for end in (low, high):
        graph = simple_sample(benchmark(3000, **options, **{name: end}))
        assert globals()[name](graph) == pytest.approx(end, rel=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mixing": 1.2}, "from 0 to 1"),
        ({"clustering": float("nan")}, "from 0 to 1"),
        ({"mean_degree": 2000}, "from 1 to 999"),
        ({"max_degree": 5}, "from 10 to 999"),
        ({"community_sizes": 50}, "a pair"),
        ({"community_sizes": (300, 310)}, "cannot be divided"),
        ({"community_sizes": (1000, 1000)}, "1 community"),
        ({"exponent": 1, "max_degree": 500}, "the mean degree can be from"),
        ({"overlapping": 0.1, "memberships": 40}, "more than 40 communities"),
    ],
)
def test_impossible_parameters_are_refused(options, message):
    with pytest.raises(sc.SubconfError, match=message):
        benchmark(1000, **options, rng=1)


def test_a_seed_gives_one_graph_for_any_threads():
    one, two = (benchmark(40_000, rng=1, threads=k).sample(2, k).project() for k in (1, 2))
    assert np.array_equal(one.edges, two.edges)


def test_scaling_adds_communities():
    model = benchmark(4000, community_sizes=(30, 100), rng=1)
    for factor in (0.1, 2.5):
        graph = simple_sample(model.scaled(factor))
        assert graph.n_edges == pytest.approx(20_000 * factor, rel=0.01)
        assert np.bincount(graph.vertex_attributes["community"]).max() <= 100


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.integers(100, 600),
    st.floats(2, 14),
    st.floats(0, 1),
    st.sampled_from([(10, 40), (25, 50), (50, 300)]),
    st.booleans(),
    st.sampled_from([0, 0, 0.3]),
)
def test_what_is_not_refused_is_met(n, mean, wanted, sizes, directed, overlapping):
    try:
        model = benchmark(
            n, mean, 2.5, None, wanted, sizes, rng=n, directed=directed, overlapping=overlapping
        )
    except sc.SubconfError:
        assert overlapping or not 0.3 < wanted < 0.7
        return
    graph = simple_sample(model)
    assert mixing(graph) == pytest.approx(wanted, abs=0.005)
    assert graph.degrees().mean() == pytest.approx(mean, rel=0.03)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_tiny_benchmark_has_its_mixing_within_two_edges(seed):
    model = sc.models.benchmark(40, 5, max_degree=9, community_sizes=(10, 20), rng=seed)
    graph = model.sample(rng=1).project()
    between = np.not_equal(*graph.vertex_attributes["community"][graph.edges].T).sum()
    assert graph.n_edges == 100 and abs(between - 20) <= 2
