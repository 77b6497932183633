"""Wraps csrc/motifs/walk. walk.pyi documents what Python sees."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from subconf._core.counters cimport Adjacency, lists_of, sc_adjacency, start_of
from subconf._core.run cimport begin, finish, sc_list, sc_run

import numpy as np


cdef extern from "base/run.h" nogil:
    bint sc_stopped_every(sc_run *, int64_t, int64_t)

cdef extern from "motifs/walk/connected_sets.h" nogil:
    ctypedef bint c_bool "bool"
    ctypedef struct sc_format:
        int order, colour_bits, link_bits
        bint directed, hypergraph
    ctypedef struct sc_code:
        pass
    ctypedef struct sc_cell:
        pass
    ctypedef struct sc_census:
        sc_run *run
        sc_format format
        int64_t max_cells
    sc_code sc_code_of(const sc_cell *)
    sc_cell sc_cell_of(sc_code)
    bint sc_is_connected(const sc_format *, sc_code)
    sc_code sc_canonical(const sc_format *, sc_code, int8_t *, int8_t *)
    void sc_census_by_vertex(sc_census *, const sc_cell *, int64_t, uint64_t *, int64_t)
    sc_list sc_census_result(sc_census *)
    void sc_walk(sc_census *, const sc_adjacency *, const int32_t *)
    double sc_walk_steps(sc_census *, const sc_adjacency *, const int32_t *, bint, int, c_bool *)

cdef extern from "motifs/walk/hyperedges.h" nogil:
    ctypedef struct sc_hyperedges:
        const int32_t *rows
        int64_t count
    void sc_add_hyperedges(sc_census *, const sc_adjacency *, const int32_t *, sc_hyperedges,
                           sc_hyperedges)


cdef sc_format format_of(given) except *:
    return sc_format(given.order, given.colour_bits, given.link_bits, given.directed,
                     given.hypergraph)


cdef sc_hyperedges hyperedges_of(rows) except *:
    return sc_hyperedges(<int32_t *> start_of(rows, 4), 0 if rows is None else len(rows))


def canonical(form, const uint64_t[:, ::1] cells not None):
    cdef sc_format format = format_of(form)
    cdef int64_t i, n = cells.shape[0]
    result = np.zeros((n, 3), np.uint64)
    orders, orbits = np.zeros((2, n, format.order), np.int8)
    cdef uint64_t[:, ::1] codes = result
    cdef int8_t[:, ::1] order = orders, orbit = orbits
    cdef sc_code code
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        for i in range(n):
            if sc_stopped_every(&run, i + 1, 1024):
                break
            code = sc_code_of(<sc_cell *> &cells[i, 0])
            if sc_is_connected(&format, code):
                code = sc_canonical(&format, code, &order[i, 0], &orbit[i, 0])
                (<sc_cell *> &codes[i, 0])[0] = sc_cell_of(code)
    finish(&run)
    return result, orders, orbits


cdef class Walk:
    cdef sc_format format
    cdef Adjacency graph
    cdef object colours, triples, quadruples
    cdef readonly c_bool in_pages

    def __init__(self, form, Adjacency graph not None, colours, triples=None, quadruples=None):
        self.format, self.graph, self.colours = format_of(form), graph, colours
        self.triples, self.quadruples = triples, quadruples

    cdef sc_census census(self, sc_run *run, int64_t max_cells) noexcept:
        cdef sc_census census
        memset(&census, 0, sizeof(census))
        census.run, census.format, census.max_cells = run, self.format, max_cells
        return census

    def steps(self, bint per_vertex, int n_paths):
        cdef const int32_t *colours = <int32_t *> start_of(self.colours, 4)
        cdef double steps
        cdef sc_run run
        begin(&run, 1)
        cdef sc_census census = self.census(&run, 0)
        with nogil:
            steps = sc_walk_steps(&census, &self.graph.lists, colours, per_vertex, n_paths,
                                  &self.in_pages)
        finish(&run)
        return steps

    def __call__(self, int threads, int64_t max_cells, done,
                 const uint64_t[:, ::1] motifs=None, int64_t[:, ::1] by_vertex=None):
        cdef const int32_t *colours = <int32_t *> start_of(self.colours, 4)
        cdef sc_hyperedges triples = hyperedges_of(self.triples)
        cdef sc_hyperedges quadruples = hyperedges_of(self.quadruples)
        cdef sc_adjacency graph = lists_of(self.graph, False, done)
        cdef sc_list found
        cdef sc_run run
        begin(&run, threads)
        cdef sc_census census = self.census(&run, max_cells)
        with nogil:
            if by_vertex is not None:
                sc_census_by_vertex(&census, <sc_cell *> &motifs[0, 0], motifs.shape[0],
                                    <uint64_t *> &by_vertex[0, 0], by_vertex.shape[1])
            sc_walk(&census, &graph, colours)
            if self.format.hypergraph:
                sc_add_hyperedges(&census, &graph, colours, triples, quadruples)
            found = sc_census_result(&census)
        try:
            if finish(&run):
                return None
            result = np.empty((found.count, 3), np.uint64)
            if found.count:
                memcpy(start_of(result, 8), found.items, found.count * sizeof(sc_cell))
            return result
        finally:
            free(found.items)
