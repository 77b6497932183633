"""METIS, SciPy's .npz, workbooks, SIF and GEXF, each against files that other programs make."""

import struct
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.sparse

import subconf as sc
from subconf.cli import main

from support.files import content, names_of, put, read_noting

USER_FILES = Path(__file__).parents[1] / "support" / "user_files"
TRIANGLE = [("a", "b"), ("a", "c"), ("b", "c")]


def test_metis_lists_neighbours():
    edges = [("1", "2"), ("1", "5"), ("2", "3"), ("3", "4"), ("4", "5")]
    assert content(sc.read(USER_FILES / "ring.graph")) == (False, list("12345"), edges)


def test_metis_with_weights_comments_and_isolated_vertices(tmp_path):
    text = "% title\r\n4 2 011 2\r\n5 6 3 7\r\n1 1\r\n% note\r\n2 2 1 7 4 9 \r\n3 3\t3 9\r\n"
    graph = sc.read(put(tmp_path, text, "a.graph"))
    assert graph.edges.tolist() == [[0, 2], [2, 3]] and graph.weights.tolist() == [7, 9]
    assert graph.vertex_attributes["weight2"].tolist() == [6, 1, 2, 3]
    graph = sc.read(put(tmp_path, "4 1\n\n3\n2\n\n", "a.graph"))
    assert (graph.n_vertices, graph.edges.tolist()) == (4, [[1, 2]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2\n2 3\n3 1\n", "format 'edgelist'"),
        ("5 5\n2 5\n1 3\n", "declares 5 vertices"),
        ("2 2\n2\n1\n", "declares 2 edges"),
        ("2 1\n1\n0\n", "count from 1"),
        ("3 1\n2\n3\n\n", "both of its ends"),
        ("2 1 1\n2 3\n1 4\n", "different weights"),
        ("2 1 1\n2\n1\n", "lacks a weight"),
        ("2 1\n2\nx\n", "not valid METIS"),
        ("", "does not start"),
    ],
)
def test_malformed_metis(tmp_path, text, message):
    with pytest.raises(sc.SubconfError, match=message):
        sc.read(put(tmp_path, text, "a.graph"))


@pytest.mark.parametrize(("name", "format"), [("triangle.tgf", "TGF"), ("two-mode.dl", "UCINET")])
def test_other_formats_are_refused_by_name(name, format):
    with pytest.raises(sc.SubconfError, match=format):
        sc.read(USER_FILES / name)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia"])
def test_scipy_matrices(tmp_path, layout):
    def read(rows):
        scipy.sparse.save_npz(tmp_path / "a.npz", scipy.sparse.coo_array(rows).asformat(layout))
        return sc.read(tmp_path / "a.npz")

    graph = read([[1, 2.5, 0], [2.5, 0, 0], [0, 0, 0]])
    assert content(graph) == (False, list("012"), [("0", "1")])
    assert graph.weights.tolist() == [2.5] and graph.loops.tolist() == [0]
    assert content(read([[False, False], [True, False]])) == (True, list("01"), [("1", "0")])
    assert read([[0, 1], [2, 0]]).weights.tolist() == [1, 2]
    assert content(read([[0, 1]])) == (False, ["L0", "R0", "R1"], [("L0", "R1")])


def test_other_npz_files_are_refused(tmp_path):
    np.savez(tmp_path / "dense.npz", edges=[[0, 1]])
    wild = {"indices": [9], "indptr": [0, 1, 1], "data": [1], "shape": [2, 2], "format": b"csr"}
    np.savez(tmp_path / "wild.npz", **wild)
    put(tmp_path, "0 1\n", "text.npz")
    for path in tmp_path.iterdir():
        with pytest.raises(sc.SubconfError, match="save_npz"):
            sc.read(path)


def workbook(folder, **sheets):
    book = openpyxl.Workbook()  # Its first sheet stays empty.
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def test_a_sheet_is_read_as_a_table(tmp_path):
    rows = [[], [None, "Target", "Source"], [None, "a, b", 7.0], [], [None, "é", "007"]]
    graph = sc.read(workbook(tmp_path, notes=[["Read me"], ["Made up"]], edges=rows), directed=True)
    assert content(graph)[2] == [("007", "é"), ("7", "a, b")]
    matrix = [[None, "a", "b", "c"], ["a", 0, 1, 1], ["b", 1, 0, 1], ["c", 1, 1, 0]]
    assert content(sc.read(workbook(tmp_path, m=matrix), format="adjacency"))[2] == TRIANGLE


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    path = workbook(tmp_path, nodes=[["id", "age"], ["a", 3]], ties=[("from", "to"), *TRIANGLE])
    for sheet in (None, "absent"):
        with pytest.raises(sc.SubconfError, match=r"'nodes', 'ties'.*--sheet"):
            sc.read(path, sheet=sheet)
    assert content(sc.read(path, sheet=2))[2] == TRIANGLE
    with pytest.raises(SystemExit, match="0"):
        main(["convert", str(path), "--sheet", "ties", "-o", str(tmp_path / "a.txt")])
    assert content(sc.read(tmp_path / "a.txt"))[2] == TRIANGLE
    with pytest.raises(sc.SubconfError, match="has sheets"):
        sc.read(tmp_path / "a.txt", sheet="ties")
    with pytest.raises(sc.SubconfError, match="workbook"):
        sc.read(put(tmp_path, "a,b\n", "text.xlsx"))


def test_sif(tmp_path):
    graph = sc.read(put(tmp_path, "a pp b c\nb  pp c\n\nd\n", "a.sif"))
    assert content(graph) == (False, list("abcd"), TRIANGLE)
    graph = sc.read(put(tmp_path, "a 1\tpd\tb\t\nb\tpp\ta 1\nc d\n", "a.sif"), directed=True)
    assert content(graph) == (True, ["a 1", "b", "c d"], [("a 1", "b", "pd"), ("b", "a 1", "pp")])
    graph = sc.read(put(tmp_path, "source interaction target\na pp b c\t\nb pp c\n", "a.sif"))
    assert content(graph)[2] == TRIANGLE
    with pytest.raises(sc.SubconfError, match="a vertex or an edge"):
        sc.read(put(tmp_path, "a\tpp\tb\nb pp c\n", "a.sif"))
    with pytest.raises(sc.SubconfError, match="line 2 is not SIF"):
        sc.read(put(tmp_path, "a pp b\nb c\n", "a.sif"))


@pytest.mark.parametrize("version", ["1.1draft", "1.2draft"])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_gexf_from_networkx(tmp_path, kind, version):
    source = kind()
    source.add_weighted_edges_from([("a", "b", 2.5), ("c", "b", 1), ("c", "c", 1)])
    source.add_node("é <d>", age=3, hub=False)
    nx.write_gexf(source, tmp_path / "a.gexf", version=version)
    graph, notes = read_noting(tmp_path / "a.gexf")
    assert (graph.directed, names_of(graph), notes) == (source.is_directed(), list(source), "")
    assert graph.weights.tolist() == [2.5, 1] and graph.loops.tolist() == [2]
    assert graph.vertex_attributes["age"].tolist() == [None, None, None, 3]
    assert graph.vertex_attributes["hub"][3] is False


def test_gexf_with_labels_nesting_and_mixed_edges(tmp_path):
    text = """<gexf xmlns="http://gexf.net/1.3"><graph defaultedgetype="directed">
    <attributes class="node"><attribute id="0" title="k" type="string"><default>x</default>
    </attribute></attributes><nodes><node id="0" label="a"><nodes><node id="1" label="b">
    <attvalues><attvalue for="0" value="y"/></attvalues></node></nodes></node>
    <node id="2" label="c"/></nodes>
    <edges><edge source="0" target="1"/><edge source="1" target="2" type="mutual"/></edges>
    </graph></gexf>"""
    graph = sc.read(put(tmp_path, text, "a.gexf"))
    assert content(graph) == (True, list("abc"), [("a", "b"), ("b", "c"), ("c", "b")])
    assert dict(zip(graph.names, graph.vertex_attributes["k"], strict=True))["a"] == "x"
    for bad in (text[:-20], text.replace('target="2"', 'target="9"'), "<graphml/>"):
        with pytest.raises(sc.SubconfError, match="not valid GEXF"):
            sc.read(put(tmp_path, bad, "a.gexf"))


@pytest.mark.parametrize("suffix", ["npz", "xlsx"])
def test_a_damaged_member_of_a_zip_file(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    if suffix == "npz":
        sc.write(sc.Graph([(0, 1)]), path)
    else:
        pd.DataFrame({"source": [1], "target": [2]}).to_excel(path)
    data = bytearray(path.read_bytes())
    for member in zipfile.ZipFile(path).infolist():
        lengths = struct.unpack_from("<2H", data, member.header_offset + 26)
        data[member.header_offset + 30 + sum(lengths)] = 0xFF  # No such block of Deflate exists.
    with pytest.raises(sc.SubconfError, match="invalid block type"):
        sc.read(put(tmp_path, bytes(data), path.name))
