/* Draw one part of a sample, by carrying out the strategy that strategy.h chooses for it. */
#ifndef SC_MICROCANONICAL_DRAW_PART_H
#define SC_MICROCANONICAL_DRAW_PART_H

#include "microcanonical/strategy.h"

/* How a part was drawn. */
typedef struct {
    sc_method method;
    sc_basis basis;
    bool shown;    /* If a pilot run could not show mixing, this is false and the run gives up. */
    double sweeps; /* The most that any stub got. */
    sc_slowest slowest;
} sc_account;

#define SC_EXACT_ACCOUNT ((sc_account){SC_EXACT, SC_NO_BASIS, true, 0, {-1, -1}})

/* Fills the slots of the state's part. */
sc_account sc_draw_part(sc_state *state, const sc_request *request);

#endif
