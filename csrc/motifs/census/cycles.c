#include "motifs/census/cycles.h"

#include <string.h>

#include "motifs/census/core.h"
#include "motifs/census/terms.h"

/* A worker's scratch arrays, for the wedges from the visited vertex h. */
enum {
    WEDGES,   /* For each vertex, the number of wedges that end there. */
    ENDS,     /* A list of the ends that need further work. */
    LENGTHS,  /* For each middle, how many of its neighbours are below h. */
    BASELINE, /* The next unused baseline; see next_baseline. */
    WEIGHTS,  /* A `weights` for each end. */
};
enum { AHEAD = 8 }; /* How many entries early the counts of a middle's neighbours are prefetched. */

typedef struct {
    sc_counters *counters;
    sc_edge_counts *edges;
    uint64_t *cycle_counts;
    sc_core core; /* Only for the 4-cycles. */
} cycles;

/* Clearing WEDGES after every visit would take as long as filling it. Instead, each visit counts
 * up from a baseline: an even number above all values that earlier visits wrote. Any value below
 * it is read as zero. The array is cleared only when the baseline would overflow. */
static uint32_t next_baseline(const sc_adjacency *g, int64_t wedges_to_one_end, sc_worker *worker) {
    uint64_t *unused = worker->scratch[BASELINE], room = 2 * (uint64_t)wedges_to_one_end + 2;
    if (*unused + room > UINT32_MAX) {
        memset(worker->scratch[WEDGES], 0, (size_t)g->n * sizeof(uint32_t));
        *unused = 0;
    }
    return (uint32_t)((*unused += room) - room);
}

/* Counts the 4-cycles whose highest vertex is h, and the triangles on each edge from h to a
 * lower neighbour. seen[x] - baseline is twice the number of wedges from h to x, plus 1 if x is
 * adjacent to h. */
SC_INLINE void count_4_cycles(const cycles *c, int32_t h, bool per_vertex, sc_worker *worker) {
    sc_counters *counters = c->counters;
    const sc_adjacency *g = counters->graph;
    const sc_core *core = &c->core;
    const int32_t *to = g->to;
    const int64_t *start = g->start, first = start[h], split = g->higher[h], last = start[h + 1];
    if (first == split) return;
    uint32_t *seen = worker->scratch[WEDGES], baseline = next_baseline(g, split - first, worker);
    int32_t *ends = worker->scratch[ENDS], *lengths = worker->scratch[LENGTHS], n_ends = 0;
    for (int64_t k = first; k < last; k++) {
        seen[to[k]] = baseline + 1;
        sc_prefetch_lists(g, k, start);
        if (!sc_outgrows_cache(g)) continue;
        int32_t later = sc_neighbour_at(g, k + AHEAD);
        SC_PREFETCH_WRITE(seen + later);
        for (int64_t j = start[later]; later <= h && j < start[later + 1]; j++)
            SC_PREFETCH_WRITE(seen + to[j]);
    }
    uint64_t cycles_4 = 0;
    for (int64_t k = first; k < split; k++) {
        const int32_t *list = to + start[to[k]];
        int32_t below = 0;
        uint32_t triangles = 0;
        for (int32_t j = 0, listed = sc_entries_without_row(core, g, to[k]); j < listed; j++) {
            int32_t x = list[j];
            uint32_t before = SC_MAX(seen[x], baseline), lower = x < h;
            seen[x] = before + 2 * lower;
            below += (int32_t)lower;
            triangles += before & 1;
            cycles_4 += (before - baseline) / 2;
            /* An end is in a cycle once a second wedge reaches it. */
            if (per_vertex && (before - baseline) / 2 == 1) ends[n_ends++] = x;
        }
        if (to[k] >= core->first) {
            triangles +=
                sc_common_below(core, sc_core_row(core, h), sc_core_row(core, to[k]), g->n);
            below = (int32_t)(sc_edge_entry(g, to[k], h) - start[to[k]]);
        }
        if (per_vertex) lengths[k - first] = below;
        if (!triangles && !c->edges->back) continue;
        int64_t mirror = start[to[k]] + below;
        c->edges->triangles[k] = c->edges->triangles[mirror] = triangles;
        if (!c->edges->back) continue;
        c->edges->back[mirror] = (int32_t)(k - first);
        c->edges->back[k] = below;
    }
    /* The wedges that lie wholly in the core were left out above. */
    for (int32_t x = core->first; x < h; x++) {
        const uint32_t before = SC_MAX(seen[x], baseline), earlier = (before - baseline) / 2,
                       more = sc_common_below(core, sc_core_row(core, h), sc_core_row(core, x), h);
        seen[x] = before + 2 * more;
        cycles_4 += sc_pairs(earlier + more) - sc_pairs(earlier);
        if (per_vertex && earlier < 2 && earlier + more >= 2) ends[n_ends++] = x;
    }
    if (!cycles_4) return;
    sc_add_at(counters, worker, h, CYCLE_4, cycles_4);
    if (!per_vertex) return;
    for (int64_t k = first; k < split; k++) {
        const int32_t *list = to + start[to[k]];
        uint64_t through = 0;
        for (int32_t j = 0; j < lengths[k - first]; j++)
            through += (seen[list[j]] - baseline) / 2 - 1;
        if (through) sc_add_word(counters, &c->cycle_counts[to[k]], through);
    }
    for (int32_t i = 0; i < n_ends; i++)
        sc_add_word(counters, &c->cycle_counts[ends[i]], sc_pairs((seen[ends[i]] - baseline) / 2));
}

SC_COUNTS_BITS static void visit_4_cycles(void *context, int32_t h, sc_worker *worker) {
    const cycles *c = context;
    if (c->counters->per_vertex)
        count_4_cycles(c, h, true, worker);
    else
        count_4_cycles(c, h, false, worker);
}

/* Sums over the wedges h-a-x to one end x. `degrees` sums the degree of a, `near` the triangles on
 * h-a, and `far` the triangles on a-x. `walks` counts the walks of three edges from h to x whose
 * other vertices are all below h. */
typedef struct {
    uint64_t degrees, near, far, walks;
} weights;

/* For the cycles whose highest vertex is h, adds the terms of the middles and the ends, and the
 * terms BANNER_FAR and HOUSE_FLOOR of h. `triangles` counts those whose highest vertex is h. */
static void add_per_vertex(const cycles *c, int32_t h, int32_t n_ends, uint64_t triangles,
                           sc_worker *worker) {
    sc_counters *counters = c->counters;
    const sc_adjacency *g = counters->graph;
    const uint32_t *wedges = worker->scratch[WEDGES], *on = c->edges->triangles;
    const int32_t *to = g->to, *ends = worker->scratch[ENDS];
    weights *weight = worker->scratch[WEIGHTS];
    uint64_t lower = (uint64_t)(g->higher[h] - g->start[h]);
    for (int32_t i = 0; i < n_ends; i++) weight[ends[i]] = (weights){0};
    for (int64_t k = g->start[h]; k < g->higher[h]; k++)
        for (int64_t j = g->start[to[k]]; to[j] < h; j++) {
            weight[to[j]].degrees += (uint64_t)sc_degree(g, to[k]);
            weight[to[j]].near += on[k];
            weight[to[j]].far += on[j];
        }
    for (int32_t i = 0; i < n_ends; i++)
        for (int64_t x = ends[i], j = g->higher[x]; j < g->start[x + 1] && to[j] < h; j++)
            if (wedges[to[j]]) {
                weight[x].walks += wedges[to[j]];
                weight[to[j]].walks += wedges[x];
            }
    sc_count banners = 0, houses = 0;
    for (int32_t i = 0; i < n_ends; i++) {
        int32_t x = ends[i];
        sc_count others = wedges[x] - 1, cycles_4 = sc_pairs(wedges[x]);
        banners += cycles_4 * (uint64_t)sc_degree(g, x);
        houses += others * weight[x].far;
        sc_add_at(counters, worker, x, BANNER_FAR, cycles_4 * (uint64_t)sc_degree(g, h));
        sc_add_at(counters, worker, x, HOUSE_FLOOR, others * weight[x].near);
        sc_add_at(counters, worker, x, CYCLE_5, (sc_count)wedges[x] * weight[x].walks);
    }
    sc_add_at(counters, worker, h, BANNER_FAR, banners);
    sc_add_at(counters, worker, h, HOUSE_FLOOR, houses);
    sc_add_at(counters, worker, h, CYCLE_5, (sc_count)lower * triangles);
    for (int64_t k = g->start[h]; k < g->higher[h]; k++) {
        int32_t a = to[k];
        sc_count walks = (sc_count)lower * wedges[a] + triangles;
        banners = houses = 0;
        for (int64_t j = g->start[a]; to[j] < h; j++) {
            weights w = weight[to[j]];
            banners += w.degrees - (uint64_t)sc_degree(g, a);
            houses += w.near + w.far - on[k] - on[j];
            walks += w.walks;
        }
        sc_add_at(counters, worker, a, BANNER_FAR, banners);
        sc_add_at(counters, worker, a, HOUSE_FLOOR, houses);
        sc_add_at(counters, worker, a, CYCLE_5, walks);
    }
}

/* The term CYCLE_5 counts closed walks of five edges. Such a walk whose highest vertex is h is
 * made of two wedges from h and an edge between their ends. If it passes h twice, it is instead
 * a triangle at h and an edge that is walked there and back. This also counts the 4-cycles on
 * each edge. */
static void visit_5_cycles(void *context, int32_t h, sc_worker *worker) {
    const cycles *c = context;
    sc_counters *counters = c->counters;
    const sc_adjacency *g = counters->graph;
    const int32_t *to = g->to;
    const int64_t *start = g->start, first = start[h], split = g->higher[h];
    uint32_t *wedges = worker->scratch[WEDGES];
    int32_t *ends = worker->scratch[ENDS], n_ends = 0;
    for (int64_t k = first; k < split; k++) {
        sc_prefetch_lists(g, k, start);
        SC_PREFETCH_WRITE(c->edges->cycles_4 + start[to[k]]);
        for (int64_t j = start[to[k]]; to[j] < h; j++) {
            ends[n_ends] = to[j];
            n_ends += !wedges[to[j]]++;
            SC_PREFETCH(g->higher + to[j]), SC_PREFETCH(start + to[j] + 1);
        }
    }
    for (int32_t i = 0; i < SC_MIN(n_ends, AHEAD); i++) SC_PREFETCH(to + g->higher[ends[i]]);
    uint64_t triangles = 0;
    for (int64_t k = first; k < split; k++) {
        uint64_t through = 0;
        for (int64_t j = start[to[k]]; to[j] < h; j++) {
            uint32_t others = wedges[to[j]] - 1;
            through += others;
            if (!counters->shared || others) sc_add_word(counters, &c->edges->cycles_4[j], others);
        }
        sc_add_word(counters, &c->edges->cycles_4[k], through);
        triangles += wedges[to[k]];
    }
    triangles /= 2;
    sc_count walks = (sc_count)(uint64_t)(split - first) * triangles;
    for (int32_t i = 0; i < n_ends; i++) {
        if (i + 2 * AHEAD < n_ends) {
            SC_PREFETCH(g->higher + ends[i + 2 * AHEAD]);
            SC_PREFETCH(start + ends[i + 2 * AHEAD] + 1);
        }
        if (i + AHEAD < n_ends) SC_PREFETCH(to + g->higher[ends[i + AHEAD]]);
        uint64_t onward = 0;
        for (int64_t j = g->higher[ends[i]]; j < start[ends[i] + 1] && to[j] < h; j++)
            onward += wedges[to[j]];
        walks += (sc_count)onward * wedges[ends[i]];
    }
    sc_add_at(counters, worker, h, CYCLE_5, walks);
    if (counters->per_vertex) add_per_vertex(c, h, n_ends, triangles, worker);
    for (int32_t i = 0; i < n_ends; i++) wedges[ends[i]] = 0;
}

/* Some 4-cycles of an edge were added at one of its entries and some at the other. This stores
 * their sum in both. */
static void sum_both_ends(void *context, int32_t h, sc_worker *worker) {
    (void)worker;
    const cycles *c = context;
    const sc_adjacency *g = c->counters->graph;
    uint64_t *cycles_4 = c->edges->cycles_4;
    for (int64_t k = g->start[h]; k < g->higher[h]; k++) {
        int64_t mirror = sc_reverse_entry(g, c->edges, k);
        cycles_4[mirror] = cycles_4[k] += cycles_4[mirror];
    }
}

static void run_visits(cycles c, sc_visit visit, bool weighted) {
    size_t n = (size_t)c.counters->graph->n;
    size_t bytes[SC_SCRATCHES] = {
        [WEDGES] = n * sizeof(uint32_t),
        [ENDS] = n * sizeof(int32_t),
        [LENGTHS] = (size_t)c.counters->graph->max_degree * sizeof(int32_t),
        [BASELINE] = sizeof(uint64_t),
        [WEIGHTS] = weighted ? n * sizeof(weights) : 0,
    };
    sc_visit_vertices(c.counters->run, c.counters->graph, bytes, visit, &c);
}

void sc_4_cycle_terms(sc_counters *counters, sc_edge_counts *edges, uint64_t *cycle_counts) {
    sc_core core =
        sc_core_of(counters->run, counters->graph, SC_CORE_FOR_WEDGES, SC_ALL_NEIGHBOURS);
    run_visits((cycles){counters, edges, cycle_counts, core}, visit_4_cycles, false);
    free(core.rows);
}

void sc_5_cycle_terms(sc_counters *counters, sc_edge_counts *edges) {
    cycles c = {.counters = counters, .edges = edges};
    run_visits(c, visit_5_cycles, counters->per_vertex);
    sc_visit_vertices(counters->run, counters->graph, NULL, sum_both_ends, &c);
}
