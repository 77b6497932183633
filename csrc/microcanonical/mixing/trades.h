/* Trades, for parts whose atoms are all pairs: edges, arcs, mutual pairs or patterns of layers.
 *
 * A swap needs two pairs of vertices that are not joined, and must hit on them by chance. It is
 * therefore almost always refused in a nearly complete graph. In a trade, two vertices list all the
 * ways in which they differ towards third vertices, and share those out again at random, such that
 * each keeps its degree in every pool. For example, if u has a mutual pair with x and an arc to y,
 * and v has an arc to x and a mutual pair with y, then u and v can exchange both copies. For a
 * simple graph this is the trade of curveball.h, on lists instead of a matrix. */
#ifndef SC_MICROCANONICAL_MIXING_TRADES_H
#define SC_MICROCANONICAL_MIXING_TRADES_H

#include "microcanonical/schedule.h"

/* Whether all atoms are pairs with fixed degrees. */
bool sc_trades_apply(const sc_plan *plan, const sc_part *part);

/* Trades between the vertices of each pool, for a time in proportion to its rounds in one
 * step. The part must have no defects. */
void sc_run_trades(sc_state *state, const sc_schedule *schedule);

/* A partner for number i of n vertices that are in order of degree. Half of the partners are
 * uniformly random. The others are a few places on, because in a tight sequence only vertices of
 * similar degree each have a neighbour that the other lacks, and a hub gains little from a leaf. */
SC_INLINE int64_t sc_trade_partner(sc_rng *rng, int64_t i, int64_t n) {
    const uint64_t bits = sc_bits(rng);
    if (bits & 1) return (int64_t)sc_below(rng, (uint64_t)n);
    const int64_t j = i + sc_trailing_zeros(bits | UINT64_C(1) << 32);
    return j < n ? j : j % n;
}

#endif
