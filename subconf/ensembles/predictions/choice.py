"""Choose between samples and the formula, and test whether the result can be trusted.

A small model is sampled first, and a large one tries the formula first. Each way returns a value,
its error, and a *doubt*: the reason, in words, why the value may be more than 10% off. If both ways
leave a doubt, the prediction is refused with those reasons.
"""

from __future__ import annotations

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.caching import cached_property
from subconf._core.progress import shows_progress
from subconf._core.runtime import Seed
from subconf.ensembles.predictions.crowding import highest_rate
from subconf.ensembles.predictions.sampling import AFFORDABLE, CHEAP, SLOW, Predictable, Samples
from subconf.ensembles.predictions.stubs import Stubs
from subconf.errors import SubconfError
from subconf.structure.graph import Graph

Floats = NDArray[np.float64]

# These limits are shares of the value, and leave room within the promised 10%.
# Half the width of the samples' 99% confidence interval: what is aimed at, and what is accepted.
SAMPLES_AIM, SAMPLES_LIMIT = 0.025, 0.08
FORMULA_LIMIT = 0.05  # The largest accepted size of the terms that the formula leaves out.


class Found(NamedTuple):
    """A result. `doubt` says why it cannot be trusted, and is empty if it can."""

    value: Any
    method: str
    error: float
    samples: int = 0
    doubt: str = ""


class Quantity(ABC):
    """One quantity of one model, which can be found both from samples and by a formula."""

    name: str
    # An absolute error that is accepted where the relative one cannot be reached.
    absolute_tolerance = 0.0
    negligible = 0.0  # The formula may give 0 for a value that is surely below this.

    def __init__(self, model: Predictable, rng: Seed, threads: int | None) -> None:
        if not model.n_vertices:
            raise SubconfError("a model without vertices has nothing to predict")
        self.model, self.samples = model, Samples(model, rng, threads)

    @cached_property
    def stubs(self) -> Stubs:
        return self.model._stubs()

    def work(self) -> float:
        """The work of drawing and measuring one sample, in units of vertices and edges drawn."""
        return self.samples.size

    def crowded(self) -> bool:
        """Whether a cheap bound shows that the model is too dense or uneven for the formula.

        The formula may then still be right that the value is 0.
        """
        return False

    @abstractmethod
    def by_formula(self) -> Found: ...

    @abstractmethod
    def by_samples(self, insist: bool) -> Found:
        """Estimate from samples. With `insist`, go on even if they cannot settle the value."""

    @shows_progress("Predicting")
    def predict(self, method: str) -> tuple[Any, str, float, int]:
        """The value, its method, its error and its number of samples."""
        if not isinstance(method, str) or method not in ("auto", "samples", "formula"):
            raise SubconfError(f"method must be 'auto', 'samples' or 'formula', not {method!r}")
        if method == "auto":
            return self._trusted()[:4]
        return (self._with_all_errors() if method == "formula" else self.by_samples(True))[:4]

    def _trusted(self) -> Found:
        """The first result that leaves no doubt, trying the cheaper way first."""
        if self.samples.size > CHEAP and not self.crowded() and not self.formula.doubt:
            return self.formula
        # The work of a count is measured on a sample, which a slow model must not wait for.
        slow = self.samples.size > SLOW or self.work() > SLOW
        if slow and (not self.formula.doubt or self.formula.error < self.absolute_tolerance):
            return self.formula
        if self.samples.size <= AFFORDABLE and self.work() <= AFFORDABLE:
            sampled = self.by_samples(False)
            if not sampled.doubt:
                return sampled
            cause = sampled.doubt
        else:
            cause = "it would take long to measure on samples, over a minute for each"
        if self.crowded():
            of_formula = "the model is too small, too dense or too uneven for the formula"
        else:
            of_formula = self.formula.doubt or "they do not bear out the formula"
        raise SubconfError(
            f"{self.name} cannot be predicted within 10%: {cause}, and {of_formula}; "
            "method='samples' or method='formula' gives that estimate with its error"
        )

    @cached_property
    def formula(self) -> Found:
        """The formula's result. If the formula refuses the model, the reason becomes the doubt."""
        try:
            return self._with_all_errors()
        except SubconfError as error:
            return Found(math.nan, "formula", math.inf, doubt=str(error))

    def _with_all_errors(self) -> Found:
        """The formula's result. For a kernel model, the error includes that of its cells."""
        found = self.by_formula()
        if self.stubs.coarser is None:
            return found
        rough = copy.copy(self)
        rough.stubs = self.stubs.coarser
        error = found.error + self.distance(found.value, rough.by_formula().value)
        error += self.stubs.unresolved * self.sensitivity(found.value)
        if found.doubt or not self.judged(found.value, error).doubt:
            return found._replace(error=error)
        return found._replace(error=error, doubt="the kernel varies too finely for the formula")

    def distance(self, value: Any, other: Any) -> float:
        """How far apart two values are, in the units of the error."""
        return 0.0 if value == other else float(abs(value - other))

    def sensitivity(self, value: Any) -> float:
        """About the most that the value can change for each unit of `Stubs.unresolved`."""
        mean_degree = float(self.stubs.pool_edges.sum()) / self.stubs.n_vertices
        return max(2.0, mean_degree) * self.scale(value)

    def scale(self, value: Any) -> float:
        """The size to which the errors of this value are compared."""
        return float(value)

    def judged(self, value: Any, error: float) -> Found:
        """The formula's result, with a doubt if its `error` is too large a share of its value."""
        scale = self.scale(value)
        if error <= FORMULA_LIMIT * scale or scale + error <= self.negligible:
            return Found(value, "formula", error)
        amount = f"{error / scale:.0%} of its value" if error < scale else "more than its value"
        doubt = f"the formula may be off by {amount}, as hubs, small pools or short cycles matter"
        return Found(value, "formula", error, doubt=doubt)


class Mean(Quantity):
    """A quantity that is the mean, over samples, of something measured on each."""

    key: Hashable  # Quantities with one key share their measurements.
    aim = SAMPLES_AIM

    @abstractmethod
    def measure(self, graph: Graph, seed: int, threads: int) -> Floats:
        """Measure one sample, as a row of numbers."""

    @abstractmethod
    def summary(self, rows: Floats) -> tuple[Any, float, float]:
        """From the samples' rows: the mean, the standard deviation, and the smallest step.

        The step is the least amount by which one sample's value can differ from another's.
        """

    def by_samples(self, insist: bool) -> Found:
        from scipy.special import stdtrit

        n, most = self.samples.budget(self.work())
        reserve = self.samples.reserve(self.work())
        n = min(max(n, self._samples_to_meet_every_atom()), most)
        while True:
            value, spread, step = self.summary(self.samples.rows(self.key, self.measure, n))
            error, scale = spread / math.sqrt(n), self.scale(value)
            # The 99% confidence interval. It is widened because an event that none of n samples has
            # shown may still have a chance of ln(100) / n.
            margin = stdtrit(n - 1, 0.995) * error + math.log(100) * step / n
            found = Found(value, "samples", error if scale else step / n, n)
            if margin <= self.aim * scale or (not scale and margin <= self.negligible):
                return found
            if not insist and self._bears_out_formula(value, margin):
                return self.formula._replace(samples=n)
            allowed = max(SAMPLES_LIMIT * scale, self.absolute_tolerance)
            least_error = error * math.sqrt(n / reserve)
            if n < most and (insist or least_error <= allowed):
                n = min(2 * n, most)
            elif n < reserve and 0 < stdtrit(reserve - 1, 0.995) * least_error <= allowed < margin:
                n = min(2 * n, reserve)
            else:
                break
        if margin <= allowed:
            return found
        if not scale:
            return found._replace(doubt=f"it is too rare to show in {n:,} samples")
        seen = f" ({scale:.2g} ± {error:.1g})" * (np.ndim(value) == 0)
        return found._replace(doubt=f"it is too rare or too variable for {n:,} samples{seen}")

    def _bears_out_formula(self, value: Any, margin: float) -> bool:
        """Whether a trusted formula agrees with the samples so far, so that no more are needed."""
        if np.ndim(value) or (
            value and (self.crowded() or highest_rate(self.stubs) > FORMULA_LIMIT)
        ):
            return False
        formula = self.formula
        gap = abs(formula.value - value)
        return not formula.doubt and gap <= formula.error + margin and (formula.value or not value)

    def _samples_to_meet_every_atom(self) -> int:
        """Enough samples to hold about 20 copies of each atom with three vertices or more.

        A canonical model may place a large atom so seldom that a few samples miss its effect.
        """
        counts = self.model._random_counts
        return math.ceil(20 / max(counts[counts > 0].min(initial=20), 1e-9))
