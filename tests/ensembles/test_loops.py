"""Atoms with loops, in both ensembles, against enumeration."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

import subconf as sc

from support import brute_force
from support.enumeration import automorphisms

LOOP = sc.Atom([(0, 0)])
REGULATOR = sc.Atom([(0, 0), (0, 1)], directed=True)
TAILED = sc.Atom([(0, 0), (0, 1)])
CORNER = sc.Atom([(0, 0), (0, 1), (0, 2), (1, 2)])
AT_WORK = sc.Atom([(0, 0), (0, 1, "work")])

MODELS = {
    "regulators": {"degrees": {REGULATOR: [[1, 1], [1, 0], [1, 1], [0, 1]]}},
    "regulators and arcs": {"degrees": {REGULATOR: [2, 1, 1, 0], "arc": [1, 1, 1, 1]}},
    "one pool for both ends": {"degrees": {TAILED: [2, 2, 1, 1]}},
    "authors": {"degrees": [2, 2, 2, 1], "counts": {LOOP: 2, "edge": 1, "triangle": 1}},
    "free": {"counts": {TAILED: 2, LOOP: 1}, "n_vertices": 4},
    "corners": {"degrees": {CORNER: [2, 1, 1, 1, 1]}, "counts": {LOOP: 1}},
    "layers": {"counts": {AT_WORK: 1, "0-1@lunch": 1, LOOP: 1}, "n_vertices": 3},
}
RULES = [{}, {"multi": True}, {"disjoint": True}, {"disjoint": "dyads"}]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1), st.booleans())
def test_symmetry_and_names_respect_loops(pairs, directed):
    edges = sorted(pairs if directed else {tuple(sorted(pair)) for pair in pairs})
    atom = sc.Atom(edges, directed, order=5)
    group = automorphisms({"edges": edges, "directed": directed, "vertex_labels": [0] * 5})
    assert atom.automorphisms == len(group)
    assert set(atom.orbits) == {tuple(sorted({g[i] for g in group})) for i in range(5)}
    assert atom == sc.Atom([(4 - u, 4 - v) for u, v in edges], directed, order=5)
    assert (atom == sc.Atom([e for e in edges if e[0] != e[1]], directed, order=5)) == (
        not atom.loops
    )
    assert sc.atoms.as_atom(atom.name) == atom


def test_loops_project_to_the_loops_of_the_graph():
    config = sc.Configuration({REGULATOR: [(3, 0), (3, 1)], LOOP: [(2,)], "arc": [(3, 0)]}, 5)
    graph, holders = config.project(multiplicity=True)
    assert graph.directed and graph.loops.tolist() == [2, 3]
    assert graph.edges.tolist() == [[3, 0], [3, 1]] and holders.tolist() == [2, 1]


@pytest.mark.parametrize("rule", RULES, ids=str)
@pytest.mark.parametrize("name", MODELS)
def test_microcanonical_entropy_is_that_of_enumeration(name, rule):
    model = sc.Microcanonical(**MODELS[name], **rule)
    law = brute_force.microcanonical_law(model)
    assert model.entropy() == pytest.approx(-sum(p * math.log(p) for p in law.values()))
    copies, chance = next(iter(law.items()))
    config = brute_force.configuration_of(model, copies)
    assert model.log_probability(config) == pytest.approx(math.log(chance))


@pytest.mark.slow
@pytest.mark.parametrize(("method", "rule"), [("auto", {}), ("chain", {"disjoint": True})], ids=str)
@pytest.mark.parametrize("name", ["one pool for both ends", "authors", "corners"])
def test_microcanonical_samples_are_uniform(name, method, rule):
    model = sc.Microcanonical(**MODELS[name], **rule)
    law = brute_force.microcanonical_law(model)
    seen = Counter(map(brute_force.copies_of, model.samples(400, rng=1, threads=1, method=method)))
    assert set(seen) <= set(law)
    assert chisquare([seen[copies] for copies in law]).pvalue > 1e-4


def test_disjoint_copies_may_not_share_a_loop():
    config = sc.Configuration({REGULATOR: [(0, 1), (0, 2)]}, 3)
    with pytest.raises(sc.SubconfError, match="share an edge"):
        sc.Microcanonical.from_configuration(config, disjoint=True)
    with pytest.raises(sc.SubconfError, match="vertex 0 has a loop in 2 copies"):
        sc.Microcanonical({REGULATOR: [[2, 0], [0, 1], [0, 1]]}, disjoint=True)
    model = sc.Microcanonical({TAILED: [3] * 200})
    assert len(model.sample(0).project().loops) < 200
    model = sc.Microcanonical({TAILED: [1, 2] * 100}, disjoint=True)
    assert len(model.sample(0).project().loops) == 150


@pytest.mark.parametrize("name", ["regulators and arcs", "authors", "free", "layers"])
def test_canonical_fit_meets_the_constraints_by_enumeration(name):
    stated = dict(MODELS[name])
    if name == "regulators and arcs":
        stated["degrees"] = {REGULATOR: [2, 1.5, 1, 1], "arc": [1, 1, 1, 1]}
    model = sc.Canonical(**stated)
    held, chances = (
        model.constraints,
        {c: w / (1 + w) for c, w in brute_force.copy_weights(model).items()},
    )
    counts, degrees = np.zeros(len(model.atoms)), np.zeros((held.n_pools, model.n_vertices))
    for (m, row), chance in chances.items():
        counts[m] += chance
        degrees[held.pools_of(m), row] += chance
    assert counts == pytest.approx(held.counts)
    for pool in np.flatnonzero(held.pool_kind == 0):
        own = held.entries(pool)
        assert degrees[pool, held.vertices[own]] == pytest.approx(held.degrees[own])
    p = np.array(list(chances.values()))
    assert model.entropy() == pytest.approx(-(p * np.log(p) + (1 - p) * np.log1p(-p)).sum())
    law = brute_force.graph_law(model) if model.n_vertices < 4 or not model.directed else None
    if law:
        joined = sum(x for edges, x in law.items() if any(e[:2] == (0, 1) for e in edges))
        assert model.expected_adjacency()[0, 1] == pytest.approx(joined)
        looped = sum(x for edges, x in law.items() if (0, 0) in edges)
        seen = np.mean([0 in sample.project().loops for sample in model.samples(400, rng=0)])
        assert abs(seen - looped) < 4 * math.sqrt(looped * (1 - looped) / 400)


def test_single_authors_as_loops_have_the_entropy_of_the_bipartite_model():
    papers, sizes = [3, 2, 2, 1, 1], [1, 1, 2, 2, 3]
    atoms = [
        (LOOP if k == 1 else sc.atoms.clique(k)).labelled([i] * k) for i, k in enumerate(sizes)
    ]
    model = sc.Microcanonical(papers, dict.fromkeys(atoms, 1))
    assert model.entropy() == pytest.approx(sc.models.bipartite(papers, sizes).entropy())
    sample = model.sample(rng=0)
    assert set(sample.project().loops) == {sample[atom].item() for atom in atoms[:2]}


@pytest.mark.parametrize("kind", [sc.Microcanonical, sc.Canonical])
def test_saved_and_scaled_models_keep_their_loops(kind, tmp_path):
    model = kind(**MODELS["layers"]).scaled(10)
    model.save(tmp_path / "model.subconf")
    sample = sc.load(tmp_path / "model.subconf").sample(rng=3)
    sc.save(sample, tmp_path / "sample.subconf")
    loops = sc.load(tmp_path / "sample.subconf").project().loops
    assert len(loops) and loops.tolist() == model.sample(rng=3).project().loops.tolist()


def test_blocks_label_the_atoms_with_loops():
    config = sc.Configuration({TAILED: [(0, 2), (3, 1), (1, 0)], LOOP: [(2,)]}, 4)
    for disjoint in (False, True):
        model = sc.Microcanonical.from_configuration(
            config, "total", [0, 0, 1, 1], disjoint=disjoint
        )
        assert model.entropy() == pytest.approx(
            math.log(len(brute_force.microcanonical_law(model)))
        )
        assert model.log_probability(config) == pytest.approx(-model.entropy())


def test_formulas_leave_loops_out_of_degrees():
    plain, looped = (sc.Canonical(counts={a: 4000}, n_vertices=9000) for a in ("triangle", CORNER))
    assert looped.degree_distribution(method="formula") == pytest.approx(
        plain.degree_distribution(method="formula")
    )
    assert looped.transitivity(method="formula") == pytest.approx(
        plain.transitivity(method="formula")
    )


def test_a_motif_with_a_loop_is_counted_and_predicted():
    model = sc.Microcanonical({REGULATOR: [[1, 0], [0, 1]] * 20, "arc": [1] * 40})
    graph = model.sample(rng=0).project()
    wanted = np.isin(graph.edges[:, 0], graph.loops).sum()
    assert sc.count_motifs(graph, atoms=[REGULATOR], induced=False)[REGULATOR] == wanted
    # Half of the 20 single arcs start at a vertex with a loop, and a few repeat another arc.
    assert model.subgraph_count(REGULATOR, induced=False) == pytest.approx(29.7, rel=0.03)
    assert model.subgraph_count(LOOP) == 20


def test_a_saved_atom_keeps_its_hyperedges(tmp_path):
    model = sc.Microcanonical({"0-1-2,0-1": np.tile([[1, 0], [1, 0], [0, 1]], (5, 1))})
    model.save(tmp_path / "model.subconf")
    assert sc.load(tmp_path / "model.subconf").sample(rng=1).atoms[0].name == "0-1-2,0-1"
