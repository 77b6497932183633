#include "microcanonical/start/find_start.h"

#include "microcanonical/start/find_defects.h"
#include "microcanonical/start/havel_hakimi.h"
#include "microcanonical/start/permute_start.h"
#include "microcanonical/start/repair.h"
#include "microcanonical/start/stub_matching.h"
#include "microcanonical/strategy.h"

/* Builds each atom of edges or arcs as if it were alone. Returns whether there was one. */
static bool build_pairs(sc_state *state) {
    bool any = false;
    for (int64_t i = 0; i < state->part->n_atoms && !sc_outcome(state->run); i++) {
        const int32_t atom = state->plan->atoms[state->part->first_atom + i];
        if (!state->part->simple_graph && !sc_havel_hakimi_applies(state, atom)) continue;
        sc_havel_hakimi(state, atom);
        any = true;
    }
    return any;
}

sc_start sc_finish_start(sc_state *state, const int32_t *given) {
    const sc_part *part = state->part;
    const int64_t patience =
        given || part->simple_graph
            ? SC_SHORT_PATIENCE + (int64_t)(SC_SHORT_PATIENCE_PER_STUB * (double)part->n_stubs)
            : SC_LONG_PATIENCE + SC_LONG_PATIENCE_PER_STUB * part->n_stubs;
    state->stuck_atom = sc_first_atom(state);
    if (sc_repair(state, patience)) return SC_REPAIRED_START;
    if (given && !part->simple_graph) {
        sc_copy_permuted(state, given);
        return SC_GIVEN_START;
    }
    const bool built = build_pairs(state) && (part->simple_graph || sc_repair(state, patience));
    return built ? SC_BUILT_START : SC_NO_START;
}

sc_start sc_find_start(sc_state *state, const int32_t *given) {
    if (sc_is_dense_graph(state->plan, state->part)) {
        build_pairs(state);
        return SC_BUILT_START;
    }
    if (given && sc_repair_is_wasted(state->plan, state->part)) {
        sc_copy_permuted(state, given);
        return SC_GIVEN_START;
    }
    sc_match_stubs(state);
    sc_list defects = sc_outcome(state->run) ? (sc_list){0} : sc_find_defects(state, NULL);
    sc_scatter(state, &defects);
    free(defects.items);
    return sc_outcome(state->run) ? SC_NO_START : sc_finish_start(state, given);
}
