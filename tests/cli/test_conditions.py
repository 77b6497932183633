"""The options for further conditions, in both commands that take a null."""

import json

import networkx as nx
import numpy as np
import pytest

import subconf as sc

from support.files import put, read_noting

RING = "".join(f"v{i} v{(i + 1) % 12}\n" for i in range(12))
POINTS = "name,x,y\n" + "".join(f"v{i},{i % 4},{i // 4}\n" for i in range(12))


@pytest.mark.slow
def test_both_commands_take_every_condition(run, tmp_path):
    ring, points = put(tmp_path, RING, "ring.txt"), put(tmp_path, POINTS, "points.csv")
    options = ["--connected", "--forbidden", put(tmp_path, "v0 v4\nv1 v5\n", "never.txt")]
    options += ["--positions", points, "--ranges", "1.5", "--seed", 1]
    assert (
        run("generate", "--like", ring, "--keep", "distance", *options, "-o", tmp_path / "out.txt")[
            0
        ]
        == 0
    )
    drawn = nx.read_edgelist(tmp_path / "out.txt")
    assert nx.is_connected(drawn) and not drawn.has_edge("v0", "v4")

    out = run(
        "compare", ring, "--null", "distance", *options, "--samples", 9, "--size", 4, "--json"
    )[1]
    expected = sc.compare(
        read_noting(ring)[0],
        "distance",
        4,
        9,
        rng=1,
        connected=True,
        forbidden=[("v0", "v4"), ("v1", "v5")],
        positions=np.array(np.divmod(range(12), 4))[::-1].T,
        ranges=[1.5],
    )
    assert json.loads(out) == json.loads(expected.to_json())


def test_generated_loops_are_written(run, tmp_path):
    genes = put(tmp_path, "a a\na b\nb c\nc a\n")
    options = ["--like", genes, "--directed", "--keep", "degrees", "--loops", "move", "-q"]
    for seed in range(3):
        rows = run("generate", *options, "--seed", seed)[1].splitlines()
        assert sorted(row[0] for row in rows if row[0] != "#") == list("aabc")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--null", "distance"], "give positions"),
        (["--positions", "x,y"], "neither a file nor vertex attributes"),
        (["--ranges", "near"], "takes lengths"),
    ],
)
def test_a_slip_is_named(run, options, cause):
    status, _, err = run("compare", "karate", *options)
    assert status == 2 and cause in err


@pytest.mark.slow
def test_only_the_significant_motifs_are_listed_and_drawn(run, tmp_path):
    figure = tmp_path / "a.svg"
    options = ["--size", 4, "--samples", 300, "--seed", 1, "--significant", "--plot", figure]
    out = run("compare", "karate", *options, "--no-caption")[1]
    rows = [line for line in out.splitlines() if "0-1" in line or "0-2" in line]
    assert rows and all(" more " in row or " less " in row for row in rows)
    assert f"{len(rows)} of 6 motifs got a verdict" in out and figure.exists()

    figure.unlink()
    assert run("compare", "karate", *options, "--samples", 5)[0] == 0 and not figure.exists()
