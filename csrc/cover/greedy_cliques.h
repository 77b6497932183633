/* Greedily covers the edges of an undirected graph by cliques that share no edge, taking large
 * cliques first. Edges that end up in no clique of three or more vertices are left to the caller.
 *
 * Each clique is grown from its lowest vertex, by adding the common neighbour that is joined to
 * most other common neighbours. It therefore need not be the largest clique there is. */
#ifndef SC_COVER_GREEDY_CLIQUES_H
#define SC_COVER_GREEDY_CLIQUES_H

#include "base/run.h"

/* The graph lists each edge once, at its lower end: the higher neighbours of vertex v are
 * later[start[v]:start[v + 1]], in ascending order. The vertices should be numbered by rising
 * degree, which keeps every list shorter than the square root of twice the number of edges.
 *
 * Returns a list of int32 records, one for each clique. A record has the number of vertices, from 3
 * to max_order, and then those vertices. `taken` has an entry for each entry of `later`. It must
 * start as zeros, and is set to 1 for the edges of the cliques. The caller frees the list's
 * `items`. */
sc_list sc_clique_cover(sc_run *run, int32_t n_vertices, const int64_t *start, const int32_t *later,
                        int32_t max_order, uint8_t *taken);

#endif
