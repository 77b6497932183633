/* A graph held as stubs, in which two edges can exchange their ends in constant time.
 *
 * A stub is one end of a copy of an atom on two vertices, here called an edge. Its role is the
 * orbit of the atom that it fills. A stub of a pool with degrees is fixed: it stays with its vertex
 * and changes its edge and role. The fixed stubs come first, in the order of their vertices, so
 * they are also the adjacency lists. A stub of a free pool stays with its edge and changes its
 * vertex, and each vertex has a linked list of those. Loops and repeated edges are allowed. */
#ifndef SC_CONDITIONED_STUBS_H
#define SC_CONDITIONED_STUBS_H

#include "base/run.h"

enum { SC_NO_STUB = -1, SC_SENDS = 1, SC_RECEIVES = 2 };
/* The neighbours that are compared at once, which may reach past the last. */
enum { SC_SCAN = 16 };

/* The roles of atom m are 2m and 2m + 1. An atom whose ends are alike uses only the first. */
typedef struct {
    int32_t pool;
    int32_t opposite; /* The role of the other end. */
    int32_t channel;  /* A vertex may not have two stubs of one channel towards one neighbour. */
    int32_t colour;   /* What the census of triangles sees of the edge from this end. */
    int32_t arcs;     /* SC_SENDS, SC_RECEIVES or both. An undirected edge only sends. */
    int32_t kind;     /* The edges of one kind share their costs of length. */
    int32_t roams;    /* Whether any stub of its channel is free. */
} sc_role;

typedef struct {
    int32_t vertex, mate, role; /* The mate is the stub at the other end of the edge. */
} sc_stub;

/* An edge that exists or is proposed. Stub s lies on vertex u and has `role`; its mate t is on v.
 */
typedef struct {
    int32_t s, t, u, v, role;
} sc_link;

typedef struct {
    int32_t n_vertices, n_stubs, n_fixed;
    const sc_role *roles;
    const int32_t *first; /* Vertex v has the fixed stubs from first[v] up to first[v + 1]. */
    sc_stub *stubs;
    /* The vertex of each stub's mate, or n_vertices while the edge is lifted out of the graph. */
    int32_t *neighbour;
    int32_t *head, *next, *previous; /* The lists of free stubs. They are NULL if there are none. */
    /* NULL, or for each vertex NULL or a row with its number of edges to each vertex. A row ends
     * with a further 0, for the neighbour of a lifted edge. `cells` holds the rows. */
    uint16_t **joins, *cells;
} sc_stub_graph;

/* Fills `neighbour` and the lists of free stubs. Returns false if the run has failed. */
bool sc_stub_graph_index(sc_run *run, sc_stub_graph *graph);
/* Then makes the rows of `joins` that pay. Returns false if the run has failed. */
bool sc_stub_graph_add_rows(sc_run *run, sc_stub_graph *graph, bool for_triangles);
void sc_stub_graph_free(sc_stub_graph *graph);

/* Moves a free stub to another vertex. It leaves `neighbour` to sc_lay. */
void sc_move_stub(sc_stub_graph *graph, int32_t stub, int32_t vertex);

/* Writes the edges as a configuration. `next_slot` has each atom's first slot, and is advanced. */
void sc_write_copies(const sc_role *roles, const sc_stub *stubs, int32_t n_stubs,
                     int64_t *next_slot, int32_t *slots);

SC_INLINE int32_t sc_first_free_stub(const sc_stub_graph *graph, int32_t v) {
    return graph->head ? graph->head[v] : SC_NO_STUB;
}

SC_INLINE int32_t sc_first_stub(const sc_stub_graph *graph, int32_t v) {
    return graph->first[v] < graph->first[v + 1] ? graph->first[v] : sc_first_free_stub(graph, v);
}

SC_INLINE int32_t sc_next_stub(const sc_stub_graph *graph, int32_t v, int32_t stub) {
    if (stub + 1 < graph->first[v + 1]) return stub + 1;
    return stub < graph->n_fixed ? sc_first_free_stub(graph, v) : graph->next[stub];
}

/* A loop in which the new variable `stub` takes each stub of vertex v. */
#define SC_EACH_STUB(stub, graph, v)                                                               \
    for (int32_t stub = sc_first_stub(graph, v); stub != SC_NO_STUB;                               \
         stub = sc_next_stub(graph, v, stub))

SC_INLINE int32_t sc_fixed_degree(const sc_stub_graph *graph, int32_t v) {
    return graph->first[v + 1] - graph->first[v];
}

SC_INLINE sc_link sc_link_at(const sc_stub_graph *graph, int32_t stub) {
    const sc_stub own = graph->stubs[stub];
    return (sc_link){stub, own.mate, own.vertex, graph->neighbour[stub], own.role};
}

/* The same edge, seen from its other end. */
SC_INLINE sc_link sc_turned(const sc_stub_graph *graph, sc_link link) {
    return (sc_link){link.t, link.s, link.v, link.u, graph->roles[link.role].opposite};
}

/* The same edge, seen from the end that has fewer stubs to look through. */
SC_INLINE sc_link sc_from_smaller_end(const sc_stub_graph *graph, sc_link link) {
    const bool turn = sc_fixed_degree(graph, link.v) < sc_fixed_degree(graph, link.u);
    return turn ? sc_turned(graph, link) : link;
}

/* The vertex's row of `joins`, or NULL. */
SC_INLINE uint16_t *sc_joins_of(const sc_stub_graph *graph, int32_t v) {
    return graph->joins ? graph->joins[v] : NULL;
}

SC_INLINE void sc_add_joins(sc_stub_graph *graph, sc_link link, int amount) {
    if (!graph->joins) return;
    if (graph->joins[link.u]) graph->joins[link.u][link.v] += amount;
    if (graph->joins[link.v]) graph->joins[link.v][link.u] += amount;
}

/* Hides an edge from the adjacency lists, until its stubs are laid again. */
SC_INLINE void sc_lift(sc_stub_graph *graph, sc_link link) {
    graph->neighbour[link.s] = graph->neighbour[link.t] = graph->n_vertices;
    sc_add_joins(graph, link, -1);
}

/* Joins two lifted stubs. If s is free, it is moved to the vertex that the link says. */
SC_INLINE void sc_lay(sc_stub_graph *graph, sc_link link) {
    sc_stub *s = &graph->stubs[link.s], *t = &graph->stubs[link.t];
    if (SC_UNLIKELY(s->vertex != link.u)) sc_move_stub(graph, link.s, link.u);
    s->mate = link.t, s->role = link.role;
    t->mate = link.s, t->role = graph->roles[link.role].opposite;
    graph->neighbour[link.s] = link.v, graph->neighbour[link.t] = link.u;
    sc_add_joins(graph, link, +1);
}

#endif
