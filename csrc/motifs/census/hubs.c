#include "motifs/census/hubs.h"

#include "base/bitset.h"
#include "motifs/census/terms.h"

enum {
    MAX_HUBS = 64,    /* So that a set of hubs fits in one word. */
    HUB_DEGREE = 256, /* The least degree of a hub. Lower degrees make few pairs for pairs.c. */
};

typedef struct {
    sc_counters *counters;
    int32_t first, count;    /* The lowest hub, and the number of hubs. */
    const uint64_t *hubs_of; /* See sc_hubs_by_vertex. */
    uint64_t *common;        /* For each triple of hubs, their number of common neighbours. */
    bool complete;           /* Whether `common` has its final values. */
} hubs;

int32_t sc_first_hub(const sc_adjacency *g) {
    int32_t count = 0;
    while (count < SC_MIN(g->n, MAX_HUBS) && sc_degree(g, g->n - 1 - count) >= HUB_DEGREE) count++;
    return count < 3 ? g->n : g->n - count;
}

uint64_t *sc_hubs_by_vertex(sc_run *run, const sc_adjacency *g) {
    const int32_t first = sc_first_hub(g);
    uint64_t *hubs_of = first < g->n ? sc_zeros(run, g->n, sizeof *hubs_of) : NULL;
    for (int32_t hub = first; hub < g->n && !sc_stopped(run); hub++)
        for (int64_t k = g->start[hub]; k < g->start[hub + 1]; k++)
            hubs_of[g->to[k]] |= sc_bit(hub - first);
    return hubs_of;
}

SC_INLINE uint64_t edge(const hubs *h, int32_t x, int32_t y) {
    return h->hubs_of[h->first + x] >> y & 1;
}

/* The counter of the triple of hubs x < y < z. */
SC_INLINE uint64_t *common_to(const hubs *h, int32_t x, int32_t y, int32_t z) {
    return h->common + z * (z - 1) * (z - 2) / 6 + y * (y - 1) / 2 + x;
}

/* Adds the terms of v as one end of a pair, for each triple of hubs that it is adjacent to.
 *
 * In the first pass, v is paired with the vertices that were counted in `common` before it. Each
 * pair is then met once, which is enough for totals. Counts per vertex use the first pass only
 * to fill `common`, and a second pass pairs v with all the others. */
static void visit_end(void *context, int32_t v, sc_worker *worker) {
    const hubs *h = context;
    int32_t near[MAX_HUBS], n = sc_list_members(h->hubs_of + v, 1, 0, near);
    if (n < 3 || sc_note_work(worker, n * n * n)) return;
    /* The partners of v, summed over the triples that have 0, 1, 2 and 3 edges. */
    uint64_t by_edges[4] = {0};
    for (int32_t k = 2; k < n; k++)
        for (int32_t j = 1; j < k; j++)
            for (int32_t i = 0; i < j; i++) {
                int32_t x = near[i], y = near[j], z = near[k];
                uint64_t *common = common_to(h, x, y, z);
                by_edges[edge(h, x, y) + edge(h, x, z) + edge(h, y, z)] +=
                    h->complete ? *common - 1 : sc_add_word(h->counters, common, 1);
            }
    if (h->counters->per_vertex && !h->complete) return;
    uint64_t all = by_edges[0] + by_edges[1] + by_edges[2] + by_edges[3];
    sc_add_at(h->counters, worker, v, BICLIQUE_PAIR, 3 * all);
    sc_add_at(h->counters, worker, v, BRIDGED_TIP, by_edges[1] + 2 * by_edges[2] + 3 * by_edges[3]);
    sc_add_at(h->counters, worker, v, WHEEL_RIM, by_edges[2] + 3 * by_edges[3]);
}

/* Adds the terms of hub x, in a triple with y and z that is shared by `pairs` pairs. */
static void add_hub_terms(const hubs *h, int32_t x, int32_t y, int32_t z, sc_count pairs) {
    sc_counter *row = sc_row(h->counters, h->first + x);
    sc_add(h->counters, row + BICLIQUE_TRIPLE, pairs);
    sc_add(h->counters, row + BRIDGED_SPINE, pairs * (edge(h, x, y) + edge(h, x, z)));
    sc_add(h->counters, row + BRIDGED_BRIDGE, pairs * edge(h, y, z));
    sc_add(h->counters, row + WHEEL_HUB, pairs * edge(h, x, y) * edge(h, x, z));
}

void sc_hub_terms(sc_counters *counters, const uint64_t *hubs_of) {
    const sc_adjacency *g = counters->graph;
    hubs h = {.counters = counters, .first = sc_first_hub(g), .hubs_of = hubs_of};
    if (!(h.count = g->n - h.first)) return;
    h.common = sc_zeros(counters->run, (int64_t)sc_binomial(h.count, 3), sizeof *h.common);
    sc_visit_vertices(counters->run, g, NULL, visit_end, &h);
    if ((h.complete = counters->per_vertex))
        sc_visit_vertices(counters->run, g, NULL, visit_end, &h);
    for (int32_t z = 2; z < h.count && counters->per_vertex && !sc_outcome(counters->run); z++)
        for (int32_t y = 1; y < z; y++)
            for (int32_t x = 0; x < y; x++) {
                uint64_t pairs = sc_pairs(*common_to(&h, x, y, z));
                add_hub_terms(&h, x, y, z, pairs);
                add_hub_terms(&h, y, x, z, pairs);
                add_hub_terms(&h, z, x, y, pairs);
            }
    free(h.common);
}
