/* Decide how a part of a model is drawn. Nothing here draws a random number, allocates or writes to
 * its arguments; draw_part.h carries the decisions out.
 *
 * A part goes through up to three stages. Exact matching, which matches the stubs again until there
 * is no defect, is tried first if it is cheap. Otherwise the part gets a start, which is a valid
 * configuration that may be biased. A Markov chain then mixes the start until its estimated bias
 * (see bias_estimate.h) is within the tolerance, SC_TOLERANCE. A repaired matching may need no
 * chain. schedule.h says where the length of a chain comes from. */
#ifndef SC_MICROCANONICAL_STRATEGY_H
#define SC_MICROCANONICAL_STRATEGY_H

#include "microcanonical/schedule.h"

/* The methods, from the strongest guarantee to the weakest. In a request, SC_REPAIRED leaves the
 * choice to the sampler. */
typedef enum { SC_EXACT, SC_REPAIRED, SC_CHAIN } sc_method;

/* What the caller asks of one sample. */
typedef struct {
    uint64_t seed;
    sc_method method;
    double sweeps; /* The swaps to propose for each stub, or negative to have them planned. */
    const int32_t *start; /* The slots of a valid configuration, or NULL. */
    int32_t *slots;       /* Receives the sample. */
    int64_t *moves;       /* Receives, for each atom, the moves proposed and the moves accepted. */
    /* For each part, the schedule that its pilot run measured, or NULL if it has had none yet. The
     * caller keeps this array with the plan, and threads may share it. */
    sc_schedule **measured;
    /* Scratch space for pilot runs (see pilot/pilot.h): slots, and twice the moves. */
    int32_t *spare_slots;
    int64_t *spare_moves;
} sc_request;

typedef struct {
    double exact_budget;  /* The stubs that exact matching may place before it gives way. */
    sc_basis basis;       /* Of the chain's schedule. */
    bool repair_suffices; /* Whether a repaired matching is within the tolerance without a chain. */
    /* The quicker chains that a pilot run tries, in this order, before that of mixing/chain.h. */
    bool hubs_first, dense, hubs_only;
} sc_strategy;

/* The strategy for a part that has pools. */
sc_strategy sc_choose_strategy(const sc_plan *plan, const sc_part *part, const sc_request *request);

/* The strategy's exact_budget alone. A model may have thousands of tiny parts, for which working
 * out the rest would take a good share of the time in which exact matching draws them. */
double sc_exact_budget(const sc_plan *plan, const sc_part *part, sc_method asked);

/* The part's share of SC_SPARE_STEPS. */
double sc_spare_work(const sc_plan *plan, const sc_part *part);

/* The log reduction that a chain must achieve, from a repaired matching or from any other start. */
double sc_needed_reduction(const sc_plan *plan, const sc_part *part, sc_method asked,
                           bool repaired);

/* Whether the part is a simple graph that has too many defects for a repair. */
bool sc_is_dense_graph(const sc_plan *plan, const sc_part *part);

/* Whether a given start is as good as a repaired matching would be, and far quicker to get. */
bool sc_repair_is_wasted(const sc_plan *plan, const sc_part *part);

/* Whether free copies are best drawn all at once, and the few repeated ones drawn again. */
bool sc_draws_free_at_once(const sc_part *part);

/* Whether the part is too small for the bias estimate. */
SC_INLINE bool sc_is_tiny(const sc_part *part) { return part->n_stubs <= SC_TINY_PART; }

/* Whether the part is drawn by one thread, while other threads draw other parts. */
SC_INLINE bool sc_is_small(const sc_part *part) {
    return SC_MAX(part->n_stubs, part->n_keys) <= SC_SMALL_PART;
}

/* About the most bytes that drawing the part holds at once, beside its slots. */
double sc_part_memory(const sc_plan *plan, const sc_part *part, const sc_request *request);

#endif
