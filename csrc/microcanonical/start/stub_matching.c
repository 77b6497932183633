#include "microcanonical/start/stub_matching.h"

#include "base/algorithms.h"
#include "base/shuffle.h"

/* If a vertex repeats one from the same pool, it alone is drawn again, which is sampling without
 * replacement. If it repeats one from another pool, that would not be uniform, so the function
 * returns false and the whole copy must be drawn again. */
static bool draw_within_pools(const sc_state *state, sc_rng *rng, sc_place copy) {
    for (int32_t i = 0; i < copy.form->order; i++) {
        const sc_pool *pool = sc_pool_of(state->plan, copy.atom, i);
        copy.row[i] = sc_random_vertex(rng, pool);
        if (!sc_occurrences(copy.row, i, copy.row[i])) continue;
        int32_t earlier = 0;
        while (copy.row[earlier] != copy.row[i]) earlier++;
        if (sc_pool_of(state->plan, copy.atom, earlier) != pool) return false;
        i--;
    }
    return true;
}

void sc_draw_free_copy(const sc_state *state, sc_rng *rng, sc_place copy, uint64_t *spare) {
    /* First make one try that takes linear time. */
    if (copy.form->order > SC_COMPARED_FREE_ORDER) {
        for (int32_t i = 0; i < copy.form->order; i++)
            copy.row[i] = sc_random_vertex(rng, sc_pool_of(state->plan, copy.atom, i));
        if (!sc_contractions_in(state->run, copy, spare, NULL)) return;
    }
    for (int64_t clashes = 1; !draw_within_pools(state, rng, copy); clashes++) {
        if (clashes == SC_MAX_FREE_COPY_TRIES) sc_give_up_on(state, copy.atom);
        if (sc_stopped_every(state->run, clashes, SC_POLL_HEAVY)) return;
    }
}

typedef struct {
    sc_state *state;
    uint64_t seed;
    int32_t *stubs;      /* In the order of the pools. */
    int64_t *slot_start; /* Where each of the part's atoms would start, if they were adjacent. */
} matching;

static void shuffle_pool(const matching *m, const sc_pool *pool) {
    const sc_state *state = m->state;
    sc_shuffled_stubs(state->run, sc_hash(m->seed + (uint64_t)pool->first_stub), pool->vertices,
                      pool->degrees, pool->n_entries, pool->n_stubs,
                      m->stubs + (pool->first_stub - state->part->first_stub));
}

static const sc_pool *pool_around(const sc_state *state, int64_t stub) {
    return sc_pool_of_stub(state->plan->pools + state->part->first_pool, state->part->n_pools,
                           stub);
}

/* Each small pool belongs to the task in whose stubs it starts. */
static void shuffle_small_pools(void *context, int64_t task, int worker) {
    const matching *m = context;
    const sc_state *state = m->state;
    const int64_t first = state->part->first_stub + task * SC_TASK_STUBS;
    const sc_pool *end = state->plan->pools + state->part->first_pool + state->part->n_pools;
    for (const sc_pool *p = pool_around(state, first);
         p < end && p->first_stub < first + SC_TASK_STUBS; p++)
        if (p->first_stub >= first && p->degrees && p->n_stubs <= SC_TASK_STUBS) shuffle_pool(m, p);
    (void)worker;
}

/* Copies a share of the shuffled stubs into their slots. */
static void deal(void *context, int64_t task, int worker) {
    const matching *m = context;
    const sc_state *state = m->state;
    const int64_t *starts = state->plan->segment_start, offset = state->part->first_stub;
    int64_t stub = offset + task * SC_TASK_STUBS;
    const int64_t last = SC_MIN(stub + SC_TASK_STUBS, offset + state->part->n_stubs);
    const sc_pool *pool = pool_around(state, stub);
    int64_t s =
        pool->first_segment + sc_range_of(starts + pool->first_segment, pool->n_segments, stub);
    for (; stub < last; s++) {
        while (s >= pool->first_segment + pool->n_segments) pool++;
        const sc_segment segment = state->plan->segments[s];
        const sc_place at = sc_place_in(state, segment.atom, stub - starts[s], segment.position);
        const int64_t n = SC_MIN(last, starts[s + 1]) - stub, order = at.form->order;
        for (int64_t i = 0; pool->degrees && i < n; i++)
            sc_slot(at)[i * order] = m->stubs[stub - offset + i];
        stub += n;
    }
    (void)worker;
}

/* Each free copy belongs to the task in whose slots it starts. */
static void draw_free_copies(void *context, int64_t task, int worker) {
    const matching *m = context;
    const sc_state *state = m->state;
    const int64_t first = task * SC_TASK_STUBS,
                  last = SC_MIN(first + SC_TASK_STUBS, state->part->n_stubs);
    uint64_t *spare = sc_alloc(state->run, sc_spare_words(state->plan), sizeof *spare);
    sc_rng rng = sc_stream(m->seed, (uint64_t)task);
    for (int64_t i = sc_range_of(m->slot_start, state->part->n_atoms, first);
         m->slot_start[i] < last; i++) {
        const int32_t atom = state->plan->atoms[state->part->first_atom + i];
        const int64_t order = sc_form_of(state->plan, atom)->order, start = m->slot_start[i];
        if (sc_pool_of(state->plan, atom, 0)->degrees) continue;
        for (int64_t copy = first > start ? SC_CEIL_DIV(first - start, order) : 0;
             start + copy * order < SC_MIN(last, m->slot_start[i + 1]) && !sc_outcome(state->run);
             copy++)
            sc_draw_free_copy(state, &rng, sc_place_in(state, atom, copy, 0), spare);
    }
    free(spare);
    (void)worker;
}

void sc_match_stubs(sc_state *state) {
    const sc_part *part = state->part;
    const sc_pool *pools = state->plan->pools + part->first_pool;
    const int64_t n_tasks = SC_CEIL_DIV(part->n_stubs, SC_TASK_STUBS);
    matching m = {state, sc_bits(&state->rng), NULL, NULL};
    bool any_free = !part->n_pools, any_fixed = false;
    for (int64_t p = 0; p < part->n_pools; p++) *(pools[p].degrees ? &any_fixed : &any_free) = true;

    if (any_fixed && part->n_pools == 1 && part->n_atoms == 1) {
        m.stubs = sc_place_in(state, sc_first_atom(state), 0, 0).row;
        shuffle_pool(&m, pools);
    } else if (any_fixed && (m.stubs = sc_alloc(state->run, part->n_stubs, sizeof *m.stubs))) {
        for (int64_t p = 0; p < part->n_pools; p++)
            if (pools[p].degrees && pools[p].n_stubs > SC_TASK_STUBS) shuffle_pool(&m, &pools[p]);
        sc_parallel(state->run, n_tasks, shuffle_small_pools, &m);
        sc_parallel(state->run, n_tasks, deal, &m);
        free(m.stubs);
    }
    if (any_free &&
        (m.slot_start = sc_zeros(state->run, part->n_atoms + 1, sizeof *m.slot_start))) {
        for (int64_t i = 0; i < part->n_atoms; i++) {
            const int64_t *own =
                state->plan->model.atoms->slot_start + state->plan->atoms[part->first_atom + i];
            m.slot_start[i + 1] = m.slot_start[i] + own[1] - own[0];
        }
        m.seed = sc_bits(&state->rng);
        sc_parallel(state->run, n_tasks, draw_free_copies, &m);
        free(m.slot_start);
    }
}

/* One attempt at a valid matching. Each pool is shuffled by Fisher-Yates only as far as its
 * stubs are used, and `left` counts those that are not. Returns the number of stubs placed,
 * negated if the attempt met a defect. */
static int64_t attempt(sc_state *state, int32_t *stubs, int32_t *left) {
    const sc_pool *pools = state->plan->pools + state->part->first_pool;
    int64_t placed = 0;
    for (int64_t p = 0; p < state->part->n_pools; p++) left[p] = (int32_t)pools[p].n_stubs;
    for (int64_t i = state->part->first_atom; i < state->part->first_atom + state->part->n_atoms;
         i++) {
        const int32_t atom = state->plan->atoms[i];
        sc_place at = sc_place_in(state, atom, 0, 0);
        const int32_t order = at.form->order;
        const bool fixed = sc_pool_of(state->plan, atom, 0)->degrees;
        for (int64_t n = state->plan->model.atoms->copies[atom]; n--; at.row += order) {
            if (!fixed) sc_draw_free_copy(state, &state->rng, at, state->spare);
            for (int32_t position = 0; fixed && position < order; position++) {
                const sc_pool *pool = sc_pool_of(state->plan, atom, position);
                int32_t *own = stubs + (pool->first_stub - state->part->first_stub);
                const int32_t last = --left[pool - pools];
                sc_exchange(&own[last], &own[sc_below(&state->rng, (uint64_t)last + 1)]);
                at.row[position] = own[last];
            }
            placed += order;
            if (order == 2 ? at.row[0] == at.row[1]
                           : sc_contractions_in(state->run, at, state->spare, NULL))
                return -placed;
            for (int32_t k = 0; k < at.form->n_keys; k++) {
                const uint64_t key = sc_key(at, k);
                if (sc_keyset_has(&state->keys, key)) return -placed;
                sc_keyset_put(&state->keys, key);
            }
        }
    }
    return placed;
}

bool sc_match_until_valid(sc_state *state, double budget) {
    const sc_part *part = state->part;
    const sc_pool *pools = state->plan->pools + part->first_pool;
    int32_t *stubs = sc_alloc(state->run, part->n_stubs + part->n_pools, sizeof *stubs);
    int64_t placed = 0;
    for (const sc_pool *p = pools; stubs && p < pools + part->n_pools; p++)
        if (p->degrees)
            sc_expand(p->vertices, p->degrees, p->n_stubs,
                      stubs + (p->first_stub - part->first_stub));
    for (int64_t spent = 0, unpolled = 0;
         spent < budget && sc_keyset_reset(state->run, &state->keys, part->n_keys);) {
        if ((placed = attempt(state, stubs, stubs + part->n_stubs)) > 0) break;
        const int64_t cost = -placed + part->n_keys / SC_KEYS_CLEARED_PER_STUB;
        spent += cost;
        sc_stopped_after(state->run, &unpolled, cost);
    }
    free(stubs);
    return placed > 0;
}
