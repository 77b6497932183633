"""Cut hyperedges into patches and rewire them, as csrc/look_alike/hyperedges.h describes.

Besides hypergraphs, this serves layers that share edges. Their pairs are of so many kinds that few
can be swapped whole, so their edges are first rewired one by one, as hyperedges of two vertices.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.hyperedges import MOST_LAYERS, N_COUNTS, rewire_hyperedges
from subconf._core.rewire import LARGEST_PATCH
from subconf._core.runtime import draw_seed
from subconf.errors import SubconfError
from subconf.look_alikes.cuts import MOST_HOURS
from subconf.look_alikes.objective import AIMS, LIMITS, REWIRED
from subconf.look_alikes.pairs import Network, Rows, classes, roles
from subconf.look_alikes.patches import cut
from subconf.measures.connectivity import plain
from subconf.measures.mixing import communities
from subconf.measures.subgraphs import clustering_weights, vertex_triangles
from subconf.structure.arrays import encode, run_numbers, starts
from subconf.structure.configuration import Configuration
from subconf.structure.distinct import find_keys
from subconf.structure.graph import Graph, simplify
from subconf.structure.grouping import groups, sorting
from subconf.structure.pairs import edge_keys

# Some places among the kernel's counts. The last is that of the triangles of the first layer.
PAIRS, PRODUCTS, CLUSTERING, TRIANGLES, PAIR_TRIANGLES = 0, 4, 5, 6, 7
_COUNTED = "pairs", "overlaps", "distinct", "nesting", "assortativity", "clustering", "triangles"
_AIMS = [AIMS[name] for name in (*_COUNTED, *["triangles of one type"] * MOST_LAYERS)]
# A swap costs the size of its hyperedges, so larger ones than this stay as they are.
_LARGEST_REWIRED = 64
_FINER, _FINEST = 1.5, 10  # The resolution rises by this factor while one patch holds too much.
# Some numbers of slots, and the most swaps to propose for each slot at those sizes.
_TRIES = (1000, 3000, 10_000, 100_000, 1_000_000), (300, 100, 30, 30, 8)
# Each swap proposed for a slot takes so long in all, for each triangle on each pair of that slot.
_SECONDS = 2e-8
_NO_PAIRS = np.empty((0, 2), np.int32)


class Copying(NamedTuple):
    """The share of the hyperedges that may stay real for free, and the cost of each further one."""

    share: float = 1 - REWIRED
    price: float = 1


# Few vertices have equal degrees in every layer and can exchange names, so the swaps must do more.
_COPYING_IN_LAYERS = Copying(0.3, 10)


@dataclass(frozen=True, eq=False)
class HyperedgePatches:
    """The copies of a configuration, each of which lies in one patch.

    `vertex` has the vertex of each member, and `member` the member at each slot of `config`.
    """

    config: Configuration
    block: NDArray[np.int32]
    score: NDArray[np.float64]  # Each vertex's degree in the projection, in standard units.
    member_start: NDArray[np.int64]
    vertex: NDArray[np.int32]
    member: NDArray[np.int32]
    # The counts of the whole real hypergraph, and how much of each lies across patches.
    whole: NDArray[np.float64]
    across: NDArray[np.float64]

    @classmethod
    def of(
        cls,
        config: Configuration,
        block: NDArray[Any],
        rng: np.random.Generator,
        lifted: bool = True,
    ) -> HyperedgePatches:
        """Cut a configuration into patches, which may be large unless they are to be `lifted`."""
        projection = plain(config.project(layers=False, threads=1))
        whole = whole_counts(config, projection)
        patch = _patches(config, projection, lifted, rng)
        patches = cls.given(config, block, patch, whole, np.zeros(N_COUNTS), projection)
        within = patches.counts()
        whole = np.where(np.isnan(whole), within, whole)
        return replace(patches, whole=whole, across=whole - within)

    @classmethod
    def given(
        cls,
        config: Configuration,
        block: NDArray[Any],
        patch: NDArray[Any],
        whole: NDArray[np.float64],
        across: NDArray[np.float64],
        projection: Graph | None = None,
    ) -> HyperedgePatches:
        """Make patches from a number for each hyperedge. Those too large to rewire are halved."""
        sizes = hyperedge_sizes(config)
        hyperedge = np.arange(len(sizes)).repeat(sizes)
        while True:
            patch = encode(patch)[1].astype(np.int64)
            members = groups(patch[hyperedge] * config.n_vertices + config.slots)
            member_start = starts(np.bincount(patch[hyperedge[members.first]]))
            too_large = (np.diff(member_start) > LARGEST_PATCH)[patch] & (sizes <= _LARGEST_REWIRED)
            if not too_large.any():
                break
            by_patch = groups(patch)
            rank = sorting(by_patch.order) - by_patch.start[patch]
            patch = 2 * patch + too_large * (2 * rank >= by_patch.sizes[patch])
        if projection is None:
            projection = plain(config.project(layers=False, threads=1))
        degrees = projection.degrees()
        at_ends = np.append(degrees[projection.edges], 1)
        score = (degrees - at_ends.mean()) / max(at_ends.std(), 1)
        arrays = member_start, config.slots[members.first], members.numbers(), whole, across
        return cls(config, block.astype(np.int32), score, *arrays)

    def rewired(
        self,
        factor: float,
        repeats: bool,
        copying: Copying,
        rng: np.random.Generator,
        also_real: Rows = _NO_PAIRS,
    ) -> tuple[NDArray[np.int32], float]:
        """Return the member at each slot after rewiring, and the share of hyperedges unchanged.

        The patches aim at the real counts as they lie in a lift by `factor`. The pairs in
        `also_real` are avoided like the present hyperedges.
        """
        # What lies across patches survives in about one replica out of `factor`.
        target = self.whole - self.across / factor
        return self.towards(target, np.abs(target), repeats, copying, rng, also_real)[1:]

    def require_sparse(self) -> None:
        """Refuse hyperedges that would take hours to rewire."""
        sizes, triangles = hyperedge_sizes(self.config).astype(np.int64), self.whole[TRIANGLES]
        n_ends = (sizes * (sizes - 1))[sizes <= _LARGEST_REWIRED].sum()
        on_pair = 3 * triangles / max(self.whole[PAIRS], 1)
        if (hours := _SECONDS * self._tries * n_ends * on_pair / 3600) > MOST_HOURS:
            raise SubconfError(
                f"rewiring {len(sizes):,} hyperedges whose pairs lie in {on_pair:,.0f} triangles "
                f"each would take about {hours:,.0f} hours; keep only the degrees with "
                "Microcanonical.from_configuration or --keep degrees"
            )

    @property
    def _tries(self) -> float:
        return float(np.interp(len(self.member), *_TRIES))

    def towards(
        self,
        target: NDArray[np.float64],
        size: NDArray[np.float64],
        repeats: bool,
        copying: Copying,
        rng: np.random.Generator,
        also_real: Rows = _NO_PAIRS,
        *,
        whole: bool = False,
        effort: float = 1,
    ) -> tuple[NDArray[np.float64], NDArray[np.int32], float]:
        """Rewire towards counts within the patches, whose tolerances are shares of their `size`.

        With `whole`, the pairs, triangles and clustering include what lies across patches.
        Return the counts, the member at each slot, and the share of hyperedges unchanged.
        """
        tries = effort * self._tries
        (tolerance, weight), scale = self.aims(), size + 1
        scale[PRODUCTS] = scale[PAIRS]
        sizes = hyperedge_sizes(self.config)
        stiffness = np.count_nonzero(sizes > 1) / 10 * weight / (tolerance * scale) ** 2
        return self._run(
            (target, stiffness, *copying, repeats, tries, draw_seed(rng), also_real), whole
        )

    def aims(self) -> NDArray[np.float64]:
        """A row with the tolerance of each count, and a row with its weight."""
        aims = np.array(_AIMS)
        if _sets_pairs_apart(self.config):
            aims[PAIR_TRIANGLES] = AIMS["triangles"]
        return aims.T

    def counts(self) -> NDArray[np.float64]:
        """What lies within the patches."""
        return self._run((np.zeros(N_COUNTS), np.zeros(N_COUNTS), 1, 0, False, 0, 0, _NO_PAIRS))[0]

    def _run(
        self, task: tuple[Any, ...], whole: bool = False
    ) -> tuple[NDArray[np.float64], NDArray[np.int32], float]:
        """Run the kernel. Return the counts, the members, and the share of hyperedges unchanged."""
        sizes, member = hyperedge_sizes(self.config), self.member.copy()
        chosen = np.flatnonzero((sizes > 1) & (sizes <= _LARGEST_REWIRED))
        if not len(chosen):
            return np.zeros(N_COUNTS), member, 1
        by_patch = groups(self.hyperedge_patch()[chosen])
        chosen = chosen[by_patch.order]
        slot_start = starts(sizes[chosen])
        slots = (starts(sizes)[chosen] - slot_start[:-1]).repeat(sizes[chosen])
        slots += np.arange(len(slots))
        used, own = encode(member[slots])
        member_start = starts(groups(self.member_patch()[used]).sizes)
        layer, role = layers_and_roles(self.config)
        n_layers = len(self.config.atoms.layers)
        n_layers *= 1 < n_layers <= MOST_LAYERS
        if _sets_pairs_apart(self.config):
            layer, n_layers = (sizes > 2).astype(np.int32), 1
        arrays = member_start, by_patch.start, self.vertex[used], self.block, self.score, slot_start
        state = layer[chosen], n_layers, role[slots], own
        task += (whole * (1 + _sets_pairs_apart(self.config)),)
        counts, unchanged = rewire_hyperedges(*arrays, *state, *task)
        member[slots] = used[own]
        return counts, member, unchanged

    def equal_degrees(self) -> NDArray[np.int32]:
        """Give the same number to vertices that have the same degrees and the same block."""
        degrees = roles(self.config.slots, layers_and_roles(self.config)[1], len(self.block))
        return classes(degrees, self.block)

    def member_patch(self) -> NDArray[np.int64]:
        return run_numbers(self.member_start)

    def hyperedge_patch(self) -> NDArray[np.int64]:
        return self.member_patch()[self.member[starts(hyperedge_sizes(self.config))[:-1]]]


def _sets_pairs_apart(config: Configuration) -> bool:
    """Whether the hyperedges of two vertices count as a layer, so that their triangles are kept."""
    orders = config.atoms.orders[config.counts > 0]
    return not config.atoms.layered and 2 in orders and orders.max() > 2


def whole_counts(config: Configuration, projection: Graph | None = None) -> NDArray[np.float64]:
    """The counts that may lie across patches, and NaN for the others.

    Like the kernel, it leaves out the hyperedges that are too large to rewire.
    """
    counts, sizes = np.full(N_COUNTS, np.nan), hyperedge_sizes(config)
    if sizes.max() > _LARGEST_REWIRED:
        kept = config.counts * (config.atoms.orders <= _LARGEST_REWIRED)
        slots = config.slots[(sizes <= _LARGEST_REWIRED).repeat(sizes)]
        config = Configuration._trusted(config.atoms, kept, slots, config.n_vertices)
        sizes, projection = hyperedge_sizes(config), None
    if not len(sizes):
        return counts
    if projection is None:
        projection = plain(config.project(layers=False, threads=1))
    triangles = vertex_triangles(projection, 1, 1)
    counts[PAIRS], counts[TRIANGLES] = projection.n_edges, triangles.sum() / 3
    counts[CLUSTERING] = (triangles * clustering_weights(projection.degrees())).sum()
    if _sets_pairs_apart(config):
        pairs = simplify(config.slots[(sizes == 2).repeat(sizes)].reshape(-1, 2), None, False).edges
        own = Graph._trusted(pairs, config.n_vertices, False)
        counts[PAIR_TRIANGLES] = vertex_triangles(own, 1, 1).sum() / 3
    return counts


def hyperedge_sizes(config: Configuration) -> NDArray[np.int64]:
    return config.atoms.orders.repeat(config.counts)


def layers_and_roles(config: Configuration) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Number each copy's layer, and each slot's role: that layer, and being a tail or a head."""
    known, layers, roles = config.atoms.layers.tolist(), [], []
    for atom, count in zip(config.atoms, config.counts.tolist(), strict=True):
        layer, role = known.index(atom.layers[0]) if atom.layered else 0, np.zeros(atom.order, int)
        for bit, ends in enumerate(atom._ends().T if atom.directed else ()):
            role[ends] |= 1 << bit
        layers.append(np.full(count, layer, np.int32))
        roles.append(np.tile(4 * layer + role, count).astype(np.int32))
    return np.concatenate(layers), np.concatenate(roles)


def _patches(
    config: Configuration, projection: Graph, lifted: bool, rng: np.random.Generator
) -> NDArray[Any]:
    """Put each hyperedge in the link community of one of its pairs.

    One without pairs goes where its first vertex has most, and a very large one is a patch alone.
    """
    n, sizes = config.n_vertices, hyperedge_sizes(config)
    bounds = starts(sizes)
    ends = config.slots[np.column_stack([bounds[:-1], bounds[1:] - 1])]
    patch = np.zeros(len(sizes), np.int64)
    network, resolution = Network.of(projection, np.zeros(n)), 1.0 if lifted else 0.5
    while projection.n_edges:
        patches = cut(network, communities(network.pairs, n, rng, resolution), rng)
        resolution *= _FINER
        largest = patches.sizes.max() / projection.n_edges
        if not lifted or largest <= LIMITS["largest community"] or resolution > _FINEST:
            keys, wanted = edge_keys(patches.pairs(), False), edge_keys(ends, False)
            found, homes = find_keys(wanted, keys), patches.homes()[ends[:, 0]]
            at_home = np.where(homes < 0, len(patches) + ends[:, 0], patches.member_patch[homes])
            patch = np.where(keys[found] == wanted, patches.pair_patch[found], at_home)
            break
    return np.where(sizes > _LARGEST_REWIRED, patch.max() + 1 + np.arange(len(sizes)), patch)


def with_rewired_layers(
    edges: Configuration,
    block: NDArray[Any],
    rng: np.random.Generator,
    copying: Copying = _COPYING_IN_LAYERS,
    also_real: Rows = _NO_PAIRS,
) -> Graph:
    """Rewire the single edges of a graph with layers, away from its pairs and `also_real`."""
    patches = HyperedgePatches.of(edges, block, rng, lifted=False)
    slots = patches.vertex[patches.rewired(1, False, copying, rng, also_real)[0]]
    return Configuration._trusted(edges.atoms, edges.counts, slots, edges.n_vertices).project()
