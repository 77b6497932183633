"""Wraps csrc/graph/adjacency and csrc/motifs/counters. counters.pyi documents what Python sees."""

from cpython.exc cimport PyErr_CheckSignals
from cython.view cimport array
from libc.stdlib cimport free

from subconf._core.run cimport begin, finish, sc_outcome

import numpy as np


cdef extern from "motifs/counters.h" nogil:
    sc_adjacency sc_adjacency_of(sc_run *, int32_t, const int32_t *, int64_t, bint, const uint8_t *)
    sc_adjacency sc_oriented_adjacency_of(sc_run *, int32_t, const int32_t *, int64_t)
    void sc_adjacency_free(sc_adjacency *)
    sc_counters sc_counters_of(sc_run *, const sc_adjacency *, int32_t, bint)
    void sc_counters_free(sc_counters *)
    uint64_t *sc_combine(sc_counters *, const sc_combination *, uint64_t *)


cdef enum:
    SLICE = 1 << 20  # About so many counts are converted between checks for Ctrl-C.
    INTEGER_BYTES = 48  # For a count's low half, its Python integer and the pointer to that.

cdef object empty = np.empty, INT64 = np.dtype(np.int64)


cdef object array_owning(void *memory, int64_t rows, int64_t columns, dtype):
    """Return an array that uses this memory and later frees it. The shape must not be empty."""
    dtype = np.dtype(dtype)
    cdef array owner = array((rows, columns), dtype.itemsize, dtype.char, allocate_buffer=False)
    owner.data, owner.callback_free_data = <char *> memory, free
    return np.asarray(owner)


cdef object as_python_integers(low, high):
    """Join the halves of counts, some of which are 2^63 or more, a few rows at a time."""
    from subconf._core.runtime import require_memory
    require_memory(INTEGER_BYTES * low.size, "holding counts that do not fit in 64 bits")
    exact, step = empty(low.shape, object), SLICE // low.shape[1] + 1
    for first in range(0, len(low), step):
        rows, upper = exact[first:first + step], high[first:first + step]
        rows[:] = low[first:first + step]
        rows[upper > 0] += upper[upper > 0].astype(object) << 64
        PyErr_CheckSignals()
    return exact


cdef class Adjacency:
    def __cinit__(self, edges, int32_t n_vertices, bint directed, layers=None, bint oriented=False):
        self.edges, self.layers, self.directed = edges, layers, directed
        cdef const int32_t *ends = <int32_t *> start_of(edges, 4)
        cdef const uint8_t *layer = <uint8_t *> start_of(layers, 1)
        cdef int64_t n_edges = len(edges)
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            if oriented:
                self.lists = sc_oriented_adjacency_of(&run, n_vertices, ends, n_edges)
            else:
                self.lists = sc_adjacency_of(&run, n_vertices, ends, n_edges, directed, layer)
        finish(&run)

    def __dealloc__(self):
        sc_adjacency_free(&self.lists)


cdef class Counter:
    def __init__(self, summands, Py_ssize_t n_terms, divisors, bint per_vertex):
        term, target, weight = summands[np.argsort(summands[:, 0], kind="stable")].T.copy()
        self.first = np.searchsorted(term, np.arange(n_terms + 1))
        self.target, self.weight, self.divisor = target, weight, divisors
        self.per_vertex = per_vertex
        self.combination = sc_combination(
            len(divisors), int(np.bincount(target, np.abs(weight)).max()), &self.first[0],
            &self.target[0], &self.weight[0], &self.divisor[0])

    cdef void add_terms(self, sc_counters *counters, const void *labels) noexcept nogil:
        pass

    def __call__(self, Adjacency graph not None, int threads, labels=None, done=None):
        cdef sc_adjacency lists = lists_of(graph, self.slow_visits, done)
        cdef int64_t rows = lists.n if self.per_vertex else 1
        low = empty((rows, self.combination.n_results), INT64)
        cdef const void *label = start_of(labels, self.label_size)
        cdef uint64_t *results = <uint64_t *> start_of(low, 8)
        cdef uint64_t *high_halves
        cdef sc_counters counters
        cdef sc_run run
        begin(&run, threads)
        with nogil:
            counters = sc_counters_of(&run, &lists, self.first.shape[0] - 1, self.per_vertex)
            self.add_terms(&counters, label)
            high_halves = sc_combine(&counters, &self.combination, results)
            sc_counters_free(&counters)
            if sc_outcome(&run):
                free(high_halves)
        if finish(&run):
            return None
        if not high_halves:
            return low
        high = array_owning(high_halves, rows, self.combination.n_results, np.uint64)
        return as_python_integers(low.view(np.uint64), high)
