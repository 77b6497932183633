"""What the wrappers of csrc/motifs share. counters.pyi documents what Python sees."""

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from subconf._core.run cimport sc_run


cdef extern from "motifs/counters.h" nogil:
    ctypedef struct sc_adjacency:
        int32_t n
        bint slow_visits, oriented
        int64_t *start
        int64_t *done
    ctypedef struct sc_counters:
        pass
    ctypedef struct sc_combination:
        int32_t n_results
        int64_t max_weight_sum
        const int64_t *first
        const int64_t *target
        const int64_t *weight
        const int64_t *divisor


cdef class Adjacency:
    cdef sc_adjacency lists
    cdef object edges, layers
    cdef readonly bint directed


cdef class Counter:
    cdef sc_combination combination
    cdef const int64_t[::1] first, target, weight, divisor
    cdef bint per_vertex, slow_visits
    cdef Py_ssize_t label_size
    cdef void add_terms(self, sc_counters *counters, const void *labels) noexcept nogil


cdef object array_owning(void *memory, int64_t rows, int64_t columns, dtype)


cdef inline void *start_of(object values, Py_ssize_t itemsize) except? NULL:
    """Return the address of an array's data, or NULL for None.

    Making a typed memoryview would take as long as counting the motifs of a small graph.
    """
    cdef Py_buffer view
    if values is None:
        return NULL
    PyObject_GetBuffer(values, &view, PyBUF_C_CONTIGUOUS)
    cdef void *start = view.buf
    cdef bint suits = view.itemsize == itemsize
    PyBuffer_Release(&view)
    if not suits:
        raise TypeError(f"expected items of {itemsize} bytes")
    return start


cdef inline sc_adjacency lists_of(Adjacency graph, bint slow_visits, object done) except *:
    """One call's view of the lists. Several calls may share them at once."""
    cdef sc_adjacency lists = graph.lists
    lists.slow_visits, lists.done = slow_visits, <int64_t *> start_of(done, 8)
    return lists
