from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from subconf._core.run cimport begin, finish, sc_run

import numpy as np


cdef extern from "tally.h" nogil:
    ctypedef struct sc_network:
        bint slow_visits
    ctypedef struct sc_tally:
        void *cells
    ctypedef struct sc_combination:
        int32_t n_results
        int64_t reach
        const int64_t *first
        const int64_t *target
        const int64_t *weight
        const int64_t *divisor
    sc_network sc_network_of(sc_run *, int32_t, const int32_t *, int64_t, bint, const uint8_t *)
    void sc_network_free(sc_network *)
    sc_tally sc_tally_of(sc_run *, const sc_network *, int32_t, bint)
    bint sc_combine(sc_tally *, const sc_combination *, uint64_t *, uint64_t *)

cdef extern from "census_undirected.h" nogil:
    void sc_undirected_terms(sc_tally *, int)

cdef extern from "census_directed.h" nogil:
    void sc_directed_terms(sc_tally *, int, const void *)

cdef extern from "matcher.h" nogil:
    ctypedef struct sc_pattern:
        int32_t order, tail
        bint induced
        const uint32_t *links
        const uint8_t *below
        const int32_t *twins
        const int32_t *labels
        const int32_t *vertex_labels
    void sc_count_copies(sc_tally *, const sc_pattern *, const int32_t *)


cdef class Counter:
    cdef sc_combination combination
    cdef const int64_t[::1] first, target, weight, divisor
    cdef bint directed, per_vertex, searches

    def __init__(self, weights, divisors, bint directed, bint per_vertex):
        terms, results = np.nonzero(weights)
        self.first = np.searchsorted(terms, np.arange(len(weights) + 1))
        self.target, self.weight = results.copy(), weights[terms, results]
        self.divisor, self.directed, self.per_vertex = divisors, directed, per_vertex
        self.combination = sc_combination(
            len(divisors), np.abs(weights).sum(axis=0).max(), &self.first[0], &self.target[0],
            &self.weight[0], &self.divisor[0])

    cdef void add_terms(self, sc_tally *tally, const int32_t *labels) noexcept nogil:
        pass

    def __call__(self, const int32_t[:, ::1] edges, int32_t n_vertices, int threads,
                 const uint8_t[::1] layers=None, const int32_t[::1] labels=None):
        cdef const uint8_t *layer = NULL
        cdef const int32_t *label = NULL
        cdef sc_network network
        cdef sc_tally tally
        cdef sc_run run
        cdef bint wide
        shape = (n_vertices if self.per_vertex else 1, self.combination.n_results)
        low, high = np.empty(shape, np.int64), np.zeros(shape, np.int64)
        cdef int64_t[:, ::1] low_view = low, high_view = high
        if layers is not None:
            layer = &layers[0]
        if labels is not None:
            label = &labels[0]
        begin(&run, threads)
        with nogil:
            network = sc_network_of(&run, n_vertices, &edges[0, 0], edges.shape[0], self.directed,
                                    layer)
            network.slow_visits = self.searches
            tally = sc_tally_of(&run, &network, self.first.shape[0] - 1, self.per_vertex)
            self.add_terms(&tally, label)
            wide = sc_combine(&tally, &self.combination, <uint64_t *> &low_view[0, 0],
                              <uint64_t *> &high_view[0, 0])
            free(tally.cells)
            sc_network_free(&network)
        if finish(&run):
            return None
        if not wide:
            return low
        exact, large = low.view(np.uint64).astype(object), np.nonzero(high)
        exact[large] += high.view(np.uint64)[large].astype(object) << 64
        return exact


cdef class Census(Counter):
    cdef const int16_t[:, ::1] columns
    cdef int order

    def __init__(self, int order, columns, weights, divisors, bint per_vertex):
        Counter.__init__(self, weights, divisors, columns is not None, per_vertex)
        self.order, self.columns = order, columns

    cdef void add_terms(self, sc_tally *tally, const int32_t *labels) noexcept nogil:
        if self.directed:
            sc_directed_terms(tally, self.order, <const void *> &self.columns[0, 0])
        else:
            sc_undirected_terms(tally, self.order)


cdef class Matcher(Counter):
    cdef const uint32_t[:, ::1] links
    cdef const uint8_t[:, ::1] below
    cdef const int32_t[::1] twins, labels, orbits
    cdef sc_pattern pattern

    def __init__(self, plan, bint directed, bint per_vertex):
        width = plan.orbits.max() + 1 if per_vertex else 1
        Counter.__init__(self, np.eye(width, dtype=np.int64), np.ones(width, np.int64), directed,
                         per_vertex)
        self.searches = True
        self.links, self.below, self.twins = plan.links, plan.below, plan.twins
        self.labels, self.orbits = plan.labels, plan.orbits
        self.pattern = sc_pattern(
            len(plan.links), plan.tail, plan.induced, &self.links[0, 0], &self.below[0, 0],
            &self.twins[0], NULL, NULL)
        if plan.labels is not None:
            self.pattern.labels = &self.labels[0]

    cdef void add_terms(self, sc_tally *tally, const int32_t *labels) noexcept nogil:
        cdef sc_pattern pattern = self.pattern
        pattern.vertex_labels = labels
        sc_count_copies(tally, &pattern, &self.orbits[0])
