#include "microcanonical/vertices.h"

#include <string.h>

#include "base/algorithms.h"
#include "base/shuffle.h"

sc_numbering sc_number_vertices(sc_run *run, const sc_pool *pools, int64_t n_pools) {
    int64_t entries = 1;
    for (int64_t p = 0; p < n_pools; p++) entries += pools[p].vertices ? pools[p].n_entries : 0;
    sc_numbering numbering = {.shift = sc_leading_zeros(2 * (uint64_t)entries)};
    const int64_t n_cells = INT64_C(1) << (64 - numbering.shift);
    if (!(numbering.cells = sc_alloc(run, n_cells, sizeof *numbering.cells))) return numbering;
    memset(numbering.cells, -1, (size_t)n_cells * sizeof *numbering.cells);
    int64_t done = 0;
    for (const sc_pool *pool = pools; pool < pools + n_pools; pool++)
        for (int64_t i = 0; pool->vertices && i < pool->n_entries; i++) {
            if (sc_stopped_every(run, ++done, SC_POLL_LIGHT)) return numbering;
            const uint64_t at = sc_cell_of_vertex(&numbering, pool->vertices[i]);
            numbering.cells[at].vertex = pool->vertices[i];
            if (numbering.cells[at].number < 0) numbering.cells[at].number = numbering.count++;
        }
    return numbering;
}

uint64_t *sc_sign_vertices(sc_run *run, const sc_numbering *numbering, const sc_pool *pools,
                           int64_t n_pools) {
    uint64_t *signatures = sc_zeros(run, numbering->count, sizeof *signatures);
    for (int32_t p = 0; p < n_pools && !sc_outcome(run); p++)
        for (int64_t i = 0; pools[p].vertices && pools[p].n_stubs && i < pools[p].n_entries; i++)
            signatures[sc_number_of(numbering, pools[p].vertices[i])] +=
                sc_edge_hash(p, sc_degree_in(&pools[p], i), true, 0);
    return signatures;
}

int32_t *sc_entries_by_degree(sc_run *run, sc_rng *rng, const sc_pool *pool) {
    const int32_t top = pool->max_degree;
    int32_t *next = sc_zeros(run, top + INT64_C(2), sizeof *next);
    int32_t *entries = next ? sc_alloc(run, pool->n_entries, sizeof *entries) : NULL;
    if (entries) {
        for (int64_t i = 0; i < pool->n_entries; i++) next[top - pool->degrees[i] + 1]++;
        for (int32_t d = 0; d < top; d++) next[d + 1] += next[d];
        for (int32_t i = 0; i < pool->n_entries; i++) entries[next[top - pool->degrees[i]]++] = i;
        for (int32_t d = 0, first = 0; d <= top; first = next[d++])
            sc_shuffle(rng, entries + first, next[d] - first);
    }
    free(next);
    return entries;
}

int32_t sc_entry_of(const sc_pool *pool, int32_t vertex) {
    const int64_t low = SC_LAST_WHERE(i, pool->n_entries, pool->vertices[i] <= vertex);
    return pool->vertices[low] == vertex ? (int32_t)low : -1;
}
