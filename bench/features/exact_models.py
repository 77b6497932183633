"""Models with exact constraints, each built, sampled and projected."""

from functools import partial

import igraph
import numpy as np

import subconf as sc
from features.cases import (
    draw,
    exact,
    feature,
    nk,
    optional,
    sides,
)
from subconf import models

xgi = optional("xgi", "XGI")


def switched(*degrees):
    return partial(igraph.Graph.Degree_Sequence, *degrees, method="edge_switching_simple")


def curveball(degrees):
    start = nk.generators.HavelHakimiGenerator(degrees).generate()
    return nk.randomization.GlobalCurveball(start).run().getGraph()


def hyperedges(x):
    """Each vertex's number of cliques, and each clique's size."""
    cover = x.cover()
    sizes = np.repeat([atom.order for atom in cover.atoms], cover.counts)
    return np.bincount(cover.slots, minlength=x.n), sizes


def layered(x):
    return sc.Graph(x.graph.edges, layers=np.arange(x.graph.n_edges) % 3)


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
    "counts alone",
    lambda x: draw(sc.Microcanonical, counts={"edge": x.graph.n_edges}, n_vertices=x.n),
    {"igraph": lambda x: partial(igraph.Graph.Erdos_Renyi, x.n, m=x.graph.n_edges)},
)
feature("cliques by orbit", lambda x: draw(exact, x.cover()))
feature("cliques, disjoint", lambda x: draw(exact, x.cover(), disjoint=True))
feature("blocks, many pools", lambda x: draw(exact, x.graph, blocks=x.blocks))
feature("bipartite", lambda x: draw(models.bipartite, *sides(x)))
feature("multilayer", lambda x: draw(exact, layered(x)))
feature(
    "hypergraph",
    lambda x: draw(models.hypergraph, *hyperedges(x)),
    {
        "XGI on average": lambda x: partial(
            xgi.chung_lu_hypergraph, *(dict(enumerate(a.tolist())) for a in hyperedges(x))
        )
    },
)
feature("scaled", lambda x: partial(x.model().scaled, 10))
