"""Make a sample at the network's own size differ from the other samples.

The chain of own_size.py cannot move the members of large patches, so its samples may share most of
their pairs. Each is therefore renamed at random, and rewired afresh if that is not enough.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.rewire import FEWEST_REWIRED, LARGEST_PATCH
from subconf._core.runtime import draw_seed
from subconf.look_alikes.hyperedges import Copying, with_rewired_layers
from subconf.look_alikes.objective import Target, count, loss
from subconf.look_alikes.pairs import Network, Rows, classes, shared_share, shuffling
from subconf.look_alikes.patches import Patches
from subconf.structure.configuration import single_edges

_FREE_SHARE = 0.3  # The share of a sample's pairs that may be the fitted or the real ones.
_ABOVE_CHANCE = 0.15  # In a dense network, it may be so much above the share by chance.
_FEW_PAIRS = 3000  # The counts of a smaller sample scatter widely, and rewiring corrects them.
_TRIES = 30  # The most swaps to propose for each pair.
_COPYING_IN_LAYERS = Copying(_FREE_SHARE, 3)  # A higher price costs the sample its cycle counts.
_ATTEMPTS_IN_LAYERS = 3  # That rewiring does not count 4-cycles, so the best of a few is kept.


def renamed(
    network: Network, community: NDArray[Any], alike: NDArray[Any], rng: np.random.Generator
) -> tuple[Network, NDArray[Any]]:
    """Shuffle the names of the vertices that are `alike`. Each takes its community along."""
    name, moved = shuffling(alike, rng), np.empty_like(community)
    moved[name] = community
    return replace(network, pairs=name[network.pairs]), moved


def needs_rewiring(sample: Network, fitted: Network) -> bool:
    """Whether a renamed sample would gain from rewiring, and fits into one patch of the kernel."""
    if np.count_nonzero(fitted.degrees) > LARGEST_PATCH:
        return False
    if len(sample.pairs) < _FEW_PAIRS:
        return True
    # Any two networks with these degrees share about so many pairs.
    chances = np.multiply(*fitted.degrees[fitted.pairs].T) / fitted.pairs.size
    by_chance = (1 + _ABOVE_CHANCE) * np.minimum(chances, 1).mean()
    return shared_share(sample.pairs, fitted.pairs) > max(_FREE_SHARE, by_chance)


def rewired(
    sample: Network, community: NDArray[Any], target: Target, rng: np.random.Generator
) -> Network:
    """Swap pairs away from those of the fitted `target.network` and from the real ones.

    The whole sample is one patch, so the swaps see every cycle. They aim at the target's counts,
    and keep the number of pairs between any two communities.
    """
    known = np.concatenate([target.real, target.network.pairs])
    if not sample.kinds.overlap:
        return _swapped(sample, community, target, known, rng)
    # Such pairs are of so many kinds that few can be swapped whole, so layers are rewired first.
    edges, block = single_edges(sample.graph(), True), classes(sample.block, community)
    attempts = list[tuple[float, Network]]()
    while len(attempts) < _ATTEMPTS_IN_LAYERS and all(missed for missed, _ in attempts):
        graph = with_rewired_layers(edges, block, rng, _COPYING_IN_LAYERS, target.real)
        own = target.moved_to(Network.of(graph, sample.block), np.arange(sample.n_vertices))
        found = _swapped(own.network, community, own, known, rng)
        attempts.append((loss({}, own.count_gaps(count(found, 1), by_chance=False)), found))
    return min(attempts, key=lambda attempt: attempt[0])[1]


def _swapped(
    sample: Network, community: NDArray[Any], target: Target, known: Rows, rng: np.random.Generator
) -> Network:
    if len(sample.pairs) < FEWEST_REWIRED:
        return sample
    whole = Patches.of(sample, np.zeros(len(sample.pairs), np.int64))
    kernel, stiffness = whole.kernel(community), target.stiffness(len(sample.pairs))[None]
    kernel.rewire(
        kernel.count(), target.counts[None], stiffness, known, _FREE_SHARE, _TRIES, draw_seed(rng)
    )
    return whole.network()
