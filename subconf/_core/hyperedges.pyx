"""Wraps the kernel that rewires the hyperedges of a look-alike."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from subconf._core.run cimport begin, finish, sc_run

import numpy as np


cdef extern from "look_alike/hyperedges.h" nogil:
    enum:
        SC_MOST_LAYERS, SC_HYPEREDGE_COUNTS
    ctypedef struct sc_hyperedges:
        int32_t n_vertices, n_patches, n_hyperedges
        const int64_t *member_start
        const int64_t *hyperedge_start
        const int32_t *vertex
        const int32_t *block
        const double *score
        const int64_t *slot_start
        const int32_t *layer
        int32_t n_layers
        const int32_t *role
        int32_t *member
    ctypedef struct sc_exchanging:
        const double *target
        const double *stiffness
        double real_share, real_price
        bint repeats
        double tries
        uint64_t seed
        const int32_t *also_real
        int64_t n_also_real
        int32_t n_whole
    double sc_rewire_hyperedges(sc_run *, sc_hyperedges, sc_exchanging, double *)

MOST_LAYERS, N_COUNTS = SC_MOST_LAYERS, SC_HYPEREDGE_COUNTS


def rewire_hyperedges(const int64_t[::1] member_start, const int64_t[::1] hyperedge_start,
                      const int32_t[::1] vertex, const int32_t[::1] block, const double[::1] score,
                      const int64_t[::1] slot_start,
                      const int32_t[::1] layer, int32_t n_layers, const int32_t[::1] role,
                      int32_t[::1] member, const double[::1] target, const double[::1] stiffness,
                      double real_share, double real_price, bint repeats, double tries,
                      uint64_t seed, const int32_t[:, ::1] also_real, int32_t n_whole):
    cdef double[::1] counts = np.empty(SC_HYPEREDGE_COUNTS)
    cdef sc_hyperedges edges = sc_hyperedges(
        block.shape[0], member_start.shape[0] - 1, layer.shape[0], &member_start[0],
        &hyperedge_start[0], &vertex[0], &block[0], &score[0], &slot_start[0], &layer[0], n_layers,
        &role[0], &member[0])
    cdef const int32_t *pairs = NULL
    if also_real.shape[0]:
        pairs = &also_real[0, 0]
    cdef sc_exchanging task = sc_exchanging(
        &target[0], &stiffness[0], real_share, real_price, repeats, tries, seed,
        pairs, also_real.shape[0], n_whole)
    cdef double copied
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        copied = sc_rewire_hyperedges(&run, edges, task, &counts[0])
    finish(&run)
    return np.asarray(counts), copied
