"""A counting sort that needs no C kernel. incidence.pyi documents it."""

from libc.stdint cimport int32_t, int64_t

import numpy as np


cdef extern from "base/platform.h" nogil:
    void SC_PREFETCH(const void *address)

cdef enum:
    AHEAD = 16  # A hyperedge's next slot is fetched so many steps early, and its index twice that.


def members(const int32_t[::1] ends, int32_t first_hyperedge, const int64_t[::1] start):
    cdef int64_t[::1] next_slot = np.array(start)
    cdef int32_t[::1] slots = np.empty(ends.shape[0] // 2, np.int32)
    cdef int64_t i, hyperedge
    with nogil:
        for i in range(slots.shape[0]):
            if i + 2 * AHEAD < slots.shape[0]:
                SC_PREFETCH(&next_slot[ends[2 * (i + 2 * AHEAD) + 1] - first_hyperedge])
                SC_PREFETCH(&slots[next_slot[ends[2 * (i + AHEAD) + 1] - first_hyperedge]])
            hyperedge = ends[2 * i + 1] - first_hyperedge
            slots[next_slot[hyperedge]] = ends[2 * i]
            next_slot[hyperedge] += 1
    return np.asarray(slots)
