#include "microcanonical/mixing/reverse_3_cycles.h"

#include "base/algorithms.h"
#include "microcanonical/start/repair.h"
#include "microcanonical/vertices.h"

static bool is_arc(const sc_plan *plan, int32_t atom) {
    const sc_form *form = sc_form_of(plan, atom);
    return form->order == 2 && form->directed && form->shape->orbit[0] != form->shape->orbit[1] &&
           sc_pool_of(plan, atom, 0)->degrees && plan->model.atoms->copies[atom] >= 3;
}

static int by_row(const void *a, const void *b) {
    const int32_t *x = a, *y = b;
    const uint64_t p = sc_pair(x[0], x[1], true), q = sc_pair(y[0], y[1], true);
    return (p > q) - (p < q);
}

/* The number of sorted rows whose first vertex is below this one. */
static int64_t rows_before(const int32_t *rows, int64_t n, int64_t vertex) {
    int64_t low = SC_LAST_WHERE(i, n, rows[2 * i] < vertex);
    return low + (rows[2 * low] < vertex);
}

/* The row of the arc from u to v, or -1. */
static int64_t find_arc(const int32_t *rows, int64_t n, int32_t u, int32_t v) {
    for (int64_t i = rows_before(rows, n, u); i < n && rows[2 * i] == u; i++)
        if (rows[2 * i + 1] == v) return i;
    return -1;
}

/* Reverses the cycle in three rows, unless that makes a defect. Only the second vertex of each row
 * moves, so the rows stay sorted by their first. */
static bool reverse(sc_state *state, int32_t atom, int64_t a, int64_t b, int64_t c) {
    const sc_place x = sc_place_in(state, atom, a, 1), y = sc_place_in(state, atom, b, 1),
                   z = sc_place_in(state, atom, c, 1);
    sc_force_swap(state, x, y);
    sc_force_swap(state, y, z);
    if (!sc_defects(state)) return true;
    sc_force_swap(state, y, z);
    sc_force_swap(state, x, y);
    return false;
}

/* Reverses the cycle from u through v to w, and returns whether there was one to try. */
static bool reverse_if_cycle(sc_state *state, int32_t atom, const int32_t *rows, int64_t n,
                             int32_t u, int32_t v, int32_t w) {
    const int64_t a = find_arc(rows, n, u, v), b = a < 0 ? -1 : find_arc(rows, n, v, w),
                  c = b < 0 ? -1 : find_arc(rows, n, w, u);
    if (c >= 0) reverse(state, atom, a, b, c);
    return c >= 0;
}

/* A cycle that the degrees force has three vertices of equal degree, and among hubs a random arc
 * would hardly ever find it. So this tries half of the triples that are adjacent by degree. */
static void reverse_among_equals(sc_state *state, int32_t atom, const int32_t *rows, int64_t n) {
    const sc_pool *pool = sc_pool_of(state->plan, atom, 0);
    int32_t *order = sc_entries_by_degree(state->run, &state->rng, pool);
    for (int64_t i = 2;
         order && i < pool->n_entries && !sc_stopped_every(state->run, i, SC_POLL_HEAVY); i++) {
        if (pool->degrees[order[i - 2]] != pool->degrees[order[i]] || sc_bits(&state->rng) & 1)
            continue;
        const int32_t u = pool->vertices[order[i - 2]], v = pool->vertices[order[i - 1]],
                      w = pool->vertices[order[i]];
        if (!reverse_if_cycle(state, atom, rows, n, u, v, w))
            reverse_if_cycle(state, atom, rows, n, u, w, v);
    }
    free(order);
}

/* Takes a uniformly random arc from u to v, a uniformly random arc from v to w, and the arc from
 * w to u if there is one. Summed over its three arcs, a cycle is as likely to be taken as its
 * reverse. */
static bool try_reversal(sc_state *state, int32_t atom, const int32_t *rows, int64_t n) {
    const int64_t a = (int64_t)sc_below(&state->rng, (uint64_t)n);
    const int32_t u = rows[2 * a], v = rows[2 * a + 1];
    const int64_t first = rows_before(rows, n, v),
                  out = rows_before(rows, n, v + INT64_C(1)) - first;
    if (!out) return false;
    const int64_t b = first + (int64_t)sc_below(&state->rng, (uint64_t)out);
    const int64_t c = find_arc(rows, n, rows[2 * b + 1], u);
    return c >= 0 && reverse(state, atom, a, b, c);
}

void sc_reverse_3_cycles(sc_state *state, const sc_schedule *schedule) {
    const sc_pool *pools = sc_pools_of(state->plan, state->part);
    for (int64_t i = 0; i < state->part->n_atoms; i++) {
        const int32_t atom = state->plan->atoms[state->part->first_atom + i];
        if (!is_arc(state->plan, atom)) continue;
        const int64_t n = state->plan->model.atoms->copies[atom];
        const int64_t attempts =
            n * sc_other_rounds(schedule->pools[sc_pool_of(state->plan, atom, 0) - pools]) / 2;
        if (!attempts || !sc_fill_hash_set(state)) continue;
        int32_t *rows = sc_place_in(state, atom, 0, 0).row;
        qsort(rows, (size_t)n, 2 * sizeof *rows, by_row);
        reverse_among_equals(state, atom, rows, n);
        for (int64_t t = 1; t <= attempts && !sc_stopped_every(state->run, t, SC_POLL_HEAVY); t++) {
            if (sc_bits(&state->rng) % SC_REVERSALS_PER_SKIP)
                state->moves[2 * atom + 1] += try_reversal(state, atom, rows, n);
            state->moves[2 * atom]++;
        }
    }
}
