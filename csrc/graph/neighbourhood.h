/* The subgraph among the higher neighbours of one vertex, as an adjacency matrix of bits.
 *
 * That subgraph is the vertex's "neighbourhood". Every clique consists of its lowest vertex and a
 * clique in that vertex's neighbourhood, so the clique kernels build this matrix for each vertex in
 * turn and intersect its rows a word at a time. A neighbourhood has at most sqrt(2m) vertices (see
 * graph/adjacency.h), so its matrix has about 2m bits at most. Building it takes one pass over the
 * higher neighbours of each of its vertices. */
#ifndef SC_GRAPH_NEIGHBOURHOOD_H
#define SC_GRAPH_NEIGHBOURHOOD_H

#include <string.h>

#include "base/bitset.h"
#include "graph/adjacency.h"

/* The scratch arrays that a neighbourhood uses. The caller's own start at SC_NEAR_SCRATCHES. */
enum {
    SC_PLACE,  /* For each vertex, 1 plus its index in the neighbourhood; 0 between calls. */
    SC_MATRIX, /* The storage of sc_neighbourhood.matrix. */
    SC_LINKS,  /* The storage of sc_neighbourhood.links. */
    SC_HITS,   /* Room for one index for each neighbour. The caller may use it between calls. */
    SC_TIPS,   /* See sc_neighbourhood_of. */
    SC_NEAR_SCRATCHES
};

/* Sets the sizes of those arrays. `links` asks for the directions of the edges too. */
SC_INLINE void sc_neighbourhood_bytes(const sc_adjacency *g, bool links,
                                      size_t bytes[SC_SCRATCHES]) {
    size_t size = (size_t)g->max_higher;
    bytes[SC_PLACE] = (size_t)g->n * sizeof(int32_t);
    bytes[SC_MATRIX] = size * (size_t)sc_words(g->max_higher) * sizeof(uint64_t);
    bytes[SC_LINKS] = links ? size * size : 0;
    bytes[SC_HITS] = size * sizeof(int32_t);
    bytes[SC_TIPS] = (size + 1) * sizeof(uint64_t);
}

typedef struct {
    const int32_t *vertices; /* The higher neighbours, in increasing order. */
    int64_t size, words, n_edges;
    uint64_t *matrix; /* `size` rows of `words` words. It is not filled if size < 2. */
    uint8_t *links;   /* [i * size + j] is the link from i to j, for adjacent i < j; or NULL. */
} sc_neighbourhood;

/* Builds the neighbourhood of s in the worker's scratch arrays, so the result is valid only until
 * that worker's next call. Assumes that the adjacency is not an oriented one. Unless `symmetric`
 * is true, a row holds only the vertices above its own, which is quicker.
 *
 * `triangles` is NULL, or has the number of triangles on each entry. If it is given, the function
 * also fills SC_TIPS, from which the census counts the tips of diamonds (see
 * motifs/census/terms.h). For every triangle whose lowest vertex is s, each of its vertices gets
 * the number of triangles on the opposite edge. The sum for neighbour i is at index i, and that for
 * s is at index `size`. Nothing is filled if s has fewer than two higher neighbours. */
SC_INLINE sc_neighbourhood sc_neighbourhood_of(const sc_adjacency *g, int32_t s, bool symmetric,
                                               const uint32_t *triangles, sc_worker *worker) {
    int64_t size = g->start[s + 1] - g->higher[s];
    sc_neighbourhood near = {
        g->to + g->higher[s],     size, sc_words(size), 0, worker->scratch[SC_MATRIX],
        worker->scratch[SC_LINKS]};
    if (size < 2) return near;
    int32_t *place = worker->scratch[SC_PLACE], *hits = worker->scratch[SC_HITS];
    uint64_t *tips = worker->scratch[SC_TIPS];
    if (triangles) memset(tips, 0, (size_t)(size + 1) * sizeof *tips);
    memset(near.matrix, 0, (size_t)(size * near.words) * sizeof *near.matrix);
    for (int32_t i = 0; i < size; i++) {
        place[near.vertices[i]] = i + 1;
        sc_prefetch_lists(g, g->higher[s] + i, g->higher);
    }
    for (int32_t i = 0; i < size - 1; i++) {
        int64_t first = g->higher[near.vertices[i]];
        int32_t length = (int32_t)(g->start[near.vertices[i] + 1] - first), n_hits = 0;
        const int32_t *list = g->to + first;
        const sc_link *links = near.links ? g->link + first : NULL;
        /* Collect the neighbours that lie in the neighbourhood, without a branch. */
        for (int32_t k = 0; k < length; k++) {
            hits[n_hits] = k;
            n_hits += place[list[k]] != 0;
        }
        near.n_edges += n_hits;
        for (int32_t h = 0; h < n_hits; h++) {
            int32_t j = place[list[hits[h]]] - 1;
            sc_set_bit(near.matrix + i * near.words, j);
            if (symmetric) sc_set_bit(near.matrix + j * near.words, i);
            if (links) near.links[i * size + j] = (uint8_t)links[hits[h]];
            if (!triangles) continue;
            tips[i] += triangles[g->higher[s] + j];
            tips[j] += triangles[g->higher[s] + i];
            tips[size] += triangles[first + hits[h]];
        }
    }
    for (int32_t i = 0; i < size; i++) place[near.vertices[i]] = 0;
    return near;
}

#endif
