"""Finding a network's atoms and blocks."""

from functools import partial

import subconf as sc
from features.cases import (
    command,
    feature,
)

feature("description_length", lambda x: partial(sc.description_length, x.cover()))
feature("decompose, cliques", lambda x: partial(sc.decompose, x.graph, "cliques", rng=1))
feature("decompose", lambda x: partial(sc.decompose, x.graph, rng=1))
feature("rank_models", lambda x: partial(sc.rank_models, x.graph, x.blocks, rng=1))
feature("subconf fit", lambda x: command("fit", x.bare(), "--seed", "1"))
