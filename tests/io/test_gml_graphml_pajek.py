"""GML, GraphML and Pajek as other programs write them, against NetworkX's readers."""

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import subconf as sc
from subconf.io.formats import pajek, xml_stream

from support.files import DATA, content, put, read_noting

KEYS = '<key id="k" for="all" attr.name="layer" attr.type="int"/>'


def attributes(graph):
    return {key: values.tolist() for key, values in graph.vertex_attributes.items()}


@pytest.mark.parametrize("suffix", ["gml", "graphml"])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("layered", [False, True])
def test_what_networkx_writes(tmp_path, monkeypatch, suffix, kind, layered):
    monkeypatch.setattr(xml_stream, "_CHUNK_BYTES", 50)
    source = kind(nx.relabel_nodes(nx.gnm_random_graph(20, 40, 1), lambda v: f'é <"{v}"> & ]#'))
    for i, (_, own) in enumerate(source.nodes(data=True)):
        own.update({"club": i % 3, "size": -i / 1e9} | ({"note": " a\nb "} if i % 2 else {}))
    for i, (*_, own) in enumerate(source.edges(data=True)):
        own.update({"weight": i / 2 + 0.5} | ({"layer": f"l{i % 2}"} if layered else {}))
    getattr(nx, f"write_{suffix}")(source, path := tmp_path / f"a.{suffix}")
    (graph, notes), expected = read_noting(path), sc.as_graph(source)
    assert (content(graph), attributes(graph)) == (content(expected), attributes(expected))
    assert notes == ""
    assert sorted(graph.weights) == [i / 2 + 0.5 for i in range(source.number_of_edges())]


@pytest.mark.skipif(not DATA.exists(), reason="needs the real networks")
@pytest.mark.parametrize("name", ["airlines.graphml", "football.gml"])
@pytest.mark.filterwarnings("ignore::subconf.SubconfWarning")
def test_real_attributes(name):
    data = (DATA / name).read_text()
    if name.endswith(".gml"):
        theirs = nx.parse_gml(data.replace("directed 0", "directed 0 multigraph 1"))
    else:
        theirs = nx.parse_graphml(data)
    graph, expected = sc.read(DATA / name), sc.as_graph(theirs)
    assert (content(graph), attributes(graph)) == (content(expected), attributes(expected))


def test_graphml_defaults_prefixes_and_mixed_edges(tmp_path):
    lines = """<?xml version="1.0" encoding="ISO-8859-1"?>
    <g:graphml xmlns:g="http://graphml.graphdrawing.org/xmlns">
    <g:key id="c" for="node" attr.name="hub" attr.type="boolean"><g:default>0</g:default></g:key>
    <g:graph edgedefault="undirected"><!-- <g:edge source="é" target="c"/> -->
    <g:edge target="b" source="é" directed="true"/><g:edge source="b" target="c"/>
    <g:node id="b"><g:data key="c">True</g:data></g:node><g:node id="é"/><g:node id="c"/>
    </g:graph></g:graphml>"""
    graph = sc.read(put(tmp_path, lines.encode("latin-1"), "a.graphml"))
    assert content(graph) == (True, ["b", "c", "é"], [("b", "c"), ("c", "b"), ("é", "b")])
    assert attributes(graph) == {"hub": [True, False, False]}


def test_yed_groups_and_labels(tmp_path):
    shape = '<data key="d"><y:S>\n <y:F/><y:NodeLabel>{}<y:M/></y:NodeLabel></y:S></data>'
    lines = f"""<graphml xmlns:y="y"><key for="node" id="d" yfiles.type="nodegraphics"/><graph>
    <node id="g" yfiles.foldertype="group">{shape.format("All")}
    <graph><node id="g::a">{shape.format("Ann")}</node></graph></node>
    <node id="b">{shape.format("Bo")}</node><edge source="g::a" target="b"/></graph></graphml>"""
    graph = sc.read(put(tmp_path, lines, "a.graphml"))
    assert graph.vertex_attributes["label"][graph.edges].tolist() == [["Ann", "Bo"]]


def test_gml_skips_comments_and_inner_lists(tmp_path):
    lines = """Creator "edge [ source 1 target 3 ] " # graph [
    graph[directed 1 node[id 1 graphics [ id 3 edge [ source 1 target 3 ] ]]
    node [ id "b" ] node [ id 3 ] # edge [ source 3 target 1 ]
    edge [ id 7 source 3 target 1 value 1e-3 ] edge [ target "b" source 1 ]]"""
    graph, notes = read_noting(put(tmp_path, lines, "a.gml"))
    assert content(graph) == (True, ["1", "3", "b"], [("1", "b"), ("3", "1")])
    assert (notes, attributes(graph)) == ("dropped the edges' 'value'", {})


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("a.gml", "graph [ node [ id 1 ] node [ id 1 ] ]", "two nodes have the id '1'"),
        ("a.gml", "graph [ node [ id 1 ]\nedge [ source 1 ] ]", "line 2 .* no 'target'"),
        ("a.gml", "graph [ node [ id 1 ]", "truncated"),
        ("a.graphml", "<gexf/>", "not GraphML"),
        ("a.graphml", "<graphml><graph><hyperedge/></graph></graphml>", "hyperedges"),
        ("a.graphml", '<graphml><node id="a">\n<data key="x"/>', "line 2: the key 'x'"),
        ("a.graphml", f'<graphml>{KEYS}<node id="a"><data key="k">1.5</data>', "'1.5' is not"),
    ],
)
def test_malformed_files(tmp_path, name, lines, message):
    with pytest.raises(sc.SubconfError, match=message):
        sc.read(put(tmp_path, lines, name))


PAJEK_LINES = ["*Arcs", "*edges", " *Edges", "1 2", "2 3", "3 1 0.5", "1 4", "01 2", '2 "a b"', "%"]


@pytest.mark.slow
@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PAJEK_LINES), max_size=7))
def test_pajek_reads_at_once_as_it_does_line_by_line(tmp_path_factory, lines):
    path = put(tmp_path_factory.getbasetemp(), "\n".join(["*Vertices 3", *lines]), "a.net")

    def outcome():
        try:
            graph, notes = read_noting(path)
        except sc.SubconfError as error:
            return str(error)
        return content(graph), str(graph.weights), graph.loops.tolist(), notes

    quick = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pajek._Reader, "_table", lambda *_: None)
        assert outcome() == quick
