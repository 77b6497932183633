#include "local.h"

#include <string.h>

enum { MAX_CELLS = 1 << 22, MAX_CELLS_PER_STUB = 1 << 10, MAX_VERTICES_PER_STUB = 64 };

/* Whether a segment's atom has its other position in the pool too. It is then the next or last. */
static bool is_inside(const sc_plan *plan, const sc_pool *pool, int64_t s) {
    const int64_t twin = plan->segments[s].position ? s - 1 : s + 1;
    return twin >= pool->first_segment && twin < pool->first_segment + pool->n_segments &&
           plan->segments[twin].atom == plan->segments[s].atom;
}

/* The most rows that a pool's matrix can have. The first `width` are for an atom inside it. */
static double count_rows(const sc_plan *plan, const sc_pool *pool) {
    double inside = 0, outside = 0;
    for (int64_t s = pool->first_segment; s < pool->first_segment + pool->n_segments; s++) {
        const sc_segment at = plan->segments[s];
        const int64_t copies = plan->segment_start[s + 1] - plan->segment_start[s];
        if (!is_inside(plan, pool, s))
            outside += copies < 64
                           ? copies
                           : SC_MIN(copies, sc_pool_of(plan, at.atom, 1 - at.position)->n_entries);
        else if (sc_form_of(plan, at.atom)->ordered)
            return MAX_CELLS + 1.0; /* Turning such a copy round is no move here. */
        else
            inside += at.position;
    }
    return SC_MAX(inside, 1) * pool->n_entries + outside;
}

bool sc_local_begin(sc_draft *d, sc_local *local) {
    const sc_pool *pools = d->plan->pools + d->part->first_pool;
    const int64_t n_vertices = d->plan->model.n_vertices;
    if (!d->part->pairs || d->plan->model.rule != SC_DISTINCT_COPIES ||
        n_vertices > MAX_VERTICES_PER_STUB * d->part->n_stubs)
        return false;
    double stubs = 0, rows = 0, cells = 0;
    for (const sc_pool *pool = pools; pool < pools + d->part->n_pools; pool++) {
        const double own = count_rows(d->plan, pool);
        if (own * pool->n_entries > SC_MIN(MAX_CELLS, MAX_CELLS_PER_STUB * pool->n_stubs))
            return false;
        stubs = SC_MAX(stubs, pool->n_stubs);
        rows = SC_MAX(rows, own);
        cells = SC_MAX(cells, own * pool->n_entries);
    }
    local->stubs = sc_alloc(d->run, (int64_t)stubs, sizeof *local->stubs);
    local->ends = sc_alloc(d->run, 2 * (int64_t)stubs, sizeof *local->ends);
    local->row_vertex = sc_alloc(d->run, (int64_t)rows, sizeof *local->row_vertex);
    local->vertices = sc_zeros(d->run, n_vertices, sizeof *local->vertices);
    local->cells = sc_alloc(d->run, (int64_t)cells, sizeof *local->cells);
    return !sc_outcome(d->run);
}

void sc_local_end(sc_local *local) {
    free(local->stubs);
    free(local->ends);
    free(local->row_vertex);
    free(local->vertices);
    free(local->cells);
}

/* A row outside the pool is numbered past every column, so the larger number is the row. */
SC_INLINE int32_t cell_of(const sc_local_stub *stub, int32_t width, int32_t column, int32_t other) {
    return stub->rows + SC_MAX(column, other) * width + SC_MIN(column, other);
}

/* An empty row, in which the cell that would make a loop is taken. */
static void add_row(sc_local *local, const sc_pool *pool, int32_t row, int32_t vertex) {
    const int32_t column = local->vertices[vertex].column;
    bool *cells = memset(local->cells + row * local->width, 0, (size_t)local->width);
    if (column < local->width && pool->vertices[column] == vertex) cells[column] = true;
    local->row_vertex[row] = vertex;
}

void sc_local_load(const sc_draft *d, const sc_pool *pool, sc_local *local) {
    const int32_t n = local->n_stubs = (int32_t)pool->n_stubs;
    const int32_t width = local->width = (int32_t)pool->n_entries;
    local->rounds[0] = local->rounds[1] = 0;
    for (int32_t c = 0; c < width; c++) local->vertices[pool->vertices[c]].column = c;
    int32_t i = 0, next_row = width, inside_rows = -1;
    for (int64_t s = pool->first_segment; s < pool->first_segment + pool->n_segments; s++) {
        const sc_place at =
            sc_place_in(d, d->plan->segments[s].atom, 0, d->plan->segments[s].position);
        const int32_t copies = (int32_t)(d->plan->segment_start[s + 1] - d->plan->segment_start[s]);
        const bool inside = is_inside(d->plan, pool, s);
        if (inside && !at.position) {
            inside_rows = inside_rows < 0 ? 0 : (next_row += width) - width;
            for (int32_t c = 0; c < width; c++)
                add_row(local, pool, inside_rows + c, pool->vertices[c]);
        }
        const int32_t first_row = next_row, offset = !inside ? n : at.position ? -copies : copies;
        for (const int32_t *copy = at.row; copy < at.row + 2 * copies; copy += 2, i++) {
            local->stubs[i] = (sc_local_stub){i + offset, inside ? inside_rows * width : 0, 0};
            local->ends[i] = local->vertices[copy[at.position]].column;
            if (inside) continue;
            const int32_t other = copy[1 - at.position];
            int32_t *row = &local->vertices[other].row;
            if (*row < first_row || *row >= next_row || local->row_vertex[*row] != other)
                add_row(local, pool, *row = next_row++, other);
            local->ends[n + i] = *row;
        }
    }
    for (const sc_local_stub *stub = local->stubs; stub < local->stubs + n; stub++)
        local->cells[cell_of(stub, width, local->ends[stub - local->stubs],
                             local->ends[stub->other])] = true;
}

void sc_local_store(sc_draft *d, const sc_pool *pool, const sc_local *local) {
    for (int64_t s = pool->first_segment, i = 0; s < pool->first_segment + pool->n_segments; s++) {
        const sc_segment segment = d->plan->segments[s];
        int32_t *slot =
            d->slots + d->plan->model.atoms->slot_start[segment.atom] + segment.position;
        int64_t tried = 0, made = 0;
        for (; i < d->plan->segment_start[s + 1] - pool->first_stub; i++, slot += 2) {
            *slot = pool->vertices[local->ends[i]];
            tried += local->rounds[i % 2];
            made += local->stubs[i].made;
        }
        d->moves[2 * (int64_t)segment.atom] += tried;
        d->moves[2 * (int64_t)segment.atom + 1] += made;
    }
}

int64_t sc_local_round(sc_draft *d, sc_local *local, int first) {
    const int32_t n = local->n_stubs, width = local->width;
    sc_local_stub *stubs = local->stubs;
    int32_t *ends = local->ends;
    bool *cells = local->cells;
    sc_rng rng = d->rng;
    int64_t made = 0;
    for (int32_t i = first; i < n; i += 2) {
        const int32_t j = (int32_t)sc_below(&rng, (uint64_t)n);
        const sc_local_stub *a = &stubs[i], *b = &stubs[j];
        const int32_t u = ends[i], x = ends[a->other], v = ends[j], y = ends[b->other];
        const int32_t one = cell_of(a, width, v, x), two = cell_of(b, width, u, y);
        if (cells[one] | cells[two]) continue;
        cells[one] = cells[two] = true;
        cells[cell_of(a, width, u, x)] = cells[cell_of(b, width, v, y)] = false;
        ends[i] = v;
        ends[j] = u;
        stubs[i].made++;
        made++;
    }
    d->rng = rng;
    local->rounds[first]++;
    return made;
}
