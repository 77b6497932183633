"""Search for the cover of least description length, by a sequence of runs of simulated annealing.

annealer.py makes each run. This module chooses where the runs start, and keeps the best result for
each *variant*, which is a value of `constrain`.

Runs that do not depend on each other are made side by side. A run that is made alone divides the
graph into regions instead. Seeds and regions follow from the input, so threads change no result.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from subconf._core.progress import progress_bar
from subconf._core.runtime import draw_seed, ordered_map
from subconf.inference import priors, tuning
from subconf.inference.annealer import Annealer, CoverState, Share, States
from subconf.inference.covers import Copies, in_layer
from subconf.inference.cycle_excess import has_excess_cycles, has_excess_in_core
from subconf.inference.dense_cores import DenseCore, dense_core
from subconf.inference.records import packed, split
from subconf.structure.grouping import groups
from subconf.structure.pairs import edge_keys

_Job = Callable[[Share], States]


class Search(Annealer):
    """The search for a cover of one graph. Its arguments are those of `Annealer`."""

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
        least = max(tuning.LEAST_SHORT_WORK, tuning.LEAST_SHORT_WORK_PER_EDGE * m)
        work, finished = max(tuning.SHORT_SHARE * usual * max(effort, 1), least), False
        if tuning.LEAST_BUDGET_OVER_SHORT * work <= effort * usual:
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
            Share(np.random.default_rng(draw_seed(rng)), regions, -(-threads // len(jobs)))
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
        share: Share,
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


def _length(state: CoverState) -> float:
    return state.length


def _leader(states: States, variants: Iterable[str]) -> str:
    """Return the one of these variants whose cover is shortest."""
    return min(variants, key=lambda variant: states[variant].length)
