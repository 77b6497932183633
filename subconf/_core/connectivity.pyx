"""Wraps the kernels that measure components, distances and cores."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from subconf._core.run cimport begin, finish, sc_run

import numpy as np


cdef extern from "graph/connectivity.h" nogil:
    ctypedef struct sc_edge_list:
        int32_t n_vertices
        int64_t n_edges
        const int32_t *ends
    void sc_join_components(sc_run *, sc_edge_list, int32_t *)
    void sc_percolate(sc_run *, sc_edge_list, int64_t, uint64_t, double *)
    double sc_mean_outbreak(sc_run *, sc_edge_list, double, int64_t, uint64_t)
    void sc_count_distances(sc_run *, sc_edge_list, const int32_t *, int64_t, int64_t *)
    void sc_core_numbers(sc_run *, sc_edge_list, int32_t *)


def join_components(const int32_t[:, ::1] edges, int32_t[::1] forest):
    cdef sc_edge_list graph = sc_edge_list(forest.shape[0], edges.shape[0], &edges[0, 0])
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        sc_join_components(&run, graph, &forest[0])
    finish(&run)


def percolate(const int32_t[:, ::1] edges, int32_t n_vertices, int64_t runs, uint64_t seed):
    cdef double[::1] largest = np.zeros(edges.shape[0] + 1)
    cdef sc_edge_list graph = sc_edge_list(n_vertices, edges.shape[0], &edges[0, 0])
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        sc_percolate(&run, graph, runs, seed, &largest[0])
    finish(&run)
    return np.asarray(largest) / runs


def mean_outbreak(const int32_t[:, ::1] edges, int32_t n_vertices, double probability,
                  int64_t runs, uint64_t seed):
    cdef sc_edge_list graph = sc_edge_list(n_vertices, edges.shape[0], &edges[0, 0])
    cdef double size
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        size = sc_mean_outbreak(&run, graph, probability, runs, seed)
    finish(&run)
    return size


def count_distances(const int32_t[:, ::1] edges, int32_t n_vertices, const int32_t[::1] sources):
    cdef int64_t[::1] pairs = np.zeros(n_vertices, np.int64)
    cdef sc_edge_list graph = sc_edge_list(n_vertices, edges.shape[0], &edges[0, 0])
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        sc_count_distances(&run, graph, &sources[0], sources.shape[0], &pairs[0])
    finish(&run)
    return np.asarray(pairs)


def core_numbers(const int32_t[:, ::1] edges, int32_t n_vertices):
    cdef int32_t[::1] core = np.empty(n_vertices, np.int32)
    cdef sc_edge_list graph = sc_edge_list(n_vertices, edges.shape[0], &edges[0, 0])
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        sc_core_numbers(&run, graph, &core[0])
    finish(&run)
    return np.asarray(core)
