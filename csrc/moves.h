/* The moves of the search for a short cover. */
#ifndef SC_MOVES_H
#define SC_MOVES_H

#include "window.h"

/* Tries moves in a window, each kept by Metropolis' rule, until the search has done this work. */
void sc_improve(sc_window *w, int64_t until);

#endif
