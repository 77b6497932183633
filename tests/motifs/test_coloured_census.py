"""Larger, coloured and higher-order motifs, against brute force and igraph."""

import pickle
from collections import Counter, defaultdict
from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import subconf as sc
from subconf.motifs.method_choice import chosen_motifs

QUICK = settings(max_examples=25, deadline=None, derandomize=True, database=None)
SEEDS = st.integers(0, 2**32)


def random_graph(seed, n, p, directed=False, layers=None, loops=None):
    rng = np.random.default_rng(seed)
    pairs = permutations(range(n), 2) if directed else combinations(range(n), 2)
    rows = [row for row in product(pairs, layers or [None]) if rng.random() < p]
    own = [layer for _, layer in rows] if layers else None
    return sc.Graph([pair for pair, _ in rows], n, directed, layers=own, loops=loops)


def random_hypergraph(seed, n, p):
    rng = np.random.default_rng(seed)
    copies = {}
    for size in (1, 2, 3, 4, 5):
        rows = [rng.permutation(x) for x in combinations(range(n), size) if rng.random() < p / size]
        copies[f"clique-{size}"] = np.array(rows + rows[:1], int).reshape(-1, size)
    return sc.Configuration(copies, n)


def parts_of(network, layered=False):
    """Each edge, arc, loop or hyperedge as (vertices, layer). Only an arc is ordered."""
    if isinstance(network, sc.Configuration):
        rows = (
            row for atom, copies in network.items() if atom.order > 1 for row in copies.tolist()
        )
        return {(frozenset(row), None) for row in rows}
    kind = tuple if network.directed else frozenset
    if isinstance(network, sc.Atom):
        if hasattr(network, "hyperedges"):
            return {(frozenset(row), None) for row in network.hyperedges}
        return {(kind(edge[:2]), edge[2] if edge[2:] else None) for edge in network.edges}
    layers = network.layers.tolist() if layered else [None] * network.n_edges
    return set(zip(map(kind, network.edges.tolist()), layers, strict=True))


def moved(parts, to):
    return frozenset((type(ends)(to[v] for v in ends), layer) for ends, layer in parts)


def spans(parts, vertices):
    reached = {vertices[0]}
    for _ in vertices:
        reached = reached.union(*(ends for ends, _ in parts if reached & set(ends)))
    return len(reached) == len(vertices)


def subgraphs(parts, n, size, induced):
    """Each connected subgraph of this size, as its vertices and its parts."""
    for vertices in combinations(range(n), size):
        inside = [part for part in parts if set(part[0]) <= set(vertices)]
        sizes = [len(inside)] if induced else range(1, len(inside) + 1)
        for own in (x for k in sizes for x in combinations(inside, k)):
            if spans(own, vertices):
                yield vertices, frozenset(own)


def check_census(network, size, induced, labels, by_layer):
    """Match every subgraph to a listed motif by trying all orders of its vertices."""
    options = {"labels": labels, "by_layer": by_layer}
    counts = sc.count_motifs(network, size, induced, **options)
    by_vertex = sc.count_motifs(network, size, induced, True, **options)
    listed = {(frozenset(parts_of(atom)), atom.vertex_labels): atom for atom in counts}
    totals = Counter()
    roles = {x.name: np.zeros((network.n_vertices, len(x.orbits)), int) for x in counts}
    for vertices, own in subgraphs(parts_of(network, by_layer), network.n_vertices, size, induced):
        for order in permutations(vertices):
            colours = labels and tuple(labels[v] for v in order)
            if atom := listed.get((moved(own, {v: i for i, v in enumerate(order)}), colours)):
                break
        assert atom is not None
        totals[atom.name] += 1
        roles[atom.name][order, atom.orbit_of] += 1
    assert len(set(counts)) == len(counts)
    assert {name: count for name, count in counts.to_dict().items() if count} == totals
    assert by_vertex.totals().to_dict() == counts.to_dict()
    for name, expected in roles.items():
        assert counts[name] == totals[name] and np.array_equal(by_vertex[name], expected)
    if roles:
        assert np.array_equal(by_vertex.to_pandas(), np.hstack(list(roles.values())))
    return counts


@pytest.mark.slow
@QUICK
@given(SEEDS, st.integers(2, 6), st.booleans(), st.sampled_from([0, 1, 2, 3, 8]), st.integers(0, 3))
def test_induced_counts_equal_brute_force(seed, size, directed, n_labels, n_layers):
    size = min(size, 6 - directed)
    p = np.random.default_rng(seed).uniform(0.2, 0.8) / (1 + directed) / max(n_layers, 1)
    graph = random_graph(seed, 7, p, directed, ["+", "-", 3][:n_layers])
    labels = np.random.default_rng(seed).integers(n_labels, size=7).tolist() if n_labels else None
    check_census(graph, size, True, labels, n_layers > 0 and graph.n_edges > 0)


@pytest.mark.parametrize(
    ("size", "directed", "p", "labels", "layers"),
    [
        (6, False, 0.4, None, None),
        (5, True, 0.25, None, None),
        (4, True, 0.3, list("aabbab"), None),
        (4, False, 0.3, list("aabbab"), ["x", "y"]),
        (3, True, 0.4, None, ["x", "y"]),
        (2, True, 0.5, list("abcabc"), ["x", "y"]),
    ],
)
@pytest.mark.parametrize("induced", [True, False])
def test_each_kind_equals_brute_force(size, directed, p, labels, layers, induced):
    graph = random_graph(3, 6, p, directed, layers)
    counts = check_census(graph, size, induced, labels, layers is not None)
    assert len(counts) and all(counts.values())


def test_codes_longer_than_64_bits():
    graph = random_graph(1, 6, 0.07, True, list("abcdefgh"))
    assert len(check_census(graph, 4, True, list(range(6)), True)) > 5
    assert chosen_motifs(graph, 4, True, None, range(6), True).keys.dtype == "S16"
    sparse = random_graph(2, 5, 0.05, True, list("abcdefghij"))
    assert len(check_census(sparse, 4, False, None, True)) > 5


@pytest.mark.slow
@QUICK
@given(SEEDS, st.sampled_from([3, 4]), st.booleans(), st.booleans())
def test_hypergraphs_equal_brute_force(seed, size, induced, labelled):
    n = 7 if induced else 5
    labels = [v % 2 for v in range(n)] if labelled else None
    p = np.random.default_rng(seed).uniform(0.2, 1.6 if induced else 1.1)
    counts = check_census(random_hypergraph(seed, n, p), size, induced, labels, False)
    assert labelled or len(counts) == {3: 6, 4: 171}[size]


@pytest.mark.parametrize("induced", [True, False])
@pytest.mark.parametrize("labels", [None, list("aabbab")])
def test_a_hypergraphs_copies_are_those_that_are_counted(induced, labels):
    hypergraph = random_hypergraph(5, 6, 1.0)
    parts = parts_of(hypergraph)
    for size in (3, 4):
        every = set(subgraphs(parts, 6, size, induced))
        counts = sc.count_motifs(hypergraph, size, induced, labels=labels)
        for atom in [atom for atom, count in counts.items() if count][:: 1 if induced else 5]:
            rows = sc.find_copies(hypergraph, atom.name, induced, labels=labels).tolist()
            found = {(tuple(sorted(row)), moved(parts_of(atom), row)) for row in rows}
            assert len(found) == len(rows) == counts[atom] and found <= every
            assert all(
                tuple(labels[v] for v in row) == atom.vertex_labels for row in rows if labels
            )
        alone = sc.count_motifs(hypergraph, induced=induced, atoms=atom.name, labels=labels)
        assert alone[atom] == counts[atom]


def test_hypergraph_motifs_are_atoms():
    fan, other = sc.atoms.as_atom("0-1-2,0-1-3,2-3"), sc.atoms.as_atom("0-1,0-2-3,1-2-3")
    assert fan == other and fan.orbits == ((0, 1), (2, 3)) and fan.automorphisms == 4
    assert fan != sc.atoms.clique(4) and sc.atoms.as_atom("0-1-2") != sc.atoms.clique(3)
    assert pickle.loads(pickle.dumps(fan.labelled("abcc"))).name == "0-1-2,0-1-3,2-3[a,b,c,c]"
    for name in ("0-1-1", "0-1-2,2-1-0", "0-1-2-3-4", "0-1-3", "0-1-2,3"):
        with pytest.raises(sc.SubconfError):
            sc.atoms.as_atom(name)
    with pytest.raises(sc.SubconfError, match=r"graph\.hyperedges"):
        sc.count_motifs(sc.Graph([(0, 1)]), atoms="0-1-2")
    with pytest.raises(sc.SubconfError, match="project"):
        sc.count_motifs(sc.Configuration({"path-3": [(0, 1, 2)]}, 3), 3)
    with pytest.raises(sc.SubconfError, match="3 or 4"):
        sc.count_motifs(sc.Configuration({"triangle": [(0, 1, 2)]}, 3), 5)


@pytest.mark.slow
def test_six_vertices_equal_igraph():
    import igraph

    graph = random_graph(1, 22, 0.35)
    counts = sc.count_motifs(graph, 6)
    theirs = {
        sc.Atom(igraph.Graph.Isoclass(6, i).get_edgelist()): count
        for i, count in enumerate(graph.to_igraph().motifs_randesu(6))
        if count > 0
    }
    assert counts == theirs and len(counts) > 100


@pytest.mark.slow
@pytest.mark.parametrize("per_vertex", [False, True])
def test_threads_do_not_change_the_counts(per_vertex):
    graph = random_graph(2, 70, 0.1, True)
    for size, labels in ((5, None), (5, [v % 2 for v in range(70)]))[: 2 - per_vertex]:
        one, many = (
            sc.count_motifs(graph, size, True, per_vertex, labels=labels, threads=threads)._table
            for threads in (1, 3)
        )
        assert np.array_equal(one, many)


def test_colourings_sum_to_the_plain_count_with_hubs():
    rim = np.arange(1, 3000)
    edges = np.vstack([np.column_stack([0 * rim, rim]), np.column_stack([rim[:-1], rim[1:]])])
    graph = sc.Graph(edges, directed=True)
    sums = Counter()
    for atom, count in sc.count_motifs(graph, 4, labels=np.arange(3000) % 3).items():
        sums[atom.labelled(None)] += count
    assert sums == +Counter(dict(sc.count_motifs(graph, 4))) and max(sums.values()) > 2**32


def test_motifs_that_do_not_occur_count_zero():
    graph = sc.Graph([(0, 1), (1, 2)], vertex_attributes={"kind": ["1", "2", "2"]})
    counts = sc.count_motifs(graph, 3, labels="kind")
    assert counts.to_dict() == {"path-3['1','2','2']": 1} and counts["star-3[2,1,2]"] == 1
    assert counts["triangle[1,1,2]"] == 0 and "triangle[1,1,2]" not in counts
    assert sc.count_motifs(graph, 3, True, True, labels="kind")["triangle[1,1,2]"].shape == (3, 2)
    for name in ("triangle", "edge[1,2]", "triangle[1,1,3]", "0-1,2[1,1,2]", "0-1-2[1,1,2]"):
        with pytest.raises(KeyError):
            counts[name]
    assert len(sc.count_motifs(sc.Graph([], 3), 6, False, True).totals()) == 0


def test_loops_sides_and_signs_are_colours():
    graph = sc.Graph([(0, 1), (1, 2), (3, 2)], directed=True, loops=[0], weights=[1, -2, 0.5])
    by_loop = sc.count_motifs(graph, 2, labels="loop")
    assert by_loop.to_dict() == {"arc[loop,no-loop]": 1, "arc[no-loop,no-loop]": 2}
    assert by_loop["0>0,0>1"] == 1 and by_loop["1>1,0>1"] == 0
    by_sign = sc.count_motifs(graph, 2, by_layer=True)
    assert by_sign.to_dict() == {"0>1@+": 2, "0>1@-": 1}
    assert sc.find_copies(graph, "0>1@-").tolist() == [[1, 2]]
    by_side = sc.count_motifs(graph, 2, labels="bipartite")
    assert by_side.to_dict() == {"arc[0,1]": 1, "arc[1,0]": 2}
    for edges, cause in (([(0, 1), (2, 3)], "either way"), ([(0, 1), (1, 2), (0, 2)], "odd cycle")):
        with pytest.raises(sc.SubconfError, match=cause):
            sc.count_motifs(sc.Graph(edges), 2, labels="bipartite")
    with pytest.raises(sc.SubconfError, match="layer="):
        sc.count_motifs(sc.Graph([(0, 1)]), 2, by_layer=True)


def fits(atom, graph, labels, induced):
    """For each subgraph that fits an atom, the orders of its vertices in which it does."""
    kind, found = tuple if graph.directed else frozenset, defaultdict(list)
    parts = parts_of(graph, atom.layered)
    parts |= {(kind((v, v)), None) for v in graph.loops.tolist() if atom.loops}
    for order in permutations(range(graph.n_vertices), atom.order):
        wanted = zip(atom.vertex_labels or (), order, strict=False)
        if any(label not in ("*", labels[v]) for label, v in wanted):
            continue
        inside = {part for part in parts if set(part[0]) <= set(order)}
        options = [
            [part for part in inside if part[0] == ends and layer in ("*", part[1])]
            for ends, layer in moved(parts_of(atom), order)
        ]
        for own in map(frozenset, product(*options)):
            if len(own) == len(atom.edges) and (own == inside or not induced):
                found[own].append(order)
    return found


@pytest.mark.parametrize("induced", [True, False])
@pytest.mark.parametrize(
    "name",
    [
        *("triangle[a,*,*]", "path-4[*,a,*,b]", "star-4[*,*,*,*]", "0-1@*,1-2@+", "0-1@*,0-1@+"),
        *("0>1@+,0>2@*,1>2@*", "0>1@*,0>2@-[*,a,*]", "0-0", "0>0,0>1", "0-0,0-1,1-2,0-2"),
        *("0-1,0-2,1-1", "0>0,0<>1[a,*]"),
    ],
)
def test_open_atoms_and_loops_equal_brute_force(name, induced):
    atom = sc.atoms.as_atom(name)
    p = 0.5 / (1 + (atom.layered and atom.directed) * 2)
    graph = random_graph(4, 9, p, atom.directed, atom.layered and "+-", loops=[0, 1, 4, 6])
    labels = atom.vertex_labels and list("abcabcaab")
    found = fits(atom, graph, labels, induced)
    roles = np.zeros((9, len(atom.orbits)), int)
    for orders in found.values():
        for role in {(v, atom.orbit_of[i]) for order in orders for i, v in enumerate(order)}:
            roles[role] += 1
    by_vertex = sc.count_motifs(graph, 0, induced, True, atoms=name, labels=labels)
    assert np.array_equal(by_vertex[name], roles) and by_vertex.totals()[name] == len(found) > 0
    assert sc.count_motifs(graph, 0, induced, atoms=name, labels=labels)[name] == len(found)
    rows = list(map(tuple, sc.find_copies(graph, name, induced, labels=labels).tolist()))
    assert len(rows) == len(found) and all(set(rows) & set(x) for x in found.values())
    if not atom.loops:
        census = sc.count_motifs(
            graph, atom.order, induced, True, labels=labels, by_layer=atom.layered
        )
        assert np.array_equal(census[name], roles) and census.totals()[name] == len(found)


def test_keys_align_the_counts_of_several_graphs():
    graphs = [random_graph(seed, 9, 0.2, True) for seed in range(3)]
    motifs = pickle.loads(pickle.dumps(chosen_motifs(graphs[0], 5, True, None, None)))
    keys = np.unique(np.concatenate([motifs.keyed_totals(graph, 1)[0] for graph in graphs]))
    every = motifs.listing(keys)
    for graph in graphs:
        counts = sc.count_motifs(graph, 5)
        assert every.totals(graph, 1).tolist() == [counts[atom] for atom in every.atoms]


def test_too_many_colours_are_refused():
    path = [(i, i + 1) for i in range(17)]
    with pytest.raises(sc.SubconfError, match="at most 16 layers"):
        sc.count_motifs(sc.Graph(path, layers=range(17)), 3, by_layer=True)
    with pytest.raises(sc.SubconfError, match="too many ways"):
        sc.count_motifs(sc.Graph(path[:16], layers=range(16)), 5, by_layer=True)


def test_a_shape_without_its_colours_is_pointed_to_the_open_atom():
    genes = sc.Graph([(0, 1), (0, 2), (1, 2)], directed=True, layers=list("++-"), loops=[0])
    counts = sc.count_motifs(genes, 3, labels="loop", by_layer=True)
    with pytest.raises(KeyError, match="left open") as refusal:
        counts["feed-forward-loop"]
    assert counts[str(refusal.value).split("'")[-2]] == 1
    assert "feed-forward-loop" in counts._repr_html_()


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("n_labels", [1, 2, 3])
@pytest.mark.parametrize("n_layers", [1, 2, 3])
def test_totals_in_arrays_equal_those_per_vertex_in_a_hash_table(directed, n_labels, n_layers):
    """Each edge has one layer, so only some of the links that a code allows occur."""
    rng, plain = np.random.default_rng(n_labels), random_graph(n_layers, 13, 0.35, directed)
    layers = rng.integers(n_layers, size=plain.n_edges)
    graph = sc.Graph(plain.edges, 13, directed, layers=layers)
    options = {"labels": rng.integers(n_labels, size=13), "by_layer": True}
    for size in (3, 4):
        by_vertex = sc.count_motifs(graph, size, per_vertex=True, **options)
        assert list(sc.count_motifs(graph, size, **options).values()) == list(
            by_vertex.totals().values()
        )


def test_any_white_space_may_stand_in_the_name_of_a_hyperedge():
    assert sc.atoms.as_atom("0-1-2\x1c,2-3") == sc.atoms.as_atom("0-1-2,2-3")
