#include "look_alike/rewire.h"

#include <string.h>

/* A patch is left alone once its cost, or the fall in it during one round, is below these amounts
 * for each pair. The second rule needs a round that is long enough to tell. */
#define NEGLIGIBLE_COST 0.02
#define NEGLIGIBLE_FALL 0.002
enum { SHORTEST_ROUND = 64, TELLING_ROUND = 500 };

/* One end of a pair, in the list of its member. */
typedef struct {
    int32_t from, to, kind;
    int32_t mirror; /* The stub at the other end. */
    bool real;
} stub;

/* The patch in hand, with its members numbered from 0. Its arrays suit the largest patch. */
typedef struct {
    sc_patch patch;
    const int32_t *vertex, *block;
    int32_t *start; /* Member u has the stubs from start[u] up to start[u + 1]. */
    stub *stubs;
    sc_keyset real, present; /* Pairs of vertices, in the real network and in all the patches. */
    const double *target, *stiffness;
    double *counts;
    int64_t surplus; /* The real pairs, less the most that are wanted. */
} state;

static state new_state(sc_run *run, const sc_patches *all) {
    int64_t n = 0, n_pairs = 0;
    for (int32_t p = 0; p < all->n_patches; p++) {
        n = SC_MAX(n, all->member_start[p + 1] - all->member_start[p]);
        n_pairs = SC_MAX(n_pairs, all->pair_start[p + 1] - all->pair_start[p]);
    }
    const int64_t n_matrices = all->kinds.directed ? 3 : 1;
    return (state){
        .patch = {.kinds = all->kinds,
                  .joined = sc_alloc(run, n_matrices * n * sc_words(n), sizeof(uint64_t)),
                  .occupied = sc_alloc(run, n, sizeof(uint64_t)),
                  .colour = sc_alloc(run, all->kinds.n_types ? n * n : 0, 1)},
        .start = sc_alloc(run, n + 2, sizeof(int32_t)),
        .stubs = sc_alloc(run, 2 * n_pairs, sizeof(stub))};
}

static void free_state(state *s) {
    free(s->patch.joined), free(s->patch.occupied), free(s->patch.colour), free(s->start),
        free(s->stubs);
    sc_keyset_free(&s->real), sc_keyset_free(&s->present);
}

/* Takes patch p in hand, as yet without its pairs. */
static void begin_patch(state *s, const sc_patches *all, int32_t p) {
    sc_patch *patch = &s->patch;
    const int64_t first = all->member_start[p];
    patch->n = (int32_t)(all->member_start[p + 1] - first);
    patch->words = (int32_t)sc_words(patch->n);
    patch->degree = all->degree + first, patch->weight = all->weight + first;
    s->vertex = all->vertex + first, s->block = all->block + first;
    const size_t size = (size_t)patch->n * (size_t)patch->words;
    if (all->kinds.directed) patch->out = patch->joined + size, patch->in = patch->out + size;
    memset(patch->joined, 0, (all->kinds.directed ? 3 : 1) * size * sizeof(uint64_t));
    memset(patch->occupied, 0, (size_t)patch->n * sizeof(uint64_t));
}

SC_INLINE bool is_rewired(const sc_patches *all, int32_t p) {
    return all->pair_start[p + 1] - all->pair_start[p] >= SC_FEWEST_REWIRED;
}

void sc_count_patches(sc_run *run, sc_patches all, double *counts) {
    state s = new_state(run, &all);
    for (int32_t p = 0; p < all.n_patches && !sc_failed_or_stopped(run, p + 1, 64); p++) {
        if (!is_rewired(&all, p)) continue;
        begin_patch(&s, &all, p);
        memset(counts, 0, SC_MOST_COUNTS * sizeof *counts);
        const int32_t first = (int32_t)all.member_start[p];
        for (int64_t e = all.pair_start[p]; e < all.pair_start[p + 1]; e++) {
            if (sc_stopped_every(run, e + 1, 256)) break;
            const int32_t u = all.ends[2 * e] - first, v = all.ends[2 * e + 1] - first;
            sc_count_triangles_on(&s.patch, u, v, all.kind[e], 1, counts);
            sc_count_cycles_on(&s.patch, u, v, all.kind[e], 1, counts);
            sc_toggle_pair(&s.patch, u, v, all.kind[e]);
        }
        counts += SC_MOST_COUNTS;
    }
    free_state(&s);
}

void sc_value_pairs(sc_run *run, sc_patches all, const double *price, double *worth) {
    state s = new_state(run, &all);
    for (int32_t p = 0; p < all.n_patches && !sc_outcome(run); p++) {
        begin_patch(&s, &all, p);
        const int32_t first = (int32_t)all.member_start[p];
        for (int64_t e = all.pair_start[p]; e < all.pair_start[p + 1]; e++)
            sc_toggle_pair(&s.patch, all.ends[2 * e] - first, all.ends[2 * e + 1] - first,
                           all.kind[e]);
        for (int64_t e = all.pair_start[p]; e < all.pair_start[p + 1]; e++) {
            if (sc_stopped_every(run, e + 1, 256)) break;
            const int32_t u = all.ends[2 * e] - first, v = all.ends[2 * e + 1] - first;
            double counts[SC_MOST_COUNTS] = {0};
            sc_toggle_pair(&s.patch, u, v, all.kind[e]);
            sc_count_triangles_on(&s.patch, u, v, all.kind[e], 1, counts);
            sc_count_cycles_on(&s.patch, u, v, all.kind[e], 1, counts);
            sc_toggle_pair(&s.patch, u, v, all.kind[e]);
            worth[e] = 0;
            for (int i = 0; i < SC_MOST_COUNTS; i++) worth[e] += price[i] * SC_MAX(counts[i], 0);
        }
    }
    free_state(&s);
}

/* Fills the patch in hand with its pairs, and returns the number of those that are real. */
static int64_t read_pairs(state *s, const sc_patches *all, int32_t p) {
    const int32_t first = (int32_t)all->member_start[p];
    int64_t n_real = 0;
    memset(s->start, 0, (size_t)(s->patch.n + 2) * sizeof *s->start);
    for (int64_t i = 2 * all->pair_start[p]; i < 2 * all->pair_start[p + 1]; i++)
        s->start[all->ends[i] - first + 2]++;
    for (int32_t u = 0; u < s->patch.n; u++) s->start[u + 2] += s->start[u + 1];
    for (int64_t e = all->pair_start[p]; e < all->pair_start[p + 1]; e++) {
        const int32_t u = all->ends[2 * e] - first, v = all->ends[2 * e + 1] - first;
        const int32_t at_u = s->start[u + 1]++, at_v = s->start[v + 1]++, kind = all->kind[e];
        const bool real = sc_keyset_has(&s->real, sc_pair_key(s->vertex[u], s->vertex[v]));
        s->stubs[at_u] = (stub){u, v, kind, at_v, real};
        s->stubs[at_v] = (stub){v, u, all->kinds.reverse[kind], at_u, real};
        sc_toggle_pair(&s->patch, u, v, kind);
        n_real += real;
    }
    return n_real;
}

static void write_pairs(const state *s, sc_patches *all, int32_t p) {
    const int32_t first = (int32_t)all->member_start[p];
    int64_t e = all->pair_start[p];
    for (const stub *t = s->stubs; t < s->stubs + s->start[s->patch.n]; t++)
        if (t->from < t->to) {
            all->ends[2 * e] = first + t->from, all->ends[2 * e + 1] = first + t->to;
            all->kind[e++] = t->kind;
        }
}

SC_INLINE stub *random_stub(const state *s, sc_rng *rng, int32_t u) {
    return s->stubs + s->start[u] + sc_below(rng, (uint64_t)(s->start[u + 1] - s->start[u]));
}

/* Whether a member of the pair a-d is joined to one of c-b, or shares a neighbour with it. The
 * patch then has no more components than it had with a-b and c-d. */
static bool stay_connected(const sc_patch *p, int32_t a, int32_t d, int32_t c, int32_t b) {
    uint64_t *m = p->joined;
    SC_EACH_BIT(w, (p->occupied[a] | p->occupied[d]) & (p->occupied[c] | p->occupied[b]))
        if ((sc_row(p, m, a)[w] | sc_row(p, m, d)[w]) & (sc_row(p, m, c)[w] | sc_row(p, m, b)[w]))
            return true;
    return false;
}

/* How much the counts from `first` up to `end` would raise the cost. */
SC_INLINE double rise(const state *s, const double *change, int first, int end) {
    double total = 0;
    for (int i = first; i < end; i++)
        total += s->stiffness[i] * change[i] * (change[i] + 2 * (s->counts[i] - s->target[i]));
    return total;
}

SC_INLINE double cost(const state *s, int first, int end) {
    double total = 0;
    for (int i = first; i < end; i++)
        total += s->stiffness[i] * (s->counts[i] - s->target[i]) * (s->counts[i] - s->target[i]);
    return total;
}

SC_INLINE void join_stubs(state *s, stub *first, stub *second, bool real) {
    first->to = second->from, first->mirror = (int32_t)(second - s->stubs), first->real = real;
    second->to = first->from, second->mirror = (int32_t)(first - s->stubs), second->real = real;
}

/* Swaps the pairs of two stubs if that is allowed and does not raise the cost. Returns the fall in
 * the cost. `hope` is the most by which the counts of cycles are expected to lower it: they take
 * long to work out, so a swap that would need more is refused without them. */
static double try_swap(state *s, stub *ab, stub *cd, double hope) {
    sc_patch *p = &s->patch;
    const int32_t a = ab->from, b = ab->to, c = cd->from, d = cd->to, kind = ab->kind;
    if (cd->kind != kind || a == d || c == b || sc_joined(p, a, d) || sc_joined(p, c, b)) return 0;
    if (s->block[a] != s->block[c] && s->block[b] != s->block[d]) return 0;

    double change[SC_MOST_COUNTS];
    const int n_counts = SC_FIRST_TYPE + p->kinds.n_types;
    memset(change, 0, SC_FIRST_TYPE * sizeof *change);
    for (int i = SC_FIRST_TYPE; i < n_counts; i++) change[i] = 0;
    sc_toggle_pair(p, a, b, kind), sc_toggle_pair(p, c, d, kind);
    sc_count_triangles_on(p, a, b, kind, -1, change),
        sc_count_triangles_on(p, c, d, kind, -1, change);
    sc_count_triangles_on(p, a, d, kind, +1, change),
        sc_count_triangles_on(p, c, b, kind, +1, change);
    sc_toggle_pair(p, a, b, kind), sc_toggle_pair(p, c, d, kind);
    double total = rise(s, change, 0, SC_CYCLES) + rise(s, change, SC_FIRST_TYPE, n_counts);
    const int64_t excess = SC_MAX(s->surplus, 0), lost = ab->real + cd->real;
    if (total - (double)SC_MIN(excess, lost) > hope) return 0;

    const uint64_t ad = sc_pair_key(s->vertex[a], s->vertex[d]),
                   cb = sc_pair_key(s->vertex[c], s->vertex[b]);
    const bool ad_real = sc_keyset_has(&s->real, ad), cb_real = sc_keyset_has(&s->real, cb);
    const int64_t surplus = s->surplus - lost + ad_real + cb_real;
    total += (double)(SC_MAX(surplus, 0) - excess);
    if (total > hope || sc_keyset_has(&s->present, ad) || sc_keyset_has(&s->present, cb)) return 0;

    sc_toggle_pair(p, a, b, kind), sc_count_cycles_on(p, a, b, kind, -1, change);
    sc_toggle_pair(p, c, d, kind), sc_count_cycles_on(p, c, d, kind, -1, change);
    sc_count_cycles_on(p, a, d, kind, +1, change), sc_toggle_pair(p, a, d, kind);
    sc_count_cycles_on(p, c, b, kind, +1, change), sc_toggle_pair(p, c, b, kind);
    total += rise(s, change, SC_CYCLES, SC_FIRST_TYPE);
    if (total > 0 || !stay_connected(p, a, d, c, b)) {
        sc_toggle_pair(p, a, d, kind), sc_toggle_pair(p, c, b, kind);
        sc_toggle_pair(p, a, b, kind), sc_toggle_pair(p, c, d, kind);
        return 0;
    }
    for (int i = 0; i < n_counts; i++) s->counts[i] += change[i];
    s->surplus = surplus;
    sc_keyset_take(&s->present, sc_pair_key(s->vertex[a], s->vertex[b]));
    sc_keyset_take(&s->present, sc_pair_key(s->vertex[c], s->vertex[d]));
    sc_keyset_put(&s->present, ad), sc_keyset_put(&s->present, cb);
    stub *at_b = s->stubs + ab->mirror, *at_d = s->stubs + cd->mirror;
    join_stubs(s, ab, at_d, ad_real), join_stubs(s, cd, at_b, cb_real);
    return -total;
}

/* Proposes a swap of two pairs that lie near each other, since others would only break cycles. */
static double try_nearby_swap(state *s, sc_rng *rng, double hope) {
    const uint64_t choice = sc_bits(rng);
    /* Members of low degree hold most of the clustering, so they get half of the proposals. */
    stub *ab = choice & 1 ? random_stub(s, rng, (int32_t)sc_below(rng, (uint64_t)s->patch.n))
                          : s->stubs + sc_below(rng, (uint64_t)s->start[s->patch.n]);
    const stub *step = random_stub(s, rng, ab->from);
    if (choice & 6) step = random_stub(s, rng, step->to);
    stub *cd = random_stub(s, rng, step->to);
    if ((choice & 6) == 6) cd = s->stubs + cd->mirror; /* Then a-d closes a triangle. */
    return try_swap(s, ab, cd, hope);
}

/* Works in rounds of one proposal for each pair. */
static void rewire_patch(sc_run *run, state *s, sc_rng rng, int64_t n_pairs, double tries) {
    const int64_t round = SC_MAX(n_pairs, SHORTEST_ROUND);
    const int n_counts = SC_FIRST_TYPE + s->patch.kinds.n_types;
    for (int64_t done = 0; (double)done < tries * (double)n_pairs; done += round) {
        const double left = cost(s, 0, n_counts) + (double)SC_MAX(s->surplus, 0);
        if (left < NEGLIGIBLE_COST * (double)n_pairs) return;
        /* A swap changes four pairs, each of which bears about its share of that cost. */
        const double hope = 4 * cost(s, SC_CYCLES, SC_FIRST_TYPE) / (double)n_pairs;
        double fall = 0;
        for (int64_t i = 1; i <= round; i++) {
            if (sc_stopped_every(run, i, 1024)) return;
            fall += try_nearby_swap(s, &rng, hope);
        }
        if (fall < NEGLIGIBLE_FALL * (double)n_pairs && n_pairs > TELLING_ROUND) return;
    }
}

void sc_rewire_patches(sc_run *run, sc_patches all, sc_rewiring task, double *counts) {
    state s = new_state(run, &all);
    const int64_t n_pairs = all.pair_start[all.n_patches];
    sc_keyset_reset(run, &s.real, task.n_real), sc_keyset_reset(run, &s.present, n_pairs);
    sc_put_pairs(run, &s.real, task.real, task.n_real, NULL);
    sc_put_pairs(run, &s.present, all.ends, n_pairs, all.vertex);
    s.counts = counts, s.target = task.target, s.stiffness = task.stiffness;
    for (int32_t p = 0; p < all.n_patches && !sc_failed_or_stopped(run, p + 1, 16); p++) {
        if (!is_rewired(&all, p)) continue;
        const int64_t size = all.pair_start[p + 1] - all.pair_start[p];
        begin_patch(&s, &all, p);
        s.surplus = read_pairs(&s, &all, p) - (int64_t)(task.real_share * (double)size);
        rewire_patch(run, &s, sc_stream(task.seed, (uint64_t)p), size, task.tries);
        write_pairs(&s, &all, p);
        s.counts += SC_MOST_COUNTS, s.target += SC_MOST_COUNTS, s.stiffness += SC_MOST_COUNTS;
    }
    free_state(&s);
}
