#include "microcanonical/pilot/verdict.h"

#include <math.h>
#include <string.h>

#include "microcanonical/mixing/chain.h"

/* The standard errors by which noise may raise a group's memory. With many groups some will be far
 * out by chance. A class gets a share of that chance in proportion to its stubs, because it is hubs
 * that are most often slow, and they are few. */
static double allowance(const sc_state *state, const sc_group *group) {
    const double rivals = group->pool < 0 ? (double)state->part->n_atoms
                                          : (double)state->part->n_stubs / group->stubs;
    return fmax(SC_MIN_ALLOWANCE, sqrt(2 * log(rivals)));
}

static double scale_of(const sc_group *group, int lag) {
    return sqrt(group->lag[lag].earlier * group->lag[lag].later);
}

/* The standard error of an autocorrelation that is really 0. It is largest for a single feature. */
static double error_of(const sc_group *group, int lag) {
    const sc_lag_sums sums = group->lag[lag];
    return fmin(sqrt(group->together * sums.noise) / scale_of(group, lag), 1 / sqrt(group->steps));
}

/* The memory over one step that the sums at a lag give, less so many standard errors. At the longer
 * lag it is the share of the first step's memory that outlasts the second. That shows a slow
 * minority of features among quick ones. */
static double memory_at(const sc_group *group, int lag, double errors) {
    if (group->stuck) return 1;
    const double product = group->lag[lag].product;
    if (!scale_of(group, lag) || (product <= 0 && errors >= 0)) return 0;
    const double correlation = product / scale_of(group, lag),
                 least = correlation - errors * error_of(group, lag);
    if (!lag) return fmin(1, fmax(0, least));
    return fmax(0, least - SC_NEGLIGIBLE_MEMORY) / fmax(correlation, memory_at(group, 0, -1));
}

static double memory_of(const sc_group *group, double errors) {
    return fmax(memory_at(group, 0, errors), memory_at(group, 1, errors));
}

/* A group is slow if it surely has some memory, and likely more than the limit. */
static bool is_slow(const sc_group *group, double errors) {
    for (int lag = 0; lag < SC_LAGS; lag++)
        if (memory_at(group, lag, errors) > SC_AIMED_MEMORY &&
            memory_at(group, lag, 1) > SC_MOST_MEMORY)
            return true;
    return false;
}

/* The pool of a class, or the pool at position i of an atom. Returns -1 after the last. */
static int64_t pool_of(const sc_state *state, const sc_group *group, int32_t i) {
    if (group->pool >= 0) return i ? -1 : group->pool;
    if (i == sc_form_of(state->plan, group->atom)->order) return -1;
    return sc_pool_of(state->plan, group->atom, i) - sc_pools_of(state->plan, state->part);
}

static double sweeps_of(const sc_state *state, const sc_schedule *schedule, const sc_group *group) {
    double most = 0;
    for (int64_t p, i = 0; (p = pool_of(state, group, (int32_t)i)) >= 0; i++)
        most =
            fmax(most, schedule->pools[p].rounds / 2.0 + (group->in_focus || schedule->hubs_only) *
                                                             schedule->pools[p].focus_sweeps);
    return most;
}

static bool is_crowded(const sc_state *state, const sc_group *group) {
    for (int64_t p, i = 0; (p = pool_of(state, group, (int32_t)i)) >= 0; i++)
        if (sc_pools_of(state->plan, state->part)[p].acceptance < SC_SAFE_ACCEPTANCE) return true;
    return false;
}

/* Chains with one start agree about an atom that never moves, whether or not it is forced. Trades
 * move pairs, and excursions very small parts, if they can move at all. Nothing is as sure to move
 * larger atoms that compete for links, so those must be seen to. */
static bool is_stuck(const sc_state *state, const sc_watch *watch, const sc_group *group) {
    const int64_t *moves = state->moves + 2 * (int64_t)group->atom;
    return watch->shared_start && group->pool < 0 && group->steps > SC_LAGS &&
           !scale_of(group, 0) && moves[0] && !moves[1] &&
           sc_form_of(state->plan, group->atom)->order > 2 &&
           state->plan->model.rule >= SC_DISTINCT_EDGES &&
           state->part->n_stubs > SC_MAX_EXCURSION_STUBS;
}

/* Whether further steps are needed, and would suffice, to tell how much the group remembers. */
static bool is_undecided(const sc_group *group, double errors, sc_pilot_steps steps) {
    if (group->settled) return false;
    if (group->steps < steps.least) return true;
    const double error = error_of(group, 0), shrinkage = sqrt((double)group->steps / steps.most);
    if (group->was_slow) return error > SC_PRECISION;
    if (error * shrinkage < SC_PRECISION &&
        memory_at(group, 0, -1) > SC_AIMED_MEMORY + 2 * SC_PRECISION)
        return true;
    /* Would it be slow in the end, if its memory stayed as it seems now? */
    return errors * error * shrinkage < SC_MOST_DETECTABLE_ERROR &&
           memory_at(group, 0, 0) > SC_MOST_MEMORY &&
           memory_of(group, errors * shrinkage) > SC_AIMED_MEMORY;
}

/* The memory to plan with. The highest of many groups is mostly noise, which must be taken off. A
 * group that was slow before is not there by chance, so its error is added instead. */
static double planned_memory(const sc_group *group, double errors) {
    return fmin(SC_MOST_PLANNED_MEMORY, fmax(memory_of(group, errors * 2 / 3),
                                             group->was_slow ? memory_at(group, 0, -1) : 0));
}

sc_pilot_verdict sc_judge(const sc_state *state, const sc_watch *watch, sc_pilot_steps steps,
                          sc_schedule *schedule) {
    sc_pilot_verdict verdict = SC_FORGETS;
    double longest = SC_AIMED_MEMORY, worst = 0;
    schedule->slowest = (sc_slowest){-1, -1};
    for (int64_t i = 0; i < watch->groups.count; i++) {
        sc_group *group = sc_group_at(watch, i);
        /* Where the formula would be safe, no single count can be slow, and the fewest steps do. */
        group->settled = group->steps >= (is_crowded(state, group) ? steps.most : SC_LAGS + 1);
        group->stuck = is_stuck(state, watch, group);
        if (!group->stuck && !scale_of(group, 0) && (group->settled || group->steps >= steps.least))
            continue;
        const double errors = allowance(state, group), sweeps = sweeps_of(state, schedule, group);
        const bool slow = is_slow(group, errors);
        group->was_slow |= slow;
        if (slow) verdict = SC_REMEMBERS;
        if (!verdict && is_undecided(group, errors, steps)) verdict = SC_UNDECIDED;
        const double memory = planned_memory(group, errors);
        longest = fmax(longest, memory);
        /* A slow group comes before all others. */
        const double relaxation = sweeps / -log(fmax(memory, SC_AIMED_MEMORY / 2)),
                     rank = slow * memory_of(group, errors);
        if (rank != worst ? rank < worst : relaxation <= schedule->slowest.relaxation) continue;
        worst = rank;
        schedule->slowest = (sc_slowest){group->vertex, group->atom, sweeps, relaxation};
    }
    schedule->log_reduction = -log(longest);
    return verdict;
}

/* What the slow groups of one pool ask for. */
typedef struct {
    double factor;
    double sweeps; /* That its slowest vertices should get. */
    int64_t stubs;
} demand;

static void add_demands(const sc_state *state, const sc_watch *watch, const sc_schedule *schedule,
                        demand *demands) {
    bool any = false;
    for (int64_t i = 0; i < watch->groups.count; i++) {
        const sc_group *group = sc_group_at(watch, i);
        if (!is_slow(group, allowance(state, group))) continue;
        const double rate = -log(fmin(memory_of(group, 0), 1 - SC_AIMED_MEMORY));
        const double factor = fmin(-log(SC_AIMED_MEMORY) / rate, SC_MOST_LENGTHENING);
        for (int64_t p, at = 0; (p = pool_of(state, group, (int32_t)at)) >= 0; at++) {
            demands[p].factor = fmax(demands[p].factor, factor);
            demands[p].sweeps = fmax(demands[p].sweeps, factor * sweeps_of(state, schedule, group));
            demands[p].stubs += group->pool < 0 ? state->part->n_stubs : group->stubs;
            any |= sc_sweeps_in(schedule->pools[p]) > 0;
        }
    }
    /* A vertex that cannot move itself is slow because its partners are, which may be anywhere. */
    for (int64_t p = 0; !any && p < state->part->n_pools; p++)
        demands[p] = (demand){2, 2 * sc_sweeps_in(schedule->pools[p]), state->part->n_stubs};
}

static sc_group *groups_of_entry(const sc_watch *watch, int64_t p, int64_t entry) {
    const int32_t number = watch->group_of[watch->first_entry[p] + entry];
    return sc_group_at(watch, SC_MAX(number, ~number));
}

static void focus_on_slow_vertices(sc_state *state, const sc_watch *watch, int64_t p,
                                   sc_schedule *schedule) {
    const sc_pool *pool = sc_pools_of(state->plan, state->part) + p;
    /* The first pass lists the new vertices, and the second marks their classes. */
    for (int mark = 0; mark < 2; mark++)
        for (int64_t i = 0; i < pool->n_entries; i++) {
            sc_group *both = groups_of_entry(watch, p, i);
            const double errors = allowance(state, both);
            if (both->in_focus || !(is_slow(both, errors) || is_slow(both + 1, errors))) continue;
            both[0].in_focus = both[1].in_focus = mark;
            if (!mark) sc_put_in_focus(state, schedule, p, i);
        }
}

void sc_lengthen(sc_state *state, const sc_watch *watch, sc_schedule *schedule) {
    demand *demands = sc_zeros(state->run, state->part->n_pools, sizeof *demands);
    if (!demands) return;
    add_demands(state, watch, schedule, demands);
    for (int64_t p = 0; p < state->part->n_pools; p++) {
        const sc_pool *pool = sc_pools_of(state->plan, state->part) + p;
        sc_pool_schedule *own = &schedule->pools[p];
        const demand asked = demands[p];
        /* A vertex may also be slow because others block it, so the focus must not outgrow the
         * rounds by much. */
        const bool focus =
            schedule->chain == SC_SWAPS && pool->degrees &&
            asked.stubs <= SC_FOCUS_SHARE * pool->n_stubs &&
            asked.stubs * asked.sweeps / asked.factor <= (double)pool->n_stubs * own->rounds;
        if (!asked.factor || !sc_sweeps_in(*own)) continue;
        if (schedule->chain == SC_SWAPS && !schedule->hubs_only &&
            asked.sweeps / asked.factor > SC_SLOW_SWEEPS && sc_use_all_moves(state, schedule, p))
            continue;
        if (focus || schedule->hubs_only)
            own->focus_sweeps = SC_MAX(own->focus_sweeps, (int64_t)ceil(asked.sweeps));
        else
            own->rounds = 2 * (int64_t)ceil(own->rounds / 2.0 * asked.factor);
        if (focus) focus_on_slow_vertices(state, watch, p, schedule);
    }
    /* The rows of a matrix mix its columns too, so both pools keep the same rounds. */
    if (schedule->chain == SC_CURVEBALL)
        for (int64_t p = 0; p < state->part->n_pools; p++)
            schedule->pools[p].rounds = (int64_t)(2 * sc_most_sweeps(state->part, schedule));
    free(demands);
}

void sc_restart_sums(const sc_state *state, sc_watch *watch, const sc_pool_schedule *before,
                     const sc_pool_schedule *after) {
    for (int64_t i = 0; i < watch->groups.count; i++) {
        sc_group *group = sc_group_at(watch, i);
        bool stale = group->was_slow && is_slow(group, allowance(state, group));
        for (int64_t p, at = 0; (p = pool_of(state, group, (int32_t)at)) >= 0; at++)
            stale |=
                before[p].rounds != after[p].rounds || before[p].all_moves != after[p].all_moves;
        if (!stale) continue;
        memset(group->lag, 0, sizeof group->lag);
        /* A settled group's features were not listed, so its first step only lists them. */
        group->steps = group->settled ? -1 : 0;
        group->settled = false;
    }
}
