"""Edge lists and conversions, beside igraph and NetworkX: python bench/files.py [--large]

One thread, CPU time. --large adds ten million edges.
"""

import itertools
import sys
import tempfile
import warnings
from pathlib import Path

import igraph
import networkx
import numpy as np
from common import poisson, report, seconds

import subconf as sc


def network(n_edges: int) -> sc.Graph:
    return sc.models.configuration(poisson(n_edges // 5, 10)).sample(1).project()


def edge_lists(n_edges: int, folder: Path) -> None:
    graph, repeats = network(n_edges), max(2, min(200, 2_000_000 // n_edges))
    fresh = (str(folder / f"{n_edges}-{i}.txt") for i in itertools.count())
    words = [f"gene{i:x}" for i in range(graph.n_vertices)]
    named = sc.Graph(graph.edges, names=words)
    peer = named.to_igraph()
    for kind, ours, write, read in [
        ("integers", graph, peer.write_edgelist, igraph.Graph.Read_Edgelist),
        ("words", named, lambda path: peer.write_ncol(path, weights=None), igraph.Graph.Read_Ncol),
    ]:
        report(
            f"write {n_edges:,} edges, {kind}",
            seconds(lambda ours=ours: sc.write(ours, next(fresh), threads=1), repeats),
            "igraph",
            seconds(lambda write=write: write(next(fresh)), repeats),
            2,
        )
        path = next(fresh)
        with open(path, "w") as file:  # In the sample's random order, with nothing but edges.
            ends = ours.edges if ours.names is None else ours.names[ours.edges]
            file.write("%s %s\n" * len(ends) % tuple(ends.ravel().tolist()))
        report(
            f"read {n_edges:,} edges, {kind}",
            seconds(lambda path=path: sc.read(path), repeats),
            "igraph",
            seconds(lambda path=path, read=read: read(path, directed=False), repeats),
            2,
        )
        for written in folder.iterdir():
            written.unlink()


def conversions(n_edges: int) -> None:
    graph, repeats = network(n_edges), max(2, min(200, 300_000 // n_edges))
    theirs, fast, matrix = graph.to_networkx(), graph.to_igraph(), graph.to_scipy()
    for task, ours, peer, other in [
        ("to NetworkX", graph.to_networkx, "igraph's to_networkx", fast.to_networkx),
        (
            "from NetworkX",
            lambda: sc.as_graph(theirs),
            "igraph's from_networkx",
            lambda: igraph.Graph.from_networkx(theirs),
        ),
        (
            "to igraph",
            graph.to_igraph,
            "igraph.Graph(edges=array)",
            lambda: igraph.Graph(edges=graph.edges),
        ),
        (
            "from igraph",
            lambda: sc.as_graph(fast),
            "np.array(get_edgelist())",
            lambda: np.array(fast.get_edgelist()),
        ),
        ("to SciPy", graph.to_scipy, "igraph's get_adjacency_sparse", fast.get_adjacency_sparse),
        (
            "from SciPy",
            lambda: sc.as_graph(matrix),
            "NetworkX's from_scipy_sparse_array",
            lambda: networkx.from_scipy_sparse_array(matrix),
        ),
    ]:
        report(f"{task}, {n_edges:,} edges", seconds(ours, repeats), peer, seconds(other, repeats))


def main() -> None:
    warnings.simplefilter("ignore", sc.SubconfWarning)
    with tempfile.TemporaryDirectory() as folder:
        for n_edges in [100, 2_000, 100_000, 1_000_000] + [10_000_000] * ("--large" in sys.argv):
            edge_lists(n_edges, Path(folder))
    for n_edges in (100, 200_000):
        conversions(n_edges)


if __name__ == "__main__":
    main()
