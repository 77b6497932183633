/* A schedule says which moves mix a part, and how many of them make one step.
 *
 * A chain shrinks the bias of its start exponentially. What it must achieve is therefore stated as
 * a log reduction: the natural logarithm of the factor by which the bias must shrink. A schedule
 * gives the log reduction of one step, from which the number of steps follows. It depends on the
 * model alone, because stopping according to how a sample's own chain goes would bias that sample.
 *
 * A schedule comes from a formula if enough swaps are sure to be accepted, from the caller's
 * number of sweeps, or else from a pilot run (see pilot/pilot.h). */
#ifndef SC_MICROCANONICAL_SCHEDULE_H
#define SC_MICROCANONICAL_SCHEDULE_H

#include "microcanonical/state.h"

typedef enum { SC_NO_BASIS, SC_FORMULA, SC_PILOT, SC_GIVEN } sc_basis;

typedef enum {
    SC_SWAPS,      /* mixing/chain.h */
    SC_CURVEBALL,  /* mixing/curveball.h */
    SC_HUBS_FIRST, /* hubs/hubs_first.h */
} sc_chain;

/* What one step does in one pool. mixing/edge_store.h defines round and sweep. */
typedef struct {
    int64_t rounds;
    int64_t focus_stubs;  /* Those that were put in focus. */
    int64_t focus_sweeps; /* See mixing/focus_sweep.h. */
    bool all_moves;       /* Whether swaps are joined by the other moves of mixing/chain.h. */
    double defect_weight; /* See mixing/defect_excursions.h. */
} sc_pool_schedule;

/* What forgot its start most slowly in a pilot run: a vertex's stubs of an atom, or a whole atom.
 * Both are -1 if the two chains never differed. */
typedef struct {
    int32_t vertex, atom;
    double sweeps;     /* Those that it gets in one step. */
    double relaxation; /* The sweeps in which it forgot its start by a factor of e. */
} sc_slowest;

typedef struct {
    sc_basis basis;
    sc_chain chain;
    bool shown;              /* False if a pilot run could not show that the chain mixes. */
    bool all_moves;          /* Whether any pool has them. */
    bool hubs_only;          /* Whether the steps mix only the hubs, and a formula does the rest. */
    double log_reduction;    /* Of one step. */
    sc_pool_schedule *pools; /* One for each pool of the part. */
    sc_list focus;           /* The vertices that get sweeps of their own, as int32_t. */
    int32_t hub_degree;      /* For SC_HUBS_FIRST: a vertex of higher degree is a hub. */
    int32_t *passes;         /* For SC_HUBS_FIRST: how often a step sweeps each hub. */
    sc_rng sure_start;       /* For SC_HUBS_FIRST: random numbers that are known to give a start. */
    sc_slowest slowest;
} sc_schedule;

/* A schedule that gives each pool this many rounds. Free it even if the run has failed. */
sc_schedule sc_even_schedule(const sc_state *state, sc_basis basis, sc_chain chain, int64_t rounds);
void sc_free_schedule(sc_schedule *schedule);

/* Puts in focus the vertex at an entry of the part's pool number p. */
void sc_put_in_focus(const sc_state *state, sc_schedule *schedule, int64_t p, int64_t entry);

/* One step of swaps that achieves the log reduction. With `by_pool`, the start is a repaired
 * matching, and a pool whose own atoms have little bias gets less. */
sc_schedule sc_formula_schedule(const sc_state *state, double log_reduction, bool by_pool);

/* The rounds that the formula gives one pool for a log reduction, which are 0 if it cannot move. */
int64_t sc_formula_rounds(const sc_plan *plan, const sc_pool *pool, double log_reduction);

/* The most sweeps that a step gives to any stub of one pool, and of any pool. */
SC_INLINE double sc_sweeps_in(sc_pool_schedule pool) {
    return pool.rounds / 2.0 + pool.focus_sweeps;
}
double sc_most_sweeps(const sc_part *part, const sc_schedule *schedule);

/* The rounds that the moves other than swaps follow in one pool. */
SC_INLINE int64_t sc_other_rounds(sc_pool_schedule pool) {
    return pool.all_moves ? pool.rounds : 0;
}

/* The part's share of the tolerance. Parts divide its square in proportion to their stubs. */
double sc_tolerance_of(const sc_plan *plan, const sc_part *part);

/* The log reduction that brings a bias within that share. */
double sc_log_reduction_for(const sc_plan *plan, const sc_part *part, double bias);

/* The bias to assume, in standard deviations, of a start about which nothing is known. */
double sc_worst_bias(const sc_part *part);

#endif
