/* Greedily finds bicliques and stars that are too large for a window of the annealing.
 *
 * A biclique has the sides `few` and `many`. It is grown from a seed of high degree: `few` starts
 * as the seed, and `many` as the heads of its arcs. Vertices join `few` for as long as each keeps
 * at least half of `many`. Until `few` has several vertices, a vertex of `many` counts only if more
 * than half of its arcs come from `few`. No vertex is in `few` if an earlier biclique has it. */
#ifndef SC_COVER_LARGE_BICLIQUES_H
#define SC_COVER_LARGE_BICLIQUES_H

#include "base/run.h"

typedef struct {
    int32_t n_vertices;
    int64_t n_edges;
    const int32_t *ends; /* The tail and the head of each edge. */
    bool directed;
    const int32_t *seeds; /* The vertices to grow from, in the order in which to try them. */
    int32_t n_seeds;
    int64_t least_order, most_order, most_edges; /* The limits on one biclique. */
} sc_biclique_task;

/* Returns a list of int32 records, one for each biclique. A record has the sizes of `few` and
 * `many`, and then their vertices. The caller frees the list's `items`. */
sc_list sc_large_bicliques(sc_run *run, const sc_biclique_task *task);

#endif
