#include "microcanonical/start/free_atoms.h"

#include "microcanonical/start/free_pairs.h"
#include "microcanonical/start/stub_matching.h"

/* Whether to draw again after `misses` draws in a row that gave nothing new. If any copy is
 * left, a draw finds one with a probability of at least 1 / (drawn + 1). */
static bool may_retry(sc_state *state, int32_t atom, int64_t misses, int64_t drawn) {
    if (misses > SC_MISSES_PER_COPY * (drawn + 1)) sc_give_up_on(state, atom);
    return !sc_outcome(state->run);
}

static void draw_by_keys(sc_state *state, int32_t atom, int64_t copies) {
    if (!sc_keyset_reset(state->run, &state->keys, copies)) return;
    sc_form form = *sc_form_of(state->plan, atom);
    form.ranges = NULL; /* The hash set holds only this atom's keys. */
    for (int64_t copy = 0, misses = 0, work = 0;
         copy < copies && may_retry(state, atom, misses, copy);) {
        sc_place at = sc_place_in(state, atom, copy, 0);
        at.form = &form;
        sc_draw_free_copy(state, &state->rng, at, state->spare);
        sc_stopped_after(state->run, &work, form.order);
        const uint64_t key = sc_key(at, 0);
        const bool fresh = !sc_keyset_has(&state->keys, key);
        if (fresh) sc_keyset_put(&state->keys, key);
        copy += fresh;
        misses = fresh ? 0 : misses + 1;
    }
}

void sc_draw_distinct(sc_state *state) {
    bool *drawn = sc_alloc(state->run, state->part->n_atoms, sizeof *drawn);
    if (drawn) sc_draw_free_pairs(state, drawn);
    for (int64_t i = 0;
         i < state->part->n_atoms && !sc_failed_or_stopped(state->run, i + 1, SC_POLL_HEAVY); i++) {
        const int32_t atom = state->plan->atoms[state->part->first_atom + i];
        if (!drawn[i]) draw_by_keys(state, atom, state->plan->model.atoms->copies[atom]);
    }
    free(drawn);
}
