#include "project.h"

enum { CHUNK = 1 << 16 };

typedef void (*visitor)(void *state, int64_t index, sc_edge edge);

/* Visits the edges [first, first + n). Inlined, so that the visitor is too. */
SC_INLINE void visit_edges(const sc_projection *p, int64_t first, int64_t n, visitor visit,
                           void *state) {
    const int64_t last = first + n;
    for (int64_t atom = sc_range_of(p->edge_start, p->atoms->count, first); first < last; atom++) {
        const int64_t end = SC_MIN(last, p->edge_start[atom + 1]),
                      skip = first - p->edge_start[atom];
        if (end <= first) continue;
        const sc_shape shape = *sc_shape_of(p->atoms, atom);
        const int32_t layer_mask = p->layered ? -1 : 0;
        const int32_t *row = p->slots + p->atoms->slot_start[atom];
        int32_t e = 0;
        if (skip) {
            row += skip / shape.n_edges * shape.order;
            e = (int32_t)(skip % shape.n_edges);
        }
        for (; first < end; first++) {
            sc_edge edge = shape.edges[e];
            visit(state, first, (sc_edge){row[edge.from], row[edge.to], edge.layer & layer_mask});
            if (++e == shape.n_edges) {
                e = 0;
                row += shape.order;
            }
        }
    }
}

SC_INLINE bool same_edge(sc_edge a, sc_edge b, bool directed) {
    return a.layer == b.layer && sc_pair(a.from, a.to, directed) == sc_pair(b.from, b.to, directed);
}

typedef struct {
    uint64_t *out;
    bool directed;
} hasher;

SC_INLINE void hash_edge(void *state, int64_t index, sc_edge edge) {
    hasher *h = state;
    *h->out++ = sc_edge_hash(edge.from, edge.to, h->directed, (uint64_t)edge.layer);
    (void)index;
}

SC_INLINE void keep_edge(void *state, int64_t index, sc_edge edge) {
    *(sc_edge *)state = edge;
    (void)index;
}

static void hash_projected(const void *context, int64_t first, int64_t n, uint64_t *out) {
    const sc_projection *p = context;
    visit_edges(p, first, n, hash_edge, &(hasher){out, p->atoms->directed});
}

static bool equal_projected(const void *context, int64_t i, int64_t j) {
    const sc_projection *p = context;
    sc_edge a = {0}, b = {0};
    visit_edges(p, i, 1, keep_edge, &a);
    visit_edges(p, j, 1, keep_edge, &b);
    return same_edge(a, b, p->atoms->directed);
}

sc_list sc_projected_repeats(sc_run *run, const sc_projection *p) {
    return sc_find_repeats(run, &(sc_sequence){.count = p->edge_start[p->atoms->count],
                                               .context = p,
                                               .hashes = hash_projected,
                                               .equal = equal_projected});
}

typedef struct {
    const sc_projection *projection;
    const uint64_t *skipped; /* One bit an edge. */
    const int64_t *written;  /* By the chunks before each. */
    int32_t *edges, *layers;
} writer;

SC_INLINE void write_edge(void *state, int64_t index, sc_edge edge) {
    writer *w = state;
    if (w->skipped[(uint64_t)index / 64] >> (uint64_t)index % 64 & 1) return;
    *w->edges++ = edge.from;
    *w->edges++ = edge.to;
    if (w->layers) *w->layers++ = edge.layer;
}

static void write_chunk(void *context, int64_t chunk, int worker) {
    writer w = *(writer *)context;
    const sc_projection *p = w.projection;
    w.edges += 2 * w.written[chunk];
    if (w.layers) w.layers += w.written[chunk];
    int64_t first = chunk * CHUNK;
    visit_edges(p, first, SC_MIN(CHUNK, p->edge_start[p->atoms->count] - first), write_edge, &w);
    (void)worker;
}

void sc_project(sc_run *run, const sc_projection *p, const sc_repeat *repeats, int64_t n_repeats,
                int32_t *edges, int32_t *layers) {
    const int64_t total = p->edge_start[p->atoms->count], n_chunks = SC_CEIL_DIV(total, CHUNK);
    uint64_t *skipped = sc_zeros(run, SC_CEIL_DIV(total, 64), sizeof *skipped);
    int64_t *written = sc_zeros(run, n_chunks + 1, sizeof *written);
    if (skipped && written) {
        for (int64_t i = 0; i < n_repeats; i++) {
            skipped[repeats[i].later / 64] |= UINT64_C(1) << repeats[i].later % 64;
            written[repeats[i].later / CHUNK + 1]--;
        }
        for (int64_t chunk = 0; chunk < n_chunks; chunk++)
            written[chunk + 1] += written[chunk] + CHUNK;
        sc_parallel(run, n_chunks, write_chunk, &(writer){p, skipped, written, edges, layers});
    }
    free(skipped);
    free(written);
}

typedef struct {
    const int32_t *edges, *layers;
    bool directed;
} edge_list;

SC_INLINE sc_edge listed(const edge_list *list, int64_t i) {
    return (sc_edge){list->edges[2 * i], list->edges[2 * i + 1],
                     list->layers ? list->layers[i] : 0};
}

static void hash_listed(const void *context, int64_t first, int64_t n, uint64_t *out) {
    const edge_list list = *(const edge_list *)context;
    hasher h = {out, list.directed};
    for (int64_t i = first; i < first + n; i++) hash_edge(&h, i, listed(&list, i));
}

static bool equal_listed(const void *context, int64_t i, int64_t j) {
    const edge_list *list = context;
    return same_edge(listed(list, i), listed(list, j), list->directed);
}

sc_list sc_edge_repeats(sc_run *run, const int32_t *edges, const int32_t *layers, int64_t n,
                        bool directed) {
    return sc_find_repeats(run, &(sc_sequence){.count = n,
                                               .context = &(edge_list){edges, layers, directed},
                                               .hashes = hash_listed,
                                               .equal = equal_listed});
}
