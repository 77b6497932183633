"""The entropy of models that are too large to count, and whose degrees leave little choice."""

import math
from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import gammaln, logsumexp

import subconf as sc
from subconf.ensembles.entropy import bethe, term_pairs


def test_hubs_are_allowed_for_when_the_degrees_are_too_many_to_pair(monkeypatch):
    degrees = np.floor(((np.arange(2000) + 0.5) / 2000) ** (-1 / 1.2)).astype(int)
    degrees[-1] += degrees.sum() % 2
    monkeypatch.setattr(term_pairs, "MAX_PAIRS", 1000)
    monkeypatch.setattr(term_pairs, "_BINNED_PAIRS", 500)
    # The reference is from importance sampling. The plain saddle point is 6.5 lower.
    assert sc.models.configuration(degrees).entropy() == pytest.approx(13280.28, abs=0.15)


@pytest.mark.slow
def test_a_large_empty_ensemble_gets_no_finite_entropy():
    # All cliques hold the first 49 vertices, so each vertex of degree 2 would repeat a clique.
    empty = {"clique-50": [40] * 49 + [2] * 20, "edge": [8] * 69}
    with pytest.raises(sc.SubconfError, match="no configuration"):
        sc.Microcanonical(empty).entropy()


def test_the_papers_formula_is_refused_for_an_empty_ensemble():
    # All triangles hold the first two vertices, so the vertex of degree 2 would repeat one.
    empty = sc.Microcanonical({"triangle": [140, 140, 2] + [1] * 138})
    with pytest.raises(sc.SubconfError, match="no configuration"):
        empty.entropy("combinatorial")


def log_graphs_of_hubs_and_leaves(hubs, n_leaves):
    """For each graph on the hubs, they choose their leaves, and the other leaves pair up."""
    pairs, logs = list(combinations(range(len(hubs)), 2)), []
    for joined in product((False, True), repeat=len(pairs)):
        ends = np.array(pairs, int).reshape(-1, 2)[list(joined)]
        own = hubs - np.bincount(ends.ravel(), minlength=len(hubs))
        if (couples := (n_leaves - own.sum()) / 2) >= 0:
            logs.append(-gammaln([*own + 1, couples + 1]).sum() - couples * math.log(2))
    return gammaln(n_leaves + 1) + logsumexp(logs)


@pytest.mark.parametrize("spare", [2, 100, 3000])
@pytest.mark.parametrize("hubs", [[9000], [9000, 4000], [3000, 2000, 700, 700]])
def test_hubs_that_take_nearly_all_leaves(hubs, spare):
    n_leaves = sum(hubs) - len(hubs) * (len(hubs) - 1) + spare
    found = sc.models.configuration(hubs + [1] * n_leaves).entropy()
    assert found == pytest.approx(log_graphs_of_hubs_and_leaves(hubs, n_leaves), abs=0.3)


def test_more_hubs_than_can_be_paired_take_all_leaves():
    """The hubs must form a clique, so the count is a multinomial coefficient."""
    leaves = 20_000 // np.arange(1, 561) + np.arange(560)[::-1]
    model = sc.models.configuration(np.append(559 + leaves, np.ones(leaves.sum(), int)))
    assert term_pairs.has_too_many_terms(model.constraints)
    expected = gammaln(leaves.sum() + 1) - gammaln(leaves + 1).sum()
    assert model.entropy() == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize("degree", [1500, 2900, 3000])
def test_a_hub_in_nearly_all_triangles(degree):
    """It takes pairs of leaves, and the other leaves form triples."""
    n_leaves, others = 9000 - degree, 3000 - degree
    expected = gammaln(n_leaves + 1) - gammaln([degree + 1, others + 1]).sum()
    expected -= degree * math.log(2) + others * math.log(6)
    found = sc.Microcanonical({"triangle": [degree] + [1] * n_leaves}).entropy()
    assert found == pytest.approx(expected, abs=0.2)


@pytest.mark.parametrize("n_loops", [300, 1500, 3000])
def test_loops_that_share_their_pool_with_edges(n_loops):
    edges = sc.models.configuration([3] * n_loops + [4] * (3000 - n_loops))
    counts = {sc.Atom([(0, 0)]): n_loops, "edge": 6000 - n_loops // 2}
    expected = edges.entropy() + math.log(math.comb(3000, n_loops))
    assert sc.Microcanonical([4] * 3000, counts).entropy() == pytest.approx(expected, abs=0.3)


def test_messages_that_do_not_converge_are_not_used(monkeypatch):
    monkeypatch.setattr(bethe, "_ROUNDS", 1)
    with pytest.raises(sc.SubconfError, match="does not converge"):
        sc.models.configuration([200, 100] + [1] * 400).entropy("saddle")
