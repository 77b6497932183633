#include "microcanonical/mixing/swap_bit_matrix.h"

#include "base/bitset.h"
#include "microcanonical/mixing/proposer.h"

/* The keys of this store are the numbers of its cells. */
typedef struct {
    uint64_t *bits;
    uint32_t planes;  /* The cells of a pair of vertices: one for each layer and direction. */
    uint32_t ordered; /* 1 if the two directions differ, else 0. */
} key_store;

SC_INLINE uint64_t bit_of(uint64_t cell) { return UINT64_C(1) << cell % 64; }
SC_INLINE bool is_taken(const key_store *m, uint64_t cell) {
    return m->bits[cell / 64] >> cell % 64 & 1;
}
SC_INLINE void claim(key_store *m, uint64_t cell) { m->bits[cell / 64] |= bit_of(cell); }
SC_INLINE void release(key_store *m, uint64_t cell) { m->bits[cell / 64] &= ~bit_of(cell); }

#include "microcanonical/mixing/swap_rule.h"

typedef struct {
    sc_proposer proposer;
    key_store matrix;
    int32_t *number; /* For each vertex from the part's least on, one more than its number. */
    int32_t *vertex; /* For each number. */
} bit_matrix_store;

/* The cell of the edge from `vertex` along a link to `other`. Pairs fill a triangle, row by row. */
SC_INLINE uint32_t cell_of(const key_store *m, sc_incidence along, uint32_t vertex,
                           uint32_t other) {
    const uint32_t high = SC_MAX(vertex, other), low = SC_MIN(vertex, other);
    const uint32_t pair = high * (high + 1) / 2 + low;
    if (m->planes == 1) return pair;
    return pair * m->planes + ((uint32_t)along.layer << m->ordered) +
           (m->ordered & (along.leads == (vertex < other)));
}

/* A place with its links at hand. For a pair the sizes are constants, so the loops unroll. */
typedef struct {
    int32_t *row, *slot, order, n_links;
    const sc_incidence *links;
} end;

SC_INLINE end end_at(sc_place at, bool pair) {
    const int32_t *start = at.form->incident_start + at.position;
    return (end){at.row, sc_slot(at), pair ? 2 : at.form->order, pair ? 1 : start[1] - start[0],
                 at.form->incident + (pair ? at.position : start[0])};
}

/* Writes the cells of the links at a place. */
SC_INLINE void list_cells(const key_store *m, end at, uint64_t *cells) {
    const int32_t vertex = *at.slot;
    for (int32_t i = 0; i < at.n_links; i++)
        cells[i] = cell_of(m, at.links[i], vertex, at.row[at.links[i].other]);
}

/* Writes the cells that a place would have with its partner's vertex. Most swaps of large atoms are
 * refused, so this stops and returns false at the first taken cell that cannot be the partner's. */
SC_INLINE bool list_new_cells(const key_store *m, end at, end partner, uint64_t *cells) {
    const int32_t vertex = *partner.slot;
    for (int32_t i = 0; i < at.n_links; i++) {
        const int32_t other = at.row[at.links[i].other];
        cells[i] = cell_of(m, at.links[i], vertex, other);
        if (is_taken(m, cells[i]) && !sc_occurrences(partner.row, partner.order, other))
            return false;
    }
    return true;
}

/* Within one copy, most new cells may be that copy's own, and seeking each among the old ones as
 * swap_rule.h does would take quadratic time. So the old cells are released first. A link between
 * the two places is listed twice, which does no harm to a bit; as its ends change, such a swap is
 * never counted as idle. `before` and `after` each have room for the links of both places. */
SC_INLINE sc_verdict swap_within_copy(key_store *m, end a, end b, uint64_t *before,
                                      uint64_t *after) {
    const int32_t n = a.n_links + b.n_links;
    list_cells(m, a, before);
    list_cells(m, b, before + a.n_links);
    sc_exchange(a.slot, b.slot);
    list_cells(m, a, after);
    list_cells(m, b, after + a.n_links);
    bool idle = n, refused = false;
    for (int32_t i = 0; i < n && idle; i++) idle = is_taken(m, after[i]);
    for (int32_t i = 0; i < a.n_links && idle; i++) idle = a.row + a.links[i].other != b.slot;
    for (int32_t i = 0; i < n; i++) release(m, before[i]);
    for (int32_t i = 0; i < n && !refused; i++) refused = is_taken(m, after[i]);
    if (refused) sc_exchange(a.slot, b.slot);
    for (int32_t i = 0; i < n; i++) claim(m, (refused ? before : after)[i]);
    return refused ? SC_REFUSED : idle ? SC_IDLE : SC_ACCEPTED;
}

SC_INLINE sc_verdict swap_between_copies(key_store *m, end a, end b, uint64_t *before,
                                         uint64_t *after) {
    if (!list_new_cells(m, a, b, after) || !list_new_cells(m, b, a, after + a.n_links) ||
        sc_occurrences(a.row, a.order, *b.slot) | sc_occurrences(b.row, b.order, *a.slot))
        return SC_REFUSED;
    list_cells(m, a, before);
    list_cells(m, b, before + a.n_links);
    return swap_unless_taken(m, a.slot, b.slot, before, after, a.n_links + b.n_links);
}

SC_INLINE void decide_in(key_store matrix, sc_proposer *proposer) {
    uint64_t *before = proposer->state->spare;
    uint64_t *after = before + 2 * proposer->state->plan->max_incident;
    for (sc_proposal *p = proposer->batch, *last = p + proposer->size; p < last; p++) {
        uint64_t pair_before[2], pair_after[2];
        if (p->a.row == p->b.row)
            p->verdict = sc_is_void(p->a, p->b)
                             ? SC_REFUSED
                             : swap_within_copy(&matrix, end_at(p->a, false), end_at(p->b, false),
                                                before, after);
        else if (p->a.form->pair & p->b.form->pair)
            p->verdict = swap_between_copies(&matrix, end_at(p->a, true), end_at(p->b, true),
                                             pair_before, pair_after);
        else
            p->verdict = swap_between_copies(&matrix, end_at(p->a, false), end_at(p->b, false),
                                             before, after);
    }
}

/* The common case of undirected edges in one layer is compiled apart. */
SC_CLONED("avx2")
static void decide_in_one_plane(uint64_t *bits, sc_proposer *proposer) {
    decide_in((key_store){.bits = bits, .planes = 1}, proposer);
}

static void decide(sc_proposer *proposer) {
    const key_store *matrix = &((bit_matrix_store *)proposer)->matrix;
    if (matrix->planes == 1)
        decide_in_one_plane(matrix->bits, proposer);
    else
        decide_in(*matrix, proposer);
}

SC_INLINE void flip_edge(const key_store *m, int32_t from, int32_t to, int32_t layer) {
    const uint32_t cell = cell_of(m, (sc_incidence){.layer = layer, .leads = true}, from, to);
    m->bits[cell / 64] ^= bit_of(cell);
}

/* Flips the bit of every edge, which fills an empty matrix or empties a full one. The slots change
 * from vertices to numbers when the store is opened, and back when it is closed. */
static void flip_all(const bit_matrix_store *store, bool opening) {
    const sc_state *state = store->proposer.state;
    const key_store matrix = store->matrix;
    const int32_t *number = store->number, least = state->part->least_vertex;
    for (int64_t i = 0, done = 0; i < state->part->n_atoms; i++) {
        const int32_t atom = state->plan->atoms[state->part->first_atom + i];
        const sc_place first = sc_place_in(state, atom, 0, 0);
        const sc_form *form = first.form;
        int32_t *row = first.row;
        for (int64_t n = state->plan->model.atoms->copies[atom]; n--; row += form->order) {
            if (sc_stopped_every(state->run, ++done, SC_POLL_LIGHT)) return;
            for (int32_t j = 0; opening && j < form->order; j++)
                row[j] = number[row[j] - least] - 1;
            for (const sc_edge *e = form->links; e < form->links + form->n_keys; e++)
                flip_edge(&matrix, row[e->from], row[e->to], e->layer);
            for (int32_t j = 0; !opening && j < form->order; j++) row[j] = store->vertex[row[j]];
        }
    }
}

static void number_vertices(const sc_state *state, bit_matrix_store *store) {
    const sc_part *part = state->part;
    const sc_pool *pools = state->plan->pools + part->first_pool;
    int32_t n = 0;
    for (const sc_pool *pool = pools; pool < pools + part->n_pools; pool++)
        for (int64_t i = 0; pool->n_stubs && i < pool->n_entries; i++) {
            int32_t *number = &store->number[pool->vertices[i] - part->least_vertex];
            if (*number) continue;
            store->vertex[n] = pool->vertices[i];
            *number = ++n;
        }
    assert(n == part->n_vertices);
}

static void close_store(sc_edge_store *opened) {
    bit_matrix_store *store = (bit_matrix_store *)opened;
    if (!sc_outcome(store->proposer.state->run)) flip_all(store, false);
    free(store->number);
    free(store->vertex);
    sc_close_proposer(opened);
}

static uint32_t count_planes(const sc_plan *plan) {
    return (uint32_t)plan->n_layers << sc_edges_are_ordered(&plan->model);
}

static double count_cells(const sc_plan *plan, const sc_part *part) {
    return 0.5 * part->n_vertices * (part->n_vertices + 1.0) * count_planes(plan);
}

bool sc_bit_matrix_fits(const sc_plan *plan, const sc_part *part) {
    return part->n_vertices &&
           count_cells(plan, part) <=
               SC_MIN(SC_BIT_MATRIX_CELLS, SC_BIT_MATRIX_CELLS_PER_KEY * part->n_keys);
}

sc_edge_store *sc_open_bit_matrix(sc_state *state) {
    const sc_plan *plan = state->plan;
    const sc_part *part = state->part;
    assert(sc_bit_matrix_fits(plan, part));
    bit_matrix_store *store = (bit_matrix_store *)sc_open_proposer(state, sizeof *store, decide);
    if (!store) return NULL;
    const int64_t words = sc_words((int64_t)count_cells(plan, part));
    if (words > state->zero_words.count) {
        free(state->zero_words.items);
        state->zero_words.items = sc_zeros(state->run, words, sizeof(uint64_t));
        state->zero_words.count = state->zero_words.items ? words : 0;
    }
    store->proposer.store.close = close_store;
    store->matrix = (key_store){state->zero_words.items, count_planes(plan),
                                sc_edges_are_ordered(&plan->model)};
    store->number = sc_zeros(state->run, part->vertex_span, sizeof *store->number);
    store->vertex = sc_alloc(state->run, part->n_vertices, sizeof *store->vertex);
    if (sc_outcome(state->run)) {
        close_store(&store->proposer.store);
        return NULL;
    }
    number_vertices(state, store);
    flip_all(store, true);
    state->hash_set_current = false;
    return &store->proposer.store;
}
