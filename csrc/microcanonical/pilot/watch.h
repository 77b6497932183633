/* What a pilot run watches, and the sums from which it tells how fast each thing forgets.
 *
 * A feature is a count that a sample has at one vertex: how often it shares a copy of some atom
 * with some other vertex, how often it takes some orbit, or whether it lies in some copy. A pilot
 * run has two chains, and d is a feature's count in the first minus that in the second. If the
 * chains forget, d after a step is unrelated to d before it. Whatever the constraints force has d =
 * 0, and so does not count.
 *
 * A group is a set of features that are judged together. Each atom has one. Each class of
 * equal-degree vertices, which are interchangeable, has two in each pool: one for its partners and
 * one for its orbits. A group's memory is the autocorrelation of d over its features. */
#ifndef SC_MICROCANONICAL_PILOT_WATCH_H
#define SC_MICROCANONICAL_PILOT_WATCH_H

#include "microcanonical/pilot/scope.h"
#include "microcanonical/vertices.h"

enum { SC_LAGS = 2 }; /* Memory is measured over one step, and over two. */

typedef struct {
    double product;        /* The sum of d times the earlier d. */
    double noise;          /* The sum of the squares of those products. */
    double earlier, later; /* The sums of the squares of the two. */
} sc_lag_sums;

typedef struct {
    int32_t pool;     /* Counted within the part, or -1 for the group of an atom. */
    int32_t vertex;   /* One of the class, or -1. */
    int32_t atom;     /* One that the class has stubs of, or the group's own. */
    int32_t together; /* The most features of the group that one move changes. */
    bool was_slow;    /* Whether it has been slow with a shorter step. */
    bool stuck; /* Whether it is an atom that has not moved from a start that both chains share. */
    bool in_focus;            /* Whether its vertices get sweeps of their own. */
    int64_t stubs;            /* Those of the whole class in the pool. */
    double size[SC_LAGS + 1]; /* The sum of the squares of d: now, one step ago and two. */
    sc_lag_sums lag[SC_LAGS];
    bool settled; /* Whether the sums cover enough steps, and take no more. */
    int steps;    /* Those that the sums cover. */
} sc_group;

typedef struct {
    const sc_role *roles;
    sc_list groups; /* Those of the atoms that use a watched pool come first, in order. */
    /* For each segment of a watched pool, the group of its atom, or -1 if atoms are not watched.
     * The part's segments are counted from `first_segment`. */
    int32_t *atom_group;
    int64_t first_segment;
    bool shared_start; /* Whether the chains began alike, so that their agreement shows nothing. */
    /* For each entry of each pool in turn, the first group of its class. A few vertices can stand
     * for a large class. The others have the complement of that number, which is negative. */
    int32_t *group_of;
    int64_t *first_entry; /* Of each pool in group_of. */
    sc_numbering numbering;
    double share; /* Of a large part's other vertices and atoms that are watched beside its hubs. */
} sc_watch;

/* `roles` must outlive the watch, and may be NULL if all pools are watched. With `hubs_only`, no
 * atom and no other vertex is watched. Free the watch even if the run has failed. */
sc_watch sc_make_watch(sc_state *state, const sc_role *roles, bool hubs_only);
void sc_free_watch(sc_watch *watch);

SC_INLINE bool sc_watches_pool(const sc_watch *watch, int64_t p) {
    return !watch->roles || watch->roles[p] == SC_WATCHED;
}

SC_INLINE sc_group *sc_group_at(const sc_watch *watch, int64_t i) {
    return (sc_group *)watch->groups.items + i;
}

/* Whether a vertex or an atom with this number is in the watched share. */
SC_INLINE bool sc_is_in_share(const sc_watch *watch, int32_t number) {
    return (double)(sc_hash((uint64_t)number) >> 11) * 0x1p-53 < watch->share;
}

/* Adds `count` features whose d was multiplied to give `product`. */
SC_INLINE void sc_add_products(sc_group *group, int lag, double product, double count) {
    if (group->settled || group->steps <= lag) return;
    group->lag[lag].product += count * product;
    group->lag[lag].noise += count * product * product;
}

#endif
