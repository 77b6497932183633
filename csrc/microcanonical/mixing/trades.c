#include "microcanonical/mixing/trades.h"

#include <math.h>
#include <string.h>

#include "microcanonical/vertices.h"

/* An offer is a key that one or both of the two trading vertices have with a third vertex. Its kind
 * is the two pools in which they hold it, without regard to order; not holding it counts as a pool
 * before all others. The degrees stay the same as long as, among the offers of each kind, the first
 * vertex has the earlier pool equally often. */
typedef struct {
    sc_place *held[2];
    int32_t kind;
    bool first_has_earlier;
} offer;

typedef struct {
    int32_t offers, first_has_earlier;
} kind_count;

/* A small hash table that numbers the keys, and then the kinds, of one trade. */
typedef struct {
    uint64_t key;
    int32_t number; /* One more than the number, so that 0 can mark an empty cell. */
} cell;

typedef struct {
    sc_state *state;
    sc_numbering numbering;
    int64_t *start;   /* Where each vertex's places start. */
    sc_place *places; /* Those of all stubs, by vertex. */
    offer *offers;
    kind_count *kinds;
    cell *cells;
} market;

bool sc_trades_apply(const sc_plan *plan, const sc_part *part) {
    for (int64_t p = 0; part->pairs && p < part->n_pools; p++)
        if (!sc_pools_of(plan, part)[p].degrees) return false;
    return part->pairs;
}

/* The key's number. A new key gets the number *count, which then grows. */
SC_INLINE int32_t number_in(cell *cells, uint64_t mask, uint64_t key, int32_t *count) {
    uint64_t at = key & mask;
    while (cells[at].number && cells[at].key != key) at = (at + 1) & mask;
    if (!cells[at].number) cells[at] = (cell){key, ++*count};
    return cells[at].number - 1;
}

static uint64_t cleared(cell *cells, int64_t keys) {
    const uint64_t mask = ~UINT64_C(0) >> sc_leading_zeros(2 * (uint64_t)keys + 1);
    memset(cells, 0, (mask + 1) * sizeof *cells);
    return mask;
}

/* The copies that join the two trading vertices to each other, and their places in the last one. */
typedef struct {
    int count;
    sc_place *at[2];
} joint;

/* Lists the offers between two numbered vertices, and returns how many there are. */
static int32_t list_offers(const market *m, const int32_t number[2], const int32_t vertex[2],
                           joint *between) {
    const int64_t *start = m->start;
    const uint64_t mask = cleared(m->cells, start[number[0] + 1] - start[number[0]] +
                                                start[number[1] + 1] - start[number[1]]);
    int32_t n = 0;
    for (int side = 0; side < 2; side++)
        for (sc_place *at = m->places + start[number[side]];
             at < m->places + start[number[side] + 1]; at++) {
            if (at->row[1 - at->position] == vertex[!side]) {
                between->count += side;
                between->at[side] = at;
                continue;
            }
            uint64_t key = 0; /* With -1 for the trading vertex, it is the same for both. */
            sc_keys_at(*at, -1, &key);
            const int32_t before = n, i = number_in(m->cells, mask, key, &n);
            if (n > before) m->offers[i].held[1] = m->offers[i].held[0] = NULL;
            m->offers[i].held[side] = at;
        }
    return n;
}

static int32_t pool_number(const sc_plan *plan, const sc_place *at) {
    return at ? 1 + (int32_t)(sc_pool_of(plan, at->atom, at->position) - plan->pools) : 0;
}

static void sort_into_kinds(const market *m, int32_t n) {
    const uint64_t mask = cleared(m->cells, n);
    int32_t n_kinds = 0;
    for (offer *o = m->offers; o < m->offers + n; o++) {
        const int32_t a = pool_number(m->state->plan, o->held[0]);
        const int32_t b = pool_number(m->state->plan, o->held[1]), before = n_kinds;
        o->kind = a == b ? -1 : number_in(m->cells, mask, sc_hash(sc_pair(a, b, false)), &n_kinds);
        if (a == b) continue;
        if (n_kinds > before) m->kinds[o->kind] = (kind_count){0};
        m->kinds[o->kind].offers++;
        m->kinds[o->kind].first_has_earlier += o->first_has_earlier = a < b;
    }
}

/* Whether the two vertices exchange the offer. Within a kind this is sampling without replacement,
 * so all outcomes are equally likely, and the trade is as likely as its reverse. */
static bool changes_hands(const market *m, const offer *o) {
    sc_rng *rng = &m->state->rng;
    if (o->kind < 0) return o->held[0]->atom != o->held[1]->atom && sc_bits(rng) & 1;
    kind_count *left = &m->kinds[o->kind];
    const bool earlier = (int32_t)sc_below(rng, (uint64_t)left->offers--) < left->first_has_earlier;
    left->first_has_earlier -= earlier;
    return earlier != o->first_has_earlier;
}

/* Moves the places that have changed hands to the list of their new vertex. */
static void exchange_places(const market *m, const int32_t number[2], const int32_t vertex[2]) {
    sc_place *theirs = m->places + m->start[number[1]];
    for (sc_place *at = m->places + m->start[number[0]]; at < m->places + m->start[number[0] + 1];
         at++) {
        if (*sc_slot(*at) == vertex[0]) continue;
        while (*sc_slot(*theirs) == vertex[1]) theirs++;
        const sc_place kept = *at;
        *at = *theirs;
        *theirs = kept;
    }
}

static void exchange_offer(offer *o, const int32_t vertex[2]) {
    sc_place *first = o->held[0];
    o->held[0] = o->held[1];
    o->held[1] = first;
    for (int side = 0; side < 2; side++)
        if (o->held[side]) *sc_slot(*o->held[side]) = vertex[side];
}

/* Proposes to turn round the only copy between the two vertices, as when the one arc in a block of
 * two must change its direction. Each vertex then needs a stub in the pool that it gave up, and
 * gets it from a random offer. The reverse move picks the same offers. */
static void turn_round(const market *m, joint between, int32_t n, const int32_t vertex[2]) {
    const sc_plan *plan = m->state->plan;
    sc_place *given[2];
    for (int side = 0; side < 2; side++) {
        const offer *o = m->offers + sc_below(&m->state->rng, (uint64_t)n);
        given[side] = o->held[!side];
        if (o->held[side] || pool_number(plan, given[side]) != pool_number(plan, between.at[side]))
            return;
    }
    for (int side = 0; side < 2; side++) {
        *sc_slot(*given[side]) = vertex[side];
        *sc_slot(*between.at[side]) = vertex[!side];
    }
}

/* Proposes to exchange a cycle of offers: the first vertex gives up a pool for a second, that one
 * for a third, and so on until it has the first again. This frees copies that block each other in a
 * ring. The number of offers in which it holds each pool stays the same, so the reverse cycle is as
 * likely. */
static void exchange_cycle(const market *m, int32_t n, const int32_t vertex[2]) {
    const sc_plan *plan = m->state->plan;
    sc_rng *rng = &m->state->rng;
    offer *cycle[SC_LONGEST_TRADE_CYCLE] = {m->offers + sc_below(rng, (uint64_t)n)};
    int length = 1;
    for (;; length++) {
        const int32_t pool = pool_number(plan, cycle[length - 1]->held[1]);
        if (pool == pool_number(plan, cycle[0]->held[0])) break;
        for (int i = 0; i < length; i++)
            if (pool == pool_number(plan, cycle[i]->held[0]) || length == SC_LONGEST_TRADE_CYCLE)
                return;
        uint64_t seen = 0;
        for (offer *o = m->offers; o < m->offers + n; o++)
            if (pool_number(plan, o->held[0]) == pool && !sc_below(rng, ++seen)) cycle[length] = o;
        if (!seen) return;
    }
    for (int i = 0; i < length; i++) exchange_offer(cycle[i], vertex);
}

static void trade(const market *m, int32_t u, int32_t v) {
    const int32_t vertex[] = {u, v};
    const int32_t number[] = {sc_number_of(&m->numbering, u), sc_number_of(&m->numbering, v)};
    joint between = {0};
    const int32_t n = list_offers(m, number, vertex, &between);
    if (n && between.count == 1 && between.at[0]->form->directed && sc_bits(&m->state->rng) & 1) {
        turn_round(m, between, n, vertex);
    } else {
        sort_into_kinds(m, n);
        for (offer *o = m->offers; o < m->offers + n; o++)
            if (changes_hands(m, o)) exchange_offer(o, vertex);
        /* Only if atoms compete for pairs can an offer be in two pools. */
        const bool compete = m->state->plan->model.rule >= SC_DISTINCT_EDGES;
        for (int i = 0; compete && i < SC_MIN(n / 3, SC_TRADE_CYCLES); i++)
            exchange_cycle(m, n, vertex);
    }
    exchange_places(m, number, vertex);
}

/* Adds the places of the numbered vertices in one pool. `next` is where each one's next goes. */
static void list_pool(market *m, const sc_pool *pool, int64_t *next) {
    const sc_state *state = m->state;
    for (int64_t s = pool->first_segment; s < pool->first_segment + pool->n_segments; s++)
        for (int64_t copy = 0; copy < sc_segment_size(state->plan, s); copy++) {
            if (sc_stopped_every(state->run, copy + 1, SC_POLL_LIGHT)) return;
            const sc_place at = sc_place_in_segment(state, s, copy);
            const int32_t number = sc_number_of(&m->numbering, *sc_slot(at));
            if (number >= 0) m->places[next[number]++] = at;
        }
}

/* Lists each numbered vertex's places, and returns the length of the longest list. */
static int64_t list_places(market *m) {
    sc_run *run = m->state->run;
    const sc_pool *pools = sc_pools_of(m->state->plan, m->state->part);
    const int64_t n_pools = m->state->part->n_pools;
    int64_t *start = m->start + 1, longest = 0;
    bool *needed = sc_zeros(run, n_pools, sizeof *needed);
    for (int64_t p = 0; needed && p < n_pools; p++)
        for (int64_t i = 0; i < pools[p].n_entries; i++) {
            const int32_t number = sc_number_of(&m->numbering, pools[p].vertices[i]);
            if (number < 0) continue;
            start[number + 1] += pools[p].degrees[i];
            needed[p] = true;
        }
    for (int32_t v = 0; v < m->numbering.count; v++) {
        longest = SC_MAX(longest, start[v + 1]);
        start[v + 1] += start[v];
    }
    m->places = sc_alloc(run, start[m->numbering.count], sizeof *m->places);
    for (int64_t p = 0; p < n_pools && !sc_outcome(run); p++)
        if (needed[p]) list_pool(m, &pools[p], start);
    free(needed);
    return longest;
}

static void trade_in_pool(const market *m, const sc_pool *pool, int64_t rounds) {
    sc_state *state = m->state;
    int32_t *order = sc_entries_by_degree(state->run, &state->rng, pool);
    double stubs = 0; /* Those that the pool's vertices have in all pools. */
    for (int64_t i = 0; i < pool->n_entries; i++) {
        const int64_t *start = m->start + sc_number_of(&m->numbering, pool->vertices[i]);
        stubs += (double)(start[1] - start[0]);
    }
    /* Trades look at those too, so a pool with few of them gets fewer, but not in proportion. */
    const double trades = rounds * sqrt(pool->n_stubs / stubs) * pool->n_entries / 4;
    for (int64_t t = 0; t < trades && !sc_failed_or_stopped(state->run, t + 1, SC_POLL_HEAVY);
         t++) {
        const int64_t i = (int64_t)sc_below(&state->rng, (uint64_t)pool->n_entries);
        const int64_t j = sc_trade_partner(&state->rng, i, pool->n_entries);
        if (i != j) trade(m, pool->vertices[order[i]], pool->vertices[order[j]]);
    }
    free(order);
}

static sc_numbering number_traders(const sc_state *state, const sc_schedule *schedule) {
    sc_list pools = {0};
    for (int64_t p = 0; p < state->part->n_pools; p++) {
        sc_pool *added = sc_other_rounds(schedule->pools[p])
                             ? sc_append(state->run, &pools, sizeof *added)
                             : NULL;
        if (added) *added = sc_pools_of(state->plan, state->part)[p];
    }
    const sc_numbering numbering = sc_number_vertices(state->run, pools.items, pools.count);
    free(pools.items);
    return numbering;
}

void sc_run_trades(sc_state *state, const sc_schedule *schedule) {
    sc_run *run = state->run;
    const sc_pool *pools = sc_pools_of(state->plan, state->part);
    market m = {state, number_traders(state, schedule)};
    m.start = sc_zeros(run, m.numbering.count + INT64_C(2), sizeof *m.start);
    const int64_t most_offers = sc_outcome(run) ? 0 : 2 * list_places(&m);
    m.offers = sc_alloc(run, most_offers, sizeof *m.offers);
    m.kinds = sc_alloc(run, most_offers, sizeof *m.kinds);
    m.cells = sc_alloc(run, 4 * most_offers + 2, sizeof *m.cells);
    for (int64_t p = 0; p < state->part->n_pools && !sc_outcome(run); p++)
        if (sc_other_rounds(schedule->pools[p]))
            trade_in_pool(&m, &pools[p], schedule->pools[p].rounds);
    state->hash_set_current = false;
    free(m.numbering.cells);
    free(m.start);
    free(m.places);
    free(m.offers);
    free(m.kinds);
    free(m.cells);
}
