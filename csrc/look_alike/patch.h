/* One patch of a look-alike as a bit matrix, and what each of its pairs adds to its counts.
 *
 * A patch is a subgraph, and its vertices are its members. A pair is two joined members. Its kind
 * says how they are joined, in which directions and layers, as seen from one of them. */
#ifndef SC_LOOK_ALIKE_PATCH_H
#define SC_LOOK_ALIKE_PATCH_H

#include "base/bitset.h"
#include "base/hash_set.h"

enum { SC_LARGEST_PATCH = 4096, SC_PATCH_WORDS = SC_LARGEST_PATCH / 64 };
enum { SC_MOST_COLOURS = 16, SC_MOST_TRIANGLE_TYPES = 16 };

/* What is counted in a patch: triangles, the sum of the local clustering coefficients, the sum over
 * the pairs of the product of their degrees, 4-cycles without a chord, 4-cliques, diamonds
 * (4-cycles with one chord), bi-fans, and the triangles of each type. */
enum {
    SC_TRIANGLES,
    SC_CLUSTERING,
    SC_DEGREE_PRODUCTS,
    SC_CYCLES,
    SC_CLIQUES,
    SC_DIAMONDS,
    SC_BI_FANS,
    SC_FIRST_TYPE,
    SC_MOST_COUNTS = SC_FIRST_TYPE + SC_MOST_TRIANGLE_TYPES
};

typedef struct {
    const int32_t *reverse;  /* For each kind, the kind that the other member sees. */
    const int8_t *direction; /* 1 for a single arc out, -1 for one in, and else 0. */
    const uint8_t *colour;   /* As much of the kind as bears on the types of triangles. */
    /* The types of a triangle u, v, x, as a set of bits. This is a cube of side SC_MOST_COLOURS,
     * whose indices are the colours of u-v, u-x and v-x. */
    const uint16_t *types;
    int n_types;
    bool directed; /* Whether any kind has a direction. */
} sc_kinds;

typedef struct {
    sc_kinds kinds;
    int32_t n, words;
    /* For each member: its vertex's degree in the whole network, and what one triangle adds to
     * that vertex's clustering coefficient. */
    const double *degree, *weight;
    /* A row of `words` words for each member: its neighbours, and if the kinds are directed, those
     * to which it sends a single arc and from which it receives one. */
    uint64_t *joined, *out, *in;
    uint64_t *occupied; /* For each member, the set of its words in `joined` that are not zero. */
    uint8_t *colour;    /* If there are types: n rows of n, which are valid only at pairs. */
} sc_patch;

SC_INLINE uint64_t *sc_row(const sc_patch *p, uint64_t *matrix, int32_t u) {
    return matrix + (int64_t)u * p->words;
}

SC_INLINE bool sc_joined(const sc_patch *p, int32_t u, int32_t v) {
    return sc_row(p, p->joined, u)[v >> 6] >> (v & 63) & 1;
}

SC_INLINE void sc_toggle_end(sc_patch *p, int32_t u, int32_t v) {
    const uint64_t word = sc_row(p, p->joined, u)[v >> 6] ^= sc_bit(v & 63);
    p->occupied[u] = (p->occupied[u] & ~sc_bit(v >> 6)) | (uint64_t)(word != 0) << (v >> 6);
}

/* Adds the pair u-v, of the kind that u sees, or removes it if it is there. */
SC_INLINE void sc_toggle_pair(sc_patch *p, int32_t u, int32_t v, int32_t kind) {
    sc_toggle_end(p, u, v), sc_toggle_end(p, v, u);
    if (p->kinds.direction[kind]) {
        const int32_t tail = p->kinds.direction[kind] > 0 ? u : v, head = u + v - tail;
        sc_flip_bit(sc_row(p, p->out, tail), head), sc_flip_bit(sc_row(p, p->in, head), tail);
    }
    if (!p->kinds.n_types) return;
    p->colour[u * p->n + v] = p->kinds.colour[kind];
    p->colour[v * p->n + u] = p->kinds.colour[p->kinds.reverse[kind]];
}

/* These two add `sign` times what the pair u-v brings to the counts. The first covers the counts
 * before SC_CYCLES and the types, and is quick. The second covers the others, and assumes that the
 * pair is absent. */
void sc_count_triangles_on(const sc_patch *p, int32_t u, int32_t v, int32_t kind, double sign,
                           double *counts);
void sc_count_cycles_on(const sc_patch *p, int32_t u, int32_t v, int32_t kind, double sign,
                        double *counts);

/* The key of a pair of vertices in a hash set. */
SC_INLINE uint64_t sc_pair_key(int32_t u, int32_t v) {
    return sc_hash((uint64_t)SC_MIN(u, v) << 32 | (uint64_t)SC_MAX(u, v));
}

/* Puts pairs into a set that has room for them. Their ends are members with the given `vertex`, or
 * vertices if that is NULL. */
void sc_put_pairs(sc_run *run, sc_keyset *set, const int32_t *ends, int64_t n_pairs,
                  const int32_t *vertex);

/* The number of the pairs that are among the others, with the order of the two ends ignored. */
int64_t sc_count_shared_pairs(sc_run *run, const int32_t *pairs, int64_t n_pairs,
                              const int32_t *others, int64_t n_others);

#endif
