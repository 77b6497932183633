"""Named model families. Each only translates its parameters into constraints."""

from subconf.models.blocks import block_degrees, overlapping_sbm, sbm
from subconf.models.cliques import clustered, directed_hypergraph, hypergraph, simplicial
from subconf.models.edges import configuration
from subconf.models.expected import bicm, dbcm, ubcm
from subconf.models.layers import dyads, link_communities, multilayer, multilayer_sbm
from subconf.models.two_mode import bipartite, one_mode

__all__ = [
    "bicm",
    "bipartite",
    "block_degrees",
    "clustered",
    "configuration",
    "dbcm",
    "directed_hypergraph",
    "dyads",
    "hypergraph",
    "link_communities",
    "multilayer",
    "multilayer_sbm",
    "one_mode",
    "overlapping_sbm",
    "sbm",
    "simplicial",
    "ubcm",
]
