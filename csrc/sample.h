/* Draw a uniform sample of a microcanonical model, choosing for each part how. */
#ifndef SC_SAMPLE_H
#define SC_SAMPLE_H

#include "plan.h"

/* From the strongest guarantee to the weakest. As a request, SC_REPAIRED leaves the choice open. */
typedef enum { SC_EXACT, SC_REPAIRED, SC_CHAIN } sc_method;

typedef struct {
    uint64_t seed;
    sc_method method;
    double sweeps;        /* If not negative, the chain's swaps for each stub. */
    const int32_t *start; /* The slots of a valid configuration, or NULL. */
    int32_t *slots;
    int64_t *moves; /* For each atom, the chain's proposals and then those that it accepted. */
} sc_request;

typedef struct {
    sc_method method; /* The weakest that any part used. */
    int64_t atom;     /* If the run gave up, an atom of the part concerned. */
} sc_drawn;

/* About the most bytes that drawing a sample holds at once, beside its slots. */
double sc_working_memory(const sc_plan *plan);

/* Assumes that sc_find_obstacle found none. */
sc_drawn sc_sample(sc_run *run, const sc_plan *plan, const sc_request *request);

#endif
