/* The projection of hyperedges that are being rewired, which lists the triangles on any pair.
 *
 * A hub has a bit for every vertex, and any other vertex has a list of its neighbours. */
#ifndef SC_LOOK_ALIKE_PROJECTION_H
#define SC_LOOK_ALIKE_PROJECTION_H

#include "base/hash_set.h"

typedef struct {
    uint64_t *row; /* NULL unless the vertex is a hub. */
    int32_t *list;
    int32_t degree;  /* The length of the list. */
    int32_t repeats; /* Those of its pairs. If there are none, the set need not be read. */
} sc_neighbours;

typedef struct {
    int32_t n_vertices;
    sc_neighbours *of;
    sc_keyset repeats; /* Each pair, once less often than it was added. */
    uint64_t *rows;
    int32_t *lists;
    bool *marked;    /* For each vertex. It is false between calls. */
    int32_t *shared; /* What sc_shared_neighbours found. */
} sc_projection;

/* Makes a projection without pairs. It has room for n_pairs, and for room[v] of them at vertex v.
 * It must be freed even if the run has failed. */
sc_projection sc_new_projection(sc_run *run, int32_t n_vertices, const int64_t *room,
                                int64_t n_pairs);
void sc_projection_free(sc_projection *p);

/* Adds the pair u-v once more, or with a negative sign removes it once. Returns whether that joins
 * or parts the two vertices. */
bool sc_change_projection(sc_projection *p, int32_t u, int32_t v, int sign);

/* Writes the neighbours that two vertices share to `shared`, and returns their number. */
int32_t sc_shared_neighbours(sc_projection *p, int32_t u, int32_t v);

#endif
