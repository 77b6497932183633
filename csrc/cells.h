/* The swaps of mix.h for a plain part on few vertices, checked in a matrix that stays in the
 * cache. They do not update the draft's keys. */
#ifndef SC_CELLS_H
#define SC_CELLS_H

#include "draft.h"

/* The part's adjacency matrix, for free(); or NULL where the keys serve better. */
bool *sc_cells_of(const sc_draft *d);

/* One round of swaps in a pool. Adds to `tried` and `made`. */
void sc_swap_cells(sc_draft *d, bool *cells, const sc_pool *pool, int64_t round, int64_t *tried,
                   int64_t *made);

#endif
