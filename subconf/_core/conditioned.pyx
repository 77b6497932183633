"""Wraps the Markov chains on graphs that meet further conditions, and on their weights."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from subconf._core.run cimport begin, finish, sc_run

import numpy as np


cdef extern from "conditioned/chain.h" nogil:
    enum:
        SC_SENDS, SC_RECEIVES, SC_FIRST_RANGE, SC_MOVED, SC_HELD_BACK
    ctypedef struct sc_role:
        pass
    ctypedef struct sc_stub:
        pass
    ctypedef struct sc_conditions:
        bint loops
        int32_t least_components, most_components
        const int64_t *forbidden_start
        const int32_t *forbidden
        int32_t n_ranges, n_dimensions
        const double *positions
        const double *range_start
        int32_t n_colours
        const int32_t *triangle_tally
        int32_t n_tallies
    ctypedef struct sc_conditioned:
        int32_t n_vertices, n_stubs, n_fixed
        const sc_role *roles
        const int32_t *first
        const int32_t *order
        const int32_t *pool_start
        const int64_t *member_start
        const int32_t *members
        bint directed
        sc_conditions conditions
    ctypedef struct sc_walk:
        uint64_t seed
        int64_t visits, longest_excursion, most_steps
        const double *penalties
        const double *length_costs
        int32_t place, direction
        int64_t steps, visited
        int64_t *steps_off
        uint8_t *flags
    void sc_run_conditioned(sc_run *, const sc_conditioned *, sc_stub *, sc_walk *)
    void sc_write_copies(const sc_role *, const sc_stub *, int32_t, int64_t *, int32_t *)

cdef extern from "conditioned/readings.h" nogil:
    int32_t sc_count_components(sc_run *, const sc_conditioned *, sc_stub *)
    void sc_total_lengths(sc_run *, const sc_conditioned *, const sc_stub *, double *)
    void sc_find_kept(sc_run *, const sc_conditioned *, sc_stub *, sc_stub *, uint8_t *)

cdef extern from "conditioned/cycles.h" nogil:
    ctypedef struct sc_stub_run:
        pass
    ctypedef struct sc_walkable:
        int32_t n_edges
        const sc_stub_run *own
        const sc_stub_run *other
        const int32_t *edge
    int32_t sc_find_cycles(sc_run *, const sc_walkable *, int, int64_t, uint64_t, int32_t *)
    void sc_move_weights(const int32_t *, int32_t, int, uint64_t, uint64_t, double *)

SENDS, RECEIVES, FIRST_RANGE = SC_SENDS, SC_RECEIVES, SC_FIRST_RANGE
MOVED, HELD_BACK = SC_MOVED, SC_HELD_BACK


cdef class Walker:
    cdef sc_conditioned model
    cdef list arrays

    def __init__(self, const int32_t[:, ::1] roles, const int32_t[::1] first,
                 const int32_t[::1] order, const int32_t[::1] pool_start,
                 const int64_t[::1] member_start, const int32_t[::1] members, bint directed,
                 bint loops):
        self.arrays = [roles, first, order, pool_start, member_start, members]
        self.model.n_vertices, self.model.n_stubs = first.shape[0] - 1, order.shape[0]
        self.model.n_fixed = first[first.shape[0] - 1]
        self.model.roles, self.model.first = <const sc_role *> &roles[0, 0], &first[0]
        self.model.order, self.model.pool_start = &order[0], &pool_start[0]
        self.model.member_start, self.model.members = &member_start[0], &members[0]
        self.model.directed, self.model.conditions.loops = directed, loops
        self.model.conditions.n_tallies = SC_FIRST_RANGE

    @property
    def n_tallies(self):
        return self.model.conditions.n_tallies

    @property
    def most_components(self):
        return self.model.conditions.most_components

    def limit_components(self, int32_t[:, ::1] stubs, bint equal):
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            self.model.conditions.most_components = sc_count_components(
                &run, &self.model, <sc_stub *> &stubs[0, 0])
        finish(&run)
        self.model.conditions.least_components = self.most_components if equal else 0

    def forbid(self, const int64_t[::1] start, const int32_t[::1] targets):
        self.arrays += [start, targets]
        self.model.conditions.forbidden_start = &start[0]
        self.model.conditions.forbidden = &targets[0]

    def keep_lengths(self, const double[:, ::1] positions, const double[::1] range_start,
                     bint tallied):
        cdef sc_conditions *conditions = &self.model.conditions
        self.arrays += [positions, range_start]
        conditions.positions, conditions.n_dimensions = &positions[0, 0], positions.shape[1]
        conditions.range_start, conditions.n_ranges = &range_start[0], range_start.shape[0]
        conditions.n_tallies += conditions.n_ranges * tallied

    def keep_triangles(self, classes):
        cdef sc_conditions *conditions = &self.model.conditions
        cdef const int32_t[:, :, ::1] tally = classes + np.int32(conditions.n_tallies)
        self.arrays.append(tally)
        conditions.triangle_tally, conditions.n_colours = &tally[0, 0, 0], tally.shape[0]
        conditions.n_tallies += classes.max() + 1

    def run(self, int32_t[:, ::1] stubs, uint64_t seed, int64_t visits, int64_t longest_excursion,
            int64_t most_steps, const double[:, ::1] penalties, uint8_t[::1] flags,
            cursor, const double[:, :, ::1] length_costs):
        steps_off = np.zeros((self.n_tallies, 2), np.int64)
        cdef int64_t[:, ::1] off = steps_off
        cdef sc_walk walk = sc_walk(seed, visits, longest_excursion, most_steps, &penalties[0, 0],
                                    NULL, cursor[0], cursor[1], 0, 0, &off[0, 0], NULL)
        if length_costs is not None:
            walk.length_costs = &length_costs[0, 0, 0]
        if flags is not None:
            walk.flags = &flags[0]
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            sc_run_conditioned(&run, &self.model, <sc_stub *> &stubs[0, 0], &walk)
        finish(&run)
        return walk.steps, walk.visited, steps_off, (walk.place, walk.direction)

    def total_lengths(self, const int32_t[:, ::1] stubs, n_kinds):
        totals = np.zeros((n_kinds, self.model.conditions.n_ranges, 3))
        cdef double[:, :, ::1] out = totals
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            sc_total_lengths(&run, &self.model, <const sc_stub *> &stubs[0, 0], &out[0, 0, 0])
        finish(&run)
        return totals

    def kept(self, int32_t[:, ::1] start, int32_t[:, ::1] stubs):
        kept = np.empty(start.shape[0], bool)
        cdef uint8_t[::1] out = kept.view(np.uint8)
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            sc_find_kept(&run, &self.model, <sc_stub *> &start[0, 0], <sc_stub *> &stubs[0, 0],
                         &out[0])
        finish(&run)
        return kept

    def copies(self, const int32_t[:, ::1] stubs, const int64_t[::1] slot_start):
        cdef int64_t[::1] next_slot = np.array(slot_start)
        slots = np.empty(stubs.shape[0], np.int32)
        cdef int32_t[::1] out = slots
        with nogil:
            sc_write_copies(self.model.roles, <const sc_stub *> &stubs[0, 0], self.model.n_stubs,
                            &next_slot[0], &out[0])
        return slots


def find_cycles(const int32_t[:, ::1] own, const int32_t[:, ::1] other, const int32_t[::1] edge,
                int length, int64_t n_walks, uint64_t seed):
    cdef sc_walkable graph = sc_walkable(edge.shape[0] // 2, <const sc_stub_run *> &own[0, 0],
                                         <const sc_stub_run *> &other[0, 0], &edge[0])
    cycles = np.empty(graph.n_edges, np.int32)
    cdef int32_t[::1] out = cycles
    cdef int32_t n_cycles
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        n_cycles = sc_find_cycles(&run, &graph, length, n_walks, seed, &out[0])
    finish(&run)
    return cycles[:n_cycles * length].reshape(-1, length).copy()


def move_weights(double[::1] weights, rounds, uint64_t seed):
    cdef const int32_t[:, ::1] cycles
    cdef uint64_t stream = 0
    for cycles in rounds:
        with nogil:
            sc_move_weights(&cycles[0, 0], cycles.shape[0], cycles.shape[1], seed, stream,
                            &weights[0])
        stream += 1
        PyErr_CheckSignals()
