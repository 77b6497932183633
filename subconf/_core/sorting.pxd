from libc.stdint cimport int64_t, uint64_t


cdef int bit_length(uint64_t value) noexcept nogil
cdef int radix_sort(uint64_t *words, int64_t n, int low, int high) except -1
