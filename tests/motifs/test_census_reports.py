"""What a user sees of a census: names, numbers, tables, figures, estimates and progress."""

import json
import re

import networkx as nx
import numpy as np
import pytest

import subconf as sc
from subconf.motifs import decomposition_choice
from subconf.motifs.drawing import picture
from subconf.motifs.method_choice import chosen_motifs

KARATE = sc.as_graph(nx.karate_club_graph())
WEB = sc.as_graph(nx.davis_southern_women_graph())


def random_digraph(n, p):
    present = np.random.default_rng(1).random((n, n)) < p
    return sc.Graph(np.argwhere(present & ~np.eye(n, dtype=bool)), n, True)


def test_published_numbers_are_names():
    as_atom = sc.atoms.as_atom
    assert as_atom("mfinder-38").name == "feed-forward-loop"
    assert as_atom("mfinder-204").name == as_atom("mfinder-4-204").name == "bi-fan"
    assert as_atom("mfinder-38[a,a,b]").name == "feed-forward-loop[a,a,b]"
    assert as_atom("graphlet-8") == as_atom("orca-14") == as_atom("clique-4")
    assert as_atom("bmotif-2") == as_atom("bmotif-position-4") == as_atom("star-3[0,1,1]")
    refused = {
        "mfinder-14": "'mfinder-3-14' or 'mfinder-4-14'",
        "mfinder-3-200": "no motif of 3 vertices",
        "orca-73": "0 to 72",
        "bmotif-position-0": "at least 1",
        "38": "say 'mfinder-38'",
    }
    for name, cause in refused.items():
        with pytest.raises(sc.SubconfError, match=cause):
            as_atom(name)


def test_results_take_and_show_numbers():
    triads = sc.count_motifs(random_digraph(12, 0.3), 3)
    assert triads[38] == triads["030T"] and triads["mfinder-14"] == triads["111U"] != triads[38]
    assert triads.to_pandas(numbers=True).loc["feed-forward-loop", "mfinder"] == 38
    assert sc.count_motifs(KARATE, atoms="mfinder-238")["triangle"] == 45
    roles = sc.count_motifs(KARATE, 3, per_vertex=True)
    assert roles["orca-3"].tolist() == list(nx.triangles(nx.karate_club_graph()).values())
    assert np.array_equal(roles["orca-2"], roles["path-3"][:, 1])
    assert roles.to_pandas(numbers=True).columns[1] == ("path-3", 1, "orca-2")
    positions = sc.count_motifs(WEB, 3, per_vertex=True, labels="bipartite")
    degrees, rows = WEB.degrees(), WEB.vertex_attributes["bipartite"] == 0
    assert np.array_equal(positions["bmotif-position-4"], rows * degrees * (degrees - 1) // 2)


@pytest.mark.slow
@pytest.mark.parametrize("induced", [True, False])
@pytest.mark.parametrize("per_vertex", [False, True])
def test_the_choice_of_method_does_not_change_a_result(monkeypatch, induced, per_vertex):
    calls = [
        (KARATE, {"size": 6}),
        (KARATE, {"size": 4, "labels": "club"}),
        (WEB, {"size": 6, "labels": "bipartite"}),
        (KARATE, {"atoms": ["star-6", "path-5[Officer,*,*,*,*]", "0-1,2"], "labels": "club"}),
    ]

    def results():
        return [sc.count_motifs(g, induced=induced, per_vertex=per_vertex, **x) for g, x in calls]

    walked, used, real = results(), [], decomposition_choice.count_by_decomposition
    for module in ("decomposition_choice", "atom_methods", "keyed_motifs"):
        monkeypatch.setattr(f"subconf.motifs.{module}.QUICK_SECONDS", -1)
    monkeypatch.setattr(decomposition_choice, "decomposition_seconds", lambda *_: -0.5)
    monkeypatch.setattr(
        decomposition_choice, "count_by_decomposition", lambda *x: used.append(1) or real(*x)
    )
    for first, second in zip(walked, results(), strict=True):
        assert first.to_dict() == second.to_dict()
    assert len(used) >= len(calls)


def test_the_command_line_counts_every_kind(run, tmp_path):
    path = tmp_path / "genes.txt"
    path.write_text("a b +\na c +\nb c -\na a +\nc d -\n")
    reading = path, "--directed", "--layer", 3, "--size", 3
    found = json.loads(run("count", *reading, "--by-layer", "--labels", "loop", "--json")[1])
    assert found["0>1@+,0>2@+,1>2@-[loop,no-loop,no-loop]"] == 1 and len(found) == 3
    for name, count in found.items():
        out = run("count", *reading, "--atom", name, "--labels", "loop", "--json")[1]
        assert json.loads(out) == {name: count}
    assert re.search(r"feed-forward-loop +1 +38 ", run("count", *reading)[1])
    assert run("count", *reading, "--csv", "--numbers")[1].startswith("motif,count,edges,mfinder\n")
    path.write_text("a,b,c\nc,d\na,b\n")
    _, out, err = run("count", path, "--hyperedges")
    assert re.search(r"^1-2-3,0-1,2-3 +1$", out, re.M) and "170 more motifs do not occur" in out
    assert err == "4 vertices, 3 hyperedges\n"
    assert "--hyperedges" in run("count", path, "--format", "hyperedges")[2]
    assert run("count", path, "--hyperedges", "--directed")[0] == 2


def test_a_long_table_shows_the_most_frequent(run):
    counts = sorted(sc.count_motifs(KARATE, 6).values(), reverse=True)
    lines = run("count", "karate", "--size", 6, "--top", 3)[1].splitlines()
    assert [line.split()[1] for line in lines[1:4]] == [f"{count:,}" for count in counts[:3]]
    assert lines[4:] == [f"Not shown: 86 rarer motifs, with {sum(counts[3:]):,} copies in all."]
    many = sc.count_motifs(random_digraph(25, 0.3), 5)
    assert len(many) > 2000 and many._repr_html_().count("<svg") == 50 and len(repr(many)) < 1500


@pytest.mark.slow
def test_a_figure_has_a_panel_for_each_motif(tmp_path):
    counts = sc.count_motifs(KARATE, 5, labels="club")
    figure = counts.plot(tmp_path / "a.svg")
    assert len(figure.axes) == 36 and figure.texts[0].get_text() == f"{max(counts.values()):,}"
    assert [x.get_text() for x in figure.legends[0].texts] == ["label Mr. Hi", "label Officer"]
    absent = "clique-5[Officer,Officer,Officer,Officer,Officer]"
    assert counts.plot(tmp_path / "b.svg", motifs=absent).texts[0].get_text() == "0"


def test_pictures_show_loops_signs_sides_and_hyperedges():
    def drawn(name):
        return picture(sc.atoms.as_atom(name))

    assert drawn("0>0,0>1") == drawn("arc[loop,no-loop]") and len(drawn("0>0,0>1").lines) == 2
    signed = drawn("0>1@+,1>2@-")
    assert len(signed.heads) == 1 and len(signed.lines) == 3  # The second arc ends in a bar.
    assert [point.imag > 0 for point, _ in drawn("path-4[a,b,a,b]").dots] == [True, False] * 2
    groups = drawn("0-1-2-3,0-1-2,2-3")
    assert len(groups.heads) == 2 and len(groups.lines) == 1


@pytest.mark.slow
def test_a_count_of_hours_is_refused_with_its_estimate():
    hub = sc.Graph(np.arange(1, 400_000)[:, None] * [0, 1], directed=True)
    for call in (
        lambda: sc.count_motifs(hub, 5),
        lambda: sc.count_motifs(hub, atoms="0>1,0>2,0>3,0>4,0>5"),
    ):
        with pytest.raises(sc.SubconfError, match=r"about \S+ (hours|days|years) .* max_hours="):
            call()
    with pytest.raises(sc.SubconfError, match="half of the memory"):
        sc.find_copies(hub, "0>1,0>2,0>3,0>4,0>5")
    graph = random_digraph(300, 0.05)
    with pytest.raises(sc.SubconfError, match="max_hours") as refusal:
        sc.count_motifs(graph, 5, max_hours=1e-7)
    enough = float(re.search(r"max_hours=(\S+)", str(refusal.value))[1])
    assert len(sc.count_motifs(graph, 5, max_hours=enough))
    for bad in (0, float("nan"), "2", None):
        with pytest.raises(sc.SubconfError, match="positive number"):
            sc.count_motifs(KARATE, max_hours=bad)


@pytest.mark.slow
def test_formulas_refuse_a_huge_dense_core():
    dense = sc.Graph(np.column_stack(np.triu_indices(700, 1)))
    with pytest.raises(sc.SubconfError, match="minutes"):
        sc.count_motifs(dense, 5, max_hours=0.001)


@pytest.mark.parametrize("atoms", [None, "0>1,1>2,2>3,3>4,4>5"])
def test_estimated_steps_are_close_to_those_taken(atoms):
    graph = sc.as_graph(nx.barabasi_albert_graph(400, 5, seed=1))
    flip = np.random.default_rng(0).random((graph.n_edges, 1)) < 0.5
    graph = sc.Graph(np.where(flip, graph.edges, graph.edges[:, ::-1]), directed=True)
    job, again = (chosen_motifs(graph, 5, True, atoms, None).job(graph, False) for _ in "12")
    job.run(1, done := np.zeros(1, np.int64))
    assert job.steps == again.steps and 0.5 < done[0] / job.steps < 2
