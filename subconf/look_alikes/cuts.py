"""The first two steps of a candidate: cut the network into patches, and change its mixing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf.errors import SubconfError
from subconf.look_alikes.objective import COUNT_WEIGHTS, DEGREE_PRODUCTS, Target
from subconf.look_alikes.pairs import Rows
from subconf.look_alikes.patches import Patches, cut
from subconf.measures.mixing import communities
from subconf.structure.graph import count_per_vertex, lesser_degree
from subconf.structure.grouping import sorting

# In a dense network, a fit takes this time for each pair, times the square of its lesser degree.
_SECONDS = 4e-10
MOST_HOURS = 2  # A longer fit is refused.


@dataclass(frozen=True, eq=False)
class Cut:
    """The communities of a network at one resolution. Several candidates may start from them."""

    target: Target
    resolution: float
    rng: np.random.Generator

    @cached_property
    def leiden(self) -> NDArray[np.int32]:
        """Each vertex's community by the Leiden method, which serves where no patch is needed."""
        network = self.target.network
        return communities(network.pairs, network.n_vertices, self.rng, self.resolution)

    @cached_property
    def patches(self) -> Patches:
        require_sparse(self.target.network.pairs, self.target.network.n_vertices)
        return cut(self.target.network, self.leiden, self.rng)

    @cached_property
    def community(self) -> NDArray[np.int64]:
        """For each vertex, the group of the patch that has most of its pairs."""
        homes = self.patches.homes()
        return np.where(homes < 0, 0, self.patches.group[self.patches.member_patch[homes]])

    @cached_property
    def worth(self) -> NDArray[np.float64]:
        """What the counts would lose with each pair of the patches."""
        price = COUNT_WEIGHTS / self.target.scale
        price[DEGREE_PRODUCTS] = 0
        return self.patches.kernel().value_pairs(price)


def loosened(patches: Patches, share: float) -> Patches:
    """Make a share of the pairs patches by themselves, those between hubs first."""
    network, group = patches.network(), patches.pair_patch.copy()
    products = np.multiply(*network.degrees[network.pairs].T, dtype=np.int64)
    alone = sorting(products.max() - products)[: round(share * len(group))]
    group[alone] = len(patches) + np.arange(len(alone))
    return Patches.of(network, group)


def require_sparse(pairs: Rows, n_vertices: int) -> None:
    """Refuse a network whose patches would take hours to rewire."""
    degree = lesser_degree(pairs, count_per_vertex(pairs.ravel(), n_vertices))
    if (hours := _SECONDS * len(pairs) * degree**2 / 3600) > MOST_HOURS:
        raise SubconfError(
            f"rewiring {len(pairs):,} edges among vertices of degree {degree:,.0f} would take "
            f"about {hours:,.0f} hours; keep only the degrees with models.configuration(graph) or "
            "--keep degrees, or drop the weak edges"
        )
