"""Cut a network into patches, which become the atoms of its look-alike.

A *patch* is a community of pairs. Every pair lies in one patch, but a vertex may lie in several. A
*member* is one vertex in one patch, so a vertex in three patches is three members.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.rewire import (
    FEWEST_REWIRED,
    LARGEST_PATCH,
    PatchKernel,
    link_communities,
    list_members,
)
from subconf.look_alikes.pairs import Network, Rows, classes
from subconf.measures.mixing import communities
from subconf.measures.subgraphs import clustering_weights
from subconf.structure.arrays import run_numbers
from subconf.structure.graph import count_per_vertex
from subconf.structure.grouping import groups, sorting


@dataclass(frozen=True, eq=False)
class Patches:
    """The pairs of a network, patch after patch. Rewiring changes `ends` and `kind` in place.

    Patch p has the members from ``member_start[p]`` up to ``member_start[p + 1]``, and likewise
    its pairs. `vertex` has each member's vertex, and `ends` each pair's two members.
    """

    source: Network  # It gives the vertices' degrees and blocks, and the meaning of the kinds.
    member_start: NDArray[np.int64]
    pair_start: NDArray[np.int64]
    vertex: NDArray[np.int32]
    ends: Rows
    kind: NDArray[np.int32]
    group: NDArray[np.int64]  # For each patch, the number by which its pairs were chosen.

    @classmethod
    def of(cls, network: Network, group: NDArray[Any]) -> Patches:
        """Make a patch of the pairs that have the same number in `group`."""
        patches = groups(group)
        ends = network.pairs.take(patches.order, axis=0)
        member_start, vertex = list_members(patches.start, ends, network.n_vertices)
        kind, numbers = network.kind.take(patches.order), group[patches.first].astype(np.int64)
        return cls(network, member_start, patches.start, vertex, ends, kind, numbers)

    def copy(self) -> Patches:
        """Return patches that can be rewired without changing these."""
        return replace(self, ends=self.ends.copy(), kind=self.kind.copy())

    def __len__(self) -> int:
        return len(self.pair_start) - 1

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        """The number of pairs in each patch."""
        return self.pair_start[1:] - self.pair_start[:-1]

    @cached_property
    def rewired_sizes(self) -> NDArray[np.int64]:
        """The sizes of those patches that the kernel counts in and rewires."""
        return self.sizes[self.sizes >= FEWEST_REWIRED]

    @cached_property
    def member_patch(self) -> NDArray[np.int64]:
        return run_numbers(self.member_start)

    @cached_property
    def pair_patch(self) -> NDArray[np.int64]:
        return run_numbers(self.pair_start)

    @cached_property
    def member_degrees(self) -> NDArray[np.int64]:
        return count_per_vertex(self.ends.ravel(), len(self.vertex))

    def member_roles(self) -> NDArray[np.int32]:
        """Number the members so that two can take each other's place if they share a number."""
        block = self.source.block[self.vertex]
        return Network(self.ends, self.kind, self.source.kinds, block).equal_degrees()

    def homes(self, community: NDArray[Any] | None = None) -> NDArray[np.int64]:
        """Return for each vertex its member with most pairs, or -1 if it has no pair.

        A member whose patch has the group number of the vertex's `community` comes first.
        """
        n_members, rank = len(self.vertex), self.member_degrees.astype(np.int64)
        if community is not None:
            rank[community[self.vertex] == self.group[self.member_patch]] = LARGEST_PATCH
        best = np.full(self.source.n_vertices, -1)
        np.maximum.at(best, self.vertex, rank * n_members + np.arange(n_members - 1, -1, -1))
        return np.where(best < 0, -1, n_members - 1 - best % n_members)

    def pairs(self) -> Rows:
        """Return the two vertices of each pair."""
        return self.vertex.take(self.ends)

    def network(self) -> Network:
        """Return the network that the patches make up now."""
        return replace(self.source, pairs=self.pairs(), kind=self.kind.copy())

    def kernel(self, community: NDArray[Any] | None = None) -> PatchKernel:
        """Return the C kernel, whose swaps then also keep the pairs within a `community`."""
        kinds, degrees = self.source.kinds, self.source.degrees[self.vertex]
        types, block = kinds.triangle_types, self.source.block
        return PatchKernel(
            self.member_start,
            self.pair_start,
            self.vertex,
            (block if community is None else classes(block, community))[self.vertex],
            degrees.astype(float),
            clustering_weights(degrees),
            self.ends,
            self.kind,
            kinds.reverse,
            kinds.direction,
            types.colour,
            types.table,
            len(types.triads + types.layers),
        )


def cut(network: Network, community: NDArray[np.int32], rng: np.random.Generator) -> Patches:
    """Cut a network into link communities, starting from the communities of its vertices."""
    group = _link_communities(network.pairs, network.degrees, community)
    return within_limit(Patches.of(network, group), rng)


def cut_again(patches: Patches, resolution: float, rng: np.random.Generator) -> Patches:
    """Cut each patch into its own link communities."""
    community = communities(patches.ends, len(patches.vertex), rng, resolution)
    group = _link_communities(patches.ends, patches.member_degrees, community)
    return Patches.of(patches.network(), group)


def within_limit(patches: Patches, rng: np.random.Generator) -> Patches:
    """Cut the patches that have too many members for the kernel. One piece keeps the group."""
    while len(too_large := np.flatnonzero(np.diff(patches.member_start) > LARGEST_PATCH)):
        group, unused = patches.group[patches.pair_patch], patches.group.max() + 1
        for p in too_large.tolist():
            own = slice(*patches.pair_start[p : p + 2])
            first, end = patches.member_start[p : p + 2].tolist()
            pieces = _pieces(patches.ends[own] - first, patches.member_degrees[first:end], rng)
            moved = pieces != np.bincount(pieces).argmax()
            group[own][moved] = unused + pieces[moved]
            unused += pieces.max() + 1
        patches = Patches.of(patches.network(), group)
    return patches


def _link_communities(
    pairs: Rows, degrees: NDArray[Any], community: NDArray[np.int32]
) -> NDArray[np.int32]:
    """Move each pair from the community of its lesser end to where most of its triangles lie.

    A triangle's vote is what it adds to the clustering. A constant is added, so that triangles
    among hubs count too: it is about what a triangle adds at a vertex of typical degree.
    """
    weights = clustering_weights(degrees) + len(degrees) / (degrees**2.0).sum()
    return link_communities(pairs, community, weights.astype(np.float32))


def lesser_ends(pairs: Rows, degrees: NDArray[Any]) -> NDArray[np.int32]:
    """Return the end of lower degree of each pair."""
    return np.where(np.less(*degrees[pairs].T), pairs[:, 0], pairs[:, 1])


def _pieces(pairs: Rows, degrees: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    """Split a patch by its communities, or in halves if one of them holds nearly all of it."""
    community = communities(pairs, len(degrees), rng, min(len(degrees) / LARGEST_PATCH / 2, 1))
    pieces = _link_communities(pairs, degrees, community)
    if np.bincount(pieces).max() <= 0.9 * len(pairs):
        return pieces
    lesser = lesser_ends(pairs, degrees)
    return np.argsort(sorting(lesser)) * 2 // len(pairs)
