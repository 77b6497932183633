/* The terms of the census that come from cliques of three to five vertices.
 *
 * Each clique is found from its lowest vertex, in the bit matrix of that vertex's higher
 * neighbours (see graph/neighbourhood.h). In an undirected graph, the last vertex of a clique is
 * not listed: the bits in the intersection of the others' rows are counted. So the 4-cliques
 * cost one intersection for each triangle, and the 5-cliques one for each 4-clique. In a
 * directed graph every 4-clique is listed, because its motif depends on all six links. Where
 * a neighbourhood is dense, motifs/census/dense_cliques.h counts the 4-cliques instead. */
#ifndef SC_MOTIFS_CENSUS_CLIQUES_H
#define SC_MOTIFS_CENSUS_CLIQUES_H

#include "motifs/counters.h"

/* Adds the terms of the cliques of 3 to `order` vertices, and DIAMOND_TIP and LOLLIPOP_SIDE
 * where the order includes them. From order 4, `triangles` must have the number of triangles on
 * each entry. For order 3 it is NULL. */
void sc_clique_terms(sc_counters *counters, int order, const uint32_t *triangles);

/* Adds every 4-clique of a directed graph. motifs/census/directed.h explains `column`. */
void sc_directed_cliques(sc_counters *counters, const int16_t (*column)[4]);

#endif
