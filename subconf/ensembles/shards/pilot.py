"""Measure how fast the slowest of the watched vertices forgets where the chain began.

A *tie* of a vertex is another vertex in one of its copies. Let D(k) be the number of its ties that
differ between two states k rounds apart. If what it remembers shrinks by a factor m over k rounds,
then D(2k) / D(k) is 1 + m. That holds even for a hub that keeps most of its ties in every sample,
whose plain overlap with the start would never fall. The *lag* k is doubled until m is small for
every watched vertex.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from subconf._core.rounds import MAX_WATCHED
from subconf.structure.distinct import distinct

TIES = 2048  # About so many ties of each vertex are followed.
MOST_LAG = 64
_STATES = 5  # A measurement compares so many states, a lag apart.
# The memory m is trusted between these values. Below, a slow minority of the ties could hide behind
# the fast ones, and above, the ratio says little about the rate.
_LEAST_MEMORY, _MOST_MEMORY = 0.25, 0.55
_ENOUGH_CHANGES = 256  # With fewer, a vertex's own ratio is noisy.


@dataclass
class Pilot:
    """The states that the chain has passed, and what they show."""

    lag: int = 1
    states: list[NDArray[np.uint64]] = field(default_factory=list)
    slowest: int = 0  # An index among the watched vertices.
    rate: float | None = None  # By how many factors of e it forgets in a round, once that is known.

    def add(self, ties: NDArray[np.uint64]) -> None:
        """Take note of the sampled ties of a state. Call it once in each `lag` rounds."""
        self.states.append(distinct(ties))
        if len(self.states) < _STATES:
            return
        near, far = self._changes(1), self._changes(2)
        seen = (_STATES - 1) * near
        # A vertex with few changes counts only as far as its ratio stands out from the noise.
        noise = 2 * (np.maximum(seen, 1) ** -0.5 - _ENOUGH_CHANGES**-0.5).clip(0)
        memories = np.where(near > 0, far / np.maximum(near, 1e-9) - 1 - noise, -math.inf)
        self.slowest = int(memories.argmax())
        if seen.sum() * self.lag >= _ENOUGH_CHANGES:
            memory = max(memories[self.slowest], far.sum() / near.sum() - 1, _LEAST_MEMORY)
            if memory <= _MOST_MEMORY:
                self.rate = -math.log(memory) / self.lag
                return
        self.states, self.lag = self.states[::2], 2 * self.lag

    def _changes(self, lags: int) -> NDArray[np.float64]:
        """For each vertex, how many ties differ on average between states so many lags apart."""
        pairs = list(zip(self.states, self.states[lags:], strict=False))
        differing = np.concatenate([np.setxor1d(*pair, assume_unique=True) for pair in pairs])
        owners = (differing % MAX_WATCHED).astype(np.intp)
        return np.bincount(owners, minlength=MAX_WATCHED) / len(pairs)
