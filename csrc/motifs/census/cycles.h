/* The terms of the census that come from cycles of four and five vertices.
 *
 * A "wedge" is a path of two edges, h-a-x, with middle a and end x. Each cycle is found from its
 * highest vertex h, by counting the wedges from h whose other two vertices are lower. Any two such
 * wedges to the same end form a 4-cycle, and two wedges whose ends are adjacent form a closed walk
 * of five edges. That walk is a 5-cycle unless it repeats a vertex. A term may include such smaller
 * motifs, as motifs/census/terms.h explains. The cycles themselves are never listed.
 *
 * There are O(m^1.5) such wedges in a graph with m edges (see graph/adjacency.h), and that is
 * the cost of the 4-cycles, except that wedges within the core (motifs/census/core.h) are counted
 * a word at a time. The 5-cycles also scan the higher neighbours of each end. Each
 * thread needs memory linear in the number of vertices. */
#ifndef SC_MOTIFS_CENSUS_CYCLES_H
#define SC_MOTIFS_CENSUS_CYCLES_H

#include "motifs/counters.h"

/* Arrays indexed by entry. Both entries of an edge have the same counts. */
typedef struct {
    uint32_t *triangles; /* The number of triangles that contain the edge. */
    int32_t *back;       /* For the entry v-u, the index of v in the list of u. It may be NULL. */
    uint64_t *cycles_4;  /* The number of 4-cycles that contain the edge. */
} sc_edge_counts;

/* The entry of the same edge at its other end. */
SC_INLINE int64_t sc_reverse_entry(const sc_adjacency *g, const sc_edge_counts *edges, int64_t k) {
    return g->start[g->to[k]] + edges->back[k];
}

/* Adds the term CYCLE_4, and fills `edges->triangles`, which must hold zeros. It also fills
 * `edges->back` unless that is NULL. Only the terms of five vertices need `back`.
 *
 * For counts per vertex, only the highest vertex of each cycle is counted in `counters`. The other
 * three are counted in `cycle_counts`, which has one zero for each vertex and is more compact to
 * write to at random. The caller adds it to the term. For totals, `cycle_counts` is not used and
 * may be NULL. */
void sc_4_cycle_terms(sc_counters *counters, sc_edge_counts *edges, uint64_t *cycle_counts);

/* Adds the term CYCLE_5, and for counts per vertex also BANNER_FAR and HOUSE_FLOOR. Fills
 * `edges->cycles_4`, which must hold zeros. Assumes that sc_4_cycle_terms has filled the others. */
void sc_5_cycle_terms(sc_counters *counters, sc_edge_counts *edges);

#endif
