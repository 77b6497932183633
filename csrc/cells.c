#include "cells.h"

enum { MAX_VERTICES = 2048, MAX_CELLS_PER_STUB = 1024 };

/* An edge with u at a position and x at the other has the cell u * near + x * far. Where the two
 * positions are alike, u is the lesser. The diagonal is set, so that loops are refused too. */
typedef struct {
    uint32_t near, far;
    bool ordered;
} layout;

SC_INLINE uint32_t cell_of(layout at, int32_t u, int32_t x) {
    return at.ordered ? (uint32_t)u * at.near + (uint32_t)x * at.far
                      : (uint32_t)SC_MIN(u, x) * at.near + (uint32_t)SC_MAX(u, x);
}

bool *sc_cells_of(const sc_draft *d) {
    const int64_t n = d->plan->model.n_vertices;
    if (!d->part->plain || n > MAX_VERTICES || n * n > MAX_CELLS_PER_STUB * d->part->n_stubs)
        return NULL;
    bool *cells = sc_zeros(d->run, n * n, sizeof *cells);
    if (!cells) return NULL;
    const sc_place first = sc_place_in(d, d->plan->atoms[d->part->first_atom], 0, 0);
    const layout at = {(uint32_t)n, 1, first.form->ordered};
    for (int32_t v = 0; v < n; v++) cells[cell_of(at, v, v)] = true;
    for (const int32_t *row = first.row; row < first.row + d->part->n_stubs; row += 2)
        cells[cell_of(at, row[0], row[1])] = true;
    return cells;
}

SC_INLINE int64_t swap_segment(sc_rng *rng, bool *cells, layout at, int32_t *slots, int64_t copies,
                               int64_t first_copy, int32_t position) {
    int64_t made = 0;
    for (int64_t a = 2 * first_copy + position; a < 2 * copies; a += 4) {
        const int64_t b = at.ordered ? 2 * (int64_t)sc_below(rng, (uint64_t)copies) + position
                                     : (int64_t)sc_below(rng, 2 * (uint64_t)copies);
        const int32_t u = slots[a], x = slots[a ^ 1], v = slots[b], y = slots[b ^ 1];
        const uint32_t first = cell_of(at, v, x), second = cell_of(at, u, y);
        if (cells[first] | cells[second]) continue;
        cells[first] = cells[second] = true;
        cells[cell_of(at, u, x)] = cells[cell_of(at, v, y)] = false;
        slots[a] = v;
        slots[b] = u;
        made++;
    }
    return made;
}

void sc_swap_cells(sc_draft *d, bool *cells, const sc_pool *pool, int64_t round, int64_t *tried,
                   int64_t *made) {
    const int32_t atom = d->plan->atoms[d->part->first_atom];
    const int64_t copies = d->part->n_stubs / 2;
    const uint32_t n = (uint32_t)d->plan->model.n_vertices;
    const sc_place first = sc_place_in(d, atom, 0, 0);
    sc_rng rng = d->rng;
    for (int64_t s = pool->first_segment; s < pool->first_segment + pool->n_segments; s++) {
        const int32_t position = d->plan->segments[s].position;
        const int64_t from = (position + round) % 2, proposed = (copies - from + 1) / 2;
        const layout arcs = {position ? 1 : n, position ? n : 1, true}, edges = {n, 1, false};
        const int64_t accepted =
            first.form->ordered
                ? swap_segment(&rng, cells, arcs, first.row, copies, from, position)
                : swap_segment(&rng, cells, edges, first.row, copies, from, position);
        *tried += proposed;
        *made += accepted;
        d->moves[2 * atom] += proposed;
        d->moves[2 * atom + 1] += accepted;
    }
    d->rng = rng;
}
