"""Models whose constraints hold on average: their fits and samples."""

import contextlib
import io
import warnings
from functools import partial

import igraph
import numpy as np

import subconf as sc
from features.cases import (
    ask,
    command,
    draw,
    feature,
    nk,
    optional,
    sides,
    warms_up,
)
from subconf import models

nemtropy, bicm = optional("NEMtropy", "NEMtropy"), optional("bicm", "bicm")


def nemtropy_fit(degrees):
    nemtropy.UndirectedGraph(degree_sequence=degrees).solve_tool(
        model="cm_exp", method="newton", initial_guess="chung_lu"
    )


def nemtropy_directed_fit(degrees):
    nemtropy.DirectedGraph(degree_sequence=degrees).solve_tool(
        model="dcm_exp", method="newton", initial_guess="chung_lu"
    )


def bicm_fit(top, bottom):
    bicm.BipartiteGraph(degree_sequences=(top, bottom)).solve_tool()


@warms_up
def warm_up():
    """Compile the peers that use Numba, once for all cases."""
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        if nemtropy:
            nemtropy_fit(np.array([3, 2, 2, 2, 1, 1, 1]))
            nemtropy_directed_fit(np.array([2, 1, 1, 1, 1, 1, 1, 2, 1, 1]))
        if bicm:
            bicm_fit(np.array([3, 2, 2, 1, 1]), np.array([3, 2, 2, 1, 1]))


def kernel(x):
    weights = x.degrees / x.degrees.max()
    bound = x.graph.n_edges / x.n
    return draw(sc.Kernel, {"edge": lambda u, v: bound * (u + v) / 2}, weights, bound)


def triangles(a):
    return np.trace(a @ a @ a) / 6


def neighbour_degree(a):
    degrees = a.sum(0)
    return (a @ degrees / np.maximum(degrees, 1)).mean()


def chung_lu(*degrees):
    return partial(igraph.Graph.Chung_Lu, *(own.tolist() for own in degrees), loops=False)


def networkit_chung_lu(x):
    return nk.generators.ChungLuGenerator(x.degrees.tolist()).generate


def with_loops(x):
    counts = {"edge": x.graph.n_edges, sc.Atom([(0, 0)]): x.n // 10}
    return draw(sc.Canonical, x.degrees + x.n // 10 / x.n, counts)


def shards(x, model):
    """About ten shards, or those of the default size if they are smaller."""
    size = min(max(x.graph.n_edges // 10, 1000), 1 << 22)
    return partial(sc.write_shards, model, x.path("shards"), rng=1, shard_size=size)


def generated(x, *options):
    return command("generate", "--degrees", x.degree_table(), "--seed", "1", *options)


feature("cliques, canonical", lambda x: draw(sc.Canonical.from_configuration, x.cover()))
feature("loops, canonical", with_loops)
feature("Kernel", kernel)
feature("write_shards", lambda x: partial(sc.write_shards, models.ubcm(x.graph), x.path("shards")))
feature("write_shards, exact degrees", lambda x: shards(x, models.configuration(x.degrees)))
CHUNG_LU = {
    "NetworKit Chung-Lu, no fit": networkit_chung_lu,
    "igraph Chung-Lu, no fit": lambda x: chung_lu(x.degrees),
}
feature("ubcm sample", lambda x: draw(models.ubcm, x.degrees), CHUNG_LU)
feature(
    "ubcm sample, fitted", lambda x: draw(lambda model: model, models.ubcm(x.degrees)), CHUNG_LU
)
feature(
    "dbcm sample",
    lambda x: draw(models.dbcm, x.digraph.degrees()),
    {"igraph Chung-Lu, no fit": lambda x: chung_lu(*x.digraph.degrees().T)},
)
feature(
    "ubcm fit",
    lambda x: partial(models.ubcm, x.degrees),
    {"NEMtropy": lambda x: partial(nemtropy_fit, x.degrees)},
)
feature(
    "dbcm fit",
    lambda x: partial(models.dbcm, x.digraph.degrees()),
    {"NEMtropy": lambda x: partial(nemtropy_directed_fit, x.digraph.degrees().T.ravel())},
)
feature(
    "bicm fit",
    lambda x: partial(models.bicm, *sides(x)),
    {"bicm": lambda x: partial(bicm_fit, *sides(x))},
)
feature("log_likelihood", lambda x: ask(models.ubcm, x.graph, "log_likelihood", x.graph))
feature("expected_degrees", lambda x: ask(models.ubcm, x.graph, "expected_degrees", "edge"))
for method in ("expected_adjacency", "expected_motifs", "triangle_sd"):
    feature(method, lambda x, m=method: ask(models.ubcm, x.graph, m))
feature("metric_sd", lambda x: ask(models.ubcm, x.graph, "metric_sd", neighbour_degree))
feature("z_score", lambda x: ask(models.ubcm, x.graph, "z_score", triangles, x.graph))
feature(
    "subconf generate --canonical", lambda x: generated(x, "--canonical", "-o", x.path("o.txt"))
)
feature("subconf generate --shards", lambda x: generated(x, "--shards", "-o", x.path("o.parquet")))
