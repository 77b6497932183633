/* Lists the members of a look-alike's patches, and exchanges their vertices. patch.h defines the
 * terms. The members and the pairs of all patches are numbered patch after patch. */
#ifndef SC_LOOK_ALIKE_MEMBERS_H
#define SC_LOOK_ALIKE_MEMBERS_H

#include "base/run.h"

typedef struct {
    int32_t n_patches;
    int64_t *member_start;     /* For each patch, and then the number of all members. */
    const int64_t *pair_start; /* Likewise for the pairs. */
    int32_t *vertex;           /* For each member. */
    int32_t *ends;             /* Each pair's two members. */
} sc_members;

/* On entry, `ends` has each pair's two vertices. This replaces them by members, and fills
 * `member_start` and `vertex`, which needs room for two members a pair. A patch's members of high
 * degree come first, so that most bits of its matrix lie in a few words of each row. */
void sc_list_patch_members(sc_run *run, sc_members patches, int32_t n_vertices);

/* Runs a Markov chain on `vertex`. In a sweep, each member proposes to exchange vertices with a
 * random one of its pool. That is refused if it would put a vertex into a patch twice, or join two
 * vertices twice. Pools are numbered from 0, and `sweeps` need not be whole. The
 * chain ends early once the exchanges that were made have moved each end of a pair `enough` times
 * on average, but not within its first sweep. */
void sc_exchange_members(sc_run *run, sc_members patches, const int32_t *pool, int32_t n_pools,
                         double sweeps, double enough, uint64_t seed);

#endif
