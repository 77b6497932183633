"""Build one candidate for a look-alike, and measure its loss.

A candidate is made from the real network in four steps. The network is cut into patches, its mixing
is changed if that is asked for, and each patch is rewired until the patches hold the counts that
samples need. Vertices of equal degrees then exchange their names, if too many pairs are still real.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import draw_seed
from subconf.look_alikes import objective
from subconf.look_alikes.cuts import Cut, loosened
from subconf.look_alikes.mixing import mixing_of, remixed
from subconf.look_alikes.objective import DEGREE_PRODUCTS, LIMITS, REWIRED, Target
from subconf.look_alikes.own_size import Placement
from subconf.look_alikes.pairs import Network, Rows, renaming, shared_share
from subconf.look_alikes.patches import Patches, cut_again
from subconf.measures.mixing import degree_products
from subconf.structure.graph import Graph

_ROUNDS = 3  # Of rewiring, each of which corrects what the measurements before it showed.
# From so many pairs on, the loss varies little by chance, and a round that lowers it by less than
# this share is the last.
_STEADY_PAIRS, _LITTLE = 100_000, 0.1
_CUTS = 6  # The most times that a resolution is raised.
_MORE_PRESSURE = 4  # The cost of a real pair rises so much after a round that left too many.
# Some numbers of pairs, and the most swaps that a round proposes for each pair at those sizes.
_TRIES = (300, 1000, 30_000, 75_000), (40, 10, 10, 4)
_SWEEPS = 4  # The most sweeps of the chain that draws a trial sample at the network's own size.
# A small network is measured on as many samples, or a lift on as many replicas, as give this many
# pairs. A lift is never measured on more replicas than it has.
_SAMPLED_PAIRS, _LIFTED_PAIRS, _FEWEST_REPLICAS = 3000, 300_000, 10
_MOST_LIFTED_PAIRS = 5_000_000  # Past so many pairs, it is measured on fewer replicas, down to 3.
_MANY_REPLICAS = 8  # From here on, the few cycles that run through several patches are estimated.
_NO_COUNTS = np.empty((0, len(objective.COUNT_WEIGHTS)))


class Parameters(NamedTuple):
    """What the search chooses."""

    resolution: float = 1  # That of the communities. A higher one makes smaller communities.
    mixing: float = 1  # A factor on the share of the pairs that join different communities.
    rewiring: float = 1  # At 1 the swaps try to meet the limit on copying, and at 0 not at all.
    # The last three serve only at the network's own size, where they make samples differ.
    grain: float = 0  # The resolution at which each community is cut into patches, if at all.
    loose: float = 0  # The share of the pairs that are patches by themselves, those of hubs first.
    local: bool = True  # Whether members are exchanged only within their vertices' communities.


@dataclass(frozen=True, eq=False)
class Candidate:
    patches: Patches
    community: NDArray[np.int64]  # For each vertex.
    parameters: Parameters
    kept_whole: float  # The share of the pairs that were real before any vertex was renamed.
    loss: float
    gaps: dict[str, float]
    count_gaps: NDArray[np.float64]
    cut: Cut


class _Measured(NamedTuple):
    """What samples of some patches hold. A lift needs no `samples` for that."""

    counts: NDArray[np.float64]  # Their mean, for one replica.
    copied: float
    samples: list[Placement]


class Trials:
    """Makes the candidates for a look-alike that has `factor` replicas of each vertex."""

    def __init__(
        self,
        target: Target,
        factor: int,
        mixing: float | None,
        rng: np.random.Generator,
        threads: int,
    ) -> None:
        self._target, self._factor, self._mixing = target, factor, mixing
        self._rng, self._threads = rng, threads

    def run(self, parameters: Parameters, best: Candidate | None = None) -> Candidate:
        """Return the better of a new candidate and the `best` so far.

        The work stops as soon as the gaps that are known add up to the loss of that one.
        """
        target, bound = self._target, math.inf if best is None else best.loss
        cut = self._cut_for(parameters.resolution, best)
        parameters = parameters._replace(resolution=cut.resolution)
        patches, community = self._patches(cut, parameters)
        gaps = target.community_gap(community)
        if best is not None and objective.loss(gaps) >= bound:
            return best

        counts = patches.kernel().count() if len(patches.rewired_sizes) else _NO_COUNTS
        outside = self._outside(patches, counts, parameters)
        real_share = 1 - REWIRED * parameters.rewiring
        self._rewire(patches, community, counts, outside, real_share, 1)
        copied = target.copied(patches.pairs())
        kept_whole = copied * (1 - np.count_nonzero(patches.sizes == 1) / len(patches.ends))
        if copied > LIMITS["copied"]:
            patches, community = self._renamed(patches, community)

        start = Placement.of(patches, community, parameters.local) if self._factor == 1 else None
        pressure, last = 1.0, math.inf
        for rounds_left in reversed(range(_ROUNDS if len(counts) else 1)):
            found = self._measure(start) if start else self._measure_lift(patches, counts, outside)
            count_gaps = target.count_gaps(found.counts, by_chance=not len(counts))
            copying = objective.over_limit("copied", found.copied)
            missed, too_real = objective.loss(copying, count_gaps), found.copied > LIMITS["copied"]
            # Another round is expected to gain no more than this one did.
            gain, last = last - missed, missed
            is_futile = gain < _LITTLE * missed or missed - gain >= bound
            is_futile &= not too_real and len(patches.ends) >= _STEADY_PAIRS
            if not rounds_left or not missed or is_futile:
                break
            pressure *= _MORE_PRESSURE if too_real else 1
            outside, share = found.counts - counts.sum(axis=0), 0 if too_real else real_share
            self._rewire(patches, community, counts, outside, share, pressure)
        gaps |= copying
        if best is not None and objective.loss(gaps, count_gaps) >= bound:
            return best

        gaps |= self._overall_gaps(patches, community, found.samples)
        if (loss := objective.loss(gaps, count_gaps)) >= bound and best is not None:
            return best
        if found.samples:  # The fit starts from a sample, and so holds no more real pairs than one.
            patches, community = found.samples[-1].patches, found.samples[-1].community
        return Candidate(patches, community, parameters, kept_whole, loss, gaps, count_gaps, cut)

    def _overall_gaps(
        self, patches: Patches, community: NDArray[np.int64], samples: list[Placement]
    ) -> dict[str, float]:
        """Return the gaps in the aims that rewiring does not steer. A lift has no `samples` yet."""
        target, pairs = self._target, patches.pairs()
        if samples:
            graphs = [sample.patches.network().plain() for sample in samples]
            gaps = target.spread_gaps(cycle(graphs), self._rng)
            gaps |= target.distance_gap(graphs[0], self._rng)
            gaps |= objective.over_limit("shared", shared_share(graphs[-1].edges, pairs))
        else:
            drawn = min(self._factor, max(_LIFTED_PAIRS // len(pairs), _FEWEST_REPLICAS))
            drawn = min(drawn, max(_MOST_LIFTED_PAIRS // len(pairs), 3))
            gaps = target.spread_gaps(self._lifts(patches, drawn), self._rng)
        if self._mixing is not None:
            if samples:
                pairs, community = samples[-1].patches.pairs(), samples[-1].community
            gaps["mixing"] = mixing_of(pairs, community) - self._mixing
            gaps["outbreak"] = gaps["mean distance"] = 0  # The user has chosen to change these.
        return gaps

    def _remixes(self, parameters: Parameters) -> bool:
        return self._mixing is not None or parameters.mixing != 1

    def _cut_for(self, resolution: float, best: Candidate | None) -> Cut:
        """Return the best candidate's cut if it has this resolution, and else a new one.

        If a lower resolution makes one community far too large, it is raised again step by step.
        """
        if best is not None and best.cut.resolution == resolution:
            return best.cut
        cut = Cut(self._target, resolution, self._rng)
        if best is not None and resolution < best.cut.resolution and self._factor > 1:
            for _ in range(_CUTS):
                if objective.loss(self._target.community_gap(cut.community)) <= best.loss / 4:
                    break
                cut = replace(cut, resolution=cut.resolution**0.7 * best.cut.resolution**0.3)
        return cut

    def _patches(self, cut: Cut, parameters: Parameters) -> tuple[Patches, NDArray[np.int64]]:
        """Return the patches, and each vertex's community."""
        network = self._target.network
        if parameters.loose >= 1 and not self._remixes(parameters):
            return Patches.of(network, np.arange(len(network.pairs))), cut.leiden.astype(np.int64)
        patches, community = cut.patches.copy(), cut.community
        if self._remixes(parameters):
            natural = mixing_of(network.pairs, community)
            mixing = natural * parameters.mixing if self._mixing is None else self._mixing
            patches = remixed(patches, community, mixing, cut.worth, self._rng)
        if parameters.grain:
            patches = cut_again(patches, parameters.grain, self._rng)
        return loosened(patches, parameters.loose) if parameters.loose else patches, community

    def _outside(
        self, patches: Patches, counts: NDArray[np.float64], parameters: Parameters
    ) -> NDArray[np.float64]:
        """Guess what a sample holds beyond the `counts` in its patches, for one replica.

        Of the cycles that ran through several patches, a lift keeps one in about `factor`, and
        rewiring breaks some. That is known only while the network is the real one.
        """
        target, held = self._target, counts.sum(axis=0)
        outside = (target.counts - held) / (self._factor + 1)
        outside *= target.is_real and not self._remixes(parameters)
        products = degree_products(patches.pairs(), target.network.degrees)
        outside[DEGREE_PRODUCTS] = products - held[DEGREE_PRODUCTS]
        return outside

    def _rewire(
        self,
        patches: Patches,
        community: NDArray[np.int64],
        counts: NDArray[np.float64],
        outside: NDArray[np.float64],
        real_share: float,
        pressure: float,
    ) -> None:
        """Rewire the patches, so that their `counts` and those `outside` add up to the real ones.

        Each patch takes a share of what is missing, mostly by what it holds already. The
        `pressure` is a factor on the cost of a real pair.
        """
        if not len(counts):
            return
        target, n_pairs = self._target, len(patches.ends)
        size, held = patches.rewired_sizes[:, None] / n_pairs, counts.sum(axis=0)
        share = 4 * np.abs(counts) / np.maximum(held, 1e-9) + size
        share[:, DEGREE_PRODUCTS] = size[:, 0]
        share /= share.sum(axis=0)
        wanted = counts + (np.maximum(target.counts - outside, 0) - held) * share
        stiffness = target.stiffness(n_pairs / pressure) / share
        kernel = patches.kernel(None if self._mixing is None else community)
        tries = float(np.interp(n_pairs, *_TRIES))
        kernel.rewire(
            counts, wanted, stiffness, target.real, real_share, tries, draw_seed(self._rng)
        )

    def _renamed(
        self, patches: Patches, community: NDArray[np.int64]
    ) -> tuple[Patches, NDArray[np.int64]]:
        """Give each vertex the name of another that has the same degrees and the same block."""
        name = renaming(patches.source.equal_degrees(), patches.source.pairs, self._rng)
        moved = community.copy()
        moved[name] = community
        source = replace(patches.source, pairs=name[patches.source.pairs])
        return replace(patches, source=source, vertex=name[patches.vertex]), moved

    def _measure(self, placed: Placement) -> _Measured:
        """Draw samples at the network's own size."""
        samples, n = [], placed.patches.source.n_vertices
        for _ in range(1 + _SAMPLED_PAIRS // max(len(placed.patches.ends), _SAMPLED_PAIRS // 5)):
            samples.append(placed := placed.exchanged(_SWEEPS, self._rng))
        pairs = [sample.patches.pairs() for sample in samples]
        apart = np.concatenate([own + i * n for i, own in enumerate(pairs)])
        counts = self._count(placed.patches, apart, len(samples))
        return _Measured(counts, self._target.copied(np.concatenate(pairs)), samples)

    def _measure_lift(
        self, patches: Patches, counts: NDArray[np.float64], outside: NDArray[np.float64]
    ) -> _Measured:
        """A lift has the pairs of its patches. With many replicas it has about their counts too."""
        if self._factor < _MANY_REPLICAS:
            drawn = min(self._factor, max(_LIFTED_PAIRS // 5 // len(patches.ends), 2))
            found = self._count(patches, next(self._lifts(patches, drawn)).edges, drawn)
            products = outside[DEGREE_PRODUCTS]
            outside = (found - counts.sum(axis=0)) * drawn / self._factor
            outside[DEGREE_PRODUCTS] = products
        return _Measured(counts.sum(axis=0) + outside, self._target.copied(patches.pairs()), [])

    def _count(self, patches: Patches, pairs: Rows, factor: int) -> NDArray[np.float64]:
        """Return the counts for one replica of a network that has `factor` copies of each patch."""
        kind, block = np.tile(patches.kind, factor), np.tile(patches.source.block, factor)
        network = Network(pairs, kind, patches.source.kinds, block)
        return objective.count(network, self._threads) / factor

    def _lifts(self, patches: Patches, factor: int) -> Iterator[Graph]:
        n = patches.source.n_vertices
        replicas = patches.vertex + n * np.arange(factor, dtype=np.int32)[:, None]
        while True:
            pairs = self._rng.permuted(replicas, axis=0).take(patches.ends, axis=1)
            yield Graph._trusted(pairs.reshape(-1, 2), factor * n, False)
