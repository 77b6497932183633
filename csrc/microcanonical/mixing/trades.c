#include "microcanonical/mixing/trades.h"

#include <math.h>

#include "microcanonical/key_numbers.h"
#include "microcanonical/mixing/vertex_places.h"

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

typedef struct {
    sc_state *state;
    sc_vertex_places lists;
    offer *offers;
    kind_count *kinds;
    sc_key_cell *cells;
} market;

bool sc_trades_apply(const sc_plan *plan, const sc_part *part) {
    for (int64_t p = 0; part->pairs && p < part->n_pools; p++)
        if (!sc_pools_of(plan, part)[p].degrees) return false;
    return part->pairs;
}

/* The copies that join the two trading vertices to each other, and their places in the last one. */
typedef struct {
    int count;
    sc_place *at[2];
} joint;

/* Lists the offers between two numbered vertices, and returns how many there are. */
static int32_t list_offers(const market *m, const int32_t number[2], const int32_t vertex[2],
                           joint *between) {
    const int64_t *start = m->lists.start;
    const uint64_t mask = sc_clear_key_cells(m->cells, sc_count_places(&m->lists, number[0]) +
                                                           sc_count_places(&m->lists, number[1]));
    int32_t n = 0;
    for (int side = 0; side < 2; side++)
        for (sc_place *at = m->lists.places + start[number[side]];
             at < m->lists.places + start[number[side] + 1]; at++) {
            if (at->row[1 - at->position] == vertex[!side]) {
                between->count += side;
                between->at[side] = at;
                continue;
            }
            uint64_t key = 0; /* With -1 for the trading vertex, it is the same for both. */
            sc_keys_at(*at, -1, &key);
            const int32_t i = sc_number_key(m->cells, mask, key, n);
            if (i == n) m->offers[n++] = (offer){0};
            m->offers[i].held[side] = at;
        }
    return n;
}

static int32_t pool_number(const sc_plan *plan, const sc_place *at) {
    return at ? 1 + (int32_t)(sc_pool_of(plan, at->atom, at->position) - plan->pools) : 0;
}

static void sort_into_kinds(const market *m, int32_t n) {
    const uint64_t mask = sc_clear_key_cells(m->cells, n);
    int32_t n_kinds = 0;
    for (offer *o = m->offers; o < m->offers + n; o++) {
        const int32_t a = pool_number(m->state->plan, o->held[0]);
        const int32_t b = pool_number(m->state->plan, o->held[1]);
        o->kind =
            a == b ? -1 : sc_number_key(m->cells, mask, sc_hash(sc_pair(a, b, false)), n_kinds);
        if (a == b) continue;
        if (o->kind == n_kinds) m->kinds[n_kinds++] = (kind_count){0};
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
    const int32_t number[] = {sc_number_of(&m->lists.numbering, u),
                              sc_number_of(&m->lists.numbering, v)};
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
    sc_exchange_places(&m->lists, number, vertex);
}

static void trade_in_pool(const market *m, const sc_pool *pool, int64_t rounds) {
    sc_state *state = m->state;
    int32_t *order = sc_entries_by_degree(state->run, &state->rng, pool);
    double stubs = 0; /* Those that the pool's vertices have in all pools. */
    for (int64_t i = 0; i < pool->n_entries; i++)
        stubs += (double)sc_count_places(&m->lists,
                                         sc_number_of(&m->lists.numbering, pool->vertices[i]));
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

void sc_run_trades(sc_state *state, const sc_schedule *schedule) {
    sc_run *run = state->run;
    const sc_pool *pools = sc_pools_of(state->plan, state->part);
    market m = {state, sc_list_vertex_places(state, schedule)};
    const int64_t most_offers = 2 * m.lists.longest;
    m.offers = sc_alloc(run, most_offers, sizeof *m.offers);
    m.kinds = sc_alloc(run, most_offers, sizeof *m.kinds);
    m.cells = sc_alloc(run, 4 * most_offers + 2, sizeof *m.cells);
    for (int64_t p = 0, work = 0;
         p < state->part->n_pools && !sc_stopped_after(run, &work, pools[p].n_stubs); p++)
        if (sc_other_rounds(schedule->pools[p]))
            trade_in_pool(&m, &pools[p], schedule->pools[p].rounds);
    state->hash_set_current = false;
    sc_free_vertex_places(&m.lists);
    free(m.offers);
    free(m.kinds);
    free(m.cells);
}
