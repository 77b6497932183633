#include "microcanonical/mixing/defect_excursions.h"

#include <math.h>

#include "microcanonical/mixing/metropolis.h"

/* Walks until there is no defect, and returns the number of steps. A walk that lasts too long is
 * undone. That keeps the chain reversible, because the reverse of a walk is just as long. */
static int64_t excursion(sc_state *state, sc_pool_range pools, double weight, sc_step *kept) {
    int64_t steps = 0, n_kept = 0;
    do {
        n_kept += sc_metropolis_step(state, pools, weight, &kept[n_kept]);
    } while (++steps < SC_LONGEST_EXCURSION && sc_defects(state));
    if (sc_defects(state))
        while (n_kept--) sc_force_swap(state, kept[n_kept].a, kept[n_kept].b);
    assert(sc_outcome(state->run) || !sc_defects(state));
    return steps;
}

/* Adjusts the weight of a defect until excursions have the wanted mean length. */
static double tuned_weight(sc_state *state, sc_pool_range pools, double budget, sc_step *kept) {
    double weight = 1.0 / pools.n_stubs;
    for (int64_t spent = 0; spent < budget && !sc_outcome(state->run);) {
        const int64_t steps = excursion(state, pools, weight, kept);
        weight =
            fmin(SC_MAX_DEFECT_WEIGHT, weight * (1 + SC_DEFECT_WEIGHT_GAIN * SC_MEAN_EXCURSION) /
                                           (1 + SC_DEFECT_WEIGHT_GAIN * steps));
        spent += steps;
    }
    return weight;
}

/* Whether the pool has atoms of four or more vertices, whose links other components compete for. It
 * is then mostly those components that hinder it, and an excursion within its own does not move
 * them. */
static bool is_hindered_outside(const sc_plan *plan, const sc_pool *pool) {
    for (int64_t s = 0; plan->model.rule >= SC_DISTINCT_EDGES && s < pool->n_segments; s++)
        if (sc_form_of(plan, plan->segments[pool->first_segment + s].atom)->order > 3) return true;
    return false;
}

/* The next pools, from the part's pool number `from` on, that are small enough and can move. The
 * range is empty if there are none. */
static sc_pool_range next_small_range(const sc_plan *plan, const sc_part *part, int64_t from) {
    const sc_pool *pools = plan->pools + part->first_pool, *end = pools + part->n_pools;
    const bool whole = part->n_stubs <= SC_MAX_EXCURSION_STUBS;
    for (const sc_pool *pool = pools + from; pool < end;) {
        sc_pool_range range = {pool, 0, 0};
        bool movable = false;
        for (; pool < end && (whole || pool->component == range.first->component); pool++) {
            range.n_pools++;
            range.n_stubs += pool->n_stubs;
            movable |=
                pool->n_stubs && pool->n_entries > 1 && (whole || !is_hindered_outside(plan, pool));
        }
        if (movable && range.n_stubs <= SC_MAX_EXCURSION_STUBS) return range;
    }
    return (sc_pool_range){0};
}

/* Moves on to the next range, and fills the hash set. Returns the number of its first pool within
 * the part, or -1 after the last. A loop begins with the range {0}. */
static int64_t advance(sc_state *state, sc_pool_range *range) {
    const sc_pool *pools = sc_pools_of(state->plan, state->part);
    *range = next_small_range(state->plan, state->part,
                              range->first ? range->first + range->n_pools - pools : 0);
    return range->n_pools && !sc_stopped(state->run) && sc_fill_hash_set(state)
               ? range->first - pools
               : -1;
}

void sc_tune_excursions(sc_state *state, sc_schedule *schedule) {
    sc_step *kept = sc_alloc(state->run, SC_LONGEST_EXCURSION, sizeof *kept);
    const double per_stub =
        fmax(SC_MIN_TUNING_STEPS, SC_SPARE_STEPS / sc_stubs_of(state->plan) / 4);
    sc_pool_range range = {0};
    for (int64_t first; (first = advance(state, &range)) >= 0;)
        schedule->pools[first].defect_weight =
            tuned_weight(state, range, per_stub * range.n_stubs, kept);
    free(kept);
}

void sc_run_excursions(sc_state *state, const sc_schedule *schedule) {
    sc_step *kept = sc_alloc(state->run, SC_LONGEST_EXCURSION, sizeof *kept);
    sc_pool_range range = {0};
    for (int64_t first; (first = advance(state, &range)) >= 0;) {
        const sc_pool_schedule *own = schedule->pools + first;
        int64_t count = 0;
        for (int64_t p = 0; p < range.n_pools; p++)
            count += own[p].rounds * range.first[p].n_stubs / 2;
        for (int64_t i = 1; i <= count && !sc_stopped_every(state->run, i, SC_POLL_HEAVY); i++)
            excursion(state, range, own->defect_weight, kept);
    }
    free(kept);
}
