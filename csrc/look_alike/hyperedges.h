/* Rewires the hyperedges of a look-alike, so that they overlap as the real ones do and few are
 * real. The edges of layers that overlap are rewired as hyperedges of two vertices.
 *
 * Each hyperedge lies in a patch, whose vertices are its members. A slot is one member's place in
 * one hyperedge. A swap exchanges the members at two slots of one patch, if the slots have the same
 * role and the vertices the same block. It keeps every size and degree, never cuts a patch in two,
 * and repeats no hyperedge unless that is allowed. It is accepted unless it raises the cost, which
 * is
 *
 *     sum of stiffness * (count - target)^2  +  price * max(0, real hyperedges - those wanted).
 *
 * Patches are counted apart, as they lie in a lift with many replicas. For a sample of one replica,
 * the pairs, triangles and clustering can instead be counted in the whole projection. A swap is
 * then refused if it gives a vertex far more pairs than it began with. */
#ifndef SC_LOOK_ALIKE_HYPEREDGES_H
#define SC_LOOK_ALIKE_HYPEREDGES_H

#include "base/run.h"

enum { SC_MOST_LAYERS = 16 };

/* What is counted: the pairs of members that share a hyperedge; over those pairs, the ways to
 * choose two of their hyperedges; the distinct hyperedges; the ways to choose two of those, of
 * which one has one member more than the other; the sum over the pairs of the product of their
 * scores, which stands for assortativity; the sum of the local clustering coefficients; the
 * triangles; and the triangles in each layer. */
enum {
    SC_JOINED_PAIRS,
    SC_OVERLAPS,
    SC_DISTINCT,
    SC_NESTED,
    SC_SCORE_PRODUCTS,
    SC_JOINED_CLUSTERING,
    SC_JOINED_TRIANGLES,
    SC_HYPEREDGE_COUNTS = SC_JOINED_TRIANGLES + 1 + SC_MOST_LAYERS
};

/* Members and hyperedges are numbered patch after patch, and each member has a slot. The largest
 * patch needs a bit for every two of its members. A hyperedge has at least two slots. */
typedef struct {
    int32_t n_vertices, n_patches, n_hyperedges;
    const int64_t *member_start, *hyperedge_start; /* For each patch. */
    const int32_t *vertex;                         /* For each member. */
    const int32_t *block;                          /* For each vertex. */
    const double *score;                           /* For each vertex. */
    const int64_t *slot_start;                     /* For each hyperedge. */
    const int32_t *layer; /* For each hyperedge. Only those below n_layers are counted. */
    int32_t n_layers;
    const int32_t *role; /* For each slot: its layer, and whether it is a tail or a head. */
    int32_t *member;     /* For each slot. */
} sc_hyperedges;

typedef struct {
    const double *target, *stiffness;
    double real_share; /* The share of the hyperedges that may be real for free. */
    double real_price; /* What each further real hyperedge costs. */
    bool repeats;      /* Whether a hyperedge may be repeated. */
    double tries;      /* The most swaps to propose for each slot. With 0, it only counts. */
    uint64_t seed;
    const int32_t *also_real; /* The two vertices of each further pair that counts as real. */
    int64_t n_also_real;
    /* With 1, all layers together are counted in the whole projection. With 2, so is layer 0. */
    int32_t n_whole;
} sc_exchanging;

/* Changes `member` in place, and writes the counts. A hyperedge is real if it has the vertices of
 * one that was passed in. Returns the share of those at the end. */
double sc_rewire_hyperedges(sc_run *run, sc_hyperedges edges, sc_exchanging task, double *counts);

#endif
