import numpy as np

from libc.stdint cimport int32_t, int64_t

from subconf._core.run cimport begin, finish, sc_run

from subconf.errors import SubconfError


cdef extern from "names.h" nogil:
    ctypedef struct sc_names:
        char *text
        int64_t *bounds
        int64_t count
    void sc_names_add(sc_run *run, sc_names *names, const char *data, const int64_t *starts,
                      const int64_t *ends, int64_t n, int32_t *numbers)
    void sc_names_free(sc_names *names)


cdef class NameTable:
    cdef sc_names names

    def __dealloc__(self):
        sc_names_free(&self.names)

    def add(self, bytes data not None, const int64_t[::1] starts, const int64_t[::1] ends):
        numbers = np.empty(len(starts), np.int32)
        cdef int32_t[::1] out = numbers
        cdef const char *text = data
        cdef sc_run run
        begin(&run, 1)
        with nogil:
            sc_names_add(&run, &self.names, text, &starts[0], &ends[0], starts.shape[0], &out[0])
        if finish(&run):
            raise SubconfError("the names are past the limit of 2^31 - 1 vertices")
        return numbers

    def texts(self, int64_t first, int64_t last):
        cdef const int64_t *bounds = self.names.bounds
        cdef int64_t i
        return [
            self.names.text[bounds[i]:bounds[i + 1]].decode("utf-8")
            for i in range(first, min(last, self.names.count))
        ]

    def __len__(self):
        return self.names.count
