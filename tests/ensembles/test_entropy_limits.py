"""The entropy of models that are too large to count, and whose degrees leave little choice."""

import math
from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import gammaln, logsumexp

import subconf as sc
from subconf.ensembles.entropy import bethe, groups, saddle, terms


def test_hubs_are_allowed_for_when_the_degrees_are_too_many_to_pair(monkeypatch):
    degrees = np.floor(((np.arange(2000) + 0.5) / 2000) ** (-1 / 1.2)).astype(int)
    degrees[-1] += degrees.sum() % 2
    monkeypatch.setattr(saddle, "MAX_ENDS", 2000)
    monkeypatch.setattr(groups, "_BINNED_ENDS", 1000)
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
    held = model.constraints
    assert groups.n_ends(held, terms.terms_of(held)).sum() > groups.MAX_ENDS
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


@pytest.mark.parametrize(("edges", "triangles"), [(3000, 1), (2000, 2000), (10, 1500)])
def test_a_hub_in_every_copy_of_two_atoms(edges, triangles):
    """It takes some leaves singly, and the others in pairs."""
    n_leaves = edges + 2 * triangles
    expected = gammaln([n_leaves + 1, edges + 1, triangles + 1]) @ [1, -1, -1]
    counts = {"edge": edges, "triangle": triangles}
    found = sc.Microcanonical([edges + triangles] + [1] * n_leaves, counts).entropy()
    assert found == pytest.approx(expected - triangles * math.log(2), abs=0.4)


@pytest.mark.parametrize("degree", [1500, 2500, 2990])
def test_two_equal_hubs_that_share_most_triangles(degree):
    """The sum runs over the number of triangles that hold neither."""
    neither = np.arange(3001 - degree)
    one, both = 3000 - degree - neither, 2 * degree - 3000 + neither
    logs = -gammaln([neither + 1, one + 1, one + 1, both + 1]).sum(axis=0)
    logs -= neither * math.log(6) + 2 * one * math.log(2)
    n_leaves = 9000 - 2 * degree
    found = sc.Microcanonical({"triangle": [degree] * 2 + [1] * n_leaves}).entropy()
    assert found == pytest.approx(gammaln(n_leaves + 1) + logsumexp(logs), abs=0.4)


def test_a_hub_that_enters_its_copies_through_two_pools():
    """It is the centre of 2,000 paths and an end of 900, and 100 lack it."""
    degrees = [[900, 2000]] + [[1, 0]] * 5100 + [[0, 1]] * 1000
    expected = gammaln([5101, 1001, 2001, 901, 101]) @ [1, 1, -1, -1, -1] - 2100 * math.log(2)
    assert sc.Microcanonical({"path-3": degrees}).entropy() == pytest.approx(expected, abs=0.4)


def with_vertices_in_every_clique(n_added):
    """What the cliques leave besides those vertices is a graph with the entropy 13,280.28."""
    degrees = np.floor(((np.arange(2000) + 0.5) / 2000) ** (-1 / 1.2)).astype(int)
    degrees[-1] += degrees.sum() % 2
    added = [degrees.sum() // 2] * n_added
    return sc.Microcanonical({f"clique-{n_added + 2}": [*added, *degrees]})


@pytest.mark.parametrize("n_added", [1, 2])
def test_hubs_in_every_copy_beside_a_power_law(n_added):
    found = saddle.saddle_entropy(with_vertices_in_every_clique(n_added).constraints, False)
    assert found == pytest.approx(13280.28, abs=0.5)


@pytest.mark.parametrize(("order", "allowed"), [(20, 0.3), (50, 1.5)])
def test_cliques_that_each_leave_out_two_vertices(order, allowed):
    """The pairs that they leave out are the edges of a regular graph."""
    n = order + 2
    found = sc.Microcanonical({f"clique-{order}": [5 * n - 10] * n}).entropy("saddle")
    assert found == pytest.approx(sc.models.configuration([10] * n).entropy(), abs=allowed)


def test_a_saddle_point_that_cannot_be_corrected_is_refused():
    with pytest.raises(sc.SubconfError, match="may be off by"):
        with_vertices_in_every_clique(8).entropy("saddle")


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
