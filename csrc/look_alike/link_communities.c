#include "look_alike/link_communities.h"

#include "graph/adjacency.h"

enum { PASSES = 2 }; /* Few edges move after the second pass. */

/* The vertices are numbered as in `graph`, and each edge has its group at both of its entries. */
typedef struct {
    sc_adjacency graph;
    int32_t *group;
    int64_t *mirror;  /* For each entry, the entry of the same edge at its other end. */
    float *weight;    /* For each vertex. */
    int32_t *towards; /* For each neighbour of the vertex in hand, 1 + the group of their edge. */
    float *votes;     /* For each group. It is zero between edges. */
    int32_t *voted;   /* The groups whose votes are not zero. */
    int64_t *closing; /* The entries of the lower end that close triangles with the edge in hand. */
    /* For each vertex: whether its edges may lie in several groups, and whether any has moved. */
    bool *mixed, *moved;
} voting;

/* Moves the edge at entry k, which joins v to a lower vertex. Returns the steps that it took. */
static int64_t vote(voting *s, int32_t v, int64_t k) {
    const sc_adjacency *g = &s->graph;
    const int32_t u = g->to[k];
    int32_t n_voted = 0, n_closing = 0, best = s->group[k];
    for (int64_t j = g->start[u]; j < g->start[u + 1]; j++)
        s->closing[n_closing] = j, n_closing += s->towards[g->to[j]] != 0;
    float staying = 0; /* The votes of the triangles that are whole now, as most are. */
    for (const int64_t *j = s->closing; j < s->closing + n_closing; j++) {
        const int32_t x = g->to[*j], first = s->group[*j], second = s->towards[x] - 1;
        const float weight = s->weight[u] + s->weight[v] + s->weight[x];
        if (first == best && second == best) {
            staying += 3 * weight;
            continue;
        }
        if (s->votes[first] == 0) s->voted[n_voted++] = first;
        s->votes[first] += first == second ? 2 * weight : weight;
        if (s->votes[second] == 0) s->voted[n_voted++] = second;
        s->votes[second] += weight;
    }
    if (s->votes[best] == 0) s->voted[n_voted++] = best;
    s->votes[best] += staying;
    for (int32_t i = 0; i < n_voted; i++)
        if (s->votes[s->voted[i]] > s->votes[best]) best = s->voted[i];
    for (int32_t i = 0; i < n_voted; i++) s->votes[s->voted[i]] = 0;
    if (best != s->group[k]) s->mixed[u] = s->mixed[v] = s->moved[u] = s->moved[v] = true;
    s->group[k] = s->group[s->mirror[k]] = best;
    s->towards[u] = best + 1;
    return sc_degree(g, u);
}

/* An edge cannot move if all edges at one of its ends lie in its group. Nor does it move in a later
 * pass, unless some edge at its ends has moved. */
static void vote_on_all(sc_run *run, voting *s, bool again) {
    const sc_adjacency *g = &s->graph;
    sc_worker worker = {.run = run, .stopped = sc_outcome(run)};
    for (int32_t v = g->n - 1; v >= 0 && !worker.stopped; v--) {
        if (!s->mixed[v]) continue;
        for (int64_t k = g->start[v]; k < g->start[v + 1]; k++)
            s->towards[g->to[k]] = s->group[k] + 1;
        for (int64_t k = g->start[v]; k < g->higher[v]; k++) {
            const int32_t u = g->to[k];
            if (!s->mixed[u] || (again && !s->moved[u] && !s->moved[v])) continue;
            if (sc_note_work(&worker, vote(s, v, k))) break;
        }
        for (int64_t k = g->start[v]; k < g->start[v + 1]; k++) s->towards[g->to[k]] = 0;
    }
}

void sc_link_communities(sc_run *run, int32_t n_vertices, int64_t n_edges, const int32_t *ends,
                         const int32_t *community, const float *weights, int32_t *group) {
    voting s = {.graph = sc_adjacency_of(run, n_vertices, ends, n_edges, false, NULL),
                .group = sc_alloc(run, 2 * n_edges, sizeof *s.group),
                .mirror = sc_alloc(run, 2 * n_edges, sizeof *s.mirror),
                .weight = sc_alloc(run, n_vertices, sizeof *s.weight),
                .towards = sc_zeros(run, n_vertices, sizeof *s.towards),
                .votes = sc_zeros(run, n_vertices, sizeof *s.votes),
                .voted = sc_alloc(run, n_vertices, sizeof *s.voted),
                .closing = sc_alloc(run, n_vertices, sizeof *s.closing),
                .mixed = sc_zeros(run, n_vertices, sizeof *s.mixed),
                .moved = sc_zeros(run, n_vertices, sizeof *s.moved)};
    int32_t *rank = sc_alloc(run, n_vertices, sizeof *rank);
    const sc_adjacency *g = &s.graph;
    /* The entries of the higher neighbours of u are met in their order, and next[u] follows them.
     */
    int64_t *next = s.closing;
    for (int32_t v = 0; v < n_vertices && !sc_failed_or_stopped(run, v + 1, 4096); v++) {
        rank[g->vertex[v]] = v, next[v] = g->higher[v];
        s.weight[v] = weights[g->vertex[v]];
        for (int64_t k = g->start[v]; k < g->higher[v]; k++) {
            s.mirror[k] = next[g->to[k]]++;
            s.group[k] = s.group[s.mirror[k]] = community[g->vertex[g->to[k]]];
        }
    }
    for (int32_t v = 0; v < n_vertices && !sc_outcome(run); v++)
        for (int64_t k = g->start[v]; k < g->start[v + 1]; k++)
            s.mixed[v] |= s.group[k] != s.group[g->start[v]];
    for (int pass = 0; pass < PASSES; pass++) vote_on_all(run, &s, pass > 0);
    for (int64_t e = 0; e < n_edges && !sc_failed_or_stopped(run, e + 1, 1 << 16); e++) {
        const int32_t u = rank[ends[2 * e]], v = rank[ends[2 * e + 1]], lower = SC_MIN(u, v);
        group[e] = s.moved[lower] ? s.group[sc_edge_entry(g, lower, SC_MAX(u, v))]
                                  : community[g->vertex[lower]];
    }
    sc_adjacency_free(&s.graph);
    free(s.group), free(s.mirror), free(s.weight), free(s.towards), free(s.votes), free(s.voted);
    free(rank), free(s.closing), free(s.mixed), free(s.moved);
}
