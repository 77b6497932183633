"""Networks that were copied from Markdown, with its marks."""

import pytest

import subconf as sc

from support.files import content, put, read_noting

FILES = {
    "a.txt": "a b\nb c\n",
    "a.csv": "source,target\na,b\nb,c\n",
    "a.hyperedges": "a b\nb c\n",
    "a.sif": "a pp b\nb pp c\n",
    "a.net": '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Edges\n1 2\n2 3\n',
}
PATH = (False, ["a", "b", "c"], [("a", "b"), ("b", "c")])


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("fence", ["```", "```text", "\n``` csv", "~~~~"])
def test_a_code_fence_is_no_vertex(tmp_path, name, fence):
    graph, notes = read_noting(put(tmp_path, f"{fence}\n{FILES[name]}{fence.strip()[:3]}\n", name))
    assert (content(graph), notes) == (PATH, "")


@pytest.mark.parametrize("rule", ["|---|---|", "| :--- | ---: |"])
def test_the_rule_of_a_table_is_no_edge(tmp_path, rule):
    graph, notes = read_noting(put(tmp_path, f"| from | to |\n{rule}\n| a | b |\n| b | c |\n"))
    assert (content(graph), notes) == (PATH, "")


def test_a_name_like_a_fence_is_written_so_that_it_stays(tmp_path):
    graph = sc.Graph([(0, 1), (1, 2)], names=["```", "csv", "~~~"])
    sc.write(graph, path := tmp_path / "a.hyperedges")
    assert content(sc.read(path)) == content(graph)
