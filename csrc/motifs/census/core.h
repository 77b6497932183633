/* The edges among the highest vertices of a graph, as rows of bits.
 *
 * The "core" is as many of the highest vertices as are densely connected. The common neighbours
 * that two of them have in the core are counted a word at a time, which is far quicker than
 * scanning their lists. Which vertices are in the core affects only the speed. Its rows take memory
 * linear in the number of its edges. */
#ifndef SC_MOTIFS_CENSUS_CORE_H
#define SC_MOTIFS_CENSUS_CORE_H

#include "base/bitset.h"
#include "graph/adjacency.h"

/* Which neighbours a row holds. */
typedef enum {
    SC_HIGHER_NEIGHBOURS,
    SC_ALL_NEIGHBOURS,
    SC_NEIGHBOURS_BY_LINK, /* A vertex has three rows in turn, for SC_OUT, SC_IN and SC_BOTH. */
} sc_core_rows;

typedef struct {
    int32_t first;  /* The lowest vertex of the core, or the number of vertices if it is empty. */
    int64_t words;  /* In one row. Bit i stands for the vertex first + i. */
    int64_t stride; /* The words in all the rows of one vertex. */
    uint64_t *rows;
} sc_core;

/* The least density of a core, in edges for each word of its matrix. Counting triangles intersects
 * the rows of adjacent vertices only, and counting wedges those of all pairs, so that needs more.
 */
enum { SC_CORE_FOR_TRIANGLES = 1, SC_CORE_FOR_WEDGES = 4 };

/* Grows the core by 64 vertices at a time, for as long as it keeps the density. The graph may be an
 * oriented adjacency. The caller frees `rows`. */
sc_core sc_core_of(sc_run *run, const sc_adjacency *graph, int density, sc_core_rows held);

SC_INLINE uint64_t *sc_core_row(const sc_core *core, int32_t v) {
    return core->rows + (v - core->first) * core->stride;
}

/* The number of vertices below `limit` that are in both rows. Mark the calling function
 * SC_COUNTS_BITS. */
SC_INLINE uint32_t sc_common_below(const sc_core *core, const uint64_t *a, const uint64_t *b,
                                   int32_t limit) {
    const int32_t whole = (limit - core->first) / 64, rest = (limit - core->first) % 64;
    const int in_rest = rest ? sc_popcount(a[whole] & b[whole] & (sc_bit(rest) - 1)) : 0;
    return (uint32_t)sc_in_both(a, b, whole) + (uint32_t)in_rest;
}

/* The number of entries of v that no row stands for. They come first in its list. Assumes that the
 * adjacency is not an oriented one. */
SC_INLINE int32_t sc_entries_without_row(const sc_core *core, const sc_adjacency *g, int32_t v) {
    if (v < core->first) return sc_degree(g, v);
    return (int32_t)(sc_lower_bound(g->to, g->start[v], g->higher[v], core->first) - g->start[v]);
}

#endif
