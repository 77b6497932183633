"""Search for the cover of least description length, by a sequence of runs of simulated annealing.

The kernel (csrc/cover/annealing.h) makes each run. This module chooses where the runs start and
keeps the best result for each *variant*, which is a value of `constrain`.

The true description length includes an entropy, which is too slow to compute at every move. The
kernel counts stub matchings instead. That overcharges the single edges by an amount that
crowding.py estimates. The estimate is subtracted in full when two covers are compared. During a
run, its linear approximation is used: a *rebate* for each single edge, which depends on its ends.

Runs that do not depend on each other are made side by side. A run that is made alone divides the
graph into regions instead. Seeds and regions follow from the input, so threads change no result.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from subconf._core.cover import LARGEST_SHAPE, search_cover
from subconf._core.progress import progress_bar
from subconf._core.runtime import draw_seed, ordered_map
from subconf.ensembles.entropy.logs import Floats
from subconf.inference import priors, tuning
from subconf.inference.covers import Copies, Rows, edge_keys, in_layer
from subconf.inference.cycle_excess import has_excess_cycles, has_excess_in_core
from subconf.inference.dense_cores import DenseCore, dense_core
from subconf.inference.dissolve import is_uncovered
from subconf.inference.rebates import affinities, cover_crowding
from subconf.inference.records import KernelGraph, packed, split
from subconf.inference.tuning import Schedule
from subconf.structure.atom import Atom
from subconf.structure.graph import Graph
from subconf.structure.grouping import groups


class CoverState(NamedTuple):
    """A cover as the kernel returns it."""

    length: float  # An estimate of its description length, less the part that all covers share.
    records: NDArray[np.int64]  # The copies of every atom other than the single edge.
    single: NDArray[np.bool_]  # Whether each edge of the graph is left as a single edge.


class _Share(NamedTuple):
    """What one of the jobs that are done side by side may use."""

    rng: np.random.Generator
    regions: int
    threads: int


States = dict[str, CoverState]  # A cover for each variant.
_Job = Callable[[_Share], States]


class Search:
    """The search for a cover of one graph, which has at most `MOST_LAYERS` layers.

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

    def shortest(
        self,
        start: Sequence[Copies],
        variants: Sequence[str],
        effort: float,
        rng: np.random.Generator,
    ) -> States:
        """Return the best cover found for each variant, searching from the copies in `start`.

        A short search comes first. The full search is made only if the short one has not
        converged, or if the edges that it left single still show signs of atoms.
        """
        opening = ["total", "counts"] + ["directed"] * self._graph.directed
        jobs = [
            partial(self._anneal, self._records(()), None, variant, tuning.POLISH, 0)
            for variant in dict.fromkeys([*variants, *opening])
        ]
        best = self._all_single = self._best_of({}, jobs, 0, rng)
        usual, m, records = self._usual_work(), self._n_free, self._records(start)
        least = max(tuning.LEAST_PILOT_WORK, tuning.LEAST_PILOT_WORK_PER_EDGE * m)
        work, finished = max(tuning.PILOT_SHARE * usual * max(effort, 1), least), False
        if tuning.LEAST_BUDGET_OVER_PILOT * work <= effort * usual:
            with progress_bar("short search for atoms", work, self._progress) as self._done:
                best, before_reheats = self._search(records, variants, work, rng)
            leader = best[_leader(best, variants)]
            saving = min(self._all_single[variant].length for variant in variants) - leader.length
            by_reheats = before_reheats - leader.length
            converged = (
                saving < tuning.NEGLIGIBLE_NATS
                or by_reheats + tuning.NEGLIGIBLE_NATS <= tuning.CONVERGED_SHARE * saving
            )
            # A short search can converge and still miss a sparse atom that has few copies.
            finished = converged and not self._has_excess_cycles(leader.single, rng)
            if tuning.plan(effort * usual, m) is tuning.BRIEF and len(leader.records):
                records = leader.records
        if not finished:
            work = effort * usual
            with progress_bar("finding atoms", work, self._progress) as self._done:
                found = self._search(records, variants, work, rng)[0]
            best = {variant: min(best[variant], found[variant], key=_length) for variant in best}
        if len(best[_leader(best, variants)].records):
            plan = tuning.plan(work, m)
            total = work * (plan.polish + plan.last_polish * len(variants))
            with progress_bar("polishing", total, self._progress) as self._done:
                best = self._taken_apart(best, _leader(best, variants), work * plan.polish, rng)
                work *= plan.last_polish
                best = self._polished(best, _leader(best, variants), variants, work, rng)
        return {variant: best[variant] for variant in variants}

    def doubtful(self, state: CoverState, variant: str, rng: np.random.Generator) -> list[Copies]:
        """Return the copies of those atoms in a result of `shortest` that may not shorten it.

        Each atom is compared with single edges that get the largest rebates possible, which are
        those of the cover without atoms. The fixed copies always count as doubtful.
        """
        rebates = cover_crowding(self._kernel, self._records(()), self._free, variant).slopes
        audited = self._anneal(state.records, rebates, variant, tuning.AUDIT, 0, _Share(rng, 1, 1))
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

    def _search(
        self,
        start: NDArray[np.int64],
        variants: Sequence[str],
        work: float,
        rng: np.random.Generator,
    ) -> tuple[States, float]:
        """Make one search. Return its best covers, and the least length before its reheats."""
        # Most opening runs use a variant in which atoms have no degree sequences of their own. A
        # new atom costs less there, so it is found more easily.
        best, plan = self._all_single, tuning.plan(work, self._n_free)
        cheap, run_work = _leader(best, ["total", "counts"]), plan.opening * work
        opening = [cheap, "directed" if self._graph.directed else cheap, "total", variants[0]]
        jobs: list[_Job] = []
        for variant, schedule in zip(opening, plan.openings, strict=False):
            reach = schedule.reach * self._modest_order
            records = packed(record for record in split(start) if record.order <= reach)
            jobs.append(partial(self._anneal, records, None, variant, schedule, run_work))
        dense_variants = list(dict.fromkeys([_leader(best, best), cheap]))
        cores = [
            dense_core(self._layer_edges(self._free, code), self._graph.directed, plan.least_core)
            for code in range(len(self._kernel.layers))
        ]
        for sides in (1, 2) if any(cores) and self._max_order > 2 else ():
            jobs.append(partial(self._from_dense_cores, cores, sides, dense_variants, work))
        best = self._best_of(best, jobs, run_work, rng)
        best = self._polished(best, _leader(best, best), variants, plan.polish * work, rng)

        before_reheats = best[_leader(best, variants)].length
        runs = tuning.SMALL_GRAPH_REHEATS if self._regions(work) == 1 else 1
        run_work = plan.reheat / runs * work
        for schedule in plan.reheats:
            variant = _leader(best, variants)
            job = partial(self._resume, best[variant], variant, schedule, run_work)
            best = self._best_of(best, [job] * runs, run_work, rng)
        return best, before_reheats

    def _best_of(
        self, best: States, jobs: Sequence[_Job], work: float, rng: np.random.Generator
    ) -> States:
        """Do jobs of about this much work side by side. Return the best cover for each variant."""
        size = work + tuning.SETUP_WORK_PER_EDGE * self._graph.n_edges
        threads = self._threads if size >= tuning.LEAST_THREADED_WORK else 1
        regions = max(1, self._regions(work) // len(jobs))
        shares = [
            _Share(np.random.default_rng(draw_seed(rng)), regions, -(-threads // len(jobs)))
            for _ in jobs
        ]
        best, indices = dict(best), range(len(jobs))
        for found in ordered_map(lambda i: jobs[i](shares[i]), indices, min(threads, len(jobs))):
            for variant, state in found.items():
                best[variant] = min(best.get(variant, state), state, key=_length)
        return best

    def _polished(
        self,
        best: States,
        leader: str,
        variants: Sequence[str],
        work: float,
        rng: np.random.Generator,
    ) -> States:
        """Adapt the cover of one variant to each, and return the best cover for each."""
        jobs = [
            partial(self._resume, best[leader], variant, tuning.POLISH, work)
            for variant in variants
            if work or (variant != leader and len(best[leader].records))
        ]
        return self._best_of(best, jobs, work, rng) if jobs else best

    def _taken_apart(
        self, best: States, variant: str, work: float, rng: np.random.Generator
    ) -> States:
        """Try a cover without its atoms that have a cut vertex, and cover their edges again.

        The bias favours joining copies that meet by chance at one vertex. Once several are joined,
        no move gains by parting only one of them.
        """
        state, largest = best[variant], 2 * self._modest_order
        if not work:
            return best
        kept = packed(
            r for r in split(state.records) if r.order > largest or not r.has_cut_vertex()
        )
        if len(kept) in (0, len(state.records)):
            return best
        job = partial(self._resume, state._replace(records=kept), variant, tuning.POLISH, work)
        return self._best_of(best, [job], work, rng)

    def _from_dense_cores(
        self,
        cores: Sequence[DenseCore | None],
        sides: int,
        variants: Sequence[str],
        work: float,
        share: _Share,
    ) -> States:
        """Anneal from overlapping cliques, or with two sides bicliques, in each layer's core."""
        plan, copies = tuning.plan(work, self._n_free), list[Copies]()
        for core, layer in zip(cores, self._kernel.layers, strict=True):
            if core:
                own_work = plan.dense_cover * work * core.layer_edges / self._graph.n_edges
                copies += in_layer(core.cover(sides, self._max_order, own_work, share.rng), layer)
        records, run_work, states = self._records(copies), plan.dense_run * work, States()
        for variant in variants if copies else ():
            states |= self._anneal(records, None, variant, tuning.DENSE_RUN, run_work, share)
        return states

    def _layer_edges(self, chosen: NDArray[np.bool_], code: int) -> Rows:
        """Return those of the chosen edges that lie in one layer."""
        return self._graph.edges.compress(chosen & (self._kernel.layer_of == code), axis=0)

    def _has_excess_cycles(self, single: NDArray[np.bool_], rng: np.random.Generator) -> bool:
        """Test the single edges of each layer, and those of all layers together."""
        graph, n_layers = self._graph, len(self._kernel.layers)
        tested = [self._layer_edges(single, code) for code in range(n_layers)]
        if n_layers > 1 and len(edges := graph.edges[single]):
            tested.append(edges[groups(edge_keys(edges, graph.directed)).first])
        return any(
            has_excess_cycles(edges, graph.n_vertices, rng)
            or has_excess_in_core(edges, graph.n_vertices, graph.directed)
            for edges in tested
        )

    def _usual_work(self) -> float:
        """Return the budget at an effort of 1, which follows the edges and the shapes allowed."""
        m = self._n_free
        prices = priors.atom_prices(self._max_order, self._graph.directed)
        log_shapes = (prices[priors.ANY] - prices[priors.CLIQUE]) * len(self._kernel.layers)
        if self._given is not None:
            log_shapes = tuning.GIVEN_LOG_SHAPES + math.log(len(self._given) + 1)
        work = tuning.WORK_PER_EDGE * m
        work = max(work, min(tuning.SMALL_GRAPH_FACTOR * work, tuning.SMALL_GRAPH_WORK))
        work = min(work, tuning.LARGE_GRAPH_WORK + tuning.LARGE_GRAPH_WORK_PER_EDGE * m)
        variety = min(1, max(log_shapes, tuning.FEWEST_LOG_SHAPES) / tuning.MANY_LOG_SHAPES)
        return float(work * variety**tuning.SHAPES_EXPONENT)

    def _resume(
        self, state: CoverState, variant: str, schedule: Schedule, work: float, share: _Share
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
        share: _Share,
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


def _length(state: CoverState) -> float:
    return state.length


def _leader(states: States, variants: Iterable[str]) -> str:
    """Return the one of these variants whose cover is shortest."""
    return min(variants, key=lambda variant: states[variant].length)
