"""Wraps the kernels that divide a network into patches, count in them and change them."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint64_t

from subconf._core.run cimport begin, finish, sc_run

import numpy as np


cdef extern from "look_alike/link_communities.h" nogil:
    void sc_link_communities(sc_run *, int32_t, int64_t, const int32_t *, const int32_t *,
                             const float *, int32_t *)

cdef extern from "look_alike/members.h" nogil:
    ctypedef struct sc_members:
        int32_t n_patches
        int64_t *member_start
        const int64_t *pair_start
        int32_t *vertex
        int32_t *ends
    void sc_list_patch_members(sc_run *, sc_members, int32_t)
    void sc_exchange_members(sc_run *, sc_members, const int32_t *, int32_t, double, double,
                             uint64_t)

cdef extern from "look_alike/rewire.h" nogil:
    enum:
        SC_LARGEST_PATCH, SC_MOST_COLOURS, SC_MOST_TRIANGLE_TYPES, SC_MOST_COUNTS, SC_FEWEST_REWIRED
    ctypedef struct sc_kinds:
        const int32_t *reverse
        const int8_t *direction
        const uint8_t *colour
        const uint16_t *types
        int n_types
        bint directed
    ctypedef struct sc_patches:
        int32_t n_patches
        const int64_t *member_start
        const int64_t *pair_start
        const int32_t *vertex
        const int32_t *block
        const double *degree
        const double *weight
        int32_t *ends
        int32_t *kind
        sc_kinds kinds
    ctypedef struct sc_rewiring:
        const int32_t *real
        int64_t n_real
        const double *target
        const double *stiffness
        double real_share, tries
        uint64_t seed
    int64_t sc_count_shared_pairs(sc_run *, const int32_t *, int64_t, const int32_t *, int64_t)
    void sc_count_patches(sc_run *, sc_patches, double *)
    void sc_value_pairs(sc_run *, sc_patches, const double *, double *)
    void sc_rewire_patches(sc_run *, sc_patches, sc_rewiring, double *)

LARGEST_PATCH, MOST_COUNTS, FEWEST_REWIRED = SC_LARGEST_PATCH, SC_MOST_COUNTS, SC_FEWEST_REWIRED
MOST_COLOURS, MOST_TRIANGLE_TYPES = SC_MOST_COLOURS, SC_MOST_TRIANGLE_TYPES


def link_communities(const int32_t[:, ::1] edges, const int32_t[::1] community,
                     const float[::1] weights):
    cdef int32_t[::1] group = np.empty(edges.shape[0], np.int32)
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        sc_link_communities(&run, community.shape[0], edges.shape[0], &edges[0, 0], &community[0],
                            &weights[0], &group[0])
    finish(&run)
    return np.asarray(group)


def count_shared_pairs(const int32_t[:, ::1] pairs, const int32_t[:, ::1] others):
    cdef int64_t shared
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        shared = sc_count_shared_pairs(&run, &pairs[0, 0], pairs.shape[0], &others[0, 0],
                                       others.shape[0])
    finish(&run)
    return shared


def list_members(const int64_t[::1] pair_start, int32_t[:, ::1] ends, int32_t n_vertices):
    cdef int64_t[::1] member_start = np.empty(pair_start.shape[0], np.int64)
    cdef int32_t[::1] vertex = np.empty(2 * ends.shape[0], np.int32)
    cdef sc_members patches = sc_members(
        pair_start.shape[0] - 1, &member_start[0], &pair_start[0], &vertex[0], &ends[0, 0])
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        sc_list_patch_members(&run, patches, n_vertices)
    finish(&run)
    return np.asarray(member_start), np.array(vertex[:member_start[patches.n_patches]])


def exchange_members(int64_t[::1] member_start, const int64_t[::1] pair_start, int32_t[::1] vertex,
                     int32_t[:, ::1] ends, const int32_t[::1] pool, int32_t n_pools,
                     double sweeps, double enough, uint64_t seed):
    cdef sc_members patches = sc_members(
        pair_start.shape[0] - 1, &member_start[0], &pair_start[0], &vertex[0], &ends[0, 0])
    cdef sc_run run
    begin(&run, 1)
    with nogil:
        sc_exchange_members(&run, patches, &pool[0], n_pools, sweeps, enough, seed)
    finish(&run)


cdef class PatchKernel:
    cdef sc_patches patches
    cdef object arrays

    def __init__(self, const int64_t[::1] member_start, const int64_t[::1] pair_start,
                 const int32_t[::1] vertex, const int32_t[::1] block, const double[::1] degree,
                 const double[::1] weight, int32_t[:, ::1] ends, int32_t[::1] kind,
                 const int32_t[::1] reverse, const int8_t[::1] direction,
                 const uint8_t[::1] colour, const uint16_t[:, :, ::1] types, int n_types):
        self.arrays = (member_start, pair_start, vertex, block, degree, weight, ends, kind, reverse,
                       direction, colour, types)
        self.patches = sc_patches(
            member_start.shape[0] - 1, &member_start[0], &pair_start[0], &vertex[0], &block[0],
            &degree[0], &weight[0], &ends[0, 0], &kind[0],
            sc_kinds(&reverse[0], &direction[0], &colour[0], &types[0, 0, 0], n_types,
                     np.any(direction)))

    def count(self):
        cdef const int64_t *start = self.patches.pair_start
        cdef int64_t p, n_rewired = 0
        for p in range(self.patches.n_patches):
            n_rewired += start[p + 1] - start[p] >= SC_FEWEST_REWIRED
        cdef double[:, ::1] counts = np.empty((n_rewired, SC_MOST_COUNTS))
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            sc_count_patches(&run, self.patches, &counts[0, 0])
        finish(&run)
        return np.asarray(counts)

    def value_pairs(self, const double[::1] price):
        cdef double[::1] worth = np.empty(self.patches.pair_start[self.patches.n_patches])
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            sc_value_pairs(&run, self.patches, &price[0], &worth[0])
        finish(&run)
        return np.asarray(worth)

    def rewire(self, double[:, ::1] counts, const double[:, ::1] target,
               const double[:, ::1] stiffness, const int32_t[:, ::1] real, double real_share,
               double tries, uint64_t seed):
        cdef sc_rewiring task = sc_rewiring(
            &real[0, 0], real.shape[0], &target[0, 0], &stiffness[0, 0], real_share, tries, seed)
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            sc_rewire_patches(&run, self.patches, task, &counts[0, 0])
        finish(&run)
