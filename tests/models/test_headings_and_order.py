"""Models match blocks and vertices by their names, and refuse where two readings differ."""

import math

import networkx as nx
import pandas as pd
import pytest

import subconf as sc

DEGREES = pd.DataFrame({"work": [2, 2, 2, 0, 0], "club": [0, 0, 0, 1, 1]})
COUNTS = pd.DataFrame([[0, 1], [3, 0]], index=["club", "work"], columns=["work", "club"])


def test_blocks_are_matched_by_name():
    sample = sc.models.overlapping_sbm(DEGREES, COUNTS).sample(rng=0).project()
    assert sorted(map(sorted, sample.edges.tolist())) == [[0, 1], [0, 2], [1, 2], [3, 4]]
    directed = sc.models.overlapping_sbm(DEGREES, 2 * COUNTS, DEGREES[["club", "work"]])
    assert directed.sample(rng=0).project().degrees().T.tolist() == [[2, 2, 2, 1, 1]] * 2


def test_headings_that_are_numbers_index_an_array():
    numbered = DEGREES.set_axis([1, 0], axis=1)
    assert sc.models.overlapping_sbm(numbered, [[1, 0], [0, 3]]).entropy() == 0


def test_a_block_that_only_one_table_names_is_refused():
    with pytest.raises(sc.SubconfError, match="the block 'club' is named by only one"):
        sc.models.overlapping_sbm(DEGREES.rename(columns={"club": "pub"}), COUNTS)


TOWARDS = pd.DataFrame({1: [0, 0, 1, 1], 0: [1, 1, 0, 0]})


@pytest.mark.parametrize("table", [TOWARDS, TOWARDS.rename(columns=str), TOWARDS.assign(spare=0)])
def test_degrees_by_block_follow_their_headings(table):
    sample = sc.models.block_degrees([0, 0, 1, 1], table).sample(rng=0).project()
    assert sorted(map(sorted, sample.edges.tolist())) == [[0, 1], [2, 3]]


def test_headings_that_fit_the_blocks_only_in_part_are_refused():
    with pytest.raises(sc.SubconfError, match="need a column for block 'b'"):
        sc.models.block_degrees([*"aabb"], TOWARDS.set_axis(["B", "a"], axis=1))
    counts = pd.DataFrame([[1, 2], [2, 0]], index=[*"ab"], columns=[*"ab"])
    with pytest.raises(sc.SubconfError, match="'b', which is no vertex's block"):
        sc.models.sbm([*"aaa"], counts)
    with pytest.raises(sc.SubconfError, match="name a block twice"):
        sc.models.sbm([*"aaa"], counts.set_axis([*"aa"]))


@pytest.mark.parametrize("keys", [[1, 0], ["kin", "trade"]])
def test_link_communities_follow_their_headings(keys):
    degrees = pd.DataFrame({keys[0]: [1, 1, 0, 0], keys[1]: [0, 1, 1, 0]})
    counts = {keys[1]: [[0, 1], [1, 0]], keys[0]: [[1, 0], [0, 0]]}
    sample = sc.models.link_communities(degrees, [0, 0, 1, 1], counts).sample(rng=0).project()
    assert sorted(map(sorted, sample.edges.tolist())) == [[0, 1], [1, 2]]


@pytest.mark.parametrize("canonical", [False, True])
def test_nodes_that_are_numbers_out_of_order_need_names(canonical):
    graph = nx.Graph([(4, 0), (0, 2), (2, 1), (1, 3), (0, 1), (3, 5)])
    by_number, in_order = [graph.degree[v] for v in range(6)], [d for _, d in graph.degree]
    with pytest.raises(sc.SubconfError, match=r"not in order \(4, 0, 2, 1"):
        sc.models.configuration(by_number, canonical=canonical).log_probability(graph)
    expected = sc.models.configuration(graph, canonical=canonical).log_probability(graph)
    for degrees, names in ((by_number, range(6)), (in_order, list(graph)), (in_order, None)):
        model = sc.models.configuration(degrees, canonical=canonical, names=names)
        assert model.log_probability(graph) == pytest.approx(expected)


@pytest.mark.parametrize("canonical", [False, True])
def test_a_model_of_such_nodes_needs_names_in_its_data(canonical):
    graph = nx.Graph([(4, 0), (0, 2), (2, 1), (1, 3), (0, 1), (3, 5)])
    model, edges = sc.models.configuration(graph, canonical=canonical), list(graph.edges)
    with pytest.raises(sc.SubconfError, match=r"data's vertices have no names.*\(4, 0, 2, 1"):
        model.log_probability(sc.Graph(edges))
    for data in (sc.Graph(edges, names=range(6)), nx.to_scipy_sparse_array(graph)):
        assert model.log_probability(data) == pytest.approx(model.log_probability(graph))


def test_the_order_is_free_where_all_vertices_are_alike():
    ring = nx.cycle_graph([3, 1, 5, 0, 2, 4])
    assert sc.models.configuration([2] * 6).log_probability(ring) == pytest.approx(-math.log(70))
