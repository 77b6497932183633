/* Draw the copies of free atoms that are pairs, as in an Erdos-Renyi graph, exactly uniformly.
 *
 * The possible copies of an atom are numbered, and those numbers are cut into bands. How many
 * copies fall in each band follows the hypergeometric distribution. The bands are then drawn
 * independently and in parallel, each within the cache. */
#ifndef SC_MICROCANONICAL_START_FREE_PAIRS_H
#define SC_MICROCANONICAL_START_FREE_PAIRS_H

#include "microcanonical/state.h"

/* Draws the pairs among the free atoms, and sets `drawn` for those of the part's atoms that are now
 * valid. A pair is not if its two pools share only some vertices, and one was joined to itself. */
void sc_draw_free_pairs(sc_state *state, bool *drawn);

#endif
