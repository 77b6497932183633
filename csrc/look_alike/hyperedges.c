#include "look_alike/hyperedges.h"

#include <string.h>

#include "base/bitset.h"
#include "base/hash_set.h"

/* The swaps end once the cost, or the fall in it during one round, is below these amounts for each
 * hyperedge. A round has a proposal for each slot, and is long enough to tell. */
#define NEGLIGIBLE_COST 0.01
#define NEGLIGIBLE_FALL 0.005
enum { SHORTEST_ROUND = 20000 };

typedef struct {
    uint64_t *rows; /* Its neighbours within its patch: in all layers, and then in each. */
    int32_t first;  /* The first member of its patch, for which bit 0 stands. */
    int32_t words;  /* In each row. */
} member;

typedef struct {
    sc_hyperedges all;
    sc_exchanging task;
    member *members;
    int64_t *start, *slots;  /* Member u has the slots slots[start[u]:start[u + 1]]. */
    int64_t *place;          /* Each slot's index in `slots`. */
    int32_t *hyperedge;      /* For each slot. */
    double *degree, *closed; /* For each vertex, its pairs and its triangles. */
    /* The first three hold sets of members: the pairs in each hyperedge, the hyperedges, and those
     * less one member. The others hold sets of vertices, of which `present` has their roles too. */
    sc_keyset pairs, wholes, faces, present, real;
    double counts[SC_HYPEREDGE_COUNTS];
    int64_t n_real;
} state;

/* The key of a set is the sum of those of its items. */
SC_INLINE uint64_t item_key(int32_t item, int32_t salt) {
    return sc_hash(SC_GOLDEN + ((uint64_t)salt << 32 | (uint64_t)item));
}

SC_INLINE double occurrences(sc_keyset *set, uint64_t key) {
    return sc_keyset_has(set, key) ? 1 + (set->repeats ? (double)sc_keyset_surplus(set, key, 0) : 0)
                                   : 0;
}

/* Adds an occurrence of a key, or with a negative sign removes one. Returns the other occurrences.
 */
SC_INLINE double change(sc_keyset *set, uint64_t key, int sign) {
    if (sign < 0) sc_keyset_remove(set, key);
    const double others = occurrences(set, key);
    if (sign > 0) sc_keyset_add(set, key);
    return others;
}

static void change_vertex(state *s, int32_t u, double pairs, double triangles) {
    double *degree = s->degree + s->all.vertex[u], *closed = s->closed + s->all.vertex[u];
    s->counts[SC_JOINED_CLUSTERING] -= 2 * *closed / SC_MAX(*degree * (*degree - 1), 1);
    *degree += pairs, *closed += triangles;
    s->counts[SC_JOINED_CLUSTERING] += 2 * *closed / SC_MAX(*degree * (*degree - 1), 1);
}

/* Counts one more or one fewer hyperedge on the pair u-v. View 0 has all layers, and view i + 1 has
 * layer i. */
static void change_pair(state *s, int32_t u, int32_t v, int32_t view, int sign) {
    const double others = change(&s->pairs, item_key(u, view) + item_key(v, view), sign);
    if (!view) s->counts[SC_OVERLAPS] += sign * others;
    if (others) return;
    const int32_t first = s->members[u].first, words = s->members[u].words;
    uint64_t *of_u = s->members[u].rows + view * words, *of_v = s->members[v].rows + view * words;
    of_u[(v - first) >> 6] ^= sc_bit((v - first) & 63);
    of_v[(u - first) >> 6] ^= sc_bit((u - first) & 63);
    double triangles = 0;
    for (int32_t w = 0; w < words; w++)
        SC_EACH_BIT(bit, of_u[w] & of_v[w]) {
            triangles += sign;
            if (!view) change_vertex(s, first + 64 * w + (int32_t)bit, 0, sign);
        }
    s->counts[SC_JOINED_TRIANGLES + view] += triangles;
    if (view) return;
    s->counts[SC_JOINED_PAIRS] += sign;
    s->counts[SC_SCORE_PRODUCTS] +=
        sign * s->all.score[s->all.vertex[u]] * s->all.score[s->all.vertex[v]];
    change_vertex(s, u, sign, triangles), change_vertex(s, v, sign, triangles);
}

/* Adds or removes the pairs between a slot and the others of its hyperedge that lie before `end`.
 */
static void change_pairs(state *s, int64_t slot, int64_t end, int sign) {
    const int32_t e = s->hyperedge[slot], *at = s->all.member;
    for (int64_t other = s->all.slot_start[e]; other < end; other++) {
        if (other == slot) continue;
        change_pair(s, at[slot], at[other], 0, sign);
        if (s->all.layer[e] < s->all.n_layers)
            change_pair(s, at[slot], at[other], s->all.layer[e] + 1, sign);
    }
}

typedef struct {
    uint64_t members, vertices, with_roles;
} keys;

static keys keys_of(const state *s, int32_t e) {
    keys sum = {0};
    for (int64_t slot = s->all.slot_start[e]; slot < s->all.slot_start[e + 1]; slot++) {
        const int32_t u = s->all.member[slot], vertex = s->all.vertex[u];
        sum.members += item_key(u, 0), sum.vertices += item_key(vertex, 0);
        sum.with_roles += item_key(vertex, s->all.role[slot]);
    }
    return sum;
}

/* Adds or removes a hyperedge as a set. Returns whether another is equal to it. */
static bool change_set(state *s, int32_t e, int sign) {
    const keys key = keys_of(s, e);
    const int64_t first = s->all.slot_start[e], end = s->all.slot_start[e + 1];
    if (!change(&s->wholes, key.members, sign)) {
        double nested = occurrences(&s->faces, key.members);
        for (int64_t slot = first; slot < end && end - first > 2; slot++) {
            const uint64_t face = key.members - item_key(s->all.member[slot], 0);
            nested += sc_keyset_has(&s->wholes, face);
            change(&s->faces, face, sign);
        }
        s->counts[SC_DISTINCT] += sign, s->counts[SC_NESTED] += sign * nested;
    }
    s->n_real += sign * sc_keyset_has(&s->real, key.vertices);
    return change(&s->present, key.with_roles, sign) > 0;
}

/* Exchanges the members at two slots. Returns whether that repeats a hyperedge. */
static bool exchange(state *s, int64_t i, int64_t j) {
    const int32_t e = s->hyperedge[i], f = s->hyperedge[j], u = s->all.member[i];
    const int64_t e_end = s->all.slot_start[e + 1], f_end = s->all.slot_start[f + 1];
    change_set(s, e, -1), change_pairs(s, i, e_end, -1);
    change_set(s, f, -1), change_pairs(s, j, f_end, -1);
    s->all.member[i] = s->all.member[j], s->all.member[j] = u;
    const int64_t place = s->place[i];
    s->slots[s->place[i] = s->place[j]] = i, s->slots[s->place[j] = place] = j;
    change_pairs(s, i, e_end, +1), change_pairs(s, j, f_end, +1);
    const bool repeated = change_set(s, e, +1);
    return change_set(s, f, +1) || repeated;
}

static double cost(const state *s) {
    const double surplus = (double)s->n_real - s->task.real_share * s->all.n_hyperedges;
    double total = s->task.real_price * SC_MAX(surplus, 0);
    for (int i = 0; i <= SC_JOINED_TRIANGLES + s->all.n_layers; i++) {
        const double gap = s->counts[i] - s->task.target[i];
        total += s->task.stiffness[i] * gap * gap;
    }
    return total;
}

static bool holds(const state *s, int32_t e, int32_t u) {
    for (int64_t slot = s->all.slot_start[e]; slot < s->all.slot_start[e + 1]; slot++)
        if (s->all.member[slot] == u) return true;
    return false;
}

/* Whether two members are joined or share a neighbour. If those that were exchanged are, their
 * patch has no more components than before. */
static bool are_near(const state *s, int32_t u, int32_t v) {
    const member *of_u = s->members + u, *of_v = s->members + v;
    bool near = of_u->rows[(v - of_u->first) >> 6] >> ((v - of_u->first) & 63) & 1;
    for (int32_t w = 0; w < of_u->words && !near; w++) near = of_u->rows[w] & of_v->rows[w];
    return near;
}

SC_INLINE int64_t between(sc_rng *rng, const int64_t *bounds) {
    return bounds[0] + (int64_t)sc_below(rng, (uint64_t)(bounds[1] - bounds[0]));
}

/* Proposes a swap between a random slot and one of a member that is one or two steps away. */
static void try_swap(state *s, sc_rng *rng) {
    const int64_t i = (int64_t)sc_below(rng, (uint64_t)s->all.slot_start[s->all.n_hyperedges]);
    const int32_t u = s->all.member[i];
    int32_t v = u;
    for (int steps = 1 + (int)(sc_bits(rng) & 1); steps; steps--) {
        const int32_t e = s->hyperedge[s->slots[between(rng, s->start + v)]];
        v = s->all.member[between(rng, s->all.slot_start + e)];
    }
    const int64_t j = s->slots[between(rng, s->start + v)];
    if (s->all.role[i] != s->all.role[j]) return;
    if (s->all.block[s->all.vertex[u]] != s->all.block[s->all.vertex[v]]) return;
    if (holds(s, s->hyperedge[i], v) || holds(s, s->hyperedge[j], u)) return;
    const double before = cost(s);
    const bool repeated = exchange(s, i, j) && !s->task.repeats;
    if (repeated || cost(s) > before || !are_near(s, u, v)) exchange(s, i, j);
}

/* Allocates the state and fills it. Returns the memory of the members' rows. */
static uint64_t *begin(sc_run *run, state *s) {
    const sc_hyperedges *all = &s->all;
    const int64_t n = all->member_start[all->n_patches], n_views = 1 + all->n_layers;
    const int64_t n_slots = all->slot_start[all->n_hyperedges];
    int64_t n_words = 0, n_pairs = 0;
    for (const int64_t *p = all->member_start; p < all->member_start + all->n_patches; p++)
        n_words += (p[1] - p[0]) * sc_words(p[1] - p[0]) * n_views;
    for (const int64_t *e = all->slot_start; e < all->slot_start + all->n_hyperedges; e++)
        n_pairs += (e[1] - e[0]) * (e[1] - e[0] - 1) / 2;
    uint64_t *rows = sc_zeros(run, n_words, sizeof *rows), *next = rows;
    s->members = sc_alloc(run, n, sizeof *s->members);
    s->start = sc_zeros(run, n + 2, sizeof *s->start);
    s->slots = sc_alloc(run, n_slots, sizeof *s->slots);
    s->place = sc_alloc(run, n_slots, sizeof *s->place);
    s->hyperedge = sc_alloc(run, n_slots, sizeof *s->hyperedge);
    s->degree = sc_zeros(run, all->n_vertices, sizeof *s->degree);
    s->closed = sc_zeros(run, all->n_vertices, sizeof *s->closed);
    sc_keyset_reset(run, &s->pairs, n_pairs * SC_MIN(n_views, 2));
    sc_keyset_reset(run, &s->faces, n_slots), sc_keyset_reset(run, &s->wholes, all->n_hyperedges);
    sc_keyset_reset(run, &s->present, all->n_hyperedges);
    const int64_t n_real = all->n_hyperedges + s->task.n_also_real;
    if (!sc_keyset_reset(run, &s->real, n_real) || sc_outcome(run)) return rows;
    for (int64_t i = 0; i < s->task.n_also_real; i++) {
        const int32_t *pair = s->task.also_real + 2 * i;
        const uint64_t key = item_key(pair[0], 0) + item_key(pair[1], 0);
        if (!sc_keyset_has(&s->real, key)) sc_keyset_put(&s->real, key);
    }

    for (const int64_t *p = all->member_start; p < all->member_start + all->n_patches; p++)
        for (int64_t u = p[0], words = sc_words(p[1] - p[0]); u < p[1];
             u++, next += words * n_views)
            s->members[u] = (member){next, (int32_t)p[0], (int32_t)words};
    for (int64_t slot = 0; slot < n_slots; slot++) s->start[all->member[slot] + 2]++;
    for (int64_t u = 0; u < n; u++) s->start[u + 2] += s->start[u + 1];
    for (int32_t e = 0; e < all->n_hyperedges && !sc_failed_or_stopped(run, e + 1, 256); e++) {
        for (int64_t slot = all->slot_start[e]; slot < all->slot_start[e + 1]; slot++) {
            s->slots[s->place[slot] = s->start[all->member[slot] + 1]++] = slot;
            s->hyperedge[slot] = e;
            change_pairs(s, slot, slot, +1);
        }
        const uint64_t key = keys_of(s, e).vertices;
        if (!sc_keyset_has(&s->real, key)) sc_keyset_put(&s->real, key);
        change_set(s, e, +1);
    }
    return rows;
}

double sc_rewire_hyperedges(sc_run *run, sc_hyperedges edges, sc_exchanging task, double *counts) {
    state s = {.all = edges, .task = task};
    uint64_t *rows = begin(run, &s);
    sc_rng rng = sc_stream(task.seed, 0);
    const int64_t round = SC_MAX(edges.slot_start[edges.n_hyperedges], SHORTEST_ROUND);
    const double n_tries = task.tries * (double)edges.slot_start[edges.n_hyperedges];
    double before = cost(&s);
    for (int64_t i = 1; (double)i <= n_tries && !sc_failed_or_stopped(run, i, 256); i++) {
        if (i % 64 == 0 && cost(&s) < NEGLIGIBLE_COST * edges.n_hyperedges) break;
        if (i % round == 0) {
            if (before - cost(&s) < NEGLIGIBLE_FALL * edges.n_hyperedges) break;
            before = cost(&s);
        }
        try_swap(&s, &rng);
    }
    memcpy(counts, s.counts, sizeof s.counts);
    free(rows), free(s.members), free(s.start), free(s.slots), free(s.place), free(s.hyperedge);
    free(s.degree), free(s.closed);
    sc_keyset_free(&s.pairs), sc_keyset_free(&s.wholes), sc_keyset_free(&s.faces);
    sc_keyset_free(&s.present), sc_keyset_free(&s.real);
    return (double)s.n_real / SC_MAX(edges.n_hyperedges, 1);
}
