"""Fit how the chance of an edge falls with its length.

The number of edges in each range of length does not settle that. Within a range, real edges are
shorter than the pairs that could be joined. And some kinds of edge, such as mutual pairs, are
shorter than others. Samples that ignored either would have too few triangles.

So an edge has a cost, and a graph's probability is proportional to exp(-the sum of its costs). A
*cell* holds the edges of one kind in one range, and in it the cost is linear in the length. The
likelihood is greatest if the samples have, on average, the observed number and total length of
edges in each cell. A chain is run while the costs are corrected towards that, and their mean over
its later part is taken.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from subconf.ensembles.conditioned.chain import Chain, Stubs
from subconf.ensembles.conditioned.space import pairs_in_ranges
from subconf.errors import SubconfError

# The mean over n rounds misses each total by about 1/√n standard deviations. A small network can
# afford more than the fewest rounds, as long as they take no more than so many steps in all.
_EARLY_ROUNDS, _FEWEST_AVERAGED, _MOST_AVERAGED, _SPARE_STEPS = 24, 40, 256, 1 << 22
# The rounds are repeated, up to so many times in all, while a cell's mean total is off by more than
# so many standard deviations.
_TRIES, _MOST_MISSED = 4, 2
_ROUND_SWEEPS, _LEAST_ROUND_STEPS = 3, 1 << 11
_GAIN = 0.4  # The share of its estimated error by which a round corrects a cost.
_PRIOR_EDGES = 1 / 8  # The first guess weighs as much as this, which bounds an empty cell's cost.
_EVEN_EDGES = 2  # A cell is measured as if it also had so many edges that fill its range evenly.
_GRID = 1 << 10  # Costs are rounded, as a logarithm's last bits may differ between processors.


class _Cells:
    """The cells of a chain. A cost is held as its value at the cell's centre, and its tilt.

    The centre and the spread are those of the observed lengths, which may crowd at one end of the
    range. The two totals of a cell are then uncorrelated, so each can be corrected on its own.
    """

    def __init__(self, chain: Chain) -> None:
        positions, cuts = chain.conditions.positions, chain.conditions.cuts
        assert positions is not None and cuts is not None
        self.chain, self.positions = chain, positions
        self.bounds = np.concatenate([[0], cuts, [1.5 * cuts[-1]]])
        self.middles = (self.bounds[1:] + self.bounds[:-1]) / 2
        counts, lengths, squares = chain.total_lengths(chain.start).transpose(2, 0, 1)
        self.variance = counts + _EVEN_EDGES  # About that of either total.
        self.centres = (lengths + _EVEN_EDGES * self.middles) / self.variance
        even_squares = _EVEN_EDGES * (self.middles**2 + np.diff(self.bounds) ** 2 / 12)
        self.spreads = np.sqrt((squares + even_squares) / self.variance - self.centres**2)

    def totals(self, stubs: Stubs) -> NDArray[np.float64]:
        """The edges in each cell, and the sum of their standardised lengths."""
        counts, lengths, _ = self.chain.total_lengths(stubs).transpose(2, 0, 1)
        return np.array([counts, (lengths - counts * self.centres) / self.spreads])

    def first_guess(self, edges: NDArray[np.float64]) -> NDArray[np.float64]:
        """The costs that the share of joined pairs in each range suggests, for all kinds alike."""
        pairs = pairs_in_ranges(self.positions, self.bounds[1:]) + 1
        means = np.log(pairs / (edges.sum(axis=0) + _PRIOR_EDGES))
        steepest = 12**0.5 / np.diff(self.bounds)
        slopes = np.gradient(means, self.middles).clip(-steepest, steepest)
        at_centres = means + slopes * (self.centres - self.middles)
        return _rounded(np.array([at_centres, slopes * self.spreads]))

    def for_kernel(self, costs: NDArray[np.float64]) -> NDArray[np.float64]:
        slopes = costs[1] / self.spreads
        return np.stack([costs[0] - slopes * self.centres, slopes], axis=-1)


def fit_length_costs(chain: Chain, penalties: NDArray[np.float64], seeds: Iterator[int]) -> None:
    """Set the chain's `length_costs`. The `penalties` hold its other conditions meanwhile."""
    cells, stubs = _Cells(chain), chain.start.copy()
    observed = cells.totals(stubs)
    costs = guess = cells.first_guess(observed[0])
    steps = max(_ROUND_SWEEPS * chain.n_stubs, _LEAST_ROUND_STEPS)
    averaged = min(max(_SPARE_STEPS // steps, _FEWEST_AVERAGED), _MOST_AVERAGED)
    for _ in range(_TRIES):
        total, missed = np.zeros_like(guess), np.zeros_like(guess)
        for done in range(_EARLY_ROUNDS + averaged):
            chain.length_costs = cells.for_kernel(costs)
            chain.run(stubs, next(seeds), penalties, most_steps=steps)
            excess = cells.totals(stubs) - observed - _PRIOR_EDGES * (costs - guess)
            costs = _rounded(costs + _GAIN * (excess / cells.variance).clip(-2, 2))
            if done >= _EARLY_ROUNDS:
                total, missed = total + costs, missed + excess
        if (abs(missed) / averaged <= _MOST_MISSED * np.sqrt(cells.variance)).all():
            chain.length_costs = cells.for_kernel(total / averaged)
            return
    raise SubconfError(
        "no dependence on distance was found that gives the samples the lengths of the network's "
        "edges; give ranges= (--ranges) to keep the number of edges in each range of length exactly"
    )


def _rounded(costs: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.round(_GRID * costs) / _GRID
