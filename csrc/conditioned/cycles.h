/* A Markov chain on the positive weights of a graph's edges that keeps every vertex's strength.
 *
 * A step takes a cycle of even length. It adds an amount to every other edge and takes it from the
 * rest, and the amount is uniform among those that leave all weights positive. The cycles are
 * random walks that one more edge closes, so they do not depend on the weights. */
#ifndef SC_CONDITIONED_CYCLES_H
#define SC_CONDITIONED_CYCLES_H

#include "base/run.h"

enum { SC_LONGEST_CYCLE = 6 };

/* A vertex, given by the run of its stubs. A stub is one end of an edge. */
typedef struct {
    int32_t first, degree;
} sc_stub_run;

typedef struct {
    int32_t n_edges;
    /* For each stub, its own vertex, the vertex at its other end, and its edge. The stubs are in
     * the order of their own vertices, and those of one vertex in the order of the other ends. */
    const sc_stub_run *own, *other;
    const int32_t *edge;
} sc_walkable;

/* Takes about `n_walks` walks that start evenly over the stubs, and writes the cycles of this
 * length that they give, as rows of edges. No edge is written twice, so `cycles` needs room for
 * n_edges numbers. Returns the number of cycles. */
int32_t sc_find_cycles(sc_run *run, const sc_walkable *graph, int length, int64_t n_walks,
                       uint64_t seed, int32_t *cycles);

/* Takes one step on each cycle, with the random stream of this seed and index. */
void sc_move_weights(const int32_t *cycles, int32_t n_cycles, int length, uint64_t seed,
                     uint64_t stream, double *weights);

#endif
