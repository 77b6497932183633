import gc
from collections import Counter

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import subconf as sc
from subconf.structure.catalogue import as_atom
from subconf.structure.convert import with_parallel_edges


def edge_counts(edges, directed):
    return Counter(tuple(edge if directed else sorted(edge)) for edge in edges)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("route", ["to_networkx", "to_igraph", "to_scipy"])
def test_conversions_keep_the_graph(directed, route):
    graph = sc.Graph(
        [(0, 1), (2, 1), (3, 0)], 5, directed, "abcde", vertex_attributes={"k": [5, 4, 3, 2, 1]}
    )
    back = sc.as_graph(getattr(graph, route)())
    assert (back.n_vertices, back.directed) == (5, directed)
    assert edge_counts(back.edges.tolist(), directed) == edge_counts(graph.edges.tolist(), directed)
    if route != "to_scipy":
        assert back.names.tolist() == list("abcde")
        assert back.vertex_attributes["k"].tolist() == [5, 4, 3, 2, 1]


@pytest.mark.parametrize("route", ["to_networkx", "to_igraph"])
def test_conversions_keep_layers(route):
    graph = sc.Graph([(0, 1), (0, 1)], layers=["work", "lunch"])
    assert sc.as_graph(getattr(graph, route)()).layers.tolist() == ["work", "lunch"]


def test_foreign_repeats_are_merged_aloud():
    with pytest.warns(sc.SubconfWarning, match="merged 1 repeated edge"):
        assert sc.as_graph(igraph.Graph([(0, 0), (0, 1), (1, 0)])).n_edges == 1


@pytest.mark.parametrize("directed", [False, True])
def test_dense_matrices(directed):
    graph = nx.gnm_random_graph(9, 20, seed=1, directed=directed)
    matrix = nx.to_numpy_array(graph)
    for same in (matrix, 2.5 * matrix, matrix > 0, matrix.astype(np.uint8), graph):
        assert sc.as_graph(same).directed == directed
        assert np.array_equal(sc.as_graph(same).to_numpy(), matrix)
    fit = sc.models.dbcm if directed else sc.models.ubcm
    assert fit(matrix).log_likelihood(matrix) == pytest.approx(fit(graph).log_likelihood(graph))
    with pytest.raises(sc.SubconfError, match="NaN"):
        sc.as_graph(np.where(matrix, 1, np.nan))
    with pytest.raises(sc.SubconfError, match="NaN"):
        sc.as_graph(nx.to_scipy_sparse_array(graph) * np.nan)
    with pytest.raises(sc.SubconfError, match="pairs of vertex numbers"):
        sc.as_graph(np.array([[0, 1], [1, 2]]))


def test_stored_zeros_are_no_edges():
    assert sc.as_graph(sparse.csr_array(([0, 2], ([0, 1], [1, 2])), (3, 3))).n_edges == 1


def test_a_matrix_is_directed_where_arcs_are_wanted():
    arcs = nx.cycle_graph(6).to_directed()
    matrix, model = nx.to_scipy_sparse_array(arcs), sc.models.dbcm(arcs)
    assert not sc.as_graph(matrix).directed and sc.as_graph(matrix, True).n_edges == 12
    assert np.allclose(sc.models.dbcm(matrix).expected_adjacency(), model.expected_adjacency())
    assert model.log_likelihood(matrix) == model.log_likelihood(arcs)
    assert model.z_score(np.sum, matrix) == model.z_score(np.sum, arcs)
    for null in ("dbcm", "reciprocal", model):
        assert sc.compare(matrix, null, samples=2, rng=1)["201"].observed == 6
    assert sc.as_graph(sparse.tril(matrix), directed=False).degrees().tolist() == [2] * 6
    with pytest.raises(sc.SubconfError, match="only a matrix"):
        sc.as_graph(arcs, directed=False)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_edges_keep_their_order_and_layers(kind):
    theirs = kind(nx.relabel_nodes(nx.gnm_random_graph(30, 90, 1, True), lambda v: (-v, "x")))
    theirs.add_edges_from(list(theirs.edges())[:9])
    for i, (*_, attributes) in enumerate(theirs.edges(data=True)):
        attributes["layer"] = i
    for view in (theirs, theirs.subgraph(list(theirs)[9:]), theirs.subgraph(list(theirs)[:9])):
        graph = sc.as_graph(view)
        found = zip(*graph.names[graph.edges].T, graph.layers, strict=True)
        assert list(found) == list(view.edges(data="layer"))


@pytest.mark.parametrize("directed", [False, True])
def test_a_networkx_graph_is_as_networkx_builds_it(directed):
    theirs = nx.gnm_random_graph(30, 90, 1, directed)
    ours = sc.as_graph(theirs).to_networkx()
    for graph in (theirs, ours):
        nx.set_edge_attributes(graph, {edge: sum(edge) for edge in graph.edges}, "weight")
    assert ours.adj == theirs.adj and dict(ours.degree) == dict(theirs.degree)
    assert not directed or ours.pred == theirs.pred


def test_degrees_agree_with_networkx():
    theirs = nx.gnm_random_graph(30, 100, seed=1, directed=True)
    expected = [[theirs.out_degree(v), theirs.in_degree(v)] for v in theirs]
    assert sc.as_graph(theirs).degrees().tolist() == expected


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.sampled_from([("edge", "paw", "clique-4"), ("arc", "mutual", "bi-fan")]),
    st.lists(st.tuples(st.integers(0, 2), st.permutations(range(6)))),
)
def test_projection_counts_each_edge(names, copies):
    atoms = [as_atom(name) for name in names]
    rows = {a: [row[: a.order] for i, row in copies if atoms[i] is a] for a in atoms}
    graph, counts = sc.Configuration(rows, 6).project(multiplicity=True)
    edges = [(row[u], row[v]) for atom in atoms for row in rows[atom] for u, v in atom.edges]
    listed = np.repeat(graph.edges, counts, axis=0).tolist()
    assert edge_counts(listed, graph.directed) == edge_counts(edges, graph.directed)
    assert graph.n_edges == len(edge_counts(edges, graph.directed))


def test_a_large_projection_is_the_same_on_any_threads():
    first = np.random.default_rng(0).integers(300, size=(100_000, 3)) + np.array([0, 300, 600])
    config = sc.Configuration({"triangle": first}, 900)
    pairs = np.concatenate([first[:, [0, 1]], first[:, [0, 2]], first[:, [1, 2]]])
    edges = config.project(threads=1).edges
    assert np.array_equal(np.sort(edges @ [900, 1]), np.unique(pairs @ [900, 1]))
    assert np.array_equal(edges, config.project(threads=3).edges)


def test_projection_keeps_or_merges_layers():
    both, one = sc.Atom([(0, 1, "a"), (0, 1, "b")]), sc.Atom([(0, 1, "b")])
    config = sc.Configuration({both: [(0, 1)], one: [(1, 0), (1, 2)]}, 3)
    assert config.project().layers.tolist() == ["a", "b", "b"]
    assert config.project(layers=False).edges.tolist() == [[0, 1], [1, 2]]


def test_columns_follow_the_callers_numbering():
    config = sc.Configuration({"path-3": [(4, 7, 5)]}, 8)
    assert config["path-3"].tolist() == [[4, 7, 5]]
    assert config["star-3"][0, 0] == 7
    assert config.degrees("path-3")[7].tolist() == [0, 1]
    assert config.degrees("star-3")[7].tolist() == [1, 0]
    assert config["triangle"].shape == (0, 3)


def test_the_callers_arrays_are_not_shared():
    edges = np.array([[0, 1]], np.int32)
    graph, config = sc.Graph(edges), sc.Configuration({"edge": edges}, 2)
    edges[0, 0] = 1
    assert graph.edges.tolist() == config["edge"].tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: sc.Graph([(0, 0)]), "loop at vertex 0"),
        (lambda: sc.Graph([(0, 1), (1, 0)]), "repeats edge 0"),
        (lambda: sc.Graph([(0, 3)], 3), "above 2"),
        (lambda: sc.Graph([(0, 1.5)]), "whole number"),
        (lambda: sc.Graph([(0, 1, 2)]), "2 vertices"),
        (lambda: sc.Graph([("a", "b")]), "numbers"),
        (lambda: sc.Graph([], 2**31), "2\\^31"),
        (lambda: sc.Graph([(0, 1)], names="aa"), "name 'a'"),
        (lambda: sc.as_graph(sparse.csr_array((3,))), "square"),
        (lambda: sc.Configuration({"triangle": [(0, 1, 0)]}, 3), "vertex 0 twice"),
        (lambda: sc.Configuration({"edge": [], "arc": []}, 3), "directed"),
        (lambda: sc.Configuration({"path-3": [], "star-3": []}, 3), "given twice"),
    ],
)
def test_bad_structures_are_refused(make, cause):
    with pytest.raises(sc.SubconfError, match=cause):
        make()


def test_names_that_igraph_repeats_stay_an_attribute():
    graph = sc.as_graph(igraph.Graph([(0, 1), (1, 2)], vertex_attrs={"name": ["a", "b", "a"]}))
    assert graph.names is None and graph.to_igraph().vs["name"] == ["a", "b", "a"]


@pytest.mark.parametrize("odd", [(1.0, 2), (True, 2), (np.int8(1), 2), [1, 2], np.array([1, 2])])
def test_a_list_of_pairs_may_mix_its_types(odd):
    assert sc.Graph([(0, 1), odd]).edges.tolist() == [[0, 1], [1, 2]]


@pytest.mark.parametrize("bad", [(-1, 2), (2**31 - 1, 2), (2**32 + 1, 2), (2**70, 2), (1, 2, 3)])
def test_a_list_of_pairs_is_checked(bad):
    with pytest.raises(sc.SubconfError):
        sc.Graph([(0, 1), bad])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(-1, 2)), max_size=12))
def test_sparse_entries_may_be_repeated_and_in_any_order(listed):
    rows, columns, values = np.array(listed, int).reshape(-1, 3).T
    matrix = sparse.coo_array((values, (rows, columns)), (4, 4))
    dense = matrix.toarray()
    arcs = sc.as_graph(matrix, directed=True)
    assert (arcs.to_scipy(weights=True, loops=True).toarray() == dense).all()
    assert sc.as_graph(matrix + matrix.T).directed is False
    edges = sc.as_graph(matrix, directed=False).to_numpy(weights=True, loops=True)
    if not np.isin(dense, (0, 1)).all():
        assert (edges == np.where(dense == dense.T, dense, dense + dense.T)).all()
    assert (matrix.row == rows).all() and (matrix.data == values).all()


def test_conversions_of_many_edges_keep_each_edge_with_its_weight():
    edges = (
        sc.Microcanonical(counts={"edge": 70_000}, n_vertices=3000).sample(rng=0).project().edges
    )
    graph, thresholds = sc.Graph(edges, weights=edges.sum(axis=1)), gc.get_threshold()
    back = sc.as_graph(graph.to_igraph())
    assert (back.edges == np.sort(edges)).all() and (back.weights == graph.weights).all()
    assert all(u + v == weight for u, v, weight in graph.to_networkx().edges(data="weight"))
    matrix = graph.to_scipy(weights=True)
    assert matrix.has_canonical_format and matrix.nnz == 140_000
    assert (matrix.data == np.add(*matrix.tocoo().coords)).all()
    assert gc.isenabled() and gc.get_threshold() == thresholds


def test_networkx_edges_may_lack_attributes_and_spell_their_nodes_otherwise():
    theirs = nx.empty_graph(4)
    theirs.add_edges_from([(0, True), (1, np.int64(2)), (2, 3.0, {"weight": 5})])
    graph = sc.as_graph(theirs)
    assert graph.edges.tolist() == [[0, 1], [1, 2], [2, 3]] and graph.weights.tolist() == [1, 1, 5]


@pytest.mark.parametrize("directed", [False, True])
def test_igraph_edges_keep_their_order_with_loops_and_repeats(directed):
    pairs = np.random.default_rng(0).integers(6, size=(40, 2)).tolist()
    theirs = igraph.Graph(8, pairs, directed)
    with pytest.warns(sc.SubconfWarning):
        listed, graph = with_parallel_edges(theirs), sc.as_graph(theirs)
    assert listed.edges.tolist() == [[u, v] for u, v in theirs.get_edgelist() if u != v]
    assert graph.loops.tolist() == sorted({u for u, v in pairs if u == v}) != []
