import json

import pytest

import subconf as sc

from support.files import DATA, content, names_of, put, read_noting


def hyperedges(config):
    names = names_of(config)
    return sorted(sorted(names[v] for v in row) for _, rows in config.items() for row in rows)


@pytest.mark.parametrize("delimiter", [",", " ", "\t", "; "])
def test_a_list_keeps_repeats_and_single_vertices(tmp_path, delimiter):
    lines = "d\nd\ne\nf\ng\na,b,c\nc,b,a\n\na,d\n".replace(",", delimiter)
    config = sc.read_hypergraph(put(tmp_path, lines))
    assert ["".join(e) for e in hyperedges(config)] == ["abc", "abc", "ad", "d", "d", "e", "f", "g"]
    assert len(config["triangle"]) == 2
    graph, notes = read_noting(tmp_path / "net.txt", format="hyperedges")
    assert (graph.n_vertices, graph.n_edges) == (7, 4) and "8 hyperedges" in notes


def test_a_title_is_refused_and_can_be_skipped(tmp_path):
    path = put(tmp_path, "sep=,\nMy groups,,\na,b,c\na,d\n")
    with pytest.raises(sc.SubconfError, match="line 2 may be a header"):
        sc.read_hypergraph(path)
    assert hyperedges(sc.read_hypergraph(path, header=True)) == [["a", "b", "c"], ["a", "d"]]


def test_headings_below_a_title_are_no_incidence(tmp_path):
    path = put(tmp_path, "My,clubs\nfoo,bar\nChess,Ann\nChess,Bo\nGo,Bo\n")
    for options in ({}, {"columns": (0, 1)}, {"columns": (0, 1), "header": True}):
        with pytest.raises(sc.SubconfError) as refusal:
            sc.read_hypergraph(path, **options)
        assert "header=True" not in str(refusal.value)
    assert hyperedges(sc.read_hypergraph(path, columns=("foo", "bar"))) == [["Ann", "Bo"], ["Bo"]]


def test_a_vertex_twice_in_a_hyperedge_is_reported(tmp_path):
    config, notes = read_noting(put(tmp_path, "1,2,1,\n"), reader=sc.read_hypergraph)
    assert hyperedges(config) == [["1", "2"]] and "1 repeat" in notes


@pytest.mark.parametrize("name", ["a.hif.json", "a.hyperedges"])
def test_cliques_survive_writing(tmp_path, name):
    copies = {"triangle": [(0, 1, 2), (2, 1, 0)], "edge": [(2, 3)], sc.atoms.clique(1): [(4,)]}
    config = sc.Configuration(copies, 6, ["a b", "007", "7", "#", "e,", "alone"])
    sc.write(config, tmp_path / name)
    back = sc.read_hypergraph(tmp_path / name)
    assert hyperedges(back) == hyperedges(config)
    assert sorted(names_of(back)) == sorted(names_of(config))


def test_other_atoms_are_written_as_their_edges(tmp_path):
    config = sc.Configuration({"path-3": [(0, 1, 2)]}, 3)
    sc.write(config, tmp_path / "a.json")
    assert hyperedges(sc.read_hypergraph(tmp_path / "a.json")) == [["0", "1"], ["1", "2"]]


def test_directed_hyperedges(tmp_path):
    ends = [("a", "tail"), ("b", "tail"), ("b", "head"), ("c", "head")]
    incidences = [{"edge": 0, "node": node, "direction": end} for node, end in ends]
    document = {"network-type": "directed", "incidences": incidences, "edges": [{"edge": 1}]}
    config, notes = read_noting(
        put(tmp_path, json.dumps(document), "a.json"), reader=sc.read_hypergraph
    )
    assert content(config.project())[2] == [("a", "b"), ("a", "c"), ("b", "c")]
    assert "1 empty hyperedge" in notes
    sc.write(config, tmp_path / "b.json")
    written = json.loads((tmp_path / "b.json").read_text())["incidences"]
    assert sorted((entry["node"], entry["direction"]) for entry in written) == sorted(ends)


def test_xgi_reads_and_writes_the_same(tmp_path):
    xgi = pytest.importorskip("xgi")
    members = [["a", "b", "c"], ["a", "b", "c"], ["c", "d"]]
    xgi.write_hif(xgi.Hypergraph(members), tmp_path / "a.json")
    config = sc.read_hypergraph(tmp_path / "a.json")
    assert hyperedges(config) == members
    sc.write(config, tmp_path / "b.json")
    assert sorted(map(sorted, xgi.read_hif(tmp_path / "b.json").edges.members())) == members


@pytest.mark.skipif(not DATA.exists(), reason="needs the real networks")
@pytest.mark.parametrize("name", ["lesmis.hif.json", "hyperedges-contact-high-school-classes.txt"])
def test_real_hypergraphs(name):
    config = read_noting(DATA / name, reader=sc.read_hypergraph)[0]
    known = json.loads((DATA / "counts.json").read_text())[name]
    assert {str(atom.order): len(rows) for atom, rows in config.items()} == known["hyperedge_sizes"]


def test_a_slip_in_the_incidences_is_reported(tmp_path):
    incidences = [{"edge": 0, "node": node} for node in ("Ann", "Bo", "Bo ")]
    path = put(tmp_path, json.dumps({"incidences": incidences}), "a.json")
    assert "'Bo' and 'Bo '" in read_noting(path, reader=sc.read_hypergraph)[1]


def test_an_empty_name_keeps_its_hyperedges(tmp_path):
    config = sc.Configuration({"triangle": [(0, 1, 2)]}, 3, names=["", "a", "b"])
    sc.write(config, tmp_path / "a.hyperedges")
    back = sc.read_hypergraph(tmp_path / "a.hyperedges")
    assert back.names[back["triangle"]].tolist() == [["", "a", "b"]]


def test_a_hyperedge_that_looks_like_a_comment_is_refused(tmp_path):
    path = put(tmp_path, "a,b,c\n#tag,a\n# a note\n")
    with pytest.raises(sc.SubconfError, match="line 2 could be a row"):
        sc.read_hypergraph(path)
