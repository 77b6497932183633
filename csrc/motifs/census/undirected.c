#include "motifs/census/undirected.h"

#include "motifs/census/cliques.h"
#include "motifs/census/cycles.h"
#include "motifs/census/pairs.h"
#include "motifs/census/terms.h"
#include "motifs/census/triangles.h"

/* What the neighbours of a vertex need to know about it. `paths` is the sum of its neighbours'
 * degrees, and `triangles` is the sum over its edges of the triangles on each. */
typedef struct {
    uint64_t degree, paths, triangles;
} vertex_sums;

typedef struct {
    sc_counters *counters;
    int order;
    sc_edge_counts edges;
    uint64_t *values; /* For each entry, the value that the current stage sums. */
    /* For each entry v-u, the sum of the values of the entries v-y over the triangles v, u, y. */
    uint64_t *triangle_sums;
    int stage;
    vertex_sums *vertex_sums; /* Only for counts per vertex, from order 4. */
    uint64_t *cycle_counts;   /* Likewise; see sc_4_cycle_terms. */
} census;

/* Adds to the row of the vertex being visited. No other thread writes to it in these loops. */
#define ADD(term, value) sc_add(c->counters, &row[term], value)

/* Fills `triangle_sums` at both ends of each edge from h to a lower neighbour. */
static void sum_over_triangles(void *context, int32_t h, sc_worker *worker) {
    const census *c = context;
    const sc_adjacency *g = c->counters->graph;
    /* For each neighbour y of h, 1 plus the value of the entry h-y. It is 0 for other vertices. */
    uint64_t *value = worker->scratch[0];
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
        c->triangle_sums[k] = from_h - triangles;
        c->triangle_sums[sc_reverse_entry(g, &c->edges, k)] = from_a;
    }
    for (int64_t k = first; k < g->start[h + 1]; k++) value[g->to[k]] = 0;
}

/* The terms of order 5 that contain a triangle with something attached are computed in stages. A
 * stage gives each entry a value, sums the values over the triangles of each edge, and adds the
 * terms that follow from those sums. Each stage is named after its value. One with AGAIN in its
 * name takes the sums of the stage before it as its values. Totals need only the first stage. */
enum { TRIANGLES, TRIANGLES_AGAIN, DEGREES, DEGREES_AGAIN, TRIANGLES_SQUARED, CYCLES_4, N_STAGES };

static void set_values(void *context, int32_t v, sc_worker *worker) {
    (void)worker;
    const census *c = context;
    const sc_adjacency *g = c->counters->graph;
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
        case CYCLES_4:
            c->values[k] = c->edges.cycles_4[k];
            break;
        default:
            c->values[k] = c->triangle_sums[k];
        }
    }
}

/* Adds the terms of the current stage. For the edge v-u, `near` is the sum over the edges from v
 * to the third vertices of its triangles, and `far` is that over the edges from u. */
static void add_from_triangle_sums(void *context, int32_t v, sc_worker *worker) {
    const census *c = context;
    const sc_adjacency *g = c->counters->graph;
    sc_counter *row = sc_row_for(c->counters, worker, v);
    for (int64_t k = g->start[v]; k < g->start[v + 1]; k++) {
        if (!c->edges.triangles[k]) continue;
        uint64_t t = c->edges.triangles[k], du = (uint64_t)sc_degree(g, g->to[k]);
        sc_count near = c->triangle_sums[k],
                 far = c->triangle_sums[sc_reverse_entry(g, &c->edges, k)];
        switch (c->stage) {
        case TRIANGLES:
            ADD(GEM_CENTRE, near * t);
            if (!c->counters->per_vertex) {
                ADD(KITE_HOLDER, near * du);
                break;
            }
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
        case CYCLES_4:
            ADD(HOUSE_ROOF, far);
        }
    }
}

/* Adds the terms that need only the edges of v: their triangles t, their 4-cycles, and the
 * degrees du of their other ends. */
static void add_local(void *context, int32_t v, sc_worker *worker) {
    const census *c = context;
    const sc_adjacency *g = c->counters->graph;
    sc_counter *row = sc_row_for(c->counters, worker, v);
    bool totals = !c->counters->per_vertex;
    int64_t first = g->start[v], last = g->start[v + 1];
    uint64_t paths = 0, triangles = 0, paws = 0, diamonds = 0;
    sc_count d = (uint64_t)sc_degree(g, v);
    ADD(DEGREE, d);
    if (c->order < 3) return;
    ADD(PATH_3_CENTRE, d * d);
    if (c->order == 3 && (totals || g->oriented)) return;
    for (int64_t k = first; k < last; k++) {
        uint64_t t = c->order > 3 ? c->edges.triangles[k] : 0,
                 du = (uint64_t)sc_degree(g, g->to[k]);
        SC_PREFETCH(g->start + sc_neighbour_at(g, k + SC_ENTRIES_AHEAD));
        paths += du;
        triangles += t;
        paws += t * du;
        diamonds += t * t;
    }
    if (!totals) ADD(PATH_3_END, paths);
    if (c->order < 4) return;
    ADD(PAW_BASE, paws);
    ADD(DIAMOND_SPINE, diamonds);
    ADD(STAR_4_CENTRE, d * d * d);
    ADD(PATH_4_INNER, d * paths);
    if (!totals) {
        ADD(CYCLE_4, c->cycle_counts[v]);
        c->vertex_sums[v] = (vertex_sums){(uint64_t)d, paths, triangles};
    }
    if (c->order < 5) return;
    for (int64_t k = first; k < last; k++) {
        sc_count t = c->edges.triangles[k], du = (uint64_t)sc_degree(g, g->to[k]);
        ADD(CRICKET_BASE, t * du * du);
        ADD(DART_SPINE, t * t * du);
        ADD(BOOK_SPINE, t * t * t);
        ADD(BANNER_SIDE, c->edges.cycles_4[k] * du);
        ADD(HOUSE_EAVE, c->edges.cycles_4[k] * t);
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

/* Adds the terms of v that need its neighbours' vertex_sums. They attach a leaf or a triangle to
 * a motif of three vertices. */
static void add_from_neighbours(void *context, int32_t v, sc_worker *worker) {
    (void)worker;
    const census *c = context;
    const sc_adjacency *g = c->counters->graph;
    sc_counter *row = sc_row(c->counters, v);
    sc_count d = (uint64_t)sc_degree(g, v), stars = 0, paths = 0, paws = 0;
    for (int64_t k = g->start[v]; k < g->start[v + 1]; k++) {
        SC_PREFETCH(c->vertex_sums + sc_neighbour_at(g, k + SC_ENTRIES_AHEAD));
        const vertex_sums other = c->vertex_sums[g->to[k]];
        stars += other.degree * other.degree;
        paths += other.paths;
        paws += other.triangles;
        if (c->order < 5) continue;
        ADD(TADPOLE_BASE, (sc_count)c->edges.triangles[k] * other.paths);
        ADD(BOWTIE_WING, (sc_count)c->edges.triangles[k] * other.triangles);
    }
    ADD(PAW_CENTRE, d * c->vertex_sums[v].triangles);
    ADD(STAR_4_LEAF, stars);
    ADD(PATH_4_END, paths);
    ADD(PAW_TAIL, paws);
}

/* Adds the terms of order 5 that attach a leaf to a motif of order 4. Assumes that the terms of
 * order 4 are complete. */
static void add_leaves(void *context, int32_t v, sc_worker *worker) {
    (void)worker;
    const census *c = context;
    const sc_counters *counters = c->counters;
    const sc_adjacency *g = counters->graph;
    sc_counter *row = sc_row(counters, v);
    for (int i = 0; i < N_ORDER_4; i++)
        ADD(HOLDERS + i, sc_value(counters, &row[ORDER_4 + i]) * (uint64_t)sc_degree(g, v));
    for (int64_t k = g->start[v]; k < g->start[v + 1]; k++)
        for (int i = 0; i < N_ORDER_4; i++)
            ADD(LEAVES + i, sc_value(counters, &sc_row(counters, g->to[k])[ORDER_4 + i]));
}

void sc_undirected_terms(sc_counters *counters, int order) {
    sc_run *run = counters->run;
    if (sc_outcome(run)) return;
    const sc_adjacency *g = counters->graph;
    int64_t entries = g->start[g->n];
    int stages = order < 5 ? 0 : counters->per_vertex ? N_STAGES : 1;
    census c = {.counters = counters, .order = order};
    if (order >= 4) c.edges.triangles = sc_zeros(run, entries, sizeof *c.edges.triangles);
    if (order >= 4 && counters->per_vertex) {
        c.vertex_sums = sc_alloc(run, g->n, sizeof *c.vertex_sums);
        c.cycle_counts = sc_zeros(run, g->n, sizeof *c.cycle_counts);
    }
    if (order == 5) {
        c.edges.cycles_4 = sc_zeros(run, entries, sizeof *c.edges.cycles_4);
        c.edges.back = sc_alloc(run, entries, sizeof *c.edges.back);
        c.values = sc_zeros(run, entries, sizeof *c.values);
        c.triangle_sums = sc_alloc(run, entries, sizeof *c.triangle_sums);
    }

    if (order >= 4) sc_4_cycle_terms(counters, &c.edges, c.cycle_counts);
    if (order == 3 && g->oriented) sc_triangle_terms(counters);
    if (order >= 3 && !g->oriented) sc_clique_terms(counters, order, c.edges.triangles);
    if (order == 5) {
        sc_5_cycle_terms(counters, &c.edges);
        sc_pair_terms(counters, &c.edges);
    }
    sc_visit_vertices(run, g, NULL, add_local, &c);
    for (c.stage = 0; c.stage < stages; c.stage++) {
        sc_visit_vertices(run, g, NULL, set_values, &c);
        sc_visit_vertices(run, g, (size_t[SC_SCRATCHES]){(size_t)g->n * sizeof(uint64_t)},
                          sum_over_triangles, &c);
        sc_visit_vertices(run, g, NULL, add_from_triangle_sums, &c);
    }
    if (counters->per_vertex && order >= 4)
        sc_visit_vertices(run, g, NULL, add_from_neighbours, &c);
    if (counters->per_vertex && order == 5) sc_visit_vertices(run, g, NULL, add_leaves, &c);

    free(c.edges.triangles);
    free(c.edges.back);
    free(c.edges.cycles_4);
    free(c.values);
    free(c.triangle_sums);
    free(c.vertex_sums);
    free(c.cycle_counts);
}
