"""The routes by which an exact model reaches the C sampler, `csrc/microcanonical/`.

Most models go to it as they are. Three kinds are first restated as another model: those whose
copies may not share a loop get an anchor (`constraints/loops`), some hypergraphs become a bipartite
graph (`incidence`), and dense models become their unjoined pairs (`complement`).
"""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from subconf._core.arrays import dot
from subconf._core.caching import cached_property
from subconf._core.runtime import Seed, draw_seed, require_memory, thread_count
from subconf._core.sampler import Sampler
from subconf.ensembles.base import Ensemble
from subconf.ensembles.constraints.arrays import Constraints, one_copy_to_a_pair
from subconf.ensembles.constraints.loops import anchored_constraints, anchored_copies
from subconf.ensembles.constraints.overlaps import (
    DISTINCT_COPIES,
    DISTINCT_DYADS,
    DISTINCT_EDGES,
    MULTI,
    Disjoint,
)
from subconf.ensembles.microcanonical.account import Account, mixing_of, why_none
from subconf.ensembles.microcanonical.complement import Pairs, is_dense
from subconf.ensembles.microcanonical.feasibility import refuse_crowded_edges, refuse_obstacles
from subconf.ensembles.microcanonical.incidence import (
    Draw,
    Incidence,
    are_distinguishable,
    is_crowded,
    is_hypergraph,
)
from subconf.errors import OutOfMemory, SubconfError
from subconf.structure.arrays import frozen, starts
from subconf.structure.configuration import Configuration

if TYPE_CHECKING:
    from subconf.ensembles.microcanonical.model import Microcanonical

# The C sampler's numbers for the method that is asked for.
REQUESTS = {"exact": 0, "auto": 1, "chain": 2}


class Routes(Ensemble):
    """The part of `Microcanonical` that tests its constraints and draws the arrays of a sample."""

    disjoint: Disjoint
    _slot_start: NDArray[np.int64]

    @staticmethod
    @abstractmethod
    def _restated(
        constraints: Constraints, start: Configuration | None = None, disjoint: Disjoint = False
    ) -> Microcanonical:
        """The model of other constraints, which are tested unless there is a start."""

    def _prepare(self) -> None:
        """Lay out the slots of a sample, and refuse constraints that are found impossible."""
        held, atoms = self.constraints, self.constraints.atoms
        if dot(held.counts, atoms.stubs_and_edges) > 2**56:
            raise SubconfError("the counts are past the limit of 2^56 stubs and edges")
        self._slot_start = frozen(starts(held.counts, atoms.orders))
        try:
            restated = self._incidence
        except SubconfError:
            refuse_obstacles(held, self._sampler)  # What it finds is a plainer cause.
            raise
        if restated and restated.distinguishable:
            return  # The test of the bipartite model is complete, and the sampler is not needed.
        refuse_obstacles(held, self._sampler)
        if self._forbids_sharing:
            refuse_crowded_edges(held, self.disjoint == "dyads")
        _ = self._anchored  # Building it tests the constraints further.

    def _draw(self, rng: Seed, threads: int | None, method: str, sweeps: float | None) -> Draw:
        """Draw the arrays of one sample, through a restated model if there is one."""
        if self._anchored:
            slots, kind, moves = self._anchored._draw(rng, threads, method, sweeps)
            return slots[slots < self.n_vertices], kind, moves
        if self._incidence and (self.multi or self._incidence.distinguishable):
            return self._incidence.draw(rng, threads, method, sweeps)
        if self._unjoined:
            pairs, model = self._unjoined
            holes, kind, moves = model._draw(rng, threads, method, sweeps)
            return pairs.complement(model.constraints.counts, holes), kind, moves
        held, n_stubs = self.constraints, self._slot_start.item(-1)
        request = REQUESTS[method], -1 if sweeps is None else sweeps
        needed = 4 * n_stubs + self._sampler.working_memory(*request) + 2 * held.vertices.nbytes
        require_memory(needed, f"a sample with {n_stubs:,} stubs")
        slots, moves = np.empty(n_stubs, np.int32), np.zeros((len(held.counts), 2), np.int64)
        account = self._sampler.draw(
            draw_seed(rng),
            *request,
            None if self._start is None else self._start.slots,
            slots,
            moves,
            thread_count(threads, n_stubs),
        )
        if method_used := account["method"]:
            return slots, Account(method_used, mixing_of(account, held)), moves
        if self._incidence and method != "exact":
            draws = self._incidence.draws_without_repeats(rng, threads, method, sweeps)
            if drawn := next(filter(None, draws), None):
                return drawn
        raise SubconfError(why_none(account, held, method))

    @property
    def _forbids_sharing(self) -> bool:
        """Whether `disjoint` may rule out more than parallel copies."""
        return self._rule >= DISTINCT_EDGES

    @cached_property
    def _rule(self) -> int:
        """What the sampler must keep distinct: the cheapest rule with the effect asked for."""
        if self.disjoint and one_copy_to_a_pair(self.constraints):
            return DISTINCT_COPIES
        if self.disjoint == "dyads" and (
            self.directed or len(self.atoms.layers) > 1 or not self.constraints._copies_are_edges
        ):
            return DISTINCT_DYADS
        if self.disjoint and not self.constraints._copies_are_edges:
            return DISTINCT_EDGES
        return MULTI if self.multi else DISTINCT_COPIES

    @cached_property
    def _sampler(self) -> Sampler:
        held = self.constraints
        return Sampler(
            held.atoms.layout(held.counts, self._slot_start),
            held.position_pool,
            held.atoms.position_start,
            held.pool_kind,
            held.pool_start,
            held.vertices,
            held.degrees,
            held.n_vertices,
            self._rule,
        )

    @cached_property
    def _incidence(self) -> Incidence | None:
        """The bipartite model, if this is a hypergraph of distinguishable or crowded hyperedges."""
        held = self.constraints
        if self._forbids_sharing or not is_hypergraph(held):
            return None
        distinguishable = are_distinguishable(held)
        wanted = distinguishable or is_crowded(held)
        return Incidence(held, distinguishable, self._restated) if wanted else None

    @cached_property
    def _anchored(self) -> Microcanonical | None:
        """If copies may not share their loops, the model in which those are edges."""
        if not (self.disjoint and self.atoms.has_loops):
            return None
        start = None if self._start is None else anchored_copies(self._start)
        return self._restated(anchored_constraints(self.constraints), start, self.disjoint)

    @cached_property
    def _unjoined(self) -> tuple[Pairs, Microcanonical] | None:
        """If this model is dense, its pairs of vertices and the model of the unjoined ones."""
        if self._rule != DISTINCT_COPIES or not is_dense(self.constraints):
            return None
        pairs = Pairs(self.constraints)
        try:
            model = self._restated(held := pairs.unjoined())
        except OutOfMemory:
            raise
        except SubconfError:
            raise SubconfError(
                "the constraints are impossible: no graph has the counts and degrees that they "
                "leave for the unjoined pairs"
            ) from None
        if self._start is not None:
            slots = pairs.complement(self._start.counts, self._start.slots)
            model._start = Configuration._trusted(held.atoms, held.counts, slots, held.n_vertices)
        return pairs, model

    def __getstate__(self) -> dict[str, Any]:
        rebuilt = ("_sampler", "_unjoined", "_incidence", "_anchored")
        return {key: value for key, value in vars(self).items() if key not in rebuilt}
