#include "motifs/census/pairs.h"

#include <string.h>

#include "base/bitset.h"
#include "motifs/census/hubs.h"
#include "motifs/census/terms.h"

/* A worker's scratch arrays, for the visited vertex a. */
enum {
    PLACE,     /* For each vertex, 1 plus its index among the neighbours of a; or 0. */
    SLOT,      /* For each vertex, 1 plus its index in PARTNERS; or 0. */
    PARTNERS,  /* The possible partners of a. */
    SETS,      /* For each slot, the neighbours that its vertex has in common with a. */
    ROW_START, /* For each neighbour of a, where its row starts in PIECES. */
    PIECES,    /* The sparse rows of the adjacency matrix among the neighbours of a. */
    MEMBERS,   /* The common neighbours of the current pair. */
    INSIDE,    /* For each of those, the number of its neighbours among them. */
    APEXES,    /* For each neighbour of a, its term BIPYRAMID_APEX so far. */
};
enum { SEARCH_COST = 12 }; /* One binary search costs about as much as reading so many entries. */
enum { AHEAD = 16 };       /* How many partners early their hubs are prefetched. */

typedef struct {
    sc_counters *counters;
    const sc_edge_counts *edges;
    int32_t first_hub;
    const uint64_t *hubs_of; /* See sc_hubs_by_vertex. */
} pairs;

/* One non-zero word of a sparse set of bits, and its index in the set. */
typedef struct {
    uint64_t bits;
    int64_t word;
} piece;

SC_INLINE bool adjacent(const pairs *p, int32_t u, int32_t v) {
    if (v >= p->first_hub) return p->hubs_of[u] >> (v - p->first_hub) & 1;
    const sc_adjacency *g = p->counters->graph;
    int64_t k = sc_lower_bound(g->to, g->start[u], g->start[u + 1], v);
    return k < g->start[u + 1] && g->to[k] == v;
}

/* Lists the vertices above a that may be its partners, fills their sets, and returns their
 * number. The last `hubs` neighbours of a are hubs.
 *
 * Partners are discovered through the lists of a's neighbours, and the longest lists can be left
 * out. Any three common neighbours include one that is not among a's two highest, so those two
 * need not be searched. Nor need the hubs, since hubs.c counts the triples of hubs. But it does
 * not know which pairs are adjacent, so with three hubs or more, every higher neighbour of a is
 * listed too. The neighbours that were left out are then added to the sets of the partners that
 * were found. */
SC_INLINE int32_t find_partners(const pairs *p, int32_t a, int32_t hubs, sc_worker *worker) {
    const sc_adjacency *g = p->counters->graph;
    const int32_t *to = g->to, *near = to + g->start[a], degree = sc_degree(g, a);
    int32_t *slot = worker->scratch[SLOT], *partners = worker->scratch[PARTNERS], n = 0;
    uint64_t *sets = worker->scratch[SETS]; /* Slot 0 absorbs the bits of other vertices. */
    int64_t words = sc_words(degree);
    for (int64_t k = g->higher[a]; hubs > 2 && k < g->start[a + 1]; k++)
        partners[n] = to[k], slot[to[k]] = ++n;
    for (int32_t i = 0; i < degree - hubs; i++) {
        sc_prefetch_lists(g, g->start[a] + i, g->start + 1);
        int64_t last = g->start[near[i] + 1] - 1;
        if (i < degree - 2) {
            for (int64_t k = last; to[k] > a; k--) {
                bool fresh = !slot[to[k]];
                partners[n] = to[k];
                n += fresh;
                sc_set_bit(sets + (slot[to[k]] |= fresh ? n : 0) * words, i);
            }
        } else if (sc_degree(g, near[i]) / SEARCH_COST < n) {
            for (int64_t k = last; to[k] > a; k--) sc_set_bit(sets + slot[to[k]] * words, i);
        } else {
            for (int32_t s = 0; s < n; s++) {
                uint64_t *set = sets + (s + 1) * words;
                /* The last neighbour matters only to a partner that has two others. */
                if (i == degree - 1 && sc_in_both(set, set, words) < 2) continue;
                if (adjacent(p, partners[s], near[i])) sc_set_bit(set, i);
            }
        }
    }
    for (int32_t s = 0; hubs && s < n; s++) {
        if (s + AHEAD < n) SC_PREFETCH(p->hubs_of + partners[s + AHEAD]);
        const uint64_t own = p->hubs_of[a];
        SC_EACH_BIT(hub, own & p->hubs_of[partners[s]])
            sc_set_bit(sets + (s + 1) * words, degree - sc_popcount(own >> hub));
    }
    return n;
}

/* Builds the sparse adjacency matrix among the neighbours of a. The row of a neighbour x has one
 * bit for each triangle on the edge a-x, so the search for them stops when all are found. It starts
 * from the highest vertices, which are in most triangles. */
SC_INLINE void find_rows(const pairs *p, int32_t a, sc_worker *worker) {
    const sc_adjacency *g = p->counters->graph;
    const int32_t *near = g->to + g->start[a], degree = sc_degree(g, a);
    const int32_t *place = worker->scratch[PLACE];
    int32_t *hits = worker->scratch[MEMBERS];
    int64_t *row_start = worker->scratch[ROW_START], n = 0;
    piece *pieces = worker->scratch[PIECES];
    for (int32_t i = 0; i < degree; row_start[++i] = n) {
        const int32_t x = near[i], n_hits = (int32_t)p->edges->triangles[g->start[a] + i];
        int32_t missing = n_hits;
        if (x < p->first_hub && sc_degree(g, x) / SEARCH_COST < degree)
            for (int64_t k = g->start[x + 1] - 1; missing; k--)
                missing -= (hits[missing - 1] = place[g->to[k]] - 1) >= 0;
        else
            for (int32_t j = degree - 1; missing; j--)
                missing -= adjacent(p, near[hits[missing - 1] = j], x);
        for (int32_t h = 0; h < n_hits; h++) {
            if (!h || pieces[n - 1].word != hits[h] >> 6) pieces[n++] = (piece){0, hits[h] >> 6};
            sc_set_bit(&pieces[n - 1].bits, hits[h] & 63);
        }
    }
}

/* How count_pair treats a set. APART and JOINED say whether the pair is adjacent. HUBS_ALONE
 * subtracts the terms of the hubs in the set, which hubs.c counts for every pair. */
typedef enum { APART, JOINED, HUBS_ALONE } role;

/* Adds the per-vertex terms of the `size` common neighbours of a and b, which have `edges` edges
 * among them. */
SC_INLINE void add_common_neighbours(sc_counters *counters, int32_t a, int32_t b,
                                     const uint64_t *set, int32_t size, uint64_t edges, role as,
                                     sc_worker *worker) {
    const int32_t *near = counters->graph->to + counters->graph->start[a];
    const int32_t *members = worker->scratch[MEMBERS];
    const uint32_t *inside = worker->scratch[INSIDE];
    const int64_t *row_start = worker->scratch[ROW_START];
    const piece *pieces = worker->scratch[PIECES];
    uint64_t *apexes = worker->scratch[APEXES], others = (uint64_t)size - 2;
    const sc_count sign = as == HUBS_ALONE ? -1 : 1;
    for (int32_t m = 0; m < size; m++) {
        int32_t i = members[m], x = near[i];
        sc_add_at(counters, worker, x, BICLIQUE_TRIPLE, sign * sc_pairs((uint64_t)size - 1));
        if (!edges) continue;
        sc_add_at(counters, worker, x, BRIDGED_SPINE, sign * (inside[m] * others));
        sc_add_at(counters, worker, x, BRIDGED_BRIDGE, sign * (edges - inside[m]));
        sc_add_at(counters, worker, x, WHEEL_HUB, sign * sc_pairs(inside[m]));
        if (as != JOINED) continue;
        sc_add_at(counters, worker, x, CAPPED_FAR, inside[m] * others);
        sc_add_at(counters, worker, x, CAPPED_CAP, edges - inside[m]);
        for (int64_t r = row_start[i]; x > b && r < row_start[i + 1]; r++)
            for (uint64_t bits = pieces[r].bits & set[pieces[r].word]; bits; bits &= bits - 1)
                apexes[64 * pieces[r].word + sc_trailing_zeros(bits)] += inside[m] - 1;
    }
}

/* Adds the terms of the pair a, b, whose common neighbours are `set`. `wedges` counts the paths
 * of two edges among them. */
SC_INLINE void count_pair(sc_counters *counters, int32_t a, int32_t b, const uint64_t *set,
                          int64_t words, role as, sc_worker *worker) {
    int32_t *members = worker->scratch[MEMBERS], size = sc_list_members(set, words, 0, members);
    if (size < 3) return;
    const int64_t *row_start = worker->scratch[ROW_START];
    const piece *pieces = worker->scratch[PIECES];
    uint32_t *inside = worker->scratch[INSIDE];
    uint64_t edges = 0, others = (uint64_t)size - 2;
    sc_count wedges = 0, sign = as == HUBS_ALONE ? -1 : 1;
    for (int32_t m = 0; m < size; m++) {
        uint32_t count = 0;
        for (int64_t r = row_start[members[m]]; r < row_start[members[m] + 1]; r++)
            count += (uint32_t)sc_popcount(pieces[r].bits & set[pieces[r].word]);
        edges += inside[m] = count;
        wedges += sc_pairs(count);
    }
    edges /= 2;
    for (int end = 0; end <= counters->per_vertex; end++) {
        int32_t v = end ? b : a;
        sc_add_at(counters, worker, v, BICLIQUE_PAIR, sign * sc_pairs((uint64_t)size) * others);
        sc_add_at(counters, worker, v, BRIDGED_TIP, sign * edges * others);
        sc_add_at(counters, worker, v, WHEEL_RIM, sign * wedges);
        if (as != JOINED) continue;
        sc_add_at(counters, worker, v, CAPPED_BASE, (sc_count)edges * others);
        sc_add_at(counters, worker, v, BIPYRAMID_WAIST, wedges);
    }
    if (counters->per_vertex) add_common_neighbours(counters, a, b, set, size, edges, as, worker);
}

SC_COUNTS_BITS static void visit_pairs(void *context, int32_t a, sc_worker *worker) {
    const pairs *p = context;
    const sc_adjacency *g = p->counters->graph;
    const int32_t *near = g->to + g->start[a], degree = sc_degree(g, a);
    if (degree < 3) return;
    int32_t *place = worker->scratch[PLACE], *slot = worker->scratch[SLOT];
    const int32_t ordinary = (int32_t)sc_lower_bound(near, 0, degree, p->first_hub),
                  hubs = degree - ordinary;
    const int32_t *partners = worker->scratch[PARTNERS], n = find_partners(p, a, hubs, worker);
    uint64_t *sets = worker->scratch[SETS], *apexes = worker->scratch[APEXES];
    int64_t words = sc_words(degree);
    bool prepared = false;
    for (int32_t s = 0; s < n; s++) {
        uint64_t *set = sets + (s + 1) * words;
        int64_t size = (int64_t)sc_in_both(set, set, words);
        slot[partners[s]] = 0;
        if (sc_note_work(worker, size * words)) return;
        if (size < 3) continue;
        if (!prepared) {
            for (int32_t i = 0; i < degree; i++) place[near[i]] = i + 1;
            find_rows(p, a, worker);
            prepared = true;
        }
        int32_t b = partners[s];
        count_pair(p->counters, a, b, set, words, place[b] ? JOINED : APART, worker);
        if (hubs < 3) continue;
        /* Keep only the hubs, which are the last bits of the set. */
        memset(set, 0, (size_t)(ordinary / 64) * sizeof *set);
        set[ordinary / 64] &= ~UINT64_C(0) << ordinary % 64;
        count_pair(p->counters, a, b, set, words, HUBS_ALONE, worker);
    }
    memset(sets, 0, (size_t)((n + 1) * words) * sizeof *sets);
    for (int32_t i = 0; prepared && i < degree; i++) {
        place[near[i]] = 0;
        if (apexes[i]) sc_add_at(p->counters, worker, near[i], BIPYRAMID_APEX, apexes[i]);
        apexes[i] = 0;
    }
}

void sc_pair_terms(sc_counters *counters, const sc_edge_counts *edges) {
    const sc_adjacency *g = counters->graph;
    /* A vertex of degree d has at most 2m / d vertices above it, so the sets take memory linear
     * in the size of the graph. */
    int64_t words = 0;
    for (int32_t a = 0; a < g->n; a++)
        words = SC_MAX(words, (g->n - a) * sc_words(sc_degree(g, a)));
    int64_t pieces = SC_MIN(g->start[g->n], g->max_degree * sc_words(g->max_degree));
    size_t n = (size_t)g->n, degree = (size_t)g->max_degree + 1;
    size_t bytes[SC_SCRATCHES] = {
        [PLACE] = n * sizeof(int32_t),          [SLOT] = n * sizeof(int32_t),
        [PARTNERS] = n * sizeof(int32_t),       [SETS] = (size_t)words * sizeof(uint64_t),
        [ROW_START] = degree * sizeof(int64_t), [PIECES] = (size_t)pieces * sizeof(piece),
        [MEMBERS] = degree * sizeof(int32_t),   [INSIDE] = degree * sizeof(uint32_t),
        [APEXES] = degree * sizeof(uint64_t),
    };
    uint64_t *hubs_of = sc_hubs_by_vertex(counters->run, g);
    sc_visit_vertices(counters->run, g, bytes, visit_pairs,
                      &(pairs){counters, edges, sc_first_hub(g), hubs_of});
    if (!sc_outcome(counters->run)) sc_hub_terms(counters, hubs_of);
    free(hubs_of);
}
