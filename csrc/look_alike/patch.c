#include "look_alike/patch.h"

enum { BATCH = 64 }; /* The buckets of so many keys are prefetched together. */

void sc_put_pairs(sc_run *run, sc_keyset *set, const int32_t *ends, int64_t n_pairs,
                  const int32_t *vertex) {
    for (int64_t first = 0; first < n_pairs; first += BATCH) {
        if (sc_failed_or_stopped(run, first + BATCH, 1024 * BATCH)) return;
        uint64_t keys[BATCH];
        const int64_t n = SC_MIN(n_pairs - first, BATCH);
        for (int64_t i = 0; i < n; i++) {
            const int32_t u = ends[2 * (first + i)], v = ends[2 * (first + i) + 1];
            keys[i] = vertex ? sc_pair_key(vertex[u], vertex[v]) : sc_pair_key(u, v);
            sc_keyset_prefetch(set, keys[i]);
        }
        for (int64_t i = 0; i < n; i++) sc_keyset_put(set, keys[i]);
    }
}

int64_t sc_count_shared_pairs(sc_run *run, const int32_t *pairs, int64_t n_pairs,
                              const int32_t *others, int64_t n_others) {
    sc_keyset set = {0};
    int64_t shared = 0;
    sc_keyset_reset(run, &set, n_others);
    sc_put_pairs(run, &set, others, n_others, NULL);
    for (int64_t e = 0; e < n_pairs && !sc_failed_or_stopped(run, e + 1, 1 << 16); e++) {
        const int32_t *later = pairs + 2 * SC_MIN(e + BATCH / 4, n_pairs - 1);
        sc_keyset_prefetch(&set, sc_pair_key(later[0], later[1]));
        shared += sc_keyset_has(&set, sc_pair_key(pairs[2 * e], pairs[2 * e + 1]));
    }
    sc_keyset_free(&set);
    return shared;
}

void sc_count_triangles_on(const sc_patch *p, int32_t u, int32_t v, int32_t kind, double sign,
                           double *counts) {
    const uint64_t *of_u = sc_row(p, p->joined, u), *of_v = sc_row(p, p->joined, v);
    const uint16_t *types =
        p->kinds.types + p->kinds.colour[kind] * SC_MOST_COLOURS * SC_MOST_COLOURS;
    int32_t triangles = 0;
    double weight = 0;
    SC_EACH_BIT(w, p->occupied[u] & p->occupied[v])
        SC_EACH_BIT(bit, of_u[w] & of_v[w]) {
            const int32_t x = (int32_t)(64 * w + bit);
            triangles++, weight += p->weight[x];
            if (!p->kinds.n_types) continue;
            const int colours = p->colour[u * p->n + x] * SC_MOST_COLOURS + p->colour[v * p->n + x];
            SC_EACH_BIT(type, types[colours]) counts[SC_FIRST_TYPE + type] += sign;
        }
    counts[SC_TRIANGLES] += sign * triangles;
    counts[SC_CLUSTERING] += sign * (weight + triangles * (p->weight[u] + p->weight[v]));
    counts[SC_DEGREE_PRODUCTS] += sign * p->degree[u] * p->degree[v];
}

/* A set of members, as its words that are not zero. */
typedef struct {
    int32_t size, n_words, index[SC_PATCH_WORDS];
    uint64_t word[SC_PATCH_WORDS];
} members;

#define WITH UINT64_C(0)
#define WITHOUT (~UINT64_C(0))

/* Sets `set` to the members of `row` that are in `other`, or with WITHOUT to those that are not.
 * Only the given `words` are looked at. */
SC_INLINE void choose(members *set, uint64_t words, const uint64_t *row, uint64_t how,
                      const uint64_t *other) {
    int32_t size = 0, n_words = 0;
    SC_EACH_BIT(w, words) {
        const uint64_t word = row[w] & (other[w] ^ how);
        set->index[n_words] = (int32_t)w, set->word[n_words] = word;
        n_words += word != 0, size += sc_popcount(word);
    }
    set->size = size, set->n_words = n_words;
}

/* Lists where the rows of a set's members start in a matrix. */
SC_INLINE void list_rows(const sc_patch *p, const members *set, int32_t *offset) {
    for (int32_t i = 0; i < set->n_words; i++)
        SC_EACH_BIT(bit, set->word[i]) *offset++ = (64 * set->index[i] + (int32_t)bit) * p->words;
}

/* The number of bits of the matrix that lie in the rows `from` and the columns `to`. */
SC_INLINE int64_t bits_between(const sc_patch *p, const uint64_t *matrix, const members *from,
                               const members *to) {
    int32_t offset[SC_LARGEST_PATCH];
    int64_t count = 0;
    if (to->size) list_rows(p, from, offset);
    for (int32_t j = 0; j < to->n_words; j++) {
        const uint64_t *column = matrix + to->index[j], wanted = to->word[j];
        for (int32_t i = 0; i < from->size; i++) count += sc_popcount(column[offset[i]] & wanted);
    }
    return count;
}

SC_INLINE int64_t ways_to_pair(const members *set) {
    return (int64_t)set->size * (set->size - 1) / 2;
}

SC_INLINE int64_t pairs_among(const sc_patch *p, const members *set) {
    return set->size > 1 ? bits_between(p, p->joined, set, set) / 2 : 0;
}

/* A new pair closes a cycle with each pair between the neighbours that its ends do not share. It is
 * the chord of a cycle for each two shared neighbours that are not joined, and completes a
 * 4-clique for each two that are. It is on the rim of a diamond for each pair between a shared
 * neighbour and another. */
SC_COUNTS_BITS void sc_count_cycles_on(const sc_patch *p, int32_t u, int32_t v, int32_t kind,
                                       double sign, double *counts) {
    const uint64_t *of_u = sc_row(p, p->joined, u), *of_v = sc_row(p, p->joined, v);
    const uint64_t at_u = p->occupied[u], at_v = p->occupied[v];
    members a, b, shared;
    choose(&a, at_u, of_u, WITHOUT, of_v), choose(&b, at_v, of_v, WITHOUT, of_u);
    const int64_t closed =
        a.size < b.size ? bits_between(p, p->joined, &a, &b) : bits_between(p, p->joined, &b, &a);
    choose(&shared, at_u & at_v, of_u, WITH, of_v);
    int64_t to_shared = 0, to_any = 0; /* The pairs from shared neighbours to other neighbours. */
    int32_t offset[SC_LARGEST_PATCH];
    list_rows(p, &shared, offset);
    SC_EACH_BIT(w, shared.size ? at_u | at_v : 0) {
        const uint64_t *column = p->joined + w, both = of_u[w] & of_v[w],
                       either = of_u[w] | of_v[w];
        for (int32_t i = 0; i < shared.size; i++) {
            to_shared += sc_popcount(column[offset[i]] & both);
            to_any += sc_popcount(column[offset[i]] & either);
        }
    }
    const int64_t cliques = to_shared / 2, chorded = ways_to_pair(&shared) - cliques;
    const int64_t on_rim = to_any - to_shared;
    counts[SC_CYCLES] += sign * (double)(closed - chorded);
    counts[SC_DIAMONDS] += sign * (double)(chorded + on_rim - cliques);
    counts[SC_CLIQUES] += sign * (double)cliques;
    if (!p->kinds.directed) return;

    int64_t bi_fans = 0;
    for (int side = 0; side < 2 && shared.size > 1; side++) {
        uint64_t *arcs = side ? p->in : p->out;
        choose(&b, at_u & at_v, sc_row(p, arcs, u), WITH, sc_row(p, arcs, v));
        bi_fans -= ways_to_pair(&b) - pairs_among(p, &b);
    }
    if (p->kinds.direction[kind]) {
        const int32_t tail = p->kinds.direction[kind] > 0 ? u : v, head = u + v - tail;
        choose(&a, p->occupied[tail], sc_row(p, p->out, tail), WITHOUT, sc_row(p, p->joined, head));
        choose(&b, p->occupied[head], sc_row(p, p->in, head), WITHOUT, sc_row(p, p->joined, tail));
        bi_fans +=
            a.size < b.size ? bits_between(p, p->in, &a, &b) : bits_between(p, p->out, &b, &a);
    }
    counts[SC_BI_FANS] += sign * (double)bi_fans;
}
