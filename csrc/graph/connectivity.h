/* Measures how a graph hangs together: its components, its distances and its cores.
 *
 * Each kernel takes an undirected graph and runs on one thread. */
#ifndef SC_GRAPH_CONNECTIVITY_H
#define SC_GRAPH_CONNECTIVITY_H

#include "base/run.h"

/* A graph without loops or repeated edges. */
typedef struct {
    int32_t n_vertices;
    int64_t n_edges;
    const int32_t *ends; /* The two ends of each edge. */
} sc_edge_list;

/* Adds the edges to a union-find forest, which may already hold others. In `forest`, a root has
 * minus the size of its component and any other vertex has its parent, so a forest without edges
 * is filled with -1. Edges may be repeated here. */
void sc_join_components(sc_run *run, sc_edge_list graph, int32_t *forest);

/* Adds the edges to an empty graph in a random order, and does so `runs` times. It adds to
 * largest[i] the size of the largest component after i edges, for i up to all of them. This is the
 * method of Newman and Ziff (Phys. Rev. Lett. 85, 4104, 2000). */
void sc_percolate(sc_run *run, sc_edge_list graph, int64_t runs, uint64_t seed, double *largest);

/* Keeps each edge with some probability, and returns the size of the largest component, as a mean
 * over `runs` times. The time of a run follows the number of the edges that it keeps. */
double sc_mean_outbreak(sc_run *run, sc_edge_list graph, double probability, int64_t runs,
                        uint64_t seed);

/* Adds to pairs[d] the number of vertices at distance d from each of the distinct sources. `pairs`
 * has a place for each vertex. One breadth-first search serves 64 sources, with a bit for each. */
void sc_count_distances(sc_run *run, sc_edge_list graph, const int32_t *sources, int64_t n_sources,
                        int64_t *pairs);

/* Writes each vertex's core number: the largest k for which it lies in a subgraph whose degrees
 * are all at least k. */
void sc_core_numbers(sc_run *run, sc_edge_list graph, int32_t *core);

#endif
