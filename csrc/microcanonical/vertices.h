/* Ways to look at the vertices of pools, in time and memory that follow the pools' entries. */
#ifndef SC_MICROCANONICAL_VERTICES_H
#define SC_MICROCANONICAL_VERTICES_H

#include "microcanonical/plan.h"

/* Numbers the vertices that some pools list from 0 up, in the order in which they first occur. The
 * number of a vertex of the first pool is thus its entry there. The owner frees `cells`. */
typedef struct {
    int32_t count;
    int shift;
    struct {
        int32_t vertex, number; /* An empty cell has the number -1. */
    } *cells;
} sc_numbering;

sc_numbering sc_number_vertices(sc_run *run, const sc_pool *pools, int64_t n_pools);

SC_INLINE uint64_t sc_cell_of_vertex(const sc_numbering *numbering, int32_t vertex) {
    uint64_t at = (uint64_t)vertex * SC_GOLDEN >> numbering->shift;
    while (numbering->cells[at].vertex != vertex && numbering->cells[at].number >= 0)
        at = (at + 1) & ~UINT64_C(0) >> numbering->shift;
    return at;
}

/* The vertex's number, or -1 if none of the pools lists it. */
SC_INLINE int32_t sc_number_of(const sc_numbering *numbering, int32_t vertex) {
    return numbering->cells[sc_cell_of_vertex(numbering, vertex)].number;
}

/* The entries of a fixed pool from the highest degree down, for the caller to free. Ties are in
 * random order. */
int32_t *sc_entries_by_degree(sc_run *run, sc_rng *rng, const sc_pool *pool);

/* The entry of a vertex in a pool that lists its vertices, or -1. It is a binary search. */
int32_t sc_entry_of(const sc_pool *pool, int32_t vertex);

/* An entry of a free pool counts as one stub. */
SC_INLINE int32_t sc_degree_in(const sc_pool *pool, int64_t entry) {
    return pool->degrees ? pool->degrees[entry] : 1;
}

/* For each numbered vertex, a hash of its degrees in all these pools, so that equal-degree vertices
 * have equal signatures. The caller frees them. */
uint64_t *sc_sign_vertices(sc_run *run, const sc_numbering *numbering, const sc_pool *pools,
                           int64_t n_pools);

#endif
