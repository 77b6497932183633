"""Finding a network's atoms and blocks.

Only graph-tool does one of these jobs, and bench/blocks.py compares with it, since it needs an
interpreter of its own. bench/inference.py compares with the recorded results of Wegner and Olhede.
"""

from functools import partial

import subconf as sc
from features.cases import command, feature


def decompose(graph, *arguments, **options):
    """A fit computes its length when first asked, so that is part of the job."""
    return lambda: sc.decompose(graph, *arguments, rng=1, **options).description_length


def rank(graph, *arguments, **options):
    return partial(sc.rank_models, graph, *arguments, rng=1, **options)


feature("description_length", lambda x: partial(sc.description_length, x.cover()))
feature(
    "description_length, blocks",
    lambda x: partial(sc.description_length, x.graph, "orbit", x.blocks),
)
feature("decompose, cliques", lambda x: partial(sc.decompose, x.graph, "cliques", rng=1))
feature("decompose", lambda x: decompose(x.graph))
feature("decompose, directed", lambda x: decompose(x.digraph))
feature("decompose, given atoms", lambda x: decompose(x.graph, ["triangle", "cycle-4"]))
feature("rank_models", lambda x: rank(x.graph, x.blocks))
feature("rank_models, find blocks", lambda x: rank(x.graph, find_blocks=True))
feature("rank_models, blocks alone", lambda x: rank(x.graph, find_blocks=True, atoms=[]))
feature("rank_models, hypergraph", lambda x: rank(x.cover()))
feature("subconf fit", lambda x: command("fit", x.bare(), "--seed", "1"))
