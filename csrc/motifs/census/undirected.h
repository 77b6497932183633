/* The census of an undirected graph: the terms from which the counts of all connected motifs of
 * up to five vertices follow. motifs/census/terms.h defines the terms.
 *
 * Most motifs fall apart into smaller pieces when a vertex or an edge is removed. Their terms
 * are sums of products of the pieces' counts: the degrees, and the triangles and 4-cycles on
 * each edge. Only the cliques (cliques.h), the cycles (cycles.h) and five dense motifs (pairs.h)
 * need a search of their own. This approach is that of Pinar, Seshadhri and Vishal, "ESCAPE:
 * Efficiently counting all 5-vertex subgraphs", WWW 2017.
 *
 * Those searches take most of the time. The rest takes O(m^1.5) steps for m edges, and memory
 * linear in the size of the graph. */
#ifndef SC_MOTIFS_CENSUS_UNDIRECTED_H
#define SC_MOTIFS_CENSUS_UNDIRECTED_H

#include "motifs/counters.h"

/* Adds the terms of the motifs of up to `order` vertices, for an order from 2 to 5. `counters`
 * must have a column for each orbit of those motifs. Up to order 3, the graph may be an
 * oriented adjacency. */
void sc_undirected_terms(sc_counters *counters, int order);

#endif
