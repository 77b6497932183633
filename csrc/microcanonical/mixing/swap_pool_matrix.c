#include "microcanonical/mixing/swap_pool_matrix.h"

#include <math.h>
#include <string.h>

#include "base/bitset.h"

typedef struct {
    int32_t other;      /* Where the other end of its copy is in `ends`. */
    int32_t first_cell; /* Of its atom's rows if both ends are in the pool, and else 0. */
    int64_t accepted;
} matrix_stub;

/* These are never cleared, so a value is valid only if that column or row is the vertex's. */
typedef struct {
    int32_t column, row;
} matrix_vertex;

typedef struct {
    sc_edge_store store;
    sc_state *state;
    const sc_pool *pool; /* The one that was entered last. */
    int32_t n_stubs, n_rows, width;
    int64_t rounds[2]; /* The even and the odd rounds since then. */
    int64_t work;      /* Since the last look for Ctrl-C. */
    matrix_stub *stubs;
    int32_t *ends; /* The column of each stub's vertex, then the rows of ends in other pools. */
    int32_t *row_vertex;
    matrix_vertex *vertices; /* From the least vertex of the part on. */
    int32_t least;
    uint64_t *cells; /* A bit for each, with each row in whole words. */
} pool_matrix;

/* Whether a segment's atom has its other position in the pool too. The segments of an atom's two
 * positions are then adjacent. */
static bool is_inside(const sc_plan *plan, const sc_pool *pool, int64_t s) {
    const int64_t other = plan->segments[s].position ? s - 1 : s + 1;
    return other >= pool->first_segment && other < pool->first_segment + pool->n_segments &&
           plan->segments[other].atom == plan->segments[s].atom;
}

/* The most rows that a pool's matrix can need. An atom inside the pool has a row for each column,
 * and the first such block of rows is always reserved. An arc inside the pool rules the matrix out,
 * because reversing it is not a move of this store. */
static double count_rows(const sc_plan *plan, const sc_pool *pool) {
    double inside = 0, outside = 0;
    for (int64_t s = pool->first_segment; s < pool->first_segment + pool->n_segments; s++) {
        const sc_segment at = plan->segments[s];
        const int64_t copies = sc_segment_size(plan, s);
        if (!is_inside(plan, pool, s)) /* Among many blocks, most atoms have one copy. */
            outside += copies == 1
                           ? 1
                           : SC_MIN(copies, sc_pool_of(plan, at.atom, 1 - at.position)->n_entries);
        else if (sc_form_of(plan, at.atom)->ordered)
            return INFINITY;
        else
            inside += at.position;
    }
    return SC_MAX(inside, 1) * pool->n_entries + outside;
}

static int64_t width_of(const sc_pool *pool) { return 64 * sc_words(pool->n_entries); }

bool sc_pool_matrix_fits(const sc_plan *plan, const sc_part *part) {
    if (!part->pairs || plan->model.rule != SC_DISTINCT_COPIES ||
        sc_span_of(plan, part).size > SC_VERTICES_PER_STUB * part->n_stubs)
        return false;
    const sc_pool *pools = plan->pools + part->first_pool;
    for (const sc_pool *pool = pools; pool < pools + part->n_pools; pool++)
        if (count_rows(plan, pool) * width_of(pool) >
            SC_MIN(SC_POOL_MATRIX_CELLS, SC_POOL_MATRIX_CELLS_PER_STUB * pool->n_stubs))
            return false;
    return true;
}

/* The rows of ends in other pools are numbered past every column, so the larger number is the row.
 */
SC_INLINE uint64_t cell_of(const matrix_stub *stub, int32_t width, int32_t column, int32_t other) {
    return (uint32_t)(stub->first_cell + SC_MAX(column, other) * width + SC_MIN(column, other));
}

/* Adds an empty row. The cell that would make a loop is marked as taken, so swaps avoid it. */
static void add_row(pool_matrix *m, int32_t row, int32_t vertex) {
    const int32_t column = m->vertices[vertex - m->least].column;
    uint64_t *cells = memset(m->cells + row * (m->width / 64), 0, (size_t)m->width / 8);
    if (column < m->pool->n_entries && m->pool->vertices[column] == vertex)
        sc_set_bit(cells, column);
    m->row_vertex[row] = vertex;
}

static void enter_pool(sc_edge_store *store, const sc_pool *pool) {
    pool_matrix *m = (pool_matrix *)store;
    const sc_state *state = m->state;
    const int32_t n = m->n_stubs = (int32_t)pool->n_stubs;
    const int32_t width = m->width = (int32_t)width_of(pool), columns = (int32_t)pool->n_entries;
    m->pool = pool;
    m->rounds[0] = m->rounds[1] = 0;
    for (int32_t c = 0; c < columns; c++) m->vertices[pool->vertices[c] - m->least].column = c;
    int32_t i = 0, next_row = columns, inside_rows = -1;
    for (int64_t s = pool->first_segment; s < pool->first_segment + pool->n_segments; s++) {
        sc_prefetch_segments(state, pool, s);
        const sc_place at = sc_place_in_segment(state, s, 0);
        const int32_t copies = (int32_t)sc_segment_size(state->plan, s);
        const bool inside = is_inside(state->plan, pool, s);
        if (inside && !at.position) {
            inside_rows = inside_rows < 0 ? 0 : (next_row += columns) - columns;
            for (int32_t c = 0; c < columns; c++) add_row(m, inside_rows + c, pool->vertices[c]);
        }
        const int32_t first_row = next_row, offset = !inside ? n : at.position ? -copies : copies;
        for (const int32_t *copy = at.row; copy < at.row + 2 * copies; copy += 2, i++) {
            m->stubs[i] = (matrix_stub){i + offset, inside ? inside_rows * width : 0, 0};
            m->ends[i] = m->vertices[copy[at.position] - m->least].column;
            if (inside) continue;
            const int32_t other = copy[1 - at.position];
            int32_t *row = &m->vertices[other - m->least].row;
            if (*row < first_row || *row >= next_row || m->row_vertex[*row] != other)
                add_row(m, *row = next_row++, other);
            m->ends[n + i] = *row;
        }
    }
    m->n_rows = next_row;
    assert(i == n && next_row <= count_rows(state->plan, pool));
    for (const matrix_stub *stub = m->stubs; stub < m->stubs + n; stub++)
        sc_set_bit(m->cells,
                   (int64_t)cell_of(stub, width, m->ends[stub - m->stubs], m->ends[stub->other]));
}

static void leave_pool(sc_edge_store *store) {
    const pool_matrix *m = (pool_matrix *)store;
    const sc_state *state = m->state;
    const sc_pool *pool = m->pool;
    for (int64_t s = pool->first_segment, i = 0; s < pool->first_segment + pool->n_segments; s++) {
        const sc_segment segment = state->plan->segments[s];
        int32_t *slot =
            state->slots + state->plan->model.atoms->slot_start[segment.atom] + segment.position;
        int64_t proposed = 0, accepted = 0;
        for (; i < state->plan->segment_start[s + 1] - pool->first_stub; i++, slot += 2) {
            *slot = pool->vertices[m->ends[i]];
            proposed += m->rounds[i % 2];
            accepted += m->stubs[i].accepted;
        }
        state->moves[2 * (int64_t)segment.atom] += proposed;
        state->moves[2 * (int64_t)segment.atom + 1] += accepted;
    }
}

/* The cells that a swap of two stubs would fill, and then those that it would empty. */
SC_INLINE void list_cells(const pool_matrix *m, int32_t i, int32_t j, uint64_t cells[4]) {
    const matrix_stub *a = &m->stubs[i], *b = &m->stubs[j];
    const int32_t u = m->ends[i], x = m->ends[a->other], v = m->ends[j], y = m->ends[b->other];
    cells[0] = cell_of(a, m->width, v, x);
    cells[1] = cell_of(b, m->width, u, y);
    cells[2] = cell_of(a, m->width, u, x);
    cells[3] = cell_of(b, m->width, v, y);
}

/* Whether a swap is refused cannot be predicted, so every write is made either way, and changes
 * nothing after a refusal. */
SC_INLINE void propose(const pool_matrix *m, int32_t i, int32_t j) {
    uint64_t changed[4];
    list_cells(m, i, j, changed);
    const uint64_t made =
        !(sc_has_bit(m->cells, (int64_t)changed[0]) + sc_has_bit(m->cells, (int64_t)changed[1]));
    for (int k = 0; k < 4; k++) m->cells[changed[k] >> 6] ^= made << (changed[k] & 63);
    const int32_t u = m->ends[i], v = m->ends[j], change = (u ^ v) & -(int32_t)made;
    m->ends[i] = u ^ change;
    m->ends[j] = v ^ change;
    m->stubs[i].accepted += made;
}

/* Each loop fetches what the next one reads, so that the waits for memory overlap. */
SC_INLINE void prefetch_batch(const pool_matrix *m, int32_t i, const int32_t *partners, int32_t n) {
    for (int32_t k = 0; m->n_stubs > SC_CACHED_STUBS && k < n; k++) {
        SC_PREFETCH_WRITE(m->ends + partners[k]);
        SC_PREFETCH(m->ends + m->stubs[partners[k]].other);
    }
    for (int32_t k = 0; m->n_rows * m->width > SC_CACHED_CELLS && k < n; k++) {
        uint64_t changed[4];
        list_cells(m, i + 2 * k, partners[k], changed);
        for (int c = 0; c < 4; c++) SC_PREFETCH_WRITE(m->cells + (changed[c] >> 6));
    }
}

/* Proposes a swap for every second stub, from `first` on. */
static void run_round(pool_matrix *matrix, int32_t first) {
    const pool_matrix m = *matrix; /* The compiler can keep a local copy's fields in registers. */
    sc_rng rng = m.state->rng;
    int32_t partners[SC_BATCH];
    for (int32_t i = first; i < m.n_stubs; i += 2 * SC_BATCH) {
        const int32_t n = SC_MIN(SC_BATCH, (m.n_stubs - i + 1) / 2);
        for (int32_t k = 0; k < n; k++) partners[k] = (int32_t)sc_below(&rng, (uint64_t)m.n_stubs);
        prefetch_batch(&m, i, partners, n);
        for (int32_t k = 0; k < n; k++) propose(&m, i + 2 * k, partners[k]);
    }
    m.state->rng = rng;
    matrix->rounds[first]++;
}

static void run_rounds(sc_edge_store *store, int64_t first, int64_t last) {
    pool_matrix *m = (pool_matrix *)store;
    for (int64_t round = first;
         round < last && !sc_stopped_after(m->state->run, &m->work, m->n_stubs); round++)
        run_round(m, (int32_t)(round % 2));
}

static void close_store(sc_edge_store *store) {
    pool_matrix *m = (pool_matrix *)store;
    free(m->stubs);
    free(m->ends);
    free(m->row_vertex);
    free(m->vertices);
    free(m->cells);
    free(m);
}

sc_edge_store *sc_open_pool_matrix(sc_state *state) {
    assert(sc_pool_matrix_fits(state->plan, state->part));
    const sc_pool *pools = state->plan->pools + state->part->first_pool;
    int64_t stubs = 0, rows = 0, cells = 0;
    for (const sc_pool *pool = pools; pool < pools + state->part->n_pools; pool++) {
        const int64_t own = (int64_t)count_rows(state->plan, pool);
        stubs = SC_MAX(stubs, pool->n_stubs);
        rows = SC_MAX(rows, own);
        cells = SC_MAX(cells, own * width_of(pool));
    }
    const sc_span vertices = sc_span_of(state->plan, state->part);
    sc_run *run = state->run;
    pool_matrix *m = sc_alloc(run, 1, sizeof *m);
    if (!m) return NULL;
    *m = (pool_matrix){
        .store = {enter_pool, run_rounds, leave_pool, close_store},
        .state = state,
        .stubs = sc_alloc(run, stubs, sizeof *m->stubs),
        .ends = sc_alloc(run, 2 * stubs, sizeof *m->ends),
        .row_vertex = sc_alloc(run, rows, sizeof *m->row_vertex),
        .vertices = sc_zeros(run, vertices.size, sizeof *m->vertices),
        .least = vertices.least,
        .cells = sc_alloc(run, cells / 64, sizeof *m->cells),
    };
    state->hash_set_current = false;
    if (!sc_outcome(run)) return &m->store;
    close_store(&m->store);
    return NULL;
}
