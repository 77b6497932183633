#include "microcanonical/mixing/reverse_3_cycles.h"

#include "microcanonical/start/repair.h"
#include "microcanonical/vertices.h"

static bool is_arc(const sc_plan *plan, int32_t atom) {
    const sc_form *form = sc_form_of(plan, atom);
    return form->order == 2 && form->directed && form->shape->orbit[0] != form->shape->orbit[1] &&
           sc_pool_of(plan, atom, 0)->degrees && plan->model.atoms->copies[atom] >= 3;
}

/* The copies of one arc, listed by their first vertex. The rows themselves must keep their order:
 * swaps take them in turn, and are biased by an order that depends on the graph. */
typedef struct {
    int32_t atom;
    const int32_t *rows;
    int64_t n;
    sc_numbering sources;
    int64_t *start, *copies; /* Each numbered vertex's copies, from its start on. */
} arc_index;

static arc_index index_arcs(const sc_state *state, int32_t atom) {
    sc_run *run = state->run;
    arc_index arcs = {atom, sc_place_in(state, atom, 0, 0).row,
                      state->plan->model.atoms->copies[atom],
                      sc_number_vertices(run, sc_pool_of(state->plan, atom, 0), 1)};
    arcs.start = sc_zeros(run, arcs.sources.count + INT64_C(2), sizeof *arcs.start);
    arcs.copies = sc_alloc(run, arcs.n, sizeof *arcs.copies);
    for (int64_t i = 0; i < arcs.n && !sc_failed_or_stopped(run, i + 1, SC_POLL_LIGHT); i++)
        arcs.start[sc_number_of(&arcs.sources, arcs.rows[2 * i]) + INT64_C(2)]++;
    for (int64_t v = 0; v < arcs.sources.count && !sc_outcome(run); v++)
        arcs.start[v + 2] += arcs.start[v + 1];
    /* Filling moves each start on to the next vertex's. */
    for (int64_t i = 0; i < arcs.n && !sc_failed_or_stopped(run, i + 1, SC_POLL_LIGHT); i++)
        arcs.copies[arcs.start[sc_number_of(&arcs.sources, arcs.rows[2 * i]) + 1]++] = i;
    return arcs;
}

/* The copies that leave a vertex. */
static const int64_t *arcs_from(const arc_index *arcs, int32_t vertex, int64_t *count) {
    const int32_t number = sc_number_of(&arcs->sources, vertex);
    *count = number < 0 ? 0 : arcs->start[number + 1] - arcs->start[number];
    return arcs->copies + arcs->start[SC_MAX(number, 0)];
}

/* The copy from u to v, or -1. */
static int64_t find_arc(const arc_index *arcs, int32_t u, int32_t v) {
    int64_t count;
    const int64_t *copies = arcs_from(arcs, u, &count);
    for (int64_t i = 0; i < count; i++)
        if (arcs->rows[2 * copies[i] + 1] == v) return copies[i];
    return -1;
}

/* Reverses the cycle in three rows, unless that makes a defect. Only the second vertex of each row
 * moves, so the index stays right. */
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
static bool reverse_if_cycle(sc_state *state, const arc_index *arcs, int32_t u, int32_t v,
                             int32_t w) {
    const int64_t a = find_arc(arcs, u, v), b = a < 0 ? -1 : find_arc(arcs, v, w),
                  c = b < 0 ? -1 : find_arc(arcs, w, u);
    if (c >= 0) reverse(state, arcs->atom, a, b, c);
    return c >= 0;
}

/* A cycle that the degrees force has three vertices of equal degree, and among hubs a random arc
 * would hardly ever find it. So this tries half of the triples that are adjacent by degree. */
static void reverse_among_equals(sc_state *state, const arc_index *arcs) {
    const sc_pool *pool = sc_pool_of(state->plan, arcs->atom, 0);
    int32_t *order = sc_entries_by_degree(state->run, &state->rng, pool);
    for (int64_t i = 2;
         order && i < pool->n_entries && !sc_stopped_every(state->run, i, SC_POLL_HEAVY); i++) {
        if (pool->degrees[order[i - 2]] != pool->degrees[order[i]] || sc_bits(&state->rng) & 1)
            continue;
        const int32_t u = pool->vertices[order[i - 2]], v = pool->vertices[order[i - 1]],
                      w = pool->vertices[order[i]];
        if (!reverse_if_cycle(state, arcs, u, v, w)) reverse_if_cycle(state, arcs, u, w, v);
    }
    free(order);
}

/* Takes a uniformly random arc from u to v, a uniformly random arc from v to w, and the arc from
 * w to u if there is one. Summed over its three arcs, a cycle is as likely to be taken as its
 * reverse. */
static bool try_reversal(sc_state *state, const arc_index *arcs) {
    const int64_t a = (int64_t)sc_below(&state->rng, (uint64_t)arcs->n);
    int64_t count;
    const int64_t *onward = arcs_from(arcs, arcs->rows[2 * a + 1], &count);
    if (!count) return false;
    const int64_t b = onward[sc_below(&state->rng, (uint64_t)count)];
    const int64_t c = find_arc(arcs, arcs->rows[2 * b + 1], arcs->rows[2 * a]);
    return c >= 0 && reverse(state, arcs->atom, a, b, c);
}

void sc_reverse_3_cycles(sc_state *state, const sc_schedule *schedule) {
    const sc_pool *pools = sc_pools_of(state->plan, state->part);
    for (int64_t i = 0;
         i < state->part->n_atoms && !sc_failed_or_stopped(state->run, i + 1, SC_POLL_HEAVY); i++) {
        const int32_t atom = state->plan->atoms[state->part->first_atom + i];
        if (!is_arc(state->plan, atom)) continue;
        const int64_t n = state->plan->model.atoms->copies[atom];
        const int64_t attempts =
            n * sc_other_rounds(schedule->pools[sc_pool_of(state->plan, atom, 0) - pools]) / 2;
        if (!attempts || !sc_fill_hash_set(state)) continue;
        const arc_index arcs = index_arcs(state, atom);
        if (!sc_outcome(state->run)) reverse_among_equals(state, &arcs);
        for (int64_t t = 1; t <= attempts && !sc_failed_or_stopped(state->run, t, SC_POLL_HEAVY);
             t++) {
            if (sc_bits(&state->rng) % SC_REVERSALS_PER_SKIP)
                state->moves[2 * atom + 1] += try_reversal(state, &arcs);
            state->moves[2 * atom]++;
        }
        free(arcs.sources.cells);
        free(arcs.start);
        free(arcs.copies);
    }
}
