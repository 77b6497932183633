from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport free

from subconf._core.run cimport begin, finish, sc_list, sc_run

import numpy as np


cdef extern from "window.h":
    enum: SC_LARGEST_SHAPE

cdef extern from "cover.h" nogil:
    ctypedef enum sc_pooling:
        SC_BY_ORBIT, SC_BY_ATOM, SC_IN_TOTAL, SC_BY_ROLE, SC_BY_COUNTS
    ctypedef struct sc_prior:
        sc_pooling pooling
        const double *prices
        const double *log_partitions
        int64_t n_partitions
    ctypedef struct sc_neighbour:
        pass
    ctypedef struct sc_schedule:
        double temperature, copies, edges, discount, haste, margin
        int64_t work
    ctypedef struct sc_cover_task:
        int32_t n_vertices, n_edges
        bint directed, only_given
        const int64_t *start
        const sc_neighbour *neighbours
        const int32_t *ends
        sc_prior prior
        int max_order
        sc_schedule schedule
        uint64_t seed
    sc_list sc_search_cover(sc_run *, const sc_cover_task *, const int64_t *, int64_t, int32_t *,
                            double *)

LARGEST_SHAPE = SC_LARGEST_SHAPE
_POOLINGS = {"orbit": SC_BY_ORBIT, "atom": SC_BY_ATOM, "total": SC_IN_TOTAL,
             "directed": SC_BY_ROLE, "counts": SC_BY_COUNTS}


def search_cover(const int32_t[:, ::1] edges, bint directed, const int64_t[::1] start,
                 const int32_t[:, ::1] neighbours, const int64_t[::1] records,
                 int32_t[::1] holders, *, str constrain, const double[:, ::1] prices,
                 const double[::1] log_partitions, int max_order, bint only_given,
                 sc_schedule schedule, uint64_t seed):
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
    task.max_order, task.only_given = max_order, only_given
    task.schedule, task.seed = schedule, seed
    begin(&run, 1)
    with nogil:
        found = sc_search_cover(&run, &task, &records[0], records.shape[0], &holders[0],
                                &length)
    try:
        finish(&run)
        if not found.count:
            return np.empty(0, np.int64), length
        return np.array(<int64_t[:found.count]> found.items), length
    finally:
        free(found.items)
