#include "blocks/search.h"

#include <math.h>
#include <string.h>

#include "blocks/careful_length.h"
#include "blocks/tuning.h"

/* In nats. A smaller gain may be an error of rounding. */
static const double ROUNDING = 1e-6;

typedef struct {
    double change; /* In the length, apart from the saving of one block. */
    int32_t source, target;
} merge;

typedef struct {
    sc_partition partition;
    sc_rng rng;
    int32_t most_blocks;
    pace pace;
    bool only_peers; /* Whether only the blocks of peers are proposed. */
    int64_t polled;  /* The work at the last look for Ctrl-C. */
    /* After list_members, block b has `size[b]` vertices from members[first[b]] on. */
    int32_t *members, *first;
    merge *merges;
    int32_t *merged_into; /* For each block, in one round of merges. */
    bool *grown;
    int32_t *queue;
    int32_t *best;
    double best_length;
} search;

static bool stopped(search *s) {
    if (s->partition.work - s->polled < 1 << 16) return sc_outcome(s->partition.run);
    s->polled = s->partition.work;
    return sc_stopped(s->partition.run);
}

SC_INLINE int32_t below(search *s, int64_t n) { return (int32_t)sc_below(&s->rng, (uint64_t)n); }

/* Returns a random stub of a vertex that has some. */
SC_INLINE sc_stub stub_of(search *s, int32_t v) {
    const sc_partition *p = &s->partition;
    return p->stubs[p->stub_start[v] + below(s, p->stub_start[v + 1] - p->stub_start[v])];
}

/* Returns a stub of v, with a random other slot of its copy as the partner. */
SC_INLINE sc_stub with_partner(search *s, sc_stub stub, int32_t v) {
    if (stub.partner >= 0) return stub;
    const sc_block_data *data = s->partition.data;
    const int64_t first = data->copy_start[stub.copy], last = data->copy_start[stub.copy + 1] - 1;
    int64_t at = first + below(s, last - first);
    if (data->slot_vertex[at] == v) at = last;
    return (sc_stub){stub.copy, stub.orbit, data->slot_vertex[at], data->slot_orbit[at]};
}

SC_INLINE bool is_isolated(const search *s, int32_t v) {
    return s->partition.stub_start[v] == s->partition.stub_start[v + 1];
}

/* Returns a random vertex that shares a copy with v, or v if there is none. */
SC_INLINE int32_t neighbour(search *s, int32_t v) {
    if (is_isolated(s, v)) return v;
    return with_partner(s, stub_of(s, v), v).partner;
}

/* Returns a random peer of v, or v if a few tries find none. */
static int32_t peer(search *s, int32_t v) {
    if (is_isolated(s, v)) return v;
    const sc_stub own = with_partner(s, stub_of(s, v), v);
    for (int left = TRIES_FOR_A_PEER; left--;) {
        sc_stub next = stub_of(s, own.partner);
        if (next.copy == own.copy || next.orbit != own.partner_orbit) continue;
        next = with_partner(s, next, own.partner);
        if (next.partner_orbit == own.orbit) return next.partner;
    }
    return v;
}

/* Writes distinct blocks that some vertices of one block might move to. Returns their number. */
static int propose(search *s, const int32_t *vertices, int32_t count, int tries, int32_t *blocks) {
    const sc_partition *p = &s->partition;
    int found = 0;
    while (tries--) {
        const int32_t v = vertices[count > 1 ? below(s, count) : 0];
        const int kind = below(s, PROPOSALS_PER_RANDOM);
        int32_t block;
        if (!kind || is_isolated(s, v))
            block = p->listed[below(s, p->n_blocks)];
        else
            block = p->block[kind % 2 || s->only_peers ? peer(s, v) : neighbour(s, v)];
        bool fresh = block != p->block[v];
        for (int i = 0; i < found; i++) fresh &= blocks[i] != block;
        if (fresh) blocks[found++] = block;
    }
    return found;
}

/* A random amount to take off a price. The least of several prices so lowered is price x with a
 * probability proportional to exp(-x / temperature). */
SC_INLINE double noise(search *s, double temperature) {
    return temperature ? -temperature * log(-log(sc_uniform(&s->rng))) : 0;
}

/* Offers each vertex some other blocks, but empties none. Returns whether any vertex moved. */
static bool sweep(search *s, double temperature) {
    sc_partition *p = &s->partition;
    bool moved = false;
    sc_partition_length(p);
    for (int32_t v = 0; v < p->data->n_vertices && p->n_blocks > 1 && !stopped(s); v++) {
        int32_t blocks[PROPOSALS_TO_MOVE], own = p->block[v], best = own;
        int found = p->size[own] > 1 ? propose(s, &v, 1, PROPOSALS_TO_MOVE, blocks) : 0;
        p->work++;
        if (!found) continue;
        sc_lift(p, &v, 1);
        for (int i = 0; i < found; i++) sc_prefetch_block(p, blocks[i]);
        double least = sc_block_price(p, own) - noise(s, temperature) - ROUNDING;
        while (found--) {
            double price = sc_block_price(p, blocks[found]) - noise(s, temperature);
            if (price < least) least = price, best = blocks[found];
        }
        sc_put(p, best);
        moved |= best != own;
    }
    return moved;
}

static void cool(search *s, int sweeps) {
    for (int left = sweeps; left--;) sweep(s, HIGHEST_TEMPERATURE * left / SC_MAX(1, sweeps - 1));
}

static void move(search *s, const int32_t *vertices, int32_t count, int32_t block) {
    sc_lift(&s->partition, vertices, count), sc_put(&s->partition, block);
}

static void list_members(search *s) {
    const sc_partition *p = &s->partition;
    for (int32_t i = 0, end = 0; i < p->n_blocks; i++)
        s->first[p->listed[i]] = end += p->size[p->listed[i]];
    for (int32_t v = p->data->n_vertices; v--;) s->members[--s->first[p->block[v]]] = v;
}

static int by_change(const void *first, const void *second) {
    const merge *a = first, *b = second;
    if (a->change != b->change) return a->change < b->change ? -1 : 1;
    return (a->source > b->source) - (a->source < b->source);
}

/* Finds a good merge for each block, and sorts them with the best first. Returns their number. */
static int32_t plan_merges(search *s) {
    sc_partition *p = &s->partition;
    int32_t planned = 0;
    list_members(s), sc_partition_length(p);
    for (int32_t i = 0; i < p->n_blocks && !stopped(s); i++) {
        const int32_t source = p->listed[i], *members = s->members + s->first[source];
        int32_t blocks[PROPOSALS_TO_MERGE + 1];
        int found = propose(s, members, p->size[source], PROPOSALS_TO_MERGE, blocks);
        blocks[found++] = p->listed[(i + 1 + below(s, p->n_blocks - 1)) % p->n_blocks];
        merge best = {INFINITY, source, source};
        sc_lift(p, members, p->size[source]);
        for (int j = 0; j < found; j++) sc_prefetch_block(p, blocks[j]);
        for (const double staying = sc_block_price(p, source); found--;) {
            double change = sc_block_price(p, blocks[found]) - staying;
            if (change < best.change) best.change = change, best.target = blocks[found];
        }
        sc_put(p, source);
        s->merges[planned++] = best, s->merged_into[source] = source, s->grown[source] = false;
    }
    qsort(s->merges, (size_t)planned, sizeof *s->merges, by_change);
    return planned;
}

/* Makes up to `most` merges, and returns how many. Unless they are `forced`, it makes only those
 * that shorten the length. */
static int32_t merge_blocks(search *s, int32_t most, bool forced) {
    sc_partition *p = &s->partition;
    int32_t made = 0;
    const int32_t planned = p->n_blocks > 1 ? plan_merges(s) : 0;
    for (int32_t i = 0; i < planned && made < most && !stopped(s); i++) {
        const int32_t source = s->merges[i].source, count = p->size[source];
        const int32_t target = s->merged_into[s->merges[i].target];
        if (s->grown[source]) continue;
        const double before = forced ? 0 : sc_partition_length(p);
        move(s, s->members + s->first[source], count, target);
        if (forced || sc_partition_length(p) < before)
            s->merged_into[source] = target, s->grown[target] = true, made++;
        else
            move(s, s->members + s->first[source], count, source);
    }
    return made;
}

/* Moves half of a block into a new one. The half grows from a random member, either by neighbours
 * or by peers. */
static void split(search *s, int32_t source) {
    sc_partition *p = &s->partition;
    const int32_t size = p->size[source], target = p->listed[p->n_blocks];
    const bool by_peers = below(s, 2);
    int32_t taken = 0;
    for (int failures = 0; taken < size / 2 && !stopped(s);) {
        int32_t v;
        if (!taken || failures > PROPOSALS_TO_MERGE) {
            v = s->members[s->first[source] + below(s, size)];
        } else {
            v = s->queue[below(s, taken)];
            v = by_peers ? peer(s, v) : neighbour(s, v);
        }
        failures = p->block[v] == source ? 0 : failures + 1;
        if (failures) continue;
        s->queue[taken] = v;
        move(s, &s->queue[taken++], 1, target);
    }
}

static void save(search *s) {
    memcpy(s->best, s->partition.block, (size_t)s->partition.data->n_vertices * sizeof *s->best);
}

/* Saves the partition if it is the best so far, and returns the nats by which it is. */
static double keep(search *s) {
    if (s->partition.n_blocks > s->most_blocks) return 0;
    const double length = sc_careful_length(&s->partition), gain = s->best_length - length;
    if (gain <= 0) return 0;
    save(s), s->best_length = length;
    return gain;
}

static void return_to_best(search *s) {
    for (int32_t v = 0; v < s->partition.data->n_vertices && !stopped(s); v++)
        if (s->partition.block[v] != s->best[v]) move(s, &v, 1, s->best[v]);
}

static void open_with(search *s, const sc_block_data *data, const int32_t *blocks) {
    sc_run *run = s->partition.run;
    sc_close_partition(&s->partition), sc_open_partition(&s->partition, run, data, blocks);
    s->polled = 0;
}

static void agglomerate(search *s, const sc_block_data *data, bool only_peers) {
    sc_partition *p = &s->partition;
    for (int32_t v = 0; v < data->n_vertices; v++) s->queue[v] = v;
    open_with(s, data, s->queue);
    s->only_peers = only_peers;
    while (p->n_blocks > 1 && !stopped(s)) {
        merge_blocks(s, SC_MAX(1, (int32_t)(s->pace.merged_share * p->n_blocks)), true);
        const bool small = p->data->n_vertices < (int64_t)SMALL_BLOCK * p->n_blocks;
        cool(s, small ? 1 : s->pace.sweeps);
        keep(s);
    }
    s->only_peers = false;
}

static void split_and_merge(search *s) {
    sc_partition *p = &s->partition;
    list_members(s);
    for (int32_t i = 0, n_blocks = p->n_blocks, sure = below(s, n_blocks); i < n_blocks; i++)
        if (p->size[p->listed[i]] > 1 && (i == sure || sc_uniform(&s->rng) < SPLIT))
            split(s, p->listed[i]);
    cool(s, COOLING_SWEEPS);
    while (merge_blocks(s, p->n_blocks, false)) sweep(s, 0);
    while (p->n_blocks > s->most_blocks && merge_blocks(s, 1, true)) sweep(s, 0);
    sweep(s, 0);
}

static void refine(search *s, double effort) {
    const int32_t n = s->partition.data->n_vertices;
    const double stubs = (double)s->partition.stub_start[n];
    const double attempts = effort * fmax(s->pace.attempts, SMALL_ATTEMPTED_STUBS / stubs);
    for (int64_t attempt = 0, failures = 0;
         attempt < attempts && failures < PATIENCE * effort && !stopped(s); attempt++) {
        return_to_best(s), split_and_merge(s);
        failures = keep(s) > LEAST_GAIN_PER_VERTEX * n ? 0 : failures + 1;
    }
}

static void merge_alike(search *s) {
    for (int idle = 0; idle < IDLE_ROUNDS && !stopped(s);)
        idle = merge_blocks(s, s->partition.n_blocks, false) ? 0 : idle + 1;
}

double sc_find_blocks(sc_run *run, const sc_block_data *data, const sc_block_data *mixing,
                      int32_t most_blocks, bool afresh, double effort, uint64_t seed,
                      int32_t *blocks) {
    const int32_t n = data->n_vertices;
    search s = {.rng = sc_stream(seed, 0),
                .most_blocks = most_blocks,
                .pace = data->copy_start[data->n_copies] > effort * MANY_STUBS ? QUICK_PACE
                                                                               : USUAL_PACE,
                .best = blocks,
                .best_length = INFINITY};
    sc_open_partition(&s.partition, run, data, blocks);
    s.members = sc_alloc(run, n, sizeof *s.members), s.first = sc_alloc(run, n, sizeof *s.first);
    s.merges = sc_alloc(run, n, sizeof *s.merges), s.grown = sc_alloc(run, n, sizeof *s.grown);
    s.merged_into = sc_alloc(run, n, sizeof *s.merged_into);
    s.queue = sc_alloc(run, n, sizeof *s.queue);
    if (!sc_outcome(run)) keep(&s);
    if (!sc_outcome(run) && afresh) agglomerate(&s, data, false), agglomerate(&s, data, true);
    if (!sc_outcome(run) && !afresh)
        open_with(&s, data, memset(s.queue, 0, (size_t)n * sizeof *s.queue));
    const double of_one_block = sc_outcome(run) ? 0 : sc_careful_length(&s.partition);
    if (!sc_outcome(run)) refine(&s, effort), open_with(&s, mixing, blocks);
    if (!sc_outcome(run)) merge_alike(&s);
    if (!sc_outcome(run)) save(&s), open_with(&s, data, blocks);
    for (int left = FINAL_SWEEPS; left-- && !sc_outcome(run) && sweep(&s, 0);) continue;
    if (!sc_outcome(run)) save(&s), s.best_length = sc_careful_length(&s.partition);
    sc_close_partition(&s.partition);
    free(s.members), free(s.first), free(s.merges), free(s.grown), free(s.merged_into);
    free(s.queue);
    return of_one_block - s.best_length;
}
