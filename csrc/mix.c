#include "mix.h"

#include <math.h>

#include "cells.h"
#include "repair.h"

enum { BATCH = 32, PREFETCHED_KEYS = 4, CACHED_BUCKETS = 1 << 12, POLL_WORK = 1 << 17 };

/* The e-folds that a round, and a sweep of the hubs, take off a bias if every swap is accepted.
 * Who stands beside whom changes when either moves. Which orbit of a pool a vertex stands in
 * changes only when that vertex does, so it is slower by ONE_SIDED. */
static const double FOLDS_PER_ROUND = 2, FOLDS_PER_HUB_SWEEP = 1.5, ONE_SIDED = 0.625;

typedef struct {
    int64_t tried, made;
} tally;

typedef struct {
    sc_place a, b;
    int64_t *hub_stub, partner_stub; /* In a sweep of the hubs. */
    int32_t outside;
} proposal;

/* Proposals wait in a batch, so that the memory of each is fetched while others are decided. */
typedef struct {
    sc_draft *draft;
    const uint8_t *is_hub;
    bool *cells; /* If not NULL, the rounds use it in place of the keys. */
    tally *tally;
    int64_t work;
    int size;
    proposal batch[BATCH];
} chain;

SC_INLINE uint64_t pair_key(sc_place at, int32_t vertex) {
    const bool leads = at.form->links[0].from == at.position;
    const int32_t other = at.row[1 - at.position];
    return sc_link_key(at.form, at.atom, 0, leads ? vertex : other, leads ? other : vertex);
}

SC_INLINE int32_t keys_at(sc_place at, int32_t vertex, uint64_t *out, bool pairs) {
    if (!pairs) return sc_keys_at(at, vertex, out);
    *out = pair_key(at, vertex);
    return 1;
}

/* An idle swap changes no key, as when two edges of one hub trade their other ends. */
typedef enum { REFUSED, IDLE, MADE } verdict;

static verdict swap_within_copy(sc_draft *d, sc_place a, sc_place b) {
    const sc_shape *shape = a.form->shape;
    if (shape->set_by_orbits && shape->orbit[a.position] == shape->orbit[b.position])
        return REFUSED;
    if (!sc_swap(d, a, b)) return MADE;
    sc_swap(d, a, b);
    return REFUSED;
}

SC_INLINE verdict swap_if_valid(sc_draft *d, sc_place a, sc_place b, bool pairs) {
    if (a.row == b.row) return a.position == b.position ? REFUSED : swap_within_copy(d, a, b);
    const int32_t u = *sc_slot(a), v = *sc_slot(b);
    if (sc_occurrences(a.row, pairs ? 2 : a.form->order, v) |
        sc_occurrences(b.row, pairs ? 2 : b.form->order, u))
        return REFUSED;
    uint64_t local[4], *after = pairs ? local : d->spare;
    int32_t n = keys_at(a, v, after, pairs);
    n += keys_at(b, u, after + n, pairs);
    uint64_t *before = after + n;
    keys_at(b, v, before + keys_at(a, u, before, pairs), pairs);
    for (int32_t i = 0; !pairs && n > 2 * PREFETCHED_KEYS && i < 2 * n; i++)
        sc_keyset_prefetch(&d->keys, after[i]);
    int32_t handed = 0;
    for (int32_t i = 0; i < n; i++) {
        if (!sc_keyset_has(&d->keys, after[i])) continue;
        bool leaving = false; /* Two copies that share a vertex can hand each other an edge. */
        for (int32_t j = 0; j < n; j++) leaving |= before[j] == after[i];
        if (!leaving) return REFUSED;
        handed++;
    }
    for (int32_t i = 0; i < n; i++) sc_keyset_take(&d->keys, before[i]);
    for (int32_t i = 0; i < n; i++) sc_keyset_put(&d->keys, after[i]);
    sc_exchange(sc_slot(a), sc_slot(b));
    return n && handed == n ? IDLE : MADE;
}

SC_INLINE void prefetch_keys(const sc_draft *d, sc_place at, int32_t vertex, bool pairs) {
    const int32_t *start = at.form->incident_start + at.position;
    if (!pairs && (at.form->whole ? at.form->order > 8 : start[1] - start[0] > PREFETCHED_KEYS))
        return;
    uint64_t keys[2 * PREFETCHED_KEYS];
    int32_t n = keys_at(at, vertex, keys, pairs);
    n += keys_at(at, *sc_slot(at), keys + n, pairs);
    for (int32_t i = 0; i < n; i++) sc_keyset_prefetch(&d->keys, keys[i]);
}

SC_INLINE void decide(chain *c, bool pairs) {
    sc_draft *d = c->draft;
    proposal *end = c->batch + c->size;
    for (const proposal *p = c->batch; d->keys.n_buckets > CACHED_BUCKETS && p < end; p++) {
        prefetch_keys(d, p->a, *sc_slot(p->b), pairs);
        prefetch_keys(d, p->b, *sc_slot(p->a), pairs);
    }
    int64_t made = 0;
    for (const proposal *p = c->batch; p < end; p++) {
        const verdict outcome = swap_if_valid(d, p->a, p->b, pairs);
        /* The list follows a hub to its new place, unless another hub has taken the old one. */
        if (p->hub_stub && outcome && !c->is_hub[*sc_slot(p->a)]) *p->hub_stub = p->partner_stub;
        made += outcome == MADE;
        d->moves[2 * p->a.atom]++;
        d->moves[2 * p->a.atom + 1] += outcome == MADE;
    }
    c->tally->tried += c->size;
    c->tally->made += made;
}

static void flush(chain *c) {
    if (!c->size) return;
    if (c->draft->part->pairs && c->batch[0].b.atom >= 0)
        decide(c, true);
    else
        decide(c, false);
    if ((c->work += c->size * c->batch[0].a.form->order) > POLL_WORK && !sc_stopped(c->draft->run))
        c->work = 0;
    c->size = 0;
}

/* Half of the pool's stubs: those whose copy, position and round add up to an even number. */
static void run_round(chain *c, const sc_pool *pool, int64_t round) {
    sc_draft *d = c->draft;
    if (c->cells) {
        sc_swap_cells(d, c->cells, pool, round, &c->tally->tried, &c->tally->made);
        return;
    }
    for (int64_t s = pool->first_segment; s < pool->first_segment + pool->n_segments; s++) {
        const sc_segment segment = d->plan->segments[s];
        const int64_t copies = d->plan->segment_start[s + 1] - d->plan->segment_start[s];
        for (int64_t copy = (segment.position + round) % 2; copy < copies; copy += 2) {
            proposal *p = &c->batch[c->size++];
            p->a = sc_place_in(d, segment.atom, copy, segment.position);
            p->b = sc_partner(d, pool, &p->outside);
            p->hub_stub = NULL;
            __builtin_prefetch(p->a.row, 1);
            __builtin_prefetch(p->b.row, 1);
            if (c->size < BATCH) continue;
            flush(c);
            if (sc_outcome(d->run)) return;
        }
    }
    flush(c);
}

/* The acceptance to plan with. The floor bounds the time that a frozen pool takes. */
static double planned_acceptance(const sc_draft *d, tally t) {
    const double floor =
        fmin(0.1, fmax(0.01, (double)d->plan->model.atoms->slot_start[d->plan->model.atoms->count] /
                                 1e6));
    return fmax(floor, (t.made + 0.5) / (t.tried + 1.0));
}

static bool is_one_orbit(const sc_draft *d, const sc_pool *pool) {
    const sc_segment *first = d->plan->segments + pool->first_segment;
    for (const sc_segment *s = first + 1; s < first + pool->n_segments; s++) {
        const int32_t *orbit = sc_form_of(d->plan, s->atom)->shape->orbit;
        if (s->atom != first->atom || orbit[s->position] != orbit[first->position]) return false;
    }
    return true;
}

static double pace(const sc_draft *d, const sc_pool *pool) {
    return pool->degrees && !is_one_orbit(d, pool) ? ONE_SIDED : 1;
}

/* Whether no swap can change anything: the pool has one vertex, or fills one orbit of one copy. */
static bool is_frozen(const sc_draft *d, const sc_pool *pool) {
    if (!pool->n_stubs || pool->n_entries == 1) return true;
    return pool->degrees && pool->n_stubs == pool->n_segments && is_one_orbit(d, pool) &&
           sc_form_of(d->plan, d->plan->segments[pool->first_segment].atom)->shape->set_by_orbits;
}

double sc_mix(sc_draft *d, sc_effort effort) {
    const sc_pool *pools = d->plan->pools + d->part->first_pool;
    const int64_t n_pools = d->part->n_pools,
                  warm_up = effort.folds > 0 ? 1 + (int64_t)fmin(effort.rounds / 4, 8) : 0;
    tally *tallies = sc_zeros(d->run, n_pools, sizeof *tallies), all = {0};
    double *rounds = sc_alloc(d->run, n_pools, sizeof *rounds), most = 0;
    chain c = {.draft = d, .cells = sc_cells_of(d)};
    for (int64_t p = 0; p < n_pools && !sc_outcome(d->run); p++) {
        rounds[p] = 0;
        if (is_frozen(d, &pools[p])) continue;
        c.tally = &tallies[p];
        for (int64_t round = 0; round < warm_up; round++) run_round(&c, &pools[p], round);
        const double needed = effort.folds / (FOLDS_PER_ROUND * pace(d, &pools[p])) /
                              planned_acceptance(d, tallies[p]);
        most = fmax(most, rounds[p] = ceil(fmax(effort.rounds, needed - 1)));
    }
    /* Each pool's rounds are spread evenly among those of the slowest. */
    for (double step = 0; step < most && !sc_stopped(d->run); step++)
        for (int64_t p = 0; p < n_pools && !sc_outcome(d->run); p++) {
            const double round = floor(step * rounds[p] / most);
            c.tally = &tallies[p];
            if (rounds[p] == most || floor((step + 1) * rounds[p] / most) > round)
                run_round(&c, &pools[p], warm_up + (int64_t)(rounds[p] == most ? step : round));
        }
    for (int64_t p = 0; tallies && p < n_pools; p++)
        all = (tally){all.tried + tallies[p].tried, all.made + tallies[p].made};
    free(c.cells);
    free(tallies);
    free(rounds);
    return all.made / fmax((double)all.tried, 1);
}

static void sweep_hubs(chain *c, const sc_pool *pool, sc_list *stubs) {
    sc_draft *d = c->draft;
    for (int64_t *stub = stubs->items, i = 0; i < stubs->count && !sc_outcome(d->run); i++) {
        proposal *p = &c->batch[c->size++];
        p->hub_stub = &stub[i];
        p->partner_stub = pool->first_stub + (int64_t)sc_below(&d->rng, (uint64_t)pool->n_stubs);
        p->a = sc_place_of(d, pool, stub[i]);
        p->b = sc_place_of(d, pool, p->partner_stub);
        __builtin_prefetch(p->a.row, 1);
        __builtin_prefetch(p->b.row, 1);
        if (c->size == BATCH) flush(c);
    }
    flush(c);
}

/* In random order: the order is part of the chain's state, and must not tell where a stub is. */
static void list_hub_stubs(const chain *c, const sc_pool *pool, sc_list *stubs) {
    sc_draft *d = c->draft;
    for (int64_t s = pool->first_segment; s < pool->first_segment + pool->n_segments; s++) {
        const sc_place at =
            sc_place_in(d, d->plan->segments[s].atom, 0, d->plan->segments[s].position);
        const int64_t first = d->plan->segment_start[s], n = d->plan->segment_start[s + 1] - first;
        for (int64_t copy = 0, order = at.form->order, *added; copy < n; copy++)
            if (c->is_hub[sc_slot(at)[copy * order]] &&
                (added = sc_append(d->run, stubs, sizeof *added)))
                *added = first + copy;
    }
    for (int64_t *items = stubs->items, i = 1; i < stubs->count; i++) {
        const int64_t j = (int64_t)sc_below(&d->rng, (uint64_t)i + 1), kept = items[i];
        items[i] = items[j];
        items[j] = kept;
    }
}

double sc_mix_hubs(sc_draft *d, double folds) {
    const sc_pool *pools = d->plan->pools + d->part->first_pool;
    const int64_t n_pools = d->part->n_pools;
    uint8_t *is_hub = sc_zeros(d->run, d->plan->model.n_vertices, 1);
    sc_list *stubs = sc_zeros(d->run, n_pools, sizeof *stubs);
    tally all = {0};
    chain c = {.draft = d, .is_hub = is_hub, .tally = &all};
    for (const sc_pool *pool = pools; pool < pools + n_pools && !sc_outcome(d->run); pool++)
        for (int64_t i = 0; pool->degrees && i < pool->n_entries; i++)
            if (pool->degrees[i] > pool->hub_degree) is_hub[pool->vertices[i]] = 1;
    for (int64_t p = 0; p < n_pools && !sc_outcome(d->run); p++)
        if (pools[p].degrees) list_hub_stubs(&c, &pools[p], &stubs[p]);
    double slowest = 1;
    for (int64_t p = 0; p < n_pools; p++) slowest = fmin(slowest, pace(d, &pools[p]));
    for (double sweep = 0, needed = 1; sweep < needed && !sc_outcome(d->run); sweep++) {
        for (int64_t p = 0; p < n_pools; p++) sweep_hubs(&c, &pools[p], &stubs[p]);
        if (!sweep) needed = folds / (FOLDS_PER_HUB_SWEEP * slowest) / planned_acceptance(d, all);
    }
    for (int64_t p = 0; stubs && p < n_pools; p++) free(stubs[p].items);
    free(stubs);
    free(is_hub);
    return n_pools == 1 ? 2.0 * all.made / d->part->n_stubs : 0;
}

enum { TUNNEL_STUBS = 128, LONGEST_EXCURSION = 2048, STEPS_PER_VISIT = 8 };

typedef struct {
    sc_place a, b;
    int32_t outside;
} step;

/* From a valid state to the next one. One that lasts too long is undone, which keeps the chain
 * reversible, as its reverse is as long. Returns the steps taken. */
static int64_t excursion(sc_draft *d, const sc_pool *first, int64_t n_stubs, double weight,
                         step *log) {
    int64_t steps = 0, logged = 0;
    do {
        const int64_t stub = first->first_stub + (int64_t)sc_below(&d->rng, (uint64_t)n_stubs);
        const sc_pool *pool = first;
        while (stub >= pool->first_stub + pool->n_stubs) pool++;
        step *s = &log[logged];
        s->a = sc_place_of(d, pool, stub);
        s->b = sc_partner(d, pool, &s->outside);
        int64_t added = sc_swap(d, s->a, s->b);
        while (added > 0 && sc_uniform(&d->rng) < weight) added--;
        if (added > 0)
            sc_swap(d, s->a, s->b);
        else
            logged++;
    } while (++steps < LONGEST_EXCURSION && sc_defects(d));
    if (sc_defects(d))
        while (logged--) sc_swap(d, log[logged].a, log[logged].b);
    return steps;
}

static void tunnel(sc_draft *d, const sc_pool *first, int64_t n_stubs, double budget, step *log) {
    /* A warm-up finds the weight of a defect at which a visit takes STEPS_PER_VISIT steps. */
    double weight = 1.0 / n_stubs;
    for (int64_t spent = 0; spent < budget / 4 && !sc_outcome(d->run);) {
        const int64_t steps = excursion(d, first, n_stubs, weight, log);
        weight = fmin(0.5, weight * (1 + 0.002 * STEPS_PER_VISIT) / (1 + 0.002 * steps));
        spent += steps;
    }
    for (int64_t visit = 1; visit < budget / STEPS_PER_VISIT && (visit % 64 || !sc_stopped(d->run));
         visit++)
        excursion(d, first, n_stubs, weight, log);
}

void sc_tunnel(sc_draft *d, double steps_per_stub) {
    const sc_pool *pool = d->plan->pools + d->part->first_pool, *end = pool + d->part->n_pools;
    step *log = NULL;
    while (pool < end && !sc_outcome(d->run)) {
        const sc_pool *first = pool;
        int64_t n_stubs = 0;
        for (; pool < end &&
               (d->part->n_stubs <= TUNNEL_STUBS || pool->component == first->component);
             pool++)
            n_stubs += pool->n_stubs;
        if (n_stubs && n_stubs <= TUNNEL_STUBS &&
            (log || (log = sc_alloc(d->run, LONGEST_EXCURSION, sizeof *log))))
            tunnel(d, first, n_stubs, steps_per_stub * n_stubs, log);
    }
    free(log);
}
