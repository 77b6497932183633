#include "microcanonical/schedule.h"

#include <math.h>

double sc_tolerance_of(const sc_plan *plan, const sc_part *part) {
    return SC_TOLERANCE * sqrt((double)part->n_stubs / sc_stubs_of(plan));
}

double sc_log_reduction_for(const sc_plan *plan, const sc_part *part, double bias) {
    const double excess = bias / sc_tolerance_of(plan, part);
    return excess > 1 ? log(excess) : 0;
}

/* A sum with a term for each stub can be off by their number, and its standard deviation is about
 * the square root of that. */
double sc_worst_bias(const sc_part *part) { return sqrt((double)part->n_stubs); }

/* No swap can change anything if the pool has one vertex, or fills one orbit of a single copy whose
 * order within the orbit does not matter. */
static bool is_frozen(const sc_plan *plan, const sc_pool *pool) {
    if (!pool->n_stubs || pool->n_entries == 1) return true;
    return pool->degrees && pool->n_stubs == pool->n_segments && sc_is_one_orbit(plan, pool) &&
           sc_form_of(plan, plan->segments[pool->first_segment].atom)->shape->set_by_orbits;
}

sc_schedule sc_even_schedule(const sc_state *state, sc_basis basis, sc_chain chain,
                             int64_t rounds) {
    const sc_pool *pools = sc_pools_of(state->plan, state->part);
    sc_schedule schedule = {basis, chain, .shown = basis != SC_GIVEN, .slowest = {-1, -1}};
    schedule.pools = sc_zeros(state->run, state->part->n_pools, sizeof *schedule.pools);
    for (int64_t p = 0; schedule.pools && p < state->part->n_pools; p++)
        schedule.pools[p].rounds = is_frozen(state->plan, &pools[p]) ? 0 : rounds;
    return schedule;
}

void sc_free_schedule(sc_schedule *schedule) {
    free(schedule->pools);
    free(schedule->focus.items);
    free(schedule->passes);
}

void sc_put_in_focus(const sc_state *state, sc_schedule *schedule, int64_t p, int64_t entry) {
    const sc_pool *pool = sc_pools_of(state->plan, state->part) + p;
    int32_t *added = sc_append(state->run, &schedule->focus, sizeof *added);
    if (added) *added = pool->vertices[entry];
    schedule->pools[p].focus_stubs += pool->degrees[entry];
}

/* What the pool needs if only the bias of its own atoms counts. */
static double own_log_reduction(const sc_plan *plan, const sc_pool *pool) {
    const double tolerance = SC_TOLERANCE / SC_BIAS_LEFT_BY_SEARCH;
    const double allowed = tolerance * tolerance * pool->n_stubs / sc_stubs_of(plan);
    return pool->squared_bias > allowed ? log(pool->squared_bias / allowed) / 2 : 0;
}

int64_t sc_formula_rounds(const sc_plan *plan, const sc_pool *pool, double log_reduction) {
    if (is_frozen(plan, pool)) return 0;
    const double speed =
        pool->degrees && !sc_is_one_orbit(plan, pool) ? SC_SEVERAL_ORBITS_SPEED : 1;
    const double rate = SC_REDUCTION_PER_ROUND * speed * fmax(pool->acceptance, SC_SAFE_ACCEPTANCE);
    return (int64_t)ceil(log_reduction / rate);
}

sc_schedule sc_formula_schedule(const sc_state *state, double log_reduction, bool by_pool) {
    const sc_plan *plan = state->plan;
    sc_schedule schedule = sc_even_schedule(state, SC_FORMULA, SC_SWAPS, 0);
    schedule.log_reduction = log_reduction;
    for (int64_t p = 0; schedule.pools && p < state->part->n_pools; p++) {
        const sc_pool *pool = sc_pools_of(plan, state->part) + p;
        const double needed = by_pool && pool->squared_bias >= 0
                                  ? fmin(log_reduction, own_log_reduction(plan, pool))
                                  : log_reduction;
        schedule.pools[p].rounds = sc_formula_rounds(plan, pool, needed);
    }
    return schedule;
}

double sc_most_sweeps(const sc_part *part, const sc_schedule *schedule) {
    double most = schedule->slowest.sweeps;
    for (int64_t p = 0; schedule->pools && p < part->n_pools; p++)
        most = fmax(most, sc_sweeps_in(schedule->pools[p]));
    return most;
}
