"""Microcanonical sampling beside its peers, from a degree array to the projected graph.

python bench/sampling.py
"""

import time

import igraph
import networkit
import networkx
import numpy as np
from common import duration, poisson, power_law, report, seconds

import subconf as sc

N = 200_000


def ours(degrees: dict[str, np.ndarray], threads: int = 1) -> sc.Graph:
    return sc.Microcanonical(degrees).sample(1, threads).project(threads=threads)


def curveball(degrees: list[int]) -> object:
    start = networkit.generators.HavelHakimiGenerator(degrees).generate()
    mixer = networkit.randomization.GlobalCurveball(start)
    mixer.run()
    return mixer.getGraph()


def against_peers() -> None:
    networkit.setNumberOfThreads(1)
    for name, degrees, targets in (
        ("Poisson(10)", poisson(N, 10), (25, 3)),
        ("Poisson(4)", poisson(N * 5 // 2, 4), (25, 3)),
        ("power law 2.5", power_law(N, 2.5, 3.5), (10, None)),
    ):
        task, listed = f"{name}, {degrees.sum() // 2:,} edges", degrees.tolist()
        own = seconds(lambda d=degrees: ours({"edge": d}))
        theirs = seconds(lambda d=listed: curveball(d), 2)
        report(task, own, "NetworKit Havel-Hakimi + Curveball", theirs, targets[0])
        theirs = seconds(lambda d=listed: igraph.Graph.Degree_Sequence(d, method="configuration"))
        report(task, own, "igraph multigraph", theirs, targets[1])

    mixed = {"edge": poisson(N, 4), "triangle": poisson(N, 3, 3, seed=1)}
    joint = np.column_stack(list(mixed.values())).tolist()
    theirs = seconds(lambda: networkx.random_clustered_graph(joint, seed=1), 2)
    task = f"edges and triangles, {ours(mixed).n_edges:,} edges"
    report(task, seconds(lambda: ours(mixed)), "NetworkX random_clustered_graph", theirs, 50)

    karate = [degree for _, degree in networkx.karate_club_graph().degree()]
    for name, degrees, draws in (
        ("karate club", np.array(karate), 1000),
        ("power law 2.3, 2,000 vertices", power_law(2000, 2.3, 2), 20),
        ("half of all pairs of 600 vertices", poisson(600, 300), 1),
    ):
        model, listed = sc.models.configuration(degrees), degrees.tolist()
        own = seconds(lambda m=model, n=draws: [c.project() for c in m.samples(n, 1, threads=1)])
        theirs = seconds(lambda d=listed, n=draws: [switched(d) for _ in range(n)], 2)
        report(f"{name}, a sample", own / draws, "igraph edge switching", theirs / draws, 2)


def switched(degrees: list[int]) -> igraph.Graph:
    return igraph.Graph.Degree_Sequence(degrees, method="edge_switching_simple")


def two_threads() -> None:
    degrees = {"edge": poisson(10 * N, 10)}
    assert np.array_equal(ours(degrees, 1).edges, ours(degrees, 2).edges)
    one, two = (seconds(lambda t=t: ours(degrees, t), 7, time.perf_counter) for t in (1, 2))
    print(
        f"Poisson(10), 10 million edges: {duration(one)} on one thread, {duration(two)} on two, "
        f"{one / two:.2f}x (target 1.6x), the same graph"
    )


if __name__ == "__main__":
    against_peers()
    two_threads()
