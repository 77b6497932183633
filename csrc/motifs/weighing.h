/* Sum, over the copies of an atom, the product of the weights of each copy's edges.
 *
 * The search of motifs/subgraph_search.h finds the copies, and none is stored. The bulk steps are
 * summed without being listed, so the stars around a hub cost as little as counting them does. */
#ifndef SC_MOTIFS_WEIGHING_H
#define SC_MOTIFS_WEIGHING_H

#include "motifs/subgraph_search.h"

/* A row of `width` weights for each entry of an adjacency. A row has a weight for each layer, or if
 * the graph is directed one for each bit of a link. */
typedef struct {
    double *values;
    int32_t width;
    bool directed;
} sc_weights;

/* Adds the weight of each edge to `table`, at both of its entries. The edges and layers must be
 * those that the adjacency was built from. It must not be an oriented one. */
void sc_place_weights(sc_run *run, const sc_adjacency *graph, const int32_t *edges, int64_t m,
                      const uint8_t *layers, const double *weights, sc_weights table);

/* Returns the sum, which does not depend on the threads. */
double sc_weigh_copies(sc_run *run, const sc_adjacency *graph, const sc_pattern *pattern,
                       sc_weights weights);

#endif
