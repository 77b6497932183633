from cpython.buffer cimport Py_buffer
from libc.stdint cimport int32_t, int64_t


cdef enum Kind:
    INT32, INT64, REAL


cdef struct Items:
    const char *data
    Py_ssize_t size, stride
    Kind kind


cdef class Column:
    cdef Items items
    cdef Py_buffer buffer


cdef Column column(values)
cdef object empty(Py_ssize_t size, Kind kind, void *data)


cdef inline int64_t integer_at(Items items, Py_ssize_t i) noexcept nogil:
    cdef const char *at = items.data + i * items.stride
    if items.kind == INT32:
        return (<const int32_t *> at)[0]
    return (<const int64_t *> at)[0] if items.kind == INT64 else <int64_t> (<const double *> at)[0]


cdef inline double real_at(Items items, Py_ssize_t i) noexcept nogil:
    if items.kind == REAL:
        return (<const double *> (items.data + i * items.stride))[0]
    return <double> integer_at(items, i)
