"""Wraps csrc/text. text.pyi documents what Python sees."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.conversion cimport PyOS_double_to_string, PyOS_string_to_double
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Free
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, strlen

from subconf._core.run cimport begin, finish, sc_list, sc_run

import numpy as np

from subconf.errors import SubconfError


cdef extern from "text/tokenize.h" nogil:
    ctypedef struct sc_cell:
        int64_t start, end
    ctypedef struct sc_column:
        const char *text
        const sc_cell *cells
        const char *before
        int64_t before_size
    int64_t sc_split(const char *, int64_t, char, const char *, int64_t, int64_t, sc_cell *,
                     int64_t *)
    int64_t sc_integers(const char *, const sc_cell *, int64_t, int64_t *)
    void sc_decimals(const int64_t *, int64_t, int64_t, char *)
    int64_t sc_joined_size(const int64_t *, int64_t, const sc_column *, int64_t)
    int64_t sc_join(const int64_t *, int64_t, const sc_column *, int64_t, char *)

cdef extern from "text/match.h" nogil:
    ctypedef struct sc_hole:
        const char *before
        int64_t before_size
        const char *allowed
    int64_t sc_match(const char *, int64_t, int64_t *, const sc_hole *, int64_t, sc_cell *)

cdef extern from "text/reals.h" nogil:
    enum: SC_MAX_REAL
    bint sc_parse_short_real(const char *, int64_t, double *)
    int sc_write_short_real(double, char *)

cdef extern from "Python.h":
    enum: Py_DTSF_ADD_DOT_0
    object PyUnicode_New(Py_ssize_t, unsigned int)
    unsigned int PyUnicode_MAX_CHAR_VALUE(object)
    Py_ssize_t PyUnicode_CopyCharacters(object, Py_ssize_t, object, Py_ssize_t, Py_ssize_t) except -1

cdef extern from "text/intern_names.h" nogil:
    ctypedef struct sc_names:
        sc_list text, bounds
        int64_t count
    void sc_names_add(sc_run *, sc_names *, const char *, const sc_cell *, int64_t, int32_t *)
    void sc_names_free(sc_names *)


cdef void *resized(void *memory, size_t size) except NULL:
    """Call realloc, or raise. The extra byte keeps a size of 0 from giving NULL."""
    memory = realloc(memory, size + 1)
    if memory == NULL:
        raise MemoryError
    return memory


@cython.final
@cython.auto_pickle(False)
cdef class Cells:
    cdef readonly bytes data
    cdef sc_cell *cells
    cdef int64_t count

    def __dealloc__(self):
        free(self.cells)

    @staticmethod
    cdef Cells empty(bytes data, int64_t capacity):
        cdef Cells result = Cells.__new__(Cells)
        result.data, result.cells = data, <sc_cell *> resized(NULL, capacity * sizeof(sc_cell))
        return result

    @staticmethod
    def of(texts):
        cdef Cells result = Cells.empty(b"", len(texts))
        cdef int64_t capacity = 0, used = 0
        cdef Py_ssize_t size
        cdef const char *text
        cdef char *data = NULL
        try:
            for item in texts:
                text = PyUnicode_AsUTF8AndSize(item, &size)
                if used + size >= capacity:
                    capacity = 2 * (used + size) + 1024
                    data = <char *> resized(data, capacity)
                memcpy(data + used, text, size)
                data[used + size] = b"\n"
                result.cells[result.count] = sc_cell(used, used + size)
                used += size + 1
                result.count += 1
            result.data = PyBytes_FromStringAndSize(data, used)
        except UnicodeError as error:
            raise SubconfError(f"a name is not valid Unicode: {error}") from None
        finally:
            free(data)
        return result

    @staticmethod
    def between(bytes data not None, const int64_t[::1] starts, const int64_t[::1] ends):
        cdef Cells result = Cells.empty(data, starts.shape[0])
        cdef int64_t i
        result.count = starts.shape[0]
        for i in range(result.count):
            result.cells[i] = sc_cell(starts[i], ends[i])
        return result

    @staticmethod
    def split(bytes data not None, int delimiter, bytes marks not None, int64_t width,
              int64_t filled):
        cdef Cells result = Cells.empty(data, len(data))
        result.count = sc_split(data, len(data), delimiter, marks, width, filled, result.cells, NULL)
        return result if result.count >= 0 else None

    @staticmethod
    def split_ragged(bytes data not None, int delimiter, bytes marks not None):
        cdef Cells result = Cells.empty(data, len(data))
        sizes = np.empty(count_lines(data), np.int64)
        cdef int64_t[::1] out = sizes
        result.count = sc_split(
            data, len(data), delimiter, marks, 0, len(data), result.cells, &out[0]
        )
        return (result, sizes) if result.count >= 0 else None

    @staticmethod
    def matching(bytes data not None, int64_t at, list pieces, list allowed):
        cdef int64_t width = len(allowed), least = width + sum(map(len, pieces)), i
        cdef Cells result = Cells.empty(data, ((len(data) - at) // least + 1) * width)
        cdef sc_hole *holes = <sc_hole *> resized(NULL, (width + 1) * sizeof(sc_hole))
        cdef bytes piece, flags
        try:
            for i in range(width + 1):
                piece, flags = pieces[i], allowed[i] if i < width else b""
                holes[i] = sc_hole(piece, len(piece), flags)
            result.count = width * sc_match(data, len(data), &at, holes, width, result.cells)
        finally:
            free(holes)
        return result, at

    @staticmethod
    def of_reals(const double[:] values):
        cdef Cells result = Cells.empty(b"", values.shape[0])
        cdef char *data = <char *> resized(NULL, values.shape[0] * SC_MAX_REAL)
        cdef char *text
        cdef int64_t used = 0, size, i
        try:
            for i in range(values.shape[0]):
                size = sc_write_short_real(values[i], data + used)
                if not size:
                    text = PyOS_double_to_string(values[i], b"r", 0, Py_DTSF_ADD_DOT_0, NULL)
                    size = strlen(text)
                    memcpy(data + used, text, size)
                    PyMem_Free(text)
                result.cells[i] = sc_cell(used, used + size)
                used += size
            result.data, result.count = PyBytes_FromStringAndSize(data, used), values.shape[0]
        finally:
            free(data)
        return result

    def columns(self, list chosen, int64_t width):
        cdef int64_t n_rows = self.count // width, n = len(chosen), column, i, row
        if chosen == list(range(width)):
            return self
        cdef Cells result = Cells.empty(self.data, n_rows * n)
        result.count = n_rows * n
        for i in range(n):
            column = chosen[i]
            for row in range(n_rows):
                result.cells[row * n + i] = self.cells[row * width + column]
        return result

    def integers(self):
        values = np.empty(self.count, np.int64)
        cdef int64_t[::1] out = values
        cdef int64_t largest = sc_integers(self.data, self.cells, self.count, &out[0])
        return None if largest < 0 else values.astype(np.int32) if largest < 2**31 else values

    def reals(self):
        values = np.empty(self.count)
        cdef double[::1] out = values
        cdef const char *text = self.data
        cdef char *end
        cdef sc_cell cell
        cdef int64_t i
        try:
            for i in range(self.count):
                cell = self.cells[i]
                if not sc_parse_short_real(text + cell.start, cell.end - cell.start, &out[i]):
                    out[i] = PyOS_string_to_double(text + cell.start, &end, NULL)
                    if end != text + cell.end:
                        return None
        except ValueError:
            return None
        return values

    def texts(self, int64_t most=INT64_MAX):
        cdef const char *text = self.data
        cdef int64_t i
        return [
            text[self.cells[i].start:self.cells[i].end].decode("utf-8")
            for i in range(min(most, self.count))
        ]

    def __len__(self):
        return self.count


def count_lines(bytes data not None):
    cdef const char *text = data
    cdef int64_t i, count = 0
    for i in range(len(data)):
        count += text[i] == b"\n"
    return count


def join_texts(list parts not None):
    cdef unsigned int widest = 0
    cdef Py_ssize_t size = 0
    cdef str part
    for part in parts:
        widest, size = max(widest, PyUnicode_MAX_CHAR_VALUE(part)), size + len(part)
    text = PyUnicode_New(size, widest)
    while size:
        part = parts.pop()
        size -= len(part)
        PyUnicode_CopyCharacters(text, size, part, 0, len(part))
        PyErr_CheckSignals()
    return text


def decimals(const int64_t[::1] values, int width):
    cdef bytearray data = bytearray(values.shape[0] * width)
    sc_decimals(&values[0], values.shape[0], width, data)
    return np.frombuffer(data, f"S{width}")


def join_rows(const int64_t[:, ::1] rows, list pieces, list tables):
    cdef int64_t n_rows = rows.shape[0], width = rows.shape[1], i, size
    cdef sc_column *columns = <sc_column *> resized(NULL, (width + 1) * sizeof(sc_column))
    cdef char *out = NULL
    cdef Cells table
    try:
        for i in range(width + 1):
            columns[i] = sc_column(NULL, NULL, <bytes?> pieces[i], len(pieces[i]))
            if i < width and tables[i] is not None:
                table = tables[i]
                columns[i].text, columns[i].cells = table.data, table.cells
        with nogil:
            size = sc_joined_size(&rows[0, 0], n_rows, columns, width)
        out = <char *> resized(NULL, size)
        with nogil:
            size = sc_join(&rows[0, 0], n_rows, columns, width, out)
        return PyBytes_FromStringAndSize(out, size)
    finally:
        free(columns)
        free(out)


cdef class NameTable:
    cdef sc_names names

    def __dealloc__(self):
        sc_names_free(&self.names)

    def add(self, Cells cells not None):
        numbers = np.empty(cells.count, np.int32)
        cdef int32_t[::1] out = numbers
        cdef const char *text = cells.data
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            sc_names_add(&run, &self.names, text, cells.cells, cells.count, &out[0])
        if finish(&run):
            raise SubconfError("the names are past the limit of 2^31 - 1 vertices")
        return numbers

    def texts(self, int64_t first, int64_t last):
        cdef const int64_t *bounds = <int64_t *> self.names.bounds.items
        cdef const char *text = <char *> self.names.text.items
        cdef int64_t i
        return [
            text[bounds[i]:bounds[i + 1]].decode("utf-8")
            for i in range(first, min(last, self.names.count))
        ]

    def __len__(self):
        return self.names.count
