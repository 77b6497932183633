/* A move that reverses a directed 3-cycle, which keeps every in-degree and out-degree. A swap
 * needs two pairs of vertices that are not joined. Where there are none, as in a tournament,
 * reversals can still change the graph. */
#ifndef SC_MICROCANONICAL_MIXING_REVERSE_3_CYCLES_H
#define SC_MICROCANONICAL_MIXING_REVERSE_3_CYCLES_H

#include "microcanonical/schedule.h"

/* For each atom that is a single arc, makes one attempt for each copy and each sweep of a step. An
 * attempt follows two random arcs, from u to v and from v to w. If there is an arc from w to u, it
 * reverses all three, unless that makes a defect. Triples of equal degree are tried too. The part
 * must have no defects. */
void sc_reverse_3_cycles(sc_state *state, const sc_schedule *schedule);

#endif
