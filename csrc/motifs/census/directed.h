/* The census of a directed graph: the terms from which the counts of all connected directed
 * motifs of up to four vertices follow. motifs/census/terms.h explains what a term is.
 *
 * The formulas are those of the undirected census, with each kind of link (out, in or both)
 * treated as a colour of the edge. Stars, paths, paws, 4-cycles and diamonds are counted from
 * the degrees and the wedges (paths of two edges) of each colouring, in O(m^1.5) time for m
 * edges. The 4-cliques are left to motifs/census/cliques.h.
 *
 * There are too many terms to name, so they are looked up in a table. The "code" of a graph on the
 * positions 0 to 3 has 12 bits: the two bits of the link between each pair of positions, which
 * sc_dyad puts in place. A motif of fewer than four vertices takes the first positions, and leaves
 * the others without links. column[code][position] is the column of the counters for the orbit of
 * that position, or for the whole motif if only totals are wanted. It is negative if the code is
 * not that of a connected motif. subconf/motifs/census.py builds the table. */
#ifndef SC_MOTIFS_CENSUS_DIRECTED_H
#define SC_MOTIFS_CENSUS_DIRECTED_H

#include "motifs/counters.h"

/* Returns the bits of a code that give the link from position i to position j, for i < j. */
SC_INLINE unsigned sc_dyad(int i, int j, sc_link link) { return link << (j * (j - 1) + 2 * i); }

/* Adds the terms of the motifs of up to `order` vertices, for an order from 2 to 4. */
void sc_directed_terms(sc_counters *counters, int order, const int16_t (*column)[4]);

#endif
