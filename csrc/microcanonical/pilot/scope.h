/* Which pools a pilot run needs. A model of many pools may have only a few crowded ones, and the
 * formula holds for the others.
 *
 * A pool's neighbours are the pools that share an atom with it. The crowded pools and their
 * neighbours move in a pilot run, and a pool is watched if all its neighbours move. If edges or
 * dyads must differ, any two pools can hinder each other, so all are watched. */
#ifndef SC_MICROCANONICAL_PILOT_SCOPE_H
#define SC_MICROCANONICAL_PILOT_SCOPE_H

#include "microcanonical/state.h"

typedef enum { SC_WATCHED, SC_ONLY_MOVING, SC_STILL } sc_role;

/* The role of each pool of the state's part, for the caller to free. NULL if the run has failed. */
sc_role *sc_roles_of_pools(const sc_state *state);

#endif
