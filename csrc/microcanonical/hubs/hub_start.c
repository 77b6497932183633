#include "microcanonical/hubs/hub_start.h"

#include <math.h>

#include "base/bitset.h"
#include "microcanonical/vertices.h"

enum { BURST = 8, AHEAD = 64 };

static int by_degree(const void *first, const void *second) {
    const sc_hub *a = first, *b = second;
    return a->degree != b->degree ? (a->degree < b->degree) - (a->degree > b->degree)
                                  : (a->entry > b->entry) - (a->entry < b->entry);
}

/* Lists the hubs, and puts the stubs of all other vertices in the bag. A vertex is first written
 * BURST times whatever its degree, which avoids a loop whose length the processor cannot predict.
 */
static void list_side(sc_hub_chain *chain, sc_side *side) {
    sc_run *run = chain->state->run;
    const sc_pool *pool = side->pool;
    sc_list hubs = {0};
    int64_t at = 0;
    for (int32_t entry = 0; entry < pool->n_entries; entry++) {
        if (sc_stopped_every(run, entry + 1, SC_POLL_LIGHT)) break;
        const int32_t degree = pool->degrees[entry];
        if (degree > chain->hub_degree) {
            sc_hub *hub = sc_append(run, &hubs, sizeof *hub);
            const int32_t own = sc_entry_of(side->other->pool, pool->vertices[entry]);
            if (hub) *hub = (sc_hub){entry, degree, own, degree};
            continue;
        }
        const int32_t burst = at + BURST <= pool->n_stubs ? BURST : 0;
        for (int32_t i = 0; burst && i < BURST; i++) side->bag[at + i] = entry;
        for (int32_t i = burst; i < degree; i++) side->bag[at + i] = entry;
        at += degree;
    }
    if (hubs.count) qsort(hubs.items, (size_t)hubs.count, sizeof(sc_hub), by_degree);
    side->hubs = hubs.items;
    side->n_hubs = (int32_t)hubs.count;
    side->bag_size = side->low_stubs = at;
}

static void allocate(sc_hub_chain *chain) {
    sc_run *run = chain->state->run;
    int64_t rows = 0, tables = 0, entries = 0;
    for (int place = 0; place < 2 && !sc_outcome(run); place++) {
        rows = tables = entries = 0;
        for (sc_side *side = chain->sides; side < chain->sides + chain->n_sides; side++) {
            for (sc_hub *hub = side->hubs; hub < side->hubs + side->n_hubs; hub++) {
                hub->table_bits = 64 - sc_leading_zeros(2 * (uint64_t)hub->degree);
                if (place) hub->row = chain->rows + rows, hub->table = chain->tables + tables;
                rows += hub->degree;
                tables += INT64_C(1) << hub->table_bits;
            }
            if (place) side->left = chain->left + entries;
            entries += side->pool->n_entries;
        }
        if (place) break;
        chain->rows = sc_alloc(run, rows, sizeof *chain->rows);
        chain->tables = sc_alloc(run, tables, sizeof *chain->tables);
        chain->left = sc_alloc(run, entries, sizeof *chain->left);
    }
}

/* A row that must hold most of the other side's vertices is harder to fill than its length says. */
static double pull_of(const sc_side *side, int32_t count) {
    const double room = (double)(side->other->pool->n_entries - side->other->n_hubs - 1);
    return count * room / fmax(room - count, 1e-3);
}

/* Flips the pairs of hubs as sc_flip_hubs does, but before the rows have any neighbours. Returns
 * the stubs that will be left in the first side's bag. */
static int64_t join_hubs(sc_hub_chain *chain) {
    sc_state *state = chain->state;
    const sc_side *a = chain->sides, *b = a->other;
    int64_t bag = a->low_stubs, added = a == b ? 2 : 1;
    for (int32_t j = 0; j < b->n_hubs; j++) bag -= b->hubs[j].degree;
    sc_rng rng = state->rng;
    for (int pass = 0; pass < SC_HUB_START_PASSES; pass++)
        for (int32_t i = 0;
             i < a->n_hubs && !sc_failed_or_stopped(state->run, i + 1, SC_POLL_HEAVY); i++)
            for (int32_t j = 0, n = sc_hub_partners(chain, i); j < n; j++) {
                sc_hub *u = a->hubs + i, *v = b->hubs + j;
                const int64_t bit = sc_joined_bit(chain, i, j);
                const int joined = sc_has_bit(chain->joined, bit);
                const double weight = pull_of(a, u->count + joined) * pull_of(b, v->count + joined);
                const double size = fmax((double)(bag + added * !joined), 1);
                const int change = (sc_uniform(&rng) * (weight + size) < weight) - joined;
                if (!change || u->own == v->entry) continue;
                sc_flip_bit(chain->joined, bit);
                u->count -= change;
                v->count -= change;
                bag += added * change;
            }
    state->rng = rng;
    return bag;
}

/* Draws until the row is full. The random numbers are drawn some way ahead, so that their stubs can
 * be fetched early. Returns false once it has used up its draws. */
static bool fill_row(sc_state *state, sc_hub *hub, sc_side *from, uint64_t *marks, int64_t *draws) {
    int32_t *bag = from->bag, n = 0;
    int64_t size = from->bag_size, left = *draws;
    sc_rng rng = state->rng;
    uint64_t coming[AHEAD];
    for (int i = 0; i < AHEAD; i++) coming[i] = sc_bits(&rng);
    while (n < hub->count && --left > 0 && !sc_stopped_every(state->run, left, SC_POLL_LIGHT)) {
        int32_t *drawn = bag + sc_high_product(coming[left % AHEAD], (uint64_t)size);
        coming[left % AHEAD] = sc_bits(&rng);
        SC_PREFETCH_WRITE(bag + sc_high_product(coming[left % AHEAD], (uint64_t)size - AHEAD));
        if (*drawn == hub->own || sc_has_bit(marks, *drawn)) continue;
        sc_flip_bit(marks, hub->row[n++] = *drawn);
        *drawn = bag[--size];
    }
    for (int32_t i = 0; i < n; i++) sc_flip_bit(marks, hub->row[i]);
    state->rng = rng;
    from->bag_size = size;
    *draws = left;
    return n == hub->count;
}

bool sc_start_hub_chain(sc_hub_chain *chain, int32_t *room) {
    sc_state *state = chain->state;
    const int32_t atom = sc_first_atom(state);
    for (int s = 0; s < chain->n_sides; s++)
        chain->sides[s] =
            (sc_side){sc_pool_of(state->plan, atom, s), &chain->sides[chain->n_sides - 1 - s],
                      .bag = room + s * state->part->n_keys};
    for (int s = 0; s < chain->n_sides; s++) list_side(chain, &chain->sides[s]);
    const sc_side *a = chain->sides, *b = a->other;
    const int64_t pairs = (int64_t)a->n_hubs * b->n_hubs;
    if (pairs > SC_HUB_PAIRS_PER_STUB * state->part->n_stubs || a->pool->n_stubs > UINT32_MAX - 1)
        return false;
    chain->joined = sc_zeros(state->run, sc_words(pairs), sizeof *chain->joined);
    if (sc_outcome(state->run)) return false;
    const double share =
        state->part->acceptance < SC_SAFE_ACCEPTANCE ? SC_MIN_BAG_SHARE : SC_QUICK_BAG_SHARE;
    if (join_hubs(chain) < fmax(share * SC_MAX(a->low_stubs, b->low_stubs), SC_MIN_BAG))
        return false;
    allocate(chain);
    uint64_t *marks = sc_marks_of(chain, 0);
    int64_t draws = SC_HUB_START_DRAWS * state->part->n_stubs;
    for (sc_side *side = chain->sides; side < chain->sides + chain->n_sides; side++)
        for (int32_t h = 0; h < side->n_hubs; h++)
            if (sc_outcome(state->run) ||
                !fill_row(state, &side->hubs[h], side->other, marks, &draws))
                return false;
    return !sc_outcome(state->run);
}
