"""The loops that build the pools of a model. pools.pyi documents them."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from subconf._core.arrays cimport (
    INT32, INT64, REAL, Column, Items, column, empty, integer_at, real_at,
)
from subconf._core.sorting cimport bit_length, radix_sort

cdef int32_t ONE = 1
cdef enum:
    STUBS_BETWEEN_CHECKS = 1 << 20


cdef struct Entries:  # Pool p fills `vertices` and `degrees` from the index next[p] on.
    int64_t *next
    int32_t *vertices
    void *degrees


cdef object zeros(Py_ssize_t size, int64_t **data):
    array = empty(size, INT64, data)
    memset(data[0], 0, size * sizeof(int64_t))
    return array


cdef void accumulate(int64_t *sizes, int64_t n) noexcept nogil:
    cdef int64_t i
    for i in range(n):
        sizes[i + 1] += sizes[i]


cdef int place(members, Entries out, bint whole) except -1:
    """Advance `out.next` past these members, and write them unless `out.vertices` is NULL."""
    first_pool, pool, vertex, degree = members
    if vertex is None and degree is None:
        return 0
    cdef bint one_pool = pool is None, in_order = vertex is None
    cdef Column degree_column = column(vertex if degree is None else degree)
    cdef Column pool_column = degree_column if one_pool else column(pool)
    cdef Column vertex_column = degree_column if in_order else column(vertex)
    cdef Items pools = pool_column.items, vertices = vertex_column.items
    cdef Items degrees = degree_column.items
    if not pools.size == vertices.size == degrees.size:
        raise ValueError("the members' arrays differ in length")
    if degree is None:
        degrees = Items(<const char *> &ONE, degrees.size, 0, INT32)
    cdef int64_t *next = out.next + <int64_t> first_pool
    cdef int64_t *at
    cdef Py_ssize_t i
    cdef double amount
    with nogil:
        for i in range(degrees.size):
            amount = real_at(degrees, i)
            at = next if one_pool else next + integer_at(pools, i)
            if out.vertices and amount:
                out.vertices[at[0]] = i if in_order else integer_at(vertices, i)
                if whole:
                    (<int32_t *> out.degrees)[at[0]] = <int32_t> amount
                else:
                    (<double *> out.degrees)[at[0]] = amount
            at[0] += amount != 0
    return 0


def gather(members, int64_t n_pools, bint whole):
    cdef Entries out = Entries(NULL, NULL, NULL)
    cdef int64_t *start
    cdef int64_t pool, i, size, total = 0
    cdef bint ascending = True
    pool_start = zeros(n_pools + 1, &start)
    # Item p + 1 holds the size of pool p, then where it starts, and at last where it ends.
    out.next = start + 1
    for some in members:
        place(some, out, whole)
    for pool in range(n_pools):
        size, out.next[pool] = out.next[pool], total
        total += size
    vertices = empty(total, INT32, &out.vertices)
    degrees = empty(total, INT32 if whole else REAL, &out.degrees)
    for some in members:
        place(some, out, whole)
    with nogil:
        for pool in range(n_pools):
            for i in range(start[pool] + 1, start[pool + 1]):
                ascending &= out.vertices[i - 1] < out.vertices[i]
    return pool_start, vertices, degrees, ascending


def count_stubs(slots, counts, orders, position_pool, int64_t n_pools, int64_t n_vertices):
    cdef Column vertex = column(slots), count = column(counts), order = column(orders)
    cdef Column pool = column(position_pool)
    # A stub's key is its place in a table with a row for each pool and a column for each vertex.
    # If that table would be much longer than the list of keys, the keys are sorted instead.
    cdef Items vertices = vertex.items, pools = pool.items
    cdef bint by_table = n_pools * n_vertices <= 4 * vertices.size
    cdef int64_t size = n_pools * n_vertices if by_table else vertices.size
    cdef int64_t atom, _, position, first = 0, last, slot = 0, key
    cdef int64_t next_check = STUBS_BETWEEN_CHECKS
    cdef void *room
    array = empty(size, INT32 if by_table else INT64, &room)
    cdef int32_t *table = <int32_t *> room
    cdef int64_t *keys = <int64_t *> room
    with nogil:
        if by_table:
            memset(table, 0, size * sizeof(int32_t))
        for atom in range(count.items.size):
            last = first + integer_at(order.items, atom)
            for _ in range(integer_at(count.items, atom)):
                if slot > next_check:
                    next_check += STUBS_BETWEEN_CHECKS
                    with gil:
                        PyErr_CheckSignals()
                for position in range(first, last):
                    key = integer_at(pools, position) * n_vertices + integer_at(vertices, slot)
                    if by_table:
                        table[key] += 1
                    else:
                        keys[slot] = key
                    slot += 1
            first = last
    if by_table:
        return entries_of_table(table, n_pools, n_vertices)
    radix_sort(<uint64_t *> keys, size, 0, bit_length(n_pools * n_vertices))
    return entries_of_keys(keys, size, n_pools, n_vertices)


cdef tuple entries_of_table(const int32_t *table, int64_t n_pools, int64_t n_vertices):
    cdef int64_t i, pool, at = 0
    cdef int64_t *start
    cdef int32_t *vertices
    cdef int32_t *degrees
    with nogil:
        for i in range(n_pools * n_vertices):
            at += table[i] != 0
    PyErr_CheckSignals()
    result = zeros(n_pools + 1, &start), empty(at, INT32, &vertices), empty(at, INT32, &degrees)
    with nogil:
        at = 0
        for pool in range(n_pools):
            for i in range(n_vertices):
                if table[i]:
                    vertices[at], degrees[at] = i, table[i]
                    at += 1
            table += n_vertices
            start[pool + 1] = at
    return result


cdef tuple entries_of_keys(const int64_t *keys, int64_t size, int64_t n_pools, int64_t n_vertices):
    cdef int64_t i, pool, at = 0
    cdef int64_t *start
    cdef int32_t *vertices
    cdef int32_t *degrees
    for i in range(size):
        at += not i or keys[i] != keys[i - 1]
    result = zeros(n_pools + 1, &start), empty(at, INT32, &vertices), empty(at, INT32, &degrees)
    with nogil:
        at = i = 0
        for pool in range(n_pools):
            while i < size and keys[i] < (pool + 1) * n_vertices:
                if not i or keys[i] != keys[i - 1]:
                    vertices[at], degrees[at] = keys[i] - pool * n_vertices, 0
                    at += 1
                degrees[at - 1] += 1
                i += 1
            start[pool + 1] = at
    return result


def count_by_pool(counts, orders, position_pool, int64_t n_pools):
    cdef Column count = column(counts), order = column(orders), pool = column(position_pool)
    cdef bint whole = count.items.kind != REAL
    cdef int64_t atom, _, at, position = 0
    cdef void *stubs
    result = empty(n_pools, INT64 if whole else REAL, &stubs)
    memset(stubs, 0, 8 * n_pools)
    with nogil:
        for atom in range(count.items.size):
            for _ in range(integer_at(order.items, atom)):
                at = integer_at(pool.items, position)
                if whole:
                    (<uint64_t *> stubs)[at] += integer_at(count.items, atom)
                else:
                    (<double *> stubs)[at] += real_at(count.items, atom)
                position += 1
    return result


def find_asymmetry(rows, columns, values, int64_t n, double tolerance):
    cdef Column row = column(rows), col = column(columns), value = column(values)
    cdef int64_t i, j, r, s
    cdef double one, other
    cdef int64_t *next
    # The entries of a column come in the same order as their mirror images do in that row.
    array = zeros(n + 1, &next)
    for i in range(row.items.size):
        next[integer_at(row.items, i) + 1] += 1
    accumulate(next, n)
    for i in range(row.items.size):
        r, s = integer_at(row.items, i), integer_at(col.items, i)
        j, one = next[s], real_at(value.items, i)
        next[s] += 1
        if j == row.items.size or integer_at(row.items, j) != s or integer_at(col.items, j) > r:
            return r, s, one, 0.0
        other = real_at(value.items, j)
        if integer_at(col.items, j) < r:
            return s, integer_at(col.items, j), other, 0.0
        if fabs(one - other) > tolerance * (one + other):
            return r, s, one, other
    return None
