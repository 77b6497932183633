"""The null "distance" on networks that distance alone drew, and on some with planted motifs."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

import subconf as sc
from subconf.ensembles.conditioned import space

from support.nulls import all_like, degrees, edge_set


def in_space(n, chance, directed, dimensions=2):
    """Points at unit density, joined independently by a function of their distances."""
    rng = np.random.default_rng(n)
    points = rng.random((n, dimensions)) * n ** (1 / dimensions)
    joined = rng.random((n, n)) < chance(cdist(points, points))
    np.fill_diagonal(joined, False)
    return sc.Graph(np.argwhere(joined if directed else np.triu(joined)), n, directed), points


def z_scores(graph, null, points, **options):
    result = sc.compare(graph, null, samples=12, rng=1, threads=1, positions=points, **options)
    return np.array(
        [(row.observed - row.mean) / row.sd for row in result.values() if row.mean > 20]
    )


@pytest.mark.slow
def test_edges_are_as_short_within_each_range_as_the_real_ones():
    graph, points = in_space(700, lambda d: np.exp(-((d / 1.6) ** 3)), False)
    assert np.abs(z_scores(graph, "distance", points)).max() < 2.5
    # The same check must catch samples that keep only the number of edges in each range.
    coarse = z_scores(graph, "distance", points, ranges=[1, 2, 4], effort=0.01, sweeps=20)
    assert np.abs(coarse).max() > 5


@pytest.mark.slow
def test_mutual_pairs_stay_shorter_than_single_arcs():
    graph, points = in_space(160, lambda d: 0.9 * np.exp(-d / 1.3), True)
    assert np.abs(z_scores(graph, "auto", points)).max() < 3


@pytest.mark.slow
def test_the_pilot_is_long_enough_for_thousands_of_vertices():
    graph, points = in_space(3000, lambda d: 0.9 * np.exp(-((d / 2) ** 2)), True)
    assert sc.null_model(graph, positions=points).mixing.shown


@pytest.mark.slow
def test_each_type_keeps_its_own_reach():
    types = np.arange(200) % 2
    reach = np.where(types, 1.2, 2.5)[:, None]
    graph, points = in_space(200, lambda d: 0.7 * np.exp(-((d / reach) ** 2)), True)
    z = z_scores(graph, "distance", points, labels=types)
    assert len(z) > 30 and np.mean(z**2) < 1.8


@pytest.mark.slow
def test_samples_follow_the_fitted_costs():
    graph = sc.Graph([(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (0, 2)])
    points = np.random.default_rng(3).random((6, 2))
    model, graphs = sc.null_model(graph, positions=points), all_like(graph, degrees)
    costs, cuts = model._chain.length_costs[0], model._chain.conditions.cuts

    def weight(edges):
        lengths = np.array([np.linalg.norm(points[edge[0]] - points[edge[1]]) for edge in edges])
        constant, slope = costs[np.searchsorted(cuts, lengths, "right")].T
        return np.exp(-np.sum(constant + slope * lengths))

    drawn = [edge_set(config.project()) for config in model.samples(600, rng=1, threads=1)]
    seen, expected = np.array([(drawn.count(own), weight(own)) for own in graphs]).T
    expected *= len(drawn) / expected.sum()
    common = expected >= 5
    seen, expected = (np.append(x[common], x[~common].sum()) for x in (seen, expected))
    assert stats.chisquare(seen, expected + 1e-12).pvalue > 1e-4
    assert stats.chisquare(seen).pvalue < 1e-12


@pytest.mark.parametrize("dimensions", [1, 2, 11])
def test_the_distances_that_are_measured_in_pieces_are_those_of_all_pairs(monkeypatch, dimensions):
    monkeypatch.setattr(space, "_PIECE", 7)
    distinct = np.random.default_rng(1).random((40, dimensions))
    points = np.concatenate([distinct, distinct[:10]])
    nearest = np.median(np.sort(cdist(distinct, distinct))[:, 1])
    cuts = space.default_cuts(points)
    assert cuts[0] == pytest.approx(nearest * 2**0.25)
    expected = np.histogram(cdist(points, points), [0, *cuts])[0]
    expected[0] -= len(points)
    assert space.pairs_in_ranges(points, cuts).tolist() == expected.tolist()


def test_vertices_that_follow_each_other_in_the_order_are_near():
    points = np.random.default_rng(1).random((1000, 2)) * [10, 1]
    order = space.spatial_order(points)
    assert sorted(order) == list(range(1000))
    assert np.linalg.norm(np.diff(points[order], axis=0), axis=1).mean() < 0.2
