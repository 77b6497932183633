"""Counting motifs, and listing their copies."""

from functools import partial

import numpy as np
from scipy.sparse import csc_matrix

import subconf as sc
from features.cases import READ, command, feature, nk, optional, warms_up

fglt, orca = optional("pyfglt.fglt", "pyfglt"), optional("orca", "ORCA")
hgx = optional("hypergraphx.motifs", "hypergraphx")


def count(network, *arguments, **options):
    """The case that counts in `network(x)`. An option may be a function of x too."""

    def case(x):
        own = {name: value(x) if callable(value) else value for name, value in options.items()}
        return partial(sc.count_motifs, network(x), *arguments, **own)

    return case


def graph(x):
    return x.graph


def digraph(x):
    return x.digraph


def three_labels(x):
    return np.random.default_rng(1).integers(3, size=x.n)


def signed(x):
    signs = np.random.default_rng(1).choice(["+", "-"], x.digraph.n_edges)
    return sc.Graph(x.digraph.edges, x.n, directed=True, layers=signs)


def looped(x):
    return sc.Graph(x.digraph.edges, x.n, directed=True, loops=np.arange(0, x.n, 5))


def weighted(x):
    weights = np.random.default_rng(1).lognormal(size=x.graph.n_edges)
    return sc.Graph(x.graph.edges, x.n, weights=weights)


def web(x):
    """The bipartite graph from each arc's source to its target."""
    sides = {"bipartite": np.repeat([0, 1], x.n)}
    return sc.Graph(x.digraph.edges + np.array([0, x.n]), 2 * x.n, vertex_attributes=sides)


def hypergraph(x):
    return x.cover()


def igraph_census(network, size):
    return lambda x: partial(network(x).to_igraph().motifs_randesu, size)


def pyfglt_census(x):
    return partial(fglt.compute, csc_matrix(x.graph.to_scipy()))


def orca_census(size):
    def case(x):
        return partial(orca.orca_nodes, x.graph.edges.astype(np.int64), x.n, graphlet_size=size)

    return case


def networkit_clustering(x):
    network = nk.Graph(x.n)
    network.addEdges(tuple(np.ascontiguousarray(x.graph.edges.T, np.uint64)))
    return lambda: nk.centrality.LocalClusteringCoefficient(network, turbo=True).run().scores()


def hypergraphx_census(size):
    def case(x):
        from hypergraphx import Hypergraph

        rows = [tuple(sorted(row)) for _, copies in x.cover().items() for row in copies.tolist()]
        return partial(hgx.compute_motifs, Hypergraph(rows), size, runs_config_model=0)

    return case


def igraph_copies(network, atom):
    def case(x):
        pattern = sc.Graph(atom.edges, directed=atom.directed).to_igraph()
        return partial(network(x).to_igraph().get_subisomorphisms_lad, pattern, induced=True)

    return case


def igraph_intensity(x):
    network, weights = x.graph.to_igraph(), weighted(x).to_scipy(weights=True)

    def intensity():
        u, v, w = np.array(network.list_triangles()).reshape(-1, 3).T
        return np.cbrt(weights[u, v] * weights[u, w] * weights[v, w]).sum()

    return intensity


@warms_up
def first_calls():
    """A process plans each kind of count once. The whole programs pay for that."""
    arcs = sc.Graph([(0, 1), (1, 2), (0, 2), (2, 3)], directed=True)
    sc.count_motifs(arcs, 4)
    sc.find_copies(arcs, FEED_FORWARD)
    sc.count_motifs(sc.Graph([(0, 1)], vertex_attributes={"bipartite": [0, 1]}), atoms="bmotif")


FOUR = {"pyfglt per vertex": pyfglt_census, "ORCA per vertex": orca_census(4)}
FIVE = {"ORCA per vertex": orca_census(5)}
UNCOLOURED = {"igraph, without colours": igraph_census(digraph, 4)}
FEED_FORWARD = sc.Atom([(0, 1), (0, 2), (1, 2)], directed=True)

feature(
    "count_motifs 3",
    count(graph, 3),
    {"igraph transitivity": lambda x: x.graph.to_igraph().transitivity_undirected},
)
feature("count_motifs 4", count(graph, 4), FOUR | {"igraph": igraph_census(graph, 4)})
feature("count_motifs 5", count(graph, 5), FIVE)
feature("count_motifs 6", count(graph, 6), {"igraph": igraph_census(graph, 6)})
feature(
    "count_motifs 3, per vertex",
    count(graph, 3, per_vertex=True),
    {
        "igraph local clustering": lambda x: x.graph.to_igraph().transitivity_local_undirected,
        "NetworKit local clustering": networkit_clustering,
    },
)
feature("count_motifs 4, per vertex", count(graph, 4, per_vertex=True), FOUR)
feature("count_motifs 5, per vertex", count(graph, 5, per_vertex=True), FIVE)
feature("count_motifs 3, directed", count(digraph, 3), {"igraph": igraph_census(digraph, 3)})
feature("count_motifs 4, directed", count(digraph, 4), {"igraph": igraph_census(digraph, 4)})
feature(
    "count_motifs 5, directed",
    count(digraph, 5),
    {"igraph, without directions": igraph_census(graph, 5)},
)
feature(
    "count_motifs 3, labels",
    count(digraph, 3, labels=three_labels),
    {"igraph, without colours": igraph_census(digraph, 3)},
)
feature("count_motifs 4, labels", count(digraph, 4, labels=three_labels), UNCOLOURED)
feature("count_motifs 4, signs", count(signed, 4, by_layer=True), UNCOLOURED)
feature("count_motifs 4, loops", count(looped, 4, labels="loop"), UNCOLOURED)
feature(
    "count_motifs, bmotif",
    count(web, atoms="bmotif"),
    {"igraph, 6 vertices without sides": igraph_census(web, 6)},
)
feature("count_motifs, bmotif positions", count(web, atoms="bmotif", per_vertex=True))
for size in (3, 4):
    feature(
        f"count_motifs {size}, hypergraph",
        count(hypergraph, size),
        {"hypergraphx": hypergraphx_census(size)},
    )
feature(
    "count_motifs, clique-6",
    count(graph, atoms="clique-6"),
    {"igraph lists them": lambda x: partial(x.graph.to_igraph().cliques, 6, 6)},
)
feature(
    "find_copies",
    lambda x: partial(sc.find_copies, x.graph, "triangle"),
    {"igraph": lambda x: x.graph.to_igraph().list_triangles},
)
feature(
    "find_copies, directed",
    lambda x: partial(sc.find_copies, x.digraph, FEED_FORWARD),
    {"igraph LAD": igraph_copies(digraph, FEED_FORWARD)},
)
feature("motif_intensity", lambda x: partial(sc.motif_intensity, weighted(x)))
feature(
    "motif_intensity, triangle",
    lambda x: partial(sc.motif_intensity, weighted(x), atoms="triangle"),
    {"igraph and SciPy": igraph_intensity},
)
feature(
    "subconf count",
    lambda x: command("count", x.bare(), "--size", "4"),
    {"igraph": lambda x: READ(x.bare()) + "g.motifs_randesu(4)"},
)
feature(
    "subconf count --per-vertex",
    lambda x: command("count", x.bare(), "--size", "4", "--per-vertex"),
)
