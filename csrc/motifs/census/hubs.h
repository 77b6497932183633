/* The part of the terms of motifs/census/pairs.h in which all three common neighbours are hubs.
 *
 * The "hubs" are up to 64 of the highest vertices, each with at least 256 neighbours. If three of
 * them are adjacent to most of the graph, then the number of pairs that share them is quadratic in
 * the number of vertices. So this kernel counts by triple instead of by pair: a triple of hubs with
 * c common neighbours is shared by c (c - 1) / 2 pairs. A vertex that is adjacent to h hubs costs
 * (h choose 3) steps.
 *
 * Which vertices are taken as hubs affects only the speed. */
#ifndef SC_MOTIFS_CENSUS_HUBS_H
#define SC_MOTIFS_CENSUS_HUBS_H

#include "motifs/counters.h"

/* Returns the lowest hub; all vertices above it are hubs too. There are from 3 to 64 hubs, or
 * else none, and then it returns the number of vertices. */
int32_t sc_first_hub(const sc_adjacency *graph);

/* Returns a word for each vertex, whose bit i says whether it is joined to hub i, counted from the
 * lowest. It is NULL if there are no hubs, or if the run has failed. The caller frees it. */
uint64_t *sc_hubs_by_vertex(sc_run *run, const sc_adjacency *graph);

/* Adds that part of the terms of the biclique, the bridged diamond and the wheel. The capped clique
 * and the bipyramid require the pair to be adjacent, and pairs.c counts them in full. */
void sc_hub_terms(sc_counters *counters, const uint64_t *hubs_of);

#endif
