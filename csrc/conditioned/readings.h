/* What the pilot run reads off the graphs of a chain. No function here changes a graph. */
#ifndef SC_CONDITIONED_READINGS_H
#define SC_CONDITIONED_READINGS_H

#include "conditioned/chain.h"

/* The number of components of the graph in `stubs`. */
int32_t sc_count_components(sc_run *run, const sc_conditioned *model, sc_stub *stubs);

/* Adds up, for each kind of edge and each range, the edges, their lengths and the squares of those.
 * `totals` has three zeros for each cell of `length_costs`. */
void sc_total_lengths(sc_run *run, const sc_conditioned *model, const sc_stub *stubs,
                      double *totals);

/* Sets for each stub of `start` whether the graph in `stubs` has its edge too, in the same role. */
void sc_find_kept(sc_run *run, const sc_conditioned *model, sc_stub *start, sc_stub *stubs,
                  uint8_t *kept);

#endif
