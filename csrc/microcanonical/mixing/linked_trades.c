#include "microcanonical/mixing/linked_trades.h"

#include <math.h>

#include "microcanonical/key_numbers.h"
#include "microcanonical/mixing/vertex_places.h"

/* One place of the two trading vertices, which are called sides 0 and 1. */
typedef struct {
    sc_place at;
    int32_t pool; /* Counted within the part. */
    bool side;
    bool linked;
    bool pinned; /* Its copy holds both vertices, so its bundle cannot be exchanged. */
    bool chosen; /* Its bundle is to be exchanged. */
} holding;

typedef struct {
    int32_t gain;     /* The stubs that side 0 gets from the chosen bundles, less those it loses. */
    int32_t spare[2]; /* Each side's other places that are linked to nothing. */
    bool weighed;
} pool_balance;

typedef struct {
    sc_state *state;
    sc_vertex_places lists;
    holding *holdings;
    int32_t *parent; /* The bundles, as a forest over the holdings. */
    sc_key_cell *cells;
    pool_balance *balances;
} market;

/* Lists the holdings, finds their bundles, and returns how many holdings there are. */
static int32_t find_bundles(const market *m, const int32_t number[2], const int32_t vertex[2]) {
    const sc_state *state = m->state;
    int32_t n = 0;
    int64_t n_keys = 0;
    for (int side = 0; side < 2; side++)
        for (int64_t i = 0; i < sc_count_places(&m->lists, number[side]); i++, n++) {
            const sc_place at = m->lists.places[m->lists.start[number[side]] + i];
            const int64_t pool = sc_pool_of(state->plan, at.atom, at.position) -
                                 sc_pools_of(state->plan, state->part);
            m->holdings[n] =
                (holding){at, (int32_t)pool, side,
                          .pinned = sc_occurrences(at.row, at.form->order, vertex[!side])};
            m->parent[n] = n;
            m->balances[pool] = (pool_balance){0};
            n_keys +=
                at.form->incident_start[at.position + 1] - at.form->incident_start[at.position];
        }
    const uint64_t mask = sc_clear_key_cells(m->cells, n_keys);
    for (int32_t i = 0; i < n; i++)
        /* With -1 for the trading vertex, a key is the same for both sides. */
        for (int32_t k = sc_keys_at(m->holdings[i].at, -1, state->spare); k--;) {
            const int32_t other = sc_number_key(m->cells, mask, state->spare[k], i);
            if (other == i) continue;
            m->holdings[i].linked = m->holdings[other].linked = true;
            m->parent[sc_root(m->parent, i)] = sc_root(m->parent, other);
        }
    return n;
}

/* Chooses the bundles of two places and fills the balances. False if either bundle is pinned,
 * or if they have most of the places. That would be little more than an exchange of the two
 * vertices' names, which a pilot run would mistake for mixing. */
static bool choose_bundles(const market *m, int32_t n, const sc_place seeds[2]) {
    int32_t roots[2] = {0}, n_chosen = 0;
    for (int32_t i = 0; i < n; i++)
        if (sc_slot(m->holdings[i].at) == sc_slot(seeds[m->holdings[i].side]))
            roots[m->holdings[i].side] = sc_root(m->parent, i);
    for (int32_t i = 0; i < n; i++) {
        holding *h = &m->holdings[i];
        const int32_t root = sc_root(m->parent, i);
        h->chosen = root == roots[0] || root == roots[1];
        if (h->chosen && h->pinned) return false;
        n_chosen += h->chosen;
        m->balances[h->pool].gain += h->chosen * (2 * h->side - 1);
        m->balances[h->pool].spare[h->side] += !(h->chosen || h->linked || h->pinned);
    }
    return 2 * n_chosen <= n;
}

/* The ways in which the gaining side of each pool can give spare places back, over the ways in
 * which the reverse trade could. */
static double odds_of_trade(const market *m, int32_t n) {
    double log_odds = 0;
    for (const holding *h = m->holdings; h < m->holdings + n; h++) {
        pool_balance *b = &m->balances[h->pool];
        if (b->weighed) continue;
        b->weighed = true;
        const int32_t owed = abs(b->gain), own = b->spare[b->gain < 0],
                      other = b->spare[b->gain >= 0];
        if (owed > own) return 0;
        for (int32_t i = 0; i < owed; i++) log_odds += log((double)(own - i) / (other + owed - i));
    }
    return exp(log_odds);
}

/* Whether a spare place is among those given back. This samples without replacement. */
static bool is_given_back(const market *m, const holding *h) {
    pool_balance *b = &m->balances[h->pool];
    if (h->linked || h->pinned || !b->gain || h->side != (b->gain < 0)) return false;
    if ((int32_t)sc_below(&m->state->rng, (uint64_t)b->spare[h->side]--) >= abs(b->gain))
        return false;
    b->gain += 2 * h->side - 1;
    return true;
}

static bool trade(const market *m, const sc_place seeds[2]) {
    const int32_t vertex[] = {*sc_slot(seeds[0]), *sc_slot(seeds[1])};
    if (sc_occurrences(seeds[0].row, seeds[0].form->order, vertex[1]) ||
        sc_occurrences(seeds[1].row, seeds[1].form->order, vertex[0]))
        return false;
    const int32_t number[] = {sc_number_of(&m->lists.numbering, vertex[0]),
                              sc_number_of(&m->lists.numbering, vertex[1])};
    const int32_t n = find_bundles(m, number, vertex);
    if (!choose_bundles(m, n, seeds) || sc_uniform(&m->state->rng) >= odds_of_trade(m, n))
        return false;
    for (const holding *h = m->holdings; h < m->holdings + n; h++)
        if (h->chosen || is_given_back(m, h)) *sc_slot(h->at) = vertex[!h->side];
    sc_exchange_places(&m->lists, number, vertex);
    return true;
}

static void trade_in_pool(const market *m, const sc_pool *pool, int64_t rounds) {
    sc_state *state = m->state;
    double places = 0; /* Those of the vertex of a random stub, on average. */
    for (int64_t i = 0; i < pool->n_entries; i++)
        places += (double)pool->degrees[i] / pool->n_stubs *
                  sc_count_places(&m->lists, sc_number_of(&m->lists.numbering, pool->vertices[i]));
    const double trades = rounds / 2.0 * pool->n_stubs * fmin(1, SC_PLACES_PER_SWAP / places);
    for (int64_t t = 0, work = 0;
         t < trades && !sc_stopped_after(state->run, &work, (int64_t)places); t++) {
        sc_place seeds[2];
        for (int side = 0; side < 2; side++) seeds[side] = sc_partner(state, pool, NULL);
        state->moves[2 * (int64_t)seeds[0].atom]++;
        state->moves[2 * (int64_t)seeds[0].atom + 1] += trade(m, seeds);
    }
}

static bool trades_in(const sc_state *state, const sc_schedule *schedule, int64_t p) {
    const sc_pool *pool = sc_pools_of(state->plan, state->part) + p;
    bool larger = false;
    for (int64_t s = pool->first_segment; s < pool->first_segment + pool->n_segments; s++)
        larger |= sc_form_of(state->plan, state->plan->segments[s].atom)->order > 2;
    return larger && sc_other_rounds(schedule->pools[p]);
}

void sc_run_linked_trades(sc_state *state, const sc_schedule *schedule) {
    sc_run *run = state->run;
    const sc_part *part = state->part;
    const sc_pool *pools = sc_pools_of(state->plan, part);
    bool any = false,
         possible = state->plan->model.rule >= SC_DISTINCT_EDGES && part->keys_are_links;
    for (int64_t p = 0; possible && p < part->n_pools; p++) {
        possible = pools[p].degrees;
        any |= trades_in(state, schedule, p);
    }
    if (!possible || !any) return;
    market m = {state, sc_list_vertex_places(state, schedule)};
    const int64_t most = 2 * m.lists.longest,
                  most_keys = SC_MIN(most * state->plan->max_incident, 2 * part->n_keys);
    m.holdings = sc_alloc(run, most, sizeof *m.holdings);
    m.parent = sc_alloc(run, most, sizeof *m.parent);
    m.cells = sc_alloc(run, 4 * most_keys + 2, sizeof *m.cells);
    m.balances = sc_alloc(run, part->n_pools, sizeof *m.balances);
    for (int64_t p = 0; p < part->n_pools && !sc_outcome(run); p++)
        if (trades_in(state, schedule, p)) trade_in_pool(&m, &pools[p], schedule->pools[p].rounds);
    state->hash_set_current = false;
    sc_free_vertex_places(&m.lists);
    free(m.holdings);
    free(m.parent);
    free(m.cells);
    free(m.balances);
}
