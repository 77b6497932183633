import bz2
import csv
import gzip
import io
import lzma
import sys
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import subconf as sc
from subconf.io import text_blocks
from subconf.io.tables import text

from support.files import content, put, read_noting

PATH = (False, ["1", "2", "3"], [("1", "2"), ("2", "3")])
WORDS = (False, ["Ann", "Bo", "Cy"], [("Ann", "Bo"), ("Bo", "Cy")])


@pytest.mark.parametrize(
    "spelling",
    [
        "1 2\n2 3\n",
        "1 2\r\n2 3",
        "1 2\r2 3\r",
        "\ufeff1 2\n2 3\n",
        "\ufeff# made by hand\n\n1\t2\n\n% more\n2\t3\n\n\n",
        "  1   2 \n 2 \t3\t\n",
        "1\t2\n2 3\n",
        "1,2\n2,3\n",
        "1, 2\n2, 3\n",
        "1;2\n2;3\n",
        "1|2\n2|3\n",
        "1,2,\n2,3,\n,,\n",
        '"1","2"\n"2","3"\n',
        '"1" "2"\n"2" "3"\n',
        "1 2 # first\n2 3\n",
        "1 2 0,5\n2 3 1,5\n",
        "1 2\t0.5\n2 3\t1.5\n",
        "1;2;0,5\n2;3;1,5\n",
        "1 2 {}\n2 3 {'weight': 4, 'colour': 'red'}\n",
        "1 2 {'a': 1, 'b': 2}\n2 3 {'a': 3}\n",
        "Source,Target\n1,2\n2,3\n",
        "left right\n1 2\n2 3\n",
        "weight,TARGET,Source\n9,2,1\n9,3,2\n",
        ",a,b\n0,1,2\n1,2,3\n",
        'id,source,target,note\n7,1,2,"x, y"\n8,2,3\n',
        "My network\n\nsource,target\n1,2\n2,3\n",
        "My network,\n,\nsource,target\n1,2\n2,3\n",
        "Edges of my network\nfrom to\n1 2\n2 3\n",
        "Ends,,Values\nsource,target,weight\n1,2,5\n2,3,5\n",
        "sep=;\nfrom;to\n1;2\n2;3\n",
        "source,target\n1,2\nsource,target\n2,3\n",
    ],
)
def test_spellings_of_one_file_read_alike(tmp_path, spelling):
    assert content(read_noting(put(tmp_path, spelling))[0]) == PATH


@pytest.mark.parametrize(
    "spelling",
    [
        "Ann Bo\nBo Cy\n",
        "Ann,Bo\nBo,Cy\n",
        "Ann , Bo\xa0\nBo,Cy\n",
        "From Node\tTo Node\nAnn\tBo\nBo\tCy\n",
        "node_1,node_2\nAnn,Bo\nBo,Cy\n",
        "who,whom,strength\nAnn,Bo,1.5\nBo,Cy,2\n",
        "Ann,Bo,NA\nBo,Cy,2\n",
        "Friends\nsource;target\nAnn;Bo\nBo;Cy\n",
    ],
)
def test_words_as_names(tmp_path, spelling):
    assert content(read_noting(put(tmp_path, spelling))[0]) == WORDS


@pytest.mark.parametrize(
    "lines",
    ["a b\nc d\n", "node1 node2\nnode3 node4\n", "source target\ntarget sink\n", "x 1\n1 2\n"],
)
def test_a_first_edge_is_not_taken_for_a_header(tmp_path, lines):
    assert sc.read(put(tmp_path, lines)).n_edges == 2


def test_a_doubtful_header_is_refused_and_can_be_settled(tmp_path):
    path = put(tmp_path, "who,whom\nAnn,Bo\nBo,Cy\n")
    with pytest.raises(sc.SubconfError, match="line 1 may be a header"):
        sc.read(path)
    assert content(sc.read(path, header=True)) == WORDS
    assert content(sc.read(path, columns=("WHO", "whom"))) == WORDS
    assert read_noting(path, header=False)[1] == ""


def test_names_are_text_and_not_positions(tmp_path):
    assert sc.read(put(tmp_path, "1 2\n2 3\n")).n_vertices == 3
    lines = "source,target\n007,7\n7,9007199254740993\n9007199254740993,9007199254740992\n"
    graph = sc.read(put(tmp_path, lines, "b.csv"))
    assert graph.names.tolist() == ["007", "7", "9007199254740993", "9007199254740992"]
    assert graph.edges.tolist() == [[0, 1], [1, 2], [2, 3]]
    sc.write(graph, tmp_path / "back.csv")
    assert (tmp_path / "back.csv").read_text() == lines


@pytest.mark.parametrize(
    "odd", ["07", "+7", "7.5", "-7", "0x7", "\u0667", "9" * 19, "9" * 30, "7e0"]
)
def test_other_spellings_of_a_number_are_other_names(tmp_path, odd):
    assert read_noting(put(tmp_path, f"7 1\n{odd} 1\n"))[0].names.tolist() == ["7", "1", odd]


@pytest.mark.parametrize("top", [50, 10**6, 10**17])
def test_integer_names_are_numbered_in_ascending_order(tmp_path, top):
    pairs = np.random.default_rng(top).choice(top, (20, 2), replace=False)
    np.savetxt(tmp_path / "a.txt", pairs, "%d")
    graph = sc.read(tmp_path / "a.txt")
    assert graph.names.tolist() == list(map(str, sorted(pairs.ravel())))
    assert np.array_equal(graph.names.astype(np.int64)[graph.edges], pairs)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("1 2\n\n# note\n3\n4 5\n", "line 4 has nothing in column 2"),
        ("1 2\n3\n4 5 6\n", "line 2"),
        ("1\n2 3\n4 5\n", "line 1"),
        ("a,b\nc,\n", "line 2 has nothing in column 2"),
        ("1\t2\t1\n1\t\t5\n", "line 2 has nothing in column 2"),
        ("Paris Rome\nNew York Rome\n", "line 2 has 3 columns"),
        ("1,2\n3,4,5\n", "hyperedges"),
        ('a,b\n"c,d\ne,f\n', "line 2 has a quote"),
        (b"a b\nc d\ncaf\xe9 d\n", "line 3 is not UTF-8"),
        ("1 2\n".encode("utf-16"), "not UTF-8"),
        ("source,target,type\n1,2,Directed\n2,3,Undirected\n", "line 3"),
        ("source,target\n1,2\n#N/A,3\n", "line 3 could be a row or a comment"),
        ("target,weight\na,1\n", "a column for each end"),
        ("sp|P1|A sp|P2|B\nsp|P2|B sp|P3|C\n", "name the delimiter"),
        ("(0,1) (0,2)\n", "name the delimiter"),
        ("", "no edges"),
        ("# nothing\n", "no edges"),
    ],
)
def test_a_malformed_line_is_an_error_with_its_number(tmp_path, lines, message):
    with pytest.raises(sc.SubconfError, match=rf"net\.txt: .*{message}"):
        sc.read(put(tmp_path, lines))


def test_many_names_of_every_length(tmp_path):
    rng = np.random.default_rng(0)
    names = list({"".join(rng.choice(list("abé"), k)) for k in rng.integers(1, 30, 5000)})
    pairs = [(names[u], names[v]) for u, v in nx.gnm_random_graph(len(names), 9000, seed=0).edges]
    graph = sc.read(put(tmp_path, "".join(f"{u} {v}\n" for u, v in pairs)))
    assert graph.names.tolist() == list(dict.fromkeys(name for pair in pairs for name in pair))
    assert list(map(tuple, graph.names[graph.edges].tolist())) == pairs


def test_line_numbers_hold_across_blocks(tmp_path):
    with pytest.raises(sc.SubconfError, match="line 300003 "):
        sc.read(put(tmp_path, "# a\r\nu v\r\n" + "10 20\r\n" * 300_000 + "30\r\n1 2\r\n"))


def test_reading_says_what_it_merged_and_dropped(tmp_path):
    path = put(tmp_path, "a b 1\nb a 1\na b 2\nc c 1\nd d 1\n")
    graph, notes = read_noting(path)
    assert content(graph) == (False, ["a", "b", "c", "d"], [("a", "b")])
    for part in ("1 repeated edge", "1 opposite arc"):
        assert part in notes
    graph, notes = read_noting(path, True)
    assert graph.n_edges == 2 and "opposite" not in notes


def test_names_that_look_like_comments_are_not_lost_silently(tmp_path):
    path = put(tmp_path, "ann #a\n#a #b\n")
    with pytest.raises(sc.SubconfError, match="line 2 could be a row"):
        sc.read(path)
    assert sc.read(path, comments="#").n_edges == 1
    assert sc.read(path, comments="").n_edges == 2


@pytest.mark.parametrize("variant", ["ZO\u00cb", "Zoe\u0308"])
def test_spellings_of_a_name_are_merged_or_kept_on_request(tmp_path, variant):
    path = put(tmp_path, f"Zo\u00eb Bo\n{variant} Bo\n")
    with pytest.raises(sc.SubconfError, match="ignore_case="):
        sc.read(path)
    assert read_noting(path, ignore_case=True)[0].names.tolist() == ["Zo\u00eb", "Bo"]
    assert sc.read(path, ignore_case=False).n_vertices == 3


def test_a_rare_difference_in_case_is_meant(tmp_path):
    lines = "dl Dl\n" + "".join(f"dl g{i}\n" for i in range(200))
    assert sc.read(put(tmp_path, lines)).n_vertices == 202


def test_a_written_list_that_lost_edges_is_refused(tmp_path):
    sc.write(nx.path_graph(4), tmp_path / "a.txt")
    shorter = put(tmp_path, (tmp_path / "a.txt").read_text().removesuffix("2 3\n"))
    with pytest.raises(sc.SubconfError, match="truncated: it has 2 of the 3 edges"):
        sc.read(shorter)


def test_columns_and_layers(tmp_path):
    path = put(tmp_path, "x 1 2\ny 1 2\ny 2 3\n")
    expected = (False, ["1", "2", "3"], [("1", "2", "x"), ("1", "2", "y"), ("2", "3", "y")])
    assert content(sc.read(path, format="layers")) == expected
    assert content(sc.read(path, layer=0)) == expected
    assert content(read_noting(path, True, columns=(2, 1))[0])[2] == [("2", "1"), ("3", "2")]
    for options in (
        {"columns": (0, 0)},
        {"columns": (0, 5)},
        {"columns": ("a", "b")},
        {"columns": (0,)},
        {"columns": (-1, 0)},
        {"delimiter": "ab"},
        {"format": "excel"},
        {"columns": 1.5},
        {"comments": True},
    ):
        with pytest.raises(sc.SubconfError):
            sc.read(path, **options)


def test_konect_declares_direction_and_sides(tmp_path):
    assert sc.read(put(tmp_path, "% asym unweighted\n1 2\n")).directed
    graph = sc.read(put(tmp_path, "% bip unweighted\n1 1 \n1 2 \n2 1 "))
    assert content(graph)[2] == [("L1", "R1"), ("L1", "R2"), ("L2", "R1")]
    assert graph.vertex_attributes["bipartite"].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(("suffix", "codec"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma)])
def test_compression(tmp_path, suffix, codec):
    packed = codec.compress(b"1 2\n2 3\n")
    graph = sc.read(put(tmp_path, packed, f"a.txt{suffix}"))
    assert content(graph) == PATH
    sc.write(graph, tmp_path / f"b.csv{suffix}")
    assert (
        codec.decompress((tmp_path / f"b.csv{suffix}").read_bytes()) == b"source,target\n1,2\n2,3\n"
    )
    for damaged in (packed[:-6], b"1 2\n2 3\n" * 9):
        with pytest.raises(sc.SubconfError, match="truncated or damaged"):
            sc.read(put(tmp_path, damaged, f"c.txt{suffix}"))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1 2\n2 3\n")))
    assert content(sc.read("-")) == PATH


def test_a_missing_file_or_a_folder(tmp_path):
    for kind in (sc.SubconfError, FileNotFoundError):
        with pytest.raises(kind, match="no such file"):
            sc.read(tmp_path / "absent.txt")
    with pytest.raises(sc.SubconfError, match="folder"):
        sc.read(tmp_path)


CELLS = ["1", "22", "07", "a", "", " ", "\t", "#", "a#", "%", "'=", "é", "\xa0", "\ufeff", "a "]
CELLS += ["\x1c", '"a"', '"', '"1" ', '""', '"a b"', '"a\tb"', '"a""b"', "{}", "{'w': 1}"]


@pytest.mark.slow
@settings(derandomize=True, max_examples=800, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from([*CELLS, "longer than a word"]), min_size=1, max_size=3),
        max_size=5,
    ),
    st.sampled_from(" \t,"),
    st.sampled_from([3, 9, 1 << 20]),
)
def test_blocks_read_at_once_as_they_do_line_by_line(tmp_path_factory, rows, delimiter, size):
    lines = "".join(delimiter.join(row) + "\n" for row in [["1", "2"], *rows])
    path = put(tmp_path_factory.getbasetemp(), lines)

    def outcome():
        try:
            graph, notes = read_noting(path)
        except sc.SubconfError as error:
            return str(error)
        return graph.names.tolist(), graph.edges.tolist(), notes

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_blocks, "BLOCK_BYTES", size)
        quick = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text.Text, "regular_cells", lambda *_: None)
        assert outcome() == quick


def test_other_tools_read_what_is_written(tmp_path):
    expected = nx.gnm_random_graph(700, 900, seed=1)
    edges = {frozenset(edge) for edge in expected.edges}
    sc.write(expected, tmp_path / "a.txt")
    assert set(map(frozenset, np.loadtxt(tmp_path / "a.txt", int).tolist())) == edges
    assert set(map(frozenset, nx.read_edgelist(tmp_path / "a.txt", nodetype=int).edges)) == edges
    with pytest.warns(sc.SubconfWarning, match="isolated"):
        sc.write(expected, tmp_path / "a.csv")
    assert set(map(frozenset, pd.read_csv(tmp_path / "a.csv").to_numpy())) == edges


def test_a_spreadsheet_finds_no_formula(tmp_path):
    names = ["=1+1", "+x", "-x", "@x", "-5", "'=y", "\t=z"]
    graph = sc.Graph([(0, 1), (2, 3), (4, 5), (6, 0)], names=names)
    sc.write(graph, tmp_path / "a.csv")
    with open(tmp_path / "a.csv", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {cell for cell in cells if cell[0] in "=+-@\t"} == {"-5"}
    assert content(read_noting(tmp_path / "a.csv")[0]) == content(graph)


def test_konect_declares_undirected_edges_too(tmp_path):
    graph, notes = read_noting(put(tmp_path, "% sym unweighted\n1 2\n"), directed=True)
    assert graph.n_edges == 2 and "two opposite arcs" in notes


def test_row_names_without_a_heading_are_not_taken_for_sources(tmp_path):
    path = put(tmp_path, '"from" "to"\n"1" "Ann" "Bo"\n"2" "Bo" "Cy"\n')
    assert content(sc.read(path, columns=("from", "to"))) == WORDS
    assert content(sc.read(path, columns=(1, 2))) == WORDS


def test_a_written_list_has_no_doubtful_header(tmp_path):
    graph = sc.read(put(tmp_path, "prey predator\nAnn Bo\nBo Cy\n"), header=False)
    sc.write(graph, tmp_path / "own.txt")
    assert read_noting(tmp_path / "own.txt")[1] == ""


def test_the_sizes_in_matrix_market_are_not_taken_for_an_edge(tmp_path):
    lines = "%%MatrixMarket matrix coordinate real general\n2 3 2\n1 1 1\n2 2 1\n"
    with pytest.raises(sc.SubconfError, match="'mtx'"):
        sc.read(put(tmp_path, lines))


@pytest.mark.parametrize("suffix", [".dot", ".zip", ".png", ".subconf"])
def test_other_kinds_of_file_are_not_edge_lists(tmp_path, suffix):
    path = put(tmp_path, "Ann pp Bo\nBo pp Cy\n", f"net{suffix}")
    for call in (lambda: sc.read(path), lambda: sc.write(nx.path_graph(3), path)):
        with pytest.raises(sc.SubconfError, match=f"(format|suffix) {suffix}"):
            call()
    assert content(read_noting(path, format="edgelist", columns=(0, 2))[0]) == WORDS


def test_a_line_of_sizes_is_named(tmp_path):
    path = put(tmp_path, "5 4\n1 2\n1 3\n3 4\n3 5\n")
    with pytest.raises(sc.SubconfError, match="may count the vertices and the edges"):
        sc.read(path)
    assert sc.read(path, header=True).n_edges == 4
    assert not read_noting(put(tmp_path, "0 2\n1 2\n1 3\n"))[1]


@pytest.mark.parametrize("arrow", ["->", "--", "<->", "=>"])
def test_arrows_are_no_vertices(tmp_path, arrow):
    path = put(tmp_path, f"Ann {arrow} Bo\nBo {arrow} Cy\n")
    with pytest.raises(sc.SubconfError, match="holds marks"):
        sc.read(path)
    assert content(read_noting(path, columns=(0, 2))[0]) == WORDS


@pytest.mark.parametrize("title", ["Table 1\n", "Table 1,\n", "Table 1,\n,\nFrom the survey,\n"])
def test_unknown_headings_below_a_title_never_become_an_edge(tmp_path, title):
    (path := tmp_path / "a.csv").write_text(title + "who,whom\nAnn,Bo\nBo,Cy\n")
    for options in ({}, {"missing": [""]}):
        with pytest.raises(sc.SubconfError, match="may be a header below a title"):
            sc.read(path, **options)
    assert content(sc.read(path, header=True)) == WORDS


@pytest.mark.parametrize("title", ["Troop A,2024\n", "Baboons, Amboseli\n", "A,\nSeen by:,Jo\n"])
def test_a_title_of_two_cells_never_becomes_an_edge(tmp_path, title):
    (path := tmp_path / "a.csv").write_text(title + "Loser,Winner\nBo,Ann\nCy,Bo\n")
    with pytest.raises(sc.SubconfError, match="may be a header below a title"):
        sc.read(path)
    graph = sc.read(path, header=True)
    assert graph.directed and graph.names[graph.edges].tolist() == [["Ann", "Bo"], ["Bo", "Cy"]]


@pytest.mark.parametrize(
    "title", ["My,network\n", "My,network,\n", "2020,2021\n", "# My,network\n", "A,\nMy,network\n"]
)
@pytest.mark.parametrize(
    "table",
    [
        "foo,bar\n1,2\n2,3\n",
        "foo,bar\nAnn,Bo\nBo,Cy\n",
        "foo,bar\nAnn,1\nBo,1\n",
        "foo,bar\nn1,n2\nn3,n4\n",
        "foo,bar,w\nAnn,Bo,1\nBo,Cy,2\n",
    ],
)
def test_no_option_makes_an_edge_of_the_headings_below_a_title(tmp_path, title, table):
    wanted = content(sc.read(put(tmp_path, table), header=True))
    path = put(tmp_path, title + table)
    assert content(sc.read(path, columns=("foo", "bar"))) == wanted
    for options in ({}, {"header": True}):
        try:
            assert content(sc.read(path, **options)) == wanted
        except sc.SubconfError as error:
            if "header=True" in str(error):
                assert content(sc.read(path, header=True)) == wanted


@pytest.mark.parametrize(
    ("titles", "n_edges"),
    [
        ("Collected by,Ann\n", 5),
        ("Observer,Ann\n", 200),
        ("Who,2024\n", 5),
        ("Title,Survey\nDate,2024-03-01\n", 5),
    ],
)
@pytest.mark.parametrize("options", [{}, {"header": True}])
def test_headings_are_noticed_below_titles_that_look_like_edges(tmp_path, titles, n_edges, options):
    friends = ["".join(letters).title() for letters in permutations("bcdefg")][:n_edges]
    path = put(tmp_path, titles + "Who,Whom\n" + "".join(f"Ann,{name}\n" for name in friends))
    with pytest.raises(sc.SubconfError, match=f"line {titles.count(chr(10)) + 1}"):
        sc.read(path, **options)
    assert sc.read(path, columns=("Who", "Whom")).n_edges == n_edges


@pytest.mark.parametrize("table", ["Ann,Bo\nCy,Di\nBo,Ed\n", "Ann,Bo\nAnn,Cy\nDi,Ed\nEd,Flo\n"])
def test_a_small_component_near_the_top_is_no_header(tmp_path, table):
    assert sc.read(put(tmp_path, table)).n_edges == table.count("\n")


def test_equal_headings_are_not_offered_as_columns(tmp_path):
    with pytest.raises(sc.SubconfError, match="delete any lines above the header"):
        sc.read(put(tmp_path, "My,network\nName,Name\nAnn,Bo\nBo,Cy\n"))


def test_a_first_edge_that_touches_no_other_can_be_told_from_a_header(tmp_path):
    path = put(tmp_path, "who,whom\nDi,Ed\nAnn,Bo\nBo,Cy\n")
    with pytest.raises(sc.SubconfError, match=r"line 1 may be a title.*columns=\('who', 'whom'\)"):
        sc.read(path, header=True)
    assert sc.read(path, columns=("who", "whom")).n_edges == 3
    for table in ("from,to\nDi,Ed\nAnn,Bo\nBo,Cy\n", "who,whom\nDi,Ed\nAnn,Bo\nCy,Flo\n"):
        assert sc.read(put(tmp_path, table), header=True).n_edges == 3


@pytest.mark.parametrize("title", ["Troop A,2024\n", "Baboons,Amboseli\n"])
def test_unknown_headings_below_such_a_title_are_named(tmp_path, title):
    (path := tmp_path / "a.csv").write_text(title + "who,whom\nAnn,Bo\nBo,Cy\n")
    with pytest.raises(sc.SubconfError, match=r"line 2.*the lines above it"):
        sc.read(path)
