"""Measurements on a model's samples, and the budget for them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import progress_bar
from subconf._core.runtime import Seed, sample_seeds, thread_count
from subconf.ensembles.constraints.overlaps import Disjoint
from subconf.ensembles.executors import map_seeds
from subconf.ensembles.predictions.stubs import Stubs
from subconf.structure.atom_table import AtomTable
from subconf.structure.configuration import Configuration
from subconf.structure.graph import Graph

Floats = NDArray[np.float64]
# A function of a sample, its seed and the number of threads, which gives a row of numbers.
Measure: TypeAlias = Callable[[Graph, int, int], Floats]

# Work is counted in vertices and edges drawn.
CHEAP = 1 << 18  # If one sample takes no more work than this, samples are tried before the formula.
SLOW = 1 << 24  # If one takes more, the formula is taken wherever it is good enough.
AFFORDABLE = 1 << 28  # If one takes more, which is over a minute, they are drawn only on request.
_FIRST_ROUND, _ALL_ROUNDS = 1 << 20, 1 << 25  # The work for the first samples, and for all.
_OVERHEAD = 2000  # The work that even an empty sample takes.
_FEWEST, _MOST_AT_FIRST = 5, 64  # The limits on the number of samples in the first round.
# Rather than be refused, a large model may get so many samples, with so much work in all.
_RESERVE, _RESERVE_WORK = 40, 1 << 29


class Predictable(Protocol):
    """What a prediction needs from a model: its samples, and its stubs for the formulas."""

    disjoint: Disjoint

    @property
    def atoms(self) -> AtomTable: ...

    @property
    def n_vertices(self) -> int: ...

    @property
    def _sample_work(self) -> float:
        """The work of drawing one sample."""

    @property
    def _random_counts(self) -> Floats:
        """The mean count of each atom of three vertices or more, if that count varies."""

    @property
    def _shares_no_edges(self) -> bool:
        """Whether two copies can never hold the same edge."""

    def _stubs(self) -> Stubs: ...

    def sample(self, rng: Seed = None, threads: int | None = None) -> Configuration: ...


class Samples:
    """One seeded sequence of a model's samples, and what has been measured on them.

    The measurements for the latest seed are stored on the model, so that later predictions reuse
    them.
    """

    def __init__(self, model: Predictable, rng: Seed, threads: int | None) -> None:
        self.size = model._sample_work
        self._model, self._threads = model, thread_count(threads)
        self.first_seed = sample_seeds(1, rng).start
        seed, known = vars(model).get("_measured", (None, {}))
        self._known: dict[Hashable, Floats] = known if seed == self.first_seed else {}
        vars(model)["_measured"] = self.first_seed, self._known

    def budget(self, work: float) -> tuple[int, int]:
        """How many samples to begin with, and how many at most, if each takes so much work."""
        first = int(np.clip(_FIRST_ROUND / (work + _OVERHEAD), _FEWEST, _MOST_AT_FIRST))
        return first, max(first, int(_ALL_ROUNDS / (work + _OVERHEAD)))

    def reserve(self, work: float) -> int:
        """How many samples may be drawn if those of the budget would end in a refusal."""
        return max(self.budget(work)[1], min(int(_RESERVE_WORK / (work + _OVERHEAD)), _RESERVE))

    def rows(self, key: Hashable, measure: Measure, n: int) -> Floats:
        """A row for each of the first `n` samples, padded with zeros. `key` names the measure."""

        def job(seed: int, threads: int) -> Floats:
            return measure(
                self._model.sample(seed, threads).project(threads=threads), seed, threads
            )

        table = self._known.get(key, np.zeros((0, 0)))
        if (done := len(table)) < n:
            seeds = range(self.first_seed + done, self.first_seed + n)
            rows = []
            with progress_bar(f"Measuring {len(seeds):,} samples", len(seeds)) as steps:
                for row in map_seeds(job, seeds, self.size, self._threads):
                    rows.append(row)
                    steps[0] += 1
            wider = max(max(map(len, rows)) - table.shape[1], 0)
            table = np.pad(table, [(0, n - done), (0, wider)])
            for line, row in zip(table[done:], rows, strict=True):
                line[: len(row)] = row
            self._known[key] = table
        return table[:n]
