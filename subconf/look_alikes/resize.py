"""Make a network between none and twice the size of a real one, for scales that are not whole.

A share of the network is taken community by community, which keeps its triangles. It stands alone
if the result is to be smaller, and is added to the whole network if larger. The pairs that left the
share have lost an end, and are matched with each other.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf.look_alikes.mixing import are_new
from subconf.look_alikes.pairs import Network, Rows, classes, ranking, sorted_keys, with_keys
from subconf.measures.mixing import communities
from subconf.measures.subgraphs import clustering_weights, vertex_triangles
from subconf.structure.grouping import groups, sorting

_ORDERS, _ORDERED = 300, 300_000  # The most random orders to try, and communities in all of them.
_MATCHINGS = 20  # Stubs that make a loop or a repeat are matched again, so many times.


class Base(NamedTuple):
    """The network that a look-alike is fitted to, and the real vertices that it stands for.

    Of N real vertices, `origin` has v for the first replica of v, and v + N for a second one.
    """

    network: Network
    origin: NDArray[np.int64]


def resized(real: Network, size: float, rng: np.random.Generator) -> Base:
    """Return a network with `size` times the edges, to the nearest pair. `size` is below 2."""
    wanted = max(round(size * real.n_edges), 1)
    order = _typical_order(real, size % 1, rng)
    reach = _edges_at(real)[order].cumsum()
    aim, attempt = wanted - real.n_edges * (size > 1), 0
    while True:  # Stubs that cannot be matched are lost, and more vertices make up for them.
        taken = min(int(reach.searchsorted(aim)) + 1, len(order))
        network, origin = _with_share(real, np.sort(order[:taken]), size > 1, rng)
        if network.n_edges >= wanted or taken == len(order):
            return Base(_trimmed(network, wanted, rng), origin)
        attempt += 1  # The steps grow, so that few attempts are needed.
        aim = reach[taken - 1] + (wanted - network.n_edges) * attempt / 2


def _edges_at(network: Network) -> NDArray[Any]:
    """Each vertex's half of the edges at it."""
    sizes = network.kinds.sizes[network.kind].repeat(2)
    return np.bincount(network.pairs.ravel(), sizes / 2, network.n_vertices)


def _typical_order(real: Network, share: float, rng: np.random.Generator) -> NDArray[np.int64]:
    """Order the vertices by community, so that the first `share` of the edges is like the whole."""
    n, degrees, edges = real.n_vertices, real.degrees.astype(float), _edges_at(real)
    # The communities are the smaller, the less is to be taken or left.
    community = communities(real.pairs, n, rng, min(1 / min(share, 1 - share), 10))
    triangles = vertex_triangles(real.plain(), 1, 1)
    joined = np.zeros(n)  # Whether a community is joined to others, or is a component by itself.
    joined[community[real.pairs[np.not_equal(*community[real.pairs].T)]]] = 1
    figures = [edges, np.ones(n), joined[community], degrees**2, triangles]
    figures += [triangles * clustering_weights(degrees), edges * (real.block % 2)]
    held = np.column_stack([np.bincount(community, figure) for figure in figures if figure.any()])
    held = held / held.sum(axis=0)

    def error(order: NDArray[np.int64]) -> float:
        totals = held[order].cumsum(axis=0)
        reached = [np.interp(share, [0, *totals[:, 0]], [0, *column]) for column in totals.T]
        return float(np.sum((np.array(reached) - share) ** 2))

    tried = (rng.permutation(len(held)) for _ in range(min(_ORDERS, 1 + _ORDERED // len(held))))
    turn, shuffled = sorting(min(tried, key=error))[community], rng.permutation(n)
    return shuffled[sorting(turn[shuffled])]


def _with_share(real: Network, chosen: NDArray[Any], added: bool, rng: np.random.Generator) -> Base:
    """Return the chosen vertices alone, or `added` to the whole network."""
    n = real.n_vertices
    number = np.full(n, -1, np.int32)
    number[chosen] = np.arange(len(chosen)) + n * added
    inside = number[real.pairs] >= 0
    whole, cut = inside.all(axis=1), inside & ~inside[:, ::-1]
    pairs, kind = number[real.pairs[whole]], real.kind[whole]
    loose, origin = number[real.pairs[cut]], chosen
    if added:  # Half of the new vertices take over the cut pairs of their originals.
        exchanged = (rng.random(n) < 0.5)[real.pairs]
        loose = np.where(exchanged[cut], real.pairs[cut], loose)
        pairs = np.concatenate([np.where(cut & exchanged, number[real.pairs], real.pairs), pairs])
        kind, origin = np.concatenate([real.kind, kind]), np.concatenate([np.arange(n), chosen + n])
    network = Network(pairs, kind, real.kinds, real.block[origin % n])
    far_blocks = real.block[real.pairs[:, ::-1][cut]]
    return Base(_matched(network, loose, real.stub_kinds[cut], far_blocks, rng), origin)


def _matched(
    network: Network,
    vertex: NDArray[np.int32],
    kind: NDArray[np.int32],
    far_block: NDArray[np.int32],
    rng: np.random.Generator,
) -> Network:
    """Join stubs at random, each to one that has the reverse kind and lies in its `far_block`."""
    block, reverse = network.block[vertex], network.kinds.reverse[kind]
    both = np.concatenate([[kind, block, far_block], [reverse, far_block, block]], axis=1)
    offers, seeks = classes(*both).reshape(2, -1).astype(np.int64)
    pairs, kinds, left = [network.pairs], [network.kind], np.arange(len(vertex))
    used, is_free = sorted_keys(network.pairs), np.ones(len(vertex), bool)
    for _ in range(_MATCHINGS):
        if len(left) < 2:
            break
        left = rng.permutation(left)
        # Two stubs can be joined if they have the same class, and opposite ends in it.
        end = np.where(
            offers[left] == seeks[left], np.arange(len(left)) % 2, offers[left] > seeks[left]
        )
        own = np.minimum(offers[left], seeks[left])
        queues = groups(2 * own + end)
        place = np.empty(len(left), np.int64)
        place[queues.order] = np.arange(len(left)) - queues.start[:-1].repeat(queues.sizes)
        met = groups(own * len(left) + place)
        stubs = left[met.order[met.start[:-1][met.sizes == 2, None] + np.arange(2)]]
        stubs = stubs[are_new(vertex[stubs], used)]
        pairs.append(vertex[stubs])
        kinds.append(kind[stubs[:, 0]])
        used, is_free[stubs] = with_keys(used, pairs[-1]), False
        left = np.flatnonzero(is_free)
    return Network(np.concatenate(pairs), np.concatenate(kinds), network.kinds, network.block)


def _trimmed(network: Network, n_edges: int, rng: np.random.Generator) -> Network:
    """Drop the surplus pairs, mostly from between vertices of high degree."""
    pairs: Rows = network.pairs
    order = ranking(rng.random(len(pairs)) * np.minimum(*network.degrees[pairs].T))
    kept = np.sort(
        order[: network.kinds.sizes[network.kind[order]].cumsum().searchsorted(n_edges) + 1]
    )
    return Network(pairs[kept], network.kind[kept], network.kinds, network.block)
