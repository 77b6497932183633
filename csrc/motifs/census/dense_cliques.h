/* The 4-cliques of one lowest vertex s, if its neighbourhood (graph/neighbourhood.h) is dense.
 *
 * For each vertex i of the neighbourhood, the cliques of s and i are the edges among their common
 * neighbours. These are counted by adding up the common neighbours' rows of the adjacency matrix,
 * which gives a sum for each column, and then adding the sums of the common neighbours' own
 * columns. The sums are held as one row of bits for each binary digit, so adding a row takes about
 * five logical operations for each word, which a processor does on several words at once. This is a
 * carry-save adder.
 *
 * In a directed graph, the common neighbours fall into up to nine "groups" by their links from s
 * and from i, and there is a matrix for each kind of link. The rows of one group in one matrix, and
 * the columns of one group, then give the copies of a single motif. So no clique is listed. */
#ifndef SC_MOTIFS_CENSUS_DENSE_CLIQUES_H
#define SC_MOTIFS_CENSUS_DENSE_CLIQUES_H

#include "graph/neighbourhood.h"
#include "motifs/counters.h"

/* Whether this method is likely to be quicker than those of motifs/census/cliques.h. */
SC_INLINE bool sc_is_dense(sc_neighbourhood near) {
    /* What the method costs for each vertex and for each word of its row, in the steps of the other
     * method. Those list each clique if the graph is directed, and otherwise intersect a word. */
    const double per_vertex = near.links ? 200 : 100, per_word = near.links ? 50 : 25;
    const double size = (double)near.size, edges = (double)near.n_edges;
    if (edges < 8 * size) return false;
    const double degree = 2 * edges / size, density = degree / size, words = (double)near.words;
    const double steps = near.links ? degree * degree * density / 6 : degree * words / 6;
    return steps > per_vertex + per_word * words;
}

/* The bytes of the scratch array that sc_dense_cliques needs. */
size_t sc_dense_cliques_bytes(const sc_counters *counters, bool directed);

/* Adds the cliques to the term CLIQUE_4 or, if the graph is directed, to the terms in `column` (see
 * motifs/census/directed.h). `near` must then have links, and otherwise `column` is NULL. It must
 * be symmetric only for undirected counts per vertex. */
void sc_dense_cliques(sc_counters *counters, int32_t s, sc_neighbourhood near,
                      const int16_t (*column)[4], void *scratch, sc_worker *worker);

#endif
