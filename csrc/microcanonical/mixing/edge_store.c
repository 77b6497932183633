#include "microcanonical/mixing/edge_store.h"

#include "microcanonical/mixing/swap_bit_matrix.h"
#include "microcanonical/mixing/swap_hashed.h"
#include "microcanonical/mixing/swap_pool_matrix.h"

sc_edge_store *sc_open_edge_store(sc_state *state) {
    if (sc_outcome(state->run)) return NULL;
    if (sc_pool_matrix_fits(state->plan, state->part)) return sc_open_pool_matrix(state);
    if (sc_bit_matrix_fits(state->plan, state->part)) return sc_open_bit_matrix(state);
    return (sc_edge_store *)sc_open_hash_set(state);
}
