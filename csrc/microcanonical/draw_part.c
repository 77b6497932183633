#include "microcanonical/draw_part.h"

#include <math.h>

#include "microcanonical/hubs/hubs_first.h"
#include "microcanonical/mixing/chain.h"
#include "microcanonical/mixing/curveball.h"
#include "microcanonical/pilot/pilot.h"
#include "microcanonical/start/find_defects.h"
#include "microcanonical/start/find_start.h"
#include "microcanonical/start/free_atoms.h"
#include "microcanonical/start/stub_matching.h"

/* Scatters the listed defects, then those that this made, and so on. True if none is left. */
static bool scatter_away(sc_state *state, sc_list *defects) {
    for (int i = 0; i < SC_SCATTER_ROUNDS && defects->count && !sc_outcome(state->run); i++) {
        sc_scatter(state, defects);
        const sc_list next = sc_find_defects(state, defects);
        free(defects->items);
        *defects = next;
    }
    return !defects->count;
}

static void draw_free_atoms_at_once(sc_state *state) {
    sc_match_stubs(state);
    sc_list defects = sc_find_defects(state, NULL);
    const bool distinct = scatter_away(state, &defects);
    free(defects.items);
    if (!distinct) sc_draw_distinct(state);
}

/* Matches the stubs, and again while there are defects and the budget lasts. Returns the places of
 * the last matching's defects. */
static sc_list match_within_budget(sc_state *state, double budget) {
    sc_list defects = {0};
    do {
        free(defects.items);
        sc_match_stubs(state);
        defects = sc_outcome(state->run) ? (sc_list){0} : sc_find_defects(state, NULL);
        budget -= (double)state->part->n_stubs;
    } while (defects.count && defects.count < SC_HOPELESS_DEFECTS && budget > 0);
    return defects;
}

/* Whether the start was found. If not, the run gives up. */
static bool has_start(sc_state *state, sc_start start) {
    if (!start) sc_give_up_on(state, state->stuck_atom);
    return !sc_outcome(state->run);
}

static void run_steps(sc_state *state, const sc_schedule *schedule, int64_t steps) {
    if (schedule->chain == SC_CURVEBALL) {
        sc_curveball matrix = sc_open_curveball(state);
        sc_run_curveball(&matrix, steps * schedule->pools->rounds);
        sc_write_curveball(&matrix);
        sc_close_curveball(&matrix);
    } else {
        sc_run_chain(state, schedule, steps);
    }
}

static sc_account account_of(const sc_state *state, const sc_schedule *schedule, double steps) {
    return (sc_account){SC_CHAIN, schedule->basis, schedule->shown,
                        steps * sc_most_sweeps(state->part, schedule), schedule->slowest};
}

static sc_account mix_by_formula(sc_state *state, double log_reduction, bool by_pool) {
    sc_schedule schedule = sc_formula_schedule(state, log_reduction, by_pool);
    sc_run_chain(state, &schedule, 1);
    const sc_account account = account_of(state, &schedule, 1);
    sc_free_schedule(&schedule);
    return account;
}

/* `defects` are those of the matching in the slots. */
static sc_account draw_by_formula(sc_state *state, const sc_request *request, bool repair_suffices,
                                  sc_list *defects) {
    if (!repair_suffices)
        sc_scatter(state, defects);
    else if (scatter_away(state, defects))
        return (sc_account){SC_REPAIRED, SC_FORMULA, true, 0, {-1, -1}};
    const sc_start start =
        sc_outcome(state->run) ? SC_NO_START : sc_finish_start(state, request->start);
    if (!has_start(state, start)) return SC_EXACT_ACCOUNT;
    const bool repaired = start == SC_REPAIRED_START;
    return mix_by_formula(state,
                          sc_needed_reduction(state->plan, state->part, request->method, repaired),
                          repaired && request->method != SC_CHAIN && !sc_is_tiny(state->part));
}

static sc_account draw_as_given(sc_state *state, const sc_request *request, bool dense) {
    if (!has_start(state, sc_find_start(state, request->start))) return SC_EXACT_ACCOUNT;
    const double rounds = ceil(2 * fmin(request->sweeps, SC_MOST_GIVEN_SWEEPS));
    const double steps = ceil(rounds / SC_GIVEN_STEP_ROUNDS);
    const int64_t in_step = steps ? (int64_t)ceil(rounds / steps) : 0;
    sc_schedule schedule =
        sc_even_schedule(state, SC_GIVEN, dense ? SC_CURVEBALL : SC_SWAPS, in_step);
    if (steps && !sc_outcome(state->run)) {
        if (dense)
            schedule.pools->rounds = in_step;
        else if (state->part->acceptance < SC_SAFE_ACCEPTANCE && !state->part->simple_graph)
            sc_use_all_moves_everywhere(state, &schedule);
        run_steps(state, &schedule, (int64_t)steps);
    }
    sc_free_schedule(&schedule);
    return (sc_account){SC_CHAIN, SC_GIVEN, false, request->sweeps, {-1, -1}};
}

/* The schedule that the part's pilot run measured, or NULL if the run has failed. If two threads
 * measure it at once, they get the same, and the first is kept. */
static const sc_schedule *measured_schedule(sc_state *state, const sc_request *request,
                                            sc_hub_sample *hubs) {
    sc_schedule **place = request->measured + (state->part - state->plan->parts);
    sc_schedule *known = SC_ATOMIC_LOAD(place);
    if (known) return known;
    sc_schedule *own = sc_alloc(state->run, 1, sizeof *own);
    if (!own) return NULL;
    *own = sc_run_pilot(state, request, hubs);
    if (!sc_outcome(state->run) && SC_ATOMIC_REPLACE(place, &known, own)) return own;
    sc_free_schedule(own);
    free(own);
    return known;
}

/* Draws what the hubs leave of the state's part, which is a sparse simple graph of its own. */
static void draw_rest(sc_state *state, const sc_rest *rest) {
    sc_plan plan;
    sc_make_plan(state->run, &rest->model, &plan);
    int64_t moves[2] = {0};
    atomic_int failed_atom = -1;
    sc_state own = sc_open_state(state->run, &plan, rest->slots, moves, &failed_atom);
    if (!sc_outcome(state->run)) {
        sc_begin_part(&own, plan.parts, sc_stream(sc_bits(&state->rng), 0));
        sc_list defects = match_within_budget(&own, 0);
        draw_by_formula(&own, &(sc_request){.method = SC_REPAIRED},
                        !sc_needed_reduction(&plan, plan.parts, SC_REPAIRED, true), &defects);
        free(defects.items);
    }
    if (failed_atom >= 0) atomic_store(state->failed_atom, sc_first_atom(state));
    sc_close_state(&own);
    sc_free_plan(&plan);
}

static sc_account draw_as_measured(sc_state *state, const sc_request *request,
                                   sc_hub_sample *hubs) {
    const sc_plan *plan = state->plan;
    const sc_schedule *schedule = measured_schedule(state, request, hubs);
    if (!schedule) return SC_EXACT_ACCOUNT;
    if (!schedule->shown) {
        if (sc_is_small(state->part) && sc_match_until_valid(state, SC_LAST_EXACT_BUDGET))
            return SC_EXACT_ACCOUNT;
        sc_give_up_on(state, schedule->slowest.atom);
        return account_of(state, schedule, 1);
    }
    const bool hubs_first = schedule->chain == SC_HUBS_FIRST;
    /* The hubs' chain has a start of its own, whose bias is of the order of a repaired matching's.
     */
    const sc_start start = hubs_first ? SC_REPAIRED_START : sc_find_start(state, request->start);
    if (!has_start(state, start)) return SC_EXACT_ACCOUNT;
    const bool repaired = start == SC_REPAIRED_START;
    double steps = ceil(sc_needed_reduction(plan, state->part, request->method, repaired) /
                        schedule->log_reduction);
    if (hubs_first) {
        if (sc_draw_hubs(hubs, schedule, &steps)) draw_rest(&hubs->state, &hubs->rest);
    } else {
        run_steps(state, schedule, (int64_t)steps);
    }
    sc_account account = account_of(state, schedule, steps);
    if (schedule->hubs_only) {
        const double bias = repaired ? state->part->bias_off_hubs : sc_worst_bias(state->part);
        account.sweeps +=
            mix_by_formula(state, sc_log_reduction_for(plan, state->part, bias), false).sweeps;
    }
    return account;
}

static sc_account draw_with_pilot(sc_state *state, const sc_request *request) {
    sc_hub_sample hubs = {*state};
    const sc_account account = draw_as_measured(state, request, &hubs);
    sc_free_hub_sample(&hubs);
    return account;
}

sc_account sc_draw_part(sc_state *state, const sc_request *request) {
    const sc_part *part = state->part;
    if (!part->n_pools) {
        (sc_draws_free_at_once(part) ? draw_free_atoms_at_once : sc_draw_distinct)(state);
        return SC_EXACT_ACCOUNT;
    }
    double budget = sc_exact_budget(state->plan, part, request->method);
    if (budget && sc_is_small(part)) {
        if (sc_match_until_valid(state, budget)) return SC_EXACT_ACCOUNT;
        budget = 0;
    }
    const sc_strategy strategy = sc_choose_strategy(state->plan, part, request);
    const bool matched = budget || strategy.basis == SC_FORMULA;
    sc_list defects = matched ? match_within_budget(state, budget) : (sc_list){0};
    if (sc_outcome(state->run) || (matched && !defects.count && request->method != SC_CHAIN)) {
        free(defects.items);
        return SC_EXACT_ACCOUNT;
    }
    sc_account account = SC_EXACT_ACCOUNT;
    if (strategy.basis == SC_FORMULA)
        account = draw_by_formula(state, request, strategy.repair_suffices, &defects);
    else if (strategy.basis == SC_GIVEN)
        account = draw_as_given(state, request, strategy.dense);
    else if (strategy.basis == SC_PILOT)
        account = draw_with_pilot(state, request);
    else
        sc_give_up_on(state,
                      defects.count ? ((sc_place *)defects.items)->atom : sc_first_atom(state));
    free(defects.items);
    return account;
}
