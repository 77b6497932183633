/* Linked trades, which move a hub between larger atoms whose edges or dyads must differ.
 *
 * A swap that brings a hub v into the place of u in a clique is refused if v is joined to any other
 * member already, and among hubs it nearly always is. A linked trade lets u take over those copies
 * of v, and so on in turn. Two places of u and v are linked if they give a key with the same third
 * vertex, and a bundle is a set of places that are connected by links. Exchanging u and v in a
 * whole bundle makes no defect, and leaves the bundles as they were.
 *
 * A trade exchanges the bundles of two random stubs of a pool. It then restores the degrees with
 * random places that are linked to nothing. The Metropolis-Hastings rule weighs the ways to choose
 * those against the ways to choose them back, so the uniform distribution is stationary. */
#ifndef SC_MICROCANONICAL_MIXING_LINKED_TRADES_H
#define SC_MICROCANONICAL_MIXING_LINKED_TRADES_H

#include "microcanonical/schedule.h"

/* Trades in each pool of larger atoms that has all moves, for a time in proportion to its rounds in
 * one step. It does nothing unless all keys are links and all pools are fixed. The part must have
 * no defects. */
void sc_run_linked_trades(sc_state *state, const sc_schedule *schedule);

#endif
