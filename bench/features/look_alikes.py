"""Look-alikes, benchmarks and the command that generates networks."""

from functools import partial

import subconf as sc
from features.cases import (
    command,
    draw,
    feature,
    nk,
)


def as_networkit(graph):
    return nk.nxadapter.nx2nk(graph.to_networkx())


feature(
    "look_alike",
    lambda x: draw(sc.look_alike, x.graph, rng=1),
    {
        "NetworKit LFR": lambda x: partial(
            lambda graph: nk.generators.LFRGenerator.fit(graph).generate(), as_networkit(x.graph)
        )
    },
)

for option, source in {"like": "bare", "degrees": "degree_table", "model": "saved"}.items():
    feature(
        f"subconf generate --{option}",
        lambda x, o=option, s=source: command(
            "generate", f"--{o}", getattr(x, s)(), "--seed", "1", "-o", x.path("out.txt")
        ),
    )
