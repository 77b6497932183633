"""Wraps the kernels that search for a short cover: annealing, and greedy starts for it."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free

from subconf._core.run cimport begin, finish, sc_list, sc_run

import numpy as np


cdef extern from "cover/window.h":
    enum: SC_LARGEST_SHAPE
    enum: SC_MOST_LAYERS

cdef extern from "cover/annealing.h" nogil:
    ctypedef enum sc_pooling:
        SC_BY_ORBIT, SC_BY_ATOM, SC_IN_TOTAL, SC_BY_ROLE, SC_BY_COUNTS
    ctypedef struct sc_prior:
        sc_pooling pooling
        const double *prices
        const double *layer_prices
        const double *log_partitions
        int64_t n_partitions
        const double *rebates
        const int32_t *blocks
        const double *affinities
        int64_t n_blocks
    ctypedef struct sc_neighbour:
        pass
    ctypedef struct sc_schedule:
        double temperature, extra_copies, extra_edges, discount, decay, margin
        int64_t work
        int regions
    ctypedef struct sc_cover_task:
        int32_t n_vertices, n_edges
        bint directed, only_given
        const int64_t *start
        const sc_neighbour *neighbours
        const int32_t *ends
        const uint8_t *layers
        sc_prior prior
        int n_layers, max_order
        int64_t *done
    sc_list sc_search_cover(sc_run *, const sc_cover_task *, const sc_schedule *, uint64_t,
                            const int64_t *, int64_t, int32_t *, double *)

cdef extern from "cover/neighbours.h" nogil:
    void sc_list_neighbours(sc_run *, const sc_cover_task *, int64_t *, sc_neighbour *)

cdef extern from "cover/dense_cores.h" nogil:
    enum: SC_MOST_MEMBERS
    ctypedef struct sc_dense_copy:
        int32_t sizes[2]
        int32_t members[2][SC_MOST_MEMBERS]
    ctypedef struct sc_dense_task:
        int32_t n_vertices, words
        const uint64_t *links[2]
        uint64_t *open[2]
        int sides, max_order
        double edges_per_link
        int64_t work
        uint64_t seed
    sc_list sc_dense_cover(sc_run *, const sc_dense_task *)

cdef extern from "cover/large_bicliques.h" nogil:
    ctypedef struct sc_biclique_task:
        int32_t n_vertices, n_seeds
        int64_t n_edges, least_order, most_order, most_edges
        const int32_t *ends
        const int32_t *seeds
        bint directed
    sc_list sc_large_bicliques(sc_run *, const sc_biclique_task *)

LARGEST_SHAPE, MOST_LAYERS = SC_LARGEST_SHAPE, SC_MOST_LAYERS
_POOLINGS = {"orbit": SC_BY_ORBIT, "atom": SC_BY_ATOM, "total": SC_IN_TOTAL,
             "directed": SC_BY_ROLE, "counts": SC_BY_COUNTS}


def list_neighbours(const int32_t[:, ::1] edges, const uint8_t[::1] layers, int n_layers,
                    bint directed, int32_t n_vertices):
    cdef int64_t[::1] start = np.zeros(n_vertices + 1, np.int64)
    cdef int32_t[:, ::1] neighbours = np.empty((2 * edges.shape[0], 3), np.int32)
    cdef sc_cover_task task
    cdef sc_run run
    task.n_vertices, task.n_edges, task.directed = n_vertices, edges.shape[0], directed
    task.ends, task.layers, task.n_layers = &edges[0, 0], &layers[0], n_layers
    begin(&run, 1)
    with nogil:
        sc_list_neighbours(&run, &task, &start[0], <sc_neighbour *> &neighbours[0, 0])
    finish(&run)
    return np.asarray(start), np.asarray(neighbours)[:start[n_vertices]]


def search_cover(const int32_t[:, ::1] edges, const uint8_t[::1] layers, int n_layers,
                 bint directed, const int64_t[::1] start, const int32_t[:, ::1] neighbours,
                 const int64_t[::1] records, int32_t[::1] holders, *, str constrain,
                 const double[:, ::1] prices, const double[::1] layer_prices,
                 const double[::1] log_partitions, const double[:, :, ::1] rebates,
                 const int32_t[::1] blocks, const double[:, ::1] affinities, int max_order,
                 bint only_given, sc_schedule schedule, uint64_t seed, int threads,
                 int64_t[::1] done):
    cdef sc_cover_task task
    cdef sc_list found
    cdef double length = 0
    cdef sc_run run
    task.n_vertices, task.n_edges, task.directed = start.shape[0] - 1, edges.shape[0], directed
    task.start, task.ends = &start[0], &edges[0, 0]
    task.neighbours = <const sc_neighbour *> &neighbours[0, 0]
    task.prior.pooling, task.prior.prices = _POOLINGS[constrain], &prices[0, 0]
    task.prior.log_partitions = &log_partitions[0]
    task.prior.n_partitions = log_partitions.shape[0]
    task.prior.rebates, task.prior.blocks = NULL, NULL
    if rebates is not None:
        task.prior.rebates = &rebates[0, 0, 0]
    if blocks is not None:
        task.prior.blocks, task.prior.affinities = &blocks[0], &affinities[0, 0]
        task.prior.n_blocks = affinities.shape[0]
    task.layers, task.n_layers, task.prior.layer_prices = &layers[0], n_layers, &layer_prices[0]
    task.max_order, task.only_given, task.done = max_order, only_given, &done[0]
    begin(&run, threads)
    with nogil:
        found = sc_search_cover(&run, &task, &schedule, seed, &records[0], records.shape[0],
                                &holders[0], &length)
    try:
        finish(&run)
        if not found.count:
            return np.empty(0, np.int64), length
        return np.array(<int64_t[:found.count]> found.items), length
    finally:
        free(found.items)


def dense_cover(const uint64_t[:, :, ::1] links, *, int sides, int max_order,
                double edges_per_link, int64_t work, uint64_t seed):
    cdef uint64_t[:, :, ::1] unheld = np.array(links)
    cdef sc_dense_task task
    cdef sc_list found
    cdef sc_run run
    cdef int last = links.shape[0] - 1
    task.n_vertices, task.words = links.shape[1], links.shape[2]
    task.links[0], task.open[0] = &links[0, 0, 0], &unheld[0, 0, 0]
    task.links[1], task.open[1] = &links[last, 0, 0], &unheld[last, 0, 0]
    task.sides, task.max_order, task.edges_per_link = sides, max_order, edges_per_link
    task.work, task.seed = work, seed
    begin(&run, 1)
    with nogil:
        found = sc_dense_cover(&run, &task)
    cdef sc_dense_copy *copies = <sc_dense_copy *> found.items
    try:
        finish(&run)
        return [[[copies[i].members[side][j] for j in range(copies[i].sizes[side])]
                 for side in range(2)] for i in range(found.count)]
    finally:
        free(found.items)


def large_bicliques(const int32_t[:, ::1] edges, int32_t n_vertices, bint directed,
                    const int32_t[::1] seeds, *, int64_t most_order, int64_t most_edges):
    cdef sc_biclique_task task
    cdef sc_list found
    cdef sc_run run
    task.n_vertices, task.n_edges, task.directed = n_vertices, edges.shape[0], directed
    task.ends, task.seeds, task.n_seeds = &edges[0, 0], &seeds[0], seeds.shape[0]
    task.least_order, task.most_order = SC_LARGEST_SHAPE + 1, most_order
    task.most_edges = most_edges
    begin(&run, 1)
    with nogil:
        found = sc_large_bicliques(&run, &task)
    try:
        finish(&run)
        records = np.array(<int32_t[:found.count]> found.items) if found.count else ()
    finally:
        free(found.items)
    sides = []
    while len(records):
        few, many, records = np.split(records[2:], records[:2].cumsum())
        sides.append((few, many))
    return sides
