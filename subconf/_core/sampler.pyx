"""The microcanonical sampler of csrc/microcanonical. sampler.pyi describes each call."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t

from subconf._core.configuration cimport Layout, sc_atoms
from subconf._core.run cimport begin, finish, sc_run


cdef extern from "microcanonical/plan.h" nogil:
    ctypedef enum sc_rule:
        pass
    ctypedef struct sc_model:
        const sc_atoms *atoms
        const int32_t *position_pool
        const int64_t *position_start
        int64_t n_pools
        const int8_t *pool_kind
        const int64_t *pool_start
        const int32_t *vertices
        const int32_t *degrees
        int32_t n_vertices
        sc_rule rule
    ctypedef struct sc_part:
        int64_t n_pools
    ctypedef struct sc_plan:
        sc_part *parts
        int64_t n_parts
    void sc_make_plan(sc_run *, const sc_model *, sc_plan *)
    void sc_free_plan(sc_plan *)
    void *sc_zeros(sc_run *, int64_t, size_t)

cdef extern from "microcanonical/strategy.h" nogil:
    ctypedef enum sc_method:
        pass
    ctypedef struct sc_schedule:
        int chain
        bint shown, all_moves, hubs_only
    ctypedef struct sc_request:
        uint64_t seed
        sc_method method
        double sweeps
        const int32_t *start
        int32_t *slots
        int64_t *moves
        sc_schedule **measured
    ctypedef struct sc_strategy:
        double exact_budget
        int basis
        bint repair_suffices
    sc_strategy sc_choose_strategy(const sc_plan *, const sc_part *, const sc_request *)

cdef extern from "microcanonical/sample.h" nogil:
    ctypedef struct sc_slowest:
        int32_t vertex, atom
        double relaxation
    ctypedef struct sc_account:
        sc_method method
        int basis
        bint shown
        double sweeps
        sc_slowest slowest
    ctypedef struct sc_drawn:
        sc_account account
        int64_t atom
    void sc_free_measured(const sc_plan *, sc_schedule **)
    double sc_working_memory(const sc_plan *, const sc_request *)
    sc_drawn sc_sample(sc_run *, const sc_plan *, const sc_request *)

cdef extern from "microcanonical/entropy_annealing.h" nogil:
    ctypedef struct sc_annealed:
        double out, back
    sc_annealed sc_anneal(sc_run *, const sc_plan *, int32_t *, uint64_t, double)

cdef extern from "microcanonical/feasibility.h" nogil:
    ctypedef struct sc_obstacle:
        int kind
        int64_t atom, position, amount
    sc_obstacle sc_find_obstacle(sc_run *, const sc_plan *)

cdef extern from "microcanonical/start/find_defects.h" nogil:
    ctypedef struct sc_clash:
        bint found
        int64_t atom[2]
        int64_t copy[2]
    sc_clash sc_first_clash(sc_run *, const sc_atoms *, sc_rule, const int32_t *)

cdef extern from "microcanonical/start/havel_hakimi.h" nogil:
    int64_t sc_overloaded(sc_run *, const int32_t *, const int32_t *, int64_t)


# The values of the enumerations in strategy.h and schedule.h, in order.
_METHODS = ("exact", "repair", "chain")
_BASES = ("exact", "formula", "pilot", "given")
_CHAINS = ("swaps", "Curveball", "hubs first")


cdef class Sampler:
    cdef sc_plan plan
    cdef sc_schedule **measured
    cdef tuple arrays

    def __cinit__(self, Layout layout, const int32_t[::1] position_pool,
                  const int64_t[::1] position_start, const int8_t[::1] pool_kind,
                  const int64_t[::1] pool_start, const int32_t[::1] vertices,
                  const int32_t[::1] degrees, int32_t n_vertices, int rule):
        cdef sc_model model = sc_model(
            &layout.atoms, &position_pool[0], &position_start[0], pool_kind.shape[0],
            &pool_kind[0], &pool_start[0], &vertices[0], &degrees[0], n_vertices,
            <sc_rule> rule)
        cdef sc_run run
        self.arrays = (layout, position_pool, position_start, pool_kind, pool_start, vertices,
                       degrees)
        begin(&run, 1)
        with nogil:
            sc_make_plan(&run, &model, &self.plan)
            self.measured = <sc_schedule **> sc_zeros(&run, self.plan.n_parts, sizeof(void *))
        finish(&run)

    def __dealloc__(self):
        sc_free_measured(&self.plan, self.measured)
        sc_free_plan(&self.plan)

    def working_memory(self, int method, double sweeps):
        cdef sc_request request
        request.method, request.sweeps = <sc_method> method, sweeps
        return sc_working_memory(&self.plan, &request)

    def obstacle(self):
        cdef sc_obstacle found
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            found = sc_find_obstacle(&run, &self.plan)
        finish(&run)
        return found.kind, found.atom, found.position, found.amount

    def routes(self):
        cdef sc_request request = sc_request(0, <sc_method> 1, -1, NULL, NULL, NULL, NULL)
        cdef sc_strategy strategy
        cdef sc_schedule *schedule
        cdef int64_t i
        found = []
        for i in range(self.plan.n_parts):
            if not self.plan.parts[i].n_pools:
                found.append("free")
                continue
            strategy = sc_choose_strategy(&self.plan, &self.plan.parts[i], &request)
            stages = ["exact matching"] if strategy.exact_budget else []
            stages.append("repair" if strategy.repair_suffices else _BASES[strategy.basis])
            schedule = self.measured[i]
            if schedule:
                stages.append(_CHAINS[schedule.chain])
                stages += ["hubs only"] if schedule.hubs_only else []
                stages += ["all moves"] if schedule.all_moves else []
            found.append(", ".join(stages))
        return found

    def anneal(self, int32_t[::1] slots, uint64_t seed, double sweeps):
        cdef sc_annealed annealed
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            annealed = sc_anneal(&run, &self.plan, &slots[0], seed, sweeps)
        finish(&run)
        return annealed.out, annealed.back

    def draw(self, uint64_t seed, int method, double sweeps, const int32_t[::1] start,
             int32_t[::1] slots, int64_t[:, ::1] moves, int threads):
        cdef sc_request request = sc_request(
            seed, <sc_method> method, sweeps, NULL, &slots[0], &moves[0, 0], self.measured)
        cdef sc_drawn drawn
        cdef sc_run run
        if start is not None:
            request.start = &start[0]
        begin(&run, threads)
        with nogil:
            drawn = sc_sample(&run, &self.plan, &request)
        cdef sc_account account = drawn.account
        return {
            "method": None if finish(&run) else _METHODS[<int> account.method],
            "failed_atom": drawn.atom,
            "basis": _BASES[account.basis],
            "shown": account.shown,
            "sweeps": account.sweeps,
            "relaxation": account.slowest.relaxation,
            "vertex": account.slowest.vertex,
            "atom": account.slowest.atom,
        }


def overloaded(const int32_t[::1] out, const int32_t[::1] into):
    cdef int64_t k
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        k = sc_overloaded(&run, &out[0], &into[0], out.shape[0])
    finish(&run)
    return k


def first_clash(Layout layout, const int32_t[::1] slots, int rule):
    cdef sc_clash clash
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        clash = sc_first_clash(&run, &layout.atoms, <sc_rule> rule, &slots[0])
    finish(&run)
    return [(clash.atom[i], clash.copy[i]) for i in range(2)] if clash.found else None
