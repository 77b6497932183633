"""Measure how long a chain must run to forget the observed graph.

Several replicas of the chain leave that graph. At a ladder of times, each notes which of the
observed edges it has. The chain has forgotten its start by a rung if it loses no more of those
edges after that rung than it regains, both in all and at each vertex.

Where triangles or lengths are kept, a few edges can hold much of the structure, and a pattern can
outlast all of its edges. The replicas' counts of subgraphs must then have settled too.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.conditioned import HELD_BACK, MOVED
from subconf.ensembles.conditioned.chain import ANYWHERE, VERTEX, Chain, Stubs
from subconf.structure.mixing import Mixing
from subconf.structure.names import describe_vertex
from subconf.structure.slices import slices

# A sample may keep this many observed edges too many, in units of the root of their number. That
# is about the bias, in standard deviations, of a statistic that is a sum over the edges.
_BIAS, _BIAS_AT_A_VERTEX = 0.1, 0.3
_REMEMBERED = 0.003  # It may also keep at most this share of what it should forget.
_NOISE, _NOISE_AT_A_VERTEX = 2.5, 4.5  # In standard errors. There are many vertices to test.
_NOISE_OF_A_COUNT, _LEAST_MARGIN_OF_A_COUNT = 2.0, 2.0  # A count's last drift is the slowest.
# With few edges, noise hides more than this share of the start, and what is left cannot be
# estimated. Steps are then cheap, and a sample takes at least this many.
_HIDDEN, _LEAST_STEPS = 0.04, 1 << 12
_STUCK = 0.02  # The share of the edges that may stay in place, if the degrees do not force them.
# A chain that does not forget its start serves only for p-values, and is kept short.
_UNMIXED_STEPS, _UNMIXED_SWEEPS = 1 << 17, (2, 32)

Counts: TypeAlias = Callable[[Stubs], NDArray[np.float64]]


class Plan(NamedTuple):
    """How each sample is drawn."""

    penalties: NDArray[np.float64]
    visits_per_sweep: float
    mixing: Mixing

    def visits(self, sweeps: float) -> int:
        return math.ceil(sweeps * self.visits_per_sweep)


class Ladder:
    """Replicas of the chain, and for each rung the observed stubs whose edges each replica has."""

    def __init__(
        self,
        chain: Chain,
        n_replicas: int,
        penalties: NDArray[np.float64],
        valid_share: float,
        seeds: Iterator[int],
        watched: Counts | None,
    ) -> None:
        self.chain, self.penalties, self.seeds = chain, penalties, seeds
        self.watched = watched or (lambda _: np.empty(0))
        self.counts = [np.array([self.watched(chain.start)] * n_replicas)]
        self.replicas = [chain.start.copy() for _ in range(n_replicas)]
        self.cursors = [ANYWHERE] * n_replicas
        self.flags = np.zeros(chain.n_stubs, np.uint8)
        self.first_rung = chain.n_stubs * valid_share / 2
        self.visits = [0]  # The time of each rung.
        self.steps = self.visited = 0  # Of all replicas together.
        self.kept = [np.ones((n_replicas, chain.n_stubs), bool)]

    @property
    def sweeps(self) -> float:
        return self.steps / self.kept[0].size

    @property
    def visits_per_sweep(self) -> float:
        return self.visited / self.steps * self.chain.n_stubs

    def climb(self, least_sweeps: float, most_sweeps: float, names: NDArray[Any] | None) -> Plan:
        """Add rungs until one is seen to be high enough, or until the budget is spent."""
        while True:
            if not self._add_rung(math.ceil(2 * most_sweeps * self.chain.n_stubs)):
                return self._unmixed(names)
            spent = self.sweeps >= most_sweeps
            # A rung is judged by the top one, which must be at least twice as high.
            rungs = range(1, len(self.kept) - 2)
            if not spent and (not rungs or self.sweeps < least_sweeps or self._lingers()):
                continue
            rung = next((rung for rung in rungs if self._has_forgotten(rung)), None)
            settled = self._settled()
            if settled > self.visits[-1] * (1 if spent else 2 / 3):
                rung = None
            if rung is not None or spent:
                break
        if rung is None or self._are_held(self.flags & MOVED == 0):
            return self._unmixed(names)
        per_sweep = self.visits_per_sweep
        sweeps = max(settled / per_sweep, self._sweeps_to_forget(rung, per_sweep))
        if (slowest := self._slowest(rung)) is None:
            return Plan(self.penalties, per_sweep, Mixing("pilot", sweeps))
        mixing = Mixing("pilot", sweeps, slowest[1] / per_sweep, self._named(slowest[0], names))
        return Plan(self.penalties, per_sweep, mixing)

    def _named(self, vertex: int, names: NDArray[Any] | None) -> str:
        return describe_vertex(int(self.chain.in_model(vertex)), names)

    def _unmixed(self, names: NDArray[Any] | None) -> Plan:
        slowest = self._named(int(self._at_vertices(self.kept[-1]).argmax()), names)
        sweeps = float(np.clip(_UNMIXED_STEPS // self.chain.n_stubs, *_UNMIXED_SWEEPS))
        mixing = Mixing("pilot", sweeps, None, slowest, shown=False)
        return Plan(self.penalties, self.visits_per_sweep, mixing)

    def _add_rung(self, most_steps: int) -> bool:
        """Advance every replica. Returns False if one does not get there in so many steps."""
        total = max(self.visits[-1] + 1, round(self.first_rung * 2 ** ((len(self.kept) - 1) / 2)))
        kept = np.empty_like(self.kept[0])
        for i, stubs in enumerate(self.replicas):
            more, cursor = total - self.visits[-1], self.cursors[i]
            walked = self.chain.run(
                stubs, next(self.seeds), self.penalties, more, most_steps, self.flags, cursor
            )
            self.steps, self.cursors[i] = self.steps + walked.steps, walked.cursor
            self.visited += walked.visits
            if walked.visits < more:
                return False
            kept[i] = self.chain.kept_in(stubs)
        self.visits.append(total)
        self.kept.append(kept)
        self.counts.append(np.array([self.watched(stubs) for stubs in self.replicas]))
        return True

    def _lingers(self) -> bool:
        """Whether many edges are still in every replica, which may hide a slow drift."""
        return self._are_held(np.asarray((self.kept[-1] & self.kept[-2]).all(axis=0)))

    def _are_held(self, staying: NDArray[np.bool_]) -> bool:
        """Whether many stubs stay that the degrees alone would let go."""
        if staying.mean() <= _STUCK:
            return False
        could_go = self.flags & HELD_BACK > 0
        if not self.chain.conditions.fits_lengths:  # Costs make some short edges all but certain.
            if (other := self.chain.unconditioned) is None:
                return True
            could_go |= ~self.chain.kept_in(other)
        return bool((staying & could_go).mean() > _STUCK)

    def _at_vertices(self, marked: NDArray[np.bool_]) -> NDArray[np.float64]:
        """For each vertex, how many of its observed stubs are marked, over all replicas."""
        total = np.zeros(self.chain.n_vertices)
        for part in slices(self.chain.n_stubs):
            vertices = self.chain.start[part, VERTEX]
            np.add.at(total, vertices, marked[:, part].sum(axis=0, dtype=np.float64))
        return total

    def _change(self, rung: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The observed edges that each vertex loses, and regains, from this rung to the top."""
        then, now = self.kept[rung], self.kept[-1]
        return self._at_vertices(then & ~now), self._at_vertices(now & ~then)

    def _limits(self, lost: float, regained: float) -> tuple[float, float, float]:
        """In edges of one replica: all that is forgotten, what may be left, and what is seen."""
        n_replicas = len(self.replicas)
        forgotten = np.count_nonzero(~self.kept[-1]) / 2 / n_replicas
        allowed = min(_BIAS * math.sqrt(self.chain.n_stubs / 2), _REMEMBERED * forgotten)
        return forgotten, allowed, max(allowed, _NOISE * math.sqrt(lost + regained) / n_replicas)

    def _has_forgotten(self, rung: int) -> bool:
        lost, regained = self._change(rung)
        n_replicas, in_all = len(self.replicas), (lost.sum() / 2, regained.sum() / 2)
        if (in_all[0] - in_all[1]) / n_replicas > self._limits(*in_all)[2]:
            return False
        allowed = _BIAS_AT_A_VERTEX * np.sqrt(n_replicas * self._at_vertices(self.kept[0]))
        noise = _NOISE_AT_A_VERTEX * np.sqrt(lost + regained)
        return bool((lost - regained <= np.maximum(allowed, noise)).all())

    def _sweeps_to_forget(self, rung: int, visits_per_sweep: float) -> float:
        """The time of this rung, extended by an exponential fall to what may be left."""
        lost, regained = self._change(rung)
        forgotten, allowed, seen = self._limits(lost.sum() / 2, regained.sum() / 2)
        sweeps = self.visits[rung] / visits_per_sweep
        if forgotten:
            sweeps *= math.log(forgotten / allowed) / max(1, math.log(forgotten / seen))
        is_clear = seen < _HIDDEN * forgotten
        return sweeps if is_clear else max(sweeps, _LEAST_STEPS / self.chain.n_stubs)

    def _settled(self) -> float:
        """The visits after which no count should be biased, by the rung where that is last seen."""
        spread = np.sqrt(np.concatenate(self.counts[-2:]).var(axis=0, ddof=1) + 0.25)
        means = np.mean(self.counts, axis=1)
        bias = np.abs(means - means[-2:].mean(axis=0)) / spread
        seen = _NOISE_OF_A_COUNT * math.sqrt(2 / len(self.replicas))
        bias[-1] = 0
        bias = bias[:, bias[0] > 2 * seen]
        margin = np.log(bias[0] / _BIAS) / np.log(bias[0] / seen).clip(1)
        visits = np.take(self.visits, np.argmax(bias <= seen, axis=0))
        return float((visits * margin.clip(_LEAST_MARGIN_OF_A_COUNT)).max(initial=0))

    def _slowest(self, rung: int) -> tuple[int, float] | None:
        """The vertex that forgets most slowly, and the mean time in visits that it remembers."""
        left = np.array([self._at_vertices(kept) for kept in self.kept[: rung + 1]])
        left -= self._at_vertices(self.kept[-1])
        if not left[0].any():
            return None
        area = np.asarray(np.trapezoid(left, self.visits[: rung + 1], axis=0))
        # A vertex with few edges may seem slow by chance, so each is judged by a lower bound.
        bound = area / np.maximum(left[0] + _NOISE_AT_A_VERTEX * np.sqrt(left[0]), 1)
        vertex = int(np.argmax(np.where(left[0] > 0, bound, -np.inf)))
        return vertex, float(area[vertex] / left[0, vertex])
