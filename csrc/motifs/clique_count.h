/* Count the cliques of one size without listing them, by pivoting.
 *
 * Each clique is counted at its lowest vertex, within that vertex's higher neighbours (see
 * graph/neighbourhood.h). The search keeps a set of "candidates": the vertices that are adjacent to
 * all those chosen so far. It picks a candidate with many neighbours among the candidates as the
 * "pivot". For each other candidate that is not adjacent to the pivot, it counts the cliques that
 * contain that candidate in a branch of their own, and then removes the candidate. The pivot is
 * adjacent to all that remain, so any clique of theirs is a clique both with the pivot and without
 * it. The pivot is set aside, and the search goes on among them. A branch that has gathered p
 * pivots and needs k more vertices can therefore take them from the pivots in (p choose k) ways,
 * which are counted in one step.
 *
 * The method is that of Jain and Seshadhri, "The power of pivoting for exact clique counting", WSDM
 * 2020. Here a pivot is used only if it is adjacent to about three quarters of the candidates or
 * more. The time is exponential in the worst case, but far below the number of cliques where they
 * overlap heavily. */
#ifndef SC_MOTIFS_CLIQUE_COUNT_H
#define SC_MOTIFS_CLIQUE_COUNT_H

#include "motifs/counters.h"

/* Adds the number of cliques of `order` vertices to column 0, in total or for each vertex.
 * Assumes an order of at least 4 and an undirected graph. The run fails with SC_GAVE_UP if one
 * thread's count reaches SC_TOO_MANY. */
void sc_count_cliques(sc_counters *counters, int32_t order);

/* Estimates the steps that the count notes with sc_note_work, from about this many random paths
 * down its tree. The result depends only on the arguments. */
double sc_clique_steps(sc_run *run, const sc_adjacency *graph, int32_t order, int n_paths);

#endif
