/* The places of each vertex that is to trade, which trades.h and linked_trades.h both work on. */
#ifndef SC_MICROCANONICAL_MIXING_VERTEX_PLACES_H
#define SC_MICROCANONICAL_MIXING_VERTEX_PLACES_H

#include <string.h>

#include "microcanonical/schedule.h"
#include "microcanonical/vertices.h"

typedef struct {
    sc_numbering numbering;
    int64_t *start;   /* Where each numbered vertex's places start. */
    sc_place *places; /* Those of all their stubs, in any pool, by vertex. */
    int64_t longest;  /* The most places of one vertex. */
} sc_vertex_places;

/* Lists the places of the vertices of each pool that the schedule gives all moves. All pools must
 * be fixed. Free the lists even if the run has failed. */
sc_vertex_places sc_list_vertex_places(const sc_state *state, const sc_schedule *schedule);
void sc_free_vertex_places(sc_vertex_places *lists);

SC_INLINE int64_t sc_count_places(const sc_vertex_places *lists, int32_t number) {
    return lists->start[number + 1] - lists->start[number];
}

/* After a trade, moves the places that have changed hands to the list of their new vertex. */
void sc_exchange_places(const sc_vertex_places *lists, const int32_t number[2],
                        const int32_t vertex[2]);

/* A cell of a small hash table that numbers the keys of one trade. A table for n keys needs at most
 * 4 n + 2 cells. */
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
