"""Records that repeat one form are read at once, and must give what the parser gives."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import subconf as sc
from subconf.io.formats import runs

from support.files import put, read_noting

VALUES = st.sampled_from(["1", "2", "3", "4", "2.5", "07", "-1", "1e3", "nan", "a", "a b", "é", ""])
ROWS = st.lists(st.tuples(st.integers(0, 3), *[st.sampled_from("1234"), VALUES | st.just("2")] * 2))


def graphml(nodes, edges):
    data = '<data key="k">{}</data>'.format
    forms = ['<edge source="{}" target="{}">{}</edge>\n'] * 2 + [
        '<edge directed="true" source="{}" target="{}">{}</edge>\n',
        '<!-- <edge source="{}" target="{}">{}</edge> -->\n',
    ]
    return (
        '<graphml><key id="k" attr.name="weight" attr.type="double"/><key id="n"/><graph>\n'
        + "".join(f'<node id="{v}"><data key="n">{x}</data></node>\n' for v, x in nodes)
        + "".join(forms[form].format(u, v, data(x)) for form, u, x, v, _ in edges)
        + "</graph></graphml>"
    )


def gexf(nodes, edges):
    value = '<attvalues><attvalue for="0" value="{}"/></attvalues><viz:size value="1"/>'.format
    kinds = ["", "", 'type="directed" ', 'kind="x" ']
    return (
        '<gexf><graph><attributes class="node"><attribute id="0" title="x"/></attributes>\n'
        + "".join(f'<node id="{v}" label="v{v}">{value(x)}</node>\n' for v, x in nodes)
        + "".join(
            f'<edge {kinds[form]}source="{u}" target="{v}" weight="{x}"/>\n'
            for form, u, x, v, _ in edges
        )
        + "</graph></gexf>"
    )


def gml(nodes, edges):
    forms = ["weight {}", "weight {}", 'weight "{}"', "graphics [ weight {} ]"]
    return (
        "graph [\n"
        + "".join(f'node [ id {v} x "{x}" y {x[:1] or 0} ]\n' for v, x in nodes)
        + "".join(
            f"edge [ source {u} target {v} {forms[f].format(x)} ]\n" for f, u, x, v, _ in edges
        )
        + "]"
    )


def hif(nodes, edges):
    def value(text):
        return json.loads(text) if text in ("1", "2", "3", "4", "2.5", "-1") else text

    return json.dumps(
        {
            "incidences": [
                {"edge": value(x), "node": v} | ({"direction": "head"} if form == 3 else {})
                for form, _, x, v, _ in edges
            ],
            "nodes": [{"node": x if v == "4" else v} for v, x in nodes],
            "edges": [
                {"edge": int(u), "weight": value(y)} | ({"attrs": {"weight": 2}} if form else {})
                for form, u, _, _, y in {row[1]: row for row in edges}.values()
            ],
        },
        ensure_ascii=False,
    )


def outcome(path):
    try:
        graph, notes = read_noting(path)
    except sc.SubconfError as error:
        return str(error)
    arrays = graph.edges, graph.names, graph.weights, graph.loops, graph.loop_weights, graph.layers
    return graph.directed, notes, repr(arrays), repr(graph.vertex_attributes)


@pytest.mark.slow
@pytest.mark.parametrize("write", [graphml, gexf, gml, hif])
@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.permutations("1234"), st.lists(VALUES, min_size=4, max_size=4), ROWS)
def test_runs_change_nothing(tmp_path_factory, write, ids, values, edges):
    text = write(list(zip(ids, values, strict=True)), sorted(edges, key=lambda row: row[0]))
    path = put(tmp_path_factory.getbasetemp(), text, f"a.{write.__name__}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runs, "_WORTHWHILE", 0)
        quick = outcome(path)
        find = runs.RunFinder.find  # Without holes it finds no run.
        patch.setattr(runs.RunFinder, "find", lambda *arguments: find(*arguments[:-1], ()))
        assert outcome(path) == quick


@pytest.mark.parametrize("write", [graphml, gexf, gml, hif])
def test_most_of_a_regular_file_is_read_in_runs(tmp_path, monkeypatch, write):
    find, sizes = runs.RunFinder.find, []

    def counting(*arguments):
        run = find(*arguments)
        sizes.append(run.size if run else 0)
        return run

    monkeypatch.setattr(runs.RunFinder, "find", counting)
    nodes = [(str(v), "a") for v in range(10, 511)]
    edges = [(0, str(v), str(v), str(v + 1), "2") for v in range(10, 510)]
    graph, _ = read_noting(put(tmp_path, write(nodes, edges), f"a.{write.__name__}"))
    assert graph.n_vertices == 501
    assert sum(sizes) > 990 and len(sizes) < 15
    if write is not hif:
        assert graph.weights.tolist() == list(range(10, 510))


def test_edges_in_a_comment_are_no_run(tmp_path):
    edges = '<edge source="a" target="b"/>\n<edge source="b" target="c"/>\n' * 20
    text = f'<graphml><graph><!-- {edges} --><edge source="x" target="y"/></graph></graphml>'
    assert sc.read(put(tmp_path, text, "a.graphml")).names.tolist() == ["x", "y"]


def test_an_error_after_a_run_names_its_line(tmp_path):
    edges = "".join(f'<edge source="{v}" target="{v + 1}"/>\n' for v in range(100))
    with pytest.raises(sc.SubconfError, match="line 102: an element has no 'target'"):
        sc.read(put(tmp_path, f'<graphml><graph>\n{edges}<edge source="1"/>', "a.graphml"))


@pytest.mark.parametrize("suffix", ["hif", "graphml"])
@pytest.mark.parametrize("weights", [None, [1.5, 2, 2.5, 3]])
def test_runs_keep_loops_and_attributes(tmp_path, suffix, weights):
    edges, own = [(0, 1), (1, 2), (2, 3), (3, 4)], {"node": list("vwxyz")}
    sc.write(
        sc.Graph(edges, loops=range(5), weights=weights, vertex_attributes=own),
        path := tmp_path / f"a.{suffix}",
    )
    graph = sc.read(path)
    assert graph.loops.tolist() == list(range(5)) and graph.n_edges == 4
    assert graph.vertex_attributes["node"].tolist() == own["node"]
    assert weights is None or graph.weights.tolist() == weights
