/* Count the induced subgraphs on all connected sets of k vertices, by their codes.
 *
 * The walk grows each connected set once, from its highest vertex, the "root", as the algorithm ESU
 * does (Wernicke, "Efficient detection of network motifs", 2006). A set has "candidates": the
 * neighbours that it may still take. It takes each in turn, and a candidate that has had its turn
 * is barred from the later branches. The code is built along the way.
 *
 * The "type" of a vertex is its colour and its links to the vertices that are placed. The walk
 * stops three vertices early for totals, and two for counts per vertex, and counts the rest in bulk
 * from the numbers of vertices of each type (see motifs/walk/last_vertices.h). So a hub's leaves
 * are paired in one step.
 *
 * Each thread needs 8 bytes for each vertex, and a table of the codes that it meets. */
#ifndef SC_MOTIFS_WALK_CONNECTED_SETS_H
#define SC_MOTIFS_WALK_CONNECTED_SETS_H

#include "motifs/walk/tally.h"

/* Adds the sets to the census. `colours` has each vertex's colour in the caller's numbering, or is
 * NULL. The run fails with SC_GAVE_UP if the counts could reach 2^63. */
void sc_walk(sc_census *census, const sc_adjacency *graph, const int32_t *colours);

/* Estimates the steps that sc_walk notes with sc_note_work, from this many random paths down its
 * tree (Knuth, 1975). The result depends only on the arguments. `in_pages` becomes true if totals
 * are kept in pages (see motifs/walk/pages.h), whose steps are faster. */
double sc_walk_steps(sc_census *census, const sc_adjacency *graph, const int32_t *colours,
                     bool per_vertex, int n_paths, bool *in_pages);

#endif
