"""Testing motif counts against null models.

A test draws 20 samples, or 2 on over 300,000 edges. A peer that rewires runs one chain with ten
swaps an edge between samples, and never checks that it has mixed.
"""

from functools import partial

import igraph
import numpy as np

import subconf as sc
from features.cases import READ, command, feature, nk

DEGREES_ONLY = "igraph (degrees only)"


def n_samples(x):
    return 20 if x.graph.n_edges < 300_000 else 2


def testing(graph, x, null="auto", **options):
    return partial(sc.compare, graph, null, samples=n_samples(x), rng=1, **options)


def census(size):
    return lambda graph: graph.motifs_randesu(size)


def triangles(graph):
    """With the degrees, this gives both undirected 3-vertex counts. It is quicker than a census."""
    return graph.transitivity_undirected()


def rewired(graph, samples, measure):
    measure(graph)
    for _ in range(samples):
        graph.rewire(10 * graph.ecount())
        measure(graph)


def rewiring(graph, x, measure=triangles):
    return partial(rewired, graph.to_igraph(), n_samples(x), measure)


def drawing(x, draw, measure=triangles):
    graph = x.graph.to_igraph()
    return lambda: [measure(graph)] + [measure(draw()) for _ in range(n_samples(x))]


def curveball(x):
    graph = nk.GraphFromCoo(tuple(x.graph.edges.T.astype(np.uint64, order="C")), x.n)

    def measure(sample):
        return nk.globals.ClusteringCoefficient.exactGlobal(sample)

    def run():
        measure(graph)
        for _ in range(n_samples(x)):
            measure(nk.randomization.GlobalCurveball(graph).run().getGraph())

    return run


feature(
    "compare",
    lambda x: testing(x.graph, x),
    {"igraph": lambda x: rewiring(x.graph, x), "NetworKit": curveball},
)
feature(
    "compare, 4 vertices",
    lambda x: testing(x.graph, x, size=4),
    {"igraph": lambda x: rewiring(x.graph, x, census(4))},
)
feature(
    "compare, directed",
    lambda x: testing(x.digraph, x),
    {DEGREES_ONLY: lambda x: rewiring(x.digraph, x, census(3))},
)
feature(
    "compare, labels",
    lambda x: testing(x.graph, x, labels=x.blocks % 2),
    {"igraph (no labels)": lambda x: rewiring(x.graph, x, census(3))},
)
feature("compare, hypergraph", lambda x: testing(x.cover(), x))
feature(
    "compare, own statistic",
    lambda x: testing(x.graph, x, statistic=lambda graph: int(graph.degrees().max())),
    {"igraph": lambda x: rewiring(x.graph, x, igraph.Graph.maxdegree)},
)


def two_layers(x):
    return sc.Graph(x.graph.edges, layers=np.arange(x.graph.n_edges) % 2)


def weighted(x):
    return sc.Graph(x.graph.edges, weights=np.random.default_rng(1).lognormal(size=x.graph.n_edges))


def two_sides(x):
    """Each arc joins its source, on the first side, to its target, on the second."""
    sides = {"bipartite": np.repeat([0, 1], x.n)}
    return sc.Graph(x.digraph.edges + np.array([0, x.n]), 2 * x.n, vertex_attributes=sides)


def points(x):
    return np.random.default_rng(1).random((x.n, 2))


def unjoined(x):
    """Up to one pair for each vertex."""
    pairs = np.sort(np.random.default_rng(1).integers(x.n, size=(x.n, 2)))
    return pairs[~np.isin(pairs @ [x.n, 1], np.sort(x.graph.edges) @ [x.n, 1])]


def chances(x):
    """A sparse matrix that gives each edge a chance of one half."""
    return x.graph.to_scipy() / 2


def gnm(x):
    return partial(igraph.Graph.Erdos_Renyi, x.n, m=x.graph.n_edges)


def chung_lu(x):
    return drawing(x, partial(igraph.Graph.Chung_Lu, x.degrees, loops=False, variant="maxent"))


def directed_chung_lu(x):
    draw = partial(igraph.Graph.Chung_Lu, *x.digraph.degrees().T, loops=False, variant="maxent")
    return drawing(x, draw, census(3))


def viger_latapy(x):
    return drawing(x, partial(igraph.Graph.Degree_Sequence, x.degrees.tolist(), method="vl"))


UNDIRECTED = {DEGREES_ONLY: lambda x: rewiring(x.graph, x)}
DIRECTED = {DEGREES_ONLY: lambda x: rewiring(x.digraph, x, census(3))}
UNFITTED = "igraph (Chung-Lu, no fit, no exact test)"
NULLS = {
    "edges": (lambda x: testing(x.graph, x, "edges"), {"igraph": lambda x: drawing(x, gnm(x))}),
    "degrees": (lambda x: testing(x.digraph, x, "degrees"), {"igraph": DIRECTED[DEGREES_ONLY]}),
    "reciprocal": (lambda x: testing(x.digraph, x, "reciprocal"), DIRECTED),
    "patterns": (lambda x: testing(two_layers(x), x, "patterns"), UNDIRECTED),
    "total": (lambda x: testing(x.cover(), x, "total"), {}),
    "hyperedges": (lambda x: testing(x.cover(), x, "hyperedges"), {}),
    "inside": (lambda x: testing(x.graph, x, "inside", blocks=x.blocks), UNDIRECTED),
    "by-block": (lambda x: testing(x.graph, x, "by-block", blocks=x.blocks % 4), UNDIRECTED),
    "joint-degrees": (lambda x: testing(x.graph, x, "joint-degrees"), UNDIRECTED),
    "out-degrees": (lambda x: testing(x.digraph, x, "out-degrees"), DIRECTED),
    "triads": (
        lambda x: testing(x.graph, x, "triads", size=4),
        {DEGREES_ONLY: lambda x: rewiring(x.graph, x, census(4))},
    ),
    "distance": (lambda x: testing(x.graph, x, "distance", positions=points(x)), UNDIRECTED),
    "strengths": (lambda x: testing(weighted(x), x, "strengths"), {}),
    "ubcm": (lambda x: testing(x.graph, x, "ubcm"), {UNFITTED: chung_lu}),
    "dbcm": (lambda x: testing(x.digraph, x, "dbcm"), {UNFITTED: directed_chung_lu}),
    "bicm": (lambda x: testing(two_sides(x), x, "bicm", size=4), {}),
    "rbcm": (lambda x: testing(x.digraph, x, "rbcm"), {}),
    "atoms": (lambda x: testing(x.graph, x, "atoms"), {}),
    "connected": (lambda x: testing(x.graph, x, connected=True), {"igraph": viger_latapy}),
    "forbidden": (lambda x: testing(x.graph, x, forbidden=unjoined(x)), UNDIRECTED),
    "moving loops": (lambda x: testing(x.graph, x, loops="move"), UNDIRECTED),
    "of a matrix": (lambda x: testing(x.graph, x, chances(x)), {}),
    "of a list": (lambda x: testing(x.graph, x, [x.graph] * n_samples(x)), {}),
}
for name, (ours, peers) in NULLS.items():
    feature(f"null {name}", ours, peers)

feature(
    "null_model",
    lambda x: lambda: sc.null_model(x.graph).sample(rng=1).project(),
    {"igraph": lambda x: partial(x.graph.to_igraph().rewire, 10 * x.graph.n_edges)},
)


def twice(call):
    return lambda: (call(), call())


feature(
    "compare_networks",
    lambda x: partial(sc.compare_networks, {1: x.graph, 2: x.graph}, samples=n_samples(x), rng=1),
    {"igraph": lambda x: twice(rewiring(x.graph, x))},
)
feature(
    "subconf compare",
    lambda x: command("compare", x.bare(), "--samples", str(n_samples(x))),
    {
        "igraph": lambda x: (
            READ(x.bare()) + "[(g.rewire(10 * g.ecount()), g.transitivity_undirected()) "
            f"for _ in range({n_samples(x)})]"
        )
    },
)
