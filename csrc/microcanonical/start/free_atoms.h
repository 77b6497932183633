/* Draw the copies of free atoms, which have counts but no degrees. Each copy is drawn uniformly,
 * and drawn again if it is there already. The result is exactly uniform. */
#ifndef SC_MICROCANONICAL_START_FREE_ATOMS_H
#define SC_MICROCANONICAL_START_FREE_ATOMS_H

#include "microcanonical/state.h"

/* Fills the part of the free atoms: its pairs by free_pairs.h, and any other atom one copy after
 * another. The run gives up if so many draws in a row are repeats that no
 * further copy is likely to exist. */
void sc_draw_distinct(sc_state *state);

#endif
