"""Models whose constraints hold on average: their fits and samples."""

import contextlib
import io
import warnings
from functools import partial

import numpy as np

import subconf as sc
from features.cases import (
    ask,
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


def bicm_fit(top, bottom):
    bicm.BipartiteGraph(degree_sequences=(top, bottom)).solve_tool()


@warms_up
def warm_up():
    """Compile the peers that use Numba, once for all cases."""
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        if nemtropy:
            nemtropy_fit(np.array([3, 2, 2, 2, 1, 1, 1]))
        if bicm:
            bicm_fit(np.array([3, 2, 2, 1, 1]), np.array([3, 2, 2, 1, 1]))


def kernel(x):
    weights = x.degrees / x.degrees.max()
    bound = x.graph.n_edges / x.n
    return draw(sc.Kernel, {"edge": lambda u, v: bound * (u + v) / 2}, weights, bound)


def triangles(a):
    return np.trace(a @ a @ a) / 6


feature("cliques, canonical", lambda x: draw(sc.Canonical.from_configuration, x.cover()))
feature("Kernel", kernel)
feature("write_shards", lambda x: partial(sc.write_shards, models.ubcm(x.graph), x.path("shards")))
feature(
    "ubcm sample",
    lambda x: draw(models.ubcm, x.degrees),
    {"NetworKit Chung-Lu": lambda x: nk.generators.ChungLuGenerator(x.degrees.tolist()).generate},
)

feature(
    "ubcm fit",
    lambda x: partial(models.ubcm, x.degrees),
    {"NEMtropy": lambda x: partial(nemtropy_fit, x.degrees)},
)
feature("dbcm fit", lambda x: partial(models.dbcm, x.digraph))
feature(
    "bicm fit",
    lambda x: partial(models.bicm, *sides(x)),
    {"bicm": lambda x: partial(bicm_fit, *sides(x))},
)
feature("log_likelihood", lambda x: ask(models.ubcm, x.graph, "log_likelihood", x.graph))
feature("expected_motifs", lambda x: ask(models.ubcm, x.graph, "expected_motifs"))
feature("z_score", lambda x: ask(models.ubcm, x.graph, "z_score", triangles, x.graph))
