/* A Markov chain on the graphs that keep their degrees and meet further conditions.
 *
 * A step takes one stub. A fixed stub exchanges its edge with another stub of its pool, and a free
 * one moves to a vertex of its pool. Such steps alone may not lead from one valid graph to every
 * other, so the chain also enters invalid graphs, at a penalty for each unit by which a tally is
 * off (see conditions.h). By the rule of Metropolis, all valid graphs are then equally likely,
 * unless their edges' lengths have costs.
 *
 * The chain's clock counts only its visits to valid graphs. To stop at the first valid graph after
 * a set number of steps would favour those that border on many invalid ones. An excursion, which is
 * a stretch of invalid graphs, is taken back if it grows too long, and then counts as a visit to
 * the graph that it left. That keeps the balance, as an excursion is as long as its reverse.
 *
 * The steps sweep through the stubs in order, which leaves none untouched. The sweep starts at a
 * random place in a random direction, and turns round when an excursion is taken back. So a whole
 * run is as likely as its reverse, which the test of Besag and Clifford needs. */
#ifndef SC_CONDITIONED_CHAIN_H
#define SC_CONDITIONED_CHAIN_H

#include "conditioned/conditions.h"

typedef struct {
    int32_t n_vertices, n_stubs, n_fixed;
    const sc_role *roles;
    const int32_t *first; /* As in sc_stub_graph. */
    /* The stubs in the order of the sweep. Pool p has those from pool_start[p] up to
     * pool_start[p + 1]. If lengths are kept, stubs that are near in space should be near in this
     * order, as partners are then drawn mostly from nearby. */
    const int32_t *order, *pool_start;
    /* The vertices of each free pool, likewise. A free pool that lists none is open to all. */
    const int64_t *member_start;
    const int32_t *members;
    bool directed;
    sc_conditions conditions;
} sc_conditioned;

SC_INLINE sc_stub_graph sc_graph_of(const sc_conditioned *model, sc_stub *stubs) {
    return (sc_stub_graph){.n_vertices = model->n_vertices,
                           .n_stubs = model->n_stubs,
                           .n_fixed = model->n_fixed,
                           .roles = model->roles,
                           .first = model->first,
                           .stubs = stubs};
}

/* The flags that a run sets for each stub. */
enum { SC_MOVED = 1, SC_HELD_BACK = 2 };

typedef struct {
    uint64_t seed;
    int64_t visits;            /* The length of the run. */
    int64_t longest_excursion; /* In steps. */
    int64_t most_steps;        /* A run that is cut short by this limit is valid but biased. */
    const double *penalties; /* For each tally, in nats: of a unit too many, and of one too few. */
    /* NULL, or for each kind of edge and each range, the cost a + b d of a length d, as a and b.
     * The ranges then have no tallies, and each unit of cost makes a graph e times less likely. */
    const double *length_costs;
    /* Where the sweep is in the order, and 1 or -1. A run leaves both for the next to go on from,
     * and draws them if the direction is 0. */
    int32_t place, direction;
    /* The results. */
    int64_t steps, visited;
    int64_t *steps_off; /* It is laid out like `penalties`, and must hold zeros. */
    /* NULL, or for each stub whether its edge ever changed, and whether a condition other than
     * that on defects ever refused such a change. A cost is no condition. */
    uint8_t *flags;
} sc_walk;

/* Runs the chain from the valid graph in `stubs`, and leaves the valid graph that it ends at. */
void sc_run_conditioned(sc_run *run, const sc_conditioned *model, sc_stub *stubs, sc_walk *walk);

#endif
