"""Wraps csrc/base/seed.h. seeds.pyi documents what Python sees."""

from libc.stdint cimport uint64_t


cdef extern from "base/seed.h" nogil:
    uint64_t sc_first_bits(uint64_t seed)


def first_bits(uint64_t seed):
    return sc_first_bits(seed)
