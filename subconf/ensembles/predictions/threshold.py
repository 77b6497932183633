"""The percolation threshold of a finite model.

Only an infinite network has a sharp threshold. We say that a finite one has a threshold, to within
10%, if its largest component grows fourfold between 10% below some probability and 10% above it.
Away from a transition it grows far less: about as the probability does, or as a small power of it.
The other common mark of a threshold is the peak in the mean size of the remaining components, and
that peak must lie at the same probability.

Samples are percolated at the probabilities ``_STEP ** i``, where the integer i is called a *step*.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from subconf._core.runtime import Seed
from subconf.ensembles.predictions import crowding, measures, percolation
from subconf.ensembles.predictions.choice import FORMULA_LIMIT, Found, Quantity
from subconf.ensembles.predictions.sampling import Predictable
from subconf.errors import SubconfError
from subconf.structure.graph import Graph

Floats = NDArray[np.float64]

# The factor by which the largest component must grow.
_SHARP = 4
# So many steps change the probability by 10%.
_SIDE = 4
_STEP = 1.1 ** (-1 / _SIDE)
# The number of bootstrap resamplings that give the threshold's error.
_RESAMPLINGS = 200
# The threshold may differ from the peak by this share.
_TO_PEAK = 0.07
# One sample with more vertices and edges than this is enough to show a growth that is far too slow.
_LARGE = 1 << 20


class Threshold(Quantity):
    name = "the percolation threshold"

    def __init__(
        self, model: Predictable, rng: Seed, threads: int | None, kind: str, component: str
    ) -> None:
        super().__init__(model, rng, threads)
        if not isinstance(kind, str) or kind not in ("bond", "site"):
            raise SubconfError(f"kind must be 'bond' or 'site', not {kind!r}")
        self.kind, self.component = kind, percolation.checked_component(component)

    def work(self) -> float:
        return 4 * self.samples.size + 60_000  # Each sample is percolated some forty times.

    def crowded(self) -> bool:
        widths = crowding.windows(self.stubs)
        return bool(widths.any() and widths[widths > 0].min() > FORMULA_LIMIT)

    def scale(self, value: float) -> float:
        return min(value, 1.0)

    def by_formula(self) -> Found:
        value, width = percolation.percolation_threshold(self.stubs, self.kind, self.component)
        doubt = f"the formula's {value:.3g} holds for a far larger and sparser network"
        error = width * value if value < math.inf else 0.0
        return Found(value, "formula", error, doubt=doubt if width > FORMULA_LIMIT else "")

    def by_samples(self, insist: bool) -> Found:
        n, most = self.samples.budget(self.work())
        if self.samples.size > _LARGE and not insist and (fine := self._near_steepest(1)):
            found, growth = self._steepest(fine, 1)
            if growth < _SHARP - 1:
                return _too_gradual(found, growth)
        if not (fine := self._near_steepest(n)):
            found = Found(math.inf, "samples", 0.0, n)
            if self.formula.value == math.inf:
                return found
            return found._replace(doubt="the samples have no giant component")
        while True:
            found, growth = self._steepest(fine, n)
            precise = found.error <= FORMULA_LIMIT / 2 * found.value
            last = self.samples.reserve(self.work()) if growth >= _SHARP else most
            if precise or n >= last or (growth < _SHARP - 1 and not insist):
                break
            n = min(2 * n, last)
        if growth < _SHARP:
            return _too_gradual(found, growth)
        if not precise:
            return found._replace(doubt=f"it varies too much among {n:,} samples")
        peak = self._peak(fine, n) or found.value
        # If the samples agree with the formula, its value is more precise than their steps allow.
        if not insist:
            limit = self.formula.value
            gap = abs(limit - found.value)
            if max(gap, abs(limit - peak)) <= FORMULA_LIMIT * found.value:
                return Found(limit, "formula", max(gap, found.error), n)
        if abs(found.value - peak) <= _TO_PEAK * peak:
            return found
        return found._replace(
            doubt=f"it is not sharp, as the largest component of the samples grows fastest at "
            f"{found.value:.3g}, while the other components are largest at {peak:.3g}"
        )

    def _near_steepest(self, n: int) -> range:
        """The steps around the fastest growth in `n` samples; none without a giant component."""
        n_vertices = self.model.n_vertices
        # Look at coarse steps, down to the probability at which a vertex that is joined to all
        # others keeps one edge.
        coarse = range(0, 3 * _SIDE + int(math.log(1 / n_vertices, _STEP)), 2 * _SIDE)
        shares = self._percolated(coarse, n)[0].mean(axis=0)
        # At a threshold the largest component has about N^(2/3) vertices.
        if shares[0] * n_vertices <= n_vertices ** (2 / 3):
            return range(0)
        centre = coarse[int(self._growth(shares, 1).argmax())] + _SIDE
        return range(max(centre - 3 * _SIDE, -_SIDE), centre + 3 * _SIDE + 1)

    def _peak(self, steps: range, n: int) -> float:
        """The probability at the centre of the peak in the size of the other components."""
        heights = self._percolated(steps, n)[1].mean(axis=0)
        top = np.maximum(heights - 0.75 * heights.max(), 0)
        return min(float(_STEP ** (top @ np.array(steps) / top.sum())), 1.0) if top.any() else 0.0

    def _steepest(self, steps: range, n: int) -> tuple[Found, float]:
        """Where the largest component grows the most from 10% below to 10% above, and how much."""
        shares, centres = self._percolated(steps, n)[0], _STEP ** np.array(steps[_SIDE:-_SIDE])
        growth = self._growth(shares.mean(axis=0), 2 * _SIDE)
        rng = np.random.default_rng(self.samples.first_seed)
        redrawn = rng.multinomial(n, np.full(n, 1 / n), _RESAMPLINGS) @ shares / n
        spread = centres[self._growth(redrawn, 2 * _SIDE).argmax(axis=1)].std()
        value = centres[growth.argmax()]
        error = math.hypot(spread, value * (1 - _STEP) / 2)
        return Found(value, "samples", error, n), float(growth.max())

    def _growth(self, shares: Floats, steps: int) -> Floats:
        """The ratios of shares that lie so many steps apart. All below N^(-1/2) are equal."""
        shares = np.maximum(shares, self.model.n_vertices**-0.5)
        return shares[..., :-steps] / shares[..., steps:]

    def _percolated(self, steps: range, n: int) -> Floats:
        """Both rows of `measures.components`, by sample and step: shape (2, n, steps)."""
        kept = [min(_STEP**step, 1.0) for step in steps]
        chances = [(p, 1.0) if self.kind == "bond" else (1.0, p) for p in kept]

        def measure(graph: Graph, seed: int, threads: int) -> Floats:
            rng = np.random.default_rng(seed)
            return measures.components(graph, chances, self.component, rng).ravel()

        rows = self.samples.rows((self.kind, self.component, steps), measure, n)
        return rows.reshape(n, 2, -1).swapaxes(0, 1)


def _too_gradual(found: Found, growth: float) -> Found:
    return found._replace(
        doubt="it is not sharp, as the largest component of the samples grows fastest at "
        f"{found.value:.3g}, and only {growth:.1f}-fold from 10% below to 10% above"
    )
