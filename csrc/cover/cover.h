/* A cover of a graph, as it is stored while the search changes it.
 *
 * A cover is a set of copies of shapes (shapes.h) that together have exactly the graph's edges. A
 * copy holds its edges, and several copies may hold the same one. Only copies of two or more edges
 * are stored, and an edge that none of them holds is a single edge. An editor (editor.h) changes
 * the copies, and description_length.h keeps the length up to date. */
#ifndef SC_COVER_COVER_H
#define SC_COVER_COVER_H

#include "cover/window.h"

/* An entry in the adjacency list of a vertex. A neighbour has one for each layer that joins it. */
typedef struct {
    int32_t vertex;
    int32_t edge[2]; /* The edge to that neighbour and the edge from it, or -1 for none. */
} sc_neighbour;

typedef struct {
    int32_t n_vertices, n_edges;
    int directed; /* 0 or 1. */
    int n_layers; /* From 1 to SC_MOST_LAYERS. */
    /* The vertices must be numbered by rising degree. Vertex v has the neighbours
     * neighbours[start[v]:start[v + 1]], in ascending order. */
    const int64_t *start;
    const sc_neighbour *neighbours;
    const int32_t *ends;   /* The tail and head of each edge. */
    const uint8_t *layers; /* The layer of each edge. It is not read if there is only one. */
    sc_prior prior;
    int max_order;   /* The most vertices in a shape, from 2 to SC_LARGEST_SHAPE. */
    bool only_given; /* Whether only shapes with a record in the starting cover are allowed. */
    int64_t *done;   /* The work is added to this as it is done, to show progress. */
} sc_cover_task;

/* A copy outside any window. */
typedef struct sc_copy {
    struct sc_copy *next;  /* The next copy with the same lowest vertex. */
    struct sc_copy *alike; /* The next copy of the same shape, as set by sc_list_by_shape. */
    sc_cover_shape *shape;
    int32_t parts[]; /* Its vertices, then its edges. */
} sc_copy;

typedef struct {
    sc_run *run;
    const sc_cover_task *task;
    sc_search search;
    int32_t *holders;          /* For each edge, how many copies outside the windows hold it. */
    sc_copy **holder;          /* For each edge, one of those copies, or NULL. */
    sc_copy **by_lowest;       /* For each vertex, the copies whose lowest vertex it is. */
    int32_t *joined, n_joined; /* The vertices that have neighbours, in any order. */
} sc_cover;

/* A loop over all the copies. */
#define SC_EACH_COPY(copy, cover)                                                                  \
    for (int32_t lowest = 0; lowest < (cover)->task->n_vertices; lowest++)                         \
        for (sc_copy *copy = (cover)->by_lowest[lowest]; copy; copy = copy->next)

SC_INLINE int sc_layer_of(const sc_cover_task *task, int32_t edge) {
    return task->n_layers > 1 ? task->layers[edge] : 0;
}

/* One of the edges between a vertex and its neighbour. */
SC_INLINE int32_t sc_edge_to(const sc_neighbour *neighbour) {
    return SC_MAX(neighbour->edge[0], neighbour->edge[1]);
}

/* Starts a cover without copies, and with an empty description. `holders` is as in annealing.h. The
 * cover must be closed even if the run fails. */
void sc_open_cover(sc_cover *cover, sc_run *run, const sc_cover_task *task, int32_t *holders);
void sc_close_cover(sc_cover *cover);

/* Returns a copy whose parts the caller must fill in and then store, or NULL if out of memory.
 * Storing it makes it hold its edges, but does not tell the description. */
sc_copy *sc_new_copy(sc_cover *cover, sc_cover_shape *shape);
void sc_store_copy(sc_cover *cover, sc_copy *copy);

/* Stores a copy, unless all its edges are held already. Its position i is at
 * vertices[member_at[i]], and the graph must have all its edges. */
void sc_add_copy(sc_cover *cover, sc_cover_shape *shape, const int64_t *vertices,
                 const uint8_t *member_at);

/* Makes the description anew from the copies and the single edges. */
void sc_describe_cover(sc_cover *cover);

/* Sets the list of copies of each shape. It is valid until a copy changes. */
void sc_list_by_shape(sc_cover *cover);

/* Drops each shape that saves at most `margin` nats over single edges, which means that it removes
 * all its copies. Returns whether any was dropped. */
bool sc_drop_shapes(sc_cover *cover, double margin);

#endif
