"""Matrices written out in full, and DataFrames."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import subconf as sc

from support.files import content, put, read_noting

SAVES = {
    "pandas": lambda frame, path: frame.to_csv(path),
    "no row names": lambda frame, path: frame.to_csv(path, index=False),
    "a named corner": lambda frame, path: frame.to_csv(path, sep="\t", index_label="prey"),
    "R": lambda frame, path: frame.to_csv(path, sep=" ", index_label=False),
    "columns in another order": lambda frame, path: frame.iloc[:, ::-1].to_csv(path),
    "a spreadsheet": lambda frame, path: frame.to_csv(path, sep=";", decimal=","),
}


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("name", ["{}", "taxon {}"])
@pytest.mark.parametrize(("n", "directed"), [(7, True), (40, False)])
def test_a_matrix_is_read_as_one_and_never_as_edges(tmp_path, save, name, n, directed):
    graph = nx.relabel_nodes(nx.gnp_random_graph(n, 0.3, seed=1, directed=directed), name.format)
    SAVES[save](nx.to_pandas_adjacency(graph), path := tmp_path / "web.csv")
    found, notes = read_noting(path, format="adjacency")
    assert (content(found), notes) == (content(sc.as_graph(graph)), "")
    if save == "no row names" or (save, name) == ("R", "{}"):
        with pytest.raises(sc.SubconfError, match="'adjacency'"):
            sc.read(path)
    else:
        assert content(sc.read(path)) == content(found)


def test_a_matrix_without_names(tmp_path):
    matrix = nx.to_numpy_array(nx.karate_club_graph())
    np.savetxt(path := tmp_path / "a.txt", matrix)
    graph, notes = read_noting(path, format="adjacency")
    assert np.array_equal(graph.weights, matrix[tuple(graph.edges.T)]) and not notes
    assert graph.n_edges == 78
    with pytest.raises(sc.SubconfError, match="'adjacency'"):
        sc.read(path)


def test_a_first_row_of_numbers_that_may_be_names_is_refused(tmp_path):
    path = put(tmp_path, "10,20,30\n0,1,0\n1,0,1\n0,1,0\n")
    with pytest.raises(sc.SubconfError, match="line 1 may hold names"):
        sc.read(path, format="adjacency")
    assert sc.read(path, format="adjacency", header=True).names.tolist() == ["10", "20", "30"]


def test_a_matrix_of_two_sets(tmp_path):
    graph = sc.read(put(tmp_path, ",x,y,z\na,1,,1\nb,,1,\n"), format="adjacency")
    assert content(graph) == (False, [*"abxyz"], [("a", "x"), ("a", "z"), ("b", "y")])
    square = put(tmp_path, ",x,y\na,1,0\nb,1,1\n")
    assert sc.read(square, format="adjacency", bipartite=True).degrees().tolist() == [1, 2, 2, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "two rows"),
        ("0 1 0\n1 0 1\n0 1\n", "line 3 has 2 columns"),
        ("0 1 0\n1 0 NA\n0 1 0\n", "line 2 has 'NA'"),
        (",a,y\na,1,0\nb,1,1\n", "some names in common"),
        (",a,a\na,1,0\na,1,1\n", "the name 'a'"),
    ],
)
def test_a_bad_matrix_is_refused(tmp_path, text, cause):
    with pytest.raises(sc.SubconfError, match=cause):
        sc.read(put(tmp_path, text), format="adjacency")


def test_a_square_table_of_edges_is_still_read(tmp_path):
    rows = "".join(f"{v} {v + 1} 1 0 0\n" for v in range(5))
    assert read_noting(put(tmp_path, rows), columns=(0, 1))[0].n_edges == 5
    assert read_noting(put(tmp_path, f"from to a b c\n{rows}"))[0].n_edges == 5


@pytest.mark.parametrize("kind", [int, float, str, object, "category", "Int64"])
def test_a_data_frame_of_edges(kind):
    graph = nx.gnm_random_graph(9, 30, seed=1, directed=True)
    frame = nx.to_pandas_edgelist(graph).astype(kind)[["target", "source"]]
    frame["evidence"] = [[1], "x"] * 15
    found, notes = read_noting(frame, directed=True)
    assert content(found) == content(sc.as_graph(graph)) and "'evidence'" in notes
    frame.columns = range(3)
    assert content(read_noting(frame, True, columns=(1, 0))[0]) == content(found)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame({"from": ["a", "b"], "to": ["b", None]}), "row 2 has nothing under 'to'"),
        (pd.DataFrame({"from": [1, 2], "to": [2, np.nan]}), "row 2 has nothing under 'to'"),
        (pd.DataFrame({"from": [1, 2]}), "need 2"),
        (nx.to_pandas_adjacency(nx.path_graph("abc")), "matrix"),
        (nx.to_pandas_adjacency(nx.path_graph("abcde")).reset_index(), "matrix"),
        (nx.to_pandas_adjacency(nx.path_graph("abcde")).reset_index(drop=True), "matrix"),
        (pd.DataFrame({"a": [1, 2], "b": [2, 3], "Type": ["Directed", "Undirected"]}), "one type"),
        (pd.DataFrame({"a": [1, 2], "b": pd.cut([1, 2], 2)}), "text or numbers"),
    ],
)
def test_a_bad_data_frame_is_refused(frame, cause):
    with pytest.raises(sc.SubconfError, match=cause):
        sc.read(frame)


@pytest.mark.parametrize(
    "columns",
    [
        {"Source": [1, 2], "Target": [2, 1], "Type": ["Directed", "directed"]},
        {"Source": [1, 2], "Target": [2, 3], "Type": ["Undirected", "Undirected"]},
        {"Source": [1, 2], "Target": [2, 3], "Type": ["activates", None]},
        {"Source": [1, 2], "Target": [2, 3], "Type": [[1], [2]]},
        {"from": ["Ann", "Bo"], "to": ["Bo", "Cy"], "count": [1, 2]},
    ],
)
def test_a_data_frame_is_read_as_its_files_are(tmp_path, columns):
    frame = pd.DataFrame(columns)
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    expected, notes = read_noting(tmp_path / "a.csv")
    for source in (frame, tmp_path / "a.parquet"):
        found, own = read_noting(source)
        assert (content(found), own.removeprefix("the DataFrame: ")) == (content(expected), notes)


def test_long_ids_in_a_column_of_floats_meet_those_in_a_column_of_integers():
    frame = pd.DataFrame({"a": [1e10, 2e10 + 1], "b": [20_000_000_001, 3]})
    assert sc.read(frame).names.tolist() == ["3", "10000000000", "20000000001"]
    assert sc.read(pd.DataFrame({"a": [0.5], "b": [2]})).names.tolist() == ["0.5", "2"]


def test_an_empty_name_is_refused():
    with pytest.raises(sc.SubconfError, match="missing="):
        sc.read(pd.DataFrame({"a": ["x", "y"], "b": ["y", ""]}))


def test_the_format_of_a_data_frame_is_not_ignored():
    frame = pd.DataFrame([(7, 1, 2), (8, 1, 2)])
    assert content(sc.read(frame, format="layers"))[2] == [("1", "2", "7"), ("1", "2", "8")]
    with pytest.raises(sc.SubconfError, match="to_numpy"):
        sc.read(frame, format="adjacency")


def test_edges_listed_both_ways_are_not_taken_for_a_sign_of_direction(tmp_path):
    both = "1 2\n2 1\n2 3\n3 2\n3 4\n4 3\n"
    assert "listed both ways" in read_noting(put(tmp_path, both))[1]
    assert "as directed" in read_noting(put(tmp_path, both + "4 5\n"))[1]


def test_an_edge_list_is_not_passed_off_as_a_spreadsheet(tmp_path):
    with pytest.raises(sc.SubconfError, match="only read"):
        sc.write(nx.path_graph(3), tmp_path / "a.xlsx")


VISITS = "Plant,bee,fly,moth\nrose,2,,1\nsage,,3,\nlily,1,,\n"
TOTALS = "Plant,bee,fly,moth,Total\nrose,2,,1,3\nsage,,3,,3\nlily,1,,,1\nTotal,3,3,1,7\n"


@pytest.mark.parametrize("format", [None, "adjacency"])
@pytest.mark.parametrize(
    ("text", "options", "note"),
    [
        (f"Visits to flowers,,,\n,,,\n{VISITS}", {}, ""),
        (f"Visits to flowers\nSummer\n{VISITS}", {}, ""),
        (TOTALS, {}, "the row 'Total', which holds the sums; dropped the column 'Total'"),
        (TOTALS.replace(",7", ","), {}, "the row 'Total'"),
        (VISITS.replace("\n", "\nSum,3,3,1\n", 1), {}, "the row 'Sum'"),
        ("Plant,bee,fly,moth\nrose,2,-,1\nsage,-,3,-\nlily,1,-,-\n", {"missing": ["-"]}, ""),
    ],
)
def test_a_matrix_from_a_field_sheet(tmp_path, text, options, note, format):
    graph, notes = read_noting(put(tmp_path, text, "a.csv"), format=format, **options)
    assert graph.names[graph.edges].tolist() == [
        ["rose", "bee"],
        ["rose", "moth"],
        ["sage", "fly"],
        ["lily", "bee"],
    ]
    assert (graph.weights.tolist(), graph.n_vertices) == ([2, 1, 3, 1], 6)
    assert note in notes and bool(note) == bool(notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TOTALS.replace("Total,3,3", "Total,3,4"), "not the sum of the others"),
        ("Plant,bee,fly,moth\nrose,2,-,1\nsage,-,3,-\n", r"give missing=\['-'\]"),
    ],
)
def test_a_field_sheet_that_needs_a_decision(tmp_path, text, message):
    with pytest.raises(sc.SubconfError, match=message):
        sc.read(put(tmp_path, text, "a.csv"))
