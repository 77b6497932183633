"""Loops over the edges of Python objects and of arrays. edges.pyi documents what Python sees."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t

import numpy as np

cdef object new_array = np.empty, INT32 = np.dtype(np.int32), INT64 = np.dtype(np.int64)

cdef enum:
    POLL = 1 << 16  # Steps between the turns that Ctrl-C gets.


cdef int give_way() except -1:
    """Give Ctrl-C a turn, and also the thread that draws the progress bar."""
    with nogil:
        pass
    return PyErr_CheckSignals()


cdef inline int32_t vertex_of(object value) except -2:
    """The value if it is an int that could be a vertex, and else -1."""
    cdef int overflow
    if type(value) is not int:
        return -1
    cdef long long number = PyLong_AsLongLongAndOverflow(value, &overflow)
    return number if 0 <= number < INT32_MAX else -1


def pair_array(given):
    cdef list pairs = given if type(given) is list else list(given)
    edges = new_array((len(pairs), 2), INT32)
    cdef int32_t[:, ::1] out = edges
    cdef Py_ssize_t i
    for i in range(len(pairs)):
        pair = pairs[i]
        if (type(pair) is not tuple and type(pair) is not list) or len(pair) != 2:
            return None
        out[i, 0], out[i, 1] = vertex_of(pair[0]), vertex_of(pair[1])
        if out[i, 0] < 0 or out[i, 1] < 0:
            return None
    return edges


def neighbour_edges(list nodes not None, list rows not None, bint directed):
    cdef Py_ssize_t count = 0, steps = 0, tail = 0, i, n_arcs = sum(map(len, rows))
    # Looking a neighbour up takes three reads at random, which are spared if it is its own number.
    cdef bint numbered = all(vertex_of(nodes[i]) == i for i in range(len(nodes)))
    cdef dict index = None, row
    edges = new_array((n_arcs, 2), INT32)
    cdef int32_t[:, ::1] out = edges
    cdef int32_t head
    cdef list values = []
    for row in rows:
        for neighbour, value in row.items():
            head = vertex_of(neighbour) if numbered else -1
            if not 0 <= head < len(nodes):
                index = index or dict(zip(nodes, range(len(nodes))))
                head = index[neighbour]
            if (directed or tail <= head) and count < n_arcs:
                out[count, 0], out[count, 1] = tail, head
                if values or value:
                    if not values:
                        values = [{}] * count
                    values.append(value)
                count += 1
            steps += 1
            if steps % POLL == 0:
                give_way()
        tail += 1
    return edges[:count].copy(), values


def incident_edges(incident, int32_t n_vertices, Py_ssize_t n_edges, bint directed):
    edges = np.full((n_edges, 2), -1, INT32)
    cdef int32_t[:, ::1] out = edges
    cdef Py_ssize_t edge, steps = 0
    cdef int32_t vertex
    cdef list leaving, entering
    for vertex in range(n_vertices):
        leaving = incident(vertex)
        entering = incident(vertex, "in") if directed else leaving
        with cython.boundscheck(True):
            for edge in leaving:
                if out[edge, 0] < 0:
                    out[edge, 0] = vertex
            for edge in entering:
                out[edge, 1] = vertex
        steps += 1 + len(leaving) + len(entering)
        if steps >= POLL:
            steps = 0
            give_way()
    return edges


cdef inline int64_t root_and_side(int64_t *link, int64_t vertex) noexcept nogil:
    """A link is twice an earlier vertex of the component, plus 1 if that is on the other side.

    The first vertex links to itself. The result is the link to it, and the path is halved.
    """
    cdef int64_t side = 0
    while link[vertex] >> 1 != vertex:
        link[vertex] = link[link[vertex] >> 1] ^ (link[vertex] & 1)
        side, vertex = side ^ (link[vertex] & 1), link[vertex] >> 1
    return 2 * vertex + side


def alternating_sides(const int32_t[:, :] edges not None, Py_ssize_t n_vertices):
    result = np.arange(0, 2 * n_vertices, 2, INT64)
    cdef int64_t[::1] link = result
    cdef int64_t i, one, other
    for i in range(edges.shape[0]):
        one, other = root_and_side(&link[0], edges[i, 0]), root_and_side(&link[0], edges[i, 1])
        if one >> 1 != other >> 1:
            link[max(one, other) >> 1] = min(one, other) ^ (max(one, other) & 1) ^ 1
        if i % POLL == POLL - 1:
            give_way()
    for i in range(n_vertices):  # The earlier vertices hold their sides by now.
        link[i] = 0 if link[i] >> 1 == i else link[link[i] >> 1] ^ (link[i] & 1)
    return result


def loop_rows(const int32_t[:, :] edges not None):
    cdef Py_ssize_t count = 0, i
    for i in range(edges.shape[0]):
        count += edges[i, 0] == edges[i, 1]
    rows = new_array(count, INT64)
    if not count:
        return rows
    cdef int64_t[::1] out = rows
    count = 0
    for i in range(edges.shape[0]):
        if edges[i, 0] == edges[i, 1]:
            out[count] = i
            count += 1
    return rows


def mark(const int32_t[::1] values not None, uint8_t[::1] seen not None):
    cdef Py_ssize_t i
    for i in range(values.shape[0]):
        seen[values[i]] = 1
