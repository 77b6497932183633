/* Count the triangles of a graph, which is all that a census of order 3 has to search for.
 *
 * Each triangle is counted at its lowest vertex u, by intersecting the higher neighbours of u
 * with those of each of them. The lists need not be sorted, so this works on the cheaper
 * oriented adjacency (see graph/adjacency.h). It takes O(m^1.5) time for m edges, and O(n + m)
 * memory for each thread. */
#ifndef SC_MOTIFS_CENSUS_TRIANGLES_H
#define SC_MOTIFS_CENSUS_TRIANGLES_H

#include "motifs/counters.h"

/* Adds the term TRIANGLE, and for counts per vertex also PATH_3_END. Assumes that the adjacency is
 * an oriented one. */
void sc_triangle_terms(sc_counters *counters);

#endif
