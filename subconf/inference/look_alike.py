"""Random networks that resemble a given one."""

from __future__ import annotations

from subconf._core.runtime import Seed, generator
from subconf.ensembles.microcanonical import Microcanonical
from subconf.inference.cliques import clique_cover
from subconf.structure.convert import GraphLike, as_graph

__all__ = ["look_alike"]


def look_alike(graph: GraphLike, rng: Seed = None) -> Microcanonical:
    """A model in whose samples each vertex keeps its degree, and its cliques of every size."""
    cover = clique_cover(as_graph(graph), generator(rng))
    return Microcanonical.from_configuration(cover, "orbit", disjoint=True)
