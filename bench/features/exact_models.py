"""Models with exact constraints, each built, sampled and projected."""

from functools import partial

import igraph
import networkx as nx
import numpy as np
from scipy import sparse

import subconf as sc
from features.cases import draw, exact, feature, nk, optional, sides
from subconf import models

xgi = optional("xgi", "XGI")
kagen = optional("kagen", "KaGen")


def switched(*degrees):
    return partial(igraph.Graph.Degree_Sequence, *degrees, method="edge_switching_simple")


def curveball(degrees):
    start = nk.generators.HavelHakimiGenerator(degrees).generate()
    return nk.randomization.GlobalCurveball(start).run().getGraph()


def rewired(graph):
    """Ten swaps for each edge, as in igraph's own `edge_switching_simple`."""
    made = graph.to_igraph()
    return lambda: made.copy().rewire(10 * graph.n_edges)


def two_mode(top, bottom):
    """A bipartite graph is a digraph in which no vertex has arcs both ways."""
    return switched(top.tolist() + [0] * len(bottom), [0] * len(top) + bottom.tolist())


def copies(build, *arguments, **options):
    """A hypergraph's sample is its hyperedges, so it is not projected."""
    return lambda: build(*arguments, **options).sample(rng=1)


def hyperedges(x):
    """Each vertex's number of cliques, and each clique's size."""
    cover = x.cover()
    sizes = np.repeat([atom.order for atom in cover.atoms], cover.counts)
    return np.bincount(cover.slots, minlength=x.n), sizes


def directed_hyperedges(x):
    """Each clique's first vertex is a tail, and its others are heads."""
    degrees, sizes = hyperedges(x)
    out = np.bincount(x.cover().slots[sizes.cumsum() - sizes], minlength=x.n)
    return out, degrees - out, np.column_stack([np.ones_like(sizes), sizes - 1])


def edges_and_triangles(x):
    """Degrees in single edges and in triangles. A larger clique gives a fan of triangles."""
    edges, triangles = np.zeros((2, x.n), np.int64)
    for atom, rows in x.cover().items():
        for first in range(1, atom.order - 1, 2):
            triangles += np.bincount(rows[:, [0, first, first + 1]].ravel(), minlength=x.n)
        if atom.order % 2 == 0:
            edges += np.bincount(rows[:, [0, -1]].ravel(), minlength=x.n)
    return edges, triangles


def layered(x):
    return sc.Graph(x.graph.edges, layers=np.arange(x.graph.n_edges) % 3)


def by_layer(x):
    return {i: np.bincount(x.graph.edges[i::3].ravel(), minlength=x.n) for i in range(3)}


def few_blocks(x):
    return np.arange(x.n) * 4 // x.n


def block_counts(x, edges=slice(None)):
    first, second = few_blocks(x)[x.graph.edges[edges]].T
    counts = np.bincount(4 * first + second, minlength=16).reshape(4, 4)
    return counts + counts.T - np.diag(counts.diagonal())


def towards_blocks(x):
    ends = x.graph.edges
    places = ends.ravel(), few_blocks(x)[ends[:, ::-1].ravel()]
    return sparse.coo_array((np.ones(ends.size, np.int64), places), (x.n, 4)).toarray()


def igraph_sbm(x):
    sizes = np.bincount(few_blocks(x))
    pairs = np.outer(sizes, sizes) - np.diag(sizes * (sizes + 1) // 2)
    return partial(igraph.Graph.SBM, (block_counts(x) / pairs).tolist(), sizes.tolist())


def incidence_graph(x):
    _, sizes = hyperedges(x)
    hyperedge = x.n + np.arange(len(sizes)).repeat(sizes)
    return sc.Graph(np.column_stack([x.cover().slots, hyperedge]))


feature(
    "configuration",
    lambda x: draw(models.configuration, x.degrees),
    {
        "igraph switching": lambda x: switched(x.degrees.tolist()),
        "NetworKit Curveball": lambda x: partial(curveball, x.degrees.tolist()),
    },
)
feature(
    "configuration, directed",
    lambda x: draw(models.configuration, x.digraph.degrees()),
    {"igraph switching": lambda x: switched(*x.digraph.degrees().T.tolist())},
)
feature(
    "configuration of a graph",
    lambda x: draw(models.configuration, x.graph),
    {"igraph rewire": lambda x: rewired(x.graph)},
)
feature(
    "configuration, multi",
    lambda x: copies(models.configuration, x.degrees, multi=True),
    {"igraph with loops": lambda x: partial(igraph.Graph.Degree_Sequence, x.degrees.tolist())},
)
feature(
    "counts alone",
    lambda x: draw(sc.Microcanonical, counts={"edge": x.graph.n_edges}, n_vertices=x.n),
    {
        "igraph": lambda x: partial(igraph.Graph.Erdos_Renyi, x.n, m=x.graph.n_edges),
        "KaGen": lambda x: partial(kagen.generate_undirected_gnm, x.n, x.graph.n_edges, seed=1),
    },
)
feature(
    "counts alone, directed",
    lambda x: draw(sc.Microcanonical, counts={"arc": x.graph.n_edges}, n_vertices=x.n),
    {
        "igraph": lambda x: partial(
            igraph.Graph.Erdos_Renyi, x.n, m=x.graph.n_edges, directed=True
        ),
        "KaGen": lambda x: partial(kagen.generate_directed_gnm, x.n, x.graph.n_edges, seed=1),
    },
)
feature("cliques by orbit", lambda x: draw(exact, x.cover()))
feature("cliques, disjoint", lambda x: draw(exact, x.cover(), disjoint=True))
feature(
    "clustered",
    lambda x: draw(models.clustered, *edges_and_triangles(x)),
    {
        "NetworkX with loops and repeats": lambda x: partial(
            nx.random_clustered_graph, np.column_stack(edges_and_triangles(x)).tolist()
        )
    },
)
feature("simplicial", lambda x: copies(models.simplicial, edges_and_triangles(x)[1]))
feature("blocks, many pools", lambda x: draw(exact, x.graph, blocks=x.blocks))
feature(
    "sbm",
    lambda x: draw(models.sbm, few_blocks(x), block_counts(x)),
    {"igraph on average": igraph_sbm},
)
feature("sbm with degrees", lambda x: draw(models.sbm, few_blocks(x), block_counts(x), x.degrees))
feature("block degrees", lambda x: draw(models.block_degrees, few_blocks(x), towards_blocks(x)))
feature(
    "overlapping sbm",
    lambda x: draw(
        models.overlapping_sbm,
        np.column_stack(list(by_layer(x).values())),
        np.diag([degrees.sum() // 2 for degrees in by_layer(x).values()]),
    ),
)
feature(
    "bipartite",
    lambda x: draw(models.bipartite, *sides(x)),
    {"igraph switching": lambda x: two_mode(*sides(x))},
)
feature(
    "one mode",
    lambda x: partial(lambda graph: models.one_mode(graph, x.n).project(), incidence_graph(x)),
    {
        "igraph": lambda x: partial(
            (made := incidence_graph(x).to_igraph()).bipartite_projection,
            [vertex >= x.n for vertex in range(made.vcount())],
            multiplicity=False,
            which=0,
        )
    },
)
feature("multilayer", lambda x: draw(exact, layered(x)))
feature(
    "multilayer from degrees",
    lambda x: draw(models.multilayer, by_layer(x)),
    {
        "igraph switching in each layer": lambda x: partial(
            lambda calls: [call() for call in calls],
            [switched(degrees.tolist()) for degrees in by_layer(x).values()],
        )
    },
)
feature(
    "multilayer sbm",
    lambda x: draw(
        models.multilayer_sbm,
        few_blocks(x),
        {i: block_counts(x, slice(i, None, 3)) for i in range(3)},
    ),
)
feature("link communities", lambda x: draw(models.link_communities, by_layer(x)))
feature("dyads", lambda x: partial(models.dyads, x.digraph))
feature(
    "hypergraph",
    lambda x: copies(models.hypergraph, *hyperedges(x)),
    {
        "XGI on average": lambda x: partial(
            xgi.chung_lu_hypergraph, *(dict(enumerate(a.tolist())) for a in hyperedges(x))
        ),
        "igraph switching, with repeats": lambda x: two_mode(*hyperedges(x)),
    },
)
feature(
    "hypergraph, distinguishable",
    lambda x: copies(models.hypergraph, *hyperedges(x), distinguishable=True),
    {"igraph switching": lambda x: two_mode(*hyperedges(x))},
)
feature(
    "hypergraph, directed", lambda x: copies(models.directed_hypergraph, *directed_hyperedges(x))
)
feature("project", lambda x: x.cover().project)
feature(
    "Configuration",
    lambda x: partial(sc.Configuration, dict(x.cover().items()), x.n),
)
feature(
    "Constraints.from_arrays",
    lambda x: partial(
        sc.Constraints.from_arrays,
        ["edge"],
        [[x.graph.n_edges]],
        [[[0, 0]]],
        (np.zeros(x.n, int), np.arange(x.n)),
        x.degrees,
        x.n,
    ),
)
feature(
    "random_degrees",
    lambda x: partial(sc.random_degrees, {"edge": np.bincount(x.degrees) / x.n}, x.n, rng=1),
)
feature("scaled", lambda x: partial(x.model().scaled, 10))
feature("scaled by a fraction", lambda x: partial(models.configuration(x.degrees).scaled, 1.5))
