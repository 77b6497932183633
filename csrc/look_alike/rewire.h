/* Rewires the patches of a look-alike, so that they have given counts and few real pairs.
 * patch.h defines the terms.
 *
 * A swap replaces two pairs a-b and c-d of one kind by a-d and c-b, so each member keeps its number
 * of pairs of each kind. It is made only if a and c, or else b and d, are in the same block, which
 * keeps the number of pairs between any two blocks. It never cuts a patch in two, and never joins
 * two vertices that are joined already, in this patch or another.
 *
 * A swap is accepted unless it raises the patch's cost, which is
 *
 *     sum of stiffness * (count - target)^2  +  max(0, real pairs - the most that are wanted).
 */
#ifndef SC_LOOK_ALIKE_REWIRE_H
#define SC_LOOK_ALIKE_REWIRE_H

#include "look_alike/patch.h"

/* A patch with fewer pairs has no cycle and allows no swap. Arrays of counts leave it out. */
enum { SC_FEWEST_REWIRED = 3 };

/* The members and the pairs of all patches are numbered patch after patch. No patch has more than
 * SC_LARGEST_PATCH members, and every member is in a pair. */
typedef struct {
    int32_t n_patches;
    const int64_t *member_start, *pair_start;
    const int32_t *vertex, *block; /* For each member. */
    const double *degree, *weight; /* For each member, as in sc_patch. */
    int32_t *ends, *kind;          /* Each pair's two members, and its kind as the first sees it. */
    sc_kinds kinds;
} sc_patches;

typedef struct {
    const int32_t *real; /* The two vertices of each real pair. */
    int64_t n_real;
    const double *target, *stiffness; /* SC_MOST_COUNTS for each patch that is rewired. */
    double real_share;                /* The share of a patch's pairs that may be real for free. */
    double tries;                     /* The most swaps to propose for each pair. */
    uint64_t seed;
} sc_rewiring;

/* Writes SC_MOST_COUNTS counts for each patch that is rewired. */
void sc_count_patches(sc_run *run, sc_patches patches, double *counts);

/* Writes each pair's worth: the sum of price * the triangles and cycles that its patch would lose
 * with it. There are SC_MOST_COUNTS prices. */
void sc_value_pairs(sc_run *run, sc_patches patches, const double *price, double *worth);

/* Changes `ends` and `kind` in place. `counts` must be those of the patches, and is kept so. */
void sc_rewire_patches(sc_run *run, sc_patches patches, sc_rewiring task, double *counts);

#endif
