/* List the copies that the search of motifs/subgraph_search.h finds. */
#ifndef SC_MOTIFS_LISTING_H
#define SC_MOTIFS_LISTING_H

#include "motifs/subgraph_search.h"

/* Returns a list whose items the caller must free. Each item is one copy: a row of `order` int32_t
 * vertices, in the caller's numbering. The vertex of each step is in column position[step]. The
 * order of the rows does not depend on the threads.
 *
 * The run fails with SC_GAVE_UP if there are more than `most` copies. Assumes most < 2^55. The
 * graph may be an oriented adjacency only if the atom is the undirected triangle without labels
 * or layers. */
sc_list sc_list_copies(sc_run *run, const sc_adjacency *graph, const sc_pattern *pattern,
                       const int32_t *position, int64_t most);

#endif
