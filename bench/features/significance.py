"""Testing motif counts against null models."""

from functools import partial

import subconf as sc
from features.cases import (
    READ,
    command,
    feature,
)

SAMPLES = 20


def rewired_counts(graph, size):
    graph.motifs_randesu(size)
    for _ in range(SAMPLES):
        graph.rewire(10 * graph.ecount())
        graph.motifs_randesu(size)


feature(
    "compare",
    lambda x: partial(sc.compare, x.graph, samples=SAMPLES, rng=1),
    {"igraph": lambda x: partial(rewired_counts, x.graph.to_igraph(), 3)},
)
feature(
    "subconf compare",
    lambda x: command("compare", x.bare(), "--size", "3", "--samples", str(SAMPLES)),
    {
        "igraph": lambda x: (
            READ(x.bare())
            + f"[(g.rewire(10 * g.ecount()), g.motifs_randesu(3)) for _ in range({SAMPLES})]"
        )
    },
)
