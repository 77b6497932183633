/* Count in bulk the ways to complete a connected set. motifs/walk/connected_sets.h has the terms.
 *
 * Both methods first count some sets as if an edge were missing, which needs only the numbers of
 * vertices of each type. Each set that does have the edge is then met while reading lists of
 * neighbours, and is counted under its true code. For totals, the false count that such a set has
 * left follows from its code, so it is taken back once for each code, in sc_correct_totals. */
#ifndef SC_MOTIFS_WALK_LAST_VERTICES_H
#define SC_MOTIFS_WALK_LAST_VERTICES_H

#include "motifs/walk/walker.h"

/* Counts the sets that add two vertices to the placed ones, which have this code. Any two of the n
 * candidates complete a set, and are counted as if they were not adjacent. One pass over their
 * neighbours finds the adjacent pairs, and the sets that end in a new neighbour of a candidate. */
void sc_add_two(const walk *s, walker *w, sc_code code, const int32_t *candidates, int32_t n);

/* For totals: counts the sets that add three vertices, of which the first, v, is one of the
 * candidates [first, n). That is what placing each v and calling sc_add_two would count.
 *
 * But most edges at the earlier candidates do not touch a neighbour of v, and look the same to all
 * v of one type. So each such edge is counted once for each type, as if v had no link to its ends,
 * and only the edges at v's own neighbours are read for each v. The many neighbours of a hub then
 * do not each read the lists of all the others. */
void sc_add_three(const walk *s, walker *w, sc_code code, const int32_t *candidates, int32_t first,
                  int32_t n);

/* Whether this walk uses sc_add_three. */
SC_INLINE bool sc_adds_three(const walk *s) { return !s->census->by_vertex && s->last_depth > 1; }

/* About the steps that the two functions take for the candidate i of n. Those from i on must be
 * barred for the second. */
double sc_steps_for_two(const walk *s, walker *w, const int32_t *candidates, int32_t i, int32_t n);
double sc_steps_for_three(const walk *s, walker *w, const int32_t *candidates, int32_t i,
                          int32_t n);

/* Takes back the false counts, and leaves the true ones in the walker's tally. */
void sc_correct_totals(const walk *s, walker *w);

#endif
