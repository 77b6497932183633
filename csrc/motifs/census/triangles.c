#include "motifs/census/triangles.h"

#include <string.h>

#include "motifs/census/core.h"
#include "motifs/census/terms.h"

/* A worker's scratch arrays. */
enum {
    MARKS, /* u + 1 at each higher neighbour of the current vertex u. */
    ENDS,  /* The lists of those neighbours, one after another. */
};
enum { BLOCK = 16 }; /* Entries copied at once: one cache line. It must not exceed SC_PADDING. */

typedef struct {
    sc_counters *counters;
    sc_core core; /* Its rows hold the higher neighbours, or per vertex all neighbours. */
    struct {
        uint64_t paths, twice; /* The term PATH_3_END, and twice the term TRIANGLE. */
    } *sums;                   /* For each vertex; NULL for totals. */
} triangles;

SC_INLINE uint64_t count_by_rows(const triangles *t, int32_t u) {
    const sc_adjacency *g = t->counters->graph;
    const int64_t skipped = (u - t->core.first) / 64, words = t->core.words - skipped;
    const uint64_t *own = sc_core_row(&t->core, u) + skipped;
    uint64_t count = 0;
    for (int64_t k = g->higher[u]; k < g->higher[u + 1]; k++)
        count += sc_in_both(own, sc_core_row(&t->core, g->to[k]) + skipped, words);
    return count;
}

/* Counts the triangles at a vertex outside the core. A loop over each short list would end in a
 * mispredicted branch. So the lists are first concatenated, in blocks of a fixed size, and then
 * scanned in one loop. */
SC_INLINE uint64_t count_by_marks(const sc_adjacency *g, int32_t u, sc_worker *worker) {
    const int32_t *to = g->to;
    const int64_t *higher = g->higher;
    int32_t *marks = worker->scratch[MARKS], *ends = worker->scratch[ENDS];
    int64_t count = 0, n_ends = 0;
    for (int64_t k = higher[u], last = higher[u + 1]; k < last; k++) {
        SC_PREFETCH(higher + to[k + SC_PADDING]);
        SC_PREFETCH(to + higher[to[k + SC_PADDING / 2]]);
        const int32_t v = to[k], *list = to + higher[v];
        int64_t length = higher[v + 1] - higher[v], copied = 0;
        marks[v] = u + 1;
        do memcpy(ends + n_ends + copied, list + copied, BLOCK * sizeof *list);
        while ((copied += BLOCK) < length);
        n_ends += length;
    }
    for (int64_t j = 0; j < n_ends; j++) count += marks[ends[j]] == u + 1;
    return (uint64_t)count;
}

SC_COUNTS_BITS static void visit_lowest(void *context, int32_t u, sc_worker *worker) {
    const triangles *t = context;
    const sc_adjacency *g = t->counters->graph;
    if (g->higher[u + 1] - g->higher[u] < 2) return;
    uint64_t count = u >= t->core.first ? count_by_rows(t, u) : count_by_marks(g, u, worker);
    sc_add_at(t->counters, worker, u, TRIANGLE, count);
}

/* Adds to the sums of u and its higher neighbours. A triangle in the core is met at each of its
 * edges, which adds 1 to both ends. Any other is met once, from its lowest vertex. */
SC_COUNTS_BITS static void visit_for_vertices(void *context, int32_t u, sc_worker *worker) {
    const triangles *t = context;
    const sc_adjacency *g = t->counters->graph;
    const int32_t *to = g->to;
    const int64_t *higher = g->higher, first = higher[u], last = higher[u + 1];
    int32_t *marks = worker->scratch[MARKS], *hits = worker->scratch[ENDS];
    uint64_t paths = 0, twice = 0;
    for (int64_t k = first; k < last; k++) marks[to[k]] = u + 1;
    for (int64_t k = first; k < last; k++) {
        SC_PREFETCH(higher + to[k + SC_PADDING]), SC_PREFETCH(g->start + to[k + SC_PADDING]);
        SC_PREFETCH(to + higher[to[k + SC_PADDING / 2]]);
        SC_PREFETCH_WRITE(t->sums + to[k + SC_PADDING / 2]);
        const int32_t v = to[k];
        uint64_t own = 0;
        if (u >= t->core.first) {
            own = sc_in_both(sc_core_row(&t->core, u), sc_core_row(&t->core, v), t->core.words);
        } else if (last - first > 1) {
            int32_t n = 0;
            for (int64_t j = higher[v]; j < higher[v + 1]; j++)
                n += marks[hits[n] = to[j]] == u + 1;
            own = 2 * (uint64_t)n;
            while (n--) sc_add_word(t->counters, &t->sums[hits[n]].twice, 2);
        }
        paths += (uint64_t)sc_degree(g, v), twice += own;
        sc_add_word(t->counters, &t->sums[v].paths, (uint64_t)sc_degree(g, u));
        if (own) sc_add_word(t->counters, &t->sums[v].twice, own);
    }
    sc_add_word(t->counters, &t->sums[u].paths, paths);
    sc_add_word(t->counters, &t->sums[u].twice, twice);
}

void sc_triangle_terms(sc_counters *counters) {
    const sc_adjacency *g = counters->graph;
    const sc_core_rows held = counters->per_vertex ? SC_ALL_NEIGHBOURS : SC_HIGHER_NEIGHBOURS;
    triangles t = {counters, sc_core_of(counters->run, g, SC_CORE_FOR_TRIANGLES, held), NULL};
    int64_t ends = SC_MIN((int64_t)g->max_higher * g->max_higher, g->higher[g->n]) + BLOCK;
    size_t bytes[SC_SCRATCHES] = {
        [MARKS] = (size_t)g->n * sizeof(int32_t),
        [ENDS] = (size_t)ends * sizeof(int32_t),
    };
    if (counters->per_vertex) t.sums = sc_zeros(counters->run, g->n, sizeof *t.sums);
    sc_visit_vertices(counters->run, g, bytes, t.sums ? visit_for_vertices : visit_lowest, &t);
    for (int32_t v = 0; t.sums && v < g->n; v++) {
        sc_row(counters, v)[PATH_3_END] = t.sums[v].paths;
        sc_row(counters, v)[TRIANGLE] = t.sums[v].twice / 2;
    }
    free(t.core.rows);
    free(t.sums);
}
