"""Change a network's *mixing*, which is the share of its pairs that join different communities."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from subconf.look_alikes.pairs import Rows, classes, ranking, sorted_keys, with_keys
from subconf.look_alikes.patches import Patches, lesser_ends, within_limit
from subconf.structure.distinct import are_among
from subconf.structure.grouping import groups
from subconf.structure.pairs import edge_keys

_ROUNDS = 12  # Each round pairs the candidates off at random, and makes the swaps that it can.
_NEGLIGIBLE = 0.001  # Swaps for this share of the pairs are not worth another round.


def mixing_of(pairs: Rows, community: NDArray[Any]) -> float:
    return float(np.not_equal(*community[pairs].T).mean())


def remixed(
    patches: Patches,
    community: NDArray[Any],
    mixing: float,
    worth: NDArray[np.float64],
    rng: np.random.Generator,
) -> Patches:
    """Swap pairs into or out of the communities, those of least `worth` first.

    Communities have the numbers of the patches' groups. The swaps keep what those of
    csrc/look_alike/rewire.h keep, except that they may cut the network in two. To make that rare,
    they leave alone the pairs that end in a leaf.
    """
    network = patches.network()
    pairs, kind, group = network.pairs, network.kind, patches.group[patches.pair_patch]
    inward = mixing < mixing_of(pairs, community)
    order = rng.permutation(len(pairs))
    order = order[ranking(worth[order])]
    order = order[np.minimum(*network.degrees[pairs[order]].T) > 1]
    across, used = np.not_equal(*community[pairs].T), sorted_keys(pairs)
    for attempt in range(_ROUNDS):
        wanted = round((across.sum() - mixing * len(pairs)) * (1 if inward else -1) / 2)
        if wanted <= _NEGLIGIBLE * len(pairs):
            break
        chosen = rng.permutation(order[across[order] == inward][: 2 * wanted << attempt // 2])
        turned = chosen[rng.random(len(chosen)) < 0.5]
        pairs[turned], kind[turned] = pairs[turned, ::-1], network.kinds.reverse[kind[turned]]
        keys = [kind[chosen], network.block[pairs[chosen, 0]]]
        if inward:
            keys += [*np.sort(community[pairs[chosen]]).T]
        first, second = (chosen[half] for half in _neighbours(classes(*keys)))
        (a, b), (c, d) = pairs[first].T, pairs[second].T
        new = np.column_stack([a, d, c, b]).reshape(-1, 2)
        good = are_new(new, used) & (np.equal(*community[new].T) == inward)
        made = np.flatnonzero(good[::2] & good[1::2])[:wanted]
        changed = np.column_stack([first, second])[made].ravel()
        pairs[changed] = new = new.reshape(-1, 4)[made].reshape(-1, 2)
        group[changed] = community[lesser_ends(new, network.degrees)]
        across[changed], used = not inward, with_keys(used, new)
    return within_limit(Patches.of(replace(network, pairs=pairs, kind=kind), group), rng)


def _neighbours(keys: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Pair off items that have the same key."""
    order = groups(keys).order
    first, second = order[: len(order) - 1 : 2], order[1::2]
    alike = keys[first] == keys[second]
    return first[alike], second[alike]


def are_new(proposed: Rows, used: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether each pair is no loop, has none of the sorted keys, and was not proposed before."""
    keys, new = edge_keys(proposed, False), np.zeros(len(proposed), bool)
    first = groups(keys).first
    new[first] = ~are_among(keys[first], used)
    return new & np.not_equal(*proposed.T)
