"""Graphs, their conversions, files and saved models."""

from functools import partial

import igraph

import subconf as sc
from features.cases import (
    FEATURES,
    READ,
    command,
    feature,
)

feature(
    "Graph",
    lambda x: partial(sc.Graph, x.graph.edges),
    {"igraph": lambda x: partial(igraph.Graph, edges=x.graph.edges)},
)
feature(
    "to_networkx",
    lambda x: x.graph.to_networkx,
    {"igraph": lambda x: x.graph.to_igraph().to_networkx},
)
feature(
    "from networkx",
    lambda x: partial(sc.as_graph, x.graph.to_networkx()),
    {"igraph": lambda x: partial(igraph.Graph.from_networkx, x.graph.to_networkx())},
)
feature("to_igraph", lambda x: x.graph.to_igraph, FEATURES["Graph"][1])
feature("from igraph", lambda x: partial(sc.as_graph, x.graph.to_igraph()))
feature(
    "to_scipy",
    lambda x: x.graph.to_scipy,
    {"igraph": lambda x: x.graph.to_igraph().get_adjacency_sparse},
)
feature("from scipy", lambda x: partial(sc.as_graph, x.graph.to_scipy()))
FILE_PEERS = {
    "read .txt": {"igraph": lambda x: partial(igraph.Graph.Read_Edgelist, x.bare())},
    "write .txt": {"igraph": lambda x: partial(x.graph.to_igraph().write_edgelist, x.path("out"))},
    "read .graphml": {"igraph": lambda x: partial(igraph.read, x.written(".graphml"))},
    "write .graphml": {"igraph": lambda x: partial(x.graph.to_igraph().write_graphml, x.path("o"))},
}
for suffix in (".txt", ".csv", ".parquet", ".graphml", ".mtx", ".hif"):
    for name, case in {
        f"read {suffix}": lambda x, s=suffix: partial(sc.read, x.written(s)),
        f"write {suffix}": lambda x, s=suffix: partial(sc.write, x.graph, x.path("out" + s)),
    }.items():
        feature(name, case, FILE_PEERS.get(name))
feature("read_hypergraph", lambda x: partial(sc.read_hypergraph, x.written(".hyperedges")))
feature("read_degrees", lambda x: partial(sc.read_degrees, x.degree_table()))
feature("save", lambda x: partial(x.model().save, x.path("out.subconf")))
feature("load", lambda x: partial(sc.load, x.saved()))

feature("import subconf", lambda x: "import subconf", {"numpy": lambda x: "import numpy"})
feature(
    "subconf convert",
    lambda x: command("convert", x.bare(), "-o", x.path("out.txt")),
    {"igraph": lambda x: READ(x.bare()) + f"g.write_edgelist({x.path('out.txt')!r})"},
)
