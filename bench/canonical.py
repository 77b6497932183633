"""Canonical ensembles: the fit beside NEMtropy and bicm, and samples beside NetworKit.

Run ``python bench/canonical.py``. Times are CPU times on one thread, and a fit includes building
the model from its degrees. The peers' fits are warm: they have been compiled by an earlier call.
"""

import contextlib
import io
import warnings
from functools import partial

import bicm
import NEMtropy
import networkit
import networkx
import numpy as np
from common import duration, poisson, power_law, report, seconds
from scipy.special import expit

import subconf as sc


def nemtropy_fit(degrees, method):
    peer = NEMtropy.UndirectedGraph(degree_sequence=degrees)
    with contextlib.redirect_stdout(io.StringIO()):
        peer.solve_tool(model="cm_exp", method=method, initial_guess="chung_lu")
    return peer


def bicm_fit(top, bottom):
    peer = bicm.BipartiteGraph(degree_sequences=(top, bottom))
    with contextlib.redirect_stdout(io.StringIO()):
        peer.solve_tool()
    return peer


def log_weights(model):
    """For each vertex of an edge model, with the atom's own parameter shared between the ends."""
    fit = model.solution
    by_pool = [
        fit.classes.spread(pool, fit.parameters) for pool in set(model.constraints.pools_of(0))
    ]
    return sum(by_pool) + fit.parameters[-1] / 2


def thousand_degrees():
    degrees = np.minimum(power_law(250_000, 2.3, 3), 1000)
    degrees[:1000] = np.arange(1, 1001)
    return degrees


def fits():
    inputs = {
        "10 vertices": np.array([7, 3, 2, 2, 2, 2, 2, 2, 1, 1]),
        "karate club": np.array([d for _, d in networkx.karate_club_graph().degree()]),
        "Poisson, 100 vertices": poisson(100, 6),
        "power law, 1,000 vertices": power_law(1000, 2.5, 2),
        "power law, 10,000 vertices": power_law(10_000, 2.3, 2),
    }
    for name, degrees in inputs.items():  # NEMtropy checks its fit pair by pair, so no larger.
        degrees = degrees[degrees > 0]
        repeats = 30 if len(degrees) < 5000 else 2
        times = {}
        for method in ("newton", "quasinewton", "fixed-point"):
            if nemtropy_fit(degrees, method).error < 0.01:
                times[method] = seconds(partial(nemtropy_fit, degrees, method), repeats)
        best = min(times, key=times.get)
        ours = seconds(partial(sc.models.ubcm, degrees), max(repeats, 5))
        report(f"UBCM, {name}", ours, f"NEMtropy {best}", times[best], 2)
        peer = nemtropy_fit(degrees, best)
        gap = np.abs(log_weights(sc.models.ubcm(degrees)) - np.log(peer.x)).max()
        print(f"    parameters differ by {gap:.1e}; NEMtropy's degree error is {peer.error:.1e}")


def large_fits():
    values = np.random.default_rng(0).normal(size=10**6)
    four = 4 * seconds(partial(expit, values))
    hubs = power_law(250_000, 2.3, 4.2)
    for name, degrees in (("degrees to 1,000", thousand_degrees()), ("hubs", hubs)):
        task = f"UBCM, {len(np.unique(degrees)):,} distinct, {name}"
        report(task, seconds(partial(sc.models.ubcm, degrees)), "four expit calls", four, 1)


def bipartite_fit():
    rng = np.random.default_rng(0)
    top = power_law(2000, 2.5, 4)
    bottom = 1 + rng.multinomial(top.sum() - 3000, rng.dirichlet(np.ones(3000)))
    peer = bicm_fit(top, bottom)
    theirs = seconds(partial(bicm_fit, top, bottom))
    report("BiCM, 5,000 vertices", seconds(partial(sc.models.bicm, top, bottom)), "bicm", theirs)
    t = log_weights(sc.models.bicm(top, bottom))
    gap = np.abs(t[:2000, None] + t[2000:] - np.log(np.outer(peer.x, peer.y))).max()
    print(f"    the parameters differ by at most {gap:.1e}")


def samples():
    networkit.setNumberOfThreads(1)
    real = 3.4 * np.random.default_rng(0).permutation((np.arange(200_000) + 0.5) / 2e5) ** (-2 / 3)
    inputs = {
        "Poisson": poisson(200_000, 10),
        "power law": power_law(200_000, 2.5, 3.6),
        "real power law": real,
    }
    for name, degrees in inputs.items():
        listed = np.round(degrees).astype(int).tolist()
        theirs = seconds(lambda d=listed: networkit.generators.ChungLuGenerator(d).generate(), 3)
        model = sc.models.ubcm(degrees)
        ours = seconds(lambda m=model: m.sample(0, 1).project(threads=1))
        report(f"a million edges, {name}", ours, "NetworKit ChungLuGenerator", theirs, 5)
        ours = seconds(lambda d=degrees: sc.models.ubcm(d).sample(0, 1).project(threads=1), 3)
        report("    with the fit", ours, "NetworKit ChungLuGenerator", theirs, 2)


def triangles():
    real = np.random.default_rng(0).permutation((np.arange(10**6) + 0.5) / 1e6) ** (-2 / 3)
    inputs = {
        "Poisson": poisson(10**6, 3),
        "power law": power_law(10**6, 2.5, 1),
        "real power law": real,
    }
    for name, degrees in inputs.items():
        fit = seconds(lambda d=degrees: sc.Canonical({"triangle": d}).solution, 2)
        sample = seconds(partial(sc.Canonical({"triangle": degrees}).sample, 0, 1), 3)
        report(f"triangles, 1e6 vertices, {name}", fit, "20 of its samples", 20 * sample, 1)


def blocks():
    graph = sc.models.ubcm(power_law(200_000, 2.5, 3.6)).sample(0).project()
    labels = np.random.default_rng(0).integers(1000, size=graph.n_vertices)
    model = sc.Canonical.from_configuration(graph, "total", labels)
    fit, sample = seconds(lambda: model.solution, 1), seconds(partial(model.sample, 0, 1), 3)
    print(
        f"1,000 blocks, {len(model.atoms):,} atoms, a million edges: "
        f"fit {duration(fit)}, sample {duration(sample)}"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in (fits, large_fits, bipartite_fit, samples, triangles, blocks):
        part()
