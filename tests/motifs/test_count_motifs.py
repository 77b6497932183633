"""Motif counts against enumeration, igraph, ORCA and published values."""

import csv
import json
import math
from collections import Counter
from functools import cache
from itertools import combinations, permutations

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import subconf as sc
from subconf.motifs.host import Host
from subconf.motifs.matching import search_job

from support.files import DATA, read_noting

KINDS = [(size, False) for size in (2, 3, 4, 5)] + [(size, True) for size in (2, 3, 4)]


def count_copies(graph, atom, induced, per_vertex, labels, threads):
    return search_job(Host(graph), atom, induced, per_vertex, labels).run(threads, None)


def random_graph(n, p, seed, directed=False, skew=0.0):
    rng = np.random.default_rng(seed)
    weight = rng.permutation(np.arange(1, n + 1) ** -skew)
    present = rng.random((n, n)) < p * np.outer(weight, weight) / weight.mean() ** 2
    present &= ~np.eye(n, dtype=bool) if directed else np.tri(n, k=-1, dtype=bool)
    return sc.Graph(rng.permutation(np.argwhere(present)), n, directed)


def edge_set(edges, directed, moved):
    arcs = {(moved[u], moved[v], *layer) for u, v, *layer in edges}
    return arcs if directed else arcs | {(v, u, *layer) for u, v, *layer in arcs}


def enumerated(graph, atom, induced, labels=None):
    """Counts by vertex and orbit, from every way to lay the atom on the graph."""
    edges = graph.edges.tolist()
    if atom.layered:
        edges = [(*edge, layer) for edge, layer in zip(edges, graph.layers.tolist(), strict=True)]
    present = edge_set(edges, graph.directed, range(graph.n_vertices))
    counts = np.zeros((graph.n_vertices, len(atom.orbits)), int)
    for subset in combinations(range(graph.n_vertices), atom.order):
        inside = {edge for edge in present if edge[0] in subset and edge[1] in subset}
        for vertices in permutations(subset):
            if atom.vertex_labels and tuple(labels[v] for v in vertices) != atom.vertex_labels:
                continue
            wanted = edge_set(atom.edges, graph.directed, vertices)
            if wanted == inside if induced else wanted <= inside:
                counts[vertices, atom.orbit_of] += 1
    return counts // atom.automorphisms


@pytest.mark.slow
@pytest.mark.parametrize("induced", [True, False])
@pytest.mark.parametrize(("size", "directed"), KINDS)
def test_formulas_equal_enumeration(size, directed, induced):
    graph = random_graph(6 if directed else 7, 0.6, size, directed)
    totals = sc.count_motifs(graph, size, induced)
    by_vertex = sc.count_motifs(graph, size, induced, per_vertex=True)
    assert list(totals) == sc.atoms.connected(size, directed)
    for atom in totals:
        expected = enumerated(graph, atom, induced)
        assert np.array_equal(by_vertex[atom], expected), atom
        assert totals[atom] == expected.sum() // size


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.sampled_from(KINDS),
    st.booleans(),
    st.integers(1, 16),
    st.floats(0, 1),
    st.sampled_from([0.0, 1.0]),
    st.integers(0, 2**32),
)
def test_formulas_equal_the_matcher(kind, induced, n, p, skew, seed):
    size, directed = kind
    graph = random_graph(n, p, seed, directed, skew)
    totals = sc.count_motifs(graph, size, induced)
    by_vertex = sc.count_motifs(graph, size, induced, per_vertex=True)
    assert by_vertex.totals() == totals
    for atom in totals:
        assert np.array_equal(by_vertex[atom], count_copies(graph, atom, induced, True, None, 1))
        assert totals[atom] == count_copies(graph, atom, induced, False, None, 1).item()


@cache
def igraph_class(size, number, directed):
    return sc.Atom(igraph.Graph.Isoclass(size, number, directed).get_edgelist(), directed)


@pytest.mark.parametrize(("size", "directed"), [kind for kind in KINDS if kind[0] > 2])
@pytest.mark.parametrize(("n", "p", "skew"), [(45, 0.4, 0), (120, 0.03, 0.8)])
def test_totals_equal_igraph(size, directed, n, p, skew):
    graph = random_graph(n, p, n + size, directed, skew)
    theirs = enumerate(graph.to_igraph().motifs_randesu(size))
    expected = {igraph_class(size, i, directed): count for i, count in theirs if count == count}
    assert dict(sc.count_motifs(graph, size)) == expected


@pytest.mark.parametrize("size", [4, 5])
@pytest.mark.parametrize(("n", "p", "skew"), [(28, 0.5, 0), (110, 0.04, 0.9)])
def test_orbits_equal_orca(size, n, p, skew):
    orca = pytest.importorskip("orca")

    def theirs(edges, n):
        return np.array(orca.orca_nodes(np.array(edges, np.int64), n, graphlet_size=size))

    graph = random_graph(n, p, n, skew=skew)
    expected, first = theirs(graph.edges, n), {4: 4, 5: 15}[size]
    for atom, counts in sc.count_motifs(graph, size, per_vertex=True).items():
        numbers = theirs(atom.edges, size)[:, first:].argmax(axis=1) + first
        assert np.array_equal(counts, expected[:, [numbers[orbit[0]] for orbit in atom.orbits]])


@pytest.mark.slow
@pytest.mark.parametrize("per_vertex", [False, True])
def test_neighbourhoods_of_several_words(per_vertex):
    n = 140
    complete = sc.Graph(list(combinations(range(n), 2)))
    for atom, counts in sc.count_motifs(complete, 5, False, per_vertex).items():
        total = math.perm(n, 5) // atom.automorphisms
        shares = [total * len(orbit) // n for orbit in atom.orbits]
        assert np.all(counts == (shares if per_vertex else total)), atom
    tournament = sc.Graph(complete.edges, directed=True)
    counts = sc.count_motifs(tournament, 4, per_vertex=per_vertex).totals()
    assert counts["0>1,0>2,0>3,1>2,1>3,2>3"] == sum(counts.values()) == math.comb(n, 4)


@pytest.mark.slow
@pytest.mark.parametrize(("size", "directed"), [(4, False), (5, False), (4, True)])
@pytest.mark.parametrize("per_vertex", [False, True])
def test_threads_do_not_change_the_counts(size, directed, per_vertex):
    graph = random_graph(900, 0.03, 1, directed, 0.5)
    one, many = (sc.count_motifs(graph, size, True, per_vertex, threads=t) for t in (1, 3))
    assert one == many != sc.count_motifs(graph, size, False, per_vertex)
    densest = [atom for atom, total in one.totals().items() if total][-1]
    found = count_copies(graph, densest, True, per_vertex, None, 3)
    assert np.array_equal(found, np.atleast_2d(one[densest]))


@pytest.mark.skipif(not DATA.exists(), reason="needs the shared data")
def test_real_networks_have_their_published_counts():
    checked = 0
    for name, facts in json.loads((DATA / "counts.json").read_text()).items():
        for kind, motifs in facts.get("induced_motifs", {}).items():
            if not motifs or "graph_measured" in facts:
                continue
            directed = kind.startswith("directed")
            swapped = facts.get("arc_direction", "").startswith("column 2")
            graph, _ = read_noting(DATA / name, directed, columns=(1, 0) if swapped else None)
            counts = sc.count_motifs(graph, int(kind[-1]))
            expected = {sc.Atom(motif["edges"], directed): motif["count"] for motif in motifs}
            assert +Counter(counts) == +Counter(expected), (name, kind)
            checked += 1
    assert checked > 25


@pytest.mark.slow
@pytest.mark.skipif(not DATA.exists(), reason="needs the shared data")
@pytest.mark.parametrize(
    ("name", "cliques"),
    [
        ("ca-GrQc.txt", (329_297, 2_215_500)),
        ("email-Enron.txt.gz", (2_341_639, 5_809_356)),
        ("facebook_combined.txt", (30_004_668, 517_965_151)),
    ],
)
def test_real_networks_have_their_published_cliques(name, cliques):
    graph, _ = read_noting(DATA / name)
    assert tuple(sc.count_motifs(graph, atoms=["clique-4", "clique-5"]).values()) == cliques


def star(leaves, directed=False):
    edges = np.column_stack([np.zeros(leaves, int), np.arange(1, leaves + 1)])
    return sc.Graph(edges, directed=directed)


@pytest.mark.slow
def test_counts_do_not_overflow():
    assert sc.count_motifs(star(3000), 4)["star-4"] == 4_495_501_000
    assert sc.count_motifs(star(3000), 3).to_dict() == {"path-3": 4_498_500, "triangle": 0}
    hub = star(200_000)
    count = sc.count_motifs(hub, 5)["star-5"]
    assert type(count) is int and count == math.comb(200_000, 4) > 2**64
    by_vertex = sc.count_motifs(star(150_000), 5, per_vertex=True)
    assert by_vertex["star-5"][0].tolist() == [math.comb(150_000, 4), 0]
    assert by_vertex["star-5"][7].tolist() == [0, math.comb(149_999, 3)]
    assert by_vertex["fork"].dtype == np.int64
    assert sc.count_motifs(hub, induced=False, atoms="star-8")["star-8"] == math.comb(200_000, 7)
    with pytest.raises(sc.SubconfError, match=r"2\^120"):
        sc.count_motifs(hub, induced=False, atoms="star-20")


def test_two_hubs_with_all_their_neighbours_in_common():
    n = 100_000
    ring = np.column_stack([np.arange(n), (np.arange(n) + 1) % n])
    spokes = [np.column_stack([np.arange(n), np.full(n, hub)]) for hub in (n, n + 1)]
    counts = sc.count_motifs(sc.Graph(np.vstack([ring, *spokes])), 5)
    assert counts["wheel"] == n
    assert counts["bridged-diamond"] == n * (n - 4)
    assert counts["biclique-2-3"] == n * math.comb(n - 4, 2) // 3


def test_three_hubs_with_all_their_neighbours_in_common():
    n = 100_000
    spokes = np.column_stack([np.arange(3 * n) // 3, n + np.arange(3 * n) % 3])
    counts = sc.count_motifs(sc.Graph(np.vstack([spokes, [(n, n + 1), (n, n + 2)]])), 5)
    assert counts["wheel"] == math.comb(n, 2)
    assert counts["biclique-2-3"] == math.comb(n, 3)


@pytest.mark.slow
@pytest.mark.parametrize(("n_hubs", "threads"), [(3, 1), (5, 2)])
def test_triples_of_hubs_equal_the_matcher(n_hubs, threads):
    rng = np.random.default_rng(n_hubs)
    n = 330
    chance = np.where(np.arange(n) < n_hubs, 0.85, 0.03)[:, None]
    present = np.triu(rng.random((n, n)) < chance, 1)
    present[0, 1] = present[0, 4] = present[1, 4] = False
    graph = sc.Graph(np.argwhere(present))
    assert graph.degrees()[:n_hubs].min() > 256
    by_vertex = sc.count_motifs(graph, 5, False, True, threads=threads)
    assert by_vertex.totals() == sc.count_motifs(graph, 5, False, threads=threads)
    for atom in sc.atoms.connected(5):
        if np.bincount(np.ravel(atom.edges)).min() > 1:
            expected = count_copies(graph, atom, False, True, None, 1)
            assert np.array_equal(by_vertex[atom], expected), atom


@pytest.mark.slow
@pytest.mark.parametrize(("n", "p", "skew"), [(300, 0.5, 0), (3000, 0.004, 0.7), (900, 0.04, 0.3)])
def test_triangles_equal_igraph(n, p, skew):
    graph = random_graph(n, p, n, skew=skew)
    counts = sc.count_motifs(graph, 3)
    assert list(counts.values()) == graph.to_igraph().motifs_randesu(3)[2:]
    twice = sc.Graph(np.tile(graph.edges, (2, 1)), n, layers=np.repeat([0, 1], graph.n_edges))
    assert sc.count_motifs(twice, 3) == counts


@pytest.mark.parametrize(("n", "p", "order"), [(22, 0.9, 9), (35, 0.7, 6), (260, 0.25, 6)])
def test_large_cliques_equal_igraph(n, p, order):
    graph, atom = random_graph(n, p, n), sc.atoms.clique(order)
    cliques = graph.to_igraph().cliques(order, order)
    assert sc.count_motifs(graph, atoms=atom)[atom] == len(cliques) > 0
    by_vertex = sc.count_motifs(graph, per_vertex=True, atoms=atom)[atom]
    assert np.array_equal(by_vertex[:, 0], np.bincount(np.ravel(cliques), minlength=n))


def test_cliques_are_counted_without_listing_them():
    graph = sc.Graph(list(combinations(range(200), 2))[1:])
    counts = sc.count_motifs(graph, atoms="clique-20", per_vertex=True)
    assert counts.totals()["clique-20"] == math.comb(200, 20) - math.comb(198, 18) > 2**64
    assert counts["clique-20"][0, 0] == math.comb(198, 19)
    with pytest.raises(sc.SubconfError, match=r"2\^120"):
        sc.count_motifs(graph, atoms="clique-50")


def test_every_count_leads_to_its_shape():
    graph = nx.Graph([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (3, 4)])
    names = ["path-4", "star-4", "cycle-4", "paw", "diamond", "clique-4"]
    for induced, expected in ((True, [2, 0, 0, 1, 1, 0]), (False, [10, 3, 1, 5, 1, 0])):
        counts = sc.count_motifs(graph, 4, induced)
        assert counts.induced is induced
        assert counts.to_dict() == dict(zip(names, expected, strict=True))
        assert [counts[sc.Atom(atom.edges)] for atom in counts] == expected
        assert counts.to_pandas()["count"].tolist() == expected
    assert "paw" in counts and "triangle" not in counts and "nonsense" not in counts


def test_orbits_follow_the_callers_numbering():
    graph = sc.Graph([(0, 1), (1, 2), (2, 0), (2, 3)], names="abcd")
    paw = sc.Atom([(0, 1), (1, 2), (1, 3), (2, 3)])
    expected = [[0, 0, 1], [0, 0, 1], [0, 1, 0], [1, 0, 0]]
    for atoms in (None, [paw], ["paw", "path-6"]):
        counts = sc.count_motifs(graph, per_vertex=True, atoms=atoms)
        assert counts[paw].tolist() == expected
    assert counts.to_pandas().loc["c", ("paw", 0)] == 1


def test_each_numbering_of_an_atom_has_its_own_columns(tmp_path):
    graph = sc.Graph([(0, 1), (0, 2), (1, 2)], directed=True, names="abc")
    own = sc.Atom([(1, 0), (1, 2), (2, 0)], True, name="own")
    atoms = ["2>0,2>1,0>1", "arc", "feed-forward-loop", own, "feed-forward-loop"]
    counts = sc.count_motifs(graph, atoms=atoms, per_vertex=True)
    # The vertex in each orbit: a is the source, b the middle and c the sink.
    expected = {sc.Atom([(2, 0), (2, 1), (0, 1)], True).name: "bca", atoms[2]: "abc", "own": "cab"}
    frame, by_name = counts.to_pandas(), counts.to_dict()
    assert frame.shape == (3, 11)
    for name, vertices in expected.items():
        assert "".join(frame[name].idxmax()) == vertices
        assert [by_name[name][vertex] for vertex in vertices] == np.eye(3).tolist()
        assert np.array_equal(counts[name], frame[name])
    counts.to_csv(tmp_path / "counts.csv")
    headings, *rows = csv.reader((tmp_path / "counts.csv").read_text().splitlines())
    assert headings[1:] == [f"{name}:{orbit}" for name, orbit in frame.columns]
    assert [list(map(int, row[1:])) for row in rows] == frame.to_numpy().tolist()
    assert list(counts.totals().values()) == [1, 3]


def test_a_name_has_one_meaning():
    def named(*edge_lists):
        return [sc.Atom(edges, name="x") for edges in edge_lists]

    path, backwards, centre_first = [(0, 1), (1, 2)], [(2, 1), (1, 0)], [(0, 1), (0, 2)]
    assert sc.count_motifs(star(3), atoms=named(path, backwards)).to_dict() == {"x": 3}
    for other in (centre_first, [(0, 1)]):
        with pytest.raises(sc.SubconfError, match="have the same name 'x'"):
            sc.count_motifs(star(3), atoms=named(path, other), per_vertex=True)


@st.composite
def atoms_and_graphs(draw):
    directed, layers, labelled = draw(st.booleans()), draw(st.integers(0, 2)), draw(st.booleans())
    order, rng = draw(st.integers(1, 6)), np.random.default_rng(draw(st.integers(0, 2**32)))
    pairs = permutations if directed else combinations

    def edges(n, p, n_layers):
        possible = [(u, v, x) for u, v in pairs(range(n), 2) for x in "abc"[: max(n_layers, 1)]]
        return [edge for edge in possible if rng.random() < p]

    whole = edges(7, rng.uniform(0.2, 0.9), layers + 1) or [(0, 1, "a")]
    labels, keep = rng.integers(2, size=7).tolist(), draw(st.sampled_from([0.3, 1]))
    part = [edge for edge in whole if max(edge[:2]) < order and rng.random() < keep]
    part = part if layers else sorted({edge[:2] for edge in part})
    graph = sc.Graph([edge[:2] for edge in whole], 7, directed, layers=[e[2] for e in whole])
    atom = sc.Atom(part, directed, labels[:order] if labelled else None, order=order)
    return atom, graph, labels if labelled else None


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=120)
@given(atoms_and_graphs(), st.booleans())
def test_any_atom_equals_enumeration(case, induced):
    atom, graph, labels = case
    counts = sc.count_motifs(graph, induced=induced, per_vertex=True, atoms=atom, labels=labels)
    assert np.array_equal(counts[atom], enumerated(graph, atom, induced, labels))
    assert counts.totals() == sc.count_motifs(graph, induced=induced, atoms=atom, labels=labels)


@settings(derandomize=True, deadline=None, max_examples=120)
@given(atoms_and_graphs(), st.booleans())
def test_the_copies_listed_are_those_counted(case, induced):
    atom, graph, labels = case
    rows = sc.find_copies(graph, atom, induced, labels=labels)
    by_vertex = np.zeros((graph.n_vertices, len(atom.orbits)), int)
    np.add.at(by_vertex, (rows, np.array(atom.orbit_of)), 1)
    counts = sc.count_motifs(graph, induced=induced, per_vertex=True, atoms=atom, labels=labels)
    assert np.array_equal(by_vertex, counts[atom])
    layers = [graph.layers.tolist()] * atom.layered
    present = edge_set(list(zip(*graph.edges.T, *layers, strict=True)), graph.directed, range(7))
    copies = {(frozenset(r), frozenset(edge_set(atom.edges, graph.directed, r))) for r in rows}
    assert all(edges <= present for _, edges in copies)
    assert labels or len(copies) == len(rows)


@pytest.mark.slow
@pytest.mark.parametrize("induced", [True, False])
@pytest.mark.parametrize(("n", "density"), [(3, 1), (40, 0.02), (60, 0.7), (3000, 0.02)])
def test_the_triangles_listed_equal_igraph(n, density, induced):
    graph = random_graph(n, density, 2)
    rows = sc.find_copies(graph, "triangle", induced, threads=1)
    theirs = graph.to_igraph().list_triangles()
    assert sorted(map(sorted, rows.tolist())) == sorted(map(sorted, theirs))
    assert np.array_equal(rows, sc.find_copies(graph, "triangle", induced, threads=3))


def test_a_triangle_in_two_layers_is_listed_once():
    graph = sc.Graph(2 * [(0, 1), (1, 2), (0, 2)], layers=[0, 0, 0, 1, 1, 1])
    assert np.sort(sc.find_copies(graph, "triangle")).tolist() == [[0, 1, 2]]


def test_copies_have_names_and_one_order():
    theirs = nx.les_miserables_graph()
    rows = sc.find_copies(theirs, "clique-4", threads=1)
    cliques = [sorted(c) for c in nx.enumerate_all_cliques(theirs) if len(c) == 4]
    assert sorted(map(sorted, rows.tolist())) == sorted(cliques)
    numbers = sc.find_copies(theirs, "clique-4", names=False, threads=3)
    assert np.array_equal(sc.as_graph(theirs).names[numbers], rows)
    assert sc.find_copies(sc.Graph([]), "paw").shape == (0, 4)
    with pytest.raises(sc.SubconfError, match="half of the memory"):
        sc.find_copies(star(200_000), "star-5", induced=False)


def test_larger_atoms_equal_igraph():
    graph = random_graph(22, 0.45, 5)
    theirs = enumerate(graph.to_igraph().motifs_randesu(6))
    expected = {igraph_class(6, i, False): count for i, count in theirs if count == count}
    assert dict(sc.count_motifs(graph, atoms=sc.atoms.connected(6))) == expected


def test_labels_come_from_a_vertex_attribute():
    graph = nx.karate_club_graph()
    across = sc.Atom([(0, 1)], vertex_labels=["Mr. Hi", "Officer"])
    counts = sc.count_motifs(graph, atoms=[across], labels="club")
    assert counts[across.name] == counts[across] == 11


@pytest.mark.parametrize("per_vertex", [False, True])
@pytest.mark.parametrize("n", [0, 3])
@pytest.mark.parametrize(("size", "directed"), KINDS)
def test_an_empty_graph_has_no_motifs(size, directed, n, per_vertex):
    graph = sc.Graph([], n, directed)
    assert not any(sc.count_motifs(graph, size, per_vertex=per_vertex).totals().values())
    larger = "0>1,1>2,2>3,3>4" if directed else "cycle-6"
    assert sc.count_motifs(graph, per_vertex=per_vertex, atoms=larger).totals()[larger] == 0


@pytest.mark.parametrize(
    ("directed", "options", "cause"),
    [
        (False, {"size": 7}, "size 7 is past the limit"),
        (True, {"size": 6}, "5 if directed"),
        (False, {"size": "paw"}, "atoms='paw'"),
        (False, {"size": 1}, "at least 2"),
        (False, {"size": 3.5}, "whole number"),
        (True, {"atoms": ["triangle"]}, "is undirected, and the graph is directed"),
        (True, {"atoms": [sc.Atom([(0, 1)])]}, r"directed=True\).* or else read the graph"),
        (False, {"atoms": ["arc"]}, "is directed, and the graph is undirected; read the graph"),
        (False, {"atoms": ["trinagle"]}, "did you mean 'triangle'"),
        (False, {"atoms": []}, "nothing to count"),
        (False, {"atoms": ["path-500"]}, "100 positions"),
        (False, {"atoms": [sc.Atom([(0, 1, "a")])]}, "the graph has none"),
        (False, {"atoms": [sc.Atom([(0, 1)], vertex_labels="ab")]}, "labels="),
        (False, {"atoms": [sc.Atom([(0, 1)], False, [1, 2])], "labels": list("1212")}, "has '1'"),
        (False, {"labels": "club"}, "no vertex attribute 'club'"),
        (False, {"labels": [1, 2]}, "labels has 2 values, and the graph has 4"),
        (False, {"labels": [1, 2, 1, 2], "atoms": "edge"}, "no atom in atoms has vertex labels"),
    ],
)
def test_bad_input_names_its_cause(directed, options, cause):
    with pytest.raises(sc.SubconfError, match=cause):
        sc.count_motifs(star(3, directed), **options)
