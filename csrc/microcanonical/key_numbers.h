/* A hash table that numbers keys in the order in which they come. Keys must be hashes already. */
#ifndef SC_MICROCANONICAL_KEY_NUMBERS_H
#define SC_MICROCANONICAL_KEY_NUMBERS_H

#include <string.h>

#include "base/run.h"

/* A table for n keys needs at most 4 n + 2 cells. */
typedef struct {
    uint64_t key;
    int32_t number; /* One more than the number, so that 0 can mark an empty cell. */
} sc_key_cell;

/* Empties enough cells for so many keys, and returns the mask for sc_number_key. */
SC_INLINE uint64_t sc_clear_key_cells(sc_key_cell *cells, int64_t keys) {
    const uint64_t mask = ~UINT64_C(0) >> sc_leading_zeros(2 * (uint64_t)keys + 1);
    memset(cells, 0, (mask + 1) * sizeof *cells);
    return mask;
}

/* The key's number. A new key gets the number `unused`. */
SC_INLINE int32_t sc_number_key(sc_key_cell *cells, uint64_t mask, uint64_t key, int32_t unused) {
    uint64_t at = key & mask;
    while (cells[at].number && cells[at].key != key) at = (at + 1) & mask;
    if (!cells[at].number) cells[at] = (sc_key_cell){key, unused + 1};
    return cells[at].number - 1;
}

#endif
