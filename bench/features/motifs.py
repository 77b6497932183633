"""Counting motifs, and listing their copies."""

from functools import partial

import numpy as np
from scipy.sparse import csc_matrix

import subconf as sc
from features.cases import (
    FEATURES,
    READ,
    command,
    feature,
    optional,
)

fglt, orca = optional("pyfglt.fglt", "pyfglt"), optional("orca", "ORCA")

for size in (3, 4, 5):
    feature(
        f"count_motifs {size}",
        lambda x, k=size: partial(sc.count_motifs, x.graph, k),
        {
            3: {"igraph transitivity": lambda x: x.graph.to_igraph().transitivity_undirected},
            4: {
                "pyfglt per vertex": lambda x: partial(fglt.compute, csc_matrix(x.graph.to_scipy()))
            },
            5: {
                "ORCA per vertex": lambda x: partial(
                    orca.orca_nodes, x.graph.edges.astype(np.int64), x.n, graphlet_size=5
                )
            },
        }[size],
    )
feature(
    "count_motifs 4, per vertex",
    lambda x: partial(sc.count_motifs, x.graph, 4, per_vertex=True),
    FEATURES["count_motifs 4"][1],
)
feature(
    "count_motifs 4, directed",
    lambda x: partial(sc.count_motifs, x.digraph, 4),
    {"igraph": lambda x: partial(x.digraph.to_igraph().motifs_randesu, 4)},
)
feature(
    "find_copies",
    lambda x: partial(sc.find_copies, x.graph, "triangle"),
    {"igraph": lambda x: x.graph.to_igraph().list_triangles},
)
feature("count_motifs, clique-6", lambda x: partial(sc.count_motifs, x.graph, atoms="clique-6"))
feature(
    "subconf count",
    lambda x: command("count", x.bare(), "--size", "4"),
    {"igraph": lambda x: READ(x.bare()) + "g.motifs_randesu(4)"},
)
