/* Excursions: walks from one valid configuration to another through matchings with defects.
 *
 * In a small tight model, swaps may not connect all valid configurations. The chain of metropolis.h
 * does connect them, and gives all of them the same weight. Watched only while it has no defect, it
 * therefore has the uniform distribution. Excursions return rarely unless there are few stubs, so
 * they run on a whole part only if it is very small, and else on very small components. */
#ifndef SC_MICROCANONICAL_MIXING_DEFECT_EXCURSIONS_H
#define SC_MICROCANONICAL_MIXING_DEFECT_EXCURSIONS_H

#include "microcanonical/schedule.h"

/* Chooses the schedule's weights of a defect, by a trial that moves the state. */
void sc_tune_excursions(sc_state *state, sc_schedule *schedule);

/* Makes as many excursions, in whatever is small enough, as one step proposes swaps there. The part
 * must have no defects, and has none afterwards. */
void sc_run_excursions(sc_state *state, const sc_schedule *schedule);

#endif
