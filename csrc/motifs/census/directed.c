#include "motifs/census/directed.h"

#include "motifs/census/cliques.h"
#include "motifs/census/core.h"

/* A worker's scratch arrays, for the visited vertex h. */
enum {
    FROM_H,  /* For each vertex, the link from h to it; or 0. */
    SLOT,    /* For each vertex, where its wedges from h are; see count_4_cycles. */
    REACHED, /* The vertices whose slot is in use. */
    ENDS,    /* A `wedges` for each vertex that two or more wedges reach. */
    HITS,    /* The common neighbours of h and one lower neighbour. */
};
enum { MAX_ROOTED = 30 }; /* The number of orbits of the directed motifs of order 3. */

typedef struct {
    sc_counters *counters;
    int order;
    int stage; /* The order of the terms that add_leaves is computing. */
    int n_rooted;
    const int16_t (*column)[4];
    uint32_t (*degrees)[4]; /* For each vertex, its number of neighbours by each link. */
    sc_core core;           /* It is empty if the middles of the wedges must be known. */
    /* For each orbit of order stage - 1, a code that has that orbit at position 0. */
    unsigned rooted[MAX_ROOTED];
} census;

/* The wedges between h and the vertex `end`. The "kind" of a wedge is a number below 12 that packs
 * the links from its two ends to its middle. `count` has the number of wedges of each kind, and
 * `kinds` has a bit set for each kind that occurs. */
typedef struct {
    int32_t end;
    uint32_t kinds, count[12];
} wedges;

SC_INLINE unsigned kind_of(sc_link first, sc_link second) { return (first - 1) << 2 | second; }

/* The code of a wedge from positions 0 and 1 to position `middle`. */
SC_INLINE unsigned wedge_code(unsigned kind, int middle) {
    return sc_dyad(0, middle, (kind >> 2) + 1) | sc_dyad(1, middle, kind & 3);
}

#define EACH_KIND(kind, kinds)                                                                     \
    for (unsigned rest_##kind = (kinds), kind;                                                     \
         rest_##kind && (kind = (unsigned)sc_trailing_zeros(rest_##kind), true);                   \
         rest_##kind &= rest_##kind - 1)

SC_INLINE void add_wedges(wedges *w, unsigned kind, uint32_t count) {
    w->kinds |= (unsigned)(count != 0) << kind;
    w->count[kind] += count;
}

/* Adds the wedges between h and w->end whose middles are in the core and below `limit`. */
SC_COUNTS_BITS static void add_core_wedges(const census *c, int32_t h, int32_t limit, wedges *w) {
    const sc_core *core = &c->core;
    for (sc_link first = 1; first <= SC_BOTH; first++)
        for (sc_link second = 1; c->degrees[h][first] && second <= SC_BOTH; second++) {
            if (!c->degrees[w->end][second]) continue;
            const uint64_t *from_h = sc_core_row(core, h) + (first - 1) * core->words,
                           *from_end = sc_core_row(core, w->end) + (second - 1) * core->words;
            add_wedges(w, kind_of(first, second), sc_common_below(core, from_h, from_end, limit));
        }
}

/* Returns the first entry of v after its lower neighbours of degree 1. These leaves come first
 * in the list, and no path continues through them. */
SC_INLINE int64_t past_leaves(const sc_adjacency *g, int32_t v) {
    int64_t k = g->start[v];
    while (k < g->higher[v] && sc_degree(g, g->to[k]) == 1) k++;
    return k;
}

/* Adds `copies` copies of the motif `code`, which have h at position 0 and x at position 1. */
SC_INLINE void add_at_ends(const census *c, const sc_worker *worker, int32_t h, int32_t x,
                           unsigned code, uint64_t copies) {
    sc_add_at(c->counters, worker, h, c->column[code][0], copies);
    if (c->counters->per_vertex) sc_add_at(c->counters, worker, x, c->column[code][1], copies);
}

/* Adds every pair of wedges between h and w->end, at those two vertices. A pair forms a 4-cycle,
 * or a diamond if `base` gives a link between the two ends. */
SC_INLINE void add_wedge_pairs(const census *c, const sc_worker *worker, int32_t h, const wedges *w,
                               unsigned base) {
    EACH_KIND(s, w->kinds)
        EACH_KIND(t, w->kinds >> s << s) {
            uint64_t n = w->count[s], copies = s == t ? sc_pairs(n) : n * w->count[t];
            add_at_ends(c, worker, h, w->end, base | wedge_code(s, 2) | wedge_code(t, 3), copies);
        }
}

/* Adds those pairs at the middle of one wedge, which has kind s. */
static void add_at_middle(const census *c, const sc_worker *worker, int32_t middle, unsigned s,
                          const wedges *w, unsigned base) {
    EACH_KIND(t, w->kinds) {
        int column = c->column[base | wedge_code(s, 2) | wedge_code(t, 3)][2];
        sc_add_at(c->counters, worker, middle, column, w->count[t] - (s == t));
    }
}

/* Adds the triangles on the edge from h to a lower neighbour, and the paws and diamonds that are
 * built on them. */
static void count_triangles(const census *c, int32_t h, int64_t entry, sc_worker *worker) {
    const sc_adjacency *g = c->counters->graph;
    const uint8_t *from_h = worker->scratch[FROM_H];
    int32_t a = g->to[entry], *hits = worker->scratch[HITS], n_hits = 0;
    const int32_t *list = g->to + g->start[a];
    const sc_link *links = g->link + g->start[a];
    for (int32_t j = 0, listed = sc_entries_without_row(&c->core, g, a); j < listed; j++) {
        hits[n_hits] = j;
        n_hits += from_h[list[j]] != 0;
    }
    if (!n_hits && a < c->core.first) return;
    wedges w = {.end = a};
    for (int32_t i = 0; i < n_hits; i++)
        add_wedges(&w, kind_of(from_h[list[hits[i]]], links[hits[i]]), 1);
    if (a >= c->core.first) add_core_wedges(c, h, g->n, &w);
    unsigned base = sc_dyad(0, 1, g->link[entry]);
    EACH_KIND(s, w.kinds) {
        unsigned code = base | wedge_code(s, 2);
        uint64_t n = w.count[s];
        add_at_ends(c, worker, h, a, code, n);
        for (sc_link tail = 1; c->order == 4 && tail <= SC_BOTH; tail++) {
            int at_a = c->column[code | sc_dyad(1, 3, tail)][0];
            int at_h = c->column[code | sc_dyad(0, 3, tail)][1];
            sc_add_at(c->counters, worker, h, at_a, n * c->degrees[a][tail]);
            sc_add_at(c->counters, worker, a, at_h, n * c->degrees[h][tail]);
        }
    }
    if (c->order < 4 || (n_hits < 2 && a < c->core.first)) return;
    add_wedge_pairs(c, worker, h, &w, base);
    for (int32_t i = 0; c->counters->per_vertex && i < n_hits; i++) {
        int32_t y = list[hits[i]];
        add_at_middle(c, worker, y, kind_of(from_h[y], links[hits[i]]), &w, base);
    }
}

/* Adds the 4-cycles whose highest vertex is h. */
static void count_4_cycles(const census *c, int32_t h, int64_t first, sc_worker *worker) {
    const sc_adjacency *g = c->counters->graph;
    const int32_t *to = g->to;
    int32_t *slot = worker->scratch[SLOT], *reached = worker->scratch[REACHED];
    int32_t n = 0, n_reached = 0;
    wedges *ends = worker->scratch[ENDS];
    /* The ends in the core have records from the start, with the wedges through the core. */
    for (int32_t x = c->core.first; x < h; x++) {
        ends[slot[x] = ++n] = (wedges){.end = reached[n_reached++] = x};
        add_core_wedges(c, h, h, &ends[n]);
    }
    /* Most other ends are reached by only one wedge, so the first is kept in the slot itself, as -1
     * - kind. A second wedge moves the end to `ends`, and its slot becomes the index there. */
    for (int64_t k = first; k < g->higher[h]; k++) {
        const int32_t limit = to[k] < c->core.first ? h : c->core.first;
        for (int64_t j = g->start[to[k]]; to[j] < limit; j++) {
            unsigned kind = kind_of(g->link[k], sc_reversed(g->link[j]));
            int32_t *at = &slot[to[j]];
            if (!*at) {
                *at = -1 - (int32_t)kind;
                reached[n_reached++] = to[j];
                continue;
            }
            if (*at < 0) {
                ends[++n] = (wedges){.end = to[j]};
                add_wedges(&ends[n], (unsigned)(-1 - *at), 1);
                *at = n;
            }
            add_wedges(&ends[*at], kind, 1);
        }
    }
    for (int32_t i = 1; i <= n; i++) add_wedge_pairs(c, worker, h, &ends[i], 0);
    for (int64_t k = first; n && c->counters->per_vertex && k < g->higher[h]; k++)
        for (int64_t j = g->start[to[k]]; to[j] < h; j++) {
            unsigned kind = kind_of(g->link[k], sc_reversed(g->link[j]));
            if (slot[to[j]] > 0) add_at_middle(c, worker, to[k], kind, &ends[slot[to[j]]], 0);
        }
    while (n_reached) slot[reached[--n_reached]] = 0;
}

static void visit_highest(void *context, int32_t h, sc_worker *worker) {
    const census *c = context;
    const sc_adjacency *g = c->counters->graph;
    uint8_t *from_h = worker->scratch[FROM_H];
    int64_t first = past_leaves(g, h), split = g->higher[h], last = g->start[h + 1];
    if (first == split) return;
    for (int64_t k = first; k < last; k++) {
        from_h[g->to[k]] = (uint8_t)g->link[k];
        sc_prefetch_lists(g, k, g->start);
    }
    for (int64_t k = first; k < split; k++) count_triangles(c, h, k, worker);
    for (int64_t k = first; k < last; k++) from_h[g->to[k]] = 0;
    if (c->order == 4 && split - first > 1) count_4_cycles(c, h, first, worker);
}

/* Fills the degrees of v, and adds them as the terms of order 2. */
static void add_degrees(void *context, int32_t v, sc_worker *worker) {
    const census *c = context;
    const sc_adjacency *g = c->counters->graph;
    uint32_t out = 0, in = 0, all = (uint32_t)sc_degree(g, v);
    for (int64_t k = g->start[v]; k < g->start[v + 1]; k++) {
        out += g->link[k] == SC_OUT;
        in += g->link[k] == SC_IN;
    }
    c->degrees[v][SC_OUT] = out;
    c->degrees[v][SC_IN] = in;
    c->degrees[v][SC_BOTH] = all - out - in;
    for (sc_link link = 1; link <= SC_BOTH; link++)
        sc_add(c->counters, sc_row_for(c->counters, worker, v) + c->column[link][0],
               c->degrees[v][link]);
}

/* For totals, adds the stars whose centre is v, and the paths of four vertices whose middle edge
 * goes from v to a lower neighbour. */
static void add_trees(void *context, int32_t v, sc_worker *worker) {
    const census *c = context;
    const sc_adjacency *g = c->counters->graph;
    const uint32_t *d = c->degrees[v];
    sc_counter *row = sc_row_for(c->counters, worker, v);
    if (sc_degree(g, v) < 2) return;
    /* beyond[r][t] counts the paths that go from v to a lower neighbour by link r, and from
     * there to another vertex by link t. */
    uint64_t beyond[4][4] = {0};
    for (int64_t k = past_leaves(g, v); k < g->higher[v]; k++) {
        for (int link = 0; link <= SC_BOTH; link++)
            beyond[g->link[k]][link] += c->degrees[g->to[k]][link];
        beyond[g->link[k]][sc_reversed(g->link[k])]--;
    }
    unsigned links = (d[SC_OUT] ? 2u : 0) | (d[SC_IN] ? 4u : 0) | (d[SC_BOTH] ? 8u : 0);
    EACH_KIND(r, links)
        EACH_KIND(s, links) {
            unsigned code = sc_dyad(0, 1, r) | sc_dyad(0, 2, s);
            uint64_t seconds = d[s] - (r == s), wedge_count = d[r] * seconds;
            sc_add(c->counters, row + c->column[code][0], wedge_count);
            for (sc_link t = 1; c->order == 4 && t <= SC_BOTH; t++) {
                sc_add(c->counters, row + c->column[code | sc_dyad(0, 3, t)][0],
                       (sc_count)wedge_count * d[t]);
                sc_add(c->counters, row + c->column[code | sc_dyad(1, 3, t)][0],
                       (sc_count)beyond[r][t] * seconds);
            }
        }
}

/* For counts per vertex, adds the terms that attach a leaf to a motif of order stage - 1. Vertex
 * v counts first as the holder of the leaf, and then as the leaf. */
static void add_leaves(void *context, int32_t v, sc_worker *worker) {
    (void)worker;
    const census *c = context;
    const sc_adjacency *g = c->counters->graph;
    sc_counter *row = sc_row(c->counters, v);
    int leaf = c->stage - 1;
    for (int i = 0; i < c->n_rooted; i++)
        for (sc_link link = 1; link <= SC_BOTH; link++)
            sc_add(c->counters, row + c->column[c->rooted[i] | sc_dyad(0, leaf, link)][0],
                   sc_value(c->counters, &row[c->column[c->rooted[i]][0]]) * c->degrees[v][link]);
    for (int64_t k = g->start[v]; k < g->start[v + 1]; k++) {
        const sc_counter *other = sc_row(c->counters, g->to[k]);
        unsigned link = sc_dyad(0, leaf, sc_reversed(g->link[k]));
        for (int i = 0; i < c->n_rooted; i++)
            sc_add(c->counters, row + c->column[c->rooted[i] | link][leaf],
                   sc_value(c->counters, &other[c->column[c->rooted[i]][0]]));
    }
}

/* Fills `rooted` for the current stage. */
static void find_rooted(census *c) {
    uint64_t met = 0;
    c->n_rooted = 0;
    for (unsigned code = sc_dyad(0, c->stage - 2, 1); code < sc_dyad(0, c->stage - 1, 1); code++) {
        int column = c->column[code][0];
        if (column < 0 || met >> column & 1) continue;
        met |= UINT64_C(1) << column;
        c->rooted[c->n_rooted++] = code;
    }
}

void sc_directed_terms(sc_counters *counters, int order, const int16_t (*column)[4]) {
    sc_run *run = counters->run;
    if (sc_outcome(run)) return;
    const sc_adjacency *g = counters->graph;
    census c = {.counters = counters, .order = order, .column = column};
    c.degrees = sc_zeros(run, g->n, sizeof *c.degrees);
    c.core = order == 3 || (order == 4 && !counters->per_vertex)
                 ? sc_core_of(run, g, SC_CORE_FOR_WEDGES, SC_NEIGHBOURS_BY_LINK)
                 : (sc_core){.first = g->n};
    size_t n = (size_t)g->n, bytes[SC_SCRATCHES] = {
                                 [FROM_H] = n,
                                 [SLOT] = n * sizeof(int32_t),
                                 [REACHED] = n * sizeof(int32_t),
                                 [ENDS] = order == 4 ? n * sizeof(wedges) : 0,
                                 [HITS] = ((size_t)g->max_degree + 1) * sizeof(int32_t),
                             };
    sc_visit_vertices(run, g, NULL, add_degrees, &c);
    if (order >= 3) sc_visit_vertices(run, g, bytes, visit_highest, &c);
    if (order == 4) sc_directed_cliques(counters, column);
    if (order >= 3 && !counters->per_vertex) sc_visit_vertices(run, g, NULL, add_trees, &c);
    for (c.stage = 3; counters->per_vertex && c.stage <= order; c.stage++) {
        find_rooted(&c);
        sc_visit_vertices(run, g, NULL, add_leaves, &c);
    }
    free(c.degrees);
    free(c.core.rows);
}
