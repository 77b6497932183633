#include "motifs/listing.h"

/* Listing runs the search twice. The first pass counts the copies of each first vertex, which gives
 * that vertex its own range of rows. The second pass fills the ranges. One worker finds all copies
 * of a first vertex, in a fixed order, so the result does not depend on the threads. */
typedef struct {
    sc_run *run;
    const sc_adjacency *graph;
    const sc_pattern *pattern;
    const int32_t *position;
    int64_t most, *next; /* For each first vertex: its number of copies, and later its next row. */
    int32_t *rows;
    int64_t totals[SC_MAX_THREADS][8]; /* Each worker's count, padded to a cache line. */
} listing;

SC_INLINE int64_t *next_of(const listing *l, const int32_t *placed, const int32_t *candidates) {
    return l->next + (l->pattern->order > l->pattern->n_bulk ? placed : candidates)[0];
}

static void measure_found(void *context, const int32_t *placed, const int32_t *candidates,
                          int32_t n, const sc_worker *worker) {
    listing *l = context;
    sc_count copies = sc_binomial(n, l->pattern->n_bulk);
    if (copies > (sc_count)(l->most - l->totals[worker->index][0])) {
        sc_fail(l->run, SC_GAVE_UP);
        return;
    }
    l->totals[worker->index][0] += (int64_t)copies;
    *next_of(l, placed, candidates) += (int64_t)copies;
}

/* Writes a row for each subset of n_bulk candidates, in lexicographic order. */
static void write_found(void *context, const int32_t *placed, const int32_t *candidates, int32_t n,
                        const sc_worker *worker) {
    (void)worker;
    const listing *l = context;
    const int32_t *vertex = l->graph->vertex, order = l->pattern->order,
                  n_bulk = l->pattern->n_bulk;
    int32_t fixed = order - n_bulk, taken[n_bulk];
    int64_t *next = next_of(l, placed, candidates);
    for (int32_t i = 0; i < n_bulk; i++) taken[i] = i;
    while (!sc_stopped_every(l->run, ++*next, SC_WORK_PER_POLL)) {
        int32_t *row = l->rows + (*next - 1) * order, moved = n_bulk - 1;
        for (int32_t i = 0; i < fixed; i++) row[l->position[i]] = vertex[placed[i]];
        for (int32_t i = 0; i < n_bulk; i++)
            row[l->position[fixed + i]] = vertex[candidates[taken[i]]];
        while (moved >= 0 && taken[moved] == n - n_bulk + moved) moved--;
        if (moved < 0) return;
        for (taken[moved]++; ++moved < n_bulk;) taken[moved] = taken[moved - 1] + 1;
    }
}

sc_list sc_list_copies(sc_run *run, const sc_adjacency *graph, const sc_pattern *pattern,
                       const int32_t *position, int64_t most) {
    listing l = {.run = run, .graph = graph, .pattern = pattern, .position = position};
    l.most = most, l.next = sc_zeros(run, graph->n, sizeof *l.next);
    bool *has_copies = sc_alloc(run, graph->n, sizeof *has_copies);
    sc_find_copies(run, graph, pattern, NULL, measure_found, &l);
    int64_t count = 0;
    for (int32_t v = 0; v < graph->n && !sc_outcome(run); v++) {
        has_copies[v] = l.next[v];
        count += l.next[v];
        l.next[v] = count - l.next[v];
    }
    if (count > most) sc_fail(run, SC_GAVE_UP);
    if (!sc_outcome(run)) l.rows = sc_alloc(run, count * pattern->order, sizeof *l.rows);
    sc_find_copies(run, graph, pattern, has_copies, write_found, &l);
    free(l.next);
    free(has_copies);
    return (sc_list){l.rows, count, count};
}
