#include "conditioned/readings.h"

#include <math.h>

#include "conditioned/forest.h"

enum { VERTICES_BETWEEN_CHECKS = 1 << 10, EDGES_AT_ONCE = 1 << 10 };

int32_t sc_count_components(sc_run *run, const sc_conditioned *model, sc_stub *stubs) {
    sc_stub_graph graph = sc_graph_of(model, stubs);
    sc_forest forest = {0};
    if (model->n_vertices && sc_stub_graph_index(run, &graph)) sc_forest_init(run, &forest, &graph);
    sc_forest_free(&forest);
    sc_stub_graph_free(&graph);
    return forest.outline.n_trees;
}

void sc_total_lengths(sc_run *run, const sc_conditioned *model, const sc_stub *stubs,
                      double *totals) {
    const sc_conditions *conditions = &model->conditions;
    sc_link links[EDGES_AT_ONCE];
    for (int32_t s = 0; s < model->n_stubs && !sc_stopped(run);) {
        /* In short loops of their own, the reads of mates and of positions overlap. */
        int n = 0;
        for (; s < model->n_stubs && n < EDGES_AT_ONCE; s++) {
            links[n] = (sc_link){s, stubs[s].mate, stubs[s].vertex, 0, stubs[s].role};
            n += stubs[s].mate > s;
        }
        for (int i = 0; i < n; i++) links[i].v = stubs[links[i].t].vertex;
        double squares[EDGES_AT_ONCE];
        for (int i = 0; i < n; i++) squares[i] = sc_square_length(conditions, links[i]);
        for (int i = 0; i < n; i++) {
            const int32_t kind = model->roles[links[i].role].kind;
            const int64_t cell = sc_cell_of_length(conditions, kind, squares[i]);
            totals[3 * cell] += 1;
            totals[3 * cell + 1] += sqrt(squares[i]);
            totals[3 * cell + 2] += squares[i];
        }
    }
}

void sc_find_kept(sc_run *run, const sc_conditioned *model, sc_stub *start, sc_stub *stubs,
                  uint8_t *kept) {
    sc_stub_graph then = sc_graph_of(model, start), now = sc_graph_of(model, stubs);
    /* The lists of free stubs are slow to read, and an edge that has a fixed end needs none. */
    bool has_free_edge = false;
    for (int32_t s = model->n_fixed; s < model->n_stubs; s++)
        has_free_edge |= start[s].mate >= model->n_fixed;
    if (!has_free_edge) then.n_stubs = now.n_stubs = model->n_fixed;
    /* One vertex's present stubs, in a linked list for each neighbour, as their numbers plus 1. */
    int32_t *first = sc_zeros(run, model->n_vertices, sizeof *first);
    int32_t *next = sc_alloc(run, model->n_stubs, sizeof *next);
    const bool indexed = sc_stub_graph_index(run, &then) && sc_stub_graph_index(run, &now);
    for (int32_t v = 0; indexed && v < model->n_vertices; v++) {
        if (sc_stopped_every(run, v + 1, VERTICES_BETWEEN_CHECKS)) break;
        SC_EACH_STUB(s, &now, v) {
            next[s] = first[now.neighbour[s]];
            first[now.neighbour[s]] = s + 1;
        }
        SC_EACH_STUB(s, &then, v) {
            int32_t same = first[then.neighbour[s]];
            while (same && stubs[same - 1].role != start[s].role) same = next[same - 1];
            kept[s] = same != 0;
        }
        SC_EACH_STUB(s, &now, v) { first[now.neighbour[s]] = 0; }
    }
    for (int32_t s = then.n_stubs; s < model->n_stubs; s++) kept[s] = kept[start[s].mate];
    sc_stub_graph_free(&then);
    sc_stub_graph_free(&now);
    free(first);
    free(next);
}
