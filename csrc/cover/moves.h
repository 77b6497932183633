/* The moves by which annealing changes the pieces in a window (see window.h).
 *
 * There are three kinds. The first adds copies, for as long as each shortens the description. A
 * copy is either matched to a known shape or grown freely from a vertex, and at least one of its
 * edges must have been single. The second reshapes a copy, by adding or removing a few vertices or
 * edges, or by merging it with another. The third removes a few copies, and then adds copies there
 * as the first does. New shapes thus arise by growing and reshaping, and common shapes spread by
 * matching. Under `only_given`, nothing is grown or reshaped. Each kind gets a fixed share of the
 * work.
 *
 * In a graph with layers, a copy is grown from the edges of one layer, of a few or of all. A
 * reshaping may bring in another layer or leave one out. */
#ifndef SC_COVER_MOVES_H
#define SC_COVER_MOVES_H

#include "cover/window.h"

/* Makes random moves until w->search->work reaches `until`. A move that lengthens the description
 * by x nats is kept with probability exp(-x / temperature), and any other move is always kept. */
void sc_improve(sc_window *w, int64_t until);

#endif
