"""Sizes, labels and summaries of `subconf generate`."""

from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import subconf as sc

from support.files import content

BENCHMARK = ["generate", "--vertices", "1e3", "--mixing", 0.3, "--seed", 2]


def figure(summary, name):
    """The last number in a row of the summary."""
    (row,) = (line for line in summary.splitlines() if line.startswith(f"{name}  "))
    return float(row.split()[-1].replace(",", ""))


def test_a_benchmark_is_the_librarys_and_its_summary_is_measured(run, tmp_path):
    status, _, err = run(*BENCHMARK, "--clustering", 0.3, "-o", tmp_path / "a.txt")
    graph = sc.read(tmp_path / "a.txt")
    model = sc.models.benchmark(1000, mixing=0.3, clustering=0.3, rng=2)
    assert status == 0 and content(graph) == content(model.sample(2).project())
    clustering = nx.average_clustering(graph.to_networkx())
    assert figure(err, "clustering") == round(clustering, 3) and figure(err, "mixing") == 0.3


@pytest.mark.filterwarnings("ignore::subconf.SubconfWarning")
@pytest.mark.parametrize(
    "suffix", ["txt", "csv.gz", "parquet", "graphml", "mtx", "npz", "e", "hif", "hyperedges"]
)
def test_the_communities_reach_every_format(run, tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    assert run(*BENCHMARK, "-q", "-o", path)[0] == 0
    beside = list(tmp_path.glob("*.vertices.*"))
    assert len(beside) == (suffix not in ("graphml", "hif"))
    graph = sc.read(path, vertices=beside[0] if beside else None)
    ends = graph.vertex_attributes["community"][graph.edges]
    assert (ends[:, 0] != ends[:, 1]).mean() == pytest.approx(0.3, abs=0.005)


def test_the_second_file_can_be_named_or_declined(run, tmp_path):
    run(*BENCHMARK, "-q", "-o", tmp_path / "a.txt", "--no-vertices")
    run(*BENCHMARK, "-q", "-o", tmp_path / "b.txt", "--write-vertices", tmp_path / "b.tsv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "b.tsv", "b.txt"]
    assert "--write-vertices" in run(*BENCHMARK)[2]


@pytest.mark.parametrize("keep", ["motifs", "degrees"])
def test_only_kept_attributes_keep_their_names(run, tmp_path, keep):
    job = ["generate", "--like", "karate", "--keep", keep, "-q", "--write-vertices"]
    run(*job, tmp_path / "plain.csv")
    run(*job, tmp_path / "kept.csv", "--blocks", "club")
    assert "club" not in pd.read_csv(tmp_path / "plain.csv")
    assert "source_club" in pd.read_csv(tmp_path / "plain.csv")
    assert {"club", "block"} <= set(pd.read_csv(tmp_path / "kept.csv"))


@pytest.mark.parametrize("options", [[], ["--keep", "degrees"], ["--canonical"]])
@pytest.mark.parametrize("edges", [200, 2400])
def test_the_number_of_edges_is_met(run, options, edges):
    job = ["generate", "--like", "les-miserables", "--seed", 1, "--numbered", "-q"]
    found = np.loadtxt(run(*job, "--edges", edges, *options)[1].splitlines(), int)
    assert len(found) == pytest.approx(edges, rel=0.01)


@pytest.mark.parametrize("source", [["--like", "karate"], ["--vertices", 400]])
def test_a_saved_model_gives_the_same_network_again(run, tmp_path, source):
    job = ["generate", "--scale", 2.5, "--seed", 1]
    _, first, _ = run(*job, *source, "--save-model", tmp_path / "model")
    if "--like" in source:  # Its file lacks the real edges, from which the first was fitted.
        first = run(*job, "--model", tmp_path / "model")[1]
    _, again, err = run(*job, "--model", tmp_path / "model")
    assert first == again and ("real" in err.split()) == ("--like" in source)


def test_the_summary_tells_of_sharing_of_the_chain_and_of_a_saved_network(run, tmp_path):
    job = ["generate", "--like", "karate", "--seed", 1, "--save-model", tmp_path / "model"]
    err = run(*job, "--sweeps", 3)[2]
    assert "two samples share" in err and "The chain ran for 3 sweeps" in err
    assert "holds the real network" in run(*job, "-q", "--keep", "degrees")[2]
    assert "holds" not in err
    assert "holds" not in run(*job, "--canonical")[2]


def test_hyperedges_that_are_written_whole_are_not_said_to_be_merged(run, tmp_path):
    (real := tmp_path / "real.hyperedges").write_text("0 1 2\n0 1 3\n0 1 2 3\n")
    job = ["generate", "--like", real, "--seed", 1, "-o"]
    assert "edges merged" in run(*job, tmp_path / "a.txt")[2]
    assert "edges merged" not in run(*job, tmp_path / "a.hyperedges")[2]


def test_a_hypergraph_is_compared_by_its_own_motifs_with_no_false_warning(run, tmp_path):
    (real := tmp_path / "real.txt").write_text("0 1 2\n0 1\n2 3\n3 4 5\n4 5\n")
    status, _, err = run("generate", "--like", real, "--hyperedges", "--scale", 3, "--seed", 1)
    assert status == 0 and "0-1-2,0-1 per vertex" in err and "warning" not in err
    assert "two samples share" in err and figure(err, "hyperedges") == 15


def test_what_is_missed_comes_first(run):
    err = run("generate", "--like", "les-miserables", "--keep", "degrees", "--scale", 10)[2]
    assert err.startswith("missed: ") and "missed: clustering" in err.split("vertices")[0]


@pytest.mark.slow
@pytest.mark.parametrize("source", [["--like", "les-miserables"], ["--vertices", 100]])
def test_shards_keep_degrees_and_clustering(run, tmp_path, source):
    wanted = ["--clustering", 0.4] * ("--vertices" in source)
    job = ["generate", *source, *wanted, "--scale", 30, "--seed", 1, "-o"]
    run(*job, tmp_path / "whole.txt", "-q", "--numbered")
    status, _, err = run(*job, tmp_path / "parts", "--shards", "--plot", tmp_path / "a.svg")
    assert status == 0 and (tmp_path / "a.svg").exists()
    whole, parts = (sc.read(tmp_path / name).to_networkx() for name in ("whole.txt", "parts"))
    assert dict(whole.degree) == dict(parts.degree)
    assert figure(err, "clustering") == round(nx.average_clustering(parts), 3)
    assert figure(err, "clustering") == pytest.approx(nx.average_clustering(whole), rel=0.1)


def test_large_shards_are_measured_by_a_smaller_sample(run, tmp_path, monkeypatch):
    monkeypatch.setattr("subconf.cli.generate.summary.MOST_EDGES_FOR_LEIDEN", 2000)
    err = run(*BENCHMARK, "--shards", "-o", tmp_path / "one")[2]
    assert "in their place" not in err and figure(err, "edges") == pytest.approx(5000, rel=0.01)
    monkeypatch.setattr(
        "subconf.ensembles.shards.write_shards", partial(sc.write_shards, shard_size=1000)
    )
    err = run(*BENCHMARK, "--shards", "-o", tmp_path / "parts")[2]
    assert "measured in their place" in err and figure(err, "edges") < 2000
    assert sc.read(tmp_path / "parts").n_edges == pytest.approx(5000, rel=0.01)


def test_a_hypergraph_is_sized_by_its_projection_and_saved(run, tmp_path):
    groups = (f"{v} {(v + 1) % 200} {(v + 3) % 200}\n" for v in range(200))
    (real := tmp_path / "real.hyperedges").write_text("".join(groups))
    job = ["generate", "--edges", 1500, "--seed", 1]
    _, first, err = run(*job, "--like", real, "--save-model", tmp_path / "model")
    assert figure(err, "edges") == pytest.approx(1500, rel=0.01)
    assert run(*job, "--model", tmp_path / "model")[1] == first
    assert "no --shards" in run(*job, "--like", real, "--shards", "-o", tmp_path / "parts")[2]


@pytest.mark.slow
def test_a_chain_that_does_not_mix_is_refused_until_sweeps_are_given(run, tmp_path):
    sc.write(nx.connected_caveman_graph(6, 9), tmp_path / "caves.txt")
    command = ["generate", "--like", tmp_path / "caves.txt", "-q", "-o", tmp_path / "a.txt"]
    triads = [*command, "--keep", "triads", "--effort", 0.02]
    status, _, err = run(*triads)
    assert status == 2 and "--sweeps" in err and not (tmp_path / "a.txt").exists()
    assert run(*triads, "--sweeps", 2)[0] == 0
    assert sc.count_motifs(sc.read(tmp_path / "a.txt"), 3)["triangle"] == 6 * (84 - 7)
    assert "takes none" in run(*command, "--keep", "ubcm", "--sweeps", 2)[2]
