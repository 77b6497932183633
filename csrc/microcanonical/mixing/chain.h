/* The Markov chain that can mix any part.
 *
 * Its main move swaps the vertices at two stubs of a pool. A swap is proposed as often as its
 * reverse, and is refused only if it would make a defect, so the uniform distribution is
 * stationary. edge_store.h makes the swaps.
 *
 * In a pool where swaps alone are slow, a schedule asks for all moves. A step then also has trades
 * if the atoms are pairs, and else linked trades and swaps within rare atoms; reversals if there
 * are arcs; and excursions if there are very small pools. None has a length of its own: each
 * follows its pool's rounds. */
#ifndef SC_MICROCANONICAL_MIXING_CHAIN_H
#define SC_MICROCANONICAL_MIXING_CHAIN_H

#include "microcanonical/mixing/edge_store.h"
#include "microcanonical/schedule.h"

/* Takes so many steps. The state's part must have no defects. */
void sc_run_chain(sc_state *state, const sc_schedule *schedule, int64_t steps);

/* Adds the other moves to the part's pool number p, and returns whether it lacked them. The first
 * call runs a short trial, which moves the state. */
bool sc_use_all_moves(sc_state *state, sc_schedule *schedule, int64_t p);
void sc_use_all_moves_everywhere(sc_state *state, sc_schedule *schedule);

#endif
