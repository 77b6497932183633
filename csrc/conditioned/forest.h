/* The number of components of a graph whose edges move, by a spanning forest.
 *
 * Each vertex points to its parent. When an edge of the forest goes, the tree below it is searched
 * for another edge that leads out, and most often the new edge of its top vertex does. To tell
 * whether a vertex lies in that tree without a walk to the root, each vertex has a level, which is
 * less than its parent's. The walk ends at the level of the tree's top, and most trees that hang
 * from a random edge are low, even in a graph that is nearly a tree. Levels only rise as edges
 * move, so the forest is built afresh once the walks have cost as much as that does. */
#ifndef SC_CONDITIONED_FOREST_H
#define SC_CONDITIONED_FOREST_H

#include "conditioned/stubs.h"

enum { SC_CACHED_NODES = 1 << 17 };

typedef struct {
    int32_t parent, level;
} sc_tree_node;

typedef struct {
    int32_t n_trees;
    int32_t ceiling; /* No tree but that of `main_root` has a level above this. */
} sc_forest_outline;

typedef struct {
    sc_run *run;
    const sc_stub_graph *graph;
    sc_tree_node *nodes;
    int32_t main_root; /* A vertex of the highest degree, which is likely in the largest tree. */
    sc_forest_outline outline, earlier_outline;
    sc_list earlier_nodes; /* What the last update overwrote. */
    int64_t walked;        /* The steps of all walks since the forest was built. */
    int32_t *queue;
    bool *queued;
} sc_forest;

/* Returns false if the run has failed. The forest must be freed in either case. */
bool sc_forest_init(sc_run *run, sc_forest *forest, const sc_stub_graph *graph);
void sc_forest_free(sc_forest *forest);

/* Builds the forest of the graph as it is now. If the run stops, it may only be freed. */
void sc_forest_build(sc_forest *forest);

/* Follows a move that the graph has just made, which replaced n edges by as many. n is 1 or 2. If
 * the move involves two components, the first new edge must be one that joins them. */
void sc_forest_update(sc_forest *forest, const sc_link *gone, const sc_link *come, int n);

/* Takes back the last update. */
void sc_forest_undo(sc_forest *forest);

/* Builds the forest afresh if that is due. The last update can then no longer be taken back. */
SC_INLINE void sc_forest_tidy(sc_forest *forest) {
    const int64_t size = (int64_t)forest->graph->n_stubs + forest->graph->n_vertices;
    /* In a large graph each step of a walk waits for memory, while a build fetches ahead. */
    if (forest->walked > (forest->graph->n_vertices > SC_CACHED_NODES ? size / 2 : 4 * size))
        sc_forest_build(forest);
}

#endif
