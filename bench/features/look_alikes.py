"""Look-alikes, benchmarks, reports and the command that generates networks."""

from functools import partial

import igraph
import numpy as np

import subconf as sc
from features.cases import command, draw, feature, nk

NETWORKIT = "import networkit as nk; nk.setNumberOfThreads(1); "
WRITE = "nk.writeGraph(g, {!r}, nk.Format.EdgeListSpaceZero)".format


def as_networkit(graph):
    peer = nk.Graph(graph.n_vertices)
    peer.addEdges(tuple(graph.edges.T.astype(np.uint64, order="C")))
    return peer


def fitted_lfr(scale):
    def run(graph):
        return nk.generators.LFRGenerator.fit(graph, scale=scale).generate()

    return {
        "NetworKit LFR (no triangles, no search)": lambda x: partial(run, as_networkit(x.graph))
    }


def larger(network, scale):
    return sc.look_alike(network, rng=1).scaled(scale)


def loaded(x):
    """A fitted model of twice the size. Its fit is not timed."""
    (model := larger(x.graph, 2)).sample(rng=0)
    return model


feature("look_alike", lambda x: draw(sc.look_alike, x.graph, rng=1), fitted_lfr(1))
feature("look_alike, twice the size", lambda x: draw(larger, x.graph, 2), fitted_lfr(2))
feature("look_alike, half the size", lambda x: draw(larger, x.graph, 0.5))
feature("look_alike, directed", lambda x: draw(sc.look_alike, x.digraph, rng=1))
feature("look_alike of a hypergraph", lambda x: draw(sc.look_alike, x.cover(), rng=1))
feature("LookAlike.sample, twice the size", lambda x: partial(loaded(x).sample, rng=1))


def parameters(x):
    """Those of a benchmark with the input's number of edges. The kind of input plays no part."""
    n = max(x.graph.n_edges // 5, 40)
    sizes = (50, 1000) if n >= 4000 else (10, n // 2)
    mean = min(10, n // 8)
    return {"n_vertices": n, "mean_degree": mean, "max_degree": sizes[1] // 5 + mean}, sizes


def benchmark(x, **options):
    given, sizes = parameters(x)
    return draw(sc.models.benchmark, **given, community_sizes=sizes, **options, rng=1)


def lfr(x):
    given, sizes = parameters(x)

    def run():
        generator = nk.generators.LFRGenerator(given["n_vertices"])
        generator.generatePowerlawDegreeSequence(given["mean_degree"], given["max_degree"], -2.5)
        generator.generatePowerlawCommunitySizeSequence(*sizes, -1.5)
        generator.setMu(0.2)
        return generator.generate()

    return run


feature("benchmark", benchmark, {"NetworKit LFR": lfr})
feature(
    "benchmark with clustering",
    partial(benchmark, clustering=0.4),
    {"NetworKit LFR (no clustering)": lfr},
)
feature("benchmark, directed", partial(benchmark, directed=True))
feature("benchmark, overlapping", partial(benchmark, overlapping=0.1))


def igraph_measures(x):
    """The same measures of two networks, with as many sources of distances, and no outbreak."""
    peer = igraph.Graph(x.n, x.graph.edges)
    sources = range(min(x.n, max(20_000_000 // peer.ecount(), 32), 512))

    def run():
        for _ in range(2):
            peer.connected_components(), peer.coreness(), peer.assortativity_degree()
            peer.transitivity_avglocal_undirected(), peer.distances(sources)
            peer.community_leiden("modularity", n_iterations=1)

    return run


feature(
    "resemblance",
    lambda x: partial(sc.resemblance, x.graph, x.graph, rng=1),
    {"igraph (no motifs, no outbreak)": igraph_measures},
)


def generate(x, *words):
    return command("generate", *words, "--seed", "1", "-o", x.path("out.txt"))


feature(
    "subconf generate --like",
    lambda x: generate(x, "--like", x.bare()),
    {
        "NetworKit LFR (no triangles, no report)": lambda x: (
            f"{NETWORKIT}g = nk.readGraph({x.bare()!r}, nk.Format.EdgeListSpaceZero); "
            f"g = nk.generators.LFRGenerator.fit(g).generate(); {WRITE(x.path('out.txt'))}"
        )
    },
)
feature(
    "subconf generate --vertices",
    lambda x: generate(x, "--vertices", str(max(x.graph.n_edges // 5, 200))),
    {
        "NetworKit LFR (no report)": lambda x: (
            f"{NETWORKIT}n = {max(x.graph.n_edges // 5, 200)}; s = max(min(n // 4, 1000), 100); "
            "g = nk.generators.LFRGenerator(n); "
            "g.generatePowerlawDegreeSequence(10, max(s // 5, 25), -2.5); "
            "g.generatePowerlawCommunitySizeSequence(50, s, -1.5); g.setMu(0.2); "
            f"g = g.generate(); {WRITE(x.path('out.txt'))}"
        )
    },
)
feature("subconf generate --degrees", lambda x: generate(x, "--degrees", x.degree_table()))
feature("subconf generate --model", lambda x: generate(x, "--model", x.saved()))
