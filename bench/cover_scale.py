"""The cover search on several cores and on large graphs: python bench/cover_scale.py [NETWORK...]

Each network is searched on one thread and on all, by the clock, so the machine must be quiet. With
--edges, a graph of that size with planted triangles and 5-cliques is searched on all threads.
Greedy cliques nearly cover that graph, so --cycles adds 4-cycles, which only annealing can find.
"""

import argparse
import time
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
from common import peak_bytes

import subconf as sc


def timed(graph: sc.Graph, effort: float, threads: int | None) -> tuple[sc.Fit, float]:
    started = time.perf_counter()
    fit = sc.decompose(graph, rng=1, effort=effort, threads=threads)
    return fit, time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", type=Path, nargs="*")
    parser.add_argument("--edges", type=float)
    parser.add_argument("--cycles", action="store_true", help="also plant 4-cycles")
    parser.add_argument("--effort", type=float, default=1.0)
    parser.add_argument("--threads", type=int)
    given = parser.parse_args()
    warnings.simplefilter("ignore", sc.SubconfWarning)
    sc.decompose(nx.karate_club_graph(), effort=0.1)  # This loads SciPy.
    for path in given.networks:
        graph = sc.read(path, format="edgelist" if path.suffix == ".edges" else None)
        (one, slow), (many, quick) = (timed(graph, given.effort, t) for t in (1, given.threads))
        assert np.array_equal(one.cover.slots, many.cover.slots)
        print(
            f"{path.name:28} {slow:6.1f} s, {quick:6.1f} s: {slow / quick:.2f}x  {one}", flush=True
        )
    if given.edges:
        m = int(given.edges)
        counts = {"edge": m // 2, "triangle": m // 10, "clique-5": m // 50}
        if given.cycles:
            counts |= {"edge": m // 4, "cycle-4": m // 16}
        truth = sc.Microcanonical(counts=counts, n_vertices=m // 4).sample(rng=1)
        graph = truth.project()
        busy = time.process_time()
        fit, seconds = timed(graph, given.effort, given.threads)
        busy = time.process_time() - busy
        excess = fit.description_length - sc.description_length(truth, "counts")
        print(f"planted {counts}\nfound {fit.cover}\n{fit}, {excess:+,.0f} beside the planted")
        print(
            f"{seconds:.0f} s, {busy:.0f} s of processor time, peak {peak_bytes() / 2**30:.1f} GiB"
        )


if __name__ == "__main__":
    main()
