"""Loops over flat arrays, each of which does the work of several NumPy calls.

arrays.pyi documents what Python sees. The loops read their arguments through `Column`, which takes
any type of number and any stride, and costs much less to make than a typed memoryview.
"""

cimport cython
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport floor
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free

import numpy as np

cdef object ndarray = np.ndarray, new_array = np.empty
cdef tuple DTYPES = (np.dtype(np.int32), np.dtype(np.int64), np.dtype(np.float64))

cdef enum:
    BLOCK = 1024  # Items that are tested together, in a loop that the compiler can vectorise.


@cython.final
@cython.freelist(8)
cdef class Column:
    """Keeps an array alive while its `items` are read."""

    def __dealloc__(self):
        PyBuffer_Release(&self.buffer)


cdef Column column(values):
    """The numbers of an array in C order. Those of a type that is no `Kind` are converted."""
    cdef Column made = Column.__new__(Column)
    if type(values) is not ndarray:
        values = np.asarray(values)
    PyObject_GetBuffer(values, &made.buffer, PyBUF_RECORDS_RO)
    if made.buffer.ndim != 1:
        return column(values.reshape(-1))
    cdef char code = 0 if made.buffer.format[1] else made.buffer.format[0]
    if code == b"d":
        made.items.kind = REAL
    elif code in b"ilq":
        made.items.kind = INT32 if made.buffer.itemsize == 4 else INT64
    else:
        return column(values.astype(np.int64 if np.can_cast(values.dtype, np.int64) else float))
    made.items.data = <const char *> made.buffer.buf
    made.items.size, made.items.stride = made.buffer.shape[0], made.buffer.strides[0]
    return made


cdef object empty(Py_ssize_t size, Kind kind, void *data):
    """A new array. The pointer that `data` points to is set to its first item."""
    cdef Py_buffer buffer
    array = new_array(size, DTYPES[<int> kind])
    PyObject_GetBuffer(array, &buffer, PyBUF_WRITABLE)
    (<void **> data)[0] = buffer.buf
    PyBuffer_Release(&buffer)
    return array


cdef Column beside(Column first, values):
    cdef Column second = column(values)
    if second.items.size != first.items.size:
        raise ValueError("the arrays differ in length")
    return second


def starts(sizes, factors=None):
    cdef Column first = column(sizes)
    cdef Column second = first if factors is None else beside(first, factors)
    cdef Items a = first.items, b = second.items
    cdef bint scaled = factors is not None
    cdef int64_t *start
    cdef Py_ssize_t i
    result = empty(a.size + 1, INT64, &start)
    start[0] = 0
    with nogil:
        for i in range(a.size):
            start[i + 1] = start[i] + integer_at(a, i) * (integer_at(b, i) if scaled else 1)
    return result


def dot(values, weights):
    cdef Column first = column(values), second = beside(first, weights)
    cdef Items a = first.items, b = second.items
    cdef double total = 0
    cdef Py_ssize_t i
    with nogil:
        for i in range(a.size):
            total += real_at(a, i) * real_at(b, i)
    return total


cdef double real_sum(Items items, int64_t first, int64_t last) noexcept nogil:
    """Halves are summed apart, so that rounding errors grow only as the length's logarithm."""
    cdef int64_t i, middle = first + (last - first) // 2
    cdef double total = 0
    if last - first > 16:
        return real_sum(items, first, middle) + real_sum(items, middle, last)
    for i in range(first, last):
        total += real_at(items, i)
    return total


def run_sums(values, start):
    cdef Column first = column(values), second = column(start)
    cdef Items items = first.items, bounds = second.items
    cdef void *sums
    cdef int64_t run, i, total
    result = empty(bounds.size - 1, REAL if items.kind == REAL else INT64, &sums)
    with nogil:
        for run in range(bounds.size - 1):
            if items.kind == REAL:
                (<double *> sums)[run] = real_sum(
                    items, integer_at(bounds, run), integer_at(bounds, run + 1))
                continue
            total = 0
            for i in range(integer_at(bounds, run), integer_at(bounds, run + 1)):
                total += integer_at(items, i)
            (<int64_t *> sums)[run] = total
    return result


cdef inline bint are_valid(Items items, Py_ssize_t first, Py_ssize_t last, bint whole,
                           double limit) noexcept nogil:
    """An integer lies in 0..top unless it or its distance from the top has its sign bit set."""
    cdef uint64_t top = <uint64_t> INT64_MAX if limit >= 2.0 ** 63 else <uint64_t> max(limit, 0)
    cdef uint32_t short_top = min(top, <uint64_t> INT32_MAX), short_bits = 0, short
    cdef uint64_t bits = 0, number
    cdef double value
    cdef Py_ssize_t i
    if items.kind == REAL:
        for i in range(first, last):
            value = real_at(items, i)
            if not 0 <= value <= limit or (whole and value != floor(value)):
                return False
    elif items.kind == INT32:
        for i in range(first, last):
            short = (<const uint32_t *> (items.data + i * items.stride))[0]
            short_bits |= short | (short_top - short)
    else:
        for i in range(first, last):
            number = (<const uint64_t *> (items.data + i * items.stride))[0]
            bits |= number | (top - number)
    return limit >= 0 and not (short_bits >> 31 or bits >> 63)


cdef Py_ssize_t find_invalid(Items items, bint whole, double limit) noexcept nogil:
    cdef Py_ssize_t first = 0
    while first < items.size:
        if not are_valid(items, first, min(first + BLOCK, items.size), whole, limit):
            while are_valid(items, first, first + 1, whole, limit):
                first += 1
            return first
        first += BLOCK
    return -1


def first_invalid(values, bint whole, double limit):
    cdef Column held = column(values)
    cdef Py_ssize_t found
    with nogil:
        found = find_invalid(held.items, whole, limit)
    return found


def small_codes(values, Py_ssize_t limit):
    cdef Column held = column(values)
    cdef Items items = held.items
    if find_invalid(items, True, limit) >= 0:
        return None
    cdef int64_t i, top = 0
    cdef int32_t n_distinct = 0
    cdef int64_t *distinct
    cdef int32_t *codes
    cdef int32_t *rank = <int32_t *> calloc(limit + 1, sizeof(int32_t))
    if not rank:
        raise MemoryError
    try:
        with nogil:
            for i in range(items.size):
                rank[integer_at(items, i)] = 1
                top = max(top, integer_at(items, i))
            for i in range(top + 1):
                n_distinct += rank[i]
        result = empty(n_distinct, INT64, &distinct), empty(items.size, INT32, &codes)
        with nogil:
            n_distinct = 0
            for i in range(top + 1):
                if rank[i]:
                    distinct[n_distinct], rank[i] = i, n_distinct
                    n_distinct += 1
            for i in range(items.size):
                codes[i] = rank[integer_at(items, i)]
        return result
    finally:
        free(rank)


def freeze(values):
    for value in values:
        if isinstance(value, ndarray):
            value.setflags(False)
