"""Counting along tree decompositions, against enumeration, igraph and the other methods."""

import math
from itertools import combinations, permutations

import igraph
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import subconf as sc
from subconf.motifs.census import count_by_formulas
from subconf.motifs.decomposition import (
    SECONDS_PER_STEP,
    can_decompose,
    count_by_decomposition,
    decomposition_seconds,
)
from subconf.motifs.host import Host
from subconf.motifs.matching import search_job
from subconf.motifs.published_numbers import bipartite_motifs

as_atom = sc.atoms.as_atom


def count(graph, atoms, induced=True, per_vertex=False, labels=None, threads=1):
    return count_by_decomposition(Host(graph), atoms, induced, per_vertex, labels, threads)


def count_copies(graph, atom, induced, labels=None):
    return search_job(Host(graph), atom, induced, True, labels).run(1, None)


def with_hubs(n, m, seed):
    weights = np.arange(1, n + 1) ** -0.8
    ends = np.random.default_rng(seed).choice(n, (m, 2), p=weights / weights.sum())
    return sc.Graph(np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]]), axis=0), n)


def enumerated(graph, atom, induced, labels):
    """Counts by vertex and orbit, from every way to give the positions distinct vertices."""
    matrix = np.zeros((graph.n_vertices,) * 2, bool)
    matrix[*graph.edges.T] = matrix[*graph.edges.T[::-1]] = True
    maps = np.array(list(permutations(range(graph.n_vertices), atom.order)), int)
    maps = maps.reshape(-1, atom.order)
    for i, j in combinations(range(atom.order), 2):
        joined = (i, j) in atom.edges or (j, i) in atom.edges
        if joined or induced:
            maps = maps[matrix[maps[:, i], maps[:, j]] == joined]
    if atom.vertex_labels:
        maps = maps[(labels[maps] == atom.vertex_labels).all(axis=1)]
    counts = np.zeros((graph.n_vertices, len(atom.orbits)), int)
    np.add.at(counts, (maps, np.array(atom.orbit_of)), 1)
    return counts // atom.automorphisms


@st.composite
def cases(draw):
    """A graph with labels, and a few connected atoms, of which the first occurs in it."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, density = draw(st.integers(6, 8)), draw(st.sampled_from([0.15, 0.5, 0.85]))
    edges = {(int(rng.integers(v)), v) for v in range(1, n)}
    edges |= {pair for pair in combinations(range(n), 2) if rng.random() < density}
    labels = rng.choice(list("abc")[: draw(st.integers(1, 3))], n)
    atoms = []
    for keep in (1, 0.6):
        order = draw(st.integers(2, 6))
        inside = [(u, v) for u, v in sorted(edges) if v < order]
        tree = {v: (u, v) for u, v in inside}.values()
        moved = rng.permutation(order)
        kept = [moved[list(edge)] for edge in inside if edge in tree or rng.random() < keep]
        own = labels[np.argsort(moved)] if draw(st.booleans()) else None
        atoms.append(sc.Atom(kept, vertex_labels=own))
    return sc.Graph(sorted(edges), n), labels, atoms


@pytest.mark.slow
@settings(max_examples=80, deadline=None, derandomize=True)
@given(cases(), st.booleans())
def test_any_atoms_equal_enumeration(case, induced):
    graph, labels, atoms = case
    expected = [enumerated(graph, atom, induced, labels) for atom in atoms]
    assert expected[0].any()
    assert np.array_equal(count(graph, atoms, induced, True, labels), np.hstack(expected))
    totals = [own.sum() // atom.order for own, atom in zip(expected, atoms, strict=True)]
    assert count(graph, atoms, induced, False, labels).tolist() == [totals]


def test_six_vertices_equal_igraph():
    graph, atoms = with_hubs(24, 170, 1), sc.atoms.connected(6)
    theirs = graph.to_igraph().motifs_randesu(6)
    expected = [theirs[igraph.Graph(atom.edges).isoclass()] for atom in atoms]
    assert count(graph, atoms).tolist() == [expected] and np.count_nonzero(expected) > 100


@pytest.mark.parametrize("induced", [True, False])
def test_all_orbits_of_six_vertices_equal_the_search(induced):
    graph, atoms = with_hubs(15, 130, 2), sc.atoms.connected(6)
    expected = np.hstack([count_copies(graph, atom, induced) for atom in atoms])
    assert expected.shape == (15, 407)
    assert np.array_equal(count(graph, atoms, induced, True), expected)


@pytest.mark.parametrize("name", ["cycle-7", "cycle-8", "path-8", "clique-8", "biclique-3-4"])
def test_larger_atoms_equal_the_search(name):
    graph, atom = with_hubs(10, 400, 3), as_atom(name)
    expected = count_copies(graph, atom, False)
    assert expected.any() and np.array_equal(count(graph, [atom], False, True), expected)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("per_vertex", [False, True])
def test_a_large_sparse_graph_with_hubs_equals_the_formulas(per_vertex, threads):
    graph = with_hubs(4000, 5000, 4)  # Most of its vertices are too small for a bit set.
    ours = count(graph, sc.atoms.connected(5), True, per_vertex, threads=threads)
    assert np.array_equal(ours, count_by_formulas(graph, 5, True, per_vertex, 1))


def test_all_bipartite_positions_equal_the_search():
    graph = sc.Graph(np.argwhere(np.random.default_rng(5).random((9, 8)) < 0.55) + np.array([0, 9]))
    labels = np.array(["bee"] * 9 + ["plant"] * 8)
    atoms = [atom for size in range(2, 7) for atom in bipartite_motifs(size, ("bee", "plant"))]
    expected = np.hstack([count_copies(graph, atom, True, labels) for atom in atoms])
    assert expected.shape == (17, 148) and expected.any(axis=0).all()
    assert np.array_equal(count(graph, atoms, True, True, labels), expected)


@pytest.mark.parametrize("threads", [1, 2])
def test_counts_past_64_bits(threads):
    leaves, star = 25_000, as_atom("star-6")
    graph = sc.Graph([(0, leaf) for leaf in range(1, leaves + 1)] + [(1, 2)])
    every, with_both = math.comb(leaves, 5), math.comb(leaves - 2, 3)
    assert every > 2**64
    assert count(graph, [star], False, threads=threads).tolist() == [[every]]
    assert count(graph, [star], threads=threads).tolist() == [[every - with_both]]
    by_vertex = count(graph, [star], False, True, threads=threads)
    assert by_vertex[[0, 7]].tolist() == [[every, 0], [0, math.comb(leaves - 1, 4)]]


def test_layers_are_merged():
    plain, atoms = with_hubs(12, 50, 6), sc.atoms.connected(6)
    twice = np.vstack([plain.edges, plain.edges[::2]])
    layered = sc.Graph(twice, 12, layers=np.arange(len(twice)) >= plain.n_edges)
    assert np.array_equal(count(layered, atoms, True, True), count(plain, atoms, True, True))


def test_atoms_that_cannot_occur_have_zeros():
    atoms, labels = [as_atom("triangle[a,a,b]")], np.array(list("aba"))
    for graph in (sc.Graph([], 3), sc.Graph([(0, 1), (1, 2)])):
        assert count(graph, atoms, True, True, labels).tolist() == [[0, 0]] * 3
        assert decomposition_seconds(Host(graph), atoms, True, True, labels) == 0


def test_which_atoms_are_taken():
    assert all(can_decompose(as_atom(name)) for name in ("edge", "cycle-8", "path-3[a,b,a]"))
    others = ["clique-1", "cycle-9", "arc", sc.Atom([(0, 1), (2, 3)]), sc.Atom([(0, 1, "work")])]
    others.append(sc.Atom([(0, 0), (0, 1)]))
    assert not any(can_decompose(as_atom(atom)) for atom in others)


def test_counts_past_the_limits_are_refused():
    hub = sc.Graph(np.column_stack([np.zeros(300_000, int), np.arange(1, 300_001)]))
    for graph, induced, reason in ((hub, False, "2\\^127"), (with_hubs(9, 20, 7), True, "other")):
        arguments = [as_atom("star-8")], induced, False, None
        assert decomposition_seconds(Host(graph), *arguments) == math.inf
        with pytest.raises(sc.SubconfError, match=reason):
            count(graph, *arguments)


def test_the_estimate_is_near_the_steps_that_are_taken():
    graph, atoms, done = with_hubs(150, 700, 9), sc.atoms.connected(6), np.zeros(1, np.int64)
    count_by_decomposition(Host(graph), atoms, True, False, None, 1, done)
    expected = decomposition_seconds(Host(graph), atoms, True, False, None) / SECONDS_PER_STEP
    assert expected / 2 < done[0] < 2 * expected


def test_the_estimate_is_repeatable_and_tells_hours_from_moments():
    def estimate(graph):
        return decomposition_seconds(Host(graph), sc.atoms.connected(6), True, False, None)

    sparse = with_hubs(300, 600, 8)
    dense = sc.Graph(np.argwhere(np.tril(np.random.default_rng(8).random((700, 700)) < 0.5, -1)))
    assert 0 < estimate(sparse) == estimate(sparse) < 1 and estimate(dense) > 3600


def test_no_plan_is_made_that_would_take_longer_than_the_other_method():
    arguments = Host(with_hubs(9, 20, 7)), [as_atom("star-7")], True, False, None
    assert (
        decomposition_seconds(*arguments, 0.01) == math.inf > decomposition_seconds(*arguments, 5)
    )
