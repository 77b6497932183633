"""How far default samples with hubs lie from a long igraph rewiring, in standard deviations.

python bench/uniformity.py [--samples 1000] [VERTICES ...]
"""

import argparse

import igraph
import numpy as np
from common import power_law

import subconf as sc

BURN_IN, THINNING = 100, 3  # Swaps an edge, before the first reference graph and between two.


def statistics(edges: np.ndarray, degrees: np.ndarray) -> tuple[int, int]:
    """The sum over edges of d(u) d(v), and the number of triangles."""
    graph = sc.Graph(edges, len(degrees))
    return degrees[edges].prod(axis=1).sum(), sc.count_motifs(graph, 3, threads=1)["triangle"]


def standard_error(chain: np.ndarray, batches: int = 20) -> np.ndarray:
    means = [batch.mean(axis=0) for batch in np.array_split(chain, batches)]
    return np.std(means, axis=0, ddof=1) / batches**0.5


def compare(n: int, exponent: float, samples: int) -> None:
    degrees = power_law(n, exponent, 1)
    model = sc.models.configuration(degrees)
    ours = np.array([statistics(s["edge"], degrees) for s in model.samples(samples, 1, threads=1)])
    graph, theirs = igraph.Graph.Realize_Degree_Sequence(degrees.tolist()), []
    for step in range(samples):
        graph.rewire((THINNING if step else BURN_IN) * graph.ecount())
        theirs.append(statistics(np.array(graph.get_edgelist()), degrees))
    sd = np.std(theirs, axis=0)
    shift = (ours.mean(axis=0) - np.mean(theirs, axis=0)) / sd
    error = np.hypot(standard_error(np.array(theirs)), ours.std(axis=0) / samples**0.5) / sd
    print(
        f"{n:>7,} vertices, exponent {exponent:4}, top degree {degrees.max():>6,}: "
        f"d(u)d(v) {shift[0]:+.3f} +- {error[0]:.3f}, triangles {shift[1]:+.3f} +- {error[1]:.3f}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vertices", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--exponents", type=float, nargs="+", default=[2.15, 2.5, 3.0])
    arguments = parser.parse_args()
    igraph.set_random_number_generator(None)  # Its own C generator, which is much faster.
    for n in arguments.vertices:
        for exponent in arguments.exponents:
            compare(n, exponent, arguments.samples)
