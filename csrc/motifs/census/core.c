#include "motifs/census/core.h"

/* The end of the entries of the higher neighbours of v. */
SC_INLINE int64_t end_of(const sc_adjacency *g, int32_t v) {
    return g->oriented ? g->higher[v + 1] : g->start[v + 1];
}

static int32_t lowest_vertex(const sc_adjacency *g, int density) {
    int32_t first = g->n;
    for (int64_t edges = 0; first > 0;) {
        const int32_t lower = SC_MAX(first - 64, 0), size = g->n - lower;
        for (int32_t v = lower; v < first; v++) edges += end_of(g, v) - g->higher[v];
        if (edges < density * (size * sc_words(size))) break;
        first = lower;
    }
    return first;
}

sc_core sc_core_of(sc_run *run, const sc_adjacency *g, int density, sc_core_rows held) {
    sc_core core = {.first = lowest_vertex(g, density)};
    const bool by_link = held == SC_NEIGHBOURS_BY_LINK;
    core.words = sc_words(g->n - core.first);
    core.stride = core.words * (by_link ? SC_BOTH : 1);
    core.rows = sc_zeros(run, (g->n - core.first) * core.stride, sizeof *core.rows);
    for (int32_t u = core.first; u < g->n && !sc_failed_or_stopped(run, u + 1, 256); u++)
        for (int64_t k = g->higher[u], end = end_of(g, u); k < end; k++) {
            const int32_t v = g->to[k];
            const int64_t from_u = by_link ? (g->link[k] - 1) * core.words : 0,
                          from_v = by_link ? (sc_reversed(g->link[k]) - 1) * core.words : 0;
            sc_set_bit(sc_core_row(&core, u) + from_u, v - core.first);
            if (held != SC_HIGHER_NEIGHBOURS)
                sc_set_bit(sc_core_row(&core, v) + from_v, u - core.first);
        }
    return core;
}
