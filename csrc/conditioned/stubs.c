#include "conditioned/stubs.h"

/* All vertices get rows for triangles if those fit the cache, and are quick to clear. */
enum { CACHED_CELLS = 1 << 22, CACHED_CELLS_PER_STUB = 1 << 10 };
/* Otherwise a vertex gets one if its list is long, as far as this much memory goes. */
enum { LONG_LIST = 64, CELLS_PER_STUB = 16 };
enum { STUBS_BETWEEN_CHECKS = 1 << 16 };

static void enlist(sc_stub_graph *graph, int32_t stub) {
    int32_t *head = &graph->head[graph->stubs[stub].vertex];
    graph->next[stub] = *head;
    graph->previous[stub] = SC_NO_STUB;
    if (*head != SC_NO_STUB) graph->previous[*head] = stub;
    *head = stub;
}

static int64_t count_from_degree(const sc_stub_graph *graph, int64_t least) {
    int64_t count = 0;
    for (int32_t v = 0; v < graph->n_vertices; v++) count += sc_fixed_degree(graph, v) >= least;
    return count;
}

/* The least degree of a vertex that gets a row. A repeat is sought in the shorter of two lists,
 * so without triangles rows pay only in a dense graph. */
static int64_t least_degree_with_row(const sc_stub_graph *graph, bool for_triangles) {
    const int64_t n = graph->n_vertices, cells = n * (n + 1), n_stubs = graph->n_stubs;
    const int64_t most_rows = CELLS_PER_STUB * n_stubs / (n + 1);
    if (!for_triangles) return n <= most_rows && n_stubs >= LONG_LIST * n ? 0 : INT64_MAX;
    if (cells <= CACHED_CELLS && cells / CACHED_CELLS_PER_STUB <= n_stubs) return 0;
    int64_t least = LONG_LIST;
    while (count_from_degree(graph, least) > most_rows) least += least / 2;
    return least;
}

bool sc_stub_graph_add_rows(sc_run *run, sc_stub_graph *graph, bool for_triangles) {
    const int64_t least_degree = least_degree_with_row(graph, for_triangles);
    const int64_t n_rows = count_from_degree(graph, least_degree);
    const int64_t width = (int64_t)graph->n_vertices + 1;
    if (!n_rows) return true;
    graph->joins = sc_alloc(run, graph->n_vertices, sizeof *graph->joins);
    graph->cells = sc_zeros(run, n_rows * width, sizeof *graph->cells);
    if (sc_outcome(run)) return false;
    for (int32_t v = 0, row = 0; v < graph->n_vertices; v++)
        graph->joins[v] =
            sc_fixed_degree(graph, v) < least_degree ? NULL : graph->cells + width * row++;
    for (int32_t s = 0; s < graph->n_stubs; s++) {
        uint16_t *row = graph->joins[graph->stubs[s].vertex];
        if (row) row[graph->neighbour[s]]++;
    }
    return true;
}

bool sc_stub_graph_index(sc_run *run, sc_stub_graph *graph) {
    graph->neighbour = sc_zeros(run, (int64_t)graph->n_stubs + SC_SCAN, sizeof(int32_t));
    if (graph->n_fixed < graph->n_stubs) {
        graph->head = sc_alloc(run, graph->n_vertices, sizeof(int32_t));
        graph->next = sc_alloc(run, graph->n_stubs, sizeof(int32_t));
        graph->previous = sc_alloc(run, graph->n_stubs, sizeof(int32_t));
    }
    if (sc_outcome(run)) return false;
    for (int32_t v = 0; graph->head && v < graph->n_vertices; v++) graph->head[v] = SC_NO_STUB;
    for (int32_t s = 0; s < graph->n_stubs; s++) {
        if (sc_stopped_every(run, s + 1, STUBS_BETWEEN_CHECKS)) return false;
        graph->neighbour[s] = graph->stubs[graph->stubs[s].mate].vertex;
        if (s >= graph->n_fixed) enlist(graph, s);
    }
    return true;
}

void sc_stub_graph_free(sc_stub_graph *graph) {
    free(graph->neighbour);
    free(graph->joins);
    free(graph->cells);
    free(graph->head);
    free(graph->next);
    free(graph->previous);
}

void sc_move_stub(sc_stub_graph *graph, int32_t stub, int32_t vertex) {
    const int32_t before = graph->previous[stub], after = graph->next[stub];
    if (before == SC_NO_STUB)
        graph->head[graph->stubs[stub].vertex] = after;
    else
        graph->next[before] = after;
    if (after != SC_NO_STUB) graph->previous[after] = before;
    graph->stubs[stub].vertex = vertex;
    enlist(graph, stub);
}

void sc_write_copies(const sc_role *roles, const sc_stub *stubs, int32_t n_stubs,
                     int64_t *next_slot, int32_t *slots) {
    for (int32_t s = 0; s < n_stubs; s++) {
        const sc_stub own = stubs[s];
        if (own.role % 2 || (roles[own.role].opposite == own.role && own.mate < s)) continue;
        int32_t *row = slots + next_slot[own.role / 2];
        row[0] = own.vertex;
        row[1] = stubs[own.mate].vertex;
        next_slot[own.role / 2] += 2;
    }
}
