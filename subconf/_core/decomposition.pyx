"""Wraps csrc/motifs/decomposition. decomposition.pyi documents what Python sees."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free

from subconf._core.counters cimport Adjacency, Counter, sc_adjacency, sc_counters
from subconf._core.run cimport begin, finish, sc_list, sc_run

import numpy as np


cdef extern from "motifs/decomposition/expansion.h" nogil:
    ctypedef struct sc_shape:
        pass
    ctypedef struct sc_request:
        int32_t n_motifs
        const sc_shape *motifs
        bint induced, rooted
        int32_t n_labels
        const uint8_t *joined
    ctypedef struct sc_expansion:
        sc_list shapes, summands
    sc_expansion sc_expand_motif(sc_run *, const sc_request *, int32_t)

cdef extern from "motifs/decomposition/planner.h" nogil:
    ctypedef struct sc_program:
        int32_t n_instructions, n_outputs, n_vectors, n_tables
    sc_program sc_plan_program(sc_run *, const sc_shape *, int32_t, bint)
    void sc_program_free(sc_program *)

cdef extern from "motifs/decomposition/homomorphisms.h" nogil:
    void sc_count_homomorphisms(sc_counters *, const sc_program *, const uint8_t *)
    double sc_homomorphism_steps(sc_run *, const sc_adjacency *, const sc_program *,
                                 const uint8_t *)


def expand(const uint8_t[:, :, ::1] motifs, bint induced, bint rooted,
           const uint8_t[:, ::1] joined, int32_t max_shapes):
    cdef sc_request request = sc_request(
        motifs.shape[0], <const sc_shape *> &motifs[0, 0, 0], induced, rooted, joined.shape[0],
        &joined[0, 0])
    cdef sc_expansion found
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        found = sc_expand_motif(&run, &request, max_shapes)
    try:
        if finish(&run):
            return None
        if not found.summands.count:
            return np.zeros((0, 2, 8), np.uint8), np.zeros((0, 3), np.int64)
        return (np.array(<uint8_t[:found.shapes.count, :2, :8]> found.shapes.items),
                np.array(<int64_t[:found.summands.count, :3]> found.summands.items))
    finally:
        free(found.shapes.items)
        free(found.summands.items)


cdef class Program(Counter):
    cdef sc_program program

    def __init__(self, const uint8_t[:, :, ::1] shapes, summands, divisors, bint rooted):
        Counter.__init__(self, summands, shapes.shape[0], divisors, rooted)
        self.slow_visits, self.label_size = True, sizeof(uint8_t)
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            self.program = sc_plan_program(
                &run, <const sc_shape *> &shapes[0, 0, 0], shapes.shape[0], rooted)
        finish(&run)

    def __dealloc__(self):
        sc_program_free(&self.program)

    @property
    def sizes(self):
        return (self.program.n_instructions, self.program.n_outputs, self.program.n_vectors,
                self.program.n_tables)

    cdef void add_terms(self, sc_counters *counters, const void *labels) noexcept nogil:
        sc_count_homomorphisms(counters, &self.program, <const uint8_t *> labels)

    def steps(self, Adjacency graph not None, const uint8_t[::1] labels):
        cdef double steps
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            steps = sc_homomorphism_steps(&run, &graph.lists, &self.program, &labels[0])
        finish(&run)
        return steps
