#include "conditioned/conditions.h"

enum { SEVERAL = -1 }; /* The mark of a cell that several stubs lead to. */
enum { CELLS_PER_NEIGHBOUR = 256 };

void sc_count_closed(const sc_conditions *conditions, const sc_stub_graph *graph, sc_link link,
                     int sign, int32_t *marks, sc_changes *changes) {
    link = sc_from_smaller_end(graph, link);
    const int32_t *neighbour = graph->neighbour, lifted = graph->n_vertices;
    const int32_t first = graph->first[link.u], end = graph->first[link.u + 1];
    if (link.u == link.v || end - first < 2) return;
    /* Each neighbour of u is marked with one more than the stub that leads to it. Its cell is given
     * by the low bits of its number, so that the marks of a short list stay in the cache. */
    const int64_t n_cells = SC_MIN((int64_t)(end - first) * CELLS_PER_NEIGHBOUR, lifted);
    const int32_t mask = (int32_t)(UINT64_MAX >> sc_leading_zeros((uint64_t)n_cells));
    for (int32_t s = first; s < end; s++)
        marks[neighbour[s] & mask] = marks[neighbour[s] & mask] ? SEVERAL : s + 1;

    const sc_role *roles = graph->roles;
    const int32_t n = conditions->n_colours;
    const int32_t *tally = conditions->triangle_tally + roles[link.role].colour * n * n;
    for (int32_t t = graph->first[link.v], last = graph->first[link.v + 1]; t < last; t++) {
        const int32_t w = neighbour[t], mark = marks[w & mask] * (w != lifted);
        if (SC_LIKELY(!mark) || w == link.u || w == link.v) continue;
        const int32_t from = mark == SEVERAL ? first : mark - 1, to = mark == SEVERAL ? end : mark;
        for (int32_t s = from; s < to; s++) {
            if (neighbour[s] != w) continue;
            const int32_t from_u = roles[graph->stubs[s].role].colour;
            sc_change(changes, tally[from_u * n + roles[graph->stubs[t].role].colour], sign);
        }
    }
    for (int32_t s = first; s < end; s++) marks[neighbour[s] & mask] = 0;
}
