#include "microcanonical/pilot/pilot.h"

#include <math.h>
#include <string.h>

#include "microcanonical/mixing/chain.h"
#include "microcanonical/pilot/differences.h"
#include "microcanonical/pilot/verdict.h"
#include "microcanonical/start/find_start.h"
#include "microcanonical/start/permute_start.h"

typedef struct {
    sc_state states[2];
    const sc_request *request;
    sc_start starts[2];       /* How each chain began. */
    sc_curveball matrices[2]; /* Only if the schedule is for Curveball. */
    sc_schedule schedule;
    sc_watch watch;
    sc_differences differences;
    double proposals; /* Those that each chain has made so far. */
} pilot;

static void for_both_chains(pilot *p, sc_task task) {
    if (!sc_is_small(p->states->part))
        sc_parallel(p->states->run, 2, task, p);
    else
        for (int chain = 0; chain < 2 && !sc_outcome(p->states->run); chain++) task(p, chain, 0);
}

static void start_chain(void *context, int64_t chain, int worker) {
    pilot *p = context;
    p->starts[chain] = sc_find_start(&p->states[chain], p->request->start);
    (void)worker;
}

static void take_step(void *context, int64_t chain, int worker) {
    pilot *p = context;
    if (p->schedule.chain == SC_CURVEBALL)
        sc_run_curveball(&p->matrices[chain], p->schedule.pools->rounds);
    else
        sc_run_chain(&p->states[chain], &p->schedule, 1);
    (void)worker;
}

static void compare_chains(pilot *p) {
    if (sc_outcome(p->states->run)) return;
    if (p->schedule.chain == SC_CURVEBALL)
        sc_compare_matrices(p->matrices, &p->watch, &p->differences);
    else
        sc_compare_slots(p->states, &p->watch, &p->differences);
}

static double proposals_in_step(const pilot *p) {
    const sc_pool *pools = sc_pools_of(p->states->plan, p->states->part);
    double sum = 0;
    for (int64_t i = 0; i < p->states->part->n_pools; i++) {
        const sc_pool_schedule own = p->schedule.pools[i];
        sum += own.rounds / 2.0 * pools[i].n_stubs + (double)own.focus_sweeps * own.focus_stubs;
    }
    return sum;
}

/* The steps that are too little work for a user to notice. */
static double spare_steps(const pilot *p) {
    return sc_spare_work(p->states->plan, p->states->part) /
           fmax(proposals_in_step(p), (double)p->states->part->n_stubs);
}

static int most_steps(const pilot *p) {
    return (int)fmin(fmax(SC_PILOT_STEPS, 4 * spare_steps(p)), SC_MOST_PILOT_STEPS);
}

static bool is_safe(const pilot *p) { return p->states->part->acceptance >= SC_SAFE_ACCEPTANCE; }

static bool is_spent(const pilot *p) {
    return p->proposals > fmax(SC_PILOT_PROPOSALS, SC_PILOT_SWEEPS * p->states->part->n_stubs);
}

/* Takes steps until the verdict is clear. Chains that did not start from repaired matchings may
 * begin alike, and swaps need more steps to move them apart where they are slow. */
static sc_pilot_verdict measure(pilot *p) {
    const int most = most_steps(p);
    const bool alike = p->schedule.chain == SC_SWAPS &&
                       (p->starts[0] != SC_REPAIRED_START || p->starts[1] != SC_REPAIRED_START);
    const int least =
        (int)fmin(fmax(alike ? SC_PILOT_STEPS / 3 : SC_LAGS + 1, spare_steps(p) / 8), most);
    sc_pilot_verdict verdict = SC_UNDECIDED;
    while (verdict == SC_UNDECIDED && !sc_stopped(p->states->run)) {
        p->proposals += proposals_in_step(p);
        for_both_chains(p, take_step);
        compare_chains(p);
        if (!sc_outcome(p->states->run))
            verdict = sc_judge(p->states, &p->watch, (sc_pilot_steps){least, most}, &p->schedule);
    }
    return verdict;
}

/* Gives all moves to the pools of each atom whose swaps are mostly refused, since the chains may
 * agree there only because neither can move. Returns whether that changed the schedule. */
static bool help_crowded_atoms(sc_state *state, sc_schedule *schedule) {
    const sc_plan *plan = state->plan;
    bool changed = false;
    for (int64_t i = 0; i < state->part->n_atoms; i++) {
        const int32_t atom = plan->atoms[state->part->first_atom + i];
        const int64_t *moves = state->moves + 2 * (int64_t)atom;
        if (moves[1] + sqrt((double)moves[0]) >= SC_LOW_ACCEPTANCE * moves[0]) continue;
        for (int32_t at = 0; at < sc_form_of(plan, atom)->order; at++) {
            const sc_pool *pool = sc_pool_of(plan, atom, at);
            if (pool->acceptance < SC_SAFE_ACCEPTANCE)
                changed |= sc_use_all_moves(state, schedule, pool - sc_pools_of(plan, state->part));
        }
    }
    return changed;
}

/* Lengthens the schedule until nothing is slow, or until a stub would get more sweeps in a step. */
static void calibrate(pilot *p, const sc_role *roles, double most_sweeps) {
    sc_state *state = p->states;
    sc_schedule *schedule = &p->schedule;
    const double most_proposals =
        fmax(SC_STEP_PROPOSALS * state->part->n_stubs / sc_stubs_of(state->plan),
             SC_STEP_SWEEPS * state->part->n_stubs);
    p->proposals = 0;
    p->watch = sc_make_watch(state, roles, schedule->hubs_only);
    p->watch.shared_start = p->starts[0] == SC_GIVEN_START && p->starts[1] == SC_GIVEN_START;
    compare_chains(p);
    sc_pool_schedule *before = sc_alloc(state->run, state->part->n_pools, sizeof *before);
    while (!sc_outcome(state->run)) {
        memcpy(before, schedule->pools, (size_t)state->part->n_pools * sizeof *before);
        const bool slow = measure(p) == SC_REMEMBERS;
        const bool helped = schedule->chain == SC_SWAPS && !schedule->hubs_only &&
                            help_crowded_atoms(state, schedule);
        if (!slow && !helped) break;
        schedule->shown = helped || (!is_spent(p) && schedule->slowest.sweeps < most_sweeps &&
                                     proposals_in_step(p) < most_proposals);
        if (!schedule->shown) break;
        if (!helped) sc_lengthen(state, &p->watch, schedule);
        sc_restart_sums(state, &p->watch, before, schedule->pools);
    }
    free(before);
    sc_free_watch(&p->watch);
    sc_free_differences(&p->differences);
    p->differences = (sc_differences){0};
}

static void try_curveball(pilot *p) {
    p->schedule = sc_even_schedule(p->states, SC_PILOT, SC_CURVEBALL, 0);
    for (int64_t i = 0; p->schedule.pools && i < p->states->part->n_pools; i++)
        p->schedule.pools[i].rounds = SC_FIRST_CURVEBALL_ROUNDS;
    for (int chain = 0; chain < 2; chain++)
        p->matrices[chain] = sc_open_curveball(&p->states[chain]);
    calibrate(p, NULL, SC_MOST_CURVEBALL_SWEEPS);
    for (int chain = 0; chain < 2; chain++) sc_close_curveball(&p->matrices[chain]);
}

static void try_hubs_only(pilot *p) {
    const sc_pool *pools = sc_pools_of(p->states->plan, p->states->part);
    p->schedule = sc_even_schedule(p->states, SC_PILOT, SC_SWAPS, 0);
    p->schedule.hubs_only = true;
    for (int64_t i = 0; p->schedule.pools && i < p->states->part->n_pools; i++)
        for (int64_t entry = 0; pools[i].degrees && entry < pools[i].n_entries; entry++) {
            if (pools[i].degrees[entry] <= pools[i].hub_degree) continue;
            sc_put_in_focus(p->states, &p->schedule, i, entry);
            p->schedule.pools[i].focus_sweeps = 2;
        }
    calibrate(p, NULL, SC_SLOW_SWEEPS);
}

static void try_swaps(pilot *p) {
    const sc_plan *plan = p->states->plan;
    const sc_part *part = p->states->part;
    sc_schedule *schedule = &p->schedule;
    sc_role *roles = sc_roles_of_pools(p->states);
    *schedule = sc_even_schedule(p->states, SC_PILOT, SC_SWAPS, 2);
    for (int64_t i = 0; i < part->n_pools && !sc_outcome(p->states->run); i++)
        if (roles[i] == SC_STILL) schedule->pools[i].rounds = 0;
    if (part->n_stubs <= SC_MAX_EXCURSION_STUBS && !part->simple_graph)
        sc_use_all_moves_everywhere(p->states, schedule);
    if (!sc_outcome(p->states->run)) calibrate(p, roles, SC_MOST_SWEEPS);
    for (int64_t i = 0; i < part->n_pools && !sc_outcome(p->states->run); i++) {
        if (roles[i] == SC_WATCHED) continue;
        const int64_t rounds =
            sc_formula_rounds(plan, sc_pools_of(plan, part) + i, schedule->log_reduction);
        /* Whole sweeps, since each step begins with an even round. */
        schedule->pools[i].rounds = SC_MAX(schedule->pools[i].rounds, rounds + rounds % 2);
    }
    free(roles);
}

/* If only one chain finds a start, the other gets it with equal-degree vertices permuted. */
static void start_chains(pilot *p) {
    for_both_chains(p, start_chain);
    if (!p->starts[0] && !p->starts[1]) sc_give_up_on(p->states, p->states->stuck_atom);
    for (int chain = 0; chain < 2 && !sc_outcome(p->states->run); chain++)
        if (!p->starts[chain]) {
            sc_copy_permuted(&p->states[chain], p->states[!chain].slots);
            p->starts[chain] = SC_GIVEN_START;
        }
}

/* Whether the search for a schedule must go on. If so, the failed one is dropped. */
static bool goes_on(pilot *p) {
    if (p->schedule.shown || sc_outcome(p->states->run)) return false;
    sc_free_schedule(&p->schedule);
    p->schedule = (sc_schedule){0};
    return true;
}

static void open_chains(pilot *p, const sc_state *state) {
    const sc_plan *plan = state->plan;
    const sc_request *request = p->request;
    for (int chain = 0; chain < 2; chain++) {
        p->states[chain] = sc_open_state(
            state->run, plan, chain ? request->spare_slots : request->slots,
            request->spare_moves + chain * 2 * plan->model.atoms->count, state->failed_atom);
        sc_begin_part(&p->states[chain], state->part,
                      sc_stream(SC_PILOT_SEED + chain, (uint64_t)(state->part - plan->parts)));
    }
}

void sc_provide_scratch(sc_run *run, const sc_plan *plan, sc_request *request) {
    const sc_atoms *atoms = plan->model.atoms;
    request->spare_slots = sc_alloc(run, atoms->slot_start[atoms->count], sizeof(int32_t));
    request->spare_moves = sc_lazy_zeros((4 * (size_t)atoms->count + 1) * sizeof(int64_t));
    if (!request->spare_moves) sc_fail(run, SC_NO_MEMORY);
}

void sc_free_scratch(sc_request *request) {
    free(request->spare_slots);
    free(request->spare_moves);
}

sc_schedule sc_run_pilot(const sc_state *state, const sc_request *request,
                         sc_hub_sample *meanwhile) {
    const sc_plan *plan = state->plan;
    pilot p = {.request = request};
    open_chains(&p, state);
    const sc_strategy strategy = sc_choose_strategy(plan, state->part, request);
    if (goes_on(&p) && strategy.hubs_first) p.schedule = sc_measure_hubs(p.states, meanwhile);
    if (goes_on(&p) &&
        (!is_safe(&p) || strategy.dense || (strategy.hubs_only && !strategy.hubs_first))) {
        start_chains(&p);
        if (goes_on(&p) && strategy.dense) try_curveball(&p);
        if (goes_on(&p) && strategy.hubs_only) try_hubs_only(&p);
    }
    if (goes_on(&p) && is_safe(&p))
        p.schedule = sc_formula_schedule(
            state, sc_needed_reduction(plan, state->part, SC_REPAIRED, true), false);
    if (goes_on(&p)) try_swaps(&p);
    for (int chain = 0; chain < 2; chain++) sc_close_state(&p.states[chain]);
    return p.schedule;
}
