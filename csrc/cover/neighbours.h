/* Builds the adjacency lists that sc_cover_task (cover.h) holds, in time linear in their size. */
#ifndef SC_COVER_NEIGHBOURS_H
#define SC_COVER_NEIGHBOURS_H

#include "cover/cover.h"

/* Reads only the task's sizes, `directed`, `ends` and `layers`. No edge may occur twice in a layer.
 * `start` must hold n_vertices + 1 zeros, and `neighbours` have room for both ends of every edge.
 * Each list comes out sorted by neighbour, and then by layer. */
void sc_list_neighbours(sc_run *run, const sc_cover_task *task, int64_t *start,
                        sc_neighbour *neighbours);

#endif
