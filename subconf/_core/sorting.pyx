"""Sorting integers by their digits, and sorting within rows. sorting.pyi documents them."""

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

from subconf._core.arrays cimport INT32, INT64, Column, Items, column, empty, integer_at

cdef enum:
    DIGIT = 11  # The most bits in a digit. A pass writes to one place for each value of it.
    SLICE = 1 << 16  # About so many vertices are ranked between checks for Ctrl-C.
    SHORT_ROW = 24  # Rows up to this length are sorted by insertion.


cdef int bit_length(uint64_t value) noexcept nogil:
    cdef int bits = 0
    while value:
        bits, value = bits + 1, value >> 1
    return bits


cdef int radix_sort(uint64_t *words, int64_t n, int low, int high) except -1:
    """Sort stably by the bits from `low` up to `high`. No word may have a higher bit set."""
    if high <= low:
        return 0
    cdef int widest = min(bit_length(n) + 1, DIGIT)
    cdef int passes = (high - low + widest - 1) // widest
    cdef int width = (high - low + passes - 1) // passes
    cdef uint64_t mask = (1 << width) - 1
    cdef uint64_t *source = words
    cdef uint64_t *target
    cdef int64_t[(1 << DIGIT) + 1] place
    cdef int64_t i
    spare = empty(n, INT64, &target)
    while low < high:
        PyErr_CheckSignals()
        with nogil:
            memset(place, 0, (mask + 2) * sizeof(int64_t))
            for i in range(n):
                place[(source[i] >> low & mask) + 1] += 1
            for i in range(<int64_t> mask):
                place[i + 1] += place[i]
            for i in range(n):
                target[place[source[i] >> low & mask]] = source[i]
                place[source[i] >> low & mask] += 1
        source, target, low = target, source, low + width
    PyErr_CheckSignals()
    if source != words:
        memcpy(words, source, n * sizeof(uint64_t))
    return 0


def sorting(keys):
    # Each word has an index in its low bits, and above them as many bits of that index's key as
    # fit. Longer keys take several rounds, from their lowest bits to their highest.
    cdef Column held = column(keys)
    cdef Items items = held.items
    cdef int index_bits = bit_length(items.size), shift = 0
    cdef uint64_t index_mask = (<uint64_t> 1 << index_bits) - 1, used = 0, index
    cdef uint64_t *words
    cdef int64_t i
    order = empty(items.size, INT64, &words)
    with nogil:
        for i in range(items.size):
            words[i] = i
            used |= integer_at(items, i)
    while shift < bit_length(used):
        PyErr_CheckSignals()
        with nogil:
            for i in range(items.size):
                index = words[i] & index_mask
                words[i] = <uint64_t> integer_at(items, index) >> shift << index_bits | index
        radix_sort(words, items.size, index_bits, min(index_bits + bit_length(used) - shift, 64))
        shift += 64 - index_bits
    with nogil:
        for i in range(items.size):
            words[i] &= index_mask
    return order


def sort_pairs(firsts, seconds, bint with_order):
    cdef Column first = column(firsts), second = column(seconds)
    cdef Items a = first.items, b = second.items
    cdef int64_t i, n = a.size, last = -1, pair
    cdef uint64_t used_by_first = 0, used_by_second = 0
    cdef bint ascending = True, distinct = True
    with nogil:
        for i in range(n):
            used_by_first |= integer_at(a, i)
            used_by_second |= integer_at(b, i)
            pair = integer_at(a, i) << 31 | integer_at(b, i)
            ascending, last = ascending & (pair > last), pair
    if ascending:
        return firsts.astype("int32", copy=False), seconds.astype("int32", copy=False), None, True
    cdef int shift = bit_length(used_by_second)
    cdef uint64_t *words
    cdef int32_t *high
    cdef int32_t *low
    packed, order = empty(n, INT64, &words), None
    with nogil:
        for i in range(n):
            words[i] = integer_at(a, i) << shift | integer_at(b, i)
    if with_order:
        order = sorting(packed)
        packed[:] = packed.take(order)
    else:
        radix_sort(words, n, 0, shift + bit_length(used_by_first))
    firsts, seconds = empty(n, INT32, &high), empty(n, INT32, &low)
    with nogil:
        for i in range(n):
            high[i], low[i] = words[i] >> shift, words[i] & ((<uint64_t> 1 << shift) - 1)
            distinct &= i == 0 or words[i] != words[i - 1]
    return firsts, seconds, order, distinct


cdef int compare(const void *first, const void *second) noexcept nogil:
    cdef uint64_t a = (<const uint64_t *> first)[0], b = (<const uint64_t *> second)[0]
    return (a > b) - (a < b)


cdef inline void sort_row(uint64_t *words, int64_t n) noexcept nogil:
    cdef int64_t i, j
    if n > SHORT_ROW:
        qsort(words, n, sizeof(uint64_t), compare)
        return
    for i in range(1, n):
        for j in range(i, 0, -1):
            words[j - 1], words[j] = min(words[j - 1], words[j]), max(words[j - 1], words[j])


cdef inline void rank_row(int32_t *vertices, int32_t *ranks, Items columns, Items classes,
                          uint64_t *words) noexcept nogil:
    """On entry `ranks` has the vertices' codes. `columns` lists the columns, class by class."""
    cdef int64_t width = columns.size, first = 0, i, at
    cdef int32_t rank = 0
    for i in range(width):
        at = integer_at(columns, i)
        words[i] = <uint64_t> ranks[at] << 32 | vertices[at]
        if i + 1 == width or (
                integer_at(classes, at) != integer_at(classes, integer_at(columns, i + 1))):
            sort_row(words + first, i + 1 - first)
            first = i + 1
    for i in range(width):  # The column takes the vertex's place in the word.
        at = integer_at(columns, i)
        vertices[at] = <uint32_t> words[i]
        words[i] = words[i] >> 32 << 32 | at
    sort_row(words, width)
    for i in range(width):
        rank += i > 0 and words[i] >> 32 != words[i - 1] >> 32
        ranks[<uint32_t> words[i]] = rank


def rank_in_rows(rows, code, classes):
    cdef Column vertex = column(rows), label = column(code), kind = column(classes)
    cdef Column place = column(sorting(classes))
    cdef int64_t width = kind.items.size, size = vertex.items.size, first = 0, last, i
    cdef uint64_t *words
    cdef int32_t *ordered
    cdef int32_t *ranks
    scratch = empty(width, INT64, &words)
    result = empty(size, INT32, &ordered), empty(size, INT32, &ranks)
    while first < size:
        last = min(first + (SLICE // width + 1) * width, size)
        with nogil:
            for i in range(first, last):  # In a loop of their own, the cache misses overlap.
                ordered[i] = integer_at(vertex.items, i)
                ranks[i] = integer_at(label.items, ordered[i])
            while first < last:
                rank_row(ordered + first, ranks + first, place.items, kind.items, words)
                first += width
        PyErr_CheckSignals()
    return result[0].reshape(-1, width), result[1].reshape(-1, width)
