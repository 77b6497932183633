#include "look_alike/hyperedges.h"

#include <string.h>

#include "base/bitset.h"
#include "base/hash_set.h"
#include "look_alike/projection.h"

/* The swaps end once the cost, or the fall in it during one round, is below these amounts for each
 * hyperedge. A round has a proposal for each slot, and is long enough to tell. */
#define NEGLIGIBLE_COST 0.01
#define NEGLIGIBLE_FALL 0.005
enum { SHORTEST_ROUND = 20000 };
enum { SPARE_ROOM = 8 }; /* The pairs that a vertex may gain besides doubling its own. */
enum { AHEAD = 8 };      /* How many hyperedges early their buckets are prefetched. */

/* One patch is in hand at a time, so that what a swap reads lies in the cache. */
typedef struct {
    int32_t number, first; /* Its first member is the one for which bit 0 stands. */
    int32_t words;         /* In each row. */
    uint64_t *rows;        /* For each member, its neighbours in all layers, and then in each. */
    /* Sets of members: the pairs in each hyperedge, the hyperedges, and those less one member. */
    sc_keyset pairs, wholes, faces;
} patch;

/* A vertex's triangles, and what each of them adds to its clustering. */
typedef struct {
    double closed, weight;
} corner;

typedef struct {
    sc_hyperedges all;
    sc_exchanging task;
    patch in_hand;
    int64_t *start, *slots;  /* Member u has the slots slots[start[u]:start[u + 1]]. */
    int64_t *place;          /* Each slot's index in `slots`. */
    int32_t *hyperedge;      /* For each slot. */
    double *degree;          /* For each vertex, its pairs. */
    corner *corners;         /* For each vertex. */
    sc_keyset present, real; /* Sets of vertices, of which `present` has their roles too. */
    double counts[SC_HYPEREDGE_COUNTS];
    int64_t n_real;
    sc_projection whole[2]; /* For each view below n_whole. */
    /* With those, how many more pairs each vertex has room for. Each hyperedge counts its own. */
    int64_t *room;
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

static void change_vertex(state *s, int32_t vertex, double pairs, double triangles) {
    corner *own = s->corners + vertex;
    const double before = own->closed * own->weight, degree = s->degree[vertex] += pairs;
    *own = (corner){own->closed + triangles, 2 / SC_MAX(degree * (degree - 1), 1)};
    s->counts[SC_JOINED_CLUSTERING] += own->closed * own->weight - before;
}

/* Adds or removes a triangle at a vertex whose pairs stay. Returns the size of the change. */
SC_INLINE double close_at(corner *own, int sign) {
    own->closed += sign;
    return own->weight;
}

/* View 0 has all layers, and view i + 1 has layer i. */
SC_INLINE uint64_t *row_of(const state *s, int32_t u, int32_t view) {
    const patch *p = &s->in_hand;
    return p->rows + ((int64_t)(u - p->first) * (1 + s->all.n_layers) + view) * p->words;
}

/* Puts one more or one fewer hyperedge on the pair u-v, and changes the counts if it is `counted`.
 */
static void change_pair(state *s, int32_t u, int32_t v, int32_t view, int sign, bool counted) {
    const double others = change(&s->in_hand.pairs, item_key(u, view) + item_key(v, view), sign);
    if (!view && counted) s->counts[SC_OVERLAPS] += sign * others;
    if (others) return;
    const int32_t first = s->in_hand.first, words = s->in_hand.words, *vertex = s->all.vertex;
    uint64_t *of_u = row_of(s, u, view), *of_v = row_of(s, v, view);
    sc_flip_bit(of_u, v - first), sc_flip_bit(of_v, u - first);
    if (!counted) return;
    const int32_t a = vertex[u], b = vertex[v];
    if (!view) s->counts[SC_SCORE_PRODUCTS] += sign * s->all.score[a] * s->all.score[b];
    int32_t triangles = 0;
    double clustering = 0; /* That of the triangles' third vertices. */
    if (view < s->task.n_whole) {
        sc_projection *whole = s->whole + view;
        if (!sc_change_projection(whole, a, b, sign)) return;
        triangles = sc_shared_neighbours(whole, a, b);
        for (int32_t i = 0; i < triangles && !view; i++)
            clustering += close_at(s->corners + whole->shared[i], sign);
    } else {
        for (int32_t w = 0; w < words; w++)
            SC_EACH_BIT(bit, of_u[w] & of_v[w]) {
                triangles++;
                if (view) continue;
                clustering += close_at(s->corners + vertex[first + 64 * w + (int32_t)bit], sign);
            }
    }
    s->counts[SC_JOINED_TRIANGLES + view] += sign * triangles;
    if (view) return;
    s->counts[SC_JOINED_PAIRS] += sign, s->counts[SC_JOINED_CLUSTERING] += sign * clustering;
    change_vertex(s, a, sign, sign * triangles), change_vertex(s, b, sign, sign * triangles);
}

/* Adds or removes the pairs between a slot and the others of its hyperedge that lie before `end`.
 */
static void change_pairs(state *s, int64_t slot, int64_t end, int sign, bool counted) {
    const int32_t e = s->hyperedge[slot], *at = s->all.member;
    for (int64_t other = s->all.slot_start[e]; other < end; other++) {
        if (other == slot) continue;
        change_pair(s, at[slot], at[other], 0, sign, counted);
        if (s->all.layer[e] < s->all.n_layers)
            change_pair(s, at[slot], at[other], s->all.layer[e] + 1, sign, counted);
    }
}

/* Adds or removes a hyperedge as a set of members. */
static void change_nesting(state *s, int32_t e, int sign, bool counted) {
    const int32_t *first = s->all.member + s->all.slot_start[e];
    const int32_t *end = s->all.member + s->all.slot_start[e + 1];
    patch *p = &s->in_hand;
    uint64_t key = 0;
    for (const int32_t *u = first; u < end; u++) key += item_key(*u, 0);
    if (change(&p->wholes, key, sign)) return;
    double nested = occurrences(&p->faces, key);
    for (const int32_t *u = first; u < end && end - first > 2; u++) {
        nested += sc_keyset_has(&p->wholes, key - item_key(*u, 0));
        change(&p->faces, key - item_key(*u, 0), sign);
    }
    if (counted) s->counts[SC_DISTINCT] += sign, s->counts[SC_NESTED] += sign * nested;
}

typedef struct {
    uint64_t vertices, with_roles;
} keys;

/* Returns the keys of a hyperedge in `real` and `present`, and prefetches their buckets. */
static keys keys_of(const state *s, int32_t e) {
    keys sum = {0};
    for (int64_t slot = s->all.slot_start[e]; slot < s->all.slot_start[e + 1]; slot++) {
        const int32_t vertex = s->all.vertex[s->all.member[slot]];
        sum.vertices += item_key(vertex, 0), sum.with_roles += item_key(vertex, s->all.role[slot]);
    }
    sc_keyset_prefetch(&s->real, sum.vertices), sc_keyset_prefetch(&s->present, sum.with_roles);
    return sum;
}

/* Adds or removes a hyperedge as a set of vertices. Returns whether another is equal to it. */
static bool change_presence(state *s, keys key, int sign) {
    s->n_real += sign * sc_keyset_has(&s->real, key.vertices);
    return change(&s->present, key.with_roles, sign) > 0;
}

static void swap_slots(state *s, int64_t i, int64_t j) {
    const int32_t u = s->all.member[i];
    s->all.member[i] = s->all.member[j], s->all.member[j] = u;
    const int64_t place = s->place[i];
    s->slots[s->place[i] = s->place[j]] = i, s->slots[s->place[j] = place] = j;
}

/* Exchanges the members at two slots, and brings the pairs up to date. */
static void exchange_in_pairs(state *s, int64_t i, int64_t j) {
    const int64_t i_end = s->all.slot_start[s->hyperedge[i] + 1];
    const int64_t j_end = s->all.slot_start[s->hyperedge[j] + 1];
    change_pairs(s, i, i_end, -1, true), change_pairs(s, j, j_end, -1, true);
    swap_slots(s, i, j);
    change_pairs(s, i, i_end, +1, true), change_pairs(s, j, j_end, +1, true);
}

/* Does the same for the sets. Returns whether the exchange repeats a hyperedge. */
static bool exchange_in_sets(state *s, int64_t i, int64_t j) {
    const int32_t e = s->hyperedge[i], f = s->hyperedge[j];
    const keys old_e = keys_of(s, e), old_f = keys_of(s, f);
    change_nesting(s, e, -1, true), change_nesting(s, f, -1, true);
    swap_slots(s, i, j);
    const keys new_e = keys_of(s, e), new_f = keys_of(s, f);
    change_nesting(s, e, +1, true), change_nesting(s, f, +1, true);
    change_presence(s, old_e, -1), change_presence(s, old_f, -1);
    const bool repeated = change_presence(s, new_e, +1);
    return change_presence(s, new_f, +1) || repeated;
}

SC_INLINE double surplus(const state *s) {
    return SC_MAX((double)s->n_real - s->task.real_share * s->all.n_hyperedges, 0);
}

SC_INLINE double cost_of_count(const state *s, int i) {
    const double gap = s->counts[i] - s->task.target[i];
    return s->task.stiffness[i] * gap * gap;
}

static double cost(const state *s) {
    double total = s->task.real_price * surplus(s);
    for (int i = 0; i <= SC_JOINED_TRIANGLES + s->all.n_layers; i++) total += cost_of_count(s, i);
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
    const uint64_t *of_u = row_of(s, u, 0), *of_v = row_of(s, v, 0);
    const int32_t bit = v - s->in_hand.first;
    bool near = of_u[bit >> 6] >> (bit & 63) & 1;
    for (int32_t w = 0; w < s->in_hand.words && !near; w++) near = of_u[w] & of_v[w];
    return near;
}

SC_INLINE int64_t between(sc_rng *rng, const int64_t *bounds) {
    return bounds[0] + (int64_t)sc_below(rng, (uint64_t)(bounds[1] - bounds[0]));
}

SC_INLINE int64_t size_of(const state *s, int32_t e) {
    return s->all.slot_start[e + 1] - s->all.slot_start[e];
}

/* Proposes a swap between slot i and one of a member that is one or two steps away. */
static void try_swap(state *s, sc_rng *rng, int64_t i) {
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
    const int32_t a = s->all.vertex[u], b = s->all.vertex[v];
    const int64_t gain = size_of(s, s->hyperedge[j]) - size_of(s, s->hyperedge[i]); /* That of a. */
    if (s->room && (gain > s->room[a] || -gain > s->room[b])) return;
    const double before = cost(s);
    /* The sets are slow to change, so a swap is first judged as if they gained all that they can.
     */
    const double hope = s->task.real_price * SC_MIN(surplus(s), 2) + cost_of_count(s, SC_DISTINCT) +
                        cost_of_count(s, SC_NESTED);
    exchange_in_pairs(s, i, j);
    if (cost(s) - hope <= before && are_near(s, u, v)) {
        swap_slots(s, i, j);
        const bool repeated = exchange_in_sets(s, i, j) && !s->task.repeats;
        if (!repeated && cost(s) <= before) {
            if (s->room) s->room[a] -= gain, s->room[b] += gain;
            return;
        }
        exchange_in_sets(s, i, j), swap_slots(s, i, j);
    }
    exchange_in_pairs(s, i, j);
}

/* Takes a patch in hand. The first time, what it holds is `counted`. */
static void take_in_hand(sc_run *run, state *s, int32_t number, bool counted) {
    const sc_hyperedges *all = &s->all;
    patch *p = &s->in_hand;
    if (p->number == number) return;
    const int64_t n = all->member_start[number + 1] - all->member_start[number];
    const int64_t first = all->hyperedge_start[number], end = all->hyperedge_start[number + 1];
    p->number = number, p->first = (int32_t)all->member_start[number],
    p->words = (int32_t)sc_words(n);
    memset(p->rows, 0, (size_t)(n * (1 + all->n_layers) * p->words) * sizeof *p->rows);
    int64_t n_pairs = 0;
    for (const int64_t *e = all->slot_start + first; e < all->slot_start + end; e++)
        n_pairs += (e[1] - e[0]) * (e[1] - e[0] - 1) / 2;
    sc_keyset_reset(run, &p->pairs, n_pairs * (all->n_layers ? 2 : 1));
    sc_keyset_reset(run, &p->faces, all->slot_start[end] - all->slot_start[first]);
    sc_keyset_reset(run, &p->wholes, end - first);
    for (int64_t e = first; e < end && !sc_failed_or_stopped(run, e + 1, 256); e++) {
        for (int64_t slot = all->slot_start[e]; slot < all->slot_start[e + 1]; slot++)
            change_pairs(s, slot, slot, +1, counted);
        change_nesting(s, (int32_t)e, +1, counted);
    }
}

SC_INLINE void add_real(state *s, uint64_t key) {
    if (!sc_keyset_has(&s->real, key)) sc_keyset_put(&s->real, key);
}

/* Makes the whole projections, in which each vertex has room for over twice its pairs. */
static void begin_whole(sc_run *run, state *s) {
    const sc_hyperedges *all = &s->all;
    int64_t *room = s->room = sc_zeros(run, all->n_vertices, sizeof *room), n_pairs = 0;
    if (sc_outcome(run)) return;
    for (int32_t e = 0; e < all->n_hyperedges; e++) {
        n_pairs += size_of(s, e) * (size_of(s, e) - 1) / 2;
        for (int64_t slot = all->slot_start[e]; slot < all->slot_start[e + 1]; slot++)
            room[all->vertex[all->member[slot]]] += size_of(s, e) - 1;
    }
    for (int32_t v = 0; v < all->n_vertices; v++) room[v] = 2 * room[v] + SPARE_ROOM;
    for (int32_t view = 0; view < s->task.n_whole; view++)
        s->whole[view] = sc_new_projection(run, all->n_vertices, room, n_pairs);
    for (int32_t v = 0; v < all->n_vertices; v++) room[v] = (room[v] + SPARE_ROOM) / 2;
}

/* Allocates the state and fills it. */
static void begin(sc_run *run, state *s) {
    const sc_hyperedges *all = &s->all;
    const int64_t n = all->member_start[all->n_patches];
    const int64_t n_slots = all->slot_start[all->n_hyperedges];
    int64_t largest = 0;
    for (const int64_t *p = all->member_start; p < all->member_start + all->n_patches; p++)
        largest = SC_MAX(largest, p[1] - p[0]);
    s->in_hand.number = -1;
    s->in_hand.rows =
        sc_alloc(run, largest * sc_words(largest) * (1 + all->n_layers), sizeof(uint64_t));
    s->start = sc_zeros(run, n + 2, sizeof *s->start);
    s->slots = sc_alloc(run, n_slots, sizeof *s->slots);
    s->place = sc_alloc(run, n_slots, sizeof *s->place);
    s->hyperedge = sc_alloc(run, n_slots, sizeof *s->hyperedge);
    s->degree = sc_zeros(run, all->n_vertices, sizeof *s->degree);
    s->corners = sc_zeros(run, all->n_vertices, sizeof *s->corners);
    if (s->task.n_whole) begin_whole(run, s);
    sc_keyset_reset(run, &s->present, all->n_hyperedges);
    if (!sc_keyset_reset(run, &s->real, all->n_hyperedges + s->task.n_also_real)) return;
    for (int64_t i = 0; i < s->task.n_also_real && !sc_stopped_every(run, i + 1, 1 << 14); i++)
        add_real(s,
                 item_key(s->task.also_real[2 * i], 0) + item_key(s->task.also_real[2 * i + 1], 0));

    for (int64_t slot = 0; slot < n_slots; slot++) s->start[all->member[slot] + 2]++;
    for (int64_t u = 0; u < n; u++) s->start[u + 2] += s->start[u + 1];
    for (int32_t e = 0; e < all->n_hyperedges && !sc_failed_or_stopped(run, e + 1, 1024); e++) {
        for (int64_t slot = all->slot_start[e]; slot < all->slot_start[e + 1]; slot++) {
            s->slots[s->place[slot] = s->start[all->member[slot] + 1]++] = slot;
            s->hyperedge[slot] = e;
        }
        keys_of(s, SC_MIN(e + AHEAD, all->n_hyperedges - 1)); /* This only prefetches. */
        const keys key = keys_of(s, e);
        add_real(s, key.vertices), change_presence(s, key, +1);
    }
    for (int32_t p = 0; p < all->n_patches && !sc_outcome(run); p++) take_in_hand(run, s, p, true);
}

SC_INLINE bool is_close_enough(const state *s) {
    return cost(s) < NEGLIGIBLE_COST * s->all.n_hyperedges;
}

/* Proposes as many swaps in a patch as it has slots. Returns that number. */
static int64_t visit(sc_run *run, state *s, sc_rng *rng, int32_t p) {
    const int64_t *first = s->all.hyperedge_start + p;
    const int64_t slots[] = {s->all.slot_start[first[0]], s->all.slot_start[first[1]]};
    take_in_hand(run, s, p, false);
    for (int64_t i = slots[0]; i < slots[1] && !sc_failed_or_stopped(run, i + 1, 256); i++) {
        if (i % 64 == 0 && is_close_enough(s)) break;
        try_swap(s, rng, between(rng, slots));
    }
    return slots[1] - slots[0];
}

double sc_rewire_hyperedges(sc_run *run, sc_hyperedges edges, sc_exchanging task, double *counts) {
    state s = {.all = edges, .task = task};
    begin(run, &s);
    sc_rng rng = sc_stream(task.seed, 0);
    const int64_t n_slots = edges.slot_start[edges.n_hyperedges];
    int32_t p = (int32_t)sc_below(&rng, (uint64_t)edges.n_patches);
    double before = cost(&s);
    for (int64_t done = 0, judged = 0; (double)done < task.tries * (double)n_slots;) {
        if (sc_outcome(run) || is_close_enough(&s)) break;
        if (done - judged >= SC_MAX(n_slots, SHORTEST_ROUND)) {
            if (before - cost(&s) < NEGLIGIBLE_FALL * edges.n_hyperedges) break;
            before = cost(&s), judged = done;
        }
        done += visit(run, &s, &rng, p);
        p = (p + 1) % edges.n_patches;
    }
    memcpy(counts, s.counts, sizeof s.counts);
    patch *last = &s.in_hand;
    free(last->rows), free(s.start), free(s.slots), free(s.place), free(s.hyperedge);
    free(s.degree), free(s.corners), free(s.room);
    sc_projection_free(s.whole), sc_projection_free(s.whole + 1);
    sc_keyset_free(&last->pairs), sc_keyset_free(&last->wholes), sc_keyset_free(&last->faces);
    sc_keyset_free(&s.present), sc_keyset_free(&s.real);
    return (double)s.n_real / SC_MAX(edges.n_hyperedges, 1);
}
