"""Make one run of simulated annealing (csrc/cover/annealing.h), and estimate its cover's length.

A *variant* is a value of `constrain`.

The true description length includes an entropy, which is too slow to compute at every move. The
kernel counts stub matchings instead. That overcharges the single edges by an amount that
crowding.py estimates. The estimate is subtracted in full when two covers are compared. During a
run, its linear approximation is used: a *rebate* for each single edge, which depends on its ends.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.cover import LARGEST_SHAPE, search_cover
from subconf._core.runtime import draw_seed
from subconf.ensembles.entropy.logs import Floats
from subconf.inference import priors, tuning
from subconf.inference.covers import Copies, Rows
from subconf.inference.dissolve import is_uncovered
from subconf.inference.rebates import affinities, cover_crowding
from subconf.inference.records import KernelGraph, split
from subconf.inference.tuning import Schedule
from subconf.structure.atom import Atom
from subconf.structure.graph import Graph


class CoverState(NamedTuple):
    """A cover as the kernel returns it."""

    length: float  # An estimate of its description length, less the part that all covers share.
    records: NDArray[np.int64]  # The copies of every atom other than the single edge.
    single: NDArray[np.bool_]  # Whether each edge of the graph is left as a single edge.


class Share(NamedTuple):
    """What one of the jobs that are done side by side may use."""

    rng: np.random.Generator
    regions: int
    threads: int


States = dict[str, CoverState]  # A cover for each variant.


class Annealer:
    """Makes runs of annealing on the covers of one graph, which has at most `MOST_LAYERS` layers.

    The copies in `fixed` are part of every cover. Any other atom has at most `max_order` vertices,
    and is one of `given` unless that is None. With `blocks`, a number for each vertex, the lengths
    are those of a model that has these blocks. If the graph has only some of the layers of a larger
    one, `n_layers` counts them all.
    """

    def __init__(
        self,
        graph: Graph,
        fixed: Sequence[Copies],
        max_order: int,
        given: Sequence[Atom] | None,
        blocks: NDArray[Any] | None = None,
        n_layers: int = 1,
        threads: int = 1,
        progress: bool | None = False,
    ) -> None:
        n, m = graph.n_vertices, graph.n_edges
        self._graph, self.fixed, self._given, self._threads = graph, fixed, given, threads
        self._max_order = min(max_order, LARGEST_SHAPE)
        self._modest_order = tuning.modest_order(graph.directed)
        self._kernel = kernel = KernelGraph(graph)
        self._regions = partial(tuning.regions, int(np.count_nonzero(kernel.degrees)), m)
        self._free = is_uncovered(graph, fixed)  # Whether each edge lies in no fixed copy.
        self._n_free = int(np.count_nonzero(self._free))
        self._allowed = self._records((a, np.empty((0, a.order), np.int32)) for a in given or ())
        self._log_partitions = priors.log_partitions(np.arange(2 * math.isqrt(m) + 8) ** 2, n)
        self._prices = priors.atom_prices(np.arange(LARGEST_SHAPE + 1), graph.directed)
        self._layer_prices = priors.layer_prices(max(n_layers, len(kernel.layers)))
        self._blocks = None if blocks is None else blocks[kernel.by_degree].astype(np.int32)
        self._affinities = [
            None if self._blocks is None else affinities(kernel, self._blocks, with_degrees)
            for with_degrees in (False, True)
        ]
        self._progress = progress
        self._done = np.zeros(1, np.int64)  # The work that the progress bar shows as done.
        self._all_single: States = {}  # For each variant, the cover without atoms.

    def doubtful(self, state: CoverState, variant: str, rng: np.random.Generator) -> list[Copies]:
        """Return the copies of those atoms in a cover that may not shorten it.

        Each atom is compared with single edges that get the largest rebates possible, which are
        those of the cover without atoms. The fixed copies always count as doubtful.
        """
        rebates = cover_crowding(self._kernel, self._records(()), self._free, variant).slopes
        audited = self._anneal(state.records, rebates, variant, tuning.AUDIT, 0, Share(rng, 1, 1))
        sure = {record.key for record in split(audited[variant].records)}
        others = (record for record in split(state.records) if record.key not in sure)
        return [*map(self._kernel.copies, others), *self.fixed]

    def saving(self, state: CoverState, variant: str) -> float:
        """Estimate the nats that a cover saves over leaving all of its edges single."""
        return self._all_single[variant].length - state.length

    def copies(self, state: CoverState) -> Iterator[Copies]:
        """Yield all the copies of a cover, including the single edges and the fixed copies."""
        for code, layer in enumerate(self._kernel.layers):
            yield (
                Atom([(0, 1, *layer)], self._graph.directed),
                self._layer_edges(state.single, code),
            )
        yield from map(self._kernel.copies, split(state.records))
        yield from self.fixed

    def _layer_edges(self, chosen: NDArray[np.bool_], code: int) -> Rows:
        """Return those of the chosen edges that lie in one layer."""
        return self._graph.edges.compress(chosen & (self._kernel.layer_of == code), axis=0)

    def _resume(
        self, state: CoverState, variant: str, schedule: Schedule, work: float, share: Share
    ) -> States:
        """Anneal from a cover found under any variant, with its rebates under this variant."""
        rebates = cover_crowding(self._kernel, state.records, state.single, variant).slopes
        return self._anneal(state.records, rebates, variant, schedule, work, share)

    def _anneal(
        self,
        records: NDArray[np.int64],
        rebates: Floats | None,
        variant: str,
        schedule: Schedule,
        work: float,
        share: Share,
    ) -> States:
        """Make one run of annealing from the cover in `records`."""
        holders, kernel = (~self._free).astype(np.int32), self._kernel
        largest = max((record.order for record in split(records)), default=0)
        found, length = search_cover(
            kernel.ends,
            kernel.layer_of,
            len(kernel.layers),
            kernel.directed,
            kernel.start,
            kernel.neighbours,
            np.concatenate([self._allowed, records]),
            holders,
            constrain=variant,
            prices=self._prices,
            layer_prices=self._layer_prices,
            log_partitions=self._log_partitions,
            rebates=rebates,
            blocks=self._blocks,
            affinities=self._affinities[variant != "counts"],
            max_order=int(min(self._max_order, max(largest, schedule.reach * self._modest_order))),
            only_given=self._given is not None,
            schedule=schedule._asdict()
            | {"work": int(min(work, 2.0**62)), "regions": share.regions},
            seed=draw_seed(share.rng),
            threads=share.threads,
            done=self._done,
        )
        if not len(found) and variant in self._all_single:
            return {variant: self._all_single[variant]}
        single = holders == 0
        length -= cover_crowding(kernel, found, single, variant).excess
        return {variant: CoverState(length, found, single)}

    def _records(self, copies: Iterable[Copies]) -> NDArray[np.int64]:
        """Return the records of those copies whose atoms the search may use."""
        return self._kernel.records(
            (atom, rows)
            for atom, rows in copies
            if atom.order <= self._max_order
            and len(atom.edges) > 1
            and (self._given is None or atom in self._given)
        )
