#include "microcanonical/mixing/chain.h"

#include "microcanonical/mixing/defect_excursions.h"
#include "microcanonical/mixing/focus_sweep.h"
#include "microcanonical/mixing/linked_trades.h"
#include "microcanonical/mixing/rare_atoms.h"
#include "microcanonical/mixing/reverse_3_cycles.h"
#include "microcanonical/mixing/trades.h"

/* Pools constrain each other, so they take turns. Each spreads its rounds evenly over the turns
 * that the busiest one needs. */
static void run_swaps(sc_state *state, const sc_schedule *schedule, int64_t steps) {
    const sc_pool *pools = sc_pools_of(state->plan, state->part);
    int64_t most = 0;
    for (int64_t p = 0; p < state->part->n_pools; p++)
        most = SC_MAX(most, schedule->pools[p].rounds * steps);
    sc_edge_store *store = most ? sc_open_edge_store(state) : NULL;
    if (!store) return;
    /* The pools of a simple graph make the same moves, so they need not alternate. */
    const int64_t turns = state->part->simple_graph ? 1 : SC_CEIL_DIV(most, SC_ROUNDS_PER_TURN);
    for (int64_t turn = 0; turn < turns && !sc_stopped(state->run); turn++)
        for (int64_t p = 0; p < state->part->n_pools && !sc_outcome(state->run); p++) {
            const double rounds = (double)(schedule->pools[p].rounds * steps);
            const int64_t first = (int64_t)(rounds * turn / turns);
            const int64_t last = (int64_t)(rounds * (turn + 1) / turns);
            if (first == last) continue;
            store->enter_pool(store, &pools[p]);
            store->run_rounds(store, first, last);
            store->leave_pool(store);
        }
    store->close(store);
}

static void run_other_moves(sc_state *state, const sc_schedule *schedule) {
    if (sc_trades_apply(state->plan, state->part)) {
        sc_run_trades(state, schedule);
    } else {
        sc_mix_rare_atoms(state, schedule);
        sc_run_linked_trades(state, schedule);
    }
    sc_reverse_3_cycles(state, schedule);
    sc_run_excursions(state, schedule);
}

void sc_run_chain(sc_state *state, const sc_schedule *schedule, int64_t steps) {
    /* Steps with one kind of move run at once, so that its data structure is built only once. */
    const bool one_kind = schedule->hubs_only || !(schedule->all_moves || schedule->focus.count);
    const int64_t at_once = one_kind ? steps : 1;
    for (int64_t step = 0; step < steps && !sc_stopped(state->run); step += at_once) {
        if (schedule->focus.count) sc_sweep_focus(state, schedule, at_once);
        run_swaps(state, schedule, at_once);
        if (schedule->all_moves && !sc_outcome(state->run)) run_other_moves(state, schedule);
    }
}

bool sc_use_all_moves(sc_state *state, sc_schedule *schedule, int64_t p) {
    if (schedule->pools[p].all_moves) return false;
    if (!schedule->all_moves) sc_tune_excursions(state, schedule);
    return schedule->all_moves = schedule->pools[p].all_moves = true;
}

void sc_use_all_moves_everywhere(sc_state *state, sc_schedule *schedule) {
    for (int64_t p = 0; p < state->part->n_pools && !sc_outcome(state->run); p++)
        sc_use_all_moves(state, schedule, p);
}
