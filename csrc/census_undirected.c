#include "census_undirected.h"

#include "census_cliques.h"
#include "census_cycles.h"
#include "census_pairs.h"
#include "census_terms.h"

static const int FIRST_TERM[] = {[3] = ORDER_3, ORDER_4, ORDER_5};

typedef struct {
    sc_tally *tally;
    int order;
    sc_edge_counts edges;
    uint64_t *values; /* For each entry v-u: what `visit_spread` sums, */
    uint64_t *spread; /* and the sum of the values of v-y over the triangles v, u, y. */
    int stage;
} census;

/* The sweeps that have one vertex write to its own row alone. */
#define ADD(term, value) sc_add(&row[term], value)

static void visit_spread(void *context, int32_t h, sc_worker *worker) {
    const census *c = context;
    const sc_network *g = c->tally->network;
    uint64_t *value = worker->scratch[0]; /* One more than that of the edge from h, or 0. */
    int64_t first = g->start[h];
    while (first < g->higher[h] && !c->edges.triangles[first]) first++;
    if (first == g->higher[h]) return;
    for (int64_t k = first; k < g->start[h + 1]; k++) value[g->to[k]] = c->values[k] + 1;
    for (int64_t k = first; k < g->higher[h]; k++) {
        uint64_t from_h = 0, from_a = 0, triangles = c->edges.triangles[k];
        if (!triangles) continue;
        for (int64_t a = g->to[k], j = g->start[a]; j < g->start[a + 1]; j++) {
            from_h += value[g->to[j]];
            from_a += c->values[j] & -(uint64_t)(value[g->to[j]] != 0);
        }
        c->spread[k] = from_h - triangles;
        c->spread[sc_mirror(g, &c->edges, k)] = from_a;
    }
    for (int64_t k = first; k < g->start[h + 1]; k++) value[g->to[k]] = 0;
}

/* What is summed over the triangles of each edge, in turn. A stage with AGAIN in its name sums
 * what the one before it gave. */
enum { TRIANGLES, TRIANGLES_AGAIN, DEGREES, DEGREES_AGAIN, TRIANGLES_SQUARED, SQUARES, N_STAGES };

static void set_values(void *context, int32_t v, sc_worker *worker) {
    (void)worker;
    const census *c = context;
    const sc_network *g = c->tally->network;
    for (int64_t k = g->start[v]; k < g->start[v + 1]; k++) {
        uint64_t t = c->edges.triangles[k];
        if (!t) continue;
        switch (c->stage) {
        case TRIANGLES:
            c->values[k] = t;
            break;
        case DEGREES:
            c->values[k] = (uint64_t)sc_degree(g, g->to[k]);
            break;
        case TRIANGLES_SQUARED:
            c->values[k] = t * t;
            break;
        case SQUARES:
            c->values[k] = c->edges.squares[k];
            break;
        default:
            c->values[k] = c->spread[k];
        }
    }
}

static void add_spread(void *context, int32_t v, sc_worker *worker) {
    const census *c = context;
    const sc_network *g = c->tally->network;
    sc_cell *row = sc_row_for(c->tally, worker, v);
    for (int64_t k = g->start[v]; k < g->start[v + 1]; k++) {
        if (!c->edges.triangles[k]) continue;
        uint64_t t = c->edges.triangles[k], du = (uint64_t)sc_degree(g, g->to[k]);
        sc_count near = c->spread[k], far = c->spread[sc_mirror(g, &c->edges, k)];
        switch (c->stage) {
        case TRIANGLES:
            if (c->order == 5) ADD(GEM_CENTRE, near * t);
            if (c->tally->per_vertex)
                ADD(DIAMOND_TIP, far);
            else
                ADD(KITE_HOLDER, near * du);
            if (c->order < 5 || !c->tally->per_vertex) break;
            ADD(GEM_INNER, far * t);
            ADD(DART_TIP, far * du);
            break;
        case TRIANGLES_AGAIN:
            ADD(GEM_END, far);
            break;
        case DEGREES:
            ADD(BULL_CHIN, near * du);
            ADD(KITE_SPINE, near * t);
            break;
        case DEGREES_AGAIN:
            ADD(KITE_TIP, far);
            break;
        case TRIANGLES_SQUARED:
            ADD(BOOK_PAGE, far);
            break;
        case SQUARES:
            ADD(HOUSE_ROOF, far);
        }
    }
}

/* The terms that a vertex reads off its own edges. */
static void add_local(void *context, int32_t v, sc_worker *worker) {
    const census *c = context;
    const sc_network *g = c->tally->network;
    sc_cell *row = sc_row_for(c->tally, worker, v);
    bool totals = !c->tally->per_vertex;
    int64_t first = g->start[v], last = g->start[v + 1];
    uint64_t paths = 0, triangles = 0, paws = 0, diamonds = 0;
    sc_count d = (uint64_t)sc_degree(g, v);
    ADD(DEGREE, d);
    if (c->order < 3) return;
    ADD(PATH_3_CENTRE, d * d);
    if (c->order == 3 && totals) return;
    for (int64_t k = first; k < last; k++) {
        uint64_t t = c->order > 3 ? c->edges.triangles[k] : 0,
                 du = (uint64_t)sc_degree(g, g->to[k]);
        paths += du;
        triangles += t;
        paws += t * du;
        diamonds += t * t;
    }
    if (!totals) ADD(PATH_3_END, paths);
    if (c->order < 4) return;
    ADD(PAW_BASE, paws);
    ADD(DIAMOND_SPINE, diamonds);
    if (totals) {
        ADD(STAR_4_CENTRE, d * d * d);
        ADD(PATH_4_INNER, d * paths);
    }
    if (c->order < 5) return;
    for (int64_t k = first; k < last; k++) {
        sc_count t = c->edges.triangles[k], du = (uint64_t)sc_degree(g, g->to[k]);
        ADD(CRICKET_BASE, t * du * du);
        ADD(DART_SPINE, t * t * du);
        ADD(BOOK_SPINE, t * t * t);
        ADD(BANNER_SIDE, c->edges.squares[k] * du);
        ADD(HOUSE_EAVE, c->edges.squares[k] * t);
    }
    ADD(PATH_5_CENTRE, (sc_count)paths * paths);
    ADD(TADPOLE_JOINT, (sc_count)triangles * paths);
    ADD(BOWTIE_CENTRE, (sc_count)triangles * triangles);
    if (totals) {
        ADD(STAR_5_CENTRE, d * d * d * d);
        ADD(FORK_CENTRE, d * d * paths);
        ADD(BULL_HOLDER, d * paws);
    }
}

/* The terms of an order that follow from the finished terms of v and of its neighbours. */
SC_INLINE void add_leaves(const census *c, int32_t v, int order) {
    const sc_network *g = c->tally->network;
    sc_cell *row = sc_row(c->tally, v);
    int smaller = FIRST_TERM[order - 1], holders = FIRST_TERM[order], n = holders - smaller;
    sc_count sums[ORDER_5 - ORDER_4] = {0};
    for (int64_t k = g->start[v]; k < g->start[v + 1]; k++) {
        const sc_cell *later = sc_row(c->tally, g->to[SC_MIN(k + 16, g->start[g->n] - 1)]);
        __builtin_prefetch(later + smaller);
        __builtin_prefetch(later + holders - 1);
        const sc_cell *other = sc_row(c->tally, g->to[k]);
        for (int i = 0; i < n; i++) sums[i] += sc_value(other[smaller + i]);
        if (order < 5) continue;
        ADD(TADPOLE_BASE, c->edges.triangles[k] * sc_value(other[PATH_3_END]));
        ADD(BOWTIE_WING, c->edges.triangles[k] * sc_value(other[TRIANGLE]));
    }
    for (int i = 0; i < n; i++) {
        ADD(holders + i, sc_value(row[smaller + i]) * (uint64_t)sc_degree(g, v));
        ADD(holders + n + i, sums[i]);
    }
}

static void visit_leaves(void *context, int32_t v, sc_worker *worker) {
    (void)worker;
    const census *c = context;
    if (c->stage == 4)
        add_leaves(c, v, 4);
    else
        add_leaves(c, v, 5);
}

void sc_undirected_terms(sc_tally *tally, int order) {
    sc_run *run = tally->run;
    if (sc_outcome(run)) return;
    const sc_network *g = tally->network;
    int64_t entries = g->start[g->n];
    int stages = order == 5 && tally->per_vertex ? N_STAGES : order + tally->per_vertex >= 5;
    census c = {.tally = tally, .order = order};
    if (order >= 4) c.edges.triangles = sc_zeros(run, entries, sizeof *c.edges.triangles);
    if (order == 5) c.edges.squares = sc_zeros(run, entries, sizeof *c.edges.squares);
    if (stages) {
        c.edges.back = sc_alloc(run, entries, sizeof *c.edges.back);
        c.values = sc_zeros(run, entries, sizeof *c.values);
        c.spread = sc_alloc(run, entries, sizeof *c.spread);
    }

    if (order >= 4) sc_square_terms(tally, &c.edges);
    if (order >= 3) sc_clique_terms(tally, order, c.edges.triangles);
    if (order == 5) {
        sc_pentagon_terms(tally, &c.edges);
        sc_pair_terms(tally, &c.edges);
    }
    sc_sweep(run, g, NULL, add_local, &c);
    for (c.stage = 0; c.stage < stages; c.stage++) {
        sc_sweep(run, g, NULL, set_values, &c);
        sc_sweep(run, g, (size_t[SC_SCRATCHES]){(size_t)g->n * sizeof(uint64_t)}, visit_spread, &c);
        sc_sweep(run, g, NULL, add_spread, &c);
    }
    for (c.stage = 4; tally->per_vertex && c.stage <= order; c.stage++)
        sc_sweep(run, g, NULL, visit_leaves, &c);

    free(c.edges.triangles);
    free(c.edges.back);
    free(c.edges.squares);
    free(c.values);
    free(c.spread);
}
