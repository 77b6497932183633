#include "microcanonical/start/repair.h"

/* A random one of the places that key k of the copy depends on. */
static sc_place place_at_key(sc_state *state, sc_place copy, int64_t k) {
    const sc_form *form = copy.form;
    if (form->whole)
        copy.position = (int32_t)sc_below(&state->rng, (uint64_t)form->order);
    else
        copy.position = sc_bits(&state->rng) & 1 ? form->links[k].from : form->links[k].to;
    return copy;
}

/* Fills the hash set and counts the defects. Returns one place for each defect. */
static sc_list fill_and_list_defects(sc_state *state) {
    sc_list places = {0};
    const int64_t n_keys = state->part->n_keys;
    state->hash_set_current = true;
    if (!sc_keyset_reset(state->run, &state->keys, n_keys)) return places;
    sc_find_contractions(state, &places);
    state->contractions = places.count;
    uint64_t keys[SC_KEY_BLOCK + SC_LOOK_AHEAD] = {0};
    for (int64_t first = 0; first < n_keys; first += SC_KEY_BLOCK) {
        if (first % SC_POLL_LIGHT == SC_KEY_BLOCK && sc_stopped(state->run)) break;
        const int64_t n = SC_MIN(SC_KEY_BLOCK, n_keys - first);
        sc_list_keys(state, first, SC_MIN(SC_KEY_BLOCK + SC_LOOK_AHEAD, n_keys - first), keys);
        for (int64_t i = 0; i < n; i++) {
            sc_keyset_prefetch(&state->keys, keys[i + SC_LOOK_AHEAD]);
            if (!sc_keyset_add(&state->keys, keys[i])) continue;
            int64_t key = first + i;
            const sc_place copy = sc_copy_of_key(state, &key);
            sc_add_place(state->run, &places, place_at_key(state, copy, key));
        }
    }
    return places;
}

bool sc_fill_hash_set(sc_state *state) {
    if (!state->hash_set_current && !sc_outcome(state->run))
        free(fill_and_list_defects(state).items);
    return !sc_outcome(state->run);
}

static void replace(sc_state *state, sc_place at, int32_t vertex) {
    const int32_t former = *sc_slot(at), order = at.form->order;
    uint64_t *before = state->spare, *after = state->spare + state->plan->max_incident;
    const int32_t n = sc_keys_at(at, former, before);
    sc_keys_at(at, vertex, after);
    for (int32_t i = 0; i < n; i++) sc_keyset_remove(&state->keys, before[i]);
    for (int32_t i = 0; i < n; i++) sc_keyset_add(&state->keys, after[i]);
    state->contractions -= sc_occurrences(at.row, order, former) > 1;
    *sc_slot(at) = vertex;
    state->contractions += sc_occurrences(at.row, order, vertex) > 1;
}

int64_t sc_force_swap(sc_state *state, sc_place a, sc_place b) {
    const int32_t u = *sc_slot(a), v = *sc_slot(b);
    const int64_t before = sc_defects(state);
    if (u == v) return 0;
    replace(state, a, v);
    replace(state, b, u);
    return sc_defects(state) - before;
}

static bool is_defective(sc_state *state, sc_place at) {
    if (sc_occurrences(at.row, at.form->order, *sc_slot(at)) > 1) return true;
    for (int32_t i = sc_keys_at(at, *sc_slot(at), state->spare); i--;)
        if (sc_keyset_surplus(&state->keys, state->spare[i], 0)) return true;
    return false;
}

/* Draws a segment uniformly, and then a stub of it. This favours rare atoms, which matters
 * because a block with all pairs joined can lose a defect only through its few other edges. */
static sc_place partner_by_segment(sc_state *state, const sc_pool *pool) {
    const int64_t *start = state->plan->segment_start + pool->first_segment +
                           sc_below(&state->rng, (uint64_t)pool->n_segments);
    return sc_place_of(state, pool,
                       start[0] + (int64_t)sc_below(&state->rng, (uint64_t)(start[1] - start[0])));
}

/* Tries one swap on a defective copy, and keeps it if it adds no defect. A swap that adds some
 * is kept so seldom that good swaps still prevail, even if the pool has only one. The suspects
 * are the places that may be defective. */
static void try_to_clear(sc_state *state, sc_place at, bool stalled, sc_list *suspects) {
    const uint64_t bits = sc_bits(&state->rng);
    const bool small = at.form->order <= SC_SEARCH_SMALL_ORDER;
    const bool one_in_2 = bits & 1, one_in_8 = !(bits & 14), by_segment = bits & 16;
    /* It may be another vertex of the copy that has to move. */
    if (one_in_2 && (small || one_in_8))
        at.position = (int32_t)sc_below(&state->rng, (uint64_t)at.form->order);
    const sc_pool *pool = sc_pool_of(state->plan, at.atom, at.position);
    int32_t outside;
    const sc_place partner = stalled && pool->degrees && by_segment
                                 ? partner_by_segment(state, pool)
                                 : sc_partner(state, pool, &outside);
    int64_t added = sc_force_swap(state, at, partner);
    while (added > 0 &&
           !sc_below(&state->rng,
                     SC_UPHILL_ODDS + (uint64_t)(pool->degrees ? pool->n_stubs : pool->n_entries)))
        added--;
    if (added > 0) {
        sc_force_swap(state, at, partner);
    } else {
        sc_add_place(state->run, suspects, at);
        if (pool->degrees) sc_add_place(state->run, suspects, partner);
    }
}

static int by_slot(const void *a, const void *b) {
    const int32_t *x = sc_slot(*(const sc_place *)a), *y = sc_slot(*(const sc_place *)b);
    return (x > y) - (x < y);
}

/* Drops the suspects that are not defective now, so every defect keeps a suspect. If the list is
 * still long, it also drops duplicates. */
static void prune(sc_state *state, sc_list *suspects) {
    sc_place *places = suspects->items;
    int64_t kept = 0;
    for (int64_t i = 0; i < suspects->count; i++)
        if (is_defective(state, places[i])) places[kept++] = places[i];
    suspects->count = kept;
    if (kept <= SC_SUSPECTS_PER_DEFECT * sc_defects(state)) return;
    qsort(places, (size_t)kept, sizeof *places, by_slot);
    suspects->count = 1;
    for (int64_t i = 1; i < kept; i++)
        if (by_slot(&places[i - 1], &places[i])) places[suspects->count++] = places[i];
}

/* Lists a place of every holder of a repeated key. At first only one of them is a suspect, but
 * another may be easier to move. */
static void suspect_all(sc_state *state, sc_list *suspects) {
    suspects->count = 0;
    for (int64_t i = 0; i < state->part->n_atoms; i++) {
        const int32_t atom = state->plan->atoms[state->part->first_atom + i];
        for (int64_t copy = 0; copy < state->plan->model.atoms->copies[atom]; copy++) {
            if (sc_stopped_every(state->run, copy + 1, SC_POLL_HEAVY)) return;
            sc_place at = sc_place_in(state, atom, copy, 0);
            sc_contractions_in(state->run, at, state->spare, suspects);
            for (int32_t k = 0; k < at.form->n_keys; k++)
                if (sc_keyset_surplus(&state->keys, sc_key(at, k), 0))
                    sc_add_place(state->run, suspects, place_at_key(state, at, k));
        }
    }
}

bool sc_repair(sc_state *state, int64_t patience) {
    const int64_t n_stubs = state->part->n_stubs;
    sc_list suspects = fill_and_list_defects(state);
    int64_t work = 0, unpolled = 0, fewest = sc_defects(state), fewest_at = 0, relisted_at = 0;
    while (sc_defects(state) && work - fewest_at < patience && !sc_outcome(state->run)) {
        for (int64_t i = 0, n = suspects.count; i < n; i++) {
            const sc_place at = ((sc_place *)suspects.items)[i];
            if (is_defective(state, at))
                try_to_clear(state, at, work > SC_STALLED_WORK * n_stubs, &suspects);
            const int64_t cost =
                1 + at.form->order / SC_VERTICES_PER_KEY_OF_WORK + at.form->n_keys / at.form->order;
            work += cost;
            if (sc_stopped_after(state->run, &unpolled, cost)) break;
        }
        if (sc_defects(state) < fewest - fewest / SC_PROGRESS_DIVISOR) {
            fewest = sc_defects(state);
            fewest_at = work;
        }
        if (work > relisted_at + n_stubs / SC_RELISTINGS) {
            relisted_at = work;
            suspect_all(state, &suspects);
        }
        prune(state, &suspects);
    }
    if (suspects.count) state->stuck_atom = ((sc_place *)suspects.items)->atom;
    free(suspects.items);
    return !sc_defects(state) && !sc_outcome(state->run);
}
