"""The length of a chain is measured, reported, and long enough."""

import pickle
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import subconf as sc
from subconf.ensembles.constraints.membership import meets
from subconf.ensembles.constraints.overlaps import find_clash

from support.cases import LEVEL
from support.exchangeable import (
    FAMILIES,
    Planter,
    Setting,
    differences,
    random_setting,
    t_values,
)


def is_fair(rows):
    t = t_values(rows)
    return 2 * stats.norm.sf(abs(t).max(initial=0)) * max(len(t), 1) > LEVEL


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_random_models_are_sampled_fairly(family):
    """bench/random_models.py runs the same search for longer."""
    rng = np.random.default_rng([15, list(FAMILIES).index(family)])
    assert is_fair(differences(random_setting(family, rng), 40, rng)[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    "setting",
    [
        Setting("graph", 150, -2.5, 1.2, full_hub=True),
        Setting("bipartite", 120, 0, 0.6),
    ],
    ids=lambda setting: setting.family,
)
def test_the_search_tells_a_mixed_chain_from_its_start(setting):
    rng = np.random.default_rng(1)
    assert is_fair(differences(setting, 60, rng)[0])
    assert not is_fair(differences(setting, 60, rng, sweeps=0)[0])


def heavy_tail(n, exponent, least):
    degrees = (least * ((np.arange(n) + 0.5) / n) ** (-1 / (exponent - 1))).astype(int)
    return np.minimum(degrees, 3 * n // 4)


@pytest.mark.slow
@pytest.mark.parametrize("directed", [False, True])
def test_drawing_the_hubs_first_is_fair(directed):
    """A canonical sample is exactly uniform among the graphs with its degrees."""
    n, rng = 4000, np.random.default_rng(2)
    expected = heavy_tail(n, 2.3, 2)
    source = sc.Canonical({"arc": np.c_[expected, expected]} if directed else {"edge": expected})
    weights, hub = np.log(expected), expected > 20

    def figures(edges):
        u, v = np.vstack([edges, edges[:, ::-1]]).T
        around, hubs = np.bincount(u, weights[v], n), np.bincount(u, hub[v], n)
        return [weights @ around, hubs @ hub, hubs @ hubs, hubs @ (expected * ~hub), *around[:5]]

    mixed, unmixed = [], []
    for _ in range(60):
        graph = source.sample(rng).project()
        model, theirs = sc.models.configuration(graph), np.array(figures(graph.edges))
        mixed.append(figures(model.sample(rng).project().edges) - theirs)
        assert model._sampler.routes() == ["pilot, hubs first"]
        if len(unmixed) < 25:
            unmixed.append(figures(model.sample(rng, sweeps=0).project().edges) - theirs)
    assert is_fair(np.array(mixed))
    assert not is_fair(np.array(unmixed))


@pytest.mark.slow
def test_a_hub_that_nearly_fills_its_block_is_mixed():
    """Its few non-neighbours have low degrees, so a random swap seldom finds them."""
    n, rng = 300, np.random.default_rng(3)
    weights = np.r_[500, np.geomspace(0.02, 1, n - 1)]
    pairs = np.array(list(combinations(range(n), 2)))
    odds, rows = weights[pairs].prod(axis=1), []
    blocks = np.r_[np.zeros(n, int), 1, 1]
    for _ in range(40):
        edges = np.vstack([pairs[rng.random(len(odds)) * (1 + odds) < odds], [(1, n), (2, n + 1)]])
        known = sc.Microcanonical.from_configuration(sc.Graph(edges), blocks=blocks)
        drawn = known.sample(rng).project().edges
        degrees = np.bincount(edges.ravel())
        rows.append(
            np.diff([degrees[e[e.min(axis=1) == 0].max(axis=1)].sum() for e in (edges, drawn)])
        )
    assert is_fair(np.array(rows))


def test_the_chain_is_long_enough_and_half_of_it_is_not():
    """The start is far from uniform, and short chains show how quickly that fades."""
    degrees = np.linspace(60, 240, 300).astype(int)
    degrees[-1] += degrees.sum() % 2
    model = sc.models.configuration(degrees)

    def products(n, sweeps=None):
        return [degrees[s["edge"]].prod(axis=1).sum() for s in model.samples(n, 4, sweeps=sweeps)]

    mixed = products(20, 60)
    start, later = (
        np.abs(np.mean(products(5, s)) - np.mean(mixed)) / np.std(mixed) for s in (0, 4)
    )
    assert later > 3
    left = (later / start) ** (model.sample(0).mixing.sweeps / 4)
    worst = degrees.sum() ** 0.5  # The standard deviations by which any start can be off.
    assert worst * left < 0.02 < worst * left**0.5


@pytest.mark.parametrize(
    ("degrees", "share"),
    [
        ({"edge": [6] * 5000}, 1),
        ({"triangle": [1, 30] * 12 + [21]}, None),
        ({"edge": [200] * 400}, 1 / 200),  # A trade is one proposal for a whole row.
    ],
    ids=["formula", "pilot", "Curveball"],
)
def test_the_chain_makes_the_sweeps_that_it_reports(degrees, share):
    sample = sc.Microcanonical(degrees).sample(0, method="chain")
    made = sample._moves[:, 0].sum() / len(sample.slots) / sample.mixing.sweeps
    assert made == pytest.approx(share, rel=0.02) if share else made >= 1


def test_the_formula_leaves_no_more_of_a_start_than_it_promises():
    """A sweep leaves an edge in place with a probability of e^-4, and e^-6 is promised."""
    sample = sc.Microcanonical({"edge": [6] * 5000}).sample(0, method="chain")
    assert sample.mixing.basis == "formula"
    assert 6 <= 4 * sample.mixing.sweeps < 12


def test_a_sample_says_why_it_can_be_trusted():
    assert sc.models.configuration([1] * 10).sample(0).mixing == sc.Mixing("exact")
    assert sc.models.configuration([10] * 20_000).sample(0).mixing == sc.Mixing("formula")
    star = nx.wheel_graph(["hub", *range(2000)])
    star.remove_edges_from([("hub", v) for v in range(6)])
    model = sc.models.configuration(star)
    mixing = model.sample(0).mixing
    assert (mixing.basis, mixing.shown) == ("pilot", True)
    assert "'hub'" in mixing.slowest and "'hub'" in str(mixing)
    assert mixing.sweeps >= 6 * mixing.relaxation
    assert model.sample(0, sweeps=2).mixing == sc.Mixing("given", 2, shown=False)


@pytest.mark.parametrize("family", ["graph", "blocks", "mutual pairs", "disjoint triangles"])
def test_the_pilot_depends_on_neither_seeds_nor_earlier_samples(family):
    planter = Planter(Setting(family, 30, -2, 1.2))
    first = planter.model_of(planter.plant(np.random.default_rng(5)))
    second = pickle.loads(pickle.dumps(first))
    earlier, later, alone = first.sample(1), first.sample(2), second.sample(2)
    assert earlier.mixing.basis == "pilot" and earlier.mixing.slowest == alone.mixing.slowest
    assert np.array_equal(later.slots, alone.slots)


@pytest.mark.slow
@pytest.mark.parametrize("atom", ["edge", "arc"])
def test_threads_do_not_change_a_sample_with_hubs(atom):
    degrees = heavy_tail(100_000, 2.3, 2)
    degrees[-1] += degrees.sum() % 2
    degrees = degrees if atom == "edge" else np.c_[degrees, degrees[::-1]]
    one, two = (sc.Microcanonical({atom: degrees}).sample(1, threads) for threads in (1, 2))
    assert np.array_equal(one.slots, two.slots) and find_clash(one, False) is None


@pytest.mark.slow
def test_a_model_that_cannot_be_mixed_is_refused():
    """In a projective plane every pair is taken, and two points are linked through all lines."""
    lines = (np.arange(31)[:, None] + [0, 1, 3, 8, 12, 18]) % 31
    system = sc.Configuration({"clique-6": lines}, 31)
    model = sc.Microcanonical.from_configuration(system, disjoint=True)
    with pytest.raises(
        sc.SubconfError, match=r"(vertex \d+|'clique-6') had not forgotten.*sweeps="
    ):
        model.sample(0)
    sample = model.sample(0, sweeps=10)
    assert not sample.mixing.shown and find_clash(sample, True) is None


def test_a_rigid_model_is_not_refused():
    threshold = sc.Graph([(u, v) for v in range(1, 60, 2) for u in range(v)])
    sample = sc.models.configuration(threshold).sample(0)
    assert {*map(frozenset, sample["edge"].tolist())} == {*map(frozenset, threshold.edges.tolist())}
    assert "two chains never differed" in str(sample.mixing)


@pytest.mark.slow
def test_a_failed_search_names_the_atom_that_it_failed_on():
    """Two triangles on four vertices must share an edge."""
    atoms = [sc.Atom([(0, 1), (1, 2), (0, 2)], vertex_labels=[i] * 3) for i in range(40)]
    degrees = {atom: np.zeros(240, int) for atom in atoms}
    for i, atom in enumerate(atoms):
        degrees[atom][6 * i : 6 * i + 6] = [2, 2, 1, 1, 0, 0] if i == 27 else 1
    with pytest.raises(sc.SubconfError, match=r"\[27,27,27\]' was found"):
        sc.Microcanonical(degrees, disjoint=True).sample(0)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.sampled_from(list(FAMILIES)), st.integers(0, 10**6), st.sampled_from([None, 0, 1.5]))
def test_every_chain_keeps_the_constraints(family, seed, sweeps):
    rng = np.random.default_rng(seed)
    setting = Setting(family, int(rng.integers(5, 14)), rng.uniform(-2, 3), 1.2)
    planter = Planter(setting)
    model = sc.Microcanonical.from_configuration(planter.plant(rng), **planter.options)
    sample = model.sample(seed, method="chain", sweeps=sweeps)
    assert meets(sample, model.constraints) and find_clash(sample, model.disjoint) is None


@pytest.mark.slow
def test_the_one_arc_in_a_block_of_two_turns_both_ways():
    """No swap can turn it, as it would first have to be a loop."""
    arcs = [(0, 1), (1, 2), (3, 0), (0, 4), (5, 1)]
    arcs += [(v, 2 + (v + step) % 100) for v in range(2, 102) for step in (3, 4)]
    blocks = np.arange(102) < 2
    model = sc.Microcanonical.from_configuration(sc.Graph(arcs, directed=True), blocks=blocks)
    forward = sum([0, 1] in s.project().edges.tolist() for s in model.samples(300, rng=6))
    # Otherwise each of the two sends and receives two arcs or none, with a quarter of the ways.
    assert stats.binomtest(forward, 300, 0.8).pvalue > LEVEL


@pytest.mark.slow
@pytest.mark.parametrize("lacking", [0, 3])
def test_two_full_hubs_share_their_leaves_evenly(lacking):
    """They have the same degree, so by symmetry they have as many leaves on average."""
    core = 400
    model = sc.models.configuration([core + 3 - lacking] * 2 + [1] * 4 + [8] * core)
    rows = []
    for sample in model.samples(60, rng=7):
        ends = np.sort(sample["edge"])
        hubs = ends[(ends[:, 0] < 2) & (ends[:, 1] >= 2) & (ends[:, 1] < 6)]
        rows.append(np.bincount(hubs[:, 1] - 2, 1 - 2 * hubs[:, 0], 4))
    assert is_fair(np.column_stack([rows, np.sum(rows, axis=1)]))
    assert "hubs first" not in model._sampler.routes()[0]


def test_pools_that_the_pilot_leaves_still_are_mixed_in_a_sample():
    # A ring of sparse blocks of 12, in the first of which one vertex is joined to all others.
    rng, size, n = np.random.default_rng(3), 12, 2400
    tails = rng.integers(n, size=n)
    ends = np.column_stack([tails, (tails // size * size + size + rng.integers(size, size=n)) % n])
    ends = np.unique([*ends, *((0, v) for v in range(1, size))], axis=0)
    graph = sc.Graph(ends, n)
    model = sc.Microcanonical.from_configuration(graph, blocks=np.arange(n) // size)
    samples = [set(map(frozenset, c.project().edges.tolist())) for c in model.samples(41, rng=1)]
    assert model.sample(0).mixing.basis == "pilot"
    # The graph is itself a uniform sample, so the others share no more with it than among them.
    observed = set(map(frozenset, ends.tolist()))
    with_start, with_first = (
        [len(s & other) for s in samples[1:]] for other in (observed, samples[0])
    )
    assert abs(np.mean(with_start) - np.mean(with_first)) < 2 * np.std(with_first)
