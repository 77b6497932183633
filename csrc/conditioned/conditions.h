/* The conditions that a graph must meet, and what one edge adds to each.
 *
 * Each condition is a tally: a count of something in the graph, less its value at the start. A
 * graph is valid if all of its tallies are 0. The first three tallies count the defects (loops and
 * repeated edges), the forbidden edges, and the components outside the allowed range. Then there is
 * one for the edges in each range of length, unless lengths have costs, and one for each class of
 * triangle. */
#ifndef SC_CONDITIONED_CONDITIONS_H
#define SC_CONDITIONED_CONDITIONS_H

#include "base/algorithms.h"
#include "conditioned/stubs.h"

enum { SC_DEFECTS, SC_FORBIDDEN, SC_COMPONENTS, SC_FIRST_RANGE };

typedef struct {
    bool loops;                                /* Whether a vertex may have a loop. */
    int32_t least_components, most_components; /* Each is 0 if there is no such limit. */
    /* NULL, or for each vertex the ascending list of those to which it may not send. */
    const int64_t *forbidden_start;
    const int32_t *forbidden;
    int32_t n_ranges, n_dimensions; /* There are no ranges if lengths are not kept. */
    const double *positions;        /* A row for each vertex. */
    const double *range_start;      /* The square of the least length in each range. */
    int32_t n_colours;              /* It is 0 if triangles are not kept. */
    /* The tally of the triangle u, v, w, indexed by the colours of u-v, u-w and v-w, each as seen
     * from its first vertex. Triangles can be kept only if all stubs are fixed. */
    const int32_t *triangle_tally;
    int32_t n_tallies;
} sc_conditions;

/* False only if no fixed stub of u leads to v. It reads whole blocks of neighbours, which needs few
 * branches, so it may also find an edge of the next vertex. */
SC_INLINE bool sc_may_be_joined(const sc_stub_graph *graph, int32_t u, int32_t v) {
    const int32_t *end = graph->neighbour + graph->first[u + 1];
    int32_t found = 0;
    for (const int32_t *at = graph->neighbour + graph->first[u]; at < end; at += SC_SCAN)
        for (int i = 0; i < SC_SCAN; i++) found += at[i] == v;
    return found;
}

/* Whether the stub is fixed, and one block holds all fixed stubs of its vertex. */
SC_INLINE bool sc_in_short_list(const sc_stub_graph *graph, int32_t stub, int32_t vertex) {
    return stub < graph->n_fixed && sc_fixed_degree(graph, vertex) <= SC_SCAN;
}

/* The number of edges in the graph that this one would repeat. They are sought from u if its list
 * is short, so that nothing about v need be fetched from memory. */
SC_INLINE int32_t sc_repeats_of(const sc_stub_graph *graph, sc_link link) {
    const uint16_t *row = sc_joins_of(graph, link.u);
    if (row && !row[link.v]) return 0;
    if (!sc_in_short_list(graph, link.s, link.u))
        link = sc_in_short_list(graph, link.t, link.v) ? sc_turned(graph, link)
                                                       : sc_from_smaller_end(graph, link);
    const bool roams = graph->roles[link.role].roams && sc_first_free_stub(graph, link.u) >= 0;
    if (!roams && !sc_may_be_joined(graph, link.u, link.v)) return 0;
    int32_t repeats = 0;
    const int32_t channel = graph->roles[link.role].channel;
    SC_EACH_STUB(s, graph, link.u) {
        if (graph->neighbour[s] == link.v)
            repeats += graph->roles[graph->stubs[s].role].channel == channel;
    }
    return repeats;
}

/* What sc_repeats_of would count for one of these edges, if the graph had only the other. */
SC_INLINE int32_t sc_repeats_between(const sc_role *roles, sc_link a, sc_link b) {
    const int32_t channel = roles[a.role].channel;
    return (a.u == b.u && a.v == b.v && roles[b.role].channel == channel) +
           (a.u == b.v && a.v == b.u && roles[roles[b.role].opposite].channel == channel);
}

SC_INLINE bool sc_may_not_send(const sc_conditions *conditions, int32_t from, int32_t to) {
    const int32_t *list = conditions->forbidden + conditions->forbidden_start[from];
    const int64_t n = conditions->forbidden_start[from + 1] - conditions->forbidden_start[from];
    return n && list[SC_LAST_WHERE(i, n, list[i] <= to)] == to;
}

SC_INLINE bool sc_is_forbidden(const sc_conditions *conditions, const sc_role *roles,
                               sc_link link) {
    const int32_t arcs = roles[link.role].arcs;
    return (arcs & SC_SENDS && sc_may_not_send(conditions, link.u, link.v)) ||
           (arcs & SC_RECEIVES && sc_may_not_send(conditions, link.v, link.u));
}

SC_INLINE double sc_square_length(const sc_conditions *conditions, sc_link link) {
    const int64_t n = conditions->n_dimensions;
    const double *u = conditions->positions + link.u * n, *v = conditions->positions + link.v * n;
    double square = 0;
    for (int64_t i = 0; i < n; i++) square += (u[i] - v[i]) * (u[i] - v[i]);
    return square;
}

SC_INLINE int32_t sc_range_of_length(const sc_conditions *conditions, double square_length) {
    const double *start = conditions->range_start;
    return (int32_t)SC_LAST_WHERE(i, conditions->n_ranges, start[i] <= square_length);
}

/* The index of a kind of edge and a range, among the costs of length. */
SC_INLINE int64_t sc_cell_of_length(const sc_conditions *conditions, int32_t kind,
                                    double square_length) {
    return (int64_t)kind * conditions->n_ranges + sc_range_of_length(conditions, square_length);
}

/* The tally of the range that holds the edge's length. */
SC_INLINE int32_t sc_range_tally(const sc_conditions *conditions, sc_link link) {
    return SC_FIRST_RANGE + sc_range_of_length(conditions, sc_square_length(conditions, link));
}

/* The changes that one move would make to the tallies. */
typedef struct {
    int64_t *amount; /* For each tally. It is 0 for those that are not listed. */
    bool *listed;
    int32_t *tallies, count;
} sc_changes;

SC_INLINE void sc_change(sc_changes *changes, int32_t tally, int64_t amount) {
    if (!changes->listed[tally]) changes->tallies[changes->count++] = tally;
    changes->listed[tally] = true;
    changes->amount[tally] += amount;
}

/* The number of triangles that the edge would close, or -1 if its larger end has no row. */
SC_INLINE int64_t sc_closed_by(const sc_stub_graph *graph, sc_link link) {
    const bool turn = sc_fixed_degree(graph, link.v) < sc_fixed_degree(graph, link.u);
    const int32_t u = turn ? link.v : link.u, v = link.u ^ link.v ^ u;
    const uint16_t *of_v = sc_joins_of(graph, v);
    if (!of_v) return -1;
    if (u == v) return 0;
    int64_t closed = 0;
    const int32_t *at = graph->neighbour + graph->first[u];
    const int32_t *end = graph->neighbour + graph->first[u + 1];
    if (SC_LIKELY(!of_v[u])) {
        while (at < end) closed += of_v[*at++];
    } else { /* The edge is a repeat, and a loop at either end would look like a third vertex. */
        for (; at < end; at++) closed += *at == u || *at == v ? 0 : of_v[*at];
    }
    return closed;
}

/* Adds `sign` for each triangle that this edge would close. Repeated edges each close their own.
 * `marks` is scratch memory: 2 * n_vertices + 2 zeros, which it leaves as it found them. */
void sc_count_closed(const sc_conditions *conditions, const sc_stub_graph *graph, sc_link link,
                     int sign, int32_t *marks, sc_changes *changes);

#endif
