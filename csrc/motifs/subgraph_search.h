/* Find the copies of any one atom in a graph, by backtracking.
 *
 * The search assigns a vertex to one position of the atom in each "step". The candidates for a step
 * are the neighbours of a vertex that is already placed, filtered by their links (see
 * graph/adjacency.h) to all the other placed vertices. If a step is adjacent to no earlier one, as
 * in a disconnected atom, all vertices are filtered. An atom with symmetries can be mapped onto one
 * copy in several ways. Conditions of the form "step i takes a lower vertex than step j" leave
 * exactly one of them, so that each copy is found once (Grochow and Kellis, "Network motif
 * discovery using subgraph enumeration and symmetry-breaking", RECOMB 2007). `plan` in
 * subconf/motifs/matching.py chooses the order of the steps and these conditions.
 *
 * Two positions are "equivalent" if exchanging them, and moving no other, is a symmetry of the
 * atom, as for the leaves of a star. When the last k steps are equivalent and not adjacent to each
 * other, and copies need not be induced, any k of their candidates complete a copy. These "bulk"
 * steps are counted by a binomial coefficient, without being searched. The last step is always a
 * bulk step.
 *
 * The time grows with the number of partial copies up to the bulk steps. Each thread needs
 * memory for one list of candidates for each step. */
#ifndef SC_MOTIFS_SUBGRAPH_SEARCH_H
#define SC_MOTIFS_SUBGRAPH_SEARCH_H

#include "motifs/counters.h"

/* An atom, with its positions in the order of the steps. */
typedef struct {
    int32_t order;        /* The number of steps. */
    int32_t n_bulk;       /* The number of bulk steps; at least 1. */
    bool induced;         /* Whether links must equal the atom's, or only include them. */
    const sc_link *links; /* [i * order + j] is the link from step i to step j. */
    const uint8_t *below; /* [i * order + j] is 1 if step i must take a lower vertex than step j. */
    /* For each step, how many of the steps right after it are equivalent to it. */
    const int32_t *n_equivalent;
    const int32_t *labels;        /* The label that each step requires; or NULL. */
    const int32_t *vertex_labels; /* Each vertex's label, in the caller's numbering. */
    int32_t spare_bits; /* The bits that a vertex's label may have beyond the required label's. */
} sc_pattern;

/* A list of neighbours that is this many times longer than the candidates is searched by bisection,
 * and a shorter one is merged with them. This affects only the speed. */
enum { SC_BISECTION_RATIO = 8 };

/* Receives the copies that have the vertices `placed` before the bulk steps, and any n_bulk of
 * the n candidates in the bulk steps. It is called with n >= n_bulk, from several threads at
 * once. The candidates are sorted, unless the adjacency is oriented. It can end the search with
 * sc_fail. The worker's scratch array SC_REPORT_SCRATCH has 8 bytes for each candidate. */
typedef void (*sc_report)(void *context, const int32_t *placed, const int32_t *candidates,
                          int32_t n, const sc_worker *worker);
enum { SC_REPORT_SCRATCH };

/* Runs the search, and passes all that it finds to `found`. `wanted` says which vertices to try in
 * the first step, or is NULL for all. One worker finds all copies of a first vertex, in a fixed
 * order. */
void sc_find_copies(sc_run *run, const sc_adjacency *graph, const sc_pattern *pattern,
                    const bool *wanted, sc_report found, void *context);

/* Adds the number of copies to column 0. For counts per vertex, it adds 1 to column orbit[step] of
 * the vertex at each step of each copy. Undirected cliques of four or more vertices, without labels
 * or layers, are passed on to motifs/clique_count.h. The run fails with SC_GAVE_UP if one thread's
 * count reaches SC_TOO_MANY. */
void sc_count_copies(sc_counters *counters, const sc_pattern *pattern, const int32_t *orbit);

typedef struct {
    double steps, copies;
} sc_search_size;

/* Estimates the copies, and the steps that one search notes with sc_note_work, from this many
 * random paths down its tree (Knuth, "Estimating the efficiency of backtrack programs", Math. Comp.
 * 29, 1975). The result depends only on the arguments. Assumes that the graph is not oriented. */
sc_search_size sc_estimate_search(sc_run *run, const sc_adjacency *graph, const sc_pattern *pattern,
                                  int n_paths);

#endif
