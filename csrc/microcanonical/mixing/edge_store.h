/* The interface between the chain of swaps and the structures that know which edges exist.
 *
 * A swap exchanges the vertices at two stubs of one pool, and is refused if that would make a
 * defect. To decide this it needs an edge store: a hash set, which suits every part; a bit matrix
 * of all pairs of vertices; or a small matrix of one pool at a time.
 *
 * A round of a pool proposes a swap between every second stub and a uniformly random partner. Even
 * and odd rounds take alternate stubs, so two rounds make a sweep: one proposal for each stub. */
#ifndef SC_MICROCANONICAL_MIXING_EDGE_STORE_H
#define SC_MICROCANONICAL_MIXING_EDGE_STORE_H

#include "microcanonical/state.h"

/* An idle swap is made but changes no key, as when two edges of one hub exchange their other ends.
 * It does not count as accepted, because it mixes nothing. */
typedef enum { SC_REFUSED, SC_IDLE, SC_ACCEPTED } sc_verdict;

/* An open store, which is the first member of each kind's own structure. Rounds run between
 * entering a pool and leaving it. Nothing else may use the part's slots until the store is closed.
 */
typedef struct sc_edge_store sc_edge_store;
struct sc_edge_store {
    void (*enter_pool)(sc_edge_store *store, const sc_pool *pool);
    /* Runs the rounds numbered from `first` up to, but not including, `last`. */
    void (*run_rounds)(sc_edge_store *store, int64_t first, int64_t last);
    void (*leave_pool)(sc_edge_store *store);
    void (*close)(sc_edge_store *store); /* Also frees the store. */
};

/* Opens the quickest store that suits the state's part, which must have no defects. Returns NULL if
 * the run has failed. */
sc_edge_store *sc_open_edge_store(sc_state *state);

#endif
