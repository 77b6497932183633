"""Samples meet their constraints, and constraints that cannot be met are refused."""

import os
import pickle
import random
import signal
import subprocess
import sys
import threading

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networkx.algorithms import threshold
from scipy import stats

import subconf as sc
from subconf.structure.catalogue import as_atom

Model = sc.Microcanonical
quick = settings(max_examples=150, derandomize=True, deadline=None)


def simple_degrees(config):
    """Graph refuses loops and repeats, so these are the degrees of a simple graph."""
    edges = [rows[:, edge[:2]] for atom, rows in config.items() for edge in atom.edges]
    return sc.Graph(np.concatenate(edges), config.n_vertices, config.atoms.directed).degrees()


def power_law(n, exponent, least=1, multiple=2):
    degrees = (least * ((np.arange(n) + 0.5) / n) ** (-1 / (exponent - 1))).astype(int)
    degrees[-1] += -degrees.sum() % multiple
    return degrees


def test_degrees_never_shrink():
    samples = list(sc.models.configuration([4, 3, 3, 2, 1, 1]).samples(200, rng=0))
    assert all(simple_degrees(sample).tolist() == [4, 3, 3, 2, 1, 1] for sample in samples)
    assert len({frozenset(map(frozenset, s["edge"].tolist())) for s in samples}) == 5


def test_placed_triangles_are_not_all_triangles():
    model = Model({"edge": [0, 1, 1, 0, 0], "triangle": [2, 1, 1, 1, 1]}, disjoint=True)
    for sample in model.samples(20, rng=0):
        assert simple_degrees(sample).tolist() == [4, 3, 3, 2, 2]
        assert len(sample["triangle"]) == 2
        assert sum(nx.triangles(sample.project().to_networkx()).values()) == 3 * 3


@quick
@given(st.lists(st.integers(0, 9), max_size=10))
def test_edges_are_refused_exactly_when_no_graph_exists(degrees):
    if nx.is_graphical(degrees):
        assert simple_degrees(sc.models.configuration(degrees).sample(0)).tolist() == degrees
    else:
        with pytest.raises(sc.SubconfError, match=r"impossible|odd"):
            sc.models.configuration(degrees)


@quick
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=24))
def test_arcs_are_refused_exactly_when_no_digraph_exists(arcs):
    degrees = np.column_stack([np.bincount(ends, minlength=6) for ends in zip(*arcs, strict=True)])
    if nx.is_digraphical(degrees[:, 1].tolist(), degrees[:, 0].tolist()):
        sample = sc.models.configuration(degrees).sample(0, method="chain")
        assert np.array_equal(simple_degrees(sample), degrees)
    else:
        with pytest.raises(sc.SubconfError, match="impossible"):
            sc.models.configuration(degrees)


@pytest.mark.slow
@quick
@given(
    st.sampled_from([("edge", "paw", "cycle-4"), ("arc", "mutual", "bi-fan")]),
    st.lists(st.tuples(st.integers(0, 2), st.permutations(range(9))), min_size=1, max_size=12),
    st.sampled_from(["orbit", "atom", "total", "counts"]),
    st.sampled_from([{}, {"multi": True}, {"disjoint": True}, {"disjoint": "dyads"}]),
    st.sampled_from([None, [0, 0, 0, 0, 1, 1, 1, 2, 2]]),
    st.integers(1, 3),
)
def test_a_sample_defines_the_model_that_drew_it(names, copies, constrain, rules, blocks, scale):
    rows = {name: [] for name in names}
    for index, row in copies:
        rows[names[index]].append(row[: as_atom(names[index]).order])
        try:
            Model.from_configuration(sc.Configuration(rows, 9), **rules)
        except sc.SubconfError:
            rows[names[index]].pop()
    model = Model.from_configuration(sc.Configuration(rows, 9), constrain, blocks, **rules)
    model = model.scaled(scale)

    def constraints_of(config):
        checked = sc.Configuration(dict(config.items()), config.n_vertices)
        held = Model.from_configuration(checked, constrain, blocks and blocks * scale, **rules)
        counts = dict(zip(held.atoms, held.constraints.counts.tolist(), strict=True))
        pools = map(held.constraints.entries, range(held.constraints.n_pools))
        arrays = held.constraints.vertices, held.constraints.degrees
        return counts, sorted([array[pool].tolist() for array in arrays] for pool in pools)

    assert constraints_of(model.sample(0, method="chain")) == constraints_of(model._start)


@pytest.mark.slow
@pytest.mark.parametrize(
    "degrees",
    [
        [299] * 300,
        [298] * 300,
        [5000] + [1] * 5000,
        [3001] * 2 + [2] * 3000,
        threshold.degree_sequence(list("d" + "iid" * 100)),
        threshold.degree_sequence(list("d" + ("i" * 200 + "d") * 10)),
        np.column_stack([np.arange(200), np.arange(200)[::-1]]),
        power_law(5000, 2.1),
        np.column_stack([power_law(5000, 2.1)] * 2),
    ],
)
def test_tight_sequences_succeed(degrees):
    assert np.array_equal(simple_degrees(sc.models.configuration(degrees).sample(0)), degrees)


def test_tight_atoms_succeed():
    assert Model({"triangle": [7] * 15}, disjoint=True).sample(0).project().n_edges == 105
    assert Model({"triangle": [300] + [1] * 600}, disjoint=True).sample(0).project().n_edges == 900
    packed = Model(counts={"edge": 500, "triangle": 220}, n_vertices=50, disjoint=True)
    assert simple_degrees(packed.sample(0)).sum() == 2 * 1160
    assert Model(counts={"edge": 4950}, n_vertices=100).sample(0).project().n_edges == 4950
    assert len(Model({"edge": [4, 4, 2, 1, 1]}, multi=True).sample(0)["edge"]) == 6


@pytest.mark.slow
def test_tight_edges_succeed_among_other_atoms():
    scores = [[v, 39 - v] for v in range(40)]
    assert sc.models.configuration(scores, disjoint="dyads").sample(0).project().n_edges == 780
    nested = threshold.degree_sequence(list("d" + "iid" * 40))
    model = Model({"edge": [*nested, 0, 0, 0], "triangle": [0] * 121 + [1] * 3}, disjoint=True)
    assert simple_degrees(model.sample(0)).tolist() == [*nested, 2, 2, 2]


LARGE = {
    "repair": lambda: Model({"edge": np.full(60_000, 10), "triangle": np.full(60_000, 4)}),
    "hubs": lambda: Model({"edge": power_law(60_000, 2.5, 2)}),
    "arcs": lambda: Model({"arc": np.full((50_000, 2), 6)}),
    "disjoint": lambda: Model(
        {"edge": power_law(30_000, 2.8, 2), "clique-4": np.full(30_000, 2)}, disjoint=True
    ),
    "free": lambda: Model(counts={"edge": 200_000}, n_vertices=5000),
    "blocks": lambda: Model.from_configuration(
        LARGE["repair"]().sample(0).project(), blocks=np.arange(60_000) % 300
    ),
    "crowded blocks": lambda: Model.from_configuration(
        Model({"edge": np.full(12_000, 6)}).sample(0).project(), blocks=np.arange(12_000) // 3
    ),
    "many parts": lambda: Model.from_configuration(LARGE["blocks"]()._start),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LARGE)
def test_large_samples_are_valid_and_the_same_on_any_threads(name):
    model = LARGE[name]()
    sample = model.sample(3, threads=1)
    # A new model, so that its pilot run has the threads too.
    assert np.array_equal(sample.slots, LARGE[name]().sample(3, threads=3).slots)
    assert not np.array_equal(sample.slots, model.sample(4).slots)
    for shape, atoms in model.atoms.spans():
        rows = np.sort(sample._rows(atoms, shape.order), axis=1)
        assert (rows[:, 1:] != rows[:, :-1]).all()
    constrain = {"free": "counts"}.get(name, "orbit")
    blocks = model.constraints.blocks
    again = Model.from_configuration(sample, constrain, blocks, disjoint=model.disjoint)
    for array in ("counts", "vertices", "degrees"):
        assert np.array_equal(getattr(again.constraints, array), getattr(model.constraints, array))


def test_a_sample_says_how_it_was_drawn():
    assert Model({"edge": [1] * 1000}).sample(0).method == "exact"
    assert Model({"edge": [10] * 20_000}).sample(0).method == "repair"
    assert Model({"edge": [4] * 20_000}).sample(0, method="exact").method == "exact"
    sample = Model({"edge": power_law(5000, 2.3)}).sample(0)
    assert sample.method == "chain"
    assert 0 < sample.acceptance[as_atom("edge")] < 1


def test_pools_follow_the_callers_numbering():
    centres, ends = [2, 0, 0, 0, 0], [0, 1, 1, 1, 1]
    pools = [sc.Pool([("star-3", 0)], centres), sc.Pool([("path-3", 0)], [1] * 4, [4, 3, 2, 1])]
    for model in (
        Model(counts={"path-3": 2}, pools=pools),
        Model({"star-3": np.column_stack([centres, ends])}),
    ):
        assert model.sample(0)["path-3"][:, 1].tolist() == [0, 0]


def test_scaling_adds_named_replicas():
    graph = nx.les_miserables_graph()
    sample = sc.models.configuration(graph).scaled(3).sample(0).project()
    assert sample.degrees().tolist() == [degree for _, degree in graph.degree()] * 3
    assert sample.names[[0, 77, 154]].tolist() == ["Napoleon", "Napoleon~1", "Napoleon~2"]
    assert max(map(len, nx.connected_components(sample.to_networkx()))) > 2 * 77
    numbered = sc.models.configuration(sc.Graph([(0, 1)], names=["7", "42"])).scaled(2)
    assert numbered.names.tolist() == ["7", "42", "107", "142"]


@pytest.mark.slow
def test_a_seed_gives_the_same_edges_everywhere_and_touches_no_global_state():
    before = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    model = sc.models.configuration([3] * 8)
    graphs = {frozenset(map(frozenset, model.sample(seed)["edge"].tolist())) for seed in range(20)}
    assert len(graphs) >= 18
    assert before == (random.getstate(), np.random.get_state()[1].tolist())  # noqa: NPY002
    code = (
        "import subconf as sc; print(sc.models.configuration([3] * 8).sample(7)['edge'].tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    for same in (model, pickle.loads(pickle.dumps(model))):
        assert printed.strip() == str(same.sample(np.random.default_rng(7))["edge"].tolist())


def test_ctrl_c_ends_a_long_chain_and_leaves_the_model_whole():
    graph = sc.as_graph(nx.random_regular_graph(3, 1000, seed=0))
    edges, model = graph.edges.copy(), sc.models.configuration(graph)
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        model.sample(0, sweeps=1e12 / 3000)
    assert np.array_equal(graph.edges, edges)
    assert simple_degrees(model.sample(0)).tolist() == [3] * 1000


def test_the_callers_degrees_are_neither_altered_nor_kept():
    degrees = np.array([2, 1, 1], np.int32)
    model = Model({"edge": degrees})
    assert degrees.tolist() == [2, 1, 1]
    degrees[:] = 0
    assert simple_degrees(model.sample(0)).tolist() == [2, 1, 1]


OVERLAPPING = sc.Configuration({"triangle": [(0, 1, 2)], "edge": [(1, 0)]}, 3)
OPPOSITE = sc.Graph([(0, 1), (1, 0)], directed=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Model({"edge": [1, -1]}), "vertex 1 in 'edge' is -1.*negative"),
        (lambda: Model({"edge": [1, 1.5]}), "vertex 1 in 'edge' is 1.5.*whole"),
        (lambda: Model({"edge": [np.nan, 1]}), "vertex 0 in 'edge'.*NaN"),
        (lambda: Model({"edge": [np.inf, 1]}), "vertex 0 in 'edge' is inf"),
        (lambda: Model({"edge": [2**70, 2]}), "vertex 0 in 'edge'.*above"),
        (lambda: Model({"edge": ["1", "1"]}), "numbers"),
        (lambda: Model({"edge": [3, 2, 2]}), "sum to 7, which is odd"),
        (lambda: Model({"edge": [3, 2, 2]}, multi=True), "sum to 7, which is odd"),
        (lambda: Model({"triangle": [1] * 4}), "'triangle' sum to 4.*divisible by 3"),
        (lambda: Model({"arc": [[1, 0], [0, 2]]}), "position 1 of 'arc' sum to 2.*need 1"),
        (lambda: Model({"edge": [1, 1], "triangle": [1, 1, 1]}), "lengths differ.*'triangle'"),
        (lambda: Model({"paw": np.ones((4, 2))}), "'paw' must have the shape"),
        (lambda: Model({"edge": [4, 4, 2, 1, 1]}), "vertex 0.*no simple graph"),
        (lambda: Model({"edge": [5, 1, 1, 1]}, multi=True), "vertex 0 has degree 5"),
        (lambda: Model({"triangle": [2, 2, 1, 1]}, disjoint=True), "vertex 0 needs 4"),
        (lambda: Model({"triangle": [3, 3, 2, 1]}).sample(0), "'triangle' was found"),
        (lambda: Model(counts={"edge": 7}, n_vertices=4), "at most 6"),
        (lambda: Model(counts={"clique-5": 1}, n_vertices=4), "5 distinct vertices"),
        (lambda: Model(counts={"triangle": 3}, n_vertices=4, disjoint=True), "need 9 edges"),
        (lambda: Model(counts={"edge": -1}, n_vertices=4), "count of 'edge'.*negative"),
        (lambda: Model(counts={"edge": 1}), "n_vertices"),
        (lambda: Model(counts={"edge": 2}, degrees=[1, 1]), "sum to 2.*need 4"),
        (lambda: Model(counts={"edge": 1}, n_vertices=2**31), "2\\^31"),
        (lambda: Model({"edge": [1, 1]}).scaled(2**31), "2\\^31"),
        (lambda: Model({"edge": [1, 1]}).scaled(0), "positive number"),
        (lambda: Model(counts={"edge": 10**13}, n_vertices=10**9).sample(0), "GiB of memory"),
        (lambda: Model(counts={"arc": 1}, pools=[sc.Pool([("arc", 0)], [1, 0])]), "in no pool"),
        (lambda: Model(counts={"edge": 1}, pools=[sc.Pool([("edge", 0)])] * 2), "in both pool"),
        (
            lambda: Model(
                counts={"arc": 1}, pools=[sc.Pool([("arc", 0)], [1, 0]), sc.Pool([("arc", 1)])]
            ),
            "free pools",
        ),
        (lambda: Model({"edge": [1, 1]}, multi=True, disjoint=True), "choose one"),
        (lambda: Model({"edge": [1, 1]}).sample(method="fast"), "method must be"),
        (lambda: Model({"edge": [1, 1]}).sample(threads=0), "threads"),
        (lambda: Model({"edge": [1, 1]}).sample(rng=-1), "seed"),
        (lambda: Model({"edge": [30] * 10_000}).sample(0, method="exact"), "too rare"),
        (lambda: Model.from_configuration(OVERLAPPING, disjoint=True), "share an edge"),
        (lambda: Model.from_configuration(OPPOSITE, disjoint="dyads"), "same two vertices"),
        (lambda: Model.from_configuration(sc.Configuration({"edge": [(0, 1)] * 2}, 2)), "twice"),
    ],
)
def test_bad_input_is_refused_with_its_cause(make, cause):
    with pytest.raises(sc.SubconfError, match=cause):
        make()


def test_random_degrees_follow_their_distributions_and_fit_their_atoms():
    distributions = {
        "edge": stats.poisson(3),
        "clique-5": [0.5, 0.3, 0.2],
        "star-4": [stats.poisson(1), lambda rng, size: rng.poisson(3, size)],
    }
    degrees = sc.random_degrees(distributions, 20_000, rng=0)
    assert stats.chisquare(np.bincount(degrees["clique-5"]), [10_000, 6000, 4000]).pvalue > 1e-4
    assert degrees["star-4"].mean(axis=0) == pytest.approx([1, 3], rel=0.03)
    assert np.array_equal(Model(degrees).sample(0).degrees("star-4"), degrees["star-4"])
    assert np.array_equal(degrees["edge"], sc.random_degrees(distributions, 20_000, rng=0)["edge"])


@pytest.mark.parametrize("seed", range(20))
def test_random_degrees_stay_within_their_support(seed):
    degrees = sc.random_degrees({"clique-7": {1: 1, 4: 1}, "arc": [{0: 1, 2: 1}, 1]}, 30, rng=seed)
    assert set(degrees["clique-7"].tolist()) <= {1, 4}
    assert degrees["clique-7"].sum() % 7 == 0
    assert degrees["arc"].sum(axis=0).tolist() == [30, 30]


@pytest.mark.parametrize(
    ("distributions", "cause"),
    [
        ({"edge": 3}, "divisible by 2"),
        ({"edge": stats.norm(5)}, "whole number"),
        ({"arc": [stats.poisson(1), stats.poisson(4)]}, "disagree"),
        ({"edge": [0.5, -0.5]}, "negative"),
    ],
)
def test_bad_distributions_are_refused(distributions, cause):
    with pytest.raises(sc.SubconfError, match=cause):
        sc.random_degrees(distributions, 101, rng=0)
