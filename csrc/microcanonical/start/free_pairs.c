#include "microcanonical/start/free_pairs.h"

#include <string.h>

/* How the possible copies are numbered. They are the cells of a matrix, row by row. */
typedef enum {
    RECTANGLE,   /* A row for each vertex of one pool, and a column for each of the other. */
    NO_DIAGONAL, /* The same with one set of vertices, each row without its own column. */
    TRIANGLE,    /* Each row has the later columns, and before them a short row from the bottom. */
} numbering;

typedef struct {
    int64_t first_cell, n_cells, first_copy;
    int32_t copies;
    int32_t index; /* Of its atom in the part. */
    numbering numbering;
    bool has_loop;
} band;

typedef struct {
    const sc_state *state;
    band *bands;
    int64_t n_bands, n_tasks;
    int32_t most_copies; /* In any band. */
    uint64_t seed;
} drawing;

typedef struct {
    double good, bad, draws;
} urn;

/* Adds the weights of the hypergeometric distribution from `mode` on, in one direction, until they
 * pass `limit` or are lost in rounding. Returns the last number of good draws that it came to. */
static int64_t add_weights(urn u, int64_t mode, int step, double limit, double *sum) {
    double k = (double)mode, total = *sum;
    for (double weight = 1; total <= limit; k += step) {
        const double low = step > 0 ? k : k - 1;
        const double up = (u.good - low) * (u.draws - low),
                     down = (low + 1) * (u.bad - u.draws + low + 1);
        weight *= step > 0 ? up / down : down / up;
        if (weight < 0x1p-53) break;
        total += weight;
    }
    *sum = total;
    return (int64_t)k;
}

/* The number of good items among `draws` that are taken without replacement. */
static int64_t hypergeometric(sc_rng *rng, int64_t good, int64_t bad, int64_t draws) {
    const urn u = {(double)good, (double)bad, (double)draws};
    const int64_t mode = (int64_t)((u.draws + 1) * (u.good + 1) / (u.good + u.bad + 2));
    double total = 1, sum = 1;
    add_weights(u, mode, 1, 0x1p53, &total);
    add_weights(u, mode, -1, 0x1p53, &total);
    const double limit = sc_uniform(rng) * total;
    const int64_t above = add_weights(u, mode, 1, limit, &sum);
    return sum > limit ? above : add_weights(u, mode, -1, limit, &sum);
}

static int32_t atom_of(const sc_state *state, int64_t index) {
    return state->plan->atoms[state->part->first_atom + index];
}

static bool have_equal_vertices(const sc_pool *a, const sc_pool *b) {
    if (a->n_entries != b->n_entries) return false;
    return !a->vertices || !b->vertices || a == b ||
           !memcmp(a->vertices, b->vertices, (size_t)a->n_entries * sizeof *a->vertices);
}

/* Lists the bands of one atom, unless it has more copies than are possible. */
static bool add_bands(sc_state *state, int32_t index, sc_list *bands) {
    const int32_t atom = atom_of(state, index);
    const sc_pool *a = sc_pool_of(state->plan, atom, 0), *b = sc_pool_of(state->plan, atom, 1);
    const numbering kind = !have_equal_vertices(a, b)               ? RECTANGLE
                           : sc_form_of(state->plan, atom)->ordered ? NO_DIAGONAL
                                                                    : TRIANGLE;
    const int64_t copies = state->plan->model.atoms->copies[atom],
                  cells = a->n_entries * (b->n_entries - (kind != RECTANGLE)) >> (kind == TRIANGLE);
    if (copies > cells) return false;
    const int64_t size = SC_CEIL_DIV(cells, SC_CEIL_DIV(copies, SC_BAND_COPIES));
    for (int64_t cell = 0, copy = 0; copy < copies; cell += size) {
        const int64_t after = cells - cell - size;
        const int64_t own =
            after > 0 ? hypergeometric(&state->rng, size, after, copies - copy) : copies - copy;
        band *added = sc_append(state->run, bands, sizeof *added);
        if (!added) return false;
        *added = (band){cell, SC_MIN(size, cells - cell), copy, (int32_t)own, index, kind};
        copy += own;
        if (sc_stopped_every(state->run, bands->count, SC_POLL_HEAVY)) return false;
    }
    return true;
}

/* The size, less one, of a hash table for so many copies. It is mostly empty, so that a look-up
 * seldom takes a second step. */
static uint64_t mask_for(int32_t copies) {
    return ~UINT64_C(0) >> sc_leading_zeros(6 * (uint64_t)copies + 1);
}

/* Chooses distinct cells by Floyd's algorithm: the range grows by one cell with each draw, and a
 * draw that repeats an earlier one takes that new cell. `table` holds places in `cells`, plus 1. */
static void choose_cells(sc_rng *stream, const band *own, uint64_t *cells, uint16_t *table) {
    sc_rng rng = *stream;
    const int32_t copies = own->copies;
    const uint64_t mask = mask_for(copies), first_new = (uint64_t)(own->n_cells - copies);
    memset(table, 0, (mask + 1) * sizeof *table);
    for (int32_t i = 0; i < copies; i++) {
        uint64_t cell = sc_below(&rng, first_new + i + 1), at = cell & mask;
        while (table[at])
            at = (cells[table[at] - 1] == cell ? cell = first_new + i : at + 1) & mask;
        cells[i] = cell;
        table[at] = (uint16_t)(i + 1);
    }
    *stream = rng;
}

/* Writes the two entries of each cell. It divides by multiplying, which may be one short. */
SC_INLINE void write_entries(const band *own, numbering kind, uint64_t n_columns,
                             const uint64_t *cells, int32_t *rows) {
    const uint64_t width = n_columns - (kind == NO_DIAGONAL), inverse = UINT64_MAX / width,
                   first = (uint64_t)own->first_cell;
    for (int32_t i = 0, copies = own->copies; i < copies; i++) {
        uint64_t row = sc_high_product(first + cells[i], inverse);
        row += first + cells[i] - row * width >= width;
        const uint64_t column = first + cells[i] - row * width;
        const uint64_t folded = -(uint64_t)(kind == TRIANGLE && column <= row);
        rows[2 * i] = (int32_t)((row ^ folded) + (folded & (width - 1)));
        rows[2 * i + 1] = (int32_t)((column ^ folded) + (folded & width) +
                                    (kind == NO_DIAGONAL && column >= row));
    }
}

static void write_copies(const sc_state *state, band *own, const uint64_t *cells) {
    const int32_t atom = atom_of(state, own->index);
    const sc_pool *a = sc_pool_of(state->plan, atom, 0), *b = sc_pool_of(state->plan, atom, 1);
    int32_t *rows = sc_place_in(state, atom, own->first_copy, 0).row;
    const uint64_t n_columns = (uint64_t)b->n_entries;
    if (own->numbering == TRIANGLE)
        write_entries(own, TRIANGLE, n_columns, cells, rows);
    else if (own->numbering == NO_DIAGONAL)
        write_entries(own, NO_DIAGONAL, n_columns, cells, rows);
    else
        write_entries(own, RECTANGLE, n_columns, cells, rows);
    if (!a->vertices && !b->vertices) return;
    for (int32_t *row = rows; row < rows + 2 * own->copies; row += 2) {
        row[0] = sc_vertex_at(a, (uint64_t)row[0]);
        row[1] = sc_vertex_at(b, (uint64_t)row[1]);
        own->has_loop |= row[0] == row[1];
    }
}

static void draw_bands(void *context, int64_t task, int worker) {
    const drawing *d = context;
    sc_run *run = d->state->run;
    sc_rng rng = sc_stream(d->seed, (uint64_t)task);
    uint64_t *cells = sc_alloc(run, d->most_copies, sizeof *cells);
    uint16_t *table = sc_alloc(run, (int64_t)mask_for(d->most_copies) + 1, sizeof *table);
    for (int64_t i = d->n_bands * task / d->n_tasks;
         cells && table && i < d->n_bands * (task + 1) / d->n_tasks; i++) {
        choose_cells(&rng, &d->bands[i], cells, table);
        write_copies(d->state, &d->bands[i], cells);
    }
    free(cells);
    free(table);
    (void)worker;
}

void sc_draw_free_pairs(sc_state *state, bool *drawn) {
    sc_list bands = {0};
    for (int32_t i = 0; i < state->part->n_atoms && !sc_outcome(state->run); i++)
        drawn[i] = sc_form_of(state->plan, atom_of(state, i))->pair && add_bands(state, i, &bands);
    drawing d = {state, bands.items, bands.count,
                 SC_MIN(bands.count, SC_CEIL_DIV(state->part->n_stubs, SC_TASK_STUBS)),
                 .seed = sc_bits(&state->rng)};
    for (int64_t i = 0; i < d.n_bands; i++)
        d.most_copies = SC_MAX(d.most_copies, d.bands[i].copies);
    assert(d.most_copies < UINT16_MAX);
    sc_parallel(state->run, d.n_tasks, draw_bands, &d);
    for (int64_t i = 0; i < d.n_bands; i++) drawn[d.bands[i].index] &= !d.bands[i].has_loop;
    free(bands.items);
}
