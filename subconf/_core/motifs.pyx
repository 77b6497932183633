"""Wraps csrc/motifs. motifs.pyi documents what Python sees."""

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint32_t
from libc.stdlib cimport free

from subconf._core.counters cimport (
    Adjacency, Counter, array_owning, lists_of, sc_adjacency, sc_counters, start_of)
from subconf._core.run cimport begin, finish, sc_list, sc_outcome, sc_run

import numpy as np


cdef extern from "motifs/census/undirected.h" nogil:
    void sc_undirected_terms(sc_counters *, int)

cdef extern from "motifs/census/directed.h" nogil:
    void sc_directed_terms(sc_counters *, int, const void *)

cdef extern from "motifs/subgraph_search.h" nogil:
    ctypedef struct sc_pattern:
        int32_t order, n_bulk
        bint induced
        const uint32_t *links
        const uint8_t *below
        const int32_t *n_equivalent
        const int32_t *labels
        const int32_t *vertex_labels
        int32_t spare_bits
    ctypedef struct sc_search_size:
        double steps, copies
    sc_search_size sc_estimate_search(sc_run *, const sc_adjacency *, const sc_pattern *, int)
    void sc_count_copies(sc_counters *, const sc_pattern *, const int32_t *)

cdef extern from "motifs/clique_count.h" nogil:
    double sc_clique_steps(sc_run *, const sc_adjacency *, int32_t, int)

cdef extern from "motifs/listing.h" nogil:
    sc_list sc_list_copies(sc_run *, const sc_adjacency *, const sc_pattern *, const int32_t *,
                           int64_t)

cdef extern from "motifs/weighing.h" nogil:
    ctypedef struct sc_weights:
        double *values
        int32_t width
        bint directed
    void sc_place_weights(sc_run *, const sc_adjacency *, const int32_t *, int64_t, const uint8_t *,
                          const double *, sc_weights)
    double sc_weigh_copies(sc_run *, const sc_adjacency *, const sc_pattern *, sc_weights)


def clique_steps(Adjacency graph not None, int32_t order, int n_paths):
    cdef double steps
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        steps = sc_clique_steps(&run, &graph.lists, order, n_paths)
    finish(&run)
    return steps


def weights_by_entry(Adjacency graph not None, weights, int32_t n_layers):
    table = np.zeros((graph.lists.start[graph.lists.n], n_layers * (1 + graph.directed)))
    cdef sc_weights placed = weights_of(graph, table)
    cdef const int32_t *ends = <int32_t *> start_of(graph.edges, 4)
    cdef const uint8_t *layer = <uint8_t *> start_of(graph.layers, 1)
    cdef const double *weight = <double *> start_of(weights, 8)
    cdef int64_t n_edges = len(weights)
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        sc_place_weights(&run, &graph.lists, ends, n_edges, layer, weight, placed)
    finish(&run)
    return table


cdef sc_weights weights_of(Adjacency graph, table) except *:
    return sc_weights(<double *> start_of(table, 8), table.shape[1], graph.directed)


cdef class Census(Counter):
    cdef const int16_t[:, ::1] columns
    cdef int order

    def __init__(self, int order, columns, weights, divisors, bint per_vertex):
        summands = np.column_stack([*np.nonzero(weights), weights[weights != 0]])
        Counter.__init__(self, summands, len(weights), divisors, per_vertex)
        self.order, self.columns = order, columns

    cdef void add_terms(self, sc_counters *counters, const void *labels) noexcept nogil:
        if self.columns is None:
            sc_undirected_terms(counters, self.order)
        else:
            sc_directed_terms(counters, self.order, <const void *> &self.columns[0, 0])


cdef class Matcher(Counter):
    cdef const uint32_t[:, ::1] links
    cdef const uint8_t[:, ::1] below
    cdef const int32_t[::1] n_equivalent, labels, orbits, positions
    cdef sc_pattern pattern

    def __init__(self, plan, bint per_vertex):
        terms = np.arange(plan.orbits.max() + 1 if per_vertex else 1, dtype=np.int64)
        ones = np.ones_like(terms)
        Counter.__init__(self, np.column_stack([terms, terms, ones]), len(terms), ones, per_vertex)
        self.slow_visits, self.label_size = True, sizeof(int32_t)
        self.links, self.below, self.n_equivalent = plan.links, plan.below, plan.n_equivalent
        self.labels, self.orbits = plan.labels, plan.orbits
        self.positions = np.array(plan.positions, np.int32)
        self.pattern = sc_pattern(
            len(plan.links), plan.n_bulk, plan.induced, &self.links[0, 0], &self.below[0, 0],
            &self.n_equivalent[0], NULL, NULL, plan.spare_bits)
        if plan.labels is not None:
            self.pattern.labels = &self.labels[0]

    cdef sc_pattern pattern_for(self, const void *labels) noexcept nogil:
        cdef sc_pattern pattern = self.pattern
        pattern.vertex_labels = <const int32_t *> labels
        return pattern

    cdef void add_terms(self, sc_counters *counters, const void *labels) noexcept nogil:
        cdef sc_pattern pattern = self.pattern_for(labels)
        sc_count_copies(counters, &pattern, &self.orbits[0])

    def estimate(self, Adjacency graph not None, labels, int n_paths):
        cdef sc_pattern pattern = self.pattern_for(start_of(labels, 4))
        cdef sc_search_size size
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            size = sc_estimate_search(&run, &graph.lists, &pattern, n_paths)
        finish(&run)
        return size.steps, size.copies

    def copies(self, Adjacency graph not None, int threads, labels, int64_t most, done):
        cdef sc_pattern pattern = self.pattern_for(start_of(labels, 4))
        cdef sc_adjacency lists = lists_of(graph, not graph.lists.oriented, done)
        cdef sc_list rows
        cdef sc_run run
        begin(&run, threads)
        with nogil:
            rows = sc_list_copies(&run, &lists, &pattern, &self.positions[0], most)
            if sc_outcome(&run) or not rows.count:
                free(rows.items)
        if finish(&run):
            return None
        if not rows.count:
            return np.empty((0, pattern.order), np.int32)
        return array_owning(rows.items, rows.count, pattern.order, np.int32)

    def weigh(self, Adjacency graph not None, int threads, labels, table, done):
        cdef sc_pattern pattern = self.pattern_for(start_of(labels, 4))
        cdef sc_adjacency lists = lists_of(graph, True, done)
        cdef sc_weights weights = weights_of(graph, table)
        cdef double total
        cdef sc_run run
        begin(&run, threads)
        with nogil:
            total = sc_weigh_copies(&run, &lists, &pattern, weights)
        finish(&run)
        return total
