"""The fitted dependence on distance, tested on networks that distance alone drew.

    python bench/distance.py [--vertices 150] [--runs 40] [--samples 199] [--kinds KIND...]

Each edge is drawn by itself, with a chance that follows from its length, and not by subconf. The
null is "auto" with positions. A line gives the networks that got any verdict on their 3-vertex
motifs, which should be at most 5%, and the root of their mean squared z, which should be at most 1.
Then triangles are planted among near vertices, and one of them should get the verdict "more".
"""

import argparse
import time

import numpy as np
from scipy.spatial import KDTree

import subconf as sc

FARTHEST = 7  # In units of the spacing of the points. No longer edge is drawn.
KINDS = {  # Whether it is directed, and the chance of an edge by its length and its source's type.
    "undirected": (False, lambda length, _: 0.9 * np.exp(-((length / 1.5) ** 2))),
    "directed": (True, lambda length, _: 0.9 * np.exp(-length / 0.8)),
    "typed": (True, lambda length, own: np.where(own, np.exp(-(length**2)), 0.4 / np.exp(length))),
}


def network(kind, n, planted, rng):
    directed, chance = KINDS[kind]
    points, types = rng.random((n, 3)) * n ** (1 / 3), np.arange(n) % 4 == 0
    tree = KDTree(points)
    pairs = tree.query_pairs(FARTHEST, output_type="ndarray")
    pairs = np.vstack([pairs, pairs[:, ::-1]]) if directed else pairs
    lengths = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    edges = pairs[rng.random(len(pairs)) < chance(lengths, types[pairs[:, 0]])]
    for point in points[rng.integers(n, size=planted)]:
        near = rng.choice(tree.query(point, 20)[1], 3, replace=False)
        edges = np.vstack([edges, near[[[0, 1], [0, 2], [1, 2]]]])
    edges = np.unique(edges if directed else np.sort(edges), axis=0)
    return sc.Graph(edges, n, directed), points, types if kind == "typed" else None


def tested(kind, n, planted, samples, rng):
    graph, points, labels = network(kind, n, planted, rng)
    result = sc.compare(graph, samples=samples, rng=rng, positions=points, labels=labels, threads=1)
    return graph.n_edges, list(result.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--vertices", type=int, default=150)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--samples", type=int, default=199)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    given = parser.parse_args()
    n, few, rng = given.vertices, given.runs // 4, np.random.default_rng(1)
    for kind in given.kinds:
        started = time.process_time()
        sizes, plain = zip(
            *(tested(kind, n, 0, given.samples, rng) for _ in range(given.runs)), strict=True
        )
        seconds = (time.process_time() - started) / given.runs
        false = sum(any(row.verdict for row in rows) for rows in plain)
        z = np.array([row.z for rows in plain for row in rows if row.mean >= 5 and row.sd])
        found = sum(
            any(row.verdict == "more" and len(row.atom.edges) == 3 for row in rows)
            for _, rows in (tested(kind, n, 2 * n // 3, given.samples, rng) for _ in range(few))
        )
        print(
            f"{kind:12}{np.mean(sizes):9,.0f} edges, {seconds:.1f} s; false verdicts {false} of "
            f"{given.runs}; z {np.sqrt(np.mean(z**2)):.2f}; planted found in {found} of {few}",
            flush=True,
        )


if __name__ == "__main__":
    main()
