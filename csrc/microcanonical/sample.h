/* Draw a sample of a microcanonical model. Small parts are drawn side by side, each by one
 * thread, and large parts follow one after another. Each part has its own stream of random
 * numbers, so the result does not depend on the threads. */
#ifndef SC_MICROCANONICAL_SAMPLE_H
#define SC_MICROCANONICAL_SAMPLE_H

#include "microcanonical/draw_part.h"

typedef struct {
    sc_account account; /* That of the part with the weakest method, and then the longest chain. */
    int64_t atom;       /* If the run gave up, the atom concerned. */
} sc_drawn;

/* About the most bytes that drawing a sample holds at once, beside its slots. */
double sc_working_memory(const sc_plan *plan, const sc_request *request);

/* Fills the request's slots, which the caller allocates. Assumes that sc_find_obstacle would find
 * no obstacle. The run ends with SC_GAVE_UP if no valid configuration is found within the limits of
 * tuning.h, if a pilot run cannot show mixing, or if SC_EXACT was asked for and exact matching
 * fails. After any failure the slots hold no sample. */
sc_drawn sc_sample(sc_run *run, const sc_plan *plan, const sc_request *request);

/* Frees the array of a request's measured schedules, and the schedules in it. */
void sc_free_measured(const sc_plan *plan, sc_schedule **measured);

#endif
