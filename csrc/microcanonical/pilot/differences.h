/* Compare the two chains of a pilot run, and add what is found to the watched groups. watch.h
 * defines the terms. Each function is called once before the first step and once after each. */
#ifndef SC_MICROCANONICAL_PILOT_DIFFERENCES_H
#define SC_MICROCANONICAL_PILOT_DIFFERENCES_H

#include "microcanonical/mixing/curveball.h"
#include "microcanonical/pilot/watch.h"

/* The values of d: now, one step ago and two. It starts as {0}. */
typedef struct {
    sc_list at[SC_LAGS + 1];
    int32_t *group_of; /* Scratch space, for each numbered vertex. */
} sc_differences;

void sc_free_differences(sc_differences *differences);

/* Compares the slots of two states of one part. */
void sc_compare_slots(sc_state states[2], sc_watch *watch, sc_differences *differences);

/* Compares two adjacency matrices, 64 features at a time. */
void sc_compare_matrices(const sc_curveball matrices[2], sc_watch *watch,
                         sc_differences *differences);

#endif
